"""The sampling distribution of an estimate with a standard error."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.estimate import EstimateLikelihood
from service.engines.univariate.sampling.base import TAIL_SCORE, Sampling
from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class EstimateSampling(Sampling):
    se: Floats
    df: Floats | None
    lower, upper = -1e130, 1e130

    def likelihood(self, outcomes: Points) -> EstimateLikelihood:
        return EstimateLikelihood(outcomes.value, outcomes.remainder, self.se, self.df)

    def centre_and_spread(self, value: Floats) -> Landmark:
        return EstimateLikelihood(value, 0.0, self.se, self.df).landmarks()[0]

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        """Exact for a normal. For a t, a scale mixture of normals with mean precision 1, it is a lower bound."""
        return np.exp(-(((first - second) / self.se) ** 2) / 8)

    def tail_bound(self, value: Floats, side: int) -> Floats:
        score = TAIL_SCORE if self.df is None else -special.stdtrit(self.df, special.ndtr(-TAIL_SCORE))
        return value + side * (score * self.se + 4 * np.spacing(abs(value)))
