"""Finds where running text mentions statistics.

The patterns here are looser than the parser's, so that a result which cannot be read is still seen. Every repetition
is bounded or possessive, which keeps the time linear in the text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from schemas.data.reported.text import CHI, CI, PATTERNS, POWER, RATIO

_LINE_END_HYPHEN = re.compile(
    r"(?<=[A-Za-z][a-z])[-‐\xad][ \t\r]*+\n\s*+(?=[a-z])(?!(?:sample|subject|measure|group|test|ratio|rank)s?\b)"
)
_ABBREVIATIONS = ("Fig", "Figs", "Eq", "Tab", "Suppl", "al", "vs", "cf", "e.g", "i.e", "Exp", "C.I", "U.S", "St")
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{re.escape(each)}\.)" for each in _ABBREVIATIONS)
    + r"(?:(?<=[.!?])|(?<=[.!?][)\"”]))\s++(?=[\"“(]?[A-Z])"
    + r"|(?<=\w)[ \t\r]*+\n[ \t\r]*+\n\s*+(?=[A-Z][a-z]+\b)"  # after a heading
)

_VALUE = rf"(?:[-+] ?)?(?>\d++(?:[.,]\d++){{0,4}}|[.,]\d++)(?:{POWER})?"
_RELATION = r" ?(?:[=<>]=?|≈) ?"
_IN_WORDS = r"(?: (?:of|is|was|were|equals))"
_BRACKETED_DF = r"_? ?\( ?(?:(?i:d\.?f\.?|n) ?= ?)?\d[\d.,;/ =Nndf]{0,30}+\)"
_SUBSCRIPT = r"[_ ]?\d[\d.]{0,8}+(?: ?[,;] ?\d[\d.,]{0,8}+)?"
_BOUNDS = rf"{_VALUE}%? ?(?:to|[-,;]) ?{_VALUE}%?"
_INTERVAL = (
    rf"(?:\d\d(?:\.\d)? ?%[- ]?)?(?:{CI}|CrI|credible interval)s?(?: ?\d\d ?%)?(?: of| from)?[ ,:=]{{0,3}}"
    rf"(?:\( ?{_BOUNDS} ?\)|{_BOUNDS})"
)
_ERROR = rf"(?:(?i:s\.?e\.?)|(?:robust |clustered )?standard error)(?:{_RELATION}|{_IN_WORDS}?[:,]? ){_VALUE}"
_LABEL = r"(?:s|(?:[- ](?:stat(?:istic)?|value|ratio|score)s?))?"


def _stated(symbol: str) -> str:
    """A pattern for a symbol and its value. After degrees of freedom, a PDF may have lost the equals sign."""
    return (
        rf"(?:{symbol})(?:[- ](?:stat(?:istic)?|value)s?(?:{_IN_WORDS}|:)? "
        rf"|{_LABEL}(?:[12]?{_BRACKETED_DF}(?:{_RELATION}|{_IN_WORDS}? | ?[^\w\s,.;()] ?)"
        rf"|(?:{_SUBSCRIPT})?{_RELATION})){_VALUE}"
    )


_KINDS = {
    "ratio": rf"{RATIO}(?: \({RATIO}\))?(?:{_RELATION}|{_IN_WORDS}?[,:]? ){_VALUE}",
    "correlation": _stated(r"r(?!s ?[=(])|\|r\|"),
    "test": _stated(rf"{CHI}|[tFzZ]|\|[tz]\||T(?=_? ?\(|[_ ]?(?:[5-9]|\d\d))|f(?= ?\(\d+,)"),
    "rank": _stated(r"[UWHρτ]|rho|tau(?:-b)?|r_?[sS]"),
    "coefficient": (
        rf"(?:[bBβγ]\d?|[Bb]eta|(?i:coef(?:ficient|\.)?|slope|estimate))(?:{_RELATION}|{_IN_WORDS} ){_VALUE}"
    ),
    "estimate": rf"{_VALUE}%?(?: [A-Za-z/%]{{1,20}}){{0,3}}?[ ,;(]{{1,3}}(?:{_INTERVAL}|{_ERROR})|{_INTERVAL}",
    "listed": rf"{_VALUE} ?\({_BOUNDS}\)",
    "labelled": rf"(?:[tF]|{CHI})[ _]?[A-Za-z-]{{0,20}}+(?:{_BRACKETED_DF}|\(df\)){_RELATION}{_VALUE}",
    "other": _stated(rf"[Δ∆] ?(?:{CHI}|F)|[QGDVTRJKSΛλ]|Q[A-Za-z]|LRT?|Wald|[Dd]eviance|r_?(?:pb|p|rm)"),
}
_START = re.compile(
    r"(?<![^\W_])(?<![\d.]\.)(?<![Δ∆η])(?<!η_)(?:"
    + "|".join([rf"(?P<whole_ratio>{PATTERNS['ratio'].pattern})", *(f"(?P<{k}>{v})" for k, v in _KINDS.items())])
    + ")"
)
_DETAILS = {
    "p": rf"[pP]s?(?:[- ]?val(?:ue)?)?(?:{_RELATION}|: ?){_VALUE}",
    "df": rf"(?i:df|d\.f\.){_RELATION}{_VALUE}(?:, ?\d++(?![\d.]*+ ?%))?",
    "n": (
        rf"[Nn]_?1 ?= ?\d++[,;] ?[Nn]_?2 ?= ?\d++|[Nn] ?= ?{_VALUE}"
        r"(?:(?: [a-z]{1,20})? (?:per|in each) [a-z]{1,20}| each|(?: and|,) \d++(?![\d.]*+ ?%))?"
    ),
}
_DETAIL = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _DETAILS.items())
_EFFECT_SIZE = (
    rf"(?:(?:Cohen|Hedges|Cram[eé]r)['’]?s?['’]? |partial |adjusted )?"
    rf"(?:[dgfrRVφϕηωε][_^ ]?[2pGz]?[_^ ]?[2pG]?|MSE|eta[- ]squared){_RELATION}{_VALUE}"
)
_TEST_NAME = r"(?:[A-Za-z'’-]{1,20}+ ){0,5}?(?:[A-Za-z'’-]{0,20}(?:tests?|tailed|sided)|ANOVA)(?=[,;).]|$)"
_FOLLOWING = re.compile(
    rf"(?P<gap> ?[,;] ?| ?\(| )(?:{_DETAIL}|(?P<effect>{_EFFECT_SIZE})|{_INTERVAL}|{_ERROR}"
    rf"|(?P<own_test>{_stated('[tzZ]|Wald')})|(?P<name>{_TEST_NAME}))"
)
_PRECEDING = re.compile(rf"\b(?:{_DETAIL}), ?$")
# Digits that may belong to the last number, or be a second value. They are kept, for the parser to refuse.
_STRAY_DIGITS = re.compile(
    r"(?: [.,]? ?|(?<![.,]\d)(?<![.,]\d\d)(?<![.,]\d{3})[.,] |[/⁄^]|, -?(?:\.|(?=\d++\.\d))"
    r"| ?(?:and|or|vs\.?|&|to|-) ?-?\.?)"
    r"\d++(?:\.\d++)?+(?! ?%|-[a-z])"
)
_UNIT = re.compile(r" ?(?:%|°|(?:[mμnck]?[smg]|sec|min|h|hours?|days?|weeks?|months?|years?|Hz|K)\b(?![.=]\w| ?=))")
_NOT_A_RESULT = re.compile(
    r"(?:\b(?i:group|condition|panel|model|site|time) |\b[yY] ?= ?-?[\d.]+[,;] ?(?=$)|\bM ?= ?|\b[Mm]ean(?: of| =)? )$"
)
_WHOLE_AND_BARE = re.compile(r"[tzZrHbB]\d? ?[=<>] ?-?\d+")
_NEARBY = 80


class Mention(NamedTuple):
    """A statistic, with the p value, sizes and effect size beside it, as a span of its sentence."""

    kind: str
    start: int
    end: int


def sentences(text: str) -> Iterator[str]:
    """Each sentence on one line, with words that were hyphenated across lines joined."""
    return (" ".join(each.split()) for each in _SENTENCE_END.split(_LINE_END_HYPHEN.sub("", text)))


def mentions(sentence: str) -> Iterator[Mention]:
    """The statistics of a normalised sentence, in order."""
    position = last_end = 0
    has_interval = False
    while match := _START.search(sentence, position):
        kind, position = str(match.lastgroup), match.end()
        start, seen = _with_preceding(sentence, match.start(), last_end)
        end = _with_following(sentence, match, seen)
        if "p" not in seen:
            if _is_ordinary_number(sentence, match, seen) or (kind == "listed" and not has_interval):
                continue
        elif kind == "estimate" and _NOT_A_RESULT.search(sentence, max(start - _NEARBY, 0), start):
            continue  # a mean with its standard error, before the test of it
        has_interval |= kind in ("whole_ratio", "estimate")
        yield Mention(kind, start, end)
        position = last_end = end


def _is_ordinary_number(sentence: str, match: re.Match[str], details: set[str]) -> bool:
    """Whether a symbol with no p value is more likely a time, a coordinate, a label or a mean."""
    kind, start = match.lastgroup, match.start()
    if kind == "whole_ratio" or "df" in details or (kind != "estimate" and "(" in match[0]):
        return False
    return bool(
        kind == "other"
        or (kind in ("test", "correlation", "rank") and _UNIT.match(sentence, match.end()))
        or (_WHOLE_AND_BARE.fullmatch(match[0]) and "=" in match[0] and not details)
        or (_NOT_A_RESULT.search(sentence, max(start - _NEARBY, 0), start) and match[0][0] not in "tFrχ")
    )


def _with_preceding(sentence: str, start: int, limit: int) -> tuple[int, set[str]]:
    """Extend back over details, as in `P = 0.03, t = 2.4`. Returns the new start and the details' names."""
    seen: set[str] = set()
    while (match := _PRECEDING.search(sentence, max(limit, start - _NEARBY), start)) and match.lastgroup not in seen:
        seen.add(str(match.lastgroup))
        start = match.start()
    return start, seen


def _with_following(sentence: str, statistic: re.Match[str], seen: set[str]) -> int:
    """The end of the details after a statistic. Their names are added to `seen`, and a repeat begins another result."""
    end, kind = statistic.end(), statistic.lastgroup
    depth = statistic[0].count("(") - statistic[0].count(")")
    if kind not in ("estimate", "listed") and (stray := _STRAY_DIGITS.match(sentence, end)):
        end = stray.end()
    while end - statistic.end() < 3 * _NEARBY:
        if depth > 0 and sentence.startswith(")", end):
            depth, end = depth - 1, end + 1
        if not (match := _FOLLOWING.match(sentence, end)) or not _belongs(match, str(kind), seen):
            break
        seen.add(str(match.lastgroup))
        depth, end = depth + ("(" in match["gap"]), match.end()
        if match.lastgroup in _DETAILS and (stray := _STRAY_DIGITS.match(sentence, end)):
            end = stray.end()
    return end


def _belongs(detail: re.Match[str], kind: str, seen: set[str]) -> bool:
    name = detail.lastgroup
    if name in _DETAILS:
        return name not in seen
    if name == "own_test":  # of a coefficient, a ratio or a rank statistic
        is_own = kind == "coefficient" or (kind not in ("test", "correlation") and detail["own_test"][0] != "t")
        return is_own and not seen & {"own_test", "p"}
    if name == "effect" and detail["effect"].startswith(("r =", "r=")):  # or else the next of several correlations
        has_own_p = "p" in seen and (after := _FOLLOWING.match(detail.string, detail.end())) and after["p"]
        return ";" not in detail["gap"] and kind != "correlation" and not has_own_p
    if name == "name":  # after a semicolon, it may introduce the next statistic
        return ";" not in detail["gap"] or not detail.string.startswith(",", detail.end())
    return True
