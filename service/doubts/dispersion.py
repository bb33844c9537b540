"""Counts that vary more than a Poisson or a binomial distribution allows."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import chdtrc

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask
from service.doubts import independence, random_slopes
from service.doubts.cures import Advice
from service.doubts.doubt import Doubt, Stage
from service.doubts.mixed_model import LEAST_RATIO, MixedModel, for_fault, formula_with, model_of, table_of
from service.doubts.unused_columns import repeating_columns
from service.doubts.variance_components import cells_of, residual_squares
from service.engines.frame import Term
from service.engines.sampled.families import Binomial, Poisson
from service.frames.observed import Observations
from service.numerics.arrays import Floats

# How often it may arise by chance: alone, and where groups or slopes are tested too. Both keep the total under 5%.
_ALPHA, _ALPHA_BESIDE_OTHERS = 0.035, 0.01
_MOST_FACTORS_FOR_A_ROW = 3
_OTHER_FAMILY = Advice(
    "Set `family` to `negative_binomial`.", [Cure("Use a negative binomial model", {"family": "negative_binomial"})]
)


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if not (table := table_of(data)) or (trials := _trials(table)) is None:
        return
    model = model_of(table, request)
    ratio, p = pearson_test(model, trials)
    has_others = model.random or any(repeating_columns(table, data, request))
    if ratio < LEAST_RATIO or p > (_ALPHA_BESIDE_OTHERS if has_others else _ALPHA):
        return
    # A group or a slope that is left out also spreads the counts, and its own term is then the cure.
    for doubt in (independence.DOUBT, random_slopes.DOUBT):
        if doubt.code not in request.confirm and any(np.any(fault.where) for fault in doubt.find(data, request)):
            return
    is_poisson = isinstance(table.family, Poisson)
    question = (
        f"The counts have {ratio:,.1f} times the variance that a {'Poisson' if is_poisson else 'binomial'} model "
        "allows, even with every term in it. That dispersion would be taken for effects, which overstates the evidence."
    )
    advice, cures = _OTHER_FAMILY if is_poisson else _term_for_each_row(data, model)
    path = ("data", "family" if is_poisson else "formula")
    yield ask(path, question, advice, *cures, where=for_fault(table, np.ones(1, bool)))


def _trials(table: Observations) -> Floats | None:
    """For each row, with Poisson counts as the limit of many trials. None where no dispersion could show."""
    family = table.family
    if isinstance(family, Poisson) and family.counts.max() > 1:
        return np.full(len(family.counts), np.inf)
    return family.trials if isinstance(family, Binomial) and family.trials.max() > 1 else None


def pearson_test(model: MixedModel, trials: Floats) -> tuple[float, float]:
    """Pearson's χ² over its df, and its p value, with every term taken as fixed.

    Small counts change the statistic's variance. So it is referred to a scaled χ² with the variance of Osius and
    Rojek (1992), whose second part is the weighted residual sum of squares of each row's skew over its variance.
    """
    weights, moments = model.weights, model.moments
    assert weights is not None and moments is not None
    columns = np.column_stack([moments.residuals / weights, moments.skews / weights])
    shares, df = residual_squares(model.frame, model.fixed + model.random, columns, weights)
    if (df := df - int((trials == 0).sum())) < 1:
        return 0.0, 1.0
    statistic, from_skews = shares * (weights @ (columns - np.average(columns, axis=0, weights=weights)) ** 2)
    scale = np.mean(1 - 1 / trials[trials > 0]) + from_skews / (2 * df)
    return float(statistic / df), float(chdtrc(df / scale, statistic / scale))


def _term_for_each_row(data: Any, model: MixedModel) -> Advice:
    """A few of the formula's factors may already tell the rows apart. Otherwise it takes a new column."""
    frame, factors = model.frame, [name for name in data.table.formula.variables if name in model.frame.factors]
    sets = (each for size in range(_MOST_FACTORS_FOR_A_ROW) for each in combinations(factors, size + 1))
    of_groups = (each for each in sets if data.table.formula.groups.intersection(each))
    group = next((each for each in of_groups if cells_of(frame, each).max() + 1 == frame.rows), None)
    label, step = "Give each row a random effect of its own", ""
    changes: dict[str, Any] = {}
    if group is None:
        name = "row"
        while name in data.table.source.names:
            name += "_number"
        group, step = (name,), f" Add a column `{name}` that numbers the rows."
        changes["table"] = partial(_numbered, name)
    changes["formula"] = formula_with(data, (*model.random, Term((), group)))
    return Advice(f"{label}.{step} Use `{changes['formula']}`.", [Cure(label, changes)])


def _numbered(name: str, table: Any) -> Any:
    if isinstance(table, list):
        return [row | {name: number} for number, row in enumerate(table, 1)]
    return table | {name: list(range(1, max(map(len, table.values())) + 1))}


DOUBT = Doubt(
    "dispersion",
    Stage.MODEL,
    _find,
    arises="Counts, or successes in several trials, vary more than their family allows under the fullest model.",
    effect="The further variation would be taken for effects, which overstates the evidence.",
    cure="For counts, use the `family` `negative_binomial`. For successes, give each row a random effect of its own, "
    "with the formula that the message writes out.",
    example={
        "data": {
            "type": "linear_model",
            "formula": "visits ~ site",
            "family": "poisson",
            "table": {"visits": [2, 31, 9, 0, 17, 5, 44, 3, 12, 26, 1, 19], "site": ["edge"] * 6 + ["centre"] * 6},
        }
    },
)
