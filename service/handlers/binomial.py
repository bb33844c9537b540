import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from schemas.analyses.studies import BinomialStudy
from schemas.data.binomial import BinomialData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, LogitLogisticPrior
from service.handlers.log_odds import Arm
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.sampling import OneCountSampling, Paths, Sampling
from service.inference import quick
from service.inference.likelihood import Likelihood
from service.inference.marginal import filled_in
from service.numerics.arrays import Flags, Floats, floats
from service.numerics.log_value import LogValue, rounded, rounding_error
from service.numerics.paths import Noise, count_quantiles, running_sums
from service.numerics.points import Landmark, Points
from service.numerics.special import beta_deviance, log_dirichlet_multinomial, log_factorial_remainder
from service.priors.bounded import Beta, Logit
from service.priors.distribution import Density
from service.priors.location_scale import Logistic

_TRAPEZOID_ERROR = 2e-11
"""Covers the step, and both ends."""


@dataclass(frozen=True)
class Binomial(Likelihood):
    """successes ~ Binomial(successes + failures, θ)."""

    successes: Floats
    failures: Floats

    def log_likelihood(self, points: Points) -> Floats:
        successes, failures = self.values()
        at_peak = (
            log_factorial_remainder(successes + failures)
            - log_factorial_remainder(successes)
            - log_factorial_remainder(failures)
        )
        # Exactly 0 where θ makes the data certain, and never above.
        return np.minimum(at_peak - beta_deviance(successes, failures, points, 0.0, 1.0), 0.0)

    def landmarks(self) -> list[Landmark]:
        trials = self.successes + self.failures
        width = np.sqrt((self.successes + 1) * (self.failures + 1) / (trials + 3)) / (trials + 2)
        return [Landmark(self.successes / trials, width)]

    @property
    def condition(self) -> Floats:
        return np.sqrt(np.minimum(self.successes, self.failures))

    def rules_out(self, value: Floats) -> Flags:
        return ((value == 0) & (self.successes > 0)) | ((value == 1) & (self.failures > 0))

    def log_ceiling(self) -> Floats:
        return 0.0

    def closed_form(self, prior: Density) -> LogValue | None:
        """The beta-binomial distribution; and a prior on the log odds is far cheaper in those."""
        family = prior.family
        if isinstance(family, Logit) and (prior.is_whole or prior.half):
            odds = family.in_log_odds
            lower, upper = odds.location if prior.half > 0 else -np.inf, odds.location if prior.half < 0 else np.inf
            arm = Arm.of(self.successes, self.successes + self.failures)
            if prior.is_whole and isinstance(odds, Logistic):
                value = arm.log_logistic_mean(odds)
                found = LogValue(value, _TRAPEZOID_ERROR + rounding_error(value, arm.condition + odds.condition))
                found = filled_in(
                    found, lambda rows: quick.log_joint_mass(arm.take(rows), odds.take(rows), lower, upper)
                )
            else:
                found = quick.log_joint_mass(arm, odds, lower, upper)
            # The centre is rounded on its way to log odds.
            shift = rounding_error(found.value, (1 + abs(odds.location)) * (1 / odds.scale + arm.variance**-0.5))
            return found.plus(LogValue(0.0, shift)).minus(prior.log_mass)
        if not isinstance(family, Beta):
            return None
        columns = np.array(np.broadcast_arrays(self.successes, self.failures, family.alpha, family.beta))
        whole = rounded(log_dirichlet_multinomial(columns[:2], columns[2:]), 8 + self.condition + family.condition)
        return prior.under_cut(whole, Beta(family.alpha + self.successes, family.beta + self.failures, 0.0, 1.0))


@dataclass(frozen=True)
class BinomialSampling(OneCountSampling):
    upper: Floats
    """The number of trials."""

    def likelihood(self, outcomes: Points) -> Binomial:
        return Binomial(outcomes.value, self.upper - outcomes.value)

    def typical(self, value: Floats) -> Landmark:
        return Landmark(self.upper * value, np.sqrt(self.upper * value * (1 - value) + 1))

    def at_most(self, count: Floats, value: Floats) -> Floats:
        # SciPy's `betaincc` takes several times as long, and chances need no relative precision.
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

    def log_ways(self, count: Floats) -> Floats:
        return -special.betaln(count + 1, self.upper - count + 1) - np.log1p(self.upper)

    def statistics(self, count: Floats) -> Floats:
        return np.column_stack([count, self.upper - count])

    def log_terms(self, values: Points) -> Floats:
        return np.array([values.log_distance(0.0), values.log_distance(1.0)])

    def overlap(self, first: Floats, second: Floats) -> Floats:
        return np.cos((self.stabilised(first) - self.stabilised(second)) / 2) ** self.upper

    def paths(self, noise: Noise) -> Paths:
        added = np.diff(self.upper, prepend=0)
        scores, trials = noise.normals(added), added[:, None]

        def successes(rate: Floats) -> Floats:
            sign, rarer = np.where(rate > 0.5, -1, 1), np.clip(np.minimum(rate, 1 - rate), 0, 1)
            rare = np.minimum(count_quantiles(sign * scores, trials * rarer, rarer), trials)
            return running_sums(np.where(sign < 0, trials - rare, rare))

        return successes


class BinomialModel(ParameterModel[BinomialData]):
    named_scales = (0.5, math.sqrt(2) / 2, 1.0)
    kind = "probability"

    def likelihood_of(self, data: BinomialData) -> Binomial:
        return Binomial(floats(data.successes), floats(data.trials - data.successes))

    def sampling(self, study: BinomialStudy) -> Sampling:
        return BinomialSampling(floats(study.trials))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if not 0 < null_value < 1:
            refuse(
                "prior",
                "The default prior cannot centre on 0 or 1. Add a `prior`, such as a beta with both shapes 1.",
            )
        return LogitLogisticPrior(center=null_value, scale=self.scale_of(test.scale))
