"""An observed ranking, and the intervals in which its latent order statistics lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

# Empirical, and held by tests/numerics/test_ranks.py. The margin in ranks allows for the skewness of the extremes.
_STANDARD_DEVIATIONS = 6.2
_DISAGREEMENT = 0.25
"""A tie's maximum may lie beyond both approximations, by this share of their distance there and on average."""
_RANK_MARGIN = 14
_FARTHEST_SCORE = 6.3
_NEWTON_STEPS = 60
_DENSE_RANKS = 32
"""Every rank this near the end of a run is a knot. Farther in, the knots' spacing is their distance over this."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Blocks of tied values, in increasing order. Latent values are normal with sd 1 and mean +shift or −shift."""

    plus: Indices
    minus: Indices
    """The number of values from each group in each block."""
    is_folded: bool = False
    """Whether absolute values are ranked, as in the signed-rank test."""
    unseen: int = 0
    """The number of zero differences. They are kept and ranked lowest, with unknown sign (Pratt's method)."""

    @cached_property
    def sizes(self) -> Indices:
        """The size of each block, including that of the zeros."""
        return np.append([self.unseen] * (self.unseen > 0), self.plus + self.minus).astype(np.intp)

    @cached_property
    def count(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def log_null_chance(self) -> float:
        """With no shift, all orders and all signs are equally probable."""
        signs = (self.count - self.unseen) * np.log(2) if self.is_folded else 0.0
        return float(special.gammaln(self.sizes + 1).sum() - special.gammaln(self.count + 1) - signs)

    def easiest_means(self, side: int) -> Floats:
        """The latent means in rank order at a shift of ±1, with each tie in its most probable order."""
        low, high = (self.minus, self.plus)[::side]
        kinds = np.repeat(np.tile([-1.0, 1.0], len(low)), np.column_stack([low, high]).ravel())
        # A zero difference takes the more probable sign.
        return np.append(np.ones(self.unseen), kinds)

    def misfit(self, side: int) -> float:
        """The residual sum of squares of the isotonic regression of those means."""
        from scipy.optimize import isotonic_regression  # slow to import

        means = self.easiest_means(side)
        nearest = isotonic_regression(means).x
        return float(np.sum((means - (np.maximum(nearest, 0) if self.is_folded else nearest)) ** 2))

    @cached_property
    def average_means(self) -> Floats:
        """The latent means in rank order at a shift of 1, averaged within each tie."""
        sizes = self.plus + self.minus
        return np.append(np.zeros(self.unseen), np.repeat((self.plus - self.minus) / sizes, sizes))


def _knots(ranking: Ranking) -> Indices:
    """The ranks at which the order statistics are located. They vary smoothly within a run of ties of equal mean."""
    changes = [np.flatnonzero(np.diff(ranking.easiest_means(side))) + 1 for side in (-1, 1)]
    edges = np.unique(np.concatenate([[0], np.cumsum(ranking.sizes), *changes]))
    ranks, lengths = np.arange(ranking.count), np.diff(edges)
    distances = np.minimum(ranks - edges[:-1].repeat(lengths), edges[1:].repeat(lengths) - 1 - ranks)
    grades = np.floor(_DENSE_RANKS * np.log1p(np.arange(lengths.max() + 1)))
    return ranks[np.diff(grades)[distances] > 0]


class Windows(NamedTuple):
    """Bounds on each latent order statistic. Shape (shifts, values)."""

    lower: Floats
    upper: Floats
    steepest: Floats
    """1 / expected spacing below each value, maximised over the orderings of ties."""


def windows(ranking: Ranking, shifts: Floats) -> Windows:
    """Conditional on the ranking. The bounds cover both the most probable ordering of ties and their average."""
    knots, sizes = _knots(ranking), abs(shifts)[:, None]
    count, steps = len(knots), np.diff(knots, prepend=-1)
    means = [sizes * np.where(shifts[:, None] > 0, ranking.easiest_means(1)[knots], ranking.easiest_means(-1)[knots])]
    if ranking.unseen or np.any(ranking.plus * ranking.minus):
        means.append(shifts[:, None] * ranking.average_means[knots])
    found = _modes(np.concatenate(means), steps, ranking.is_folded)
    places, spreads, rates = (each.reshape(len(means), len(shifts), count) for each in found)
    reach = np.hypot(_FARTHEST_SCORE, np.sqrt(2 * np.log(ranking.count)))
    least = (
        0 * sizes
        if ranking.is_folded
        else np.minimum(means[0].min(axis=1), places[..., 0].min(axis=0))[:, None] - reach
    )
    most = np.maximum(means[0].max(axis=1), places[..., -1].max(axis=0))[:, None] + reach
    ends = np.ones(_RANK_MARGIN)
    apart = np.ptp(places, axis=0)
    margins = _STANDARD_DEVIATIONS * spreads + _DISAGREEMENT * (apart + np.average(apart, 1, steps, keepdims=True))
    lower = np.hstack([least * ends, (places - margins).min(axis=0)])[:, :count]
    upper = np.hstack([(places + margins).max(axis=0), most * ends])[:, -count:]
    lower = np.minimum.accumulate(np.maximum(lower, least)[:, ::-1], axis=1)[:, ::-1]
    upper = np.maximum.accumulate(np.minimum(upper, most), axis=1)
    spend(len(shifts) * ranking.count)
    # A rank between two knots takes the lower bound of the one below it, and the upper bound of the one above.
    return Windows(
        lower.repeat(np.append(steps[1:], 1), axis=1), upper.repeat(steps, axis=1), rates.max(axis=0).repeat(steps, 1)
    )


def _modes(means: Floats, steps: Indices, is_folded: bool) -> tuple[Floats, Floats, Floats]:
    """The ordered values that maximise density × ∏ spacings, their Laplace sds, and 1 / spacings.

    The log spacings act as a barrier function, so this is a primal–dual interior-point Newton iteration.
    Each value is `steps` ranks above the last, and is weighted for the ranks between by the trapezoid rule.
    """
    count, weights = steps.sum(), (steps + np.append(steps[1:], 1)) / 2
    floor = np.zeros((len(means), 1)) if is_folded else means.min(axis=1, keepdims=True) - 40
    shares = (np.cumsum(steps) - 0.5) / count
    rates = np.tile(
        count * np.exp(-(special.ndtri((1 + shares) / 2 if is_folded else shares) ** 2) / 2) / 2, (len(means), 1)
    )
    gaps, is_first = steps / rates, np.tile(np.arange(len(steps)) == 0, len(means))
    own, previous = (np.tile(each, len(means)) for each in (1 / weights, np.append(0, 1 / weights[:-1])))
    for _ in range(_NEWTON_STEPS):
        spend(CALL + 20 * means.size)
        places = means - np.diff(rates, append=0) / weights
        implied = np.diff(places, prepend=floor)
        if np.all(abs(implied * rates / steps - 1) < 0.01):
            break
        bands = np.array([-previous, own + previous + (gaps / rates).ravel()])
        residuals = (steps / rates - implied).ravel()
        step = linalg.cho_solve_banded((linalg.cholesky_banded(bands), False), residuals).reshape(means.shape)
        gap_step = (steps - gaps * step) / rates - gaps
        damping = 1 / np.maximum(1, 1.05 * np.maximum(-step / rates, -gap_step / gaps).max(axis=1, keepdims=True))
        rates, gaps = rates + damping * step, gaps + damping * gap_step

    # A tridiagonal inverse's diagonal follows from the pivots of eliminations from both ends.
    below = (rates**2 / steps).ravel()
    links = np.where(is_first, 0, -below)
    diagonal = 1 / own + below - np.append(links[1:], 0)
    forward = linalg.cholesky_banded([links, diagonal])[1]
    backward = linalg.cholesky_banded([np.append(0, links[:0:-1]), diagonal[::-1]])[1, ::-1]
    return places, ((forward**2 + backward**2 - diagonal) ** -0.5).reshape(means.shape), rates
