import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

ZERO = {"type": "point", "value": 0}
NORMAL = {"type": "normal", "mean": 0.2, "sd": 0.7}


def close(value):
    return approx(value, rel=1e-9, abs=1e-9)


def ab(treatment, control, **more):
    names = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
    return {"type": "two_proportions", **dict(zip(names, (*treatment, *control), strict=True)), **more}


@pytest.mark.parametrize(("r", "n"), [(0.99, 26), (-0.3, 3), (1e-4, 10**9)])
def test_with_no_correlation_r_is_a_stretched_beta(log_marginals, r, n):
    expected = (n - 4) / 2 * math.log1p(-r * r) + math.log(special.poch(n / 2 - 1, 0.5) / math.sqrt(math.pi))
    assert log_marginals({"type": "correlation", "r": r, "n": n}, ZERO) == [close(expected)]


def test_a_correlation_against_the_data(ask):
    # pingouin overflows here. The value is from high-precision quadrature.
    answer = ask(
        {"data": {"type": "correlation", "r": -0.856, "n": 64}, "test": {"scale": 1, "alternative": "greater"}}
    )
    assert answer["comparisons"][0]["log_bayes_factor"] == close(-3.986141046588486)


def test_raw_pairs_give_their_r(log_marginals, rng):
    x, noise = rng.normal(size=(2, 12))
    for y in (noise, noise / 9 - x):
        summary = {"type": "correlation", "r": np.corrcoef(x, y)[0, 1], "n": 12}
        raw = {"type": "correlation", "x": (x * 1e-90).tolist(), "y": (y * 1e90).tolist()}
        assert log_marginals(raw, NORMAL) == close(log_marginals(summary, NORMAL))


@pytest.mark.parametrize("baseline_sd", [0.01, 1, 300])
def test_two_proportions_predictions_sum_to_one(log_marginals, baseline_sd):
    priors = [{"type": "point", "value": 2}, {"type": "cauchy", "scale": 1, "lower": 0}]
    tables = [ab((a, 2), (b, 1), baseline_mean=-1, baseline_sd=baseline_sd) for a in range(3) for b in range(2)]
    assert np.exp([log_marginals(table, *priors) for table in tables]).sum(axis=0) == approx(1, abs=1e-10)


def test_two_proportions_against_direct_integration(log_marginals):
    def integrand(baseline):
        groups = stats.binom.pmf([10, 5], [27, 25], special.expit([baseline + 0.4, baseline - 0.4]))
        return groups.prod() * stats.norm.pdf(baseline, scale=10)

    expected = math.log(integrate.quad(integrand, -6, 4, epsabs=0, epsrel=1e-12)[0])
    assert log_marginals(ab((10, 27), (5, 25)), {"type": "point", "value": 0.8}) == [close(expected)]


def test_pooled_binomials_are_one_binomial_times_a_hypergeometric(log_marginals):
    studies = [{"type": "binomial", "successes": k, "trials": n} for k, n in ((12, 20), (0, 3))]
    priors = [{"type": "point", "value": 0.4}, {"type": "logit_normal", "scale": 2}]
    merged = log_marginals({"type": "binomial", "successes": 12, "trials": 23}, *priors)
    split = stats.hypergeom.logpmf(12, 23, 20, 12)
    assert log_marginals({"type": "pooled", "studies": studies}, *priors) == close([each + split for each in merged])


@pytest.mark.parametrize(
    "studies",
    [
        [{"type": "t_test", "t": 2.6, "n1": 20, "n2": 22}, {"type": "t_test", "x": [1, 3, 2.5]}],
        [{"type": "estimate", "estimate": -30, "se": 1, "df": 3}, {"type": "estimate", "estimate": 2, "se": 9}],
        [{"type": "correlation", "r": 0.4, "n": 35}, {"type": "correlation", "x": [1, 2, 4], "y": [2, 1, 7]}],
        [{"type": "poisson", "events": 0}, {"type": "poisson", "events": 7, "exposure": 9}],
        [ab((0, 9), (3, 9)), ab((40, 50), (30, 50), baseline_sd=2)],
    ],
)
def test_evidence_multiplies_along_a_chain(log_marginals, studies):
    parts = [{"weight": 2, "prior": ZERO}, {"weight": 1, "prior": NORMAL}]
    priors = [NORMAL, {"type": "point", "value": 0.3}, {"type": "mixture", "components": parts}]
    first, second = log_marginals(studies[0], *priors), log_marginals(studies[1], *priors, given=studies[0])
    assert log_marginals({"type": "pooled", "studies": studies}, *priors) == close(np.add(first, second).tolist())


def test_a_pooled_peak_narrower_than_the_spacing_of_doubles(log_marginals):
    studies = [{"type": "estimate", "estimate": 0, "se": 1, "df": 10}, {"type": "estimate", "estimate": 1e20, "se": 1}]
    expected = stats.t.logpdf(1e20, 10) + stats.norm.logpdf(1e20, scale=1e20)
    assert log_marginals({"type": "pooled", "studies": studies}, {"type": "normal", "sd": 1e20}) == [close(expected)]


def test_a_point_learns_nothing_even_from_overwhelming_data(log_marginals):
    data, given = {"type": "t_test", "t": 1.5, "n1": 30}, {"type": "t_test", "t": 1e6, "n1": 10**9}
    assert log_marginals(data, ZERO, given=given) == [close(stats.t.logpdf(1.5, 29))]


def test_a_meta_analysis_is_multivariate_normal_at_a_known_heterogeneity(ask, rng):
    estimates, errors = rng.normal(0.3, 0.4, 8), rng.uniform(0.05, 0.4, 8)
    studies = [{"estimate": y, "se": se} for y, se in zip(estimates, errors, strict=True)]

    def density(tau):
        return stats.multivariate_normal.pdf(estimates, np.full(8, 0.2), np.diag(errors**2 + tau**2) + 0.7**2)

    hypotheses = [
        {"name": "fixed", "prior": NORMAL, "heterogeneity": {"type": "point", "value": 0}},
        {"name": "known", "prior": NORMAL, "heterogeneity": {"type": "point", "value": 0.25}},
        {"name": "unknown", "prior": NORMAL, "heterogeneity": {"type": "uniform", "upper": 2}},
    ]
    answer = ask({"data": {"type": "meta_analysis", "studies": studies}, "hypotheses": hypotheses})
    expected = np.log([density(0), density(0.25), integrate.quad(density, 0, 2, epsabs=0, epsrel=1e-12)[0] / 2])
    assert [each["log_marginal_likelihood"] for each in answer["hypotheses"]] == close(expected.tolist())
    assert "inclusion" not in answer


def test_the_meta_analysis_shorthand_averages_four_models(ask):
    data = {"type": "meta_analysis", "measure": "fisher_z", "studies": [{"estimate": y, "se": 0.1} for y in (0.1, 0.5)]}
    answer = ask({"data": data, "test": {"prior_odds": 3}})
    assert [each["name"] for each in answer["hypotheses"]] == ["H0 fixed", "H1 fixed", "H0 random", "H1 random"]
    last = answer["hypotheses"][3]
    assert (last["prior"]["scale"], last["heterogeneity"]["scale"]) == approx((2**0.5 / 4, 0.075))
    a, b, c, d = (each["marginal_likelihood"] for each in answer["hypotheses"])
    found = [(each["term"], each["prior_probability"], each["bayes_factor"]) for each in answer["inclusion"]]
    assert found == [
        ("effect", 0.75, close((b + d) / (a + c))),
        ("heterogeneity", 0.5, close((c + 3 * d) / (a + 3 * b))),
    ]


COIN = {"type": "binomial", "successes": 1, "trials": 2}
META = {"type": "meta_analysis", "studies": [{"estimate": 1, "se": 1}]}


@pytest.mark.parametrize(
    ("request_", "pointer", "words"),
    [
        ({"data": {"type": "correlation", "r": 1, "n": 9}}, "/data/r", "below 1"),
        ({"data": {"type": "correlation", "x": [1, 2, 3], "y": [0.1, 0.2, 0.3]}}, "/data/y", "on a line"),
        ({"data": {"type": "correlation", "x": [1, 1, 1], "y": [1, 2, 3]}}, "/data/x", "do not vary"),
        ({"data": {"type": "correlation", "r": 0, "n": 9}, "test": {"scale": 101}}, "/test/scale", "up to 100"),
        ({"data": ab((3, 2), (1, 2))}, "/data/treatment_successes", "no more"),
        ({"data": ab((1, 2), (1, 2)), "test": {"scale": "wide"}}, "/test/scale", "no named"),
        ({"data": {"type": "pooled", "studies": [COIN, ab((1, 2), (1, 2))]}}, "/data/studies/1/type", "`binomial`"),
        ({"data": COIN, "given": {"type": "poisson", "events": 1}}, "/given/type", "`binomial`"),
        ({"data": COIN, "given": COIN, "test": {"null_value": 1, "prior": {"type": "uniform"}}}, "/given", "'H0'"),
        ({"data": META, "given": COIN}, "/given", "takes no"),
        ({"data": META}, "/data/measure", "add `measure`"),
    ],
)
def test_impossible_summaries(faults, request_, pointer, words):
    assert words in faults(request_)[pointer]
