import csv
import io

import pytest

CLEAN = "study,t,n1,n2\nMüller,-2.345,30,\nb,0.5,1200,1500\n"


def cells(response, separator=","):
    return list(csv.reader(io.StringIO(response.data.decode("utf-8-sig"), newline=""), delimiter=separator))


def test_the_clean_table_equals_json_rows(ask, rows):
    given = [{"study": "Müller", "t": -2.345, "n1": 30, "n2": None}, {"study": "b", "t": 0.5, "n1": 1200, "n2": 1500}]
    test = {"scale": 0.5, "null_interval": [-0.1, 0.1], "alternative": "less"}
    expected = ask({"type": "t_test", "rows": given, "test": test}, "batch")["rows"]
    assert rows(CLEAN, "scale=.5&null_interval=-0.1,0.1&alternative=less") == expected


SAVED_FORMS = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons with points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "quoted decimal commas": 'study,t,n1,n2\nMüller,"-2,345",30,\nb,"0,5",1200,1500\n',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": 'Table 1; t tests, "all"\nt,\n\n' + CLEAN,
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nb", "\n\n,,,\n  \nb") + "\n\n",
    "NA": CLEAN.replace("30,", "30,NA"),
    "whole with a point": CLEAN.replace("30", "30.0").replace("1200", "1.2e3"),
    "unicode minus": CLEAN.replace("-", "−"),
    "header case": CLEAN.replace("t,n1,n2", "T,N_1, n 2 "),
    "spaces": CLEAN.replace(",", ", ").replace("30", "30\u00a0"),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("1500", "1 500"),
    "no last newline": CLEAN.strip(),
    "as R writes it": '"study","t","n1","n2"\n"Müller",-2.345,30,NA\n"b",0.5,1200,1500\n',
}


@pytest.mark.parametrize("table", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_saved_form_gives_the_clean_result(rows, table):
    assert [list(row.values()) for row in rows(table)] == [list(row.values()) for row in rows(CLEAN)]


def test_the_answer_keeps_the_separator_and_the_decimal_mark(send):
    clean, european = cells(send(CLEAN)), cells(send(SAVED_FORMS["semicolons"]), ";")
    assert european == [[cell.replace(".", ",") for cell in row] for row in clean]
    assert cells(send(SAVED_FORMS["quoted decimal commas"])) == european


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('t,n1\n"1,234",30\n', "'1,234' could be 1.234 or 1234"),
        ("t;n1\n2;1,234\n", "'1,234' could be"),
        ("t;n1\n1.234;30\n", "'1.234' could be"),
        ("t;n1\n1.234;30\n0,5;30\n", "'1.234' could be"),
        ("t,n1,n2\n2,5,30,\n", "4 cells, and the header has 3"),
        ("t,n1,n2\n2,30\n", "2 cells, and the header has 3"),
        ("t,n1\n1_0,30\n", "Column 't': '1_0' is not a number"),
        ("t,n1\n2.1*,30\n", "not a number"),
        ("t,n1\n1e999,30\n", "from -1e6 to 1e6"),
        ("t,n1\nNA,NA\n", "Give `t`"),
        ("t,n1,n2,Paired\n2.1,20,20,TRUE\n", "one group"),
    ],
)
def test_an_unclear_row_is_named_and_not_read(rows, table, words):
    first = rows(table)[0]
    assert words in first["problem"]
    assert first["log_bayes_factor"] is None


def test_the_decimal_option_settles_a_lone_number(rows):
    assert [rows("t;n1\n1,234;30\n", f"decimal={mark}")[0]["t"] for mark in ("comma", "point")] == [1.234, 1234]


def test_a_ragged_row_loses_no_text_and_shifts_no_result(send):
    response = send("t,n1\n2,5,30\n2,30\n")
    header, ragged, good = cells(response)
    assert (ragged[:3], len(ragged), len(good)) == (["2", "5,30", ""], len(header), len(header))
    assert response.headers["X-Failed-Rows"] == "1"


@pytest.mark.parametrize(
    ("table", "query", "status", "words"),
    [
        ('s,t,n1\na,2,9\n"b,2,9\nc,2,9\n', "", 400, "line 3"),
        (b"PK\x03\x04" + bytes(range(256)), "", 400, "save the sheet as CSV"),
        ("", "", 422, "No header"),
        ("2.1,30\n", "", 422, "No header"),
        ("2.1,30\nt,n1\n2,9\n", "", 422, "Line 1 looks like data"),
        ("t_value,n1\n2,9\n", "", 422, "column.FIELD=NAME"),
        ("t,T,n1\n2,2,9\n", "", 422, "'t (column 1)' and 'T (column 2)'"),
        (CLEAN, "alternativ=less", 422, "'alternative'"),
        (CLEAN, "scale=1&scale=2", 422, "twice"),
        (CLEAN, "encoding=rot13", 422, "encoding"),
        ("t,n1\n" + "2,9\n" * 1_000_001, "", 413, "1,000,000 rows"),
    ],
    ids=range(11),
)
def test_an_unusable_table(send, table, query, status, words):
    response = send(table, query)
    assert (response.status_code, words in response.json["detail"]) == (status, True), response.json


@pytest.mark.parametrize(
    ("prior", "words"),
    [('{"type":"normal","sd":1,"sd":2}', "'sd' is repeated"), ("{type:normal}", "double quotes")],
)
def test_an_option_with_unreadable_json_is_named(send, prior, words):
    (fault,) = send(CLEAN, f"prior={prior}").json["errors"]
    assert fault["pointer"] == "/prior"
    assert words in fault["detail"]


def test_text_stays_text_and_negative_numbers_stay_numbers(send):
    notes = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " \t=1", '=a,"b"\nc', "-5", "-1.5e-3", "a-b", "-"]
    table = io.StringIO()
    csv.writer(table, quoting=csv.QUOTE_ALL).writerows([["=h", "t", "n1"], *([note, -9, 30] for note in notes)])
    query = (
        'hypotheses=[{"name":"a","prior":{"type":"point","value":0}},{"name":"=b","prior":{"type":"normal","sd":1}}]'
    )
    header, *found = cells(send(table.getvalue(), query))
    assert header[0] == "'=h"
    assert [row[0] for row in found] == [*(f"'{note}" for note in notes[:6]), *notes[6:]]
    assert {(row[1], row[header.index("favors")]) for row in found} == {("-9", "'=b")}


def test_text_after_a_closing_quote_spoils_nothing(rows):
    found = rows('note,t,n1,paired\n"x" y,2,9,yes\n"a,b",2,9,no\n')
    assert [(row["note"], row["problem"]) for row in found] == [("x y", None), ("a,b", None)]


def test_unnamed_and_repeated_columns_all_reach_json(rows):
    assert list(rows(",note,note,t,n1\n1,a,b,2,9\n")[0].values())[:3] == ["1", "a", "b"]
