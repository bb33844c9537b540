"""pandas and polars frames, to and from Arrow. Neither library is imported unless its frame is given."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

ARROW = "application/vnd.apache.arrow.stream"
_BLOCK_BYTES = 2**24
_BLOCK_CELLS = 2_000_000


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def _is_pandas(frame: Any) -> bool:
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(frame).__mro__}
    if not kinds & {("pandas", "DataFrame"), ("polars", "DataFrame")}:
        raise TypeError(f"Give a pandas or polars DataFrame, not a {type(frame).__name__}. Collect a lazy one first.")
    return ("pandas", "DataFrame") in kinds


def as_arrow(frame: Any) -> pa.Table:
    """Without columns of lists, records or bytes, which no field can be."""
    if _is_pandas(frame):
        table = pa.table([_column(column) for _, column in frame.items()], names=list(map(str, frame.columns)))
    else:
        table = frame.to_arrow()
    kinds = pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view
    return table.select(
        [at for at, each in enumerate(table.schema) if not any(is_kind(each.type) for is_kind in kinds)]
    )


def _column(series: Any) -> pa.Array:
    try:
        column = pa.array(series, from_pandas=True)
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if not isinstance(kind, pa.BaseExtensionType) and not pa.types.is_nested(kind):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    # Numbers mixed with text, or objects such as pandas' intervals. The service reads text cell by cell.
    return pa.array([None if is_missing else str(each) for each, is_missing in zip(series, series.isna(), strict=True)])


def categorical_columns(frame: Any) -> list[str]:
    names = zip(frame.columns, map(str, frame.dtypes), strict=True)
    return [str(name) for name, kind in names if kind.lower().startswith(("categor", "enum"))]


def _series(frame: Any, name: str) -> Any:
    return frame[frame.columns[list(map(str, frame.columns)).index(name)]]


def is_ordered(frame: Any, name: str) -> bool:
    kind = _series(frame, name).dtype
    return bool(getattr(kind, "ordered", False)) or str(kind).startswith("Enum")


def levels_of(frame: Any, name: str, *, with_unused: bool) -> list[Any]:
    """The categories of a categorical column, in its own order. In polars, only an Enum has an order."""
    series = _series(frame, name)
    if _is_pandas(frame):
        series = series if with_unused else series.cat.remove_unused_categories()
        levels = _column(series.cat.categories.to_series()).to_pylist()
    elif with_unused and str(series.dtype).startswith("Enum"):
        levels = series.dtype.categories.to_list()
    else:
        found = series.drop_nulls().unique(maintain_order=True)
        levels = (found.sort() if str(series.dtype).startswith("Enum") else found).to_list()
    return [each if isinstance(each, str | int | float) else str(each) for each in levels]


def blocks(table: pa.Table, most_rows: int) -> Iterator[pa.Table]:
    """At least one, of sizes that the service takes."""
    fitting = min(_BLOCK_BYTES * len(table) // (table.nbytes or 1), _BLOCK_CELLS // (table.num_columns or 1))
    step = max(min(most_rows, fitting), 1)
    return (table.slice(start, step) for start in range(0, len(table) or 1, step))


def to_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def from_bytes(stream: bytes) -> pa.Table:
    return pa.ipc.open_stream(stream).read_all()


def like(frame: Any, table: pa.Table) -> Any:
    if _is_pandas(frame):
        return table.to_pandas()
    import polars

    return polars.from_arrow(table)


def beside(frame: Any, added: pa.Table) -> Any:
    """A copy of the frame, with its own index and types, and these columns too."""
    new = like(frame, added)
    if _is_pandas(frame):
        return frame.assign(**{name: new[name].array for name in new.columns})
    return frame.with_columns(new.get_columns())
