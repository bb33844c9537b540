"""A table as the service reads it, and a batch in brief."""

import gzip
import io
import math

import openpyxl
import polars as pl
import pytest

from schemas.wire.formats import Format


@pytest.fixture
def send(client):
    def send(body, query="", path="table", status=200, content_type="text/csv", **more):
        response = client.post(f"/v1/{path}?{query}", data=body, content_type=content_type, **more)
        assert response.status_code == status, response.json
        return response.json

    return send


def values(table):
    return [column["values"] or column["cells"] for column in table["columns"]]


@pytest.mark.parametrize(
    ("text", "header_line", "expected"),
    [
        ("1\t2\n3\t4\n", None, [[1, 3], [2, 4]]),
        ("1\t\n\t4\n5\t6", None, [[1, None, 5], [None, 4, 6]]),
        ("1 200\t30\n40\t50\n", None, [[1200, 40], [30, 50]]),
        ("1,5\t2\n3,25\t4\n", None, [[1.5, 3.25], [2, 4]]),
        ("1,5\n2\n3,25\n", None, [[1.5, 2, 3.25]]),
        ("rt\n1,5\n2,5\n", 1, [[1.5, 2.5]]),
        ("rt\n1 200\n1 300\n", 1, [[1200, 1300]]),
        ("a,b\n1,5\n2,5\n", 1, [[1, 2], [5, 5]]),
        ("1.5, 2.5, 3", None, [[1.5], [2.5], [3]]),
        ("12%\n14\n15\n", None, [["12%", 14, 15]]),
        ("#DIV/0!\n14\n15\n", None, [["#DIV/0!", 14, 15]]),
        ("10 20 \n30 40 \n", None, [[10, 30], [20, 40]]),
        ("Smith 2001\nJones 2004\n", None, [["Smith 2001", "Jones 2004"]]),
        ("Smith\t0.2\nJones\t0.4\n", None, [["Smith", "Jones"], [0.2, 0.4]]),
        ("NA\tNA\n1\t2\n", None, [[None, 1], [None, 2]]),
        ("\tyes\tno\ndrug\t3\t4\nplacebo\t5\t6\n", 1, [["drug", "placebo"], [3, 5], [4, 6]]),
        ("My study;;\n\nid;a;b\nx;1,5;2\ny;3;4\n", 3, [["x", "y"], [1.5, 3], [2, 4]]),
        ('"a" "b"\n"1" 2.5 3\n"2" 4.5 5\n', 1, [[1, 2], [2.5, 4.5], [3, 5]]),
    ],
)
def test_pasted_text_keeps_its_shape(send, text, header_line, expected):
    table = send(text)
    assert (table["read_as"]["header_line"], values(table), table["problems"]) == (header_line, expected, [])


@pytest.mark.parametrize(
    ("text", "mark", "one", "two"), [("1,5\n2,5", "comma", 1.5, 5), ("1 200\n2 300", "space", 1200, 200)]
)
def test_one_number_or_two_cells_is_refused_until_it_is_settled(send, text, mark, one, two):
    (error,) = send(text, status=422)["errors"]
    assert error["pointer"] == "/separator"
    assert "one number or 2 cells" in error["detail"]
    assert values(send(text, "separator=tab"))[0][0] == one
    assert values(send(text, f"separator={mark}"))[1][0] == two


def test_the_header_can_be_stated(send):
    assert [each["name"] for each in send("id\t2019\na\t3\n", "header=true")["columns"]] == ["id", "2019"]
    assert values(send("x\n1\n2\n", "header=false")) == [["x", 1, 2]]


def test_wrong_cells_and_rows_have_their_lines_even_if_not_shown(send):
    table = send("id\tn\n007\t1\n\n008\t2\n009\t1,200\n010\t#DIV/0!\n011\t3\t4\n012\t5\n", "rows=1")
    ids, sizes = table["columns"]
    assert (table["rows"], table["lines"], ids["kind"], ids["cells"]) == (6, [2], "code", ["007"])
    assert [(each["row"], each["line"]) for each in sizes["problems"]] == [(2, 5), (3, 6)]
    assert "could be 1.2 or 1200" in sizes["problems"][0]["detail"]
    assert [each["line"] for each in table["problems"]] == [7]


def test_a_count_with_a_point_is_not_taken_for_one(send):
    assert values(send("1.000\t3\n")) == [[1], [3]]
    assert values(send("1.000\t3\n", "counts=true")) == [["1.000"], [3]]
    assert values(send("1.000\t3\n", "counts=true&decimal=comma")) == [[1000], [3]]


def test_every_format_gives_the_same_table(send):
    book, sheet, parquet = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    data = book.create_sheet("Data")
    for row in (["g", "y"], ["a", 1.5], ["b", None]):
        data.append(row)
    book.save(sheet)
    pl.DataFrame({"g": ["a", "b"], "y": [1.5, None]}).write_parquet(parquet)
    tables = [
        send(sheet.getvalue(), "sheet=Data", content_type=Format.XLSX.value),
        send(parquet.getvalue(), content_type=Format.PARQUET.value),
        send(gzip.compress(b"g,y\na,1.5\nb,\n"), headers={"Content-Encoding": "gzip"}),
    ]
    assert [values(each) for each in tables] == [[["a", "b"], [1.5, None]]] * 3
    assert tables[0]["read_as"]["sheets"] == ["Sheet", "Data"]


def test_the_types_that_fit_are_named(send):
    assert send("Study,T,N1,N2,p\na,2,20,20,0.05\n")["fits"][0] == {
        "type": "t_test",
        "fields": {"t": "T", "n1": "N1", "n2": "N2"},
    }
    assert {each["type"] for each in send("f,df1,df2,design\n3,2,40,between\n")["fits"]} == {"one_way_anova", "f_test"}
    assert send("a,b\n1,2\n")["fits"] == []


@pytest.mark.parametrize(("text", "query"), [("", ""), ("1", "heading=true"), ("1", "rows=1&rows=2"), ("1", "sheet=a")])
def test_bad_input_is_refused(send, text, query):
    assert send(text, query, status=422)["errors"]


def test_too_many_cells_to_show_are_refused_with_the_cure(send):
    text = ("1\t" * 999 + "1\n") * 2001
    assert "2,000 rows can be shown" in send(text, status=413)["detail"]


def test_a_preview_counts_every_row_and_finds_a_late_bad_one(send):
    # Under a uniform prior, the factor is 2^n / ((n + 1) C(n, k)).
    rows = ["5;10"] * 3997 + ["15;15", "11;10", "5000;5000", "50;100"]
    text = "A title\nsuccesses;trials\n" + "\n".join(rows)
    query = 'type=binomial&prior={"type":"beta","alpha":1,"beta":1}'
    brief = send(text, query, "batch/preview")
    assert [(each["line"], each["cells"]) for each in brief["bad_rows"]] == [(4001, ["11", "10"])]
    assert (
        brief["summary"]
        == "Of 4,000 results, 2 favor H1, 1 favors H0 and 3,997 say little either way. 1 more row has a problem."
    )
    assert [(each["favors"], each["rows"]) for each in brief["verdicts"]] == [("H1", 2), ("H0", 3997), ("H0", 1)]
    few = send("successes;trials\n15;15\n5000;5000\n5;10", query, "batch/preview")["good_rows"]
    assert [each["bayes_factor_text"] for each in few] == ["2050", "2.8e1501", "1/2.71"]
    assert few[1]["log_bayes_factor"] == pytest.approx(5000 * math.log(2) - math.log(5001))


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("2019\t2020\n14\t17\n", True),
        ("2019\n14\n12\n", True),
        ("country\t2015\t2019\t2020\nPeru\t1\t2\t4\n", True),
        ("id\t0\t24\n1\t5\t7\n", True),
        ("0\t24\t48\n11\t30\t25\n14\t38\t21\n9\t27\t33\n", True),
        ("10\t20\n1.5\t2.5\n3.1\t2.2\n4\t0.7\n", True),
        ("12\t15\n14\t17\n11\t19\n13\t13\n", False),
        ("1.5\t2\n3\t4\n", False),
        ("1987\n1992\n2001\n", False),
        ("before\tafter\n2019\t2020\n", False),
    ],
)
def test_a_first_row_of_numbers_that_could_be_names_is_a_question(send, text, is_asked):
    assert bool(send(text)["questions"]) == is_asked
    assert not send(text, "header=false")["questions"]


def test_reported_results_fit_under_any_name_unless_several_columns_have_them(send):
    assert send("paper;found\na;t(38) = 2.1\n", "header=true")["fits"] == [
        {"type": "reported", "fields": {"text": "found"}}
    ]
    assert send("one;two\nr(9) = .2;t(38) = 2.1\n", "header=true")["fits"] == [{"type": "reported", "fields": {}}]
    assert send("t(38) = 2.1\nr(9) = .2\n", "header=true&separator=tab")["fits"] == []


def test_a_matrixs_preview_has_its_pairs_and_the_cure_of_a_total(client):
    rows = {"a": [1, 4, 2, 8, 5, 7, 27], "b": [3, 1, 4, 9, 2, 6, 25]}
    request = {"type": "correlation", "outcomes": ["*"], "rows": rows}
    (row,) = client.post("/v1/batch/preview", json=request).json["bad_rows"]
    assert row["errors"][0]["cures"] == [{"label": "Leave this row out", "rows": [6]}]
    request["confirm"] = ["total_row"]
    (row,) = client.post("/v1/batch/preview", json=request).json["good_rows"]
    assert row["cells"][:3] == ["a", "b", "7"]
    assert row["log_bayes_factor"] == client.post("/v1/batch", json=request).json["rows"][0]["log_bayes_factor"]
    assert client.post("/v1/batch/preview", json=[]).status_code == 422


def test_a_rows_unclear_cell_and_a_total_have_their_questions(send):
    text = "t;n1\n1.253;40\n"
    (error,) = send(text, "type=t_test&set.design=paired", "batch/preview")["bad_rows"][0]["errors"]
    assert [cure["query"] for cure in error["cures"]] == [{"decimal": "point"}, {"decimal": "comma"}]
    text = "t,n1\n1.2,40\n2.5,31\n0.4,22\n3.1,57\n7.2,150\n"
    (error,) = send(text, "type=t_test&set.design=paired", "batch/preview")["bad_rows"][0]["errors"]
    assert (error["code"], error["is_doubt"], "`" in error["question"]) == ("total_row", True, False)


def test_a_file_that_lacks_only_its_design_is_asked_for_that(send):
    (error,) = send("t,n\n2.8,80\n", "type=t_test", "batch/preview", 422)["errors"]
    assert {"set.design": "two_groups"} in [cure["query"] for cure in error["cures"]]
