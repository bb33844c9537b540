"""A prior's marginal likelihood for a normal estimate, quick enough to sit inside another integral."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from flint import arb

from tests.reference import extended, priors
from tests.reference.charts import REAL, Point
from tests.reference.extended import to_long
from tests.reference.marginal import kept_pieces, log_mass
from tests.reference.quadrature import ConvergenceError, log_sum

FAMILIES = ("point", "uniform", "normal", "cauchy", "student_t", "logistic")
MOST_DF = 100  # beyond it, a mode may lie far from every anchor
Convolution = Callable[[arb, arb], arb]


def convolution(prior: dict) -> Convolution:
    """The log marginal likelihood, as a function of the estimate and its standard error."""
    if prior["type"] == "mixture":
        weights = [arb(each.get("weight", 1)) for each in prior["components"]]
        parts = [
            ((weight / sum(weights)).log(), convolution(each["prior"]))
            for weight, each in zip(weights, prior["components"], strict=True)
        ]
        return lambda estimate, se: log_sum(share + part(estimate, se) for share, part in parts)
    if not covers(prior):
        raise ConvergenceError(f"there is no quick convolution with {prior}")
    if prior["type"] == "point":
        return lambda estimate, se: _log_normal(estimate - prior["value"], se)
    family, pieces = priors.FAMILIES[prior["type"]](prior), kept_pieces(prior, REAL)
    kept = log_mass(family, REAL, pieces)

    def over_piece(estimate: arb, se: arb, low: float, high: float) -> arb:
        if prior["type"] == "uniform":
            return _log_normal_mass(estimate, se, low, high)
        if prior["type"] == "normal":
            variance = se * se + family.width * family.width
            mean = family.centre + (estimate - family.centre) * family.width * family.width / variance
            inside = _log_normal_mass(mean, se * family.width / variance.sqrt(), low, high)
            return _log_normal(estimate - family.centre, variance.sqrt()) + inside
        return _by_quadrature(prior, family, estimate.mid(), se.mid(), low, high)

    return lambda estimate, se: log_sum(over_piece(estimate, se, *piece) for piece in pieces) - kept


def covers(prior: dict) -> bool:
    if prior["type"] == "mixture":
        return all(covers(each["prior"]) for each in prior["components"])
    return prior["type"] in FAMILIES and prior.get("df", 1) <= MOST_DF


def _log_normal(offset: arb, sd: arb) -> arb:
    z = offset / sd
    return -(z * z + (2 * arb.pi()).log()) / 2 - sd.log()


def _log_normal_mass(mean: arb, sd: arb, low: float, high: float) -> arb:
    """Uses the scaled normal tail, whose log does not overflow however far out the interval lies."""
    a, b = (arb(end) if math.isinf(end) else (end - mean) / sd / arb(2).sqrt() for end in (low, high))
    if b.mid() < -1:
        a, b = -b, -a
    if not a.mid() > 1:
        upper, lower = (z.mid().sgn() if abs(z.mid()) > 100 else z.erf() for z in (b, a))
        return ((upper - lower) / 2).log()

    def log_tail(z: arb) -> arb:
        return ((z * z).hypgeom_u(0.5, 0.5) if z > 1000 else z.erfc() * (z * z).exp() * arb.pi().sqrt()).log() - z * z

    near = log_tail(a)
    fall = log_tail(b) - near if b.is_finite() else arb(-1000)
    return near - (4 * arb.pi()).log() / 2 + (0 if fall < -500 else (-fall.expm1()).log())


def _by_quadrature(prior: dict, family: priors.Family, estimate: arb, se: arb, low: float, high: float) -> arb:
    """Each interval is parametrised from the nearest possible mode, to avoid cancellation."""
    places = [estimate, family.centre]
    if prior["type"] == "logistic":
        pull = se * se / family.width
        places.append((estimate + (family.centre - estimate).max(-pull).min(pull)).mid())
    ends = [arb(end) for end in (low, high) if math.isfinite(end)]
    anchors = sorted([*ends, *(place for place in places if low < place < high)])
    halves = [(b - a) / 2 for a, b in pairwise(anchors)]
    before = [40 * se if math.isinf(low) else arb(0), *halves]
    after = [*halves, 40 * se if math.isinf(high) else arb(0)]
    stretches = [
        (family.log_density(Point(anchor)) + _log_normal(anchor - estimate, se), anchor, back, forth)
        for anchor, back, forth in zip(anchors, before, after, strict=True)
        if (back + forth).mid() > 0
    ]
    top = max(height.mid() for height, *_ in stretches)
    return log_sum(
        height + _around(prior, family, anchor, estimate, se, back, forth)
        for height, anchor, back, forth in stretches
        if height > top - 5000
    )


def _around(prior: dict, family: priors.Family, anchor: arb, estimate: arb, se: arb, back: arb, forth: arb) -> arb:
    gap, z = to_long((anchor - estimate) / se), to_long((anchor - family.centre) / family.width)
    ratio, df = to_long(se / family.width), extended.Long(prior.get("df", 1))
    side = 1 if z >= 0 else -1
    logistic = prior["type"] == "logistic"
    slope = to_long((anchor - estimate) / se + side * se / family.width) if logistic else gap

    def change(offset: np.ndarray) -> np.ndarray:
        step = offset * ratio
        if logistic:
            moved = side * (z + step)
            bend = 2 * (np.minimum(moved, 0) - np.log1p(np.exp(-abs(moved))) + np.log1p(np.exp(-abs(z))))
        else:
            bend = -(df + 1) / 2 * np.log1p(step * (step + 2 * z) / (df + z * z))
        return bend - offset * (slope + offset / 2)

    prior_width = (1 if logistic and abs(z) < 60 else np.inf if logistic else (np.sqrt(df) + abs(z)) / (df + 1)) / ratio
    low, high = -to_long(back / se), to_long(forth / se)
    knots = extended.rungs(min(1 / (1 + abs(slope)), prior_width), max(-low, high))
    return se.log() + extended.log_area(change, np.clip(knots, low, high))
