"""Bayes factor design analysis: the probability of each conclusion from a planned study, and its sample size.

An outcome's conclusion is 1 if its Bayes factor reaches the threshold for the numerator, −1 if it does for the
denominator, and 0 otherwise. A critical value is an outcome at which the conclusion changes. A truth is the
distribution from which the parameter is drawn (a design prior). Arrays of three probabilities are indexed by the
conclusion, so their order is 0, 1, −1.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from schemas import VERSION
from schemas.analyses.design import Chances, Design, DesignAnswer, DesignRequest, Stop, Target
from schemas.analyses.studies import Study
from schemas.hypotheses import Pair
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from service.analyses.design.counts import PowerBySize, count_powers
from service.analyses.design.looks import stopping_probabilities
from service.analyses.design.out_of_reach import contradiction, too_many_sizes, too_unlikely
from service.analyses.design.plan import Method, Plan, TrueDistribution
from service.analyses.design.sample_size import (
    RUN_LENGTH,
    OutOfReachError,
    Search,
    TooManySizesError,
    smallest_stable_size,
    smallest_stable_size_of_two_groups,
)
from service.analyses.design.size_bound import sample_size_lower_bound
from service.analyses.design.two_counts import TwoCountPowerBySize, two_count_powers
from service.analyses.weighing import resolved
from service.dispatch import Question, Side, resolve
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.handlers.one_parameter import ParameterModel
from service.handlers.priors import distribution_of
from service.numerics.arrays import Floats
from service.priors.distribution import Distribution
from service.reporting.plan_sentences import design_sentence, sawtooth_sentence


def design(request: DesignRequest, *, method: Method = "auto") -> DesignAnswer:
    question: Question[ParameterModel[Any]] = resolve(request)
    model, parameter, comparison = question.model, question.model.parameter, question.first_comparison.names

    def prior_of(side: Side) -> Distribution:
        members = [question.hypotheses[at] for at in side.members]
        return Distribution.mixture([each.distribution for each in members], [each.weight for each in members])

    compared = [prior_of(side) for side in question.first_comparison]
    compared_truths = {-1: TrueDistribution(compared[1]), 1: TrueDistribution(compared[0])}
    if request.truths is None:
        truths = {comparison.denominator: compared_truths[-1], comparison.numerator: compared_truths[1]}
    else:
        truths = {
            each.name: TrueDistribution(distribution_of(each.prior_in(request.study), parameter))
            for each in request.truths
        }

    study, panels = request.study, [PriorPanels(each) for each in compared]
    quadrature = model.sampling(study).shared_quadrature(panels, request.threshold)

    def plan(study: Study) -> Plan[Any]:
        return Plan(model.sampling(study), compared, panels, request.threshold, quadrature, method)

    plan(study).require_spread(list(truths.values()))
    known: dict[str, Floats] = {}
    if (target := request.target) is not None:
        study, known[target.truth] = _smallest_study(request, target, plan, truths, compared_truths, comparison)
    looks = request.looks or ()
    if len(looks) > 1:
        stops = stopping_probabilities([plan(study.at_look(look)) for look in looks], list(truths.values()))
    else:
        if others := [name for name in truths if name not in known]:
            known.update(zip(others, _probs(plan(study), [truths[name] for name in others]), strict=True))
        stops = np.array([known[name] for name in truths])[:, None]
    outcomes = [_outcome(name, by_look, looks) for name, by_look in zip(truths, stops, strict=True)]
    found = Design(study=study, threshold=request.threshold, outcomes=outcomes)
    summary, sampling = design_sentence(found, comparison, request), model.sampling(study)
    if target and (sampling.is_count or sampling.has_control_count):
        # With two counts, smaller sizes are only sampled.
        summary += " " + sawtooth_sentence(RUN_LENGTH, is_exhaustive=not sampling.has_control_count)
    return DesignAnswer(
        summary=summary,
        hypotheses=resolved(question),
        comparison=comparison,
        design=found,
        version=VERSION,
    )


def _outcome(truth: str, by_look: Floats, looks: Sequence[float]) -> Chances:
    neither, numerator, denominator = by_look.sum(axis=0).tolist()
    probs = Chances(truth=truth, for_numerator=numerator, inconclusive=neither, for_denominator=denominator)
    if not looks:
        return probs
    stops = [
        Stop(size=size, for_numerator=each[1], for_denominator=each[-1])
        for size, each in zip(looks, by_look.tolist(), strict=True)
    ]
    return probs.replace(expected_size=float(np.average(looks, weights=by_look.sum(axis=1))), by_look=stops)


def _probs(plan: Plan[Any], truths: list[TrueDistribution]) -> list[Floats]:
    if plan.sampling.has_control_count:
        return [power.by_conclusion for power in two_count_powers(plan, truths)]
    if plan.sampling.is_count:
        return [power.by_conclusion for power in count_powers(plan, truths)]
    return plan.probs(truths)


def _smallest_study(
    request: DesignRequest,
    target: Target,
    plan: Callable[[Study], Plan[Any]],
    truths: Mapping[str, TrueDistribution],
    compared: Mapping[int, TrueDistribution],
    comparison: Pair,
) -> tuple[Study, Floats]:
    """With its probabilities under the target's truth. `compared` maps a conclusion to the prior that it favours."""
    study = request.study
    conclusions = {comparison.numerator: 1, comparison.denominator: -1}
    choices = (("truth", target.truth, list(truths)), ("favors", target.favors, list(conclusions)))
    faults = [
        Fault(("target", field), f"{quoted(name)} is not a choice here. {suggestion(name, known)}")
        for field, name, known in choices
        if name not in known
    ]
    if faults:
        raise InvalidRequestError(*faults)

    truth, conclusion = truths[target.truth], conclusions[target.favors]

    def resized(size: int) -> Plan[Any]:
        return plan(study.resized(size))

    def for_target(size: int) -> Plan[Any]:
        return replace(resized(size), sole_conclusion=conclusion)

    @cache
    def probs(size: int) -> Floats:
        return resized(size).probs([truth])[0]

    planned, most, wanted, disfavored = plan(study), study.sizes[1], target.probability, compared[-conclusion]
    least = sample_size_lower_bound(
        lambda size: resized(size).sampling, study.sizes, truth, disfavored, planned.threshold, wanted
    )
    try:
        if planned.sampling.has_control_count:
            power_of_two = cache(TwoCountPowerBySize(for_target, truth))
            # The bound assumes a control rate that is drawn from its prior, not a fixed one, so it is only a guess.
            size = smallest_stable_size_of_two_groups(power_of_two, conclusion, *study.sizes, wanted, guess=least)
            return study.resized(size), _probs(resized(size), [truth])[0]
        if planned.sampling.is_count:
            size = smallest_stable_size(PowerBySize(for_target, truth, most), conclusion, least, most, wanted)
            return study.resized(size), _probs(resized(size), [truth])[0]
        size = Search(lambda size: float(probs(size)[conclusion]), least, most, wanted).smallest()
        return study.resized(size), probs(size)
    except TooManySizesError as near:
        raise InvalidRequestError(too_many_sizes(study.resized(near.size))) from None
    except OutOfReachError as best:
        fault = contradiction(request, comparison, truth, compared[conclusion].prior, disfavored.prior)
        raise InvalidRequestError(fault or too_unlikely(study.resized(best.size), best.prob)) from None
