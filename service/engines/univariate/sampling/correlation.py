"""The sampling distribution of a Pearson correlation."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from service.engines.univariate.likelihoods.correlation import Correlation
from service.engines.univariate.sampling.base import TAIL_SCORE, Paths
from service.engines.univariate.sampling.t_transitions import BackwardTransition, StudentizedSampling, beta_rule
from service.numerics.arrays import Floats
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points

_SMALLEST_GAP = 1e-60
"""An outcome of ±1 is moved this far inside, where its density is defined."""


@dataclass(frozen=True)
class CorrelationSampling(StudentizedSampling):
    n: Floats
    lower, upper = -1.0, 1.0
    streams = 3

    @property
    def parameter_limits(self) -> tuple[Floats, Floats]:
        return np.nextafter(-1, 0), np.nextafter(1, 0)

    def likelihood(self, outcomes: Points) -> Correlation:
        r, remainder = outcomes.value, outcomes.remainder
        is_at_end = (abs(r) == 1) & (abs(remainder) < _SMALLEST_GAP)
        return Correlation(r, np.where(is_at_end, -r * _SMALLEST_GAP, remainder), self.n, is_raw=False)

    def centre_and_spread(self, value: Floats) -> Landmark:
        return Landmark(value, (1 - value * value) / np.sqrt(self.n))

    def tail_bound(self, value: Floats, side: int) -> Floats:
        """Fisher's z is close to normal, with exponential tails."""
        return np.tanh(np.arctanh(value) + side * (TAIL_SCORE / np.sqrt(self.n - 2) + 22 / (self.n - 2)))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(-1.0, 0.0), Landmark(1.0, 0.0)]

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        """The coefficient of the raw data, with variances proportional to 1 / √(1 − ρ²). That of r is no smaller."""
        return np.cosh((np.arctanh(first) - np.arctanh(second)) / 2) ** (1 - self.n)

    def to_t(self, outcome: Floats) -> Floats:
        return np.sqrt(self.n - 2) * np.sinh(np.arctanh(outcome))

    def from_t(self, t: Floats) -> tuple[Floats, Floats]:
        length = np.sqrt(self.n - 2 + t * t)
        return t / length, (self.n - 2) / length**3

    def transitions(self) -> list[BackwardTransition]:
        """The slope's information is the predictor's sum of squares, so the fraction that a look adds is beta."""
        return [
            BackwardTransition(df, later, *beta_rule((later - df) / 2, (df + 1) / 2, 5, power=0.5))
            for df, later in pairwise((self.n - 2).tolist())
        ]

    def paths(self, noise: Noise) -> Paths:
        """With y = ρ·x + error, the sums of squares and products gain Wishart increments (Bartlett's decomposition)."""
        added = np.diff(self.n, prepend=1)
        shared, own, rest = noise.normals(added), noise.chi_squares(added), noise.chi_squares(added - 1)
        cross = np.cumsum(shared * np.sqrt(own), axis=0)
        of_x, of_error = np.cumsum(own, axis=0), np.cumsum(rest + shared**2, axis=0)
        residual = np.maximum(of_x * of_error - cross**2, 0)

        def r(value: Floats) -> Floats:
            unexplained = (1 - value) * (1 + value)
            covariance = value * of_x + np.sqrt(unexplained) * cross
            return covariance / np.sqrt(covariance**2 + unexplained * residual)

        return r
