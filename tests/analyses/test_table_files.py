"""A table of observations or studies as a file: alone, and as a batch of many outcomes."""

import gzip
import io
import json

import numpy as np
import polars as pl
import pytest

from service.cli import main

PARQUET = "application/vnd.apache.parquet"
MODEL = {"formula": "gene1 ~ group + age"}
MANY = {"type": "linear_model", "formula": "~ group + age", "outcomes": "gene*", "by": "site"}


@pytest.fixture
def genes(rng):
    values = {f"gene{index}": rng.normal(size=24).round(2).tolist() for index in (1, 2, 3)}
    values["gene2"][5] = None
    predictors = {"site": ["north", "south"] * 12, "group": ["case"] * 12 + ["none"] * 12}
    return predictors | {"age": rng.uniform(20, 60, 24).round(1).tolist()} | values


def csv(columns, **options):
    return pl.DataFrame(columns, strict=False).write_csv(**options).encode()


@pytest.fixture
def send(client):
    def send(body, query, path="evidence", content_type="text/csv", **headers):
        headers = {"Accept": "application/json"} | headers
        return client.post(f"/v1/{path}", data=body, query_string=query, content_type=content_type, headers=headers)

    return send


def linear(table, **fields):
    return {"data": {"type": "linear_model", "table": table, **MODEL, **fields}}


def test_a_file_in_any_format_gets_the_answer_of_its_json(ask, send, genes):
    expected, parquet = ask(linear(genes) | {"test": {"scale": 0.7, "keep": ["age"]}}), io.BytesIO()
    pl.DataFrame(genes).write_parquet(parquet)
    query = MODEL | {"scale": ".7", "keep": "age", "factors": "group,site"}
    assert send(csv(genes), query).json == expected
    assert send(b"A title\n" + csv(genes, separator=";", decimal_comma=True), query).json == expected
    assert send(gzip.compress(csv(genes)), query, **{"Content-Encoding": "gzip"}).json == expected
    assert send(parquet.getvalue(), query, content_type=PARQUET).json == expected


def test_other_analyses_take_a_file_with_json_in_the_query(ask, send, genes):
    contrasts = [{"name": "c", "term": "group", "weights": {"case": 1, "none": -1}}]
    found = send(csv(genes), MODEL | {"contrasts": json.dumps(contrasts)}, "posterior")
    assert found.json == ask(linear(genes) | {"contrasts": contrasts}, "posterior")
    query = {"formula": "gene1 ~ group"}
    assert send(csv(genes), query, "robustness").json == ask(linear(genes, **query), "robustness")


def test_a_file_may_hold_studies(ask, send):
    studies = [{"estimate": 0.4, "se": 0.2}, {"estimate": 0.1, "se": 0.15}]
    query = {"type": "meta_analysis", "measure": "smd", "column.se": "error"}
    found = send(b"year,Estimate,error\n2001,0.4,0.2\n2007,0.1,0.15\n", query)
    assert found.json == ask({"data": {"type": "meta_analysis", "measure": "smd", "studies": studies}})


@pytest.mark.parametrize(
    ("body", "query", "words"),
    [
        (b"y,a\n1,u\n", {}, "give a `formula`"),
        (b"y,a\n1,u\n", {"formula": "y ~ a", "factor": "a"}, "Did you mean 'factors'"),
        (b"y,a\n1,u\n", {"formula": "y ~ a", "wide": "{"}, "not JSON"),
        (b"y,a\n1,u\n", {"formula": "y ~ a", "wide": "[1]"}, "an object"),
        (b"y,a\n1,u\n\nill,v\n", {"formula": "y ~ a"}, "Line 4, column 'y'"),
        (b"y,a\n1,u\n2,v,w\n", {"formula": "y ~ a"}, "Line 3: This row has 3 cells"),
        (b"y,a,a\n1,u,v\n", {"formula": "y ~ a"}, "2 columns named 'a'"),
        (b"y,a\n", {"formula": "y ~ a"}, "no rows"),
        (b"y,a,g\n1,u,1.1\n2,v,1.10\n", {"formula": "y ~ a + (1 | g)"}, "one level or two"),
        (b"y,a\n1,07\n2,7\n", {"formula": "y ~ factor(a)"}, "one level or two"),
    ],
)
def test_refusals_of_a_file(send, body, query, words):
    response = send(body, query)
    assert response.status_code == 422
    assert words in response.json["errors"][0]["detail"]


def test_only_observations_make_a_json_body_large(client, ask, genes):
    padded = json.dumps(linear(genes)).ljust(3 * 2**20)
    assert client.post("/v1/evidence", data=padded, content_type="application/json").json == ask(linear(genes))
    other = json.dumps({"data": {"type": "t_test"}, "x": "linear_model"}).ljust(3 * 2**20)
    assert client.post("/v1/evidence", data=other, content_type="application/json").status_code == 413


def test_observations_are_no_looks_and_no_pooled_or_earlier_data(faults, genes):
    data, study = linear(genes)["data"], {"type": "t_test", "t": 2, "n1": 9}
    assert "Send each look" in faults({"looks": [data, data]}, "sequential")["/looks"]
    assert "takes no `given`" in faults({"data": data, "given": study})["/given"]
    assert "/given/type" in faults({"data": study, "given": data})
    assert "/data/studies/0/type" in faults({"data": {"type": "pooled", "studies": [data]}})


def test_each_outcome_and_group_gets_what_it_would_alone(ask, send, genes):
    rows = iter(send(csv(genes), MANY, "batch").json["rows"])
    for outcome in ("gene1", "gene2", "gene3"):
        for start, site in enumerate(("north", "south")):
            alone = ask(
                linear({name: cells[start::2] for name, cells in genes.items()}, formula=outcome + MANY["formula"])
            )
            for term, row in zip(alone["inclusion"], rows, strict=False):
                assert list(row.values())[:4] == [outcome, site, term["term"], alone["data"]["n"]]
                assert row["log_bayes_factor"] == pytest.approx(term["log_bayes_factor"], abs=5e-3)
                assert row["posterior_probability"] == pytest.approx(term["posterior_probability"], abs=2e-3)
                assert row["favors"] == ("inclusion" if term["log_bayes_factor"] > 0 else "exclusion")
                assert row["read_as"] == alone["read_as"]
            assert row["term"] == "age"
    assert next(rows, None) is None


def test_a_bad_outcome_or_group_spoils_no_other(send, genes):
    sound = send(csv(genes), MANY, "batch").json["rows"]
    genes |= {"gene4": ["ill"] + ["1"] * 23, "gene5": [2.0] * 24, "gene6": [None] * 24, "gene7": genes["age"]}
    grown = {name: [*cells, cells[1], cells[2]] for name, cells in genes.items()}
    grown["site"][-2:] = "east", "east"
    response = send(csv(grown), MANY, "batch")
    rows = response.json["rows"]
    assert [row for row in rows if row["problem"] is None] == sound
    problems = {(row["outcome"], row["site"]): row["problem"] for row in rows}
    assert "only one level" in problems["gene1", "east"]
    assert "Line 2, column 'gene4'" in problems["gene4", "south"]
    assert "constant" in problems["gene5", "north"]
    assert "No row" in problems["gene6", "north"]
    assert (len(rows), response.json["failed"], response.headers["X-Failed-Rows"]) == (42, 30, "30")


def test_outcomes_come_as_they_are_listed_and_in_every_format(client, send, genes):
    query = MANY | {"outcomes": "gene3,*", "keep": "age"}
    rows = send(csv(genes), query, "batch").json["rows"]
    assert [row["outcome"] for row in rows[::2]] == ["gene3", "gene1", "gene2"]
    body = MANY | {"outcomes": ["gene3", "*"], "test": {"keep": ["age"]}, "rows": genes}
    assert client.post("/v1/batch", json=body).json["rows"] == rows
    assert pl.read_parquet(send(csv(genes), query, "batch", Accept=PARQUET).data).to_dicts() == rows
    text = send(csv(genes, separator=";", decimal_comma=True), query, "batch", Accept="*/*").data
    assert text.startswith(b"outcome;site;term;n;bayes_factor;")
    assert pl.read_csv(text, separator=";", decimal_comma=True).to_dicts() == rows


@pytest.mark.parametrize(
    ("options", "pointer", "words"),
    [
        ({"outcomes": "Gene*"}, "/outcomes/0", "matches no column"),
        ({"outcomes": "ag*"}, "/outcomes/0", "matches no column"),
        ({"outcomes": "gene1,age"}, "/outcomes/1", "is a predictor"),
        ({"outcomes": ""}, "/outcomes", "Add `outcomes`"),
        ({"formula": "gene1 ~ group"}, "/outcomes", "names an outcome too"),
        ({"formula": "~ grop + age"}, "/formula", "Did you mean 'group'"),
        ({"by": "group"}, "/by/0", "is in the formula"),
        ({"by": "sight"}, "/by/0", "no column"),
        ({"by": "term"}, "/by/0", "The answer adds"),
        ({"keep": "sex"}, "/test/keep/0", "sex"),
    ],
)
def test_refusals_of_many_outcomes(send, genes, options, pointer, words):
    (error,) = send(csv(genes), MANY | options, "batch").json["errors"]
    assert error["pointer"] == pointer
    assert words in error["detail"]


def test_the_command_gives_the_services_answers(ask, send, genes, tmp_path, capsys):
    (file := tmp_path / "genes.csv.gz").write_bytes(gzip.compress(csv(genes)))
    assert main(["evaluate", str(file), "--formula", MODEL["formula"], "--covariate-scale", "0.5"]) == 0
    assert json.loads(capsys.readouterr().out) == ask(linear(genes) | {"test": {"covariate_scale": 0.5}})
    options = ["--formula", "~ group + age", "--outcomes", "gene*", "--by", "site"]
    assert main(["batch", str(file), *options, "-o", str(tmp_path / "out.json")]) == 0
    assert json.loads((tmp_path / "out.json").read_text()) == send(csv(genes), MANY, "batch").json


def test_a_table_may_have_thousands_of_outcomes(send, rng):
    values = {f"y{index}": column for index, column in enumerate(rng.normal(size=(1500, 8)))}
    rows = send(csv({"a": ["u", "v"] * 4} | values), {"formula": "~ a", "outcomes": "y*"}, "batch").json["rows"]
    assert [row["outcome"] for row in rows] == list(values)
    assert np.isfinite([row["log_bayes_factor"] for row in rows]).all()


@pytest.mark.parametrize(("name", "measure"), [("g", "smd"), ("Hedges g", "smd"), ("logOR", "log_odds_ratio")])
def test_an_estimate_may_be_named_for_its_measure(ask, send, name, measure):
    data, body = {"type": "meta_analysis", "measure": measure}, f"{name},SE\n0.4,0.2\n0.1,0.15\n".encode()
    studies = [{"estimate": 0.4, "se": 0.2}, {"estimate": 0.1, "se": 0.15}]
    assert send(body, data).json == ask({"data": data | {"studies": studies}})
    assert send(body, data | {"measure": "fisher_z"}).status_code == 422


def test_odds_ratios_are_not_taken_for_their_logs(send):
    query = {"type": "meta_analysis", "measure": "log_odds_ratio"}
    assert "natural logs" in send(b"OR,se\n1.4,0.2\n0.9,0.1\n", query | {"column.estimate": "OR"}).text
    assert "natural logs" in send(b"OR,estimate,se\n1.4,1.4,0.2\n0.9,0.9,0.1\n", query).text
    assert send(b"OR,estimate,se\n1.4,0.34,0.2\n1.1,0.1,0.1\n", query).status_code == 200


def test_a_fault_in_a_study_names_its_line(send):
    body = b"My review\n\nstudy,estimate,se\nLee,0.4,0.2\nChen,0.1,-0.1\n"
    (fault,) = send(body, {"type": "meta_analysis", "measure": "smd"}).json["errors"]
    assert fault["detail"].startswith("Line 5: ")
