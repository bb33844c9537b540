"""The predictions of thousands of counts, from those of a few hundred. Their log is smooth in the count."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue
from service.numerics.quadrature import FRACTIONS, TO_COEFFICIENTS

_FEWEST = 3 * len(FRACTIONS) // 2
"""A stretch with no more counts than this has each worked out."""
_FROM_AN_END = 24 * 6.0 ** np.arange(18)
"""Detail is finest near the ends of the counts' range, so the first stretches widen with the distance from those."""
_TOLERANCE = 1e-10
_LEBESGUE = 3.3
"""The most by which the polynomial can magnify errors in its values."""


def between_counts(work_out: Callable[[Floats], LogValue], counts: Floats, most: Floats) -> LogValue:
    """By a Chebyshev polynomial on each stretch, which is halved until its last coefficients are negligible."""
    distinct, positions = np.unique(counts, return_inverse=True)
    values, errors = np.empty((2, len(distinct)))
    breaks = _FROM_AN_END[most / 2 > _FROM_AN_END]
    stretches = np.split(np.arange(len(distinct)), np.unique(distinct.searchsorted([*breaks, *(most - breaks)])))
    while stretches:
        long = [rows for rows in stretches if len(rows) > _FEWEST]
        single = np.concatenate([np.empty(0, int), *(rows for rows in stretches if len(rows) <= _FEWEST)])
        nodes = [distinct[rows[0]] + (distinct[rows[-1]] - distinct[rows[0]]) * FRACTIONS for rows in long]
        found = np.array(work_out(np.concatenate([distinct[single], *nodes])))
        values[single], errors[single] = found[:, : len(single)]
        stretches = []
        for rows, logs, own in zip(long, *found[:, len(single) :].reshape(2, -1, len(FRACTIONS)), strict=True):
            coefficients = (logs - logs[0]) @ TO_COEFFICIENTS
            rest = abs(coefficients[-4:]).sum()
            if rest < _TOLERANCE:
                places = distinct[rows] - distinct[rows[0]]
                values[rows] = logs[0] + chebyshev.chebval(2 * places / places[-1] - 1, coefficients)
                errors[rows] = rest + _LEBESGUE * own.max()
            else:
                stretches += np.array_split(rows, 2)
    return LogValue(values[positions], errors[positions])
