import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from schemas.data.meta.effect_sizes import MEASURE_UNITS, MEASURES
from schemas.data.meta.meta_analysis import HETEROGENEITY, MetaAnalysisData
from schemas.data.summary import ParameterSummary, Summary
from schemas.hypotheses import MetaTest, ParameterTest, Sides
from schemas.priors import CauchyPrior, ContinuousPrior, InverseGammaPrior, PointPrior, Prior
from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json, range_faults, raw_scale
from service.engines.frame import Frame, Term
from service.engines.meta.bias import BiasModels
from service.engines.meta.regression import MetaRegression
from service.engines.meta.review import Review
from service.engines.meta.synthesis import Synthesis
from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.random_effects import MeanEffect, Studies, of_heterogeneity
from service.engines.univariate.posterior import PosteriorDistribution, weighted_components
from service.frames.moderators import moderator_frame
from service.handlers.meta.interpolation import interpolated
from service.handlers.meta.moderators import Moderators
from service.handlers.meta.phrases import phrase_for
from service.handlers.model import AveragedTerm, Inclusion, Sensitivity, Variation, refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.priors import PriorCandidate, distribution_of, varied_prior_faults
from service.numerics.arrays import Floats, Indices
from service.numerics.log_value import LogValue, log_sum, stacked

_NO_HETEROGENEITY = PointPrior(value=0.0)
_TAU = "heterogeneity/"
_ALLOWED_ERROR = 1.5e-2
"""For the conservative estimate of a Bayes factor's error, which adds those of its two marginal likelihoods."""
_RELATIVE_ERROR = 1e-6
"""A sampling error this small beside its log does not matter, and may be only rounding."""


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
    """Each hypothesis is itself an average over the sets of moderators and the models of publication bias."""

    data_type = MetaAnalysisData
    test: MetaTest
    data: MetaAnalysisData
    kind = "density"

    def __init__(self, data: ParameterSummary, test: ParameterTest, given: Summary | None = None) -> None:
        super().__init__(data, test, given)
        self._syntheses: dict[int, tuple[PriorCandidate, Synthesis]] = {}
        self.is_plain = not (self.data.moderators or self.data.publication_bias) and self._clusters is None
        """Whether μ and τ are the only parameters. Nested quadrature then gives all the digits of a double."""
        if not self.is_plain:
            self.allowed_error = _ALLOWED_ERROR

    @property
    def _clusters(self) -> Indices | None:
        """None also where no two estimates share a cluster, since ρ then drops out."""
        codes = self.data.cluster_codes
        return None if codes is None or codes.max() + 1 == len(codes) else codes

    @cached_property
    def moderators(self) -> Moderators:
        if not self.data.moderators:
            return Moderators((), Frame(len(self.data.used), {}), 0.0)
        terms = [Term((name,)) for name in self.data.moderators]
        return Moderators(terms, moderator_frame(self.data), self.test.moderator_scale or self._unit / 2)

    @cached_property
    def _engines(self) -> tuple[MetaRegression, BiasModels | None]:
        data, moderators = self.data, self.moderators
        review = Review(data.estimates, data.standard_errors, moderators.columns, moderators.sets, self._clusters)
        side = 1 if data.publication_bias == "positive" else -1
        return MetaRegression(review), BiasModels(review, side, self._unit) if data.publication_bias else None

    def synthesis(self, hypothesis: PriorCandidate) -> Synthesis:
        # A prior that holds arrays has no hash. Keeping the hypothesis stops its id from being reused.
        if id(hypothesis) not in self._syntheses:
            tau = distribution_of(_heterogeneity_of(hypothesis), HETEROGENEITY)
            self._syntheses[id(hypothesis)] = hypothesis, Synthesis(*self._engines, hypothesis.distribution, tau)
        return self._syntheses[id(hypothesis)][1]

    def log_marginal(self, hypothesis: PriorCandidate) -> LogValue:
        if self.is_plain:
            return super().log_marginal(hypothesis)
        synthesis = self.synthesis(hypothesis)
        if self.data.publication_bias:
            _check_converged(log_sum(LogValue(*(each[1:] for each in synthesis.by_bias_model))))
        return synthesis.log_marginal

    @cached_property
    def _studies(self) -> Studies:
        return Studies(self.data.estimates, self.data.standard_errors)

    @cached_property
    def _likelihoods(self) -> dict[bytes, Likelihood]:
        return {}

    def likelihood_of(self, data: MetaAnalysisData) -> Likelihood:
        return self._likelihood_with(_NO_HETEROGENEITY)

    def likelihood_under(self, hypothesis: PriorCandidate) -> Likelihood:
        if self.is_plain:
            return self._likelihood_with(_heterogeneity_of(hypothesis))
        return self.synthesis(hypothesis).likelihood

    def _likelihood_with(self, heterogeneity: Prior) -> Likelihood:
        """Hypotheses that differ only in the effect share one likelihood."""
        key = dump_json(heterogeneity)
        if key not in self._likelihoods:
            likelihood = MeanEffect(self._studies, distribution_of(heterogeneity, HETEROGENEITY))
            self._likelihoods[key] = likelihood if likelihood.is_unimodal else Interpolated.of(likelihood)
        return self._likelihoods[key]

    def heterogeneity_under(self, hypothesis: MetaCandidate) -> PosteriorDistribution:
        """The posterior of τ, in a plain meta-analysis, under a hypothesis with positive marginal likelihood."""
        prior, effect = distribution_of(hypothesis.heterogeneity, HETEROGENEITY), hypothesis.distribution
        weighted = []
        for part, log_weight in zip(effect.parts, effect.log_weights, strict=True):
            components = weighted_components(prior, of_heterogeneity(self._studies, part))
            weighted += [(each, float(log_weight) + log_mass) for each, log_mass in components]
        return PosteriorDistribution.normalised(weighted)

    @cached_property
    def _unit(self) -> float:
        if (unit := self.data.unit(self.test)) is not None:
            return unit
        if self.data.measure is not None:
            detail = "The default priors need the outcome's standard deviation. Give a typical one, as `unit`."
            raise InvalidRequestError(Fault(("test", "unit"), detail, code="required"))
        detail = (
            f"The default priors depend on it: add `measure` ({', '.join(MEASURES)}). For another measure, give the "
            "size of one standard deviation as `test.unit`"
        )
        is_needed = self.data.publication_bias or (self.data.moderators and self.test.moderator_scale is None)
        detail += "." if is_needed else ", or give `hypotheses`, each with a `prior` and a `heterogeneity`."
        raise InvalidRequestError(Fault(("data", "measure"), detail, code="required"))

    @property
    def settings(self) -> MetaTest | None:
        scale = self.moderators.scale if self.moderators.terms else None
        unit = None if self.data.measure in MEASURE_UNITS else self.data.unit(self.test)
        return MetaTest(unit=unit, moderator_scale=scale) if unit or scale else None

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
        """Among the request's own hypotheses, a parameter gets one if the hypotheses that fix it at 0 and those that
        do not give the same weights to the same priors on the other parameter."""
        if are_default:
            return [
                Inclusion("effect", np.array([False, True, False, True])),
                Inclusion("heterogeneity", np.array([False, False, True, True])),
            ]
        if self.is_plain:
            return None
        effects, taus = zip(*((each.prior, _heterogeneity_of(each)) for each in hypotheses), strict=True)
        weights, found = np.array([each.weight for each in hypotheses]), []
        for term, own, other in (("effect", effects, taus), ("heterogeneity", taus, effects)):
            has_term = np.array([not is_zero(each) for each in own])
            kinds = np.unique([dump_json(each) for each in other], return_inverse=True)[1]
            with_term, without = (np.bincount(kinds, weights * side) for side in (has_term, ~has_term))
            if np.allclose(with_term / with_term.sum(), without / without.sum()):  # false for NaN, at an empty side
                found.append(Inclusion(term, has_term))
        return found if found or self.moderators.terms or self.data.publication_bias else None

    def averaged_terms(self, hypotheses: Sequence[PriorCandidate]) -> Sequence[AveragedTerm]:
        if self.is_plain:
            return ()
        found, syntheses = [], [self.synthesis(each) for each in hypotheses]
        if self.data.publication_bias:
            found.append(AveragedTerm("publication_bias", 0.5, stacked([each.by_bias for each in syntheses])))
        for at, term in enumerate(self.moderators.terms):
            marginals = stacked([each.by_moderator(at) for each in syntheses])
            if self.data.publication_bias:
                _check_converged(marginals)
            found.append(AveragedTerm(term.name, 0.5, marginals))
        return found

    def sensitivity(self, hypotheses: Sequence[PriorCandidate], variation: Variation) -> Sensitivity:
        if variation.field == "moderator_scale":
            return interpolated(self._over_moderator_scale(hypotheses))
        found = super().sensitivity(hypotheses, variation)
        return found if self.is_plain else interpolated(found)

    def _over_moderator_scale(self, hypotheses: Sequence[PriorCandidate]) -> Sensitivity:
        if not self.moderators.terms:
            raise InvalidRequestError(Fault(("vary", "field"), "There are no `moderators`. Vary another field."))

        def log_marginals(scales: Floats) -> LogValue:
            tests = (MetaTest(unit=self.test.unit, moderator_scale=scale) for scale in scales.tolist())
            found = [type(self)(self.data, each).log_marginals(hypotheses) for each in tests]
            return LogValue(*np.concatenate(found, axis=2))

        return Sensitivity(
            "moderator_scale", self.moderators.scale, log_marginals, lambda scale: range_faults(raw_scale(), scale)
        )


def is_zero(prior: Prior) -> bool:
    return isinstance(prior, PointPrior) and prior.value == 0


def _check_converged(sampled: LogValue) -> None:
    """Even a large log is refused, since a sample that has missed some mass understates its own error."""
    if (sampled.error > np.maximum(_ALLOWED_ERROR / 2, _RELATIVE_ERROR * abs(sampled.value))).any():
        detail = (
            "The sampling of the bias models did not converge. Use fewer `moderators` or levels, check for a study "
            "whose estimate or standard error is far from the rest, or leave out `publication_bias`."
        )
        raise InvalidRequestError(Fault(("data", "publication_bias"), detail, code="not_computable"))


def _heterogeneity_of(hypothesis: PriorCandidate) -> Prior:
    assert isinstance(hypothesis, MetaCandidate)
    return hypothesis.heterogeneity
