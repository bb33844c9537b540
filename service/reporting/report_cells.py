"""The levels of a linear model's factors, and the outcome's mean in each of their cells."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from schemas.constraints import level_label
from schemas.data.regression.anova import AnovaData
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from service.frames.observed import Observations
from service.reporting.numbers import mean_text, percent_text
from service.reporting.report_families import FAMILY_WORDING
from service.reporting.words import MAX_LISTED, listed


def fixed_factors(data: Summary) -> Mapping[str, Sequence[str]]:
    """The levels of each factor in a fixed term, in the order of its estimates."""
    if isinstance(data, AnovaData):
        return {name: list(map(level_label, levels)) for name, levels in zip(data.factors, data.levels, strict=True)}
    if not isinstance(data, LinearModelData):
        return {}
    table: Observations = data.table
    names, factors = (name for term in table.formula.fixed for name in term.variables), table.frame.factors
    return {name: factors[name].levels for name in names if name in factors}


def outcome_of(data: Summary) -> str:
    return str(data.table.formula.outcome) if isinstance(data, LinearModelData) else "the outcome"


def has_cell_means(data: Summary) -> bool:
    """Whether the report lists the mean of every cell, on the scale of the effects."""
    return _has_few_cells(data) and getattr(data, "family", None) not in FAMILY_WORDING


def _has_few_cells(data: Summary) -> bool:
    sizes = [len(levels) for levels in fixed_factors(data).values()]
    return bool(sizes) and math.prod(sizes) <= MAX_LISTED


def _cells(data: AnovaData | LinearModelData) -> Iterator[tuple[Sequence[str], int, float, float | None]]:
    """Each cell's levels, size, mean and standard deviation."""
    if isinstance(data, AnovaData):
        for cell in data.cells:
            yield [level_label(cell.levels[name]) for name in data.factors], cell.n, cell.mean, cell.sd
        return
    table: Observations = data.table
    factors = fixed_factors(data)
    codes = np.ravel_multi_index([table.frame.factors[name].codes for name in factors], [*map(len, factors.values())])
    for at, levels in enumerate(product(*factors.values())):
        if len(values := table.outcome[codes == at]):
            yield levels, len(values), float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None


def cell_mean_sentences(data: AnovaData | LinearModelData) -> list[str]:
    """For a binary outcome, the means are given as shares."""
    if not _has_few_cells(data):
        return []
    cells = list(_cells(data))
    if isinstance(data, LinearModelData) and data.family == "binomial" and data.success is not None:
        shares = [f"{n * mean:,.0f} of {n:,} ({percent_text(mean)}) for {'/'.join(at)}" for at, n, mean, _ in cells]
        by = listed(list(fixed_factors(data)))
        return [f"By {by}, it occurred in {listed(shares, '; ' if len(shares) > 2 else ', ')}."]
    if not has_cell_means(data):
        return []
    is_balanced = len({size for _, size, _, _ in cells}) == 1
    means = [
        f"{mean_text(mean, sd)} for {'/'.join(levels)}{'' if is_balanced else f' (n = {size:,})'}"
        for levels, size, mean, sd in cells
    ]
    by = listed(list(fixed_factors(data))) + f", with n = {cells[0][1]:,} in each cell," * is_balanced
    return [f"The means of {outcome_of(data)} by {by} were {listed(means, '; ' if len(means) > 2 else ', ')}."]
