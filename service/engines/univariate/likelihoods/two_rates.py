"""The likelihood of a log rate ratio, conditional on the total count."""

from dataclasses import dataclass

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.log_odds import Arm
from service.numerics.arrays import Floats, either
from service.numerics.points import Landmark, Points

# Avoids overflow. Long before this, the likelihood is constant or 0.
_FARTHEST = 1e100


@dataclass(frozen=True)
class TwoRates(Likelihood):
    """Each event falls in the treatment group with log odds θ + `log_exposures`, the log ratio of the exposures."""

    events: Arm
    log_exposures: Floats

    def log_likelihood(self, points: Points) -> Floats:
        from_peak = points.minus(self.events.peak - self.log_exposures)
        return self.events.log_likelihood_at(np.minimum(np.maximum(from_peak, -_FARTHEST), _FARTHEST))

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.events.peak - self.log_exposures, np.sqrt(self.events.variance))]

    def log_ceiling(self) -> Floats:
        return 0.0

    @property
    def condition(self) -> Floats:
        return self.events.condition * (1 + abs(self.log_exposures))

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """If a group has no events, the likelihood tends to a constant as its relative rate tends to 0."""
        treatment = self.events.successes
        return either(treatment == 0, 0.0, np.inf), either(treatment == self.events.trials, 0.0, np.inf)
