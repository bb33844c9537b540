"""The t statistic: its likelihood, and its spread in a planned study."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.t_statistic import TStatistic
from service.engines.univariate.sampling.base import TAIL_SCORE, Paths, Sampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise, running_sums
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class TSampling(Sampling):
    df: Floats
    effective_n: Floats
    lower, upper = -1e30, 1e30
    streams = 2

    @property
    def farthest_values(self) -> tuple[Floats, Floats]:
        return self.lower / np.sqrt(self.effective_n), self.upper / np.sqrt(self.effective_n)

    def likelihood(self, outcomes: Points) -> TStatistic:
        return TStatistic(outcomes.value, self.df, self.effective_n)

    def typical(self, value: Floats) -> Landmark:
        t = value * np.sqrt(self.effective_n)
        return Landmark(t, np.sqrt(1 + t * t / (2 * self.df)))

    def reach(self, value: Floats, side: int) -> Floats:
        """t is a normal over the root of a chi-square: take each to its extreme."""
        numerator, tail = value * np.sqrt(self.effective_n) + side * TAIL_SCORE, special.ndtr(-TAIL_SCORE)
        inverse = special.gammaincinv if side * numerator > 0 else special.gammainccinv
        return numerator / np.sqrt(2 * inverse(self.df / 2, tail) / self.df)

    def overlap(self, first: Floats, second: Floats) -> Floats:
        """That of the raw data."""
        return np.exp(-self.effective_n * (first - second) ** 2 / 8)

    def paths(self, noise: Noise) -> Paths:
        """The mean's error is a Brownian motion in the effective size.

        The sum of squares gains the gap between the old mean and the new data's, and a chi-square for the rest.
        """
        size, added = self.effective_n[:, None], np.diff(self.effective_n, prepend=0)
        steps = noise.normals(added)
        errors = running_sums(steps * np.sqrt(added)[:, None]) / np.sqrt(size)
        squares = noise.chi_squares(np.diff(self.df, prepend=-1) - 1)
        kept = size[:-1] / size[1:]
        squares[1:] += (np.sqrt(1 - kept) * errors[:-1] - np.sqrt(kept) * steps[1:]) ** 2
        sds = np.sqrt(running_sums(squares) / self.df[:, None])
        return lambda value: (errors + np.sqrt(size) * value) / sds
