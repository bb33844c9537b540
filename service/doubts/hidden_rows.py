"""Rows that a workbook hides or filters out."""

from collections.abc import Iterator, Sequence

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import Fault, Path, ask
from service.doubts.doubt import Doubt, Stage
from service.doubts.samples import observations_of

_MAX_LISTED = 8
_EFFECT = "Hidden rows would count like any other, so the result would not be for the table that you see."
_CURE = "Delete them to leave them out, or show them to use them."


def hidden_row_faults(hidden: Sequence[int], path: Path) -> Iterator[Fault]:
    """`hidden` holds the rows' numbers in their sheet."""
    if hidden:
        listed = ", ".join(map(str, hidden[:_MAX_LISTED]))
        more = f" and {len(hidden) - _MAX_LISTED:,} more" if len(hidden) > _MAX_LISTED else ""
        rows = "row" if len(hidden) == 1 else "rows"
        yield ask(path, f"The workbook hides or filters out {rows} {listed}{more}. {_EFFECT}", _CURE)


def _find(data: Summary, _: Request) -> Iterator[Fault]:
    if table := observations_of(data):
        yield from hidden_row_faults(table.source.block.hidden, ("data", "table"))


DOUBT = Doubt(
    code="hidden_rows",
    stage=Stage.ROWS,
    find=_find,
    arises="A workbook hides some rows of its table, or filters them out.",
    effect=_EFFECT,
    cure=_CURE,
    example=None,
)
