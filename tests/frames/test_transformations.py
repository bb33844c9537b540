"""A transformation in a formula gives what a column computed beforehand gives."""

import math
import statistics

import numpy as np
import pytest

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import InvalidRequestError
from schemas.wire.loading import load
from service.frames.formula import parse
from service.frames.source import Source
from tests.frames.test_levels import from_file
from tests.frames.test_observations import WIDE, observe

TABLE = {"y": [1.5, 2.5, 0.5, 4.0, 3.0, 7.0], "x": [1, 2, 4, 1, 2, 4], "a": ["u", "v"] * 3}
FUNCTIONS = {
    "log({})": math.log,
    "log10({})": math.log10,
    "log2({})": math.log2,
    "log1p({})": lambda x: math.log(1 + x),
    "sqrt({})": math.sqrt,
    "I({}^3)": lambda x: x * x * x,
    "I(log({})^2)": lambda x: math.log(x) ** 2,
}


def standardised(values):
    return [(each - statistics.mean(values)) / statistics.stdev(values) for each in values]


def refusal(formula, table=TABLE, **fields):
    with pytest.raises(InvalidRequestError) as caught:
        observe(formula, table, **fields)
    return caught.value.faults[0]


@pytest.mark.parametrize(("call", "function"), FUNCTIONS.items())
def test_either_side_is_transformed_and_is_a_covariate(call, function):
    found = observe(f"{call.format('y')} ~ {call.format('x')}", TABLE)
    assert found.outcome == pytest.approx(list(map(function, TABLE["y"])))
    assert found.frame.covariates[call.format("x")] == pytest.approx(list(map(function, TABLE["x"])))
    assert (found.data.covariates, found.data.factors) == ((call.format("x"),), ())


@pytest.mark.parametrize("seed", range(5))
def test_scale_uses_the_complete_rows(seed):
    rng = np.random.default_rng(seed)
    table = {"y": rng.normal(size=40).tolist(), "x": rng.lognormal(size=40).tolist(), "a": ["u", "none"] * 20}
    table |= {"id": [1, 2, 3, 4, 5] * 8, "b": ["NA", "NA", "EU", "EU"] * 10}
    gaps = rng.choice(40, 8, replace=False).tolist()
    for row, name, gap in zip(
        gaps, ["y", "x", "a", "id"] * 2, [None, -99, "NA", None, -99, None, -99, -99], strict=True
    ):
        table[name][row] = gap
    found = observe("scale(y) ~ scale(log(x)) + a + b + (1 | id)", table, missing=[-99], levels={"b": ["NA", "EU"]})
    rows = [row for row in range(40) if row not in gaps]
    assert found.outcome == pytest.approx(standardised([table["y"][row] for row in rows]))
    logs = [math.log(table["x"][row]) for row in rows]
    assert found.frame.covariates["scale(log(x))"] == pytest.approx(standardised(logs))


def test_a_wide_table_is_stacked_first():
    table = {"pre": [1, 2, 3], "post": [4, None, 6], "age": [20, 30, 70]}
    wide = WIDE | {"columns": {"pre": {"day": 1}, "post": {"day": 8}}}
    found = observe("scale(log(y)) ~ log2(day) + scale(age) + (1 | id)", table, wide=wide)
    assert found.outcome == pytest.approx(standardised([math.log(each) for each in (1, 2, 3, 4, 6)]))
    assert found.frame.covariates["log2(day)"].tolist() == [0, 0, 0, 3, 3]
    assert found.frame.covariates["scale(age)"] == pytest.approx(standardised([20, 30, 70, 20, 70]))
    fault = refusal("log(y) ~ day + (1 | id)", table | {"post": [4, 5, 0]}, wide=wide)
    assert fault.path == ("data", "table", "post", 2)
    assert "both stacked and a predictor" in refusal("y ~ log(pre) + (1 | id)", table, wide=wide).detail


def test_a_file_is_read_as_it_is_without_a_transformation():
    body = b"Reaction Time;DOSE\n1,5;10%\n2,25;20%\n-99;30%\n4,125;40%\n"
    found = from_file(body, formula="log(reaction_time) ~ sqrt(dose)", missing=[-99])
    assert found.outcome == pytest.approx(np.log([1.5, 2.25, 4.125]))
    assert found.frame.covariates["sqrt(dose)"] == pytest.approx(np.sqrt([10, 20, 40]))
    with pytest.raises(InvalidRequestError) as caught:
        from_file(body, formula="log(reaction_time) ~ sqrt(dose)")
    assert caught.value.faults[0].detail.startswith("Line 4, column 'reaction_time': log(reaction_time) needs")


@pytest.mark.parametrize(
    ("call", "value", "words"),
    [
        ("log(x)", 0, "log1p()"),
        ("log10(x)", -99, "`missing`"),
        ("log1p(x)", -1, "above -1"),
        ("sqrt(x)", -0.5, "0 or more"),
        ("sqrt(log(x))", 0.5, "gets -0.693"),
        ("I(x^2)", 1e60, "beyond 1e100"),
        ("I(x^9)", -1e60, "beyond 1e100"),
        ("scale(x)", "tall", "must be numbers"),
    ],
)
def test_a_value_outside_the_domain_is_a_fault_with_its_row(call, value, words):
    fault = refusal(f"y ~ {call}", TABLE | {"x": [1, None, 3, value, 5, 6]})
    assert fault.path == ("data", "table", "x", 3)
    assert "4, column 'x'" in fault.detail
    assert words in fault.detail


@pytest.mark.parametrize(
    ("formula", "fields", "words"),
    [
        ("y ~ log(x)", {"factors": ["log(x)"]}, "always a covariate"),
        ("y ~ log(x)", {"levels": {"log(x)": [0, 1]}}, "always a covariate"),
        ("log(y) ~ a", {"factors": ["y"]}, "is the outcome"),
        ("y ~ scale(x)", {"table": TABLE | {"x": [0.1] * 6}}, "is constant"),
        ("y ~ scale(x)", {"table": TABLE | {"x": [None] * 6}}, "has no values"),
        ("y ~ log(z)", {}, "no column 'z'"),
        ("y ~ a + offset(log(x))", {}, "`family`"),
        ("y ~ a + strata(x)", {}, "`family`"),
        ("cbind(y, x) ~ a", {}, "one outcome at a time"),
        ("y ~ a + 1 | x", {}, "brackets of its own"),
    ],
)
def test_what_a_linear_model_refuses(formula, fields, words):
    assert words in refusal(formula, **fields).detail


def test_a_name_in_backquotes_is_a_column():
    table = TABLE | {"log(x)": [3, 1, 4, 15, 9, 2]}
    assert observe("y ~ `log(x)`", table).frame.covariates["log(x)"].tolist() == table["log(x)"]
    assert observe("y ~ log(x)", table).frame.covariates["log(x)"] == pytest.approx(np.log(table["x"]))


def test_failures_as_a_difference():
    def failures(total):
        table = {"yes": [1, 5, None], "total": total, "a": ["u", "v", "w"]}
        data = load(LinearModelData, {"formula": "cbind(yes, total - yes) ~ a", "table": table})
        column, cells = Source(data, parse(data.formula)).column("total - yes")
        return column.amounts("A count")[cells]

    np.testing.assert_array_equal(failures([4, 5, 6]), [3, 0, np.nan])
    with pytest.raises(InvalidRequestError) as caught:
        failures([4, 3, 6])
    assert caught.value.faults[0].path == ("data", "table", "total", 1)
    assert "3 is less than 5" in caught.value.faults[0].detail


def test_the_answer_is_that_of_columns_computed_beforehand(ask, rng):
    x, y, a = rng.uniform(1, 9, 30), rng.lognormal(size=30), ["u", "v"] * 15
    options = {
        "test": {"keep": ["log(x)"]},
        "hypotheses": [
            {"name": "plain", "terms": ["log(x)"]},
            {"name": "curved", "terms": ["log(x)", "I(x^2)"], "constraints": [{"term": "I(x^2)", "sign": "positive"}]},
            {"name": "crossed", "terms": ["log(x)", "a", "a:log(x)"]},
        ],
    }

    def answer(formula, **columns):
        table = {"a": a} | {name: values.tolist() for name, values in columns.items()}
        return ask({"data": {"type": "linear_model", "formula": formula, "table": table}, **options})

    found = answer("log(y) ~ log(x) * a + I(x^2)", x=x, y=y)
    expected = answer("z ~ `log(x)` * a + `I(x^2)`", z=np.log(y), **{"log(x)": np.log(x), "I(x^2)": x**2})
    assert found["comparisons"] == expected["comparisons"]
    assert ask({"data": found["data"] | {"table": {"a": a, "x": x.tolist(), "y": y.tolist()}}, **options}) == found
