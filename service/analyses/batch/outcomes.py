"""One test for each outcome and each group of rows.

Each is reduced and checked as a single request is. Those that reduce to a few numbers are then weighed as columns.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from schemas.analyses.many_tests import ManyTestsOptions, OutcomeResult
from schemas.data.summary import Summary
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.record import declarations, triggered_faults
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem, check_answer_size
from service.analyses.reduced import order_faults
from service.analyses.weighing import Weighing
from service.dispatch import resolve
from service.doubts.review import DOUBTS, reviewed
from service.frames.many import ManyTests
from service.frames.source import TABLE
from service.numerics.budget import CALL, spend
from service.tables.columns import Added, Levels
from service.tables.options import Limits

_COST_OF_A_REDUCTION, _COST_OF_A_VALUE = 5 * CALL, 50


@np.errstate(all="ignore")
def outcome_rows(request: ManyTestsOptions, table: ManyTests, limits: Limits) -> tuple[dict[str, Added], Results]:
    """Every column of the answer, and the results among them."""
    size = len(table.names) * len(table.groups)
    check_answer_size(size, limits)
    spend(_COST_OF_A_REDUCTION * size + _COST_OF_A_VALUE * len(table.names) * table.source.rows)
    request = request.replace(outcomes=table.names if request.outcomes else (), by=list(table.by))
    results, read_as = ResultsBuilder(size, {}), [""] * size
    statistics: defaultdict[str, Any] = defaultdict(lambda: np.full(size, np.nan))
    alike: defaultdict[tuple[Any, ...], dict[int, Summary]] = defaultdict(dict)
    refusals: dict[int, Sequence[Fault]] = {}
    confirmed: set[str] = set()
    for row, (name, rows) in enumerate(product(table.names, table.groups)):
        try:
            data = table.reduce(name, rows)
            confirmed.update(_confirmed(request.about(data)))
        except InvalidRequestError as error:
            refusals[row] = error.faults
            continue
        read_as[row], numbers = data.read_as, _numbers_of(data)
        for field in (each for each in numbers if each in declarations(OutcomeResult)):
            statistics[field][row] = getattr(data, field)
        # The origin holds the observations, which need not stay in memory.
        data = data.unchecked({key: value for key, value in vars(data).items() if key != "origin"})
        if numbers:
            settings = (getattr(data, field) for field in declarations(type(data)) if field not in numbers)
            alike[numbers, *settings][row] = data
        else:
            refusals |= _weigh(request, {row: data}, (), results)
    for key, members in alike.items():
        refusals |= _weigh(request, members, key[0], results)
    if len(refusals) == size and _is_of_the_request(refusals[0]) and all(map(_is_of_the_request, refusals.values())):
        raise InvalidRequestError(*refusals[0])
    for row, faults in refusals.items():
        results.fail(np.array([row]), RowProblem.of(faults))
    found = results.build(confirmed)
    outcome, group = np.divmod(np.arange(size), len(table.groups))
    by = {name: Levels(levels.names, levels.codes[group]) for name, levels in table.by.items()}
    readings = Levels(read_as, np.where(found.problem.codes < 0, np.arange(size), -1))
    keys: dict[str, Added] = {"outcome": Levels(table.names, outcome), **by, **statistics}
    return keys | found.columns | {"read_as": readings}, found


def _confirmed(request: ManyTestsOptions) -> Sequence[str]:
    """The doubts that arise and are confirmed. Raises whatever a single request would."""
    if faults := triggered_faults([*request.check_hypotheses(), *request.check_test()]) or order_faults(request):
        raise InvalidRequestError(*faults)
    return reviewed(request).confirm


def _is_of_the_request(faults: Sequence[Fault]) -> bool:
    """Whether an option is wrong. A doubt, a question about the variances or a bad column is one row's problem."""
    path, code = faults[0].path, faults[0].code
    is_asked = path == ("data", "variances") and code == "ambiguous"
    return path[: len(TABLE)] != TABLE and code not in DOUBTS and not is_asked


def _numbers_of(data: Summary) -> tuple[str, ...]:
    """The numeric fields that the table was reduced to. There are none if it was reduced to lists."""
    assert data.origin is not None
    summary = data.origin.echo.get("summary", {})
    if any(isinstance(value, list) for value in summary.values()):
        return ()
    return tuple(
        name for name, value in summary.items() if not isinstance(value, str) and name not in data.fixed_fields
    )


def _weigh(
    request: ManyTestsOptions, members: dict[int, Summary], numbers: Sequence[str], results: ResultsBuilder
) -> dict[int, Sequence[Fault]]:
    """Add the results of data that differ only in these `numbers`, and return the faults of those that have none."""
    data, *others = summaries = list(members.values())
    if others:
        fields = [*numbers, *(["statistic"] if data.forms else [])]
        data = data.replace(**{name: _stacked([getattr(each, name) for each in summaries]) for name in fields})
    try:
        question = resolve(request, data)
        results.add(np.array(list(members)), RowEvidence.of(Weighing(question), question.first_comparison), ())
    except InvalidRequestError as error:
        if not others:
            return dict.fromkeys(members, error.faults)
        return dict(_one_by_one(request, members, results))
    return {}


def _one_by_one(
    request: ManyTestsOptions, members: dict[int, Summary], results: ResultsBuilder
) -> Iterator[tuple[int, Sequence[Fault]]]:
    for row, data in members.items():
        yield from _weigh(request, {row: data}, (), results).items()


def _stacked(values: Sequence[Any]) -> Any:
    """Numbers as a column, or named tuples of numbers as one named tuple of columns."""
    if isinstance(values[0], tuple):
        return type(values[0])(*map(_stacked, zip(*values, strict=True)))
    return None if values[0] is None else np.array(values, dtype=float)
