import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from schemas.analyses.evidence import EXAMPLES

ONE_PARAMETER = {
    "binomial": {"type": "binomial", "successes": 7, "trials": 20},
    "poisson": {"type": "poisson", "events": 3, "exposure": 9},
    "t_test": {"type": "t_test", "t": 1.7, "n1": 12},
    "estimate": {"type": "estimate", "estimate": 0.4, "se": 0.2, "df": 6},
    "correlation": {"type": "correlation", "r": 0.34, "n": 30},
    "two_proportions": EXAMPLES["A/B test"]["data"],
    "pooled": EXAMPLES["Pooled studies"]["data"],
    "meta_analysis": EXAMPLES["Meta-analysis"]["data"],
}
NORMAL = {"type": "normal", "mean": 0.2, "sd": 0.5}


def point(value):
    return {"type": "point", "value": value}


def rivals(*priors, **shared):
    return [{"name": f"H{index}", "prior": prior, **shared} for index, prior in enumerate(priors)]


@pytest.fixture
def posterior(ask):
    def posterior(data, prior, **more):
        return ask({"data": data, "hypotheses": rivals(prior, prior), **more}, "posterior")["posteriors"][0]

    return posterior


@pytest.mark.parametrize("data", ONE_PARAMETER.values(), ids=ONE_PARAMETER)
def test_the_posterior_integrates_to_one_and_savage_dickey_holds(ask, data):
    shared = {"heterogeneity": {"type": "normal", "sd": 0.2}} if data["type"] == "meta_analysis" else {}
    request = {"data": data, "hypotheses": rivals(NORMAL, point(0.3), **shared)}
    found = ask(request | {"at": [0.3], "points": 801}, "posterior")["posteriors"][0]
    x, prior, density, ratio = (np.array(found["curve"][key]) for key in ("x", "prior", "posterior", "evidence_ratio"))
    assert integrate.simpson(density, x=x) == approx(1, abs=1e-4)
    assert integrate.simpson(x * density, x=x) == approx(found["mean"], abs=1e-3 * found["sd"])
    assert density == approx(prior * ratio, rel=1e-8)
    assert found["at"][0]["log_evidence_ratio"] == approx(ask(request)["comparisons"][0]["log_bayes_factor"], abs=1e-9)
    ends = ask(request | {"at": found["support_intervals"][0]}, "posterior")["posteriors"][0]["at"]
    assert [each["evidence_ratio"] for each in ends] == approx([1, 1], abs=1e-6)


def assert_matches(found, twin, level=0.95):
    expected = [twin.mean(), twin.std(), twin.median(), *twin.interval(level)]
    assert [found["mean"], found["sd"], found["median"], *found["interval"]] == approx(expected, abs=1e-7 * twin.std())


def test_conjugate_posteriors(posterior, rng):
    for _ in range(15):
        trials, (a, b) = int(10 ** rng.uniform(0, 7)), 10 ** rng.uniform(-2, 4, 2)
        k = int(rng.choice([0, trials, rng.integers(trials + 1)]))
        found = posterior(
            {"type": "binomial", "successes": k, "trials": trials}, {"type": "beta", "alpha": a, "beta": b}
        )
        assert_matches(found, stats.beta(a + k, b + trials - k))
        unit = 10 ** rng.uniform(-90, 90)
        data, prior = (
            {"type": "poisson", "events": k % 999, "exposure": unit},
            {"type": "gamma", "shape": a, "rate": b * unit},
        )
        assert_matches(posterior(data, prior, level=0.5), stats.gamma(a + k % 999, scale=1 / (unit * (1 + b))), 0.5)


def test_a_cut_against_the_data(posterior):
    found = posterior({"type": "estimate", "estimate": -20, "se": 1}, {"type": "normal", "sd": 1, "lower": 0})
    assert_matches(found, stats.truncnorm(10 * 2**0.5, np.inf, -10, 0.5**0.5))
    assert found["support_intervals"][0][0] == 0


def test_given_data_are_learned_first(posterior):
    data, given = ({"type": "binomial", "successes": k, "trials": 10} for k in (2, 9))
    found = posterior(data, {"type": "uniform"}, given=given)
    assert_matches(found, stats.beta(12, 10))
    assert found["curve"]["prior"] == approx(stats.beta.pdf(found["curve"]["x"], 10, 2), rel=1e-9)


def test_two_modes(posterior):
    student = {"type": "student_t", "scale": 1, "df": 4}
    found = posterior({"type": "estimate", "estimate": 4000, "se": 1, "df": 4}, student, level=0.5)
    assert found["mean"] == approx(2000, abs=1e-4)
    assert found["interval"] == approx([0, 4000], abs=0.01)
    assert np.trapezoid(found["curve"]["posterior"], found["curve"]["x"]) == approx(1, abs=0.1)


@pytest.mark.parametrize(("df", "has_mean", "has_sd"), [(1, False, False), (2, True, False), (2.5, True, True)])
def test_moments_that_do_not_exist(posterior, df, has_mean, has_sd):
    # All successes against none leave the prior's upper tail as it is.
    counts = {"treatment_successes": 5, "treatment_trials": 5, "control_successes": 0, "control_trials": 5}
    found = posterior({"type": "two_proportions", **counts}, {"type": "student_t", "scale": 1, "df": df})
    assert (found["mean"] is not None, found["sd"] is not None) == (has_mean, has_sd)
    assert found["support_intervals"][0][1] is None


def test_point_masses_and_the_average(ask):
    parts = [{"weight": 1, "prior": point(0.5)}, {"weight": 1, "prior": {"type": "uniform"}}]
    hypotheses = rivals({"type": "mixture", "components": parts}, point(1), point(0.25))
    answer = ask({"data": {"type": "binomial", "successes": 1, "trials": 2}, "hypotheses": hypotheses}, "posterior")
    mixed, ruled_out, lone = answer["posteriors"]
    assert mixed["point_masses"] == [
        {"value": 0.5, "prior_probability": approx(0.5), "posterior_probability": approx(0.6)}
    ]
    assert (mixed["median"], mixed["sd"]) == (0.5, approx(math.sqrt(0.4 * 0.05)))
    assert mixed["interval"][0] == approx(stats.beta.ppf(0.025 / 0.4, 2, 2))
    assert (ruled_out["mean"], ruled_out["probability"], lone["sd"], lone["support_intervals"]) == (None, 0, 0, [])
    weights = np.array([(1 / 2 + 1 / 3) / 2, 3 / 8])
    assert answer["averaged"]["mean"] == approx(weights @ [0.5, 0.25] / weights.sum())


def test_what_it_cannot_take(faults):
    assert "meta_analysis, reported, pooled" in faults(EXAMPLES["Regression"], "posterior")["/data/type"]
    assert "from 0 to 1" in faults({"data": ONE_PARAMETER["binomial"], "at": [0.5, 2]}, "posterior")["/at/1"]
