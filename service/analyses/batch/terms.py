"""The evidence for each term of a linear model, for many outcomes and groups of rows.

Outcomes with the same pattern of missing values share a design matrix, and are computed together.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from schemas.analyses.many_outcomes import ManyOutcomesOptions
from schemas.hypotheses import LinearModelTest
from schemas.wire.codec import TooLargeError
from schemas.wire.faults import InvalidRequestError
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem
from service.analyses.weighing import Weighing
from service.dispatch import Comparison, Question, Side, question_of
from service.frames.many import ManyOutcomes
from service.frames.predictors import LEAST_SPREAD, check_varies, echo_of
from service.handlers.regression.linear_model import LinearModelModel
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.tables.columns import Added, Levels
from service.tables.options import Limits

_CHUNK_OUTCOMES = 4096
_CHUNK_CELLS = 2**22
_NOT_COMPARED = RowProblem("invalid", "Every hypothesis has this term, or none has. Add one that differs, to test it.")


class _Chunk(NamedTuple):
    """Some outcomes in one group, with the same `n` complete rows."""

    outcomes: Indices
    group: int
    n: int
    terms: Mapping[str, RowEvidence | RowProblem] = {}
    """Each term's evidence, or why it has none. Empty if the whole chunk has a `problem`."""
    problem: RowProblem = _NOT_COMPARED
    read_as: str = ""


@np.errstate(all="ignore")
def term_rows(request: ManyOutcomesOptions, table: ManyOutcomes, limits: Limits) -> tuple[dict[str, Added], Results]:
    """The columns that identify each row of the answer, and the result columns."""
    size = len(table.names) * len(table.groups) * len(table.formula.fixed)
    if limits.rows is not None and size > limits.rows:
        detail = f"The answer would have {size:,} rows, and the limit is {limits.rows:,}. Ask for fewer outcomes."
        raise TooLargeError(f"{detail} {limits.cure}")
    chunks: list[_Chunk] = []
    refusals: list[InvalidRequestError] = []
    for group, rows in enumerate(table.groups):
        for outcomes, kept in _by_missing_rows(table, rows):
            chunks += _evaluate(request, table, _Chunk(outcomes, group, len(kept)), kept, len(rows), refusals)
    terms = next((list(chunk.terms) for chunk in chunks if chunk.terms), None)
    if terms is None and refusals:  # a model that fails in every group is an error in the request
        raise refusals[0]
    always_kept = getattr(request.test, "keep", None) or ()
    terms = terms or [term.name for term in table.formula.fixed if term.name not in always_kept]
    return _columns(table, [each._replace(terms=each.terms or dict.fromkeys(terms, each.problem)) for each in chunks])


def _by_missing_rows(table: ManyOutcomes, rows: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Group outcomes by their pattern of missing values. Yield each chunk of outcomes with its complete rows."""
    rows = rows[table.predictors.is_complete[rows]]
    is_given = ~np.isnan(table.values[:, rows])
    by_pattern: dict[bytes, list[int]] = {}
    for outcome, pattern in enumerate(np.packbits(is_given, axis=1)):
        by_pattern.setdefault(pattern.tobytes(), []).append(outcome)
    step = max(1, min(_CHUNK_OUTCOMES, _CHUNK_CELLS // max(len(rows), 1)))
    for outcomes in by_pattern.values():
        for start in range(0, len(outcomes), step):
            yield np.array(outcomes[start : start + step]), rows[is_given[outcomes[0]]]


def _evaluate(
    request: ManyOutcomesOptions,
    table: ManyOutcomes,
    chunk: _Chunk,
    rows: Indices,
    group_size: int,
    refusals: list[InvalidRequestError],
) -> Iterator[_Chunk]:
    spend(CALL)
    values = table.values[np.ix_(chunk.outcomes, rows)]
    is_usable = np.array([outcome not in table.unreadable for outcome in chunk.outcomes.tolist()])
    if len(rows) > 1:
        is_usable &= np.ptp(values, axis=1) >= LEAST_SPREAD
    for at in np.flatnonzero(~is_usable).tolist():
        yield chunk._replace(
            outcomes=chunk.outcomes[[at]], problem=_why_unusable(table, chunk.outcomes[at], values[at])
        )
    if not is_usable.any():
        return
    chunk = chunk._replace(outcomes=chunk.outcomes[is_usable])
    try:
        frame = table.predictors.frame(rows)
        test = cast(LinearModelTest, request.test or LinearModelTest.blank())
        question = question_of(LinearModelModel.for_outcomes(table.formula, frame, values[is_usable].T, test), request)
        terms = dict(_inclusions(question))
    except InvalidRequestError as error:
        refusals += [] if refusals else [error]
        yield chunk._replace(problem=RowProblem.of(error.faults))
    else:
        yield chunk._replace(terms=terms, read_as=echo_of(table.data, frame, group_size).read_as)


def _why_unusable(table: ManyOutcomes, outcome: int, values: Floats) -> RowProblem:
    try:
        if outcome not in table.unreadable:
            check_varies("The outcome", table.names[outcome], values)
    except InvalidRequestError as error:
        return RowProblem.of(error.faults)
    return RowProblem("unreadable", table.unreadable[outcome])


def _inclusions(question: Question[Any]) -> Iterator[tuple[str, RowEvidence | RowProblem]]:
    """For each term, compare the models that include it with those that do not."""
    weighing = Weighing(question)
    size = weighing.marginals.value.shape[1]
    refused: dict[RowProblem, Flags] = {}
    for column, refusal in question.model.faults.items():
        refused.setdefault(RowProblem.of(refusal.faults), np.zeros(size, dtype=bool))[column] = True
    for term, has_term, _ in question.model.inclusions(question.hypotheses, are_default=question.is_shorthand):
        if has_term.all() or not has_term.any():
            yield term, _NOT_COMPARED
            continue
        sides = (tuple(np.flatnonzero(side).tolist()) for side in (has_term, ~has_term))
        evidence = RowEvidence.of(weighing, Comparison(*map(Side, ("inclusion", "exclusion"), sides)))
        yield term, evidence._replace(failures={**evidence.failures, **refused})


def _columns(table: ManyOutcomes, chunks: Sequence[_Chunk]) -> tuple[dict[str, Added], Results]:
    """Sort the chunks' results by outcome, then group, then term."""
    counts = np.zeros((len(table.names), len(table.groups)), dtype=np.intp)
    for chunk in chunks:
        counts[chunk.outcomes, chunk.group] = len(chunk.terms)
    starts, size = counts.cumsum().reshape(counts.shape) - counts, int(counts.sum())
    outcome, group, n, term = np.empty((4, size), dtype=np.intp)
    terms: dict[str, int] = {}
    results = ResultsBuilder(size, {})
    for chunk in chunks:
        for offset, (name, evidence) in enumerate(chunk.terms.items()):
            rows = starts[chunk.outcomes, chunk.group] + offset
            outcome[rows], group[rows], n[rows] = chunk.outcomes, chunk.group, chunk.n
            term[rows] = terms.setdefault(name, len(terms))
            if isinstance(evidence, RowProblem):
                results.fail(rows, evidence)
            else:
                results.add(rows, evidence, [chunk.read_as])
    by = {name: Levels(levels.names, levels.codes[group]) for name, levels in table.by.items()}
    return {"outcome": Levels(table.names, outcome), **by, "term": Levels(list(terms), term), "n": n}, results.build()
