"""Interpolation at Chebyshev nodes. The Chebyshev series shows convergence, and the power series is quick to sum."""

from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats
from service.numerics.log_value import EPSILON


@cache
def _matrices(size: int) -> tuple[Floats, Floats]:
    """From values to Chebyshev coefficients, and from those to the coefficients of powers."""
    to_powers = [np.pad(chebyshev.cheb2poly(np.eye(n)[-1]), (0, size - n)) for n in range(1, size + 1)]
    return np.linalg.inv(chebyshev.chebvander(chebyshev.chebpts1(size), size - 1)), np.array(to_powers)


def power_series(values: Floats, last: int) -> tuple[Floats, Floats]:
    """The coefficients of 1, x, x², … through each row of values at `chebpts1`, and an estimate of its error.

    For a smooth function, that is the size of the `last` Chebyshev terms, plus the rounding of powers that cancel.
    """
    to_chebyshev, to_powers = _matrices(values.shape[1])
    # Unlike BLAS, einsum rounds a row identically in any batch.
    series = np.einsum("ij,kj->ik", np.subtract(values, values[:, :1], order="C"), to_chebyshev)
    coefficients = np.einsum("ik,kj->ij", series, to_powers)
    coefficients[:, 0] += values[:, 0]
    weights = EPSILON * abs(to_powers).sum(axis=1)
    weights[-last:] += 1
    return coefficients, np.einsum("ik,k->i", abs(series), weights)


def horner(coefficients: Floats, x: Floats) -> Floats:
    """Σ coefficients[k]·x^k. It works in place, which NumPy's `polyval` does not."""
    result = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        result += coefficient
        result *= x
    return result + coefficients[0]
