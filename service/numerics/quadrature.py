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
"""f + `log_unit`, at points of shape (panels, nodes), given each panel's integral as indices of shape (panels, 1)."""

_DEGREE = 32
# The rule includes its endpoints, so a peak at a panel's edge is sampled by both panels.
FRACTIONS = (1 - np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)) / 2
TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * FRACTIONS - 1, _DEGREE)).T
WEIGHTS = TO_COEFFICIENTS[:, ::2] @ (1 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2))
_TO_LAST_COEFFICIENTS = np.ascontiguousarray(TO_COEFFICIENTS[:, -3:])
_GAPS = np.diff(FRACTIONS)
_GAP_RATIOS = (_GAPS[1:] / _GAPS[:-1])[:, None]

_TOLERANCE = 2e-11
"""The largest error of one panel, relative to the whole integral."""
_MAP_ROUNDING_ERROR = 1e-12
_MAX_ROUNDS = 60
_MAX_PANELS = 4000
_MAX_SHARED_PANELS = 96
_LARGEST_SHARED_LOG = 1e9
"""Above this |log integral|, rounding noise could pass the convergence test."""
_PANELS_AT_ONCE = 1024
_COST_OF_A_NODE = 12
_FLOOR = -1e305
"""A finite stand-in for log 0, so that differences of logs are not NaN."""


class Quadrature(NamedTuple):
    """The log integrals, the final panels, and the log integrand at their nodes."""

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
    """Compute `count` integrals. `condition` is the integrand's condition number, as for `rounding_error`."""
    panels = lay_panels(landmarks, lower, upper, count)
    if not len(panels):
        return Quadrature(LogValue(np.full(count, -np.inf), np.zeros(count)), panels, np.empty((0, _DEGREE + 1)))
    return refine(log_integrand, panels, _evaluate(log_integrand, panels), count, condition)


def refine(log_integrand: LogIntegrand, panels: Panels, heights: Floats, count: int, condition: Floats) -> Quadrature:
    """Subdivide panels until they converge, starting from known values of the log integrand."""
    heights = np.maximum(heights, _FLOOR)
    areas, errors = _panel_integrals(heights)
    for remaining in range(_MAX_ROUNDS, -1, -1):
        rows = panels.rows
        total = _sum_by_row(areas, rows, count)
        rounding = rounding_error(total, condition)
        # The tolerance cannot be tighter than the integrand's own rounding error.
        excess = errors - (total + _log_allowance(rounding / 4))[rows]
        sizes = np.bincount(rows, minlength=count)
        unconverged = (excess > 0) & (sizes < _MAX_PANELS)[rows]
        if not remaining or not unconverged.any():
            break
        finer, kept = panels.select(unconverged).split(4), ~unconverged
        new_heights = _evaluate(log_integrand, finer)
        new_areas, new_errors = _panel_integrals(new_heights)
        panels, heights = panels.select(kept).joined(finer), np.concatenate([heights[kept], new_heights])
        areas, errors = np.concatenate([areas[kept], new_areas]), np.concatenate([errors[kept], new_errors])

    truncation = np.logaddexp(0, _sum_by_row(errors, rows, count) - total)
    # An unresolved peak can be narrower than its panel by a factor of up to |log integral|.
    truncation += np.where(truncation > 0.1, np.log1p(abs(total)), 0)
    underflows = total < _FLOOR / 1e5
    error = np.where(underflows, np.inf, truncation + rounding + _MAP_ROUNDING_ERROR)
    return Quadrature(LogValue(np.where(underflows, -np.inf, total), np.where(sizes > 0, error, 0)), panels, heights)


def integrate_together(
    log_integrands: Callable[[Points], Floats],
    landmarks: Sequence[Landmark],
    lower: Floats,
    upper: Floats,
    condition: Floats,
) -> LogValue:
    """Integrate similar integrands, stacked on axis 0, on common panels. NaN for those that need too many panels."""
    finer = panels = lay_panels(landmarks, lower, upper, 1)
    known: list[Floats] = []
    while True:
        points, log_jacobian = finer.points(FRACTIONS)
        heights = np.maximum(log_integrands(points) + log_jacobian, _FLOOR)
        spend(2 * CALL + _COST_OF_A_NODE / 4 * heights.size)
        areas, errors = measures = np.concatenate([*known, _panel_integrals(heights)], axis=2)
        total = log_sum_exp(areas, axis=1)
        rounding = rounding_error(total, condition)
        exceeds = errors > (total + _log_allowance(rounding / 4))[:, None]
        unconverged = exceeds.any(axis=0)
        if not unconverged.any() or len(panels) + 3 * unconverged.sum() > _MAX_SHARED_PANELS:
            break
        finer, known = panels.select(unconverged).split(4), [measures[:, :, ~unconverged]]
        panels = panels.select(~unconverged).joined(finer)
    truncation = np.logaddexp(0, log_sum_exp(errors, axis=1) - total)
    converged = ~exceeds.any(axis=1) & (abs(total) < _LARGEST_SHARED_LOG)
    return LogValue(np.where(converged, total, np.nan), truncation + rounding + _MAP_ROUNDING_ERROR)


def _log_allowance(rounding: Floats) -> Floats:
    """log(e^allowed − 1): the log of the largest relative error allowed in one panel."""
    allowed = _TOLERANCE + rounding
    return allowed + np.log(-np.expm1(-allowed))


def _evaluate(log_integrand: LogIntegrand, panels: Panels) -> Floats:
    heights = np.empty((len(panels), _DEGREE + 1))
    spend(2 * CALL + _COST_OF_A_NODE * heights.size)
    for start in range(0, len(panels), _PANELS_AT_ONCE):
        block = slice(start, start + _PANELS_AT_ONCE)
        points, log_jacobian = panels.select(block).points(FRACTIONS)
        heights[block] = log_integrand(points, panels.rows[block, None]) + log_jacobian
    return np.maximum(heights, _FLOOR, out=heights)


def _panel_integrals(heights: Floats) -> tuple[Floats, Floats]:
    """Each panel's log integral, and its log error, estimated from the last three Chebyshev coefficients."""
    # With nodes on axis 0, NumPy's inner loops run over the many panels.
    logs = np.ascontiguousarray(heights.reshape(-1, _DEGREE + 1).T)
    top = logs.max(axis=0)
    # Exponentials that underflow are slow.
    scaled = np.exp(np.maximum(heights - top.reshape(*heights.shape[:-1], 1), -700)).reshape(-1, _DEGREE + 1)
    areas = top + np.log(np.einsum("ij,j->i", scaled, WEIGHTS))
    errors = np.maximum(top, _bound_between_nodes(logs)) + np.log(abs(scaled @ _TO_LAST_COEFFICIENTS).sum(axis=1))
    return areas.reshape(heights.shape[:-1]), errors.reshape(heights.shape[:-1])


def _bound_between_nodes(logs: Floats) -> Floats:
    """An upper bound on a concave log integrand between nodes, from the secants on either side."""
    rises = logs[1:] - logs[:-1]
    from_left = logs[1:-1] + rises[:-1] * _GAP_RATIOS
    from_right = logs[1:-1] - rises[1:] / _GAP_RATIOS
    inner = np.minimum(from_left[:-1], from_right[1:]).max(axis=0)
    # An end gap has only one secant. It is ignored where the decay is far faster than quadratic.
    first = np.where(rises[2] > 10 * rises[1], from_right[0], _FLOOR)
    last = np.where(rises[-3] < 10 * rises[-2], from_left[-1], _FLOOR)
    return np.maximum(inner, np.maximum(first, last))


def _sum_by_row(logs: Floats, rows: Indices, count: int) -> Floats:
    top = np.full(count, _FLOOR)
    np.maximum.at(top, rows, logs)
    return top + np.log(np.bincount(rows, np.exp(logs - top[rows]), count))
