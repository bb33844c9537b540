"""Marginal likelihoods from polynomials through a costly log likelihood, with each row's own.

All priors and all their parts share those polynomials. They cover the likelihood's bulk, beyond which it must only
fall. A row is NaN where none fits, or where what lies beyond could count.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal_by_quadrature
from service.numerics.arrays import Flags, Floats, Indices, count_rows
from service.numerics.budget import spend
from service.numerics.log_value import LogValue, log_sum_of, rounding_error
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density
from service.priors.family import Family

_DEGREES = (16, 32, 64)
"""They are tried in turn. The nodes of each are among those of the next."""
_TOLERANCE = 1e-10
"""For the sum of the last eighth of the coefficients. Where they fall slowly, a few can be small by chance."""
_FALL = 55.0
"""How far down the log likelihood is followed."""
_CORE = 3.0
"""In widths, where a tail falls half as fast as a parabola."""
_DEPTH = 28
"""What is left out is at most e to minus this of the integral."""


@dataclass(frozen=True)
class _Polynomial(Likelihood):
    """In v = asinh((θ − top) / core), between two v's."""

    top: Floats
    core: Floats
    start: Floats
    stop: Floats
    peak: Floats
    width: Floats
    coefficients: tuple[Floats, ...]

    def log_likelihood(self, points: Points) -> Floats:
        v = np.arcsinh(points.minus(self.top) / self.core)
        twice = np.clip((v - self.start) * (4 / (self.stop - self.start)) - 2, -2, 2)
        spend(len(self.coefficients) / 8 * twice.size)
        last, before = 0.0, 0.0
        for coefficient in self.coefficients[:0:-1]:  # Clenshaw's recurrence, with one new array at each step
            term = twice * last
            term -= before
            term += coefficient
            last, before = term, last
        return twice / 2 * last - before + self.coefficients[0]

    def at_ends(self) -> tuple[Floats, Floats]:
        even, odd = sum(self.coefficients[::2]), sum(self.coefficients[1::2])
        return even - odd, even + odd

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.peak, self.width)]


class _Uncut(Density):
    """Not renormalised."""

    @cached_property
    def log_mass(self) -> LogValue:
        return LogValue(0.0, 0.0)


@cache
def _nodes(degree: int) -> tuple[Floats, Floats]:
    """As fractions of a stretch, with the map from the values there to Chebyshev's coefficients."""
    nodes = chebyshev.chebpts2(degree + 1)
    return (nodes + 1) / 2, np.linalg.inv(chebyshev.chebvander(nodes, degree))


class _Stretch:
    """The part of a range in which the likelihood is near its highest there. It has one peak in that range."""

    def __init__(self, source: Likelihood, first: Floats, last: Floats) -> None:
        self._source, self._count = source, count_rows(source, first, last)
        zeros = np.zeros(self._count or 1)
        self.first, self.last = first + zeros, last + zeros
        self._peak, self._width = (each + zeros for each in source.landmarks()[0])

    def _logs(self, rows: Indices, start: Floats, offsets: Floats) -> Floats:
        points = Points(start[:, None], offsets, np.log(abs(offsets)))
        return self._source.take(rows[:, None]).log_likelihood(points)

    @cached_property
    def _layout(self) -> tuple[Floats, Floats, Floats]:
        """About where it is highest, the distance from there within which nodes are even, and the two ends."""
        top, sides = np.clip(self._peak, self.first, self.last), np.array([-1.0, 1.0])
        room, distance = np.column_stack([top - self.first, self.last - top]), abs(top - self._peak)
        probes = np.minimum((np.hypot(np.sqrt(2 * _FALL) * self._width, distance) - distance)[:, None], 0.9 * room)
        logs = self._logs(np.arange(len(top)), top, np.column_stack([0 * top, sides * probes]))
        # A concave log falls at least as fast beyond a probe as it did on the way there.
        stretch = _FALL / np.maximum(logs[:, :1] - logs[:, 1:], 1)
        reach = probes * np.maximum(stretch, stretch**0.5)
        # The more slowly a tail falls beside a parabola, the more its nodes thin out.
        excess = np.where(probes < 0.9 * room, stretch - 1, 0).max(axis=1)
        core = _CORE * self._width / np.maximum(excess, 1e-3)
        return top, core, np.clip(top + (sides * reach).T, self.first, self.last)

    @cached_property
    def _polynomials(self) -> list[tuple[Indices, _Polynomial]]:
        """Those of each degree, with their rows."""
        (top, core, ends), found = self._layout, []
        start, stop = np.arcsinh((ends - top) / core)
        (rows,) = (start < stop).nonzero()
        values = np.empty((len(rows), 0))
        for degree in _DEGREES:
            if not len(rows):
                break
            (fractions, to_coefficients), known = _nodes(degree), values
            values, new = np.empty((len(rows), degree + 1)), slice(1, None, 2) if known.size else slice(None)
            v = start[rows, None] + np.outer((stop - start)[rows], fractions[new])
            values[:, new] = self._logs(rows, top[rows], core[rows, None] * np.sinh(v))
            if known.size:
                values[:, ::2] = known
            # Unlike a matrix product, this gives a line the same bits in any batch.
            coefficients = np.einsum("ij,kj->ki", values - values[:, :1], to_coefficients)
            coefficients[0] += values[:, 0]
            misfit = abs(coefficients[-degree // 8 :]).sum(axis=0)
            if (fits := misfit < _TOLERANCE).any():
                polynomial = _Polynomial(top, core, start, stop, self._peak, self._width, ()).take(rows[fits])
                found.append((rows[fits], replace(polynomial, coefficients=tuple(coefficients[:, fits]))))
            # Twice the degree gives about twice the digits.
            goes_on = ~fits & (misfit < _TOLERANCE ** (degree / _DEGREES[-1]))
            rows, values = rows[goes_on], values[goes_on]
        return found

    def log_joint_mass(self, family: Family, ends: tuple[Floats, Floats], count: int) -> tuple[LogValue, Floats]:
        """Over the part of an interval within the stretch, with a bound on the log of the rest within the range."""
        zeros = np.zeros(count)
        lower, upper = np.maximum(ends[0], self.first) + zeros, np.minimum(ends[1], self.last) + zeros
        is_wanted = lower < upper
        value, error, rest = np.where(is_wanted, np.nan, -np.inf), zeros, zeros - np.inf
        for fitted, polynomial in self._polynomials if is_wanted.any() else ():
            rows = fitted[is_wanted[fitted]] if self._count else is_wanted.nonzero()[0]
            own = polynomial.take(is_wanted[fitted] if self._count else 0)
            least, most = self._layout[2][:, rows if self._count else 0]
            start, stop = np.maximum(lower[rows], least), np.minimum(upper[rows], most)
            left, right = own.at_ends()
            rest[rows] = np.maximum(
                np.where(lower[rows] < start, left, -np.inf), np.where(upper[rows] > stop, right, -np.inf)
            )
            value[rows], meets = -np.inf, start < stop
            if meets.any():
                rows, ends = rows[meets], (start[meets], stop[meets])
                value[rows], error[rows] = log_marginal_by_quadrature(
                    own.take(meets), _Uncut(family.take(rows), (ends,))
                )
        return LogValue(value, error), rest


class Fit:
    def __init__(self, source: Likelihood, edges: tuple[float, ...] = (-np.inf, np.inf)) -> None:
        """Between neighbouring `edges`, the likelihood is smooth and has one peak."""
        self._source, self._edges = source, list(pairwise(edges))
        self._stretches = [_Stretch(source, *ends) for ends in self._edges]

    def log_marginal(self, prior: Density) -> LogValue:
        count = max(count_rows(self._source, prior), 1)
        found = [each.log_joint_mass(prior.family, ends, count) for ends in prior.intervals for each in self._stretches]
        value, error, is_short = _total(found)
        # Where a cut leaves out the likelihood's peak, the stretches are laid again from the cut.
        if len(rows := is_short.nonzero()[0]):
            source, (family, intervals) = self._source.take(rows), prior.take(rows).values()
            found = [
                _Stretch(source, *(np.clip(end, *edges) for end in ends)).log_joint_mass(family, ends, len(rows))
                for ends in intervals
                for edges in self._edges
            ]
            value[rows], error[rows], _ = _total(found)
        error += _TOLERANCE + rounding_error(value, self._source.condition)
        return LogValue(value, error).minus(prior.log_mass)


def _total(found: list[tuple[LogValue, Floats]]) -> tuple[Floats, Floats, Flags]:
    """With whether the rest could count."""
    masses, rests = zip(*found, strict=True)
    value, error = log_sum_of(masses)
    is_short = np.max(rests, axis=0) > value - _DEPTH
    return np.where(is_short, np.nan, value), error, is_short
