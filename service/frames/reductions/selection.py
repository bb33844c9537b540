"""The rows that a reduction uses, and its columns as numbers or as levels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from schemas.data.reducible import ReducibleTable
from schemas.data.summary import Names
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted, suggestion
from schemas.wire.fields import Json
from service.engines.frame import Factor, Frame, Term
from service.frames.categories import level_named, offered_levels, shown
from service.frames.column import Column
from service.frames.formula import Formula
from service.frames.observed import Observations
from service.frames.source import TABLE, Source
from service.numerics.arrays import Flags, Floats, Indices
from service.tables.columns import factorize


class Reduction(NamedTuple):
    fields: Json
    """Those of the type's usual data."""
    words: str
    """The columns, the groups and the direction, for `read_as`."""
    observations: Observations
    linear_formula: str | None = None
    """The linear model that asks the same, if there is one. Doubts about independence are judged on it."""
    chosen: Mapping[str, Any] = {}
    """`groups` and `success`, whether they were given or are defaults."""
    is_ordered: bool = True
    """False where the request leaves open the order of the levels, and so the sign of an effect."""
    statistic: Any = None
    """The type's `statistic`, where the rows tell more than the fields do, as of ties."""
    names: Names = Names()


def refusal(field: str, detail: str, code: str = "invalid") -> InvalidRequestError:
    return InvalidRequestError(Fault(("data", field), detail, code=code))


def wrong_formula(form: ReducibleTable) -> InvalidRequestError:
    use = form.reduces_to.table_use
    assert use is not None
    detail = f"For `{form.tag}`, write {use.formulas}. For more terms, or random ones, use the type `linear_model`."
    return refusal("formula", detail)


class Categories(NamedTuple):
    codes: Indices
    """For each row of the source, with -1 where it is missing."""
    levels: Sequence[str]
    has_order: bool
    """False where they are in order of first appearance."""


def _distinct_cells(column: Column) -> tuple[Column, Indices]:
    """The first row with each spelling, and each row's place among those. Levels are much quicker to judge on them."""
    block, series = column.block, column.block.cells.to_series(column.position)
    names, places = factorize(series)
    firsts = np.full(len(names), len(places))
    np.minimum.at(firsts, places, np.arange(len(places)))
    distinct = replace(block, cells=block.cells[firsts], lines=np.asarray(block.lines)[firsts])
    return replace(column, block=distinct, path_to=lambda row: column.path_to(int(firsts[row]))), places


def _is_plain_numbering(distinct: Column) -> bool:
    """Whether each spelling is another number. Subjects can be so many that judging each label would be slow."""
    values = distinct.block.numbers(distinct.position).values
    is_declared = distinct.missing or distinct.stated_levels
    return not is_declared and not np.isnan(values).any() and len(np.unique(values)) == len(values)


class Variables:
    """A source's columns, each read once."""

    def __init__(self, form: ReducibleTable, source: Source) -> None:
        self.source, self._form = source, form
        self.numbers, self.categories = cache(self._numbers), cache(self._categories)

    def _numbers(self, name: str) -> Floats:
        form = self._form
        takes_ratings = form.reduces_to.tag in ("mann_whitney", "kendall")
        if name in form.stated_levels and takes_ratings:
            codes = self.categories(name, True, False).codes
            return np.where(codes < 0, np.nan, codes)
        for field, names in (("factors", form.factors), ("levels", form.stated_levels)):
            if name in names:
                raise refusal(field, f"In this formula, {quoted(name)} must be numbers. Take it out of `{field}`.")
        role = f"{'Unless `levels` lists its values in order' if takes_ratings else 'In this formula'}, the column"
        if form.wide and name == form.wide.outcome:
            return self.source.outcome(name).amounts(role)
        column, cells = self.source.column(name)
        return column.amounts(role)[cells]

    def _categories(self, name: str, is_stated: bool, is_subject: bool) -> Categories:
        column, cells = self.source.column(name)
        column, places = _distinct_cells(column)
        cells = places[cells]
        if is_subject and _is_plain_numbering(column):
            return Categories(cells, factorize(column.block.cells.to_series(column.position)).names, has_order=False)
        found = column.levels(is_stated=is_stated or name in self._form.factors, is_group=is_subject)
        ranks = None if is_subject else column.ranks(found)
        if ranks is None:
            return Categories(found.codes[cells], found.names, has_order=False)
        levels = self._form.stated_levels.get(name) or [found.names[at] for at in np.argsort(ranks, kind="stable")]
        order = {level: at for at, level in enumerate(levels)}
        recoded = np.array([*(order[level] for level in found.names), -1])
        return Categories(recoded[found.codes][cells], levels, has_order=not column.is_nominal)


class Selection:
    """One reduction's view of the table. `rows` narrows as incomplete rows and other groups are left out."""

    def __init__(self, form: ReducibleTable, formula: Formula, variables: Variables, rows: Indices | None) -> None:
        self.form, self.formula, self._variables = form, formula, variables
        self.rows = variables.source.observations if rows is None else rows
        self.dropped, self.has_counts = 0, False

    def option(self, name: str) -> Any:
        return getattr(self.form, name, None)

    def refuse_option(self, name: str, reason: str) -> None:
        if self.option(name) is not None:
            raise refusal(name, f"{reason} Drop `{name}`.")

    def numbers(self, name: str) -> Floats:
        if name in self.formula.as_factors:
            raise refusal("formula", f"In this formula, {quoted(name)} must be numbers. Write it without factor().")
        return self._variables.numbers(name)[self.rows]

    def categories(self, name: str, *, is_subject: bool = False) -> Categories:
        found = self._variables.categories(name, name in self.formula.as_factors, is_subject)
        return found._replace(codes=found.codes[self.rows])

    def factor(self, name: str, *, keeps_listed: bool = False) -> Factor:
        """In complete rows. It has the levels that occur, or with `keeps_listed` all that the request lists."""
        codes, levels, _ = self.categories(name)
        if keeps_listed and name in self.form.stated_levels:
            return Factor(codes, levels)
        occurs = np.bincount(codes, minlength=len(levels)) > 0
        return Factor((np.cumsum(occurs) - 1)[codes], [levels[at] for at in np.flatnonzero(occurs).tolist()])

    def drop(self, is_dropped: Flags) -> None:
        if is_dropped.any():
            self.dropped += int(is_dropped.sum())
            self.rows = self.rows[~is_dropped]

    def drop_incomplete(self, numbers: Sequence[str] = (), factors: Sequence[str] = ()) -> None:
        gaps = [np.isnan(self.numbers(name)) for name in numbers]
        gaps += [self.categories(name).codes < 0 for name in factors]
        self.drop(np.any(gaps, axis=0))
        if not len(self.rows):
            detail = "No row has a value in every column that the formula uses. Add rows, or use other columns."
            raise InvalidRequestError(Fault(TABLE, detail))

    def pick_groups(self, name: str, *, only_two: bool = True) -> Sequence[str]:
        """The levels to compare, in order. The rows of other levels are left out, and do not count as dropped."""
        self.drop_incomplete(factors=[name])
        (codes, levels), asked = self.factor(name), self.option("groups")
        if asked is None:
            if len(levels) == 1:
                detail = f"{quoted(name)} has only one level, {shown(levels)}, so there is nothing to compare."
                raise refusal("table", f"{detail} Add the rows of another.")
            if only_two and len(levels) > 2:
                question = f"{quoted(name)} has {len(levels):,} levels: {shown(levels)}. This test compares two."
                advice = (
                    "Name the two to compare in `groups`, or test them all as a `linear_model`. If one means missing, "
                    "list it in `missing`."
                )
                cures = (
                    Cure(f"{quoted(first)} less {quoted(second)}", {"groups": [first, second]})
                    for first, second in combinations(offered_levels(levels), 2)
                )
                raise InvalidRequestError(ask(("data", "groups"), question, advice, *cures, code="required"))
            return levels
        picked = [level_named(each, levels) for each in asked]
        if None in picked:
            absent = asked[picked.index(None)]
            raise refusal(
                "groups", f"No row has {quoted(absent)} in {quoted(name)}. {suggestion(absent, levels[:256])}"
            )
        if len(set(picked)) < max(len(picked), 2) or (only_two and len(picked) > 2):
            raise refusal("groups", f"Name {'two' if only_two else 'two or more'} different levels of {quoted(name)}.")
        self.rows = self.rows[np.isin(codes, np.array(picked), kind="table")]
        return [levels[at] for at in picked if at is not None]

    def among(self, name: str, groups: Sequence[str]) -> Factor:
        """The factor of `pick_groups`, in the rows that are left. Each group must still have some."""
        codes, levels, _ = self.categories(name)
        places = {group: at for at, group in enumerate(groups)}
        codes = np.array([places.get(level, -1) for level in levels])[codes]
        if not (sizes := np.bincount(codes, minlength=len(groups))).all():
            detail = f"No complete row has {quoted(groups[int(sizes.argmin())])} in {quoted(name)}."
            raise refusal("table", f"{detail} Add some, or name other levels in `groups`.")
        return Factor(codes, groups)

    def row_refusal(self, name: str, at: int, detail: str, code: str = "invalid") -> InvalidRequestError:
        """`at` is an index into `rows`."""
        column, cells = self._variables.source.column(name)
        return column.refusal(int(cells[self.rows[at]]), detail, code)

    def linear_formula(self, outcome: str, predictors: Sequence[str]) -> str:
        """A transformed variable is named as the formula wrote it, and so needs no backquotes."""
        text = self.form.formula
        left, *right = (f"`{name}`" if f"`{name}`" in text else name for name in (outcome, *predictors))
        return f"{left} ~ {' + '.join(right) or '1'}"

    def observations(
        self,
        outcome: str | None,
        values: Floats,
        factors: Mapping[str, Factor] | None = None,
        covariates: Mapping[str, Floats] | None = None,
    ) -> Observations:
        """The rows as a linear model of these variables would have them, which is how doubts read a table."""
        frame = Frame(len(self.rows), factors or {}, covariates or {})
        fixed = tuple(Term((name,)) for name in (*frame.factors, *frame.covariates))
        formula = self.formula._replace(outcome=outcome, fixed=fixed, variables=self.formula.columns, conditioning=())
        return Observations(formula, frame, values, self._variables.source, self.rows)
