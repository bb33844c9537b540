"""The evidence for each term of a linear model, for many outcomes and groups of rows.

Outcomes that lack the same rows have one design, and are weighed together.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from schemas.analyses.evidence import STRENGTHS
from schemas.analyses.many_outcomes import ManyOutcomesRequest
from schemas.hypotheses import LinearModelTest
from schemas.wire.codec import TooLargeError
from schemas.wire.faults import InvalidRequestError
from service.analyses.weighing import Weighing, strength
from service.dispatch import Comparison, Question, Side, question_of
from service.frames.many import ManyOutcomes
from service.frames.predictors import LEAST_SPREAD, check_varies, echo_of
from service.handlers.regression.linear_model import LinearModelModel
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.tables.columns import Added, Levels
from service.tables.options import Limits

_MOST_OUTCOMES_AT_ONCE = 4096
_MOST_CELLS_AT_ONCE = 2**22
_NOT_COMPARED = "Every hypothesis has this term, or none has. Add one that differs, to test it."


class _Piece(NamedTuple):
    """Some outcomes in one group. Either they all have a `problem`, or `found` has a line for each term."""

    outcomes: Indices
    group: int
    n: int
    problem: str | None = None
    terms: Sequence[str] = ()
    found: Sequence["_Inclusion"] = ()
    read_as: str = ""


class _Inclusion(NamedTuple):
    """With a value for each outcome."""

    log_bayes_factor: Floats
    probability: Floats
    error: Floats
    direction: Indices
    strength: Indices
    failures: dict[str, Flags]
    """The outcomes that have no result, by the reason. A later reason is the more exact."""


@np.errstate(all="ignore")
def term_rows(request: ManyOutcomesRequest, table: ManyOutcomes, limits: Limits) -> dict[str, Added]:
    """The columns of the answer."""
    size = len(table.names) * len(table.groups) * len(table.formula.fixed)
    if limits.rows is not None and size > limits.rows:
        detail = f"The answer would have {size:,} rows, and the limit is {limits.rows:,}. Ask for fewer outcomes."
        raise TooLargeError(f"{detail} {limits.cure}")
    pieces: list[_Piece] = []
    refusals: list[InvalidRequestError] = []
    for group, rows in enumerate(table.groups):
        for outcomes, kept in _by_missing_rows(table, rows):
            pieces += _pieces(request, table, _Piece(outcomes, group, len(kept)), kept, len(rows), refusals)
    terms = next((piece.terms for piece in pieces if piece.problem is None), None)
    if terms is None and refusals:  # what fails everywhere is a fault of the request
        raise refusals[0]
    terms = terms or [
        term.name for term in table.formula.fixed if term.name not in (getattr(request.test, "keep", None) or ())
    ]
    return _in_order(table, [piece._replace(terms=piece.terms or terms) for piece in pieces])


def _by_missing_rows(table: ManyOutcomes, rows: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Sets of outcomes, each with the rows that are complete for it."""
    rows = rows[table.predictors.is_complete[rows]]
    is_given = ~np.isnan(table.values[:, rows])
    alike: dict[bytes, list[int]] = {}
    for outcome, pattern in enumerate(np.packbits(is_given, axis=1)):
        alike.setdefault(pattern.tobytes(), []).append(outcome)
    step = max(1, min(_MOST_OUTCOMES_AT_ONCE, _MOST_CELLS_AT_ONCE // max(len(rows), 1)))
    for outcomes in alike.values():
        for start in range(0, len(outcomes), step):
            yield np.array(outcomes[start : start + step]), rows[is_given[outcomes[0]]]


def _pieces(
    request: ManyOutcomesRequest,
    table: ManyOutcomes,
    piece: _Piece,
    rows: Indices,
    group_size: int,
    refusals: list[InvalidRequestError],
) -> Iterator[_Piece]:
    spend(CALL)
    values = table.values[np.ix_(piece.outcomes, rows)]
    is_usable = np.array([outcome not in table.unreadable for outcome in piece.outcomes.tolist()])
    if len(rows) > 1:
        is_usable &= np.ptp(values, axis=1) >= LEAST_SPREAD
    for at in np.flatnonzero(~is_usable).tolist():
        yield piece._replace(
            outcomes=piece.outcomes[[at]], problem=_why_unusable(table, piece.outcomes[at], values[at])
        )
    if not is_usable.any():
        return
    piece = piece._replace(outcomes=piece.outcomes[is_usable])
    try:
        frame = table.predictors.frame(rows)
        test = cast(LinearModelTest, request.test or LinearModelTest.blank())
        question = question_of(LinearModelModel.for_outcomes(table.formula, frame, values[is_usable].T, test), request)
        terms, found = zip(*_inclusions(question), strict=True)
    except InvalidRequestError as error:
        refusals += [] if refusals else [error]
        yield piece._replace(problem=_in_words(error))
    else:
        yield piece._replace(terms=terms, found=found, read_as=echo_of(table.data, frame, group_size).read_as)


def _why_unusable(table: ManyOutcomes, outcome: int, values: Floats) -> str:
    try:
        if outcome not in table.unreadable:
            check_varies("The outcome", table.names[outcome], values)
    except InvalidRequestError as error:
        return _in_words(error)
    return table.unreadable[outcome]


def _in_words(error: InvalidRequestError) -> str:
    return " ".join(fault.detail for fault in error.faults)


def _inclusions(question: Question[Any]) -> Iterator[tuple[str, _Inclusion]]:
    weighing = Weighing(question)
    size = weighing.marginals.value.shape[1]
    refused: dict[str, Flags] = {}
    for column, refusal in question.model.faults.items():
        refused.setdefault(_in_words(refusal), np.zeros(size, dtype=bool))[column] = True
    for term, has_term, _ in question.model.inclusions(question.hypotheses, are_default=question.is_shorthand):
        if has_term.all() or not has_term.any():
            gaps, zeros = np.full(size, np.nan), np.zeros(size, dtype=np.intp)
            yield term, _Inclusion(gaps, gaps, gaps, zeros, zeros, {_NOT_COMPARED: np.ones(size, dtype=bool)})
            continue
        comparison = Comparison(*(Side(term, tuple(np.flatnonzero(side).tolist())) for side in (has_term, ~has_term)))
        verdict, failures = weighing.row_verdicts(comparison)
        probability = weighing.probability(comparison.numerator)
        log_factor, error, _, direction = verdict
        yield term, _Inclusion(log_factor, probability, error, direction, strength(verdict), failures | refused)


def _in_order(table: ManyOutcomes, pieces: Sequence[_Piece]) -> dict[str, Added]:
    size = sum(len(piece.outcomes) * len(piece.terms) for piece in pieces)
    log_factor, probability, error = np.full((3, size), np.nan)
    outcome, group, n, term, favored, strengths, wrong, reading = np.full((8, size), -1)
    terms: dict[str, int] = {}
    problems: dict[str, int] = {}
    readings: dict[str, int] = {}
    start = 0
    for piece in pieces:
        for position, name in enumerate(piece.terms):
            at = np.arange(start, start := start + len(piece.outcomes))
            outcome[at], group[at], n[at] = piece.outcomes, piece.group, piece.n
            term[at] = terms.setdefault(name, len(terms))
            if piece.problem is not None:
                wrong[at] = problems.setdefault(piece.problem, len(problems))
                continue
            found = piece.found[position]
            for why, failed in found.failures.items():
                wrong[at[failed]] = problems.setdefault(why, len(problems))
            good = wrong[at] < 0
            at = at[good]
            log_factor[at], probability[at], error[at] = (each[good] for each in found[:3])
            favored[at], strengths[at] = np.array([-1, 0, 1])[found.direction[good]], found.strength[good]
            reading[at] = readings.setdefault(piece.read_as, len(readings))
    order = np.lexsort((group, outcome))  # it is stable, so terms keep their order
    by = {name: Levels(levels.names, levels.codes[group[order]]) for name, levels in table.by.items()}
    return {
        "outcome": Levels(table.names, outcome[order]),
        **by,
        "term": Levels(list(terms), term[order]),
        "n": n[order],
        "bayes_factor": np.exp(log_factor[order]),
        "log_bayes_factor": log_factor[order],
        "posterior_probability": probability[order],
        "favors": Levels(("inclusion", "exclusion"), favored[order]),
        "strength": Levels(STRENGTHS, strengths[order]),
        "numerical_error": error[order],
        "problem": Levels(list(problems), wrong[order]),
        "read_as": Levels(list(readings), reading[order]),
    }
