"""The analyses, each written once for every handler."""

from collections.abc import Callable
from typing import Any

import numpy as np

from schemas.endpoints import ENDPOINTS
from schemas.record import Record, load
from service.analyses.evidence import evidence

_ANALYSES: dict[str, Callable[[Any], Record]] = {"evidence": evidence}


def analyse(name: str, document: Any) -> Record:
    """Validate parsed JSON and answer it, or raise `InvalidRequestError`."""
    request = load(ENDPOINTS[name].request, document)
    # Logs of zero and overflows to infinity are part of working on the log scale.
    with np.errstate(all="ignore"):
        return _ANALYSES[name](request)
