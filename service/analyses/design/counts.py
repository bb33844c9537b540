"""The power of a study whose outcome is one count, for one sample size or for a block of consecutive sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from service.analyses.design.boundaries import Boundaries, boundaries_of, find_boundaries
from service.analyses.design.plan import LOOSE, Plan, TrueDistribution, joint_sampling, totals
from service.analyses.outcomes import Outcomes
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.sampling.base import CountSampling, Sampling
from service.engines.univariate.sampling.one_count import OneCountSampling
from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.priors.distribution import Distribution

_NEIGHBOURS = np.arange(-1, 3)
"""Offsets from the floor of an approximate critical count, at which the conclusion is checked."""
_MIN_BLOCK, _FIRST_BLOCK, _MAX_BLOCK = 6, 48, 384
"""Numbers of consecutive sample sizes that are solved together. They are empirical, and affect only speed."""
_FLOOR = 1e-7
"""Added to the integrand and subtracted from the integral, so that the integrator ignores negligible tails."""


class CountPower(NamedTuple):
    by_conclusion: Floats
    """Indexed by the conclusion: 0 for neither, 1 for the numerator and −1 for the denominator."""
    jump: float
    """The probability of the counts beside the critical values: how far power can jump between consecutive sizes."""
    critical: tuple[float, ...]
    """The counts after which the conclusion changes. While they stay the same, power is smooth in the sample size."""


@dataclass(frozen=True)
class _CdfIntegrand(Likelihood):
    """P(count or fewer

    parameter), posing as a likelihood so that `log_marginal` averages it over a truth.
    """

    sampling: CountSampling
    count: Floats

    def log_likelihood(self, points: Points) -> Floats:
        return np.log(self.sampling.cdf(self.count, points.value) + _FLOOR)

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


def predictive_cdf(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    return np.exp(log_marginal(_CdfIntegrand(sampling, counts), truth).value) - _FLOOR


def count_powers(plan: Plan[Sampling], truths: Sequence[TrueDistribution]) -> list[CountPower]:
    boundaries = boundaries_of([plan], truths)
    return [_power_by_row(joint_sampling([plan]), boundaries, truth.prior)[0] for truth in truths]


def _power_by_row(sampling: CountSampling, boundaries: Boundaries, truth: Distribution) -> list[CountPower]:
    """`sampling` and `boundaries` have a row for each study."""
    counts, is_used = np.floor(boundaries.critical), boundaries.steps != 0
    below, jumps, rows = np.ones(counts.shape), np.zeros(counts.shape), is_used.nonzero()[0]
    if len(rows):
        below[is_used] = predictive_cdf(sampling.take(rows), counts[is_used], truth)
        beside = Points.at(np.add.outer([0, 1], counts[is_used]).ravel())
        logs = Outcomes(sampling.take(np.tile(rows, 2))).log_predictive([truth], beside).value
        jumps[is_used] = np.exp(logs.reshape(2, -1).max(axis=0))
    each = zip(np.diff(below, prepend=0, append=1), boundaries.regions, jumps.sum(axis=1), counts, is_used, strict=True)
    return [CountPower(totals(masses, regions), jump, tuple(own[used])) for masses, regions, jump, own, used in each]


class PowerBySize:
    """Power as a function of the sample size. Within a block, critical counts are sought near a straight line."""

    def __init__(self, plan: Callable[[int], Plan[Sampling]], truth: TrueDistribution, most: int) -> None:
        self._plan, self._truth, self._most = plan, truth, most
        self._critical = cache(lambda size: plan(size).approximate_critical_counts(truth))
        self._powers: dict[int, CountPower] = {}
        self._prepared, self._block = 0, _FIRST_BLOCK

    def __call__(self, size: int) -> CountPower:
        if size not in self._powers:
            (self._powers[size],) = count_powers(self._plan(size), [self._truth])
        return self._powers[size]

    def prepare(self, start: int, stop: int) -> None:
        """Solve these sizes in blocks, and some beyond them, since a search is about to ask for them."""
        if stop <= self._prepared:
            return
        first = max(start, self._prepared)
        last = min(max(stop, first + self._block), self._most)
        self._block = min(2 * self._block, _MAX_BLOCK, max(first // 16, _FIRST_BLOCK))
        while self._prepared < stop:
            # A block must end before a critical count appears or disappears.
            end = last
            while not self._have_same_pattern(first, end) and end - first > _MIN_BLOCK:
                end = (first + end) // 2
            if self._have_same_pattern(first, end):
                self._solve_block(range(first, end + 1))
            first = self._prepared = end

    def _have_same_pattern(self, first: int, last: int) -> bool:
        return np.array_equal(self._critical(first)[1], self._critical(last)[1])

    def _solve_block(self, sizes: range) -> None:
        (low, expected), (high, _) = self._critical(sizes[0]), self._critical(sizes[-1])
        sampling, near = joint_sampling([self._plan(size) for size in sizes]), np.linspace(low, high, len(sizes))
        lower, upper = np.ceil(near[:, :1]), np.floor(near[:, -1:])
        beside = (np.floor(near[:, 1:-1, None]) + _NEIGHBOURS).reshape(len(sizes), -1)
        grids = np.clip(np.hstack([lower, beside, upper]), lower, upper)
        found = find_boundaries(replace(self._plan(sizes[0]), sampling=sampling), list(grids), with_extrema=False)
        powers = _power_by_row(sampling, found, self._truth.prior)
        for size, regions, power in zip(sizes, found.regions.tolist(), powers, strict=True):
            if regions[: len(power.critical) + 1] == expected.tolist():
                self._powers.setdefault(size, power)
