"""The marginal likelihood by a fixed Gauss–Legendre rule, with NaN for the rows where it is not accurate.

The rule covers the range where both the likelihood and the prior have mass. A result is accepted if the Legendre
coefficients have decayed, the nodes resolve every landmark and bend, and each omitted tail is negligible. A tail is
bounded by the likelihood's maximum there times the prior's mass there, which also excludes a second mode.
"""

import math
from typing import NamedTuple

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats, count_rows, take
from service.numerics.budget import CALL, spend
from service.numerics.coordinates import Coordinate, coordinate_for
from service.numerics.gauss import RELATIVE_ERROR, GaussRule
from service.numerics.log_value import LogValue, rounding_error
from service.priors.family import Family

_LOG_NEGLIGIBLE = math.log(1e-12)
_NODES_AT_ONCE = 2**15
_COST_OF_A_NODE = 9
# Above this |log integral|, rounding noise in the integrand would corrupt the convergence check.
_LARGEST_LOG = 1e6


class _Rule(NamedTuple):
    size: int
    widths: float
    """The range extends this many widths from the likelihood's mode."""
    depth: float
    """The range omits at most e^−depth of the prior's mass on each side."""


# Empirical, and held by tests/engines/univariate/test_quick.py. The first rule suffices for most rows with 10 or more
# observations, and the last is for counts of 0 or 1.
_RULES = (_Rule(60, 11.5, 42.0), _Rule(160, 45.0, 200.0), _Rule(320, 200.0, 100.0))


def log_joint_mass(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> LogValue:
    """log ∫ likelihood × untruncated prior density over an interval, with shape (rows,)."""
    problem = likelihood, family, lower, upper
    count = max(count_rows(*problem), 1)
    value = np.full(count, np.nan)
    if likelihood.is_unimodal:
        rows = np.arange(count)
        for attempt in _RULES:
            spend(CALL + _COST_OF_A_NODE * attempt.size * len(rows))
            value[rows] = _apply(attempt, len(rows), *(problem if len(rows) == count else take(problem, rows)))
            (rows,) = np.isnan(value).nonzero()
            if not len(rows):
                break
    return LogValue(value, RELATIVE_ERROR + rounding_error(value, likelihood.condition + family.condition))


def _apply(attempt: _Rule, count: int, likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> Floats:
    marks, zeros = likelihood.landmarks(), np.zeros(count)
    all_marks = marks + family.landmarks()
    coordinate, (peak, spread) = coordinate_for(all_marks, lower, upper), marks[0]
    ends = coordinate.of(lower), coordinate.of(upper)
    least, most = map(coordinate.of, family.reach(attempt.depth))
    least, most = np.fmax(least, ends[0]), np.fmin(most, ends[1])
    start, stop = coordinate.reach(peak, spread, attempt.widths, least, most)
    first, last = np.maximum(start, least) + zeros, np.minimum(stop, most) + zeros

    def feature(location: Floats, width: Floats) -> tuple[Floats, Floats]:
        """The nearest point of the range, and the scale on which the landmark makes the integrand vary there."""
        place, size = coordinate.landmark(location, width)
        inside = np.minimum(np.maximum(place, first), last)
        return inside, np.hypot(size, place - inside)

    features = [feature(location, width) for location, width in all_marks if isinstance(width, np.ndarray) or width]
    centre, finest = features[0]
    for place, size in features[1:]:
        centre, finest = np.where(size < finest, place, centre), np.minimum(size, finest)
    rule = GaussRule.over(first, last, centre, 2 * finest, attempt.size)

    total, is_accurate, at_ends, top = _integrate(rule, coordinate, likelihood, family)
    is_accurate &= (abs(total) < _LARGEST_LOG) & coordinate.fits
    # At a truncation point far from the mode, the log integrand can drop by about 30 across the range.
    is_accurate &= coordinate.keeps_digits(centre, np.minimum(finest, (last - first) / 30))
    for place, size in features:
        is_accurate &= rule.resolves(place, size)
    for bend in likelihood.bends():
        is_accurate &= np.isinf(bend.width) | rule.resolves(*feature(*bend))
    for side, (end, own_end, reached) in enumerate(zip((first, last), ends, (least, most), strict=True)):
        log_prior_beyond = np.where(end == own_end, -np.inf, np.where(end == reached, -attempt.depth, 0.0))
        allowed = total + _LOG_NEGLIGIBLE - log_prior_beyond
        is_falling = at_ends[side] < top - 1
        is_accurate &= ~is_falling | (at_ends[side] < allowed)
        if (is_unbounded := is_accurate & ~is_falling & (allowed < np.inf)).any():
            is_accurate &= ~is_unbounded | (likelihood.log_ceiling() < allowed)
    return np.where(is_accurate, total, np.nan)


def _integrate(
    rule: GaussRule, coordinate: Coordinate, likelihood: Likelihood, family: Family
) -> tuple[Floats, Flags, Floats, Floats]:
    """The log integrals, whether each converged, and the log likelihood at the end nodes and at its maximum."""
    count, step = len(rule.centre), _NODES_AT_ONCE // rule.size
    total, is_resolved, at_ends, top = (
        np.empty(count),
        np.empty(count, dtype=bool),
        np.empty((2, count)),
        np.empty(count),
    )
    for start in range(0, count, step):
        rows = slice(start, start + step)
        part = rule if count <= step else GaussRule(rule.size, *(column[rows] for column in rule[1:]))
        offsets, stretch = part.offsets()
        points = coordinate.points(part.centre[:, None], offsets)
        logs = likelihood.take((rows, None)).log_likelihood(points)
        at_ends[0, rows], at_ends[1, rows], top[rows] = logs[:, 0], logs[:, -1], logs.max(axis=1)
        total[rows], is_resolved[rows] = part.log_integral(
            logs + family.take((rows, None)).log_density(points), stretch
        )
    return total, is_resolved, at_ends, top
