"""Parses a statistic from a line of a paper, in the notations that papers use."""

import math
import re
import unicodedata
from typing import NamedTuple

from schemas.wire.fields import Numbers

MAX_TEXT = 500
_ABSENT = math.nan
DESIGNS = (None, "one_sample", "paired", "two_groups")


class UnreadableTextError(ValueError):
    """The text has no usable statistic. The message says how to fix it."""


class Result(NamedTuple):
    """A parsed result. Missing numbers are NaN, and `slack` is the largest possible rounding error."""

    statistic: str
    """`t`, `z`, `F`, `r`, `chi_square` or `ratio`."""
    value: Numbers
    slack: Numbers
    df: Numbers
    df2: Numbers
    n: Numbers
    least_p: Numbers
    most_p: Numbers
    lower: Numbers = _ABSENT
    upper: Numbers = _ABSENT
    level: Numbers = _ABSENT
    design: Numbers = 0
    """An index into `DESIGNS`: the design that the text's words name."""
    is_per_unit: Numbers = False

    @property
    def shape(self) -> tuple[object, ...]:
        """A grouping key: results with the same key can be validated together, as arrays."""
        return self.statistic, self.df == 1, math.isnan(self.df), math.isnan(self.n), self.design, self.is_per_unit


_PLAIN = (
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("[{", "(")
    | dict.fromkeys("]}", ")")
    | dict.fromkeys("·∙", ".")
    | dict.fromkeys("≤⩽", "<")
    | dict.fromkeys("≥⩾", ">")
    | dict.fromkeys("$\\\u200b\xad", "")
)
_FANCY = re.compile(f"[{re.escape(''.join(_PLAIN))}]")
# Some PDFs encode the equals sign as ¼.
_QUARTER = re.compile(r"¼(?=\s*[-−–+]?\s*\.?\d)")
_ITALICS = re.compile(r"</?(?:i|b|em|sub|sup)>|(?<![\d ])\*+|\*+(?! ?10)")

# Atomic groups match a whole number or nothing, so that `2,1` or `2.1.3` is never read as 2.
DIGITS = r"(?:\d{1,3}(?:,\d{3})+\.\d+|\d+[.,]\d+|[.,]\d+|\d+)"
POWER = r"(?:[eE][-+]?\d{1,3}| ?[x×*] ?10\^?\(?[-+]?\d{1,3}\)?)"
_NUMBER = rf"(?>{DIGITS}{POWER}?)(?!\.?\d|(?<![.,]\d)\. \d{{1,3}}(?:$|[,;])|[/⁄^%]| \d{{3}}\b)"
_COUNT = r"(?>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?![.,]?\d| \d{3}\b)"
_DF = r"(?>\d+(?:\.\d+)?)"
_DF2 = r"(?>\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?)"
_NAMED = r"(?:(?i:df) ?= ?)?"
_IS = rf" ?(?P<relation>[=:]|[<>]=?) ?(?P<sign>[-+]?) ?(?P<value>{_NUMBER})"
# G2 with no degrees of freedom may name a group, as T1 to T4 name times.
_G_SQUARED = r"G ?\^?2(?=_? ?\(| ?= ?[\d.]{1,20}[,;] ?(?i:d\.?f))"
CHI = rf"(?:(?:[χΧXx]|(?i:chi))[- ]?(?:\^?2|\^\(2\)|(?i:sq(?:uared?|\.)?))|{_G_SQUARED})"
RATIO = r"(?:a?(?:HR|OR|RR)|AOR|IRR|(?i:(?:hazard|odds|risk|rate)[- ]ratio|relative risk))(?![A-Za-z])"
CI = r"(?:C\.?I\.?|(?i:confidence interval)(?: \(CI\))?)"
_PERCENT = r"\d\d(?:\.\d+)?"
_INTERVAL = rf"(?:{_PERCENT} ?%[- ]?{CI}?|{CI}(?:[ _]?{_PERCENT} ?%|_?{_PERCENT}(?= ?[(:=]))?)"
_GAP = r"[ ,;:=(]{0,4}"
_EACH = r"(?:per|for (?:each|every))\b"
_UNIT = rf"(?:,? \(?{_EACH}[ -]|/)(?:\d+(?:\.\d+)?)?(?:[^\d().,;:=]|(?<=m)2){{1,60}}?\)?"

_STATISTICS = {
    "t": (
        rf"(?:[tT][12]?_? ?\( ?{_NAMED}(?P<df>{_DF}) ?\)|(?:t|T(?![_ ]?[0-4]\b))[_ ]?(?P<bare_df>{_DF})"
        rf"|t(?:-value)?){_IS}"
    ),
    "z": rf"[zZ](?:-value| ?\( ?[Nn] ?= ?{_COUNT} ?\))?{_IS}",
    "F": rf"(?:[Ff][12]?_? ?\( ?|F[_ ]?){_NAMED}(?P<df>{_DF}) ?[,;/] ?(?P<df2>{_DF2}) ?\)?{_IS}",
    "r": rf"r(?:_? ?\( ?(?:{_NAMED}(?P<df>{_DF})|[Nn] ?= ?{_COUNT}) ?\))?{_IS}",
    "chi_square": (
        rf"{CHI}(?:_? ?\( ?{_NAMED}(?P<df>{_DF})(?: ?(?i:df))?(?: ?[,;] ?[Nn] ?= ?{_COUNT})? ?\)"
        rf"|_?(?P<bare_df>\d+))?{_IS}"
    ),
    "ratio": (
        rf"{RATIO}(?: \((?:{RATIO}|{_INTERVAL})\))?(?: for [A-Za-z -]{{1,60}}?)?(?:{_UNIT})?(?: of| was)?{_GAP}"
        rf"(?P<value>{_NUMBER})(?:{_UNIT})?(?:{_GAP}{_INTERVAL}{_GAP}|,? ?\( ?)"
        rf"(?P<lower>{_NUMBER}) ?(?:to|[-,;]) ?(?P<upper>{_NUMBER})"
    ),
}
PATTERNS = {name: re.compile(pattern) for name, pattern in _STATISTICS.items()}
_START = re.compile(
    rf"(?<![^\W_])(?<![Δ∆|])(?:(?P<ratio>{RATIO})|(?P<chi_square>{CHI})|(?P<t>[tT])|(?P<F>[Ff])|(?P<r>r)"
    r"|(?P<z>[zZ]))(?![A-Za-z])"
)
_SIZE = re.compile(rf"\b[Nn] ?= ?({_COUNT})")
_OWN_DF = re.compile(rf"\b(?i:df|d\.f\.) ?= ?({_DF})(?!,\d)")
_P = re.compile(rf"\b[pP](?:[- ]?val(?:ue)?)? ?([=:<>])=? ?({_NUMBER})")
_LEVEL = re.compile(rf"({_PERCENT}) ?%[- ]?{CI}|{CI}[ _]?({_PERCENT})(?= ?[%(:=])")
_ANY_PERCENT = re.compile(rf"({_PERCENT}) ?%")
_OTHER_TEST = re.compile(r"\b(?:[zZUWHQ]|[tTF])(?:_? ?\([\d., ]{1,20}\))? ?[=<>]")
_ANOTHER_VALUE = re.compile(r"\)? ?(?:and|or|vs\.?|&|to|-) ?-?\.?\d|, -?\d*\.\d++(?! ?%)")
_OF_A_GROUP = re.compile(
    r"\b[Nn]_?[12] ?=|\b[Nn] ?= ?\d+ (?:[a-z]+ )?(?:per|each|in each)\b"
    r"|\b(?:[Nn] ?= ?\d+ and|n ?= ?\d+,) \d++(?![\d.]* ?%|-[a-z])"
)
_UNEQUAL = (
    re.compile(r"(?i:welch|brown-forsythe|unequal var)"),
    "A statistic for unequal variances cannot be tested alone. Send each group's mean, sd and size, or the raw data.",
)
_COEFFICIENT = (
    re.compile(r"(?:β|\b[Bb]eta|(?<!roup )(?<!ondition )\b[bB]) ?= ?[-+]? ?[.,]?\d|(?i:regression (?:coef|weight))"),
    "This t is a regression coefficient's, so its df give no sizes of groups. Send the coefficient as an `estimate`, "
    "with `t` and `df`; or a `correlation` whose `r` is t / √(t² + df), with the other predictors as `controls`.",
)
_TRIMMED = (
    re.compile(r"(?i:\byuen|trimmed mean)"),
    "A t of trimmed means has its own distribution. Send the difference as an `estimate`, with `t` and `df`.",
)
_PARTIAL = (
    re.compile(r"(?i:partial|(?:controll(?:ing|ed)|adjust(?:ing|ed)) for)"),
    "This is a partial correlation. Send a `correlation` with `r`, the whole sample's `n`, and `controls`.",
)
_NOT_PEARSONS = (
    re.compile(r"(?i:spearman|kendall|\brank|biserial|choric|intra-?class|\brho\b)|[ρτ]|\bICC\b"),
    "Only Pearson's plain r is read from text. Send another kind by its own fields.",
)
_LOGGED = (
    re.compile(rf"\b(?i:log|ln)[- _(]{{1,2}}{RATIO}"),
    "This is the log of a ratio. Send it as an `estimate`, with its interval.",
)
_NOT_OF_A_TABLE = (
    re.compile(
        r"(?i:friedman|kruskal|wallis|mc ?nemar|bowker|cochran|mantel|log[- ]?rank|mauchly|bartlett)"
        r"|\b(?:K-?W|Wald|Hosmer|CFI|RMSEA)\b"
    ),
    "This χ² is not that of a table of independent counts, so its N means something else. For McNemar's test, send "
    "the two discordant counts as a `binomial`. For other tests, send the raw data.",
)
_NOT_OF_MEANS = (
    re.compile(
        r"(?i:wilcoxon|whitney|\brank|\bsign test|\bdunn|sobel|\bwald\b|proportions?\b|overall effect|meta-analy)"
        rf"|{_COEFFICIENT[0].pattern}"
    ),
    "This z does not compare means, so it is not read as a t. Send the effect as an `estimate`, or the raw data.",
)
_LOOKALIKES = {
    "t": (_UNEQUAL, _COEFFICIENT, _TRIMMED),
    "z": (_NOT_OF_MEANS,),
    "F": (_UNEQUAL,),
    "r": (_NOT_PEARSONS, _PARTIAL),
    "chi_square": (_NOT_OF_A_TABLE,),
    "ratio": (_LOGGED,),
}
"""For each statistic, words that show it to be a different statistic with the same symbol."""
# These words settle the design, so they must name a test: not "paired with a tone", nor "in one sample".
_A_TEST = r"(?:t(?![a-z])|tests?\b|student)"
_DESIGN_WORDS = re.compile(
    rf"\b(?:(?P<two_groups>(?:un|non)-?paired|independent[- ](?:samples|groups|measures|(?:sample[- ])?{_A_TEST})"
    rf"|two-samples?|two samples? {_A_TEST}|between[- ](?:subjects?|participants?|groups?))"
    rf"|(?P<paired>(?:paired|dependent|related)[- ](?:two[- ]samples?|samples|(?:sample[- ])?{_A_TEST})"
    r"|paired(?:[- ](?:comparison|design|difference|data)|\))|matched[- ]pairs?|repeated[- ]measures?"
    r"|within[- ](?:subjects?|participants?))"
    rf"|(?P<one_sample>(?:one|single)(?:-sample| sample {_A_TEST})))"
)
_UNCLEAR_DESIGN = re.compile(r"\b(?:mixed|interaction|rather than|instead of|not (?:an? )?(?:paired|independent))")
_PER_UNIT = re.compile(rf"\b{_EACH}(?![- ]?(?:protocol|cent))|/[a-z]")
_PER_STEP = re.compile(
    r"^per\b(?![- ]protocol)|\b(?:per|each|every)\b(?![- ]protocol)[^,;()]{0,30}?"
    r"\b(?:increase|decrease|increment|rise|additional|extra|older|unit|point|sd)\b"
)
_BROKEN = r"(?:\d*[.,]\d+ |\d+ [.,]? ?|\d*\. )\d++(?![\d.]* ?%|-[a-z])"
_BROKEN_VALUE = re.compile(rf"{_BROKEN}|\d+, \d++(?![\d.]* ?%)")
_BROKEN_ELSEWHERE = re.compile(rf"(?:\b(?:[pPNntr]|df)|\)) ?[=<>] ?[-+]? ?({_BROKEN})")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_TIMES_TEN = re.compile(r" ?[x×*] ?10\^?\(?")

_NONE = (
    "No statistic could be read here. Write one like `t(38) = 2.1`, `F(2, 58) = 5.2`, `r(38) = .31`, "
    "`χ²(2, N = 180) = 9.4` or `HR 0.74 (95% CI 0.60 to 0.91)`, with no commas within degrees of freedom."
)
_TWO = "This has more than one statistic. Give each a text of its own."


def read_result(text: str) -> Result:
    text = normalised(text)
    _check_is_whole(_BROKEN_ELSEWHERE.search(text))
    statistic, match = _only_statistic(text)
    found = match.groupdict()
    _check_is_whole(_BROKEN_VALUE.match(text, match.start("upper" if statistic == "ratio" else "value")))
    if found.get("relation", "=") not in "=:":
        raise UnreadableTextError("This gives only a bound on the statistic. The evidence needs its value.")
    value, slack = _number(found["value"])
    if statistic == "ratio":
        (lower, below), (upper, above) = _number(found["lower"]), _number(found["upper"])
        level = _only([*map("".join, _LEVEL.findall(text)), *_ANY_PERCENT.findall(match[0])], "confidence level")
        level = 0.95 if math.isnan(level) else round(level / 100, 12)
        slack = max(slack, below, above)
        result = Result(statistic, value, slack, _ABSENT, _ABSENT, _ABSENT, *_p_range(text), lower, upper, level)
        return result._replace(is_per_unit=_is_per_unit(text, match))
    stated = found.get("df") or found.get("bare_df")
    df = float(stated) if stated else _only(_OWN_DF.findall(text), "df")
    if statistic == "z" and not math.isnan(df):
        raise UnreadableTextError("A z has no degrees of freedom. Write it as a t, or give its N.")
    df2 = float(found["df2"].replace(",", "")) if statistic == "F" else _ABSENT
    value = -value if found["sign"] == "-" else value
    design = DESIGNS.index(named_design(text.lower(), statistic))
    return Result(statistic, value, slack, df, df2, _size(text), *_p_range(text), design=design)


def _check_is_whole(broken: re.Match[str] | None) -> None:
    if broken:
        number = broken[broken.lastindex or 0]
        raise UnreadableTextError(f"`{number}` could be one number broken by a space, or two. Check the source.")


def normalised(text: str) -> str:
    text = _FANCY.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFKC", _QUARTER.sub("=", text)))
    return " ".join((_ITALICS.sub("", text) if "*" in text or "</" in text else text).split())


def _only_statistic(text: str) -> tuple[str, re.Match[str]]:
    found: list[tuple[str, re.Match[str]]] = []
    for start in _START.finditer(text):
        name = str(start.lastgroup)
        if found and start.start() < found[-1][1].end():
            continue
        # A bare r after another statistic is its effect size.
        if (match := PATTERNS[name].match(text, start.start())) and not (found and name == "r" and not match["df"]):
            found.append((name, match))
    # A z beside a ratio is the ratio's test statistic, not a second result.
    if any(name == "ratio" for name, _ in found):
        found = [each for each in found if each[0] != "z"]
    if len(found) != 1:
        raise UnreadableTextError(_TWO if found else _NONE)
    name, match = found[0]
    has_other = name != "ratio" and _OTHER_TEST.search(f"{text[: match.start()]} {text[match.end() :]}")
    if has_other or _ANOTHER_VALUE.match(text, match.end()):
        raise UnreadableTextError(_TWO)
    if cure := lookalike(text, name):
        raise UnreadableTextError(cure)
    return found[0]


def lookalike(text: str, statistic: str) -> str | None:
    """The reason to refuse the statistic, if the text's words show it to be another with the same symbol."""
    return next((cure for words, cure in _LOOKALIKES[statistic] if words.search(text)), None)


def named_design(text: str, statistic: str) -> str | None:
    """None where the words name no design, or could name two."""
    named = {found.lastgroup for found in _DESIGN_WORDS.finditer(text)}
    if "paired" in named:
        named.discard("one_sample")  # a paired test is a one-sample test of the differences
        if statistic == "F" and "group" in text:
            return None  # a repeated-measures ANOVA also tests its factors between subjects
    return named.pop() if len(named) == 1 and not _UNCLEAR_DESIGN.search(text) else None


def _is_per_unit(text: str, ratio: re.Match[str]) -> bool:
    """Away from the ratio, "per" may belong to a dose or a rate, so there it needs a word for a step."""
    after = text[ratio.end() :].lstrip("), ").lower()
    return bool(_PER_UNIT.search(ratio[0].lower()) or _PER_UNIT.match(after) or names_a_step(text))


def names_a_step(text: str) -> bool:
    return bool(_PER_STEP.search(text.lower()))


def _number(text: str) -> tuple[float, float]:
    """A number, and half a unit of its last digit."""
    if text.replace(".", "").isdecimal():
        return float(text), 0.5 / 10.0 ** min(len(text.partition(".")[2]), 300)
    if "," in text:
        if _THOUSANDS.fullmatch(text):
            raise UnreadableTextError(f"The comma in {text} could mark decimals or thousands. Write it without one.")
        text = text.replace(",", "" if "." in text else ".")
    digits, _, power = _TIMES_TEN.sub("e", text.lower()).rstrip(")").partition("e")
    places = len(digits.partition(".")[2]) - int(power or 0)
    return float(f"{digits}e{power or 0}"), float(f"5e{-places - 1}")


def _only(numbers: list[str], what: str) -> float:
    if not numbers:
        return _ABSENT
    if len(values := {float(each.replace(",", "")) for each in numbers}) > 1:
        raise UnreadableTextError(f"This has more than one {what}. Keep only the statistic's own.")
    return values.pop()


def _size(text: str) -> float:
    sizes = _SIZE.findall(text)
    if (len(sizes) > 1 and "N" not in text) or _OF_A_GROUP.search(text):
        raise UnreadableTextError(
            "This has the sizes of groups. Take them out, and give them as `n1` and `n2`, or `n`."
        )
    return _only(sizes, "N")


def _p_range(text: str) -> tuple[float, float]:
    if not (match := _P.search(text)):
        return _ABSENT, _ABSENT
    p, slack = _number(match[2])
    return {"<": (0.0, p), ">": (p, 1.0)}.get(match[1], (p - slack, p + slack))
