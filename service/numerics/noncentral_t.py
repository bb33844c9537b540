"""The log density of the noncentral t distribution, for any degrees of freedom and any tail.

With s the sample sd over the true one, the density is ∫ s·φ(t·s − λ)·p(s) ds. Around its mode s₀,
which solves a quadratic, the integrand in u = log(s / s₀) falls as

    exp(−m·(e^u − 1 − u) − A·(e^u − 1)² / 2),    m = ν + 1,  A = (ν + t²)·s₀².
"""

import math

import numpy as np

from service.numerics.arrays import Floats, all_true
from service.numerics.budget import spend
from service.numerics.special import HALF_LOG_TWO_PI, log_gamma_remainder
from service.numerics.surface import Surface

_BLOCK = 256
_LARGE_T = 1e7
"""From this |t|, t·mode − noncentrality suffers cancellation, and an equivalent form is used."""
_LEAST_M_FOR_POLYNOMIAL = 12


def _skewed_rule() -> tuple[Floats, Floats]:
    """A trapezoid rule whose nodes spread exponentially to the left, where small df give a long tail.

    Its constants are empirical: tests/test_accuracy_sample.py holds them.
    """
    step = 0.26
    v = step * np.arange(-52, 29)
    stretch = np.exp(-v / 2 - 2.6)
    return v - 2 * (stretch - math.exp(-2.6)), step * (1 + stretch)


_NODES, _WEIGHTS = _skewed_rule()


def log_noncentral_t_density(t: Floats, df: Floats, noncentrality: Floats) -> Floats:
    # Avoids overflow. Beyond this, the density is negligible under any prior allowed.
    noncentrality = np.minimum(np.maximum(noncentrality, -1e100), 1e100)
    m, spread, product = df + 1, df + t * t, t * noncentrality
    root = abs(product) + np.sqrt(product * product + 4 * m * spread)
    mode = np.where(product > 0, root / (2 * spread), 2 * m / root)
    log_mode, excess = np.log(mode), mode - 1
    residual = t * mode - noncentrality
    if not all_true(abs(t) < _LARGE_T):  # the equation for the mode gives this form
        residual = np.where(abs(t) < _LARGE_T, residual, (m / mode - df * mode) / t)
    at_mode = log_mode + df * ((log_mode - excess) - 0.5 * excess * excess) - 0.5 * residual**2
    constant = math.log(2) - log_gamma_remainder(df / 2) - HALF_LOG_TWO_PI
    return constant + at_mode + _log_area_around_mode(m, spread * mode * mode)


def _log_area_around_mode(m: Floats, curvature: Floats) -> Floats:
    """The log of the area under the density's integrand, scaled to peak at 1.

    With A = `curvature`, log(area·√(m + A)) is a polynomial in 1 / m and m / (m + A), to 1e-13.
    """
    total = m + curvature
    is_small = m < _LEAST_M_FOR_POLYNOMIAL
    if all_true(is_small):
        return _by_rule(m + 0 * total, curvature) - 0.5 * np.log(total)
    area = _AREA(_LEAST_M_FOR_POLYNOMIAL / np.maximum(m, _LEAST_M_FOR_POLYNOMIAL), m / total)
    if not all_true(~is_small):
        few = np.broadcast_to(is_small, area.shape)
        area[few] = _by_rule(np.broadcast_to(m, area.shape)[few], curvature[few])
    return area - 0.5 * np.log(total)


def _by_rule(m: Floats, curvature: Floats) -> Floats:
    area = np.empty(np.shape(curvature))
    spend(area.size * len(_NODES))
    flat, m, curvature = area.reshape(-1), np.reshape(m, (-1, 1)), np.reshape(curvature, (-1, 1))
    for block in (slice(start, start + _BLOCK) for start in range(0, len(flat), _BLOCK)):
        u = _NODES / np.sqrt(m[block] + curvature[block])
        growth = np.expm1(u)
        u -= growth
        u *= m[block]
        growth *= growth
        growth *= curvature[block] / 2
        u -= growth
        flat[block] = np.einsum("ij,j->i", np.exp(u, out=u), _WEIGHTS)
    return np.log(area)


_AREA = Surface(
    lambda few, share: _by_rule(_LEAST_M_FOR_POLYNOMIAL / few, _LEAST_M_FOR_POLYNOMIAL / few * (1 / share - 1)), (8, 24)
)
