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
_FIRST_STEPS = (0.25, 0.5)
_TOLERANCE = 1e-3
"""For the rule with twice the step. The error of the rule itself is about its square, or less."""
_FREQUENCIES = (0.5, 0.4)
"""In cycles per step. The integrand's Fourier transform at 1/2 is the error of the rule with twice the step. It can
vanish by symmetry, so a second frequency is checked."""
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


def integrate_on_lattice(
    log_integrands: LogIntegrands, count: int, axes: tuple[bool, bool], reach: float
) -> list[Rule]:
    """`axes` says which of x and y to integrate over. The other stays at 0. Modes are sought over |x| ≤ `reach`."""
    steps, unfinished, rules = np.where(axes, _FIRST_STEPS, 0.0), np.arange(count), {}
    half = round(reach / _FIRST_STEPS[0])
    line, across = np.unique(steps[0] * np.arange(-half, half + 1)), np.unique(steps[1] * np.arange(-4, 5))
    nodes = np.append(line, np.add.outer(line[abs(line) <= 2], 1j * across[across != 0]))
    logs = np.array(log_integrands(nodes, unfinished))
    modes = _Modes(line, logs[0, :, : len(line)])
    while len(unfinished):
        spend(4 * CALL + logs.size)
        least = logs[0].max(axis=1) - DEPTH
        matters = logs[0] > least[:, None]
        wanted = _around(nodes[matters.any(axis=0)], steps)
        new = np.setdiff1d(np.append(wanted[abs(wanted) < _FARTHEST], _around(modes.nodes, steps)), nodes)
        is_too_many = len(nodes) + len(new) > _MOST_NODES
        if len(new) and not is_too_many:
            nodes, logs = np.append(nodes, new), np.concatenate([logs, log_integrands(new, unfinished)], axis=2)
            continue
        if not is_too_many and modes.climb(nodes, logs[0], steps):
            continue
        totals, is_coarse = _assess(nodes, LogValue(*logs), steps)
        is_coarse |= is_too_many or modes.are_unresolved(least)
        is_rough, log_cell = is_coarse[0] | is_coarse[1], float(np.log(steps[steps > 0]).sum())
        goes_on = is_rough & (not is_too_many and steps[steps > 0].min(initial=1) > _LEAST_STEP)
        for at in np.flatnonzero(~goes_on).tolist():
            total = LogValue(totals.value[at] + log_cell, np.inf if is_rough[at] else totals.error[at])
            rules[int(unfinished[at])] = Rule(total, nodes[matters[at]], logs[0, at, matters[at]] + log_cell, log_cell)
        modes.keep(goes_on)
        unfinished, logs, steps = unfinished[goes_on], logs[:, goes_on], steps / (1 + is_coarse.any(axis=1))
    return [rules[at] for at in range(count)]


def _around(nodes: Floats, steps: Floats) -> Floats:
    """Each node with its neighbours. Shape (nodes, 3, 3)."""
    return np.add.outer(nodes, np.add.outer(steps[0] * np.arange(-1, 2), 1j * steps[1] * np.arange(-1, 2)))


class _Modes:
    """The local maxima of integrands that have several along the x axis, as when a prior conflicts with the data.

    A narrow mode can lie between nodes that seem negligible, so each is followed until its height is known.
    """

    def __init__(self, line: Floats, logs: Floats) -> None:
        padded = np.pad(logs, ((0, 0), (1, 1)), constant_values=-np.inf)
        is_mode = (logs > padded[:, :-2]) & (logs >= padded[:, 2:])
        owners, places = np.nonzero(is_mode & (is_mode.sum(axis=1, keepdims=True) > 1))
        self._owners: Indices = owners
        self.nodes, self._logs = line[places] + 0j, np.empty((0, 3, 3))

    def climb(self, nodes: Floats, logs: Floats, steps: Floats) -> bool:
        """Moves each to its highest neighbour, and says whether any moved."""
        order, around = np.argsort(nodes), _around(self.nodes, steps)
        self._logs = logs[self._owners[:, None, None], order[nodes[order].searchsorted(around)]]
        best = self._logs.reshape(-1, 9).argmax(axis=1)
        rises = self._logs.max(axis=(1, 2)) > self._logs[:, 1, 1]
        self.nodes = np.where(rises, around.reshape(-1, 9)[np.arange(len(best)), best], self.nodes)
        return bool(rises.any())

    def are_unresolved(self, least: Floats) -> Flags:
        """For each axis and integrand, whether a mode below `least` may exceed it between nodes.

        Where the log is concave, it rises on one side of a node by no more than it falls on the other.
        """
        heights, found = self._logs[:, 1, 1], np.zeros((2, len(least)), dtype=bool)
        gaps = least[self._owners] - heights
        falls = heights - np.array([self._logs[:, :, 1].min(axis=1), self._logs[:, 1].min(axis=1)])
        axes, modes = np.nonzero((gaps >= 0) & (2 * falls > gaps))
        found[axes, self._owners[modes]] = True
        return found

    def keep(self, integrands: Flags) -> None:
        kept = integrands[self._owners]
        self.nodes, self._owners = self.nodes[kept], np.flatnonzero(integrands).searchsorted(self._owners[kept])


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
        changes[axis] = abs(shares @ np.exp(2j * np.pi * np.outer(places, _FREQUENCIES))).max(axis=1)
        is_narrow[axis] = [np.bincount(lines, each).max() > _LARGEST_SHARE for each in shares]
    if steps.all():  # a diagonal ridge shows only between the black and the white squares of a chessboard
        changes[2] = abs(shares @ signs.prod(axis=0))
    exceeds = changes > _TOLERANCE + noise
    error = 2 * changes.max(axis=0) + noise + _TRUNCATION_ERROR * steps.any()
    is_coarse = is_narrow | exceeds[:2]
    is_coarse |= exceeds[2] & ~is_coarse.any(axis=0)
    return LogValue(total, np.where(total > -np.inf, error, np.inf)), is_coarse
