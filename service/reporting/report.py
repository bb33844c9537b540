"""A paragraph for a paper: the data, the model, every prior, the result and the version."""

from collections.abc import Iterator

from schemas.analyses.arms import ArmsAnswer
from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import AnalysisAnswer, ComparingAnswer, EvidenceAnswer
from schemas.analyses.posterior import PosteriorAnswer
from schemas.analyses.request import Request
from schemas.analyses.sequential import SequentialRequest
from schemas.analyses.studies import StudyRequest
from schemas.data.means.t_test import TTestData
from schemas.data.regression.linear_model import LinearModelData
from service.reporting.report_arms import arms_sentences
from service.reporting.report_data import data_in_words, detail_sentences, model_sentences, shared_priors
from service.reporting.report_effects import effects_sentences
from service.reporting.report_findings import comparison_sentences, direction_sentences, term_sentences
from service.reporting.report_meta import finding_sentences, prior_sentences_of
from service.reporting.report_plans import analysis_sentences, study_sentences
from service.reporting.report_priors import compared_sentences, prior_sentences, priors_sentence, settings_priors
from service.reporting.words import counted, listed

DOUBTS_IN_WORDS = {
    "alpha_as_level": "a confidence level was a significance level",
    "baseline_rate": "the prior mean of the log odds was a rate",
    "dispersion": "the counts varied more than the model allows",
    "group_codes": "some of the values were codes for groups",
    "hidden_rows": "the workbook's hidden rows belonged in the data",
    "independence": "the observations were nested or paired",
    "log_scale": "the estimates were ratios rather than their logs",
    "missing_code": "an extreme value was a code for missing data",
    "null_ratio": "a log ratio of 1 was meant as a ratio of 1",
    "per_unit": "the default prior suited a ratio per unit",
    "percentage_points": "the prior on the risk difference was in percentage points",
    "random_slopes": "the model needed a random slope",
    "raw_prior": "the prior on the effect size was in the units of the data",
    "total_row": "a row or a column was a summary of the others",
}
"""By each doubt's code, what completes "The software asked whether ..."."""


def report(
    request: Request,
    answer: EvidenceAnswer | AnalysisAnswer,
    evidence: EvidenceAnswer | None = None,
    posterior: PosteriorAnswer | EffectsAnswer | ArmsAnswer | None = None,
) -> str:
    """`evidence` and `posterior` are for the same data and hypotheses, and add what `answer` does not hold."""
    evidence = answer if isinstance(answer, EvidenceAnswer) else evidence
    hypotheses = (evidence or answer).hypotheses
    findings = [
        *(_evidence_sentences(request, evidence, posterior) if evidence else ()),
        *(_estimate_sentences(posterior) if posterior else ()),
        *(() if isinstance(answer, EvidenceAnswer) else analysis_sentences(request, answer)),
    ]
    data, earlier = request.subject, [request.earlier] if request.earlier else []
    priors = list(prior_sentences(request, hypotheses, evidence, shared_priors(data, *earlier)))
    sentences = [
        *_data_sentences(request, evidence or answer),
        *compared_sentences(request, hypotheses, evidence),
        *findings,
        *priors,
    ]
    return _paragraph(sentences, request, answer.version)


def effects_report(request: Request, answer: EffectsAnswer) -> str:
    """The report on one linear model's estimates, which compares no hypotheses."""
    sentences = [
        *_data_sentences(request, answer),
        *effects_sentences(answer, in_full=True),
        priors_sentence(list(settings_priors(answer.data, answer.test))),
    ]
    return _paragraph(sentences, request, answer.version)


def meta_report(
    request: Request,
    answer: EvidenceAnswer | AnalysisAnswer,
    evidence: EvidenceAnswer,
    posterior: PosteriorAnswer | None,
) -> str:
    """A review leads with its findings, and ends with its priors."""
    compared = " ".join(comparison_sentences(request, evidence))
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
        doubts = listed([f"whether {DOUBTS_IN_WORDS[code]}" for code in codes])
        sentences = [*sentences, f"The software asked {doubts}, and we confirmed that the input was as intended."]
    return " ".join([*sentences, f"The analysis used bayes-evidence {version}."]) + "\n"


def _evidence_sentences(request: Request, evidence: EvidenceAnswer, posterior: object) -> Iterator[str]:
    yield from comparison_sentences(request, evidence)
    if len(evidence.hypotheses) > 2:
        yield from term_sentences(evidence.inclusion or ())
    yield from direction_sentences(request, evidence, posterior)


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
    if isinstance(data, LinearModelData | TTestData) and isinstance(answer, EvidenceAnswer | EffectsAnswer):
        data = answer.data  # only the answer's copy has the sizes, the columns' roles and the null mean
    if isinstance(request, SequentialRequest):
        yield f"We took {counted(request.looks.size, 'look')}, and at the last the data were {data_in_words(data)}."
    else:
        yield f"The data were {data_in_words(data)}."
    yield from detail_sentences(data)
    if earlier is not None:
        yield f"The priors were first updated with earlier data, which were {data_in_words(earlier)}."
    yield from model_sentences(data, *([earlier] if earlier else []))
