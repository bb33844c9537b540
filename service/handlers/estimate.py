import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from schemas.analyses.studies import EstimateStudy
from schemas.data.arithmetic import split_sum
from schemas.data.estimate import EstimateData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, NormalPrior
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.sampling import TAIL_SCORE, Sampling
from service.inference.likelihood import Likelihood
from service.numerics.arrays import Floats, floats, holds_everywhere
from service.numerics.log_value import LogValue, rounded
from service.numerics.points import Landmark, Points
from service.numerics.special import log_normal_density, log_student_density
from service.priors.distribution import Density
from service.priors.location_scale import Normal, StudentT


@dataclass(frozen=True)
class Estimate(Likelihood):
    """(estimate + remainder − θ) / se is standard normal, or Student t where `df` is given."""

    estimate: Floats
    remainder: Floats
    se: Floats
    df: Floats | None = None
    is_rounded: bool = False
    """Whether the estimate was computed, as a log is, with no remainder kept."""

    def log_likelihood(self, points: Points) -> Floats:
        if self.df is None:
            return log_normal_density(points.minus(self.estimate, self.remainder), self.se)
        return log_student_density(points, self.estimate, self.remainder, self.se, self.df)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.estimate, self.se if self.df is None else self.se * np.sqrt(np.minimum(self.df, 1)))]

    @property
    def condition(self) -> Floats:
        # The log of the unit can cancel against the exponent. A t quantile is less exact at small df.
        rounding = abs(self.estimate) / self.se if self.is_rounded else 0
        return abs(np.log(self.se)) + (0 if self.df is None else 8 / self.df) + rounding

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        power = np.inf if self.df is None else self.df + 1
        return power, power

    def closed_form(self, prior: Density) -> LogValue | None:
        """Two normal variances add. Half the prior is twice that, times the posterior's mass on its side."""
        normal = prior.family
        if self.df is None and isinstance(normal, StudentT) and prior.is_whole and holds_everywhere(normal.df == 1):
            return self._under_cauchy(normal)
        if self.df is not None or not isinstance(normal, Normal) or not (prior.is_whole or prior.half):
            return None
        sd, distance = np.hypot(self.se, normal.scale), (self.estimate - normal.location) + self.remainder
        value = log_normal_density(distance, sd)
        if prior.half:
            value = value + (special.log_ndtr(prior.half * (distance / self.se) * (normal.scale / sd)) + math.log(2))
        return rounded(value, abs(np.log(sd)) + self.is_rounded * abs(self.estimate) / self.se)

    def _under_cauchy(self, cauchy: StudentT) -> LogValue:
        """Their convolution is Voigt's profile, which SciPy has to 1e-13 wherever it is far from underflow."""
        distance = (self.estimate - cauchy.location) + self.remainder
        profile = special.voigt_profile(distance / self.se, 1.0, cauchy.scale / self.se)
        return rounded(np.where(profile > 1e-250, np.log(profile) - np.log(self.se), np.nan), 500 + self.condition)


@dataclass(frozen=True)
class EstimateSampling(Sampling):
    se: Floats
    df: Floats | None
    lower, upper = -1e130, 1e130

    def likelihood(self, outcomes: Points) -> Estimate:
        return Estimate(*split_sum(outcomes.anchor, outcomes.offset), self.se, self.df)

    def typical(self, value: Floats) -> Landmark:
        return Estimate(value, 0.0, self.se, self.df).landmarks()[0]

    def overlap(self, first: Floats, second: Floats) -> Floats:
        """A t is a mixture of normals with a mean precision of 1, and overlaps no less."""
        return np.exp(-(((first - second) / self.se) ** 2) / 8)

    def reach(self, value: Floats, side: int) -> Floats:
        score = TAIL_SCORE if self.df is None else -special.stdtrit(self.df, special.ndtr(-TAIL_SCORE))
        return value + side * (score * self.se + 4 * np.spacing(abs(value)))


class EstimateModel(ParameterModel[EstimateData]):
    kind = "density"

    def likelihood_of(self, data: EstimateData) -> Estimate:
        estimate, se, df, remainder = data.statistic
        return Estimate(
            floats(estimate), floats(remainder), floats(se), None if df is None else floats(df), data.ratio is not None
        )

    def null_could_be_a_ratio(self) -> bool:
        return self.test.moves_the_null

    def sampling(self, study: EstimateStudy) -> Sampling:
        return EstimateSampling(floats(study.se), None if study.df is None else floats(study.df))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        scale = self.scale_of(test.scale)
        if test.scale is None and self.parameter.is_log_ratio:
            scale = 1.0
        if scale is None:
            refuse(
                "prior" if test.scale is None else "scale",
                "An estimate is in your own units, so it has no default prior. Give `scale` as a number "
                "(the size of effect that H1 expects), or give a `prior`. "
                "A hazard, odds or risk ratio goes in `ratio`.",
            )
        return NormalPrior(mean=null_value, sd=scale)
