"""From a table and a formula to the observations of a linear model."""

import numpy as np

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import Fault, InvalidRequestError
from service.frames.files import TableFile
from service.frames.observed import Observations
from service.frames.predictors import Predictors, check_varies, echo_of, formula_of
from service.frames.source import Source
from service.frames.spelling import with_file


def read_observations(data: LinearModelData, file: TableFile | None) -> LinearModelData:
    """The data with every column's role listed, and with `Observations` of the complete rows as their `table`."""
    formula = formula_of(data)
    if formula.outcome is None:
        detail = "Name the outcome before the `~`. For many outcomes, send the table as a batch, with `outcomes`."
        raise InvalidRequestError(Fault(("data", "formula"), detail))
    if file:
        data = with_file(data, formula, file.open_for(data, formula).whole())
    source = Source(data, formula)
    outcome = source.outcome(formula.outcome).amounts("The outcome")
    predictors = Predictors(data, formula, source)
    rows = np.flatnonzero(predictors.is_complete & ~np.isnan(outcome))
    frame = predictors.frame(rows)
    check_varies("The outcome", formula.outcome, outcome[rows])
    return echo_of(data, frame, len(outcome)).replace(table=Observations(formula, frame, outcome[rows], source, rows))
