"""The doubts about a batch's summaries or outcomes, each of which is one row's problem."""

from collections.abc import Iterator

import numpy as np

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import Fault
from schemas.wire.record import triggered_faults
from service.doubts.review import DOUBTS, doubts_about


def unconfirmed_doubts(data: Summary, request: Request, size: int, confirmed: set[str]) -> Iterator[Fault]:
    """As in a single request, each row gets the doubts of its earliest stage, or else its open questions.

    The codes of the doubts that arise but are confirmed are added to `confirmed`.
    """
    earliest = np.full(size, np.inf)
    for fault in doubts_about(data, request):
        if fault.code in request.confirm:
            confirmed.add(fault.code)
            continue
        stage = DOUBTS[fault.code].stage
        rows = np.logical_and(fault.where, stage <= earliest)
        earliest[rows] = stage
        yield fault._replace(where=rows)
    for fault in triggered_faults(data.questions()):
        yield fault._replace(where=np.logical_and(fault.where, np.isinf(earliest)))
