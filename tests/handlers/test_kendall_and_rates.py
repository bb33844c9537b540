"""Kendall's τ, partial correlations and two rates."""

import io
import math
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

RATES = {
    "type": "two_rates",
    "treatment_events": 8,
    "treatment_exposure": 120.5,
    "control_events": 19,
    "control_exposure": 98,
}
TAU = {"type": "kendall", "tau": 0.3, "n": 25}
PARTIAL = {"type": "correlation", "r": 0.4, "n": 30, "controls": 3}


@pytest.fixture
def log_factor(ask):
    return lambda data, **more: ask({"data": data, **more})["comparisons"][0]["log_bayes_factor"]


@pytest.mark.parametrize("alpha", [0.5, 0.8, 1, 3, 7.3])
def test_a_cosine_prior_is_a_stretched_beta_on_the_sine(log_marginals, alpha):
    z = 0.3 * 300 / math.sqrt(25 * 24 * 55 / 18)
    expected, _ = integrate.quad(
        lambda share: stats.norm.pdf(z - 15 / math.pi * math.asin(2 * stats.beta.ppf(share, alpha, alpha) - 1)), 0, 1
    )
    assert log_marginals(TAU, {"type": "cosine", "alpha": alpha}) == pytest.approx([math.log(expected)], abs=1e-7)


def test_kendall_sees_only_the_order(log_factor, rng):
    x, y = rng.integers(0, 9, (2, 40))
    plain = log_factor({"type": "kendall", "x": x.tolist(), "y": y.tolist()})
    assert log_factor({"type": "kendall", "x": [*np.exp(x).tolist(), None], "y": [*(y**3).tolist(), 1]}) == plain


@pytest.mark.parametrize("levels", [(2, 2), (2, 9), (5, 5), (1000, 3)])
def test_kendall_allows_for_ties(log_marginals, rng, levels):
    x, y = (rng.integers(0, each, 60).tolist() for each in levels)
    test = stats.kendalltau(x, y, method="asymptotic")
    z = math.copysign(stats.norm.isf(test.pvalue / 2), test.statistic)
    found = log_marginals({"type": "kendall", "x": x, "y": y}, {"type": "point", "value": 0.1})
    assert found == pytest.approx([stats.norm.logpdf(z - 0.15 * math.sqrt(60))], abs=1e-10)


def test_kendall_is_standardised_over_all_permutations(log_marginals):
    x, y = np.array([0, 0, 0, 1, 1, 1]), [1, 1, 2, 1, 3, 2]
    scores = [(np.sign(x - x[:, None]) * np.sign(np.subtract.outer(each, each).T)).sum() for each in permutations(y)]
    found = log_marginals({"type": "kendall", "x": x.tolist(), "y": y}, {"type": "point", "value": 0})
    assert found == pytest.approx([stats.norm.logpdf(scores[0] / np.std(scores))], abs=1e-12)


def test_each_control_costs_one_pair(ask, log_factor):
    assert log_factor(PARTIAL) == log_factor({"type": "correlation", "r": 0.4, "n": 27})
    assert ask({"data": PARTIAL}, "posterior")["parameter"] == "partial correlation"


@pytest.mark.parametrize("log_ratio", [-2, 0, 0.7])
def test_two_rates_are_poisson_counts_given_their_total(log_marginals, log_ratio):
    means = np.array([120.5 * math.exp(log_ratio), 98]) / 7
    expected = stats.poisson.logpmf([8, 19], means).sum() - stats.poisson.logpmf(27, means.sum())
    assert log_marginals(RATES, {"type": "point", "value": log_ratio}) == pytest.approx([expected], abs=1e-11)


def test_no_events_are_no_evidence(log_factor):
    assert log_factor(RATES | {"treatment_events": 0, "control_events": 0}) == pytest.approx(0, abs=1e-10)


def test_a_rate_ratio_may_be_given_as_it_is(log_factor):
    raw = log_factor(RATES, test={"null_value": 2, "units": "raw"})
    assert raw == pytest.approx(log_factor(RATES | {"treatment_exposure": 241}), abs=1e-10)


@pytest.mark.parametrize("data", [RATES, TAU, PARTIAL], ids=lambda data: data["type"])
def test_rows_pools_and_earlier_data_agree(client, log_factor, data):
    both = log_factor({"type": "pooled", "studies": [data, data]})
    assert log_factor(data) + log_factor(data, given=data) == pytest.approx(both, abs=1e-9)
    table = pl.DataFrame([data, data]).drop("type").write_csv()
    rows = client.post("/v1/batch", query_string={"type": data["type"]}, data=table, content_type="text/csv")
    assert pl.read_csv(io.BytesIO(rows.data))["log_bayes_factor"].to_list() == pytest.approx([log_factor(data)] * 2)


@pytest.mark.parametrize(
    ("request_", "pointer", "words"),
    [
        ({"data": PARTIAL | {"controls": 28}}, "/data/controls", "not subjects"),
        (
            {"data": {"type": "correlation", "x": [1, 2, 4], "y": [3, 1, 2], "controls": 1}},
            "/data/controls",
            "residuals",
        ),
        ({"data": PARTIAL, "given": PARTIAL | {"controls": 0}}, "/given", "partial correlation"),
        ({"data": TAU | {"type": "correlation"}}, "/data/tau", "`kendall`"),
        ({"data": {"type": "kendall", "rho": 0.3, "n": 20}}, "/data/rho", "Spearman"),
        ({"data": {"type": "kendall", "x": [1, 1, 1], "y": [3, 1, 2]}}, "/data/x", "do not vary"),
        ({"data": RATES, "test": {"null_value": 1}}, "/test/units", "ratios"),
        ({"data": RATES | {"control_trials": 50}}, "/data/control_trials", "`two_proportions`"),
        ({"data": RATES, "test": {"prior": {"type": "cosine", "alpha": 1}}}, "/test/prior/type", "-1 to 1"),
    ],
)
def test_what_could_mean_something_else_is_refused(faults, request_, pointer, words):
    assert words in faults(request_)[pointer]


def test_new_events_need_new_exposure(faults):
    assert "no time" in str(faults({"looks": [RATES, RATES | {"control_events": 25}]}, "sequential"))


@pytest.mark.parametrize("controls", [None, 0, 2])
def test_every_look_has_the_same_controls(faults, controls):
    assert "/looks/1" in str(faults({"looks": [PARTIAL, PARTIAL | {"n": 40, "controls": controls}]}, "sequential"))
