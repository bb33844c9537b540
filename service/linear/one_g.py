"""A block of effects with one g, against the intercept alone: regression and one-way ANOVA."""

from dataclasses import dataclass

import numpy as np

from service.inference.likelihood import Likelihood
from service.inference.marginal import log_marginal_of_part
from service.numerics.arrays import Floats, Indices, count_rows, floats, holds_everywhere
from service.numerics.budget import spend
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.scale_mixture import RELATIVE_ERROR, log_mean_over_g
from service.priors.distribution import Density
from service.priors.positive import InverseGamma

G_PRIOR = Density(InverseGamma(floats(0.5), floats(0.5)), ((0.0, np.inf),))
"""Inverse gamma (½, ½). A prior scale r is a factor r² in the stretch of g."""

# With more, the peak in g is so narrow that the adaptive rule is the quicker.
_MOST_EFFECTS_FOR_TRAPEZOID = 64


@dataclass(frozen=True)
class EffectsFit(Likelihood):
    """The Bayes factor at a given g. With λ = 1 + stretch·g, and odds = R² / (1 − R²), it is

    λ^(−effects / 2) · ((1 + odds) / (1 + odds / λ))^(total_df / 2).
    """

    effects: Floats
    total_df: Floats
    odds: Floats
    stretch: Floats
    omits_best_fit: bool = False
    """Leaves out (1 + odds)^(total_df / 2), so that two nested models can cancel it on paper."""

    def _log_factor(self, g: Floats) -> Floats:
        gain = self.stretch * g
        if self.omits_best_fit:
            return -(self.total_df / 2) * np.log1p(self.odds / (1 + gain)) - (self.effects / 2) * np.log1p(gain)
        log_stretch, residual_df = np.log1p(gain), self.total_df - self.effects
        fit = np.log1p(self.odds * gain / (gain + (1 + self.odds)))
        usual = (self.total_df / 2) * fit - (self.effects / 2) * log_stretch
        if holds_everywhere(is_usual := residual_df >= self.effects):
            return usual
        # With more effects than residuals, the same sum has smaller terms this way round.
        turned = (residual_df / 2) * log_stretch - (self.total_df / 2) * np.log1p(gain / (1 + self.odds))
        return np.where(is_usual, usual, turned)

    def log_likelihood(self, points: Points) -> Floats:
        g = points.value
        return np.where(g < 1e200, self._log_factor(g), -np.inf)

    def landmarks(self) -> list[Landmark]:
        f = np.maximum(self.odds * (self.total_df - self.effects) / self.effects, 1)
        return [Landmark((f - 1) / self.stretch, f * np.sqrt(2 / self.effects) / self.stretch)]

    @property
    def condition(self) -> Floats:
        """The two terms cancel where the effects are no larger than noise."""
        return 8 * (self.effects if self.omits_best_fit else np.sqrt(self.effects))

    @property
    def has_one_peak(self) -> bool:
        return False

    def closed_form(self, prior: Density) -> LogValue:
        count = max(count_rows(self), 1)
        effects = np.broadcast_to(self.effects, count)
        knee = np.broadcast_to((1 + self.effects + self.total_df * self.odds) / self.stretch, count)
        value = np.full(count, np.nan)
        for dimension in np.unique(effects[effects <= _MOST_EFFECTS_FOR_TRAPEZOID]).tolist():
            (rows,) = (effects == dimension).nonzero()
            value[rows] = self.take(rows)._log_mean(int(dimension), knee[rows])
        return LogValue(value, RELATIVE_ERROR + rounding_error(value, self.condition))

    def _log_mean(self, dimension: int, knee: Floats) -> Floats:
        def log_factor(g: Floats, rows: Indices) -> Floats:
            return self.take(rows)._log_factor(g)

        return log_mean_over_g(log_factor, dimension, knee)

    def log_bayes_factor(self) -> LogValue:
        return log_marginal_of_part(self, G_PRIOR)


def log_one_way(sizes: Floats, means: Floats, residual: float, scale: float) -> LogValue:
    """Groups of any sizes, with centred means. Given g, those are independent around a flat grand mean."""
    total, between = sizes.sum(), np.sum(sizes * means**2)

    def log_factor(g: Floats, _: Indices) -> Floats:
        gain = sizes * (g * scale**2)
        weights = sizes / (1 + gain)
        precision = weights.sum(axis=1)
        centre = weights @ means / precision
        left = (weights * (means - centre[:, None]) ** 2).sum(axis=1)
        fit = np.log1p((between - left) / (residual + left))
        return (total - 1) / 2 * fit - 0.5 * (np.log1p(gain).sum(axis=1) + np.log(precision / total))

    def in_blocks(g: Floats, rows: Indices) -> Floats:
        spend(len(g) * len(sizes))
        return np.concatenate([log_factor(some, rows) for some in np.array_split(g, len(g) * len(sizes) // 2**18 + 1)])[
            :, None
        ]

    knee = (len(sizes) + (total - 1) * between / residual) / (sizes.min() * scale**2)
    value = log_mean_over_g(in_blocks, len(sizes) - 1, np.array([knee]))[0]
    return LogValue(value, RELATIVE_ERROR + rounding_error(value, 8 * len(sizes)))
