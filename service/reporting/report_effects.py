"""Sentences about a linear model's estimates."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, product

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
    pair_of,
    ratio_estimate_text,
    ratio_sentence,
    ratios_of,
)
from service.reporting.report_cells import fixed_factors, has_cell_means, outcome_of
from service.reporting.sentences import estimate_sentence
from service.reporting.words import MAX_LISTED, listed, term_in_words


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
    subject = f"The {estimate_name(first)}"
    if isinstance(first, ContrastEstimate) and (pair := pair_of(first)):
        subject = f"The difference in {outcome_of(data)}, for {pair} in {term_in_words(first.term)},"
    return estimate_sentence(subject, first.median, first.interval, level)


def effects_sentences(answer: EffectsAnswer, *, in_full: bool) -> Iterator[str]:
    """The effects of a term that has contrasts are left out. `in_full` repeats the summary, which has the first."""
    ratios = ratios_of(answer.data)
    units = "" if ratios else "in the outcome's units, "
    yield (
        f"Estimates are posterior medians with {level_text(answer.level)} credible intervals, "
        f"{units}from the unconstrained model with {listed([*map(term_in_words, answer.terms)])}."
    )
    intercept, effects = split_intercept(answer.effects, answer.data, answer.test)
    if intercept:
        yield _intercept_sentence(intercept, answer.level)
    elif isinstance(answer.test, LinearModelTest) and answer.test.intercept is not None:
        yield f"That model had its intercept fixed at {tested_intercept(answer.data, answer.test.intercept)}."
    estimates = contrasts_first([each for each in effects if ":" not in each.term], answer.contrasts)
    contrasted = {each.term for each in answer.contrasts}
    interactions = list(_interactions([each for each in effects if each.term not in contrasted], answer.data))
    if ratios:
        yield from _ratio_sentences(answer, estimates, interactions, ratios)
        return
    if in_full and estimates:
        yield answer.summary
        estimates = estimates[1:]
    differences = [
        _item(each, f"{pair_of(each) or f'the contrast {each.name}'} in {term_in_words(each.term)}")
        for each in estimates
        if isinstance(each, ContrastEstimate)
    ]
    yield from _statement("The difference is", differences)
    effects = [each for each in estimates if isinstance(each, EffectEstimate)]
    slopes = [
        f"{estimate_text(each.median, each.interval)} per unit of {each.term}" for each in effects if not each.level
    ]
    yield from _statement("The slope is", slopes)
    levels = [_item(each, f"{each.level} in {each.term}") for each in effects if each.level]
    yield from _statement("The departure from the mean of the levels is", levels)
    yield from _statement("The interaction is", interactions)


def _interactions(effects: Sequence[EffectEstimate], data: Summary) -> Iterator[str]:
    """Effects mirror each other across a factor of two levels, so each pair is given once, as its difference.

    An interaction of factors that is more than one such difference is left to the cell means, if there are any.
    """
    factors = fixed_factors(data)
    for term, group in groupby((each for each in effects if ":" in each.term), lambda each: each.term):
        names = [name for name in term.split(":") if name in factors]
        sizes, estimates = [len(factors[name]) for name in names], list(group)
        if has_cell_means(data) and len(names) == term.count(":") + 1 and max(sizes) > 2:
            continue
        if math.prod(sizes) != len(estimates):  # a column's own name has a colon
            yield from (_item(each, f"the {estimate_name(each)}") for each in estimates)
            continue
        times = 2 ** sizes.count(2)
        for estimate, cell in zip(estimates, product(*map(range, sizes)), strict=True):
            if all(at == 1 for at, size in zip(cell, sizes, strict=True) if size == 2):
                parts = [
                    f"{factors[name][at]} against {factors[name][0] if size == 2 else 'the mean of the levels'}"
                    for name, at, size in zip(names, cell, sizes, strict=True)
                ]
                slopes = [f"per unit of {name}" for name in term.split(":") if name not in factors]
                meaning = ", ".join(filter(None, [", by ".join(parts), *slopes]))
                size_text = estimate_text(times * estimate.median, [times * end for end in estimate.interval])
                yield f"{size_text} for {term_in_words(term)} ({meaning})"


def _intercept_sentence(intercept: Intercept, level: float) -> str:
    return estimate_sentence(f"The intercept, as the {intercept.name},", intercept.median, intercept.interval, level)


def _ratio_sentences(
    answer: EffectsAnswer,
    estimates: Sequence[EffectEstimate | ContrastEstimate],
    interactions: list[str],
    ratios: Ratios,
) -> Iterator[str]:
    plain = [f"{ratio_estimate_text(each)} {words}" for each in estimates if (words := ratios.comparison(each))]
    yield from _statement(f"The {ratios.name} of {ratios.outcome} is", plain)
    others = [_item(each, f"the {estimate_name(each)}") for each in estimates if ratios.comparison(each) is None]
    yield from _statement(f"On the scale of the log {ratios.quantity}, the estimate is", others + interactions)
    if any(":" in term for term in answer.terms):
        yield (
            "The ratios of an interaction's lower-order terms "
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
