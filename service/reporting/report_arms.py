"""Sentences about the arms of an experiment."""

from collections.abc import Iterator, Sequence

from schemas.analyses.arms import ArmEstimate, ArmsAnswer, Quantiles
from service.reporting.numbers import estimate_text, level_text, percent_text
from service.reporting.words import listed


def _in_percent(found: Quantiles) -> str:
    return estimate_text(100 * found.median, [100 * end for end in found.interval], "{}% ({}% to {}%)")


def arms_sentence(arms: Sequence[ArmEstimate], differ: float, level: float) -> str:
    best = max(arms, key=lambda arm: arm.probability_best)
    words = (
        f"If the arms differ, which has a probability of {percent_text(differ)}, {best.name} is the likeliest to have "
        f"the highest rate ({percent_text(best.probability_best)})"
    )
    if best is arms[0]:
        return f"{words}."
    return f"{words}; its lift over {arms[0].name}, with a {level_text(level)} interval, is {_in_percent(best.lift)}."


def arms_sentences(answer: ArmsAnswer) -> Iterator[str]:
    first, *others = answer.arms
    rates = [f"{_in_percent(arm.rate)} for {arm.name}" for arm in answer.arms]
    yield (
        f"If the arms differ, the rates' posterior medians and {level_text(answer.level)} credible intervals are "
        f"{listed(rates, '; ')}."
    )
    lifts = [f"{_in_percent(arm.lift)} for {arm.name}" for arm in others]
    yield f"The relative lift over {first.name} is {listed(lifts, '; ')}."
    yield answer.summary
