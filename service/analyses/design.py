"""What a planned study can be expected to show, and how large it must be."""

from collections.abc import Callable, Mapping

from schemas import VERSION
from schemas.codec import dump_json
from schemas.design import Chances, Design, DesignAnswer, DesignRequest, Target
from schemas.faults import Fault, InvalidRequestError, quoted, suggestion
from schemas.hypotheses import Pair
from schemas.studies import Study
from service.analyses.chances import Trial, World
from service.analyses.comparison import first_pair, named_pair
from service.analyses.outcomes import Outcomes
from service.analyses.sample_size import OutOfReachError, Search, TooManyTeethError, Tooth, smallest_of_a_run
from service.analyses.weighing import resolved
from service.dispatch import parameter_handler_for, question_of
from service.handlers.sampling import CountSampling
from service.priors.build import distribution_of


def design(request: DesignRequest) -> DesignAnswer:
    question, parameter = question_of(request), request.subject.parameter
    handler, pair = parameter_handler_for(question.data), first_pair(question.hypotheses, request.compare)
    rivals, comparison = (
        [handler.distributions(question)[index] for index in pair],
        named_pair(question.hypotheses, pair),
    )
    if request.truths is None:
        worlds = {comparison.denominator: World(rivals[1]), comparison.numerator: World(rivals[0])}
    else:
        worlds = {
            each.name: World(distribution_of(each.prior.completed_for(parameter), parameter)) for each in request.truths
        }

    def trial(study: Study) -> Trial:
        return Trial(Outcomes(handler.sampling(study)), rivals, request.threshold)

    study = request.study
    if request.target is not None:
        study = _smallest_study(study, request.target, trial, worlds, comparison)
    outcomes = []
    for name, prospects in zip(worlds, trial(study).prospects(list(worlds.values())), strict=True):
        neither, numerator, denominator = prospects.by_conclusion.tolist()
        outcomes.append(Chances(truth=name, for_numerator=numerator, inconclusive=neither, for_denominator=denominator))
    return DesignAnswer(
        hypotheses=resolved(question.hypotheses),
        comparison=comparison,
        design=Design(study=study, threshold=request.threshold, outcomes=outcomes),
        version=VERSION,
    )


def _smallest_study(
    study: Study, target: Target, trial: Callable[[Study], Trial], worlds: Mapping[str, World], comparison: Pair
) -> Study:
    conclusions = {comparison.numerator: 1, comparison.denominator: -1}
    choices = (("truth", target.truth, list(worlds)), ("favors", target.favors, list(conclusions)))
    faults = [
        Fault(("target", field), f"{quoted(name)} is not a choice here. {suggestion(name, known)}")
        for field, name, known in choices
        if name not in known
    ]
    if faults:
        raise InvalidRequestError(*faults)

    def evaluate(size: int) -> Tooth:
        (prospects,) = trial(study.resized(size)).prospects([worlds[target.truth]])
        return Tooth(float(prospects.by_conclusion[conclusions[target.favors]]), prospects.tooth, prospects.critical)

    try:
        if isinstance(trial(study).outcomes.sampling, CountSampling):
            return study.resized(smallest_of_a_run(evaluate, *study.sizes, target.probability))
        return study.resized(Search(lambda size: evaluate(size).chance, *study.sizes, target.probability).smallest())
    except TooManyTeethError as near:
        detail = (
            f"This needs a study of about {dump_json(study.resized(near.size)).decode()}. At that size the chance "
            "saws up and down too often to find the very smallest. Send that study without a `target`, or ask for less."
        )
        raise InvalidRequestError(Fault(("target", "probability"), detail)) from None
    except OutOfReachError as best:
        largest, best_study = (dump_json(study.resized(size)).decode() for size in (study.sizes[1], best.size))
        detail = (
            f"No study up to {largest} reaches this. The best chance was {best.chance:.4g}, for {best_study}. "
            "Lower `probability` or `threshold`."
        )
        raise InvalidRequestError(Fault(("target", "probability"), detail)) from None
