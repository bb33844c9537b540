"""The path of the evidence over repeated looks at growing data."""

import numpy as np

from schemas import VERSION
from schemas.analyses.sequential import Crossing, Sequential, SequentialAnswer, SequentialRequest
from schemas.wire.faults import MAX_FAULTS, Fault, InvalidRequestError
from service.analyses.weighing import Weighing, comparison_to_follow, resolved
from service.dispatch import resolve
from service.numerics.budget import Items, first_of
from service.reporting.plan_sentences import sequential_sentence


def sequential(request: SequentialRequest) -> SequentialAnswer:
    last, count = resolve(request), request.looks.size
    comparison = comparison_to_follow(last)
    groups = request.looks.groups
    sample = max([groups[len(groups) // 2], *groups], key=lambda group: len(group.rows))
    # A pilot group goes first, to refuse at once if all the looks would exceed the budget.
    with first_of(Items("looks", count, "looks"), len(sample.rows)):
        trial = Weighing(resolve(request, sample.summary))

    factors, probabilities = np.empty((2, count))
    conclusions, faults = np.empty(count, dtype=np.intp), []
    for rows, summary in groups:
        weighing = trial if rows is sample.rows else Weighing(resolve(request, summary))
        verdict, failures = weighing.row_verdicts(comparison)
        factors[rows], conclusions[rows] = verdict.log_bayes_factor, verdict.conclusion(request.threshold)
        probabilities[rows] = weighing.probability(comparison.numerator)
        faults += [Fault(("looks", row), why) for why, failed in failures.items() for row in rows[failed].tolist()]
    if faults:
        raise InvalidRequestError(*faults[:MAX_FAULTS])

    (entries,) = ((conclusions != 0) & (np.diff(conclusions, prepend=0) != 0)).nonzero()
    crossings = [Crossing(look=at + 1, favors=str(comparison.favored(conclusions[at]))) for at in entries.tolist()]
    path = Sequential(
        threshold=request.threshold,
        log_bayes_factors=factors,
        posterior_probabilities=probabilities,
        first_crossing=crossings[0] if crossings else None,
        crossings=crossings,
    )
    return SequentialAnswer(
        summary=sequential_sentence(path, comparison.names),
        hypotheses=resolved(last, comparison.members),
        comparison=comparison.names,
        sequential=path,
        version=VERSION,
    )
