"""Binomial counts as a function of their log odds, alone and averaged over a shared baseline."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, Rows, either, flattened, sum_lines
from service.numerics.budget import CALL, spend
from service.numerics.concave import find_peak
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.numerics.special import log_factorial_remainder, log_normal_density

# A group with no trials has no peak. This gives it one, 20 wide in the log odds, which only guides the integrator.
_NEARLY_NO_TRIALS = 0.01
# No group can pull the baseline this far beyond every peak: e^70 exceeds any size times any variance.
_REACH = 70
DEPTH = 27.0
"""An integrand is followed until its log has fallen by this much: e^−27 is 2e-12."""
_SIZES = (30, 48, 96, 192, 384, 640, 2048)
"""The numbers of nodes that a trapezoid rule may have."""
_NODES_AT_ONCE = 2**15


# A count's curvature changes by at most a factor e over one unit of log odds. So the log-gamma density with the same
# curvature K at its mode is the worst case, both for how slowly an integrand can fall and for the trapezoid rule.


def reach_of(curvature: Floats, depth: Floats = DEPTH) -> Floats:
    """How far from its mode the integrand is negligible: it falls by at least K·x² / (2 + x)."""
    return (depth + np.sqrt(depth * (depth + 8 * curvature))) / (2 * curvature)


def step_for(curvature: Floats) -> Floats:
    """A step for which the rule's relative error, 2·|Γ(K + 2πi / step)| / Γ(K), is below 2e-12."""
    return 2 * np.pi / np.maximum(np.sqrt(56 * curvature) + 14, 21)


@dataclass(frozen=True)
class Arm(Likelihood):
    """One group. It counts the rarer outcome, whose probability keeps its digits."""

    rare: Floats
    trials: Floats
    sign: Floats
    """1 where the rarer outcome is success, and −1 where it is failure."""
    share: Floats
    """Its probability at `peak`."""
    peak: Floats
    variance: Floats
    log_likelihood_at_peak: Floats

    @classmethod
    def of(cls, successes: Floats, trials: Floats) -> "Arm":
        failures, size = trials - successes, np.maximum(trials, 1)
        rare, sign = np.minimum(successes, failures), 2.0 * (successes <= failures) - 1
        share = np.maximum(rare, 0.5) / size
        remainders = log_factorial_remainder(np.array([trials, successes, failures]))
        at_peak = (remainders[0] - remainders[1] - remainders[2]) + (rare == 0) * trials * np.log1p(-share)
        variance = 1 / (np.maximum(trials, _NEARLY_NO_TRIALS) * share * (1 - share))
        return cls(rare, trials, sign, share, sign * special.logit(share), variance, at_peak)

    @property
    def successes(self) -> Floats:
        return (self.trials - self.sign * (self.trials - 2 * self.rare)) / 2

    def log_likelihood(self, points: Points) -> Floats:
        return self.log_likelihood_at(points.minus(self.peak))

    def log_likelihood_at(self, from_peak: Floats) -> Floats:
        distance = self.sign * from_peak
        near = np.minimum(distance, 600)
        fall = np.log1p(self.share * np.expm1(near)) + (distance - near)
        return self.log_likelihood_at_peak + (self.rare * distance - self.trials * fall)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.peak, np.sqrt(self.variance))]

    def log_ceiling(self) -> Floats:
        return 0.0

    @property
    def condition(self) -> Floats:
        return (2 + abs(self.peak)) / np.sqrt(self.variance)

    def derivatives(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """The slope of the log likelihood, and its curvature negated."""
        chance = 1 / (1 + np.exp(-self.sign * log_odds))
        expected = self.trials * chance
        return self.sign * (self.rare - expected), expected * (1 - chance)


@dataclass(frozen=True)
class Baseline(Rows):
    """The integrand over a normal baseline β, where each arm's log odds are β plus its shift. Its log is concave."""

    arms: tuple[Arm, ...]
    shifts: tuple[Floats, ...]
    mean: Floats
    sd: Floats

    def log_integrand(self, anchor: Floats, offset: Floats = 0.0) -> Floats:
        total = log_normal_density((anchor - self.mean) + offset, self.sd)
        for arm, shift in zip(self.arms, self.shifts, strict=True):
            total = total + arm.log_likelihood_at(((anchor + shift) - arm.peak) + offset)
        return total

    def derivatives(self, baseline: Floats) -> tuple[Floats, Floats]:
        curvature = self.sd**-2
        slope = (self.mean - baseline) * curvature
        for arm, shift in zip(self.arms, self.shifts, strict=True):
            own_slope, own_curvature = arm.derivatives(baseline + shift)
            slope, curvature = slope + own_slope, curvature + own_curvature
        return slope, curvature

    def landmarks(self) -> list[Landmark]:
        marks = [
            Landmark(arm.peak - shift, np.sqrt(arm.variance)) for arm, shift in zip(self.arms, self.shifts, strict=True)
        ]
        return [*marks, Landmark(self.mean, self.sd)]

    def log_integral(self, start: Floats, condition: Floats) -> Floats:
        """`start` is a guess at each mode, and has the shape of the result."""
        mode, slope, curvature = find_peak(self.derivatives, start, self.bracket)
        result = self.log_integrand(mode) + self._log_area(mode, slope, curvature)

        is_hard = np.isnan(result)
        if not np.ndim(result):
            return self.log_integral(np.atleast_1d(start), condition)[0] if is_hard else result
        if is_hard.any():
            rest, middle = flattened(self, result.shape).take(is_hard.ravel()), mode[is_hard]

            def log_integrand(points: Points, which: Indices) -> Floats:
                return rest.take(which).log_integrand(points.anchor, points.offset) + points.log_unit

            marks = [Landmark(middle, curvature[is_hard] ** -0.5), *rest.landmarks()]
            reach = 40 * rest.sd  # the baseline's prior alone makes the integrand fall this fast
            found = integrate(log_integrand, marks, middle - reach, middle + reach, len(middle), np.max(condition))
            result[is_hard] = found.total.value
        return result

    def bracket(self) -> tuple[Floats, Floats]:
        places = [mark.location for mark in self.landmarks()]
        return reduce(np.minimum, places) - _REACH, reduce(np.maximum, places) + _REACH

    def _log_area(self, mode: Floats, slope: Floats, curvature: Floats) -> Floats:
        """Relative to the height at the mode, by the trapezoid rule. NaN where that takes too many nodes."""
        reach = np.minimum(reach_of(np.maximum(curvature - self.sd**-2, 1e-300)), (2 * DEPTH) ** 0.5 * self.sd)
        step = step_for(curvature)
        wanted = np.ravel(either((reach < 300) & (slope * slope < 0.01 * curvature), reach / step, np.inf))
        terms = [slope, -0.5 * (step / self.sd) ** 2]
        for arm, shift in zip(self.arms, self.shifts, strict=True):
            log_odds = mode + shift
            sign, chance = np.copysign(1.0, -log_odds), 1 / (1 + np.exp(abs(log_odds)))
            terms[0] = terms[0] + arm.trials * chance * sign
            terms += [sign * step, chance, arm.trials + 0 * mode]
        terms[0] = terms[0] * step
        table = np.array(terms).reshape(len(terms), -1)
        area = np.full(len(wanted), np.nan)
        # A few sizes serve all rows, and each row's depends on that row alone.
        for size in _SIZES:
            fits = wanted <= size / 2
            if fits.all():
                area = _trapezoid(table, size)
                break
            if fits.any():
                area[fits], wanted = _trapezoid(table[:, fits], size), np.where(fits, np.nan, wanted)
                if not (wanted < np.inf).any():
                    break
        return np.log(area.reshape(mode.shape) * step)


def _trapezoid(table: Floats, size: int) -> Floats:
    """Σ exp(a·j + b·j² − Σ n·log(1 + p·(e^(s·j) − 1))) over nodes j.

    The table's lines are a and b, and then each arm's s, p and n.
    """
    spend(CALL / 4 + size * table.size / 8)
    nodes, block = (np.arange(size) - (size - 1) / 2)[:, None], _NODES_AT_ONCE // size
    area = np.empty(table.shape[1])
    for start in range(0, len(area), block):
        linear, quadratic, *arms = table[:, start : start + block]
        logs = nodes * quadratic
        logs += linear
        logs *= nodes
        for at in range(0, len(arms), 3):
            fall = nodes * arms[at]
            np.expm1(fall, out=fall)
            fall *= arms[at + 1]
            np.log1p(fall, out=fall)
            fall *= arms[at + 2]
            logs -= fall
        area[start : start + block] = sum_lines(np.exp(logs, out=logs))
    return area
