"""The sampling distribution of a Poisson count."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.poisson import Poisson
from service.engines.univariate.sampling.base import LARGEST_COUNT, Paths
from service.engines.univariate.sampling.one_count import OneCountSampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise, count_quantiles
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class PoissonSampling(OneCountSampling):
    exposure: Floats
    upper = LARGEST_COUNT

    def likelihood(self, outcomes: Points) -> Poisson:
        return Poisson(outcomes.value, self.exposure)

    def centre_and_spread(self, value: Floats) -> Landmark:
        return Landmark(value * self.exposure, np.sqrt(value * self.exposure + 1))

    def cdf(self, count: Floats, value: Floats) -> Floats:
        return special.gammaincc(count + 1, np.maximum(value, 0) * self.exposure)

    @property
    def size(self) -> Floats:
        return self.exposure

    def resized(self, size: Floats) -> "PoissonSampling":
        return PoissonSampling(size)

    def stabilised(self, value: Floats) -> Floats:
        return 2 * np.sqrt(np.maximum(value, 0))

    def unstabilised(self, place: Floats) -> Floats:
        return np.maximum(place, 0) ** 2 / 4

    def log_base_measure(self, count: Floats) -> Floats:
        return count * np.log(self.exposure) - special.gammaln(count + 1)

    def sufficient_statistics(self, count: Floats) -> Floats:
        return np.column_stack([count, self.exposure + 0 * count])

    def natural_parameters(self, values: Points) -> Floats:
        return np.array([values.log_distance(0.0), -values.value])

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        return np.exp(-self.exposure * (self.stabilised(first) - self.stabilised(second)) ** 2 / 8)

    def paths(self, noise: Noise) -> Paths:
        added = np.diff(self.exposure, prepend=0)
        scores = noise.normals(added)
        return lambda rate: np.cumsum(count_quantiles(scores, added[:, None] * rate, np.zeros(1)), axis=0)
