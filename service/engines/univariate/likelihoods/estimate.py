"""The likelihood of an estimate with a standard error."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, all_true
from service.numerics.log_value import LogValue, rounded
from service.numerics.points import Landmark, Points
from service.numerics.special import log_normal_density, log_student_density
from service.priors.distribution import Density
from service.priors.location_scale import Normal, StudentT


@dataclass(frozen=True)
class EstimateLikelihood(Likelihood):
    """(estimate + remainder − θ) / se is standard normal, or Student t where `df` is given."""

    estimate: Floats
    remainder: Floats
    se: Floats
    df: Floats | None = None
    is_rounded: bool = False
    """Whether the estimate has rounding error that `remainder` does not hold, as the log of a ratio does."""

    def log_likelihood(self, points: Points) -> Floats:
        if self.df is None:
            return log_normal_density(points.minus(self.estimate, self.remainder), self.se)
        return log_student_density(points, self.estimate, self.remainder, self.se, self.df)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.estimate, self.se if self.df is None else self.se * np.sqrt(np.minimum(self.df, 1)))]

    @property
    def condition(self) -> Floats:
        # log(se) can cancel against the exponent. A t quantile is less accurate at small df.
        rounding = abs(self.estimate) / self.se if self.is_rounded else 0
        return abs(np.log(self.se)) + (0 if self.df is None else 8 / self.df) + rounding

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        power = np.inf if self.df is None else self.df + 1
        return power, power

    def closed_form(self, prior: Density) -> LogValue | None:
        """Under a normal prior, the estimate is normal with variance se² + sd².

        A half-normal prior multiplies that density by twice the posterior probability of its side.
        """
        normal = prior.family
        if self.df is None and isinstance(normal, StudentT) and prior.is_whole and all_true(normal.df == 1):
            return self._under_cauchy(normal)
        if self.df is not None or not isinstance(normal, Normal) or not (prior.is_whole or prior.half):
            return None
        sd, distance = np.hypot(self.se, normal.scale), (self.estimate - normal.location) + self.remainder
        value = log_normal_density(distance, sd)
        if prior.half:
            value = value + (special.log_ndtr(prior.half * (distance / self.se) * (normal.scale / sd)) + math.log(2))
        return rounded(value, abs(np.log(sd)) + self.is_rounded * abs(self.estimate) / self.se)

    def _under_cauchy(self, cauchy: StudentT) -> LogValue:
        """A normal convolved with a Cauchy is the Voigt profile. SciPy's is accurate to 1e-13 away from underflow."""
        distance = (self.estimate - cauchy.location) + self.remainder
        profile = special.voigt_profile(distance / self.se, 1.0, cauchy.scale / self.se)
        return rounded(np.where(profile > 1e-250, np.log(profile) - np.log(self.se), np.nan), 500 + self.condition)
