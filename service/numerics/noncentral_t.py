"""The log density of the noncentral t distribution, for any degrees of freedom and any tail.

With s the sample sd over the true one, the density is ∫ s·φ(t·s − λ)·p(s) ds. Around its mode s₀,
which solves a quadratic, the integrand in u = log(s / s₀) falls as

    exp(−m·(e^u − 1 − u) − A·(e^u − 1)² / 2),    m = ν + 1,  A = (ν + t²)·s₀².
"""

import math
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats, all_true
from service.numerics.budget import spend
from service.numerics.log_value import EPSILON
from service.numerics.polynomial import power_series
from service.numerics.special import HALF_LOG_TWO_PI, log_gamma_remainder
from service.numerics.surface import Surface

_BLOCK = 256
_LARGE_T = 1e7
"""From this |t|, t·mode − noncentrality suffers cancellation, and an equivalent form is used."""
_LEAST_M_FOR_POLYNOMIAL = 12
_TERMS, _TABLE_ERROR = 24, 4e-12
"""The length of a table's power series, and the error that it may leave in a log density."""
_CHEBYSHEV_NODES = chebyshev.chebpts1(_TERMS)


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


def log_noncentral_t_table(t: Floats, df: Floats, root_n: Floats, delta: Floats) -> Floats:
    """The log density of each t at each noncentrality λ = δ·√n, with shape (rows, δ's, t's).

    `t` and `root_n` have shape (rows, t's), `df` has (rows, 1), and `delta` has (rows, δ's).

    The density is the central one times exp(−λ²/2)·M(λ·r), where r = t / √(ν + t²) and M is the moment generating
    function of χ with ν + 1 degrees of freedom. Powers of λ·r separate into those of δ and of √n·r. So once log M is
    fitted by a polynomial, the table is a matrix product. A row whose polynomial is not accurate is computed directly.
    """
    # M is read from the density at the row's largest t, where the noncentrality δ·slope gives the same λ·r.
    largest = np.maximum(abs(t).max(axis=1, keepdims=True), 1e-30)
    log_spread = np.log1p(t * t / df) - np.log1p(largest * largest / df)
    slope = root_n * t / largest * np.exp(-log_spread / 2)
    most_delta, most_slope = (np.maximum(abs(each).max(axis=1, keepdims=True), 1e-30) for each in (delta, slope))
    nodes = most_delta * most_slope * _CHEBYSHEV_NODES
    coefficients, error = power_series(log_noncentral_t_density(largest, df, nodes) + nodes * nodes / 2, last=2)
    left, right = _powers(delta / most_delta), _powers(slope / most_slope)
    right *= coefficients.T[:, :, None]
    right[0] -= (df + 1) / 2 * log_spread
    right[2] -= (most_delta * root_n) ** 2 / 2
    # With the t's outermost in memory, a sum or maximum over them is quick. Each row has its own matrices, so it is
    # rounded identically in any batch.
    table = np.empty((t.shape[1], *delta.shape)).transpose(1, 2, 0)
    np.matmul(left.transpose(1, 2, 0), right.transpose(1, 0, 2), out=table)

    magnitude = abs(coefficients).sum(axis=1) + abs(right[2]).max(axis=1)
    error += 4 * EPSILON * magnitude
    if len(rows := (~(error < _TABLE_ERROR)).nonzero()[0]):
        noncentrality = delta[rows, :, None] * root_n[rows, None]
        table[rows] = log_noncentral_t_density(t[rows, None], df[rows, None], noncentrality)
    return table


def _powers(x: Floats) -> Floats:
    """Powers 0, 1, 2, … along a new first axis."""
    powers = np.empty((_TERMS, *x.shape))
    powers[0] = 1
    for lower, higher in pairwise(powers):
        np.multiply(lower, x, out=higher)
    return powers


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
