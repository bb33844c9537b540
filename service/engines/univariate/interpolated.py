"""Piecewise Chebyshev interpolation of a log likelihood that is expensive to evaluate.

The variable is u = asinh((θ − mode) / width), in which a power-law tail is linear. Each data set has its own panels.
A panel is fitted on first use, and bisected until its last coefficients are negligible. Where they never are, the
likelihood is evaluated directly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from service.engines.univariate.likelihood import Likelihood, Wrapped
from service.numerics.arrays import Floats, Indices, count_rows
from service.numerics.budget import spend
from service.numerics.log_value import EPSILON
from service.numerics.points import Landmark, Points
from service.numerics.polynomial import horner, power_series

_SIZE = 20
"""Chebyshev nodes per panel, by default."""
# The initial breakpoints in |u|, and the panel lengths that are worth bisecting. Empirical: they affect only speed.
_BREAKS = np.array([0.75, 2, 3.5, 5.5, 8, 16, 32])
_SHORTEST, _LONGEST = 0.1, 8.0
_BULK_WIDTHS = 10.5
"""Half the length of a batch's first range of integration. A normal log likelihood drops by 55 there."""


class _Panels:
    """Panel i ends at `ends[i]`, stored as row + u·i. NumPy sorts complex numbers by real and then imaginary part."""

    def __init__(self, source: Likelihood, tolerance: float, stretch: float, limit: float, size: int) -> None:
        self.source, self.tolerance, self.count = source, tolerance, count_rows(source)
        zeros, (mode, width) = np.zeros(self.count or 1), source.landmarks()[0]
        self.centre, self.width = mode + zeros, width * stretch + zeros
        fixed = np.arcsinh((np.array([-limit, limit, *source.kinks]) - self.centre[:, None]) / self.width[:, None])
        breaks = np.hstack([fixed, np.clip([*-_BREAKS, *_BREAKS], fixed[:, :1], fixed[:, 1:2]), np.inf + fixed[:, :1]])
        ends = _keys(np.arange(len(zeros))[:, None], np.sort(breaks, axis=1)).ravel()
        self.ends = ends[np.append(True, ends[1:] != ends[:-1])]
        self.coefficients = np.full((size, 1), np.nan)
        self.columns = np.zeros(len(self.ends), int)
        """Each panel's column of `coefficients`. Column 0 is NaN, for a panel that has no polynomial."""
        is_last = np.isinf(self.ends.imag)
        self.is_final = is_last | np.roll(is_last, 1)
        """Whether a panel needs no more fitting. The two beyond ±`limit` are never fitted."""

    def source_at(self, rows: Indices) -> Likelihood:
        return self.source.take(rows) if self.count else self.source

    def evaluate(self, rows: Indices, points: Points) -> Floats:
        u = np.arcsinh(points.minus(self.centre[rows]) / self.width[rows])
        spend(4 * u.size)
        if np.shape(rows)[1:] == (1,) and u.ndim == 2:
            # Most rows lie within one panel. Their two extremes show it, and their coefficients can broadcast.
            first, last = self._locate(rows[:, 0], np.array([u.min(axis=1), u.max(axis=1)]))
            result = self._polynomial(first[:, None], u)
            if (is_split := first != last).any():
                result[is_split] = self._polynomial(self._locate(rows[is_split], u[is_split]), u[is_split])
        else:
            result = self._polynomial(self._locate(rows, u), u)
        if (direct := np.isnan(result) & ~np.isnan(u)).any():
            rows, *parts = np.broadcast_arrays(rows, points.anchor, points.offset, points.log_offset)
            result[direct] = self.source_at(rows[direct]).log_likelihood(Points(*parts).take(direct))
        return result

    def _locate(self, rows: Indices, u: Floats) -> Indices:
        """The panel of each point, fitted if need be. The indices hold until the next panel is fitted."""
        keys = _keys(rows, np.fmin(u, np.inf))  # an empty range of integration has NaN nodes
        while not self.is_final[at := self.ends.searchsorted(keys)].all():
            self._fit(np.flatnonzero(np.bincount(at[~self.is_final[at]])))
        return at

    def _polynomial(self, at: Indices, u: Floats) -> Floats:
        left, right = self.ends.imag[at - 1], self.ends.imag[at]
        x = (2 * u - left - right) / (right - left)
        return np.asarray(horner(self.coefficients.take(self.columns[at], axis=1), x))

    def _fit(self, wanted: Indices) -> None:
        nodes = chebyshev.chebpts1(len(self.coefficients))
        rows = self.ends.real[wanted, None].astype(int)
        left, right = self.ends.imag[wanted - 1], self.ends.imag[wanted]
        middle, length = (left + right) / 2, right - left
        offsets = self.width[rows] * np.sinh(middle[:, None] + length[:, None] / 2 * nodes)
        values = self.source_at(rows).log_likelihood(Points(self.centre[rows], offsets, np.log(abs(offsets))))
        coefficients, error = power_series(values, last=3)
        least = abs(values).min(axis=1)
        allowed = self.tolerance * (1 + np.sqrt(2 * least)) + 16 * EPSILON * least  # the form of `rounding_error`
        converged = error < allowed
        self.columns[wanted[converged]] = self.coefficients.shape[1] + np.arange(converged.sum())
        # In any other order, `take` would copy the whole array at each call.
        self.coefficients = np.ascontiguousarray(np.hstack([self.coefficients, coefficients[converged].T]))
        bisect = ~converged & (length > _SHORTEST) & (length <= _LONGEST) & np.isfinite(values).all(axis=1)
        self.is_final[wanted[~bisect]] = True
        if bisect.any():
            self.ends = np.insert(self.ends, wanted[bisect], _keys(rows[:, 0], middle)[bisect])
            self.columns = np.insert(self.columns, wanted[bisect], 0)
            self.is_final = np.insert(self.is_final, wanted[bisect], False)


def _keys(rows: Indices, u: Floats) -> Floats:
    """rows + u·i, without the NaN that ∞·i would give."""
    keys = np.empty(np.shape(u), complex)
    keys.real, keys.imag = rows, u
    return keys


@dataclass(frozen=True)
class Interpolated(Wrapped):
    panels: _Panels
    rows: Indices
    """Each data set's index in `panels`, which all subsets of a batch share."""

    @classmethod
    def of(
        cls, source: Likelihood, tolerance: float = 1e-11, stretch: float = 1.0, limit: float = 1e130, size: int = _SIZE
    ) -> Self:
        """`stretch` widens the panels, for a nearly quadratic log likelihood. They cover |θ| ≤ `limit`."""
        panels = _Panels(source, tolerance, stretch, limit, size)
        return cls(source, panels, np.arange(panels.count) if panels.count else 0)

    def landmarks(self) -> list[Landmark]:
        return list(self._landmarks)

    @cached_property
    def _landmarks(self) -> list[Landmark]:
        return self.inner.landmarks()

    def take(self, rows: Indices) -> Self:
        return super().take(rows) if self.panels.count else self

    def log_likelihood(self, points: Points) -> Floats:
        return self.panels.evaluate(self.rows, points)

    @property
    def condition(self) -> Floats:
        return self.inner.condition + self.panels.tolerance / (2 * EPSILON)


class InterpolatedForBatch(Interpolated):
    """For many marginal likelihoods at once. Integrals stay within one wide central panel where they can."""

    @classmethod
    def around_mode(cls, source: Likelihood, tolerance: float = 1e-11, limit: float = 1e130, size: int = _SIZE) -> Self:
        return cls.of(source, tolerance, 1.001 * _BULK_WIDTHS / np.sinh(_BREAKS[0]), limit, size)

    def bulk(self, attempt: int, lower: Floats, upper: Floats, moment: int) -> tuple[Floats, Floats]:
        mode, width = self.landmarks()[0]
        reach = _BULK_WIDTHS * 2**attempt * width
        return mode - reach, mode + reach
