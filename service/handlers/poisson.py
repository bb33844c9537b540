from dataclasses import dataclass

import numpy as np
from scipy import special

from schemas.analyses.studies import PoissonStudy
from schemas.data.poisson import PoissonData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.sampling import LARGEST_COUNT, OneCountSampling, Paths, Sampling
from service.inference.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats, floats
from service.numerics.log_value import LogValue, rounded
from service.numerics.paths import Noise, count_quantiles, running_sums
from service.numerics.points import Landmark, Points
from service.numerics.special import deviance, log_factorial_remainder, log_gamma_poisson
from service.priors.distribution import Density
from service.priors.positive import Gamma


@dataclass(frozen=True)
class Poisson(Likelihood):
    """events ~ Poisson(rate × exposure)."""

    events: Floats
    exposure: Floats

    def log_likelihood(self, points: Points) -> Floats:
        events, exposure = self.values()
        excess = points.minus(events / exposure) * exposure
        log_ratio = points.log_distance(0.0, np.maximum(events, 1) / exposure)
        return -log_factorial_remainder(events) - deviance(events, excess, log_ratio)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.events / self.exposure, np.sqrt(self.events + 1) / self.exposure)]

    @property
    def condition(self) -> Floats:
        return np.sqrt(self.events)

    def rules_out(self, value: Floats) -> Flags:
        return (value == 0) & (self.events > 0)

    def closed_form(self, prior: Density) -> LogValue | None:
        """The negative binomial distribution."""
        gamma = prior.family
        if not isinstance(gamma, Gamma):
            return None
        value = log_gamma_poisson(self.events, self.exposure, gamma.shape, gamma.rate)
        posterior = Gamma(gamma.shape + self.events, gamma.rate + self.exposure, negative=False)
        return prior.under_cut(rounded(value, 8 + self.condition + gamma.condition), posterior)


@dataclass(frozen=True)
class PoissonSampling(OneCountSampling):
    exposure: Floats
    upper = LARGEST_COUNT

    def likelihood(self, outcomes: Points) -> Poisson:
        return Poisson(outcomes.value, self.exposure)

    def typical(self, value: Floats) -> Landmark:
        return Landmark(value * self.exposure, np.sqrt(value * self.exposure + 1))

    def at_most(self, count: Floats, value: Floats) -> Floats:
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

    def log_ways(self, count: Floats) -> Floats:
        return count * np.log(self.exposure) - special.gammaln(count + 1)

    def statistics(self, count: Floats) -> Floats:
        return np.column_stack([count, self.exposure + 0 * count])

    def log_terms(self, values: Points) -> Floats:
        return np.array([values.log_distance(0.0), -values.value])

    def overlap(self, first: Floats, second: Floats) -> Floats:
        return np.exp(-self.exposure * (self.stabilised(first) - self.stabilised(second)) ** 2 / 8)

    def paths(self, noise: Noise) -> Paths:
        added = np.diff(self.exposure, prepend=0)
        scores = noise.normals(added)
        return lambda rate: running_sums(count_quantiles(scores, added[:, None] * rate, np.zeros(1)))


class PoissonModel(ParameterModel[PoissonData]):
    kind = "probability"

    def likelihood_of(self, data: PoissonData) -> Poisson:
        return Poisson(floats(data.events), floats(data.exposure))

    def sampling(self, study: PoissonStudy) -> Sampling:
        return PoissonSampling(floats(study.exposure))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        refuse(
            "prior",
            "A rate is in your own units, so it has no default prior. Add a `prior`, such as a gamma.",
        )
