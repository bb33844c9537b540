"""The binomial likelihood of a log odds, and its integral over a normal baseline that several groups share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Batched, Floats, Indices, either, flattened, sum_lines
from service.numerics.budget import CALL, spend
from service.numerics.concave import find_peak
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.numerics.special import log_factorial_remainder, log_normal_density
from service.numerics.trapezoid import log_trapezoid

# A group with no trials has a flat likelihood. This gives it a nominal width of 20 logits, used only to place nodes.
_PSEUDO_TRIALS = 0.01
# The baseline's mode is within this many logits of some landmark, since e^70 exceeds any trials × prior variance.
_BRACKET_MARGIN = 70
DEPTH = 27.0
"""Integrands are truncated where their log has dropped by this much: e^−27 = 2e-12."""
_SIZES = (30, 48, 96, 192, 384, 640, 2048)
"""The available sizes of trapezoid rule."""
_SKEWED_SIZE, _LONGEST_FALL = 80, 6.0
"""The nodes of the skewed rule, and its range in logits on the steep side. Empirical: they affect only speed."""
_NODES_AT_ONCE = 2**15


# The curvature of a binomial log likelihood changes by at most a factor e per logit. So the log-gamma density with the
# same curvature K at its mode is the worst case, both for tail decay and for the trapezoid rule's error.


def tail_distance(curvature: Floats, depth: Floats = DEPTH) -> Floats:
    """The distance x from the mode at which K·x² / (2 + x), a lower bound on the log integrand's drop, is `depth`."""
    return (depth + np.sqrt(depth * (depth + 8 * curvature))) / (2 * curvature)


def tail_distance_with_prior(curvature: Floats, variance: Floats) -> Floats:
    """An upper bound on that distance, where a normal prior adds x² / (2·variance) to the drop.

    Either term alone gives a bound, and putting a bound for the x in 2 + x gives a closer one.
    """
    bound = np.minimum(tail_distance(np.maximum(curvature, 1e-300)), np.sqrt(2 * DEPTH * variance))
    return np.sqrt(DEPTH / (curvature / (2 + bound) + 0.5 / variance))


def trapezoid_step(curvature: Floats) -> Floats:
    """A step for which the rule's relative error, 2·|Γ(K + 2πi / step)| / Γ(K), is below 2e-12."""
    return 2 * np.pi / np.maximum(np.sqrt(56 * curvature) + 14, 21)


@dataclass(frozen=True)
class Arm(Likelihood):
    """One group's binomial likelihood in its log odds, written in terms of the rarer outcome to avoid cancellation."""

    rare: Floats
    trials: Floats
    sign: Floats
    """1 where the rarer outcome is success, and −1 where it is failure."""
    share: Floats
    """The rarer outcome's probability at `peak`."""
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
        variance = 1 / (np.maximum(trials, _PSEUDO_TRIALS) * share * (1 - share))
        return cls(rare, trials, sign, share, sign * special.logit(share), variance, at_peak)

    @property
    def successes(self) -> Floats:
        return (self.trials - self.sign * (self.trials - 2 * self.rare)) / 2

    def log_likelihood(self, points: Points) -> Floats:
        return self.log_likelihood_at(points.minus(self.peak))

    def log_likelihood_at(self, from_peak: Floats) -> Floats:
        distance = self.sign * from_peak
        near = np.minimum(distance, 600)
        log_normaliser = np.log1p(self.share * np.expm1(near)) + (distance - near)
        return self.log_likelihood_at_peak + (self.rare * distance - self.trials * log_normaliser)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.peak, np.sqrt(self.variance))]

    def log_ceiling(self) -> Floats:
        return 0.0

    @property
    def condition(self) -> Floats:
        return (2 + abs(self.peak)) / np.sqrt(self.variance)

    def derivatives(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """The score and the observed information."""
        probability = 1 / (1 + np.exp(-self.sign * log_odds))
        expected = self.trials * probability
        return self.sign * (self.rare - expected), expected * (1 - probability)


@dataclass(frozen=True)
class Baseline(Batched):
    """normal(β; mean, sd) × ∏ likelihood(β + shift), over the arms. It is log-concave in the baseline β."""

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
        """The log integral over β. `start` is an initial value for each mode, and has the shape of the result."""
        mode, slope, curvature = find_peak(self.derivatives, start, self.bracket)
        result = self.log_integrand(mode) + self._log_area(mode, slope, curvature)

        needs_adaptive = np.isnan(result)
        if not np.ndim(result):
            return self.log_integral(np.atleast_1d(start), condition)[0] if needs_adaptive else result
        if needs_adaptive.any():
            rest, middle = flattened(self, result.shape).take(needs_adaptive.ravel()), mode[needs_adaptive]

            def log_integrand(points: Points, which: Indices) -> Floats:
                return rest.take(which).log_integrand(points.anchor, points.offset) + points.log_unit

            marks = [Landmark(middle, curvature[needs_adaptive] ** -0.5), *rest.landmarks()]
            reach = 40 * rest.sd  # the normal prior alone has dropped by e^−800 there
            found = integrate(log_integrand, marks, middle - reach, middle + reach, len(middle), np.max(condition))
            result[needs_adaptive] = found.total.value
        return result

    def bracket(self) -> tuple[Floats, Floats]:
        places = [mark.location for mark in self.landmarks()]
        return reduce(np.minimum, places) - _BRACKET_MARGIN, reduce(np.maximum, places) + _BRACKET_MARGIN

    def _log_area(self, mode: Floats, slope: Floats, curvature: Floats) -> Floats:
        """log(integral / height at the mode), by the trapezoid rule. NaN where that needs too many nodes."""
        reach = tail_distance_with_prior(np.maximum(curvature - self.sd**-2, 0), self.sd**2)
        step = trapezoid_step(curvature)
        half_size = np.ravel(either((reach < 300) & (slope * slope < 0.01 * curvature), reach / step, np.inf))
        terms = [slope, -0.5 * (step / self.sd) ** 2]
        for arm, shift in zip(self.arms, self.shifts, strict=True):
            log_odds = mode + shift
            sign, probability = np.copysign(1.0, -log_odds), 1 / (1 + np.exp(abs(log_odds)))
            terms[0] = terms[0] + arm.trials * probability * sign
            terms += [sign * step, probability, arm.trials + 0 * mode]
        terms[0] = terms[0] * step
        table = np.array(terms).reshape(len(terms), -1)
        area = np.full(len(half_size), np.nan)
        if (is_long := half_size > _SKEWED_SIZE).any():
            rows = np.flatnonzero(is_long & (np.ptp(np.sign(table[2::3]), axis=0) == 0))
            area[rows] = _skewed_trapezoid(table[:, rows], np.ravel(reach / step)[rows])
            half_size[~np.isnan(area)] = np.nan
        # Rows are grouped by size of rule. A row's size depends on that row alone, so any batch gives the same result.
        for size in _SIZES:
            fits = half_size <= size / 2
            if fits.all():
                area = _trapezoid(table, size)
                break
            if fits.any():
                area[fits], half_size = _trapezoid(table[:, fits], size), np.where(fits, np.nan, half_size)
                if not (half_size < np.inf).any():
                    break
        return np.log(area.reshape(mode.shape) * step)


def _log_heights(table: Floats, nodes: Floats) -> Floats:
    """a·j + b·j² − Σ n·log(1 + p·(e^(s·j) − 1)) at the nodes j, with shape (nodes, integrals).

    `table` has shape (2 + 3·arms, integrals), and holds a, b, and then each arm's s, p and n.
    """
    linear, quadratic, *arms = table
    logs = nodes * quadratic
    logs += linear
    logs *= nodes
    for at in range(0, len(arms), 3):
        log_normaliser = nodes * arms[at]
        np.expm1(log_normaliser, out=log_normaliser)
        log_normaliser *= arms[at + 1]
        np.log1p(log_normaliser, out=log_normaliser)
        log_normaliser *= arms[at + 2]
        logs -= log_normaliser
    return logs


def _blocks(table: Floats, size: int) -> Iterator[slice]:
    spend(CALL / 4 + size * table.size / 8)
    block = _NODES_AT_ONCE // size
    return (slice(start, start + block) for start in range(0, table.shape[1], block))


def _trapezoid(table: Floats, size: int) -> Floats:
    """The sum of the heights at unit steps, centred on 0."""
    nodes, area = (np.arange(size) - (size - 1) / 2)[:, None], np.empty(table.shape[1])
    for rows in _blocks(table, size):
        logs = _log_heights(table[:, rows], nodes)
        area[rows] = sum_lines(np.exp(logs, out=logs))
    return area


def _skewed_trapezoid(table: Floats, reach: Floats) -> Floats:
    """The same area where one outcome is rare in every arm, or NaN if the rule does not converge.

    As that outcome grows rarer, the log likelihood straightens, and leaves a long smooth tail. The other way, it falls
    steeply once one such outcome is expected. So the log odds are v − 2·exp(−v/2 − 3/2) from that edge, for evenly
    spaced v: the nodes stay even over the fall, and spread exponentially along the tail as far as `reach`.
    """
    step, area = table[2], np.empty(table.shape[1])
    edge = np.clip(-np.log(sum_lines(table[3::3] * table[4::3])), 0, 300)
    first = -2 * np.log((reach * abs(step) + edge) / 2) - 3
    spacing = (_LONGEST_FALL - first) / (_SKEWED_SIZE - 1)
    for rows in _blocks(table, _SKEWED_SIZE):
        v = first[rows] + spacing[rows] * np.arange(_SKEWED_SIZE)[:, None]
        stretch = np.exp(-v / 2 - 1.5)
        logs = _log_heights(table[:, rows], (edge[rows] + v - 2 * stretch) / step[rows])
        has_fallen = logs[[0, -1]].max(axis=0) < -DEPTH
        log_area, converged = log_trapezoid(np.add(logs.T, np.log1p(stretch.T), order="C"), spacing[rows])
        area[rows] = np.where(converged & has_fallen, np.exp(log_area), np.nan)
    return area / abs(step)
