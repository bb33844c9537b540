"""The log density of the noncentral t distribution, for any degrees of freedom and any tail.

With s the sample sd over the true one, the density is ∫ s·φ(t·s − λ)·p(s) ds. Around its mode s₀,
which solves a quadratic, the integrand in u = log(s / s₀) falls as

    exp(−m·(e^u − 1 − u) − A·(e^u − 1)² / 2),    m = ν + 1,  A = (ν + t²)·s₀².
"""

import math

import numpy as np

from service.numerics.arrays import Floats, holds_everywhere
from service.numerics.budget import spend
from service.numerics.special import HALF_LOG_TWO_PI, log_gamma_remainder
from service.numerics.surface import Surface

_BLOCK = 256
_LARGE_T = 1e7
"""From here, t·mode − noncentrality loses its digits, and another form of it is used."""
_FEWEST_FOR_SURFACE = 12


def _skewed_rule() -> tuple[Floats, Floats]:
    """A trapezoid rule stretched to the left, where few degrees of freedom leave a long tail."""
    step = 0.26
    v = step * np.arange(-52, 29)
    stretch = np.exp(-v / 2 - 2.6)
    return v - 2 * (stretch - math.exp(-2.6)), step * (1 + stretch)


_NODES, _WEIGHTS = _skewed_rule()


def log_noncentral_t_density(t: Floats, df: Floats, noncentrality: Floats) -> Floats:
    # Beyond this the density is too small to matter to any prior within the limits.
    noncentrality = np.minimum(np.maximum(noncentrality, -1e100), 1e100)
    m, spread, product = df + 1, df + t * t, t * noncentrality
    root = abs(product) + np.sqrt(product * product + 4 * m * spread)
    mode = np.where(product > 0, root / (2 * spread), 2 * m / root)
    log_mode, excess = np.log(mode), mode - 1
    miss = t * mode - noncentrality
    if not holds_everywhere(abs(t) < _LARGE_T):  # the difference cancels, but at the mode it equals this
        miss = np.where(abs(t) < _LARGE_T, miss, (m / mode - df * mode) / t)
    at_mode = log_mode + df * ((log_mode - excess) - 0.5 * excess * excess) - 0.5 * miss**2
    constant = math.log(2) - log_gamma_remainder(df / 2) - HALF_LOG_TWO_PI
    return constant + at_mode + _log_area_around_mode(m, spread * mode * mode)


def _log_area_around_mode(m: Floats, curvature: Floats) -> Floats:
    """In the peak's widths, it is a smooth function of 1 / m and m / (m + A), which a polynomial holds to 1e-13."""
    total = m + curvature
    has_few = m < _FEWEST_FOR_SURFACE
    if holds_everywhere(has_few):
        return _by_rule(m + 0 * total, curvature) - 0.5 * np.log(total)
    area = _AREA(_FEWEST_FOR_SURFACE / np.maximum(m, _FEWEST_FOR_SURFACE), m / total)
    if not holds_everywhere(~has_few):
        few = np.broadcast_to(has_few, area.shape)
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
    lambda few, share: _by_rule(_FEWEST_FOR_SURFACE / few, _FEWEST_FOR_SURFACE / few * (1 / share - 1)), (8, 24)
)
