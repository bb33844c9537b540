"""Reading a sheet of an .xlsx workbook as a table."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import polars as pl
from python_calamine import CellError

from schemas.wire.codec import UnreadableError
from schemas.wire.faults import quoted
from schemas.wire.formats import Format
from service.tables.columns import MAX_EXACT_INT, column_of, frame_of
from service.tables.header import TOP_LINES, RowFilter, TextRow, best_header, no_header, refuse_data_above
from service.tables.options import Limits, ReadOptions
from service.tables.shape import header_by_shape
from service.tables.sheet import Sheet, open_sheet
from service.tables.table import Block, Dialect, Table

_MAX_SHEETS_SEARCHED = 8


def read_workbook(stream: IO[bytes], reading: ReadOptions) -> Table:
    """The sheet is held whole, so that each column has one type."""
    sheet, limits = _sheet_with_header(stream, reading), reading.limits
    cells, filled = sheet.cells, sheet.filled
    lines = np.flatnonzero(filled) + 1
    _check_ranges(sheet, limits)
    for (top, left), (bottom, right) in sheet.uncalculated:
        cells[top : bottom + 1, left : right + 1] = cells[top, left]
    # Only `lines` are read, so a record whose cells are all merged over two rows still counts once.
    for (top, left), (bottom, _) in sheet.merged:
        cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
    header = _header(sheet, reading)
    for (top, left), (bottom, right) in sheet.merged:
        # A cell that is alone in its row is a heading or a note, not the value of each column that it spans.
        if header.line <= top < len(cells) and filled[top] > 1:
            cells[top : bottom + 1, left : right + 1] = cells[top : top + 1, left : left + 1]
    lines = lines[lines > header.line]
    columns = list(map(_column, cells[lines - 1].T.tolist()))
    while len(columns) > len(header.cells) and columns[-1].is_null().all():
        columns.pop()
    limits.check_rows(len(lines), len(columns))
    names = header.cells + [""] * (len(columns) - len(header.cells))
    block = RowFilter(names, reading).data_rows(Block(names, frame_of(columns), lines, line_noun="Row"))
    block = replace(block, hidden=block.lines[np.isin(block.lines, sheet.hidden)].tolist())
    dialect = Dialect(Format.XLSX, sheet=sheet.name, sheets=sheet.all_names, header_line=header.line)
    return Table(dialect, iter([block]), reading)


def _sheet_with_header(stream: IO[bytes], reading: ReadOptions) -> Sheet:
    """Past a cover sheet, the table is looked for on the others. It is taken only if just one has a header."""
    first = open_sheet(stream, reading.sheet, reading.limits)
    others = [name for name in first.visible_names if name != first.name]
    may_search = reading.sheet is None and not reading.shape and 0 < len(others) <= _MAX_SHEETS_SEARCHED
    if not may_search or best_header(_top_rows(first), reading):
        return first
    sheets = (open_sheet(stream, name, reading.limits) for name in others)
    found = list(islice((sheet for sheet in sheets if best_header(_top_rows(sheet), reading)), 2))
    return found[0] if len(found) == 1 else first


def _check_ranges(sheet: Sheet, limits: Limits) -> None:
    """A range copies its first cell into all the others, which takes time and memory."""
    covered = size = 0
    for (top, left), (bottom, right) in (*sheet.merged, *sheet.uncalculated):
        if (area := sheet.cells[top : bottom + 1, left : right + 1]).size:
            covered += area.size
            size += area.size * len(str(area[0, 0]))
    if covered > 2 * sheet.cells.size:
        raise UnreadableError("The sheet's merged cells overlap, as none can. Save it again.")
    limits.check_size(size)


def _column(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values))
    if CellError in kinds:
        values = [each.value if type(each) is CellError else each for each in values]
    if {datetime.date, datetime.datetime} <= kinds:  # calamine gives a time at midnight as a date
        midnight = datetime.time()
        values = [datetime.datetime.combine(each, midnight) if type(each) is datetime.date else each for each in values]
    column = column_of(values)
    # A sheet has one type of number, but whole numbers should not be written back as 30.0.
    if column.dtype == pl.Float64 and ((column == column.round()) & (column.abs() <= MAX_EXACT_INT)).all():
        return column.cast(pl.Int64)
    return column


def _top_rows(sheet: Sheet) -> list[TextRow]:
    return [_text_row(row + 1, sheet.cells[row]) for row in np.flatnonzero(sheet.filled)[:TOP_LINES].tolist()]


def _text_row(line: int, values: Sequence[Any]) -> TextRow:
    texts = list(map(_text, values))
    while texts and not texts[-1]:
        texts.pop()
    return TextRow(line, texts)


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value).removesuffix(".0") if type(value) is float else str(value)


def _header(sheet: Sheet, reading: ReadOptions) -> TextRow:
    candidates = _top_rows(sheet)
    if reading.shape and candidates:
        return header_by_shape(candidates, reading.shape.has_header)
    header = best_header(candidates, reading)
    if header is None:
        others = [name for name in sheet.all_names if name != sheet.name][:20]
        more = (
            f" This is the sheet {quoted(sheet.name)}; `sheet` can name {', '.join(map(quoted, others))}."
            if others
            else ""
        )
        raise no_header(", ".join(candidates[0].cells) if candidates else None, reading, more, others)
    refuse_data_above(header, candidates, reading)
    # Where names are merged down over a second row of names, the lower row is the header.
    last = max((bottom + 1 for (top, _), (bottom, _) in sheet.merged if top + 1 == header.line), default=header.line)
    return best_header((row for row in reversed(candidates) if header.line <= row.line <= last), reading) or header
