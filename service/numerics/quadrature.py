"""Adaptive Clenshaw–Curtis quadrature of exp(f), for many integrals at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.panels import Panels, lay_panels
from service.numerics.points import Landmark, Points

LogIntegrand: TypeAlias = Callable[[Points, Indices], Floats]
"""f at points with a line for each panel, given each line's row as a column. It includes `log_unit`."""

_DEGREE = 32
# The rule is closed, so a peak at a panel's edge is seen from both sides.
FRACTIONS = (1 - np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)) / 2
TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * FRACTIONS - 1, _DEGREE)).T
WEIGHTS = TO_COEFFICIENTS[:, ::2] @ (1 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2))
_TO_LAST_COEFFICIENTS = np.ascontiguousarray(TO_COEFFICIENTS[:, -3:])
_GAPS = np.diff(FRACTIONS)
_GAP_RATIOS = (_GAPS[1:] / _GAPS[:-1])[:, None]

_TOLERANCE = 2e-11
_ROUNDING_OF_THE_MAPS = 1e-12
_MAX_ROUNDS = 60
_MAX_PANELS = 4000
_MAX_SHARED_PANELS = 96
_LARGEST_SHARED_LOG = 1e9
"""Past this, rounding could pass for a resolved peak."""
_PANELS_AT_ONCE = 1024
_COST_OF_A_NODE = 12
_FLOOR = -1e305
"""Stands for the log of 0, so that differences of logs stay finite."""


class Quadrature(NamedTuple):
    """The integrals, with the panels that resolve them and the log integrand at those panels' nodes."""

    total: LogValue
    panels: Panels
    log_heights: Floats


def integrate(
    log_integrand: LogIntegrand,
    landmarks: Sequence[Landmark],
    lower: Floats,
    upper: Floats,
    count: int = 1,
    condition: Floats = 0.0,
) -> Quadrature:
    """Integrate `count` rows. `condition` is the integrand's, as for `rounding_error`."""
    panels = lay_panels(landmarks, lower, upper, count)
    if not len(panels):
        return Quadrature(LogValue(np.full(count, -np.inf), np.zeros(count)), panels, np.empty((0, _DEGREE + 1)))
    return refine(log_integrand, panels, _evaluate(log_integrand, panels), count, condition)


def refine(log_integrand: LogIntegrand, panels: Panels, heights: Floats, count: int, condition: Floats) -> Quadrature:
    """The same, from panels whose log heights are known."""
    heights = np.maximum(heights, _FLOOR)
    areas, errors = _measure(heights)
    for remaining in range(_MAX_ROUNDS, -1, -1):
        rows = panels.rows
        total = _sum_by_row(areas, rows, count)
        rounding = rounding_error(total, condition)
        # No refinement can beat the rounding of the integrand itself.
        excess = errors - (total + _log_allowance(rounding / 4))[rows]
        sizes = np.bincount(rows, minlength=count)
        rough = (excess > 0) & (sizes < _MAX_PANELS)[rows]
        if not remaining or not rough.any():
            break
        finer, kept = panels.select(rough).split(4), ~rough
        new_heights = _evaluate(log_integrand, finer)
        new_areas, new_errors = _measure(new_heights)
        panels, heights = panels.select(kept).joined(finer), np.concatenate([heights[kept], new_heights])
        areas, errors = np.concatenate([areas[kept], new_areas]), np.concatenate([errors[kept], new_errors])

    truncation = np.logaddexp(0, _sum_by_row(errors, rows, count) - total)
    # An unresolved spike can be narrower than its panel by a factor as large as the log itself.
    truncation += np.where(truncation > 0.1, np.log1p(abs(total)), 0)
    lost = total < _FLOOR / 1e5
    error = np.where(lost, np.inf, truncation + rounding + _ROUNDING_OF_THE_MAPS)
    return Quadrature(LogValue(np.where(lost, -np.inf, total), np.where(sizes > 0, error, 0)), panels, heights)


def integrate_together(
    log_integrands: Callable[[Points], Floats],
    landmarks: Sequence[Landmark],
    lower: Floats,
    upper: Floats,
    condition: Floats,
) -> LogValue:
    """Integrands that are much alike, along a first axis, on the same panels. NaN for those that need too many."""
    finer = panels = lay_panels(landmarks, lower, upper, 1)
    known: list[Floats] = []
    while True:
        points, log_stretch = finer.points(FRACTIONS)
        heights = np.maximum(log_integrands(points) + log_stretch, _FLOOR)
        spend(2 * CALL + _COST_OF_A_NODE / 4 * heights.size)
        areas, errors = measures = np.concatenate([*known, _measure(heights)], axis=2)
        total = log_sum_exp(areas, axis=1)
        rounding = rounding_error(total, condition)
        is_rough = errors > (total + _log_allowance(rounding / 4))[:, None]
        rough = is_rough.any(axis=0)
        if not rough.any() or len(panels) + 3 * rough.sum() > _MAX_SHARED_PANELS:
            break
        finer, known = panels.select(rough).split(4), [measures[:, :, ~rough]]
        panels = panels.select(~rough).joined(finer)
    truncation = np.logaddexp(0, log_sum_exp(errors, axis=1) - total)
    is_sound = ~is_rough.any(axis=1) & (abs(total) < _LARGEST_SHARED_LOG)
    return LogValue(np.where(is_sound, total, np.nan), truncation + rounding + _ROUNDING_OF_THE_MAPS)


def _log_allowance(rounding: Floats) -> Floats:
    """log(e^allowed − 1): the largest log share of the total that one panel's error may have."""
    allowed = _TOLERANCE + rounding
    return allowed + np.log(-np.expm1(-allowed))


def _evaluate(log_integrand: LogIntegrand, panels: Panels) -> Floats:
    heights = np.empty((len(panels), _DEGREE + 1))
    spend(2 * CALL + _COST_OF_A_NODE * heights.size)
    for start in range(0, len(panels), _PANELS_AT_ONCE):
        block = slice(start, start + _PANELS_AT_ONCE)
        points, log_stretch = panels.select(block).points(FRACTIONS)
        heights[block] = log_integrand(points, panels.rows[block, None]) + log_stretch
    return np.maximum(heights, _FLOOR, out=heights)


def _measure(heights: Floats) -> tuple[Floats, Floats]:
    """The log of each panel's area, and of its error."""
    # With the nodes first, each step below runs over long lines.
    logs = np.ascontiguousarray(heights.reshape(-1, _DEGREE + 1).T)
    top = logs.max(axis=0)
    # Exponentials that underflow are slow.
    scaled = np.exp(np.maximum(heights - top.reshape(*heights.shape[:-1], 1), -700)).reshape(-1, _DEGREE + 1)
    areas = top + np.log(np.einsum("ij,j->i", scaled, WEIGHTS))
    errors = np.maximum(top, _hidden_peak(logs)) + np.log(abs(scaled @ _TO_LAST_COEFFICIENTS).sum(axis=1))
    return areas.reshape(heights.shape[:-1]), errors.reshape(heights.shape[:-1])


def _hidden_peak(logs: Floats) -> Floats:
    """How high a peak between two nodes could be. Where it is concave, the secants on either side bound it."""
    rises = logs[1:] - logs[:-1]
    from_left = logs[1:-1] + rises[:-1] * _GAP_RATIOS
    from_right = logs[1:-1] - rises[1:] / _GAP_RATIOS
    inner = np.minimum(from_left[:-1], from_right[1:]).max(axis=0)
    # The outer gaps have one secant each. It bounds nothing where the fall is far faster than a parabola's.
    first = np.where(rises[2] > 10 * rises[1], from_right[0], _FLOOR)
    last = np.where(rises[-3] < 10 * rises[-2], from_left[-1], _FLOOR)
    return np.maximum(inner, np.maximum(first, last))


def _sum_by_row(logs: Floats, rows: Indices, count: int) -> Floats:
    top = np.full(count, _FLOOR)
    np.maximum.at(top, rows, logs)
    return top + np.log(np.bincount(rows, np.exp(logs - top[rows]), count))
