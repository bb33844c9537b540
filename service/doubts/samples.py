"""The raw `x` and `y` of any data type, as arrays, and the observations of any table."""

import numpy as np

from schemas.data.summary import Summary
from service.frames.observed import Observations
from service.numerics.arrays import Floats


def observations_of(data: Summary) -> Observations | None:
    table = data.origin.observations if data.origin else vars(data).get("table")
    return table if isinstance(table, Observations) else None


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
