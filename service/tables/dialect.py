"""Detecting the separator and the header of a CSV or TSV file from its first lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from service.tables.header import TOP_LINES, TextRow, best_header, csv_reader, no_header, refuse_data_above, split_lines
from service.tables.numbers import is_number
from service.tables.options import ReadOptions
from service.tables.shape import header_by_shape, separator_of

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATORS = ",;\t|"
_HEADER_LINES = 5
_SAMPLE_ROWS = 20


class Layout(NamedTuple):
    separator: str
    names: list[str]
    lines: int
    """The number of lines up to the end of the header. `characters` is their total length."""
    characters: int


def find_layout(text: str, reading: ReadOptions) -> Layout:
    """`text` is the start of the file."""
    lines = [match[0] for match in islice(LINE.finditer(text), TOP_LINES + _SAMPLE_ROWS)]
    if reading.shape:
        separator = reading.shape.separator or separator_of(lines, reading.decimal)
        header = header_by_shape(split_lines(lines, separator), reading.shape.has_header)._replace(separator=separator)
    else:
        header = _named_header(lines, reading)
    below = lines[header.last_line :][:_SAMPLE_ROWS]
    names = ["", *header.cells] if header.line and _has_row_names(header, below) else header.cells
    reading.limits.check_columns(len(names))
    return Layout(header.separator, names, header.last_line, sum(map(len, lines[: header.last_line])))


def _named_header(lines: Sequence[str], reading: ReadOptions) -> TextRow:
    header = best_header(_candidates(lines, _SEPARATORS), reading) or _spaced_header(lines, reading)
    if header is None:
        raise no_header(next(filter(None, map(str.strip, lines)), None), reading)
    refuse_data_above(header, _candidates(lines[: header.line - 1], header.separator, always=True), reading)
    return header


def _candidates(lines: Sequence[str], separators: str, *, always: bool = False) -> Iterator[TextRow]:
    """Each of the first lines, split at each separator that it contains, or at every one if `always`."""
    for start, line in enumerate(lines[:TOP_LINES]):
        # A quoted header cell may contain line breaks.
        span = lines[start : start + (_HEADER_LINES if '"' in line else 1)]
        for separator in separators:
            if always or separator == "," or any(separator in each for each in span):
                reader = csv_reader(span, separator)
                with suppress(csv.Error):
                    yield TextRow(start + 1, next(reader), separator, start + reader.line_num)


def _spaced_header(lines: Sequence[str], reading: ReadOptions) -> TextRow | None:
    """R's `write.table` separates by spaces. To rule out a title, the next row must be as wide and hold a number."""
    rows = [each for each in _candidates(lines, " ") if each.cells]
    fitting = (
        header
        for header, row in pairwise(rows)
        if len(row.cells) - len(header.cells) in (0, 1) and any(map(is_number, row.cells))
    )
    return best_header(fitting, reading)


def _has_row_names(header: TextRow, lines: Sequence[str]) -> bool:
    """Whether each row starts with a row name that has no header cell, as R's `write.table` writes it.

    Rows are also one cell too long where they end with a separator, or have an unquoted decimal comma. So their
    first cells must look like R's: all different, no fractions, and in quotes where commas separate.
    """
    lines = [line for line in lines if line.strip()]
    reader = csv_reader((line.replace('\\"', '""') for line in lines), header.separator, strict=False)
    rows = list(reader)
    if len(lines) == _SAMPLE_ROWS:  # the sample may end inside the last row
        rows.pop()
    if not rows or any(len(row) != len(header.cells) + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    names = [row[0] for row in rows]
    if len(set(names)) < len(names) or any(is_number(name) and not name.isdecimal() for name in names):
        return False
    if lines[0].startswith('"'):
        return True
    counts_rows = names == [str(number) for number in range(1, len(names) + 1)]
    return header.separator != "," and (counts_rows or not any(map(is_number, names)))
