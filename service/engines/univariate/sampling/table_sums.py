"""The Bayes factors of many 2 × 2 tables from one A/B test, as matrix products.

A marginal likelihood is a double integral: by the prior's quadrature nodes over the log odds ratio, and by the
trapezoidal rule on a lattice of the treatment's log odds. The likelihood factorises by group, so each factor is
computed once for each count. Each is divided by its maximum, which cancels in the Bayes factor.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.log_odds import tail_distance, trapezoid_step
from service.engines.univariate.sampling.prior_nodes import DEPTH, PriorPanels, unambiguous_log_factors
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue

_SIDES = np.array([-1.0, 1.0])
_COARSER = 1.3
"""Times the step of `trapezoid_step`, this gives an error of about 1e-7. It is empirical, and
test_the_shared_sums_agree_with_single_tables holds it.
"""
_BASELINE_SDS = math.sqrt(2 * DEPTH)
"""A normal log density has fallen by DEPTH at this many standard deviations."""
_MAX_VALUES = 2_000_000
_MAX_POINTS = 5000
_LARGEST_LOG, _WIDEST_BAND = 600, 40
_LARGEST_TILT = 600
"""One control count's likelihood is an exponential tilt of another's. The exponent must not overflow, at 709."""
_ROWS_AT_ONCE = 256


class _Band(NamedTuple):
    """Adjacent nodes of one prior, and the slice of the lattice on which the control's likelihood is not negligible.

    The matrices have shape (nodes, lattice points).
    """

    prior_at: int
    stretch: slice
    effects: Floats
    weights: Floats
    control_log_odds: Floats
    log_rest: Floats
    """The terms of the log integrand that do not depend on the counts."""


@dataclass(frozen=True)
class TableSums:
    """For the tables whose counts lie in two ranges."""

    sampling: TwoProportionsSampling
    treatments: Floats
    lattice: Floats
    bands: list[_Band]
    missing: Floats
    threshold: float

    @classmethod
    def of(
        cls,
        sampling: TwoProportionsSampling,
        priors: Sequence[PriorPanels],
        threshold: float,
        treatments: Floats,
        controls: Floats,
        observed: Floats,
    ) -> "TableSums | None":
        """`treatments`, `controls` and `observed` (log odds ratios) are each a minimum and a maximum.

        None if the sums would be too long.
        """
        mean, sd, trials = sampling.baseline_mean, sampling.baseline_sd, sampling.upper + sampling.control_trials
        treatment, control = _Group.of(treatments, sampling.upper), _Group.of(controls, sampling.control_trials)
        # A count of 0 leaves the log odds unbounded. The prior on the baseline, the mean of both, then bounds them.
        baselines = mean + sd * _BASELINE_SDS * _SIDES
        xs = treatment.closed_at(2 * baselines - control.reach[::-1])
        ys = control.closed_at(2 * baselines - treatment.reach[::-1])
        in_se = _standard_error_scale(sampling, treatment.peaks, control.peaks, observed)
        nodes = [each for prior_at in priors if (each := prior_at.nodes(in_se, *in_se(xs - ys[::-1]))) is not None]
        every = np.concatenate([np.zeros(1), *(each.points.value for each in nodes)])

        def stretch_for(effects: Floats) -> tuple[float, float]:
            ends = np.array([effects.min(), effects.max()])
            lower, upper = np.array([xs, ys + ends, baselines + ends / 2]).T
            return lower.max(), upper.min()

        pooled, (first, last) = np.clip(0.5, *(treatments + controls) / trials), stretch_for(every)
        step = float(_COARSER * trapezoid_step(trials * pooled * (1 - pooled) + sd**-2))
        longest = min(last - first, ys[1] - ys[0]) / step * len(every)
        fits = 0 < (last - first) / step < _MAX_POINTS and longest <= _MAX_VALUES and ys[1] <= _LARGEST_LOG
        if len(nodes) < len(priors) or not fits:
            return None
        spend(2 * CALL + 5 * float(longest))
        lattice, bands = np.arange(first, last + step, step), []
        for prior_at, (points, weights, _) in enumerate(nodes):
            groups = np.round((points.value - observed.mean()) / min(2 * (ys[1] - ys[0]), _WIDEST_BAND))
            for group in np.unique(groups):
                effects = points.value[groups == group]
                stretch = slice(*lattice.searchsorted(stretch_for(effects) + step * _SIDES))
                log_odds = lattice[stretch] - effects[:, None]
                scores = (log_odds + (effects[:, None] / 2 - mean)) / sd
                log_rest = -0.5 * scores**2 - sampling.control_trials * np.log1p(np.exp(log_odds))
                if log_rest.size:
                    scaled = weights[:, groups == group] * (step / (sd * math.sqrt(2 * math.pi)))
                    bands.append(_Band(prior_at, stretch, effects, scaled, log_odds, log_rest))

        missing = np.array([each.missing for each in nodes]) + 6 * math.exp(-DEPTH)
        return cls(sampling, treatments, lattice, bands, missing, threshold)

    def table(self, controls: Floats, treatments: Floats) -> LogValue:
        """Log Bayes factors of shape (controls, treatments). NaN where the conclusion is ambiguous."""
        spend(CALL + len(treatments) * (len(self.lattice) + 6 * len(controls)))
        sums = self._of_controls(controls) @ self._of_treatments(treatments).T
        found = unambiguous_log_factors(sums, self.missing[:, None, None], self.threshold)
        # Under complete separation the likelihood does not vanish for large effects, so the nodes do not cover it.
        apart = abs(controls[:, None] / self.sampling.control_trials - treatments / self.sampling.upper)
        found.value[apart == 1] = np.nan
        return found

    def __call__(self, sampling: TwoProportionsSampling, counts: Floats) -> Floats:
        """The same for a list of tables, as a plan's `quadrature`."""
        found = np.full(len(counts), np.nan)
        (in_range,) = ((self.treatments[0] <= counts) & (counts <= self.treatments[1])).nonzero()
        for rows in (in_range[at : at + _ROWS_AT_ONCE] for at in range(0, len(in_range), _ROWS_AT_ONCE)):
            controls, control_at = np.unique(sampling.control_successes[rows], return_inverse=True)
            treatments, treatment_at = np.unique(counts[rows], return_inverse=True)
            found[rows] = self.table(controls, treatments).value[control_at, treatment_at]
        return found

    def _of_treatments(self, counts: Floats) -> Floats:
        logs = np.multiply.outer(counts, self.lattice) - self.sampling.upper * np.logaddexp(0, self.lattice)
        return _exp(logs - _max_log_likelihood(counts, self.sampling.upper)[:, None], -200)

    def _of_controls(self, counts: Floats) -> Floats:
        """Shape (priors, rules, counts, lattice points). The counts must be sorted."""
        found, trials = np.zeros((2, 2, len(counts), len(self.lattice))), self.sampling.control_trials
        log_maxima, peak = (
            _max_log_likelihood(counts, trials),
            special.logit((counts[len(counts) // 2] + 0.5) / (trials + 1)),
        )
        for prior_at, stretch, effects, weights, log_odds, log_rest in self.bands:
            # The control's log odds are a term for the lattice point (`middle`) plus one for the node (`shifts`).
            start, middle, shifts = 0, log_odds[0] - (effects.mean() - effects[0]), effects.mean() - effects
            span = abs(shifts).max() + abs(middle[[0, -1]] - peak).max()
            while start < len(counts):
                stop = counts.searchsorted(counts[start] + 2 * _LARGEST_TILT / span, side="right")
                centre = (counts[start] + counts[stop - 1]) / 2
                excess, log_max = counts[start:stop, None] - centre, _max_log_likelihood(centre, trials)
                spend(CALL / 4 + log_rest.size * (1 + len(excess) / 50))
                tilted = (weights[:, None] * np.exp(excess * shifts)) @ _exp(
                    centre * log_odds + log_rest - log_max, -700
                )
                logs = excess * middle + (log_max - log_maxima[start:stop, None])
                found[prior_at, :, start:stop, stretch] += tilted * np.exp(logs)
                start = stop
        found[found < 1e-100] = 0  # products that underflow are slow
        return found


class _Group(NamedTuple):
    """The likelihoods of a range of counts, in the log odds."""

    peaks: Floats
    reach: Floats
    """The log odds beyond which all those likelihoods are negligible, except on an open side."""
    is_open: Flags
    """Whether the range includes no successes, or no failures, so that the likelihood never vanishes on that side."""

    @classmethod
    def of(cls, counts: Floats, trials: Floats) -> "_Group":
        inner = np.clip(counts, 0.5, trials - 0.5)
        reach = special.logit(inner / trials) + _SIDES * tail_distance(inner * (trials - inner) / trials, DEPTH)
        floor = _max_log_likelihood(inner, trials) - DEPTH
        for _ in range(2):  # on a concave function, Newton's method never steps inside the root
            reach -= (inner * reach - trials * np.logaddexp(0, reach) - floor) / (inner - trials * special.expit(reach))
        return cls(special.logit((counts + 0.5) / (trials + 1)), reach, np.array([counts[0], trials - counts[1]]) < 0.5)

    def closed_at(self, limits: Floats) -> Floats:
        """`reach`, with each open side extended to its limit."""
        return np.where(self.is_open & (_SIDES * (limits - self.reach) > 0), limits, self.reach)


def _standard_error_scale(
    sampling: TwoProportionsSampling, xs: Floats, ys: Floats, observed: Floats
) -> Callable[[Floats], Floats]:
    """A map from the log odds ratio to a scale whose unit is the smallest standard error at that effect.

    `xs` and `ys` are the ranges of the treatment's and the control's log odds.
    """
    core = np.clip(observed, *(xs - ys[::-1]))
    effects = core[0] + (core[1] - core[0]) * np.arange(33) / 32
    # At a given effect, the standard error is least where both log odds are as near 0 as the ranges allow.
    sharpest = np.clip(effects / 2, np.maximum(xs[0], ys[0] + effects), np.minimum(xs[1], ys[1] + effects))
    arms = (sampling.upper, sharpest), (sampling.control_trials, sharpest - effects)
    widths = np.sqrt(np.sum([1 / (size / (2 + 2 * np.cosh(log_odds)) + 1) for size, log_odds in arms], axis=0))
    places = np.append(0, np.cumsum(np.diff(effects) / np.minimum(widths[1:], widths[:-1])))

    def in_se(effect: Floats) -> Floats:
        """Beyond every table's mode only tails remain, so the scale is compressed and the nodes thin out."""
        beyond = np.minimum(effect - core[0], 0) / widths[0] + np.maximum(effect - core[1], 0) / widths[-1]
        return np.interp(effect, effects, places) + 4 * np.arcsinh(beyond / 4)

    return in_se


def _max_log_likelihood(counts: Floats, trials: Floats) -> Floats:
    return special.xlogy(counts, counts / trials) + special.xlog1py(trials - counts, -counts / trials)


def _exp(logs: Floats, least: float) -> Floats:
    """Gives 0 below `least`, because arithmetic on subnormal numbers is slow."""
    return np.exp(logs, out=np.zeros(logs.shape), where=logs > least)
