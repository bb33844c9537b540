"""What a family of continuous priors provides."""

import math
from abc import ABC, abstractmethod

import numpy as np

from service.numerics.arrays import Floats, Rows
from service.numerics.points import Landmark, Points

LARGEST_SHAPE_FOR_MASS = 300
"""Past it, the rounding of x alone can move a beta's or a gamma's distribution function by 1e-14."""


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

    def mass_below(self, x: Floats) -> Floats:
        """The distribution function, to about 1e-14; or NaN where there is no such formula."""
        return np.float64(math.nan)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        """Values beyond each of which at most e^−depth of its mass lies."""
        return self.support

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
