"""From a parsed request to its answer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from schemas.analyses.design import DesignRequest
from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.request import Request
from schemas.wire.loading import load
from schemas.wire.record import Record
from service.analyses.evidence import evidence
from service.analyses.posterior import posterior
from service.analyses.predictions import predictions
from service.analyses.robustness import robustness
from service.analyses.sequential import sequential


def _design(request: DesignRequest) -> Record:
    # Imported on first use, because it loads parts of SciPy that would slow every start of the command.
    from service.analyses.design import design

    return design(request)


_ANALYSES: dict[str, Callable[[Any], Record]] = {
    "evidence": evidence,
    "posterior": posterior,
    "predictions": predictions,
    "robustness": robustness,
    "sequential": sequential,
    "design": _design,
}


def request_for(name: str, document: Any) -> Request:
    """Validate parsed JSON, or raise `InvalidRequestError`."""
    return load(ENDPOINTS[name].request, document)


def answer_to(name: str, request: Request) -> Any:
    # Logs of zero and overflows to infinity are part of working on the log scale.
    with np.errstate(all="ignore"):
        return _ANALYSES[name](request)
