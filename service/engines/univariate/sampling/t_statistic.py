"""The sampling distribution of a t statistic."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.t_statistic import TStatistic
from service.engines.univariate.sampling.base import TAIL_SCORE, Paths
from service.engines.univariate.sampling.t_transitions import BackwardTransition, StudentizedSampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class TSampling(StudentizedSampling):
    df: Floats
    effective_n: Floats
    lower, upper = -1e30, 1e30
    streams = 2

    @property
    def parameter_limits(self) -> tuple[Floats, Floats]:
        return self.lower / np.sqrt(self.effective_n), self.upper / np.sqrt(self.effective_n)

    def likelihood(self, outcomes: Points) -> TStatistic:
        return TStatistic(outcomes.value, self.df, self.effective_n)

    def centre_and_spread(self, value: Floats) -> Landmark:
        t = value * np.sqrt(self.effective_n)
        return Landmark(t, np.sqrt(1 + t * t / (2 * self.df)))

    def tail_bound(self, value: Floats, side: int) -> Floats:
        """t is a normal over the root of a chi-square, so combine an extreme quantile of each."""
        numerator, tail = value * np.sqrt(self.effective_n) + side * TAIL_SCORE, special.ndtr(-TAIL_SCORE)
        inverse = special.gammaincinv if side * numerator > 0 else special.gammainccinv
        return numerator / np.sqrt(2 * inverse(self.df / 2, tail) / self.df)

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        """The coefficient of the raw data. That of t is no smaller."""
        return np.exp(-self.effective_n * (first - second) ** 2 / 8)

    def transitions(self) -> list[BackwardTransition]:
        sds = np.sqrt(np.diff(self.effective_n) / self.effective_n[1:])
        return [
            BackwardTransition(*dfs, sd[None], np.ones(1))
            for dfs, sd in zip(pairwise(self.df.tolist()), sds, strict=True)
        ]

    def paths(self, noise: Noise) -> Paths:
        """The score is a Brownian motion in the effective sample size.

        At each look the sum of squares gains a term for the difference between the old and new means, and a chi-square.
        """
        size, added = self.effective_n[:, None], np.diff(self.effective_n, prepend=0)
        steps = noise.normals(added)
        errors = np.cumsum(steps * np.sqrt(added)[:, None], axis=0) / np.sqrt(size)
        squares = noise.chi_squares(np.diff(self.df, prepend=-1) - 1)
        kept = size[:-1] / size[1:]
        squares[1:] += (np.sqrt(1 - kept) * errors[:-1] - np.sqrt(kept) * steps[1:]) ** 2
        sds = np.sqrt(np.cumsum(squares, axis=0) / self.df[:, None])
        return lambda value: (errors + np.sqrt(size) * value) / sds
