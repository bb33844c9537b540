"""The study that gave some data, and its outcome."""

from typing import Any

from schemas.analyses.planning import STUDY_OF_TYPE, StudyOfData, StudyOfDataRequest
from schemas.data.association.correlation import CorrelationData
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.means.estimate import EstimateData
from schemas.data.means.t_test import TTestData
from schemas.data.summary import Summary
from schemas.wire.record import declarations


def _plain_fields(data: Summary) -> dict[str, Any]:
    """The data as sufficient statistics and sizes, whichever form they were given in."""
    match data:
        case TTestData():
            return {"t": data.statistic.t} | {name: int(size) for name, size in data.running_totals.items()}
        case EstimateData():
            return data.statistic._asdict() | {"log_ratio": data.parameter.is_log_ratio or None}
        case CorrelationData():
            return {"r": data.statistic.r, "n": int(data.statistic.n), "controls": int(data.controls or 0) or None}
        case TwoProportionsData():
            successes, trials = data.control_successes, data.control_trials
            # A true rate of 0 or 1 would leave nothing to plan, so those get half a success and half a failure.
            rate = successes / trials if 0 < successes < trials else (successes + 0.5) / (trials + 1)
            return vars(data) | {"control_rate": rate}
    return vars(data)


def study(request: StudyOfDataRequest) -> StudyOfData:
    kind, fields = STUDY_OF_TYPE[request.data.tag], _plain_fields(request.data)
    planned = kind.unchecked({name: fields.get(name) for name in declarations(kind)})
    return StudyOfData(study=planned, observed=float(fields[kind.statistic]))
