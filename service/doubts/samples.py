"""The raw `x` and `y` of any data type, as arrays, and the observations of any table."""

from contextlib import suppress

import numpy as np

from schemas.data.summary import Summary
from schemas.wire.faults import InvalidRequestError
from service.frames.observed import Observations
from service.numerics.arrays import Floats


def observations_of(data: Summary) -> Observations | None:
    table = data.origin.observations if data.origin else vars(data).get("table")
    return table if isinstance(table, Observations) else None


def response_columns(table: Observations) -> dict[str, Floats]:
    """Those columns of the outcome and the exposure that hold numbers, in all the rows of the source."""
    formula, columns = table.formula, {}
    for name in formula.columns_of(*formula.left, *filter(None, [formula.offset])):
        if not table.source.has_stated_levels(name):
            with suppress(InvalidRequestError):  # an event or a rating may be a word
                columns[name] = table.source.amounts(name, "A column")
    return columns


def samples_of(data: Summary) -> dict[str, Floats]:
    """The lists that were given, with NaN for a null and for a value in `missing`."""
    fields = {} if data.origin else vars(data)
    samples = {name: np.array(fields[name], dtype=float) for name in "xy" if fields.get(name) is not None}
    for values in samples.values():
        for code in fields.get("missing") or ():
            values[values == code] = np.nan
    return samples


def without_last_gaps(values: Floats) -> Floats:
    return values[: np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1]
