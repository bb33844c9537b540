import datetime
import io
import re
import zipfile

import numpy as np
import pytest
import xlsxwriter

from schemas.analyses.batch import FileOptions
from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format
from service.analyses.run import request_for
from service.frames.files import TableFile
from service.tables.columns import values_of
from service.tables.options import Limits

ROWS = [["id", "t", "n1"], ["a", 2.5, 20], ["b", 1.5, 30], ["c", 0.5, 40]]


def workbook(rows, change=lambda sheet: None):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        change(sheet)
    return file.getvalue()


def edited(file, *replacements):
    with zipfile.ZipFile(io.BytesIO(file)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for pattern, replacement in replacements:
                text = re.sub(pattern, replacement, text)
            new.writestr(name, text)
    return result.getvalue()


def merged(rows, *ranges):
    cells = "".join(f'<mergeCell ref="{each}"/>' for each in ranges)
    return edited(workbook(rows), ("</sheetData>", f"</sheetData><mergeCells>{cells}</mergeCells>"))


def rows_of(block):
    return [list(row) for row in zip(*(values_of(each, dates_as_text=True) for each in block.cells), strict=True)]


@pytest.fixture
def read(table):
    return lambda file, **options: table(file, Format.XLSX, **options).whole()


@pytest.mark.parametrize(
    ("rows", "ranges", "expected"),
    [
        ([["a", 1, 20], [None, 2], ["b", 3]], ["A2:A3", "C2:C9"], [["a", 1, 20], ["a", 2, 20], ["b", 3, 20]]),
        ([["a", 20], ["b"]], ["B2:C3"], [["a", 20, 20], ["b", 20, 20]]),
        ([["a", 1, 20], [], ["b", 2, 30]], ["A2:A3", "B2:B3", "C2:C3"], [["a", 1, 20], ["b", 2, 30]]),
        ([["a", 1, 20], ["A note"]], ["A3:C3", "F9:G12"], [["a", 1, 20], ["A note", None, None]]),
    ],
    ids=["down", "across", "one tall row", "a note"],
)
def test_merged_cells_hold_their_value_in_each_row(read, rows, ranges, expected):
    assert rows_of(read(merged([ROWS[0], *rows], *ranges))) == expected


def test_a_header_merged_over_two_rows_is_one_header(read):
    rows = [["Table 1"], ["t", "n1", "Time"], [None, None, "pre", "post"], [2.5, 20, 1, 2]]
    block = read(merged(rows, "A1:D1", "A2:A3", "B2:B3", "C2:D2"))
    assert (block.names, rows_of(block)) == (["t", "n1", "pre", "post"], [[2.5, 20, 1, 2]])


STRICT = [
    ("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
    (
        "schemas.openxmlformats.org/officeDocument/2006/relationships",
        "purl.oclc.org/ooxml/officeDocument/relationships",
    ),
]
SPELLINGS = {
    "usual": [],
    "strict": STRICT,
    "no references": [(r'<(c|row) r="\w+"', r"<\1")],
    "single quotes": [(r' (r|hidden|t)="(\w+)"', r" \1='\2'")],
    "prefixed": [(r"<(/?)(sheetData|row|c|v|f)\b", r"<\1x:\2"), ("<worksheet ", '<worksheet xmlns:x="x" ')],
    "absolute paths": [('Target="worksheets', 'Target="/xl/worksheets')],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_sheet_gives_its_cells_hidden_rows_and_formulas(read, spelling):
    def change(sheet):
        sheet.set_row(2, options={"hidden": True})
        sheet.write_formula("C4", "=2*20")

    block = read(edited(workbook(ROWS, change), *SPELLINGS[spelling]))
    assert (rows_of(block), block.hidden) == ([*ROWS[1:3], ["c", 0.5, "=2*20"]], [3])


def test_only_hidden_rows_of_data_are_reported(table):
    def hide(sheet):
        for row in (0, 3, 4, 50):
            sheet.set_row(row, options={"hidden": True})

    opened = table(workbook([["Title"], *ROWS[:2], [], *ROWS[2:]], hide), Format.XLSX)
    assert opened.first.hidden == [5]


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#NULL!", "#NAME?", "#NUM!", "#VALUE!", "#SPILL!"])
def test_an_error_is_its_text_and_no_number(read, error):
    file = workbook(ROWS, lambda sheet: sheet.write_formula("B3", "=X1", None, "#REF!"))
    block = read(edited(file, ("#REF!", error)))
    assert error in block.levels(1).names and error in block.numbers(1).wrong[1]


def test_a_zero_is_a_result_only_in_a_workbook_that_was_calculated(read):
    file = workbook(ROWS, lambda sheet: sheet.write_formula("B2", "=IF(C2<5,1,0)"))
    assert "'=IF(C2<5,1,0)' is a formula with no saved result" in read(file).numbers(1).wrong[0]
    assert read(edited(file, (' fullCalcOnLoad="1"', ""))).numbers(1).values.tolist() == [0, 1.5, 0.5]


def test_every_cell_of_an_uncalculated_array_formula_is_wrong(read):
    file = workbook(ROWS, lambda sheet: sheet.write_array_formula("B2:B3", "{=C2:C3/10}"))
    assert list(read(file).numbers(1).wrong) == [0, 1]


def test_a_formula_that_gives_empty_text_is_missing(read):
    file = workbook(ROWS, lambda sheet: sheet.write_formula("B2", '=""', None, "none"))
    values, wrong = read(edited(file, ("<v>none</v>", "<v></v>"))).numbers(1)
    assert np.isnan(values[0]) and not wrong


def test_midnight_stays_in_a_column_of_times(read):
    times = [datetime.datetime(2024, 2, 1), datetime.datetime(2024, 2, 1, 9, 30)]
    assert read(workbook([["t", "when"], *([1, each] for each in times)])).cells["1"].to_list() == times


@pytest.mark.parametrize("spelling", ["usual", "single quotes", "prefixed"])
def test_a_distant_cell_is_refused_before_its_rectangle_is_allocated(read, spelling):
    file = workbook(ROWS, lambda sheet: sheet.write("XFD1048576", 1))
    with pytest.raises(TooLargeError, match="1,048,576 rows and 16,384 columns"):
        read(edited(file, *SPELLINGS[spelling]))


def test_a_table_away_from_the_corner_keeps_its_row_numbers(read):
    block = read(workbook([[], [], *([None, None, *row] for row in ROWS)]))
    assert (rows_of(block), block.lines.tolist()) == ([[None, None, *row] for row in ROWS[1:]], [4, 5, 6])


def test_distant_formatting_is_harmless(read):
    blank = '<row r="1048576"><c r="XFD1048576" s="1"/></row></sheetData>'
    assert rows_of(read(edited(workbook(ROWS), ("</sheetData>", blank)))) == ROWS[1:]


def test_merged_cells_are_bound_by_the_limits(read):
    rows = [["t", "note"], [1, "x" * 30_000], *[[1]] * 200]
    with pytest.raises(TooLargeError):
        read(merged(rows, "B2:B202"), limits=Limits(columns=10, size=2**22))
    with pytest.raises(UnreadableError, match="overlap"):
        read(merged(ROWS, *["A1:C4"] * 3))


@pytest.mark.parametrize(("rows", "fault"), [([], "The table is empty"), (ROWS[:1], "a header and no rows")])
def test_a_sheet_needs_rows(read, rows, fault):
    with pytest.raises(InvalidRequestError, match=fault):
        read(workbook(rows))


def test_a_survey_has_two_header_rows(read):
    block = read(workbook([["StartDate", "t", "n1"], ["Start Date", "How tall?", "n1"], ["2024-02-01", 2.5, 20]]))
    assert rows_of(block) == [["2024-02-01", 2.5, 20]]


def test_hidden_observations_are_a_doubt_that_can_be_confirmed():
    rows = [["group", "score"], *zip("aaabbba", [5.1, 4.8, 5.6, 6.2, 6.9, 5.8, 6.0], strict=True)]

    def request(file, *confirm):
        document = {"data": {"type": "linear_model", "formula": "score ~ group"}, "confirm": list(confirm)}
        return request_for("evidence", document, TableFile(io.BytesIO(file), Format.XLSX, False, FileOptions()))

    file = workbook(rows, lambda sheet: sheet.set_row(7, options={"hidden": True}))
    with pytest.raises(InvalidRequestError, match="filters out row 8") as error:
        request(file)
    assert [fault.code for fault in error.value.faults] == ["hidden_rows"]
    assert request(file, "hidden_rows").confirm == ("hidden_rows",)
    assert request(workbook(rows), "hidden_rows").confirm == ()
