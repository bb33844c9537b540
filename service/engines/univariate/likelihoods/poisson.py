"""The likelihood of a Poisson count."""

from dataclasses import dataclass

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue, rounded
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
