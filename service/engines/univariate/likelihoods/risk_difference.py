"""The likelihood of a risk difference Δ, from two binomial counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from service.engines.univariate.interpolated import Interpolated, InterpolatedForBatch
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal_of_part
from service.numerics.arrays import Batched, Flags, Floats, Indices, count_rows
from service.numerics.budget import CALL, spend
from service.numerics.concave import find_peak
from service.numerics.gauss import GaussRule
from service.numerics.log_value import LogValue
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.numerics.special import deviance, log_factorial_remainder
from service.numerics.trapezoid import even_nodes, log_trapezoid
from service.priors.distribution import Density

_DEPTH = 32.0
"""The inner integrand is truncated where its log has dropped by this much: e^−32 = 1e-14."""
_EVEN_NODES, _GAUSS_NODES = 36, 56
"""The sizes of the trapezoid and Gauss rules. Empirical: a row that fails both gets adaptive quadrature."""
_LEAST_COUNT_WITHOUT_BEND = 16
"""Empirical: tests/engines/univariate/test_nested.py holds it."""
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class _Product(Batched):
    """∏ (1 + slope·t)^count, the likelihood at u + t over that at u. Each factor is linear, so it is log-concave."""

    counts: tuple[Floats, ...]
    slopes: tuple[Floats, ...]

    def log_at(self, offset: Floats) -> Floats:
        total = np.zeros_like(offset)
        for count, slope in zip(self.counts, self.slopes, strict=True):
            term = slope * offset
            np.log1p(np.maximum(term, -1 + 2e-16, out=term), out=term)
            term *= count
            total += term
        return total

    def log_area(self, lower: Floats, upper: Floats, width: Floats, condition: Floats) -> Floats:
        def end(limit: Floats) -> Floats:
            # By concavity, the secant through the probe bounds the log integrand beyond it.
            probe = np.clip(limit, -8.5 * width, 8.5 * width)
            return np.clip(probe * np.maximum(_DEPTH / np.maximum(-self.log_at(probe), 1e-9), 1), lower, upper)

        first, last, area = end(lower), end(upper), np.full(len(width), np.nan)
        # Where the rates stay far from 0 and 1, the integrand vanishes at both ends, which suits the trapezoid rule.
        if len(rows := ((first > lower / 1.5) & (last < upper / 1.5)).nonzero()[0]):
            spend(CALL + 3 * _EVEN_NODES * len(rows))
            offsets, step = even_nodes(first[rows], last[rows], _EVEN_NODES)
            found, converged = log_trapezoid(self.take(rows[:, None]).log_at(offsets), step)
            area[rows] = np.where(converged, found, np.nan)
        if len(rows := np.isnan(area).nonzero()[0]):
            spend(CALL + 4 * _GAUSS_NODES * len(rows))
            rule = GaussRule.over(first[rows], last[rows], np.zeros(len(rows)), 4 * width[rows], _GAUSS_NODES)
            offsets, stretch = rule.offsets()
            found, converged = rule.log_integral(self.take(rows[:, None]).log_at(offsets), stretch)
            area[rows] = np.where(converged, found, np.nan)
        if len(remaining := np.isnan(area).nonzero()[0]):

            def log_integrand(points: Points, rows: Indices) -> Floats:
                return self.take(remaining[rows]).log_at(points.value) + points.log_unit

            marks = [Landmark(0.0, width[remaining])]
            area[remaining] = integrate(
                log_integrand, marks, lower[remaining], upper[remaining], len(remaining), condition
            ).total.value
        return area


@dataclass(frozen=True)
class RiskDifference(Likelihood):
    """Given Δ, the lower rate is (1 − |Δ|)·u, with u uniform from 0 to 1."""

    treatment_successes: Floats
    treatment_failures: Floats
    control_successes: Floats
    control_failures: Floats

    def log_likelihood(self, points: Points) -> Floats:
        log_range = np.where(points.value < 0, points.log_distance(-1.0), points.log_distance(1.0))
        columns = np.broadcast_arrays(points.value, log_range, *self.values())
        shape = columns[0].shape
        table = np.array(columns).reshape(len(columns), -1)
        blocks = [
            _log_integral_over_u(*table[:, at : at + _ROWS_AT_ONCE]) for at in range(0, table.shape[1], _ROWS_AT_ONCE)
        ]
        return np.minimum(np.concatenate([np.empty(0), *blocks]), 0).reshape(shape)

    def landmarks(self) -> list[Landmark]:
        peak, variance = 0.0, 0.0
        for sign, (successes, failures) in ((1, self.values()[:2]), (-1, self.values()[2:])):
            trials = successes + failures
            peak = peak + sign * np.where(trials > 0, successes / np.maximum(trials, 1), 0.5)
            variance = variance + (successes + 1) * (failures + 1) / (trials + 3) / (trials + 2) ** 2
        # The range of the lower rate, 1 − |Δ|, has a kink at 0.
        return [Landmark(peak, np.sqrt(variance)), Landmark(0.0, np.sqrt(variance))]

    def bends(self) -> list[Landmark]:
        """With one group's rate at its estimate, the other's reaches 0 or 1 at some Δ.

        There the likelihood vanishes as a power equal to a count, smoothed only by the first group's standard error.
        """
        treatment, control, found = self.values()[:2], self.values()[2:], []
        for sign, (successes, failures), others in ((1, treatment, control), (-1, control, treatment)):
            size = successes + failures + 2
            rate, se = (successes + 1) / size, np.sqrt((successes + 1) * (failures + 1) / (size + 1)) / size
            for end, count in enumerate(others):
                found.append(Landmark(sign * (rate - end), np.where(count < _LEAST_COUNT_WITHOUT_BEND, se, np.inf)))
        return found

    @property
    def kinks(self) -> tuple[float, ...]:
        return (0.0,)

    @property
    def is_log_concave(self) -> bool:
        """It may have one mode on each side of 0."""
        return False

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """A batch of data sets or of priors is integrated on the interpolant."""
        return log_marginal_of_part(self._for_batch, prior, method="fixed") if count_rows(self, prior) else None

    @cached_property
    def interpolated(self) -> Likelihood:
        return Interpolated.of(self, limit=1.0)

    @cached_property
    def _for_batch(self) -> Likelihood:
        return InterpolatedForBatch.around_mode(self, limit=1.0)

    def log_ceiling(self) -> Floats:
        return 0.0

    @property
    def condition(self) -> Floats:
        # Through `rounding_error`, the constant allows 4e-11 for the error of the inner integral.
        return 4e4 + 4 * np.sqrt(sum(self.values()))

    def rules_out(self, value: Floats) -> Flags:
        return ((value == 1) & (self.treatment_failures + self.control_successes > 0)) | (
            (value == -1) & (self.treatment_successes + self.control_failures > 0)
        )


def _log_integral_over_u(difference: Floats, log_range: Floats, *given: Floats) -> Floats:
    """For 1-D arrays. Counts are reordered as the higher-rate group's successes and failures, then the other's."""
    counts = np.where(difference >= 0, given, np.roll(given, 2, axis=0))
    gap, span, total = np.minimum(abs(difference), 1), np.exp(log_range), counts.sum(axis=0)
    # A pseudo-count for each outcome whose probability can reach 0 keeps the expansion point inside (0, 1).
    padded = counts + np.array([0, 1, 1, 0])[:, None]

    def slopes_at(u: Floats) -> Floats:
        return np.array([span / (gap + span * u), -1 / (1 - u), 1 / u, -span / (gap + span * (1 - u))])

    def derivatives(u: Floats) -> tuple[Floats, Floats]:
        slopes = slopes_at(u)
        return (padded * slopes).sum(axis=0), (padded * slopes**2).sum(axis=0)

    least = 0.5 / (total + 2)
    u, _, curvature = find_peak(derivatives, (padded[0] + padded[2]) / (total + 2), lambda: (least, 1 - least))
    trials = np.repeat([counts[0] + counts[1], counts[2] + counts[3]], 2, axis=0)
    probabilities = np.array([gap + span * u, 1 - u, u, gap + span * (1 - u)])
    log_ratios = np.log(trials * probabilities / counts)
    log_ratios[1:3] += log_range
    probabilities[1:3] *= span
    deviances = deviance(counts, trials * probabilities - counts, log_ratios) + log_factorial_remainder(counts)
    height = log_factorial_remainder(trials[::2]).sum(axis=0) - deviances.sum(axis=0)
    product = _Product(tuple(counts), tuple(slopes_at(u)))
    return height + product.log_area(-u, 1 - u, curvature**-0.5, np.sqrt(total.max()))
