import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from schemas.data.meta.meta_analysis import HETEROGENEITY, MEASURE_UNITS, MetaAnalysisData
from schemas.hypotheses import ParameterTest, Sides
from schemas.priors import CauchyPrior, ContinuousPrior, InverseGammaPrior, PointPrior, Prior
from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json
from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.random_effects import MeanEffect, Studies, of_heterogeneity
from service.engines.univariate.posterior import PosteriorDistribution, weighted_components
from service.handlers.meta.phrases import phrase_for
from service.handlers.model import Inclusion, refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.priors import PriorCandidate, distribution_of, varied_prior_faults
from service.numerics.arrays import Floats

_NO_HETEROGENEITY = PointPrior(value=0.0)
_TAU = "heterogeneity/"


@dataclass(frozen=True, kw_only=True)
class MetaCandidate(PriorCandidate):
    heterogeneity: Prior

    @classmethod
    def of(cls, effect: PriorCandidate, name: str, heterogeneity: Prior) -> Self:
        fields = effect.weight, effect.prior, effect.parameter, effect.has_default_prior
        return cls(name, *fields, heterogeneity=heterogeneity)

    def describe(self) -> Json:
        return {"prior": self.prior, "heterogeneity": self.heterogeneity}

    def parameters(self) -> dict[str, Floats | None]:
        return super().parameters() | {_TAU + path: value for path, value in self.heterogeneity.parameters().items()}

    def with_parameter(self, path: str, value: Floats) -> Self:
        if path.startswith(_TAU):
            return replace(self, heterogeneity=self.heterogeneity.with_parameter(path.removeprefix(_TAU), value))
        return super().with_parameter(path, value)

    def parameter_faults(self, path: str, value: float) -> list[Fault]:
        if path.startswith(_TAU):
            return varied_prior_faults(self.heterogeneity, HETEROGENEITY, path.removeprefix(_TAU), value)
        return super().parameter_faults(path, value)


class MetaAnalysisModel(ParameterModel[MetaAnalysisData]):
    data_type = MetaAnalysisData
    data: MetaAnalysisData
    kind = "density"

    @cached_property
    def _studies(self) -> Studies:
        return Studies(*np.array([study.statistic for study in self.data.studies]).T)

    @cached_property
    def _likelihoods(self) -> dict[bytes, Likelihood]:
        return {}

    def likelihood_of(self, data: MetaAnalysisData) -> Likelihood:
        return self._likelihood_with(_NO_HETEROGENEITY)

    def likelihood_under(self, hypothesis: PriorCandidate) -> Likelihood:
        return self._likelihood_with(hypothesis.describe()["heterogeneity"])

    def _likelihood_with(self, heterogeneity: Prior) -> Likelihood:
        """Hypotheses that differ only in the effect share one likelihood."""
        key = dump_json(heterogeneity)
        if key not in self._likelihoods:
            likelihood = MeanEffect(self._studies, distribution_of(heterogeneity, HETEROGENEITY))
            self._likelihoods[key] = likelihood if likelihood.is_unimodal else Interpolated.of(likelihood)
        return self._likelihoods[key]

    def heterogeneity_under(self, hypothesis: MetaCandidate) -> PosteriorDistribution:
        """The posterior of τ, under a hypothesis with positive marginal likelihood."""
        prior, effect = distribution_of(hypothesis.heterogeneity, HETEROGENEITY), hypothesis.distribution
        weighted = []
        for part, log_weight in zip(effect.parts, effect.log_weights, strict=True):
            components = weighted_components(prior, of_heterogeneity(self._studies, part))
            weighted += [(each, float(log_weight) + log_mass) for each, log_mass in components]
        return PosteriorDistribution.normalised(weighted)

    @property
    def _unit(self) -> float:
        if self.data.measure is None:
            detail = (
                f"The default priors depend on it: add `measure` ({', '.join(MEASURE_UNITS)}). For another measure, "
                "give `hypotheses`, each with a `prior` and a `heterogeneity`."
            )
            raise InvalidRequestError(Fault(("data", "measure"), detail, code="required"))
        return MEASURE_UNITS[self.data.measure]

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if isinstance(test.scale, str):
            refuse("scale", "A meta-analysis has no named scales. Give a number, or leave it to `measure`.")
        scale = self._unit * math.sqrt(2) / 2 if test.scale is None else test.scale
        return CauchyPrior(location=null_value, scale=scale)

    def hypotheses_of(self, test: ParameterTest, *, is_checked: bool = False) -> Sequence[MetaCandidate]:
        kinds = {"fixed": _NO_HETEROGENEITY, "random": InverseGammaPrior(shape=1.0, scale=0.15 * self._unit)}
        pair = super().hypotheses_of(test, is_checked=is_checked)
        return [MetaCandidate.of(each, f"{each.name} {kind}", tau) for kind, tau in kinds.items() for each in pair]

    def default_comparisons(self) -> Sequence[Sides]:
        """The model-averaged test comes first, since a fixed-effect test can mistake heterogeneity for an effect."""
        return [
            Sides(numerator=["H1 fixed", "H1 random"], denominator=["H0 fixed", "H0 random"]),
            Sides(numerator=["H1 fixed"], denominator=["H0 fixed"]),
            Sides(numerator=["H1 random"], denominator=["H0 random"]),
            Sides(numerator=["H0 random", "H1 random"], denominator=["H0 fixed", "H1 fixed"]),
        ]

    @cached_property
    def _null(self) -> Prior:
        return self.hypotheses_of(self.test)[0].prior

    def phrase(self, hypotheses: Sequence[PriorCandidate]) -> str | None:
        return phrase_for(hypotheses, self._null, self.data.measure)

    def candidate(self, hypothesis: Any) -> MetaCandidate:
        heterogeneity = hypothesis.heterogeneity.completed_for(HETEROGENEITY)
        return MetaCandidate.of(super().candidate(hypothesis), hypothesis.name, heterogeneity)

    def inclusions(self, hypotheses: Sequence[PriorCandidate], *, are_default: bool) -> Sequence[Inclusion] | None:
        if not are_default:
            return None
        return [
            Inclusion("effect", np.array([False, True, False, True])),
            Inclusion("heterogeneity", np.array([False, False, True, True])),
        ]
