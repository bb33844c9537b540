"""A rate that was given where its log odds belong."""

import math
from collections.abc import Iterator

import numpy as np

from schemas.analyses.request import Request
from schemas.data.counts.proportions import ProportionsData
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask
from service.doubts.doubt import Doubt, Stage


def _find(data: Summary, _: Request) -> Iterator[Fault]:
    if isinstance(data, TwoProportionsData):
        successes = data.treatment_successes + data.control_successes
        trials = data.treatment_trials + data.control_trials
    elif isinstance(data, ProportionsData):
        successes, trials = np.sum(data.counts_in("arms"), axis=0)
    else:
        return
    mean, sd = data.baseline_mean, data.baseline_sd
    if mean is not None and sd is not None:
        is_far_below = np.log((successes + 0.5) / (trials - successes + 0.5)) < mean - 3 * np.maximum(sd, 1)
        question = (
            "This looks like a rate, but it is read as log odds, and so as a rate above a half. That would mistake "
            "rare successes for an effect."
        )
        cure = Cure("Convert the rate to log odds", {"baseline_mean": _log_odds})
        where = (mean > 0) & (mean < 1) & is_far_below
        yield ask(("data", "baseline_mean"), question, "Give log(rate / (1 − rate)).", cure, where=where)


def _log_odds(rate: float | None) -> float | None:
    return rate and math.log(rate / (1 - rate))


DOUBT = Doubt(
    "baseline_rate",
    Stage.MODEL,
    _find,
    arises="`baseline_mean` is between 0 and 1, and the observed log odds lie far below it. In a design, "
    "the log odds are those of `control_rate`.",
    effect="It is read as log odds, so the prior would expect a rate above a half, and mistake rarity for an effect.",
    cure="Give log(rate / (1 − rate)).",
    example={
        "data": {
            "type": "two_proportions",
            "treatment_successes": 250,
            "treatment_trials": 10000,
            "control_successes": 200,
            "control_trials": 10000,
            "baseline_mean": 0.02,
        }
    },
)
