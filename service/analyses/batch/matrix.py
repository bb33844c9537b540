"""A correlation matrix: the evidence for each pair of columns, from the rows that have both values."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from schemas.analyses.matrix import COEFFICIENTS, MatrixOptions
from schemas.analyses.previews import MAX_LISTED
from schemas.data.association.correlation import CorrelationData, Pearson
from schemas.data.association.kendall import KendallStatistic
from schemas.hypotheses import Pair
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted
from schemas.wire.record import triggered_faults
from service.analyses.batch.doubts import unconfirmed_doubts
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem, check_answer_size
from service.analyses.weighing import Weighing
from service.dispatch import resolve
from service.doubts.hidden_rows import hidden_row_faults
from service.doubts.missing_code import codes_in
from service.doubts.review import DOUBTS, as_doubt
from service.doubts.total_row import total_rows
from service.frames.many import MatrixColumns
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, Items, first_of, spend
from service.tables.columns import Added, Levels
from service.tables.options import Limits
from service.tables.table import BLOCK_ROWS

_MOST_CANCELLATION = 100
"""A pair is computed alone where sums of products would lose more than two digits of a variance, or of 1 − |r|."""
_COST_OF_A_VALUE = 50
_PILOT_PAIRS = 1024


@np.errstate(all="ignore")
def pair_rows(request: MatrixOptions, table: MatrixColumns, limits: Limits) -> tuple[dict[str, Added], Results]:
    """Every column of the answer, and the results among them."""
    count, groups = len(table.names), len(table.groups)
    if count < 2:
        raise InvalidRequestError(Fault(("outcomes",), "A matrix needs at least two columns. Name another."))
    size = count * (count - 1) // 2 * groups
    check_answer_size(size, limits)
    first, second = np.triu_indices(count, 1)
    statistics, n = np.full((3, size), np.nan), np.empty(size, dtype=np.intp)
    problems: dict[int, list[Fault]] = {}
    confirmed: set[str] = set()
    for group, rows in enumerate(table.groups):
        spend(CALL * count + count**2 * len(rows) / 100)
        values, places = table.values[:, rows], slice(group, None, groups)
        is_given = (~np.isnan(values)).astype(float)
        n[places] = (is_given @ is_given.T)[first, second]
        faults = _column_problems(request, table, rows, (first, second), confirmed)
        if request.type == CorrelationData.tag:
            statistics[:, places] = _pearson(values, is_given)[:, first, second]
        alone = [pair for pair in np.flatnonzero(np.isnan(statistics[0, places])).tolist() if pair not in faults]
        for pair in _within_budget(alone, len(rows)):
            found = _of_one_pair(request, table, values, (first[pair], second[pair]))
            if isinstance(found, list):
                faults[pair] = found
            else:
                statistics[:, pair * groups + group] = found
        problems |= {pair * groups + group: problem for pair, problem in faults.items()}
    results = _weighed(request, statistics, {row: RowProblem.of(each) for row, each in problems.items()}, confirmed)
    asked = {row: [fault for fault in problems[row] if fault.question] for row in sorted(problems)[:MAX_LISTED]}
    pair_of, group_of = np.divmod(np.arange(size), groups)
    keys: dict[str, Added] = {
        "x": Levels(table.names, first[pair_of]),
        "y": Levels(table.names, second[pair_of]),
        **{name: Levels(levels.names, levels.codes[group_of]) for name, levels in table.by.items()},
        "n": n,
        COEFFICIENTS[request.type]: np.where(results.problem.codes < 0, statistics[0], np.nan),
    }
    return keys | results.columns, results._replace(questions=asked)


def compared_pair(request: MatrixOptions) -> Pair:
    """The two hypotheses of each row's Bayes factor."""
    no_rows = request.subject.replace(**{COEFFICIENTS[request.type]: np.empty(0), "n": np.empty(0)})
    return resolve(request, no_rows).first_comparison.names


def _within_budget(pairs: list[int], rows: int) -> Iterator[int]:
    """Charges for all the pairs at once, so that too many are refused before any is computed."""
    spend(len(pairs) * (CALL + _COST_OF_A_VALUE * rows))
    return iter(pairs)


def _pearson(values: Floats, is_given: Floats) -> Floats:
    """The fields of `Pearson`, of shape (3, columns, columns). r is NaN where it would not be accurate."""
    deviations = np.nan_to_num(values - (np.nansum(values, axis=1) / is_given.sum(axis=1))[:, None])
    deviations /= np.abs(deviations).max(axis=1, keepdims=True)
    # Element (i, j) is taken over the rows in which both i and j are given.
    n, sums, raw_squares = is_given @ is_given.T, deviations @ is_given.T, deviations**2 @ is_given.T
    squares = raw_squares - sums**2 / n
    r = (deviations @ deviations.T - sums * sums.T / n) / np.sqrt(squares * squares.T)
    varies = squares * _MOST_CANCELLATION > np.maximum(raw_squares, 1e-100)
    is_accurate = (n >= 3) & varies & varies.T & ((1 - np.abs(r)) * _MOST_CANCELLATION > 1)
    return np.array([np.where(is_accurate, r, np.nan), np.zeros_like(r), n])


def _of_one_pair(
    request: MatrixOptions, table: MatrixColumns, values: Floats, pair: tuple[int, int]
) -> Pearson | KendallStatistic | list[Fault]:
    """As a single request of raw data computes it."""
    both = values[list(pair)]
    x, y = both[:, ~np.isnan(both).any(axis=0)].tolist()
    data = cast(Any, type(request.subject).blank(x=x, y=y).replace(pairs=[x, y]))
    faults = data.pair_faults()
    if faults and len(x) >= 3:
        names = {field: quoted(table.names[at]) for field, at in zip("xy", pair, strict=True)}
        faults = [each._replace(detail=f"Column {names[each.path[0]]}: {each.detail}") for each in faults]
    faults = faults or triggered_faults(data.check_form())
    return list(faults) or cast(Pearson | KendallStatistic, data.statistic)


def _column_problems(
    request: MatrixOptions, table: MatrixColumns, rows: Indices, pairs: tuple[Indices, Indices], confirmed: set[str]
) -> dict[int, list[Fault]]:
    """By pair: its unreadable columns, or else its doubts of the earliest stage."""
    first, second = pairs
    found: defaultdict[int, list[Fault]] = defaultdict(list)
    for column, detail in table.unreadable.items():
        for pair in np.flatnonzero((first == column) | (second == column)).tolist():
            found[pair].append(Fault((), detail, code="unreadable"))
    for code, seen, where in _doubts(request, table, rows, pairs):
        if code in request.confirm:
            confirmed |= {code} if where.any() else set()
            continue
        fault = as_doubt(seen, DOUBTS[code])
        for pair in np.flatnonzero(where).tolist():
            if not found[pair] or found[pair][0].code == code:
                found[pair].append(fault)
    return dict(found)


def _doubts(
    request: MatrixOptions, table: MatrixColumns, rows: Indices, pairs: tuple[Indices, Indices]
) -> Iterator[tuple[str, Fault, Flags]]:
    """Each doubt's code and fault, and the pairs that it bears on. The columns are searched once, not in each pair."""
    (first, second), values = pairs, table.values[:, rows]
    for fault in hidden_row_faults(table.hidden, ()):
        yield "hidden_rows", fault, np.ones(len(first), dtype=bool)
    is_total = total_rows(values.T)
    with_total = {row: np.ones(len(first), dtype=bool) for row in np.flatnonzero(is_total).tolist()}
    # A summary may stand under only a few columns. Its pairs are then searched as single requests would be.
    is_suspect = np.array([(total_rows(column[:, None]) & ~is_total).any() for column in values])
    for pair in _within_budget(np.flatnonzero(is_suspect[first] | is_suspect[second]).tolist(), len(rows)):
        for row in np.flatnonzero(total_rows(values[[first[pair], second[pair]]].T)).tolist():
            with_total.setdefault(row, np.zeros(len(first), dtype=bool))[pair] = True
    for row, where in with_total.items():
        question = (
            f"Data row {rows[row] + 1} looks like a summary of the others, such as their sum or mean. "
            "Counted as one more observation, it would distort the result."
        )
        fault = ask((), question, "Remove it.", Cure("Leave this row out", rows=[int(rows[row])]))
        yield "total_row", fault, where & ~np.isnan(values[first, row] + values[second, row])
    for column, name in enumerate(table.names):
        if codes := [f"{code:.12g}" for code in codes_in(values[column])]:
            shown = ", ".join(codes)
            question = (
                f"The column {quoted(name)} has {shown} far outside its other values, as a code for a missing value "
                "would be. Such values would dominate the result."
            )
            cure = Cure(f"Treat {shown} as missing", patch={"missing": [*(request.missing or ()), *codes]})
            fault = ask((), question, f"To leave them out, list {shown} in `missing`.", cure)
            yield "missing_code", fault, (first == column) | (second == column)


def _weighed(
    request: MatrixOptions, statistics: Floats, problems: dict[int, RowProblem], confirmed: set[str]
) -> Results:
    results = ResultsBuilder(statistics.shape[1], problems)
    rows = np.setdiff1d(np.arange(statistics.shape[1]), list(problems))

    def summary(chosen: Indices) -> Any:
        statistic = (Pearson if request.type == CorrelationData.tag else KendallStatistic)(*statistics[:, chosen])
        fields = {COEFFICIENTS[request.type]: statistic[0], "n": statistic.n}
        return type(request.subject).blank(**fields).replace(statistic=statistic)

    # What is left to doubt is the prior, which all pairs share.
    if doubts := list(unconfirmed_doubts(summary(rows), request, len(rows), confirmed)):
        raise InvalidRequestError(*(each._replace(where=True) for each in doubts))
    resolve(request, summary(rows))  # raises for unusable hypotheses, even if no pair is left
    if len(rows) > _PILOT_PAIRS:
        with first_of(Items("outcomes", len(rows), "pairs"), _PILOT_PAIRS):
            Weighing(resolve(request, summary(rows[:_PILOT_PAIRS])))
    for start in range(0, len(rows), BLOCK_ROWS):
        data = summary(part := rows[start : start + BLOCK_ROWS])
        question = resolve(request, data)
        evidence = RowEvidence.of(Weighing(question), question.first_comparison)
        results.add(part, evidence, [f"{data.tag}, ", *data.reading])
    return results.build(confirmed)
