"""Reading and writing Parquet and Arrow. pyarrow is used because it can stream, and reports sizes before decoding."""

import shutil
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.wire.codec import UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.formats import Format
from service.tables.columns import MIXED, as_text, frame_of
from service.tables.names import distinct
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block, Dialect, Table, block_rows

_TITLES = {Format.PARQUET: "a Parquet file", Format.ARROW: "an Arrow stream"}
_SCALAR_TYPES = (
    pa.types.is_null,
    pa.types.is_boolean,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal128,
    pa.types.is_timestamp,
    pa.types.is_date,
    pa.types.is_time,
    pa.types.is_duration,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
)
_FILE_MAGIC = b"ARROW1\0\0"
_DELTA_ROWS = 256
_BUFFER_BYTES = 2**26


def read_arrow(stream: IO[bytes], table_format: Format, reading: ReadOptions) -> Table:
    return Table(Dialect(table_format), _blocks(stream, table_format, reading.limits), reading)


def _blocks(stream: IO[bytes], table_format: Format, limits: Limits) -> Iterator[Block]:
    try:
        schema, batches = (_parquet if table_format is Format.PARQUET else _stream)(stream, limits)
        rows = size = 0
        # The schema is the file's own: in the batches, Parquet's plain text is dictionary-encoded too.
        categories: dict[int, list[str]]
        categories = {at: [] for at, kind in enumerate(schema.types) if pa.types.is_dictionary(kind)}
        unordered = frozenset(at for at in categories if not schema.types[at].ordered)
        for table in _coalesced(schema, batches, limits):
            size += _decoded_size(table)
            limits.check_size(size)
            categories = {at: _levels(known, table.column(at)) for at, known in categories.items()}
            columns = list(map(_series, table.columns))
            plain = [each.cast(pl.String) if each.dtype in (pl.Categorical, pl.Enum) else each for each in columns]
            lines = np.arange(len(table)) + rows + 1
            yield Block(
                schema.names, frame_of(plain), lines, line_noun="Row", categories=categories, unordered=unordered
            )
            rows += len(table)
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError, struct.error, UnicodeError) as error:
        raise UnreadableError(
            f"This is not {_TITLES[table_format]}, or it is damaged ({quoted(str(error))}). Write it again."
        ) from None


def _levels(known: list[str], column: Any) -> list[str]:
    """The known levels, followed by those that the column's dictionaries add."""
    # Batches often share one dictionary, which may be long.
    dictionaries = {_address(chunk.dictionary): chunk.dictionary for chunk in column.chunks}
    texts = [as_text(_series(each)) for each in dictionaries.values()]
    return pl.concat([pl.Series(known, dtype=pl.String), *texts]).drop_nulls().unique(maintain_order=True).to_list()


def _address(array: Any) -> tuple[int, ...]:
    return (len(array), *(buffer.address for buffer in array.buffers() if buffer))


def _series(column: Any) -> pl.Series:
    """Polars knows time zones only by name, so times at an offset such as +05:30 become the same instants in UTC."""
    if pa.types.is_dictionary(column.type) and pa.types.is_timestamp(column.type.value_type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type) and column.type.tz:
        try:
            return pl.Series(column)
        except pl.exceptions.ComputeError:
            column = column.cast(pa.timestamp(column.type.unit, "UTC"))
    return pl.Series(column)


def _coalesced(schema: Any, batches: Iterable[Any], limits: Limits) -> Iterator[Any]:
    """Concatenate small record batches, since a file may have one per row. The last table may be empty."""
    pending: list[Any] = []
    rows = total = size = 0
    for batch in batches:
        rows, total, size = rows + len(batch), total + len(batch), size + batch.nbytes
        limits.check_rows(total, len(schema))
        batch.validate(full=True)  # polars does not validate offsets or UTF-8
        pending.append(batch)
        if rows >= block_rows(len(schema)) or size > _BUFFER_BYTES:
            yield pa.Table.from_batches(pending)
            pending, rows, size = [], 0, 0
    yield pa.Table.from_batches(pending) if pending else schema.empty_table()


def _check_schema(schema: Any, limits: Limits) -> None:
    limits.check_columns(len(schema))
    for field in schema:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if not any(is_kind(kind) for is_kind in _SCALAR_TYPES):
            detail = f"Column {quoted(field.name)} holds {quoted(str(kind))}. Drop it, or turn it into text."
            raise InvalidRequestError(Fault(("columns",), detail))


def _decoded_size(table: Any) -> int:
    """The size in bytes once dictionary-encoded strings and string views are expanded."""
    size = 0
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        is_dictionary = pa.types.is_dictionary(chunk.type)
        values = _series(chunk.dictionary if is_dictionary else chunk)
        if values.dtype == pl.String:
            lengths = values.str.len_bytes().cast(pl.Int64)
            size += int((lengths.gather(pl.Series(chunk.indices)) if is_dictionary else lengths).sum())
        else:
            size += chunk.nbytes
    return size


def _parquet(stream: IO[bytes], limits: Limits) -> tuple[Any, Iterable[Any]]:
    file = pq.ParquetFile(stream)
    schema, metadata = file.schema_arrow, file.metadata
    _check_schema(schema, limits)
    limits.check_rows(metadata.num_rows, len(schema))
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    limits.check_size(sum(chunk.total_uncompressed_size for chunk in chunks))
    # Strings could expand far past the size limit, so they are read as dictionaries and measured first.
    # pyarrow cannot do that for delta-encoded strings, which are read in small batches instead.
    delta = {chunk.path_in_schema for chunk in chunks if any("BYTE_ARRAY" in each for each in chunk.encodings)}
    coded = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} - delta
    file = pq.ParquetFile(stream, metadata=metadata, read_dictionary=sorted(coded))
    return schema, file.iter_batches(_DELTA_ROWS if delta else block_rows(len(schema)), use_threads=False)


def _stream(stream: IO[bytes], limits: Limits) -> tuple[Any, Iterable[Any]]:
    if limits.size is not None or stream.seekable():
        # Arrow's file format (Feather) needs random access, unlike its stream format.
        is_file = stream.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        stream.seek(0)
        if is_file and limits.size is None:
            file = pa.ipc.open_file(stream)
            _check_schema(file.schema, limits)
            return file.schema, map(file.get_batch, range(file.num_record_batches))
        if is_file:
            raise UnreadableError("This is Arrow's file format. Write it as a stream, or as Parquet.")
    if limits.size is not None:
        size = 0
        for message in pa.ipc.MessageReader.open_stream(pa.py_buffer(stream.read())):
            size += _unpacked_size(message)
            limits.check_size(size)
        stream.seek(0)
    reader = pa.ipc.open_stream(stream)
    _check_schema(reader.schema, limits)
    return reader.schema, reader


def _unpacked_size(message: Any) -> int:
    """The uncompressed size that an IPC message declares. pyarrow would allocate that much with no limit.

    The metadata is a flatbuffer, and the field indices below come from Arrow's Message.fbs.
    """
    if message.type not in ("record batch", "dictionary"):
        return 0
    metadata, body = message.metadata.to_pybytes(), message.body

    def number(code: str, at: int) -> int:
        return int(struct.unpack_from(f"<{code}", metadata, at)[0])

    def follow(table: int, field: int) -> int:
        """The offset that a flatbuffer table's field points to, or 0 if the field is absent."""
        fields, entry = table - number("i", table), 4 + 2 * field
        offset = number("H", fields + entry) if entry < number("H", fields) else 0
        return table + offset + number("I", table + offset) if offset else 0

    header = follow(number("I", 0), 2)
    batch = follow(header, 1) if message.type == "dictionary" else header
    buffers, compression = follow(batch, 2), follow(batch, 3)
    if not (buffers and compression):
        return 0
    spans = struct.iter_unpack("<qq", metadata[buffers + 4 : buffers + 4 + 16 * number("I", buffers)])
    return sum(max(struct.unpack_from("<q", body, start)[0], length) for start, length in spans if length)


@contextmanager
def arrow_writer(sink: IO[bytes], table_format: Format) -> Iterator[Callable[[Block], None]]:
    """A column that mixes numbers and text is written as text."""
    writer: Any = None

    def write(block: Block) -> None:
        nonlocal writer
        columns = [as_text(column) if column.dtype == MIXED else column for column in block.cells.get_columns()]
        table = frame_of(columns).to_arrow(compat_level=pl.CompatLevel.oldest()).rename_columns(distinct(block.names))
        if writer is None:
            open_file = pq.ParquetWriter if table_format is Format.PARQUET else pa.ipc.new_stream
            writer = stack.enter_context(open_file(buffer, table.schema))
        writer.write_table(table)

    # pyarrow writes a valid footer even after an error, so the output is buffered until it is known to be complete.
    with SpooledTemporaryFile(_BUFFER_BYTES) as buffer:
        with ExitStack() as stack:
            yield write
        buffer.seek(0)
        shutil.copyfileobj(buffer, sink)
