"""From a table and a formula to the observations of a linear model."""

import numpy as np

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import Fault, InvalidRequestError
from service.frames.family import with_formula
from service.frames.files import TableFile
from service.frames.formula import Formula
from service.frames.observed import Observations
from service.frames.outcome import Outcome, read_outcome
from service.frames.predictors import Predictors, echo_of
from service.frames.source import Source
from service.frames.spelling import with_file
from service.numerics.arrays import Indices


def read_observations(data: LinearModelData, file: TableFile | None) -> LinearModelData:
    """The data with every column's role listed, and with `Observations` of the complete rows as their `table`."""
    data, formula = with_formula(data)
    if not formula.left:
        detail = "Name the outcome before the `~`. For many outcomes, send the table as a batch, with `outcomes`."
        raise InvalidRequestError(Fault(("data", "formula"), detail))
    if file:
        data = with_file(data, formula, file.open_for(data, formula).whole())
    source = Source(data, formula)
    outcome = read_outcome(data, formula, source)
    return observed(data, formula, source, Predictors(data, formula, source), outcome, np.arange(source.rows))


def complete_rows(predictors: Predictors, outcome: Outcome, rows: Indices) -> Indices:
    return rows[predictors.is_complete[rows] & ~np.isnan(outcome.values[rows])]


def observed(
    data: LinearModelData, formula: Formula, source: Source, predictors: Predictors, outcome: Outcome, among: Indices
) -> LinearModelData:
    """As `read_observations`, for some of the rows."""
    rows = complete_rows(predictors, outcome, among)
    frame = predictors.frame(rows)
    table = Observations(formula, frame, outcome.values[rows], source, rows, outcome.family(rows), outcome.order)
    return echo_of(data, frame, len(among)).replace(table=table, success=outcome.success)
