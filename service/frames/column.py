"""One column of observations, read as numbers or as a factor's levels."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from schemas.constraints import level_label
from schemas.data.table import MAX_LEVELS
from schemas.wire.cures import adding
from schemas.wire.faults import Cure, Fault, InvalidRequestError, Path, ask, quoted, suggestion
from service.frames.cells import (
    NO_LEVEL,
    PERHAPS_NO_LEVEL,
    as_shown,
    is_spreadsheet_error,
    is_time,
    likeness,
    number_in,
    numbers_in,
)
from service.numerics.arrays import Flags, Floats
from service.tables.columns import Levels, column_from, column_of, factorize, frame_of
from service.tables.numbers import is_number, split_units
from service.tables.table import Block, Numbers

LARGEST = 1e100
_IDENTIFIER = re.compile(r"(?i)(?:.*[ ._-])?id|(?:subj(?:ect)?|participant|patient|item|site)(?:[ ._-]?(?:id|no|nr))?")
_FACTORS = ("data", "factors")
_FACTOR_OR_COVARIATE = "List it in `factors` for an effect of each level, or in `covariates` for one slope."
_MOST_DOUBTFUL_VALUES = 9
_PADDED = re.compile(r"0[0-9]+")
_TOO_LONG_FOR_A_FLOAT = re.compile(r"-?[0-9]{16,}")
_RISING_WORDS = (("false", "true"), ("no", "yes"))


@dataclass(frozen=True)
class Column:
    name: str
    block: Block
    position: int
    path_to: Callable[[int], Path]
    """Where a row's cell is in the request."""
    missing: Sequence[str] = ()
    """The values that the request declares to be missing."""
    stated_levels: Sequence[str] | None = None

    @cached_property
    def _cells(self) -> Block:
        """This column alone, with its declared missing values emptied."""
        cells = self.block.cells.to_series(self.position)
        alone = replace(self.block, names=[self.name], cells=frame_of([cells]))
        if not self.missing:
            return alone
        names, codes = factorize(cells)
        is_missing = np.array([name.strip() in self.missing for name in names], dtype=bool)[codes]
        for amounts in (False, True):  # a bare -99 among percentages is a number only in the first reading
            is_missing |= np.isin(alone.numbers(0, amounts=amounts).values, numbers_in(self.missing))
        kept = column_from(np.arange(len(cells))).scatter(np.flatnonzero(is_missing), None)
        return replace(alone, cells=frame_of([cells.gather(kept)]))

    @cached_property
    def _numbers(self) -> Numbers:
        return self._cells.numbers(0, amounts=True)

    @cached_property
    def _listed_levels(self) -> Sequence[str] | None:
        """Those that the request states, or else those of a categorical column in a file."""
        categories = self.block.categories.get(self.position)
        if self.stated_levels or categories is None:
            return self.stated_levels
        return list(dict.fromkeys(filter(None, map(str.strip, categories))))

    @cached_property
    def _written(self) -> Levels:
        return factorize(self._cells.cells.to_series(0))

    def amounts(self, role: str) -> Floats:
        """NaN where missing."""
        values, wrong = self._numbers
        if wrong:
            self._check_no_errors()
            others = f" {len(wrong) - 1:,} more of its cells cannot be read." if len(wrong) > 1 else ""
            raise self.refusal(
                min(wrong), f"{self._not_a_number(min(wrong))} {role} must be numbers.{others}", "unreadable"
            )
        if (is_huge := np.abs(values) > LARGEST).any():
            raise self.refusal(
                int(is_huge.argmax()), "This number is beyond 1e100 in size. Mend it, or leave it missing."
            )
        return values

    def is_given(self, *, is_factor: bool) -> Flags:
        """Which cells are not missing. A column with text is taken for a factor. No cell is refused here."""
        if not (is_factor or self._listed_levels is not None or self._numbers.wrong):
            return ~np.isnan(self._numbers.values)
        names, codes = self._written
        gaps = set(NO_LEVEL).difference(self._listed_levels or ())
        return np.array([name.strip() not in gaps for name in names], dtype=bool)[codes]

    def _not_a_number(self, row: int) -> str:
        cell = self._cell(row)
        if self.block.notation.reads_text or is_number(cell) or _are_numerals([cell])[0]:
            return self._numbers.wrong[row]
        return f"{quoted(cell)} is not a number. Give a number, or leave it missing."

    def is_factor(self) -> bool:
        """Infers the role of a column for which none is stated, and asks where it is ambiguous."""
        if self._listed_levels is not None:
            return True
        values, wrong = self._numbers
        is_read = ~np.isnan(values)
        distinct = np.unique(values[is_read])
        if wrong:
            self._check_no_errors()
            self._check_no_times()
            self._check_is_text(len(distinct))
            return True
        if not is_read.all():
            self._check_gaps(len(distinct))
        if 2 < len(distinct) <= _MOST_DOUBTFUL_VALUES and len(distinct) < is_read.sum():
            shown = ", ".join(map(level_label, distinct.tolist()))
            raise self.factor_or_covariate(f"has only the values {shown}, which could be levels or amounts.")
        if len(distinct) > 2 and _IDENTIFIER.fullmatch(self.name) and np.all(distinct == distinct.round()):
            advice = (
                f"Write that as `(1 | {self.name})`, or list it in `factors`. If its numbers are amounts, "
                "list it in `covariates`."
            )
            seen = "looks like labels, and would get one slope. If it names subjects or sites, make it a group."
            raise self.factor_or_covariate(seen, advice)
        return len(distinct) <= 2

    def factor_or_covariate(self, seen: str, advice: str = _FACTOR_OR_COVARIATE) -> InvalidRequestError:
        slope = Cure("Amounts, with one slope", {"covariates": adding(self.name)})
        return InvalidRequestError(ask(_FACTORS, f"{quoted(self.name)} {seen}", advice, self._as_factor, slope))

    @property
    def _as_factor(self) -> Cure:
        return Cure("Levels, with an effect of each", {"factors": adding(self.name)})

    def _check_no_errors(self) -> None:
        names, codes = self._written
        for code, name in enumerate(names):
            if is_spreadsheet_error(name.strip()):
                raise self.refusal(
                    int(np.argmax(codes == code)),
                    f"{quoted(name)} is a spreadsheet's error, or a formula with no result. Mend the cell. "
                    "If its value is unknown, leave it empty, or list this text in `missing`.",
                    "unreadable",
                )

    def _check_no_times(self) -> None:
        """As levels, dates would lose their order and spacing. As amounts, they have no unit."""
        words = [word for name in self._written.names if (word := name.strip()) not in NO_LEVEL]
        times = words if self._cells.cells.dtypes[0].is_temporal() else list(filter(is_time, words))
        if 2 * len(times) > len(words):
            question = (
                f"{quoted(self.name)} holds dates or durations, such as {quoted(times[0])}, which could be levels or "
                "amounts. For one slope, add a column of numbers, such as the days since the start, and name that."
            )
            advice = "List it in `factors` for an effect of each value."
            raise InvalidRequestError(ask(_FACTORS, question, advice, self._as_factor))

    def _check_is_text(self, distinct_numbers: int) -> None:
        """A typo in a column of numbers must not turn it into a factor."""
        names, codes = self._written
        is_numeral = _are_numerals(names)
        is_word = ~is_numeral & np.array([name.strip() not in NO_LEVEL for name in names])
        if not is_word.any() and is_numeral.sum() <= 2:
            return
        mostly_numbers = is_numeral[codes].sum() > is_word[codes].sum()
        if mostly_numbers or max(distinct_numbers, is_numeral.sum()) > _MOST_DOUBTFUL_VALUES:
            row = min(self._numbers.wrong)
            cure = (
                "If it means no value, list it in `missing`. If this column's values are levels, list it in `factors`."
            )
            cures = self._as_missing(self._cell(row)), self._as_factor
            raise self._asked(row, self._not_a_number(row), cure, *cures, code="unreadable")

    def _check_gaps(self, distinct_numbers: int) -> None:
        """Among doses of 10 and 20, `none` is hardly a missing value."""
        names, codes = self._written
        for code in np.unique(codes[np.isnan(self._numbers.values)]).tolist():
            word = names[code].strip()
            if word.casefold() == "none" or (word not in NO_LEVEL and distinct_numbers <= 2):
                raise self._level_or_gap(code)

    def _level_or_gap(self, code: int) -> InvalidRequestError:
        names, codes = self._written
        return self._asked(
            int(np.argmax(codes == code)),
            f"{quoted(names[code])} could be a level or a missing value.",
            "If it is a level, list the column in `factors`. If it is missing, list it in `missing`.",
            self._as_factor._replace(label="It is a level"),
            self._as_missing(names[code]),
        )

    @staticmethod
    def _as_missing(cell: str) -> Cure:
        return Cure(f"Treat {quoted(cell)} as missing", {"missing": adding(cell.strip())})

    def _asked(
        self, row: int, question: str, advice: str, *cures: Cure, code: str = "ambiguous"
    ) -> InvalidRequestError:
        """A question about a cell, whose cures change the fields of the data."""
        path = self.path_to(row)
        cures = tuple(cure._replace(up=len(path) - 1) for cure in cures)
        return InvalidRequestError(ask(path, question, advice, *cures, code=code).after(self.place(row)))

    def levels(self, *, is_stated: bool, is_group: bool) -> Levels:
        """In order of first appearance, with -1 where missing."""
        if self._listed_levels is not None:
            return self._among(self._listed_levels)
        self._check_no_errors()
        names, codes = self._written
        firsts = np.unique(codes, return_index=True)[1]
        values = self._numbers.values[firsts].tolist()
        words = [name.strip() for name in names]
        is_switch = {word.lower() for word in words if word not in NO_LEVEL} <= {"true", "false"}
        places: dict[str, int] = {}
        alike: dict[str | float, tuple[int, str]] = {}
        like_missing = set(map(likeness, self.missing))
        recoded = np.full(len(names), -1)
        for code, (word, value) in enumerate(zip(words, values, strict=True)):
            if word in NO_LEVEL:
                continue
            is_doubtful = word in PERHAPS_NO_LEVEL and "+" not in words
            if not is_stated and (is_doubtful or (like_missing and likeness(word) in like_missing)):
                raise self._level_or_gap(code)
            key: str | float
            if math.isfinite(value) and not _TOO_LONG_FOR_A_FLOAT.fullmatch(word):
                label = word if _PADDED.fullmatch(word) or not is_number(word) else level_label(value)
                # As names of subjects, 1.1 and 1.10 may be the first and the tenth in a class.
                key, spelling = value, word if is_group and value % 1 else label
            else:
                label = word.lower() if is_switch else word
                key, spelling = likeness(word), as_shown(label)
            first, first_spelling = alike.setdefault(key, (code, spelling))
            if spelling != first_spelling:
                listed = [each for each in dict.fromkeys(words) if each not in NO_LEVEL]
                raise self._asked(
                    int(firsts[code]),
                    f"{quoted(names[code])} and {quoted(names[first])} could be one level or two. "
                    "Spell them alike if they are one.",
                    "List the column's levels in `levels` if they are two.",
                    Cure("Each spelling is a level of its own", {"levels": {self.name: listed}}),
                )
            recoded[code] = places.setdefault(label, len(places)) if first == code else recoded[first]
        return Levels(list(places), recoded[codes])

    def _among(self, listed: Sequence[str]) -> Levels:
        """A number, and true or false, match a listed level in any spelling. Other text must be as it is listed."""
        if not self.stated_levels:
            self._check_no_errors()
        names, codes = self._written
        firsts = np.unique(codes, return_index=True)[1]
        exact = set(listed)
        alike: dict[str | float, list[str]] = {}
        for level in listed:
            alike.setdefault(_meaning(level, number_in(level)), []).append(level)
        places: dict[str, int] = {}
        recoded = np.full(len(names), -1)
        for code, (name, value) in enumerate(zip(names, self._numbers.values[firsts].tolist(), strict=True)):
            word = name.strip()
            found = [word] if word in exact else alike.get(_meaning(word, value), [])
            if len(found) == 1:
                recoded[code] = places.setdefault(found[0], len(places))
            elif word not in NO_LEVEL:
                detail = f"{quoted(name)} is not among this column's `levels`. {suggestion(word, listed[:MAX_LEVELS])}"
                raise self.refusal(int(firsts[code]), f"{detail} Or add it to `levels`, or to `missing`.")
        return Levels(list(places), recoded[codes])

    @property
    def is_nominal(self) -> bool:
        """Whether its file lists its levels in an order that is only for display, and the request states none."""
        return self.position in self.block.unordered and not self.stated_levels

    def ranks(self, levels: Levels) -> Floats | None:
        """Numbers that put this column's `levels` in their order, or None if they have no order of their own."""
        names, codes = levels
        if self._listed_levels is not None:
            places = {level: place for place, level in enumerate(self._listed_levels)}
            return np.array([places[name] for name in names], dtype=float)
        words = [name.casefold() for name in names]
        for rising in _RISING_WORDS:
            if set(words) <= set(rising):
                return np.array([rising.index(word) for word in words], dtype=float)
        values = np.array([number_in(name) for name in names])  # in JSON, a level that is a number may be in quotes
        is_read = (codes >= 0) & ~np.isnan(self._numbers.values)
        values[codes[is_read]] = self._numbers.values[is_read]
        return None if np.isnan(values).any() else values

    def _cell(self, row: int) -> str:
        return self._written.names[int(self._written.codes[row])]

    def refusal(self, row: int, detail: str, code: str = "invalid") -> InvalidRequestError:
        return InvalidRequestError(Fault(self.path_to(row), detail, code=code).after(self.place(row)))

    def place(self, row: int) -> str:
        return f"{self.block.line_noun} {self.block.lines[row]}, column {quoted(self.name)}:"


def _are_numerals(cells: Sequence[str]) -> Flags:
    """Whether each is a number, a percentage or a sum of money."""
    has_unit: Flags = split_units(column_of(cells))[1].is_not_null().to_numpy()
    return has_unit | np.array([is_number(cell) for cell in cells], dtype=bool)


def _meaning(word: str, value: float) -> str | float:
    if math.isfinite(value) and not _TOO_LONG_FOR_A_FLOAT.fullmatch(word):
        return value
    return word.lower() if word.lower() in ("true", "false") else as_shown(word)
