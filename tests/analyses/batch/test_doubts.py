"""Codes, doubts and `confirm` in batches."""

import io

import numpy as np
import pytest
from openpyxl import Workbook

from schemas.analyses.batch_query import table_options
from schemas.wire.faults import Fault
from schemas.wire.formats import Format
from service.analyses.batch.bodies import answer_file
from service.analyses.batch.plan import Plan
from service.analyses.batch.rows import SEARCHED_ROWS
from service.cli import main
from service.doubts.doubt import Doubt, Stage
from service.doubts.review import DOUBTS
from service.tables.objects import table_of_rows
from service.tables.options import Limits, ReadOptions


def codes(rows):
    return [row["problem_code"] for row in rows]


def with_total(size):
    random = np.random.default_rng(size)
    t, n = random.normal(1, 1, size).round(2), random.integers(10, 90, size)
    return "t,n1\n" + "".join(f"{a:.2f},{b}\n" for a, b in zip([*t, t.sum()], [*n, n.sum()], strict=True))


def test_each_problem_has_its_code(rows):
    table = "successes,trials\n1,3\n1,\nx,3\n-1,3\n1,3,5\n"
    assert codes(rows(table, kind="binomial")) == [None, "required", "unreadable", "invalid", "unreadable"]


@pytest.mark.parametrize("size", [8, SEARCHED_ROWS - 1, SEARCHED_ROWS, 3 * SEARCHED_ROWS])
def test_a_total_is_found_however_the_table_is_split(size, tmp_path):
    table, options = with_total(size).encode(), table_options([("type", "t_test")])
    whole, split = (answer_file(table, False, Format.CSV, options, Format.CSV, part) for part in (10**6, 700))
    (tmp_path / "in.csv").write_bytes(table)
    assert main(["batch", str(tmp_path / "in.csv"), "--type", "t_test", "-o", str(tmp_path / "out.csv")]) == 1
    for answer in (whole.data, split.data, (tmp_path / "out.csv").read_bytes()):
        assert [line.rpartition(b",")[2] for line in answer.splitlines()[1:]] == [b""] * size + [b"total_row"]


def test_a_confirmed_total_is_answered_and_named(send, client, tmp_path, capsys):
    table = with_total(8)
    response = send(table, "confirm=total_row", headers={"Accept": "application/json"})
    assert (response.json["failed"], response.json["confirmed"]) == (0, ["total_row"])
    assert response.headers["X-Confirmed"] == "total_row"
    preview = client.post("/v1/batch/preview?type=t_test&confirm=total_row", data=table, content_type="text/csv")
    assert preview.json["confirmed"] == ["total_row"]
    (tmp_path / "in.csv").write_text(table)
    assert main(["batch", str(tmp_path / "in.csv"), "--type", "t_test", "--confirm", "total_row"]) == 0
    assert "confirmed: total_row" in capsys.readouterr().err
    assert "X-Confirmed" not in send("t,n1\n2,20\n", "confirm=total_row").headers
    assert send(table, "confirm=total_rows").json["errors"][0]["pointer"] == "/confirm/0"


def test_a_hidden_row_is_that_rows_problem(rows):

    book, saved = Workbook(), io.BytesIO()
    for row in (["t", "n1"], [2.1, 20], [0.3, 31], [1.4, 27]):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(saved)
    assert codes(rows(saved.getvalue(), content_type=Format.XLSX.value)) == [None, "hidden_rows", None]
    assert codes(rows(saved.getvalue(), "confirm=hidden_rows", content_type=Format.XLSX.value)) == [None] * 3


def test_a_row_gets_the_doubts_that_it_would_get_alone(monkeypatch):

    for code, stage, limit in (("early", Stage.VALUES, 5), ("late", Stage.MODEL, 3)):

        def find(data, _, limit=limit):
            return [Fault(("data", "t"), "Large.", data.t > limit)]

        monkeypatch.setitem(DOUBTS, code, Doubt(code, stage, find, "", "", "", None))
    block = table_of_rows([{"t": t, "n1": 20} for t in (1, 4, 6)], ReadOptions(Limits(9))).first
    for confirm, expected in (
        ("", [None, "late", "early"]),
        ("early", [None, "late", "late"]),
        ("late,early", [None] * 3),
    ):
        plan = Plan.of(table_options([("type", "t_test"), ("confirm", confirm)]), block)
        results = plan.results(plan.read(block))
        assert [[*results.problem_code.names, None][at] for at in results.problem_code.codes] == expected
        assert results.confirmed == set(filter(None, confirm.split(",")))
        assert all(each.startswith("Column 't': Large.") and each.count("Large") == 1 for each in results.problem.names)


def test_outcomes_get_the_matched_factor(client):
    random = np.random.default_rng(3)
    a, b = np.repeat([0, 1], 20), np.tile([0, 1], 20)
    table = {"a": a.tolist(), "b": b.tolist(), "y": (random.normal(size=40) + 1.5 * (a == b) + a).tolist()}
    data = {"type": "linear_model", "formula": "y ~ a * b"}
    found = client.post("/v1/batch", json=data | {"rows": table}).json["rows"]
    alone = client.post("/v1/evidence", json={"data": data | {"table": table}}).json["inclusion"]
    for row, term in zip(found, alone, strict=True):
        assert row["log_bayes_factor"] == pytest.approx(term["matched_log_bayes_factor"], abs=5e-3)
        assert row["inclusion_log_bayes_factor"] == pytest.approx(term["log_bayes_factor"], abs=5e-3)
        assert row["posterior_probability"] == pytest.approx(row["bayes_factor"] / (1 + row["bayes_factor"]))
    assert [row["favors"] for row in found] == ["inclusion", "exclusion", "inclusion"]


def test_the_question_of_variances_is_one_rows_problem(rows):
    found = rows("mean1,sd1,n1,mean2,sd2,n2\n5,1,40,4,1.1,42\n5,9,6,4,1,60\n")
    assert codes(found) == [None, "ambiguous"]
    assert "`variances`" in found[1]["problem"]


def test_a_doubt_is_one_outcomes_problem(client):
    random = np.random.default_rng(5)
    table = {name: random.normal(50, 5, 30).round(1).tolist() for name in ("y1", "y2", "y3")} | {"g": ["a", "b"] * 15}
    table["y2"][7] = -999
    body = {"type": "linear_model", "formula": "~ g", "outcomes": ["y*"], "rows": table}
    assert codes(client.post("/v1/batch", json=body).json["rows"]) == [None, "missing_code", None]
    answer = client.post("/v1/batch", json=body | {"confirm": ["missing_code"]}).json
    assert (answer["failed"], answer["confirmed"]) == (0, ["missing_code"])


def test_hidden_observations_are_a_doubt(client):
    book, saved = Workbook(), io.BytesIO()
    for row in [("y", "g"), *zip([2.1, 0.3, 1.4, 3.3, 0.8, 1.9], "ababab", strict=True)]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(saved)
    sent = {"data": saved.getvalue(), "content_type": Format.XLSX.value, "headers": {"Accept": "application/json"}}
    assert client.post("/v1/evidence?formula=y~g", **sent).json["errors"][0]["code"] == "hidden_rows"
    assert codes(client.post("/v1/batch?formula=y~g", **sent).json["rows"]) == ["hidden_rows"]
