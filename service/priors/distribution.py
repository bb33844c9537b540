"""A prior as a mixture of point masses and truncated densities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from service.numerics.arrays import Batched, Floats, Indices, all_true, count_rows, either
from service.numerics.log_value import EPSILON, LogValue, log_sum_of
from service.numerics.points import Points
from service.numerics.quadrature import integrate
from service.priors.family import Family

_CDF_ERROR = 4e-14
_LEAST_MASS_BY_CDF = 1e-3
"""Above this mass, a difference of CDFs has relative error below 4e-14 / 1e-3 = 4e-11."""


@dataclass(frozen=True)
class Atom(Batched):
    """A point mass."""

    value: Floats


@dataclass(frozen=True)
class Density(Batched):
    """A density truncated to one or two intervals, and renormalised."""

    family: Family
    intervals: tuple[tuple[Floats, Floats], ...]

    def spans(self, lower: Floats, upper: Floats) -> bool:
        (first, last), *others = self.intervals
        return not others and all_true((first == lower) & (last == upper))

    @cached_property
    def is_whole(self) -> bool:
        return self.spans(*self.family.support)

    @cached_property
    def half(self) -> int:
        """1 or −1 if it is exactly the upper or the lower half of a symmetric density, and otherwise 0."""
        centre, (least, most) = self.family.centre_of_symmetry, self.family.support
        return 0 if centre is None else self.spans(centre, most) - self.spans(least, centre)

    @cached_property
    def log_mass(self) -> LogValue:
        """The log probability of the intervals under the untruncated density."""
        if self.is_whole:
            return LogValue(0.0, 0.0)
        if self.half:
            return LogValue(-math.log(2), EPSILON)
        value, error = self._mass_by_cdf()
        is_known, count = ~np.isnan(value), count_rows(self)
        if all_true(is_known):
            return LogValue(value, error)
        if not count:
            value, error = self._integrated_mass()
            return LogValue(value[0], error[0])
        value, error, rows = value + np.zeros(count), error + np.zeros(count), ~is_known | np.zeros(count, dtype=bool)
        value[rows], error[rows] = self.take(rows)._integrated_mass()
        return LogValue(value, error)

    def under_cut(self, whole: LogValue, posterior: Family) -> LogValue:
        """The marginal likelihood under a truncated conjugate prior: `whole` × posterior mass / prior mass.

        NaN where the posterior mass of the intervals is too small for a difference of CDFs.
        """
        if self.is_whole:
            return whole
        return whole.plus(Density(posterior, self.intervals)._mass_by_cdf()).minus(self.log_mass)

    def _mass_by_cdf(self) -> LogValue:
        """The log mass as a difference of CDFs. NaN where it is small enough to suffer cancellation."""
        mass = sum(self.family.mass_below(upper) - self.family.mass_below(lower) for lower, upper in self.intervals)
        return LogValue(either(mass > _LEAST_MASS_BY_CDF, np.log(mass), np.nan), _CDF_ERROR / mass)

    def _integrated_mass(self) -> LogValue:
        family, count = self.family, max(count_rows(self), 1)

        def log_density(points: Points, rows: Indices) -> Floats:
            return family.take(rows).log_density(points)

        marks = family.landmarks()
        return log_sum_of(
            [integrate(log_density, marks, *ends, count, family.condition).total for ends in self.intervals]
        )


Part: TypeAlias = Atom | Density


@dataclass(frozen=True)
class Distribution(Batched):
    """A mixture. Most priors have one component."""

    parts: tuple[Part, ...]
    log_weights: tuple[Floats, ...] = (0.0,)

    @classmethod
    def mixture(cls, members: Sequence["Distribution"], weights: Sequence[float]) -> "Distribution":
        total = math.fsum(weights)
        shares = zip(members, weights, strict=True)
        log_weights = [inner + math.log(weight / total) for each, weight in shares for inner in each.log_weights]
        return cls(tuple(part for each in members for part in each.parts), tuple(log_weights))
