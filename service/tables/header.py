"""Finding the header of a file or sheet by its column names, and checking the rows above and below it."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from schemas.wire.faults import Cure, Fault, InvalidRequestError, quoted
from service.tables.columns import Indices, as_text, typed_and_text
from service.tables.names import plain_name
from service.tables.numbers import is_number
from service.tables.options import ReadOptions
from service.tables.table import Block

TOP_LINES = 100
_MAX_COLUMNS_SCANNED = 32
_BLANKS = ["", "```"]  # a table that was copied from Markdown ends with a fence
_SURVEY_COLUMNS = {"startdate", "recordeddate", "responseid", "duration(inseconds)"}
_SURVEY_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")

# The default is 128 kB per field, and is global to the process. `Limits.line_length` applies instead.
csv.field_size_limit(2**30)


class TextRow(NamedTuple):
    """A row near the top of a table, split into cells at one possible separator."""

    line: int
    cells: list[str]
    separator: str = ""
    last_line: int = 0


def csv_reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> Any:
    # Strict, or an unclosed quote would swallow the rows after it.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_lines(lines: Sequence[str], separator: str) -> list[TextRow]:
    """Split the lines into rows, skipping blank ones."""
    reader, start, rows = csv_reader(lines, separator, strict=False), 1, []
    for cells in reader:
        if any(map(str.strip, cells)):
            rows.append(TextRow(start, cells, separator, reader.line_num))
        start = reader.line_num + 1
    return rows


def best_header(candidates: Iterable[TextRow], reading: ReadOptions) -> TextRow | None:
    """The first row that contains the most `header_names`, or None if no row has any."""
    known = set(map(plain_name, reading.header_names))

    def score(row: TextRow) -> int:
        if not known:
            return sum(map(bool, row.cells))
        # Joining lets one call normalize all the cells, of which there may be 100,000.
        return len(known.intersection(plain_name("\0".join(row.cells)).split("\0")))

    best = max(candidates, key=score, default=None)
    return best if best and score(best) else None


def no_header(
    first_line: str | None, reading: ReadOptions, more: str = "", sheets: Sequence[str] = ()
) -> InvalidRequestError:
    wanted = list(reading.header_names)
    listing = f" names any of: {', '.join(wanted[:40])}{', ...' if len(wanted) > 40 else ''}" if wanted else ""
    first = f"The first line is {quoted(first_line)}." if first_line else "The table is empty."
    empty = "The sheet that was read is empty." if sheets else first
    unnamed = f"No row has the names of the columns that are needed. {first} Say what each column holds."
    question = unnamed if first_line else empty
    cures = [Cure(f"Read the sheet {quoted(name)}", query={"sheet": name}) for name in sheets]
    detail = f"No header{listing}. {first} {reading.header_cure}{more}"
    return InvalidRequestError(Fault(("columns",), detail, question=question, cures=cures))


def no_rows(cure: str = "Add the rows below it.") -> InvalidRequestError:
    return InvalidRequestError(Fault(("rows",), f"The table has a header and no rows. {cure}"))


def refuse_data_above(header: TextRow, candidates: Iterable[TextRow], reading: ReadOptions) -> None:
    """Lines above the header are dropped as a title, so refuse any that look like data."""
    wanted = _wanted(header.cells, reading)
    for line, cells, separator, _ in candidates:
        if line < header.line and separator == header.separator:
            numbers = sum(is_number(cells[position]) for position in wanted if position < len(cells))
            if numbers >= min(2, len(wanted)):
                detail = f"Line {line} looks like data, but the header is below it. Put one header above all the rows."
                raise InvalidRequestError(Fault(("rows",), detail))
            # This line may be the header of an earlier table, whose columns are in other positions.
            if reading.header_names and len(named := _wanted(cells, reading)) > 1:
                wanted = named


def _wanted(names: Sequence[str], reading: ReadOptions) -> list[int]:
    known = set(map(plain_name, reading.header_names))
    return [position for position, name in enumerate(names) if not known or plain_name(name) in known]


class RowFilter:
    """Finds the rows below the header that are not data: blank rows, and further headers."""

    def __init__(self, names: Sequence[str], reading: ReadOptions, separator: str = "") -> None:
        self._separator = separator
        self._wanted = _wanted(names, reading)[:_MAX_COLUMNS_SCANNED]
        self._header = _normalized(names)
        self._names = {*map(plain_name, reading.header_names), *self._header} - {""}
        self._is_at_top = True

    def data_rows(self, block: Block) -> Block:
        """Drop blank rows and repeats of the header. Refuse a header that differs from the first."""
        if self._is_at_top and len(block):
            self._is_at_top = False
            if extra := self._survey_rows(block):
                block = block.without(np.arange(extra))
        rows = self._rows_without_numbers(block)
        if not len(rows):
            return block
        columns = block.cells[rows].get_columns()
        cells = pl.concat(list(map(as_text, columns)), rechunk=True).fill_null("").str.strip_chars()
        left_out = np.asarray(cells.is_in(_BLANKS).to_numpy().reshape(-1, len(rows)).all(axis=0))
        names = pl.Series([cell for cell in cells.unique() if self._may_name(cell)], dtype=pl.String)
        is_name = cells.is_in(names.implode()).to_numpy().reshape(-1, len(rows))
        listed = cells.to_list() if len(names) else []
        for at in np.flatnonzero(is_name.any(axis=0)).tolist():
            left_out[at] = self._is_header(block, int(rows[at]), listed[at :: len(rows)])
        return block.without(rows[left_out])

    def _survey_rows(self, block: Block) -> int:
        """How many header rows Qualtrics put below the names: the questions, and except in a workbook their ids."""
        top = block.cells[:2, :_MAX_COLUMNS_SCANNED]
        rows = list(zip(*(as_text(column).fill_null("") for column in top), strict=True))
        for count, cells in enumerate(rows, 1):
            if any(map(_SURVEY_ID.match, cells)):
                return count
        labels = zip(self._header, rows[0] if rows else (), strict=False)
        return int(any(name in _SURVEY_COLUMNS and plain_name(label) == name for name, label in labels))

    def _rows_without_numbers(self, block: Block) -> Indices:
        """The rows that have no number in any wanted column. Only these can be blank or headers."""
        rows = np.arange(len(block))
        for position in self._wanted:
            column = block.cells.to_series(position)
            typed, text = typed_and_text(column if len(rows) == len(block) else column.gather(rows))
            lacks = np.ones(len(rows), dtype=bool)
            if typed is not None:
                lacks &= typed.is_null().to_numpy()
            if text is not None:
                lacks &= ~np.isfinite(text.cast(pl.Float64, strict=False).to_numpy())
                if lacks.any():
                    lacks &= ~text.str.contains(r"^\s*[-+−]?[0-9.,]+\s*$").fill_null(False).to_numpy()
            if not len(rows := rows[lacks]):
                break
        return rows

    def _may_name(self, cell: str) -> bool:
        """Whether the cell could be a column name. The last cell of a ragged row holds several cells, joined."""
        return any(plain_name(part) in self._names for part in (cell, *cell.split(self._separator or "\n")))

    def _is_header(self, block: Block, row: int, cells: list[str]) -> bool:
        is_ragged = row in block.problems
        found = _normalized([*cells[:-1], *cells[-1].split(self._separator)] if is_ragged else cells)
        # With R's row names, the header is one cell shorter than the rows.
        if found == self._header or (is_ragged and ["", *found] == self._header):
            return True
        if len(self._names.intersection(found)) < 2:
            return False
        detail = (
            f"{block.line_noun} {block.lines[row]} is a second header, which differs from the first, so the rows "
            "below it would be misread. Send each table by itself, or give all the rows the same columns."
        )
        raise InvalidRequestError(Fault(("rows",), detail))


def _normalized(cells: Sequence[str]) -> list[str]:
    names = list(map(plain_name, cells))
    while names and not names[-1]:
        names.pop()
    return names
