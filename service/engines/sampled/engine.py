"""The engine for generalised linear models."""

from collections.abc import Sequence
from dataclasses import dataclass

from service.engines.frame import Frame, Term
from service.engines.linear import Posterior, Scales, Submodel
from service.engines.sampled.families import Family
from service.numerics.log_value import LogValue


@dataclass
class SampledEngine:
    frame: Frame
    fixed: Sequence[Term]
    random: Sequence[Term]
    family: Family
    intercept: float | None = None
    """The tested value of a binomial intercept, as a logit. The fixed term `Term(())` is the distance from it."""

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        raise NotImplementedError

    def posterior(self, mask: int, scales: Scales) -> Posterior:
        raise NotImplementedError
