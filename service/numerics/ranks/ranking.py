"""An observed order, and where its values probably lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

# Empirical, and held by tests/numerics/test_ranks.py. The ranks to spare cover the skew of a sample's extremes.
_STANDARD_DEVIATIONS = 6.2
_RANKS_TO_SPARE = 14
_FARTHEST_SCORE = 6.3
_NEWTON_STEPS = 60


@dataclass(frozen=True, eq=False)
class Ranking:
    """Blocks of tied values, from the lowest up. Values have sd 1, and a mean of +shift or −shift."""

    plus: Indices
    minus: Indices
    """How many of each kind a block has."""
    is_folded: bool = False
    """Whether the values are sizes, and so above 0."""
    unseen: int = 0
    """Sizes below all the others, whose kind is not known."""

    @cached_property
    def sizes(self) -> Indices:
        """Of every block, the unseen one included."""
        return np.append([self.unseen] * (self.unseen > 0), self.plus + self.minus).astype(np.intp)

    @cached_property
    def count(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def log_null_chance(self) -> float:
        """With no shift, every order and every sign is as likely."""
        signs = (self.count - self.unseen) * np.log(2) if self.is_folded else 0.0
        return float(special.gammaln(self.sizes + 1).sum() - special.gammaln(self.count + 1) - signs)

    def easiest_means(self, side: int) -> Floats:
        """At a shift of ±1, with each tie in the order that suits it best."""
        low, high = (self.minus, self.plus)[::side]
        kinds = np.repeat(np.tile([-1.0, 1.0], len(low)), np.column_stack([low, high]).ravel())
        # A size whose sign is unseen takes the likelier one.
        return np.append(np.ones(self.unseen), kinds)

    def misfit(self, side: int) -> float:
        """The squared distance from those means to the nearest values that are in order."""
        from scipy.optimize import isotonic_regression  # slow to import

        means = self.easiest_means(side)
        nearest = isotonic_regression(means).x
        return float(np.sum((means - (np.maximum(nearest, 0) if self.is_folded else nearest)) ** 2))

    @cached_property
    def average_means(self) -> Floats:
        """At a shift of 1, with each tie's kinds evenly mixed."""
        sizes = self.plus + self.minus
        return np.append(np.zeros(self.unseen), np.repeat((self.plus - self.minus) / sizes, sizes))


class Windows(NamedTuple):
    """A line for each shift, and a column for each value in order."""

    lower: Floats
    upper: Floats
    steepest: Floats
    """One over the usual gap below the value, for the order of ties that presses them together the most."""


def windows(ranking: Ranking, shifts: Floats) -> Windows:
    """Given the order. Ties lie between their easiest order and an even mix, so the windows cover both."""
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
    ends = np.ones(_RANKS_TO_SPARE)
    lower = np.hstack([least * ends, (places - _STANDARD_DEVIATIONS * spreads).min(axis=0)])[:, :count]
    upper = np.hstack([(places + _STANDARD_DEVIATIONS * spreads).max(axis=0), most * ends])[:, -count:]
    lower = np.minimum.accumulate(np.maximum(lower, least)[:, ::-1], axis=1)[:, ::-1]
    return Windows(lower, np.maximum.accumulate(np.minimum(upper, most), axis=1), rates.max(axis=0))


def _modes(means: Floats, is_folded: bool) -> tuple[Floats, Floats, Floats]:
    """The places that maximise the density times the gaps between them, their sds from its curvature, and 1 / gaps.

    Each gap pushes its two values apart with a force of 1 / gap. Newton's method solves for gaps and forces together.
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
        share = 1 / np.maximum(1, 1.05 * np.maximum(-step / rates, -gap_step / gaps).max(axis=1, keepdims=True))
        rates, gaps = rates + share * step, gaps + share * gap_step

    # A tridiagonal inverse's diagonal follows from the pivots of eliminations from both ends.
    below = (rates**2).ravel()
    links = np.where(is_first, 0, -below)
    diagonal = 1 + below - np.append(links[1:], 0)
    forward = linalg.cholesky_banded([links, diagonal])[1]
    backward = linalg.cholesky_banded([np.append(0, links[:0:-1]), diagonal[::-1]])[1, ::-1]
    return places, ((forward**2 + backward**2 - diagonal) ** -0.5).reshape(means.shape), rates
