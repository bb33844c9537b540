"""The way out for a table in any format."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import numpy as np
import polars as pl

from schemas.wire.formats import Format
from service.tables.columns import MIXED, as_text, frame_of, mixed
from service.tables.numbers import is_number
from service.tables.table import Block, Dialect
from service.tables.text import STRAY, Encoder

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = "^\\s*[+\\-](?:[0-9.,'’ \u00a0\u202f]*(?:[0-9][eE][+\\-]?[0-9]+)?%?|Inf)\\s*$"


@contextmanager
def open_writer(sink: IO[bytes], table_format: Format, source: Dialect) -> Iterator[Callable[[Block], None]]:
    """A function that writes each block of a table, of which there must be at least one. For JSON, see `objects`."""
    if table_format.is_delimited:
        yield _Delimited(sink, table_format, source).write
        return
    if table_format is Format.XLSX:
        from service.tables.sheet_writer import sheet_writer

        opened = sheet_writer(sink, source.sheet)
    else:
        from service.tables.arrow import arrow_writer

        opened = arrow_writer(sink, table_format)
    with opened as write:
        yield lambda block: write(in_unicode(block, source))


def in_unicode(block: Block, source: Dialect) -> Block:
    """For a format that cannot hold them, bytes that did not fit the file's encoding become U+FFFD."""
    if not source.format.is_delimited:
        return block

    def mended(column: pl.Series) -> pl.Series:
        if column.dtype == MIXED:
            return mixed(column.struct.field("number"), mended(column.struct.field("text")))
        has_strays = column.dtype == pl.String and column.str.contains(STRAY).any()
        return column.str.replace_all(STRAY, "\ufffd") if has_strays else column

    names = mended(pl.Series(block.names, dtype=pl.String)).to_list()
    return replace(block, names=names, cells=frame_of([mended(column) for column in block.cells.get_columns()]))


class _Delimited:
    """CSV or TSV in the source's own separator, decimal mark and encoding."""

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
        columns = [
            column
            if column.dtype.is_numeric() or _begin_safely(block.beginnings.get(position))
            else _harmless(as_text(column, mark))
            for position, column in enumerate(block.cells.get_columns())
        ]
        utf8 = io.BytesIO()
        if not self._has_header:
            utf8.write(_header(block.names, separator).encode())
            self._has_header = True
        # Where spaces separate, an empty cell would vanish unless it were in quotes.
        empty = '""' if separator == " " else ""
        frame_of(columns).write_csv(
            utf8, include_header=False, separator=separator, decimal_comma=mark == ",", null_value=empty
        )
        self._sink.write(self._encoder.encode(utf8.getvalue()))


def _header(names: Sequence[str], separator: str) -> str:
    """Polars would refuse a name that is repeated."""
    safe = names if _begin_safely(names) else _harmless(pl.Series(names, dtype=pl.String))
    special = {separator, '"', "\r", "\n"}
    cells = (name if name and special.isdisjoint(name) else '"' + name.replace('"', '""') + '"' for name in safe)
    return separator.join(cells) + "\n"


def _begin_alike(text: pl.Series) -> bool:
    """Whether the first and the last cell in order show that all begin with 0 to 9, or all with A to z."""
    first, last = str(text.min() or ""), str(text.max() or "")
    return "0" <= first <= last < ":" or "A" <= first <= last < "{"


def _are_numbers(text: pl.Series) -> bool:
    """Parsing them is several times as quick as two searches. The first cell spares a column of labels the try."""
    if not is_number(text[0] or "0"):
        return False
    values = text.cast(pl.Float64, strict=False).to_numpy()
    return int(np.count_nonzero(np.isfinite(values))) == len(text) - text.null_count()


def _begin_safely(texts: Sequence[str] | None) -> bool:
    return texts is not None and all(text[:1].isalnum() for text in texts)


def _harmless(text: pl.Series) -> pl.Series:
    """With a `'` before whatever a spreadsheet would run. Signed numbers stay as they are."""
    if text.null_count() == len(text) or _begin_alike(text) or _are_numbers(text):
        return text
    if not (suspects := text.str.contains(_FORMULA)).any():
        return text
    if text.filter(suspects).str.contains(_SIGNED_NUMBER).all():
        return text
    return ("'" + text).zip_with((suspects & ~text.str.contains(_SIGNED_NUMBER)).fill_null(False), text)
