"""Marginal likelihoods, Bayes factors and posterior odds."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from schemas import VERSION
from schemas.data.summary import ParameterSummary
from schemas.evidence import STRENGTHS, Comparison, EvidenceAnswer, EvidenceRequest, WeighedHypothesis
from schemas.faults import Fault, InvalidRequestError
from schemas.hypotheses import Hypothesis
from service.analyses.comparison import (
    ALL_RULED_OUT,
    LARGEST_RELATIVE_ERROR,
    TOO_ILL_CONDITIONED,
    is_sound,
    judge,
    pairs_to_compare,
    summary_sentence,
)
from service.dispatch import handler_for, question_of
from service.handlers.handler import Question
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue
from service.work import charge


class Weighing(NamedTuple):
    """How the hypotheses of a single request fared, with one value for each."""

    hypotheses: Sequence[Hypothesis]
    marginals: LogValue
    weights: Floats
    posterior_probabilities: Floats


def weigh(question: Question[Any]) -> Weighing:
    handler, hypotheses = handler_for(question.data), question.hypotheses
    charge(handler.seconds_for_a_row(question), "hypotheses", len(hypotheses), "hypotheses")
    values, errors = handler.log_marginals(question)
    values, errors = values[:, 0], errors[:, 0]
    best = values.argmax()
    marginals = LogValue(values, errors)
    if not errors.max() <= LARGEST_RELATIVE_ERROR / 2:
        # Probabilities rest on each hypothesis's Bayes factor against the best one.
        sound = judge(marginals, LogValue(values[best], errors[best])).is_sound
        sound[best] = is_sound(marginals)[best]
        if not sound.all():
            raise InvalidRequestError(Fault(("hypotheses",), TOO_ILL_CONDITIONED))
    if values[best] == -math.inf:
        raise InvalidRequestError(Fault(("hypotheses",), ALL_RULED_OUT))
    weights = np.array([hypothesis.prior_weight for hypothesis in hypotheses])
    log_shares = (values - values[best]) + np.log(weights)
    shares = np.exp(log_shares - log_shares.max())
    return Weighing(hypotheses, marginals, weights, shares / shares.sum())


def evidence(request: EvidenceRequest) -> EvidenceAnswer:
    data, question = request.data, question_of(request)
    pairs = pairs_to_compare(question.hypotheses, request.compare)
    weighing = weigh(question)
    return EvidenceAnswer(
        data=data,
        parameter=data.parameter.name if isinstance(data, ParameterSummary) else None,
        marginal_likelihood_kind=handler_for(data).kind(data),
        hypotheses=_weighed_hypotheses(weighing),
        comparisons=_comparisons(weighing, pairs),
        version=VERSION,
    )


def _exp(log: float) -> float:
    try:
        return math.exp(log)
    except OverflowError:
        return math.inf


def _weighed_hypotheses(weighing: Weighing) -> list[WeighedHypothesis]:
    hypotheses, (values, errors), weights, posteriors = weighing
    columns = (weights / weights.sum(), posteriors, values, errors)
    return [
        WeighedHypothesis(
            name=hypothesis.name,
            prior=hypothesis.prior,
            prior_probability=before,
            posterior_probability=after,
            marginal_likelihood=_exp(value),
            log_marginal_likelihood=value,
            numerical_error=error,
        )
        for hypothesis, before, after, value, error in zip(hypotheses, *(c.tolist() for c in columns), strict=True)
    ]


def _comparisons(weighing: Weighing, pairs: Sequence[tuple[int, int]]) -> list[Comparison]:
    values, errors = weighing.marginals
    tops, bottoms = np.array(pairs).T
    verdicts = judge(LogValue(values[tops], errors[tops]), LogValue(values[bottoms], errors[bottoms]))
    if not verdicts.is_sound.all():
        raise InvalidRequestError(Fault(("hypotheses",), TOO_ILL_CONDITIONED))
    comparisons = []
    for pair, log_factor, error, _, direction, strength in zip(pairs, *(c.tolist() for c in verdicts), strict=True):
        top, bottom = (weighing.hypotheses[index] for index in pair)
        prior_odds = top.prior_weight / bottom.prior_weight
        log_odds = log_factor + math.log(prior_odds)
        comparisons.append(
            Comparison(
                numerator=top.name,
                denominator=bottom.name,
                bayes_factor=_exp(log_factor),
                log_bayes_factor=log_factor,
                numerical_error=error,
                prior_odds=prior_odds,
                posterior_odds=_exp(log_odds),
                log_posterior_odds=log_odds,
                favors=(None, top.name, bottom.name)[direction],
                strength=None if math.isnan(log_factor) else STRENGTHS[strength],
                summary=summary_sentence(top.name, bottom.name, log_factor, direction),
            )
        )
    return comparisons
