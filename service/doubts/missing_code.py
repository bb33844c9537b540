"""A number such as 999 that stands for a missing value."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from schemas.analyses.request import Request
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.meta.study import COUNTS, MEANS, name_of
from schemas.data.summary import Summary
from schemas.wire.cures import adding
from schemas.wire.faults import Cure, Fault, ask, quoted
from service.doubts.doubt import Doubt, Stage
from service.doubts.samples import observations_of, response_columns, samples_of
from service.engines.sampled.ordinal import Ordinal
from service.frames.cells import number_in
from service.frames.observed import Observations
from service.numerics.arrays import Floats

# SPSS files, surveys and instruments use runs of one digit, and the numbers just below a run of nines.
_SIZES = {
    *(float(digit * length) for digit in "789" for length in range(2, 10)),
    *(float("9" * length + last) for last in ("7", "8", ".9", ".99") for length in range(1, 9)),
    *(666.0, 6666.0, 9.0),
} - {9.9, 9.99}
_CODES = frozenset({-1.0, *_SIZES, *(-size for size in _SIZES)})
_CODE_ARRAY = np.array(sorted(_CODES))
_LONG_TAILED = frozenset([*COUNTS, *MEANS, "n", "ratio", "ci_upper"])
"""The fields of a study that may differ many times over from one study to the next."""


def _find(data: Summary, _: Request) -> Iterator[Fault]:
    for name, values in samples_of(data).items():
        if codes := codes_in(values):
            yield _fault(name, codes, f"the sample {name}")
    if table := observations_of(data):
        yield from _in_observations(table)
    elif isinstance(data, MetaAnalysisData):
        yield from _in_studies(data)


def _in_studies(data: MetaAnalysisData) -> Iterator[Fault]:
    fields = {name for form in {study.form for study in data.used} for name in form.needs}
    columns = {name: [getattr(study, name) for study in data.used] for name in sorted(fields)}
    for name in data.moderators or ():
        cells = [study.moderators[name] for study in data.used]
        columns[name] = [number_in(cell) if isinstance(cell, str) else cell for cell in cells]
    for name, cells in columns.items():
        values = np.array(cells, dtype=float)
        for code in codes_in(values, has_long_tail=name in _LONG_TAILED):
            row = data.used_rows[int(np.argmax(values == code))]
            rows = [data.used_rows[at] for at in np.flatnonzero(values == code)]
            question = f"{_seen([code], 'its column')} {name_of(data.studies[row], row)} has it."
            advice = f"Fill in the true value of `{name}`, or leave such studies out."
            yield ask(("data", "studies", row, name), question, advice, Cure("Leave such studies out", rows=rows))


def _fault(field: str, codes: list[float], column: str, where: Any = True) -> Fault:
    values = [int(code) if code.is_integer() else code for code in codes]
    cure = Cure(f"Treat {_shown(codes)} as missing", {"missing": adding(*values)})
    advice = f"To leave them out, list {_shown(codes)} in `missing`."
    return ask(("data", field), _seen(codes, column), advice, cure, where=where)


def _shown(codes: list[float]) -> str:
    return ", ".join(f"{code:.12g}" for code in codes)


def _seen(codes: list[float], column: str) -> str:
    seen = "lies far outside" if len(codes) == 1 else "lie far outside"
    return (
        f"{_shown(codes)} {seen} the rest of {column}, as a code for a missing value would. Counted as data, such "
        "values would dominate the result."
    )


def _in_observations(table: Observations) -> Iterator[Fault]:
    formula, frame = table[:2]
    columns = table.raw_covariates
    for name, (indices, levels) in frame.factors.items():
        if name not in formula.groups and all(level.removeprefix("-").isdecimal() for level in levels):
            columns[name] = np.array(levels, dtype=float)[indices]
    for name, values in columns.items():
        if codes := codes_in(values):
            yield _fault("table", codes, f"the column {quoted(name)}")
    yield from _in_outcomes(table) if table.family is None else _in_response(table)


def _in_response(table: Observations) -> Iterator[Fault]:
    for name, values in response_columns(table).items():
        if codes := codes_in(values[table.rows], has_long_tail=not isinstance(table.family, Ordinal)):
            yield _fault("table", codes, f"the column {quoted(name)}")


def _in_outcomes(table: Observations) -> Iterator[Fault]:
    outcome_name, outcome = table.raw_outcome
    outcomes = outcome.reshape(len(outcome), -1)
    ends = np.fmin.reduce(outcomes), np.fmax.reduce(outcomes)
    having = defaultdict(list)
    for at in np.flatnonzero(np.isin(ends, _CODE_ARRAY).any(axis=0)).tolist():
        having[tuple(codes_in(outcomes[:, at]))].append(at)
    column = f"the column {quoted(outcome_name)}" if outcome_name else "this outcome"
    for found, places in having.items():
        where = np.isin(np.arange(outcomes.shape[1]), places) if outcome.ndim > 1 else True
        yield from [_fault("table", list(found), column, where)] if found else ()


def codes_in(column: Floats, *, has_long_tail: bool = False) -> list[float]:
    """The usual codes that lie far above or below the rest of a column, which has NaN where it is missing.

    Counts, times and exposures have a long tail, in which a real value often lies well above the rest.
    """
    if not {np.fmin.reduce(column), np.fmax.reduce(column)} & _CODES:
        return []
    values = column[~np.isnan(column)]
    distinct = np.unique(values)
    ordinary = distinct[~np.isin(distinct, _CODE_ARRAY)]
    if not len(ordinary):
        return []
    above, below = distinct[distinct > ordinary[-1]], distinct[distinct < ordinary[0]][::-1]
    found: list[float] = []
    for outside, side, far_end in ((above, 1, ordinary[0]), (below, -1, ordinary[-1])):
        # The nearest may be real values that happen to be codes. All beyond the first that is far are far too.
        for index, code in enumerate(outside.tolist()):
            rest = values[(side * values < side * code) & (side * values >= side * far_end)]
            if _is_far(code, rest) and not (has_long_tail and _is_in_tail(code, rest)):
                found += outside[index:].tolist()
                break
    return sorted(found)


def _is_in_tail(code: float, rest: Floats) -> bool:
    return bool(0 < code < max(3 * rest.max(), 90))


def _is_far(code: float, rest: Floats) -> bool:
    """A code that is likelier to be a real value must be further out. The limits are empirical."""
    if len(rest) < 3:
        return False
    least, most = rest.min(), rest.max()
    gap, spread = max(code - most, least - code), max(most - least, abs(code) / 10)
    if code == 9:
        return len(rest) >= 10 and any(set(rest.tolist()) <= scale for scale in ({0, 1}, {1, 2, 3, 4, 5}))
    if code < -9 and least >= 0:
        return True
    if code < 0 and least >= 1 and len(rest) >= 20 and (code == -9 or gap >= spread / 2):
        return True
    is_distinctive = abs(code) >= 99 and len(rest) >= 8
    return bool(gap > spread * (0.5 if is_distinctive else 3))


DOUBT = Doubt(
    "missing_code",
    Stage.VALUES,
    _find,
    arises="A value such as −99, 999 or −9999 lies far outside the rest of its column.",
    effect="It would count as a measurement. The same code in two columns makes a strong correlation from nothing.",
    cure="List it in `missing`, beside the data. It then means missing in every column.",
    example={"data": {"type": "correlation", "x": [44, 52, 999, 38, 47, 61, 55], "y": [39, 54, 999, 52, 60, 41, 48]}},
)
