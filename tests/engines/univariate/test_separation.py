"""Two proportions where an arm has no successes or no failures, against a plain sum over a fine grid."""

import numpy as np
import pytest
from scipy import special, stats

from service.engines.univariate.likelihoods import log_odds
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.two_arms import log_mean_of_two_arms
from service.engines.univariate.likelihoods.two_proportions import TwoProportions
from service.numerics.arrays import floats
from service.numerics.points import Points
from service.priors.location_scale import Normal


def arm(successes, trials):
    with np.errstate(all="ignore"):
        return Arm.of(floats(successes), floats(trials))


def log_binomial(successes, trials, x):
    ways = special.gammaln(trials + 1) - special.gammaln(successes + 1) - special.gammaln(trials - successes + 1)
    return ways + successes * special.log_expit(x) + (trials - successes) * special.log_expit(-x)


@pytest.mark.parametrize("seed", range(40))
def test_the_likelihood_of_a_rare_outcome(seed):
    random = np.random.default_rng(seed)
    trials, rare = np.round(10 ** random.uniform(0, 4, 2)), np.array([0, seed % 2])
    successes = rare if seed % 4 < 2 else trials - rare
    mean, sd, effects = random.normal(0, 8), 10 ** random.uniform(0, 2), random.normal(0, [0.1, 1, 5, 30])
    likelihood = TwoProportions(*map(arm, successes, trials), floats(mean), floats(sd))
    grid = mean + np.arange(-12 * sd - 100, 12 * sd + 100, 1 / 16)[:, None]
    logs = stats.norm.logpdf(grid, mean, sd)
    for count, size, sign in zip(successes, trials, (1, -1), strict=True):
        logs = logs + log_binomial(count, size, grid + sign * effects / 2)
    with np.errstate(all="ignore"):
        found = likelihood.log_likelihood(Points.at(effects))
    assert found == pytest.approx(special.logsumexp(logs, axis=0) - np.log(16), abs=5e-11, rel=1e-13)


def test_no_events_need_no_long_rule(monkeypatch):
    monkeypatch.setattr(log_odds, "_trapezoid", None)
    monkeypatch.setattr(log_odds, "integrate", None)
    likelihood = TwoProportions(arm(0, 50), arm(0, 120), floats(0), floats(10))
    with np.errstate(all="ignore"):
        assert (likelihood.log_likelihood(Points.at(np.linspace(-8, 8, 9))) < 0).all()


@pytest.mark.parametrize(("first", "second"), [(20, 20), (35, 200), (200, 150)])
def test_complete_separation_by_the_product_rule(first, second):
    baseline, effect = Normal(floats(0), floats(10)), Normal(floats(0), floats(1))
    value, share = log_mean_of_two_arms(arm(0, first), arm(second, second), baseline, effect)
    x = np.arange(-15, 15, 1 / 16)
    y = x[:, None]
    logs = log_binomial(0, first, x) + log_binomial(second, second, y)
    logs += stats.norm.logpdf((x + y) / 2, 0, 10) + stats.norm.logpdf(x - y)
    assert value + np.log(share) == pytest.approx(special.logsumexp(logs) - np.log(256), abs=2e-11)
