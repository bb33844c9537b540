"""The probability that independent gamma variables, and so the components of a Dirichlet, satisfy a partial order.

Let G_S(x) be the probability that the members of a set S are in order and all below x. It factorises over the connected
components of S. For a connected set, G_S′ = Σ fᵢ·G_(S − i), summed over its maximal elements i.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
import scipy  # its `optimize` is slow to import, and loads on first use

from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.special import deviance, log_gamma_remainder

_MOST_SETS = 1100
"""A limit on the subsets in the recursion, which bounds its time and memory."""
_STEP = 0.03
"""The grid step in v for one variable. Empirical: tests/handlers/test_multinomial.py holds it."""
# Here x is below 1e-14, where every density is a power of x.
_LEFT_END = -16.0

Members: TypeAlias = frozenset[int]


class TangledOrderError(Exception):
    """The recursion would visit more than `_MOST_SETS` subsets."""


class GammaOrder:
    def __init__(self, less: Flags) -> None:
        """`less[i, j]` is true if i < j in the transitive closure of the order."""
        self._less = less
        # The recursion branches at each maximal element, so reverse the order if it has fewer minimal ones.
        self._is_mirrored = bool((~less.any(axis=1)).sum() > (~less.any(axis=0)).sum())
        self._above = [frozenset(line.nonzero()[0].tolist()) for line in (less.T if self._is_mirrored else less)]
        self._linked = [frozenset(line.nonzero()[0].tolist()) for line in less | less.T]
        self._steps: dict[Members, list[tuple[int, list[Members]]]] = {}
        self._whole = self._plan(frozenset(range(len(less))))

    def _plan(self, members: Members) -> list[Members]:
        """The connected components of a set. Their recursions are added to `_steps`, in order of dependency."""
        parts = []
        while members:
            part, grown = frozenset[int](), frozenset([min(members)])
            while grown != part:
                part, grown = grown, members & grown.union(*(self._linked[at] for at in grown - part))
            parts.append(part)
            members -= part
            if part not in self._steps:
                tops = [at for at in sorted(part) if not self._above[at] & part]
                self._steps[part] = [(top, self._plan(part - {top})) for top in tops]
                if len(self._steps) > _MOST_SETS:
                    raise TangledOrderError
        return parts

    def log_even_chance(self) -> float:
        """The log probability when all shapes are equal: the fraction of permutations that satisfy the order."""
        chances: dict[Members, float] = {}
        for members, terms in self._steps.items():
            chances[members] = sum(math.prod(map(chances.__getitem__, rest)) for _, rest in terms) / len(members)
        return sum(math.log(chances[part]) for part in self._whole)

    def log_chance(self, shapes: Floats) -> LogValue:
        step = _STEP / math.sqrt(max(map(len, self._whole)))
        windows = self._windows(shapes)
        fine, coarse = (self._on_grid(shapes, windows, each) for each in (step, 2 * step))
        # Richardson extrapolation, since the error is O(step⁴).
        return LogValue(
            min(fine + (fine - coarse) / 15, 0.0),
            abs(fine - coarse) / 4 + 1e-10 + len(shapes) * rounding_error(fine, shapes.max() ** 0.5),
        )

    def _windows(self, shapes: Floats) -> list[list[float]]:
        """Intervals of v to integrate over. Given the order, each √x is near the root of the isotonic fit to the
        shapes.
        """
        lower, upper = (self._less & ~(self._less @ self._less)).nonzero()
        differences = (np.eye(len(shapes))[upper] - np.eye(len(shapes))[lower]).T
        fitted = shapes + differences @ scipy.optimize.nnls(differences, -shapes, maxiter=100 * len(lower))[0]
        # In reverse, the tail near 0 is integrated last and is not a pure power, so the grid must cover it.
        left_end = _LEFT_END / (min(shapes.min(), 1.0) if self._is_mirrored else 1.0)
        reach, windows = 6 + math.sqrt(len(shapes)) / 2, list[list[float]]()
        for root in np.sqrt(np.sort(np.maximum(fitted, 0))).tolist():
            if windows and root - reach < windows[-1][1] + 1:
                windows[-1][1] = root + reach
            else:
                windows.append([root - reach if root > reach + 3 else left_end, root + reach])
        return windows

    def _on_grid(self, shapes: Floats, windows: Sequence[Sequence[float]], step: float) -> float:
        """The grid is uniform in v, where √x = asinh(e^v / 2). This stabilises the variance of every gamma density."""
        pieces = [start + step * np.arange(math.ceil((stop - start) / step)) for start, stop in windows]
        if self._is_mirrored:
            pieces = [piece[::-1] for piece in pieces[::-1]]
        v, cuts = np.concatenate(pieces), np.cumsum([len(piece) for piece in pieces[:-1]], dtype=int)
        spend(sum(CALL + len(v) * (8 + 2 * len(terms)) for terms in self._steps.values()))
        root = np.arcsinh(np.exp(np.minimum(v, 30)) / 2) + np.maximum(v - 30, 0)
        log_jacobian = np.log(2 * step * np.tanh(root) / root)

        @cache
        def log_density(at: int) -> Floats:
            shape = shapes[at]
            fall = deviance(shape, root**2 - shape, 2 * np.log(root / math.sqrt(shape)))
            return log_jacobian - fall - log_gamma_remainder(shape)

        below: dict[Members, Floats] = {}
        for members, terms in self._steps.items():
            logs = np.logaddexp.reduce([log_density(top) + sum(below[part] for part in rest) for top, rest in terms])
            below[members] = np.logaddexp.accumulate(
                np.concatenate([_log_cells(each) for each in np.split(logs, cuts)])
            )
        return float(sum(below[part][-1] for part in self._whole))


def _log_cells(logs: Floats) -> Floats:
    """The log integral up to the first node, and then over each cell of unit length.

    The log integrand is taken as linear in a cell and integrated exactly, with a first-order correction for curvature.
    """
    differences = np.diff(logs)
    second_differences = np.diff(differences)
    second_differences = np.concatenate(
        [second_differences[:1], (second_differences[1:] + second_differences[:-1]) / 2, second_differences[-1:]]
    )
    size = np.maximum(abs(differences), 1e-300)
    # E[t·(1 − t)] on a cell, under the density proportional to the exponential of that line.
    mean_parabola = np.where(size < 0.01, 1 / 6, (size / np.tanh(size / 2) - 2) / size**2)
    cells = (
        np.maximum(logs[1:], logs[:-1])
        + np.log(-np.expm1(-size) / size)
        - np.clip(second_differences * mean_parabola / 2, -0.1, 0.1)
    )
    return np.concatenate([[logs[0] - np.log(max(differences[0], 1e-5))], cells])
