"""Detecting the separator and the header when the column names are unknown, as in pasted text."""

import re
from collections import Counter
from collections.abc import Sequence

from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted
from service.tables.columns import MISSING
from service.tables.header import TextRow, split_lines
from service.tables.numbers import is_number

_ERROR_VALUE = re.compile(r"[+-]?inf(inity)?|#.*[!?]")


def separator_of(lines: Sequence[str], decimal: str | None) -> str:
    """Detect the separator. A table with one column is reported as tab-separated."""
    for separator in "\t;|":
        if _modal_width(split_lines(lines, separator)) > 1:
            return separator
    filled = [line.strip() for line in lines if line.strip()]
    if not filled or any("\t" in line for line in filled):
        return "\t"
    for separator, name in ((",", "comma"), (" ", "space")):
        rows = split_lines([line.strip() for line in lines], separator)
        width = _modal_width(rows)
        if width < 2 or (separator == " " and not _is_spaced(rows, width)):
            continue
        if not all(is_number(line) for line in filled if separator in line):
            return separator
        # Each line could also be one number, such as 1,5 or 1 200. That is ambiguous only if all have the same width.
        if all(len(row.cells) == width for row in rows) and not (separator == "," and decimal == "comma"):
            question = f"{quoted(filled[0])} could be one number or {width} cells."
            advice = f"Set `separator` to `tab` for one number, or to `{name}` for {width} cells."
            cures = Cure("One number", query={"separator": "tab"}), Cure(f"{width} cells", query={"separator": name})
            raise InvalidRequestError(ask(("separator",), question, advice, *cures))
        break
    return "\t"


def _is_spaced(rows: Sequence[TextRow], width: int) -> bool:
    """Labels such as `Smith 2001` contain spaces too, so require two numbers in one row, or a header above numbers."""
    numbers = [sum(map(is_number, row.cells)) for row in rows]
    has_header = len(rows) > 1 and not numbers[0] and all(numbers[1:]) and width - len(rows[0].cells) in (0, 1)
    return has_header or max(numbers) > 1


def _modal_width(rows: Sequence[TextRow]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _is_word(cell: str) -> bool:
    """Whether a cell could be a column name. `12%`, `<0.01`, `Inf` and `#DIV/0!` are invalid data, not names."""
    text = cell.strip().lower()
    is_value = text in MISSING or is_number(text) or _ERROR_VALUE.fullmatch(text)
    return any(map(str.isalpha, text)) and not is_value


def header_by_shape(rows: Sequence[TextRow], has_header: bool | None) -> TextRow:
    """The header, or blank names at line 0 if there is none. A header has no numbers, and a word above a number."""
    if not rows:
        raise InvalidRequestError(Fault(("rows",), "The table is empty. Send at least one row."))
    width = _modal_width(rows)
    at = next((at for at, row in enumerate(rows[:-1]) if not _is_title(row, rows[at + 1 :], width)), 0)
    top, below = rows[at], rows[at + 1 :]
    if has_header is None:
        words = [place for place, cell in enumerate(top.cells) if _is_word(cell)]
        shift = 1 if len(top.cells) == width - 1 else 0  # with R's row names, the header is one cell shorter
        has_header = not any(map(is_number, top.cells)) and any(
            is_number(cell) for row in below for place in words for cell in row.cells[place : place + shift + 1]
        )
    return top if has_header else TextRow(0, [""] * width)


def _is_title(row: TextRow, below: Sequence[TextRow], width: int) -> bool:
    """A title starts with a word, fills at most half the columns, and has a fuller row of words below it."""
    filled = _filled(row)
    return (
        2 * filled <= width
        and _is_word(row.cells[0])
        and any(_filled(each) > filled and not any(map(is_number, each.cells)) for each in below[:5])
    )


def _filled(row: TextRow) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)
