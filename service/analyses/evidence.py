"""Marginal likelihoods, Bayes factors and posterior odds."""

import math
from collections.abc import Sequence

import numpy as np

from schemas import VERSION
from schemas.analyses import evidence as wire
from schemas.analyses.evidence import STRENGTHS, EvidenceAnswer, EvidenceRequest, WeighedHypothesis
from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.inclusion import averaged_inclusions, bias_models, term_inclusions
from service.analyses.weighing import MAX_REPORTED, Weighing, described, strength, weigh_one
from service.dispatch import Comparison, resolve
from service.reporting.numbers import ratio_text
from service.reporting.sentences import TOO_ILL_CONDITIONED, comparison_sentence, selection_sentence, with_kind_of_test


def evidence(request: EvidenceRequest) -> EvidenceAnswer:
    question = resolve(request)
    model, hypotheses, weighing = question.model, question.hypotheses, weigh_one(question)
    kept = _kept(weighing)
    asked = question.comparisons or [question.against_first(index) for index in kept[1:]]
    comparisons = [_comparison(weighing, each) for each in asked]
    leading, summary = 0, comparisons[0].summary
    if len(hypotheses) > 2 and not question.comparisons:
        leading = asked.index(weighing.most_probable())
        best, found = hypotheses[int(weighing.log_joint.argmax())].name, comparisons[leading]
        direction = int(weighing.verdict(asked[leading]).direction)
        noun = "models" if model.selects_terms else "hypotheses"
        summary = selection_sentence(
            best, f"{len(hypotheses):,} {noun}", asked[leading].names, found.log_bayes_factor, direction
        )
    inclusions = model.inclusions(hypotheses, are_default=question.is_shorthand)
    terms = term_inclusions(inclusions, weighing) if inclusions else []
    terms += averaged_inclusions(averaged, weighing) if (averaged := model.averaged_terms(hypotheses)) else []
    return EvidenceAnswer(
        summary=summary,
        read_as=model.data.read_as,
        comparison=asked[leading].names,
        data=model.data,
        given=model.given,
        test=model.settings,
        parameter=model.parameter and model.parameter.name,
        marginal_likelihood_kind=model.kind,
        hypotheses=_weighed_hypotheses(weighing, kept),
        comparisons=comparisons,
        inclusion=None if inclusions is None else terms,
        bias_models=bias_models(weighing),
        models_considered=len(hypotheses) if model.selects_terms else None,
        version=VERSION,
    )


def _kept(weighing: Weighing) -> Sequence[int]:
    """The positions of the hypotheses to report: the first, the most probable, and those compared."""
    if len(weighing.weights) <= MAX_REPORTED:
        return range(len(weighing.weights))
    # Ranked on the log scale, since most probabilities may have underflowed.
    likeliest = 1 + np.argsort(-weighing.log_joint[1:, 0], kind="stable")[: MAX_REPORTED - 1]
    return sorted({0, *likeliest.tolist(), *(at for each in weighing.question.comparisons for at in each.members)})


def _exp(log: float) -> float:
    try:
        return math.exp(log)
    except OverflowError:
        return math.inf


def _weighed_hypotheses(weighing: Weighing, kept: Sequence[int]) -> list[WeighedHypothesis]:
    hypotheses, (values, errors) = weighing.question.hypotheses, weighing.marginals
    total = math.fsum(weighing.weights.tolist())
    return [
        WeighedHypothesis(
            **described(hypotheses[at], weighing.question.model),
            prior_probability=hypotheses[at].weight / total,
            posterior_probability=weighing.probabilities.item(at),
            marginal_likelihood=_exp(values.item(at)),
            log_marginal_likelihood=values.item(at),
            numerical_error=errors.item(at),
        )
        for at in kept
    ]


def _comparison(weighing: Weighing, comparison: Comparison) -> wire.Comparison:
    (top, bottom), verdict = comparison, weighing.verdict(comparison)
    if not verdict.is_sound:
        raise InvalidRequestError(Fault(("hypotheses",), TOO_ILL_CONDITIONED))
    log_factor, prior_odds = float(verdict.log_bayes_factor), weighing.weight(top) / weighing.weight(bottom)
    log_odds, direction = log_factor + math.log(prior_odds), int(verdict.direction)
    question, summary = weighing.question, comparison_sentence(comparison.names, log_factor, direction)
    if question.is_shorthand and len(question.hypotheses) == 2:
        summary = with_kind_of_test(summary, question.model.test)
    return wire.Comparison(
        numerator=top.name,
        denominator=bottom.name,
        bayes_factor=_exp(log_factor),
        log_bayes_factor=log_factor,
        numerical_error=float(verdict.error),
        prior_odds=prior_odds,
        posterior_odds=_exp(log_odds),
        log_posterior_odds=log_odds,
        favors=comparison.favored(direction),
        strength=None if math.isnan(log_factor) else STRENGTHS[strength(verdict)],
        bayes_factor_text=ratio_text(log_factor),
        summary=summary,
    )
