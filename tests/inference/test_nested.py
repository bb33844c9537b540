"""Likelihoods with an inner integral: each short cut is held against the general integrator."""

import numpy as np
import pytest

from service.handlers.random_effects import AtMeanEffect, MeanEffect, OverMeanEffect, Studies
from service.inference.marginal import log_marginal_by_quadrature, log_marginal_of_part
from service.inference.posterior import PosteriorDistribution
from service.inference.tabulated import Tabulated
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
    return log_marginal_by_quadrature(likelihood, prior, is_quick=False)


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
    table = Tabulated([MeanEffect(studies, Distribution((heterogeneity,)))])
    prior = Density(Normal(locations, 0.2), ((0.1, INF),))
    assert_agree(log_marginal_of_part(table, prior), by_integrator(OverMeanEffect(studies, prior), heterogeneity))


def test_a_variance_that_lies_far_out_is_found():
    """Two equal estimates under a vague prior, where the variance grows with the log of that prior's scale."""
    studies = Studies(np.zeros(2), np.ones(2))
    table = Tabulated([MeanEffect(studies, Distribution((HETEROGENEITIES[0],)))])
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
