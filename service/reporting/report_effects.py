"""Sentences about a linear model's estimates."""

from collections.abc import Iterator, Sequence

from schemas.analyses.effects import ContrastEstimate, EffectEstimate, EffectsAnswer, Estimate
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.hypotheses import LinearModelTest, Test
from service.frames.formula import parse
from service.reporting.hypotheses import tested_intercept
from service.reporting.intercept import Intercept, split_intercept
from service.reporting.numbers import estimate_text, level_text
from service.reporting.ratios import (
    Ratios,
    contrasts_first,
    estimate_name,
    ratio_estimate_text,
    ratio_sentence,
    ratios_of,
)
from service.reporting.sentences import estimate_sentence
from service.reporting.words import MAX_LISTED, listed


def effects_sentence(
    effects: Sequence[EffectEstimate], contrasts: Sequence[ContrastEstimate], level: float, data: Summary, test: Test
) -> str:
    """Describes the first estimate. Choosing the largest would exaggerate the effect."""
    intercept, effects = split_intercept(effects, data, test)
    if intercept and not effects:
        return _intercept_sentence(intercept, level)
    first = contrasts[0] if contrasts else effects[0]
    if ratios := ratios_of(data):
        return ratio_sentence(ratios, first, level)
    return estimate_sentence(f"The {estimate_name(first)}", first.median, first.interval, level)


def effects_sentences(answer: EffectsAnswer, *, in_full: bool) -> Iterator[str]:
    """Unless `in_full`, the effects of a term that has contrasts are left out. As ratios, they always are."""
    ratios = ratios_of(answer.data)
    units = "" if ratios else "in the outcome's units, "
    yield (
        f"Estimates are posterior medians with {level_text(answer.level)} credible intervals, "
        f"{units}under the unconstrained model {' + '.join(answer.terms)}."
    )
    (intercept, effects), contrasts = split_intercept(answer.effects, answer.data, answer.test), answer.contrasts
    if intercept:
        yield _intercept_sentence(intercept, answer.level)
    elif isinstance(answer.test, LinearModelTest) and answer.test.intercept is not None:
        yield f"That model had its intercept fixed at {tested_intercept(answer.data, answer.test.intercept)}."
    if ratios:
        yield from _ratio_sentences(answer, effects, ratios)
        return
    if in_full and effects:
        # The summary has the first estimate.
        yield answer.summary
        effects, contrasts = (effects, contrasts[1:]) if contrasts else (effects[1:], contrasts)
    contrasted = set() if in_full else {each.term for each in contrasts}
    yield from _list("Contrasts", [_item(each, f"{each.name} in {each.term}") for each in contrasts])
    yield from _list("Slopes", [_item(each, each.term) for each in effects if each.level is None])
    levels = [each for each in effects if each.level is not None and each.term not in contrasted]
    yield from _list(
        "Effects, from the mean of each term's levels", [_item(each, f"{each.level} in {each.term}") for each in levels]
    )


def _intercept_sentence(intercept: Intercept, level: float) -> str:
    return estimate_sentence(f"The intercept, as the {intercept.name},", intercept.median, intercept.interval, level)


def _ratio_sentences(answer: EffectsAnswer, effects: Sequence[EffectEstimate], ratios: Ratios) -> Iterator[str]:
    estimates = contrasts_first(effects, answer.contrasts)
    plain = [f"{ratio_estimate_text(each)} {words}" for each in estimates if (words := ratios.comparison(each))]
    yield from _statement(f"The {ratios.name} of {ratios.outcome} is", plain)
    others = [_item(each, f"the {estimate_name(each)}") for each in estimates if ratios.comparison(each) is None]
    yield from _statement(f"On the scale of the log {ratios.quantity}, the estimate is", others)
    if any(":" in term for term in answer.terms):
        yield (
            "An interaction's effects are departures from the sum of its lower-order terms. The ratios of those terms "
            "hold at the mean of any other covariate, and are geometric means over the levels of any other factor."
        )
    if isinstance(answer.data, LinearModelData) and parse(answer.data.formula).random:
        yield "The estimates are conditional on the random effects, and are not averages over the population."


def _item(estimate: Estimate, name: str) -> str:
    return f"{estimate_text(estimate.median, estimate.interval)} for {name}"


def _statement(start: str, items: list[str]) -> Iterator[str]:
    rest = f" (these are the first {MAX_LISTED} of {len(items):,})" * (len(items) > MAX_LISTED)
    if items:
        yield f"{start} {listed(items[:MAX_LISTED], '; ' if len(items) > 2 else ', ')}{rest}."


def _list(heading: str, items: list[str]) -> Iterator[str]:
    if len(items) > MAX_LISTED:
        heading += f" (the first {MAX_LISTED} of {len(items):,})"
    if items:
        yield f"{heading}: {listed(items[:MAX_LISTED], '; ')}."
