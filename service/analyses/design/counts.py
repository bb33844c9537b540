"""The power of a study whose outcome is one count, for one sample size or for a block of consecutive sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from service.analyses.design.boundaries import POINTS_PER_PANEL, Boundaries, boundaries_of, find_boundaries
from service.analyses.design.plan import LOOSE, Plan, TrueDistribution, joint_sampling
from service.analyses.outcomes import Outcomes
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.sampling.base import CountSampling, Sampling
from service.engines.univariate.sampling.one_count import OneCountSampling
from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.priors.distribution import Distribution

_FIRST_BLOCK, _MAX_BLOCK = 32, 384
"""Numbers of consecutive sample sizes that are solved together. They are empirical, and affect only speed."""
_BESIDE = np.arange(-1, 3)
_FLOOR = 1e-7
"""Added to the integrand and subtracted from the integral, so that the integrator ignores negligible tails."""


class CountPower(NamedTuple):
    by_conclusion: Floats
    """Indexed by the conclusion: 0 for neither, 1 for the numerator and −1 for the denominator."""
    jump: float
    """The probability of the counts beside the critical values: how far power can jump between consecutive sizes."""
    critical: tuple[float, ...]
    """The counts after which the conclusion changes. While they stay the same, power is smooth in the sample size."""
    smoothed: Floats
    """`by_conclusion` without its sawtooth, from which it differs by at most half a jump.

    The count nearest to each critical value is shared between the two conclusions, as in a randomized test.
    """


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
    def is_unimodal(self) -> bool:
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
    below, rows = np.ones(counts.shape), is_used.nonzero()[0]
    jumps, shared = np.zeros((2, *counts.shape))
    if len(rows):
        below[is_used] = predictive_cdf(sampling.take(rows), counts[is_used], truth)
        beside = Points.at(np.add.outer([0, 1], counts[is_used]).ravel())
        probs = np.exp(Outcomes(sampling.take(np.tile(rows, 2))).log_predictive([truth], beside).value.reshape(2, -1))
        excess = (boundaries.critical - counts)[is_used] - 0.5
        jumps[is_used], shared[is_used] = probs.max(axis=0), excess * np.where(excess < 0, *probs)
    masses = np.diff([below, below + shared], prepend=0, append=1)
    exact, smoothed = np.maximum(np.einsum("krc,rcj->krj", masses, np.eye(3)[boundaries.regions]), 0)
    critical = (tuple(own[used]) for own, used in zip(counts, is_used, strict=True))
    return list(map(CountPower, exact / exact.sum(axis=1, keepdims=True), jumps.sum(axis=1), critical, smoothed))


class PowerBySize:
    """Power as a function of the sample size, under one truth. Consecutive sizes are solved in vectorised blocks."""

    def __init__(self, plan: Callable[[int], Plan[CountSampling]], truth: TrueDistribution, most: int) -> None:
        self._plan, self._truth, self._most = plan, truth, most
        self._powers: dict[int, CountPower] = {}
        self._prepared, self._block = 0, _FIRST_BLOCK

    def __call__(self, size: int) -> CountPower:
        if size not in self._powers:
            (self._powers[size],) = count_powers(self._plan(size), [self._truth])
        return self._powers[size]

    def prepare(self, start: int, stop: int) -> None:
        """Solve these sizes together, and some beyond them, since a search is about to ask for them."""
        if stop <= self._prepared:
            return
        first = max(start, self._prepared + 1)
        self._prepared = min(max(stop, first + self._block), self._most)
        self._block = min(2 * self._block, _MAX_BLOCK, max(first // 16, _FIRST_BLOCK))
        sizes = range(first, self._prepared + 1)
        plans = [self._plan(size) for size in sizes]
        sampling, largest = joint_sampling(plans), plans[-1]
        # The predictive distributions' modes are proportional to the size, so all sizes can share one scaled grid.
        lower, upper = Outcomes(sampling).range_of(*self._truth.extremes)
        scales = sampling.size / sampling.size[-1]
        grid = largest.grid(
            (lower / scales).min(), min((upper / scales).max(), largest.sampling.upper), POINTS_PER_PANEL
        )
        # So are the critical counts, nearly. Starting beside those of the nearest solved size saves most of the search.
        nearest = min(self._powers, key=lambda size: abs(size - first))
        guesses = np.add.outer(self._powers[nearest].critical, _BESIDE).ravel()
        guesses = sampling.size[:, None] / self._plan(nearest).sampling.groups[0].size * guesses
        grids = np.clip(np.hstack([scales[:, None] * grid, guesses]), lower[:, None], upper[:, None])
        boundaries = find_boundaries(replace(largest, sampling=sampling), list(grids))
        self._powers.update(zip(sizes, _power_by_row(sampling, boundaries, self._truth.prior), strict=True))
