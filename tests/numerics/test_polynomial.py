import numpy as np
import pytest
from numpy.polynomial import chebyshev
from scipy import special

from service.numerics.polynomial import horner, power_series

NODES, GRID = chebyshev.chebpts1(30), np.linspace(-1, 1, 201)


def test_the_series_of_the_exponential_is_taylors():
    (coefficients,), (error,) = power_series(np.exp(chebyshev.chebpts1(14))[None], last=2)
    assert coefficients[:6] == pytest.approx(1 / special.factorial(np.arange(6)), abs=1e-10)
    assert horner(coefficients, GRID) == pytest.approx(np.exp(GRID), rel=0, abs=1e-13)
    assert error < 1e-11


@pytest.mark.parametrize("function", [lambda x: np.cos(25 * np.arccos(x)), lambda x: np.log1p(4 * x * x)])
def test_the_error_covers_both_truncation_and_cancellation(function):
    (coefficients,), (error,) = power_series(function(NODES)[None], last=3)
    assert abs(horner(coefficients, GRID) - function(GRID)).max() < 20 * error
