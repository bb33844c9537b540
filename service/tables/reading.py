"""Opening a table in any format."""

import gzip
import io
import zlib
from typing import IO, cast

from schemas.wire.codec import UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.formats import Format
from service.tables.delimited import read_delimited
from service.tables.header import no_rows
from service.tables.options import Limits, ReadOptions
from service.tables.table import Table


def open_table(stream: IO[bytes], table_format: Format, reading: ReadOptions, *, is_gzipped: bool = False) -> Table:
    """Read a file up to its first rows. For JSON, see `objects`."""
    _refuse_inapplicable_options(table_format, reading)
    table = _opened(stream, table_format, reading, is_gzipped)
    # An Arrow stream may be one empty partition of a data frame, as Dask sends to learn the answer's columns.
    if not len(table.first) and not reading.shape and table_format is not Format.ARROW:
        raise no_rows()
    return table


def _opened(stream: IO[bytes], table_format: Format, reading: ReadOptions, is_gzipped: bool) -> Table:
    if reading.limits.size is not None:
        stream = io.BytesIO(read_within(stream, reading.limits, is_gzipped=is_gzipped))
    elif is_gzipped:
        stream = _gunzipped(stream)
    if table_format.is_delimited:
        return read_delimited(stream, table_format, reading)
    if table_format is not Format.ARROW and not stream.seekable():  # the other formats need random access
        stream = io.BytesIO(stream.read())
    # These readers are imported lazily: their libraries are slow to load, and most tables need none of them.
    if table_format is Format.XLSX:
        from service.tables.workbook import read_workbook

        return read_workbook(stream, reading)
    if table_format.has_labels:
        from service.tables.labelled import read_labelled

        return read_labelled(stream, table_format, reading)
    from service.tables.arrow import read_arrow

    return read_arrow(stream, table_format, reading)


def read_within(stream: IO[bytes], limits: Limits, *, is_gzipped: bool) -> bytes:
    """Read the whole stream, but stop decompressing as soon as it exceeds the size limit."""
    unpacked = _gunzipped(stream) if is_gzipped else stream
    data = unpacked.read(-1 if limits.size is None else limits.size + 1)
    limits.check_size(len(data))
    return data


def _refuse_inapplicable_options(table_format: Format, reading: ReadOptions) -> None:
    if reading.sheet is not None and table_format is not Format.XLSX:
        raise InvalidRequestError(Fault(("sheet",), "Only an .xlsx workbook has sheets. Drop `sheet`."))
    if reading.encoding is not None and not (table_format.is_delimited or table_format.has_labels):
        raise InvalidRequestError(Fault(("encoding",), "This format states its own encoding. Drop `encoding`."))


def _gunzipped(stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], _GzipReader(fileobj=stream, mode="rb"))


class _GzipReader(gzip.GzipFile):
    """Reports corrupt gzip as bad input, whichever parser is reading from it."""

    def seekable(self) -> bool:
        return False  # the underlying stream may be a pipe

    def read(self, size: int | None = -1) -> bytes:
        try:
            return super().read(size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UnreadableError(f"This is not gzip, or it is cut short: {error}. Pack it again.") from None
