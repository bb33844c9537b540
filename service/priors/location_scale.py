"""Symmetric families on the whole line, and the uniform."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.numerics.special import log_logistic_density, log_normal_density, log_student_density
from service.priors.family import Family


def _around(centre: Floats, distance: Floats) -> tuple[Floats, Floats]:
    """centre ± distance, rounded outwards."""
    return np.nextafter(centre - distance, -np.inf), np.nextafter(centre + distance, np.inf)


@dataclass(frozen=True)
class Uniform(Family):
    lower: Floats
    upper: Floats

    def log_density(self, points: Points) -> Floats:
        return points.log_unit - np.log(self.upper - self.lower)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.lower, self.upper - self.lower)]

    @property
    def support(self) -> tuple[Floats, Floats]:
        return self.lower, self.upper


@dataclass(frozen=True)
class Symmetric(Family):
    location: Floats
    scale: Floats

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.location, self.scale)]

    @property
    def centre_of_symmetry(self) -> Floats:
        return self.location


@dataclass(frozen=True)
class Normal(Symmetric):
    def log_density(self, points: Points) -> Floats:
        return log_normal_density(points.minus(self.location), self.scale) + points.log_unit

    def mass_below(self, x: Floats) -> Floats:
        return special.ndtr((x - self.location) / self.scale)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        return _around(self.location, (2 * depth) ** 0.5 * self.scale)


@dataclass(frozen=True)
class Logistic(Symmetric):
    def log_density(self, points: Points) -> Floats:
        return log_logistic_density(points.minus(self.location), self.scale) + points.log_unit

    def landmarks(self) -> list[Landmark]:
        # Its poles are π scales from the real axis, so it is smoother than a Cauchy of the same scale.
        return [Landmark(self.location, 2 * self.scale)]

    def mass_below(self, x: Floats) -> Floats:
        return special.expit((x - self.location) / self.scale)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        return _around(self.location, depth * self.scale)


@dataclass(frozen=True)
class StudentT(Symmetric):
    """With one degree of freedom, the Cauchy."""

    df: Floats

    def log_density(self, points: Points) -> Floats:
        return log_student_density(points, self.location, 0.0, self.scale, self.df) + points.log_unit

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.location, self.scale * np.sqrt(np.minimum(self.df, 1)))]

    def mass_below(self, x: Floats) -> Floats:
        z = (x - self.location) / self.scale
        # With few degrees of freedom, much of the mass lies where the square of x overflows.
        mass = np.where(self.df > 1, special.stdtr(self.df, z), np.nan)
        # With exactly one, SciPy's function is off by up to 2e-9 near the centre.
        return np.where(self.df == 1, np.arctan2(1.0, -z) / np.pi, mass)

    @property
    def tail_power(self) -> Floats:
        return self.df + 1
