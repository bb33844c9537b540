"""Matching a table's columns to data fields, and refusing tables whose meaning is ambiguous."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from schemas.analyses.batch import RESULT_COLUMNS, BatchOptions
from schemas.analyses.batch_query import COLUMN_PREFIX, SET_PREFIX
from schemas.data.columns import scalar_fields
from schemas.data.summary import Summary
from schemas.wire.cures import for_every_row
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted, suggestion
from schemas.wire.fields import Choice, Flag, Number
from schemas.wire.record import REQUIRED, declarations
from service.tables.names import plain_name
from service.tables.table import Block

HOW_TO_MAP = "If a column has another name, map it: `column.FIELD=NAME` in a query, or `--column FIELD=NAME`."
_HOW_TO_SET = "To give a field to every row, use `set.FIELD=VALUE` in a query, or `--set FIELD=VALUE`."
_COLUMN_NUMBER = re.compile(r"\(column \d+\)$")


def header_names(options: BatchOptions) -> list[str]:
    mapped = [_COLUMN_NUMBER.sub("", name) for name in (options.columns or {}).values() if name]
    return [*filter(None, mapped), *scalar_fields(type(options.subject))]


def match_columns(options: BatchOptions, top: Block) -> dict[str, int]:
    """The position of each field's column, given the table's first rows."""
    matcher = _Matcher(options, top.names)
    positions, faults = matcher.positions()
    if top.names:  # JSON with no rows has no columns to check
        faults += matcher.name_faults(positions)
        faults = faults or [*matcher.form_faults(positions)] or [*matcher.absence_faults(positions, top)]
    if faults:
        raise InvalidRequestError(*faults)
    return positions


def copied_columns(names: Sequence[str], positions: Mapping[str, int]) -> dict[int, str]:
    """The position of each column that the answer repeats, with its name there.

    A table with most of the result columns is an earlier answer, and they are replaced. In any other, a column with
    the name of one is the user's own, and is renamed.
    """
    is_answer = 2 * len(set(names).intersection(RESULT_COLUMNS)) > len(RESULT_COLUMNS)
    return {
        at: _with_number(name, at) if name in RESULT_COLUMNS else name
        for at, name in enumerate(names)
        if not (is_answer and name in RESULT_COLUMNS) or at in positions.values()
    }


def _with_number(name: str, position: int) -> str:
    return f"{name.strip()} (column {position + 1})".strip()


def _how_to_pass(name: str) -> str:
    return f"`column.{name[:60]}=` in a query, `--column {name[:60]}=`, or null in `columns`"


def _mapping(label: str, field: str, name: str) -> Cure:
    return Cure(label, {field: name}, query={f"{COLUMN_PREFIX}{field}": name})


def _passing(label: str, *names: str) -> Cure:
    """Only a query can say so, since a merge patch cannot write the null that `columns` takes."""
    return Cure(label, query={f"{COLUMN_PREFIX}{name}": "" for name in names})


class _Matcher:
    def __init__(self, options: BatchOptions, names: Sequence[str]) -> None:
        self.kind, self.names, self.plain = type(options.subject), names, [plain_name(name) for name in names]
        self.fields, self.constants = scalar_fields(self.kind), options.set_fields
        columns = options.columns or {}
        self.mapped = {field: name for field, name in columns.items() if name is not None}
        self.passed = {plain_name(key): key for key, name in columns.items() if name is None}
        self.numbered = {plain_name(_with_number(name, at)): at for at, name in enumerate(names)}
        self.picked = {self._by_number(name) for name in (*self.mapped.values(), *self.passed)} - {None}

    def positions(self) -> tuple[dict[str, int], list[Fault]]:
        taken = {*self.passed, *map(plain_name, self.mapped.values())}
        found = {
            field: self._matches(self.mapped[field]) if field in self.mapped else self._loose_matches(field)
            for field in self.fields
            if field in self.mapped or plain_name(field) not in taken
        }
        meant = self.kind.fields_to_read({field for field, matches in found.items() if matches} | set(self.constants))
        positions: dict[str, int] = {}
        faults = []
        for field, matches in found.items():
            if field in self.mapped and not matches and self.names:
                name = self.mapped[field]
                fault = Fault(("columns", field), f"There is no column {quoted(name)}. {suggestion(name, self.names)}")
            elif not matches or (field not in meant and field not in self.mapped):
                continue
            elif len(matches) > 1:
                names = [_with_number(self.names[at], at) for at in matches[:5]]
                both = " and ".join(map(quoted, names))
                fault = Fault(
                    ("columns", field),
                    f"{both} could each be `{field}`. Rename one, or map `{field}` to one of these names.",
                    code="ambiguous",
                    question=f"{both} could each hold the same thing, and only one can be used.",
                    cures=[_mapping(f"Use {quoted(name)}", field, name) for name in names],
                )
            elif field in self.constants:
                fault = ask(
                    ("columns", field),
                    f"A value that is set for every row is also the column {quoted(self.names[matches[0]])}.",
                    f"Drop `{field}` from `set`, or pass the column through: {_how_to_pass(field)}.",
                    Cure("Use the column", {"set": {field: None}}, up=2, query={f"{SET_PREFIX}{field}": None}),
                    _passing("Use the value that is set", field),
                )
            else:
                positions[field] = matches[0]
                continue
            faults.append(fault)
        return positions, faults

    def _loose_matches(self, name: str) -> list[int]:
        wanted = plain_name(name)
        return [position for position, key in enumerate(self.plain) if key == wanted and position not in self.picked]

    def _matches(self, name: str) -> list[int]:
        if (position := self._by_number(name)) is not None:
            return [position]
        loose = self._loose_matches(name)
        return [position for position in loose if self.names[position] == name] or loose

    def _by_number(self, name: str) -> int | None:
        """The column that a name such as `M (column 4)` picks, unless a column has that very name."""
        wanted = plain_name(name)
        return None if wanted in self.plain else self.numbered.get(wanted)

    def _unused(self, positions: Mapping[str, int]) -> list[int]:
        """The columns that no field uses, and that were not passed through on purpose."""
        used = {*positions.values(), *self.picked}
        return [at for at in copied_columns(self.names, {}) if at not in used and self.plain[at] not in self.passed]

    def name_faults(self, positions: Mapping[str, int]) -> Iterator[Fault]:
        test_fields = {plain_name(name): name for name in declarations(self.kind.test_kind)}
        for position in self._unused(positions):
            if field := test_fields.get(self.plain[position]):
                question = (
                    f"The column {quoted(self.names[position])} could be a setting of each row's test, or only a note, "
                    "but a batch has one test for all its rows."
                )
                advice = (
                    f"If it is each row's `{field}`, send the rows of each value by themselves, with that option. "
                    f"Then, or if it is a note, pass the column through: {_how_to_pass(field)}."
                )
                yield ask(("columns", field), question, advice, _passing("It is only a note", field))
        known = {*self.plain, *self.numbered, *test_fields, *map(plain_name, self.fields)}
        for key, name in self.passed.items():
            if key not in known:
                detail = f"There is no field or column {quoted(name)}. {suggestion(name, self.names)}"
                yield Fault(("columns", name), detail)

    def form_faults(self, positions: Mapping[str, int]) -> Iterator[Fault]:
        """Refuse a table that lacks a column that every row would need. Each row may use any one of the forms."""
        present = {*positions, *self.constants}
        in_forms = {name for form in self.kind.forms for name in form.needs + form.takes}
        field_sets = [present, *(present - (in_forms - {*form.needs, *form.takes}) for form in self.kind.forms)]
        missing = [_missing_fields(self.kind, each) for fields in field_sets for each in self._empty_columns(fields)]
        if not all(missing):
            return
        cures = {plain_name(name): cure for name, cure in self.kind.mistaken_fields.items()}
        hints = {cures[key]: name for name, key in zip(self.names, self.plain, strict=True) if key in cures}
        details = [
            *(fault.detail for fault in missing[0]),
            f"The header is {', '.join(map(quoted, self.names[:12]))}.",
            *(f"As for {quoted(name)}: {cure}" for cure, name in hints.items()),
        ]
        question = "A column that this kind of result needs was not found. Say what each column holds."
        fault = Fault(("columns",), " ".join([*details, HOW_TO_MAP, _HOW_TO_SET]), code="required", question=question)
        # What is lacking may be a choice, such as the design, which can be made for all the rows.
        if (first := missing[0][0]).question:
            fault = fault._replace(question=first.question, cures=for_every_row(first, positions).cures)
        yield fault

    def _empty_columns(self, fields: set[str]) -> Iterator[dict[str, Any]]:
        """These fields with no rows: first without the categorical columns, then with each value that one can take."""
        numbers = {name: np.empty(0) for name in fields if isinstance(self.fields[name], Number)}
        columns = {name: self.constants[name] for name in fields & self.constants.keys()} | numbers
        yield columns
        for name in sorted(fields - columns.keys()):
            field = self.fields[name]
            words = field.options if isinstance(field, Choice) else [True] if isinstance(field, Flag) else [""]
            yield from (columns | {name: word} for word in words)

    def absence_faults(self, positions: Mapping[str, int], top: Block) -> Iterator[Fault]:
        """Refuse to apply a default that changes the question, if an unused numeric column may hold the value."""
        present = {*positions, *self.constants}
        risks = {fields: why for fields, why in self.kind.unsafe_defaults.items() if not present.intersection(fields)}
        if not risks:
            return
        # A first column with no name is the row names that R and pandas write.
        spare = [self.names[at] for at in self._unused(positions) if (at or self.plain[0]) and top.holds_numbers(at)]
        if spare:
            listing = ", ".join(map(quoted, spare[:12]))
            for fields, why in risks.items():
                detail = f"No field uses the numbers in {listing}. {why} {HOW_TO_MAP} {_HOW_TO_SET}"
                question = (
                    f"The numbers in {listing} are not used, though they could change the test. Say what they hold."
                )
                cure = _passing("They play no part", *spare)
                yield Fault(("columns", fields[-1]), detail, code="ambiguous", question=question, cures=[cure])


def _missing_fields(kind: type[Summary], values: Mapping[str, Any]) -> list[Fault]:
    """The faults that name an absent field, and that do not depend on any row's values."""
    absent = [name for name, each in declarations(kind).items() if each.default is REQUIRED and name not in values]
    if absent:
        return [Fault((name,), f"`{name}` is required: add it.") for name in absent]
    return [fault for fault in kind.blank(**values).faults() if fault.where is True and fault.path[0] not in values]
