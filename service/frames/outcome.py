"""The left side of a linear model's formula, read for its family."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from schemas.data.regression.linear_model import LinearModelData, two_values_fault
from schemas.wire.faults import Cure, Fault, InvalidRequestError, Path, ask, quoted
from service.engines.sampled.cox import Cox
from service.engines.sampled.families import Binomial, Family, NegativeBinomial, Poisson
from service.engines.sampled.ordinal import Ordinal
from service.frames.categories import offered_levels, shown, success_level
from service.frames.cells import number_in
from service.frames.formula import ONE_OUTCOME, Formula
from service.frames.predictors import check_varies
from service.frames.source import TABLE, Source
from service.frames.transformations import DIFFERENCE
from service.numerics.arrays import Flags, Floats, Indices

MAX_ORDERED_VALUES = 30
_MAX_COUNT = 1e9
_MAX_OFFSET_RANGE = 50
"""Exposures that differ by a factor of e^50 are not real, so a column with a wider range does not hold their logs."""
_MEND = "Mend the cell, or list its value in `missing` if it is a code."


class Outcome(NamedTuple):
    """An outcome in all the rows of a table."""

    values: Floats
    """A number, a proportion, a count, a rank or a time. NaN where any of the outcome's columns is missing."""
    family: Callable[[Indices], Family | None]
    """The likelihood of some complete rows, or None if it is Gaussian. It refuses rows that hold no information."""
    success: str | None = None
    order: Sequence[str] = ()
    """An ordinal outcome's values from the lowest, unless they are rising numbers."""


class _Categories(NamedTuple):
    codes: Indices
    """-1 where missing."""
    levels: Sequence[str]
    """Those that occur."""
    has_order: bool


def read_outcome(data: LinearModelData, formula: Formula, source: Source) -> Outcome:
    """`data` has the family that the formula implies."""
    reader = _Reader(data, formula, source)
    match data.family:
        case "binomial":
            return reader.successes_and_failures() if formula.response else reader.binary()
        case "poisson" | "negative_binomial":
            return reader.counts()
        case "ordinal":
            return reader.ordinal()
        case "cox":
            return reader.survival()
    return reader.gaussian()


def _refusal(detail: str, field: str = "table", code: str = "invalid") -> InvalidRequestError:
    return InvalidRequestError(Fault(("data", field), detail, code=code))


class _Reader:
    def __init__(self, data: LinearModelData, formula: Formula, source: Source) -> None:
        self.data, self.formula, self.source, self.name = data, formula, source, formula.left[0]

    def gaussian(self) -> Outcome:
        try:
            values = self._numbers(self.name, "The outcome")
        except InvalidRequestError:
            if self.data.family is None and self._has_two_words():
                raise InvalidRequestError(two_values_fault(self.name, are_numbers=False).under("data")) from None
            raise

        def family(rows: Indices) -> None:
            check_varies("The outcome", self.name, values[rows])

        return Outcome(values, family)

    def _has_two_words(self) -> bool:
        try:
            levels = self._categories(self.name).levels
        except InvalidRequestError:
            return False
        is_stated = self.name in (*self.data.factors, *self.data.stated_levels)
        return len(levels) == 2 and (is_stated or bool(np.isnan([number_in(each) for each in levels]).all()))

    def binary(self) -> Outcome:
        categories = self._categories(self.name)
        if len(levels := categories.levels) > 2:
            raise _refusal(
                f"{quoted(self.name)} has {len(levels):,} values, {shown(levels)}, where the family binomial takes "
                "two. If one means missing, list it in `missing`. For counts or proportions of several trials, write "
                "cbind(successes, failures). For ordered categories, use the family ordinal."
            )
        if len(levels) == 1:
            raise self._never_varies(f"is {shown(levels)}")
        success, values = self._indicator(self.name, categories)

        def family(rows: Indices) -> Family:
            if not np.ptp(values[rows]):
                raise self._never_varies(f"is {quoted(levels[categories.codes[rows[0]]])}")
            return Binomial(values[rows], np.ones(len(rows)))

        return Outcome(values, family, success)

    def successes_and_failures(self) -> Outcome:
        successes, failures = map(self._counts, self.formula.left)
        trials = successes + failures

        def family(rows: Indices) -> Family:
            for name, counts in zip(self.formula.left, (successes, failures), strict=True):
                if not counts[rows].any():
                    raise self._never_varies("is 0", name)
            return Binomial(successes[rows], trials[rows])

        # A row with no trials holds no information, and is left out as a missing one is.
        return Outcome(successes / np.where(trials > 0, trials, np.nan), family)

    def counts(self) -> Outcome:
        counts, offset = self._counts(self.name), self._offset()

        def family(rows: Indices) -> Family:
            if not counts[rows].any() or not (self.formula.offset or np.ptp(counts[rows])):
                raise self._never_varies(f"is {counts[rows[0]]:.0f}")
            return (Poisson if self.data.family == "poisson" else NegativeBinomial)(counts[rows], offset[rows])

        return Outcome(np.where(np.isnan(offset), np.nan, counts), family)

    def _offset(self) -> Floats:
        name = self.formula.offset
        if name is None:
            return np.zeros(self.source.rows)
        if name in self.formula.derived:
            (column,) = self.formula.derived[name].arguments
            exposure = self._numbers(column, "An exposure")
            cure = f"{_MEND} A row with no exposure holds no information, so remove it."
            self._check(column, exposure <= 0, exposure, f"is not an exposure, which must be above 0. {cure}")
            return np.log(exposure)
        offset = self._numbers(name, "An offset")
        given = offset[~np.isnan(offset)]
        spread = np.ptp(given) if len(given) else 0
        if spread > _MAX_OFFSET_RANGE or (spread and given.min() > 0 and np.all(given == given.round())):
            written = self.formula.written(name)
            detail = f"An offset is the log of an exposure, and {quoted(name)} looks like the exposure itself."
            cure = f"Write offset(log({written})). If it does hold logs, add a column of the exposures, and name that."
            stated = re.compile(rf"offset\s*\(\s*`?{re.escape(name)}`?\s*\)")
            logged = stated.sub(lambda _: f"offset(log({written}))", self.data.formula)
            fix = Cure("It is the exposure: take its log", {"formula": logged})
            raise InvalidRequestError(ask(("data", "formula"), detail, cure, fix))
        return offset

    def ordinal(self) -> Outcome:
        codes, levels, has_order = self._categories(self.name)
        if len(levels) > MAX_ORDERED_VALUES:
            raise _refusal(
                f"{quoted(self.name)} has {len(levels):,} values, and the family ordinal takes {MAX_ORDERED_VALUES} "
                "at most. Merge neighbouring values, or use the family gaussian, or one for counts.",
                code="too_large",
            )
        if not has_order and len(levels) > 1:
            raise _refusal(
                f"{quoted(self.name)} holds text, {shown(levels)}, which has no order of its own. List its values in "
                "`levels`, from the lowest to the highest. If one means missing, list that in `missing`.",
                "levels",
                "required",
            )

        def family(rows: Indices) -> Family:
            occurring, ranks = np.unique(codes[rows], return_inverse=True)
            if len(occurring) == 1:
                raise self._never_varies(f"is {quoted(levels[occurring[0]])}")
            return Ordinal(ranks)

        is_rising = np.all(np.diff([number_in(level) for level in levels]) > 0)
        return Outcome(np.where(codes < 0, np.nan, codes + 1), family, order=() if is_rising else levels)

    def survival(self) -> Outcome:
        times, name = self._numbers(self.name, "A time"), self.formula.left[1]
        self._check(self.name, times < 0, times, f"is negative, and a time to an event cannot be. {_MEND}")
        categories = self._categories(name)
        if len(levels := categories.levels) > 2 and not (self.data.success and name in self.data.stated_levels):
            question = f"{quoted(name)} has {len(levels):,} values, {shown(levels)}, where an event takes two."
            advice = (
                "If one means missing, list it in `missing`. To count one as the event and all others as censored, "
                "name it in `success`, and list them all in `levels`."
            )
            cures = (
                Cure(
                    f"{quoted(each)} is the event, and all others are censored",
                    {"success": each, "levels": {name: [*levels]}},
                )
                for each in offered_levels(levels)
            )
            raise InvalidRequestError(ask(("data", "table"), question, advice, *cures))
        success, events = self._indicator(name, categories)
        strata, is_missing = np.zeros(self.source.rows, dtype=np.intp), np.isnan(events)
        for each in map(self._categories, self.formula.strata):
            strata = np.unique(strata * (len(each.levels) + 1) + each.codes, return_inverse=True)[1]
            is_missing |= each.codes < 0

        def family(rows: Indices) -> Family:
            if not events[rows].any():
                raise _refusal(
                    f"There are no events: {quoted(name)} is never {quoted(success)} in the complete rows. If another "
                    "value means an event, name it in `success`. Censored times alone cannot compare hazards."
                )
            return Cox(times[rows], events[rows] > 0, np.unique(strata[rows], return_inverse=True)[1])

        return Outcome(np.where(is_missing, np.nan, times), family, success)

    def _never_varies(self, what: str, name: str | None = None) -> InvalidRequestError:
        detail = f"The outcome never varies: {quoted(name or self.name)} {what} in every complete row."
        return _refusal(f"{detail} No term can explain it, so add rows with another outcome, or use another column.")

    def _check(self, name: str, is_wrong: Flags, values: Floats, detail: str) -> None:
        if is_wrong.any():
            row, others = int(is_wrong.argmax()), int(is_wrong.sum()) - 1
            more = f" The same holds for {others:,} more of its cells." if others else ""
            raise self.source.refusal(name, row, f"{values[row]:.12g} {detail}{more}")

    def _numbers(self, name: str, role: str) -> Floats:
        for column in self.formula.columns_of(name):
            what = "is the outcome" if column in self.formula.columns_of(*self.formula.left) else "is in the offset"
            detail = f"{quoted(column)} {what}, which must be numbers."
            other = "" if self.data.family else " For categories, give the `family` binomial or ordinal."
            if column in self.data.factors:
                path: Path = ("data", "factors", self.data.factors.index(column))
                raise InvalidRequestError(Fault(path, f"{detail} Take it out of `factors`.{other}"))
            if column in self.data.stated_levels:
                path = ("data", "levels", column)
                raise InvalidRequestError(Fault(path, f"{detail} Take it out of `levels`.{other}"))
        return self.source.amounts(name, role)

    def _counts(self, name: str) -> Floats:
        if (difference := self.formula.derived.get(name)) and difference.function == DIFFERENCE:
            trials, part = map(self._counts, difference.arguments)
            detail = f"is more than the row's trials, in {quoted(difference.arguments[0])}. {_MEND}"
            self._check(difference.arguments[1], part > trials, part, detail)
            return trials - part
        counts = self._numbers(name, "A count")
        self._check(name, counts < 0, counts, f"is negative, and a count cannot be. {_MEND}")
        cure = (
            f"cbind() takes the numbers of successes and failures. {ONE_OUTCOME}"
            if self.formula.response
            else "For a rate, give the count, and add offset(log(exposure)). For an amount, use the family gaussian."
        )
        self._check(name, counts > np.floor(counts), counts, f"is not a whole number, as a count must be. {cure}")
        self._check(name, counts > _MAX_COUNT, counts, f"is more than 1e9, the limit on a count. {_MEND}")
        return counts

    def _categories(self, name: str) -> _Categories:
        """A wide table's outcome has several columns, whose levels are matched by their names."""
        columns, cells = self.source.parts(name)
        stated, is_factor = self.data.stated_levels.get(name), name in self.data.factors
        places: dict[str, int] = {}
        ranks: set[tuple[str, float]] = set()
        parts, has_order = [], True
        for each in columns:
            column = replace(each, stated_levels=stated) if stated else each
            found = column.levels(is_stated=is_factor, is_group=name in self.formula.strata)
            own = column.ranks(found)
            has_order &= own is not None and not column.is_nominal
            ranks.update(zip(found.names, () if own is None else own.tolist(), strict=False))
            recoded = [places.setdefault(level, len(places)) for level in found.names]
            parts.append(np.array([*recoded, -1])[found.codes])
        if not places:
            raise InvalidRequestError(Fault(TABLE, f"{quoted(name)} has no values. Use another column."))
        codes, rank_of = np.concatenate(parts)[cells], dict(ranks)
        if not has_order or not len(ranks) == len(rank_of) == len(set(rank_of.values())):
            return _Categories(codes, list(places), has_order=False)
        levels = sorted(places, key=rank_of.__getitem__)
        recode = np.append(np.argsort([places[level] for level in levels]), -1)
        return _Categories(recode[codes], levels, has_order=True)

    def _indicator(self, name: str, categories: _Categories) -> tuple[str, Floats]:
        """The level that is counted, and 1 or 0 for each row."""
        codes, levels, _ = categories
        possible = self.data.stated_levels.get(name) or levels  # a 1 is no event by default where 2 is listed too
        success = success_level(name, possible, possible, self.data.success)
        return success, np.array([*(level == success for level in levels), np.nan])[codes]
