"""The looks of a sequential analysis, and the checks that they are cumulative data from one study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from schemas.data import DATA
from schemas.data.columns import BATCH_TYPES, Categorical, Column, Group, check_columns, scalar_fields
from schemas.data.summary import Summary
from schemas.wire.cures import in_each
from schemas.wire.faults import Cure, Fault
from schemas.wire.fields import Choice, Many, Number, Numbers
from schemas.wire.loading import Tagged
from schemas.wire.record import declarations

MAX_LOOKS = 10_000
_MAX_COUNT = 1e9


@dataclass(frozen=True)
class Looks:
    """The looks, in groups that share their fields. A group's numeric fields are arrays with a row for each look."""

    size: int
    groups: Sequence[Group]

    @cached_property
    def last(self) -> Summary:
        """The final look, with scalar fields."""
        summary = next(summary for rows, summary in self.groups if rows[-1] == self.size - 1)
        values = {name: getattr(summary, name) for name in declarations(type(summary))}
        lasts = {name: each[-1].item() for name, each in values.items() if isinstance(each, np.ndarray)}
        return summary.replace(**lasts) if lasts else summary

    def _in_look_order(self, values: Sequence[Numbers]) -> Numbers:
        """Merge the groups' values into one array in look order. Shape (looks,), or (looks, ...) for tables."""
        is_table = isinstance(values[0], Sequence)
        gathered = np.empty((self.size, *(np.shape(values[0]) if is_table else ())))
        for (rows, _), value in zip(self.groups, values, strict=True):
            gathered[rows] = value
        return gathered

    def questions(self) -> Iterator[Fault]:
        for rows, summary in self.groups:
            for fault in summary.questions():
                # Every look is at one study, so all take the same answer.
                cures = [
                    Cure(each.label, {"looks": in_each(each.changes)}, len(fault.path) + 2)
                    for each in fault.cures
                    if len(fault.path) == 1
                ]
                for index in rows[np.broadcast_to(fault.where, rows.shape)].tolist():
                    yield fault._replace(where=True, cures=cures).under("looks", index)

    def layout_faults(self) -> Iterator[Fault]:
        def layout(look: Summary) -> object:
            return look.tag, look.parts[0].tag, look.layout, look.origin and look.origin.words

        first = next(summary for rows, summary in self.groups if rows[0] == 0)
        detail = f"Every look is at one study: give it the first look's type (`{first.tag}`), design and measure."
        odd = [int(rows[0]) for rows, look in self.groups if layout(look) != layout(first)]
        yield from (Fault(("looks", index), detail) for index in odd)
        for name in () if odd else first.fixed_fields:
            stated = [getattr(look, name) for _, look in self.groups]
            values = self._in_look_order([np.nan if each is None else each for each in stated])
            (known,) = (~np.isnan(values)).nonzero()
            for index in known[values[known] != values[known[:1]]].tolist():
                yield Fault(("looks", index, name), f"`{name}` is part of the question. Give the same at every look.")

    def growth_faults(self) -> Iterator[Fault]:
        totals = [look.running_totals for _, look in self.groups]
        names = [name for name in totals[0] if all(name in each for each in totals)]
        if not names or self.size == 1:
            return
        rises = {name: np.diff(self._in_look_order([each[name] for each in totals]), axis=0) for name in names}
        falls = {name: (rise < 0).reshape(self.size - 1, -1).any(axis=1) for name, rise in rises.items()}
        grows = np.any([(rise != 0).reshape(self.size - 1, -1).any(axis=1) for rise in rises.values()], axis=0)
        faults = [Fault((), f"Its {name} fell since the look before.", fall) for name, fall in falls.items()]
        faults += [Fault((), "Nothing was added since the look before.", ~grows), *self.last.growth_faults(rises)]
        cure = "Each look holds all the data so far, and the oldest comes first."
        if self.last.additive_fields:
            cure += " If each holds only its own new counts, turn `cumulative` off."
        for index in np.flatnonzero(np.any([fault.where for fault in faults], axis=0)).tolist():
            yield Fault(("looks", index + 1), f"{next(each.detail for each in faults if each.where[index])} {cure}")

    @cached_property
    def _sums(self) -> dict[str, Numbers]:
        return {
            name: self._in_look_order([look.counts_in(name) for _, look in self.groups]).cumsum(axis=0)
            for name in self.last.additive_fields
        }

    def sum_faults(self) -> Iterator[Fault]:
        if not self._sums:
            detail = (
                f"Only counts can be added up, and `{self.last.tag}` looks are not counts. Give each look as a "
                "summary of all the data so far."
            )
            yield Fault(("cumulative",), detail)
            return
        fields = declarations(type(self.last))
        for name, sums in self._sums.items():
            field = fields[name].field
            if sums.max() > (field.most if isinstance(field, Number) else _MAX_COUNT):
                yield Fault(("looks",), f"Added up, `{name}` passes its limit. Send fewer looks.")
        yield from (fault._replace(path=("looks",)) for fault in self.added_up().last.faults())

    def added_up(self) -> Self:
        def summed(look: Summary, rows: Any) -> Summary:
            sums = {name: each[rows] if each.ndim == 1 else each[rows[0]].tolist() for name, each in self._sums.items()}
            return look.with_counts(sums)

        return type(self)(self.size, [Group(rows, summed(look, rows)) for rows, look in self.groups])


class LooksField(Many):
    """Looks with only scalar fields are validated by column, for speed. Others, and invalid ones, load one by one."""

    def __init__(self) -> None:
        super().__init__(Tagged(DATA), 1, MAX_LOOKS)

    def read(self, value: Any) -> Any:
        looks = self.checked_list(value)
        groups = _by_column(looks)
        if groups is None:
            groups = [Group(np.array([index]), look) for index, look in enumerate(super().read(looks))]
        return Looks(len(looks), groups)


def _by_column(looks: list[Any]) -> list[Group] | None:
    tag = looks[0].get("type") if isinstance(looks[0], dict) else None
    if not isinstance(tag, str) or tag not in BATCH_TYPES:
        return None
    if not all(type(look) is dict and look.get("type") == tag for look in looks):
        return None
    kind, names = BATCH_TYPES[tag], set().union(*looks) - {"type"}
    fields = scalar_fields(kind)
    words = {
        name: word
        for name, word in looks[0].items()
        if isinstance(field := fields.get(name), Choice)
        and word in field.options
        and all(look.get(name) == word for look in looks)
    }
    names -= words.keys()
    if not all(isinstance(fields.get(name), Number) for name in names):
        return None
    cells = {name: [look.get(name) for look in looks] for name in sorted(names)}
    if any(not set(map(type, column)) <= {int, float, type(None)} for column in cells.values()):
        return None
    columns: dict[str, Column | Categorical] = {
        name: np.array(column, dtype=np.float64) for name, column in cells.items()
    }
    columns |= {name: Categorical(np.zeros(len(looks), dtype=np.intp), [word]) for name, word in words.items()}
    groups, faults = check_columns(kind, columns, np.ones(len(looks), dtype=bool))
    return None if faults else groups
