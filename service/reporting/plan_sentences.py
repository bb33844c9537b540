"""The summary sentences of predictions, robustness, sequential looks and designs."""

from schemas.analyses.design import Chances, Design, Target
from schemas.analyses.predictions import Predictions
from schemas.analyses.robustness import Robustness
from schemas.analyses.sequential import Sequential
from schemas.analyses.studies import Study
from schemas.hypotheses import Pair
from service.reporting.numbers import number_text, percent_text, ratio_text
from service.reporting.sentences import contrasted


def factor_of(pair: Pair) -> str:
    return "the Bayes factor for {} over {}".format(*contrasted(*pair.words, pair))


def varied_in_words(found: Robustness, pair: Pair) -> str:
    """Where the hypotheses go by phrases and not by their names, so does the field that is varied."""
    return f"the prior's {found.field.replace('/', ' ').replace('_', ' ')}" if pair.has_phrases else found.field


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
