"""From a parsed request to its answer. An analysis's function and its module both have its endpoint's name."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.request import Request
from schemas.wire.loading import load
from schemas.wire.record import Record


@cache
def analysis_named(name: str) -> Callable[[Any], Record]:
    analysis: Callable[[Any], Record] = getattr(import_module(f"service.analyses.{name}"), name)
    return analysis


def request_for(name: str, document: Any) -> Request:
    """Validate parsed JSON, or raise `InvalidRequestError`."""
    return load(ENDPOINTS[name].request, document)


def answer_to(name: str, request: Request) -> Any:
    # Logs of zero and overflows to infinity are part of working on the log scale.
    with np.errstate(all="ignore"):
        return analysis_named(name)(request)
