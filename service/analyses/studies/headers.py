"""The headers under which metafor, meta and people's extraction sheets hold each field of a study."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

from schemas.data.meta.effect_sizes import MEASURES
from schemas.data.meta.study import COUNTS, MEANS
from service.tables.names import plain_name

Names = Sequence[str]
NON_EVENTS = {"treatment_failures": "treatment", "control_failures": "control"}
"""Columns that stand in for a group's size, and their groups."""

_PUNCTUATION = re.compile(r"[\s_\u200b\ufeff.,:()\[\]'’-]+")
_LEVEL = re.compile(r"(?<![\d.])(80|90|95|99)(?!\.?\d)\s*%?")


def key_of(header: str) -> str:
    """Ignores case, spacing and punctuation."""
    return _PUNCTUATION.sub("", header).casefold()


def split_level(header: str) -> tuple[str, float | None]:
    """A header without the confidence level that it states, and that level."""
    found = _LEVEL.search(header)
    return (_LEVEL.sub("", header, count=1), int(found[1]) / 100) if found else (header, None)


def _joined(words: Iterable[str], qualifiers: Names) -> list[str]:
    patterns = ("{0} {1}", "{1} {0}", "{0} ({1})", "{1} ({0})", "{0}.{1}")
    return [pattern.format(word, each) for word in words for each in qualifiers for pattern in patterns]


def _end(words: Names, *short: str) -> list[str]:
    words = [*words, *(f"{words[0]} {noun}" for noun in ("limit", "bound"))]
    return [*words, *_joined(words, ("CI", "95% CI", "CL", "confidence interval")), *short]


LOWER = _end(("lower", "low", "lb", "ll", "lo"), "LCI", "LCL", "L95", "conf.low")
UPPER = _end(("upper", "high", "ub", "ul", "hi"), "UCI", "UCL", "U95", "conf.high")
LABELS = ("label", "slab", "studlab", "author", "authors", "first author", "study", "study name", "study id")
RATIOS = {
    "log_odds_ratio": ("OR", "odds ratio", "aOR", "adjusted OR", "crude OR", "unadjusted OR"),
    "log_risk_ratio": ("RR", "risk ratio", "relative risk", "aRR", "adjusted RR", "crude RR", "unadjusted RR"),
    "log_hazard_ratio": ("HR", "hazard ratio", "aHR", "adjusted HR", "crude HR", "unadjusted HR"),
}
ESTIMATES = {
    "smd": ("d", "g", "SMD", "Cohen's d", "Hedges g", "Hedges's g", "std. mean difference"),
    "mean_difference": ("MD", "WMD", "mean difference"),
    "fisher_z": ("Fisher z", "Fisher's z"),
} | {measure: [f"{log} {name}" for log in ("log", "ln") for name in names[:3]] for measure, names in RATIOS.items()}
"""The names of an estimate that say what its measure is."""
SE = ("se", "standard error", "std.error", "std. err")
_EFFECT = ("effect size", "effect", "ES")
_SIZE = ("n", "total", "size", "sample size", "participants", "patients", "trials")
_EVENTS = ("events", "event", "deaths", "cases", "successes", "responders")
_NON_EVENTS = ("non-events", "no event", "failures")
# A column of one pair of groups never goes with a column of the other: group 1 may be the controls.
_GROUPS = (
    (("1", "1i", "group 1"), ("2", "2i", "group 2")),
    (
        ("treatment", "treated", "intervention", "experimental", "exposed", "treatment group", "trt", "exp", "e", "t"),
        ("control", "controls", "placebo", "comparator", "unexposed", "control group", "ctrl", "c"),
    ),
)
RATIO_KEYS = frozenset(key_of(name) for names in RATIOS.values() for name in names)


class Rank(IntEnum):
    """A study is read from its forms of the lowest rank. What a reviewer computed goes before what it came from."""

    COMPUTED = 1
    NAMED = 2
    PUBLISHED = 3


class ColumnSet(NamedTuple):
    """Columns that together give a study. Sets are never mixed: an `estimate` beside `sei` may be on another scale."""

    rank: Rank
    names: Mapping[str, Collection[str]]
    """The headers that each field may have."""
    measures: Names | None = None
    """Those that the headers fit, or None if they fit any."""


def _column_sets() -> Iterator[ColumnSet]:
    def exact(rank: Rank, fields: Names, headers: str, measures: Names | None = None) -> ColumnSet:
        return ColumnSet(rank, {field: [name] for field, name in zip(fields, headers.split(), strict=True)}, measures)

    of_counts, ends = ("log_odds_ratio", "log_risk_ratio"), {"ci_lower": LOWER, "ci_upper": UPPER}
    cells = ("treatment_successes", "treatment_failures", "control_successes", "control_failures")
    yield exact(Rank.COMPUTED, ("estimate", "se"), "estimate se")
    yield exact(Rank.COMPUTED, ("yi", "vi"), "yi vi")
    yield from (exact(Rank.COMPUTED, ("r", "n"), each, ["fisher_z"]) for each in ("r n", "ri ni"))
    yield from (exact(Rank.COMPUTED, ("d", "n1", "n2"), each, ["smd"]) for each in ("d n1 n2", "di n1i n2i"))
    yield from (exact(Rank.COMPUTED, ("estimate", "se"), each) for each in ("yi sei", "yi se", "TE seTE"))
    for measure, names in ESTIMATES.items():
        for name in names:
            errors = [*SE, *_joined(["SE"], [name])]
            yield ColumnSet(Rank.NAMED, {"estimate": [name], "se": errors}, [measure])
        yield ColumnSet(Rank.NAMED, {"yi": names, "vi": ("variance", "var", "v", "vi")}, [measure])

    # Of forms that agree, the first is read, so the unrounded ones come first.
    for headers in ("ai n1i ci n2i", "Ee Ne Ec Nc"):
        yield exact(Rank.PUBLISHED, COUNTS, headers, of_counts)
    for headers in ("ai bi ci di", "tpos tneg cpos cneg"):
        yield exact(Rank.PUBLISHED, cells, headers, of_counts)
    for groups in _GROUPS:
        for fields, quantities, measures in (
            (COUNTS, (_EVENTS, _SIZE), of_counts),
            (cells, (_EVENTS, _NON_EVENTS), of_counts),
            (MEANS, (("mean", "m"), ("sd", "standard deviation"), _SIZE), ("smd", "mean_difference")),
        ):
            headed = [_joined(quantity, group) for group in groups for quantity in quantities]
            yield ColumnSet(Rank.PUBLISHED, dict(zip(fields, headed, strict=True)), measures)
        sizes = {field: _joined(_SIZE, group) for field, group in zip(("n1", "n2"), groups, strict=True)}
        yield ColumnSet(Rank.PUBLISHED, {"d": ("d", "Cohen's d"), **sizes}, ["smd"])
    correlations = {"r": ("r", "cor", "correlation", "Pearson's r", "Pearson r"), "n": ("n", "sample size")}
    yield ColumnSet(Rank.PUBLISHED, correlations, ["fisher_z"])
    for measure, names in RATIOS.items():
        own = {
            "ci_lower": [*LOWER, *_joined(("lower", "lb"), names[:1])],
            "ci_upper": [*UPPER, *_joined(("upper", "ub"), names[:1])],
        }
        yield ColumnSet(Rank.PUBLISHED, {"ratio": ["ratio", *names], **own}, [measure])
    for measure, names in ESTIMATES.items():
        yield ColumnSet(Rank.PUBLISHED, {"estimate": names, **ends}, [measure])
    yield ColumnSet(Rank.PUBLISHED, {"estimate": ("estimate", "yi", "TE"), **ends})
    yield ColumnSet(Rank.PUBLISHED, {"estimate": ["estimate"], "se": SE})
    # Among correlations, an "effect size" is as often r as it is Fisher's z.
    others = [measure for measure in MEASURES if measure != "fisher_z"]
    yield from (ColumnSet(Rank.PUBLISHED, {"estimate": _EFFECT, **rest}, others) for rest in ({"se": SE}, ends))


@cache
def column_sets() -> list[ColumnSet]:
    """With each header as its key."""
    return [
        each._replace(names={field: frozenset(map(key_of, names)) for field, names in each.names.items()})
        for each in _column_sets()
    ]


class Compound(NamedTuple):
    """A column whose cells each hold several numbers, as a paper prints them."""

    parts: Names
    """A header for each number."""
    example: str
    layout: str
    """A regular expression, with # for a number and ~ for what parts the ends of an interval."""

    def numbers(self, cell: str) -> list[float] | None:
        # A decimal comma is told from a thousands separator by having at most two digits after it.
        for number, comma in ((r"\d*\.?\d+", "|,"), (r"\d+(?:,\d\d?)?", "")):
            pattern = self.layout.replace("#", rf"\s*(-?{number})\s*").replace("~", f"(?:to|[-–—;]{comma})")
            if found := re.fullmatch(pattern, cell.strip().replace("−", "-")):
                return [float(each.replace(",", ".")) for each in found.groups()]
        return None


@cache
def _compounds() -> dict[str, Compound]:
    found = dict.fromkeys(
        ("95% CI", "95% confidence interval"), Compound(("lower", "upper"), "0.90 to 1.54", r"[(\[]?#~#[)\]]?")
    )
    named = (name for table in (RATIOS, ESTIMATES) for names in table.values() for name in names)
    for name in ("estimate", "ratio", *_EFFECT, *named):
        compound = Compound((name, "lower", "upper"), "1.18 (0.90 to 1.54)", r"#[(\[]#~#[)\]]")
        found |= dict.fromkeys((f"{name} (95% CI)", f"{name} [95% CI]"), compound)
    for group in (name for groups in _GROUPS for names in groups for name in names):
        fraction = Compound((f"events {group}", f"total {group}"), "12/100", "#/#")
        found |= dict.fromkeys(_joined(("n/N", "events/total", "events/N"), [group]), fraction)
        moments = Compound((f"mean {group}", f"sd {group}"), "12.3 (4.5)", r"#(?:\(|±|\+/-)#\)?")
        found |= dict.fromkeys(_joined(("mean (SD)", "mean ± SD"), [group]), moments)
    return found


@cache
def _compounds_by_key() -> dict[str, Compound]:
    return {key_of(split_level(header)[0]): compound for header, compound in _compounds().items()}


def compound_named(header: str) -> Compound | None:
    """A bare `ci` is metafor's count of control events, and not an interval."""
    return None if header.strip() == "ci" else _compounds_by_key().get(key_of(split_level(header)[0]))


@cache
def known_headers() -> list[str]:
    """The usual spellings, by which the header's row is found."""
    # Two fields of a set are enough to tell a header from a title, and each name takes time on every request.
    names = (name for each in _column_sets() for names in islice(each.names.values(), 2) for name in names)
    return list({plain_name(name): name for name in (*names, *_compounds(), *LABELS)}.values())
