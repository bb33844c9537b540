"""One column of observations, read as numbers or as a factor's levels."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.constraints import level_label
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted
from service.numerics.arrays import Floats
from service.tables.columns import Levels, factorize
from service.tables.numbers import is_number
from service.tables.table import Block, Numbers

LARGEST = 1e100
_IDENTIFIER = re.compile(r"(?i)(?:.*[ ._-])?id|(?:subj(?:ect)?|participant|patient|item|site)(?:[ ._-]?(?:id|no|nr))?")
_MOST_DOUBTFUL_VALUES = 9
# Fewer words mean a missing value in a factor than among numbers: `none` is a dose, `Na` a salt and `-` a genotype.
_NO_LEVEL = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "."])
_PERHAPS_NO_LEVEL = frozenset(["-", "–", "—", "na", "null"])
_PADDED = re.compile(r"0[0-9]+")
_TOO_LONG_FOR_A_FLOAT = re.compile(r"-?[0-9]{16,}")


def _likeness(word: str) -> str:
    """A key that ignores case, Unicode form, spacing and a final full stop, to find two spellings of one level."""
    spaced = " ".join(unicodedata.normalize("NFKC", word).casefold().split())
    return (spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced))).rstrip(". ")


@dataclass(frozen=True)
class Column:
    name: str
    block: Block
    position: int
    path_to: Callable[[int], Path]
    """Where a row's cell is in the request."""

    @cached_property
    def _numbers(self) -> Numbers:
        return self.block.numbers(self.position)

    @cached_property
    def _written(self) -> Levels:
        return factorize(self.block.cells.to_series(self.position))

    def amounts(self, role: str) -> Floats:
        """NaN where missing."""
        values, wrong = self._numbers
        if wrong:
            others = f" {len(wrong) - 1:,} more of its cells cannot be read." if len(wrong) > 1 else ""
            raise self.refusal(min(wrong), f"{self._not_a_number(min(wrong))} {role} must be numbers.{others}")
        if (is_huge := np.abs(values) > LARGEST).any():
            raise self.refusal(int(is_huge.argmax()), "Give a number from -1e100 to 1e100, or leave it missing.")
        return values

    def _not_a_number(self, row: int) -> str:
        cell = self._cell(row)
        if self.block.notation.reads_text or is_number(cell):
            return self._numbers.wrong[row]
        return f"{quoted(cell)} is not a number. Give a number, or null if it is missing."

    def is_factor(self) -> bool:
        """Infers the role of a column for which none is stated, and asks where it is ambiguous."""
        values, wrong = self._numbers
        is_read = ~np.isnan(values)
        distinct = np.unique(values[is_read])
        if wrong:
            self._check_is_text(len(distinct))
            return True
        if not is_read.all():
            self._check_gaps(len(distinct))
        if 2 < len(distinct) <= _MOST_DOUBTFUL_VALUES and len(distinct) < is_read.sum():
            shown = ", ".join(map(level_label, distinct.tolist()))
            detail = (
                f"{quoted(self.name)} has only the values {shown}, which could be levels or amounts. "
                "List it in `factors` for an effect of each level, or in `covariates` for one slope."
            )
            raise InvalidRequestError(Fault(("data", "factors"), detail))
        if len(distinct) > 2 and _IDENTIFIER.fullmatch(self.name) and np.all(distinct == distinct.round()):
            detail = (
                f"{quoted(self.name)} looks like labels, and would get one slope. Make it a group, as in "
                f"`(1 | {self.name})`, or list it in `factors`. If its numbers are amounts, list it in `covariates`."
            )
            raise InvalidRequestError(Fault(("data", "factors"), detail))
        return len(distinct) <= 2

    def _check_is_text(self, distinct_numbers: int) -> None:
        """A typo in a column of numbers must not turn it into a factor."""
        names, codes = self._written
        is_numeral = np.array([is_number(name) for name in names])
        is_word = ~is_numeral & np.array([name.strip() not in _NO_LEVEL for name in names])
        if not is_word.any() and is_numeral.sum() <= 2:
            return
        mostly_numbers = is_numeral[codes].sum() > is_word[codes].sum()
        if mostly_numbers or max(distinct_numbers, is_numeral.sum()) > _MOST_DOUBTFUL_VALUES:
            row = min(self._numbers.wrong)
            raise self.refusal(
                row, f"{self._not_a_number(row)} If this column's values are levels, list it in `factors`."
            )

    def _check_gaps(self, distinct_numbers: int) -> None:
        """Among doses of 10 and 20, `none` is hardly a missing value."""
        names, codes = self._written
        for code in np.unique(codes[np.isnan(self._numbers.values)]).tolist():
            word = names[code].strip()
            if word.casefold() == "none" or (word not in _NO_LEVEL and distinct_numbers <= 2):
                raise self._level_or_gap(code)

    def _level_or_gap(self, code: int) -> InvalidRequestError:
        names, codes = self._written
        return self.refusal(
            int(np.argmax(codes == code)),
            f"{quoted(names[code])} could be a level or a missing value. "
            "If it is a level, list the column in `factors`. If it is missing, leave such cells empty, or null.",
        )

    def levels(self, *, is_stated: bool, is_group: bool) -> Levels:
        """In order of first appearance, with -1 where missing."""
        names, codes = self._written
        firsts = np.unique(codes, return_index=True)[1]
        values = self._numbers.values[firsts].tolist()
        words = [name.strip() for name in names]
        is_switch = {word.lower() for word in words if word not in _NO_LEVEL} <= {"true", "false"}
        places: dict[str, int] = {}
        alike: dict[str | float, tuple[int, str]] = {}
        recoded = np.full(len(names), -1)
        for code, (word, value) in enumerate(zip(words, values, strict=True)):
            if word in _NO_LEVEL:
                continue
            if word in _PERHAPS_NO_LEVEL and not is_stated and "+" not in words:
                raise self._level_or_gap(code)
            key: str | float
            if math.isfinite(value) and not _TOO_LONG_FOR_A_FLOAT.fullmatch(word):
                label = word if _PADDED.fullmatch(word) else level_label(value)
                # As names of subjects, 1.1 and 1.10 may be the first and the tenth in a class.
                key, spelling = value, word if is_group and value % 1 else label
            else:
                label = word.lower() if is_switch else word
                key, spelling = _likeness(word), label if is_switch else names[code]
            first, first_spelling = alike.setdefault(key, (code, spelling))
            if spelling != first_spelling:
                raise self.refusal(
                    int(firsts[code]),
                    f"{quoted(names[code])} and {quoted(names[first])} could be one level or two. "
                    "Spell them alike if they are one, or rename one if they are two.",
                )
            recoded[code] = places.setdefault(label, len(places))
        return Levels(list(places), recoded[codes])

    def _cell(self, row: int) -> str:
        return self._written.names[int(self._written.codes[row])]

    def refusal(self, row: int, detail: str) -> InvalidRequestError:
        place = f"{self.block.line_noun} {self.block.lines[row]}, column {quoted(self.name)}"
        return InvalidRequestError(Fault(self.path_to(row), f"{place}: {detail}"))
