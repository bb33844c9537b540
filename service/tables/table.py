"""`Table`, which streams a file's rows, and `Block`, which holds some of them as typed columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.formats import Format
from service.tables.columns import (
    MIXED,
    Added,
    Floats,
    Indices,
    Levels,
    as_text,
    column_from,
    frame_of,
    is_missing,
    levels_of,
    mixed,
    typed_and_text,
)
from service.tables.names import plain_name
from service.tables.numbers import Notation, is_number, split_units
from service.tables.options import ReadOptions

BLOCK_ROWS = 2**16
BLOCK_CELLS = 2**22
_SAMPLE_CELLS = 200


class Dialect(NamedTuple):
    """The input's format details, which the output reuses."""

    format: Format
    separator: str = ","
    encoding: str = "utf-8"
    sheet: str | None = None
    sheets: Sequence[str] = ()
    header_line: int = 0
    """The header's last line, or 0 if there is no header."""


class Numbers(NamedTuple):
    values: Floats
    """NaN where a cell is missing or invalid."""
    wrong: dict[int, str]
    """An error message for each invalid cell, by row."""


@dataclass(frozen=True)
class Block:
    """Some rows of a table, or all of them. Columns are addressed by position."""

    names: Sequence[str]
    cells: pl.DataFrame
    lines: Indices
    """Where each row begins in its file or sheet, from 1. In a format with no lines, the row's number."""
    problems: Mapping[int, str] = field(default_factory=dict)
    """An error message for each malformed row. Its cells may be misaligned, so they are read as missing."""
    notation: Notation = field(default_factory=Notation)
    line_noun: str = "Line"
    objects: Sequence[dict[str, Any]] | None = None
    """The original rows of JSON input, kept so that nested values are written back unchanged."""
    hidden: Sequence[int] = ()
    """The `lines` of the whole table's rows that its workbook hides or filters out. They are read like any other."""
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The levels of each categorical or labelled column, by position, in their order. Some may be unused."""
    unordered: frozenset[int] = frozenset()
    """The categorical columns whose file says that their order means nothing. It is then often alphabetical."""

    @classmethod
    def without_columns(cls, rows: int, notation: Notation) -> Self:
        return cls((), pl.DataFrame(), np.arange(1, rows + 1), notation=notation)

    def __len__(self) -> int:
        return len(self.lines)

    def numbers(self, position: int, *, is_count: bool = False, amounts: bool = False) -> Numbers:
        """In a count, 1,234 is read as thousands where the table's decimal mark is known to be the point.

        With `amounts`, percentages and money are numbers too: 12% is 12, and $1,200.50 is 1200.5.
        """
        column = self._column(position)
        numbers = self._parse(column, is_count)
        if amounts and numbers.wrong:
            return self._amounts(column, numbers, is_count)
        return numbers

    def _amounts(self, column: pl.Series, plain: Numbers, is_count: bool) -> Numbers:
        rows, text = np.array(sorted(plain.wrong)), as_text(column)
        digits, units = split_units(text.gather(rows))
        has_unit = units.is_not_null().to_numpy()
        if not has_unit.any():
            return plain
        rows, digits, units = rows[has_unit], digits.filter(has_unit), units.filter(has_unit)
        # These are text even in JSON, and the table's other cells may not have shown their decimal mark.
        notation = self.notation._replace(reads_text=True)
        if not notation.is_known and (shown := Notation.shown_by([digits], [], "")).is_known:
            notation = shown
        if units[0] in ("$", "£") and notation.mark == ".":
            notation = notation._replace(is_known=True)
        values, wrong = plain.values.copy(), dict(plain.wrong)
        # Money, like a count, seldom has three decimals, so its 1,200 is a number of thousands.
        values[rows], unread = notation.read(digits, is_count or (notation.is_known and units[0] != "%"))
        for at, row in enumerate(rows.tolist()):
            if at in unread:
                wrong[row] = unread[at]
            else:
                del wrong[row]
        unlike = rows[(units != units[0]).to_numpy()].tolist()
        if units[0] == "%":  # beside 12%, a bare 0.5 could be 0.5% or 50%
            unlike += np.flatnonzero(np.abs(plain.values) > 0).tolist()
        first = quoted(text[int(rows[0])])
        for row, cell in zip(unlike, text.gather(unlike), strict=True):
            values[row] = np.nan
            wrong[row] = f"{quoted(cell)} is not in the unit of {first}. Write the whole column in one unit."
        return Numbers(values, dict(sorted(wrong.items())))

    def readable_matrix(self, positions: Sequence[int]) -> tuple[Floats, dict[int, tuple[int, str]]]:
        """Values of shape (positions, rows), and the row and message of each column's first invalid cell.

        Columns of one dtype are concatenated and parsed together, since a table may have 100,000 short columns.
        """
        self.refuse_problems()
        columns = self.cells.get_columns()
        by_dtype: dict[pl.DataType, list[int]] = {}
        for index, position in enumerate(positions):
            by_dtype.setdefault(columns[position].dtype, []).append(index)
        matrix = np.empty((len(positions), len(self)))
        faults: dict[int, tuple[int, str]] = {}
        for indices in by_dtype.values():
            values, wrong = self._parse(pl.concat([columns[positions[at]] for at in indices], rechunk=True), False)
            matrix[indices] = values.reshape(len(indices), len(self))
            for at in sorted(wrong):
                faults.setdefault(indices[at // len(self)], (at % len(self), wrong[at]))
        return matrix, faults

    def levels(self, position: int) -> Levels:
        """The column as text, with its levels in order of first appearance."""
        return levels_of(self._column(position))

    def _column(self, position: int) -> pl.Series:
        """The column, with null in malformed rows."""
        column = self.cells.to_series(position)
        if not self.problems:
            return column
        return column.gather(pl.Series(np.arange(len(self))).scatter(sorted(self.problems), None))

    def holds_numbers(self, position: int) -> bool:
        """Whether at least half of its first cells that are not missing are numbers, under either decimal mark."""
        column = self.cells.to_series(position)
        if column.dtype == MIXED and position in self.categories:  # codes with value labels
            return column.struct.field("number").is_not_null().any()
        text = as_text(column)
        filled = text.filter(~is_missing(text)).head(_SAMPLE_CELLS)
        return 0 < len(filled) <= 2 * sum(map(is_number, filled))

    def texts_in(self, row: int) -> list[str]:
        columns = (each.struct.field("text") if each.dtype == MIXED else each for each in self.cells)
        return [each[row] or "" for each in columns if each.dtype == pl.String]

    def refuse_problems(self) -> None:
        """Raise for the first malformed row, if there is one."""
        if self.problems:
            row = min(self.problems)
            raise InvalidRequestError(Fault(("rows",), f"{self.line_noun} {self.lines[row]}: {self.problems[row]}"))

    def _parse(self, column: pl.Series, is_count: bool) -> Numbers:
        typed, text = typed_and_text(column)
        values, wrong = (np.full(len(column), np.nan), {}) if text is None else self.notation.read(text, is_count)
        return Numbers(values if typed is None else np.fmin(values, typed.to_numpy()), wrong)

    def part(self, start: int, stop: int) -> Self:
        problems = {row - start: detail for row, detail in self.problems.items() if start <= row < stop}
        objects = None if self.objects is None else self.objects[start:stop]
        cells, lines = self.cells.slice(start, stop - start), self.lines[start:stop]
        return replace(self, cells=cells, lines=lines, problems=problems, objects=objects)

    def without(self, rows: Indices) -> Self:
        kept = np.ones(len(self), dtype=bool)
        kept[rows] = False
        places = np.cumsum(kept) - 1
        problems = {int(places[row]): detail for row, detail in self.problems.items() if kept[row]}
        return replace(self, cells=self.cells.filter(kept), lines=self.lines[kept], problems=problems)

    def with_numbers(self, read: Mapping[int, Numbers]) -> Self:
        """Replace text cells by their parsed values. Cells that did not parse keep their text."""
        columns = self.cells.get_columns()
        for position, (values, wrong) in read.items():
            text = typed_and_text(columns[position])[1]
            if text is not None:
                columns[position] = column_from(values)
                if kept := sorted({*wrong, *self.problems, *np.flatnonzero(np.isinf(values)).tolist()}):
                    texts = text.clear(len(text)).scatter(kept, text.gather(kept))
                    columns[position] = mixed(columns[position], texts)
        return replace(self, cells=frame_of(columns))

    def with_columns(self, added: Mapping[str, Added]) -> Self:
        columns = [*self.cells.get_columns(), *map(column_from, added.values())]
        return replace(self, names=[*self.names, *added], cells=frame_of(columns))


class Table:
    """A table whose header and first rows have been read. The rest can be read once, in blocks or whole."""

    def __init__(self, dialect: Dialect, blocks: Iterator[Block], reading: ReadOptions) -> None:
        """There must be at least one block, which may be empty."""
        self.dialect = dialect
        self._limits = reading.limits
        first = next(blocks)
        while not len(first) and (following := next(blocks, None)) is not None:
            first = following
        self.names = first.names
        self.notation = _notation(first, dialect, reading)
        self.first = replace(first, notation=self.notation)
        """The first block, from which the notation is detected."""
        self._rest = blocks

    def blocks(self) -> Iterator[Block]:
        """Every row, in at least one block. Only the first can be empty."""
        step = block_rows(len(self.names))
        for block in self._checked_blocks():
            for start in range(0, len(block) or 1, step):
                yield block.part(start, start + step)

    def whole(self) -> Block:
        blocks = list(self._checked_blocks())
        starts = np.cumsum([0, *map(len, blocks[:-1])]).tolist()
        return replace(
            self.first,
            cells=pl.concat([block.cells for block in blocks]),
            lines=np.concatenate([block.lines for block in blocks]),
            categories=blocks[-1].categories,  # a later block may add levels
            problems={
                start + row: detail
                for start, block in zip(starts, blocks, strict=True)
                for row, detail in block.problems.items()
            },
        )

    def _checked_blocks(self) -> Iterator[Block]:
        rows = 0
        for block in chain([self.first], filter(len, self._rest)):
            rows += len(block)
            self._limits.check_rows(rows, len(self.names))
            yield replace(block, notation=self.notation)


def block_rows(columns: int) -> int:
    return max(1, min(BLOCK_ROWS, BLOCK_CELLS // max(columns, 1)))


def _notation(first: Block, dialect: Dialect, reading: ReadOptions) -> Notation:
    if dialect.format is Format.JSON:
        return Notation(reads_text=False)
    if reading.decimal:
        return Notation.stated(reading.decimal)
    known = set(map(plain_name, reading.header_names))
    wanted: list[pl.Series] = []
    others: list[pl.Series] = []
    # In a ragged row, surplus cells are joined by the separator, and could pass for a number with a comma.
    well_formed = first.without(np.array(list(first.problems))) if first.problems else first
    for name, column in zip(first.names, well_formed.cells.get_columns(), strict=True):
        (wanted if plain_name(name) in known else others).append(column)
    return Notation.shown_by(wanted, others, dialect.separator)
