"""The columns that a formula names, from JSON or a file, and stacked if the table is wide."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from schemas.analyses.batch import MAX_CELLS
from schemas.data.summary import MAX_OBSERVATIONS
from schemas.data.table import MAX_TABLE_COLUMNS, TableForm, Wide
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from service.frames.cells import numbers_in
from service.frames.column import LARGEST, Column
from service.frames.derived import Derived, transformed
from service.frames.formula import Formula
from service.frames.transformations import SCALE, mean_and_sd
from service.numerics.arrays import Flags, Floats, Indices
from service.tables.numbers import Notation
from service.tables.objects import table_of_columns
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block

TABLE: Path = ("data", "table")
_WIDE: Path = ("data", "wide")
_READING = ReadOptions(Limits(MAX_TABLE_COLUMNS, cells=MAX_CELLS))


class Stacked(NamedTuple):
    """The outcome of a wide table: several columns, end to end."""

    columns: Sequence[Column]

    def amounts(self, role: str) -> Floats:
        return np.concatenate([column.amounts(role) for column in self.columns])


class Source:
    def __init__(self, data: TableForm, formula: Formula, by: Sequence[str] = (), outcomes: Sequence[str] = ()) -> None:
        """`by` and `outcomes` are further columns to read, for a batch."""
        if data.table is None:
            raise InvalidRequestError(
                Fault(TABLE, "Add `table`: the observations, as columns by name or as rows.", code="required")
            )
        self._table, self._wide = data.table, data.wide
        self._missing, self._levels = data.missing or (), data.stated_levels
        self._counts = Counter(names_in(data.table))
        self._formula, self._derived = formula, formula.derived
        self._factors = {*data.factors, *formula.as_factors, *formula.groups, *formula.strata}
        self._known: dict[str, tuple[Sequence[Column], Indices]] = {}
        used = formula.columns
        made = [] if data.wide is None else self._made_by(data.wide)
        faults = list(self._wide_faults(data.wide, formula, by)) if data.wide else []
        for name in used:
            if name not in made:
                faults += self.name_faults(name, ("data", "formula"), made)
        faults += self._transformation_faults(data, by, made)
        for field, names in (("factors", data.factors), ("covariates", data.covariates), ("by", by)):
            for index, name in enumerate(names):
                if name not in made and name not in self._derived:
                    faults += self.name_faults(name, ("data", field, index), made)
        for name in self._levels:
            if name not in made and name not in self._derived:
                faults += self.name_faults(name, ("data", "levels", name), made)
        if faults:
            raise InvalidRequestError(*faults)
        self._block = self._read([name for name in (*used, *by) if name not in made] + [*self._stacked, *outcomes])
        self._positions = {name: position for position, name in enumerate(self._block.names)}
        self.rows = len(self._block) * max(len(self._stacked), 1)
        if not self.rows:
            raise InvalidRequestError(Fault(TABLE, "The table has columns and no rows. Add the observations."))
        _check_rows(self.rows)
        if data.wide and data.wide.subject and data.wide.subject not in made:
            self._check_subjects(self._plain(data.wide.subject))

    @property
    def block(self) -> Block:
        """All of a file as it was read, or the columns of a JSON table that are in use."""
        return self._block

    @property
    def _stacked(self) -> Mapping[str, Any]:
        return self._wide.columns if self._wide else {}

    @property
    def observations(self) -> Indices:
        """The rows, but for the blank ends of independent samples side by side, which are not missing values."""
        wide = self._wide
        if wide is None or not {wide.outcome, *wide.conditions}.issuperset(self._formula.columns) or wide.subject:
            return np.arange(self.rows)
        is_given = np.array([each.is_given(is_factor=False) for each in self.parts(wide.outcome)[0]])
        return np.flatnonzero(np.logical_or.accumulate(is_given[:, ::-1], axis=1)[:, ::-1])

    def has_stated_levels(self, name: str) -> bool:
        return name in self._levels

    def name_faults(self, name: str, path: Path, made: Sequence[str] = ()) -> Iterator[Fault]:
        if name not in self._counts:
            yield Fault(path, no_column(name, [*made, *self._counts]))
        elif self._counts[name] > 1:
            yield Fault(path, f"The table has {self._counts[name]} columns named {quoted(name)}. Rename all but one.")

    def _transformation_faults(self, data: TableForm, by: Sequence[str], made: Sequence[str]) -> Iterator[Fault]:
        for name in self._derived:
            if name in self._counts and not {*made, *self._counts}.issuperset(self._formula.columns_of(name)):
                yield Fault(("data", "formula"), f"To use the table's own column {quoted(name)}, put it in backquotes.")
            if name in made:
                yield Fault(_WIDE, f"{quoted(name)} is a transformation in the formula. Choose another name in `wide`.")
            for column in (each for each in self._derived[name].arguments if each in by):
                detail = f"{quoted(column)} is in the formula, and cannot vary within a group."
                yield Fault(("by", by.index(column)), f"{detail} Take it out of one of the two.")
            for field, names in (("factors", data.factors), ("levels", self._levels), ("by", by)):
                if name in names:
                    detail = f"{quoted(name)} is a transformation, which is always a covariate."
                    yield Fault(("data", field), f"{detail} Take it out of `{field}`.")

    def outcome(self, name: str) -> Column | Stacked:
        columns = self.parts(name)[0]
        return Stacked(columns) if self._wide else columns[0]

    def amounts(self, name: str, role: str) -> Floats:
        """The numbers of any variable or column of the formula, one for each observation. NaN where missing."""
        columns, cells = self.parts(name)
        return Stacked(columns).amounts(role)[cells]

    def refusal(self, name: str, row: int, detail: str) -> InvalidRequestError:
        """It points at the cell that holds a variable's value for one observation."""
        columns, cells = self.parts(name)
        column, cell = divmod(int(cells[row]), len(self._block))
        return columns[column].refusal(cell, detail)

    def parts(self, name: str) -> tuple[Sequence[Column], Indices]:
        """The columns that hold a variable end to end, and the index of its cell for each observation.

        Only the outcome of a wide table has several.
        """
        if name not in self._known:
            if name in self._derived:
                self._known[name] = self._transformed(name)
            elif self._wide and name == self._wide.outcome:
                self._known[name] = [self._plain(each) for each in self._stacked], np.arange(self.rows)
            else:
                column, cells = self._untransformed(name)
                self._known[name] = [column], cells
        return self._known[name]

    def _transformed(self, name: str) -> tuple[Sequence[Column], Indices]:
        transformation, role = self._derived[name], f"The values in {name}"
        arguments, cells = zip(*map(self.parts, transformation.arguments), strict=True)
        if transformation.function != SCALE:
            return [transformed(transformation, each) for each in zip(*arguments, strict=True)], cells[0]
        mean, sd = mean_and_sd(self.amounts(transformation.arguments[0], role)[self._is_complete])
        return [Derived.of(name, each, (each.amounts(role) - mean) / sd) for each in arguments[0]], cells[0]

    @cached_property
    def _is_complete(self) -> Flags:
        is_complete = np.ones(self.rows, dtype=bool)
        for name in self._formula.columns:
            columns, cells = self.parts(name)
            is_factor = name in self._factors and name in self._formula.right
            is_complete &= np.concatenate([each.is_given(is_factor=is_factor) for each in columns])[cells]
        return is_complete

    def outcomes(self, names: Sequence[str]) -> tuple[Floats, dict[int, str]]:
        """Their values, of shape (outcomes, rows), and the fault of each one that cannot be used."""
        values, wrong = self._block.readable_matrix([self._positions[name] for name in names])
        values[np.isin(values, numbers_in(self._missing))] = np.nan
        problems = {}
        for at in {*wrong, *np.flatnonzero((np.abs(values) > LARGEST).any(axis=1)).tolist()}:
            try:
                values[at] = self._plain(names[at]).amounts("An outcome")
            except InvalidRequestError as error:
                problems[at] = error.faults[0].detail
        for at, name in enumerate(names):
            for fault in self.name_faults(name, ()):
                problems[at] = fault.detail
        return values, problems

    def predictor(self, name: str) -> tuple[Column, Indices]:
        """A column, and the index of its cell for each observation. Stacking repeats cells."""
        (column,), cells = self.parts(name)
        return column, cells

    def _untransformed(self, name: str) -> tuple[Column, Indices]:
        wide, rows = self._wide, len(self._block)
        if wide and name in wide.conditions:
            stacked = list(wide.columns)
            # Listed twice, because a value that repeats suggests a factor, and in the stacked table each does.
            block = _block_of({name: [levels[name] for levels in wide.columns.values()] * min(rows, 2)})
            block = replace(block, notation=Notation.stated("point"))  # a level that is a number may be in quotes
            column = Column(
                name, block, 0, lambda row: (*_WIDE, "columns", stacked[row], name), (), self._levels.get(name)
            )
            return column, np.repeat(np.arange(len(stacked)), rows)
        if name in self._positions:
            column = self._plain(name)
        else:
            column = Column(name, _block_of({name: range(1, rows + 1)}), 0, lambda _: (*_WIDE, "subject"))
        return column, self._cells

    @property
    def names(self) -> list[str]:
        """The names of all the table's columns, but for any that is repeated."""
        return [name for name, count in self._counts.items() if count == 1]

    def column(self, name: str) -> tuple[Column, Indices]:
        """Like `predictor`, for any of `names` too. Raises `InvalidRequestError` if its cells are not a column's."""
        if name in self._derived or name not in self._counts:
            return self.predictor(name)
        if name in self._positions:
            return self._untransformed(name)
        block = self._read([name, *self._block.names[:1]])  # with a known column, so that the lengths are checked
        return self._in(block, block.names.index(name)), self._cells

    @cached_property
    def _cells(self) -> Indices:
        return np.tile(np.arange(len(self._block)), max(len(self._stacked), 1))

    def _plain(self, name: str) -> Column:
        return self._in(self._block, self._positions[name])

    def _in(self, block: Block, position: int) -> Column:
        name = block.names[position]
        path_to = partial(_path_to, self._table, name)  # a bound method would make a cycle, which is freed late
        return Column(name, block, position, path_to, self._missing, self._levels.get(name))

    def _read(self, names: Sequence[str]) -> Block:
        table = self._table
        try:
            if isinstance(table, Block):
                table.refuse_problems()
                return table
            if isinstance(table, Mapping):
                _check_rows(max(len(table[name]) for name in names))
                columns = {name: table[name] for name in names}
            else:
                _check_rows(len(table))
                columns = {name: [row.get(name) for row in table] for name in names}
            for name, cells in columns.items():
                if not {list, dict}.isdisjoint(map(type, cells)):
                    row = next(row for row, cell in enumerate(cells) if isinstance(cell, list | dict))
                    raise InvalidRequestError(Fault(_path_to(table, name, row), "Give one number or text, or null."))
            return _block_of(columns)
        except InvalidRequestError as error:
            faults = (
                each if each.path[0] == "data" else each._replace(path=TABLE + each.path[1:]) for each in error.faults
            )
            raise InvalidRequestError(*faults) from None

    def _made_by(self, wide: Wide) -> list[str]:
        numbered = [wide.subject] if wide.subject and wide.subject not in self._counts else []
        return [wide.outcome, *wide.conditions, *numbered]

    def _wide_faults(self, wide: Wide, formula: Formula, by: Sequence[str]) -> Iterator[Fault]:
        for name in wide.columns:
            yield from self.name_faults(name, (*_WIDE, "columns", name))
            if name in formula.columns_of(*formula.right) and name not in wide.conditions:
                detail = f"{quoted(name)} is both stacked and a predictor. Take it out of `wide`, or of the formula."
                yield Fault((*_WIDE, "columns", name), detail)
        for name in (wide.outcome, *wide.conditions):
            if name in self._counts and name not in wide.columns:
                yield Fault(_WIDE, f"The table has a column {quoted(name)} already. Choose another name in `wide`.")
        if formula.columns_of(*formula.left) != (wide.outcome,):
            yield Fault((*_WIDE, "outcome"), f"The formula's outcome must be the stacked one, {quoted(wide.outcome)}.")
        if wide.subject and wide.subject not in (*formula.right, *by):
            detail = (
                f"The formula lacks {quoted(wide.subject)}, so a subject's values would count as independent. "
                f"Add (1 | {wide.subject}) to it. If they are independent, leave `subject` out."
            )
            yield Fault((*_WIDE, "subject"), detail)

    def _check_subjects(self, column: Column) -> None:
        names, codes = column.levels(is_stated=True, is_group=True)
        is_repeat = codes >= 0
        is_repeat[np.unique(codes, return_index=True)[1]] = False
        if is_repeat.any():
            row = int(is_repeat.argmax())
            raise column.refusal(
                row,
                f"{quoted(names[codes[row]])} has an earlier row too. If these are two subjects, give `wide.subject` "
                "and the formula a name that is no column, which numbers the rows. If one, leave `wide.subject` out.",
            )


def no_column(name: str, names: Sequence[str]) -> str:
    return f"The table has no column {quoted(name)}. {suggestion(name, names)}"


def names_in(table: Any) -> Sequence[str]:
    if isinstance(table, Block):
        return list(table.names)
    return list(table if isinstance(table, Mapping) else dict.fromkeys(chain.from_iterable(table)))


def _path_to(table: Any, name: str, row: int) -> Path:
    if isinstance(table, Block):
        return TABLE
    return (*TABLE, name, row) if isinstance(table, Mapping) else (*TABLE, row, name)


def _block_of(columns: Mapping[str, Sequence[Any]]) -> Block:
    return table_of_columns(columns, _READING).whole()


def _check_rows(rows: int) -> None:
    if rows > MAX_OBSERVATIONS:
        detail = f"A model takes {MAX_OBSERVATIONS:,} observations at most, not {rows:,}. Average repeated trials."
        raise InvalidRequestError(Fault(TABLE, detail, code="too_large"))
