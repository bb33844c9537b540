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
    """The outcome is the treatment's successes. They are judged beside `control_successes`."""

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

    def given(self, control_successes: Floats) -> Self:
        return replace(self, control_successes=control_successes)

    def as_observed(self, control_successes: Floats) -> Self:
        """With the control's rate as that count makes it look. The Bayes factor has its detail about this."""
        return replace(self, control_rate=(control_successes + 0.5) / (self.control_trials + 1))

    def treatment_rate(self, effect: Floats) -> Floats:
        return special.expit(special.logit(self.control_rate) + effect)

    def expected(self, effect: Floats) -> Floats:
        """The count that looks like this effect. Half a success and half a failure keep the ends finite."""
        return (self.upper + 1) * self.treatment_rate(effect) - 0.5

    def effect_at(self, count: Floats) -> Floats:
        return special.logit((np.clip(count, 0, self.upper) + 0.5) / (self.upper + 1)) - special.logit(
            self.control_rate
        )

    def likelihood(self, outcomes: Points) -> TwoProportions:
        zeros = np.zeros_like(outcomes.value)
        treatment = Arm.of(outcomes.value, self.upper + zeros)
        control = Arm.of(self.control_successes + zeros, self.control_trials + zeros)
        return TwoProportions(treatment, control, self.baseline_mean, self.baseline_sd)

    def typical(self, value: Floats) -> Landmark:
        return self.treatment.typical(self.treatment_rate(value))

    def at_most(self, count: Floats, value: Floats) -> Floats:
        return self.treatment.at_most(count, self.treatment_rate(value))

    def overlap(self, first: Floats, second: Floats) -> Floats:
        """As if the control's rate were known."""
        return self.treatment.overlap(self.treatment_rate(first), self.treatment_rate(second))

    def paths(self, noise: Noise) -> Paths:
        """The treatment's. The other stream is the control's."""
        successes, first = self.treatment.paths(noise), self.take(np.array([0]))
        return lambda effect: successes(first.treatment_rate(effect))

    def values_near(self, count: Floats) -> list[Landmark]:
        return [Landmark(self.effect_at(count), np.sqrt(1 / (count + 0.5) + 1 / (self.upper - count + 0.5)))]
