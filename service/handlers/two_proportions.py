from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from schemas.analyses.studies import TwoProportionsStudy
from schemas.data.two_proportions import TwoProportionsData, baseline_prior
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, NormalPrior
from service.handlers.binomial import BinomialSampling
from service.handlers.log_odds import Arm, Baseline
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.risk_difference import RiskDifference
from service.handlers.sampling import CountSampling, Paths, Sampling
from service.handlers.two_arms import RELATIVE_ERROR, log_mean_of_two_arms
from service.inference.likelihood import Likelihood
from service.numerics.arrays import Floats, either, floats
from service.numerics.log_value import EPSILON, LogValue, rounding_error
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density
from service.priors.location_scale import Normal

# Ten thousand of the widest baselines away, the likelihood has either settled or vanished.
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
        return baseline.log_integral(self._likeliest_baseline(half), self._rounding_condition)

    def _likeliest_baseline(self, half: Floats) -> Floats:
        """Without its prior, the expected successes match the observed where e^β solves a quadratic."""
        first, second = self.treatment, self.control
        trials, ratio = first.trials + second.trials, np.exp(np.minimum(np.maximum(half, -100), 100))
        successes = np.minimum(np.maximum(first.successes + second.successes, 0.25), trials - 0.25)
        middle = ratio * (first.trials - successes) + (second.trials - successes) / ratio
        scale = np.sqrt(successes * (trials - successes))
        return np.log(scale / (trials - successes)) - np.arcsinh(middle / (2 * scale))

    def closed_form(self, prior: Density) -> LogValue | None:
        """A normal ψ makes the two log odds jointly normal, so each group's likelihood needs just one line of nodes."""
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
        # With one group empty, the other is measured against the baseline's prior.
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
        """All successes against none stay likely however large the effect."""
        arms = self.treatment, self.control

        def power(direction: int) -> Floats:
            # `sign` is that of the rarer outcome, and a group with no trials has no say.
            agree = [
                (arm.rare == 0) & ((arm.sign == sign) | (arm.trials == 0))
                for arm, sign in zip(arms, (-direction, direction), strict=True)
            ]
            return np.where(agree[0] & agree[1], 0, np.inf)

        return power(-1), power(1)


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


class TwoProportionsModel(ParameterModel[TwoProportionsData]):
    kind = "probability"

    def likelihood_of(self, data: TwoProportionsData) -> Likelihood:
        if data.measure == "risk_difference":
            groups = (data.treatment_successes, data.treatment_trials), (data.control_successes, data.control_trials)
            return RiskDifference(*(floats(count) for k, n in groups for count in (k, n - k)))
        treatment = Arm.of(floats(data.treatment_successes), floats(data.treatment_trials))
        control = Arm.of(floats(data.control_successes), floats(data.control_trials))
        return TwoProportions(treatment, control, floats(data.baseline_mean), floats(data.baseline_sd))

    def sampling(self, study: TwoProportionsStudy) -> Sampling:
        control = study.control_trials, study.control_rate, study.control_trials * study.control_rate
        baseline = baseline_prior(study.baseline_mean, study.baseline_sd)
        return TwoProportionsSampling(*map(floats, (*control, *baseline, study.treatment_trials)))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if not self.parameter.is_log_ratio and (test.scale is None or isinstance(test.scale, str)):
            detail = "A plausible risk difference depends on the rates, so it has no default prior."
            refuse("scale", f"{detail} Give its standard deviation as `scale`, such as 0.05 for 5 points.")
        if isinstance(test.scale, str):
            refuse("scale", "This test has no named scales. Give the prior's standard deviation; the default is 1.")
        return NormalPrior(mean=null_value, sd=1.0 if test.scale is None else test.scale)
