"""Reading and writing tables as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

import numpy as np
import polars as pl

from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.formats import NOT_A_ROW, Format
from service.tables.columns import MIXED, as_text, column_of, frame_of, values_of
from service.tables.names import distinct
from service.tables.options import ReadOptions
from service.tables.table import Block, Dialect, Table

_TOO_DEEP = Fault(("rows",), "A cell is nested too deeply. Flatten it, or drop its column.")


def table_of_rows(rows: Sequence[Any], reading: ReadOptions) -> Table:
    """From parsed JSON with an object for each row. A row that lacks a key has that cell missing."""
    reading.limits.check_rows(len(rows), 1)
    problems = {index: NOT_A_ROW for index, row in enumerate(rows) if type(row) is not dict}
    objects = [row if type(row) is dict else {} for row in rows] if problems else rows
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    _check(len(rows), len(names), reading)
    cells = frame_of([_column([row.get(name) for row in objects]) for name in names])
    block = Block(names, cells, np.arange(1, len(rows) + 1), problems, line_noun="Row", objects=objects)
    return Table(Dialect(Format.JSON), iter([block]), reading)


def table_of_columns(columns: Mapping[str, Sequence[Any]], reading: ReadOptions) -> Table:
    """From parsed JSON with a list for each column."""
    rows = max(map(len, columns.values()), default=0)
    _check(rows, len(columns), reading)
    for name, values in columns.items():
        if len(values) != rows:
            detail = f"{quoted(name)} has {len(values)} values, and another has {rows}. Give null for a missing one."
            raise InvalidRequestError(Fault(("columns", name), detail))
    block = Block(list(columns), frame_of([*map(_column, columns.values())]), np.arange(1, rows + 1), line_noun="Row")
    return Table(Dialect(Format.JSON), iter([block]), reading)


def _check(rows: int, columns: int, reading: ReadOptions) -> None:
    reading.limits.check_columns(columns)
    reading.limits.check_rows(rows, columns)


def _column(values: Sequence[Any]) -> pl.Series:
    try:
        return column_of(values)
    except TypeError:
        raise InvalidRequestError(_TOO_DEEP) from None


@contextmanager
def json_writer(
    sink: IO[bytes], before: Mapping[str, Any], after: Mapping[str, Any], own_columns: int
) -> Iterator[Callable[[Block], None]]:
    """Stream one JSON object: the members of `before`, then `rows`, then the members of `after`.

    `after` is read on exit, so it may hold totals. A block's first `own_columns` columns are those of the input.
    """
    comma = b""

    def write(block: Block) -> None:
        nonlocal comma
        if len(block):
            sink.writelines((comma, _json_rows(block, own_columns)))
            comma = b","

    sink.write(b"{" + b",".join([*_members(before), b'"rows":[']))
    yield write
    sink.write(b",".join([b"]", *_members(after)]) + b"}")


def _members(values: Mapping[str, Any]) -> list[bytes]:
    return [dump_json(key) + b":" + dump_json(value) for key, value in values.items()]


def _json_rows(block: Block, own_columns: int) -> bytes:
    """The rows as JSON objects, separated by commas."""
    columns = list(zip(distinct(block.names), block.cells.get_columns(), strict=True))
    if block.objects is None and all(column.dtype != MIXED for _, column in columns):
        frame = pl.DataFrame({name: as_text(each) if each.dtype.is_temporal() else each for name, each in columns})
        return frame.write_json().encode()[1:-1]
    # Polars cannot write nested cells or mixed columns as they came, so these rows are built in Python.
    rows = [{} for _ in range(len(block))] if block.objects is None else [row.copy() for row in block.objects]
    for name, column in columns[0 if block.objects is None else own_columns :]:
        for row, value in zip(rows, values_of(column, dates_as_text=True), strict=True):
            row[name] = value
    try:
        return dump_json(rows)[1:-1]
    except TypeError:
        raise InvalidRequestError(_TOO_DEEP) from None
