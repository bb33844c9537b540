"""The likelihood of a binomial count."""

from dataclasses import dataclass

import numpy as np

from service.engines.univariate import fixed_rule
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.log_odds import Arm
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue, rounded, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.special import beta_deviance, log_dirichlet_multinomial, log_factorial_remainder
from service.priors.bounded import Beta, Logit
from service.priors.distribution import Density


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
        # A log probability is at most 0, and must be exactly 0 where θ makes the data certain.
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

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """A prior on the log odds is integrated on that scale, where both factors are far cheaper."""
        family = prior.family
        if isinstance(family, Logit) and (prior.is_whole or prior.half):
            odds = family.in_log_odds
            lower, upper = odds.location if prior.half > 0 else -np.inf, odds.location if prior.half < 0 else np.inf
            arm = Arm.of(self.successes, self.successes + self.failures)
            found = fixed_rule.log_joint_mass(arm, odds, lower, upper)
            # Allow for rounding in logit(center).
            shift = rounding_error(found.value, (1 + abs(odds.location)) * (1 / odds.scale + arm.variance**-0.5))
            return found.plus(LogValue(0.0, shift)).minus(prior.log_mass)
        return self.closed_form(prior)

    def closed_form(self, prior: Density) -> LogValue | None:
        """The beta-binomial distribution."""
        family = prior.family
        if not isinstance(family, Beta):
            return None
        columns = np.array(np.broadcast_arrays(self.successes, self.failures, family.alpha, family.beta))
        whole = rounded(log_dirichlet_multinomial(columns[:2], columns[2:]), 8 + self.condition + family.condition)
        return prior.under_cut(whole, Beta(family.alpha + self.successes, family.beta + self.failures, 0.0, 1.0))
