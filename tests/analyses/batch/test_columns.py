"""Answers that are sent again, repeated headers, and options that suit only some rows."""

import os

import pytest

from schemas.analyses.batch import RESULT_COLUMNS
from service.cli import main

REPEATED = "M,SD,N,M,SD,N\n5.5,1.1,20,4.5,1.2,21\n"


@pytest.mark.parametrize("accept", ["text/csv", "application/json"])
def test_a_mended_answer_is_answered_like_the_mended_table(send, accept):
    table, headers = "id,t,n1\na,2.1,20\nb,oops,30\n", {"Accept": accept}
    mended = send(table).text.replace("b,oops", "b,1.5")
    assert send(mended, headers=headers).data == send(table.replace("oops", "1.5"), headers=headers).data


def test_json_rows_can_be_sent_again(client):
    first = client.post("/v1/batch", json={"type": "t_test", "rows": [{"t": 2.1, "n1": 20, "problem": [1]}]}).json
    assert first["rows"][0]["problem (column 3)"] == [1]
    assert client.post("/v1/batch", json={"type": "t_test", "rows": first["rows"]}).json == first


def test_your_own_columns_are_kept_whatever_their_names(rows):
    (row,) = rows("Problem,strength,n1,bayes_factor\nanagram,2.1,20,high\n", "column.t=strength")
    assert list(row) == ["Problem", "strength (column 2)", "n1", "bayes_factor (column 4)", *RESULT_COLUMNS]
    assert list(row.values())[:4] == ["anagram", 2.1, 20, "high"]
    assert row["bayes_factor"] == rows("t,n1\n2.1,20\n")[0]["bayes_factor"]


@pytest.mark.parametrize("firsts", [("M", "SD", "N"), ("M (column 1)", "sd (column 2)", "N (column 3)")])
def test_repeated_headers_are_mapped_by_number(rows, firsts):
    fields, names = (
        ("mean1", "sd1", "n1", "mean2", "sd2", "n2"),
        (*firsts, "M (column 4)", "SD (column 5)", "N (column 6)"),
    )
    (row,) = rows(REPEATED, "&".join(f"column.{field}={name}" for field, name in zip(fields, names, strict=True)))
    assert row["bayes_factor"] == rows(REPEATED.replace("M,SD,N,M,SD,N", ",".join(fields)))[0]["bayes_factor"] > 1


def test_a_repeated_header_is_refused_with_the_names_to_use(send):
    assert "'M (column 1)' and 'M (column 4)'" in send(REPEATED, "column.mean1=M").text


def test_a_raw_null_fails_only_the_rows_that_have_no_units(rows):
    good, bad = rows("t,mean1,sd1,n1\n,6,2,16\n2,,,16\n", "units=raw&null_value=5")
    assert good["bayes_factor"] == pytest.approx(rows("t,n1\n2,16\n")[0]["bayes_factor"])
    assert "against 0" not in good["read_as"]
    assert bad["problem"].startswith("Option `units`")


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_protected_output_is_left_alone_and_named(tmp_path, capsys, locked):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("t,n1\n2,20\n")
    target.write_text("kept")
    protected = target if locked == "file" else tmp_path
    protected.chmod(0o555)
    if os.access(protected, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(SystemExit, match="2"):
        main(["batch", str(source), "--type", "t_test", "-o", str(target)])
    protected.chmod(0o755)
    assert capsys.readouterr().err.endswith(f"'{protected}'\n")
    assert target.read_text() == "kept"
