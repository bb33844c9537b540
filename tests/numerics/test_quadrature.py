import math

import mpmath
import numpy as np
import pytest
from pytest import approx

from service.numerics.noncentral_t import log_noncentral_t_density
from service.numerics.points import Landmark
from service.numerics.quadrature import integrate
from service.numerics.special import log_gamma_remainder

pytestmark = pytest.mark.usefixtures("log_scale")


def test_narrow_peaks_far_from_any_landmark_are_found(rng):
    peaks, width = rng.uniform(20, 50, (2, 300)) * [[-1], [1]], 10 ** rng.uniform(-4, 0, 300)

    def two_peaks(points, rows):
        first, second = (-0.5 * (points.minus(peak[rows]) / width[rows]) ** 2 for peak in peaks)
        return np.logaddexp(first, second - 3) + points.log_unit

    value, error = integrate(two_peaks, [Landmark(0.0, 10.0)], -np.inf, np.inf, 300).total
    assert value == approx(np.log(math.sqrt(2 * math.pi) * width * (1 + math.exp(-3))), abs=1e-9)
    assert (error < 1e-9).all()


def test_mass_beyond_the_range_of_doubles():
    def slow_tails(points, rows):  # 0.01·x^(−0.99) below 1, and 0.01·x^(−1.01) above
        log_x = points.log_distance(0.0)
        return math.log(0.01) + (points.log_unit - log_x) - 0.01 * abs(log_x)

    total = integrate(slow_tails, [Landmark(0.0, 0.0), Landmark(1.0, 1.0)], 0.0, np.inf).total
    assert total.value == approx(math.log(2), abs=1e-11)


def test_an_empty_range_is_an_exact_zero():
    total = integrate(lambda points, rows: points.log_unit, [Landmark(0.0, 1.0)], 1.0, np.array([1.0, 3.0]), 2).total
    assert (total.value.tolist(), total.error[0]) == ([-math.inf, approx(math.log(2))], 0)


@pytest.mark.parametrize("x", [0.005, 0.5, 3, 14.9, 15, 80.5, 1e9])
def test_log_gamma_remainder(x):
    with mpmath.workdps(40):
        expected = mpmath.loggamma(x) - x * mpmath.log(x) + x
    assert log_gamma_remainder(np.float64(x)) == approx(float(expected), abs=2e-14)


@pytest.mark.parametrize("df", [1, 2, 7, 39, 40, 400])
@pytest.mark.parametrize(("t", "noncentrality"), [(-2, 5), (0, 3), (0, 0.64), (2.5, 2), (30, 40), (8, -20), (1e6, 1)])
def test_noncentral_t_against_the_parabolic_cylinder_form(t, df, noncentrality):
    with mpmath.workdps(60):
        nu, spread = mpmath.mpf(df), df + mpmath.mpf(t) ** 2
        x = noncentrality * t / mpmath.sqrt(spread)
        integral = mpmath.gamma(nu + 1) * mpmath.exp(-x * x / 4) * mpmath.pcfd(-nu - 1, -x)
        constant = nu ** (nu / 2) / (mpmath.sqrt(mpmath.pi) * mpmath.gamma(nu / 2) * 2 ** ((nu - 1) / 2))
        density = constant * mpmath.exp(-nu * noncentrality**2 / (2 * spread)) * integral / spread ** ((nu + 1) / 2)
        expected = float(mpmath.log(density))
    found = log_noncentral_t_density(np.float64(t), np.float64(df), np.float64(noncentrality))
    assert found == approx(expected, rel=1e-14, abs=1e-13)
