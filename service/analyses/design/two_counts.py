"""The power of an A/B test: conditional on each control count, and then averaged over those counts."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import interpolate

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.conditional_boundaries import ConditionalBoundaries
from service.analyses.design.counts import CountPower, predictive_cdf
from service.analyses.design.critical_curves import CriticalCurves
from service.analyses.design.plan import Plan, TrueDistribution, extremes_of, totals
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.base import CountSampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.priors.distribution import Atom, Distribution

_KNOTS_PER_SD = 6
"""Empirical: test_chances_are_sums_over_every_table holds the spline's error below 1e-6."""
_FEW_COUNTS = 1000
_NEGLIGIBLE = 1e-9
"""A control count is dropped if its probability is below this fraction of the mode's."""
_COST_PER_CONTROL_COUNT = 600
_MAX_AMBIGUOUS_ROWS = 4
"""Empirical, for speed only. With more rows to recheck, it is quicker to solve the sample size directly."""
_MIN_SIZES, _MAX_SIZES, _NEAR = 3, 5, 0.05
"""Interpolation in the sample size uses three to five solved sizes, of which the nearest must be within 5%."""


def control_counts(plan: Plan[TwoProportionsSampling], negligible: float = _NEGLIGIBLE) -> tuple[Floats, Floats]:
    """The control counts that are not negligible, and their binomial probabilities."""
    sampling = plan.sampling
    control, rate = sampling.control, sampling.control_rate
    least, most = map(float, Outcomes(control).range_of(rate, rate))
    spend(CALL + _COST_PER_CONTROL_COUNT * (most - least))
    counts = np.arange(np.floor(least), np.ceil(most) + 1)
    # P(k + 1) / P(k) = (n − k) / (k + 1) × odds.
    logs = np.append(0, np.log((control.size - counts[:-1]) / counts[1:] * (rate / (1 - rate))).cumsum())
    probs = np.exp(logs - logs.max())
    return counts[probs > negligible], probs[probs > negligible] / probs.sum()


def two_count_powers(plan: Plan[TwoProportionsSampling], truths: Sequence[TrueDistribution]) -> list[CountPower]:
    controls, probs = control_counts(plan)
    boundaries = ConditionalBoundaries(plan, controls, probs, extremes_of(truths)).boundaries()
    return marginal_powers(plan, boundaries, probs, truths)


class TwoCountPowerBySize:
    """Power as a function of the sample size. Critical counts are interpolated between solved sizes where possible."""

    def __init__(self, plan: Callable[[int], Plan[TwoProportionsSampling]], truth: TrueDistribution) -> None:
        self._plan, self._truth = plan, truth
        self.solved: dict[int, CriticalCurves | None] = {}
        """The sizes that were solved directly."""

    def __call__(self, size: int) -> CountPower:
        plan = self._plan(size)
        controls, probs = control_counts(plan)
        if not (boundaries := self._from_neighbours(size, plan, controls, probs)):
            solver = ConditionalBoundaries(plan, controls, probs, self._truth.extremes)
            boundaries, self.solved[size] = solver.boundaries(), solver.curves
        return marginal_powers(plan, boundaries, probs, [self._truth])[0]

    def _from_neighbours(
        self, size: int, plan: Plan[TwoProportionsSampling], controls: Floats, probs: Floats
    ) -> Boundaries | None:
        sampling = plan.sampling
        ratio = sampling.upper / sampling.control_trials  # rounding to whole subjects can change it
        by_distance = sorted(self.solved, key=lambda other: max(other / size, size / other))
        below, above = (next((self.solved[n] for n in by_distance if (n - size) * side > 0), None) for side in (-1, 1))
        if (
            not (below and above and below.pattern.has_pattern_of(above.pattern))
            or abs(by_distance[0] - size) > _NEAR * size
        ):
            return None
        known: dict[int, CriticalCurves] = {}
        for other in by_distance:
            if (curves := self.solved[other]) and curves.sampling.upper / curves.sampling.control_trials == ratio:
                # Nodes that cluster, relative to their distance from this size, make the interpolation ill-conditioned.
                is_apart = all(abs(other - each) > abs(other - size) / 2 for each in known)
                if is_apart and curves.pattern.has_pattern_of(below.pattern):
                    known[other] = curves
        nearest = [*known.values()][:_MAX_SIZES]
        if len(nearest) < _MIN_SIZES or nearest[0].error_bound.sum() * len(controls) > _MAX_AMBIGUOUS_ROWS:
            return None
        curves = CriticalCurves.between(nearest, sampling, controls[[0, -1]])
        return curves.boundaries(plan, controls, probs, _MAX_AMBIGUOUS_ROWS)


def marginal_powers(
    plan: Plan[CountSampling], boundaries: Boundaries, weights: Floats, truths: Sequence[TrueDistribution]
) -> list[CountPower]:
    """Average the power over the rows of `boundaries`, whose probabilities are `weights`."""
    sampling, (_, critical, steps), conclusions = plan.sampling, boundaries, boundaries.regions
    is_used, powers = steps != 0, []
    for truth in truths:
        below, next_below = np.ones((2, *critical.shape))
        if is_used.any():
            counts = np.floor(critical[is_used])
            below[is_used], next_below[is_used] = _interpolated_cdf(sampling, np.add.outer([0, 1], counts), truth.prior)
        masses = weights[:, None] * np.diff(below, prepend=0, append=1)
        jump = weights @ (next_below - below).sum(axis=1)
        probs = totals(masses.ravel(), conclusions.ravel())
        powers.append(CountPower(probs, jump, (), smoothed=probs))
    return powers


def _interpolated_cdf(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    """The predictive distribution function of the treatment count, by a quintic spline where that saves work."""
    distinct, trials = np.unique(counts), sampling.upper
    is_cheap = all(isinstance(part, Atom) for part in truth.parts) and len(distinct) < _FEW_COUNTS
    if sampling.has_control_count and not is_cheap:
        lower, upper = np.arcsin(np.sqrt(distinct[[0, -1]] / trials))
        angles = np.linspace(lower, upper, int(2 * np.sqrt(trials) * (upper - lower) * _KNOTS_PER_SD) + 8)
        if 6 <= len(knots := np.unique(np.round(trials * np.sin(angles) ** 2))) < len(distinct):
            return interpolate.make_interp_spline(knots, predictive_cdf(sampling, knots, truth), k=5)(counts)
    return predictive_cdf(sampling, distinct, truth)[distinct.searchsorted(counts)]
