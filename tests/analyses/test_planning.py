"""A planned study keeps every setting of its data, and its answer says what was asked and found."""

import math

import pytest

AB_TEST = {"type": "two_proportions", "treatment_trials": 500, "control_trials": 500, "control_rate": 0.1}


def aiming_at(value, probability=0.8, favors="H1"):
    return {
        "truths": [{"name": "expected", "prior": {"type": "point", "value": value}}],
        "target": {"truth": "expected", "favors": favors, "probability": probability},
    }


def fault_of(client, request):
    (fault,) = client.post("/v1/design", json=request).json["errors"]
    return fault


def test_each_control_costs_one_pair(ask):
    plain, partial = (
        ask({"study": {"type": "correlation", "n": 60, "controls": controls}} | aiming_at(0.2), "design")["design"]
        for controls in (0, 5)
    )
    assert partial["study"] == {"type": "correlation", "n": plain["study"]["n"] + 5, "controls": 5}
    assert partial["outcomes"] == plain["outcomes"]


def test_each_look_pays_for_the_controls(ask):
    plain, partial = (
        ask({"study": {"type": "correlation", "n": 40 + k, "controls": k}, "looks": [20 + k, 40 + k]}, "design")
        for k in (0, 5)
    )
    for one, other in zip(plain["design"]["outcomes"], partial["design"]["outcomes"], strict=True):
        assert other["for_numerator"] == pytest.approx(one["for_numerator"], abs=2e-3)


def test_a_truth_can_be_the_treatments_rate(ask):
    by_rate, by_log = (
        ask({"study": AB_TEST, "truths": [{"name": "lift"} | truth]}, "design")["design"]["outcomes"][0]
        for truth in ({"treatment_rate": 0.2}, {"prior": {"type": "point", "value": math.log(9 / 4)}})
    )
    assert by_rate == pytest.approx(by_log)


@pytest.mark.parametrize(
    ("request_", "pointer"),
    [
        ({"study": AB_TEST, "truths": [{"name": "a"}]}, "/truths/0/prior"),
        ({"study": AB_TEST, "truths": [{"name": "a", "treatment_rate": 12}]}, "/truths/0/treatment_rate"),
        (
            {"study": {"type": "binomial", "trials": 9}, "truths": [{"name": "a", "treatment_rate": 0.2}]},
            "/truths/0/treatment_rate",
        ),
        ({"study": {"type": "correlation", "n": 7, "controls": 5}}, "/study/controls"),
        ({"study": {"type": "correlation", "n": 20, "controls": 5}, "looks": [7, 20]}, "/looks/0"),
    ],
)
def test_a_plan_that_cannot_be_is_refused(client, request_, pointer):
    assert fault_of(client, request_)["pointer"] == pointer


@pytest.mark.parametrize(
    ("study", "test", "value"),
    [
        ({"type": "binomial", "trials": 50}, {}, 0.65),
        ({"type": "poisson"}, {"null_value": 1, "prior": {"type": "gamma", "shape": 2, "rate": 2}}, 2),
        (AB_TEST, {}, 1),
    ],
)
def test_a_size_for_counts_states_its_rule(ask, study, test, value):
    summary = ask({"study": study, "test": test} | aiming_at(value), "design")["summary"]
    assert "together with the next 10 sizes. A smaller study may reach it too." in summary


def test_the_stated_rule_is_the_one_that_is_used(ask):
    def chance(trials):
        request = {"study": {"type": "binomial", "trials": trials}, "truths": aiming_at(0.65)["truths"]}
        return ask(request, "design")["design"]["outcomes"][0]["for_numerator"]

    size = ask({"study": {"type": "binomial", "trials": 50}} | aiming_at(0.65), "design")["design"]["study"]["trials"]
    assert chance(size - 1) < 0.8 <= min(map(chance, range(size, size + 11)))


T_TEST = {"type": "t_test", "n1": 20, "n2": 20}


@pytest.mark.parametrize(
    ("study", "alternative", "value", "words"),
    [
        (T_TEST, "greater", -0.5, "is then negative, and that hypothesis says that it is positive"),
        (
            {"type": "correlation", "n": 20},
            "less",
            0.3,
            "is then positive, and that hypothesis says that it is negative",
        ),
        (
            {"type": "binomial", "trials": 20},
            "greater",
            0.3,
            "below 0.5, and that hypothesis says that it is above 0.5",
        ),
        (AB_TEST, "greater", -0.5, "is then negative"),
        (T_TEST, "two-sided", 0, "a large study will favor"),
    ],
)
def test_a_target_against_its_truth_is_told_so(client, study, alternative, value, words):
    fault = fault_of(client, {"study": study, "test": {"alternative": alternative}} | aiming_at(value))
    assert words in fault["detail"]
    assert not any(each in fault["detail"] for each in ("{", "Lower"))


@pytest.mark.parametrize(
    ("t", "vary", "words", "has_peak"),
    [
        (0.1, {}, "throughout", False),
        (4, {}, "throughout", True),
        (4, {"from": 0.05, "to": 0.2}, "throughout", False),
        (2, {}, " from 0.0354 to ", True),
    ],
)
def test_robustness_calls_no_edge_a_peak(ask, t, vary, words, has_peak):
    summary = ask({"data": {"type": "t_test", "t": t, "n1": 40}, "vary": vary}, "robustness")["summary"]
    assert words in summary
    assert ("peak" in summary) == has_peak


def test_robustness_names_each_side_and_rounds_a_peak_at_0(ask):
    hypotheses = [
        {"name": "none", "prior": {"type": "normal", "mean": 0, "sd": 2}},
        {"name": "some", "prior": {"type": "point", "value": 0.3}},
    ]
    request = {"data": {"type": "estimate", "estimate": 0, "se": 1}, "hypotheses": hypotheses}
    summary = ask(request | {"vary": {"field": "value", "from": -3, "to": 2}}, "robustness")["summary"]
    # The factor is √5 exp(−value² / 2), which is 1 at ±√(log 5).
    assert "favor none from -3 to -1.27, some from -1.27 to 1.27 and none from 1.27 to 2." in summary
    assert summary.endswith("and 2.24, with a peak at 0.")


def test_the_report_gives_the_studys_own_baseline_prior(client):
    study = AB_TEST | {"baseline_mean": -2.25, "baseline_sd": 0.75}
    report = client.post("/v1/design?format=report", json={"study": study}).text
    assert "normal (mean -2.25, sd 0.75)" in report
