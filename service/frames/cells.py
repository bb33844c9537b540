"""What the text of one cell stands for: a missing value, a number, a time, or a spreadsheet's error."""

import math
import re
import unicodedata
from collections.abc import Iterable

# Fewer words mean a missing value in a factor than among numbers: `none` is a dose, `Na` a salt and `-` a genotype.
NO_LEVEL = frozenset(["", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "."])
PERHAPS_NO_LEVEL = frozenset(["-", "–", "—", "na", "null"])
_NUMERAL = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")

_SPREADSHEET_ERROR = re.compile(
    r"""\#[¡¿]?[^\W\d][\w/]*[!?]        # such as #REF! and #NAME?, in any language
    | \#(?:NV|N/[BD]|Н/Д|GETTING_DATA)  # the few that have no closing mark
    | \#{3,}                            # a cell too narrow for its value
    | Err:[0-9]{3}                      # LibreOffice
    | =.+                               # a formula that was never calculated
    """,
    re.VERBOSE,
)

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_CLOCK = r"\d+:[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?\ ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?"
_TIME_UNIT = r"(?:ms|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|years?)"
_TIME = re.compile(
    rf"""(?:[a-z]{{3,9}},\ )?  # a weekday
      (?: \d{{4}}[-/.]\ ?\d\d?[-/.]\ ?\d\d?\.? | \d\d?[-/.]\ ?\d\d?[-/.]\ ?(?:\d\d){{1,2}}
        | \d{{4}}[-/](?:0[1-9]|1[0-2]) | (?:0?[1-9]|1[0-2])/(?:19|20)\d\d
        | \d{{1,4}}(?:st|nd|rd|th|\.)?[-/\ ]?{_MONTH}(?:[-/,\ ]{{0,2}}\d{{2,4}})?
        | {_MONTH}[-/\ ]\d{{1,4}}(?:st|nd|rd|th)?(?:,?\ \d{{4}})?
      ) (?:,?[\ t]{_CLOCK})?
    | -?(?:\d+\ days?,?\ \+?)?{_CLOCK}
    | -?p(?:\d+d)?t\d[\d.hms]*[hms]  # a duration of ISO 8601
    | -?\d+(?:[.,]\d+)?\ ?{_TIME_UNIT}(?:\ ?\d+\ ?(?:{_TIME_UNIT}|m|s)){{0,3}}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_TIME = 60
# What pasting leaves around text: a terminal's colours, HTML's tags, and Markdown's bold type.
_MARKUP = re.compile(r"\x1b\[[0-9;]*m|</?(?:b|i|em|strong|span|p|br)\b[^<>]*>|&nbsp;|^\*\*(.+)\*\*$")


def is_spreadsheet_error(word: str) -> bool:
    return bool(_SPREADSHEET_ERROR.fullmatch(word))


def is_time(word: str) -> bool:
    """Whether it is a date, a time of day or a duration."""
    return len(word) <= _LONGEST_TIME and bool(_TIME.fullmatch(word))


def number_in(label: str) -> float:
    """NaN unless the label is a number as JSON writes it, and short enough for a float to hold."""
    return float(label) if _NUMERAL.fullmatch(label) else math.nan


def numbers_in(labels: Iterable[str]) -> list[float]:
    return [number for number in map(number_in, labels) if not math.isnan(number)]


def as_shown(word: str) -> str:
    """One form for text that looks the same: an accent may be stored as part of its letter, or after it."""
    return unicodedata.normalize("NFC", word)


def likeness(word: str) -> str:
    """A key that ignores case, Unicode form, spacing, markup and a final full stop, to find a level's spellings."""
    joined = "".join(unicodedata.normalize("NFKC", _MARKUP.sub(r"\1", word)).casefold().split())
    return (joined if joined.isprintable() else "".join(filter(str.isprintable, joined))).rstrip(".") or word
