"""Describes counts for a report: successes, events, categories and contingency tables."""

import math
from typing import Any

import numpy as np
from scipy import special

from schemas.data.counts.binomial import BinomialData
from schemas.data.counts.contingency import ContingencyData
from schemas.data.counts.multinomial import MultinomialData
from schemas.data.counts.proportions import ProportionsData
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.counts.two_rates import TwoRatesData
from service.reporting.numbers import estimate_text, percent_text, rounded_text, statistic_text
from service.reporting.words import MAX_LISTED, counted, listed

_FIXED_BY_DESIGN = {
    "joint": "the total",
    "rows": "the row totals",
    "columns": "the column totals",
    "poisson": "no total",
    "hypergeometric": "both margins",
}


def events(count: Any, exposure: Any) -> str:
    return f"{counted(count, 'event')} over an exposure of {rounded_text(exposure)}"


def two_rates(data: TwoRatesData) -> str:
    treatment = events(data.treatment_events, data.treatment_exposure)
    return f"{treatment} under treatment, and {events(data.control_events, data.control_exposure)} under control"


def _successes(successes: Any, trials: Any, outcome: str | None) -> str:
    share = f" ({percent_text(successes / trials)})" if trials else ""
    if outcome:
        return f"{int(successes):,} of {int(trials):,}{share}"
    return f"{counted(successes, 'success', 'successes')} in {counted(trials, 'trial')}{share}"


def _counts_of(outcome: str | None) -> str:
    return f"counts of {outcome}: " if outcome else ""


def binomial(data: BinomialData) -> str:
    outcome = data.names.outcome
    return _counts_of(outcome) + _successes(data.successes, data.trials, outcome)


def two_proportions(data: TwoProportionsData) -> str:
    outcome, groups = data.names.outcome, [f"for {each}" for each in data.names.groups]
    first, second = groups or ("under treatment", "under control")
    treatment = _successes(data.treatment_successes, data.treatment_trials, outcome)
    control = _successes(data.control_successes, data.control_trials, outcome)
    return f"{_counts_of(outcome)}{treatment} {first}, and {control} {second}"


def arms(data: ProportionsData) -> str:
    outcome, names = data.names.outcome, data.names.groups or [arm.name for arm in data.arms]
    each = [
        f"{_successes(a.successes, a.trials, outcome)} for {name}" for a, name in zip(data.arms, names, strict=True)
    ]
    return _counts_of(outcome) + listed(each, "; ")


def categories(data: MultinomialData) -> str:
    counts = [f"{int(count):,}" for count in data.counts]
    if data.labels:
        counts = [f"{count} for {label}" for count, label in zip(counts, data.labels, strict=True)]
    each = f" ({listed(counts)})" if len(counts) <= MAX_LISTED else ""
    of = "".join(f" of {name}" for name in data.names.variables)
    return f"{counted(sum(data.counts), 'observation')} in {len(counts):,} categories{of}{each}"


def contingency(data: ContingencyData) -> str:
    total, variables = counted(sum(map(sum, data.table)), "observation"), data.names.variables
    of = " of {} (rows) by {} (columns)".format(*variables) if variables else ""
    shape = f"{len(data.table)} × {len(data.table[0])}"
    return f"{total} in a {shape} table{of}, with {_FIXED_BY_DESIGN[data.sampling]} fixed by design"


def contingency_details(data: ContingencyData) -> list[str]:
    """The counts, and the size of the association in the sample."""
    table, sentences = np.array(data.table, dtype=np.float64), []
    rows, columns = data.names.levels or ([f"row {at + 1}" for at in range(len(table))], ())
    if table.size <= MAX_LISTED:
        counts = [
            f"{listed([f'{each:,.0f}' for each in row])} for {name}" for row, name in zip(table, rows, strict=True)
        ]
        sentences.append(f"The counts{f' of {listed(list(columns))}' if columns else ''} were {listed(counts, '; ')}.")
    # An empty row or column has no expected count, and says nothing of association.
    filled = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(filled.shape) < 2:
        return sentences
    size = f"In the sample, Cramér's V was {statistic_text(_cramers_v(filled))}"
    if table.shape == (2, 2):
        size += f", and the odds ratio of {columns[0] if columns else 'the first column'}, for {rows[0]} against "
        size += f"{rows[1]}, was {_odds_ratio(table)}"
    return [*sentences, f"{size}."]


def _cramers_v(table: Any) -> float:
    """From Pearson's χ², with no continuity correction."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return math.sqrt(((table - expected) ** 2 / expected).sum() / table.sum() / (min(table.shape) - 1))


def _odds_ratio(table: Any) -> str:
    """With Woolf's interval, and Haldane and Anscombe's correction for an empty cell."""
    has_empty_cell = not table.all()
    cells = table + 0.5 * has_empty_cell
    ratio = cells[0, 0] * cells[1, 1] / (cells[0, 1] * cells[1, 0])
    spread = math.exp(special.ndtri(0.975) * math.sqrt((1 / cells).sum()))
    correction = ", with 1/2 added to each cell" * has_empty_cell
    return estimate_text(
        ratio, (ratio / spread, ratio * spread), f"{{}} (95% confidence interval {{}} to {{}}{correction})"
    )
