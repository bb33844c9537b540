"""Gunel and Dickey's models. Under independence, a table is its margins times a hypergeometric draw."""

import math
from collections.abc import Sequence

import numpy as np

from schemas.data.contingency import ContingencyData
from schemas.hypotheses import Hypothesis, Test
from service.handlers.handler import Handler, Question, two_models
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue, log_sum_exp, rounded
from service.numerics.special import (
    deviance_from,
    log_dirichlet_multinomial,
    log_factorial_remainder,
    log_gamma_poisson,
)


def _log_given_margins(table: Floats) -> Floats:
    rows, columns, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    margins = log_factorial_remainder(np.concatenate([rows, columns])).sum() - log_factorial_remainder(total)
    return margins - np.sum(log_factorial_remainder(table) + deviance_from(table, np.outer(rows, columns) / total))


def _log_counts(counts: Floats, shape: float) -> Floats:
    """The log probability of each column of counts, summed. One that is all zeros is certain."""
    counts = counts.reshape(len(counts), -1)
    counts = counts[:, counts.any(axis=0)]
    return log_dirichlet_multinomial(counts, np.full_like(counts, shape)).sum()


def _log_free_margin(table: Floats, concentration: float) -> Floats:
    """The log probability of the column totals under independence."""
    return _log_counts(table.sum(axis=0), len(table) * (concentration - 1) + 1)


def _log_weighted_table(table: Floats, concentration: float) -> Floats:
    """Among the 2×2 tables with these margins, each weighted by ∏ Γ(y + a) / y!."""
    (a, b), (c, d) = table
    if concentration == 1:
        return -math.log1p(min(a, d) + min(b, c))
    shifts = np.arange(-min(a, d), min(b, c) + 1)
    # These differ from the weights by a factor that the margins fix, and they keep their digits.
    cells = (a + shifts, b - shifts, c - shifts, d + shifts)
    weights = np.sum([log_gamma_poisson(cell, table.mean(), concentration, concentration) for cell in cells], axis=0)
    return -log_sum_exp(weights - weights[int(min(a, d))])


def _log_marginals(table: Floats, sampling: str, concentration: float) -> Floats:
    if sampling == "columns":
        return _log_marginals(table.T, "rows", concentration)
    independent = _log_given_margins(table)
    if sampling == "hypergeometric":
        return np.array([independent, _log_weighted_table(table, concentration)])
    independent += _log_free_margin(table, concentration)
    if sampling == "rows":
        return np.array([independent, _log_counts(table.T, concentration)])
    both = np.array([independent + _log_free_margin(table.T, concentration), _log_counts(table.ravel(), concentration)])
    if sampling == "joint":
        return both
    total, shape = table.sum(), table.size * concentration
    shapes = np.array([shape - (table.shape[0] - 1) * (table.shape[1] - 1), shape])
    return both + log_gamma_poisson(total, 1.0, shapes, shape / total)


class ContingencyHandler(Handler[ContingencyData]):
    def kind(self, data: ContingencyData) -> str:
        return "probability"

    def expand(self, data: ContingencyData, test: Test) -> Sequence[Hypothesis]:
        return two_models(test)

    def log_marginals(self, question: Question[ContingencyData]) -> LogValue:
        data = question.data
        table = np.array(data.table, dtype=np.float64)
        values = _log_marginals(table, data.sampling, np.float64(data.concentration))
        return rounded(values[:, None], 16 * table.size + np.sqrt(table.sum()))

    def seconds_for_a_row(self, question: Question[ContingencyData]) -> float:
        data = question.data
        is_summed = data.sampling == "hypergeometric" and data.concentration != 1
        return 5e-7 * (sum(map(sum, data.table)) if is_summed else sum(map(len, data.table)))
