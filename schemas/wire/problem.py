"""Error responses, in the format of RFC 9457."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Text, Whole
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire

MEDIA_TYPE = "application/problem+json"
INTERNAL_FAULT = "This is a fault in the service, not in the request. Please report it."


class ProblemKind(NamedTuple):
    slug: str
    title: str


PROBLEM_KINDS = {
    400: ProblemKind("unreadable", "The body cannot be read"),
    401: ProblemKind("unauthorized", "A key is needed"),
    404: ProblemKind("not-found", "There is nothing at this path"),
    405: ProblemKind("method-not-allowed", "This path does not take this method"),
    413: ProblemKind("too-large", "The body is too large"),
    415: ProblemKind("unsupported-media-type", "The body has another media type"),
    422: ProblemKind("invalid", "The request is invalid"),
    500: ProblemKind("internal", "The service failed"),
    503: ProblemKind("busy", "The service is busy"),
}


class FieldProblem(Record):
    """One fault in a request."""

    code: str = wire(Text(), "A stable name for the kind of fault. A doubt's code can be listed in `confirm`.")
    pointer: str = wire(Text(), "A JSON pointer to the field, such as `/data/successes`.")
    detail: str = wire(Text(), "What is wrong, and how to fix it.")


class Problem(Record):
    """Why a request was not answered."""

    type: str = wire(Text(), "A stable URI for this kind of problem.")
    title: str = wire(Text(), "A stable name for this kind of problem.")
    status: int = wire(Whole(400, 599), "The HTTP status.")
    detail: str = wire(Text(), "What went wrong this time.")
    errors: Sequence[FieldProblem] | None = wire(Many(Nested(FieldProblem)), "With 422, every fault found.", None)

    @classmethod
    def of(cls, status: int, detail: str, errors: Sequence[FieldProblem] | None = None) -> Self:
        slug, title = PROBLEM_KINDS.get(status, ProblemKind("refused", "The request was refused"))
        return cls(type=f"urn:bayes-evidence:problem:{slug}", title=title, status=status, detail=detail, errors=errors)

    @classmethod
    def invalid(cls, faults: Sequence[Fault]) -> Self:
        errors = [FieldProblem(code=fault.code, pointer=fault.pointer, detail=fault.detail) for fault in faults]
        first = f"{errors[0].pointer}: {errors[0].detail}".removeprefix(": ")
        more = f" See `errors` for {len(errors) - 1} more." if len(errors) > 1 else ""
        return cls.of(422, first + more, errors)
