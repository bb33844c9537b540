"""The generic sampler, on densities whose integrals are known."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from service.engines.sampled.sampler import sample


def integrate(log_density, starts):
    starts = np.atleast_2d(starts).astype(float)
    with np.errstate(all="ignore"):
        return sample(log_density, starts, np.ones(starts.shape[1]), 1e-3, 2.5e-3)


@pytest.mark.parametrize("size", [1, 3, 12, 30])
def test_correlated_log_gammas(rng, size):
    shapes, mixing = rng.uniform(2, 20, size), np.eye(size) + rng.normal(0, 0.2 / size**0.5, (size, size))

    def log_density(points):
        logs = points @ mixing
        return logs @ shapes - np.exp(logs).sum(axis=1)

    (value, error), points, weights = integrate(log_density, np.zeros(size))
    assert abs(value - special.gammaln(shapes).sum() + np.linalg.slogdet(mixing)[1]) < error <= 2.5e-3
    assert weights @ points @ mixing == approx(special.digamma(shapes), abs=0.01)


def test_separate_modes_of_different_widths():
    parts = [stats.multivariate_normal([0, 0], 1), stats.multivariate_normal([30, -5], [[0.01, 0.009], [0.009, 0.01]])]

    def log_density(points):
        return np.atleast_1d(np.logaddexp(parts[0].logpdf(points), np.log(3) + parts[1].logpdf(points)))

    (value, error), points, weights = integrate(log_density, [[1, 1], [30.1, -5], [-1, 0]])
    assert abs(value - np.log(4)) < error <= 1e-3
    assert weights @ (points[:, 0] > 15) == approx(0.75, abs=1e-3)


def test_a_curved_ridge_is_covered_and_repeatable():
    def log_density(points):
        return stats.norm.logpdf(points[:, 0]) + stats.norm.logpdf(points[:, 1], points[:, 0] ** 2 / 2)

    value, error = found = integrate(log_density, [1, 1]).log_integral
    assert abs(value) < error <= 2.5e-3
    assert integrate(log_density, [1, 1]).log_integral == found
