"""A paragraph for a paper: the data, the model, every prior, the result and the version."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.arms import ArmsAnswer
from schemas.analyses.design import DesignAnswer, DesignRequest
from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import AnalysisAnswer, ComparingAnswer, Comparison, EvidenceAnswer, TermInclusion
from schemas.analyses.posterior import PosteriorAnswer
from schemas.analyses.request import Request
from schemas.analyses.robustness import RobustnessAnswer
from schemas.analyses.sequential import SequentialRequest
from schemas.analyses.studies import StudyRequest
from schemas.data.regression.linear_model import LinearModelData
from service.reporting.numbers import level_text, number_text, percent_text, ratio_text
from service.reporting.ratios import ratios_of
from service.reporting.report_arms import arms_sentences
from service.reporting.report_data import data_in_words, model_sentences
from service.reporting.report_effects import effects_sentences
from service.reporting.report_families import SCALE_MEANINGS
from service.reporting.report_meta import finding_sentences, prior_sentences_of
from service.reporting.report_priors import claim_about, parameter_of, prior_sentences, settings_sentences
from service.reporting.sentences import mean_size_text, study_in_words
from service.reporting.words import MAX_LISTED, counted, listed


def report(
    request: Request,
    answer: EvidenceAnswer | AnalysisAnswer,
    evidence: EvidenceAnswer | None = None,
    posterior: PosteriorAnswer | EffectsAnswer | ArmsAnswer | None = None,
) -> str:
    """`evidence` and `posterior` are for the same data and hypotheses, and add what `answer` does not hold."""
    evidence = answer if isinstance(answer, EvidenceAnswer) else evidence
    hypotheses = (evidence or answer).hypotheses
    sentences = [
        *_data_sentences(request, evidence or answer),
        *prior_sentences(request, hypotheses, evidence),
        *(_evidence_sentences(request, evidence) if evidence else ()),
        *(_estimate_sentences(posterior) if posterior else ()),
        *(() if isinstance(answer, EvidenceAnswer) else _analysis_sentences(request, answer)),
    ]
    return _paragraph(sentences, request, answer.version)


def effects_report(request: Request, answer: EffectsAnswer) -> str:
    """The report on one linear model's estimates, which compares no hypotheses."""
    sentences = [
        *_data_sentences(request, answer),
        *settings_sentences(answer.data, answer.test),
        *effects_sentences(answer, in_full=True),
    ]
    return _paragraph(sentences, request, answer.version)


def meta_report(
    request: Request,
    answer: EvidenceAnswer | AnalysisAnswer,
    evidence: EvidenceAnswer,
    posterior: PosteriorAnswer | None,
) -> str:
    """A review leads with its findings, and ends with its priors."""
    compared = " ".join(_comparison_sentences(request, evidence))
    sentences = [
        *_data_sentences(request, evidence),
        compared,
        *(each for each in finding_sentences(request, evidence, posterior) if each not in compared),
        *(_analysis_sentences(request, answer) if isinstance(answer, ComparingAnswer) else ()),
        *prior_sentences_of(request, evidence),
    ]
    return _paragraph(sentences, request, answer.version)


def _paragraph(sentences: list[str], request: Request, version: str) -> str:
    if codes := request.confirm:
        doubts = f"doubt{'s' * (len(codes) > 1)} {listed(list(codes))}"
        sentences = [*sentences, f"The software raised the {doubts}, and we confirmed that the input was as intended."]
    return " ".join([*sentences, f"The analysis used bayes-evidence {version}."]) + "\n"


def _estimate_sentences(posterior: PosteriorAnswer | EffectsAnswer | ArmsAnswer) -> Iterator[str]:
    if isinstance(posterior, EffectsAnswer):
        yield from effects_sentences(posterior, in_full=False)
    elif isinstance(posterior, ArmsAnswer):
        yield from arms_sentences(posterior)
    else:
        yield posterior.summary


def _data_sentences(request: Request, answer: EvidenceAnswer | EffectsAnswer | AnalysisAnswer) -> Iterator[str]:
    if isinstance(request, StudyRequest):
        study = answer.design.study if isinstance(answer, DesignAnswer) else request.study
        yield f"The study was of type {study.tag}, with {study_in_words(study)}."
        return
    data, earlier = request.subject, request.earlier
    if isinstance(data, LinearModelData) and isinstance(answer, EvidenceAnswer | EffectsAnswer):
        data = answer.data  # only the answer's copy has the sizes and the columns' roles
    if isinstance(request, SequentialRequest):
        yield f"We took {counted(request.looks.size, 'look')}, and at the last the data were {data_in_words(data)}."
    else:
        yield f"The data were {data_in_words(data)}."
    if earlier is not None:
        yield f"The priors below were first updated with earlier data, which were {data_in_words(earlier)}."
    yield from model_sentences(data, *([earlier] if earlier else []))


def _summary_with_strength(summary: str, comparison: Comparison) -> str:
    """The summary, and the label of its Bayes factor."""
    if comparison.favors is None or comparison.strength is None or comparison.bayes_factor_text == "1.00":
        return summary
    label = "worth a bare mention" if comparison.strength == "bare_mention" else comparison.strength
    factor = ratio_text(abs(comparison.log_bayes_factor))
    return f"{summary} On Kass and Raftery's scale, a Bayes factor of {factor} is {label}."


def _evidence_sentences(request: Request, evidence: EvidenceAnswer) -> Iterator[str]:
    yield from _comparison_sentences(request, evidence)
    if len(evidence.hypotheses) > 2:
        yield from _term_sentences(evidence.inclusion or ())


def _comparison_sentences(request: Request, evidence: EvidenceAnswer) -> Iterator[str]:
    comparisons, pair = evidence.comparisons, (evidence.comparison.numerator, evidence.comparison.denominator)
    leading = next(each for each in comparisons if (each.numerator, each.denominator) == pair)
    yield _summary_with_strength(evidence.summary, leading)
    are_default_models = evidence.models_considered and request.hypotheses is None
    others = [each for each in comparisons if each is not leading]
    if evidence.comparison.has_phrases:
        yield from (each.summary for each in others if request.compare is not None)
    elif others and (request.compare is not None or not (are_default_models or len(comparisons) > MAX_LISTED)):
        factors = [f"for {each.numerator} over {each.denominator} is {each.bayes_factor_text}" for each in others]
        yield f"The Bayes factor {listed(factors, '; ')}."


def _term_sentences(terms: Sequence[TermInclusion]) -> Iterator[str]:
    """The matched factors lead, since over all models a term shares its evidence with its interactions."""
    matched = [
        f"{each.matched_bayes_factor_text} for {each.term}"
        for each in terms
        if not math.isnan(each.matched_log_bayes_factor)
    ]
    overall = [f"{each.bayes_factor_text} for {each.term}" for each in terms if not math.isnan(each.log_bayes_factor)]
    if matched and matched != overall:
        yield f"Across matched models, which differ only in the term, the Bayes factor is {listed(matched)}."
    if overall:
        yield f"Over all models, the inclusion Bayes factor is {listed(overall)}."


def _analysis_sentences(request: Request, answer: AnalysisAnswer) -> Iterator[str]:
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
        yield f"Under the truth {truth.name}, {claim_about(parameter, truth.prior.completed_for(parameter))}."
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
