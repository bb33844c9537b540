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
