"""What each hypothesis predicts, and the evidence that each outcome would give."""

from typing import Any

import numpy as np

from schemas import VERSION
from schemas.analyses.predictions import (
    MAX_OUTCOMES,
    ObservedOutcome,
    Prediction,
    Predictions,
    PredictionsAnswer,
    PredictionsRequest,
)
from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.count_interpolation import interpolate_counts
from service.analyses.outcomes import Outcomes
from service.analyses.weighing import Weighing, resolved
from service.dispatch import Question, resolve
from service.engines.univariate.marginal import log_marginal_of_part
from service.engines.univariate.posterior import PosteriorDistribution
from service.engines.univariate.sampling.base import Sampling
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue, log_sum_of, stacked
from service.numerics.points import Points
from service.priors.distribution import Atom, Distribution, Part
from service.reporting.plan_sentences import predictions_sentence
from service.reporting.sentences import TOO_ILL_CONDITIONED

_PRIOR_TAIL = 1e-4
"""The probability in each tail of a prior that the default grid of a continuous outcome need not cover."""
_MAX_GRID_POINTS = 1000


def predictions(request: PredictionsRequest) -> PredictionsAnswer:
    question: Question[ParameterModel[Any]] = resolve(request)
    comparison, unit = question.first_comparison, request.unit
    priors, outcomes = (
        [each.distribution for each in question.hypotheses],
        Outcomes(question.model.sampling(request.study)),
    )
    is_count = outcomes.sampling.is_count
    shown = (
        _default_outcomes(request, outcomes, priors) / unit if request.outcomes is None else np.array(request.outcomes)
    )
    count = len(shown)
    every = shown if request.observed is None else np.append(shown, request.observed)
    values, _ = marginals = (
        _of_counts(outcomes.sampling, priors, every)
        if is_count
        else outcomes.log_predictive(priors, Points.at(every * unit))
    )
    verdict, _ = Weighing(question, marginals).row_verdicts(comparison)
    if not verdict.is_sound.all():
        raise InvalidRequestError(Fault(("outcomes",), f"{TOO_ILL_CONDITIONED} Or give nearer `outcomes`."))
    heights, factors = np.exp(values) * unit, verdict.log_bayes_factor
    observed = None
    if request.observed is not None:
        observed = ObservedOutcome(outcome=request.observed, values=heights[:, -1], log_bayes_factor=float(factors[-1]))
    found = Predictions(
        statistic=request.statistic or request.study.statistic,
        kind="probability" if is_count else "density",
        outcomes=shown.astype(int) if is_count else shown,
        hypotheses=[
            Prediction(name=hypothesis.name, values=row[:count])
            for hypothesis, row in zip(question.hypotheses, heights, strict=True)
        ],
        log_bayes_factors=factors[:count],
        observed=observed,
    )
    return PredictionsAnswer(
        summary=predictions_sentence(found, comparison.names),
        hypotheses=resolved(question),
        comparison=comparison.names,
        predictions=found,
        version=VERSION,
    )


def _of_counts(sampling: Sampling, priors: list[Distribution], counts: Floats) -> LogValue:
    """Shape (priors, counts). A mixture is interpolated by component, since its log bends sharply where they cross."""
    likelihood = sampling.likelihood(Points.at(counts))

    def of_part(part: Part) -> LogValue:
        if isinstance(part, Atom):
            return log_marginal_of_part(likelihood, part)
        return interpolate_counts(
            lambda some: log_marginal_of_part(sampling.likelihood(Points.at(some)), part), counts, sampling.upper
        )

    def of_prior(prior: Distribution) -> LogValue:
        weighted = zip(prior.parts, prior.log_weights, strict=True)
        return log_sum_of([of_part(part).plus(LogValue(log_weight, 0.0)) for part, log_weight in weighted])

    return stacked([of_prior(prior) for prior in priors])


def _default_outcomes(request: PredictionsRequest, outcomes: Outcomes, priors: list[Distribution]) -> Floats:
    allowed, is_count = request.study.outcome_range, outcomes.sampling.is_count
    if is_count and allowed.most < MAX_OUTCOMES:
        return np.arange(allowed.most + 1.0)
    tail = 1e-9 if is_count else _PRIOR_TAIL
    ends = np.array([PosteriorDistribution.of(prior).quantiles([tail, 1 - tail]) for prior in priors])
    seen = [] if request.observed is None else [request.observed * request.unit]
    edge = 1e-12 if allowed.exclusive else 0
    reached = np.clip(outcomes.range_of(ends.min(), ends.max()), allowed.least + edge, allowed.most - edge)
    lower, upper = min([reached[0], *seen]), max([reached[1], *seen])
    if is_count and upper < MAX_OUTCOMES - 1:
        return np.arange(np.ceil(upper) + 1)
    grid = outcomes.grid(priors, lower, upper, 32)
    if len(grid) > _MAX_GRID_POINTS:
        grid = outcomes.grid(priors, lower, upper, max(32 * _MAX_GRID_POINTS // len(grid), 4))
    return np.unique(np.round([*grid, *seen]) if is_count else [*grid, *seen])
