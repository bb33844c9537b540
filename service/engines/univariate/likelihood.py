"""What inference asks of a likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from service.numerics.arrays import Flags, Floats, Rows
from service.numerics.log_value import LogValue, rounded
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density

# A landmark lies within about three widths of the peak that it stands for.
_RISE_TO_THE_PEAK = 5.0


class Likelihood(Rows, ABC):
    """How probable the data are, as a function of the parameter. Each field may be a column of a batch."""

    @abstractmethod
    def log_likelihood(self, points: Points) -> Floats:
        """With every constant."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]:
        """Its peak, roughly, and then any other peak or singular end of the parameter's range."""

    def bends(self) -> list[Landmark]:
        """Where it may turn far more sharply than at its peak. A row that does not has an infinite width."""
        return []

    @property
    def has_one_peak(self) -> bool:
        """Whether it is known to fall all the way on either side of its peak. The quick rule relies on that."""
        return True

    @property
    def is_costly(self) -> bool:
        """Whether each new value is a long sum of its own. Its log is then smooth on the whole line."""
        return False

    @property
    def tabulated(self) -> "Likelihood":
        """For one data set, the same function in a form that is cheap to ask for many values."""
        return self

    def bulk(self, fall: float, moment: int) -> tuple[Floats, Floats]:
        """Where its log has probably fallen this far, even times the distance to a power. Beyond, it only falls."""
        return -np.inf, np.inf

    def log_ceiling(self) -> Floats:
        """A bound on its log."""
        return self.log_likelihood(Points.at(self.landmarks()[0].location)) + _RISE_TO_THE_PEAK

    @property
    def condition(self) -> Floats:
        """How much rounding of the data and the parameter matters; see `rounding_error`."""
        return 0.0

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """Far to the left and to the right, it falls as |θ| to minus these powers."""
        return np.inf, np.inf

    def rules_out(self, value: Floats) -> Flags:
        """Whether the data are impossible at this value, and not merely improbable."""
        return False

    def closed_form(self, prior: Density) -> LogValue | None:
        """A faster way to the marginal likelihood, where there is one. A row of NaN is integrated."""
        return None


@dataclass(frozen=True)
class Relative(Likelihood):
    """A likelihood over its own value at 0."""

    inner: Likelihood
    log_at_zero: Floats

    @classmethod
    def of(cls, inner: Likelihood) -> Self:
        return cls(inner, inner.log_likelihood(Points.at(np.float64(0)))[()])

    def log_likelihood(self, points: Points) -> Floats:
        if not np.ndim(points.offset) and not np.ndim(points.anchor) and points.value == 0:
            return 0 * self.log_at_zero
        return self.inner.log_likelihood(points) - self.log_at_zero

    def landmarks(self) -> list[Landmark]:
        return self.inner.landmarks()

    def bends(self) -> list[Landmark]:
        return self.inner.bends()

    @property
    def has_one_peak(self) -> bool:
        return self.inner.has_one_peak

    @property
    def is_costly(self) -> bool:
        return self.inner.is_costly

    @property
    def tabulated(self) -> Likelihood:
        return Relative(self.inner.tabulated, self.log_at_zero)

    @property
    def condition(self) -> Floats:
        return 2 * self.inner.condition + 16 * abs(self.log_at_zero)

    def closed_form(self, prior: Density) -> LogValue | None:
        found = self.inner.closed_form(prior)
        return found and found.minus(rounded(self.log_at_zero, self.inner.condition))
