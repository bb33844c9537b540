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
_RANK_MARGIN = 14
_FARTHEST_SCORE = 6.3
_NEWTON_STEPS = 60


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


class Windows(NamedTuple):
    """Bounds on each latent order statistic. Shape (shifts, values)."""

    lower: Floats
    upper: Floats
    steepest: Floats
    """1 / expected spacing below each value, maximised over the orderings of ties."""


def windows(ranking: Ranking, shifts: Floats) -> Windows:
    """Conditional on the ranking. The bounds cover both the most probable ordering of ties and their average."""
    count, sizes = ranking.count, abs(shifts)[:, None]
    means = [sizes * np.where(shifts[:, None] > 0, ranking.easiest_means(1), ranking.easiest_means(-1))]
    if ranking.unseen or np.any(ranking.plus * ranking.minus):
        means.append(shifts[:, None] * ranking.average_means)
    found = _modes(np.concatenate(means), ranking.is_folded)
    places, spreads, rates = (each.reshape(len(means), len(shifts), count) for each in found)
    reach = np.hypot(_FARTHEST_SCORE, np.sqrt(2 * np.log(count)))
    least = (
        0 * sizes
        if ranking.is_folded
        else np.minimum(means[0].min(axis=1), places[..., 0].min(axis=0))[:, None] - reach
    )
    most = np.maximum(means[0].max(axis=1), places[..., -1].max(axis=0))[:, None] + reach
    ends = np.ones(_RANK_MARGIN)
    lower = np.hstack([least * ends, (places - _STANDARD_DEVIATIONS * spreads).min(axis=0)])[:, :count]
    upper = np.hstack([(places + _STANDARD_DEVIATIONS * spreads).max(axis=0), most * ends])[:, -count:]
    lower = np.minimum.accumulate(np.maximum(lower, least)[:, ::-1], axis=1)[:, ::-1]
    return Windows(lower, np.maximum.accumulate(np.minimum(upper, most), axis=1), rates.max(axis=0))


def _modes(means: Floats, is_folded: bool) -> tuple[Floats, Floats, Floats]:
    """The ordered values that maximise density × ∏ spacings, their Laplace sds, and 1 / spacings.

    The log spacings act as a barrier function, so this is a primal–dual interior-point Newton iteration.
    """
    count = means.shape[1]
    floor = np.zeros((len(means), 1)) if is_folded else means.min(axis=1, keepdims=True) - 40
    shares = (np.arange(count) + 0.5) / count
    rates = np.tile(
        count * np.exp(-(special.ndtri((1 + shares) / 2 if is_folded else shares) ** 2) / 2) / 2, (len(means), 1)
    )
    gaps, is_first = 1 / rates, np.tile(np.arange(count) == 0, len(means))
    for _ in range(_NEWTON_STEPS):
        spend(CALL + 20 * means.size)
        places = means - np.diff(rates, append=0)
        implied = np.diff(places, prepend=floor)
        if np.all(abs(implied * rates - 1) < 0.01):
            break
        bands = np.array([is_first - 1.0, 2 - is_first + (gaps / rates).ravel()])
        step = linalg.cho_solve_banded((linalg.cholesky_banded(bands), False), (1 / rates - implied).ravel()).reshape(
            means.shape
        )
        gap_step = (1 - gaps * step) / rates - gaps
        damping = 1 / np.maximum(1, 1.05 * np.maximum(-step / rates, -gap_step / gaps).max(axis=1, keepdims=True))
        rates, gaps = rates + damping * step, gaps + damping * gap_step

    # A tridiagonal inverse's diagonal follows from the pivots of eliminations from both ends.
    below = (rates**2).ravel()
    links = np.where(is_first, 0, -below)
    diagonal = 1 + below - np.append(links[1:], 0)
    forward = linalg.cholesky_banded([links, diagonal])[1]
    backward = linalg.cholesky_banded([np.append(0, links[:0:-1]), diagonal[::-1]])[1, ::-1]
    return places, ((forward**2 + backward**2 - diagonal) ** -0.5).reshape(means.shape), rates
