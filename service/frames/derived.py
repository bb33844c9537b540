"""Columns that a formula computes from the table's own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from schemas.wire.faults import InvalidRequestError
from service.frames.column import LARGEST, Column
from service.frames.transformations import Transformation
from service.numerics.arrays import Floats
from service.tables.columns import column_from, frame_of


@dataclass(frozen=True)
class Derived(Column):
    origin: Column = field(kw_only=True)

    @classmethod
    def of(cls, name: str, origin: Column, values: Floats) -> "Derived":
        block = replace(origin.block, names=[name], cells=frame_of([column_from(values)]), categories={})
        return cls(name, block, 0, origin.path_to, origin=origin)

    def is_factor(self) -> bool:
        return False

    def refusal(self, row: int, detail: str, code: str = "invalid") -> InvalidRequestError:
        """It points at the cell that the user can mend."""
        return self.origin.refusal(row, detail, code)


def transformed(transformation: Transformation, arguments: Sequence[Column]) -> Derived:
    """Refuses the first row whose value is outside the function's domain."""
    given = [each.amounts(f"The values in {transformation.name}") for each in arguments]
    values = transformation.apply(*given)
    is_undefined = ~(np.abs(values) <= LARGEST) & ~np.isnan(given).any(axis=0)
    if is_undefined.any():
        row, others = int(is_undefined.argmax()), int(is_undefined.sum()) - 1
        detail = transformation.why_undefined(*(float(each[row]) for each in given))
        more = f" The same holds for {others:,} more of its cells." if others else ""
        raise arguments[0].refusal(row, detail + more)
    return Derived.of(transformation.name, arguments[0], values)
