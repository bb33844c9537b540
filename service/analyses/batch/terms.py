"""The evidence for each term of a linear model, for many outcomes and groups of rows.

Gaussian outcomes with the same pattern of missing values share a design matrix, and are computed together.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import expit

from schemas.analyses.many_outcomes import ManyOutcomesOptions
from schemas.hypotheses import LinearModelTest
from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.batch.doubts import unconfirmed_doubts
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem, check_answer_size
from service.analyses.weighing import Weighing
from service.dispatch import Comparison, Question, Side, question_of, resolve
from service.frames.many import ManyOutcomes
from service.frames.observations import complete_rows, observed
from service.frames.observed import Observations
from service.frames.predictors import LEAST_SPREAD, check_varies, echo_of
from service.frames.source import Source
from service.handlers.regression.linear_model import LinearModelModel, fixed_terms
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.tables.columns import Added, Levels
from service.tables.options import Limits

_CHUNK_OUTCOMES = 4096
_CHUNK_CELLS = 2**22
_NOT_COMPARED = RowProblem("invalid", "Every hypothesis has this term, or none has. Add one that differs, to test it.")
_UNMATCHED = ", over all hypotheses since no two differ only in this term"


class _Term(NamedTuple):
    """The evidence for one term, for some outcomes."""

    matched: RowEvidence
    inclusion_log_bayes_factor: Floats
    note: str
    """The end of `read_as`."""


class _Chunk(NamedTuple):
    """Some outcomes in one group, with the same `n` complete rows."""

    outcomes: Indices
    group: int
    n: int
    terms: Mapping[str, _Term | RowProblem] = {}
    """Each term's evidence, or why it has none. Empty if the whole chunk has a `problem`."""
    problem: RowProblem = _NOT_COMPARED
    read_as: str = ""
    confirmed: Set[str] = frozenset()


@np.errstate(all="ignore")
def term_rows(request: ManyOutcomesOptions, table: ManyOutcomes, limits: Limits) -> tuple[dict[str, Added], Results]:
    """Every column of the answer, and the results among them."""
    test = cast(LinearModelTest, request.test or LinearModelTest.blank())
    fixed = fixed_terms(table.data, table.formula, test)
    check_answer_size(len(table.names) * len(table.groups) * len(fixed), limits)
    chunks: list[_Chunk] = []
    refusals: list[InvalidRequestError] = []
    if table.data.family in (None, "gaussian") and test.intercept is None:
        source = Source(table.data, table.formula)
        for group, rows in enumerate(table.groups):
            for outcomes, kept in _by_missing_rows(table, rows):
                chunks += _evaluate(request, table, source, _Chunk(outcomes, group, len(kept)), kept, refusals)
    else:
        for index in range(len(table.names)):
            chunks += _evaluate_alone(request, table, index, refusals)
    terms = next((list(chunk.terms) for chunk in chunks if chunk.terms), None)
    if terms is None and refusals:  # a model that fails in every group is an error in the request
        raise refusals[0]
    terms = terms or [term.name for term in fixed if term.name not in (test.keep or ())]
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
    source: Source,
    chunk: _Chunk,
    rows: Indices,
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
    chunk, values = chunk._replace(outcomes=chunk.outcomes[is_usable]), values[is_usable]
    try:
        frame = table.predictors.frame(rows)
        observations = Observations(table.formula, frame, values.T, source, rows)
        data = echo_of(table.data, frame, len(table.groups[chunk.group])).replace(table=observations)
        confirmed: set[str] = set()
        doubts = list(unconfirmed_doubts(data, request, len(values), confirmed))
        is_clear = np.ones(len(values), dtype=bool)
        for problem, doubted in _by_problem(doubts).items():
            is_clear[doubted] = False
            yield chunk._replace(outcomes=chunk.outcomes[doubted], problem=problem, confirmed=confirmed)
        if not is_clear.any():
            return
        chunk = chunk._replace(outcomes=chunk.outcomes[is_clear], confirmed=confirmed)
        test = cast(LinearModelTest, request.test or LinearModelTest.blank())
        model = LinearModelModel.for_outcomes(table.formula, frame, values[is_clear].T, test, data=data)
        terms = dict(_terms(question_of(model, request)))
    except InvalidRequestError as error:
        refusals += [] if refusals else [error]
        yield chunk._replace(problem=RowProblem.of(error.faults))
    else:
        yield chunk._replace(terms=terms, read_as=data.read_as)


def _evaluate_alone(
    request: ManyOutcomesOptions, table: ManyOutcomes, index: int, refusals: list[InvalidRequestError]
) -> Iterator[_Chunk]:
    """One outcome in each group of rows, just as a single request has it."""
    outcomes = np.array([index])
    try:
        formula, outcome = table.outcome(table.names[index])
    except InvalidRequestError as error:
        problem = RowProblem.of(error.faults)
        for group, rows in enumerate(table.groups):
            yield _Chunk(outcomes, group, int(table.predictors.is_complete[rows].sum()), problem=problem)
        return
    for group, rows in enumerate(table.groups):
        spend(CALL)
        confirmed: set[str] = set()
        chunk = _Chunk(outcomes, group, len(complete_rows(table.predictors, outcome, rows)), confirmed=confirmed)
        try:
            data = observed(table.data, formula, table.source, table.predictors, outcome, rows)
            if problems := _by_problem(list(unconfirmed_doubts(data, request, 1, confirmed))):
                chunk = chunk._replace(problem=next(iter(problems)))
            else:
                chunk = chunk._replace(terms=dict(_terms(resolve(request, data))), read_as=data.read_as)
        except InvalidRequestError as error:
            refusals += [] if refusals else [error]
            chunk = chunk._replace(problem=RowProblem.of(error.faults))
        yield chunk


def _by_problem(doubts: Sequence[Fault]) -> dict[RowProblem, list[int]]:
    """The outcomes that have each problem."""
    of_outcome: dict[int, list[Fault]] = {}
    for fault in doubts:
        for outcome in np.flatnonzero(fault.where).tolist():
            of_outcome.setdefault(outcome, []).append(fault)
    found: dict[RowProblem, list[int]] = {}
    for outcome, faults in of_outcome.items():
        found.setdefault(RowProblem.of(faults), []).append(outcome)
    return found


def _why_unusable(table: ManyOutcomes, outcome: int, values: Floats) -> RowProblem:
    try:
        if outcome not in table.unreadable:
            check_varies("The outcome", table.names[outcome], values)
    except InvalidRequestError as error:
        return RowProblem.of(error.faults)
    return RowProblem("unreadable", table.unreadable[outcome])


def _terms(question: Question[Any]) -> Iterator[tuple[str, _Term | RowProblem]]:
    weighing = Weighing(question)
    size = weighing.marginals.value.shape[1]
    refused: dict[RowProblem, Flags] = {}
    for column, refusal in getattr(question.model, "faults", {}).items():
        refused.setdefault(RowProblem.of(refusal.faults), np.zeros(size, dtype=bool))[column] = True
    for term, has_term, matched in question.model.inclusions(question.hypotheses, are_default=question.is_shorthand):
        if has_term.all() or not has_term.any():
            yield term, _NOT_COMPARED
            continue
        inclusion = _comparison(has_term, ~has_term)
        is_matched = matched is not None and matched[0].any()
        comparison = _comparison(*matched) if matched and is_matched else inclusion
        evidence = RowEvidence.of(weighing, comparison)
        log_factor = evidence.verdict.log_bayes_factor
        prior_odds = weighing.weight(comparison.numerator) / weighing.weight(comparison.denominator)
        evidence = evidence._replace(
            probability=expit(log_factor + np.log(prior_odds)), failures={**evidence.failures, **refused}
        )
        over_all = log_factor if comparison == inclusion else weighing.verdict(inclusion).log_bayes_factor
        yield term, _Term(evidence, over_all, "" if is_matched or matched is None else _UNMATCHED)


def _comparison(with_term: Flags, without_term: Flags) -> Comparison:
    sides = (tuple(np.flatnonzero(side).tolist()) for side in (with_term, without_term))
    return Comparison(*map(Side, ("inclusion", "exclusion"), sides))


def _columns(table: ManyOutcomes, chunks: Sequence[_Chunk]) -> tuple[dict[str, Added], Results]:
    """Sort the chunks' results by outcome, then group, then term."""
    counts = np.zeros((len(table.names), len(table.groups)), dtype=np.intp)
    for chunk in chunks:
        counts[chunk.outcomes, chunk.group] = len(chunk.terms)
    starts, size = counts.cumsum().reshape(counts.shape) - counts, int(counts.sum())
    outcome, group, n, term = np.empty((4, size), dtype=np.intp)
    terms: dict[str, int] = {}
    results, over_all = ResultsBuilder(size, {}), np.full(size, np.nan)
    for chunk in chunks:
        for offset, (name, evidence) in enumerate(chunk.terms.items()):
            rows = starts[chunk.outcomes, chunk.group] + offset
            outcome[rows], group[rows], n[rows] = chunk.outcomes, chunk.group, chunk.n
            term[rows] = terms.setdefault(name, len(terms))
            if isinstance(evidence, RowProblem):
                results.fail(rows, evidence)
            else:
                results.add(rows, evidence.matched, [chunk.read_as + evidence.note])
                over_all[rows] = evidence.inclusion_log_bayes_factor
    by = {name: Levels(levels.names, levels.codes[group]) for name, levels in table.by.items()}
    keys: dict[str, Added] = {"outcome": Levels(table.names, outcome), **by, "term": Levels(list(terms), term), "n": n}
    found = results.build({code for chunk in chunks for code in chunk.confirmed})
    over_all[found.problem.codes >= 0] = np.nan
    return keys | found.columns | {"inclusion_log_bayes_factor": over_all}, found
