"""Gunel and Dickey's Bayes factors. Under independence, p(table) = p(margins) × a hypergeometric probability."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from schemas.data.counts.contingency import ContingencyData
from schemas.wire.faults import Fault
from schemas.wire.fields import range_faults
from schemas.wire.record import declarations
from service.handlers.model import FixedCandidate, Model, Sensitivity, Variation, two_models
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue, log_sum, rounded, stacked
from service.numerics.special import deviance_from, log_factorial_remainder, log_gamma_poisson

_VALUES_AT_ONCE = 2**16


def _log_hypergeometric(table: Floats) -> Floats:
    rows, columns, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    remainders = log_factorial_remainder(np.concatenate([rows, columns, table.ravel(), [total]]))
    margins = len(rows) + len(columns)
    deviances = deviance_from(table, rows[:, None] * columns / total)
    return remainders[:margins].sum() - remainders[margins:].sum() - deviances.sum()


def _log_weight_ratios(rising: Floats, falling: Floats, concentration: float) -> LogValue:
    """log(weight / observed table's weight) for each table reached by moving counts between the diagonals.

    Log ratios of successive tables are accumulated, since the log weights themselves are large and nearly cancel.
    """
    spend(8 * falling.min())
    moved = np.arange(falling.min())
    gains = np.log1p((concentration - 1) / (rising[:, None] + moved + 1)).sum(axis=0)
    losses = np.log1p((concentration - 1) / (falling[:, None] - moved)).sum(axis=0)
    logs = np.cumsum(gains - losses)
    return LogValue(logs, EPSILON * np.cumsum(4 * (gains + losses) + abs(logs)))


def _log_weighted_table(table: Floats, concentration: float) -> LogValue:
    """The table's log probability among 2×2 tables with its margins, each weighted by ∏ Γ(y + a) / y!."""
    main, other = table.diagonal(), table[::-1].diagonal()
    if concentration == 1:
        return rounded(-np.log1p(main.min() + other.min()))
    sides = _log_weight_ratios(main, other, concentration), _log_weight_ratios(other, main, concentration)
    total = log_sum(LogValue(*np.hstack([np.zeros((2, 1)), *sides])))
    return rounded(-total.value).plus(LogValue(np.float64(0), total.error))


def _log_marginals(table: Floats, sampling: str, concentrations: Floats) -> Floats:
    """The log marginal likelihoods under independence and association. Shape (2, concentrations)."""
    if sampling == "columns":
        return _log_marginals(table.T, "rows", concentrations)
    cells = _negative_binomials(table if sampling == "rows" else table.reshape(1, -1), concentrations)
    free_margins = [
        _negative_binomials(table.sum(axis=axis)[None], table.shape[axis] * (concentrations - 1) + 1)
        for axis in ((0,) if sampling == "rows" else (0, 1))
    ]
    *arguments, powers = np.concatenate([cells, *free_margins], axis=1)
    logs, split = powers * log_gamma_poisson(*arguments), cells.shape[1]
    both = np.array([logs[split:].sum(axis=0) + _log_hypergeometric(table), logs[:split].sum(axis=0)])
    if sampling != "poisson":
        return both
    total, shape = table.sum(), table.size * concentrations
    shapes = np.array([shape - (table.shape[0] - 1) * (table.shape[1] - 1), shape])
    return both + log_gamma_poisson(total, 1.0, shapes, shape / total)


def _negative_binomials(counts: Floats, shapes: Floats) -> Floats:
    """Write each row's Dirichlet-multinomial probability as negative binomials, divided by that of their total.

    Returns the four arguments of `log_gamma_poisson` and an exponent of ±1, with shape (5, terms, shapes).
    """
    terms = np.empty((5, len(counts), counts.shape[1] + 1, len(shapes)))
    count, exposure, shape, rate, power = terms
    exposure[:], rate[:] = counts.sum(axis=1)[:, None, None], counts.shape[1] * shapes
    count[:, :-1], shape[:, :-1], power[:, :-1] = counts[..., None], shapes, 1
    count[:, -1], shape[:, -1], power[:, -1] = exposure[:, -1], rate[:, -1], -1
    return terms.reshape(5, -1, len(shapes))


class ContingencyModel(Model[FixedCandidate]):
    data_type = ContingencyData
    data: ContingencyData
    kind = "probability"

    @property
    def phrases(self) -> Sequence[str]:
        variables = self.data.names.variables
        return "no association", "an association" + (" between {} and {}".format(*variables) if variables else "")

    def default_hypotheses(self) -> Sequence[FixedCandidate]:
        return two_models(self.test, "rows and columns are independent", "rows and columns are associated")

    def log_marginals(self, hypotheses: Sequence[FixedCandidate]) -> LogValue:
        return self._log_marginals_at(hypotheses, np.array([self.data.concentration]))

    def _log_marginals_at(self, hypotheses: Sequence[FixedCandidate], concentrations: Floats) -> LogValue:
        table, sampling = np.array(self.data.table, dtype=np.float64), self.data.sampling
        spend(CALL + 50 * table.size * len(concentrations))
        condition = 16 * table.size + np.sqrt(table.sum())
        if sampling == "hypergeometric":
            weighted = stacked([_log_weighted_table(table, each) for each in concentrations])
            value, error = stacked([rounded(_log_hypergeometric(table), condition), weighted])
        else:
            step = _VALUES_AT_ONCE // table.size + 1
            blocks = (concentrations[start : start + step] for start in range(0, len(concentrations), step))
            value, error = rounded(np.hstack([_log_marginals(table, sampling, some) for some in blocks]), condition)
        lines = [int(not each.is_null) for each in hypotheses]
        return LogValue(value[lines], error[lines])

    def sensitivity(self, hypotheses: Sequence[FixedCandidate], variation: Variation) -> Sensitivity:
        """The concentration enters the priors of both hypotheses."""
        field = self.field_to_vary(variation, "concentration")

        def faults_at(value: float) -> list[Fault]:
            own = range_faults(declarations(ContingencyData)[field].field, value)
            return own or list(self.data.replace(concentration=value).faults())

        return Sensitivity(
            field, float(self.data.concentration), partial(self._log_marginals_at, hypotheses), faults_at
        )
