"""A block of effects with one g, against the intercept alone: regression and one-way ANOVA."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal_of_part
from service.numerics.arrays import Floats, Indices, all_true, count_rows, floats
from service.numerics.budget import spend
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.scale_mixture import RELATIVE_ERROR, log_mean_over_g
from service.priors.distribution import Density
from service.priors.positive import InverseGamma

G_PRIOR = Density(InverseGamma(floats(0.5), floats(0.5)), ((0.0, np.inf),))
"""Inverse gamma (½, ½). A prior scale r enters as a factor r² in the multiplier of g."""

# Empirical: with more effects, the peak in g is so narrow that adaptive quadrature is quicker.
_MOST_EFFECTS_FOR_TRAPEZOID = 64


@dataclass(frozen=True)
class OneGLikelihood(Likelihood):
    """The Bayes factor at a given g. With λ = 1 + multiplier·g, and odds = R² / (1 − R²), it is

    λ^(−effects / 2) · ((1 + odds) / (1 + odds / λ))^(total_df / 2).
    """

    effects: Floats
    total_df: Floats
    odds: Floats
    multiplier: Floats
    omits_best_fit: bool = False
    """Omits the factor (1 + odds)^(total_df / 2), so that a ratio of nested models can cancel it analytically."""

    def _log_factor(self, g: Floats) -> Floats:
        snr = self.multiplier * g
        if self.omits_best_fit:
            return -(self.total_df / 2) * np.log1p(self.odds / (1 + snr)) - (self.effects / 2) * np.log1p(snr)
        log_lambda, residual_df = np.log1p(snr), self.total_df - self.effects
        fit = np.log1p(self.odds * snr / (snr + (1 + self.odds)))
        usual = (self.total_df / 2) * fit - (self.effects / 2) * log_lambda
        if all_true(is_default := residual_df >= self.effects):
            return usual
        # An equal form that cancels less where the effects outnumber the residual degrees of freedom.
        rearranged = (residual_df / 2) * log_lambda - (self.total_df / 2) * np.log1p(snr / (1 + self.odds))
        return np.where(is_default, usual, rearranged)

    def log_likelihood(self, points: Points) -> Floats:
        g = points.value
        return np.where(g < 1e200, self._log_factor(g), -np.inf)

    def landmarks(self) -> list[Landmark]:
        f = np.maximum(self.odds * (self.total_df - self.effects) / self.effects, 1)
        return [Landmark((f - 1) / self.multiplier, f * np.sqrt(2 / self.effects) / self.multiplier)]

    @property
    def condition(self) -> Floats:
        """The loss of precision from cancellation in the log, which is worst where F is near 1."""
        return 8 * (self.effects if self.omits_best_fit else np.sqrt(self.effects))

    @property
    def is_unimodal(self) -> bool:
        return False

    def specialised_marginal(self, prior: Density) -> LogValue:
        count = max(count_rows(self), 1)
        knee = np.full(count, (1 + self.effects + self.total_df * self.odds) / self.multiplier)
        value = np.full(count, np.nan)
        for dimension in set(np.ravel(self.effects).tolist()):
            if dimension <= _MOST_EFFECTS_FOR_TRAPEZOID:
                (rows,) = np.full(count, self.effects == dimension).nonzero()
                value[rows] = log_mean_over_g(partial(self._log_factor_of, rows), int(dimension), knee[rows])
        return LogValue(value, RELATIVE_ERROR + rounding_error(value, self.condition))

    def _log_factor_of(self, rows: Indices, g: Floats, some: Indices) -> Floats:
        return self.take(rows[some])._log_factor(g)

    def log_bayes_factor(self) -> LogValue:
        return log_marginal_of_part(self, G_PRIOR)


def log_one_way(sizes: Floats, means: Floats, residual: float, scales: Floats) -> LogValue:
    """One-way ANOVA with unequal groups. Shape (scales,). Given g, the group means are independent normals."""
    total, between = sizes.sum(), np.sum(sizes * means**2)

    def log_factor(variances: Floats) -> Floats:
        snr = sizes * variances[:, None]
        weights = sizes / (1 + snr)
        precision = weights.sum(axis=1)
        centre = weights @ means / precision
        left = (weights * (means - centre[:, None]) ** 2).sum(axis=1)
        fit = np.log1p((between - left) / (residual + left))
        return (total - 1) / 2 * fit - 0.5 * (np.log1p(snr).sum(axis=1) + np.log(precision / total))

    def in_blocks(g: Floats, rows: Indices) -> Floats:
        variances = (g * scales[rows] ** 2).ravel()
        spend(len(variances) * len(sizes))
        step = 2**18 // len(sizes) + 1
        logs = [log_factor(variances[start : start + step]) for start in range(0, len(variances), step)]
        return np.concatenate(logs).reshape(len(g), -1)

    knee = (len(sizes) + (total - 1) * between / residual) / (sizes.min() * scales**2)
    value = log_mean_over_g(in_blocks, len(sizes) - 1, knee)
    return LogValue(value, RELATIVE_ERROR + rounding_error(value, 8 * len(sizes)))
