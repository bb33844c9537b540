import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from service.cli import main


def _table(seed=1, rows=40):
    """With gaps, ties, a pair almost on a line, and a column whose mean turns on which rows are left."""
    random = np.random.default_rng(seed)
    a, b, c, d = random.normal(size=(4, rows))
    table = {"a": a, "b": np.rint(a + b), "close": a + 1e-7 * c, "shifted": d + 1e7 * (np.arange(rows) < 8), "e": c}
    table["e"][:8] = np.nan
    table["b"][random.random(rows) < 0.2] = np.nan
    return {name: [None if np.isnan(each) else each for each in values.tolist()] for name, values in table.items()}


def _csv(table):
    rows = [table, *zip(*table.values(), strict=True)]
    return "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows)


def _matrix(client, table, **more):
    return client.post("/v1/batch", json={"type": "correlation", "outcomes": ["*"], "rows": table} | more)


@pytest.mark.parametrize("test", [{}, {"alternative": "less", "scale": 0.5}])
@pytest.mark.parametrize(
    ("kind", "name", "peer"), [("correlation", "r", stats.pearsonr), ("kendall", "tau", stats.kendalltau)]
)
def test_each_pair_equals_its_single_request(client, kind, name, peer, test):
    table = _table()
    rows = _matrix(client, table, type=kind, test=test).json["rows"]
    assert [(row["x"], row["y"]) for row in rows] == list(combinations(table, 2))
    for row in rows:
        x, y = table[row["x"]], table[row["y"]]
        complete = [pair for pair in zip(x, y, strict=True) if None not in pair]
        single = client.post("/v1/evidence", json={"data": {"type": kind, "x": x, "y": y}, "test": test}).json
        assert row["n"] == len(complete)
        assert row[name] == pytest.approx(peer(*zip(*complete, strict=True))[0], abs=1e-8)
        assert row["log_bayes_factor"] == pytest.approx(single["comparisons"][0]["log_bayes_factor"], abs=1e-9)


def test_by_weighs_each_group_alone(client, rows):
    table = _table()
    found = rows(_csv(table | {"Site": ["u", "v"] * 20}), "outcomes=*&by=site", kind="correlation")
    for start, site in enumerate("uv"):
        alone = _matrix(client, {name: values[start::2] for name, values in table.items()}).json["rows"]
        assert {row["Site"] for row in found[start::2]} == {site}
        assert [row["r"] for row in found[start::2]] == pytest.approx([row["r"] for row in alone])


def test_a_missing_code_is_the_problem_of_its_pairs(client, rows):
    table = _table()
    clean = _matrix(client, table).json["rows"]
    table["e"][0] = -999
    for row in _matrix(client, table).json["rows"]:
        assert row["problem_code"] == ("missing_code" if row["y"] == "e" else None)
    assert _matrix(client, table, missing=[-999]).json["rows"] == clean
    assert rows(_csv(table), "outcomes=*&missing=-999", kind="correlation") == clean
    confirmed = _matrix(client, table, confirm=["missing_code"]).json
    assert (confirmed["failed"], confirmed["confirmed"]) == (0, ["missing_code"])


def test_a_total_is_the_problem_of_the_pairs_that_use_it(client):
    values = np.random.default_rng(2).normal(50, 5, (3, 20)).round(2)
    table = {name: [*each.tolist(), each.sum()] for name, each in zip("abc", values, strict=True)}
    table["c"][-1] = None
    assert [row["problem_code"] for row in _matrix(client, table).json["rows"]] == ["total_row", None, None]


def test_a_pair_that_cannot_be_weighed_says_why(client):
    table = {"a": [1.2, 3.4, 2.2, 5.1], "flat": [0.1] * 4, "few": [1, 2, None, None], "word": list("pqrs")}
    problems = [row["problem"] for row in _matrix(client, table | {"twice": [2.4, 6.8, 4.4, 10.2]}).json["rows"]]
    for problem, words in zip(problems, ["'flat': These values do not", "at least 3", "'word'", "line"], strict=False):
        assert words in problem
    assert _matrix(client, table, outcomes=["a"]).status_code == 422


def test_the_chart_has_a_cell_for_each_pair(send, client):
    spec = send(_csv(_table()), "outcomes=*&format=vega-lite", kind="kendall").json
    cells = spec["vconcat"][0]["layer"][0]["data"]["values"]
    assert [(cell["x"], cell["y"]) for cell in cells] == list(combinations(_table(), 2))
    assert (cells[1]["coefficient"], cells[1]["evidence"]) == ("1.00", "decisive, for")
    picture = client.post("/v1/batch?format=svg", json={"type": "kendall", "outcomes": ["*"], "rows": _table()})
    assert (picture.mimetype, picture.data[:4]) == ("image/svg+xml", b"<svg")
    assert send("t,n1\n2,20", "format=svg").json["errors"][0]["pointer"] == "/format"


def test_the_command_writes_the_rows_and_the_chart(tmp_path, send):
    source, answer, chart = (tmp_path / name for name in ("in.csv", "out.csv", "chart.json"))
    source.write_text(_csv(_table()))
    options = ["--type", "correlation", "--outcomes", "*", "-o", str(answer), "--chart", str(chart)]
    assert main(["batch", str(source), *options]) == 0
    assert answer.read_bytes() == send(_csv(_table()), "outcomes=*", kind="correlation").data
    assert json.loads(chart.read_text()) == send(_csv(_table()), "outcomes=*&format=vega-lite", kind="correlation").json
