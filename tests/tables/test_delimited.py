import csv
import io

import numpy as np
import pytest

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format
from service.tables.options import Limits


@pytest.mark.parametrize("seed", range(12))
def test_any_text_is_read_back_with_its_line(table, seed):
    rng = np.random.default_rng(seed)
    separator, ending = ",;\t"[seed % 3], ["\n", "\r\n", "\r", "\n"][seed % 4]
    pieces = ["a", "é", '"', ",", ";", "\t", "\n", "\r\n", "x^", "\\", "b c"]
    rows = [["".join(rng.choice(pieces, rng.integers(4))), str(index), "9"] for index in range(300)]
    file, lines = io.StringIO(newline=""), []
    quoting = csv.QUOTE_ALL if ending == "\r" or seed > 7 else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(["note", "t", "n1"])
    for row in rows:
        file.write(ending * (rng.random() < 0.1))
        lines.append(len(io.StringIO(file.getvalue(), newline="").readlines()) + 1)
        writer.writerow(row)
    whole = table(file.getvalue(), limits=Limits(columns=3, min_line_length=400), chunk_bytes=64).whole()
    assert [[cell or "" for cell in row] for row in whole.cells.rows()] == rows
    assert (whole.lines.tolist(), whole.problems) == (lines, {})


def test_both_readers_agree_on_untidy_text(table, rng):
    def outcome(file, method):
        try:
            whole = table(file, csv_method=method).whole()
        except UnreadableError as error:
            return str(error)
        return whole.cells.rows(), whole.lines.tolist(), whole.problems

    cells = ["1", "", '""', '"a,b"', '"a""b"', '"a\nb"', "x^", " 2", '"x" y', '5"', "\ufeffa", '"', "a,b", "\r", "#a"]
    chances = np.array([6.0] * 7 + [1.0] * 8)
    files = [
        "t,n1\n"
        + "".join(",".join(rng.choice(cells, 2, p=chances / 50)) + rng.choice(["\n", "\r\n", "\n\n"]) for _ in range(3))
        for _ in range(300)
    ]
    fast, slow = ([outcome(file, method) for file in files] for method in ("auto", "python"))
    assert fast == slow
    assert sum(isinstance(each, tuple) for each in fast) > 250


@pytest.mark.parametrize(
    "file",
    [
        '"t" "n1"\n"a" 2.1 20\n"b" 1.5 30\n',
        '"t","n1"\n"1",2.1,20\n"2",1.5,30\n',
        "t\tn1\n1\t2.1\t20\n2\t1.5\t30\n",
        "t\tn1\nBRCA1\t2.1\t20\nTP53\t1.5\t30\n",
    ],
)
def test_row_names_with_no_header_cell(table, numbers, file):
    whole = table(file).whole()
    assert (whole.names, numbers(whole, 1, 2)) == (["", "t", "n1"], [[2.1, 1.5], [20, 30]])


@pytest.mark.parametrize(
    "file",
    ["t,n1\n1,5,30\n2,5,30\n", "t\tn1\n2.1\t20\t22\n1.5\t30\t31\n", "t,n1\n1,5,\n2,5,\n", "t;n1\n3;9;9\n7;9;9\n"],
)
def test_other_long_rows_are_not_taken_for_named_ones(table, file):
    assert list(table(file).whole().problems) == [0, 1]


def test_backslashes_escape_quotes_only_where_they_must(table):
    file = 'note,t,n1\n"a \\"b\\", c",1,2\n"5\\"",1,2\n"C:\\",1,2\n"\\", b",1,2\n'
    whole = table(file).whole()
    assert (whole.cells["0"].to_list(), whole.problems) == (['a "b", c', '5"', "C:\\", '", b'], {})


def test_a_repeated_header_is_left_out_and_another_is_refused(table, numbers):
    whole = table("id,t,n1\na,1,2\n\nID, T ,n_1\nb,3,4\n").whole()
    assert (numbers(whole, 1), whole.lines.tolist()) == ([[1, 3]], [2, 5])
    for second in ("id,n1,t", "id,t,size", "id,t,n1,site", "t,n1"):
        with pytest.raises(InvalidRequestError, match="Line 3 is a second header"):
            table(f"id,t,n1\na,1,2\n{second}\nb,3,4\n").whole()
    with pytest.raises(InvalidRequestError, match="Line 2 looks like data"):
        table("t,n1\n1,2\nid,site,t,n1,n2\nb,c,3,4,5\n")


def test_a_long_cell_is_read_up_to_the_limit_on_a_line(table):
    for row in ("{},1,2\n", '"{}",1,2\n', '"{}" ,1,2\n'):
        assert len(table("note,t,n1\n" + row.format("x" * 140_000)).whole().cells[0, 0].strip()) == 140_000
        with pytest.raises(UnreadableError, match="Line 2 is longer than 1 MB"):
            table("note,t,n1\n" + row.format("x" * 5_000_000)).whole()


def test_an_unclosed_quote_is_named_without_reading_to_the_end(table):
    with pytest.raises(UnreadableError, match="line 52 has a quote that is not closed within 1 MB"):
        table("t,n1\n" + "1,2\n" * 50 + '"1,2\n' + "1,2\n" * 600_000).whole()


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Šťastný, Ťapák; Źrebię", "cp1250"),
        ("Müller", "cp1252"),
        ("Иванов", "cp1251"),
        ("田中", "shift_jis"),
        ("Łukasz", "utf-8"),
        ("Łukasz", "utf-8-sig"),
        ("Łukasz", "utf-16"),
    ],
)
def test_a_file_comes_back_with_its_bytes(table, written, name, encoding, stated):
    file = f"{name}\tt\tn1\n{name}\t-2,5\t30\n".encode(encoding)
    assert written(table(file, encoding=encoding if stated else None)) == file


def test_bytes_past_the_sample_come_back_too(table, written):
    file = ("id,t,n1\n" + "a,1,2\n" * 9 + "Müller,1,2\n").encode("cp1252")
    assert written(table(file, chunk_bytes=10)) == file


def test_a_byte_order_mark_wins_over_a_stated_encoding(table):
    for marked in ("utf-8-sig", "utf-16"):
        assert table('"n2",é\n1,2\n'.encode(marked), encoding="cp1250").names == ["n2", "é"]


def test_another_format_takes_its_own_separator(table, written):
    assert written(table("t;n1\n2,5;30\n"), Format.TSV) == b"t\tn1\n2,5\t30\n"
    assert written(table("t\tn1\n2,5\t30\n", Format.TSV), Format.CSV) == b"t;n1\n2,5;30\n"


def test_too_many_rows_are_counted_before_they_are_read(table):
    limits, row = Limits(columns=9, rows=50, size=10**6), '"a\n1\n2", 1, 2\n'
    assert len(table("note,t,n1\n" + row * 50 + ",,\n", limits=limits).whole()) == 50
    with pytest.raises(TooLargeError, match="at most 50 rows"):
        table("note,t,n1\n" + row * 51, limits=limits)


def test_a_wide_table_is_read_whole(table, rng):
    values = rng.normal(size=(20, 5000)).round(4)
    header = ",".join(["group", *(f"gene{index}" for index in range(5000))])
    rows = [",".join(["ba"[index % 2], *map(str, row)]) for index, row in enumerate(values)]
    whole = table("\n".join(["A title", header, *rows]), names=["group"], limits=Limits(columns=30_000)).whole()
    assert np.array_equal(whole.readable_matrix(range(1, 5001))[0], values.T)
    assert whole.levels(0).names == ["b", "a"]


@pytest.mark.parametrize("ids", ["", '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}",\n'])
def test_a_survey_tools_extra_headers_are_skipped(table, numbers, ids):
    whole = table(f'StartDate,t,n1\nStart Date,"How tall,\nin m?",Age\n{ids}2024-02-01,1.8,20\n').whole()
    assert (numbers(whole, 1, 2), whole.lines.tolist()) == ([[1.8], [20]], [5 if ids else 4])


def test_a_first_row_of_text_is_kept(table):
    assert len(table("StartDate,t\nunknown,absent\n2024-02-01,1.8\n").whole()) == 2


@pytest.mark.parametrize(("text", "cure"), [("t,n1\n\n,\n", "Add the rows"), ("t,n12.5,201.5,30", "--data-binary")])
def test_a_header_needs_rows(table, text, cure):
    with pytest.raises(InvalidRequestError, match=f"a header and no rows.*{cure}"):
        table(text)


def test_a_markdown_fence_is_no_row(table, numbers):
    assert numbers(table("```csv\nt,n1\n2.5,20\n```\n").whole(), 0, 1) == [[2.5], [20]]
