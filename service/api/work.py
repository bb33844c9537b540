"""Where a request's work runs: in the worker itself while it is short, and otherwise in a child process."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from flask import current_app, request
from werkzeug.exceptions import BadRequest, HTTPException, InternalServerError

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError
from service.api.connections import has_disconnected
from service.api.logs import ChildError, configure_logging, stack_of
from service.numerics.budget import Items, OverBudgetError, limited_to
from service.processes import CancelledError, CrashError, DeadlineError, Pool

T = TypeVar("T")

_EVALUATIONS_IN_WORKER = 2e6
"""About 10 ms. Work that needs more would delay other requests, so it starts again in a child."""
_EVALUATIONS_PER_SECOND = 1e10 / 60
"""Empirical: a little under what one core does, so that the budget usually runs out before the time does."""
_SAFETY_FACTOR = 0.9
"""The size that fits is estimated from a sample of the items, and a shorter request has another sample."""
_CLIENT_ERRORS = (InvalidRequestError, UnreadableError, TooLargeError, OverBudgetError, HTTPException)


def run(function: Callable[..., T], *arguments: Any, in_child: bool = True) -> T:
    """`function(*arguments)`, within the limits on work. It must pickle, and must not use Flask's `request`.

    Unless `in_child`, the worker tries it first under a small budget. An app with no pool runs everything itself.
    """
    seconds = current_app.config["SETTINGS"].work_seconds
    pool: Pool | None = current_app.config["POOL"]
    task, evaluations = partial(function, *arguments), seconds * _EVALUATIONS_PER_SECOND
    try:
        if pool is None:
            with limited_to(evaluations):
                return task()
        if not in_child:
            with suppress(OverBudgetError), limited_to(_EVALUATIONS_IN_WORKER):
                return task()
        return pool.run(partial(_run_in_child, task, evaluations), seconds, partial(has_disconnected, request.environ))
    except OverBudgetError as error:
        raise InvalidRequestError(_too_much_work(seconds, error.fitting)) from None
    except DeadlineError:
        raise InvalidRequestError(_too_much_work(seconds, None)) from None
    except CancelledError:
        raise BadRequest("The connection was closed, so the work was stopped. Keep it open both ways.") from None
    except CrashError as error:
        current_app.logger.error("%s", error)
        raise InternalServerError from None


def initialize_child() -> None:
    """Import the analyses and polars before the first request needs them."""
    configure_logging()
    import service.analyses.batch.bodies
    import service.api.analyses  # noqa: F401

    gc.freeze()


def _run_in_child(task: Callable[[], T], evaluations: float) -> T:
    try:
        with limited_to(evaluations):
            return task()
    except _CLIENT_ERRORS:
        raise
    except Exception as error:  # a pickled exception loses its traceback
        raise ChildError(type(error).__name__, stack_of(error)) from None


def _too_much_work(seconds: int, fitting: Items | None) -> Fault:
    cure = "Ask for less at a time, such as fewer hypotheses, truths, models or rows."
    if fitting is not None:
        number = int(_SAFETY_FACTOR * fitting.number)
        cure = f"Send {f'at most {number:,}' if number else 'fewer, or simpler,'} {fitting.noun} at a time."
        if fitting.noun == "models" and not number:  # even two may be too costly
            cure = "Drop some terms or random slopes, use fewer levels, or list a few small models in `hypotheses`."
        elif fitting.noun == "models":  # the request seldom lists them
            cure += " Each term can double their number: drop some terms, or list a few models in `hypotheses`."
    detail = f"This is more work than fits in {seconds} s. {cure} The `bayes-evidence` command has no such limit."
    return Fault((fitting.field,) if fitting else (), detail, code="too_large")
