"""A quick way to integrate exp(f) for many concave f at once."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from service.numerics.arrays import Floats, Indices
from service.numerics.log_value import EPSILON

Derivatives: TypeAlias = Callable[[Floats, Indices], tuple[Floats, Floats]]
"""f′ and −f″ at a point of each of some rows."""

_MAX_STEPS = 200
_AGREEMENT = 1e-10


def hermite_rule(size: int) -> tuple[Floats, Floats]:
    """Nodes and weights for ∫ h(x) dx, where h is close to exp(−x² / 2)."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(size)
    return nodes, weights * np.exp(nodes**2 / 2)


_COARSE, _FINE = hermite_rule(24), hermite_rule(36)
_NODES = np.concatenate([_COARSE[0], _FINE[0]])


def find_peak(derivatives: Derivatives, start: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Each row's mode and width, by Newton's method. It bisects whenever a step strays or fails to halve."""
    mode, width = start.copy(), np.empty_like(start)
    rows: Indices = np.arange(len(start))
    x, last = start, upper - lower
    for _ in range(_MAX_STEPS):
        slope, curvature = derivatives(x, rows)
        mode[rows], width[rows] = x, curvature**-0.5
        lower, upper = np.where(slope > 0, x, lower), np.where(slope > 0, upper, x)
        step = slope / curvature
        is_safe = (x + step >= lower) & (x + step <= upper) & (2 * abs(step) <= last)
        step = np.where(is_safe, step, (lower + upper) / 2 - x)
        going = (slope * slope > 1e-4 * curvature) & (abs(step) > 4 * EPSILON * abs(x))
        if not going.any():
            break
        rows, x, lower, upper, last = (each[going] for each in (rows, x + step, lower, upper, abs(step)))
    return mode, width


def log_integral_near_peak(log_integrand: Callable[[Floats], Floats], width: Floats) -> Floats:
    """The integral, given f at a line of offsets from each row's mode. NaN where two Gauss–Hermite rules differ."""
    heights = log_integrand(width[:, None] * _NODES)
    top = heights.max(axis=1)
    scaled = np.exp(heights - top[:, None])
    size = len(_COARSE[0])
    coarse, fine = (scaled[:, :size] * _COARSE[1]).sum(axis=1), (scaled[:, size:] * _FINE[1]).sum(axis=1)
    agree = abs(np.log(coarse / fine)) < _AGREEMENT + 16 * EPSILON * abs(top)
    return np.where(agree, top + np.log(fine * width), np.nan)
