"""A quick way to judge many tables of one A/B study.

The sums run over the priors' nodes in the effect, and over a lattice in the treatment's log odds. Each group's
likelihood is worked out once for each of its counts, and products of matrices do the rest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from service.analyses.design.nodes import DEPTH, PriorPanels, sure_log_factors
from service.engines.univariate.likelihoods.log_odds import reach_of, step_for
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue

_SIDES = np.array([-1.0, 1.0])
_COARSER = 1.3
"""A step this much longer than `step_for` gives has an error of about 1e-7."""
_BASELINE_SDS = math.sqrt(2 * DEPTH)
_MOST_VALUES = 2_000_000
_MOST_POINTS = 5000
_LARGEST_LOG, _WIDEST_BAND = 600, 40
_LARGEST_TILT = 600
"""One control count's likelihood is another's times an exponential. Its log must stay below this."""
_ROWS_AT_ONCE = 256


class _Band(NamedTuple):
    """Neighbouring nodes of one rival, and the stretch of the lattice at which the control's counts are likely.

    The matrices have a line for each node, and a column for each point of that stretch.
    """

    rival: int
    stretch: slice
    effects: Floats
    weights: Floats
    control_log_odds: Floats
    rest: Floats
    """The log of all that does not depend on the counts."""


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
        rivals: Sequence[PriorPanels],
        threshold: float,
        treatments: Floats,
        controls: Floats,
        observed: Floats,
    ) -> "TableSums | None":
        """Each range is a least and a greatest: of the counts, and of the effects that the tables show.

        None where the sums would be too long.
        """
        mean, sd, trials = sampling.baseline_mean, sampling.baseline_sd, sampling.upper + sampling.control_trials
        treatment, control = _Group.of(treatments, sampling.upper), _Group.of(controls, sampling.control_trials)
        # The baseline is the mean of the two log odds, so its prior closes a range that a count of 0 leaves open.
        baselines = mean + sd * _BASELINE_SDS * _SIDES
        xs = treatment.closed_at(2 * baselines - control.reach[::-1])
        ys = control.closed_at(2 * baselines - treatment.reach[::-1])
        in_errors = _ruler(sampling, treatment.peaks, control.peaks, observed)
        nodes = [each for rival in rivals if (each := rival.nodes(in_errors, *in_errors(xs - ys[::-1]))) is not None]
        every = np.concatenate([np.zeros(1), *(each.points.value for each in nodes)])

        def stretch_for(effects: Floats) -> tuple[float, float]:
            ends = np.array([effects.min(), effects.max()])
            lower, upper = np.array([xs, ys + ends, baselines + ends / 2]).T
            return lower.max(), upper.min()

        pooled, (first, last) = np.clip(0.5, *(treatments + controls) / trials), stretch_for(every)
        step = float(_COARSER * step_for(trials * pooled * (1 - pooled) + sd**-2))
        longest = min(last - first, ys[1] - ys[0]) / step * len(every)
        fits = 0 < (last - first) / step < _MOST_POINTS and longest <= _MOST_VALUES and ys[1] <= _LARGEST_LOG
        if len(nodes) < len(rivals) or not fits:
            return None
        spend(2 * CALL + 5 * float(longest))
        lattice, bands = np.arange(first, last + step, step), []
        for rival, (points, weights, _) in enumerate(nodes):
            groups = np.round((points.value - observed.mean()) / min(2 * (ys[1] - ys[0]), _WIDEST_BAND))
            for group in np.unique(groups):
                effects = points.value[groups == group]
                stretch = slice(*lattice.searchsorted(stretch_for(effects) + step * _SIDES))
                log_odds = lattice[stretch] - effects[:, None]
                scores = (log_odds + (effects[:, None] / 2 - mean)) / sd
                rest = -0.5 * scores**2 - sampling.control_trials * np.log1p(np.exp(log_odds))
                if rest.size:
                    scaled = weights[:, groups == group] * (step / (sd * math.sqrt(2 * math.pi)))
                    bands.append(_Band(rival, stretch, effects, scaled, log_odds, rest))

        missing = np.array([each.missing for each in nodes]) + 6 * math.exp(-DEPTH)
        return cls(sampling, treatments, lattice, bands, missing, threshold)

    def table(self, controls: Floats, treatments: Floats) -> LogValue:
        """Log Bayes factors, with a line for each control count; or NaN where the conclusion is in doubt."""
        spend(CALL + len(treatments) * (len(self.lattice) + 6 * len(controls)))
        sums = self._of_controls(controls) @ self._of_treatments(treatments).T
        found = sure_log_factors(sums, self.missing[:, None, None], self.threshold)
        # All successes against none stay likely however large the effect, and so beyond the nodes.
        apart = abs(controls[:, None] / self.sampling.control_trials - treatments / self.sampling.upper)
        found.value[apart == 1] = np.nan
        return found

    def __call__(self, sampling: Sampling, counts: Floats) -> Floats:
        """The same for single tables, as a trial's shortcut."""
        assert isinstance(sampling, TwoProportionsSampling)
        found = np.full(len(counts), np.nan)
        (served,) = ((self.treatments[0] <= counts) & (counts <= self.treatments[1])).nonzero()
        for rows in (served[at : at + _ROWS_AT_ONCE] for at in range(0, len(served), _ROWS_AT_ONCE)):
            controls, lines = np.unique(sampling.control_successes[rows], return_inverse=True)
            treatments, columns = np.unique(counts[rows], return_inverse=True)
            found[rows] = self.table(controls, treatments).value[lines, columns]
        return found

    def _of_treatments(self, counts: Floats) -> Floats:
        logs = np.multiply.outer(counts, self.lattice) - self.sampling.upper * np.logaddexp(0, self.lattice)
        return _exp(logs - _log_ceiling(counts, self.sampling.upper)[:, None], -200)

    def _of_controls(self, counts: Floats) -> Floats:
        """By rival, rule, count and point of the lattice. The counts rise."""
        found, trials = np.zeros((2, 2, len(counts), len(self.lattice))), self.sampling.control_trials
        ceilings, peak = _log_ceiling(counts, trials), special.logit((counts[len(counts) // 2] + 0.5) / (trials + 1))
        for rival, stretch, effects, weights, log_odds, rest in self.bands:
            # The control's log odds are `middle` along the stretch, plus each node's shift.
            start, middle, shifts = 0, log_odds[0] - (effects.mean() - effects[0]), effects.mean() - effects
            span = abs(shifts).max() + abs(middle[[0, -1]] - peak).max()
            while start < len(counts):
                stop = counts.searchsorted(counts[start] + 2 * _LARGEST_TILT / span, side="right")
                own = (counts[start] + counts[stop - 1]) / 2
                more, ceiling = counts[start:stop, None] - own, _log_ceiling(own, trials)
                spend(CALL / 4 + rest.size * (1 + len(more) / 50))
                tilted = (weights[:, None] * np.exp(more * shifts)) @ _exp(own * log_odds + rest - ceiling, -700)
                logs = more * middle + (ceiling - ceilings[start:stop, None])
                found[rival, :, start:stop, stretch] += tilted * np.exp(logs)
                start = stop
        found[found < 1e-100] = 0  # products that underflow are slow
        return found


class _Group(NamedTuple):
    """The likelihoods of a range of counts, in the log odds."""

    peaks: Floats
    reach: Floats
    """Beyond these, every one is negligible, unless that side is open."""
    is_open: Flags

    @classmethod
    def of(cls, counts: Floats, trials: Floats) -> "_Group":
        inner = np.clip(counts, 0.5, trials - 0.5)
        reach = special.logit(inner / trials) + _SIDES * reach_of(inner * (trials - inner) / trials, DEPTH)
        floor = _log_ceiling(inner, trials) - DEPTH
        for _ in range(2):  # on a concave function, Newton's method stays on the safe side
            reach -= (inner * reach - trials * np.logaddexp(0, reach) - floor) / (inner - trials * special.expit(reach))
        return cls(special.logit((counts + 0.5) / (trials + 1)), reach, np.array([counts[0], trials - counts[1]]) < 0.5)

    def closed_at(self, limits: Floats) -> Floats:
        """The reach, with an open side taken out as far as its limit."""
        return np.where(self.is_open & (_SIDES * (limits - self.reach) > 0), limits, self.reach)


def _ruler(sampling: TwoProportionsSampling, xs: Floats, ys: Floats, observed: Floats) -> Callable[[Floats], Floats]:
    """An effect's place in standard errors, for tables whose treatment's and control's log odds lie in these ranges."""
    core = np.clip(observed, *(xs - ys[::-1]))
    effects = core[0] + (core[1] - core[0]) * np.arange(33) / 32
    # The sharpest table at an effect has log odds as near to even as the ranges allow.
    sharpest = np.clip(effects / 2, np.maximum(xs[0], ys[0] + effects), np.minimum(xs[1], ys[1] + effects))
    arms = (sampling.upper, sharpest), (sampling.control_trials, sharpest - effects)
    widths = np.sqrt(np.sum([1 / (size / (2 + 2 * np.cosh(log_odds)) + 1) for size, log_odds in arms], axis=0))
    places = np.append(0, np.cumsum(np.diff(effects) / np.minimum(widths[1:], widths[:-1])))

    def in_errors(effect: Floats) -> Floats:
        """Past every table's peak only tails are left, and those need ever fewer nodes."""
        beyond = np.minimum(effect - core[0], 0) / widths[0] + np.maximum(effect - core[1], 0) / widths[-1]
        return np.interp(effect, effects, places) + 4 * np.arcsinh(beyond / 4)

    return in_errors


def _log_ceiling(counts: Floats, trials: Floats) -> Floats:
    return special.xlogy(counts, counts / trials) + special.xlog1py(trials - counts, -counts / trials)


def _exp(logs: Floats, least: float) -> Floats:
    """With 0 for logs below `least`, which would underflow slowly."""
    return np.exp(logs, out=np.zeros(logs.shape), where=logs > least)
