"""The likelihood of two binomial counts."""

from dataclasses import dataclass

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.log_odds import Arm, Baseline
from service.engines.univariate.likelihoods.two_arms import RELATIVE_ERROR, log_mean_of_two_arms
from service.numerics.arrays import Floats, either
from service.numerics.log_value import EPSILON, LogValue, rounding_error
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density
from service.priors.location_scale import Normal

# This is 10,000 times the largest baseline sd allowed. Beyond it, the likelihood is constant or 0.
_LARGEST_EFFECT = 1e10


@dataclass(frozen=True)
class TwoProportions(Likelihood):
    """Two binomial counts with log odds β ± ψ/2, averaged over a normal β."""

    treatment: Arm
    control: Arm
    baseline_mean: Floats
    baseline_sd: Floats

    def log_likelihood(self, points: Points) -> Floats:
        half = np.minimum(np.maximum(points.value / 2, -_LARGEST_EFFECT), _LARGEST_EFFECT)
        baseline = Baseline((self.treatment, self.control), (half, -half), self.baseline_mean, self.baseline_sd)
        return baseline.log_integral(self._baseline_mle(half), self._rounding_condition)

    def _baseline_mle(self, half: Floats) -> Floats:
        """Setting expected total successes equal to observed gives a quadratic in e^β."""
        first, second = self.treatment, self.control
        trials, ratio = first.trials + second.trials, np.exp(np.minimum(np.maximum(half, -100), 100))
        successes = np.minimum(np.maximum(first.successes + second.successes, 0.25), trials - 0.25)
        middle = ratio * (first.trials - successes) + (second.trials - successes) / ratio
        scale = np.sqrt(successes * (trials - successes))
        return np.log(scale / (trials - successes)) - np.arcsinh(middle / (2 * scale))

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """A normal prior on ψ makes the two log odds bivariate normal, so each likelihood needs only a 1-D grid."""
        normal = prior.family
        if not isinstance(normal, Normal):
            return None
        baseline, cuts = Normal(self.baseline_mean, self.baseline_sd), () if prior.is_whole else prior.intervals
        value, share = log_mean_of_two_arms(self.treatment, self.control, baseline, normal, cuts)
        error = rounding_error(value, self.condition)
        if cuts:
            error = error + (RELATIVE_ERROR + EPSILON * self._rounding_condition) / share
        return LogValue(value + np.log(share), error).minus(prior.log_mass)

    def log_ceiling(self) -> Floats:
        return 0.0

    def landmarks(self) -> list[Landmark]:
        width = np.sqrt(self.treatment.variance + self.control.variance)
        peak = self.treatment.peak - self.control.peak
        # If one group has no trials, the other is compared with the baseline's prior.
        side = (self.control.trials == 0) * 1 - (self.treatment.trials == 0)
        alone = np.where(side > 0, self.treatment.variance, self.control.variance) + self.baseline_sd**2
        return [
            Landmark(
                either(side == 0, peak, 2 * (peak - side * self.baseline_mean)),
                either(side == 0, width, 2 * np.sqrt(alone)),
            )
        ]

    @property
    def _rounding_condition(self) -> Floats:
        return self.treatment.condition + self.control.condition

    @property
    def condition(self) -> Floats:
        # Through `rounding_error`, the constant allows 2e-11 for the error of the inner integral.
        return 2e4 + self._rounding_condition

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """Under complete separation, the likelihood tends to a positive constant as the effect grows."""
        arms = self.treatment, self.control

        def power(direction: int) -> Floats:
            # `sign` identifies the rarer outcome. A group with no trials is consistent with either direction.
            agree = [
                (arm.rare == 0) & ((arm.sign == sign) | (arm.trials == 0))
                for arm, sign in zip(arms, (-direction, direction), strict=True)
            ]
            return np.where(agree[0] & agree[1], 0, np.inf)

        return power(-1), power(1)
