"""From a table and a formula to the observations of a linear model."""

from typing import NamedTuple

import numpy as np

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import Fault, InvalidRequestError
from service.engines.frame import Frame
from service.frames.formula import Formula
from service.numerics.arrays import Floats


class Observations(NamedTuple):
    formula: Formula
    frame: Frame
    outcome: Floats
    data: LinearModelData
    """The echo, with every role listed."""


def observations_of(data: LinearModelData) -> Observations:
    # These load polars, which no other single request needs.
    from service.frames.predictors import Predictors, check_varies, echo_of, formula_of
    from service.frames.source import Source

    formula = formula_of(data)
    if formula.outcome is None:
        detail = "Name the outcome before the `~`. For many outcomes, send the table as a batch, with `outcomes`."
        raise InvalidRequestError(Fault(("data", "formula"), detail))
    source = Source(data, formula)
    outcome = source.outcome(formula.outcome).amounts("The outcome")
    predictors = Predictors(data, formula, source)
    rows = np.flatnonzero(predictors.is_complete & ~np.isnan(outcome))
    frame = predictors.frame(rows)
    check_varies("The outcome", formula.outcome, outcome[rows])
    return Observations(formula, frame, outcome[rows], echo_of(data, frame, len(outcome)))
