"""Where a smooth bump has its mass, from its heights on finer and finer lattices."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON

LogBump: TypeAlias = Callable[[Floats], Floats]

_DEPTH = 30
"""How far below its top a bump counts as ended."""
_NODES = 24


def narrow(log_bump: LogBump, lower: float, upper: float) -> tuple[float, float]:
    """Close in on the part of a range in which the bump has not ended."""
    while True:
        spend(CALL)
        x, length = np.linspace(lower, upper, _NODES), upper - lower
        heights = log_bump(x)
        top = heights.max()
        (live,) = (~(heights < top - _DEPTH - 16 * EPSILON * abs(top))).nonzero()
        lower, upper = x[max(live[0] - 1, 0)], x[min(live[-1] + 1, _NODES - 1)]
        if not 1e-11 < upper - lower < length / 2:
            return lower, upper
