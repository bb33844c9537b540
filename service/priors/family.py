"""What a family of continuous priors provides."""

import math
from abc import ABC, abstractmethod

from service.numerics.arrays import Floats, Rows
from service.numerics.points import Landmark, Points


class Family(Rows, ABC):
    """A proper density, before any cut."""

    @abstractmethod
    def log_density(self, points: Points) -> Floats:
        """The log density for a length of `points.log_unit`."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]:
        """Its peak, and any singular end."""

    @property
    def support(self) -> tuple[Floats, Floats]:
        return -math.inf, math.inf

    @property
    def centre_of_symmetry(self) -> Floats | None:
        """A value that has exactly half the mass on each side, where one is known."""
        return None

    @property
    def condition(self) -> Floats:
        """How much rounding of its parameters matters; see `rounding_error`."""
        return 0.0

    @property
    def tail_power(self) -> Floats:
        """Far out, the density falls as |x| to minus this power."""
        return math.inf
