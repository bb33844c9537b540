"""The dashboard's pastes, files, texts and correlation matrices, as people really have them."""

import csv
import math

import openpyxl
import polars as pl
import pyreadstat
import pytest
from playwright.sync_api import expect

from tests.clients.conftest import Dashboard
from tests.clients.test_dashboard_tables import DROP, PASTE, Part, downloaded, log_factor

T_TEST = {"type": "t_test", "t": 2, "n1": 20}


@pytest.fixture
def part(board):
    return Part(board)


def html_rows(rows, cell):
    return "".join(f"<tr>{''.join(cell.format(each) for each in row)}</tr>" for row in rows)


def from_excel(rows):
    """Lines end in CRLF, the last one too, and a cell with a line break or a quote is quoted."""

    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"' if "\n" in cell or '"' in cell else cell

    text = "".join("\t".join(map(quoted, row)) + "\r\n" for row in rows)
    head = '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><meta name=ProgId content=Excel.Sheet><body>'
    return text, f"{head}<table border=0><!--StartFragment-->{html_rows(rows, '<td class=xl65>{}</td>')}</table>"


def from_google_sheets(rows):
    """Lines are joined by LF. A quote within a cell stands bare, unless the cell has a line break."""
    text = "\n".join("\t".join(f'"{cell}"' if "\n" in cell else cell for cell in row) for row in rows)
    table = f'<table data-sheets-root="1"><tbody>{html_rows(rows, "<td>{}</td>")}</tbody></table>'
    return text, f"<google-sheets-html-origin>{table}</google-sheets-html-origin>"


def paste(part, clipboard):
    part.cell(0, 0).evaluate(PASTE, list(clipboard))
    part.settle()


def table_of(part):
    sheet = part.board.state()["table"]
    return [[column["key"] for column in sheet["columns"]], *sheet["rows"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def open_in_grid(part, path):
    with part.page.expect_response("**/v1/table*"):
        part.page.locator("#observations-file").set_input_files(path)
    part.settle()


def reload(part):
    part.page.reload()
    part.settle()


@pytest.mark.parametrize("copied", [from_excel, from_google_sheets])
def test_a_spreadsheets_clipboard_is_read_whole_and_years_on_top_are_asked_about(part, copied):
    part.show(type="linear_model")
    paste(part, copied([["note", "rt"], ["two\nlines", "1,5"], ['a 5" nail', "2,25"], ["last", ""]]))
    assert table_of(part) == [["note", "rt"], ["two\nlines", 1.5], ['a 5" nail', 2.25], ["last", None]]
    paste(part, copied([["2019", "2020"], ["14", "17"], ["12", "19"]]))
    expect(part.page.locator(".question")).to_contain_text("could be the names of the columns, or data")
    assert table_of(part)[0] == ["note", "rt"]
    part.press("It names the columns")
    assert table_of(part) == [["2019", "2020"], [14, 17], [12, 19]]


def test_undo_brings_a_row_back_and_the_next_file_is_read_afresh(part):
    part.show(type="linear_model")
    part.page.locator(".data-grid").evaluate(DROP, ["one.csv", "a;b\n1.250;2\n3.500;4\n"])
    part.press("The decimal mark is a comma: 1,5")
    part.cell(0, 1).fill("9")
    part.press("Remove row 2")
    part.press("Undo")
    assert table_of(part) == [["a", "b"], [1250, 9], [3500, 4]]
    part.page.locator(".data-grid").evaluate(DROP, ["two.csv", "a,b\n1.253,2\n3.1,4\n"])
    expect(part.cell(0, 0)).to_have_value("1.253")


def test_a_decimal_comma_stays_with_its_file_of_results(part, tmp_path, ask):
    row = {"type": "t_test", "t": 1.253, "n1": 40, "n2": 40}
    path = tmp_path / "results.csv"
    path.write_text("t;n1;n2\n2,8;40;40\n")
    part.board.show({"data": T_TEST}, "batch")
    part.choose(path)
    part.page.get_by_text("Read it another way").click()
    part.pick("Decimal mark", "comma")
    path.write_text("t,n1,n2\n1.253,40,40\n")
    part.choose(path)
    assert part.board.state()["file"]["options"] == {}
    assert part.rows("good-rows")[0][1] == f"1/{math.exp(-log_factor(ask({'data': row}))):.3g}"


def test_a_second_sheet_outlives_a_reload_back_and_its_link_and_belongs_to_its_file(part, browser, tmp_path):
    sheets = {"pilot": [["t", "n1", "n2"], [0.1, 9, 9]], "main": [["value", "n1", "n2"], [2.8, 40, 40]]}
    path = workbook(tmp_path / "book.xlsx", **sheets)
    part.board.show({"data": T_TEST}, "batch")
    part.choose(path)
    part.pick("Sheet", "main")
    part.pick("Column value", "t")
    link, rows = part.page.url, part.rows("good-rows")
    assert rows[0][1] == "6.40"
    part.pick("Sheet", "pilot")
    reload(part)
    assert part.rows("good-rows")[0][1] != "6.40"
    for again in (part.board.back, lambda: reload(part), lambda: part.board.open(link)):
        again()
        assert part.rows("good-rows") == rows
        expect(part.page.get_by_label("Sheet", exact=True)).to_have_value("main")
    with browser.new_context() as elsewhere:
        other = Part(Dashboard(elsewhere.new_page(), part.board.url))
        other.board.open(link)
        expect(other.page.locator(".drop-zone")).to_contain_text("Choose the file book.xlsx")
        other.choose(workbook(tmp_path / "another.xlsx", **sheets))
        expect(other.page.get_by_label("Sheet", exact=True)).to_have_value("")
        assert other.board.state()["options"]["batch"] == {}
        other.press("Undo")
        other.choose(path)
        assert other.rows("good-rows") == rows


def test_a_file_is_forgotten_after_a_day(browser, url, tmp_path):
    (tmp_path / "old.csv").write_text("t,n1,n2\n2.8,40,40\n")
    with browser.new_context() as context:
        part = Part(Dashboard(context.new_page(), url))
        part.board.show({"data": T_TEST}, "batch")
        part.choose(tmp_path / "old.csv")
        context.add_init_script("{ const now = Date.now; Date.now = () => now() + 25 * 3600e3; }")
        reload(part)
        expect(part.page.locator(".drop-zone")).to_contain_text("Choose the file old.csv")


def test_an_empty_first_sheet_offers_the_others_and_results_are_known_by_their_cells(part, tmp_path):
    rows = [["paper", "finding"], ["a", "r(48) = .42, p = .002"], ["b", "r(28) = .10"]]
    path = workbook(tmp_path / "book.xlsx", cover=[], data=rows)
    part.board.show({"data": T_TEST}, "batch")
    part.page.locator("#file").set_input_files(path)
    part.press("Read the sheet 'data'")
    expect(part.page.locator("#results-file-type")).to_have_value("reported")
    expect(part.page.get_by_label("Column finding")).to_have_value("text")
    assert len(part.rows("good-rows")) == 2
    part.show(type="linear_model")
    open_in_grid(part, path)
    part.press("Read the sheet 'data'")
    assert table_of(part) == rows


def test_a_size_of_10_000_is_a_question_in_a_field_and_in_a_grid(part):
    part.show(**T_TEST)
    part.board.type("/data/n1", "10.000")
    expect(part.page.locator("#editor")).to_contain_text("This could be 10000 or 10.")
    expect(part.board.summary).not_to_contain_text("times")
    part.press("Use 10000")
    assert part.data["n1"] == 10000
    part.show(type="multinomial", counts=[5, 6])
    part.cell(0, 1).fill("10.000")
    assert part.data["counts"] == ["10.000", 6]
    part.press("Use 10000")
    assert part.data["counts"] == [10000, 6]


@pytest.mark.parametrize(
    ("data", "noun"),
    [
        ({"type": "linear_model", "formula": "y ~ x", "table": {"y": [1, 3, 2, 5, 4], "x": [1, 2, 4, 7, 8]}}, "row"),
        (
            {"type": "meta_analysis", "measure": "smd", "studies": [{"estimate": x / 9, "se": 1} for x in (1, 2, 4)]},
            "study",
        ),
    ],
)
def test_an_excluded_row_is_kept_by_a_reload_and_by_a_link(part, data, noun):
    part.show(**data)
    part.press(f"Exclude {noun} 2")
    fewer, link = part.data, part.page.url
    reload(part)
    expect(part.page.locator("tr.excluded")).to_have_count(1)
    part.board.open(link)
    assert part.data == fewer != data
    part.press(f"Include {noun} 2")
    assert part.data == data


def test_a_workbooks_hidden_row_is_excluded(part, tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "book.xlsx", data=[["a", "b"], [1, 5], [2, 7], [3, 4]]))
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "book.xlsx")
    part.show(type="linear_model")
    open_in_grid(part, tmp_path / "book.xlsx")
    assert part.board.state()["table"]["excluded"] == [1]


@pytest.mark.parametrize(("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)])
def test_value_labels_are_shown_in_their_order_or_as_codes(part, tmp_path, name, write):
    table = {"y": [1.5, 3, 2, 5, 4, 7], "dose": [3, 1, 2, 3, 1, 2]}
    write(pl.DataFrame(table), tmp_path / name, variable_value_labels={"dose": {1: "low", 2: "mid", 3: "high"}})
    part.show(type="linear_model", formula="y ~ dose", table=table)
    open_in_grid(part, tmp_path / name)
    part.board.type("/data/formula", "y ~ dose")
    assert part.data["table"]["dose"][:3] == ["high", "low", "mid"]
    assert part.data["levels"] == {"dose": ["low", "mid", "high"]}
    part.page.get_by_text("Use codes in place of value labels").click()
    part.page.locator("#observations-codes-1").check()
    assert (part.data["table"], part.data.get("levels")) == (table, None)


def test_a_results_section_has_a_row_for_each_statistic_and_reading(part, ask):
    part.board.open(part.board.url)
    part.page.locator("#start-paper").click()
    part.press("A Results section")
    text = "Sleep helped, t(38) = 2.1, p = .04. Age did not, r(48) = .05. Nor did mood, t(20) = 0.5, p = .001."
    part.board.type("results-text", text)
    part.board.open(part.page.url)
    rows = part.rows("good-rows")
    assert [row[1].split(", ")[1] for row in rows] == ["paired", "two groups", "Pearson"]
    expect(part.page.locator("#many")).not_to_contain_text("check_p")
    saved = list(csv.DictReader(downloaded(part).read_text().splitlines()))
    expected = ask({"data": {"type": "t_test", "t": 2.1, "n1": 39, "design": "paired"}})
    assert float(saved[0]["log_bayes_factor"]) == pytest.approx(log_factor(expected))
    part.page.get_by_role("button", name="The p was corrected").click()
    part.settle()
    assert len(part.rows("good-rows")) == 5


def test_the_table_gives_a_correlation_matrix_whose_doubts_have_cures(part, ask):
    sleep, recall = [7.1, 6.2, 8, 5.4, 6.9, 7.6, 6.6, 7.3, 5.9, 6], [14, 11, 17, 10, 12, 18, 13, 15, 12, 9]
    table = {"id": list(range(1, 11)), "sleep": sleep, "recall": recall, "errors": [3, 6, 2, 5, -999, 4, 4, 1, 5, 7]}
    part.show(type="linear_model", table=table)
    part.page.get_by_text("every pair").click()
    part.press("Treat -999 as missing")
    part.board.open(part.page.url)
    pairs = [["sleep and recall", "10"], ["sleep and errors", "9"], ["recall and errors", "9"]]
    assert [row[:2] for row in part.rows("good-rows")] == pairs
    expect(part.page.locator("#many img")).to_be_visible()
    part.pick("Coefficient", "kendall")
    first = next(csv.DictReader(downloaded(part).read_text().splitlines()))
    expected = ask({"data": {"type": "kendall", "x": sleep, "y": recall}})
    assert float(first["log_bayes_factor"]) == pytest.approx(log_factor(expected))


def test_a_result_in_the_first_line_is_not_lost_as_a_columns_name(part, tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("r(38) = .41\nr(20) = .3\nr(50) = .1\n")
    part.board.show({"data": {"type": "reported", "text": "r(38) = .41"}}, "batch")
    part.choose(path)
    part.pick("Column r(38) = .41", "text")
    expect(part.page.locator("#many")).to_contain_text("first line holds a result")


def test_the_hypotheses_of_a_results_section_do_not_follow_the_hidden_single_result(board):
    cards = []
    for text in ("r(38) = .41", "F(2, 57) = 4.1"):
        board.show({"data": {"type": "reported", "text": text}}, "text")
        cards.append(board.page.locator("#hypotheses").inner_text())
    assert cards[0] == cards[1]
    assert "Prior scale" in cards[0]
