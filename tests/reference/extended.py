"""Inner integrals in long double, for which Arb is too slow.

Callers take each integrand's height at an anchor in Arb, and pass only its change from there.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from flint import arb

from tests.reference.quadrature import NEGLIGIBLE_LOG, ConvergenceError, legendre_rule

Long = np.longdouble
NOISE = 2e-17  # what such an integral is good to, when its terms are of everyday size
AVAILABLE = np.finfo(Long).eps < 2e-19
COARSE, FINE = 14, 18


def to_long(value: arb) -> Long:
    if not AVAILABLE:
        raise ConvergenceError("this platform's long double is too short")
    mantissa, exponent = map(int, value.mid().man_exp())
    surplus = max(0, mantissa.bit_length() - 64)
    size = np.ldexp(Long(np.uint64(abs(mantissa) >> surplus)), max(-20_000, min(exponent + surplus, 16_000)))
    return -size if mantissa < 0 else size


def to_arb(value: Long) -> arb:
    fraction, exponent = np.frexp(value)
    high = float(fraction)
    return (arb(high) + float(fraction - high)) * arb(2) ** int(exponent)


def log_area(f: Callable[[np.ndarray], np.ndarray], knots: np.ndarray, tolerance: float = NOISE) -> arb:
    """The log of the integral of exp(f) between the outer knots. The knots must be dense around every mode."""
    knots = np.unique(knots)
    heights = f(knots)
    top = heights.max()
    bounds = np.maximum(heights[:-1], heights[1:]) + np.log(np.diff(knots))
    floor = (np.minimum(heights[:-1], heights[1:]) + np.log(np.diff(knots))).max()
    counts = bounds > floor - NEGLIGIBLE_LOG
    low, high = knots[:-1][counts], knots[1:][counts]
    nodes, weights = _rules()
    total = Long(0)
    for _ in range(60):
        middle, half = (low + high) / 2, (high - low) / 2
        terms = np.exp(f(middle[:, None] + half[:, None] * nodes) - top) * weights
        coarse, fine = half * terms[:, :COARSE].sum(axis=1), half * terms[:, COARSE:].sum(axis=1)
        settled = abs(coarse - fine) <= tolerance * (total + fine.sum())
        total += fine[settled].sum()
        if settled.all() and 0 < total < np.inf:
            return to_arb(top) + to_arb(total).log()
        low, middle, high = low[~settled], middle[~settled], high[~settled]
        low, high = np.concatenate([low, middle]), np.concatenate([middle, high])
        if len(low) > 2000:
            break
    raise ConvergenceError("the two rules of an inner integral disagree")


def rungs(width: Long, reach: Long) -> np.ndarray:
    """Offsets on both sides of 0, starting at `width` and doubling until they pass `reach`."""
    doublings = max(0, int(np.log2(reach) - np.log2(width))) + 2
    steps = np.ldexp(Long(width), np.arange(doublings))
    return np.concatenate([-steps, [0], steps])


@cache
def _rules() -> tuple[np.ndarray, np.ndarray]:
    pairs = zip(legendre_rule(COARSE), legendre_rule(FINE), strict=True)
    nodes, weights = (np.array([to_long(each) for each in coarse + fine]) for coarse, fine in pairs)
    return nodes, weights
