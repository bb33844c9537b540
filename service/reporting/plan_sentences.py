"""The summary sentences of predictions, robustness, sequential looks and designs."""

import math
from itertools import groupby

from schemas.analyses.design import Chances, Design, DesignRequest
from schemas.analyses.predictions import Predictions
from schemas.analyses.robustness import Robustness
from schemas.analyses.sequential import Sequential
from schemas.analyses.studies import (
    BinomialStudy,
    CorrelationStudy,
    EstimateStudy,
    PoissonStudy,
    Study,
    TTestStudy,
    TwoProportionsStudy,
)
from schemas.hypotheses import Pair
from schemas.priors import PointPrior
from service.reporting.numbers import level_text, number_text, percent_text, ratio_text, rounded_text
from service.reporting.sentences import contrasted
from service.reporting.words import capitalized, counted, listed

_MAX_STRETCHES = 4
_OUTCOMES = {"successes": "number of successes", "events": "number of events", "estimate": "estimate"}
_PRIOR_FIELDS = {
    "sd": "standard deviation",
    "df": "number of degrees of freedom",
    "alpha": "first shape",
    "beta": "second shape",
    "lower": "lower bound",
    "upper": "upper bound",
    "covariate_scale": "scale for covariates",
    "random_scale": "scale for random effects",
}


def factor_of(pair: Pair) -> str:
    return "the Bayes factor for {} over {}".format(*contrasted(*pair.words, pair))


def _favoring(pair: Pair, log_factor: float) -> str:
    """What some data do, with "the data" as its subject."""
    better, worse = pair.words[:: -1 if log_factor < 0 else 1]
    if math.isnan(log_factor):
        return f"rule out both {better} and {worse}"
    if math.isinf(log_factor):
        return f"rule out {worse}"
    if (factor := ratio_text(abs(log_factor))) == "1.00":
        return f"favor neither {better} nor {worse}"
    return "favor {} over {} by a factor of {}".format(*contrasted(better, worse, pair), factor)


def outcome_name(found: Predictions) -> str:
    return _OUTCOMES.get(found.statistic, f"value of {found.statistic}")


def outcome_text(found: Predictions, outcome: float) -> str:
    return f"{outcome:,.0f}" if found.kind == "probability" else rounded_text(outcome)


def predictions_sentence(found: Predictions, pair: Pair) -> str:
    name = outcome_name(found)
    if found.observed is None:
        return f"The predictions give the {found.kind} of each possible {name}, and {factor_of(pair)} that it leads to."
    outcome = outcome_text(found, found.observed.outcome)
    return f"If the {name} is {outcome}, the data {_favoring(pair, found.observed.log_bayes_factor)}."


def varied_in_words(found: Robustness, pair: Pair) -> str:
    """The field is a path, such as `scale`, `heterogeneity/scale` or `components/1/prior/sd`."""
    *owners, field = found.field.split("/")
    name = _PRIOR_FIELDS.get(field, field.replace("_", " "))
    parts = [f"component {int(each) + 1} of " for each in reversed(owners) if each.isdigit()]
    subjects = [f" on the {each}" for each in owners if not each.isdigit() and each not in ("components", "prior")]
    words = (
        f"the {name} of {''.join(parts)}the prior{''.join(subjects)}" if parts or subjects else f"the prior's {name}"
    )
    if found.hypothesis == pair.numerator:
        return words
    return f"{words} for {pair.words[1] if found.hypothesis == pair.denominator else found.hypothesis}"


def varied_text(found: Robustness, value: float) -> str:
    """Three significant digits, or as many as it takes to place the value in its range."""
    lower, upper = min(found.values), max(found.values)
    if lower == upper:
        return rounded_text(value)
    if value == 0 or (lower < 0 < upper and abs(value) < 1e-6 * (upper - lower)):  # a search only comes close to 0
        return "0"
    return number_text(value, 3 + max(math.floor(math.log10(abs(value) / (upper - lower))), 0))


def has_peak(found: Robustness) -> bool:
    """A maximum at an end of the range is no peak, since the curve may go on rising. Nor is one on a level curve."""
    values, top = list(found.values), found.maximum.log_bayes_factor
    ends = (found.log_bayes_factors[values.index(end)] for end in (min(values), max(values)))
    return all(top > end + 1e-3 for end in ends)


def robustness_sentence(found: Robustness, pair: Pair, least: float) -> str:
    """`least` is the smallest log Bayes factor in the range."""
    varied, most = varied_in_words(found, pair), found.maximum.log_bayes_factor
    start, stop = (varied_text(found, end(found.values)) for end in (min, max))
    if start == stop:
        return f"With {varied} at {start}, the data {_favoring(pair, most)}."
    opening = f"As {varied} runs from {start} to {stop}, the data"
    if ratio_text(least) == ratio_text(most):
        return f"{opening} {_favoring(pair, most)} throughout."
    peak = f", with a peak at {varied_text(found, found.maximum.value)}" if has_peak(found) else ""
    if least >= 0 or most <= 0:
        better, worse = pair.words[:: 1 if least >= 0 else -1]
        better, worse = contrasted(better, worse, pair)
        factors = " and ".join(map(ratio_text, sorted((abs(least), abs(most)))))
        return f"{opening} favor {better} over {worse} throughout, by a factor between {factors}{peak * (least >= 0)}."
    stretches = []
    for side, group in groupby(found.regions, key=lambda region: region.favors):
        regions = list(group)
        ends = varied_text(found, regions[0].start), varied_text(found, regions[-1].stop)
        stretches.append("{} from {} to {}".format(pair.words_for(side) if side else "neither", *ends))
    sides = listed(stretches) if len(stretches) <= _MAX_STRETCHES else f"each side in turn, in {len(stretches)} ranges"
    return (
        f"{opening} favor {sides}. {capitalized(factor_of(pair))} lies between {ratio_text(least)} and "
        f"{ratio_text(most)}{peak}."
    )


def sequential_sentence(path: Sequential, pair: Pair) -> str:
    threshold, first, count = rounded_text(path.threshold), path.first_crossing, len(path.log_bayes_factors)
    start = f"No look reached a Bayes factor of {threshold} for either side"
    if first:
        side = pair.words_for(first.favors)
        start = f"Look {first.look:,} of {count:,} was the first to reach a Bayes factor of {threshold}, for {side}"
    return f"{start}. At the last look, the data {_favoring(pair, float(path.log_bayes_factors[-1]))}."


def rate_text(rate: float) -> str:
    """A rate as a percentage. One that is near 0 or 1 keeps its digits."""
    return f"{rounded_text(float(f'{100 * rate:.12g}')) if rate < 0.99 else number_text(100 * rate, 9)}%"


def study_in_words(study: Study) -> str:
    """Its size, and its other settings, as what a study has."""
    match study:
        case BinomialStudy():
            return counted(study.trials, "trial")
        case PoissonStudy():
            return f"an exposure of {size_text(study.exposure)}"
        case TTestStudy(n2=None):
            return f"{study.n1:,} observations or pairs"
        case TTestStudy() if study.n1 == study.n2:
            return f"{study.n1:,} observations in each of two groups"
        case TTestStudy():
            return f"{counted(study.n1, 'observation')} in the first group and {study.n2:,} in the second"
        case EstimateStudy():
            df = "" if study.df is None else f" on {rounded_text(study.df)} degrees of freedom"
            return f"a standard error of {rounded_text(study.se)}{df}"
        case CorrelationStudy():
            controls = f" and {counted(study.controls, 'control variable')}" if study.controls else ""
            return f"{study.n:,} pairs{controls}"
    assert isinstance(study, TwoProportionsStudy)
    sizes = "in each group"
    if study.control_trials != study.treatment_trials:
        sizes = f"in the treatment group and {study.control_trials:,} in the control group"
    return f"{counted(study.treatment_trials, 'trial')} {sizes}, at a control rate of {rate_text(study.control_rate)}"


def size_name(study: Study) -> str:
    """What the study's looks are values of."""
    if isinstance(study, TTestStudy):
        return "sample size" if study.n2 is None else "group size" if study.n1 == study.n2 else "first group's size"
    names = {"trials": "number of trials", "n": "number of pairs", "treatment_trials": "treatment group's size"}
    return names.get(study.size_fields[0], study.size_fields[0])


def size_text(size: float) -> str:
    return f"{size:,.0f}" if 1 <= size < 1e15 and size == round(size) else rounded_text(size)


def mean_size_text(chances: Chances) -> str:
    """The expected sample size, to the three significant digits that are accurate."""
    return size_text(float(f"{chances.expected_size:.3g}"))


def truth_in_words(name: str, request: DesignRequest, pair: Pair) -> str:
    """A clause that starts with "if". A single value speaks for itself, and a distribution goes by its name."""
    truth = next((each for each in request.truths or () if each.name == name), None)
    if truth is None:
        return f"if there is {pair.words_for(name)}" if pair.has_phrases else f"if {name} is true"
    if truth.treatment_rate is not None:
        return f"if the treatment's rate is {rate_text(truth.treatment_rate)}"
    parameter = request.study.blank_data.parameter.name
    if isinstance(truth.prior, PointPrior):
        return f"if the {parameter} is {rounded_text(float(truth.prior.value))}"
    return f"if the {parameter} follows the distribution “{name}”"


def chances_in_words(chances: Chances, pair: Pair) -> str:
    # The far tails are neglected, so a computed 0 or 1 is no certainty.
    shares = (min(max(each, 1e-9), 1 - 1e-9) for each in (chances.for_numerator, chances.for_denominator))
    return " and ".join(f"{percent_text(share)} for {side}" for share, side in zip(shares, pair.words, strict=True))


def design_sentence(design: Design, pair: Pair, request: DesignRequest) -> str:
    """Answers the target, or else describes the last truth (by default, the numerator)."""
    sizes, compelling = study_in_words(design.study), f"a Bayes factor of {rounded_text(design.threshold)} or more"
    if target := request.target:
        return (
            f"For a chance of {level_text(target.probability)} of {compelling} for {pair.words_for(target.favors)} "
            f"{truth_in_words(target.truth, request, pair)}, a study needs {sizes}."
        )
    last = design.outcomes[-1]
    start, ending = f"With {sizes},", ""
    if last.by_look and len(last.by_look) > 1:
        start = f"With {len(last.by_look):,} looks and at most {sizes},"
        ending = f" The {size_name(design.study)} at the end is then {mean_size_text(last)} on average."
    truth = truth_in_words(last.truth, request, pair)
    return f"{start} the chance of {compelling} is {chances_in_words(last, pair)}, {truth}.{ending}"


def sawtooth_sentence(run_length: int, *, is_exhaustive: bool) -> str:
    """The rule by which a study of counts was chosen."""
    return (
        f"With counts the chance rises unevenly, so this is the smallest size{' found' * (not is_exhaustive)} that "
        f"reaches the target together with the next {run_length} sizes. A smaller study may reach it too."
    )
