"""Writing a table in any format."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

import polars as pl

from schemas.wire.formats import Format
from service.tables.columns import MIXED, as_text, frame_of, mixed
from service.tables.objects import json_writer
from service.tables.table import Block, Dialect
from service.tables.text import STRAY, Encoder

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = "^\\s*[+\\-](?:[0-9.,'’ \u00a0\u202f]*(?:[0-9][eE][+\\-]?[0-9]+)?%?|Inf)\\s*$"


@contextmanager
def open_writer(
    sink: IO[bytes],
    table_format: Format,
    source: Dialect,
    *,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    own_columns: int = 0,
) -> Iterator[Callable[[Block], None]]:
    """Yield a function that writes one block. Call it at least once. The keyword arguments are for `json_writer`."""
    if table_format.is_delimited:
        yield _Delimited(sink, table_format, source).write
        return
    if table_format is Format.JSON:
        opened = json_writer(sink, before or {}, after or {}, own_columns)
    elif table_format is Format.XLSX:
        from service.tables.sheet_writer import sheet_writer

        opened = sheet_writer(sink, source.sheet)
    else:
        from service.tables.arrow import arrow_writer

        opened = arrow_writer(sink, table_format)
    with opened as write:
        blank_columns = own_columns if table_format is Format.JSON else 0
        yield (lambda block: write(_from_delimited(block, blank_columns))) if source.format.is_delimited else write


def _from_delimited(block: Block, blank_columns: int) -> Block:
    """Replace stray bytes (see `text`) by U+FFFD, and null text by "" in the first `blank_columns` columns."""

    def cleaned(column: pl.Series, fills_nulls: bool = False) -> pl.Series:
        if column.dtype == MIXED:
            return mixed(column.struct.field("number"), cleaned(column.struct.field("text")))
        if column.dtype != pl.String:
            return column
        return (column.fill_null("") if fills_nulls else column).str.replace_all(STRAY, "\ufffd")

    columns = [cleaned(column, position < blank_columns) for position, column in enumerate(block.cells)]
    return replace(block, names=cleaned(pl.Series(block.names, dtype=pl.String)).to_list(), cells=frame_of(columns))


class _Delimited:
    """Writes CSV or TSV with the input's separator, decimal mark and encoding."""

    def __init__(self, sink: IO[bytes], table_format: Format, source: Dialect) -> None:
        self._sink, self._format, self._source = sink, table_format, source
        self._encoder = Encoder(source.encoding)
        self._has_header = False

    def write(self, block: Block) -> None:
        mark = block.notation.mark
        if self._format is self._source.format:
            separator = self._source.separator
        else:
            separator = "\t" if self._format is Format.TSV else ";" if mark == "," else ","
        frames = [
            frame_of([each if each.dtype.is_numeric() else _escaped(as_text(each, mark)) for each in block.cells])
        ]
        if not self._has_header:  # written as a row, since polars refuses repeated column names
            frames.insert(0, _escaped(pl.Series(block.names, dtype=pl.String)).to_frame().transpose())
            self._has_header = True
        empty = '""' if separator == " " else ""  # between spaces, an unquoted empty cell would vanish
        utf8 = io.BytesIO()
        for frame in frames:
            frame.write_csv(
                utf8, include_header=False, separator=separator, decimal_comma=mark == ",", null_value=empty
            )
        self._sink.write(self._encoder.encode(utf8.getvalue()))


def _escaped(text: pl.Series) -> pl.Series:
    """Prefix `'` to cells that a spreadsheet would run as formulas (CSV injection), except signed numbers."""
    suspects = text.str.contains(_FORMULA)
    if not suspects.any() or text.filter(suspects).str.contains(_SIGNED_NUMBER).all():
        return text
    return ("'" + text).zip_with((suspects & ~text.str.contains(_SIGNED_NUMBER)).fill_null(False), text)
