"""Conversions between polars columns, NumPy arrays and Python values."""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.wire.codec import dump_json

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MIXED = pl.Struct({"number": pl.Float64, "text": pl.String})
"""The dtype of a column that mixes numbers and text, as in a sheet or JSON.

Only a code with a value label, from SPSS or Stata, sets both fields. It is then the code where a number is wanted,
and the label anywhere else.
"""
MISSING = ["", "na", "<na>", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—"]
MAX_EXACT_INT = 2**53


class Levels(NamedTuple):
    """A categorical column. `codes` index into `names`, and -1 is missing."""

    names: Sequence[str]
    codes: Indices


class Phrases(NamedTuple):
    """A text column, stored as (row indices, pieces) groups. Pieces are strings, integers or integer arrays to join."""

    size: int
    groups: Sequence[tuple[Indices, Sequence[str | float | Floats]]]


Added: TypeAlias = Floats | Indices | Levels | Phrases


def frame_of(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """A data frame with columns named by position, since users' column names may be empty or repeated."""
    return pl.DataFrame([column.alias(str(position)) for position, column in enumerate(columns)])


def mixed(numbers: pl.Series, texts: pl.Series) -> pl.Series:
    return pl.DataFrame({"number": numbers, "text": texts}).to_struct()


def column_of(values: Sequence[Any]) -> pl.Series:
    """Convert Python values to a column, choosing the dtype that loses the least."""
    kinds = set(map(type, values)) - {type(None)}
    if int in kinds and max(abs(value) for value in values if type(value) is int) > MAX_EXACT_INT:
        # Integers this large are identifiers. They are kept as text, since a float would round them.
        return column_of([str(each) if type(each) is int and abs(each) > MAX_EXACT_INT else each for each in values])
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds <= {int, float}:
        return pl.Series(values, dtype=pl.Float64 if float in kinds else pl.Int64)
    if kinds in ({bool}, {datetime.date}, {datetime.time}):
        return pl.Series(values)
    if kinds == {datetime.datetime}:
        timestamps = pl.Series(values)
        return timestamps.dt.date() if (timestamps.dt.time() == datetime.time()).all() else timestamps
    numbers = [value if type(value) in (int, float) else None for value in values]
    texts = [None if value is None or type(value) in (int, float) else _to_string(value) for value in values]
    return mixed(pl.Series(numbers, dtype=pl.Float64), pl.Series(texts, dtype=pl.String))


def _to_string(value: object) -> str:
    return dump_json(value).decode() if isinstance(value, bool | list | dict) else str(value)


def column_from(added: Added) -> pl.Series:
    """Convert a computed column to polars. NaN and infinities become null."""
    if isinstance(added, Levels):
        return pl.Series([None, *added.names], dtype=pl.String)[(added.codes + 1).astype(np.uint32)]
    if isinstance(added, Phrases):
        return _joined(added)
    return pl.Series(np.where(np.isfinite(added), added, np.nan) if added.dtype == float else added, nan_to_null=True)


def _joined(phrases: Phrases) -> pl.Series:
    parts, indices, start = [pl.Series([None], dtype=pl.String)], np.zeros(phrases.size, dtype=np.uint32), 1
    for rows, pieces in phrases.groups:
        texts = [
            pl.lit(each if isinstance(each, str) else pl.Series(np.atleast_1d(each).astype(int))) for each in pieces
        ]
        parts.append(pl.select(pl.concat_str(texts)).to_series())
        indices[rows] = start + np.arange(len(parts[-1]))  # broadcasts where all the pieces are scalars
        start += len(parts[-1])
    return pl.concat(parts)[indices]


def as_text(column: pl.Series, mark: str = ".") -> pl.Series:
    if column.dtype == pl.String:
        return column
    if column.dtype == MIXED:
        return column.struct.field("text").fill_null(as_text(column.struct.field("number"), mark))
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0").str.replace(".", mark, literal=True) if column.dtype.is_float() else text


def typed_and_text(column: pl.Series) -> tuple[pl.Series | None, pl.Series | None]:
    """Split a column into its numeric cells and its other cells as text. A part is None if the dtype has none."""
    if column.dtype == MIXED:
        numbers, texts = column.struct.field("number"), column.struct.field("text")
        return numbers, texts.zip_with(numbers.is_null(), texts.clear(len(texts)))
    if column.dtype == pl.Float32:  # through text, so that 2.1 does not become 2.0999999
        return column.cast(pl.String).cast(pl.Float64), None
    return (column.cast(pl.Float64), None) if column.dtype.is_numeric() else (None, as_text(column))


def values_of(column: pl.Series, *, dates_as_text: bool) -> list[Any]:
    if column.dtype == MIXED:
        numbers, texts = (column.struct.field(name).to_list() for name in ("number", "text"))
        return [number if text is None else text for number, text in zip(numbers, texts, strict=True)]
    if column.dtype.is_decimal():
        return column.cast(pl.Float64).to_list()
    return (as_text(column) if dates_as_text and column.dtype.is_temporal() else column).to_list()


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().is_in(MISSING).fill_null(True)


def factorize(column: pl.Series) -> Levels:
    """Each distinct cell exactly as written, in order of first appearance. Null becomes the empty string."""
    text = as_text(column).fill_null("")
    names = text.unique(maintain_order=True)
    return Levels(names.to_list(), text.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.intp))


def levels_of(column: pl.Series) -> Levels:
    """Like `factorize`, but with spaces stripped, and with markers such as NA coded as missing."""
    spellings, codes = factorize(column)
    names = pl.Series(spellings, dtype=pl.String).str.strip_chars()
    levels: dict[str, int] = {}
    recoded = [
        -1 if missing else levels.setdefault(name, len(levels))
        for name, missing in zip(names, is_missing(names), strict=True)
    ]
    return Levels(list(levels), np.array(recoded, dtype=np.intp)[codes])
