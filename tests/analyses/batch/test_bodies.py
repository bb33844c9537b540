"""Formats and limits over HTTP."""

import gzip
import io
import json
import pickle

import openpyxl
import polars as pl
import pyreadstat
import pytest
from pytest import approx

from schemas.analyses.batch import MAX_BATCH_BYTES, MAX_ROWS, RESULT_COLUMNS
from schemas.analyses.batch_query import table_options
from schemas.wire.formats import Format
from service.analyses.batch import bodies
from service.api.batch import answer_batch

FRAME = pl.DataFrame({"study": ["=Müller", "b"], "t": [2.1, 2.1], "n1": [20, 0], "n2": [20, 20]})
WRITERS = {
    Format.CSV: FRAME.write_csv,
    Format.TSV: lambda file: FRAME.write_csv(file, separator="\t"),
    Format.XLSX: FRAME.write_excel,
    Format.PARQUET: FRAME.write_parquet,
    Format.ARROW: FRAME.write_ipc_stream,
    Format.JSON: lambda file: file.write(json.dumps({"type": "t_test", "rows": FRAME.to_dicts()}).encode()),
}


def read_sheet(file):
    names, *rows = openpyxl.load_workbook(file).active.values
    return pl.DataFrame(rows, schema=names, orient="row")


READERS = {
    Format.CSV: pl.read_csv,
    Format.TSV: lambda file: pl.read_csv(file, separator="\t"),
    Format.XLSX: read_sheet,
    Format.PARQUET: pl.read_parquet,
    Format.ARROW: pl.read_ipc_stream,
    Format.JSON: lambda file: pl.DataFrame(json.load(file)["rows"]),
}


@pytest.mark.parametrize("wanted", [None, *READERS])
@pytest.mark.parametrize("own", WRITERS)
def test_every_format_is_answered_in_every_other(client, own, wanted):
    WRITERS[own](file := io.BytesIO())
    headers = {"Accept": wanted.value, "Content-Encoding": "gzip"} if wanted else {"Accept": "*/*"}
    body = gzip.compress(file.getvalue()) if wanted else file.getvalue()
    query = "" if own is Format.JSON else "?type=t_test"
    response = client.post(f"/v1/batch{query}", data=body, content_type=own.value, headers=headers)
    assert (response.mimetype, response.headers["X-Failed-Rows"]) == ((wanted or own).value, "1")
    good, bad = READERS[wanted or own](io.BytesIO(response.data)).to_dicts()
    assert list(good) == [*FRAME.columns, *RESULT_COLUMNS]
    assert (good["log_bayes_factor"], good["read_as"]) == (approx(0.52784335), "t_test, two_groups, 20 and 20")
    assert (bad["log_bayes_factor"], bad["problem"][:11]) == (None, "Column 'n1'")
    if own is not Format.XLSX:  # polars wrote it there as a formula
        assert good["study"] == ("'=Müller" if (wanted or own).is_delimited else "=Müller")


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("application/json; charset=utf-8", "application/json"),
        ("application/json, text/plain, */*", "application/json"),
        ("application/json;q=0.5, text/csv;charset=utf-8", "text/csv"),
        ("text/html", "text/csv"),
    ],
)
def test_accept_is_read_with_its_parameters(send, accept, media_type):
    assert send("t,n1\n2,9\n", headers={"Accept": accept}).mimetype == media_type


@pytest.mark.parametrize(("query", "charset"), [("", "windows-1252"), ("encoding=cp1250", "windows-1250")])
def test_a_windows_1250_file_keeps_its_names(send, query, charset):
    response = send("jméno;t;n1\nŠťastný Dvořák;2,1;40\nŹrebię;x;9\n".encode("cp1250"), query)
    assert [line.split(";")[0] for line in response.data.decode("cp1250").splitlines()] == [
        "jméno",
        "Šťastný Dvořák",
        "Źrebię",
    ]
    assert response.mimetype_params == {"charset": charset}


def test_a_table_with_no_rows_is_refused(send):
    response = send("t;n1\n")
    assert response.status_code == 422 and "a header and no rows" in response.text


def test_another_content_encoding_is_refused(send):
    assert send("t,n1\n2,9\n", headers={"Content-Encoding": "br"}).status_code == 415


def test_limits_bind_json_too(client):
    many = b'{"type":"t_test","rows":[' + b"{}," * MAX_ROWS + b"{}]}"
    for body, words in ((many, "1,000,000 rows"), (b" " * (MAX_BATCH_BYTES + 1), "64 MB")):
        headers = {"Content-Encoding": "gzip"}
        response = client.post(
            "/v1/batch", data=gzip.compress(body, 1), content_type="application/json", headers=headers
        )
        assert (response.status_code, words in response.json["detail"]) == (413, True)


def test_the_batch_is_a_plain_function(send):
    function, arguments = pickle.loads(
        pickle.dumps((answer_batch, (b"t,n1\n2,9\n", "text/csv", "", "", [("type", "t_test")])))
    )
    media_type, headers, body = function(*arguments)
    assert (media_type, headers["X-Failed-Rows"], body) == ("text/csv; charset=utf-8", "0", send("t,n1\n2,9\n").data)


@pytest.mark.parametrize("wanted", [Format.CSV, Format.JSON])
@pytest.mark.parametrize("count", [41, 120, 203])
def test_a_table_in_parts_gets_the_answer_that_it_gets_whole(rng, count, wanted):
    cells = [f"{t:.3f},{n}" for t, n in zip(rng.normal(0, 3, count), rng.integers(0, 90, count), strict=True)]
    cells[3::19] = rng.choice(["2,5,7", "NA,9", "=A1,9"], len(cells[3::19]))
    body, options = (
        "\n".join(["t,n1", *cells]).encode(),
        table_options([("type", "t_test"), ("alternative", "greater")]),
    )
    whole, in_parts = (bodies.answer_file(body, False, Format.CSV, options, wanted, size) for size in (count, 40))
    assert in_parts == whole
    assert 0 < whole.totals.failed < count / 2


def test_a_format_that_is_only_read_is_answered_in_csv(send, tmp_path):
    pyreadstat.write_sav(pl.DataFrame({"t": [2.1], "n1": [20.0]}), tmp_path / "studies.sav")
    answer = send((tmp_path / "studies.sav").read_bytes(), content_type=Format.SPSS.value)
    assert (answer.mimetype, answer.headers["X-Failed-Rows"]) == ("text/csv", "0")
