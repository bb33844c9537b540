"""The chances of each conclusion where the outcome is a count, for one size or for a stretch of sizes at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from service.analyses.design.boundaries import Boundaries, boundaries_of, find_boundaries
from service.analyses.design.power import LOOSE, Trial, TrueDistribution, joint_sampling, totals
from service.analyses.outcomes import Outcomes
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.sampling.base import CountSampling, OneCountSampling
from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.priors.distribution import Distribution

_BESIDE = np.arange(-1, 3)
"""The whole counts that are judged around a critical one, from its floor."""
_SHORTEST_STRETCH, _STRETCH, _LONGEST_STRETCH = 6, 48, 384
"""So many sizes are worked out together: at least, at first, and in a long search among large sizes."""
_FLOOR = 1e-7
"""Added to a chance and taken off again, so that the integrator need not resolve tails that do not matter."""


class CountPower(NamedTuple):
    by_conclusion: Floats
    """Indexed by the conclusion: 0 for neither, 1 for the numerator and −1 for the denominator."""
    jump: float
    """How far the chances can change between neighbouring sizes."""
    critical: tuple[float, ...]
    """The counts after which the conclusion changes. While they stay the same, the chances are smooth in the size."""


@dataclass(frozen=True)
class _AtMost(Likelihood):
    sampling: CountSampling
    count: Floats

    def log_likelihood(self, points: Points) -> Floats:
        return np.log(self.sampling.at_most(self.count, points.value) + _FLOOR)

    def landmarks(self) -> list[Landmark]:
        return self.sampling.values_near(self.count)

    @property
    def has_one_peak(self) -> bool:
        return False

    @property
    def condition(self) -> Floats:
        return LOOSE


def counts_beyond(group: OneCountSampling, rates: Floats, errors: Floats) -> Floats:
    """The counts so many standard errors below the first rate, and so many above the second."""
    return group.size * group.unstabilised(group.stabilised(rates) + errors / np.sqrt(group.size) * np.array([-1, 1]))


def chance_of_at_most(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    return np.exp(log_marginal(_AtMost(sampling, counts), truth).value) - _FLOOR


def count_powers(trial: Trial, truths: Sequence[TrueDistribution]) -> list[CountPower]:
    boundaries = boundaries_of([trial], truths)
    return [_of_each_line(joint_sampling([trial]), boundaries, truth.prior)[0] for truth in truths]


def _of_each_line(sampling: CountSampling, boundaries: Boundaries, truth: Distribution) -> list[CountPower]:
    """The sampling has a row for each line."""
    counts, is_used = np.floor(boundaries.critical), boundaries.steps != 0
    below, jumps, lines = np.ones(counts.shape), np.zeros(counts.shape), is_used.nonzero()[0]
    if len(lines):
        below[is_used] = chance_of_at_most(sampling.take(lines), counts[is_used], truth)
        beside = Points.at(np.add.outer([0, 1], counts[is_used]).ravel())
        logs = Outcomes(sampling.take(np.tile(lines, 2))).log_predictions([truth], beside).value
        jumps[is_used] = np.exp(logs.reshape(2, -1).max(axis=0))
    each = zip(np.diff(below, prepend=0, append=1), boundaries.bands, jumps.sum(axis=1), counts, is_used, strict=True)
    return [CountPower(totals(masses, bands), jump, tuple(own[used])) for masses, bands, jump, own, used in each]


class PowerBySize:
    """Under one truth. Critical counts move smoothly with the size, so a stretch of sizes needs only its two ends."""

    def __init__(self, trial: Callable[[int], Trial], truth: TrueDistribution, most: int) -> None:
        self._trial, self._truth, self._most = trial, truth, most
        self._critical = cache(lambda size: trial(size).rough_critical_counts(truth))
        self._powers: dict[int, CountPower] = {}
        self._prepared, self._stretch = 0, _STRETCH

    def __call__(self, size: int) -> CountPower:
        if size not in self._powers:
            (self._powers[size],) = count_powers(self._trial(size), [self._truth])
        return self._powers[size]

    def prepare(self, start: int, stop: int) -> None:
        """These sizes are about to be asked for, and probably the next few too."""
        if stop <= self._prepared:
            return
        first = max(start, self._prepared)
        last = min(max(stop, first + self._stretch), self._most)
        self._stretch = min(2 * self._stretch, _LONGEST_STRETCH, max(first // 16, _STRETCH))
        while self._prepared < stop:
            # Where a critical count comes or goes, the stretch is cut short of it.
            end = last
            while not self._are_alike(first, end) and end - first > _SHORTEST_STRETCH:
                end = (first + end) // 2
            if self._are_alike(first, end):
                self._together(range(first, end + 1))
            first = self._prepared = end

    def _are_alike(self, first: int, last: int) -> bool:
        return np.array_equal(self._critical(first)[1], self._critical(last)[1])

    def _together(self, sizes: range) -> None:
        (low, expected), (high, _) = self._critical(sizes[0]), self._critical(sizes[-1])
        sampling, near = joint_sampling([self._trial(size) for size in sizes]), np.linspace(low, high, len(sizes))
        lower, upper = np.ceil(near[:, :1]), np.floor(near[:, -1:])
        beside = (np.floor(near[:, 1:-1, None]) + _BESIDE).reshape(len(sizes), -1)
        grids = np.clip(np.hstack([lower, beside, upper]), lower, upper)
        found = find_boundaries(replace(self._trial(sizes[0]), sampling=sampling), list(grids), with_turns=False)
        powers = _of_each_line(sampling, found, self._truth.prior)
        for size, bands, power in zip(sizes, found.bands.tolist(), powers, strict=True):
            if bands[: len(power.critical) + 1] == expected.tolist():
                self._powers.setdefault(size, power)
