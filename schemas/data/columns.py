"""Validating many summaries at once, by column, with the same fields and checks as a single summary."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from marshmallow import ValidationError
from numpy.typing import NDArray

from schemas.data import DATA
from schemas.data.summary import Summary
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Echoed, Flag, Number, Text, Wire, faults_in
from schemas.wire.loading import missing_field
from schemas.wire.record import REQUIRED, by_class, declarations

Column: TypeAlias = NDArray[np.float64]
"""A numeric field's value in each row, and NaN where it is missing."""
RowIndices: TypeAlias = NDArray[np.intp]


class Categorical(NamedTuple):
    """A categorical or boolean field. `codes` index into `cells`, and -1 is missing."""

    codes: RowIndices
    cells: Sequence[Any]


class RowFault(NamedTuple):
    rows: RowIndices
    fault: Fault


class Group(NamedTuple):
    """Valid rows with the same fields and categorical values, as one summary whose numeric fields are arrays."""

    rows: RowIndices
    summary: Summary

    def only(self, kept: NDArray[np.bool_]) -> "Group":
        if kept.all():
            return self
        fields = {name: getattr(self.summary, name) for name in declarations(type(self.summary))}
        columns = {name: each[kept] for name, each in fields.items() if isinstance(each, np.ndarray)}
        return Group(self.rows[kept], self.summary.replace(**columns))


def _plain_fields(kind: type[Summary]) -> Mapping[str, Wire]:
    fields = {name: each.field for name, each in declarations(kind).items()}
    return {
        name: field
        for name, field in fields.items()
        if isinstance(field, Number | Choice | Flag | Text) and not isinstance(field, Echoed)
    }


scalar_fields: Callable[[type[Summary]], Mapping[str, Wire]] = by_class(_plain_fields)
"""The scalar fields, which a table's cell can hold."""


def _is_plain(kind: type[Summary]) -> bool:
    """Whether one row of a table can hold data of this type."""
    plain = scalar_fields(kind)
    has_form = not kind.forms or any(plain.keys() >= set(form.needs) for form in kind.forms)
    required = {name for name, each in declarations(kind).items() if each.default is REQUIRED}
    return has_form and kind.table_field is None and required <= plain.keys()


BATCH_TYPES = {str(kind.tag): kind for kind in DATA.variants if issubclass(kind, Summary) and _is_plain(kind)}


class RowPattern(NamedTuple):
    """Rows with the same categorical values and the same numeric fields present. `numbers` are whole columns."""

    rows: RowIndices
    words: Mapping[str, Any]
    numbers: Mapping[str, Column]


@np.errstate(all="ignore")
def group_by_pattern(
    kind: type[Summary], columns: Mapping[str, Column | Categorical], usable: NDArray[np.bool_]
) -> tuple[list[RowPattern], list[RowFault]]:
    """Validate each cell separately, and group the `usable` rows that pass."""
    fields, faults, valid = scalar_fields(kind), [], usable.copy()
    numbers = {name: column for name, column in columns.items() if not isinstance(column, Categorical)}
    words: dict[str, Categorical] = {}
    patterns = np.zeros(len(usable), dtype=np.intp)
    for name, column in columns.items():
        field = fields[name]
        if isinstance(column, Categorical):
            words[name], wrong = _read_words(field, column)
            choices, choice = len(words[name].cells) + 1, words[name].codes + 1
        else:
            assert isinstance(field, Number)
            choices, choice = 2, 1 - np.isnan(column)
            is_wrong, is_extreme = ~np.isnan(column) & np.logical_not(field.accepts(column)), field.breaks_guard(column)
            wrong = [
                (is_wrong & ~is_extreme, f"Give {field.wanted_for()}."),
                (is_wrong & is_extreme, f"Give {field.wanted}."),
            ]
        for failed, detail in wrong:
            if failed.any():
                faults.append(RowFault(np.flatnonzero(failed & usable), Fault((name,), detail)))
                valid &= ~failed
        patterns = patterns * choices + choice

    found = []
    for members in split_rows(np.flatnonzero(valid), patterns[valid]):
        stated = {name: cells[codes[members[0]]] for name, (codes, cells) in words.items() if codes[members[0]] >= 0}
        filled = {name: column for name, column in numbers.items() if not np.isnan(column[members[0]])}
        found.append(RowPattern(members, stated, filled))
    return found, faults


@np.errstate(all="ignore")
def check_columns(
    kind: type[Summary], columns: Mapping[str, Column | Categorical], usable: NDArray[np.bool_]
) -> tuple[list[Group], list[RowFault]]:
    """Validate the `usable` rows. Return the valid ones in groups, and the faults of the others."""
    groups = []
    patterns, faults = group_by_pattern(kind, columns, usable)
    for members, stated, filled in patterns:
        cases = kind.cases(filled)
        for rows in [members] if cases is None else split_rows(members, cases[members]):
            summary = kind.blank(**stated, **{name: column[rows] for name, column in filled.items()})
            given = {*stated, *filled}
            # A check returns at its first fault, so the remaining rows are checked again until none fails.
            while len(rows) and (found := list(_faults(summary, given, columns.keys() - given))):
                rows = rows[record_faults(rows, found, faults)]
                summary = kind.blank(**stated, **{name: column[rows] for name, column in filled.items()})
            if len(rows):
                groups.append(Group(rows, summary.completed()))
    return groups, faults


def record_faults(rows: RowIndices, found: Iterable[Fault], faults: list[RowFault]) -> NDArray[np.bool_]:
    """Append the faults `found` in these rows to `faults`, and return a mask of the rows that have none."""
    valid = np.ones(len(rows), dtype=bool)
    for fault in found:
        failed = np.broadcast_to(fault.where, rows.shape)
        faults.append(RowFault(rows[failed], fault._replace(where=True)))
        valid &= ~failed
    return valid


def _read_words(field: Wire, column: Categorical) -> tuple[Categorical, list[tuple[NDArray[np.bool_], str]]]:
    """Recode so that all spellings of a value share a code. Also return a row mask for each error message."""
    values: list[Any] = []
    codes = np.full(len(column.cells) + 1, -1)
    wrong: dict[str, list[int]] = {}
    for position, cell in enumerate(column.cells):
        try:
            value = field.read_cell(cell)
        except ValidationError as error:
            wrong.setdefault(faults_in(error)[0].detail, []).append(position)
            continue
        values += [value] if value not in values else []
        codes[position] = values.index(value)
    return Categorical(codes[column.codes], values), [
        (np.isin(column.codes, at), detail) for detail, at in wrong.items()
    ]


def split_rows(rows: RowIndices, keys: NDArray[Any]) -> list[RowIndices]:
    if not len(rows) or keys.min() == keys.max():
        return [rows] if len(rows) else []
    order = np.argsort(keys, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1)


def _faults(summary: Summary, given: set[str], blank: set[str]) -> Iterator[Fault]:
    required = {name: each for name, each in declarations(type(summary)).items() if each.default is REQUIRED}
    absent = [
        Fault((name,), missing_field(each.description), code="required")
        for name, each in required.items()
        if name not in given
    ]
    yield from absent or list(summary.blank_cell_faults(given, blank)) or summary.faults()
