"""Robustness and sequential looks: each of their points is a single request."""

import math
from itertools import pairwise

import pytest
from pytest import approx

from schemas.analyses.evidence import EXAMPLES

T = {"type": "t_test", "t": 2.8, "n1": 40, "n2": 40}


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def leading_log_factor(answer, pair=None):
    names = (pair or answer["comparison"]).items()
    return next(each["log_bayes_factor"] for each in answer["comparisons"] if names <= each.items())


# A table of observations is refused as a look.
LOOKS = {title: each for title, each in EXAMPLES.items() if each["data"]["type"] != "linear_model"}


@pytest.mark.parametrize("example", LOOKS.values(), ids=LOOKS)
def test_the_last_look_equals_the_evidence(ask, example):
    request = {key: value for key, value in example.items() if key != "data"}
    path = ask(request | {"looks": [example["data"]]}, "sequential")["sequential"]
    single = ask(example)
    members = single["comparison"]["numerator"].split(" or ")
    probability = sum(each["posterior_probability"] for each in single["hypotheses"] if each["name"] in members)
    assert path["log_bayes_factors"][-1] == approx(leading_log_factor(single), abs=1e-12)
    assert path["posterior_probabilities"][-1] == approx(probability, rel=1e-10)


def test_the_first_crossing_in_either_direction(ask):
    hypotheses = [
        {"name": name, "prior": {"type": "point", "value": value}} for name, value in (("a", 0.25), ("b", 0.5))
    ]

    def crossing(counts, threshold):
        looks = [{"type": "binomial", "successes": k, "trials": n} for k, n in counts]
        return ask({"looks": looks, "hypotheses": hypotheses, "threshold": threshold}, "sequential")["sequential"][
            "first_crossing"
        ]

    assert crossing([(1, 1), (3, 3), (3, 30)], 8) == {"look": 2, "favors": "b"}
    assert crossing([(1, 1), (3, 3), (3, 30)], 9) == {"look": 3, "favors": "a"}
    assert crossing([(1, 1)], 9) is None


def test_looks_may_mix_forms_and_a_bad_one_is_named(ask, faults):
    looks = [{"type": "t_test", "x": [1, 2, 4], "y": [0, 1]}, T, {"type": "t_test", "d": 0.3, "n1": 99, "n2": 40}]
    found = ask({"looks": looks}, "sequential")["sequential"]["log_bayes_factors"]
    assert found == [log_factor(ask({"data": look})) for look in looks]
    assert "whole" in faults({"looks": [T, T | {"n1": 4.5}]}, "sequential")["/looks/1/n1"]
    assert "first look's type" in faults({"looks": [T, EXAMPLES["Toast"]["data"]]}, "sequential")["/looks/1"]


@pytest.mark.parametrize(
    "title", ["Working memory", "Correlation", "A/B test", "Replication", "Regression", "ANOVA", "Meta-analysis"]
)
def test_a_point_of_the_curve_equals_the_evidence_at_that_scale(ask, title):
    example = EXAMPLES[title]
    found = ask(example | {"vary": {"values": [0.9, 0.3]}}, "robustness")["robustness"]
    pair = ask(example)["comparison"]
    singles = [leading_log_factor(ask(example | {"test": {"scale": scale}}), pair) for scale in (0.9, 0.3)]
    assert found["log_bayes_factors"] == approx(singles, abs=1e-9)
    assert found["chosen"]["log_bayes_factor"] == approx(leading_log_factor(ask(example)), abs=1e-9)


def spike_and_slab(weight=1, **slab):
    slab = {"type": "student_t", "location": 0.3, "scale": 0.4, "df": 3, "lower": -1} | slab
    parts = [{"weight": weight, "prior": {"type": "point", "value": 0}}, {"weight": 1, "prior": slab}]
    return {"data": T, "test": {"prior": {"type": "mixture", "components": parts}}}


@pytest.mark.parametrize("field", ["location", "scale", "df", "lower", "upper", "weight"])
def test_any_numeric_field_can_vary(ask, field):
    path = "components/0/weight" if field == "weight" else f"components.1.{field}"
    found = ask(spike_and_slab() | {"vary": {"field": path, "values": [0.2, 2]}}, "robustness")["robustness"]
    assert found["log_bayes_factors"] == approx([log_factor(ask(spike_and_slab(**{field: each}))) for each in (0.2, 2)])


def test_both_sides_of_a_null_interval_move_unless_one_is_named(ask):
    request = {"data": T, "test": {"null_interval": [-0.1, 0.1]}}
    both, one = (ask(request | {"vary": {"values": 0.1} | named}, "robustness") for named in ({}, {"hypothesis": "H1"}))
    narrow = ask({"data": T, "test": request["test"] | {"scale": 0.1}})
    marginals = [answer["hypotheses"][at]["log_marginal_likelihood"] for answer, at in ((narrow, 1), (ask(request), 0))]
    assert both["robustness"]["log_bayes_factors"] == approx([log_factor(narrow)])
    assert one["robustness"]["log_bayes_factors"] == approx([marginals[0] - marginals[1]])


@pytest.mark.parametrize(
    ("part", "field"),
    [({"type": "point", "value": 0}, "value"), ({"type": "gamma", "shape": 1e9, "rate": 1e9}, "rate")],
)
def test_a_narrow_peak_on_a_mixtures_floor_is_found(ask, part, field):
    wide = {"type": "normal", "sd": 10}
    mixture = {"type": "mixture", "components": [{"weight": 1, "prior": wide}, {"weight": 1, "prior": part}]}
    vary = {"field": f"components/1/{field}"} | (
        {"from": -10, "to": 10} if field == "value" else {"from": 1e8, "to": 7e9}
    )
    hypotheses = [{"name": "a", "prior": wide}, {"name": "b", "prior": mixture}]
    found = ask(
        {"data": {"type": "estimate", "estimate": 3, "se": 0.01}, "hypotheses": hypotheses, "vary": vary}, "robustness"
    )
    assert found["robustness"]["maximum"]["log_bayes_factor"] == approx(
        math.log((1 + 1000 * math.exp(0.045)) / 2), abs=1e-4
    )
    assert [each["favors"] for each in found["robustness"]["regions"]].count("b") == 7


def test_the_maximum_and_the_regions_are_for_the_continuous_range(ask):
    request = {"data": {"type": "estimate", "estimate": 3.5, "se": 1}, "test": {"scale": 1}}
    found = ask(request | {"vary": {"values": [1e-3, 1e5]}}, "robustness")["robustness"]

    def exact(sd):
        return 3.5**2 / 2 * sd**2 / (1 + sd**2) - math.log1p(sd**2) / 2

    best = math.sqrt(3.5**2 - 1)
    assert found["maximum"] == {"value": approx(best, rel=1e-6), "log_bayes_factor": approx(exact(best), abs=1e-10)}
    regions = found["regions"]
    assert [(each["favors"], each["strength"][:4]) for each in regions] == [
        *(("H1", strength) for strength in ("bare", "subs", "stro", "subs", "bare")),
        *(("H0", strength) for strength in ("bare", "subs", "stro", "deci")),
    ]
    assert all(first["to"] == second["from"] for first, second in pairwise(regions))
    edges = [math.exp(exact(each["to"])) for each in regions[:-1]]
    assert edges == approx([3.2, 10, 10, 3.2, 1, 1 / 3.2, 0.1, 0.01], rel=1e-6)


@pytest.mark.parametrize(
    ("request_", "pointer", "words"),
    [
        ({"data": T, "vary": {"field": "scal"}}, "/vary/field", "'scale'"),
        ({"data": T, "vary": {"from": 0, "to": 1}}, "/vary/from", "At 0"),
        ({"data": T, "vary": {"values": [1, 1e7]}}, "/vary/values/1", "1e6"),
        ({"data": T, "vary": {"field": "location"}}, "/vary", "`from` and `to`"),
        ({"data": T, "vary": {"hypothesis": "H2"}}, "/vary/hypothesis", "'H1' and 'H0'"),
        (EXAMPLES["Toast"], "/vary/field", "alpha, beta"),
        (EXAMPLES["Contingency table"] | {"vary": {"field": "scale"}}, "/vary/field", "concentration"),
    ],
)
def test_bad_requests(faults, request_, pointer, words):
    assert words in faults(request_, "robustness")[pointer]


def test_looks_that_share_a_word_are_weighed_as_each_is_alone(ask, faults):
    counts = {"type": "two_proportions", "measure": "risk_difference"}
    looks = [
        counts
        | {
            "treatment_successes": 9 * k,
            "treatment_trials": 30 * k,
            "control_successes": 5 * k,
            "control_trials": 30 * k,
        }
        for k in (1, 4, 20)
    ]
    test = {"scale": 0.1}
    alone = [log_factor(ask({"data": look, "test": test})) for look in looks]
    assert ask({"looks": looks, "test": test}, "sequential")["sequential"]["log_bayes_factors"] == approx(
        alone, abs=1e-9
    )
    misspelt = [look | {"measure": "Risk Difference"} for look in looks]
    assert "not a choice" in faults({"looks": misspelt, "test": test}, "sequential")["/looks/0/measure"]
