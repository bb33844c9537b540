"""Likelihoods with an inner integral: each specialised method is compared with adaptive quadrature."""

import numpy as np
import pytest

from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.many_arms import Experiment
from service.engines.univariate.likelihoods.random_effects import AtMeanEffect, MeanEffect, OverMeanEffect, Studies
from service.engines.univariate.likelihoods.risk_difference import RiskDifference
from service.engines.univariate.likelihoods.welch import Welch
from service.engines.univariate.marginal import log_marginal_of_part
from service.engines.univariate.posterior import PosteriorDistribution
from service.numerics.log_value import stacked
from service.numerics.noncentral_t import log_noncentral_t_density, log_noncentral_t_table
from service.numerics.points import Points
from service.priors.distribution import Density, Distribution
from service.priors.location_scale import Normal, StudentT, Uniform
from service.priors.positive import Gamma, InverseGamma

pytestmark = pytest.mark.usefixtures("log_scale")
INF = np.inf
HETEROGENEITIES = [
    Density(InverseGamma(1.0, np.float64(0.15)), ((0.0, INF),)),
    Density(Normal(0.0, 0.3), ((0.0, INF),)),
    Density(Gamma(0.5, np.float64(2), negative=False), ((0.0, INF),)),
    Density(Uniform(0.0, 2.0), ((0.0, 2.0),)),
]


def spread(rng, least, most, size):
    return np.exp(rng.uniform(np.log(least), np.log(most), size))


def by_integrator(likelihood, prior):
    return log_marginal_of_part(likelihood, prior, method="adaptive")


def assert_agree(fast, slow):
    assert np.all(abs(fast.value - slow.value) <= fast.error + slow.error)
    assert np.all(abs(fast.value - slow.value) <= 1e-9 * np.maximum(1, abs(slow.value)))


def studies_of(rng, count):
    return Studies(rng.normal(0.4, 0.3, count), spread(rng, 0.02, 1, count))


@pytest.mark.parametrize("count", [2, 9, 200])
@pytest.mark.parametrize("heterogeneity", HETEROGENEITIES)
def test_means_that_share_a_rule_get_what_each_gets_alone(rng, heterogeneity, count):
    for farthest in (3, 1e13):
        likelihood = AtMeanEffect(studies_of(rng, count), spread(rng, 1e-3, farthest, 20) * rng.choice([-1, 1], 20))
        assert_agree(log_marginal_of_part(likelihood, heterogeneity), by_integrator(likelihood, heterogeneity))


@pytest.mark.parametrize("count", [2, 9])
@pytest.mark.parametrize("heterogeneity", HETEROGENEITIES[:2])
def test_tails_of_the_mean_effect_are_left_out_only_where_they_do_not_count(rng, heterogeneity, count):
    studies, locations = studies_of(rng, count), np.array([0.0, 0.5, 30.0, 1e4])
    table = Interpolated.of(MeanEffect(studies, Distribution((heterogeneity,))))
    prior = Density(Normal(locations, 0.2), ((0.1, INF),))
    assert_agree(log_marginal_of_part(table, prior), by_integrator(OverMeanEffect(studies, prior), heterogeneity))


def test_a_variance_that_lies_far_out_is_found():
    """Two equal estimates under a vague prior, where the variance grows with the log of that prior's scale."""
    studies = Studies(np.zeros(2), np.ones(2))
    table = Interpolated.of(MeanEffect(studies, Distribution((HETEROGENEITIES[0],))))
    found = PosteriorDistribution.of(Distribution((Density(Normal(0.0, 1e6), ((-INF, INF),)),)), table)
    tau = np.exp(np.arange(-8, 50, 0.05))
    variance = (1 + tau**2) / 2
    weights = np.exp(-0.15 / tau) / tau / np.sqrt(variance * (variance + 1e12))
    expected = np.sqrt(weights @ (1 / (1 / variance + 1e-12)) / weights.sum())
    assert found.mean_and_sd() == pytest.approx((0, expected), abs=1e-8)


def test_many_cuts_that_keep_little_of_their_priors(rng):
    studies, scales = studies_of(rng, 4), np.array([0.01, 0.02, 1.0])
    prior = Density(StudentT(0.0, scales, 30.0), ((0.3, INF),))
    together = by_integrator(OverMeanEffect(studies, prior), HETEROGENEITIES[0])
    alone = [by_integrator(OverMeanEffect(studies, prior.take(at)), HETEROGENEITIES[0]).value[0] for at in range(3)]
    assert together.value == pytest.approx(alone, abs=1e-10)


def risk_differences(rng, size):
    trials = np.ceil(spread(rng, 1, 1e6, size) * spread(rng, 0.3, 3, (2, size))).astype(int)
    rates = np.minimum(spread(rng, 1e-3, 1, size) * spread(rng, 0.8, 1.25, (2, size)), 1)
    (treated, controls), (first, second) = trials, rng.binomial(trials, rates) * 1.0
    return RiskDifference(first, treated - first, second, controls - second)


def welch_tests(rng, size):
    fewer = np.ceil(spread(rng, 2, 1e4, size))
    more = np.ceil(fewer * spread(rng, 1, 5, size))
    return Welch(fewer, more, rng.normal(0, 2, size), rng.normal(0, 1, size) * spread(rng, 1, 10, size))


def priors_within(end, unit):
    cauchy = StudentT(0.0, unit, np.float64(1))
    yield Density(cauchy, ((0.0, end),))
    yield Density(cauchy, ((-end, -unit / 3), (unit / 3, end)))
    yield Density(Normal(unit, unit / 10), ((-end, end),))


@pytest.mark.parametrize(("draw", "end", "unit"), [(risk_differences, 1.0, 0.05), (welch_tests, INF, 0.35)])
def test_an_interpolant_agrees_with_the_integrator_and_is_the_same_in_any_batch(rng, draw, end, unit):
    likelihood = draw(rng, 6)
    for prior in priors_within(end, unit):
        found = log_marginal_of_part(likelihood, prior)
        assert_agree(found, by_integrator(likelihood, prior))
        for rows in (np.array([3]), np.arange(2, 6)):
            assert np.array_equal(log_marginal_of_part(likelihood.take(rows), prior).value, found.value[rows])


@pytest.mark.parametrize(
    ("likelihood", "end"),
    [(RiskDifference(*np.array([44.0, 156, 30, 170])), 1.0), (Welch(*np.array([30, 40, 1, 2.5])), INF)],
)
def test_one_interpolant_serves_many_priors(likelihood, end):
    prior = Density(Normal(np.linspace(-0.9, 0.9, 7), 0.01), ((-end, end),))
    assert np.isfinite(likelihood.specialised_marginal(prior).value).all()
    assert_agree(log_marginal_of_part(likelihood, prior), by_integrator(likelihood, prior))


@pytest.mark.parametrize(
    ("likelihood", "end"),
    [
        (RiskDifference(*np.array([[500.0, 210, 6], [500, 790, 194], [200, 200, 0], [800, 800, 200]])), 1.0),
        (Welch(np.full(3, 300.0), np.full(3, 310.0), np.array([0.0, 1, -1]), np.array([0.5, 9, 30])), INF),
    ],
)
def test_the_range_widens_for_rows_whose_prior_lies_in_a_tail(likelihood, end):
    for prior in (Density(Normal(0.0, 0.1), ((-end, 0.0),)), Density(Normal(-0.6, 0.01), ((-end, end),))):
        assert_agree(log_marginal_of_part(likelihood, prior), by_integrator(likelihood, prior))


@pytest.mark.parametrize("few", [0, 2, 4, 8, 15, 16, 20])
def test_a_small_group_beside_a_huge_one_bends_the_risk_difference(few):
    counts = np.array([[97183.0, 4906, few, 17], [3, few, 7133, 2], [few, 30, 61171, 1911], [222, 51663, 3, few]])
    likelihood = RiskDifference(*counts.T)
    for prior in priors_within(1.0, 0.2):
        found, exact = log_marginal_of_part(likelihood, prior), by_integrator(likelihood, prior)
        assert np.all(abs(found.value - exact.value) < (found.error + exact.error) / 4)


def test_welchs_trapezoid_rule_agrees_with_the_integrator(rng):
    likelihood = welch_tests(rng, 200)
    peak, width = likelihood.landmarks()[0]
    delta = peak + width * rng.uniform(-12, 12, 200)
    assert likelihood.log_likelihood(Points.at(delta)) == pytest.approx(
        likelihood._by_adaptive_quadrature(delta), abs=4e-11
    )


@pytest.mark.parametrize(
    ("fields", "delta"),
    [
        ((2, 6, -4.1839968487412, 1.3958243241536534), 2.0408314394599083),
        ((4, 6, 20.239161934173335, -96.22253250056643), -67.773048112269),
        ((5, 20, 14.746434414537518, 7.644052671685166), 0.815157508555947),
    ],
)
def test_welchs_trapezoid_rule_resolves_the_tails_of_small_groups(fields, delta):
    likelihood, deltas = Welch(*np.array(fields)[:, None]), np.array([delta])
    exact = likelihood._by_adaptive_quadrature(deltas)
    assert likelihood.log_likelihood(Points.at(deltas)) == pytest.approx(exact, rel=0, abs=2e-12)


def test_a_table_of_welchs_likelihood_agrees_with_the_integrator(rng):
    likelihood = welch_tests(rng, 60)
    peak, width = likelihood.landmarks()[0]
    delta = peak[:, None] + width[:, None] * rng.uniform(-12, 12, (60, 3))
    exact = likelihood.take(np.arange(60).repeat(3))._by_adaptive_quadrature(delta.ravel())
    found = likelihood.take(np.arange(60)[:, None]).log_likelihood(Points.at(delta))
    assert found.ravel() == pytest.approx(exact, abs=4e-11)


def test_a_table_of_t_densities_agrees_with_each_density(rng):
    df, size = np.ceil(spread(rng, 2, 1e7, 400))[:, None], spread(rng, 1e-3, 100, 400)[:, None]
    t, root_n = size * rng.normal(1, 1, (400, 7)), np.sqrt(df) * rng.uniform(0.3, 0.5, (400, 7))
    delta = (size + rng.uniform(-12, 12, (400, 5))) / root_n[:, :1]
    t[0], delta[1] = 0, 0
    each = log_noncentral_t_density(t[:, None], df[:, None], delta[:, :, None] * root_n[:, None])
    assert log_noncentral_t_table(t, df, root_n, delta) == pytest.approx(each, rel=0, abs=1e-11)


@pytest.mark.parametrize("shape", [(1,), (4,), (3, 4)])
def test_a_lone_row_of_welchs_test_takes_points_of_any_shape(rng, shape):
    row, points = welch_tests(rng, 1), Points.at(rng.normal(size=shape))
    assert row.log_likelihood(points) == pytest.approx(row.take(0).log_likelihood(points), abs=1e-10)


def test_the_likelihoods_that_are_interpolated_have_one_peak(rng):
    def deepest_dip(likelihood, values):
        logs = likelihood.take((slice(None), None)).log_likelihood(Points.at(values))
        from_left, from_right = (np.maximum.accumulate(logs[:, ::way], axis=1)[:, ::way] for way in (1, -1))
        return (np.minimum(from_left, from_right) - logs).max()

    counts = RiskDifference(*np.floor(spread(rng, 0.3, 300, (4, 200))))
    assert deepest_dip(counts, np.linspace(0, 0.999, 50)[None] ** 2) < 1e-9
    groups = welch_tests(rng, 100)
    peak, width = (each[:, None] for each in groups.landmarks()[0])
    values = np.hstack([peak * np.linspace(0, 2, 20), peak + width * np.linspace(-12, 12, 20)])
    assert deepest_dip(groups, np.sort(values)) < 1e-9


@pytest.mark.parametrize("most", [3, 30, 1e6])
def test_many_scales_of_several_arms_agree_with_the_integrator(rng, most):
    successes = np.floor(spread(rng, most / 4, most, 4))
    experiment, scales = Experiment(Arm.of(successes, np.full(4, 5.0 * most)), 0.0, 2.0, 1.0), spread(rng, 0.01, 8, 8)
    alone = stacked([experiment.with_scale(scale)._log_marginal() for scale in scales])
    assert_agree(experiment.log_marginals(scales), alone)
