"""Several arms, and the risk difference of two."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

from tests.reference.data_types.counts import proportions


def arms(*counts, **more):
    listed = [{"name": f"arm {at}", "successes": k, "trials": n} for at, (k, n) in enumerate(counts)]
    return {"type": "proportions", "arms": listed, **more}


def pair(treatment, control, **more):
    names = "treatment_successes", "treatment_trials", "control_successes", "control_trials"
    return {"type": "two_proportions", **dict(zip(names, (*treatment, *control), strict=True)), **more}


def logs(answer):
    return [each["log_marginal_likelihood"] for each in answer["hypotheses"]]


BASELINES = [{}, {"baseline_sd": 1}, {"baseline_mean": -3, "baseline_sd": 0.05}, {"baseline_sd": 1e6}]


@pytest.mark.parametrize("baseline", BASELINES)
@pytest.mark.parametrize(
    "counts",
    [[(25, 900), (40, 1000)], [(0, 5), (0, 9)], [(7, 7), (0, 900)], [(0, 0), (3, 9)], [(10**7, 10**9), (2, 30)]],
)
def test_two_arms_equal_two_proportions(ask, counts, baseline):
    for scale in (1e-6, 0.2, 2 - 1e-9, 2, 2 + 1e-9, 20):
        expected = logs(ask({"data": pair(*counts, **baseline), "test": {"scale": scale}}))
        found = logs(ask({"data": arms(*counts, **baseline), "test": {"scale": scale}}))
        assert found == pytest.approx(expected, abs=1e-8, rel=1e-11), scale


@pytest.mark.parametrize("baseline", [{}, {"baseline_sd": 1}, {"baseline_mean": -3, "baseline_sd": 0.3}])
def test_two_arms_have_the_posterior_odds_of_the_two_sides(ask, baseline):
    for counts, scale in (([(0, 12), (2, 9)], 3), ([(25, 900), (40, 1000)], 0.01), ([(5000, 10**5), (3, 30)], 1)):
        sides = [{"name": end, "prior": {"type": "normal", "sd": scale, end: 0}} for end in ("lower", "upper")]
        expected = ask({"data": pair(*counts, **baseline), "hypotheses": sides})["hypotheses"][0]
        found = ask({"data": arms(*counts, **baseline), "test": {"scale": scale}}, "posterior")["arms"][0]
        assert found["probability_best"] == pytest.approx(expected["posterior_probability"], abs=1e-5)


@pytest.mark.parametrize(("baseline", "scale"), [({}, 1), ({}, 0.02), ({"baseline_mean": -1, "baseline_sd": 0.2}, 1.5)])
def test_estimates_agree_with_weighted_draws_from_the_prior(ask, baseline, scale):
    k, n = np.array([(3, 20), (6, 18), (0, 4)]).T
    data = arms(*zip(k.tolist(), n.tolist(), strict=True), **baseline)
    found = ask({"data": data, "test": {"scale": scale}, "level": 0.8}, "posterior")["arms"]
    z = special.ndtri(stats.qmc.Sobol(4, seed=1).random_base2(18))
    effects, level = z[:, :3] * scale / math.sqrt(2), -1 + z[:, 3]
    p = special.expit(level[:, None] + effects - effects.mean(axis=1, keepdims=True))
    if baseline:
        p, weights = special.expit(special.logit(p) - 0.8 * z[:, 3:]), 1
    else:
        weights = stats.norm.pdf(level, 0, 10) / stats.norm.pdf(z[:, 3])
    weights = weights * (p**k * (1 - p) ** (n - k)).prod(axis=1)
    weights /= weights.sum()
    for at, arm in enumerate(found):
        assert arm["probability_best"] == pytest.approx(weights @ (p.argmax(axis=1) == at), abs=2e-3)
        for name, values in [("rate", p[:, at]), ("lift", p[:, at] / p[:, 0] - 1)][: 1 + (at > 0)]:
            below = [weights @ (values < each) for each in (arm[name]["median"], *arm[name]["interval"])]
            assert below == pytest.approx([0.5, 0.1, 0.9], abs=2e-3)
    assert found[0]["lift"] == {"median": 0, "interval": [0, 0]}


@pytest.mark.parametrize("baseline", [{}, {"baseline_mean": -2, "baseline_sd": 0.1}])
def test_arms_without_trials_change_only_the_spread_of_the_others_mean(ask, baseline):
    """Two of 32 arms have a mean whose variance is the baseline's, plus τ²·(1/2 − 1/32)."""
    counts, sd = [(4, 30), (9, 25)], math.sqrt(baseline.get("baseline_sd", 10) ** 2 + (1 / 2 - 1 / 32) / 2)
    expected = proportions.reference({"data": arms(*counts, **baseline | {"baseline_sd": sd})})["H1"].log
    assert logs(ask({"data": arms(*counts, *[(0, 0)] * 30, **baseline)}))[1] == pytest.approx(float(expected), abs=1e-8)


def test_each_period_adds_up(ask):
    own = ask({"looks": [arms((1, 20), (4, 21)), arms((2, 30), (7, 29))], "cumulative": False}, "sequential")
    total = ask({"data": arms((3, 50), (11, 50))})["comparisons"][0]["log_bayes_factor"]
    assert own["sequential"]["log_bayes_factors"][1] == total


def test_robustness_moves_the_scale(ask):
    data = arms((20, 100), (30, 100), (22, 90))
    found = ask({"data": data, "vary": {"values": [0.1, 2]}}, "robustness")["robustness"]["log_bayes_factors"]
    each = [ask({"data": data, "test": {"scale": at}})["comparisons"][0]["log_bayes_factor"] for at in (0.1, 2)]
    assert found == pytest.approx(each)


def test_doubtful_arms_are_refused(faults):
    data = arms((1, 20), (4, 21), (5, 41))
    data["arms"][2]["name"] = "Total"
    assert "sum of the other arms" in faults({"data": data})["/data/arms/2"]
    data["arms"][2]["name"] = "arm 0"
    assert "twice" in faults({"data": data})["/data/arms/2/name"]
    assert "log odds" in faults({"data": arms((1, 90), (2, 90), baseline_mean=0.02)})["/data/baseline_mean"]


def difference(treatment, control):
    return pair(treatment, control, measure="risk_difference")


def test_a_triangular_prior_makes_the_rates_independent(log_marginals):
    """Then every pair of counts is as likely as any other."""
    halves = [{"type": "beta", "alpha": 2, "beta": 1, "upper": 0}, {"type": "beta", "alpha": 1, "beta": 2, "lower": 0}]
    prior = {"type": "mixture", "components": [{"weight": 1, "prior": half} for half in halves]}
    for counts in ([(0, 5), (0, 7)], [(9, 9), (0, 4)], [(0, 0), (10**6, 10**8)], [(2 * 10**7, 10**9), (1, 10**9)]):
        expected = -sum(math.log(n + 1) for _, n in counts)
        assert log_marginals(difference(*counts), prior) == pytest.approx([expected], abs=1e-8)


def test_a_risk_difference_in_large_groups(log_marginals):
    gap, counts = 0.0011, [(21_000, 10**6), (40_100, 2 * 10**6)]

    def density(p):
        return stats.binom.pmf(*counts[0], p + gap) * stats.binom.pmf(*counts[1], p) / (1 - gap)

    expected = math.log(integrate.quad(density, 0.019, 0.021, epsabs=0, epsrel=1e-11)[0])
    assert log_marginals(difference(*counts), {"type": "point", "value": gap}) == pytest.approx([expected], abs=1e-8)


def test_the_ends_of_a_risk_difference(log_marginals):
    ends = [{"type": "point", "value": value} for value in (1, -1)]
    assert log_marginals(difference((4, 4), (0, 3)), *ends) == [pytest.approx(0, abs=1e-10), None]


@pytest.mark.parametrize(
    ("more", "pointer"),
    [
        ({}, "/test/scale"),
        ({"test": {"scale": 5}}, "/test/scale"),
        ({"test": {"scale": 0.1, "null_interval": [-10, None]}}, "/test/null_interval"),
        ({"test": {"prior": {"type": "normal", "sd": 5}}}, "/test/prior/sd"),
    ],
)
def test_a_risk_difference_needs_a_scale_that_is_not_in_percent(faults, more, pointer):
    assert "0.05" in faults({"data": difference((4, 9), (2, 9)), **more})[pointer]


def test_measures_do_not_mix(faults):
    data, test = difference((4, 9), (2, 9)), {"scale": 0.1}
    assert "/data/baseline_sd" in faults({"data": data | {"baseline_sd": 1}, "test": test})
    assert "/given" in faults({"data": data, "given": pair((1, 9), (2, 9)), "test": test})
    assert "/looks/1" in faults({"looks": [pair((1, 5), (1, 5)), data], "test": test}, "sequential")
