"""The effective support of a unimodal density, from successively finer grids."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON

LogDensity: TypeAlias = Callable[[Floats], Floats]

_DEPTH = 30
"""The density is negligible once its log is this far below the maximum: exp(−30) = 1e-13."""
_NODES = 24


def narrow(log_density: LogDensity, lower: float, upper: float) -> tuple[float, float]:
    """Shrink a range to where the density is not negligible, until a round no longer halves it."""
    while True:
        spend(CALL)
        x, length = np.linspace(lower, upper, _NODES), upper - lower
        heights = log_density(x)
        top = heights.max()
        (live,) = (~(heights < top - _DEPTH - 16 * EPSILON * abs(top))).nonzero()
        lower, upper = x[max(live[0] - 1, 0)], x[min(live[-1] + 1, _NODES - 1)]
        if not 1e-11 < upper - lower < length / 2:
            return lower, upper
