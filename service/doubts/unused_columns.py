"""The columns that a formula leaves out, and which of them look like the labels of subjects, items or blocks.

Clients send such columns as codes. So only which rows share a value is used, and never the values or their order.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import chdtr

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import InvalidRequestError
from service.doubts.variance_components import codes_of, is_constant_within
from service.frames.observed import Observations
from service.numerics.arrays import Floats, Indices

if TYPE_CHECKING:
    from service.frames.source import Source

# A measurement with a few ties is no grouping. With more levels per row than this, clustering changes little.
_MOST_LEVELS_PER_ROW = 0.75
# A pattern that is this rare by chance is taken to come from the design.
_BY_CHANCE = 1e-3
# Fewer levels are a treatment or a trait, such as sex. Up to five of one size may also be quantiles of a measurement.
_LEAST_BLOCKS, _LEAST_EQUAL_GROUPS = 4, 6

# A batch asks about the same table for each `by` group and each pattern of missing outcomes.
_READ: "WeakKeyDictionary[Source, Mapping[str, Indices]]" = WeakKeyDictionary()


def repeating_columns(table: Observations, data: Summary, request: Request) -> Iterator[tuple[str, Indices]]:
    """Each unused column whose values repeat in the complete rows, as codes. A missing cell is a level of its own."""
    if table.source not in _READ:
        _READ[table.source] = dict(_read(table.source, _unused_names(table, data, request)))
    for name, all_codes in _READ[table.source].items():
        codes = all_codes[table.rows]
        is_missing = codes < 0
        codes[is_missing] = codes.max() + 1 + np.arange(is_missing.sum())
        if repeats(codes := codes_of(codes)):
            yield name, codes


def _unused_names(table: Observations, data: Summary, request: Request) -> list[str]:
    wide, outcomes = getattr(data, "wide", None), set(getattr(request, "outcomes", None) or ())
    used = {*table.formula.columns, *table.formula.derived, *outcomes, *(wide.columns if wide else ())}
    names = table.source.names
    patterns = outcomes.difference(names)
    return [name for name in names if name not in used and not any(fnmatchcase(name, each) for each in patterns)]


def _read(source: "Source", names: Iterable[str]) -> Iterator[tuple[str, Indices]]:
    for name in names:
        try:
            column, cells = source.column(name)
        except InvalidRequestError:  # an unused column may hold anything
            continue
        series = column.block.cells.to_series(column.position)
        if series.n_unique() > _MOST_LEVELS_PER_ROW * len(cells) + 1:  # one of them may mean missing
            continue
        if series.dtype.is_numeric():  # several times as fast as going through text
            values = series.to_numpy()
            yield name, np.where(np.isnan(values), -1, codes_of(values))[cells]
        else:
            yield name, column.block.levels(column.position).codes[cells]


def repeats(codes: Indices) -> bool:
    return bool(3 <= codes.max() + 1 <= _MOST_LEVELS_PER_ROW * len(codes))


def is_nested(codes: Indices, predictor: Indices) -> bool:
    """Whether each level has one value of the predictor, and not just because nearly all rows have that value."""
    if not is_constant_within(predictor, codes):
        return False
    sizes, rows = np.bincount(predictor), len(codes)
    two_rows_agree = (sizes * (sizes - 1)).sum() / (rows * (rows - 1))
    return bool((rows - codes.max() - 1) * math.log(two_rows_agree) < math.log(10 * _BY_CHANCE))


def is_binned(codes: Indices, values: Floats) -> bool:
    """Whether the levels are ranges of a covariate, as age bands are of age."""
    lowest, highest = np.full(codes.max() + 1, np.inf), np.full(codes.max() + 1, -np.inf)
    np.minimum.at(lowest, codes, values)
    np.maximum.at(highest, codes, values)
    return bool((np.sort(highest)[:-1] < np.sort(lowest)[1:]).all())


def is_planned(codes: Indices, predictors: Iterable[Indices]) -> bool:
    """Whether the levels are more alike than chance would leave them: in size, or in their mix of a predictor."""
    sizes = np.bincount(codes)
    # Every level has a first row. Where values tie by chance, the further rows are at least as dispersed as Poisson's.
    dispersion = len(sizes) * sizes.var() / (sizes.mean() - 1)
    if len(sizes) >= _LEAST_EQUAL_GROUPS and chdtr(len(sizes) - 1, dispersion) < _BY_CHANCE:
        return True
    is_shared = sizes[codes] > 1
    return (sizes > 1).sum() >= _LEAST_BLOCKS and any(
        _is_balanced(codes_of(codes[is_shared]), codes_of(each[is_shared])) for each in predictors
    )


def _is_balanced(first: Indices, second: Indices) -> bool:
    """Whether Pearson's χ² for their table is too small to be chance."""
    rows, columns = np.bincount(first), np.bincount(second)
    if not 1 < len(columns) <= 2 * len(first) / len(rows):  # most cells would be empty
        return False
    counts = np.bincount(first * len(columns) + second, minlength=len(rows) * len(columns))
    expected = np.outer(rows, columns).ravel() / len(first)
    return bool(chdtr((len(rows) - 1) * (len(columns) - 1), ((counts - expected) ** 2 / expected).sum()) < _BY_CHANCE)
