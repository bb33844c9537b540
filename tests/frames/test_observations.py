from collections import namedtuple

import pytest

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import InvalidRequestError
from schemas.wire.loading import load
from service.frames.observations import read_observations

Y = [1.5, 2.5, 0.5, 4.0, 3.0, 7.0]
A = ["u", "v"] * 3
WIDE = {"outcome": "y", "subject": "id", "columns": {"pre": {"time": "t1"}, "post": {"time": "t2"}}}
SCORES = {"pre": [1, 2, 3], "post": [4, None, 6]}


Observed = namedtuple("Observed", "formula frame outcome data")


def observe(formula, table, **fields):
    data = read_observations(load(LinearModelData, {"formula": formula, "table": table, **fields}), None)
    return Observed(*data.table[:3], data)


def test_roles_gaps_and_the_echo():
    table = {
        "y": [None, 2, 3, 4, 5, 6, 7],
        "a": ["gone", "v", "none", "v", "NA", "none", "v"],
        "b": [1, 1.0, 0, 0, 1, 1, 0],
        "c": [True, False, True, True, False, False, True],
        "x": [1, 2, 3, 4, 5, 6, 7.5],
        "id": [1, 1, 2, 2, 3, 3, 3],
        "unused": [[], None],
    }
    _, frame, outcome, echo = observe("y ~ a + b + c + x + (1 | id)", table)
    assert outcome.tolist() == [2, 3, 4, 6, 7]
    assert {name: (each.codes.tolist(), each.levels) for name, each in frame.factors.items()} == {
        "a": ([0, 1, 0, 1, 0], ["v", "none"]),
        "b": ([1, 0, 0, 1, 0], ["0", "1"]),
        "c": ([0, 1, 1, 0, 1], ["false", "true"]),
        "id": ([0, 1, 1, 2, 2], ["1", "2", "3"]),
    }
    assert frame.covariates["x"].tolist() == [2, 3, 4, 6, 7.5]
    assert (echo.factors, echo.covariates, echo.dropped) == (("a", "b", "c", "id"), ("x",), 2)
    assert "table" not in echo.to_json()
    assert echo.read_as.startswith("linear_model, 5 rows, a (2 levels)")


def test_rows_read_as_columns_do():
    rows = [{"y": y, "a": a} for y, a in zip(Y, A, strict=True)]
    found = observe("y ~ a", [*rows, {"y": 3}])
    assert (found.outcome.tolist(), found.frame.factors["a"].codes.tolist()) == (Y, [0, 1] * 3)
    assert found.data.dropped == 1


def test_a_stated_role_settles_numbers():
    table = {"y": Y, "d": [0.5, 1, 2] * 2}
    assert observe("y ~ factor(d)", table).frame.factors["d"].levels == ["0.5", "1", "2"]
    assert observe("y ~ d", table, factors="d").data.factors == ("d",)
    assert observe("y ~ d", table, covariates=["d"]).data.covariates == ("d",)
    assert observe("y ~ d", {"y": Y, "d": ["none", 1, 2] * 2}, factors="d").data.levels == {"d": 3}
    assert observe("y ~ d", {"y": Y, "d": ["+", "-"] * 3}).frame.factors["d"].levels == ["+", "-"]


def test_a_wide_table_is_stacked():
    _, frame, outcome, echo = observe("y ~ g * time + (1 | id)", SCORES | {"g": ["u", "v", "u"]}, wide=WIDE)
    assert (outcome.tolist(), echo.dropped) == ([1, 2, 3, 4, 6], 1)
    codes = {name: factor.codes.tolist() for name, factor in frame.factors.items()}
    assert codes == {"g": [0, 1, 0, 0, 0], "time": [0, 0, 0, 1, 1], "id": [0, 1, 2, 0, 2]}


@pytest.mark.parametrize(
    ("formula", "columns", "fields", "pointer", "words"),
    [
        ("y ~ grop", {"group": A}, {}, "/formula", "Did you mean 'group'"),
        ("y ~ a", {}, {"factors": ["b"]}, "/factors/0", "no column 'b'"),
        ("y ~ exp(a)", {}, {}, "/formula", "never evaluated"),
        ("~ a", {}, {}, "/formula", "Name the outcome"),
        ("y ~ a", {"y": [1, 2, "ill", 4, 5, 6]}, {}, "/table/y/2", "Row 3, column 'y': 'ill' is not a number"),
        ("y ~ a", {"y": [1, 2, 1e200, 4, 5, 6]}, {}, "/table/y/2", "1e100"),
        ("y ~ a", {"y": [1, 2, [3], 4, 5, 6]}, {}, "/table/y/2", "one number"),
        ("y ~ a", {"y": [1, 2]}, {}, "/table/y", "2 values"),
        ("y ~ a", {"y": [None] * 6}, {}, "/table", "No row"),
        ("y ~ x", {"x": [1, 2, 3, "4o", 5, 6]}, {}, "/table/x/3", "list it in `factors`"),
        ("y ~ x", {"x": list("123456")}, {}, "/table/x/0", "without quotes"),
        ("y ~ x", {"x": ["none", 10, 20] * 2}, {}, "/table/x/0", "a level or a missing value"),
        ("y ~ x", {"x": ["u", "-", "v"] * 2}, {}, "/table/x/1", "a level or a missing value"),
        ("y ~ a", {}, {"covariates": ["a"]}, "/table/a/0", "A covariate must be numbers"),
        ("y ~ a", {"y": [2] * 6}, {}, "/table", "'y' is constant"),
        ("y ~ x", {"x": [2] * 6}, {"covariates": ["x"]}, "/table", "'x' is constant"),
        ("y ~ a", {"y": [1, None, 2, None, 3, None]}, {}, "/table", "only one level"),
        ("y ~ a + (1 | g)", {"g": list(range(6))}, {}, "/formula", "one row for each level"),
        ("y ~ a + (1 | g:a)", {"g": [1, 1, 2, 2, 3, 3]}, {}, "/formula", "one row for each level"),
        ("y ~ a + (0 + a | g)", {"g": [1, 1, 1, 2, 2, 2]}, {}, "/formula", "two models"),
        ("y ~ a + (1 | g)", {"g": [1, 1, 1, 2, 2, 2]}, {"covariates": ["g"]}, "/covariates/0", "a factor"),
        ("y ~ x", {"x": [1, 2, 3] * 2}, {}, "/factors", "levels or amounts"),
        ("y ~ a + ID", {"ID": [11, 12, 13, 14, 15, 16]}, {}, "/factors", "(1 | ID)"),
        ("y ~ x", {"x": ["m", "f", "M"] * 2}, {}, "/table/x/2", "one level or two"),
        ("y ~ x", {"x": ["m", "f", "m."] * 2}, {}, "/table/x/2", "one level or two"),
        ("y ~ `a:b`", {"a:b": A}, {}, "/formula", "interaction"),
        ("y ~ H0", {"H0": A}, {}, "/formula", "name of a model"),
        ("y ~ x", {"y": list(range(1001)), "x": [f"s{i}" for i in range(1001)]}, {}, "/table", "(1 | x)"),
    ],
)
def test_refusals(formula, columns, fields, pointer, words):
    with pytest.raises(InvalidRequestError) as caught:
        observe(formula, {"y": Y, "a": A} | columns, **fields)
    (fault,) = caught.value.faults
    assert fault.pointer == "/data" + pointer
    assert words in fault.detail


@pytest.mark.parametrize(
    ("formula", "columns", "words"),
    [
        ("y ~ time", {}, "count as independent"),
        ("y ~ time + pre + (1 | id)", {}, "both stacked and a predictor"),
        ("y ~ time + (1 | id)", {"time": [1, 2, 3]}, "already"),
        ("y ~ time + (1 | id)", {"id": [1, 2, 1]}, "earlier row"),
        ("y ~ time + (1 | id)", {"post": [1, "x", 1]}, "Row 2, column 'post'"),
    ],
)
def test_refusals_of_wide_tables(formula, columns, words):
    with pytest.raises(InvalidRequestError, match=words):
        observe(formula, SCORES | columns, wide=WIDE)


def test_a_wide_tables_condition_may_be_an_amount():
    wide = WIDE | {"columns": {"pre": {"week": 0}, "post": {"week": 2.5}, "late": {"week": 8}}}
    table, formula = SCORES | {"late": [9, 8, 7]}, "y ~ week + (1 | id)"
    weeks = observe(formula, table, wide=wide, covariates=["week"]).frame.covariates["week"]
    assert weeks.tolist() == [0, 0, 0, 2.5, 2.5, 8, 8, 8]
    with pytest.raises(InvalidRequestError, match="levels or amounts"):
        observe(formula, table, wide=wide)


@pytest.mark.parametrize(
    "slip", ["cafénoir", "café noir.", "café  noir", "café\tnoir", "café noir\u200b", "\uff43afé noir"]
)
def test_a_slip_in_spelling_makes_no_new_level(faults, slip):
    table = {"y": [1, 2, 4, 3, 7, 5], "drink": ["café noir", "café noir", slip, "tea", "tea", "tea"]}
    found = faults({"data": {"type": "linear_model", "formula": "y ~ drink", "table": table}})
    assert "one level or two" in "".join(found.values())
