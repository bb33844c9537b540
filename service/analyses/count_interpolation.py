"""The log predictive probabilities of thousands of counts, interpolated from a few hundred."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue
from service.numerics.quadrature import FRACTIONS, TO_COEFFICIENTS

_MIN_POINTS = 3 * len(FRACTIONS) // 2
"""An interval with no more counts than this is evaluated directly: interpolation would save too little."""
_BREAKS = 24 * 6.0 ** np.arange(18)
"""The function bends most near the ends of the counts' range, so the first intervals widen geometrically from them."""
_TOLERANCE = 1e-10
_LEBESGUE = 3.3
"""Bounds the factor by which interpolation magnifies errors at the nodes: (2/π)·log(nodes) + 1."""


def interpolate_counts(evaluate: Callable[[Floats], LogValue], counts: Floats, most: Floats) -> LogValue:
    """Piecewise Chebyshev interpolation. An interval is bisected until its last coefficients are negligible."""
    distinct, positions = np.unique(counts, return_inverse=True)
    values, errors = np.empty((2, len(distinct)))
    breaks = _BREAKS[most / 2 > _BREAKS]
    intervals = np.split(np.arange(len(distinct)), np.unique(distinct.searchsorted([*breaks, *(most - breaks)])))
    while intervals:
        long = [rows for rows in intervals if len(rows) > _MIN_POINTS]
        single = np.concatenate([np.empty(0, int), *(rows for rows in intervals if len(rows) <= _MIN_POINTS)])
        nodes = [distinct[rows[0]] + (distinct[rows[-1]] - distinct[rows[0]]) * FRACTIONS for rows in long]
        found = np.array(evaluate(np.concatenate([distinct[single], *nodes])))
        values[single], errors[single] = found[:, : len(single)]
        intervals = []
        for rows, logs, own in zip(long, *found[:, len(single) :].reshape(2, -1, len(FRACTIONS)), strict=True):
            coefficients = (logs - logs[0]) @ TO_COEFFICIENTS
            rest = abs(coefficients[-4:]).sum()
            if rest < _TOLERANCE:
                places = distinct[rows] - distinct[rows[0]]
                values[rows] = logs[0] + chebyshev.chebval(2 * places / places[-1] - 1, coefficients)
                errors[rows] = rest + _LEBESGUE * own.max()
            else:
                intervals += np.array_split(rows, 2)
    return LogValue(values[positions], errors[positions])
