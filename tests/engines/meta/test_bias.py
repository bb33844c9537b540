"""The models of publication bias, against sums over grids that follow their definitions."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pytest
from scipy import special, stats

from service.engines.meta.bias import BIAS_MODELS, BiasModels
from service.engines.meta.review import Review
from service.engines.meta.spline_likelihood import SplineLikelihood
from service.engines.univariate.marginal import log_marginal
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue, log_sum
from service.numerics.points import Points
from service.priors.distribution import Atom, Density, Distribution
from service.priors.family import Family
from service.priors.location_scale import Normal, StudentT, Uniform
from service.priors.positive import InverseGamma

ESTIMATES, ERRORS = np.array([0.45, 0.31, -0.05, 0.62, 0.18, 0.27]), np.array([0.2, 0.15, 0.12, 0.3, 0.1, 0.25])
CUTS = [(2, [0.05]), (2, [0.1, 0.05]), (1, [0.05]), (1, [0.05, 0.025]), (1, [0.5, 0.05]), (1, [0.5, 0.05, 0.025])]
LOG_WEIGHTS = np.log(2 * np.array(list(BIAS_MODELS.values())))


@pytest.fixture(autouse=True)
def _quiet() -> Iterator[None]:
    with np.errstate(all="ignore"):
        yield


def point(value: float) -> Distribution:
    return Distribution((Atom(floats(value)),))


def density(family: Family, lower: float = -np.inf, upper: float = np.inf) -> Distribution:
    return Distribution((Density(family, ((floats(lower), floats(upper)),)),))


def cauchy(scale: Floats, lower: float = -np.inf) -> Distribution:
    return density(StudentT(floats(0), floats(scale), floats(1)), lower)


INVERSE_GAMMA = density(InverseGamma(floats(1), floats(0.15)), 0)


def gauss(count: int, lower: float = 0, upper: float = 1) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return lower + (upper - lower) * (nodes + 1) / 2, weights * (upper - lower) / 2


def likelihoods(means: Floats, taus: Floats) -> Floats:
    """Shape (models, points), for means of shape (points, studies). A unit is 2."""
    sds, found = np.hypot(ERRORS, taus[:, None]), []
    normal = stats.norm.pdf(ESTIMATES, means, sds).prod(axis=1)
    roots, weights = gauss(10)
    for sides, cuts in CUTS:
        # Ordered uniforms, from the least. The squares put more nodes near 0.
        at = np.array(list(product(range(len(roots)), repeat=len(cuts))))
        chances = np.cumprod(np.column_stack([np.ones(len(at)), roots[at] ** 2]), axis=1)[:, ::-1]
        volumes = (2 * roots * weights)[at].prod(axis=1) * chances[:, 1:].prod(axis=1) * special.factorial(len(cuts))
        limits = stats.norm.isf(np.array(cuts) / sides)[:, None, None] * ERRORS
        below = stats.norm.cdf(limits, means, sds) - (sides == 2) * stats.norm.cdf(-limits, means, sds)
        shares = np.diff(below, axis=0, prepend=0, append=1)
        p = sides * stats.norm.sf((abs(ESTIMATES) if sides == 2 else ESTIMATES) / ERRORS)
        own = chances[:, (p[:, None] <= cuts).sum(axis=1)].prod(axis=1)
        found.append(normal * ((volumes * own) @ (1 / np.tensordot(chances, shares, 1).prod(axis=2))))
    angles, weights = gauss(150)
    for power, scale in ((1, 1), (2, 2.5)):
        added = scale * np.tan(np.pi / 2 * angles)[:, None, None] * ERRORS**power
        found.append(weights @ stats.norm.pdf(ESTIMATES, means + added, sds).prod(axis=2))
    return np.array(found)


def over(effects: Floats, taus: Floats) -> Floats:
    """Shape (models, effects, taus)."""
    mu, tau = (each.ravel() for each in np.meshgrid(effects, taus, indexing="ij"))
    return likelihoods(mu[:, None] + 0 * ERRORS, tau).reshape(-1, len(effects), len(taus))


def models(side: int = 1) -> BiasModels:
    return BiasModels(Review(side * ESTIMATES, ERRORS), side, 2)


def averaged(found: LogValue) -> LogValue:
    return log_sum(LogValue(found.value[:, 0] + LOG_WEIGHTS[:, None], found.error[:, 0]))


def assert_covers(found: LogValue, exact: Floats) -> None:
    assert (abs(found.value.ravel() - np.log(exact).ravel()) <= found.error.ravel()).all()
    assert (averaged(found).error <= 5e-3).all()


@pytest.fixture(scope="module")
def grid() -> tuple[Floats, Floats, Floats]:
    """Values of μ, their quadrature weights, and each model's likelihood under the inverse gamma prior on τ."""
    z, logs = np.linspace(-5, 5, 51), np.linspace(-5, 3, 25)
    taus = np.exp(logs)
    weights = stats.invgamma.pdf(taus, 1, scale=0.15) * taus * (logs[1] - logs[0])
    return 0.1 + 0.15 * np.sinh(z), 0.03 * np.cosh(z), over(0.1 + 0.15 * np.sinh(z), taus) @ weights


def test_points() -> None:
    assert_covers(models().log_marginals(point(0.1), point(0.2)), over(floats([0.1]), floats([0.2])))


@pytest.mark.parametrize("scale", [0.3, 3])
def test_random_effects(grid: tuple[Floats, Floats, Floats], scale: float) -> None:
    effects, weights, values = grid
    exact = values @ (weights * stats.cauchy.pdf(effects, 0, scale))
    assert_covers(models().log_marginals(cauchy(scale), INVERSE_GAMMA), exact)


def test_a_curve_over_scales(grid: tuple[Floats, Floats, Floats]) -> None:
    (effects, weights, values), scales = grid, np.geomspace(0.2, 5, 12)
    exact = values @ (weights * stats.cauchy.pdf(effects, 0, scales[:, None])).T
    assert_covers(models().log_marginals(cauchy(scales), INVERSE_GAMMA), exact)


def test_a_mixture_of_a_point_a_half_and_a_narrow_prior() -> None:
    prior = Distribution.mixture([point(0), cauchy(0.5, 0), density(Normal(floats(0.3), floats(0.01)))], [1, 2, 1])
    (half, widths), (narrow, weights) = gauss(40, 0, 2), gauss(20, 0.24, 0.36)
    masses = [[1], 4 * widths * stats.cauchy.pdf(half, 0, 0.5), weights * stats.norm.pdf(narrow, 0.3, 0.01)]
    taus, shares = gauss(6, 0, 0.2)
    exact = over(np.concatenate([[0], half, narrow]), taus) @ (shares / 0.2) @ np.concatenate(masses) / 4
    assert_covers(models().log_marginals(prior, density(Uniform(floats(0), floats(0.2)), 0, 0.2)), exact)


def test_with_and_without_a_moderator() -> None:
    column, (slopes, weights) = np.array([0.3, -0.2, -0.4, 0.5, -0.1, -0.1]), gauss(60, -4, 4)
    values = likelihoods(0.1 + np.append(slopes, 0)[:, None] * column, np.full(61, 0.05))
    review = Review(ESTIMATES, ERRORS, [column[:, None]], [1, 0])
    found = BiasModels(review, 1, 2).log_marginals(point(0.1), point(0.05))
    for at, exact in enumerate([values[:, :-1] @ (weights * stats.norm.pdf(slopes)), values[:, -1]]):
        assert_covers(LogValue(found.value[:, [at]], found.error[:, [at]]), exact)


def test_a_moderator_among_very_unequal_errors() -> None:
    """As τ shifts weight among the studies, the coefficient's mode moves by hundreds of its sds.

    Given τ and b, PET is a normal linear model, and the coefficient integrates out in closed form.
    """
    errors, column = np.tile(np.geomspace(3e-4, 3, 10), 50), np.tile(np.cos(2.0 * np.arange(10)), 50) / 2
    estimates = 0.3 * column + 0.003 * np.tile([1, 0, -1, 0, 0, 0, 0, 0, 0, 0], 50) + 8 * errors
    estimates += errors * np.random.default_rng(1).normal(size=500)
    found = BiasModels(Review(estimates, errors, [column[:, None]], [1]), 1, 1).log_marginals(point(0), INVERSE_GAMMA)
    taus, slopes = np.geomspace(1e-3, 0.1, 300), np.linspace(7.4, 8.6, 100)
    weights, residuals = 1 / (errors**2 + taus[:, None] ** 2), estimates[:, None] - errors[:, None] * slopes
    information = 1 + weights @ column[:, None] ** 2
    squares = weights @ residuals**2 - (weights * column @ residuals) ** 2 / information
    logs = (np.log(weights / (2 * np.pi)).sum(axis=1, keepdims=True) - np.log(information) - squares) / 2
    logs += (stats.invgamma.logpdf(taus, 1, scale=0.15) + np.log(taus))[:, None] + stats.halfcauchy.logpdf(slopes)
    exact = special.logsumexp(logs) + np.log(np.log(taus[1] / taus[0]) * (slopes[1] - slopes[0]))
    assert abs(found.value[6, 0, 0] - exact) <= found.error[6, 0, 0] <= 5e-3


def test_the_likelihood_and_the_draws(grid: tuple[Floats, Floats, Floats]) -> None:
    (effects, weights, values), bias = grid, models()
    exact = np.exp(LOG_WEIGHTS) @ values
    posterior = exact * weights * stats.cauchy.pdf(effects, 0, 0.7)
    posterior /= posterior.sum()
    logs = bias.likelihood(cauchy(0.7), INVERSE_GAMMA).log_likelihood(Points.at(effects))
    assert posterior @ abs(logs - np.log(exact)) < 0.01
    draws = bias.draws(cauchy(0.7), INVERSE_GAMMA)
    assert special.softmax(draws.log_weights) @ draws.effect == pytest.approx(posterior @ effects, abs=2e-3)


def test_the_mirror_image_is_the_same() -> None:
    found, mirrored = (models(side).log_marginals(cauchy(0.7), INVERSE_GAMMA).value for side in (1, -1))
    assert found == pytest.approx(mirrored, abs=1e-7)


@pytest.mark.parametrize("count", [2, 500])
@pytest.mark.parametrize("effect", [0.0, -6.0])
def test_significant_studies_far_in_the_tail(count: int, effect: float) -> None:
    """With equal errors and all studies significant, the integral of (ω + (1 − ω)·tail)^−count has a closed form."""
    estimates, errors = np.linspace(0.2, 0.4, count), np.full(count, 0.1)
    found = BiasModels(Review(estimates, errors), 1, 1).log_marginals(point(effect), point(0))
    log_tail = stats.norm.logsf(stats.norm.isf(0.05) * 0.1, effect, 0.1)
    log_factor = (1 - count) * log_tail + np.log(np.expm1((count - 1) * log_tail) / np.expm1(log_tail) / (count - 1))
    exact = stats.norm.logpdf(estimates, effect, 0.1).sum() + log_factor
    assert abs(found.value[2, 0, 0] - exact) <= found.error[2, 0, 0]
    assert averaged(found).error <= 5e-3


@pytest.mark.parametrize(("mean", "lower"), [(0.05, -np.inf), (0.05, 0), (-0.5, 0), (30, -np.inf)])
def test_a_normal_likelihood_is_recovered_from_its_posterior(mean: float, lower: float) -> None:
    """The likelihood and the untruncated prior both have sd 0.1, so the last case is a conflict of 200 sds."""
    prior, centre, sd = density(Normal(floats(0), floats(0.1)), lower), mean / 2, 0.1 / 2**0.5
    posterior = stats.truncnorm((lower - centre) / sd, np.inf, centre, sd)
    log_total = (
        stats.norm.logpdf(mean, 0, 2 * sd) + stats.norm.logsf(lower, centre, sd) - stats.norm.logsf(lower, 0, 0.1)
    )
    values = posterior.ppf(stats.qmc.Halton(1, seed=1).random(8192)[:, 0])
    fitted = SplineLikelihood.fitted(values, np.full(8192, log_total - np.log(8192)), prior)
    at = posterior.ppf([0.02, 0.2, 0.5, 0.8, 0.98])
    assert fitted.log_likelihood(Points.at(at)) == pytest.approx(stats.norm.logpdf(at, mean, 0.1), abs=0.01)
    assert log_marginal(fitted, prior).value == pytest.approx(log_total, abs=1e-3)
