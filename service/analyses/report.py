"""Runs the extra analyses that a report needs: it describes the evidence and the estimates together."""

from contextlib import suppress
from typing import Any

from schemas.analyses.arms import ArmsAnswer
from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import EvidenceRequest
from schemas.analyses.posterior import PosteriorRequest
from schemas.analyses.request import Request
from schemas.analyses.studies import StudyRequest
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.summary import ParameterSummary
from schemas.hypotheses import ArmsTest, FactorialTest
from schemas.priors import PointPrior
from schemas.wire.faults import InvalidRequestError
from service.analyses.run import answer_to
from service.reporting.report import effects_report, meta_report, report


def report_on(name: str, request: Request, answer: Any) -> str:
    if isinstance(request, StudyRequest):
        return report(request, answer)
    if isinstance(answer, EffectsAnswer):
        return effects_report(request, answer)
    question: dict[str, Any] = {
        "data": request.subject,
        "given": request.earlier,
        "hypotheses": request.hypotheses,
        "test": request.test,
        "compare": request.compare,
    }
    if isinstance(answer, ArmsAnswer):
        return report(request, answer_to("evidence", EvidenceRequest(**question)), posterior=answer)
    if isinstance(request.subject, MetaAnalysisData):
        return _report_on_review(name, request, answer, question)
    if name == "posterior":
        return report(request, answer_to("evidence", EvidenceRequest(**question)), posterior=answer)
    if name != "evidence":
        return report(request, answer, evidence=answer_to("evidence", EvidenceRequest(**question)))
    posterior = None
    leaves_it_open = not all(isinstance(each.prior, PointPrior) for each in answer.hypotheses)
    # Where the posterior is refused, the report still gives the evidence.
    with suppress(InvalidRequestError):
        if isinstance(answer.test, ArmsTest) or (isinstance(request.subject, ParameterSummary) and leaves_it_open):
            posterior = answer_to("posterior", PosteriorRequest(**question, points=2))
        elif isinstance(answer.test, FactorialTest):
            scales = answer.test.replace(pairs=None)
            posterior = answer_to("posterior", PosteriorRequest(data=request.subject, test=scales))
    return report(request, answer, posterior=posterior)


def _report_on_review(name: str, request: Request, answer: Any, question: dict[str, Any]) -> str:
    evidence = answer if name == "evidence" else answer_to("evidence", EvidenceRequest(**question))
    posterior = answer if name == "posterior" else None
    with suppress(InvalidRequestError):
        posterior = posterior or answer_to("posterior", PosteriorRequest(**question, points=2))
    return meta_report(request, answer, evidence, posterior)
