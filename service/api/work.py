"""Where a request's work is done: in the worker itself while it is short, and otherwise in a child process."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from flask import Flask, current_app, request

from schemas.wire.faults import Fault, InvalidRequestError
from service.api.exchange import EXCHANGE, Exchange
from service.api.pool import OutOfTimeError, Pool
from service.api.settings import Settings
from service.numerics.budget import Items, OverBudgetError, limited_to

T = TypeVar("T")

_SMALL_BYTES, _FEW_OBJECTS = 2**14, 50
_SHORT_EVALUATIONS = 2e6
"""Work that needs more would hold up other requests, and starts again in a child."""
_EVALUATIONS_A_SECOND = 1e10 / 60
"""Empirical: a little under what one core does, so that the count usually refuses before the clock has to."""
_ROOM_TO_SPARE = 0.9
"""The size that fits comes from a sample, and a shorter request is sampled elsewhere."""


class _Means(NamedTuple):
    seconds: int
    pool: Pool | None


def add_work(app: Flask, settings: Settings, *, has_children: bool) -> None:
    pool = Pool(settings.heavy_requests, settings.work_seconds) if has_children else None
    app.extensions["work"] = _Means(settings.work_seconds, pool)


def is_slow_to_read(body: bytes) -> bool:
    """Reading and checking JSON are not counted. An object takes far longer than a number of as many bytes."""
    return len(body) > _SMALL_BYTES or body.count(b"{") > _FEW_OBJECTS


def run(function: Callable[..., T], *arguments: Any, is_large: bool) -> T:
    """`function(*arguments)`, within the limits on work. It may be begun twice, and must not use Flask's `request`.

    The function, its arguments and its result must pickle. Say `is_large` of work that the count does not see.
    """
    seconds, pool = current_app.extensions["work"]
    evaluations = seconds * _EVALUATIONS_A_SECOND
    try:
        if pool is None:
            with limited_to(evaluations):
                return function(*arguments)
        exchange: Exchange = request.environ[EXCHANGE]
        if not (is_large or exchange.has_begun("work")):
            with suppress(OverBudgetError), limited_to(_SHORT_EVALUATIONS):
                return function(*arguments)
        result: T = exchange.outcome_of(
            "work", lambda: pool.run_in_turn(evaluations, function, arguments, exchange.watch())
        )
    except OverBudgetError as error:
        raise InvalidRequestError(_too_much(seconds, error.fitting)) from None
    except OutOfTimeError:
        raise InvalidRequestError(_too_much(seconds, None)) from None
    return result


def _too_much(seconds: int, fitting: Items | None) -> Fault:
    fault, way_out = f"This is more work than fits in {seconds} s.", "The `bayes-evidence` command has no such limit."
    if fitting is not None and (number := int(_ROOM_TO_SPARE * fitting.number)) > 0:
        return Fault((fitting.field,), f"{fault} Send at most {number:,} {fitting.noun} at a time. {way_out}")
    return Fault((), f"{fault} Ask for less at a time, such as fewer hypotheses, truths, models or rows. {way_out}")
