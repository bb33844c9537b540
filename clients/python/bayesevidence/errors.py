"""Why there is no answer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import httpx


class EvidenceError(Exception):
    """Every error of this package."""


class UnreachableError(EvidenceError):
    """No answer came."""


class Fault(NamedTuple):
    pointer: str
    """The field, such as `/data/n1`."""
    detail: str
    code: str = "invalid"
    """The kind of fault. A doubt's code can be passed in `confirm`."""
    is_doubt: bool = False
    question: str | None = None
    """What was seen and what it would do, in words for a person."""
    cures: Sequence[Mapping[str, Any]] = ()
    """Each has a `label`, and a `patch`, `rows` or a `query` to apply."""


class ServiceError(EvidenceError):
    """The service refused or failed."""

    def __init__(self, status: int, detail: str, faults: Sequence[Fault] = (), request_id: str | None = None) -> None:
        super().__init__(status, detail, faults, request_id)  # so that it can be pickled
        self.status, self.detail, self.faults, self.request_id = status, detail, faults, request_id

    @property
    def codes(self) -> list[str]:
        """The code of each kind of fault, once."""
        return list(dict.fromkeys(fault.code for fault in self.faults))

    def __str__(self) -> str:
        return "\n".join(f"{each.pointer}: {each.detail}".removeprefix(": ") for each in self.faults) or self.detail


class InvalidRequestError(ServiceError, ValueError):
    """The request needs mending. `faults` name the fields."""


class UnauthorizedError(ServiceError):
    """The key is missing or wrong."""


class BusyError(ServiceError):
    """The service stayed busy through every retry."""


_KINDS = {401: UnauthorizedError, 503: BusyError} | dict.fromkeys((400, 413, 415, 422), InvalidRequestError)


def error_in(response: httpx.Response) -> ServiceError:
    status, request_id = response.status_code, response.headers.get("X-Request-ID")
    if not response.headers.get("Content-Type", "").startswith("application/problem+json"):
        detail = f"HTTP {status} came from something other than bayes-evidence. Check the address."
        return ServiceError(status, detail, (), request_id)
    problem = response.json()
    faults = [Fault(**{key: each[key] for key in Fault._fields if key in each}) for each in problem.get("errors") or ()]
    return _KINDS.get(status, ServiceError)(status, problem["detail"], faults, request_id)
