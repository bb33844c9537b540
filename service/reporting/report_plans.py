"""What a report says of predictions, robustness, sequential looks and designs."""

from collections.abc import Iterator

from schemas.analyses.design import DesignAnswer, DesignRequest
from schemas.analyses.evidence import AnalysisAnswer
from schemas.analyses.request import Request
from schemas.analyses.robustness import RobustnessAnswer
from schemas.analyses.studies import StudyRequest
from service.reporting.numbers import level_text, number_text, percent_text
from service.reporting.plan_sentences import mean_size_text, study_in_words
from service.reporting.ratios import ratios_of
from service.reporting.report_families import SCALE_MEANINGS
from service.reporting.report_priors import claim_about, parameter_of
from service.reporting.words import listed


def study_sentences(request: StudyRequest, answer: object) -> Iterator[str]:
    """Opens the report on a study that is only planned."""
    study = answer.design.study if isinstance(answer, DesignAnswer) else request.study
    yield f"The study was of type {study.tag}, with {study_in_words(study)}."


def analysis_sentences(request: Request, answer: AnalysisAnswer) -> Iterator[str]:
    if isinstance(request, DesignRequest) and isinstance(answer, DesignAnswer):
        yield from _plan_sentences(request, answer)
        return
    yield answer.summary
    if isinstance(answer, RobustnessAnswer):
        found = answer.robustness
        if ratios_of(request.subject):
            yield f"Here, {found.field} is {SCALE_MEANINGS[found.field]}."
        words_for = answer.comparison.words_for
        if crossings := [f"{number_text(each.value)} (for {words_for(each.favors)})" for each in found.crossings]:
            yield f"The evidence passes a factor of {number_text(found.threshold)} at {listed(crossings)}."


def _plan_sentences(request: DesignRequest, answer: DesignAnswer) -> Iterator[str]:
    parameter, pair, threshold = parameter_of(request), answer.comparison, number_text(answer.design.threshold)
    assert parameter is not None
    for truth in request.truths or ():
        yield f"Under the truth {truth.name}, {claim_about(parameter, truth.prior_in(request.study))}."
    if target := request.target:
        yield (
            f"The target was a chance of {level_text(target.probability)} of a Bayes factor of {threshold} or more "
            f"for {target.favors}, if {target.truth} is true."
        )
    looks = request.looks or ()
    if len(looks) > 1:
        yield (
            f"The study was to stop at the first look with a Bayes factor of {threshold} or more either way, "
            f"with looks at {request.study.size_fields[0]} = {listed([f'{look:,.15g}' for look in looks], '; ')}."
        )
    yield answer.summary
    # The summary covers one truth. Report the others too, to show the chance of misleading evidence.
    chances = [
        f"{percent_text(each.for_numerator)} and {percent_text(each.for_denominator)} if {each.truth} is true"
        for each in answer.design.outcomes
    ]
    if len(chances) > 1:
        yield (
            f"The chances of a Bayes factor of {threshold} or more for {pair.numerator} and for {pair.denominator} "
            f"are {listed(chances, '; ')}."
        )
        if len(looks) > 1:
            sizes = [f"{mean_size_text(each)} if {each.truth} is true" for each in answer.design.outcomes]
            yield f"The expected {request.study.size_fields[0]} is {listed(sizes, '; ')}."
