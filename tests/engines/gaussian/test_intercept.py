"""A tested intercept, against the dense covariance matrix of the observations."""

from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.engine import GaussianEngine
from service.engines.linear import Scales
from service.handlers.regression.space import TermsCandidate

INTERCEPT, SCALES = Term(()), Scales(0.5, 0.35, 1.0)


def engine_of(frame, fixed, random, values, intercept):
    return GaussianEngine(frame, fixed, random, values, 1e-3, 5e-3, intercept=intercept)


def log_factors(engine, masks, scales=SCALES):
    models = [TermsCandidate("", 1.0, (), mask) for mask in masks]
    return engine.log_marginals(models, TermsCandidate("", 1.0, (), 0), scales)


def dense_log_marginal(distances, kernels):
    """The covariance is σ²·(I + Σ g·kernel). Each log g is summed by the trapezoid rule."""
    logs = np.arange(-4.5, 22, 0.6)
    weights = stats.invgamma(0.5, scale=0.5).logpdf(np.exp(logs)) + logs + np.log(0.6)
    n, nodes = len(distances), np.array(list(product(range(len(logs)), repeat=len(kernels))), dtype=int)
    covariances = np.eye(n) + np.einsum("pk,kij->pij", np.exp(logs[nodes]), np.reshape(kernels, (-1, n, n)))
    squares = np.linalg.solve(covariances, distances) @ distances
    return special.logsumexp(weights[nodes].sum(1) - np.linalg.slogdet(covariances)[1] / 2 - n / 2 * np.log(squares))


@pytest.mark.parametrize(("n", "shift"), [(2, 1.0), (12, 0.0), (30, 0.6), (8, 300.0), (40_000, 0.02)])
def test_an_intercept_alone_is_a_one_sample_t_test(n, shift):
    values = 100 + 15 * (shift + np.random.default_rng(n).normal(size=n))
    t, scales = stats.ttest_1samp(values, 100).statistic, np.array([0.25, 0.5, 1.0])
    found = log_factors(engine_of(Frame(n, {}), [INTERCEPT], [], values, 100.0), [1], Scales(scales))

    def given(log_g, cauchy_scale):
        spread = 1 + n * np.exp(log_g) * cauchy_scale**2
        ratio = (1 + t * t / (n - 1)) / (1 + t * t / (n - 1) / spread)
        return ratio ** (n / 2) * np.exp(-log_g / 2 - np.exp(-log_g) / 2) / np.sqrt(2 * np.pi * spread)

    exact = [integrate.quad(given, -8, 60, (each,), points=[0, 12], epsabs=0)[0] for each in np.sqrt(2) * scales]
    assert found.value[0] == pytest.approx(np.log(exact), abs=1e-7)


@pytest.mark.parametrize("shift", [0.3, 6.0])
@pytest.mark.parametrize("design", ["factor and group", "covariates"])
def test_every_model_matches_the_dense_covariance(design, shift):
    rng, n = np.random.default_rng(3), 11
    arm, subject = np.arange(n) % 3 // 2, np.arange(n) // 3
    x, z = rng.normal(size=(2, n)) + np.arange(n) / 3
    values = 5 + shift + arm + rng.normal(size=4)[subject] + rng.normal(size=n)
    kernels, common = [np.full((n, n), 2 * 0.5**2)], []
    if design == "covariates":
        frame, random = Frame(n, {}, {"x": x, "z": z}), []
        fixed, masks = [INTERCEPT, Term(("x",)), Term(("z",)), Term(("x", "z"))], [1, 14, 15]
        columns = np.column_stack([x - x.mean(), z - z.mean(), (x - x.mean()) * (z - z.mean())])
        kernels.append(0.35**2 * columns @ np.linalg.solve(np.cov(columns.T, ddof=0), columns.T))
    else:
        frame = Frame(n, {"arm": Factor(arm, "ab"), "id": Factor(subject, "pqrs")})
        fixed, random, masks = [INTERCEPT, Term(("arm",))], [Term((), ("id",))], [1, 2, 3]
        kernels.append(0.5**2 * (np.equal.outer(arm, arm) - 0.5))
        common.append(np.equal.outer(subject, subject) * 1.0)
    null, *exact = (dense_log_marginal(values - 5, own + common) for own in ([], kernels[:1], kernels[1:], kernels))
    value, error = log_factors(engine_of(frame, fixed, random, values, 5.0), masks)
    assert np.all(abs(value[:, 0] - exact + null) <= error[:, 0] + 1e-5)


def test_submodels_that_are_sampled_together_match_those_sampled_alone():
    rng, n = np.random.default_rng(4), 60
    frame = Frame(n, {name: Factor(rng.integers(2, size=n), "01") for name in "abc"})
    fixed = [INTERCEPT, *(Term((name,)) for name in "abc"), Term(("a", "b"))]
    engine, masks = engine_of(frame, fixed, [], rng.normal(0.3, size=n), 0.0), [15, 30, 31]
    together = log_factors(engine, masks)
    engine.method = "sobol"
    alone = log_factors(engine, masks)
    assert np.all(abs(together.value - alone.value) <= together.error + alone.error)


def test_the_effect_is_the_distance_from_the_tested_value():
    values = np.random.default_rng(5).normal(130, 15, 5000)
    posterior = engine_of(Frame(5000, {}), [INTERCEPT], [], values, 100.0).posterior(1, SCALES)
    found = posterior.estimates(INTERCEPT, np.ones((1, 1)), [0.5])
    assert found.mean[0] == pytest.approx(values.mean() - 100, rel=1e-3)
    assert found.sd[0] == pytest.approx(stats.sem(values), rel=1e-2)
