"""A table once it has been read. This module does not load polars, so every request may import it."""

from typing import TYPE_CHECKING, NamedTuple

from service.engines.frame import Frame
from service.frames.formula import Formula
from service.numerics.arrays import Floats, Indices

if TYPE_CHECKING:
    from service.frames.source import Source


class Observations(NamedTuple):
    """The complete rows of a table, as a formula uses them."""

    formula: Formula
    frame: Frame
    outcome: Floats
    """Shape (rows,), or (rows, outcomes) in a batch."""
    source: "Source"
    """The whole table, with the columns that the formula leaves out."""
    rows: Indices
    """Each complete row's index in `source`."""
