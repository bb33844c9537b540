"""Each closed form and fixed rule is compared with adaptive quadrature, which shares no nodes with it."""

import numpy as np
import pytest

from schemas.analyses.evidence import EvidenceRequest
from schemas.wire.loading import load
from service.dispatch import resolve
from service.engines.univariate import fixed_rule
from service.engines.univariate.likelihoods.binomial import Binomial
from service.engines.univariate.likelihoods.correlation import Correlation
from service.engines.univariate.likelihoods.estimate import EstimateLikelihood
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.poisson import Poisson
from service.engines.univariate.likelihoods.t_statistic import TStatistic
from service.engines.univariate.likelihoods.two_proportions import TwoProportions
from service.engines.univariate.marginal import log_marginal_of_part
from service.numerics.points import Points
from service.priors.bounded import Beta, Cosine, Logit
from service.priors.distribution import Density
from service.priors.location_scale import Logistic, Normal, StudentT
from service.priors.positive import Gamma, InverseGamma

pytestmark = pytest.mark.usefixtures("log_scale")
ROWS = 300
INF = np.inf


def spread(rng, least, most):
    return np.exp(rng.uniform(np.log(least), np.log(most), ROWS))


def signed(rng, least, most):
    return spread(rng, least, most) * rng.choice([-1, 1], ROWS)


def t_statistics(rng):
    n = np.ceil(spread(rng, 1.5, 1e5))
    return TStatistic(signed(rng, 0.05, 40), n - 1, n)


def estimates(rng):
    return EstimateLikelihood(signed(rng, 0.01, 10), 0.0, spread(rng, 0.01, 3))


def heavy_estimates(rng):
    """Beside a heavy-tailed prior that they conflict with, these make two modes."""
    return EstimateLikelihood(signed(rng, 0.01, 30), 0.0, spread(rng, 0.01, 3), spread(rng, 1, 300))


def counts(rng):
    trials = np.ceil(spread(rng, 1, 1e6))
    return np.floor(np.minimum(spread(rng, 0.3, 1e4), trials * rng.random(ROWS) * 1.1).clip(0, trials)), trials


def binomials(rng):
    successes, trials = counts(rng)
    return Binomial(successes, trials - successes)


def poissons(rng):
    return Poisson(np.floor(spread(rng, 0.3, 1e3)), spread(rng, 0.1, 100))


def on_rates(rng):
    family, cut = Gamma(10 ** rng.uniform(-1, 2), 10 ** rng.uniform(-1, 1), negative=False), rng.uniform(0.5, 5)
    for intervals in (((0.0, cut),), ((cut, INF),), ((0.0, cut), (2 * cut, INF))):
        yield Density(family, intervals)


def ab_tests(rng):
    first, second = (Arm.of(*(column[:30] for column in counts(rng))) for _ in range(2))
    return TwoProportions(first, second, rng.normal(0, 3, 30), spread(rng, 0.3, 10)[:30])


def correlations(rng):
    return Correlation(np.tanh(signed(rng, 0.01, 3)), 0.0, np.ceil(spread(rng, 2.5, 1e5)), is_raw=False)


def on_the_line(rng):
    location, scale, cut = rng.normal(), 10 ** rng.uniform(-2, 1), abs(rng.normal(0, 0.5))
    cauchy = StudentT(np.float64(0), scale, np.float64(1))
    for family in (cauchy, Normal(location, scale), Logistic(location, scale), StudentT(location, scale / 10, 3.0)):
        yield from (Density(family, (ends,)) for ends in ((-INF, INF), (0.0, INF), (-cut, cut)))
    yield Density(Gamma(10 ** rng.uniform(-0.5, 2), 1 / scale, negative=False), ((0.0, INF),))
    yield Density(Gamma(2.0, 1 / scale, negative=True), ((-INF, -cut),))
    yield Density(InverseGamma(10 ** rng.uniform(0, 1.5), scale), ((0.0, INF),))


def on_probabilities(rng):
    center, scale, shapes = rng.uniform(0.02, 0.98), 10 ** rng.uniform(-1.5, 0.5), 10 ** rng.uniform(-0.5, 2.5, 2)
    for family in (Logit(center, scale, False), Logit(center, scale, True), Beta(*shapes, 0.0, 1.0)):
        yield from (Density(family, (ends,)) for ends in ((0.0, 1.0), (center, 1.0), (0.0, center), (0.01, 0.6)))


def on_correlations(rng):
    shape = 10 ** rng.uniform(-0.5, 2)
    for family in (Beta(shape, shape, -1.0, 1.0), Beta(np.float64(3), np.float64(3), -1.0, 1.0), Normal(0.3, 0.1)):
        yield from (Density(family, (ends,)) for ends in ((-1.0, 1.0), (0.0, 1.0), (-1.0, 0.0), (-0.1, 0.1)))


@pytest.mark.parametrize(
    ("draw", "priors"),
    [
        (t_statistics, on_the_line),
        (estimates, on_the_line),
        (heavy_estimates, on_the_line),
        (ab_tests, on_the_line),
        (binomials, on_probabilities),
        (poissons, on_rates),
        (correlations, on_correlations),
    ],
)
def test_it_agrees_with_the_integrator_within_their_errors(rng, draw, priors):
    for prior in priors(rng):
        likelihood = draw(rng)
        fast, slow = (
            log_marginal_of_part(likelihood, prior),
            log_marginal_of_part(likelihood, prior, method="adaptive"),
        )
        assert np.all(abs(fast.value - slow.value) <= fast.error + slow.error), prior
        assert np.all(abs(fast.value - slow.value) <= 1e-9 * np.maximum(1, abs(slow.value))), prior


@pytest.mark.parametrize("df", [1, 2, 3, 6, 15, 16])
def test_it_does_not_miss_the_bend_at_zero_of_a_large_t(rng, df):
    t = spread(rng, 5, 1e4) * np.sqrt(2 * df)
    likelihood, effect = TStatistic(t, df + 0 * t, df + 1 + 0 * t), t / np.sqrt(df + 1)
    cut = -np.where(rng.random(ROWS) < 0.5, spread(rng, 0.1, 30), effect), effect * spread(rng, 0.05, 30)
    prior = Density(Normal(0 * t, effect * spread(rng, 0.1, 100)), (cut,))
    fast, slow = (log_marginal_of_part(likelihood, prior, method=each) for each in ("fixed", "adaptive"))
    assert np.all(abs(fast.value - slow.value) <= fast.error + slow.error)


def test_it_leaves_two_modes_to_the_integrator():
    likelihood, prior = (
        EstimateLikelihood(np.float64(50), 0.0, np.float64(0.01), np.float64(3)),
        StudentT(0.0, 0.01, 3.0),
    )
    assert np.isnan(fixed_rule.log_joint_mass(likelihood, prior, -INF, INF).value).all()


def test_it_settles_nearly_all_ordinary_rows(rng):
    n = rng.integers(10, 500, ROWS) * 1.0
    found = fixed_rule.log_joint_mass(TStatistic(rng.normal(0, 3, ROWS), n - 1, n), StudentT(0.35, 0.1, 3.0), 0.0, INF)
    assert np.isnan(found.value).mean() < 0.01


@pytest.mark.parametrize("center", [0.5, 0.9, 1e-4])
def test_a_logistic_prior_integrated_over_the_log_odds_agrees_with_the_integrator(rng, center):
    trials, scales = np.ceil(spread(rng, 8, 1e9)), spread(rng, 0.01, 100)
    successes = np.floor(np.where(rng.random(ROWS) < 0.5, rng.random(ROWS) * trials, spread(rng, 1, 8) ** 2) % trials)
    likelihood, prior = Binomial(successes, trials - successes), Density(Logit(center, scales, False), ((0.0, 1.0),))
    assert np.isfinite(likelihood.specialised_marginal(prior).value).mean() > 0.4
    fast, slow = log_marginal_of_part(likelihood, prior), log_marginal_of_part(likelihood, prior, method="adaptive")
    assert np.all(abs(fast.value - slow.value) <= np.minimum(fast.error + slow.error, 1e-9 * abs(slow.value)))


STUDIES = [{"estimate": estimate, "se": se} for estimate, se in ((0.85, 0.12), (-0.2, 0.1), (0.6, 0.15))]
WELCH = {"type": "t_test", "mean1": 12, "sd1": 6, "n1": 10, "mean2": 10, "sd2": 1, "n2": 100, "variances": "unequal"}


@pytest.mark.parametrize("test", [{}, {"alternative": "less"}, {"prior": {"type": "normal", "mean": 4, "sd": 0.1}}])
@pytest.mark.parametrize("data", [WELCH, {"type": "meta_analysis", "measure": "smd", "studies": STUDIES}])
def test_nested_integrals_agree_in_either_order(data, test):
    question = resolve(load(EvidenceRequest, {"data": data, "test": test}))
    likelihood, (prior,) = question.model.likelihood_under(last := question.hypotheses[-1]), last.distribution.parts
    swapped, nested = (
        log_marginal_of_part(likelihood, prior),
        log_marginal_of_part(likelihood, prior, method="adaptive"),
    )
    assert swapped.value == pytest.approx(nested.value, abs=float(swapped.error[0] + nested.error[0]))


def test_an_interpolated_likelihood_is_the_likelihood(rng):
    question = resolve(load(EvidenceRequest, {"data": {"type": "meta_analysis", "measure": "smd", "studies": STUDIES}}))
    table, points = (
        question.model.likelihood_under(question.hypotheses[-1]),
        Points.at(signed(rng, 1e-3, 1e9)[:40]),
    )
    assert table.log_likelihood(points) == pytest.approx(table.inner.log_likelihood(points), abs=2e-10)


@pytest.mark.parametrize("df", [1.0, 1.0001, 2.0, 3.0, 30.0, 1e6])
def test_the_mass_beyond_a_cut_near_the_centre_agrees_with_the_integrator(df):
    prior = Density(StudentT(0.0, 1.0, df), ((-INF, -np.logspace(-12, 0, 25)),))
    found, integrated = prior.log_mass, prior._integrated_mass()
    assert found.value == pytest.approx(integrated.value, abs=1e-12, rel=0)


def test_a_narrow_prior_on_a_log_odds_ratio_agrees_with_the_integrator(rng):
    trials = np.ceil(spread(rng, 50, 1e4))
    arms = (Arm.of(rng.binomial(trials.astype(int), chance) * 1.0, trials) for chance in (0.22, 0.2))
    likelihood, prior = TwoProportions(*arms, 0.0, 1.0), Density(Normal(0.0, spread(rng, 0.005, 0.3)), ((-INF, INF),))
    fast, slow = log_marginal_of_part(likelihood, prior), log_marginal_of_part(likelihood, prior, method="adaptive")
    assert fast.value == pytest.approx(slow.value, abs=2e-10, rel=0)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: (Beta(spread(rng, 0.01, 300), spread(rng, 0.01, 300), -1.0, 1.0), -1, 1),
        lambda rng: (Gamma(spread(rng, 0.1, 300), spread(rng, 0.1, 30), False), 0, 30),
        lambda rng: (Gamma(spread(rng, 0.1, 300), spread(rng, 0.1, 30), True), -30, 0),
        lambda rng: (Logistic(signed(rng, 0.01, 3), spread(rng, 0.01, 10)), -4, 4),
        lambda rng: (Logit(rng.random(ROWS), spread(rng, 1e-3, 100), False), 0, 1),
        lambda rng: (Logit(spread(rng, 1e-9, 1), spread(rng, 1e-3, 100), True), 0, 1),
    ],
)
def test_distribution_functions_agree_with_integrated_densities(draw):
    rng = np.random.default_rng(7)
    family, least, most = draw(rng)
    lower, upper = np.sort(least + (most - least) * rng.beta(0.3, 0.3, (2, ROWS)), axis=0)
    lower[:50], upper[50:100] = family.support
    integrated = Density(family, ((lower, upper),))._integrated_mass()
    assert family.mass_below(upper) - family.mass_below(lower) == pytest.approx(np.exp(integrated.value), abs=1e-11)


def test_a_column_of_priors_with_no_distribution_function_has_each_ones_mass():
    """The cosine's mass from −½ to ½ is sin(π/4) where α is 1, and ½ + 1/π where it is 1½."""
    found = Density(Cosine(np.array([1.0, 1.5, 1.0])), ((-0.5, 0.5),)).log_mass.value
    assert np.exp(found) == pytest.approx([0.5**0.5, 0.5 + 1 / np.pi, 0.5**0.5], abs=1e-12)


def test_a_steep_fall_at_a_huge_cut_stays_within_its_error():
    """The value is from mpmath's quadrature at 40 digits."""
    likelihood = EstimateLikelihood(np.float64(5.924572290614549e23), 0.0, np.float64(2.20678826643986e28))
    gamma = Gamma(np.float64(0.0703895738766659), np.float64(2.159817732613059e-30), negative=True)
    value, error = log_marginal_of_part(likelihood, Density(gamma, ((-INF, -3.0845398976261934e30),)))
    assert abs(value + 9842.5888515735796) < error
