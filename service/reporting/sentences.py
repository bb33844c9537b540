"""The summary sentence of each answer, and the error messages that several analyses share."""

import math
from collections.abc import Sequence
from typing import cast

from schemas.analyses.posterior import Posterior, PosteriorSummary
from schemas.data.summary import Names
from schemas.hypotheses import Pair, ParameterTest, Test
from schemas.parameter import Parameter
from service.reporting.numbers import estimate_text, factor_text, level_text, ratio_text

TOO_ILL_CONDITIONED = (
    "Doubles cannot carry this calculation: the data or a cut lie too many widths from where a prior has its mass. "
    "Check the units and the priors."
)
ALL_RULED_OUT = "The data are impossible under every hypothesis. Add one that allows them."
LARGEST_LOG_RATIO = 50
"""A log ratio beyond this is not restated as a ratio, which would be too large to read."""


def contrasted(first: str, second: str, pair: Pair) -> tuple[str, str]:
    """After "a positive effect", the phrase "no effect" becomes "none"."""
    repeats = pair.has_phrases and second.startswith("no ") and first.endswith(second.removeprefix("no "))
    return first, "none" if repeats and " and " not in first else second


def comparison_sentence(pair: Pair, log_bayes_factor: float, direction: int) -> str:
    given = "with" if pair.has_phrases else "under"
    top, bottom = contrasted(*pair.words, pair)
    if math.isnan(log_bayes_factor):
        return f"The data rule out both {top} and {bottom}."
    if not direction:
        return f"The data are equally probable {given} {top} and {given} {bottom}."
    if ratio_text(log_bayes_factor) == "1.00":
        return f"The data are about equally probable {given} {top} and {given} {bottom} (a factor of 1.00)."
    better, worse = pair.words[::direction]
    if math.isinf(log_bayes_factor):
        return f"The data rule out {worse}, and are possible {given} {better}."
    better, worse = contrasted(better, worse, pair)
    return f"The data are {factor_text(abs(log_bayes_factor))} times as probable {given} {better} as {given} {worse}."


def with_kind_of_test(sentence: str, test: Test) -> str:
    if not isinstance(test, ParameterTest) or (test.side == "two-sided" and test.null_interval is None):
        return sentence
    kind = "one-sided test" if test.side != "two-sided" else "test"
    return f"In a {kind}{' with an interval null' * (test.null_interval is not None)}, t{sentence[1:]}"


def selection_sentence(best: str, among: str, pair: Pair, log_bayes_factor: float, direction: int) -> str:
    """`best` names one side of the pair."""
    if not pair.has_phrases:
        comparison = comparison_sentence(pair, log_bayes_factor, direction)
        return f"Of the {among} weighed, {best} is the most probable, and t{comparison[1:]}"
    phrases = ["that model" if name == best else pair.words_for(name) for name in (pair.numerator, pair.denominator)]
    comparison = comparison_sentence(pair.replace(phrases=phrases), log_bayes_factor, direction)
    return f"Of the {among} weighed, the most probable has {pair.words_for(best)}. {comparison}"


def estimate_sentence(subject: str, median: float, interval: Sequence[float], level: float) -> str:
    form = f"a median of {{}}, and a {level_text(level)} credible interval of {{}} to {{}}"
    return f"{subject} has {estimate_text(median, interval, form)}."


def _ratio_name(parameter: Parameter) -> str:
    name = parameter.name.removeprefix("log ") if parameter.name.startswith("log ") else "ratio"
    return f"{'an' if name == 'odds ratio' else 'a'} {name}"


def posterior_sentence(
    posteriors: Sequence[Posterior],
    averaged: PosteriorSummary,
    parameter: Parameter,
    level: float,
    names: Names,
) -> str:
    """Averages over hypotheses if several are continuous: each one's own interval would just reflect its truncation."""
    open_ended = [each for each in posteriors if each.interval[0] < each.interval[1]]
    if len(open_ended) == 1:
        (only,) = open_ended
        subject, found = (
            f"{'Under' if only.words == only.name else 'Assuming'} {only.words}",
            cast(PosteriorSummary, only),
        )
    else:
        subject, found = "Averaged over the hypotheses", averaged
    is_named = subject.startswith((f"Assuming a {parameter.name}", f"Assuming an {parameter.name}"))
    subject += ", its posterior" if is_named else f", the {parameter.name}"
    if names.groups:
        subject += " ({} {} {})".format(
            names.groups[0], "against" if parameter.is_log_ratio else "minus", names.groups[1]
        )
    sentence, logs = estimate_sentence(subject, found.median, found.interval, level), (found.median, *found.interval)
    if not (parameter.is_log_ratio and all(abs(each) < LARGEST_LOG_RATIO for each in logs)):
        return sentence
    ratio, *interval = map(math.exp, logs)
    return f"{sentence} As {_ratio_name(parameter)}, that is {estimate_text(ratio, interval)}."
