"""Binomial counts whose log odds are a normal baseline plus normal effects that sum to zero.

The log odds have covariance τ²·I + v·J, with τ² = scale² / 2 and v = baseline_sd² − τ² / arms. If v > 0, the arms are
conditionally independent given a normal centre of variance v. Otherwise the prior has an extra normal factor in the sum
of the log odds, and writing it as a Fourier integral makes the arms factorise at each frequency. In both cases one
outer integral remains.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from service.engines.univariate.likelihoods.log_odds import DEPTH, Arm, Baseline, tail_distance, trapezoid_step
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.concave import find_peak
from service.numerics.log_value import LogValue, rounded, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.numerics.trapezoid import even_nodes, log_trapezoid

_SDS = math.sqrt(2 * DEPTH)
"""The number of sds at which a normal log density has dropped by `DEPTH`."""
_HALVINGS = 12
"""Bisection steps, in the search for the ends of an arm's range."""
_RULES = ((9.0, 36), (15.0, 90))
"""The half-range in widths and the size of each trapezoid rule over the centre. The second is for small counts.

Empirical: tests/engines/univariate/test_nested.py holds them.
"""
_ERROR_OF_A_RULE = 2e-12
_ARMS_AT_ONCE = 2**12
_FREQUENCIES_AT_ONCE = 32
# Through `rounding_error`, this allows 2e-11 for the error of each arm's own integral.
_INNER_CONDITION = 2e4


class Slices(NamedTuple):
    """Each arm's conditional density given each centre, on its own even grid. Shape (centres, arms, nodes)."""

    mode: Floats
    offsets: Floats
    masses: Floats
    """They sum to 1 over the nodes."""

    @property
    def steps(self) -> Floats:
        return self.offsets[..., 1:2] - self.offsets[..., :1]

    def modulated(self, frequencies: Floats) -> Floats:
        """masses × e^(i·t·offset) for one centre, with shape (frequencies, arms, nodes)."""
        return self.masses * np.exp(1j * frequencies[:, None, None] * self.offsets)

    @property
    def mean_offsets(self) -> Floats:
        return (self.masses * self.offsets).sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Experiment:
    arms: Arm
    """Its fields have shape (arms,)."""
    mean: Floats
    sd: Floats
    scale: Floats
    """A scalar. The centre's density also accepts shape (scales, 1)."""

    def with_scale(self, scale: Floats) -> Self:
        return replace(self, scale=scale)

    @property
    def size(self) -> int:
        return len(self.arms.trials)

    @property
    def tau(self) -> Floats:
        return self.scale / math.sqrt(2)

    @property
    def centre_variance(self) -> Floats:
        return self.sd**2 - self.scale**2 / (2 * self.size)

    @property
    def _condition(self) -> float:
        return float((self.arms.condition + _INNER_CONDITION).sum())

    @cached_property
    def _pooled(self) -> Floats:
        return Arm.of(self.arms.successes.sum(), self.arms.trials.sum()).peak

    def log_marginal_if_equal(self) -> LogValue:
        each = tuple(self.arms.take(at) for at in range(self.size))
        baseline = Baseline(each, (0.0,) * self.size, np.float64(self.mean), np.float64(self.sd))
        return rounded(baseline.log_integral(np.array([self._pooled]), self._condition), self._condition)

    def log_marginals(self, scales: Floats) -> LogValue:
        value = np.full(len(scales), np.nan)
        for widths, size in _RULES:
            (rows,) = (np.isnan(value) & (self.with_scale(scales).centre_variance > 0)).nonzero()
            step = _ARMS_AT_ONCE // (size * self.size) + 1
            for block in (rows[start : start + step] for start in range(0, len(rows), step)):
                value[block] = self.with_scale(scales[block, None])._by_trapezoid(widths, size)
        error = _ERROR_OF_A_RULE + rounding_error(value, self._condition)
        for row in np.isnan(value).nonzero()[0]:
            value[row], error[row] = self.with_scale(scales[row])._log_marginal()
        return LogValue(value, error)

    def _by_trapezoid(self, widths: float, size: int) -> Floats:
        """NaN where the rule fails. The centre's density is log-concave, so small end values bound its tails."""
        centre, width = self.centre_peak
        centres, step = even_nodes((centre - widths * width)[:, 0], (centre + widths * width)[:, 0], size)
        logs = self.log_centre_density(Points.at(centres))
        has_decayed = logs[:, [0, -1]].max(axis=1) < logs.max(axis=1) - DEPTH
        total, is_resolved = log_trapezoid(logs, step)
        return np.where(has_decayed & is_resolved, total, np.nan)

    def _log_marginal(self) -> LogValue:
        if self.centre_variance <= 0:
            return self._by_frequencies()

        def log_integrand(points: Points, _: Indices) -> Floats:
            return self.log_centre_density(points) + points.log_unit

        total = integrate(log_integrand, [self.centre_peak], *self.centre_range(), 1, self._condition).total
        return LogValue(total.value[0], total.error[0])

    def _conditional(self, centres: Floats) -> tuple[Baseline, Floats]:
        """Each arm's integrand given each centre, and an initial value for its mode. The last axis is the arm."""
        centres, tau, arms = np.asarray(centres)[..., None], np.asarray(self.tau)[..., None], self.arms
        start = centres + (arms.peak - centres) * tau**2 / (tau**2 + arms.variance)
        return Baseline((arms,), (0.0,), centres, tau), start

    def _modes(self, centres: Floats) -> tuple[Baseline, Floats, Floats]:
        given, start = self._conditional(centres)
        mode, _, curvature = find_peak(given.derivatives, start, given.bracket)
        return given, mode, curvature

    def _log_arms(self, centres: Floats) -> Floats:
        given, start = self._conditional(centres)
        return given.log_integral(start, self._condition).sum(axis=-1)

    def log_centre_density(self, points: Points) -> Floats:
        """log p(centre, data)."""
        variance = self.centre_variance
        prior = -(points.minus(self.mean) ** 2 / variance + np.log(2 * math.pi * variance)) / 2
        return prior + self._log_arms(points.value)

    @cached_property
    def centre_peak(self) -> Landmark:
        """The centre's mode and sd by a Laplace approximation, which is accurate enough to place nodes."""

        def derivatives(centres: Floats) -> tuple[Floats, Floats]:
            given, mode, curvature = self._modes(centres)
            slope, information = self.arms.derivatives(mode)
            # One more Newton step on each arm's mode, since a sharp likelihood's score is sensitive to it.
            slope = (slope + information * (mode - given.mean)) / (curvature * given.sd**2)
            return (
                slope.sum(axis=-1) + (self.mean - centres) / self.centre_variance,
                (information / (curvature * given.sd**2)).sum(axis=-1) + 1 / self.centre_variance,
            )

        start = np.full(np.shape(self.scale), self._pooled)
        centre, _, curvature = find_peak(derivatives, start, lambda: (-200.0, 200.0))
        return Landmark(centre[()], curvature**-0.5)

    def centre_range(self) -> tuple[float, float]:
        """The interval outside which the centre's density is negligible."""
        centre, width = self.centre_peak
        farthest = math.log(2 * _SDS * self.centre_variance**0.5 / width + 16)
        distances = width * np.exp(np.arange(math.log(4), farthest + 0.7, 0.7))
        places = centre + np.outer([-1, 1], np.concatenate([[0], distances]))
        logs = self.log_centre_density(Points.at(places))
        ends = np.minimum((logs > logs.max() - DEPTH).cumsum(axis=1).argmax(axis=1) + 1, len(distances))
        return places[0, ends[0]], places[1, ends[1]]

    def slices(self, centres: Floats, least_nodes: int = 2, frequency: Floats = 0.0) -> Slices:
        """The conditional densities, on grids fine enough for the trapezoid rule when modulated at `frequency`."""
        given, mode, curvature = self._modes(centres)
        top = given.log_integrand(mode)
        reach = np.minimum(tail_distance(np.maximum(curvature - self.tau**-2, 1e-300)), (_SDS + 0.1) * self.tau)
        ends = step = np.array([-reach, reach])
        for _ in range(_HALVINGS):
            step = step / 2
            ends = np.where(given.log_integrand(mode, ends - step) < top - DEPTH, ends - step, ends)
        needed = (ends[1] - ends[0]) * (1 / trapezoid_step(curvature) + frequency / (2 * np.pi))
        nodes = max(least_nodes, math.ceil(needed.max()) + 1)
        spend(4 * CALL + 8 * nodes * mode.size)
        offsets = np.linspace(ends[0], ends[1], nodes)
        masses = np.exp(given.log_integrand(mode, offsets) - top)
        return Slices(mode[..., None], np.moveaxis(offsets, 0, -1), np.moveaxis(masses / masses.sum(axis=0), 0, -1))

    @property
    def sum_precision(self) -> Floats:
        """The prior precision of the sum of the log odds, in excess of that for independent arms."""
        return max(-self.centre_variance, 0.0) / (self.sd * self.tau) ** 2 / self.size

    @cached_property
    def saddle(self) -> Floats:
        """The saddle point for Σ(log odds − mean). Tilting to it leaves the Fourier integrand almost free of
        oscillation.
        """
        shift_per_unit = self.sum_precision * self.tau**2

        def derivatives(total: Floats) -> tuple[Floats, Floats]:
            found = self.slices(self.mean - shift_per_unit * total)
            variance = (found.masses * (found.offsets - found.mean_offsets) ** 2).sum()
            excess = (found.mode + found.mean_offsets - self.mean).sum() - total
            # Scaled so that `find_peak`'s tolerance makes the residual small relative to the sd of the sum.
            unit = (1 + self.sum_precision * variance) / variance
            return unit * excess, unit * (1 + self.sum_precision * variance)

        most = min(
            self.size * (200 + 10 * self.tau), (300 + self.tau**2 * self.arms.trials.max()) / (shift_per_unit + 1e-300)
        )
        return find_peak(derivatives, np.zeros(1), lambda: (-most, most))[0]

    @property
    def saddle_centre(self) -> Floats:
        return self.mean - self.sum_precision * self.tau**2 * self.saddle

    def frequencies(self, found: Slices) -> Iterator[tuple[Floats, Floats]]:
        """Blocks of frequencies t ≥ 0 with complex weights. The integral is the real part of the weighted sum."""
        if not self.sum_precision:
            yield np.zeros(1), np.ones(1)
            return
        excess, sd = (found.mode - self.mean).sum() - self.saddle[0], math.sqrt(self.sum_precision)
        spread = 1.5 * np.linalg.norm(abs(found.offsets).max(axis=-1)) + abs(excess + found.mean_offsets.sum())
        step = 2 * np.pi / (spread + _SDS / sd)
        for start in count(0, _FREQUENCIES_AT_ONCE):
            t = step * np.arange(start, start + _FREQUENCIES_AT_ONCE)
            if not len(t := t[t < _SDS * sd]):
                return
            yield t, np.exp(1j * t * excess - (t / sd) ** 2 / 2) * (2 - (t == 0)) * step / (sd * math.sqrt(2 * math.pi))

    def _by_frequencies(self) -> LogValue:
        centre = self.saddle_centre
        # The product of characteristic functions vanishes beyond the bandwidth of the widest arm.
        highest = min(_SDS * math.sqrt(self.sum_precision), 2 * np.pi / trapezoid_step(self._modes(centre)[2].min()))
        found, total = self.slices(centre, frequency=highest), 0.0
        for t, weights in self.frequencies(found):
            t, weights = t[t <= highest], weights[t <= highest]
            spend(CALL + 4 * len(t) * found.masses.size)
            modulated = found.modulated(t).sum(axis=2).prod(axis=1)
            total += (weights @ modulated).real
            if abs(modulated).max(initial=0) < 1e-14:
                break
        tilt = self.sum_precision * self.saddle[0] ** 2 * (1 + self.size * self.sum_precision * self.tau**2) / 2
        arms = self._log_arms(centre)[0]
        value = arms + tilt + np.log(total * self.tau / (self.sd * math.sqrt(self.size)))
        return LogValue(value, rounding_error(abs(arms) + tilt, self._condition))
