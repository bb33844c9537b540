"""The interface of a one-parameter likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from service.numerics.arrays import Batched, Flags, Floats, count_rows
from service.numerics.log_value import LogValue, rounded
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density

_RISE_TO_MODE = 5.0
"""The first landmark is within about 3 widths of the mode, so the log likelihood rises by at most 3²/2 from it."""


class Likelihood(Batched, ABC):
    """p(data | θ). Each field is a scalar, or an array with one entry per data set of a batch."""

    @abstractmethod
    def log_likelihood(self, points: Points) -> Floats:
        """log p(data | θ), including its normalising constant."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]:
        """The approximate mode and standard error, then any other mode or endpoint singularity."""

    def bends(self) -> list[Landmark]:
        """Points where the curvature may far exceed that at the mode. The width is infinite where it does not."""
        return []

    @property
    def kinks(self) -> tuple[float, ...]:
        """Values of θ at which it is not differentiable, in increasing order."""
        return ()

    @property
    def is_unimodal(self) -> bool:
        """Whether it is known to be unimodal between kinks. The fixed rule's tail bound relies on this."""
        return True

    @property
    def is_log_concave(self) -> bool:
        """Whether its log is concave in some transform of θ common to its type, so that products stay unimodal."""
        return self.is_unimodal and all(np.all((power == 0) | (power == np.inf)) for power in self.tail_powers)

    @property
    def is_expensive(self) -> bool:
        """Whether each evaluation is a long computation. The log likelihood must then be smooth on the real line."""
        return False

    @property
    def interpolated(self) -> "Likelihood":
        """The same function, in a form that is cheap to evaluate many times."""
        return self

    def bulk(self, attempt: int, lower: Floats, upper: Floats, moment: int) -> tuple[Floats, Floats]:
        """An interval expected to hold all but a negligible part of ∫ likelihood·|θ|^moment from `lower` to `upper`.

        It widens with each `attempt`. The likelihood must be monotone beyond each end, which may be infinite.
        """
        if not self.is_expensive or count_rows(self):
            return -np.inf, np.inf
        mode, width = self.landmarks()[0]
        # If the limits exclude the mode, a normal curve is followed equally far below its value at the nearer limit.
        reach = np.hypot(10 * 2.5**attempt * width, mode - np.clip(mode, lower, upper))
        left, right = (np.where(np.isinf(power), reach, np.inf) for power in self.tail_powers)
        return mode - left, mode + right

    def log_ceiling(self) -> Floats:
        """An upper bound on the log likelihood."""
        return self.log_likelihood(Points.at(self.landmarks()[0].location)) + _RISE_TO_MODE

    @property
    def condition(self) -> Floats:
        """Its condition number, as `rounding_error` defines it."""
        return 0.0

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """The exponents k for which it decays as |θ|^−k, as θ → −∞ and +∞. Infinite for a lighter tail."""
        return np.inf, np.inf

    def rules_out(self, value: Floats) -> Flags:
        """Whether the likelihood is exactly 0 at this value, as opposed to underflowing."""
        return False

    def closed_form(self, prior: Density) -> LogValue | None:
        """The log marginal likelihood by an analytic formula. None if there is none, and NaN in rows where it fails."""
        return None

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """The same by any method particular to this likelihood: a closed form, or a quadrature rule of its own."""
        return self.closed_form(prior)


@dataclass(frozen=True)
class Wrapped(Likelihood):
    """A likelihood with the same shape as `inner`."""

    inner: Likelihood

    def landmarks(self) -> list[Landmark]:
        return self.inner.landmarks()

    def bends(self) -> list[Landmark]:
        return self.inner.bends()

    @property
    def kinks(self) -> tuple[float, ...]:
        return self.inner.kinks

    @property
    def is_unimodal(self) -> bool:
        return self.inner.is_unimodal

    @property
    def is_log_concave(self) -> bool:
        return self.inner.is_log_concave

    @property
    def is_expensive(self) -> bool:
        return self.inner.is_expensive

    def bulk(self, attempt: int, lower: Floats, upper: Floats, moment: int) -> tuple[Floats, Floats]:
        return self.inner.bulk(attempt, lower, upper, moment)

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        return self.inner.tail_powers

    def rules_out(self, value: Floats) -> Flags:
        return self.inner.rules_out(value)

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        return self.inner.specialised_marginal(prior)


@dataclass(frozen=True)
class Relative(Wrapped):
    """The likelihood ratio p(data | θ) / p(data | 0)."""

    log_at_zero: Floats

    @classmethod
    def of(cls, inner: Likelihood) -> Self:
        return cls(inner, inner.log_likelihood(Points.at(np.float64(0)))[()])

    def log_likelihood(self, points: Points) -> Floats:
        if not np.ndim(points.offset) and not np.ndim(points.anchor) and points.value == 0:
            return 0 * self.log_at_zero
        return self.inner.log_likelihood(points) - self.log_at_zero

    @property
    def interpolated(self) -> Likelihood:
        return Relative(self.inner.interpolated, self.log_at_zero)

    @property
    def condition(self) -> Floats:
        return 2 * self.inner.condition + 16 * abs(self.log_at_zero)

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        found = self.inner.specialised_marginal(prior)
        return found and found.minus(rounded(self.log_at_zero, self.inner.condition))
