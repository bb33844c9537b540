"""Detects an outcome column and a column of group codes that were sent as two groups."""

from collections.abc import Iterator, Sequence

from schemas.wire.faults import Fault

_MAX_RATING_LEVELS = 7


def code_faults(x: Sequence[float | None], y: Sequence[float | None]) -> Iterator[Fault]:
    if len(x) != len(y):
        return
    for name, codes, outcome in (("y", y, x), ("x", x, y)):
        if set(codes) - {None} in ({0, 1}, {1, 2}) and len(set(outcome) - {None}) > _MAX_RATING_LEVELS:
            detail = (
                "These could be the codes of the groups, or one group's values. If codes, split the other list by "
                "them into `x` and `y`. If values, add a null to this list, so that the two differ in length."
            )
            yield Fault((name,), detail)
