"""Requests that are easily mistaken for a different question are refused, or read as they were meant."""

import math

import pytest

MEANS = {"type": "t_test", "mean1": 132, "sd1": 15, "n1": 50, "mean2": 124, "sd2": 15, "n2": 50}
RATIO = {"type": "estimate", "ratio": 0.75, "ci_lower": 0.62, "ci_upper": 0.91}
RARE = {
    "type": "two_proportions",
    "treatment_successes": 0,
    "treatment_trials": 1000,
    "control_successes": 0,
    "control_trials": 20000,
}
META = {"type": "meta_analysis", "studies": [{"estimate": 0.02, "se": 0.1}, {"estimate": -0.03, "se": 0.12}]}
AT_ONE = [{"name": "a", "prior": {"type": "point", "value": 1}}, {"name": "b", "prior": {"type": "normal", "sd": 1}}]


def table(factors, **squares):
    return {"type": "anova_table", "subjects": 21, "factors": factors, "sums_of_squares": squares}


@pytest.mark.parametrize(
    ("data", "rest", "pointer", "cure"),
    [
        ({"type": "estimate", "ratio": 0.95, "se": 0.1}, {}, "/data/ratio", "natural log"),
        ({"type": "estimate", "estimate": 1, "sd": 2}, {}, "/data/sd", "standard deviation of the data is not"),
        (RATIO | {"ci_level": 0.05}, {}, "/data/ci_level", "0.95"),
        (RATIO, {"hypotheses": AT_ONE}, "/hypotheses/0/prior/value", "log"),
        (RATIO, {"test": {"units": "raw", "prior": {"type": "normal", "mean": 0.75, "sd": 0.1}}}, "/test/prior", "log"),
        (MEANS | {"mu": 5}, {"test": {"null_value": 5, "units": "raw"}}, "/test/null_value", "only once"),
        (MEANS, {"test": {"null_interval": [-3, 3], "units": "raw", "scale": 10}}, "/test/scale", "`estimate`"),
        (MEANS | {"n1": None, "n2": None, "n": 110, "design": "between", "sd2": 2}, {}, "/data/n1", "each group"),
        (MEANS | {"sd1": None, "sd2": None}, {}, "/data/sd1", "`estimate`"),
        (RARE | {"baseline_mean": 0.02}, {}, "/data/baseline_mean", "log odds"),
        (RARE, {"test": {"null_value": 1}}, "/test/units", "`raw`"),
        (META | {"measure": "fisher_z"}, {"test": {"null_value": 0.1, "units": "raw"}}, "/test/units", "own units"),
        (META, {}, "/data/measure", "`heterogeneity`"),
        (
            {"type": "contingency", "table": [[30, 10, 40], [15, 25, 40], [45, 35, 80]], "sampling": "joint"},
            {},
            "/data/table",
            "sum of the other",
        ),
        (table([{"name": "t", "levels": 3}], t=10, subject=100, residual=30), {}, "/data/factors", "`within`"),
        (
            table([{"name": "g", "levels": 2}, {"name": "t", "levels": 2, "within": True}]),
            {},
            "/data/subjects",
            "not use `anova`",
        ),
    ],
)
def test_it_is_refused_with_a_sound_cure(faults, data, rest, pointer, cure):
    assert cure in faults({"data": data, **rest})[pointer]


def test_a_near_name_for_another_quantity_gets_no_guess(faults):
    assert "Did you mean" not in faults({"data": {"type": "t_test", "t": 2, "n1": 9, "dz": 1}})["/data/dz"]


def test_a_margin_in_odds_ratios_is_their_logs(ask):
    data = META | {"measure": "log_odds_ratio"}
    in_ratios = ask({"data": data, "test": {"null_interval": [0.8, 1.25], "units": "raw"}})
    in_logs = ask({"data": data, "test": {"null_interval": [math.log(0.8), math.log(1.25)]}})
    assert in_ratios["comparisons"] == in_logs["comparisons"]


def test_looks_keep_their_null_mean(faults):
    look = {"type": "t_test", "mean1": 101, "sd1": 15}
    assert (
        "every look"
        in faults({"looks": [look | {"n1": 10, "mu": 100}, look | {"n1": 20}]}, "sequential")["/looks/1/mu"]
    )


def test_an_interval_null_is_not_quoted_as_the_estimate(ask):
    request = {"data": {"type": "t_test", "t": 1.5, "n1": 300}, "test": {"null_interval": [-0.15, 0.15]}}
    assert ask(request, "posterior")["summary"].startswith("Averaged")


def test_rows_that_are_uneven_but_fill_a_rectangle_are_refused(faults):
    table = [[30, 10, 40], [15, 25], [45, 35, 80, 5]]
    assert "/data/table/1" in faults({"data": {"type": "contingency", "table": table, "sampling": "joint"}})
