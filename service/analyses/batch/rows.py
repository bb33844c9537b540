"""A batch's rows as parsed fields, and the doubts about rows that only the table as a whole can raise."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from schemas.wire.faults import Fault, ask
from service.doubts.review import DOUBTS, as_doubt
from service.doubts.total_row import total_rows
from service.numerics.arrays import Flags, Floats
from service.tables.columns import Levels
from service.tables.table import Block, Numbers

HIDDEN_ROW = as_doubt(
    ask((), "The workbook hides this row, or filters it out, so you may not mean to use it.", "Delete it, or show it."),
    DOUBTS["hidden_rows"],
)
TOTAL_ROW = as_doubt(
    ask(
        (),
        "This row is the sum, mean or sd of the others, and so is no study's data.",
        "Remove it, or pool the studies.",
    ),
    DOUBTS["total_row"],
)
SEARCHED_ROWS = 2000
"""A longer table is searched only for sums at its end, so that it can be streamed."""


class Rows(NamedTuple):
    """The parsed columns of a block that hold data fields."""

    size: int
    numbers: Mapping[str, Numbers]
    words: Mapping[str, Levels]
    malformed: Mapping[int, str]
    doubts: dict[int, list[Fault]]


def with_totals_marked(parts: Iterable[tuple[Block, Rows]], additive: Set[str]) -> Iterator[tuple[Block, Rows]]:
    """The same parts of one table, in order. The last are held back until its end is known.

    Sums of counts are valid data, so a table whose fields are all `additive` has no such doubt.
    """
    held: deque[tuple[Block, Rows]] = deque()
    size = 0
    sums: list[Floats] = []
    for block, rows in parts:
        if rows.numbers.keys() <= additive:
            yield block, rows
            continue
        held.append((block, rows))
        size += rows.size
        while size - held[0][1].size >= SEARCHED_ROWS:
            size -= held[0][1].size
            sums = [sum(sums, np.nansum(_matrix(held[0][1]), axis=0))]
            yield held.popleft()
    if held:
        is_total = _totals(np.vstack([_matrix(rows) for _, rows in held]), sums)
        for _, rows in held:
            for row in np.flatnonzero(is_total[: rows.size]).tolist():
                rows.doubts.setdefault(row, []).append(TOTAL_ROW)
            is_total = is_total[rows.size :]
    yield from held


def _matrix(rows: Rows) -> Floats:
    return np.array([each.values for each in rows.numbers.values()]).T


def _totals(last: Floats, sums_above: Sequence[Floats]) -> Flags:
    if len(last) <= SEARCHED_ROWS and not sums_above:
        return total_rows(last)
    # One row of sums stands for all the rows above those that are searched.
    above = sum(sums_above, np.nansum(last[:-SEARCHED_ROWS], axis=0))
    found, is_total = total_rows(np.vstack([above, last[-SEARCHED_ROWS:]])), np.zeros(len(last), dtype=bool)
    is_total[-SEARCHED_ROWS:] = found[1:] & ~found[0]
    return is_total
