"""Vectorised maximisation of concave functions."""

from collections.abc import Callable

import numpy as np

from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON

_MAX_STEPS = 200


def find_peak(
    derivatives: Callable[[Floats], tuple[Floats, Floats]], start: Floats, bracket: Callable[[], tuple[Floats, Floats]]
) -> tuple[Floats, Floats, Floats]:
    """Each row's mode, to within 0.01 / √−f″, with f′ and −f″ there.

    This is safeguarded Newton's method: it bisects when a step leaves the bracket or exceeds half the previous step.
    """
    x = start
    for count in range(_MAX_STEPS):
        spend(CALL / 4 + 4 * x.size)
        slope, curvature = derivatives(x)
        is_active = slope * slope > 1e-4 * curvature
        if not is_active.any():
            break
        if not count:  # the bracket is computed only if the start fails
            lower, upper = bracket()
            last = upper - lower
        is_rising = slope > 0
        lower, upper, step = np.where(is_rising, x, lower), np.where(is_rising, upper, x), slope / curvature
        is_safe = (x + step >= lower) & (x + step <= upper) & (2 * abs(step) <= last)
        step = np.where(is_safe, step, (lower + upper) / 2 - x)
        last = abs(step)
        is_active &= last > 4 * EPSILON * abs(x)
        if not is_active.any():
            break
        x = np.where(is_active, x + step, x)
    return x, slope, curvature
