"""The sampling distribution of a binomial count."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.binomial import Binomial
from service.engines.univariate.sampling.base import Paths
from service.engines.univariate.sampling.one_count import OneCountSampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise, count_quantiles
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class BinomialSampling(OneCountSampling):
    upper: Floats
    """The number of trials."""

    def likelihood(self, outcomes: Points) -> Binomial:
        return Binomial(outcomes.value, self.upper - outcomes.value)

    def centre_and_spread(self, value: Floats) -> Landmark:
        return Landmark(self.upper * value, np.sqrt(self.upper * value * (1 - value) + 1))

    def cdf(self, count: Floats, value: Floats) -> Floats:
        # SciPy's `betaincc` takes several times as long, and only absolute precision is needed here.
        return np.where(
            count < self.upper, 1 - special.betainc(count + 1, self.upper - count, np.clip(value, 0, 1)), 1.0
        )

    @property
    def size(self) -> Floats:
        return self.upper

    def resized(self, size: Floats) -> "BinomialSampling":
        return BinomialSampling(size)

    def stabilised(self, value: Floats) -> Floats:
        return 2 * np.arcsin(np.sqrt(np.clip(value, 0, 1)))

    def unstabilised(self, place: Floats) -> Floats:
        return np.sin(np.clip(place, 0, np.pi) / 2) ** 2

    def log_base_measure(self, count: Floats) -> Floats:
        return -special.betaln(count + 1, self.upper - count + 1) - np.log1p(self.upper)

    def sufficient_statistics(self, count: Floats) -> Floats:
        return np.column_stack([count, self.upper - count])

    def natural_parameters(self, values: Points) -> Floats:
        return np.array([values.log_distance(0.0), values.log_distance(1.0)])

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        return np.cos((self.stabilised(first) - self.stabilised(second)) / 2) ** self.upper

    def paths(self, noise: Noise) -> Paths:
        added = np.diff(self.upper, prepend=0)
        scores, trials = noise.normals(added), added[:, None]

        def successes(rate: Floats) -> Floats:
            sign, rarer = np.where(rate > 0.5, -1, 1), np.clip(np.minimum(rate, 1 - rate), 0, 1)
            rare = np.minimum(count_quantiles(sign * scores, trials * rarer, rarer), trials)
            return np.cumsum(np.where(sign < 0, trials - rare, rare), axis=0)

        return successes
