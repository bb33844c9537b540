"""From a parsed request to its answer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from schemas.analyses.design import DesignRequest
from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.request import Request
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import InvalidRequestError
from schemas.wire.record import Record
from service.analyses.evidence import evidence
from service.analyses.posterior import posterior
from service.analyses.predictions import predictions
from service.analyses.reduced import load_with_tables, order_faults
from service.analyses.robustness import robustness
from service.analyses.sequential import sequential
from service.analyses.studies.requests import with_studies_read
from service.doubts.review import reviewed
from service.reporting.report_data import caveat_on

if TYPE_CHECKING:
    from service.frames.files import TableFile


def _design(request: DesignRequest) -> Record:
    # Imported on first use, because it loads parts of SciPy that would slow every start of the command.
    from service.analyses.design import design

    return design(request)


_ANALYSES: dict[str, Callable[[Any], Any]] = {
    "evidence": evidence,
    "posterior": posterior,
    "predictions": predictions,
    "robustness": robustness,
    "sequential": sequential,
    "design": _design,
}


@np.errstate(all="ignore")
def request_for(name: str, document: Any, file: "TableFile | None" = None) -> Request:
    """Validate parsed JSON, read its table or the `file`, and check for doubts. Raises `InvalidRequestError`."""
    request = load_with_tables(ENDPOINTS[name].request, document, file)
    if isinstance(request.subject, LinearModelData):
        from service.frames.observations import read_observations  # it loads polars, which only tables need

        request = request.replace(data=read_observations(request.subject, file))
    elif isinstance(request.subject, MetaAnalysisData):
        request = with_studies_read(request)
    if faults := order_faults(request):
        raise InvalidRequestError(*faults)
    return reviewed(request)


def answer_to(name: str, request: Request) -> Any:
    # Logs of zero and overflows to infinity are part of working on the log scale.
    with np.errstate(all="ignore"):
        answer = _ANALYSES[name](request)
    if caveat := caveat_on(request.subject):
        answer = answer.replace(summary=f"{answer.summary} {caveat}")
    return answer.replace(confirmed=request.confirm) if request.confirm else answer
