"""One table's many outcomes, and the groups into which its rows are split."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from schemas.analyses.many_outcomes import ManyOutcomesOptions
from schemas.analyses.many_tests import ManyTestsOptions
from schemas.analyses.matrix import MatrixOptions
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.data.table import TableForm
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.formats import Format
from service.frames.family import with_formula
from service.frames.files import TableFile
from service.frames.formula import Formula
from service.frames.outcome import Outcome, read_outcome
from service.frames.predictors import Predictors, in_order_of_appearance, parsed
from service.frames.reductions import Reducer
from service.frames.source import TABLE, Source, names_in, no_column
from service.frames.spelling import Data, spelled_as, with_file
from service.numerics.arrays import Floats, Indices
from service.tables.columns import Levels
from service.tables.numbers import Notation
from service.tables.table import Dialect

Options = TypeVar("Options", ManyOutcomesOptions, ManyTestsOptions, MatrixOptions)

MAX_PATTERNS = 100
MAX_GROUPS = 10_000
_MOST_FAULTS = 10
_VARIABLES_ON_THE_RIGHT = {"correlation": 2, "kendall": 2, "contingency": 2, "binomial": 1, "multinomial": 1}
"""These types need no left side. Where the formula has too few variables, each outcome is one more."""
_WILDCARD = re.compile(r"[*?\[]")


class ManyColumns:
    """Some of a table's columns, and the groups of rows in which to weigh them."""

    names: list[str]
    groups: list[Indices]
    """The rows of each group, as they first appear. A row that lacks a `by` value is in none."""
    by: dict[str, Levels]
    """Each group's level of each `by` column."""

    dialect: Dialect
    notation: Notation
    """How the table was written, so that the answer can be written alike."""

    def _opened(self, data: Data, formula: Formula, file: TableFile | None) -> Data:
        self.dialect, self.notation = Dialect(Format.JSON), Notation()
        if file is None:
            return data
        table = file.open_for(data, formula)
        self.dialect, self.notation = table.dialect, table.notation
        return with_file(data, formula, table.whole())


class MatrixColumns(ManyColumns):
    """The columns of a correlation matrix."""

    values: Floats
    """Shape (columns, rows), with NaN where a value is missing."""
    unreadable: dict[int, str]
    """What is wrong with each column that is not numbers."""

    def __init__(self, request: MatrixOptions, file: TableFile | None) -> None:
        formula = Formula(None, (), (), (), frozenset())
        data = self._opened(TableForm.blank(table=vars(request).get("rows"), missing=request.missing), formula, file)
        request = _spelled(request, data) if file else request
        self.names = _outcomes(request, formula, names_in(data.table))
        source = Source(data, formula, by=request.by, outcomes=self.names)
        self.values, self.unreadable = source.outcomes(self.names)
        self.groups, self.by = _groups(source, request.by)
        self.hidden = source.block.hidden


class ManyOutcomes(ManyColumns):
    """The outcomes and predictors of a linear model."""

    def __init__(self, request: ManyOutcomesOptions, file: TableFile | None) -> None:
        data = request.subject
        assert isinstance(data, LinearModelData)
        data, self.formula = with_formula(data)
        data = self._opened(data, self.formula, file)
        request = _spelled(request, data) if file else request
        self.data = data
        if faults := list(_use_faults(request, self.formula, is_whole=bool(self.formula.left))):
            raise InvalidRequestError(*faults)
        outcomes = _outcomes(request, self.formula, names_in(data.table))
        self.names = outcomes or [self.formula.left[0]]
        self.source = Source(data, self.formula, by=request.by, outcomes=outcomes)
        self.predictors = Predictors(data, self.formula, self.source)
        self._named = read_outcome(data, self.formula, self.source) if self.formula.left else None
        self.groups, self.by = _groups(self.source, request.by)

    def outcome(self, name: str) -> tuple[Formula, Outcome]:
        """One of `names`, with the formula that has it on its left."""
        if self._named:
            return self.formula, self._named
        if faults := list(self.source.name_faults(name, TABLE)):
            raise InvalidRequestError(*faults)
        formula = self.formula._replace(outcome=name)
        return formula, read_outcome(self.data, formula, self.source)

    @cached_property
    def _matrix(self) -> tuple[Floats, dict[int, str]]:
        return (self._named.values[None], {}) if self._named else self.source.outcomes(self.names)

    @property
    def values(self) -> Floats:
        """Of Gaussian outcomes. This and `unreadable` are as in `MatrixColumns`."""
        return self._matrix[0]

    @property
    def unreadable(self) -> dict[int, str]:
        return self._matrix[1]


class _SharedReducer(Reducer):
    def with_formula(self, text: str) -> tuple[Reducer, Formula]:
        """A reducer whose messages cite another formula, and that keeps the columns already read."""
        other = copy(self)
        other._form = self._form.replace(formula=text)
        return other, parsed(other._form)


class ManyTests(ManyColumns):
    """A table to reduce to one type's data, for each outcome and each group of rows."""

    def __init__(self, request: ManyTestsOptions, file: TableFile | None) -> None:
        form = request.table_form()
        self._formula = formula = parsed(form)
        self._form = self._opened(form, formula, file)
        request = _spelled(request, self._form) if file else request
        self._lacks_variable = len(formula.variables) < _VARIABLES_ON_THE_RIGHT.get(request.type, 0)
        is_whole = bool(formula.left) or (request.type in _VARIABLES_ON_THE_RIGHT and not self._lacks_variable)
        if faults := list(_use_faults(request, formula, is_whole=is_whole)):
            raise InvalidRequestError(*faults)
        self._outcomes = _outcomes(request, formula, names_in(self._form.table))
        self.names = self._outcomes or [formula.columns[0]]
        self.source = Source(self._form, formula, by=request.by, outcomes=self._outcomes)
        self.groups, self.by = _groups(self.source, request.by)
        self._reducer = _SharedReducer(self._form, self.source)
        self._completed = lru_cache(maxsize=1)(self._with_outcome)

    def reduce(self, outcome: str, rows: Indices) -> Summary:
        reducer, formula = self._completed(outcome) if self._outcomes else (self._reducer, self._formula)
        return reducer.reduce(formula, rows)

    def _with_outcome(self, name: str) -> tuple[Reducer, Formula]:
        if faults := list(self.source.name_faults(name, TABLE)):
            raise InvalidRequestError(*faults)
        text, written = self._form.formula.strip(), name if name.isidentifier() else f"`{name}`"
        if not self._lacks_variable:
            text = f"{written} {text}"
        elif self._formula.conditioning:
            text = f"~ {written} + {text.removeprefix('~').lstrip()}"
        else:
            text = f"{text} + {written}"
        return self._reducer.with_formula(text)


def _spelled(request: Options, data: TableForm) -> Options:
    names = names_in(data.table)
    return request.replace(by=spelled_as(names, request.by), outcomes=spelled_as(names, request.outcomes))


def _use_faults(
    request: ManyOutcomesOptions | ManyTestsOptions, formula: Formula, *, is_whole: bool
) -> Iterator[Fault]:
    """`is_whole` says that the formula needs no outcome to be added."""
    if formula.left and request.outcomes:
        yield Fault(("outcomes",), "The formula names an outcome too. Begin it with `~`, or drop `outcomes`.")
    elif not is_whole and not request.outcomes:
        yield Fault(("outcomes",), "Add `outcomes`, such as gene*, or name the outcome in the formula.")
    for index, name in enumerate(request.by):
        if name in formula.columns:
            detail = f"{quoted(name)} is in the formula, and cannot vary within a group. Take it out of one of the two."
            yield Fault(("by", index), detail)


def _outcomes(request: Options, formula: Formula, names: Sequence[str]) -> list[str]:
    """As they are listed, and within a pattern as the table has them. A pattern skips the columns in other use."""
    known, in_use = set(names), {*formula.columns, *request.by}
    if sum(each not in known and bool(_WILDCARD.search(each)) for each in request.outcomes) > MAX_PATTERNS:
        raise InvalidRequestError(Fault(("outcomes",), f"Give at most {MAX_PATTERNS} patterns, or list the names."))
    free = [name for name in names if name and name not in in_use]
    found: list[str] = []
    faults = []
    for index, each in enumerate(request.outcomes):
        detail = None
        if each in in_use:
            detail = f"{quoted(each)} is a predictor or a `by` column, so it cannot be an outcome. Take it out."
        elif each in known:
            found.append(each)
        elif not _WILDCARD.search(each):
            detail = no_column(each, names)
        elif matches := [name for name in free if fnmatch.fnmatchcase(name, each)]:
            found += matches
        else:
            detail = f"{quoted(each)} matches no column that is free to be an outcome. Check its spelling and case."
        if detail:
            faults.append(Fault(("outcomes", index), detail))
        if len(faults) == _MOST_FAULTS:  # a suggestion is slow to find among thousands of names
            break
    if faults:
        raise InvalidRequestError(*faults)
    return list(dict.fromkeys(found))


def _groups(source: Source, by: Sequence[str]) -> tuple[list[Indices], dict[str, Levels]]:
    columns = {}
    rows, codes = np.arange(source.rows), np.zeros(source.rows, dtype=np.intp)
    for name in by:
        column, cells = source.predictor(name)
        levels = column.levels(is_stated=True, is_group=False)
        columns[name] = Levels(levels.names, levels.codes[cells])
        own = columns[name].codes[rows]
        rows, codes = rows[own >= 0], (codes * len(levels.names) + own)[own >= 0]
        codes = in_order_of_appearance(codes)[0]
    if not len(rows):
        raise InvalidRequestError(Fault(TABLE, "No row has a value in every `by` column."))
    sizes = np.bincount(codes)
    if len(sizes) > MAX_GROUPS:
        detail = f"These columns make {len(sizes):,} groups, and the limit is {MAX_GROUPS:,}. Send fewer at a time."
        raise InvalidRequestError(Fault(("by",), detail))
    groups = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
    firsts = [group[0] for group in groups]
    return groups, {name: Levels(levels.names, levels.codes[firsts]) for name, levels in columns.items()}
