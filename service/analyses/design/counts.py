"""The chances of each conclusion where the outcome is a count, for one size or for a stretch of sizes at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from service.analyses.design.power import LOOSE, Critical, Trial, TrueDistribution, joint_sampling, totals
from service.analyses.outcomes import Outcomes
from service.handlers.sampling import CountSampling
from service.inference.likelihood import Likelihood
from service.inference.marginal import log_marginal
from service.numerics.arrays import Floats, Indices
from service.numerics.points import Landmark, Points
from service.priors.distribution import Distribution

_BESIDE = np.arange(-2, 4)
"""The whole counts that are judged around a critical one, from its floor."""
_STRETCH, _LONGEST_STRETCH = 48, 384
"""So many sizes are worked out together: at first, and in a long search among large sizes."""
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


def chance_of_at_most(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    return np.exp(log_marginal(_AtMost(sampling, counts), truth).value) - _FLOOR


def count_powers(trial: Trial, truths: Sequence[TrueDistribution], rough: Critical | None = None) -> list[CountPower]:
    """Rough critical counts mostly prove right to within one."""
    critical = rough or replace(trial, is_rough=True).critical_counts(truths)
    (band,), powers = _judge_beside([trial], truths, [critical])
    if not np.array_equal(band, critical.conclusions):
        powers = _judge_beside([trial], truths, [trial.critical_counts(truths)])[1]
    return [power for (power,) in powers]


def _judge_beside(
    trials: Sequence[Trial], truths: Sequence[TrueDistribution], near: Sequence[Critical]
) -> tuple[list[Indices], list[list[CountPower]]]:
    """The whole counts beside each trial's critical ones are judged, so that a tie with the threshold is exact.

    Returns each trial's conclusions from left to right, and for each truth the power of each trial.
    """
    each = [
        np.unique([lower, *np.clip(np.floor(outcomes)[:, None] + _BESIDE, lower, upper).ravel(), upper])
        for outcomes, _, lower, upper in near
    ]
    counts, owner = np.concatenate(each), np.repeat(np.arange(len(each)), [len(some) for some in each])
    sampling = joint_sampling(trials).take(owner)
    conclusions = replace(trials[0], outcomes=Outcomes(sampling)).judge(counts)[1]
    (edges,) = ((np.diff(conclusions) != 0) & (np.diff(owner) == 0)).nonzero()
    firsts, ends = owner.searchsorted(np.arange(len(each))), owner[edges].searchsorted(np.arange(len(each) + 1))
    spans = [slice(start, stop) for start, stop in pairwise(ends)]
    bands = [conclusions[[first, *(edges[span] + 1)]] for first, span in zip(firsts, spans, strict=True)]
    # A change between counts that are not neighbours means that a critical count was not where it was expected.
    is_placed = [bool(np.all(counts[edges[span] + 1] - counts[edges[span]] == 1)) for span in spans]

    powers = []
    for truth in truths:
        below = jumps = np.empty(0)
        if len(edges):
            below = chance_of_at_most(sampling.take(edges), counts[edges], truth.prior)
            both = np.concatenate([edges, edges + 1])
            logs = Outcomes(sampling.take(both)).log_predictions([truth.prior], Points.at(counts[both])).value
            jumps = np.exp(logs.reshape(2, -1).max(axis=0))
        powers.append(
            [
                CountPower(totals(np.diff([0, *below[span], 1]), band), jumps[span].sum(), tuple(counts[edges[span]]))
                for span, band in zip(spans, bands, strict=True)
            ]
        )
    return [band if placed else band[:0] for band, placed in zip(bands, is_placed, strict=True)], powers


class PowerBySize:
    """Under one truth. Critical counts move smoothly with the size, so a stretch of sizes needs only its two ends."""

    def __init__(self, trial: Callable[[int], Trial], truth: TrueDistribution, most: int) -> None:
        self._trial, self._truths, self._most = trial, [truth], most
        self._critical: dict[int, Critical] = {}
        self._powers: dict[int, CountPower] = {}
        self._prepared, self._stretch = 0, _STRETCH

    def _critical_at(self, size: int) -> Critical:
        if size not in self._critical:
            self._critical[size] = replace(self._trial(size), is_rough=True).critical_counts(self._truths)
        return self._critical[size]

    def __call__(self, size: int) -> CountPower:
        if size not in self._powers:
            (self._powers[size],) = count_powers(self._trial(size), self._truths, self._critical_at(size))
        return self._powers[size]

    def prepare(self, start: int, stop: int) -> None:
        """These sizes are about to be asked for, and probably the next few too."""
        if stop <= self._prepared:
            return
        first = max(start, self._prepared)
        last = self._prepared = min(max(stop, first + self._stretch), self._most)
        self._stretch = min(2 * self._stretch, _LONGEST_STRETCH, max(first // 16, _STRETCH))
        low, high = self._critical_at(first), self._critical_at(last)
        if not np.array_equal(low.conclusions, high.conclusions):
            return
        sizes, near = range(first, last + 1), []
        for share in np.linspace(0, 1, len(sizes)):
            outcomes, lower, upper = (low[at] + share * (high[at] - low[at]) for at in (0, 2, 3))
            near.append(Critical(outcomes, low.conclusions, np.ceil(lower), np.floor(upper)))
        bands, (powers,) = _judge_beside([self._trial(size) for size in sizes], self._truths, near)
        for size, band, power in zip(sizes, bands, powers, strict=True):
            if np.array_equal(band, low.conclusions):
                self._powers.setdefault(size, power)
