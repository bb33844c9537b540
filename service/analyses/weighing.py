"""Posterior probabilities and Bayes factors of a question's hypotheses, for one data set or many."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from schemas.analyses.evidence import STRENGTH_THRESHOLDS, ResolvedHypothesis
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json
from service.dispatch import Comparison, Question, Side
from service.engines.verdict import Verdict, judge
from service.handlers.model import Candidate, Model
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, log_sum
from service.reporting.hypotheses import claims_in_words
from service.reporting.sentences import ALL_RULED_OUT, TOO_ILL_CONDITIONED

MAX_REPORTED = 256
_COST_OF_A_HYPOTHESIS = 2000


class Weighing:
    """Arrays have shape (hypotheses, data sets)."""

    def __init__(self, question: Question[Any], marginals: LogValue | None = None) -> None:
        """`marginals` replaces the model's own, as for other data or priors."""
        spend(CALL + _COST_OF_A_HYPOTHESIS * len(question.hypotheses))
        self.question = question
        self.marginals = marginals or question.model.log_marginals(question.hypotheses)
        self.weights = np.array([each.weight for each in question.hypotheses])

    @cached_property
    def _best(self) -> Floats:
        return self.marginals.value.max(axis=0)

    @cached_property
    def log_joint(self) -> Floats:
        """The logs of the posterior probabilities, up to a constant."""
        return (self.marginals.value - self._best) + np.log(self.weights)[:, None]

    @cached_property
    def probabilities(self) -> Floats:
        # Prior weights are within 1e±100 and the largest likelihood is scaled to 1, so nothing that matters underflows.
        shares = np.exp(self.log_joint - self.log_joint.max(axis=0))
        return shares / shares.sum(axis=0)

    @cached_property
    def is_sound(self) -> Flags:
        """For each data set, whether every Bayes factor against the best hypothesis is accurate enough."""
        values, errors = self.marginals
        if len(values) == 2:
            return self._judge(self._marginal_at(1), self._marginal_at(0)).is_sound
        best = values.argmax(axis=0), np.arange(values.shape[1])
        against_best = self._judge(self.marginals, LogValue(values[best], errors[best])).is_sound
        against_best[best] = True
        return against_best.all(axis=0)

    @property
    def all_ruled_out(self) -> Flags:
        return self._best == -np.inf

    def _judge(self, numerator: LogValue, denominator: LogValue) -> Verdict:
        return judge(numerator, denominator, self.question.model.allowed_error)

    def _marginal_at(self, index: int) -> LogValue:
        """One hypothesis's log marginal. For one data set it is a float, which is far quicker than an array."""
        values, errors = self.marginals
        if values.shape[1] == 1:
            return LogValue(values.item(index), errors.item(index))
        return LogValue(values[index], errors[index])

    def weight(self, side: Side) -> float:
        return math.fsum(self.question.hypotheses[at].weight for at in side.members)

    def probability(self, side: Side) -> Floats:
        return np.minimum(self.probabilities[list(side.members)].sum(axis=0), 1)

    def marginal(self, side: Side) -> LogValue:
        if len(side.members) == 1:
            return self._marginal_at(side.members[0])
        values, errors = (each[list(side.members)] for each in self.marginals)
        total = log_sum(LogValue(values + np.log(self.weights[list(side.members), None] / self.weight(side)), errors))
        return LogValue(total.value.item(), total.error.item()) if values.shape[1] == 1 else total

    def verdict(self, comparison: Comparison) -> Verdict:
        """Its fields are floats for one data set, and arrays for more."""
        return self._judge(self.marginal(comparison.numerator), self.marginal(comparison.denominator))

    def row_verdicts(self, comparison: Comparison) -> tuple[Verdict, dict[str, Flags]]:
        """The verdict as arrays, and for each reason for failure, the data sets that it applies to."""
        verdict = Verdict(*map(np.atleast_1d, self.verdict(comparison)))
        is_sound = verdict.is_sound & self.is_sound
        return verdict, {TOO_ILL_CONDITIONED: ~is_sound, ALL_RULED_OUT: is_sound & self.all_ruled_out}

    def most_probable(self) -> Comparison:
        """The most probable hypothesis other than the first, against the first, in the last data set."""
        return self.question.against_first(1 + int(self.log_joint[1:, -1].argmax()))


def weigh_one(question: Question[Any]) -> Weighing:
    """The weighing of a single request, which is refused if it has no sound result."""
    weighing = Weighing(question)
    if not weighing.is_sound:
        raise InvalidRequestError(Fault(("hypotheses",), TOO_ILL_CONDITIONED))
    if weighing.all_ruled_out[0]:
        raise InvalidRequestError(Fault(("hypotheses",), ALL_RULED_OUT))
    return weighing


def comparison_to_follow(question: Question[Any]) -> Comparison:
    """The first comparison. Among many models, if the request names none, the best against the null."""
    if question.comparisons or not question.model.selects_terms or len(question.hypotheses) == 2:
        return question.first_comparison
    return weigh_one(question).most_probable()


def strength(verdict: Verdict) -> Indices:
    """An index into `STRENGTHS`."""
    return sum(verdict.reaches(threshold) * 1 for threshold in STRENGTH_THRESHOLDS)


def described(hypothesis: Candidate, model: Model[Any], *, with_prior: bool = True) -> Json:
    claims = hypothesis.describe() if with_prior else {"description": "a prior that differs from row to row"}
    description = claims.get("description") or claims_in_words(claims, model.data, model.test, model.common_terms)
    return {"name": hypothesis.name, "description": description, **claims}


def resolved(
    question: Question[Any], compared: Sequence[int] = (), *, for_rows: bool = False
) -> list[ResolvedHypothesis]:
    """The hypotheses as an answer lists them. Past `MAX_REPORTED`, only the first and the compared ones."""
    hypotheses, with_prior = question.hypotheses, not (for_rows and question.model.priors_follow_data)
    total = math.fsum(each.weight for each in hypotheses)
    kept = range(len(hypotheses)) if len(hypotheses) <= MAX_REPORTED else sorted({0, *compared})
    return [
        ResolvedHypothesis(
            **described(hypotheses[at], question.model, with_prior=with_prior),
            prior_probability=hypotheses[at].weight / total,
        )
        for at in kept
    ]
