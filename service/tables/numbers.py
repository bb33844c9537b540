"""Numbers as people write them in cells."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.wire.faults import quoted
from service.tables.columns import Floats, is_missing, typed_and_text

_UNTIDY, _TIDY = "−–－．０１２３４５６７８９\u00a0\u2009\u202f'’", "---.0123456789     "
_OTHER_MARK = {".": ",", ",": "."}
_FIRST_LOOK = 500


def _number_pattern(mark: str) -> str:
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+" for between in (_OTHER_MARK[mark], " "))
    return rf"^[+-]?(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"


_NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))
# Among cells joined by NULs. With no comma, only a second point can rule the point out.
_POINT_AS_THOUSANDS = re.compile(r"\.[0-9]{3}\.")
_POINT_AS_DECIMAL = re.compile(r"\x00-?(?:0\.[0-9]+|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,}))\x00")
_TIDYING = str.maketrans(_UNTIDY, _TIDY)


def is_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.match(cell.translate(_TIDYING).strip()))


def _tidy(text: pl.Series) -> pl.Series:
    return text.str.replace_many(list(_UNTIDY), list(_TIDY)).str.strip_chars()


def _reading(tidy: pl.Series, mark: str) -> Floats:
    """Each cell's value with this decimal mark, or NaN where it is then no number."""
    digits = tidy.str.replace_many([" ", _OTHER_MARK[mark], mark], ["", "", "."])
    values = digits.cast(pl.Float64, strict=False).to_numpy()
    return np.where(tidy.str.contains(_NUMBER[mark]).to_numpy(), values, np.nan)


def _plainly_shows_point(text: str) -> bool:
    """Of cells joined by NULs. The usual case, at a fraction of the cost: some cell needs the point, and none could
    need the comma."""
    if not text.isascii() or "," in text or _POINT_AS_THOUSANDS.search(text):
        return False
    return bool(_POINT_AS_DECIMAL.search(f"\0{text}\0"))


def _whole_numbers(text: pl.Series) -> Floats | None:
    """Where every cell is digits alone or empty, so that no mark has to be looked for."""
    numbers = text.cast(pl.UInt32, strict=False)
    return numbers.to_numpy().astype(float) if numbers.null_count() == text.null_count() else None


def _marks_shown(columns: Sequence[pl.Series]) -> set[str]:
    """The decimal marks without which some cell would be no number."""
    texts = [text for column in columns if (text := typed_and_text(column)[1]) is not None]
    tops = [text.slice(0, _FIRST_LOOK) for text in texts]
    joined = "\0".join(filter(None, chain.from_iterable(top.to_list() for top in tops)))
    if _plainly_shows_point(joined):
        return {"."}
    if ("." in joined or "," in joined) and (shown := _marks_needed(tops)):
        return shown
    return _marks_needed([text for text in texts if len(text) > _FIRST_LOOK and _whole_numbers(text) is None])


def _marks_needed(texts: Sequence[pl.Series]) -> set[str]:
    if not texts or not (is_marked := (cells := pl.concat(texts)).str.contains("[.,]")).any():
        return set()
    tidy = _tidy(cells.filter(is_marked))
    fits = {mark: tidy.str.contains(pattern).to_numpy() for mark, pattern in _NUMBER.items()}
    return {mark for mark, other in _OTHER_MARK.items() if (fits[mark] & ~fits[other]).any()}


class Notation(NamedTuple):
    """How a table writes its numbers."""

    mark: str = "."
    is_known: bool = False
    """Whether the table shows its mark. Otherwise 1.234 and 1,234 could each be two numbers."""
    is_stated: bool = False
    reads_text: bool = True
    """False for JSON, where a number in quotes is a mistake."""

    @classmethod
    def stated(cls, decimal: str) -> Self:
        return cls("." if decimal == "point" else ",", is_known=True, is_stated=True)

    @classmethod
    def shown_by(cls, wanted: Sequence[pl.Series], others: Sequence[pl.Series], separator: str) -> Self:
        """The wanted columns speak first, since `1,2` in a column of notes may be a list."""
        marks = _marks_shown(wanted) or _marks_shown(others)
        if len(marks) == 1:
            return cls(marks.pop(), is_known=True)
        # Semicolons are the habit where the comma is the decimal mark.
        return cls("," if separator == ";" else ".")

    def read(self, text: pl.Series, is_count: bool) -> tuple[Floats, dict[int, str]]:
        """The numbers, with NaN for what is missing or wrong, and what is wrong with a cell, by its row."""
        values = self._plain_numbers(text, is_count) if self.reads_text else np.full(len(text), np.nan)
        unread = ~np.isfinite(values)
        if np.count_nonzero(unread) == text.null_count():
            return values, {}
        values[unread] = np.nan
        rows = np.flatnonzero(unread)
        rows = rows[~is_missing(text.gather(rows)).to_numpy()]
        if not self.reads_text:
            return values, dict.fromkeys(rows.tolist(), "Give a number, without quotes.")
        if not len(rows):
            return values, {}
        values[rows], wrong = self._other_numbers(text.gather(rows), is_count)
        return values, {int(rows[at]): detail for at, detail in wrong.items()}

    def _trusts_mark(self, is_count: bool) -> bool:
        # A lone 1.234 among commas or tabs is taken at face value, as every statistics package takes it.
        # A count has no use for decimals, so there 1.000 is as likely a thousand.
        return self.is_known or (self.mark == "." and not is_count)

    def _plain_numbers(self, text: pl.Series, is_count: bool) -> Floats:
        """The cells that need no thought: digits, with no other mark than a trusted decimal one."""
        if is_count and (counts := _whole_numbers(text)) is not None:
            return counts
        plain = text if self.mark == "." else text.str.replace(",", ".", literal=True)
        values: Floats = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
        if not self._trusts_mark(is_count):
            values[_has(plain, ".")] = np.nan
        elif self.mark == ",":
            values[_has(text, ".")] = np.nan
        return values

    def _other_numbers(self, text: pl.Series, is_count: bool) -> tuple[Floats, dict[int, str]]:
        tidy = _tidy(text)
        own, other = _reading(tidy, self.mark), _reading(tidy, _OTHER_MARK[self.mark])
        values = np.where(np.isnan(own), other, own)
        is_settled = np.where(_has(tidy, self.mark), self._trusts_mark(is_count), self.is_known and is_count)
        is_unclear = ~np.isnan(own) & ~np.isnan(other) & (own != other) & ~is_settled & (not self.is_stated)
        values[is_unclear] = np.nan
        rows = np.flatnonzero(np.isnan(values))
        wrong = {}
        for row, cell in zip(rows.tolist(), text.gather(rows), strict=True):
            if is_unclear[row]:
                small, large = sorted((own[row], other[row]), key=abs)
                wrong[row] = (
                    f"{quoted(cell)} could be {small:g} or {large:.0f}. "
                    "Write it without a thousands mark, or set the option `decimal` to `point` or `comma`."
                )
            else:
                wrong[row] = f"{quoted(cell)} is not a number. Give a number, or leave the cell empty."
        return values, wrong


def _has(text: pl.Series, mark: str) -> NDArray[np.bool_]:
    return text.str.contains(mark, literal=True).fill_null(False).to_numpy()
