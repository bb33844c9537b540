"""Checking many summaries at once, by column, with the fields and checks of a single one."""

from collections.abc import Iterator, Mapping, Sequence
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
Rows: TypeAlias = NDArray[np.intp]


class Coded(NamedTuple):
    """A field that is a word or a switch: each row's position in `cells`, and −1 where it is missing."""

    codes: Rows
    cells: Sequence[Any]


class RowFault(NamedTuple):
    rows: Rows
    field: str
    detail: str


class Group(NamedTuple):
    """Valid rows with the same fields and the same words, as one summary whose numbers are columns."""

    rows: Rows
    summary: Summary


def plain_fields(kind: type[Summary]) -> Mapping[str, Wire]:
    """The fields that fit in a cell."""
    found: Mapping[str, Wire] = _plain_fields(kind)
    return found


@by_class
def _plain_fields(kind: type[Summary]) -> Mapping[str, Wire]:
    fields = {name: each.field for name, each in declarations(kind).items()}
    return {
        name: field
        for name, field in fields.items()
        if isinstance(field, Number | Choice | Flag | Text) and not isinstance(field, Echoed)
    }


def _is_plain(kind: type[Summary]) -> bool:
    plain = plain_fields(kind)
    has_form = not kind.forms or any(plain.keys() >= set(form.needs) for form in kind.forms)
    required = {name for name, each in declarations(kind).items() if each.default is REQUIRED}
    return has_form and kind.table_field is None and required <= plain.keys()


PLAIN_KINDS = {str(kind.tag): kind for kind in DATA.variants if issubclass(kind, Summary) and _is_plain(kind)}


class Alike(NamedTuple):
    """Rows with the same words, and with numbers in the same fields. The columns are the whole table's."""

    rows: Rows
    words: Mapping[str, Any]
    numbers: Mapping[str, Column]


@np.errstate(all="ignore")
def sort_rows(
    kind: type[Summary], columns: Mapping[str, Column | Coded], usable: NDArray[np.bool_]
) -> tuple[list[Alike], list[RowFault]]:
    """Check each cell by itself, and sort the `usable` rows that pass."""
    fields, faults, valid = plain_fields(kind), [], usable.copy()
    numbers = {name: column for name, column in columns.items() if not isinstance(column, Coded)}
    words: dict[str, Coded] = {}
    patterns = np.zeros(len(usable), dtype=np.intp)
    for name, column in columns.items():
        field = fields[name]
        if isinstance(column, Coded):
            words[name], wrong = _read_words(field, column)
            choices, choice = len(words[name].cells) + 1, words[name].codes + 1
        else:
            assert isinstance(field, Number)
            choices, choice = 2, 1 - np.isnan(column)
            wrong = [(~np.isnan(column) & np.logical_not(field.accepts(column)), f"Give {field.wanted}.")]
        for at_fault, detail in wrong:
            if at_fault.any():
                faults.append(RowFault(np.flatnonzero(at_fault & usable), name, detail))
                valid &= ~at_fault
        patterns = patterns * choices + choice

    found = []
    for alike in split_rows(np.flatnonzero(valid), patterns[valid]):
        stated = {name: cells[codes[alike[0]]] for name, (codes, cells) in words.items() if codes[alike[0]] >= 0}
        filled = {name: column for name, column in numbers.items() if not np.isnan(column[alike[0]])}
        found.append(Alike(alike, stated, filled))
    return found, faults


@np.errstate(all="ignore")
def check_columns(
    kind: type[Summary], columns: Mapping[str, Column | Coded], usable: NDArray[np.bool_]
) -> tuple[list[Group], list[RowFault]]:
    """Sort the `usable` rows into valid groups and faults."""
    groups = []
    sorted_rows, faults = sort_rows(kind, columns, usable)
    for alike, stated, filled in sorted_rows:
        cases = kind.cases(filled)
        for rows in [alike] if cases is None else split_rows(alike, cases[alike]):
            summary = kind.blank(**stated, **{name: column[rows] for name, column in filled.items()})
            given = {*stated, *filled}
            # Checks stop at their first finding, so the rows that remain are checked again.
            while len(rows) and (found := list(_faults(summary, given, columns.keys() - given))):
                sound = np.ones(len(rows), dtype=bool)
                for fault in found:
                    at_fault = np.broadcast_to(fault.where, rows.shape)
                    faults.append(RowFault(rows[at_fault], str(fault.path[0]), fault.detail))
                    sound &= ~at_fault
                rows = rows[sound]
                summary = kind.blank(**stated, **{name: column[rows] for name, column in filled.items()})
            if len(rows):
                groups.append(Group(rows, summary.completed()))
    return groups, faults


def _read_words(field: Wire, column: Coded) -> tuple[Coded, list[tuple[NDArray[np.bool_], str]]]:
    """The column with one code for all spellings of a value, and the rows of those that are none."""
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
    return Coded(codes[column.codes], values), [(np.isin(column.codes, at), detail) for detail, at in wrong.items()]


def split_rows(rows: Rows, keys: NDArray[Any]) -> list[Rows]:
    if not len(rows) or keys.min() == keys.max():
        return [rows] if len(rows) else []
    order = np.argsort(keys, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1)


def _faults(summary: Summary, given: set[str], blank: set[str]) -> Iterator[Fault]:
    required = {name: each for name, each in declarations(type(summary)).items() if each.default is REQUIRED}
    absent = [Fault((name,), missing_field(each.description)) for name, each in required.items() if name not in given]
    yield from absent or list(summary.gap_faults(given, blank)) or summary.faults()
