"""Reading a sheet of an .xlsx workbook.

openpyxl is used because the faster readers behind polars return `#DIV/0!` as an empty cell. They also allocate the
sheet's whole bounding box, so that two distant cells in a small file can take gigabytes.
"""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import openpyxl

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from schemas.wire.formats import Format
from service.tables.columns import column_of, frame_of
from service.tables.header import TOP_LINES, RowFilter, TextRow, best_header, no_header, refuse_data_above
from service.tables.options import Limits, ReadOptions
from service.tables.shape import header_by_shape
from service.tables.table import Block, Dialect, Table

SHEET_ROWS = 2**20

# openpyxl warns about features that it would drop on saving, but the workbook is never saved.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read_workbook(stream: IO[bytes], reading: ReadOptions) -> Table:
    """The sheet is held whole, so that each column has one type."""
    with _as_unreadable():
        # `zipfile` never decompresses more than a member's declared size.
        with zipfile.ZipFile(stream) as archive:
            reading.limits.check_size(sum(member.file_size for member in archive.infolist()))
        sheet = _sheet(stream, reading.sheet, computed=False)
        rows = _filled_rows(_values(stream, sheet), reading.limits)
        top = list(islice(rows, TOP_LINES))
        header = _header(top, sheet, reading)
        below = [each for each in chain(top, rows) if each[0] > header.line]
    width = max(len(header.cells), max((len(cells) for _, cells in below), default=0))
    reading.limits.check_rows(len(below), width)
    names = header.cells + [""] * (width - len(header.cells))
    columns = [column_of([row[at] if at < len(row) else None for _, row in below]) for at in range(width)]
    lines = np.array([line for line, _ in below], dtype=np.intp)
    block = RowFilter(names, reading).data_rows(Block(names, frame_of(columns), lines, line_noun="Row"))
    dialect = Dialect(Format.XLSX, sheet=sheet.title, sheets=sheet.parent.sheetnames, header_line=header.line)
    return Table(dialect, iter([block]), reading)


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except (InvalidRequestError, TooLargeError, UnreadableError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises arbitrary exceptions for a damaged file
        raise UnreadableError(
            f"This is not an .xlsx workbook, or it is damaged or has a password ({quoted(str(error))}). "
            "Save it again as .xlsx, or as CSV."
        ) from None


def _sheet(stream: IO[bytes], name: str | None, *, computed: bool) -> Any:
    sheets = openpyxl.load_workbook(stream, read_only=True, data_only=computed, keep_links=False).worksheets
    if name is None:
        found = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
        if not found:
            cure = suggestion(name, [sheet.title for sheet in sheets], list_all=True)
            raise InvalidRequestError(Fault(("sheet",), f"There is no sheet {quoted(name)}. {cure}"))
    sheet: Any = found[0]
    sheet.reset_dimensions()  # some programs declare dimensions that are too small
    return sheet


def _values(stream: IO[bytes], sheet: Any) -> Iterator[list[Any]]:
    """Each row's values. A formula gives its cached result, or its own text if it has none."""
    results: Iterator[tuple[int, Any]] | None = None
    for index, cells in enumerate(sheet.iter_rows()):
        values = [cell.value for cell in cells]
        if formulas := [at for at, cell in enumerate(cells) if cell.data_type == "f"]:
            results = results or enumerate(_sheet(stream, sheet.title, computed=True).iter_rows())
            saved = next(row for at, row in results if at == index)
            for at in formulas:
                is_saved = saved[at].value is not None or saved[at].data_type != "n"
                values[at] = saved[at].value if is_saved else getattr(values[at], "text", None) or str(values[at])
        yield values


def _filled_rows(rows: Iterator[list[Any]], limits: Limits) -> Iterator[tuple[int, list[Any]]]:
    """The non-blank rows with their row numbers, and with trailing empty cells removed."""
    filled = size = 0
    for line, values in enumerate(rows, 1):
        if line > SHEET_ROWS:
            raise UnreadableError(f"The sheet goes on past row {SHEET_ROWS:,}, as none can. Save it again.")
        # The file's size is no bound: a shared string can fill many cells, and one distant cell pads its whole row.
        size += len(values) + sum(len(value) for value in values if type(value) is str)
        limits.check_size(size)
        while values and values[-1] in (None, ""):
            values.pop()
        if values:
            filled += 1
            limits.check_columns(len(values))
            limits.check_rows(filled - TOP_LINES, 1)
            yield line, values


def _header(top: list[tuple[int, list[Any]]], sheet: Any, reading: ReadOptions) -> TextRow:
    candidates = [TextRow(line, ["" if value is None else str(value) for value in row]) for line, row in top]
    if reading.shape and candidates:
        return header_by_shape(candidates, reading.shape.has_header)
    header = best_header(candidates, reading)
    if header is None:
        others = [quoted(name) for name in sheet.parent.sheetnames if name != sheet.title][:20]
        more = f" This is the sheet {quoted(sheet.title)}; `sheet` can name {', '.join(others)}." if others else ""
        raise no_header(", ".join(candidates[0].cells) if candidates else None, reading, more)
    refuse_data_above(header, candidates, reading)
    return header
