"""One table's many outcomes, and the groups into which its rows are split."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from schemas.analyses.many_outcomes import ManyOutcomesOptions
from schemas.analyses.matrix import MatrixOptions
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.table import TableForm
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.formats import Format
from service.frames.files import TableFile
from service.frames.formula import Formula
from service.frames.predictors import Predictors, formula_of, in_order_of_appearance
from service.frames.source import TABLE, Source, names_in, no_column
from service.frames.spelling import Data, spelled_as, with_file
from service.numerics.arrays import Floats, Indices
from service.tables.columns import Levels
from service.tables.numbers import Notation
from service.tables.table import Dialect

Options = TypeVar("Options", ManyOutcomesOptions, MatrixOptions)

MAX_PATTERNS = 100
MAX_GROUPS = 10_000
_MOST_FAULTS = 10
_WILDCARD = re.compile(r"[*?\[]")


class ManyColumns:
    """Columns of numbers, and the groups of rows in which to weigh them."""

    names: list[str]
    values: Floats
    """Shape (outcomes, rows), with NaN where a value is missing."""
    unreadable: dict[int, str]
    """What is wrong with each outcome that is not numbers."""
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
        self.formula = formula_of(data)
        data = self._opened(data, self.formula, file)
        request = _spelled(request, data) if file else request
        self.data = data
        if faults := list(_use_faults(request, self.formula)):
            raise InvalidRequestError(*faults)
        outcome = self.formula.outcome
        self.names = [outcome] if outcome else _outcomes(request, self.formula, names_in(data.table))
        source = Source(data, self.formula, by=request.by, outcomes=() if outcome else self.names)
        self.predictors = Predictors(data, self.formula, source)
        if outcome:
            self.values, self.unreadable = source.outcome(outcome).amounts("The outcome")[None], {}
        else:
            self.values, self.unreadable = source.outcomes(self.names)
        self.groups, self.by = _groups(source, request.by)


def _spelled(request: Options, data: TableForm) -> Options:
    names = names_in(data.table)
    return request.replace(by=spelled_as(names, request.by), outcomes=spelled_as(names, request.outcomes))


def _use_faults(request: ManyOutcomesOptions, formula: Formula) -> Iterator[Fault]:
    if formula.outcome and request.outcomes:
        yield Fault(("outcomes",), "The formula names an outcome too. Begin it with `~`, or drop `outcomes`.")
    elif not formula.outcome and not request.outcomes:
        yield Fault(("outcomes",), "Add `outcomes`, such as gene*, or name one before the formula's `~`.")
    for index, name in enumerate(request.by):
        if name == formula.outcome or name in formula.variables:
            detail = f"{quoted(name)} is in the formula, and cannot vary within a group. Take it out of one of the two."
            yield Fault(("by", index), detail)


def _outcomes(request: ManyOutcomesOptions | MatrixOptions, formula: Formula, names: Sequence[str]) -> list[str]:
    """As they are listed, and within a pattern as the table has them. A pattern skips the columns in other use."""
    known, in_use = set(names), {*formula.variables, *request.by}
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
