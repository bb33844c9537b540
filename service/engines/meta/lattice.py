"""The trapezoid rule on a line or a plane, for several smooth integrands that decay in every direction.

For such integrands the rule converges exponentially (Trefethen and Weideman, 2014), so a peak needs only about one
node for each of its standard deviations. Nodes are added only beside those that matter, and a step is halved until
dropping every other node changes nothing. A node is stored as the complex number x + y·i, which NumPy can sort.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, log_sum_exp

LogIntegrands: TypeAlias = Callable[[Floats, Indices], LogValue]
"""Given the nodes and the indices of some integrands, their logs, of shape (integrands, nodes)."""

DEPTH = 18.0
"""A node matters if its integrand is within e^−18 of the largest."""
_FIRST_STEP, _FIRST_REACH = 0.5, 2.5
_TOLERANCE = 1e-3
"""For the rule with twice the step. The error of the rule itself is about its square, or less."""
_TRUNCATION_ERROR = 1e-5
_LARGEST_SHARE = 0.4
"""With more of the integral on one line of nodes, the step exceeds a peak's sd, and two rules agree only by chance."""
_LEAST_STEP = 2.0**-40
_MOST_NODES = 2**17
_FARTHEST = 32.0


class Rule(NamedTuple):
    """One integral, with the nodes that matter to it."""

    total: LogValue
    nodes: Floats
    log_terms: Floats
    """The log of the integrand at each node, times the size of a cell."""
    log_cell: float


def integrate_on_lattice(log_integrands: LogIntegrands, count: int, axes: tuple[bool, bool]) -> list[Rule]:
    """`axes` says which of x and y to integrate over. The other stays at 0."""
    steps, line = np.where(axes, _FIRST_STEP, 0.0), np.arange(-_FIRST_REACH, _FIRST_REACH + 0.1, _FIRST_STEP)
    nodes = np.unique(np.add.outer(line * axes[0], 1j * line * axes[1]))
    unfinished, rules = np.arange(count), {}
    logs = np.array(log_integrands(nodes, unfinished))
    while len(unfinished):
        spend(4 * CALL + logs.size)
        matters = logs[0] > logs[0].max(axis=1, keepdims=True) - DEPTH
        new = np.setdiff1d(_neighbours(nodes[matters.any(axis=0)], steps), nodes, assume_unique=True)
        is_too_many = len(nodes) + len(new) > _MOST_NODES
        if len(new) and not is_too_many:
            nodes, logs = np.append(nodes, new), np.concatenate([logs, log_integrands(new, unfinished)], axis=2)
            continue
        totals, is_coarse = _assess(nodes, LogValue(*logs), steps)
        is_rough, log_cell = is_coarse[0] | is_coarse[1], float(np.log(steps[steps > 0]).sum())
        goes_on = is_rough & (not is_too_many and steps[steps > 0].min(initial=1) > _LEAST_STEP)
        for at in np.flatnonzero(~goes_on).tolist():
            total = LogValue(totals.value[at] + log_cell, np.inf if is_rough[at] or is_too_many else totals.error[at])
            rules[int(unfinished[at])] = Rule(total, nodes[matters[at]], logs[0, at, matters[at]] + log_cell, log_cell)
        unfinished, logs, steps = unfinished[goes_on], logs[:, goes_on], steps / (1 + is_coarse.any(axis=1))
    return [rules[at] for at in range(count)]


def _neighbours(nodes: Floats, steps: Floats) -> Floats:
    moves = np.unique(np.add.outer(steps[0] * np.arange(-1, 2), 1j * steps[1] * np.arange(-1, 2)))
    found = np.unique(np.add.outer(nodes, moves))
    return found[abs(found) < _FARTHEST]


def _assess(nodes: Floats, logs: LogValue, steps: Floats) -> tuple[LogValue, Flags]:
    """Each integrand's log sum, and whether each axis needs a smaller step, with shape (2, integrands)."""
    total = log_sum_exp(logs.value, axis=1)
    shares = np.nan_to_num(np.exp(logs.value - total[:, None]))
    noise = np.where(shares > 0, shares * logs.error, 0).sum(axis=1)
    changes, is_narrow = np.zeros((3, len(total))), np.zeros((2, len(total)), dtype=bool)
    signs = np.ones((2, len(nodes)))
    for axis in np.flatnonzero(steps):
        places = np.round((nodes.real, nodes.imag)[axis] / steps[axis])
        signs[axis], lines = 1 - 2 * (places % 2), np.unique(places, return_inverse=True)[1]
        changes[axis] = abs(shares @ signs[axis])
        is_narrow[axis] = [np.bincount(lines, each).max() > _LARGEST_SHARE for each in shares]
    if steps.all():  # a diagonal ridge shows only between the black and the white squares of a chessboard
        changes[2] = abs(shares @ signs.prod(axis=0))
    exceeds = changes > _TOLERANCE + noise
    error = changes.max(axis=0) + noise + _TRUNCATION_ERROR * steps.any()
    is_coarse = is_narrow | exceeds[:2]
    is_coarse |= exceeds[2] & ~is_coarse.any(axis=0)
    return LogValue(total, np.where(total > -np.inf, error, np.inf)), is_coarse
