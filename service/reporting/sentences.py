"""The summary sentence of each answer, and the error messages that several analyses share."""

import math
from collections.abc import Sequence
from typing import cast

from schemas.analyses.design import Chances, Design, Target
from schemas.analyses.posterior import Posterior, PosteriorSummary
from schemas.analyses.predictions import Predictions
from schemas.analyses.robustness import Robustness
from schemas.analyses.sequential import Sequential
from schemas.analyses.studies import Study
from schemas.hypotheses import Pair
from schemas.parameter import Parameter
from service.reporting.numbers import estimate_text, factor_text, level_text, number_text, percent_text, ratio_text

TOO_ILL_CONDITIONED = (
    "Doubles cannot carry this calculation: the data or a cut lie too many widths from where a prior has its mass. "
    "Check the units and the priors."
)
ALL_RULED_OUT = "The data are impossible under every hypothesis. Add one that allows them."
LARGEST_LOG_RATIO = 50
"""A log ratio beyond this is not restated as a ratio, which would be too large to read."""


def _contrasted(first: str, second: str, pair: Pair) -> tuple[str, str]:
    """After "a positive effect", the phrase "no effect" becomes "none"."""
    repeats = pair.has_phrases and second.startswith("no ") and first.endswith(second.removeprefix("no "))
    return first, "none" if repeats and " and " not in first else second


def comparison_sentence(pair: Pair, log_bayes_factor: float, direction: int) -> str:
    given = "with" if pair.has_phrases else "under"
    top, bottom = _contrasted(*pair.words, pair)
    if math.isnan(log_bayes_factor):
        return f"The data rule out both {top} and {bottom}."
    if not direction:
        return f"The data are equally probable {given} {top} and {given} {bottom}."
    if ratio_text(log_bayes_factor) == "1.00":
        return f"The data are about equally probable {given} {top} and {given} {bottom} (a factor of 1.00)."
    better, worse = pair.words[::direction]
    if math.isinf(log_bayes_factor):
        return f"The data rule out {worse}, and are possible {given} {better}."
    better, worse = _contrasted(better, worse, pair)
    return f"The data are {factor_text(abs(log_bayes_factor))} times as probable {given} {better} as {given} {worse}."


def selection_sentence(best: str, count: int, noun: str, comparison: str) -> str:
    return f"Of the {count:,} {noun} weighed, {best} is the most probable, and t{comparison[1:]}"


def factor_of(pair: Pair) -> str:
    return "the Bayes factor for {} over {}".format(*_contrasted(*pair.words, pair))


def varied_in_words(found: Robustness, pair: Pair) -> str:
    """Where the hypotheses go by phrases and not by their names, so does the field that is varied."""
    return f"the prior's {found.field.replace('/', ' ').replace('_', ' ')}" if pair.has_phrases else found.field


def estimate_sentence(subject: str, median: float, interval: Sequence[float], level: float) -> str:
    form = f"a median of {{}}, and a {level_text(level)} credible interval of {{}} to {{}}"
    return f"{subject} has {estimate_text(median, interval, form)}."


def posterior_sentence(
    posteriors: Sequence[Posterior], averaged: PosteriorSummary, parameter: Parameter, level: float
) -> str:
    """Averages over hypotheses if several are continuous: each one's own interval would just reflect its truncation."""
    open_ended = [each for each in posteriors if each.interval[0] < each.interval[1]]
    if len(open_ended) == 1:
        subject, found = f"Under {open_ended[0].name}, the {parameter.name}", cast(PosteriorSummary, open_ended[0])
    else:
        subject, found = f"Averaged over the hypotheses, the {parameter.name}", averaged
    sentence, logs = estimate_sentence(subject, found.median, found.interval, level), (found.median, *found.interval)
    if not (parameter.is_log_ratio and all(abs(each) < LARGEST_LOG_RATIO for each in logs)):
        return sentence
    ratio, *interval = map(math.exp, logs)
    return f"{sentence} As a ratio, that is {estimate_text(ratio, interval)}."


def predictions_sentence(found: Predictions, pair: Pair) -> str:
    if found.observed is None:
        return f"For each value of {found.statistic}, this gives its {found.kind} and {factor_of(pair)}."
    outcome, factor = number_text(found.observed.outcome, 10), ratio_text(found.observed.log_bayes_factor)
    return f"At {found.statistic} = {outcome}, {factor_of(pair)} is {factor}."


def robustness_sentence(found: Robustness, pair: Pair) -> str:
    start, stop, peak = map(number_text, (min(found.values), max(found.values), found.maximum.value))
    least, most = ratio_text(min(found.log_bayes_factors)), ratio_text(found.maximum.log_bayes_factor)
    varied = varied_in_words(found, pair)
    if start == stop:
        return f"With {varied} at {start}, {factor_of(pair)} is {most}."
    return (
        f"As {varied} runs from {start} to {stop}, {factor_of(pair)} lies between {least} and its peak of "
        f"{most}, at {peak}."
    )


def sequential_sentence(path: Sequential, pair: Pair) -> str:
    threshold, first = number_text(path.threshold), path.first_crossing
    start = f"Look {first.look:,} is the first to reach" if first else "No look reaches"
    side = f", for {pair.words_for(first.favors)}" if first else " either way"
    last = ratio_text(float(path.log_bayes_factors[-1]))
    return f"{start} a Bayes factor of {threshold}{side}, and at the last look {factor_of(pair)} is {last}."


def study_in_words(study: Study) -> str:
    sizes = {name: value for name, value in study.to_json().items() if name != "type"}
    return ", ".join(
        f"{name} = {f'{each:,}' if isinstance(each, int) else number_text(each)}" for name, each in sizes.items()
    )


def mean_size_text(chances: Chances) -> str:
    """The expected sample size, to the three significant digits that are accurate."""
    size = float(f"{chances.expected_size:.3g}")
    return f"{size:,.0f}" if 100 <= size < 1e15 else f"{size:g}"


def design_sentence(design: Design, pair: Pair, target: Target | None, *, is_smallest: bool) -> str:
    """Describes the outcome under the target's truth, or else under the last truth (by default, the numerator).

    `is_smallest` says whether the sample size search ruled out every smaller size.
    """
    last = next((each for each in design.outcomes if target and each.truth == target.truth), design.outcomes[-1])
    sizes = study_in_words(design.study)
    start, ending = f"With {sizes},", ""
    if target and is_smallest:
        start = f"The smallest study that reaches the target has {sizes}, and"
    elif target:
        start = f"A study with {sizes} reaches the target (a slightly smaller one may too), and"
    if last.by_look and len(last.by_look) > 1:
        start = f"With {len(last.by_look)} looks up to {sizes},"
        ending = f", and the study ends on average at {design.study.size_fields[0]} = {mean_size_text(last)}"
    return (
        f"{start} if {last.truth} is true the chance of a Bayes factor of {number_text(design.threshold)} or more is "
        f"{percent_text(last.for_numerator)} for {pair.numerator} and {percent_text(last.for_denominator)} for "
        f"{pair.denominator}{ending}."
    )
