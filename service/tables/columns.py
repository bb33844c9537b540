"""Columns of cells. Besides polars's own types, a column may mix numbers and text, as a sheet's or JSON's can."""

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
"""At most one of the two is set in each row."""
MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—"]
_EXACT_WHOLE = 2**53


class Levels(NamedTuple):
    """A column of text: each row's place among the `names`, or -1 where it is missing."""

    names: Sequence[str]
    codes: Indices


class Phrases(NamedTuple):
    """A column of short texts. Each group of ascending rows joins its pieces: words, whole numbers, or columns."""

    size: int
    groups: Sequence[tuple[Indices, Sequence[str | float | Floats]]]


Added: TypeAlias = Floats | Levels | Phrases


def frame_of(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Columns go by position, since their own names may be empty or repeated."""
    return pl.DataFrame([column.alias(str(position)) for position, column in enumerate(columns)])


def mixed(numbers: pl.Series, texts: pl.Series) -> pl.Series:
    return pl.DataFrame({"number": numbers, "text": texts}).to_struct()


def column_of(values: Sequence[Any]) -> pl.Series:
    """The column that holds these Python values with the least loss."""
    kinds = set(map(type, values)) - {type(None)}
    if int in kinds and max(abs(value) for value in values if type(value) is int) > _EXACT_WHOLE:
        # Such a number is an identifier, whose last digits a float would lose.
        return column_of([str(each) if type(each) is int and abs(each) > _EXACT_WHOLE else each for each in values])
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds <= {int, float}:
        return pl.Series(values, dtype=pl.Float64 if float in kinds else pl.Int64)
    if kinds in ({bool}, {datetime.date}, {datetime.time}):
        return pl.Series(values)
    if kinds == {datetime.datetime}:
        moments = pl.Series(values)
        return moments.dt.date() if (moments.dt.time() == datetime.time()).all() else moments
    numbers = [value if type(value) in (int, float) else None for value in values]
    texts = [None if value is None or type(value) in (int, float) else _spelled(value) for value in values]
    return mixed(pl.Series(numbers, dtype=pl.Float64), pl.Series(texts, dtype=pl.String))


def _spelled(value: object) -> str:
    return dump_json(value).decode() if isinstance(value, bool | list | dict) else str(value)


def column_from(added: Added) -> pl.Series:
    """A number that is not finite becomes an empty cell."""
    if isinstance(added, Levels):
        # Polars takes unsigned places as they are, and converts others in a query of its own.
        return pl.Series([None, *added.names], dtype=pl.String)[(added.codes + 1).astype(np.uint32)]
    if isinstance(added, Phrases):
        return _joined(added)
    finite = np.isfinite(added)
    return pl.Series(added) if finite.all() else pl.Series(np.where(finite, added, np.nan), nan_to_null=True)


def beginnings_of(added: Added) -> Sequence[str] | None:
    """Each text in the column is one of these, or goes on from one that is not blank. None if they are unknown."""
    if isinstance(added, Levels):
        return added.names
    if isinstance(added, Phrases):
        firsts = [first for _, (first, *_) in added.groups if isinstance(first, str) and first.strip()]
        return firsts if len(firsts) == len(added.groups) else None
    return None


def _joined(phrases: Phrases) -> pl.Series:
    parts, places, start = [pl.Series([None], dtype=pl.String)], np.zeros(phrases.size, dtype=np.intp), 1
    for rows, pieces in phrases.groups:
        texts = [
            pl.lit(each if isinstance(each, str) else pl.Series(np.atleast_1d(each).astype(int))) for each in pieces
        ]
        parts.append(pl.select(pl.concat_str(texts)).to_series())
        if len(parts[-1]) == phrases.size > 1:
            return parts[-1]
        places[rows] = start + np.arange(len(parts[-1]))  # a group with no column among its pieces has one text
        start += len(parts[-1])
    return pl.concat(parts, rechunk=True).gather(places)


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
    """The cells that are numbers already, and the others as text. None stands for no such cells."""
    if column.dtype == MIXED:
        return column.struct.field("number"), column.struct.field("text")
    if column.dtype == pl.Float32:  # by its shortest digits, so that 2.1 stays 2.1
        return column.cast(pl.String).cast(pl.Float64), None
    return (column.cast(pl.Float64), None) if column.dtype.is_numeric() else (None, as_text(column))


def values_of(column: pl.Series, *, dates_as_text: bool) -> list[Any]:
    if column.dtype == MIXED:
        numbers, texts = (column.struct.field(name).to_list() for name in ("number", "text"))
        return [text if number is None else number for number, text in zip(numbers, texts, strict=True)]
    if column.dtype.is_decimal():
        return column.cast(pl.Float64).to_list()
    return (as_text(column) if dates_as_text and column.dtype.is_temporal() else column).to_list()


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().is_in(MISSING).fill_null(True)


def levels_of(column: pl.Series) -> Levels:
    """Levels in order of first appearance. Spaces around a cell are not part of it."""
    text = as_text(column).fill_null("")
    written = text.unique(maintain_order=True)
    places: dict[str, int] = {}
    codes = [
        -1 if missing else places.setdefault(name, len(places))
        for name, missing in zip(written.str.strip_chars(), is_missing(written), strict=True)
    ]
    among_written = text.cast(pl.Enum(written)).to_physical().to_numpy()
    return Levels(list(places), np.array(codes, dtype=np.intp)[among_written])
