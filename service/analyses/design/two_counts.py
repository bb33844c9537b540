"""The chances of an A/B test's conclusions: each count of the control's has critical counts of the treatment's."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import interpolate

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.control_lines import ControlLines
from service.analyses.design.counts import CountPower, chance_of_at_most
from service.analyses.design.critical_curves import CriticalCurves
from service.analyses.design.power import Trial, TrueDistribution, extremes_of, totals
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.base import CountSampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.priors.distribution import Atom, Distribution

_KNOTS_IN_AN_SD = 6
_FEW_COUNTS = 1000
_NEGLIGIBLE = 1e-9
"""A control's count is left out if its chance is below this share of the likeliest one's."""
_COST_OF_A_LINE = 600
_MOST_UNSURE = 4
"""Lines. Past this, solving the size is quicker than integrating their tables one by one."""
_FEWEST_SIZES, _MOST_SIZES, _NEAR = 3, 5, 0.05
"""A polynomial in the size is laid through so many sizes, if one of them is within this share of the new one."""


def _sampling_of(trial: Trial) -> TwoProportionsSampling:
    sampling = trial.sampling
    assert isinstance(sampling, TwoProportionsSampling)
    return sampling


def control_counts(trial: Trial, negligible: float = _NEGLIGIBLE) -> tuple[Floats, Floats]:
    """Those that can occur, and their chances."""
    sampling = _sampling_of(trial)
    control, rate = sampling.control, sampling.control_rate
    least, most = map(float, Outcomes(control).range_of(rate, rate))
    spend(CALL + _COST_OF_A_LINE * (most - least))
    counts = np.arange(np.floor(least), np.ceil(most) + 1)
    # Each count's chance is the last one's times a simple ratio.
    logs = np.append(0, np.log((control.size - counts[:-1]) / counts[1:] * (rate / (1 - rate))).cumsum())
    chances = np.exp(logs - logs.max())
    return counts[chances > negligible], chances[chances > negligible] / chances.sum()


def two_count_powers(trial: Trial, truths: Sequence[TrueDistribution]) -> list[CountPower]:
    controls, chances = control_counts(trial)
    boundaries = ControlLines(trial, controls, chances, extremes_of(truths)).boundaries()
    return powers_along(trial, boundaries, chances, truths)


class TwoCountPowerBySize:
    """Under one truth. A size between two that were solved takes its critical counts from theirs, if that is sure."""

    def __init__(self, trial: Callable[[int], Trial], truth: TrueDistribution) -> None:
        self._trial, self._truth = trial, truth
        self._solved: dict[int, CriticalCurves | None] = {}

    def __call__(self, size: int) -> CountPower:
        trial = self._trial(size)
        controls, chances = control_counts(trial)
        if not (boundaries := self._from_neighbours(size, trial, controls, chances)):
            lines = ControlLines(trial, controls, chances, self._truth.extremes)
            boundaries, self._solved[size] = lines.boundaries(), lines.curves
        return powers_along(trial, boundaries, chances, [self._truth])[0]

    def _from_neighbours(self, size: int, trial: Trial, controls: Floats, chances: Floats) -> Boundaries | None:
        sampling = _sampling_of(trial)
        ratio = sampling.upper / sampling.control_trials  # rounding to whole subjects can change it
        by_distance = sorted(self._solved, key=lambda other: max(other / size, size / other))
        below, above = (next((self._solved[n] for n in by_distance if (n - size) * side > 0), None) for side in (-1, 1))
        if not (below and above and below.pattern.are_like(above.pattern)) or abs(by_distance[0] - size) > _NEAR * size:
            return None
        known: dict[int, CriticalCurves] = {}
        for other in by_distance:
            if (curves := self._solved[other]) and curves.sampling.upper / curves.sampling.control_trials == ratio:
                # Sizes that lie close together, as seen from this one, would magnify their errors.
                is_apart = all(abs(other - each) > abs(other - size) / 2 for each in known)
                if is_apart and curves.pattern.are_like(below.pattern):
                    known[other] = curves
        nearest = [*known.values()][:_MOST_SIZES]
        if len(nearest) < _FEWEST_SIZES or nearest[0].doubt.sum() * len(controls) > _MOST_UNSURE:
            return None
        curves = CriticalCurves.between(nearest, sampling, controls[[0, -1]])
        return curves.boundaries(trial, controls, chances, _MOST_UNSURE)


def powers_along(
    trial: Trial, boundaries: Boundaries, weights: Floats, truths: Sequence[TrueDistribution]
) -> list[CountPower]:
    """`weights` are the chances of the boundaries' lines."""
    sampling, (_, critical, steps), conclusions = trial.sampling, boundaries, boundaries.bands
    assert isinstance(sampling, CountSampling)
    is_used, powers = steps != 0, []
    for truth in truths:
        below, next_below = np.ones((2, *critical.shape))
        if is_used.any():
            counts = np.floor(critical[is_used])
            below[is_used], next_below[is_used] = _at_most(sampling, np.add.outer([0, 1], counts), truth.prior)
        masses = weights[:, None] * np.diff(below, prepend=0, append=1)
        jump = weights @ (next_below - below).sum(axis=1)
        powers.append(CountPower(totals(masses.ravel(), conclusions.ravel()), jump, ()))
    return powers


def _at_most(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    """The treatment's distribution function. It is smooth over one sd of the count, so a few knots in each serve."""
    distinct, trials = np.unique(counts), sampling.upper
    is_cheap = all(isinstance(part, Atom) for part in truth.parts) and len(distinct) < _FEW_COUNTS
    if sampling.has_control_count and not is_cheap:
        lower, upper = np.arcsin(np.sqrt(distinct[[0, -1]] / trials))
        angles = np.linspace(lower, upper, int(2 * np.sqrt(trials) * (upper - lower) * _KNOTS_IN_AN_SD) + 8)
        if 6 <= len(knots := np.unique(np.round(trials * np.sin(angles) ** 2))) < len(distinct):
            return interpolate.make_interp_spline(knots, chance_of_at_most(sampling, knots, truth), k=5)(counts)
    return chance_of_at_most(sampling, distinct, truth)[distinct.searchsorted(counts)]
