"""A paragraph for a paper: the data, the model, every prior, the result and the version."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.arms import ArmsAnswer
from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import AnalysisAnswer, ComparingAnswer, Comparison, EvidenceAnswer, TermInclusion
from schemas.analyses.posterior import PosteriorAnswer
from schemas.analyses.request import Request
from schemas.analyses.sequential import SequentialRequest
from schemas.analyses.studies import StudyRequest
from schemas.data.regression.linear_model import LinearModelData
from service.reporting.numbers import ratio_text
from service.reporting.report_arms import arms_sentences
from service.reporting.report_data import data_in_words, model_sentences
from service.reporting.report_effects import effects_sentences
from service.reporting.report_meta import finding_sentences, prior_sentences_of
from service.reporting.report_plans import analysis_sentences, study_sentences
from service.reporting.report_priors import prior_sentences, settings_sentences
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
        *(() if isinstance(answer, EvidenceAnswer) else analysis_sentences(request, answer)),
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
        *(analysis_sentences(request, answer) if isinstance(answer, ComparingAnswer) else ()),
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
        yield from study_sentences(request, answer)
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
