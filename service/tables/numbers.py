"""Parsing numbers from text, with either decimal mark and with thousands separators."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.wire.faults import Cure, Fault, Path, ask, quoted
from service.tables.columns import Floats, is_missing, typed_and_text

_UNICODE_FORMS, _ASCII_FORMS = "−–－．０１２３４５６７８９\u00a0\u2009\u202f'’", "---.0123456789     "
_STATE_THE_MARK = "Write it without a thousands mark, or give `decimal` as `point` or `comma`."
_OTHER_MARK = {".": ",", ",": "."}
_SAMPLE_ROWS = 500
_MIN_BESIDE_THOUSANDS = 100
_ACCOUNTING = re.compile(r"\(([0-9.,]+)\)|([0-9.,]+)-")


def _number_pattern(mark: str) -> str:
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:[{between}][0-9]{{3}})+" for between in (_OTHER_MARK[mark], " "))
    return rf"^[+-]?(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"


_NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|kr\.?|zł|Kč"
_AMOUNT = rf"^(?<sign>[+-]?)(?<before>{_CURRENCY})? *(?<digits>[+-]?[0-9., ]*[0-9]) *(?<after>%|{_CURRENCY})?$"
_TO_ASCII = str.maketrans(_UNICODE_FORMS, _ASCII_FORMS)


def is_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.match(cell.translate(_TO_ASCII).strip()))


def split_units(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each percentage or sum of money as its signed digits and its unit. Both are null for any other cell."""
    # Accounts write a loss in parentheses.
    signed = _to_ascii(text).str.replace(r"^(\p{Sc}?) *\((.*)\)$", "-${1}${2}")
    parts = signed.str.extract_groups(_AMOUNT).struct.unnest()
    digits, unit = pl.concat_str("sign", "digits"), pl.coalesce("before", "after")
    is_amount = (pl.col("before").is_null() != pl.col("after").is_null()) & digits.str.contains(_ANY_NUMBER.pattern)
    found = parts.select(digits=pl.when(is_amount).then(digits), unit=pl.when(is_amount).then(unit))
    return found["digits"], found["unit"]


def _to_ascii(text: pl.Series) -> pl.Series:
    return text.str.replace_many(list(_UNICODE_FORMS), list(_ASCII_FORMS)).str.strip_chars()


def _parse(cleaned: pl.Series, mark: str) -> Floats:
    """Each cell's value with this decimal mark, or NaN where it does not parse."""
    digits = cleaned.str.replace_many([" ", _OTHER_MARK[mark], mark], ["", "", "."])
    values = digits.cast(pl.Float64, strict=False).to_numpy()
    return np.where(cleaned.str.contains(_NUMBER[mark]).to_numpy(), values, np.nan)


def _marks_shown(columns: Sequence[pl.Series]) -> set[str]:
    """The decimal marks that the first rows require. If they require none, those that any row requires."""
    texts = [text for column in columns if (text := typed_and_text(column)[1]) is not None]
    return _marks_needed([text.slice(0, _SAMPLE_ROWS) for text in texts]) or _marks_needed(texts)


def _marks_needed(texts: Sequence[pl.Series]) -> set[str]:
    """A mark is required if some cell parses with it, and not with the other mark."""
    if not texts or not (is_marked := (cells := pl.concat(texts)).str.contains("[.,]")).any():
        return set()
    cleaned = _to_ascii(cells.filter(is_marked))
    fits = {mark: cleaned.str.contains(pattern).to_numpy() for mark, pattern in _NUMBER.items()}
    return {mark for mark, other in _OTHER_MARK.items() if (fits[mark] & ~fits[other]).any()}


class Notation(NamedTuple):
    """A table's number format. `mark` is its decimal mark."""

    mark: str = "."
    is_known: bool = False
    """Whether the mark was stated or detected. If it is only a default, 1.234 and 1,234 are ambiguous."""
    is_stated: bool = False
    reads_text: bool = True
    """False for JSON, where a number in quotes is a mistake."""

    @classmethod
    def stated(cls, decimal: str) -> Self:
        return cls("." if decimal == "point" else ",", is_known=True, is_stated=True)

    @classmethod
    def shown_by(cls, wanted: Sequence[pl.Series], others: Sequence[pl.Series], separator: str) -> Self:
        """Detect the mark. The wanted columns take precedence, since `1,2` in a note may be a list."""
        marks = _marks_shown(wanted) or _marks_shown(others)
        if len(marks) == 1:
            return cls(marks.pop(), is_known=True)
        # Locales that use a decimal comma separate cells by semicolons.
        return cls("," if separator == ";" else ".")

    def read(self, text: pl.Series, is_count: bool) -> tuple[Floats, dict[int, str]]:
        """The values, with NaN for missing or invalid cells, and an error message for each invalid cell, by row."""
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
        values[rows], wrong = self._other_numbers(text.gather(rows), is_count, values[np.isfinite(values)])
        return values, {int(rows[at]): detail for at, detail in wrong.items()}

    def _trusts_mark(self, is_count: bool) -> bool:
        # A lone 1.234 among commas or tabs, or 1,234 among semicolons, is a decimal, as statistics packages read it.
        # In a count, 1.000 could equally mean a thousand.
        return self.is_known or not is_count

    def _plain_numbers(self, text: pl.Series, is_count: bool) -> Floats:
        """Parse the unambiguous cells: digits, with at most a trusted decimal mark. The others are NaN."""
        plain = text if self.mark == "." else text.str.replace(",", ".", literal=True)
        values: Floats = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
        if not self._trusts_mark(is_count):
            values[_has(plain, ".")] = np.nan
        elif self.mark == ",":
            values[_has(text, ".")] = np.nan
        return values

    def _other_numbers(self, text: pl.Series, is_count: bool, plain: Floats) -> tuple[Floats, dict[int, str]]:
        """Parse with both decimal marks, and report a cell if neither fits or the two values are ambiguous.

        `plain` holds the values of the column's other cells.
        """
        cleaned = _to_ascii(text)
        own, other = _parse(cleaned, self.mark), _parse(cleaned, _OTHER_MARK[self.mark])
        values = np.where(np.isnan(own), other, own)
        fits_both = ~np.isnan(own) & ~np.isnan(other) & (own != other)
        # The other mark is no thousands separator in a column that uses it for decimals, or whose numbers are small.
        sizes = np.abs(np.concatenate([plain, values[~fits_both & ~np.isnan(values)]]))
        is_small = not is_count and sizes.any() and sizes.max() < _MIN_BESIDE_THOUSANDS
        is_contradicted = (np.isnan(own) & ~np.isnan(other)).any() | is_small
        # A count is whole, so its 1,428 is thousands whatever the decimal mark. Its 1,000 could be 1.
        has_thousands = (self.is_stated | (is_count & (self.is_known | (other != np.floor(other))))) & ~is_contradicted
        is_ambiguous = fits_both & ~np.where(_has(cleaned, self.mark), self._trusts_mark(is_count), has_thousands)
        values[is_ambiguous] = np.nan
        rows = np.flatnonzero(np.isnan(values))
        wrong = {}
        for row, cell in zip(rows.tolist(), text.gather(rows), strict=True):
            if is_ambiguous[row]:
                small, large = sorted((own[row], other[row]), key=abs)
                cure = (
                    f"Write it as {f'{small:g}'.replace('.', self.mark)} or as {large:.0f}."
                    if self.is_stated
                    else _STATE_THE_MARK
                )
                wrong[row] = f"{quoted(cell)} could be {small:g} or {large:.0f}. {cure}"
            else:
                wrong[row] = f"{quoted(cell)} {_why_unread(cell.strip())}"
        return values, wrong


def unread_fault(path: Path, detail: str) -> Fault:
    """The fault for a cell, from the reason that reading it gave. Only the decimal mark has a cure."""
    if not detail.endswith(_STATE_THE_MARK):
        return Fault(path, detail, code="unreadable")
    marks = {"point": "The decimal mark is a point: 1.5", "comma": "The decimal mark is a comma: 1,5"}
    cures = (Cure(label, query={"decimal": mark}) for mark, label in marks.items())
    return ask(path, detail.removesuffix(_STATE_THE_MARK).strip(), _STATE_THE_MARK, *cures, code="unreadable")


def _why_unread(cell: str) -> str:
    if cell.startswith("="):
        return "is a formula with no saved result. Open the file in a spreadsheet program, recalculate it and save it."
    if (match := _ACCOUNTING.fullmatch(cell)) and is_number(bare := match[1] or match[2]):
        return f"could be {quoted(bare)} or, as in accounts, {quoted('-' + bare)}. Write the one that you mean."
    return "is not a number. Give a number, or leave the cell empty."


def _has(text: pl.Series, mark: str) -> NDArray[np.bool_]:
    return text.str.contains(mark, literal=True).fill_null(False).to_numpy()
