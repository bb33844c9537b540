"""Each arm's posterior rate, lift and probability of being best."""

from schemas import VERSION
from schemas.analyses.arms import ArmEstimate, ArmsAnswer, Quantiles
from schemas.analyses.posterior import PosteriorRequest
from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.weighing import weigh_one
from service.dispatch import Question
from service.engines.univariate.likelihoods.arm_posteriors import ArmPosteriors, TooManyWavesError
from service.handlers.counts.proportions import ProportionsModel
from service.numerics.arrays import Floats
from service.reporting.report_arms import arms_sentence


def describe(question: Question[ProportionsModel], request: PosteriorRequest) -> ArmsAnswer:
    model, differ = question.model, weigh_one(question).probabilities.item(1)
    try:
        found = ArmPosteriors(model.experiment)
    except TooManyWavesError:
        detail = "This is too narrow beside `test.scale` for the arms to be estimated. Raise it, or lower the scale."
        raise InvalidRequestError(Fault(("data", "baseline_sd"), detail)) from None
    arms = [
        ArmEstimate(
            name=arm.name,
            rate=_quantiles(found.rate(at, request.probabilities)),
            lift=_quantiles(found.lift(at, request.probabilities)),
            probability_best=best,
        )
        for at, (arm, best) in enumerate(zip(model.data.arms, found.chances_of_best().tolist(), strict=True))
    ]
    return ArmsAnswer(
        summary=arms_sentence(arms, differ, request.level),
        read_as=model.data.read_as,
        data=model.data,
        test=model.settings,
        level=request.level,
        probability_differ=differ,
        arms=arms,
        version=VERSION,
    )


def _quantiles(values: Floats) -> Quantiles:
    lower, median, upper = values.tolist()
    return Quantiles(median=median, interval=(lower, upper))
