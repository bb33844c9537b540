"""What a planned study can be expected to show, and how large it must be.

An outcome's conclusion is 1 or −1 where its Bayes factor reaches the threshold for the numerator or the denominator,
and otherwise 0. To judge an outcome is to find its conclusion, and a critical outcome is one at which that changes.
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
from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from service.analyses.design.count_sums import CountSums
from service.analyses.design.counts import PowerBySize, count_powers
from service.analyses.design.looks import stopping_chances
from service.analyses.design.nodes import PriorPanels
from service.analyses.design.power import Trial, TrueDistribution
from service.analyses.design.sample_size import (
    OutOfReachError,
    Search,
    TooManySizesError,
    smallest_of_a_run,
    start_of_a_run,
)
from service.analyses.design.too_small import largest_too_small
from service.analyses.design.two_counts import TwoCountPowerBySize, two_count_powers
from service.analyses.weighing import resolved
from service.dispatch import Question, Side, resolve
from service.engines.univariate.sampling.base import OneCountSampling
from service.handlers.one_parameter import ParameterModel
from service.handlers.priors import distribution_of
from service.numerics.arrays import Floats
from service.priors.distribution import Distribution
from service.reporting.sentences import design_sentence


def design(request: DesignRequest) -> DesignAnswer:
    question: Question[ParameterModel[Any]] = resolve(request)
    model, parameter, comparison = question.model, question.model.parameter, question.first_comparison.names

    def prior_of(side: Side) -> Distribution:
        members = [question.hypotheses[at] for at in side.members]
        return Distribution.mixture([each.distribution for each in members], [each.weight for each in members])

    rivals = [prior_of(side) for side in question.first_comparison]
    rival_truths = {-1: TrueDistribution(rivals[1]), 1: TrueDistribution(rivals[0])}
    if request.truths is None:
        truths = {comparison.denominator: rival_truths[-1], comparison.numerator: rival_truths[1]}
    else:
        truths = {
            each.name: TrueDistribution(distribution_of(each.prior.completed_for(parameter), parameter))
            for each in request.truths
        }

    study, panels = request.study, [PriorPanels(each) for each in rivals]
    shortcut = CountSums(panels, request.threshold) if isinstance(model.sampling(study), OneCountSampling) else None

    def trial(study: Study) -> Trial:
        return Trial(model.sampling(study), rivals, panels, request.threshold, shortcut)

    trial(study).require_spread(list(truths.values()))
    known: dict[str, Floats] = {}
    if (target := request.target) is not None:
        study, known[target.truth] = _smallest_study(study, target, trial, truths, rival_truths, comparison)
    looks = request.looks or ()
    if len(looks) > 1:
        stops = stopping_chances([trial(study.at_look(look)) for look in looks], list(truths.values()))
    else:
        if others := [name for name in truths if name not in known]:
            known.update(zip(others, _chances(trial(study), [truths[name] for name in others]), strict=True))
        stops = np.array([known[name] for name in truths])[:, None]
    outcomes = [_outcome(name, by_look, looks) for name, by_look in zip(truths, stops, strict=True)]
    found = Design(study=study, threshold=request.threshold, outcomes=outcomes)
    is_smallest = not model.sampling(study).has_control_count  # with two counts, smaller sizes are only probed
    return DesignAnswer(
        summary=design_sentence(found, comparison, request.target, is_smallest=is_smallest),
        hypotheses=resolved(question),
        comparison=comparison,
        design=found,
        version=VERSION,
    )


def _outcome(truth: str, by_look: Floats, looks: Sequence[float]) -> Chances:
    neither, numerator, denominator = by_look.sum(axis=0).tolist()
    chances = Chances(truth=truth, for_numerator=numerator, inconclusive=neither, for_denominator=denominator)
    if not looks:
        return chances
    stops = [
        Stop(size=size, for_numerator=each[1], for_denominator=each[-1])
        for size, each in zip(looks, by_look.tolist(), strict=True)
    ]
    return chances.replace(expected_size=float(np.average(looks, weights=by_look.sum(axis=1))), by_look=stops)


def _chances(trial: Trial, truths: list[TrueDistribution]) -> list[Floats]:
    if trial.sampling.has_control_count:
        return [power.by_conclusion for power in two_count_powers(trial, truths)]
    if trial.sampling.is_count:
        return [power.by_conclusion for power in count_powers(trial, truths)]
    return trial.chances(truths)


def _smallest_study(
    study: Study,
    target: Target,
    trial: Callable[[Study], Trial],
    truths: Mapping[str, TrueDistribution],
    rivals: Mapping[int, TrueDistribution],
    comparison: Pair,
) -> tuple[Study, Floats]:
    """And its chances under the target's truth. `rivals` are by the conclusion that favours each."""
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

    def resized(size: int) -> Trial:
        return trial(study.resized(size))

    @cache
    def chances(size: int) -> Floats:
        return resized(size).chances([truth])[0]

    def rough(size: int) -> float:
        return float(replace(resized(size), is_rough=True).chances([truth])[0][conclusion])

    planned, most, wanted, loser = trial(study), study.sizes[1], target.probability, rivals[-conclusion]
    least = largest_too_small(lambda size: resized(size).sampling, study.sizes, truth, loser, planned.threshold, wanted)
    try:
        if planned.sampling.has_control_count:
            of_two = cache(TwoCountPowerBySize(lambda size: replace(resized(size), only=conclusion), truth))
            # Here the bound is for a control's rate that is drawn from its prior, so it is only a guide.
            size = start_of_a_run(of_two, conclusion, *study.sizes, wanted, guess=least)
            return study.resized(size), _chances(resized(size), [truth])[0]
        if planned.sampling.is_count:
            power = PowerBySize(resized, truth, most)
            size = smallest_of_a_run(power, conclusion, least, most, wanted)
            return study.resized(size), power(size).by_conclusion
        size = Search(lambda size: float(chances(size)[conclusion]), least, most, wanted, rough).smallest()
        return study.resized(size), chances(size)
    except TooManySizesError as near:
        detail = (
            f"This needs a study of about {dump_json(study.resized(near.size)).decode()}. At that size the chance "
            "saws up and down too often to find the very smallest. Send that study without a `target`, or ask for less."
        )
        raise InvalidRequestError(Fault(("target", "probability"), detail)) from None
    except OutOfReachError as best:
        largest, best_study = (dump_json(study.resized(size)).decode() for size in (most, best.size))
        detail = (
            f"No study up to {largest} reaches this. The best chance found was {best.chance:.2g}, for {best_study}. "
            "Lower `probability` or `threshold`."
        )
        raise InvalidRequestError(Fault(("target", "probability"), detail)) from None
