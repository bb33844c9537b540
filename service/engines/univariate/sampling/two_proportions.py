"""The sampling distribution of two binomial counts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.two_proportions import TwoProportions
from service.engines.univariate.sampling.base import CountSampling, Paths
from service.engines.univariate.sampling.binomial import BinomialSampling
from service.numerics.arrays import Floats
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points


@dataclass(frozen=True)
class TwoProportionsSampling(CountSampling):
    """The outcome is the treatment count. Its Bayes factor is conditional on `control_successes`."""

    control_trials: Floats
    control_rate: Floats
    control_successes: Floats
    baseline_mean: Floats
    baseline_sd: Floats
    upper: Floats
    """The treatment's trials."""
    streams = 2
    has_control_count = True

    @property
    def control(self) -> BinomialSampling:
        return BinomialSampling(self.control_trials)

    @property
    def treatment(self) -> BinomialSampling:
        return BinomialSampling(self.upper)

    @property
    def groups(self) -> list[BinomialSampling]:
        return [self.treatment, self.control]

    def group_rate(self, value: Points) -> Points:
        return Points.at(self.treatment_rate(value.value))

    def given(self, control_successes: Floats) -> Self:
        return replace(self, control_successes=control_successes)

    def as_observed(self, control_successes: Floats) -> Self:
        """With the control rate estimated from this count. Observed effects are measured from that rate."""
        return replace(self, control_rate=(control_successes + 0.5) / (self.control_trials + 1))

    def treatment_rate(self, effect: Floats) -> Floats:
        return special.expit(special.logit(self.control_rate) + effect)

    def expected(self, effect: Floats) -> Floats:
        """The treatment count whose empirical log odds ratio, with 0.5 added to each cell, is this effect."""
        return (self.upper + 1) * self.treatment_rate(effect) - 0.5

    def effect_at(self, count: Floats) -> Floats:
        """The inverse of `expected`."""
        return special.logit((np.clip(count, 0, self.upper) + 0.5) / (self.upper + 1)) - special.logit(
            self.control_rate
        )

    def likelihood(self, outcomes: Points) -> TwoProportions:
        zeros = np.zeros_like(outcomes.value)
        treatment = Arm.of(outcomes.value, self.upper + zeros)
        control = Arm.of(self.control_successes + zeros, self.control_trials + zeros)
        return TwoProportions(treatment, control, self.baseline_mean, self.baseline_sd)

    def centre_and_spread(self, value: Floats) -> Landmark:
        return self.treatment.centre_and_spread(self.treatment_rate(value))

    def cdf(self, count: Floats, value: Floats) -> Floats:
        return self.treatment.cdf(count, self.treatment_rate(value))

    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        """As if the control's rate were known."""
        return self.treatment.bhattacharyya(self.treatment_rate(first), self.treatment_rate(second))

    def paths(self, noise: Noise) -> Paths:
        """The treatment counts. The second stream of noise is left for the control counts."""
        successes, first = self.treatment.paths(noise), self.take(np.array([0]))
        return lambda effect: successes(first.treatment_rate(effect))

    def values_near(self, count: Floats) -> list[Landmark]:
        return [Landmark(self.effect_at(count), np.sqrt(1 / (count + 0.5) + 1 / (self.upper - count + 0.5)))]
