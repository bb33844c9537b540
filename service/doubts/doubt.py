"""The declaration of a doubt."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import Fault
from schemas.wire.fields import Json


class Stage(IntEnum):
    """A mistake of one stage would set off the tests of later ones, so only the earliest stage's doubts are raised."""

    ROWS = 1
    """Some rows or columns are not observations."""
    VALUES = 2
    """Some values do not mean what they are taken to."""
    MODEL = 3
    """The model or the prior does not suit the data."""


class Doubt(NamedTuple):
    code: str
    stage: Stage
    find: Callable[[Summary, Request], Iterable[Fault]]
    """Its test, for one data set of any type. A path that starts with "data" is within that data set.

    In a batch, numeric fields are columns, and a fault's `where` has a value for each row or outcome.
    """
    arises: str
    """For the manual, as are the next three: what was seen."""
    effect: str
    """What it would do to the result."""
    cure: str
    example: Json | None
    """A request for evidence that raises it, or None if only a file can."""
