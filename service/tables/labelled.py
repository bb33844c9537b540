"""Reading SPSS and Stata files, whose columns may have value labels and declared missing values."""

from collections import Counter
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import polars as pl
import pyreadstat

from schemas.wire.codec import UnreadableError
from schemas.wire.faults import quoted
from schemas.wire.formats import Format
from service.tables.columns import MAX_EXACT_INT, as_text, frame_of, mixed
from service.tables.options import Limits, ReadOptions
from service.tables.table import BLOCK_CELLS, Block, Dialect, Table

_TITLES = {Format.SPSS: "an SPSS .sav file", Format.STATA: "a Stata .dta file"}
_ZSAV_MAGIC = b"$FL3"
_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, pl.exceptions.PolarsError, ValueError, OverflowError)


def read_labelled(stream: IO[bytes], table_format: Format, reading: ReadOptions) -> Table:
    """The file is read whole, since a column's labels apply only if all of its values have one."""
    limits = reading.limits

    def read(**options: Any) -> Any:
        stream.seek(0)
        parse: Any = pyreadstat.read_sav if table_format is Format.SPSS else pyreadstat.read_dta
        return parse(stream, output_format="dict", encoding=reading.encoding, **options)

    try:
        _, metadata = read(metadataonly=True, user_missing=True)
        names, stated_rows = metadata.column_names, metadata.number_rows
        limits.check_columns(len(names))
        row_bytes = 0 if limits.size is None else _expanded_row_bytes(stream, table_format, metadata)
        _check_rows(stated_rows or 0, len(names), row_bytes, limits)
        # pyreadstat makes a Python object of each cell, so rows are read in parts. A file need not state their number.
        step = max(1, min(BLOCK_CELLS // max(len(names), 1), (limits.size or BLOCK_CELLS) // max(row_bytes, 1)))
        parts: list[pl.DataFrame] = []
        rows = 0
        while not parts or (len(parts[-1]) == step and rows != stated_rows):
            cells, _ = read(row_offset=rows, row_limit=step)  # declared missing values arrive as None
            parts.append(frame_of([pl.Series(values) for values in cells.values()]))
            rows += len(parts[-1])
            _check_rows(rows, len(names), row_bytes, limits)
    except _ERRORS as error:
        raise UnreadableError(
            f"This is not {_TITLES[table_format]}, or it is damaged ({quoted(str(error))}). Save it again."
        ) from None
    block = _block(pl.concat(parts, how="vertical_relaxed"), metadata, limits)
    return Table(Dialect(table_format), iter([block]), reading)


def _check_rows(rows: int, columns: int, row_bytes: int, limits: Limits) -> None:
    limits.check_rows(rows, columns)
    limits.check_size(rows * row_bytes)


def _expanded_row_bytes(stream: IO[bytes], table_format: Format, metadata: Any) -> int:
    """A bound on the bytes of a row that the file's own size does not account for."""
    stream.seek(0)
    widths = list(metadata.variable_storage_width.values())
    if table_format is Format.SPSS:
        return sum(widths) if stream.read(len(_ZSAV_MAGIC)) == _ZSAV_MAGIC else 0
    # Stata's long strings (strL) have no width. Each is stored once, ends in a zero byte, and may fill any cell.
    if long_columns := widths.count(0):
        strings = np.frombuffer(stream.read().partition(b"<strls>")[2], dtype=np.uint8)
        return long_columns * int(np.diff(np.flatnonzero(strings == 0), prepend=0, append=len(strings)).max())
    return 0


def _block(cells: pl.DataFrame, metadata: Any, limits: Limits) -> Block:
    columns, categories, label_bytes = [], {}, 0
    for position, (name, stored) in enumerate(zip(metadata.column_names, cells, strict=True)):
        column = _typed(stored, metadata.readstat_variable_types[name])
        labels = _labels(column, metadata.variable_value_labels.get(name, {}), metadata.missing_ranges.get(name, []))
        # A column with only some values labelled, such as the ends of a rating scale, stays as it is.
        if labels and labels.keys() >= set(column.drop_nulls().unique()):
            codes = column.cast(pl.Float64) if column.dtype.is_numeric() else column
            texts = codes.replace_strict(labels, return_dtype=pl.String)
            label_bytes += int(texts.str.len_bytes().cast(pl.Int64).sum())
            limits.check_size(label_bytes)
            column = mixed(codes, texts) if codes.dtype.is_numeric() else texts
            categories[position] = list(labels.values())
        columns.append(column)
    lines = np.arange(len(cells)) + 1
    return Block(metadata.column_names, frame_of(columns), lines, line_noun="Row", categories=categories)


def _typed(column: pl.Series, stored_as: str) -> pl.Series:
    """The dtype in which the values read as they were typed: 20 and not 20.0, 5.1 and not 5.0999999."""
    if stored_as == "string":
        return column.cast(pl.String).replace("", None)
    if column.dtype.is_temporal():
        return column
    numbers = column.cast(pl.Float64).fill_nan(None)
    if ((numbers == numbers.round()) & (numbers.abs() <= MAX_EXACT_INT)).all():
        return numbers.cast(pl.Int64)
    return numbers.cast(pl.Float32) if stored_as == "float" else numbers


def _labels(column: pl.Series, declared: Mapping[Any, str], missing: list[dict[str, Any]]) -> dict[Any, str]:
    """A distinct label for each code that is not a missing value, in rising order of the codes."""
    if column.dtype.is_temporal():
        return {}
    is_text = column.dtype == pl.String
    labels = {
        code if is_text else float(code): label.strip()
        for code, label in declared.items()
        # In a column of numbers, a code that is a letter is one of Stata's missing values, .a to .z.
        if isinstance(code, str) == is_text
        and label.strip()
        and not any(each["lo"] <= code <= each["hi"] for each in missing)
    }
    uses, codes = Counter(labels.values()), sorted(labels)
    return {
        code: labels[code] if uses[labels[code]] == 1 else f"{labels[code]} ({written})"
        for code, written in zip(codes, as_text(pl.Series(codes)), strict=True)
    }
