"""The interface of a continuous prior."""

import math
from abc import ABC, abstractmethod

import numpy as np

from service.numerics.arrays import Batched, Floats
from service.numerics.points import Landmark, Points

LARGEST_SHAPE_FOR_MASS = 300
"""Above this shape, rounding x alone can change a beta or gamma CDF by 1e-14."""


class Family(Batched, ABC):
    """A proper density, before any truncation."""

    @abstractmethod
    def log_density(self, points: Points) -> Floats:
        """The log density plus the log Jacobian `points.log_unit`."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]:
        """Its mode and width, and any endpoint singularity."""

    @property
    def support(self) -> tuple[Floats, Floats]:
        return -math.inf, math.inf

    def mass_below(self, x: Floats) -> Floats:
        """The CDF, to an absolute error of about 1e-14. NaN where no such formula is available."""
        return np.float64(math.nan)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        """Lower and upper bounds, with probability at most e^−depth beyond each."""
        return self.support

    @property
    def centre_of_symmetry(self) -> Floats | None:
        """The point about which it is symmetric, if any."""
        return None

    @property
    def condition(self) -> Floats:
        """Its condition number, as `rounding_error` defines it."""
        return 0.0

    @property
    def tail_power(self) -> Floats:
        """The exponent k for which the density decays as |x|^−k. Infinite for a lighter tail."""
        return math.inf
