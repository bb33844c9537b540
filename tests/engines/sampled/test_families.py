"""Each family against its textbook likelihood, and its derivatives against finite differences."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from service.engines.sampled.cox import Cox
from service.engines.sampled.families import Binomial, NegativeBinomial, Poisson
from service.engines.sampled.ordinal import Ordinal
from service.engines.sampled.regression import Regression

ROWS = 40


def efron(time, event, strata, predictor):
    total = 0.0
    for stratum, when in {(s, t) for s, t, e in zip(strata, time, event, strict=True) if e}:
        at_risk = (strata == stratum) & (time >= when)
        tied = at_risk & event & (time == when)
        shares = [1 - tied[at_risk] * k / tied.sum() for k in range(tied.sum())]
        total += predictor[tied].sum() - sum(special.logsumexp(predictor[at_risk], b=each) for each in shares)
    return total


@pytest.fixture(params=["binomial", "poisson", "negative_binomial", "ordinal", "cox", "stratified"])
def case(request, rng):
    """A family, and its log likelihood at one point."""
    y, offset = rng.permutation(np.arange(ROWS) % 4), rng.integers(0, 2, ROWS) / 2
    event, strata = rng.random(ROWS) < 0.7, rng.geometric(0.4, ROWS) * (request.param == "stratified")

    def negative_binomial(eta, own):
        shape = np.exp(-2 * own[1])
        return stats.nbinom.logpmf(y, shape, shape / (shape + np.exp(eta + own[0] + offset))).sum()

    def ordinal(eta, own):
        cuts = special.logit(np.r_[0, 1 - np.cumprod(special.expit(-own)), 1])
        return np.log(special.expit(cuts[y + 1] - eta) - special.expit(cuts[y] - eta)).sum()

    return {
        "binomial": (
            Binomial(y * 1.0, np.full(ROWS, 3.0)),
            lambda eta, own: stats.binom.logpmf(y, 3, special.expit(eta + own)).sum(),
        ),
        "poisson": (
            Poisson(y * 1.0, offset),
            lambda eta, own: stats.poisson.logpmf(y, np.exp(eta + own + offset)).sum(),
        ),
        "negative_binomial": (NegativeBinomial(y * 1.0, offset), negative_binomial),
        "ordinal": (Ordinal(y), ordinal),
    }.get(request.param, (Cox(y * 1.0, event, strata), lambda eta, _: efron(y, event, strata, eta)))


def test_log_likelihoods_differ_from_the_textbook_by_a_constant(case, rng):
    family, reference = case
    patterns, parameters = rng.integers(0, 3, ROWS), rng.normal(size=(5, family.size))
    predictors = rng.normal(size=(5, 3))[:, patterns]
    logs = family.log_likelihood(predictors, parameters)
    assert np.ptp(logs - list(map(reference, predictors, parameters))) < 1e-8
    collapsed, rows = family.collapsed(patterns)
    assert collapsed.log_likelihood(predictors[:, rows], parameters) == approx(logs)


def test_the_mode_and_its_curvature(case, rng):
    regression = Regression(case[0], rng.normal(size=(ROWS, 2)), np.array([0.5, 1.0]))
    mode = regression.mode(regression.start)
    moves = rng.normal(size=(8, len(mode.point))) * 1e-3
    above, below = (regression.log_density(mode.point + sign * moves @ mode.root.T) for sign in (1, -1))
    assert above - below == approx(0, abs=1e-7)
    assert 2 * mode.log_density - above - below == approx((moves**2).sum(axis=1), rel=1e-3)


def test_cox_with_hazards_beyond_the_range_of_doubles():
    time, event, strata = np.arange(4.0), np.ones(4, dtype=bool), np.zeros(4, dtype=int)
    predictor = np.array([900, 1, 0, 2.0])
    found = Cox(time, event, strata).log_likelihood(predictor[None], np.zeros((1, 0)))
    assert found == approx(efron(time, event, strata, predictor))
