"""The likelihood of a Pearson correlation."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats, Indices, all_true, count_rows, either, take
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.series import RELATIVE_ERROR, sum_series
from service.numerics.special import HALF_LOG_TWO_PI, log_gamma_half_step
from service.priors.bounded import Beta
from service.priors.distribution import Density

# SciPy's hyp2f1 is unreliable closer to 1, where the function is constant to rounding.
_LARGEST_ARGUMENT = 1 - 2e-13
_LARGEST_N_FOR_RECURRENCE = 8
_LEAST_N_FOR_SERIES, _TERMS = 30, 18
"""From this n, truncating the ₂F₁ series after this many terms leaves an error below 4e-15."""
_CANCELLATION_LIMIT = 2e-3
"""The least 1 + odd / even at which the one-sided series is used. Its error is then at most 2e-10."""


def _hypergeometric(n: Floats, rest: Floats) -> Floats:
    """₂F₁(½, ½; n − ½; 1 − rest / 2), by Horner's rule on its series, which is several times as fast as SciPy."""
    k = np.arange(_TERMS).reshape(-1, *[1] * np.ndim(n))
    *lower, highest = np.multiply.accumulate((k + 0.5) ** 2 / ((k + 1) * (n - 0.5 + k)))
    x = 1 - rest / 2
    series = highest * x
    for coefficient in reversed(lower):
        series += coefficient
        series *= x
    series = np.asarray(series + 1)
    if not all_true(n >= _LEAST_N_FOR_SERIES):
        n, rest, is_few = np.broadcast_arrays(n, rest, n < _LEAST_N_FOR_SERIES)
        series[is_few] = _hypergeometric_small_n(n[is_few], rest[is_few])
    return series


def _hypergeometric_small_n(n: Floats, rest: Floats) -> Floats:
    """SciPy's hyp2f1, except near 1 at the smallest n, where it takes 30 µs per value and a recurrence is used."""
    is_slow = (n <= _LARGEST_N_FOR_RECURRENCE) & (rest < 0.4)
    series = special.hyp2f1(0.5, 0.5, n - 0.5, np.where(is_slow, 0, np.minimum(1 - rest / 2, _LARGEST_ARGUMENT)))
    if not is_slow.any():
        return series
    # These are Fisher's integrals ∫ (cosh w − ρr)^(−k) dw, times rest^(k − ½).
    before = (math.pi - 2 * np.arcsin(np.sqrt(rest / 2))) / np.sqrt(2 - rest)
    now = (np.sqrt(rest) + (1 - rest) * before) / (2 - rest)
    for k in range(2, _LARGEST_N_FOR_RECURRENCE):
        series = np.where(
            is_slow & (n == k + 1), now * math.gamma(k + 0.5) / math.gamma(k) / math.sqrt(math.pi / 2), series
        )
        before, now = now, ((2 * k - 1) * (1 - rest) * now + (k - 1) * rest * before) / (k * (2 - rest))
    return series


@dataclass(frozen=True)
class Correlation(Likelihood):
    """Hotelling's form of the density of r. With w = (ρ − r) / (1 − ρr), it is proportional to

    (1 − w²)^((n − 1) / 2) · √(1 − ρr) · (1 − r²)^(−3/2) · ₂F₁(½, ½; n − ½; (1 + ρr) / 2).
    """

    r: Floats
    remainder: Floats
    n: Floats
    is_raw: bool

    @property
    def _gaps(self) -> tuple[Floats, Floats]:
        """1 + r and 1 − r."""
        return (1 + self.r) + self.remainder, (1 - self.r) - self.remainder

    def log_likelihood(self, points: Points) -> Floats:
        n, (below, above) = self.n, self._gaps
        if not np.ndim(points.value) and points.value == 0:
            return self._log_null_constant + (n - 4) / 2 * self._log_unexplained
        rest = (below * -points.minus(1.0) + above * points.minus(-1.0)) / 2  # 1 − ρr
        square = (points.minus(self.r, self.remainder) / rest) ** 2
        far = points.log_distance(-1.0, rest / above) + points.log_distance(1.0, rest / below)
        series = _hypergeometric(n, rest)
        constant = np.log(n - 2) - log_gamma_half_step(n - 1) - HALF_LOG_TWO_PI - 1.5 * np.log(below * above)
        return constant + (n - 1) / 2 * np.where(square < 0.5, np.log1p(-square), far) + np.log(series * np.sqrt(rest))

    @cached_property
    def _log_unexplained(self) -> Floats:
        """log(1 − r²)."""
        below, above = self._gaps
        return either(abs(self.r) < 0.5, np.log1p(-self.r * self.r), np.log(below * above))

    @cached_property
    def _log_null_constant(self) -> Floats:
        return log_gamma_half_step(self.n / 2 - 1) - 0.5 * math.log(math.pi)

    def closed_form(self, prior: Density) -> LogValue | None:
        """Fisher's series in ρr, integrated term by term against a symmetric beta(a, a) prior.

        By Euler's transformation, its even part is (1 − r²)^(a + 1 − n/2) · ₂F₁(a + ½, a + ½; n/2 + a; r²). The odd
        part contributes only under a one-sided prior.
        """
        family = prior.family
        if not isinstance(family, Beta) or family.centre_of_symmetry is None or not (prior.is_whole or prior.half):
            return None
        a, n = family.alpha, self.n
        square = self.r * self.r + np.zeros(max(count_rows(self, family), 1))

        def even_ratios(k: Floats, rows: Indices) -> Floats:
            top, bottom = take((a + 0.5, n / 2 + a), rows)
            return (top + k) ** 2 / (k + 1) * (square[rows] / (bottom + k))

        def odd_ratios(k: Floats, rows: Indices) -> Floats:
            top, bottom = take((n / 2, (n + 1) / 2 + a), rows)
            return (top + k) ** 2 / (k + 1.5) * (square[rows] / (bottom + k))

        # B(a + (n − 1)/2, ½) / B(a, ½) times the null density's constant. Its power of 1 − r² goes with the series.
        log_constant = self._log_null_constant + log_gamma_half_step(a) - log_gamma_half_step(a + (n - 1) / 2)
        log_even = np.log(sum_series(even_ratios, square)) + (a - 1) * self._log_unexplained
        value = log_constant + log_even
        error: Floats = RELATIVE_ERROR
        if prior.half:
            log_first = (
                2 * log_gamma_half_step((n - 1) / 2) + log_gamma_half_step(a + (n - 1) / 2) - np.log(a + (n - 1) / 2)
            )
            log_odd = np.log(sum_series(odd_ratios, square)) + log_first + (n - 4) / 2 * self._log_unexplained
            odd_over_even = prior.half * 2 * self.r / math.sqrt(math.pi) * np.exp(log_odd - log_even)
            # If r has the opposite sign to the prior, the even and odd parts cancel, and quadrature is more accurate.
            value = value + np.log1p(
                np.where(
                    (odd_over_even > _CANCELLATION_LIMIT - 1) & (abs(odd_over_even) < 1.001), odd_over_even, np.nan
                )
            )
            error = 2 * RELATIVE_ERROR / np.minimum(1 + odd_over_even, 1)
        return LogValue(value, error + rounding_error(value, self.condition + family.condition))

    def landmarks(self) -> list[Landmark]:
        width = math.prod(self._gaps) / np.sqrt(self.n)
        return [Landmark(self.r, width), Landmark(-1.0, 0.0), Landmark(1.0, 0.0)]

    @property
    def condition(self) -> Floats:
        # An r computed from raw data has rounding error too. The constant allows for the error of ₂F₁.
        return 300 + (4 * np.sqrt(self.n / math.prod(self._gaps)) if self.is_raw else 0)

    def rules_out(self, value: Floats) -> Flags:
        return abs(value) == 1
