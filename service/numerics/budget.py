"""A deterministic limit on computation.

The unit of work is one evaluation of a simple integrand. The count depends on the request alone, never on a clock.

A refusal should be prompt, so the limit holds only while the work is young. Work that no forecast has refused by then
is committed: whoever has waited that long is better served by the answer. It is stopped only if it proves hopeless.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

CALL = 20_000
"""The fixed overhead of one quadrature call, in those units. Empirical, as is every cost passed to `spend`."""
_PATIENCE = 3e8
"""About 2 s. A pilot that has overrun its share may go on for this long, to find how many items would fit."""
_COMMITTED_AFTER = 6e8
"""About 3 s."""
_HOPELESS = 2
"""Empirical: costs overstate the time by up to this factor, so work of more budgets than this cannot finish."""


class Items(NamedTuple):
    """A list in the request whose length drives the work."""

    field: str
    number: int
    noun: str


class OverBudgetError(Exception):
    def __init__(self, fitting: Items | None = None) -> None:
        """`fitting` is the number of items that the budget allows, or 0 if that number is unknown."""
        super().__init__(fitting)
        self.fitting = fitting


@dataclass
class _Meter:
    limit: float
    """The budget, or the part of it that the innermost `share_of` allows."""
    hopeless: float
    spent: float = 0.0

    def refuses(self, evaluations: float) -> bool:
        return self.spent + evaluations > (self.limit if self.spent < _COMMITTED_AFTER else self.hopeless)


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def limited_to(evaluations: float) -> Iterator[None]:
    token = _meter.set(_Meter(evaluations, _HOPELESS * evaluations))
    try:
        yield
    finally:
        _meter.reset(token)


def spend(evaluations: float) -> None:
    """Charge for work that is about to be done. Raises `OverBudgetError` past the limit."""
    if (meter := _meter.get()) is not None:
        if meter.refuses(evaluations):
            raise OverBudgetError
        meter.spent += evaluations


def spent() -> float:
    """The work so far, or 0 where there is no limit. It is for forecasts only: no result may depend on it."""
    return meter.spent if (meter := _meter.get()) else 0.0


def expect(evaluations: float) -> None:
    """Raises now if this much further work cannot fit. It charges nothing. Forecast as early as is possible."""
    if (meter := _meter.get()) is not None and meter.refuses(evaluations):
        raise OverBudgetError


@contextmanager
def share_of(items: Items, share: float) -> Iterator[None]:
    """Wraps work that is at most this share of what is left, and stops it once it overruns that share of the budget."""
    meter = _meter.get()
    if meter is None:
        yield
        return
    limit = meter.limit
    meter.limit = min(limit, meter.spent + max((limit - meter.spent) * share, _PATIENCE))
    try:
        yield
    except OverBudgetError as error:
        if items.number == 1 or (error.fitting and (share >= 1 or error.fitting.field == items.field)):
            raise
        raise OverBudgetError(items._replace(number=0)) from None
    finally:
        meter.limit = limit


@contextmanager
def first_of(items: Items, done: int, margin: float = 1) -> Iterator[None]:
    """Wraps the work on the first `done` items, and raises if that rate would exceed the budget for all of them.

    The other items are taken to cost `margin` times as much.
    """
    meter = _meter.get()
    if meter is None or not done:
        yield
        return
    before = meter.spent
    with share_of(items, done / max(items.number, done)):
        yield
    each = margin * (meter.spent - before) / done
    if each and items.number > done and meter.refuses(each * (items.number - done)):
        raise OverBudgetError(items._replace(number=max(int((meter.limit - before) / each), 0)))
