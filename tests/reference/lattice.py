"""The integral of a smooth, unimodal density of up to four parameters, by the trapezoid rule in doubles."""

import math
from collections.abc import Callable

import numpy as np
from scipy import optimize, special

from tests.reference.quadrature import ConvergenceError

STEPS = 1.25 * 0.75 ** np.arange(12)
STRETCH = 4
"""Nodes are about evenly spaced within this many sds of the mode, and then spread exponentially."""
NEGLIGIBLE = 15
"""Nodes whose log is further than this below the largest have no neighbours added."""
MOST_NODES = 200_000
SIDE = 2**12

LogDensity = Callable[[np.ndarray, float], np.ndarray]
"""Takes points of shape (points, parameters), and the step, by which any inner rule is refined too."""


def log_integral(log_density: LogDensity, size: int, tolerance: float) -> tuple[float, float]:
    """The log, and the change that the last refinement made to it."""
    if not size:
        return float(log_density(np.empty((1, 0)), 1.0)[0]), 0.0
    with np.errstate(all="ignore"):
        mode, root = _mode_and_root(log_density, size)
        previous = last_change = math.inf
        for step in STEPS:
            value = _log_sum(log_density, mode, root, step)
            change = abs(value - previous)
            # The error oscillates as the step shrinks, so two coarse lattices can agree by chance.
            if change < tolerance and last_change < 30 * tolerance:
                return value, change
            previous, last_change = value, change
    raise ConvergenceError("the lattice is too coarse")


def _mode_and_root(log_density: LogDensity, size: int) -> tuple[np.ndarray, np.ndarray]:
    """They only place the nodes, so they need not be exact."""

    def cost(point):
        return np.nan_to_num(-log_density(point[None], 0.5)[0], nan=1e300)

    mode = optimize.minimize(cost, np.zeros(size), method="Powell", options={"ftol": 1e-9}).x
    shifts = 1e-3 * np.eye(size)
    curvature = [
        [cost(mode + a + b) - cost(mode + a - b) - cost(mode - a + b) + cost(mode - a - b) for a in shifts]
        for b in shifts
    ]
    values, vectors = np.linalg.eigh(np.array(curvature) / 4e-6)
    return mode, vectors / np.sqrt(np.maximum(values, 0.05))


def _log_sum(log_density: LogDensity, mode: np.ndarray, root: np.ndarray, step: float) -> float:
    """The lattice grows outward from the mode for as long as its nodes matter."""
    shape, strides = (SIDE,) * len(mode), SIDE ** np.arange(len(mode))
    seen = new = np.array([SIDE // 2 * strides.sum()])
    top, total = -math.inf, -math.inf
    while len(new):
        if len(seen) > MOST_NODES:
            raise ConvergenceError("the lattice is too large")
        t = (np.column_stack(np.unravel_index(new, shape)) - SIDE // 2) * step / STRETCH
        logs = log_density(mode + STRETCH * np.sinh(t) @ root.T, step) + np.log(np.cosh(t)).sum(axis=1)
        logs = np.where(np.isnan(logs), -np.inf, logs)
        top, total = max(top, logs.max()), np.logaddexp(total, special.logsumexp(logs))
        new = np.setdiff1d(new[logs > top - NEGLIGIBLE, None] + np.append(strides, -strides), seen)
        seen = np.append(seen, new)
    return float(total + len(mode) * math.log(step) + np.linalg.slogdet(root)[1])
