"""The statistics of a plain text, as a table of `reported` rows."""

import io
import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np

from schemas.analyses.batch import MAX_COLUMNS, BatchOptions
from schemas.data.reported.mentions import Mention, mentions, sentences
from schemas.data.reported.p_value import WRONG_P, p_is_impossible
from schemas.data.reported.text import (
    Result,
    UnreadableTextError,
    lookalike,
    named_design,
    names_a_step,
    normalised,
    read_result,
)
from schemas.wire.formats import Format
from service.analyses.batch.answer import read_options
from service.tables.columns import column_of, frame_of
from service.tables.options import Limits
from service.tables.reading import read_within
from service.tables.table import Block, Dialect, Table
from service.tables.text import decoded

MAX_TEXT_BYTES = 2 * 2**20
MAX_FOUND_ROWS = 200_000
_LIMITS = Limits(MAX_COLUMNS, MAX_FOUND_ROWS, size=MAX_TEXT_BYTES)
_LONGEST_SENTENCE = 1000
"""Of a longer one, a row shows only its own clause, so that the answer stays linear in the text."""

_ESTIMATE = "This is an estimate on a scale of its own. Weigh it as `estimate`, with a prior that suits its units."
_REASONS = {
    "ratio": "No interval could be read for this ratio. Write it like `HR 0.74 (95% CI 0.60 to 0.91)`.",
    "rank": (
        "A rank statistic is not weighed from text. Weigh its data as `mann_whitney`, `signed_rank` or `kendall`, "
        "where one of those is its test."
    ),
    "coefficient": "This is a regression coefficient. Weigh it as `estimate`, with a prior that suits its units.",
    "estimate": _ESTIMATE,
    "listed": "This estimate has no name beside it. If it is a ratio, write it like `HR 0.74 (95% CI 0.60 to 0.91)`.",
    "labelled": "The label on this statistic may change its meaning. If not, write it like `F(2, 58) = 5.2`.",
    "other": "This statistic is not a t, z, F, r, χ² or ratio, and so it is not weighed from text. Use the raw data.",
}
_PER_UNIT = (
    "The sentence speaks of a step in a predictor, and the default prior is for two groups. Weigh this ratio by "
    "itself, with a prior scale that suits that step."
)
_MODEL_WORDS = re.compile(r"(?i:\b(?:regressi|slope|coefficient|mixed[- ](?:effects?[- ])?model))")
_OF_A_MODEL = (
    "The sentence speaks of a fitted model, whose degrees of freedom give no sizes of groups. Weigh the effect as "
    "`estimate`. If this is a plain test of means, weigh it by itself."
)
_CONTRADICTED = (
    "The sentence names another design than the one that is set. Leave that unset, or weigh this result by itself."
)
_GROUP_SIZES = re.compile(
    r"\b(?:[Nn]_?1 ?= ?(\d{1,9})[,;] ?[Nn]_?2 ?= ?(\d{1,9})|n ?= ?(\d{1,9})(?: and|,) (\d{1,9})(?![\d.]* ?%)"
    r"|[Nn] ?= ?(\d{1,9})(?: [a-z]+)? (?:per|in each) (?:group|arm|genotype))\b"
)


class _Row(NamedTuple):
    text: str
    sentence: str
    design: str | None = None
    n1: str | None = None
    n2: str | None = None
    problem: str | None = None


def read_text(stream: IO[bytes], options: BatchOptions, *, is_gzipped: bool = False) -> str:
    body = read_within(stream, _LIMITS, is_gzipped=is_gzipped)
    return "".join(decoded(io.BytesIO(body), read_options(options, _LIMITS))[1])


def found_table(text: str, options: BatchOptions) -> Table:
    """A row for each reading of each statistic, in order. One that cannot be weighed has its reason as a problem."""
    _LIMITS.check_size(len(text))
    constants = options.set_fields
    found = (row for sentence in sentences(text) for row in _rows(sentence, constants))
    rows = list(islice(found, MAX_FOUND_ROWS + 1))
    _LIMITS.check_rows(len(rows), 1)
    sizes = ["n1", "n2"] if any(row.n1 for row in rows) else []
    names = ["text", "sentence", *(name for name in ("design", *sizes) if name not in constants)]
    cells = frame_of([column_of([getattr(row, name) for row in rows]) for name in names])
    problems = {index: row.problem for index, row in enumerate(rows) if row.problem}
    block = Block(names, cells, np.arange(1, len(rows) + 1), problems, line_noun="Row")
    return Table(Dialect(Format.CSV), iter([block]), read_options(options, _LIMITS))


def _rows(sentence: str, constants: Mapping[str, Any]) -> Iterator[_Row]:
    plain = normalised(sentence)
    found = list(mentions(plain))
    for mention, clause in zip(found, _clauses(plain, found), strict=True):
        is_long = len(sentence) > _LONGEST_SENTENCE
        row = _Row(plain[mention.start : mention.end], clause[-_LONGEST_SENTENCE:] if is_long else sentence)
        if reason := _REASONS.get(mention.kind):
            yield row._replace(problem=reason)
        else:
            yield from _readings(row, clause, clause if is_long else plain, constants)


def _clauses(sentence: str, found: list[Mention]) -> Iterator[str]:
    """Each statistic with the words that lead up to it, and the rest of its parenthesis or sentence."""
    start = 0
    for mention, following in zip(found, [*found[1:], None], strict=False):
        end = len(sentence)
        if following:
            closing = sentence.find(")", mention.end, following.start)
            is_own = closing >= 0 and "(" not in sentence[mention.end : closing]
            end = closing + 1 if is_own else mention.end
        yield sentence[start:end].lstrip(",; ")
        start = end


def _readings(row: _Row, clause: str, context: str, constants: Mapping[str, Any]) -> list[_Row]:
    """Only a statistic's own clause settles its design, but words anywhere in its `context` can rule it out."""
    row = _with_group_sizes(row, constants)
    try:
        result = read_result(row.text)
    except UnreadableTextError as error:
        return [row._replace(problem=str(error))]
    design = named_design(clause.lower(), result.statistic) if result.statistic in ("t", "z", "F") else None
    # A clause that says its test is paired is not about the Welch test or the regression beside it.
    if reason := lookalike(clause if design in ("paired", "one_sample") else context, result.statistic):
        return [row._replace(problem=reason)]
    if result.statistic in ("t", "z") and not design and _MODEL_WORDS.search(context):
        return [row._replace(problem=_OF_A_MODEL)]
    if result.statistic == "ratio" and not result.is_per_unit and names_a_step(context):
        return [row._replace(problem=_PER_UNIT)]
    if "design" in constants:
        is_contradicted = design and (design == "two_groups") != (constants["design"] == "two_groups")
        return [row._replace(problem=_CONTRADICTED if is_contradicted else None)]
    if design or row.n1 or "n1" in constants or not (designs := _open_designs(result, constants)):
        return [row._replace(design=design)]
    if result.statistic != "z" and constants.get("check_p") is not False and _p_fits_no_design(result):
        return [row._replace(problem=WRONG_P.detail)]
    return [row._replace(design=each) for each in designs]


def _with_group_sizes(row: _Row, constants: Mapping[str, Any]) -> _Row:
    """Move the sizes of two groups out of the text of a t or z, which takes only a total."""
    match = _GROUP_SIZES.search(row.text)
    if not match or constants.keys() & {"n1", "n2"} or not re.search(r"\b[tTzZ](?![A-Za-z-])", row.text):
        return row
    sizes = [each for each in match.groups() if each]
    before, after = row.text[: match.start()].rstrip(",; "), row.text[match.end() :]
    return row._replace(text=(before + after).lstrip(",; "), n1=sizes[0], n2=sizes[-1])


def _open_designs(result: Result, constants: Mapping[str, Any]) -> tuple[str, ...]:
    """The designs to try. There are none if the sizes settle the design, or if the result cannot have one."""
    df = result.df2 if result.statistic == "F" else result.df
    has_total = "n" in constants or not math.isnan(result.n)
    if result.statistic not in ("t", "z", "F") or has_total != math.isnan(df) or df % 1 > 0:
        return ()
    # Repeated measures have df2 = df1 × (subjects − 1).
    if result.statistic == "F" and result.df and df % result.df:
        return ("two_groups",)
    return "paired", "two_groups"


@np.errstate(all="ignore")
def _p_fits_no_design(result: Result) -> bool:
    return not math.isnan(result.least_p) and bool(p_is_impossible(result, result.df))
