"""Missing values, the order of levels, and cells that are neither plain numbers nor labels."""

import datetime
import io
import json

import polars as pl
import pytest

from schemas.analyses.batch import FileOptions
from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.cli import main
from service.frames.files import TableFile
from service.frames.observations import read_observations

Y = [1.5, 2.5, 0.5, 4.0, 3.0, 7.0]


def from_json(column, **fields):
    data = load(LinearModelData, {"formula": "y ~ x", "table": {"y": Y, "x": column}, **fields})
    return read_observations(data, None).table


def from_file(body, file_format=Format.CSV, **fields):
    file = TableFile(io.BytesIO(body), file_format, False, FileOptions.blank())
    return read_observations(load(LinearModelData, {"formula": "y ~ x", **fields}), file).table


def from_csv(column, **fields):
    return from_file(csv({"y": Y, "x": column}), **fields)


def from_parquet(column, **fields):
    body = io.BytesIO()
    pl.DataFrame({"y": Y, "x": column}).write_parquet(body)
    return from_file(body.getvalue(), Format.PARQUET, **fields)


def csv(columns):
    texts = {name: [None if each is None else str(each) for each in cells] for name, cells in columns.items()}
    return pl.DataFrame(texts).write_csv().encode()


@pytest.fixture(params=[from_json, from_csv])
def read(request):
    return request.param


@pytest.mark.parametrize(
    ("cells", "fields", "levels", "codes"),
    [
        ([10, 9, -1], {"factors": "x"}, ["-1", "9", "10"], [2, 1, 0]),
        (["10", "9", "10"], {}, ["9", "10"], [1, 0, 1]),
        (["10%", "5%", "10%"], {}, ["5%", "10%"], [1, 0, 1]),
        ([True, False, True], {}, ["false", "true"], [1, 0, 1]),
        (["Yes", "No", "<NA>"], {}, ["No", "Yes"], [1, 0]),
        (["yes", "no", "maybe"], {}, ["yes", "no", "maybe"], [0, 1, 2]),
        (["b", " b ", "a"], {}, ["b", "a"], [0, 0, 1]),
        (["café", "cafe\u0301", "a"], {}, ["café", "a"], [0, 0, 1]),
        (["A*", "A", "#1"], {}, ["A*", "A", "#1"], [0, 1, 2]),
        (["May", "2D", "20s"], {}, ["May", "2D", "20s"], [0, 1, 2]),
        (["48h", "24h", "48h"], {"factors": "x"}, ["48h", "24h"], [0, 1, 0]),
        (["aa", "Aa", "AA"], {"levels": {"x": ["AA", "Aa", "aa"]}}, ["AA", "Aa", "aa"], [2, 1, 0]),
        (["EU", "NA", "N/A"], {"levels": {"x": ["NA", "unused", "EU"]}}, ["NA", "EU"], [1, 0]),
        ([1.0, 2, 3], {"levels": {"x": [3, "1.0", 2]}}, ["3", "1.0", "2"], [1, 2, 0]),
        ([False, True, None], {"levels": {"x": [True, False]}}, ["true", "false"], [1, 0]),
        (["b", "refused", "a"], {"missing": "refused"}, ["b", "a"], [0, 1]),
        (["b", "#REF!", "a"], {"missing": ["#REF!"]}, ["b", "a"], [0, 1]),
        ([2, -99.0, 1], {"missing": [-99], "levels": {"x": [2, 1]}}, ["2", "1"], [0, 1]),
    ],
)
def test_levels_and_their_order(read, cells, fields, levels, codes):
    factor = read(cells * 2, **fields).frame.factors["x"]
    assert (factor.levels, factor.codes.tolist()) == (levels, codes * 2)


def test_a_categorical_keeps_its_order_and_its_level_na():
    cells = ["high", "NA", "low"] * 2
    column = pl.Series(cells, dtype=pl.Enum(["low", "unused", "NA", "high"]))
    assert from_parquet(column).frame.factors["x"].levels == ["low", "NA", "high"]
    assert from_parquet(column, missing="NA").frame.factors["x"].levels == ["low", "high"]
    assert from_parquet(cells).frame.factors["x"].levels == ["high", "low"]


def test_the_order_of_rows_does_not_change_numeric_levels(rng):
    for _ in range(10):
        cells = rng.permutation([*range(7, 13)]).tolist()
        codes, levels = from_json(cells, factors="x").frame.factors["x"]
        assert (levels, (codes + 7).tolist()) == (["7", "8", "9", "10", "11", "12"], cells)


@pytest.mark.parametrize("form", ["{}%", "{} %", "${}", "{} €"])
def test_percentages_and_money_are_numbers(read, form):
    cells = [form.format(each) for each in (12.5, 30, 999, 7, 45)]
    found = read([*cells, -99], missing=[-99, 999])
    assert (found.frame.covariates["x"].tolist(), found.outcome.tolist()) == ([12.5, 30, 7, 45], [1.5, 2.5, 4, 3])


@pytest.mark.parametrize(
    "form",
    [
        *("2026-03-0{}", "{}/3/26", "0{}.03.2026", "{} Mar 2026", "March {}, 2026", "{}-Mar", "2026-0{}"),
        *("2026-03-0{}T10:00:00Z", "3/{}/2026 9:15 AM", "0:0{}:30", "{} days 00:10:00", "{} min", "{}h 30m", "PT{}S"),
    ],
)
def test_dates_and_durations_are_levels_only_if_listed(read, form):
    cells = [form.format(each) for each in (1, 2, 3)] * 2
    with pytest.raises(InvalidRequestError, match="'x' holds dates or durations"):
        read(cells)
    assert read(cells, factors="x").frame.factors["x"].levels == cells[:3]


@pytest.mark.parametrize("value", [lambda day: datetime.date(2026, 3, day), datetime.timedelta, datetime.time])
def test_typed_dates_and_durations_are_asked_about(value):
    with pytest.raises(InvalidRequestError, match="dates or durations"):
        from_parquet([value(1), value(2)] * 3)


@pytest.mark.parametrize("error", ["#REF!", "#NULL!", "#DIV/0!", "#NAME?", "#¡VALOR!", "#NV", "####", "Err:502", "=A1"])
@pytest.mark.parametrize("fields", [{}, {"factors": "x"}])
def test_a_spreadsheets_error_is_never_a_level(error, fields):
    with pytest.raises(InvalidRequestError) as caught:
        from_csv(["a", "b", error, "a", "b", "a"], **fields)
    (fault,) = caught.value.faults
    assert fault.detail.startswith(f"Line 4, column 'x': '{error}' is a spreadsheet's error")
    assert fault.code == "unreadable"


@pytest.mark.parametrize(
    ("cells", "fields", "words"),
    [
        (["a", "b", "c"], {"levels": {"x": ["a", "b"]}}, "'c' is not among"),
        (["a", "b", "b"], {"levels": {"x": ["a", "b", "a"]}}, "listed twice"),
        (["a", "b", "b"], {"levels": {"z": ["a", "b"]}}, "no column 'z'"),
        (["a", "b", "b"], {"levels": {"y": [1, 2]}}, "is the outcome"),
        ([1, 2, 2], {"levels": {"x": [1, 2]}, "covariates": "x"}, "also in `covariates`"),
        ([1, 2, 2], {"levels": {"x": [1, 2]}, "missing": 2}, "also in `missing`"),
        (["a", "b", "Refused"], {"missing": "refused"}, "a level or a missing value"),
        (["a", "b", "**b**"], {}, "one level or two"),
        (["a", "b", "<b>b</b>"], {}, "one level or two"),
        (["5%", "$6", "7%"], {}, "one unit"),
    ],
)
def test_refusals(read, cells, fields, words):
    with pytest.raises(InvalidRequestError, match=words):
        read(cells * 2, **fields)


def test_a_table_needs_rows():
    with pytest.raises(InvalidRequestError, match="no rows"):
        from_file(b"y,x\n")
    with pytest.raises(InvalidRequestError, match="no rows"):
        from_json([], table={"y": [], "x": []})


def test_a_files_headers_match_in_any_case_or_spacing():
    body = csv({"ID": [1, 2, 3], "Dose Group": [3, 1, 2], "PRE": [1, 2, 4], "Post ": [2, 5, 3]})
    wide = {"outcome": "y", "subject": "id", "columns": {"pre": {"time": "t1"}, "post": {"time": "t2"}}}
    fields = {"formula": "y ~ dose_group + time + (1 | id)", "wide": wide, "levels": {"time": ["t2", "t1"]}}
    found = from_file(body, factors="DoseGroup", **fields)
    assert found.outcome.tolist() == [1, 2, 4, 2, 5, 3]
    codes = {name: factor.codes.tolist() for name, factor in found.frame.factors.items()}
    assert codes == {"dose_group": [2, 0, 1] * 2, "time": [1, 1, 1, 0, 0, 0], "id": [0, 1, 2] * 2}
    with pytest.raises(InvalidRequestError, match="also in `factors`"):
        from_file(body, factors="DoseGroup", covariates="dose group", **fields)


def test_an_exact_header_wins_and_two_near_ones_are_refused():
    near = {"y": Y, "X": ["a", "b"] * 3}
    assert from_file(csv(near | {"x": ["u", "v"] * 3})).frame.factors["x"].levels == ["u", "v"]
    with pytest.raises(InvalidRequestError, match="no column 'x'"):
        from_file(csv(near | {"x_": ["u", "v"] * 3}))


def test_missing_and_levels_hold_on_every_route(ask, client, tmp_path, capsys):
    table = {"y": [*Y, -99, 2.2, 5], "x": ["NA", "EU"] * 4 + ["gone"], "site": ["north"] * 9}
    stated = {"missing": [-99, "gone"], "levels": {"x": ["EU", "NA"]}}
    data = {"type": "linear_model", "formula": "y ~ x"}
    clean = {"y": [*Y, 2.2], "x": ["u", "v"] * 3 + ["v"]}
    expected = pytest.approx(ask({"data": data | {"table": clean}})["comparisons"][0]["log_bayes_factor"])

    answer = ask({"data": data | stated | {"table": table}})
    assert answer["comparisons"][0]["log_bayes_factor"] == expected
    assert (answer["data"]["levels"], answer["data"]["level_order"]) == ({"x": 2}, stated["levels"])
    assert ask({"data": answer["data"] | {"table": table}}) == answer

    query = {"formula": "y ~ x", "missing": "-99,gone", "levels": json.dumps(stated["levels"])}
    assert client.post("/v1/evidence", data=csv(table), query_string=query, content_type="text/csv").json == answer

    (path := tmp_path / "table.csv").write_bytes(csv(table))
    options = [f"--{key}={value}" for key, value in (query | {"missing": '[-99, "gone"]'}).items()]
    assert main(["evaluate", str(path), *options]) == 0
    assert json.loads(capsys.readouterr().out) == answer

    many = {"type": "linear_model", "formula": "~ x", "outcomes": "y", "by": "site"}
    in_json = client.post("/v1/batch", json=many | stated | {"rows": table})
    in_file = client.post(
        "/v1/batch",
        data=csv(table),
        query_string=query | many | {"outcomes": "Y", "by": "SITE"},
        content_type="text/csv",
        headers={"Accept": "application/json"},
    )
    for response in (in_json, in_file):
        (row,) = response.json["rows"]
        assert (row["n"], row["log_bayes_factor"]) == (7, expected)


def test_a_column_that_the_formula_leaves_out_has_its_missing_values_too():
    table = {"y": Y, "x": ["a", "b"] * 3, "cage": [1, 1, -99, 2, 2, -99]}
    column, _ = from_json([], table=table, missing=-99).source.column("cage")
    assert column.levels(is_stated=True, is_group=True).codes.tolist() == [0, 0, -1, 1, 1, -1]
