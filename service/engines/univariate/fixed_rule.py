"""The marginal likelihood by one fixed rule, for the ordinary rows. The rest are left as NaN.

The rule covers the range that the likelihood and the prior both reach. A result stands only if the rule resolved the
integrand, its nodes are close enough for every landmark and bend, and what lies beyond the range is provably
negligible: at most the likelihood's largest value out there, times the prior's mass out there. That also rules out a
second mode.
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
# Past this, rounding in the integrand is noise that the rule's own check cannot tell from detail.
_LARGEST_LOG = 1e6


class _Attempt(NamedTuple):
    size: int
    widths: float
    """How far the likelihood is followed from its peak."""
    depth: float
    """The prior is followed until e^−depth of its mass is left."""


# Empirical: the first settles most rows with 10 or more observations, and the last is for counts of 0 or 1.
# tests/engines/univariate/test_quick.py holds that.
_ATTEMPTS = (_Attempt(60, 11.5, 42.0), _Attempt(160, 45.0, 200.0), _Attempt(320, 200.0, 100.0))


def log_joint_mass(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> LogValue:
    """The likelihood times the prior's uncut density, over an interval. There is at least one row."""
    everything = likelihood, family, lower, upper
    count = max(count_rows(*everything), 1)
    value = np.full(count, np.nan)
    if likelihood.has_one_peak:
        rows = np.arange(count)
        for attempt in _ATTEMPTS:
            spend(CALL + _COST_OF_A_NODE * attempt.size * len(rows))
            value[rows] = _by_rule(attempt, len(rows), *(everything if len(rows) == count else take(everything, rows)))
            (rows,) = np.isnan(value).nonzero()
            if not len(rows):
                break
    return LogValue(value, RELATIVE_ERROR + rounding_error(value, likelihood.condition + family.condition))


def _by_rule(
    attempt: _Attempt, count: int, likelihood: Likelihood, family: Family, lower: Floats, upper: Floats
) -> Floats:
    marks, zeros = likelihood.landmarks(), np.zeros(count)
    everywhere = marks + family.landmarks()
    coordinate, (peak, spread) = coordinate_for(everywhere, lower, upper), marks[0]
    ends = coordinate.of(lower), coordinate.of(upper)
    least, most = map(coordinate.of, family.reach(attempt.depth))
    least, most = np.fmax(least, ends[0]), np.fmin(most, ends[1])
    start, stop = coordinate.reach(peak, spread, attempt.widths, least, most)
    first, last = np.maximum(start, least) + zeros, np.minimum(stop, most) + zeros

    def feature(location: Floats, width: Floats) -> tuple[Floats, Floats]:
        """As it shows within the range."""
        place, size = coordinate.landmark(location, width)
        inside = np.minimum(np.maximum(place, first), last)
        return inside, np.hypot(size, place - inside)

    features = [feature(location, width) for location, width in everywhere if isinstance(width, np.ndarray) or width]
    centre, finest = features[0]
    for place, size in features[1:]:
        centre, finest = np.where(size < finest, place, centre), np.minimum(size, finest)
    rule = GaussRule.over(first, last, centre, 2 * finest, attempt.size)

    total, is_good, at_ends, top = _integrate(rule, coordinate, likelihood, family)
    is_good &= (abs(total) < _LARGEST_LOG) & coordinate.fits
    # At a cut far from the peak, the integrand falls by dozens of factors of e within the range.
    is_good &= coordinate.keeps_digits(centre, np.minimum(finest, (last - first) / 30))
    for place, size in features:
        is_good &= rule.resolves(place, size)
    for bend in likelihood.bends():
        is_good &= np.isinf(bend.width) | rule.resolves(*feature(*bend))
    for side, (end, own_end, reached) in enumerate(zip((first, last), ends, (least, most), strict=True)):
        log_prior_beyond = np.where(end == own_end, -np.inf, np.where(end == reached, -attempt.depth, 0.0))
        allowed = total + _LOG_NEGLIGIBLE - log_prior_beyond
        is_falling = at_ends[side] < top - 1
        is_good &= ~is_falling | (at_ends[side] < allowed)
        if (unsure := is_good & ~is_falling & (allowed < np.inf)).any():
            is_good &= ~unsure | (likelihood.log_ceiling() < allowed)
    return np.where(is_good, total, np.nan)


def _integrate(
    rule: GaussRule, coordinate: Coordinate, likelihood: Likelihood, family: Family
) -> tuple[Floats, Flags, Floats, Floats]:
    """The log integrals and whether they are resolved; and the log likelihood at both ends, and at its highest."""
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
