"""The raw `x` and `y` of any data type, as arrays."""

import numpy as np

from schemas.data.summary import Summary
from service.numerics.arrays import Floats


def samples_of(data: Summary) -> dict[str, Floats]:
    """The lists that were given, with NaN for a null and for a value in `missing`."""
    fields = vars(data)
    samples = {name: np.array(fields[name], dtype=float) for name in "xy" if fields.get(name) is not None}
    for values in samples.values():
        for code in fields.get("missing") or ():
            values[values == code] = np.nan
    return samples


def without_last_gaps(values: Floats) -> Floats:
    return values[: np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1]
