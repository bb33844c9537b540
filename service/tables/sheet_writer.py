"""Writing an .xlsx workbook of one sheet, a row at a time."""

import datetime
import math
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from schemas.wire.faults import Fault, InvalidRequestError
from service.tables.columns import values_of
from service.tables.table import Block

_ROWS, _COLUMNS, _CHARACTERS = 2**20, 2**14, 2**15 - 1
_MAX_EXACT_INT = 10**15
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')")
_DATE_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


@contextmanager
def sheet_writer(sink: IO[bytes], name: str | None) -> Iterator[Callable[[Block], None]]:
    with TemporaryDirectory(prefix="bayes-evidence-") as folder:
        path = Path(folder, "table.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield _Sheet(book, name if name and _SHEET_NAME.fullmatch(name) else None).write
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from None
        with path.open("rb") as file:
            shutil.copyfileobj(file, sink)


class _Sheet:
    def __init__(self, book: Any, name: str | None) -> None:
        self._sheet = book.add_worksheet(name)
        self._sheet.freeze_panes(1, 0)
        self._styles = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        self._plain = book.add_format()
        self._rows = 0

    def write(self, block: Block) -> None:
        if not self._rows:
            self._write_row(block.names)
        if self._rows + len(block) > _ROWS or len(block.names) > _COLUMNS:
            raise _does_not_fit(f"A sheet holds {_ROWS:,} rows and {_COLUMNS:,} columns, and this table has more.")
        # Excel has no time zones, so such timestamps are written as text, as durations are.
        columns = [
            values_of(column, dates_as_text=column.dtype == pl.Duration or bool(getattr(column.dtype, "time_zone", "")))
            for column in block.cells.get_columns()
        ]
        for row in zip(*columns, strict=True):
            self._write_row(row)

    def _write_row(self, values: Sequence[Any]) -> None:
        sheet, row = self._sheet, self._rows
        for column, value in enumerate(values):
            kind = type(value)
            if (kind is float and math.isfinite(value)) or (kind is int and abs(value) < _MAX_EXACT_INT):
                sheet.write_number(row, column, value)
            elif kind is bool:
                sheet.write_boolean(row, column, value)
            elif kind in self._styles:
                sheet.write_datetime(row, column, value, self._styles[kind])
            elif value is not None:
                self._write_text(column, str(value))
        self._rows += 1

    def _write_text(self, column: int, text: str) -> None:
        """Write a string cell. XlsxWriter's generic `write` would turn some text into formulas or links."""
        if len(text) > _CHARACTERS:
            raise _does_not_fit(f"A sheet's cell holds {_CHARACTERS:,} characters, and row {self._rows} has more.")
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter mistakes such text for its own rich-text XML, and would write it unescaped.
            self._sheet.write_rich_string(self._rows, column, text[:1], self._plain, text[1:])
        else:
            self._sheet.write_string(self._rows, column, text)


def _does_not_fit(detail: str) -> InvalidRequestError:
    return InvalidRequestError(Fault(("rows",), f"{detail} Ask for the answer as CSV or Parquet."))
