"""The modes of a log density and its curvature there, by Newton's method with finite differences."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from service.numerics.arrays import Floats, Indices

LogDensity: TypeAlias = Callable[[Floats], Floats]
"""Maps points of shape (points, parameters) to their log densities, which may be −inf. Parameters are unbounded."""

_MOST_STEPS, _MOST_MODES = 40, 24
_DIFFERENCE = 0.1
"""The step of a finite difference, in conditional sds."""
_LEAST_CURVATURE = 0.02
"""In units of the conditional precisions. It keeps a step along a flat ridge finite."""
_STEP_LENGTHS = np.append(2.0 ** np.arange(2, -10, -1), 0)
_NEGLIGIBLE = 18
"""A start whose log density is this far below the highest mode's is taken to lead to no mass."""


class Mode(NamedTuple):
    point: Floats
    log_density: float
    root: Floats
    """A square root of the inverse curvature. It comes from the symmetric root of the correlation matrix, so that
    each column stays as near to its own parameter's axis as it can."""

    def distance_to(self, point: Floats) -> float:
        return float(np.linalg.norm(np.linalg.solve(self.root, point - self.point)))


@cache
def _stencil(size: int) -> tuple[Floats, Indices, Indices]:
    """The centre, then a step up along each axis and each pair of axes, then those steps down. Also the pairs."""
    axes, (first, second) = np.eye(size), np.triu_indices(size, 1)
    steps = np.vstack([axes, axes[first] + axes[second]])
    return np.vstack([np.zeros(size), steps, -steps]), first, second


def _derivatives(log_density: LogDensity, point: Floats, steps: Floats) -> tuple[float, Floats, Floats]:
    """The value, the gradient and the negative Hessian, with each parameter in units of its step."""
    offsets, first, second = _stencil(len(point))
    logs = log_density(point + offsets * steps)
    above, below = (logs[1:] - logs[0]).reshape(2, -1)
    bends = -(above + below)
    own, joint = bends[: len(point)], bends[len(point) :]
    curvature = np.diag(own)
    curvature[first, second] = curvature[second, first] = (joint - own[first] - own[second]) / 2
    return float(logs[0]), (above - below)[: len(point)] / 2, curvature


def climb(log_density: LogDensity, start: Floats, widths: Floats, most_steps: int = _MOST_STEPS) -> Mode:
    """`widths` are rough conditional sds. With no steps, this gives the curvature at `start`."""
    point = start
    for step in range(most_steps + 1):
        height, gradient, curvature = _derivatives(log_density, point, _DIFFERENCE * widths)
        units = np.sqrt(np.maximum(abs(curvature.diagonal()), _DIFFERENCE**2 / 16))
        values, vectors = np.linalg.eigh(curvature / units / units[:, None])
        inverse_root = vectors / np.sqrt(np.maximum(abs(values), _LEAST_CURVATURE)) @ vectors.T
        widths, newton = widths * _DIFFERENCE / units, inverse_root @ (gradient / units)
        root = widths[:, None] * inverse_root
        if step == most_steps or newton @ newton < 0.02:
            break
        candidates = point + _STEP_LENGTHS[:, None] * (root @ newton)
        best = log_density(candidates).argmax()
        if not _STEP_LENGTHS[best]:
            break
        point = candidates[best]
    return Mode(point, height, root)


def find_modes(log_density: LogDensity, starts: Floats, widths: Floats) -> list[Mode]:
    """The distinct modes that the starts lead to. Where there may be several, each needs a start near it."""
    if len(starts) == 1:
        return [climb(log_density, starts[0], widths)]
    logs, found = log_density(starts), list[Mode]()
    for at in np.argsort(-logs, kind="stable"):
        if len(found) == _MOST_MODES or any(logs[at] < each.log_density - _NEGLIGIBLE for each in found):
            break
        if all(each.distance_to(starts[at]) > 1.5 for each in found):
            mode = climb(log_density, starts[at], widths)
            found += [mode] * all(each.distance_to(mode.point) > 1 for each in found)
    return found
