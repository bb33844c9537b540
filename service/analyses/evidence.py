"""Marginal likelihoods, Bayes factors and posterior odds."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from schemas import VERSION
from schemas.data.summary import ParameterSummary
from schemas.evidence import (
    STRENGTHS,
    Comparison,
    EvidenceAnswer,
    EvidenceRequest,
    ResolvedHypothesis,
    WeighedHypothesis,
)
from schemas.faults import Fault, InvalidRequestError
from schemas.hypotheses import Hypothesis
from service.analyses.comparison import (
    ALL_RULED_OUT,
    TOO_ILL_CONDITIONED,
    Verdict,
    judge,
    pairs_to_compare,
    summary_sentence,
)
from service.dispatch import handler_for, question_of
from service.handlers.handler import Question
from service.numerics.log_value import LogValue
from service.work import charge


class Weighing(NamedTuple):
    """How the hypotheses of a single request fared, with one value for each."""

    hypotheses: Sequence[Hypothesis]
    marginals: Sequence[LogValue]
    prior_probabilities: Sequence[float]
    posterior_probabilities: Sequence[float]


def normalised(weights: Sequence[float]) -> list[float]:
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def resolved(hypotheses: Sequence[Hypothesis]) -> list[ResolvedHypothesis]:
    probabilities = normalised([hypothesis.prior_weight for hypothesis in hypotheses])
    return [
        ResolvedHypothesis(name=hypothesis.name, prior=hypothesis.prior, prior_probability=probability)
        for hypothesis, probability in zip(hypotheses, probabilities, strict=True)
    ]


def sound_verdict(numerator: LogValue, denominator: LogValue) -> Verdict:
    verdict = judge(numerator, denominator)
    if not verdict.is_sound:
        raise InvalidRequestError(Fault(("hypotheses",), TOO_ILL_CONDITIONED))
    return verdict


def weigh(question: Question[Any]) -> Weighing:
    handler, hypotheses = handler_for(question.data), question.hypotheses
    charge(handler.seconds_for_a_row(question), "hypotheses", len(hypotheses), "hypotheses")
    values, errors = handler.log_marginals(question)
    marginals = list(map(LogValue, values.ravel().tolist(), errors.ravel().tolist()))
    # Probabilities rest on each hypothesis's Bayes factor against the best one.
    best = max(marginals)
    log_factors = [0.0 if each is best else sound_verdict(each, best).log_bayes_factor for each in marginals]
    if best.value == -math.inf:
        raise InvalidRequestError(Fault(("hypotheses",), ALL_RULED_OUT))
    weights = [hypothesis.prior_weight for hypothesis in hypotheses]
    log_shares = [factor + math.log(weight) for factor, weight in zip(log_factors, weights, strict=True)]
    largest = max(log_shares)
    posteriors = normalised([math.exp(share - largest) for share in log_shares])
    return Weighing(hypotheses, marginals, normalised(weights), posteriors)


def evidence(request: EvidenceRequest) -> EvidenceAnswer:
    data, question = request.data, question_of(request)
    pairs = pairs_to_compare(question.hypotheses, request.compare)
    weighing = weigh(question)
    return EvidenceAnswer(
        data=data,
        parameter=data.parameter.name if isinstance(data, ParameterSummary) else None,
        marginal_likelihood_kind=handler_for(data).kind(data),
        hypotheses=_weighed_hypotheses(weighing),
        comparisons=[_comparison(weighing, *pair) for pair in pairs],
        version=VERSION,
    )


def _exp(log: float) -> float:
    try:
        return math.exp(log)
    except OverflowError:
        return math.inf


def _weighed_hypotheses(weighing: Weighing) -> list[WeighedHypothesis]:
    return [
        WeighedHypothesis(
            name=hypothesis.name,
            prior=hypothesis.prior,
            prior_probability=before,
            posterior_probability=after,
            marginal_likelihood=_exp(float(value)),
            log_marginal_likelihood=float(value),
            numerical_error=float(error),
        )
        for hypothesis, (value, error), before, after in zip(*weighing, strict=True)
    ]


def _comparison(weighing: Weighing, numerator: int, denominator: int) -> Comparison:
    top, bottom = weighing.hypotheses[numerator], weighing.hypotheses[denominator]
    verdict = sound_verdict(weighing.marginals[numerator], weighing.marginals[denominator])
    log_factor, prior_odds = float(verdict.log_bayes_factor), top.prior_weight / bottom.prior_weight
    log_odds = log_factor + math.log(prior_odds)
    return Comparison(
        numerator=top.name,
        denominator=bottom.name,
        bayes_factor=_exp(log_factor),
        log_bayes_factor=log_factor,
        numerical_error=float(verdict.error),
        prior_odds=prior_odds,
        posterior_odds=_exp(log_odds),
        log_posterior_odds=log_odds,
        favors=(None, top.name, bottom.name)[verdict.direction],
        strength=None if math.isnan(log_factor) else STRENGTHS[verdict.strength],
        summary=summary_sentence(top.name, bottom.name, log_factor, int(verdict.direction)),
    )
