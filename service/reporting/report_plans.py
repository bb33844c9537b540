"""What a report says of predictions, robustness, sequential looks and designs."""

from collections.abc import Iterator

from schemas.analyses.design import DesignAnswer, DesignRequest
from schemas.analyses.evidence import AnalysisAnswer
from schemas.analyses.request import Request
from schemas.analyses.robustness import RobustnessAnswer
from schemas.analyses.studies import StudyRequest
from schemas.priors import PointPrior
from service.reporting.numbers import rounded_text
from service.reporting.plan_sentences import (
    chances_in_words,
    mean_size_text,
    size_name,
    size_text,
    study_in_words,
    truth_in_words,
    varied_text,
)
from service.reporting.ratios import ratios_of
from service.reporting.report_families import SCALE_MEANINGS
from service.reporting.report_priors import claim_about
from service.reporting.words import MAX_LISTED, capitalized, listed

_TESTS = {
    "binomial": "a test of a proportion",
    "poisson": "a test of a rate of events",
    "t_test": "a t test",
    "estimate": "a test of an estimate",
    "correlation": "a test of a correlation",
    "two_proportions": "a comparison of two proportions",
}


def study_sentences(request: StudyRequest, answer: object) -> Iterator[str]:
    """Opens the report on a study that is only planned."""
    study = request.study
    test = _TESTS[str(study.tag)]
    if isinstance(request, DesignRequest) and request.target:
        yield f"We sought the sample size for {test}."
    elif isinstance(answer, DesignAnswer):
        yield f"We planned {test}."  # the finding gives its size
    else:
        yield f"We considered {test} with {study_in_words(study)}."


def analysis_sentences(request: Request, answer: AnalysisAnswer) -> Iterator[str]:
    if isinstance(request, DesignRequest) and isinstance(answer, DesignAnswer):
        yield from _plan_sentences(request, answer)
        return
    yield answer.summary
    if isinstance(answer, RobustnessAnswer):
        found, pair = answer.robustness, answer.comparison
        if ratios_of(request.subject):
            yield f"That scale is {SCALE_MEANINGS[found.field]}."
        for side in dict.fromkeys(each.favors for each in found.crossings):
            values = [varied_text(found, each.value) for each in found.crossings if each.favors == side]
            where = f"at {listed(values)}" if len(values) <= MAX_LISTED else f"{len(values):,} times"
            threshold = rounded_text(found.threshold)
            yield f"The evidence for {pair.words_for(side)} crosses a factor of {threshold} {where}."


def _plan_sentences(request: DesignRequest, answer: DesignAnswer) -> Iterator[str]:
    design, pair, study = answer.design, answer.comparison, request.study
    looks, compelling = request.looks or (), f"a Bayes factor of {rounded_text(design.threshold)} or more"
    if len(looks) > 1:
        sizes = [size_text(look) for look in looks]
        when = listed(sizes, "; " if looks[-1] >= 1000 else ", ")
        if len(looks) > MAX_LISTED:
            when = f"from {sizes[0]} to {sizes[-1]}"
        yield (
            f"The study was to stop at the first look with {compelling} for either side. At the looks, the "
            f"{size_name(study)} was to be {when}."
        )
    yield answer.summary
    # The summary covers one truth at most. The others show the chance of misleading evidence.
    for each in design.outcomes if request.target else design.outcomes[:-1]:
        truth = capitalized(truth_in_words(each.truth, request, pair))
        ending = f", and the {size_name(study)} at the end is {mean_size_text(each)} on average" if looks[1:] else ""
        yield f"{truth}, the chance of such a factor is {chances_in_words(each, pair)}{ending}."
    for stated in request.truths or ():
        if not isinstance(prior := stated.prior_in(study), PointPrior):
            yield f"For “{stated.name}”, {claim_about(study.blank_data.parameter, prior)}."
