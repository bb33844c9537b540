"""The gamma and inverse gamma priors. With m = `centre`, and the exponent +1 and −1 respectively,

f(x) = exp(−deviance(shape, shape·(x / m)^±1) − log_gamma_remainder(shape)) / |x|.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.numerics.special import deviance, log_gamma_remainder
from service.priors.family import LARGEST_SHAPE_FOR_MASS, Family


@dataclass(frozen=True)
class OneSided(Family):
    shape: Floats

    @property
    def centre(self) -> Floats:
        raise NotImplementedError

    def _log_density(self, points: Points, relative_excess: Floats, log_ratio: Floats) -> Floats:
        fall = deviance(self.shape, self.shape * relative_excess, log_ratio)
        return (points.log_unit - points.log_distance(0.0)) - fall - log_gamma_remainder(self.shape)

    def _ratio_bounds(self, depth: float) -> tuple[Floats, Floats]:
        """Chernoff bounds on X / E[X] for a gamma variable X, each exceeded with probability at most e^−depth."""
        excess = depth / self.shape
        return np.maximum(np.exp(-1 - excess), 1 - np.sqrt(2 * excess)), 1 + np.sqrt(2 * excess) + excess

    def landmarks(self) -> list[Landmark]:
        return [Landmark(0.0, 0.0), Landmark(self.centre, abs(self.centre) / np.sqrt(self.shape))]

    @property
    def support(self) -> tuple[Floats, Floats]:
        return 0.0, math.inf

    @property
    def condition(self) -> Floats:
        return np.sqrt(self.shape)


@dataclass(frozen=True)
class Gamma(OneSided):
    rate: Floats
    negative: bool

    @property
    def centre(self) -> Floats:
        return (-self.shape if self.negative else self.shape) / self.rate

    def log_density(self, points: Points) -> Floats:
        centre = self.centre
        return self._log_density(points, points.minus(centre) / centre, points.log_distance(0.0, abs(centre)))

    def mass_below(self, x: Floats) -> Floats:
        mass = (special.gammaincc if self.negative else special.gammainc)(self.shape, self.rate * abs(x))
        # With a tiny shape, much of the mass lies where rate·x underflows.
        return np.where((self.shape >= 0.1) & (self.shape <= LARGEST_SHAPE_FOR_MASS), mass, np.nan)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        near, far = (self.centre * ratio for ratio in self._ratio_bounds(depth))
        return (far, near) if self.negative else (near, far)

    @property
    def support(self) -> tuple[Floats, Floats]:
        return (-math.inf, 0.0) if self.negative else (0.0, math.inf)


@dataclass(frozen=True)
class InverseGamma(OneSided):
    scale: Floats

    @property
    def centre(self) -> Floats:
        return self.scale / self.shape

    def log_density(self, points: Points) -> Floats:
        centre, value = self.centre, points.value
        relative_excess = np.where(np.isinf(value), -1.0, -points.minus(centre) / value)
        return self._log_density(points, relative_excess, -points.log_distance(0.0, centre))

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        least, most = self._ratio_bounds(depth)
        return self.centre / most, self.centre / least

    @property
    def tail_power(self) -> Floats:
        return self.shape + 1
