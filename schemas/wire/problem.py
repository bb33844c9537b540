"""Error responses, in the format of RFC 9457."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from schemas.wire.faults import Fault
from schemas.wire.fields import Flag, Json, Many, Named, OrNull, Refer, Text, Whole, Wire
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


class _AnyObject(Wire):
    def json_schema(self, refer: Refer) -> Json:
        return {"type": "object", "additionalProperties": True}


class OfferedCure(Record):
    """One way to mend a fault. Apply all the parts that it has, and send the request again."""

    label: str = wire(Text(), "The words for a button.")
    patch: Mapping[str, Any] | None = wire(_AnyObject(), "A JSON merge patch (RFC 7386) on the request.", None)
    rows: Sequence[int] | None = wire(
        Many(Whole()), "The rows to leave out of the `table` or the `studies`, counted from 0.", None
    )
    query: Mapping[str, str | None] | None = wire(
        Named(OrNull(Text())), "Where the body is a file, the options to set in the query. Null removes one.", None
    )


def offered(fault: Fault) -> list[OfferedCure] | None:
    """Those of its cures that can be applied to this kind of request."""
    cures = (each for each in fault.cures if each.patch or each.rows or each.query)
    return [OfferedCure(label=each.label, patch=each.patch, rows=each.rows, query=each.query) for each in cures] or None


def question_field() -> Any:
    return wire(Text(), "For a doubt or an ambiguity: what was seen and what it would do, in a person's words.", None)


def cures_field() -> Any:
    return wire(Many(Nested(OfferedCure)), "Each cure or reading that a program can apply.", None)


class FieldProblem(Record):
    """One fault in a request."""

    code: str = wire(Text(), "A stable name for the kind of fault. A doubt's code can be listed in `confirm`.")
    pointer: str = wire(Text(), "A JSON pointer to the field, such as `/data/successes`.")
    detail: str = wire(Text(), "What is wrong, and how to fix it.")
    is_doubt: bool = wire(Flag(), "Whether its code can be listed in `confirm`.")
    question: str | None = question_field()
    cures: Sequence[OfferedCure] | None = cures_field()

    @classmethod
    def of(cls, fault: Fault) -> Self:
        return cls(
            code=fault.code,
            pointer=fault.pointer,
            detail=fault.detail,
            is_doubt=fault.is_doubt,
            question=fault.question,
            cures=offered(fault),
        )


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
        errors = [FieldProblem.of(fault) for fault in faults]
        first = f"{errors[0].pointer}: {errors[0].detail}".removeprefix(": ")
        more = f" See `errors` for {len(errors) - 1} more." if len(errors) > 1 else ""
        return cls.of(422, first + more, errors)
