"""Every error is answered with problem details (RFC 9457)."""

from flask import Flask, Response
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from schemas.wire.codec import TooLargeError, UnreadableError, dump_json
from schemas.wire.faults import InvalidRequestError
from schemas.wire.problem import INTERNAL_FAULT, MEDIA_TYPE, Problem
from service.processes import BusyError

_DETAILS = {
    404: "See /docs for the paths that exist.",
    405: "The `Allow` header lists the methods that it takes.",
    500: INTERNAL_FAULT,
}
_BUSY = "Other large requests are running. Send this one again after the seconds in `Retry-After`."


def _respond(problem: Problem) -> Response:
    return Response(dump_json(problem), problem.status, content_type=MEDIA_TYPE)


def _http_problem(error: HTTPException) -> Response:
    status = error.code or 500
    response = _respond(Problem.of(status, _DETAILS.get(status) or error.description or error.name))
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def answer_errors_with_problems(app: Flask) -> None:
    app.register_error_handler(InvalidRequestError, lambda error: _respond(Problem.invalid(error.faults)))
    app.register_error_handler(UnreadableError, lambda error: _respond(Problem.of(400, str(error))))
    app.register_error_handler(TooLargeError, lambda error: _respond(Problem.of(413, str(error))))
    app.register_error_handler(BusyError, lambda _: _http_problem(ServiceUnavailable(_BUSY, retry_after=2)))
    app.register_error_handler(HTTPException, _http_problem)
