"""`/v1/study` gives the study and the outcome from which predictions reproduce the data's Bayes factor."""

import math

import pytest


@pytest.mark.parametrize(
    ("data", "test"),
    [
        ({"type": "binomial", "successes": 30, "trials": 50}, {}),
        ({"type": "t_test", "mean1": 12, "mean2": 9, "sd1": 4, "sd2": 5, "n1": 8, "n2": 11}, {}),
        ({"type": "t_test", "x": [1, None, 4, 2.5], "mu": 1}, {}),
        ({"type": "reported", "text": "t(38) = 2.1", "design": "two_groups"}, {}),
        ({"type": "correlation", "r": 0.4, "n": 30, "controls": 3}, {}),
        ({"type": "estimate", "ci_lower": -1, "ci_upper": 5, "df": 12}, {"scale": 2}),
        ({"type": "estimate", "ratio": 0.7, "ci_lower": 0.5, "ci_upper": 0.98}, {}),
        ({"type": "estimate", "ratio": 0.7, "ci_lower": 0.5, "ci_upper": 0.98}, {"scale": 0.3, "alternative": "less"}),
    ],
)
def test_the_outcome_gives_the_datas_bayes_factor(ask, data, test):
    predicted = ask(ask({"data": data}, "study") | {"test": test}, "predictions")["predictions"]["observed"]
    (comparison,) = ask({"data": data, "test": test})["comparisons"]
    assert predicted["log_bayes_factor"] == pytest.approx(comparison["log_bayes_factor"], abs=1e-6)


@pytest.mark.parametrize(("successes", "rate"), [(3, 1 / 3), (0, 0.05)])
def test_an_ab_test_plans_for_the_controls_rate(ask, successes, rate):
    counts = {"treatment_successes": 4, "treatment_trials": 12, "control_successes": successes, "control_trials": 9}
    assert ask({"data": {"type": "two_proportions"} | counts}, "study")["study"]["control_rate"] == pytest.approx(rate)


def test_data_without_a_study_are_refused(client):
    response = client.post("/v1/study", json={"data": {"type": "kendall", "tau": 0.2, "n": 30}})
    assert (response.status_code, response.json["errors"][0]["pointer"]) == (422, "/data/type")


def test_a_partial_correlation_keeps_its_controls(ask):
    study = ask({"data": {"type": "correlation", "r": 0.4, "n": 30, "controls": 3}}, "study")["study"]
    assert study == {"type": "correlation", "n": 30, "controls": 3}


def test_unequal_variances_give_their_sizes_and_the_pooled_t(ask):
    data = {"type": "t_test", "mean1": 12, "mean2": 9, "sd1": 1, "sd2": 5, "n1": 30, "n2": 11, "variances": "unequal"}
    found = ask({"data": data}, "study")
    assert (found["study"]["n1"], found["study"]["n2"]) == (30, 11)
    assert found["observed"] == pytest.approx(3 / math.sqrt((29 * 1 + 10 * 25) / 39 * (1 / 30 + 1 / 11)))


def test_a_t_of_unknown_sign_is_positive(ask):
    assert ask({"data": {"type": "t_test", "t": 2.1, "n1": 30, "sign_known": False}}, "study")["observed"] == 2.1
