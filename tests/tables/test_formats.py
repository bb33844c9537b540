import datetime
import gzip
import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format
from service.tables.options import Limits

LIMITS = Limits(columns=100, rows=200_000, cells=10**6, size=2**22)
DAY = datetime.date(2024, 2, 1)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def packed(columns, table_format, **options):
    data, file = pa.table(columns), io.BytesIO()
    if table_format is Format.PARQUET:
        pq.write_table(data, file, compression="zstd", **options)
    else:
        with pa.ipc.new_stream(file, data.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(data, **options)
    return file.getvalue()


def test_a_sheet_is_read_below_its_title_with_numbers_as_text(table, numbers):
    rows = [["Table 1"], [], [None, "id", "t", "n1"], [None, "a", 1.234, "30"], [], [None, "b", "−2,5", 1200]]
    whole = table(workbook(Results=rows, Notes=[["t", "n1"], [9, 9]]), Format.XLSX).whole()
    assert (numbers(whole, 2, 3), whole.lines.tolist()) == ([[1.234, -2.5], [30, 1200]], [4, 6])


def test_a_sheet_can_be_named(table, numbers):
    file = workbook(Notes=[["Read me"]], Data=[["t", "n1"], [2, 9]])
    assert numbers(table(file, Format.XLSX, sheet="data").whole(), 0, 1) == [[2], [9]]
    with pytest.raises(InvalidRequestError, match="Notes, Data"):
        table(file, Format.XLSX, sheet="Dat")


def test_a_cover_sheet_is_passed_only_where_one_other_has_a_header(table):
    sheets = {"Cover": [["Read me"]], "Data": [["t", "n1"], [2, 9]], "Notes": [["More"]]}
    assert table(workbook(**sheets), Format.XLSX).dialect.sheet == "Data"
    with pytest.raises(InvalidRequestError, match="`sheet` can name 'Data', 'Notes', 'Pilot'"):
        table(workbook(**sheets, Pilot=sheets["Data"]), Format.XLSX)


def test_errors_dates_and_unsaved_formulas_are_neither_numbers_nor_missing(table):
    rows = [["t", "n2"], *([1, cell] for cell in ("#DIV/0!", DAY, True, "=A2*2", "#N/A", 5))]
    values, wrong = table(workbook(Data=rows), Format.XLSX).whole().numbers(1)
    assert (list(wrong), values[5]) == ([0, 1, 2, 3], 5)


def test_a_formula_gives_its_saved_result(table, numbers):
    book = xlsxwriter.Workbook(file := io.BytesIO())
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ["t", "n1"])
    sheet.write_row(1, 0, [1, 2])
    sheet.write_row(2, 0, [3])
    sheet.write_formula(2, 1, "=A3*10", None, 30)
    book.close()
    assert numbers(table(file.getvalue(), Format.XLSX).whole(), 1) == [[2, 30]]


def test_a_sheet_comes_back_with_its_types(table, written):
    rows = [["t", "day", "note"], [2.5, DAY, "007"], ["NA", DAY, 7], [1, None, True]]
    sheet = openpyxl.load_workbook(io.BytesIO(written(table(workbook(Data=rows), Format.XLSX))))["Data"]
    midnight = datetime.datetime(2024, 2, 1)
    assert list(sheet.values)[1:] == [(2.5, midnight, "007"), ("NA", midnight, 7), (1, None, "true")]


def test_text_in_a_sheet_is_never_a_formula_or_markup(table, written):
    notes = ["=1+1", "{=A1}", "http://example.org", "<r>a & b</r>"]
    file = written(table("t,note\n" + "".join(f"1,{note}\n" for note in notes)), Format.XLSX)
    cells = openpyxl.load_workbook(io.BytesIO(file)).active["B"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(note, "s", None) for note in notes]


def test_text_that_no_sheet_can_hold_is_refused(table, written):
    with pytest.raises(InvalidRequestError, match="32,767 characters"):
        written(table("t,note\n1," + "x" * 40_000), Format.XLSX)


@pytest.mark.parametrize("table_format", [Format.PARQUET, Format.ARROW])
def test_typed_formats_keep_their_types(table, written, table_format):
    columns = {
        "t": pa.array([2.1, None], pa.float32()),
        "n1": [2**60, 3],
        "day": [DAY, None],
        "g": pa.array(["b", "a"]).dictionary_encode(),
        "on": [True, False],
    }
    file = packed(columns, table_format)
    whole = table(file, table_format, limits=LIMITS).whole()
    assert (whole.numbers(0).values[0], whole.levels(3).names) == (2.1, ["b", "a"])
    answer = pa.BufferReader(written(table(file, table_format)))
    found = pq.read_table(answer) if table_format is Format.PARQUET else pa.ipc.open_stream(answer).read_all()
    assert found.to_pylist() == pa.table(columns).to_pylist()
    assert (
        written(table(file, table_format), Format.CSV).splitlines()[1] == b"2.1,1152921504606846976,2024-02-01,b,true"
    )


@pytest.mark.parametrize("table_format", [Format.XLSX, Format.PARQUET, Format.ARROW])
def test_each_format_reads_what_it_writes(table, written, table_format):
    rows = "a,2.5,30\nb,,4\n"
    file = written(table("id,t,n1\n" + rows), table_format)
    again = table(gzip.compress(file), table_format, is_gzipped=True)
    assert written(again, Format.CSV).decode() == "id,t,n1\n" + rows


def test_only_an_arrow_stream_may_have_no_rows(table):
    columns = {"t": pa.array([], pa.float64())}
    assert table(packed(columns, Format.ARROW), Format.ARROW).names == ["t"]
    with pytest.raises(InvalidRequestError, match="a header and no rows"):
        table(packed(columns, Format.PARQUET), Format.PARQUET)


def test_a_stream_of_tiny_batches_makes_large_blocks(table):
    blocks = table(packed({"t": range(500)}, Format.ARROW, max_chunksize=1), Format.ARROW).blocks()
    assert [block.numbers(0).values.tolist() for block in blocks] == [list(range(500))]


def test_nested_columns_are_refused_by_name(table):
    with pytest.raises(InvalidRequestError, match="Column 'draws' holds 'list"):
        table(packed({"t": [1], "draws": [[1, 2]]}, Format.PARQUET), Format.PARQUET)


def with_member(file, name, content):
    with zipfile.ZipFile(file := io.BytesIO(file), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def repeated_text():
    return {"t": pa.DictionaryArray.from_arrays(pa.array([0] * 100_000), pa.array(["x" * 100_000]))}


def shared_text():
    book = xlsxwriter.Workbook(file := io.BytesIO())
    book.add_worksheet().write_column(0, 0, ["t", *["x" * 30_000] * 1000])
    book.close()
    return file.getvalue()


BOMBS = {
    "gzip": (Format.CSV, lambda: gzip.compress(b"t,n1\n" + b"1" * 2**23)),
    "xlsx": (Format.XLSX, lambda: with_member(workbook(Data=[["t"]]), "xl/big.xml", b" " * 2**23)),
    "xlsx shared text": (Format.XLSX, shared_text),
    "parquet rows": (Format.PARQUET, lambda: packed({"t": pa.nulls(10**6, pa.int8())}, Format.PARQUET)),
    "parquet text": (Format.PARQUET, lambda: packed({"t": ["x" * 2**23]}, Format.PARQUET)),
    "parquet dictionary": (Format.PARQUET, lambda: packed(repeated_text(), Format.PARQUET, store_schema=False)),
    "arrow rows": (Format.ARROW, lambda: packed({"t": pa.nulls(10**9)}, Format.ARROW)),
    "arrow text": (Format.ARROW, lambda: packed({"t": ["x" * 2**23]}, Format.ARROW)),
    "arrow dictionary": (Format.ARROW, lambda: packed(repeated_text(), Format.ARROW)),
}


@pytest.mark.parametrize("name", BOMBS)
def test_limits_bind_the_unpacked_size(table, name):
    table_format, make = BOMBS[name]
    file = make()
    assert len(file) < 2**17
    with pytest.raises(TooLargeError):
        table(file, table_format, limits=LIMITS, is_gzipped=name == "gzip").whole()


def test_a_compressed_arrow_stream_is_refused_before_it_is_unpacked(table, monkeypatch):
    monkeypatch.delattr(pa.ipc, "open_stream")
    with pytest.raises(TooLargeError):
        table(BOMBS["arrow text"][1](), Format.ARROW, limits=LIMITS)


@pytest.mark.parametrize("table_format", [Format.XLSX, Format.PARQUET, Format.ARROW])
def test_a_damaged_file_is_unreadable(table, written, table_format):
    file = written(table("t,n1\n1,2\n"), table_format)
    for damaged in (b"", b"t,n1\n1,2\n", file[: len(file) // 2]):
        with pytest.raises(UnreadableError):
            table(damaged, table_format, limits=LIMITS).whole()


def test_broken_gzip_is_unreadable(table):
    for damaged in (b"t,n1\n1,2\n", gzip.compress(b"t,n1\n1,2\n")[:-9]):
        with pytest.raises(UnreadableError, match="not gzip"):
            table(damaged, is_gzipped=True).whole()


@pytest.mark.parametrize("table_format", [Format.PARQUET, Format.ARROW])
def test_a_categorical_keeps_its_order(table, table_format):
    dose = pa.DictionaryArray.from_arrays(pa.array([2, 0, None, 1]), pa.array(["low", "NA", "high"]))
    file = packed({"t": ["b", "a", "b", "a"], "dose": dose}, table_format)
    assert table(file, table_format, limits=LIMITS).whole().categories == {1: ["low", "NA", "high"]}


@pytest.mark.parametrize("table_format", [Format.PARQUET, Format.ARROW])
@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+05:45", "+01:00", "Asia/Kolkata"])
def test_a_time_keeps_its_instant_in_any_zone(table, table_format, zone):
    instant = datetime.datetime(2024, 2, 1, 9, tzinfo=datetime.UTC)
    file = packed({"t": [1], "when": pa.array([instant], pa.timestamp("us", zone))}, table_format)
    assert table(file, table_format, limits=LIMITS).whole().cells["1"].to_list() == [instant]
