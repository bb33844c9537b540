"""The posteriors of a meta-analysis's mean effect, heterogeneity and moderators, with each study's own interval."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import special

from schemas.analyses.effects import EffectEstimate, Estimate, Ratio
from schemas.analyses.posterior import (
    EvidenceRatio,
    Heterogeneity,
    PosteriorAnswer,
    PosteriorRequest,
    PosteriorSummary,
    PredictionInterval,
    StudyInterval,
)
from schemas.data.meta.meta_analysis import HETEROGENEITY
from schemas.priors import MixturePrior, PointPrior
from service.analyses.posterior.parameter import describe_weighed, require_resolved, summaries
from service.analyses.weighing import Weighing, weigh_one
from service.dispatch import Question
from service.engines.meta.mixtures import Normals
from service.engines.univariate.posterior import PosteriorDistribution
from service.handlers.meta.meta_analysis import MetaAnalysisModel, MetaCandidate, is_zero
from service.handlers.priors import distribution_of
from service.priors.distribution import Density
from service.reporting.meta import posterior_summary

_NONE = PosteriorSummary(mean=0.0, sd=0.0, median=0.0, interval=(0.0, 0.0))
_NEGLIGIBLE = 25.0
"""A hypothesis with less than e^−25 of the probability moves no quantile."""

_Weighted = Sequence[tuple[MetaCandidate, float]]
"""Hypotheses, each with the log of its posterior probability, up to a constant."""


def describe(question: Question[MetaAnalysisModel], request: PosteriorRequest) -> PosteriorAnswer:
    model, weighing, level = question.model, weigh_one(question), request.level
    answer = describe_weighed(question, request, weighing)
    weighted = list(zip(question.hypotheses, weighing.log_joint.ravel().tolist(), strict=True))
    varying = [(each, log_share) for each, log_share in weighted if log_share > -math.inf]
    varying = [(each, log_share) for each, log_share in varying if not is_zero(each.heterogeneity)]
    own, overall = _heterogeneities(model, varying, request) if varying else ({}, _NONE)
    posteriors = [
        found.replace(heterogeneity=_NONE if is_zero(each.heterogeneity) else own.get(each.name))
        for each, found in zip(question.hypotheses, answer.posteriors, strict=True)
    ]
    if request.at and not model.is_plain:
        posteriors = [each.replace(at=_ratios(weighing, at, request.at)) for at, each in enumerate(posteriors)]
    probability = min(sum(each.probability for each in posteriors if each.name in own), 1.0)
    heterogeneity = Heterogeneity(**vars(overall), probability=float(probability))
    with_effect = _with_effect(question, weighted)
    answer = answer.replace(
        posteriors=posteriors,
        heterogeneity=heterogeneity,
        studies=_studies(model, level),
        measure=model.data.measure,
        effect=_effect(model, with_effect, request) if with_effect else None,
        condition=_condition(question) if with_effect else None,
        prediction=_prediction(model, with_effect, request) if with_effect else None,
        moderators=list(_moderators(model, question.hypotheses, request)) or None,
        publication_bias=model.data.publication_bias,
    )
    return answer.replace(summary=posterior_summary(answer))


def _ratios(weighing: Weighing, index: int, values: Sequence[float]) -> list[EvidenceRatio]:
    """Each is a marginal likelihood of its own, since a value may lie far from the posterior's bulk."""
    model, hypothesis = weighing.question.model, weighing.question.hypotheses[index]
    points = hypothesis.with_prior(PointPrior(value=0.0)).with_parameter("value", np.array(values))
    logs = model.log_marginal(points).value - weighing.marginals.value.item(index)
    return [
        EvidenceRatio(value=value, evidence_ratio=float(np.exp(log)), log_evidence_ratio=log)
        for value, log in zip(values, logs.tolist(), strict=True)
    ]


def _heterogeneities(
    model: MetaAnalysisModel, weighted: _Weighted, request: PosteriorRequest
) -> tuple[dict[str, PosteriorSummary], PosteriorSummary]:
    """τ under each hypothesis, by name, and averaged over them."""
    own: dict[str, dict[str, Any]] = {}
    if model.is_plain:
        parts = []
        for hypothesis, log_share in weighted:
            tau = model.heterogeneity_under(hypothesis)
            require_resolved(tau, hypothesis.name)
            own[hypothesis.name] = summaries(tau, request)
            parts += [(part, log_weight + log_share) for part, log_weight in tau.weighted()]
        overall = summaries(PosteriorDistribution.normalised(parts), request)
    else:
        taus = [(model.synthesis(each).heterogeneity(), log_share) for each, log_share in weighted]
        for (hypothesis, _), (found, _) in zip(weighted, taus, strict=True):
            own[hypothesis.name] = _heterogeneity(model, found, [hypothesis], request)
        overall = _heterogeneity(model, Normals.pooled(taus), [each for each, _ in weighted], request)
    return {name: PosteriorSummary(**each) for name, each in own.items()}, PosteriorSummary(**overall)


def _heterogeneity(
    model: MetaAnalysisModel, tau: Normals, hypotheses: Sequence[MetaCandidate], request: PosteriorRequest
) -> dict[str, Any]:
    """For large τ each study's density falls as 1/τ, and a tail τ^−k has the moments of order below k − 1."""
    parts = [part for each in hypotheses for part in distribution_of(each.heterogeneity, HETEROGENEITY).parts]
    unbounded = [part for part in parts if isinstance(part, Density) and part.intervals[-1][1] == math.inf]
    power = min((part.family.tail_power for part in unbounded), default=math.inf) + len(model.data.used)
    return _summaries(tau, request) | {name: math.nan for name, least in (("mean", 2), ("sd", 3)) if power <= least}


def _summaries(posterior: Normals, request: PosteriorRequest) -> dict[str, Any]:
    (mean, sd), (lower, median, upper) = posterior.mean_and_sd(), posterior.quantiles(request.probabilities)
    return {"mean": mean, "sd": sd, "median": median, "interval": (lower, upper)}


def _ratio(model: MetaAnalysisModel, fields: dict[str, Any]) -> Ratio | None:
    if not model.parameter.is_log_ratio:
        return None
    return Ratio(median=float(np.exp(fields["median"])), interval=np.exp(fields["interval"]).tolist())


def _with_effect(question: Question[MetaAnalysisModel], weighted: _Weighted) -> _Weighted:
    """The default alternatives; or else the request's own hypotheses, without the point masses of their priors on μ."""
    if question.is_shorthand:
        return _not_negligible([(each, log_share) for each, log_share in weighted if each.name.startswith("H1")])
    found, log_marginal = [], question.model.log_marginal
    for hypothesis, log_share in weighted:
        if isinstance(prior := hypothesis.prior, MixturePrior):
            total = math.fsum(part.weight for part in prior.components)
            for part in (part for part in prior.components if not isinstance(part.prior, PointPrior)):
                alone = hypothesis.with_prior(part.prior)
                log_ratio = log_marginal(alone).minus(log_marginal(hypothesis)).value.item()
                found.append((alone, log_share + math.log(part.weight / total) + log_ratio))
        elif not isinstance(prior, PointPrior):
            found.append((hypothesis, log_share))
    return _not_negligible(found)


def _condition(question: Question[MetaAnalysisModel]) -> str:
    """The hypotheses of `_with_effect`, in words."""
    if question.is_shorthand:
        return f"given {question.model.phrase([each for each in question.hypotheses if each.name.startswith('H1')])}"
    first, *others = (each for each in question.hypotheses if not isinstance(each.prior, PointPrior))
    if others or isinstance(first.prior, MixturePrior):
        return "averaged over the continuous priors on the effect"
    return f"under {first.name}"


def _not_negligible(weighted: _Weighted) -> _Weighted:
    least = max((log_share for _, log_share in weighted), default=0.0) - _NEGLIGIBLE
    return [(each, log_share) for each, log_share in weighted if log_share >= least > -math.inf]


def _effect(model: MetaAnalysisModel, weighted: _Weighted, request: PosteriorRequest) -> Estimate:
    effect = PosteriorDistribution.normalised(
        (part, log_weight + log_share)
        for each, log_share in weighted
        for part, log_weight in PosteriorDistribution.of(each.distribution, model.likelihood_under(each)).weighted()
    )
    fields, positive = summaries(effect, request), float(np.clip(1 - effect.cdf(np.zeros(1))[0], 0, 1))
    return Estimate(**fields, probability_positive=positive, ratio=_ratio(model, fields))


def _prediction(model: MetaAnalysisModel, weighted: _Weighted, request: PosteriorRequest) -> PredictionInterval:
    pooled = Normals.pooled([(model.synthesis(each).prediction(), log_share) for each, log_share in weighted])
    lower, median, upper = pooled.quantiles(request.probabilities)
    fields = {"median": median, "interval": (lower, upper)}
    return PredictionInterval(median=median, interval=(lower, upper), ratio=_ratio(model, fields))


def _moderators(
    model: MetaAnalysisModel, hypotheses: Sequence[MetaCandidate], request: PosteriorRequest
) -> Iterator[EffectEstimate]:
    for at, term in enumerate(model.moderators.terms):
        (levels, weights), shares = model.moderators.effects(term), []
        for each in hypotheses:
            shares.append((each, math.log(each.weight) + model.synthesis(each).by_moderator(at).value[0]))
        found = [(model.synthesis(each).contrasts(at, weights), share) for each, share in _not_negligible(shares)]
        for row, level in enumerate(levels):
            effect = Normals.pooled([(contrasts[row], share) for contrasts, share in found])
            fields = _summaries(effect, request)
            fields["probability_positive"] = effect.probability_positive()
            yield EffectEstimate(term=term.name, level=level, **fields, ratio=_ratio(model, fields))


def _studies(model: MetaAnalysisModel, level: float) -> list[StudyInterval]:
    score, rows = -float(special.ndtri((1 - level) / 2)), []
    for row, study in zip(model.data.used_rows, model.data.used, strict=True):
        (estimate, se), label = study.statistic, study.label or f"Study {row + 1}"
        interval = estimate - score * se, estimate + score * se
        rows.append(StudyInterval(label=label, estimate=estimate, se=se, interval=interval, cluster=study.cluster))
    return rows
