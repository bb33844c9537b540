"""The doubts see a transformed column as the table has it."""

import csv

import numpy as np
import pytest

from benchmarks.calibration.user import formula_in
from tests.doubts.test_independence import doubts, with_columns
from tests.doubts.test_random_slopes import factorial

Y = [4.1, 5.2, 3.3, 6.4, 5.5, 4.6, 7.7, 5.8, 6.9, 4.0]
X = [2.0, 1.5, 0.1, 3.5, 3.0, 2.5, 1.0, 4.5, 4.0, 0.5]


def model(formula, **columns):
    return with_columns({"type": "linear_model", "formula": formula, "table": {"y": Y, "x": X}}, **columns)


@pytest.mark.parametrize("name", ["x", "y"])
def test_a_missing_code_under_a_log(name):
    data = model("log(y) ~ log(x) + I(x^2)")
    data["table"][name] = [*data["table"][name][:4], 999, *data["table"][name][5:]]
    (fault,) = doubts(data)
    assert fault.code == "missing_code"
    assert f"999 lies far outside the rest of the column '{name}'" in fault.detail
    assert doubts(data | {"missing": [999]}) == []


def test_a_transformed_value_is_no_code():
    assert doubts(model("y ~ log10(x)", x=[0.1, *range(1000, 1009)])) == []
    assert doubts(model("y ~ I(x^2)", x=[0, 1, 0, 1, 3, 1, 0, 1, 0, 1, 0, 1], y=[*Y, 5.1, 3.9])) == []


def test_a_total_under_a_log():
    (fault,) = doubts(model("log(y) ~ sqrt(x)", y=[*Y, sum(Y)], x=[*X, sum(X)]))
    assert (fault.code, fault.path) == ("total_row", ("data", "table", "y", 10))


def test_a_transformed_column_is_not_left_out(rng):
    dose = np.repeat([1, 2, 4, 8, 16, 32], 8)
    y = np.repeat([0, 9, 2, 14, 3, 12], 8) + rng.normal(size=48)
    assert doubts(model("y ~ log(x)", y=y, x=dose)) == []


def test_a_cure_keeps_the_transformations(ask):
    data = factorial("scale(y) ~ arm * log1p(b) + (1 | id)")
    (fault,) = doubts(data)
    assert formula_in(fault.detail) == "scale(y) ~ arm * log1p(b) + (1 + log1p(b) | id)"
    assert "confirmed" not in ask({"data": data | {"formula": formula_in(fault.detail)}})


def test_a_term_with_a_factor_and_a_transformation(ask):
    data = model("y ~ factor(a) * log(x)", a=[1, 2] * 5)
    hypotheses = [{"name": "none", "terms": []}, {"name": "all", "terms": ["a", "log(x)", "factor(a) : log(x)"]}]
    assert len(ask({"data": data, "hypotheses": hypotheses})["comparisons"]) == 1


def test_a_batch_of_outcomes(client, ask):
    data = model("~ log(x)", z=Y[::-1])
    lines = ["y,x,z", *(",".join(map(str, row)) for row in zip(*data["table"].values(), strict=True))]
    query = {"type": "linear_model", "formula": "~ log(X)", "outcomes": "*"}
    answer = client.post("/v1/batch", query_string=query, data="\n".join(lines), content_type="text/csv")
    rows = list(csv.DictReader(answer.text.splitlines()))
    assert [(row["outcome"], row["term"]) for row in rows] == [("y", "log(X)"), ("z", "log(X)")]
    single = ask({"data": data | {"formula": "z ~ log(x)"}})["comparisons"][0]["log_bayes_factor"]
    assert float(rows[1]["log_bayes_factor"]) == pytest.approx(single)


@pytest.mark.parametrize(
    ("kind", "formula"),
    [("t_test", "log(y) ~ 1"), ("t_test", "Pair(log(y), log(x)) ~ 1"), ("correlation", "~ log(x) + sqrt(y)")],
)
def test_other_tests_of_a_table(kind, formula):
    data = model(formula) | {"type": kind}
    assert doubts(data) == []
    assert [fault.code for fault in doubts(with_columns(data, y=[*Y[:4], 999, *Y[5:]]))] == ["missing_code"]
    assert [fault.code for fault in doubts(with_columns(data, y=[*Y, sum(Y)], x=[*X, sum(X)]))] == ["total_row"]
