"""The sampling distribution of a Pearson correlation."""

from dataclasses import dataclass

import numpy as np

from service.engines.univariate.likelihoods.correlation import (
    Correlation,
)
from service.engines.univariate.sampling.base import TAIL_SCORE, Paths, Sampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise, running_sums
from service.numerics.points import Landmark, Points

_SMALLEST_GAP = 1e-60
"""An outcome of ±1 is moved this far inside, where its density is defined."""


@dataclass(frozen=True)
class CorrelationSampling(Sampling):
    n: Floats
    lower, upper = -1.0, 1.0
    streams = 3

    @property
    def farthest_values(self) -> tuple[Floats, Floats]:
        return np.nextafter(-1, 0), np.nextafter(1, 0)

    def likelihood(self, outcomes: Points) -> Correlation:
        r, remainder = outcomes.value, outcomes.remainder
        is_at_end = (abs(r) == 1) & (abs(remainder) < _SMALLEST_GAP)
        return Correlation(r, np.where(is_at_end, -r * _SMALLEST_GAP, remainder), self.n, is_raw=False)

    def typical(self, value: Floats) -> Landmark:
        return Landmark(value, (1 - value * value) / np.sqrt(self.n))

    def reach(self, value: Floats, side: int) -> Floats:
        """Fisher's z is close to normal, with exponential tails."""
        return np.tanh(np.arctanh(value) + side * (TAIL_SCORE / np.sqrt(self.n - 2) + 22 / (self.n - 2)))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(-1.0, 0.0), Landmark(1.0, 0.0)]

    def overlap(self, first: Floats, second: Floats) -> Floats:
        """That of the raw data, with variances in proportion to 1 / √(1 − ρ²)."""
        return np.cosh((np.arctanh(first) - np.arctanh(second)) / 2) ** (1 - self.n)

    def paths(self, noise: Noise) -> Paths:
        """y is ρ·x plus an error. The sums of squares of x and the error gain Wishart steps, by Bartlett's method."""
        added = np.diff(self.n, prepend=1)
        shared, own, rest = noise.normals(added), noise.chi_squares(added), noise.chi_squares(added - 1)
        cross = running_sums(shared * np.sqrt(own))
        of_x, of_error = running_sums(own), running_sums(rest + shared**2)
        residual = np.maximum(of_x * of_error - cross**2, 0)

        def r(value: Floats) -> Floats:
            unexplained = (1 - value) * (1 + value)
            covariance = value * of_x + np.sqrt(unexplained) * cross
            return covariance / np.sqrt(covariance**2 + unexplained * residual)

        return r
