"""Inclusion Bayes factors: the models that have a term, against those that lack it."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from schemas.analyses.evidence import STRENGTHS, BiasModel, TermInclusion
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from service.analyses.weighing import Weighing, strength
from service.engines.verdict import Verdict, judge
from service.handlers.meta.meta_analysis import MetaAnalysisModel
from service.handlers.model import AveragedTerm, Inclusion
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue, log_sum, log_sum_exp
from service.reporting.numbers import ratio_text
from service.reporting.sentences import TOO_ILL_CONDITIONED


def term_inclusions(inclusions: Sequence[Inclusion], weighing: Weighing) -> list[TermInclusion]:
    prior, posterior = weighing.weights, weighing.probabilities[:, 0]
    log_joint = weighing.log_joint[:, 0]

    def log_factor(top: Flags, bottom: Flags) -> float:
        if not top.any() or not bottom.any():
            return np.nan
        first, second = (log_sum_exp(log_joint[side]) - np.log(prior[side].sum()) for side in (top, bottom))
        return float(first - second)

    def probability(weights: Floats, side: Flags) -> float:
        return float(weights[side].sum() / (weights[side].sum() + weights[~side].sum()))

    found = []
    for term, has_term, matched in inclusions:
        log_bayes_factor = log_factor(has_term, ~has_term)
        log_matched = log_bayes_factor if matched is None else log_factor(*matched)
        probabilities = probability(prior, has_term), probability(posterior, has_term)
        found.append(_inclusion(term, *probabilities, log_bayes_factor, log_matched))
    return found


def averaged_inclusions(terms: Sequence[AveragedTerm], weighing: Weighing) -> list[TermInclusion]:
    found, log_weights = [], np.log(weighing.weights / weighing.weights.sum())[:, None]
    for term, prior, (values, errors) in terms:
        sides = (LogValue(*side) for side in np.transpose(log_sum(LogValue(values + log_weights, errors))).tolist())
        verdict = judge(next(sides), next(sides), weighing.question.model.allowed_error)
        if not verdict.is_sound:
            raise InvalidRequestError(Fault(("data",), f"For {quoted(term)}: {TOO_ILL_CONDITIONED}"))
        log_factor = float(verdict.log_bayes_factor)
        posterior = float(special.expit(log_factor + special.logit(prior)))
        found.append(_inclusion(term, prior, posterior, log_factor, log_factor))
    return found


def bias_models(weighing: Weighing) -> list[BiasModel] | None:
    model, hypotheses = weighing.question.model, weighing.question.hypotheses
    if not isinstance(model, MetaAnalysisModel) or not model.data.publication_bias:
        return None
    syntheses = [model.synthesis(each) for each in hypotheses]
    log_joint = np.hstack([each.by_bias_model.value for each in syntheses]) + np.log(weighing.weights)
    posteriors = special.softmax(log_sum_exp(log_joint, axis=1)).tolist()
    return [
        BiasModel(name=name, prior_probability=prior, posterior_probability=posterior)
        for (name, prior), posterior in zip(syntheses[0].bias_weights.items(), posteriors, strict=True)
    ]


def _inclusion(term: str, prior: float, posterior: float, log_factor: float, log_matched: float) -> TermInclusion:
    return TermInclusion(
        term=term,
        prior_probability=prior,
        posterior_probability=posterior,
        bayes_factor=float(np.exp(log_factor)),
        log_bayes_factor=log_factor,
        bayes_factor_text=ratio_text(log_factor),
        matched_bayes_factor=float(np.exp(log_matched)),
        matched_log_bayes_factor=log_matched,
        matched_bayes_factor_text=ratio_text(log_matched),
        matched_strength=_strength(log_matched),
    )


def _strength(log_factor: float) -> str | None:
    if np.isnan(log_factor):
        return None
    return STRENGTHS[strength(Verdict(log_factor, error=0.0, is_sound=True, direction=int(np.sign(log_factor))))]
