"""Convert a prior in a request to the engine's distribution."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from schemas import priors
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Json
from service.handlers.model import Candidate
from service.numerics.arrays import Floats, floats
from service.priors.bounded import Beta, Cosine, Logit
from service.priors.distribution import Atom, Density, Distribution, Part
from service.priors.family import Family
from service.priors.location_scale import Logistic, Normal, StudentT, Uniform
from service.priors.positive import Gamma, InverseGamma


@dataclass(frozen=True)
class PriorCandidate(Candidate):
    prior: priors.Prior
    parameter: Parameter
    has_default_prior: bool = False

    @cached_property
    def distribution(self) -> Distribution:
        return distribution_of(self.prior, self.parameter)

    def describe(self) -> Json:
        return {"prior": self.prior}

    def with_prior(self, prior: priors.Prior) -> Self:
        return replace(self, prior=prior)

    def parameters(self) -> dict[str, Floats | None]:
        return self.prior.parameters()

    def with_parameter(self, path: str, value: Floats) -> Self:
        return self.with_prior(self.prior.with_parameter(path, value))

    def parameter_faults(self, path: str, value: float) -> list[Fault]:
        return varied_prior_faults(self.prior, self.parameter, path, value)


def varied_prior_faults(prior: priors.Prior, parameter: Parameter, path: str, value: float) -> list[Fault]:
    return list(prior.with_parameter(path, value).faults_for(parameter)) or prior.parameter_faults(path, value)


def log_mass_of(prior: priors.ContinuousPrior, parameter: Parameter) -> float:
    """The log probability of its truncation region under the untruncated density."""
    part = _part(prior, parameter)
    assert isinstance(part, Density)
    return float(part.log_mass.value)


def distribution_of(prior: priors.Prior, parameter: Parameter) -> Distribution:
    if not isinstance(prior, priors.MixturePrior):
        return Distribution((_part(prior, parameter),))
    parts = [distribution_of(component.prior, parameter) for component in prior.components]
    return Distribution.mixture(parts, [component.weight for component in prior.components])


def _part(prior: priors.Prior, parameter: Parameter) -> Part:
    if isinstance(prior, priors.PointPrior):
        return Atom(floats(prior.value))
    assert isinstance(prior, priors.ContinuousPrior)
    least, most = max(prior.support[0], parameter.lower), min(prior.support[1], parameter.upper)
    lower = floats(least) if prior.lower is None else np.minimum(np.maximum(prior.lower, least), most)
    upper = floats(most) if prior.upper is None else np.minimum(np.maximum(prior.upper, least), most)
    if isinstance(prior, priors.UniformPrior):
        return Density(Uniform(lower, upper), ((lower, upper),))
    if not prior.keeps_outside:
        return Density(_family(prior, parameter), ((lower, upper),))
    sides = ((least, lower), (upper, most))
    return Density(_family(prior, parameter), tuple(ends for ends in sides if np.any(ends[0] < ends[1])))


def _family(prior: priors.ContinuousPrior, parameter: Parameter) -> Family:
    match prior:
        case priors.CauchyPrior():
            return StudentT(floats(prior.location), floats(prior.scale), floats(1))
        case priors.NormalPrior():
            return Normal(floats(prior.mean), floats(prior.sd))
        case priors.LogisticPrior():
            return Logistic(floats(prior.location), floats(prior.scale))
        case priors.StudentTPrior():
            return StudentT(floats(prior.location), floats(prior.scale), floats(prior.df))
        case priors.BetaPrior():
            return Beta(floats(prior.alpha), floats(prior.beta), parameter.lower, parameter.upper)
        case priors.CosinePrior():
            return Cosine(floats(prior.alpha))
        case priors.GammaPrior():
            return Gamma(floats(prior.shape), floats(prior.rate), prior.negative)
        case priors.InverseGammaPrior():
            return InverseGamma(floats(prior.shape), floats(prior.scale))
        case priors.LogitPrior():
            return Logit(floats(prior.center), floats(prior.scale), isinstance(prior, priors.LogitNormalPrior))
    raise TypeError(f"no family for {prior.tag}")
