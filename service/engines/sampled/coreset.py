"""A few weighted rows that stand for the many rows in which an event was unlikely and did not occur.

Such a row's log likelihood is close to −v·exp(±δ), where v is its expected number of events at the mode and δ is the
change in its linear predictor. Their sum is smooth in the columns, so a cubature rule that matches the columns'
moments reproduces it. The rule is an unequal-probability sample, whose weights are calibrated to those moments by the
regression estimator of survey sampling.
"""

import math
from itertools import combinations_with_replacement

import numpy as np

from service.engines.sampled.families import RowDerivatives
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

# These are empirical, and set only the speed: the caller measures the error of the result.
_UNLIKELY = 0.05
"""The largest slope and curvature of a row in the likelihood's exponential tail."""
_HIGHEST_DEGREE, _ROWS_PER_MOMENT, _MOST_MOMENTS = 9, 4.5, 1300
_ROWS_PER_SQUARE = 95
"""Rows are chosen in proportion to the square of the number of columns."""
_REACH = 4
"""A row is chosen in proportion to its expected events at this many sds from the mode, in its worst direction."""
_LEAST_SAVING = 4
_ROWS_AT_ONCE = 2048


def coreset(at_mode: RowDerivatives, whitened: Floats, effort: int) -> tuple[Indices, Floats] | None:
    """Rows and their positive weights, or None if that would save little.

    `whitened` has the columns in units where the coefficients' posterior is about standard normal. `effort`
    multiplies the number of rows.
    """
    (slope, curvature), (rows, size) = at_mode, whitened.shape
    is_unlikely = np.maximum(abs(slope), curvature) < _UNLIKELY
    tail = np.flatnonzero(is_unlikely & (slope * np.sign(slope[is_unlikely]).sum() > 0))
    count = effort * _ROWS_PER_SQUARE * max(size, 2) ** 2
    most = min(count / _ROWS_PER_MOMENT, _MOST_MOMENTS)
    degree = max(each for each in range(_HIGHEST_DEGREE + 1) if math.comb(size + each, size) <= most)
    moments = math.comb(size + degree, size)
    if _LEAST_SAVING * (rows - len(tail) + count) > rows:
        return None
    spend(10 * CALL + rows * (20 + moments / 4) + moments**3)
    importance = _importance(whitened[tail], abs(slope[tail]))
    order = np.argsort(-importance)
    tail, importance = tail[order], importance[order]
    chances = _inclusion_chances(importance, count)
    tail, chances = tail[chances < 1], chances[chances < 1]
    chosen = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0))  # systematic sampling
    points, expected = whitened[tail], abs(slope[tail])
    totals = sum(
        _monomials(points[start : start + _ROWS_AT_ONCE], degree) @ expected[start : start + _ROWS_AT_ONCE]
        for start in range(0, len(tail), _ROWS_AT_ONCE)
    )
    parts = _monomials(points[chosen], degree) * (expected / chances)[chosen]
    weights = np.ones(rows)
    weights[tail] = 0
    weights[tail[chosen]] = _calibrated(parts, totals) / chances[chosen]
    return np.flatnonzero(weights > 0), weights[weights > 0]


def _importance(points: Floats, expected: Floats) -> Floats:
    """It favours the rows that matter most far from the mode, and those with leverage on the moments."""
    shares = expected / expected.sum()
    centred = points - shares @ points
    distances = (centred @ np.linalg.pinv((centred.T * shares) @ centred) * centred).sum(axis=1)
    # For normal columns, a row's leverage on the cubic polynomials is about this truncated exponential.
    leverages = shares * np.polyval([1 / 6, 1 / 2, 1, 1], distances / 2)
    reaches = np.exp(np.minimum(np.log(expected) + _REACH * np.linalg.norm(points, axis=1), 0))
    # An outlier that is negligible near the mode still cuts the posterior off where its coefficient changes sign.
    outliers = (distances + 1) ** 3
    return sum(each / each.sum() for each in (leverages, reaches)) + 0.3 * (shares + outliers / outliers.sum())


def _calibrated(parts: Floats, totals: Floats) -> Floats:
    """Multipliers near 1 and not negative, with which each row of `parts` sums to about its total."""
    is_kept = np.ones(parts.shape[1], dtype=bool)
    for ridge in np.geomspace(1e-13, 1, 27):
        kept = parts[:, is_kept]
        gram = kept @ kept.T
        gram += ridge * gram.trace() * np.eye(len(gram)) + 1e-300 * np.eye(len(gram))
        multipliers = is_kept * (1 + np.linalg.solve(gram, totals - kept.sum(axis=1)) @ parts)
        if multipliers.min(initial=0) >= 0:
            break
        if np.count_nonzero(multipliers < 0) < 0.05 * len(multipliers):  # with more, only the ridge is raised
            is_kept &= multipliers > 0
    return multipliers


def _inclusion_chances(importance: Floats, count: int) -> Floats:
    """Proportional to a falling importance, but at most 1, and with this sum."""
    factors = (count - np.arange(count)) / np.cumsum(importance[::-1])[::-1][:count]
    return np.minimum(importance * factors[np.argmax(importance[:count] * factors <= 1)], 1)


def _monomials(points: Floats, degree: int) -> Floats:
    """Shape (monomials, points). They are scaled so that their inner product is the series of exp(x·y)."""
    axes, found = points.T.copy(), {tuple[int, ...](): np.ones(len(points))}
    for power in range(1, degree + 1):
        for factors in combinations_with_replacement(range(len(axes)), power):
            found[factors] = found[factors[:-1]] * (axes[factors[-1]] / math.sqrt(factors.count(factors[-1])))
    return np.array(list(found.values()))
