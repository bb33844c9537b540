"""The posterior of effects: a mixture of t distributions, over a weighted sample of the prior variances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.frame import Term
from service.engines.gaussian.fit import GaussianFit
from service.engines.linear import Estimates
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

_VALUES_AT_ONCE = 2**21
_MOST_STEPS = 60


def _cost_of_an_estimate(cells: int) -> float:
    return 200 + cells**2 / 100


def cost_of_effects(fit: GaussianFit, term: Term) -> float:
    """At one point of the sample, without contrasts."""
    cells = len(fit.equations.design.columns[term].raw)
    return fit.equations.cost_of_a_point(cells) + cells * _cost_of_an_estimate(cells)


class MixturePosterior(NamedTuple):
    fit: GaussianFit
    variances: Floats
    masses: Floats

    def estimates(self, term: Term, weights: Floats, probabilities: Sequence[float]) -> Estimates:
        fit, variances, masses = self
        functions = fit.equations.effects(term)
        spend(len(masses) * len(weights) * _cost_of_an_estimate(weights.shape[1]))
        means, scales = np.empty((2, len(weights), len(masses)))
        step = _VALUES_AT_ONCE // (weights.size + weights.shape[1] ** 2) + 1
        for some in (slice(start, start + step) for start in range(0, len(masses), step)):
            found = fit.at(variances[some], functions)
            means[:, some] = weights @ found.means.T
            scales[:, some] = np.sqrt(np.einsum("nki,ki->kn", weights @ found.shapes, weights))
        unit = fit.outcome.unit / fit.equations.design.spread(term)
        return t_mixture_estimates(means, scales, masses, fit.df, probabilities, unit)


def t_mixture_estimates(
    means: Floats, scales: Floats, masses: Floats, df: float, probabilities: Sequence[float], unit: Floats
) -> Estimates:
    """`means` and `scales` have shape (contrasts, points), and are in multiples of `unit`."""
    mean = means @ masses
    spread = (means - mean[:, None]) ** 2 @ masses
    sd = np.sqrt(spread + scales**2 @ masses * df / (df - 2)) if df > 2 else np.full(len(mean), np.nan)
    width = np.sqrt(spread + scales**2 @ masses)
    quantiles = [
        # An upper quantile is minus the lower one of the negated effect, which avoids 1 − p.
        sign * _lower_quantile(sign * means, scales, masses, df, min(each, 1 - each), width)
        for each in probabilities
        for sign in [1 if each <= 0.5 else -1]
    ]
    positive = np.minimum(special.stdtr(df, means / scales) @ masses, 1)
    return Estimates(mean * unit, sd * unit, np.array(quantiles) * unit, positive)


def _lower_quantile(means: Floats, scales: Floats, masses: Floats, df: float, tail: float, width: Floats) -> Floats:
    """Safeguarded Newton's method on the mixture's cdf, mapped to a t score so that it is nearly linear."""
    score = special.stdtrit(df, tail)
    each = means + score * scales
    low, high = each.min(axis=1), each.max(axis=1)
    x, rows = np.clip(means @ masses + score * width, low, high), np.arange(len(means))
    for _ in range(_MOST_STEPS):
        spend(CALL)
        t = (x[rows, None] - means[rows]) / scales[rows]
        reached = special.stdtrit(df, special.stdtr(df, t) @ masses)
        slope = (
            np.exp((df + 1) / 2 * (np.log1p(reached**2 / df)[:, None] - np.log1p(t * t / df))) / scales[rows]
        ) @ masses
        low[rows], high[rows] = (
            np.where(reached < score, x[rows], low[rows]),
            np.where(reached < score, high[rows], x[rows]),
        )
        new = x[rows] + (score - reached) / slope
        is_inside = (new >= low[rows]) & (new <= high[rows])
        # Convergence is quadratic, so a step from within 3e-3 ends within about 1e-5.
        is_done = np.where(is_inside, abs(score - reached) < 3e-3, high[rows] - low[rows] < 1e-6 * width[rows])
        x[rows] = np.where(is_inside, new, (low[rows] + high[rows]) / 2)
        if not len(rows := rows[~is_done]):
            break
    return x
