"""Vectorised root finding and maximisation: where a smooth function crosses some levels, and where it is largest."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend

HUGE = 1e100
"""Stands for an infinite value, so that differences stay finite."""
_MAX_ROUNDS = 70
_MAX_EXTREMA = 16
_COST_OF_A_CROSSING = 5000
_FLAT = 1e-7
"""Differences in the function below this are ignored."""


class Crossing(NamedTuple):
    x: float
    level: int
    rises: bool


class Curve(NamedTuple):
    x: Floats
    y: Floats
    crossings: list[Crossing]
    """In order. Between two of them, the function stays on one side of every level."""

    def bands(self, levels: Sequence[float]) -> Indices:
        """How many of the levels it is above: before the first crossing, and after each."""
        first = sum(self.y[0] > level for level in levels)
        return np.cumsum([first, *(1 if crossing.rises else -1 for crossing in self.crossings)])


def explore(
    function: Callable[[Floats], Floats], grid: Floats, levels: Sequence[float], *, with_maximum: bool = False
) -> Curve:
    """Refine a grid, which must already bracket every local extremum of the function."""
    start = np.unique(grid)
    if len(start) > 1:
        # Add a point just inside each end, or an extremum there would be missed.
        start = np.unique([*start, *(start[[0, -1]] + 1e-3 * (start[[1, -2]] - start[[0, -1]]))])
        start = start[np.diff(start, prepend=-np.inf) > 1e-14 * abs(start)]
    x, y, cuts = start, function(start), np.array(levels)[:, None]
    most = 0
    for _ in range(_MAX_ROUNDS):
        bounded = np.clip(y, -HUGE, HUGE)
        wanted = _points_near_extrema(x, bounded, cuts, with_maximum)
        above, crossings = bounded > cuts, []
        changes = np.argwhere(above[:, 1:] != above[:, :-1]).tolist()
        spend(CALL + _COST_OF_A_CROSSING * len(changes) + 20 * len(x))
        for level, index in changes:
            left, right = x[index : index + 2].tolist()
            root, error = _interpolate_root(x, bounded - levels[level], index)
            crossings.append(Crossing(root, level, bool(above[level, index + 1])))
            cell = max(int(start.searchsorted(right)), 1)
            slope = abs(bounded[index + 1] - bounded[index]) / (right - left)
            if error > min(1e-7 * (start[cell] - start[cell - 1]), _FLAT / slope):
                wanted += [max(root - error, left), root, min(root + error, right), (left + right) / 2]
        most = most or 2 * (len(changes) + _MAX_EXTREMA)
        # If crossings keep multiplying, they are rounding noise, and more points would only find more.
        new = np.setdiff1d(wanted, x) if wanted and len(changes) <= most else ()
        if not len(new) and with_maximum:
            # A maximum's position is less well determined than its height, so finish with one parabolic step.
            with_maximum, top = False, int(bounded.argmax())
            vertex = _parabola(x, bounded, top - 1)[0] if 0 < top < len(x) - 1 else math.nan
            new = np.setdiff1d([vertex], x) if math.isfinite(vertex) else ()
        if not len(new):
            break
        order = np.argsort(np.concatenate([x, new]))
        x, y = np.concatenate([x, new])[order], np.concatenate([y, function(new)])[order]
    return Curve(x, y, sorted(crossings, key=lambda each: (each.x, each.level if each.rises else -each.level)))


def _interpolate_root(x: Floats, y: Floats, index: int) -> tuple[float, float]:
    """The root after `x[index]` by inverse interpolation, and an estimate of its error."""
    left, right = x[index : index + 2].tolist()
    near = [index, index + 1, *(other for other in (index - 1, index + 2) if 0 <= other < len(x))]
    estimates, heights = (x[near] - left).tolist(), y[near].tolist()
    steps = []
    for order in range(1, len(near)):  # Neville's scheme
        for at in range(len(near) - order):
            rise = heights[at + order] - heights[at]
            estimates[at] = (heights[at + order] * estimates[at] - heights[at] * estimates[at + 1]) / (rise or math.nan)
        steps.append(left + estimates[0])
    if len(steps) > 1 and left <= steps[-1] <= right and max(map(abs, heights)) < HUGE / 2:
        return steps[-1], abs(steps[-1] - steps[-2]) + abs(steps[-1] - steps[0]) * 1e-4
    return steps[0], (right - left) / 4


def _parabola(x: Floats, y: Floats, first: int) -> tuple[Floats, Floats]:
    """The vertex and the curvature of the parabola through three points."""
    left, middle, right = x[first : first + 3]
    before, after = np.diff(y[first : first + 3]) / [middle - left, right - middle]
    curvature = 2 * (after - before) / (right - left)
    return (left + middle) / 2 - before / curvature, curvature


def overshoot_of_extrema(
    extrema: Indices, rises: Floats, gaps: Floats, to_levels: Floats
) -> tuple[Floats, Floats, Flags]:
    """For each extremum: how far it may exceed its grid value, in which direction, and whether it may reach a level.

    Where the function is concave or convex, the secant on one side of a point bounds it on the other.
    """
    before, after = rises[extrema] / gaps[extrema], rises[extrema + 1] / gaps[extrema + 1]
    reach, side = np.maximum(abs(before) * gaps[extrema + 1], abs(after) * gaps[extrema]), np.sign(before - after)
    beyond = to_levels * side
    return reach, side, ((beyond >= 0) & (beyond < reach)).any(axis=0)


def _points_near_extrema(x: Floats, y: Floats, levels: Floats, with_maximum: bool) -> list[float]:
    """New points around each local extremum that could reach a level, or be the maximum."""
    rises, gaps = np.diff(y), np.diff(x)
    (extrema,) = (rises[:-1] * rises[1:] <= 0).nonzero()
    if not len(extrema):
        return []
    heights = y[extrema + 1]
    reach, side, matters = overshoot_of_extrema(extrema, rises, gaps, levels - heights)
    if with_maximum:
        matters |= (side > 0) & (heights + reach >= y.max())
    matters &= (reach > _FLAT) & (gaps[extrema] + gaps[extrema + 1] > 1e-13 * abs(x[extrema + 1]))
    points = []
    for extremum in extrema[matters][np.argsort(-reach[matters])][:_MAX_EXTREMA].tolist():
        left, middle, right = x[extremum : extremum + 3]
        vertex, curvature = _parabola(x, y, extremum)
        step = min(math.sqrt(_FLAT / abs(curvature)), (right - left) / 8)
        candidates = (vertex - step, vertex, vertex + step, (left + middle) / 2, (middle + right) / 2)
        points += [float(each) for each in candidates if left < each < right and abs(each - middle) > step / 1000]
    return points
