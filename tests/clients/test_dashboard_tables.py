"""The dashboard's grids, observations and files of results, in a real browser, against a real server."""

import csv
import math
import os
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

COIN = {"type": "binomial", "successes": 3, "trials": 9}
PASTE = """(input, [text, html]) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  clipboardData.setData("text/html", html);
  input.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""
DROP = """(node, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  node.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


class Part:
    """The page's one grid, or its file of results."""

    def __init__(self, board):
        self.board, self.page, self.settle, self.press = board, board.page, board.settle, board.press

    def show(self, **data):
        self.board.show({"data": data})

    def samples(self, x=(), y=()):
        """Two fixed columns, as earlier data have."""
        given = {"type": "t_test", "design": "paired", "x": list(x), "y": list(y)}
        self.board.show({"data": {"type": "t_test", "t": 2, "n1": 20}, "given": given})

    def cell(self, row, column):
        return self.page.locator(f'input[data-row="{row}"][data-column="{column}"]')

    def paste(self, text, row=0, column=0, from_sheet=False):
        self.cell(row, column).evaluate(PASTE, [text, "<table></table>" * from_sheet])
        self.settle()

    def pick(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(option)
        self.settle()

    def choose(self, path):
        with self.page.expect_response(lambda response: "batch/preview" in response.url):
            self.page.locator("#file").set_input_files(path)
        self.settle()

    def rows(self, table):
        return self.page.locator(f"#{table} tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    @property
    def data(self):
        return self.board.request()["data"]

    @property
    def pairs(self):
        given = self.board.request()["given"]
        return list(zip_longest(given.get("x", []), given.get("y", [])))


@pytest.fixture
def part(board):
    return Part(board)


def test_two_pasted_columns_stay_two_with_their_pairs_in_line(part):
    part.samples([9] * 8, [9] * 8)
    part.paste("1.5\t2\n\t4\n5\t\n7\t8\n")
    assert part.pairs == [(1.5, 2), (None, 4), (5, None), (7, 8)]
    part.press("Undo")
    assert part.pairs == [(9, 9)] * 8


def test_columns_pasted_one_at_a_time_keep_their_blanks(part):
    part.samples()
    at_once = f"(inputs, texts) => texts.forEach((text, at) => ({PASTE})(inputs[at], [text, '']))"
    part.page.locator("tbody input").evaluate_all(at_once, ["before\r\n1\r\n\r\n3\r\n4\r\n", "\n6\n7\n8\n"])
    part.settle()
    assert part.pairs == [(1, None), (None, 6), (3, 7), (4, 8)]


def test_a_list_on_one_line_goes_down_its_column(part):
    part.samples()
    part.paste("1.5, 2.5, 3, 4", column=1)
    assert part.pairs == [(None, 1.5), (None, 2.5), (None, 3), (None, 4)]


def test_decimal_commas_or_two_columns_is_asked_unless_a_spreadsheet_shows_it(part):
    part.samples()
    part.paste("1,5\n2,25\n")
    expect(part.page.locator(".question")).to_contain_text("could be one number or 2 cells")
    assert part.pairs == []
    part.press("2 cells")
    assert part.pairs == [(1, 5), (2, 25)]
    part.press("Clear")
    part.paste("1,5\n2,25\n", from_sheet=True)
    assert part.pairs == [(1.5, None), (2.25, None)]


def test_columns_go_by_their_names_or_are_asked_about(part):
    part.show(type="meta_analysis", studies=[{"estimate": 1, "se": 1}])
    part.paste("SE\tstudy\testimate\n0.1\tAda\t0.5\n0.2\tBo\t0.7\n")
    part.board.choose("sheet-measure", "smd")
    assert part.data["studies"] == [
        {"label": "Ada", "estimate": 0.5, "se": 0.1},
        {"label": "Bo", "estimate": 0.7, "se": 0.2},
    ]
    part.samples()
    part.paste("id\tscore\n1\t4.5\n2\t6.5\n")
    assert part.pairs == []
    part.pick("First variable or group", "1")
    part.press("Use these columns")
    assert part.pairs == [(4.5, None), (6.5, None)]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("1 200\t30\n40\t50\n", [[1200, 30], [40, 50]]),
        ("10\t\t30\n40\t50\t60\n", [[10, None, 30], [40, 50, 60]]),
        ("\tyes\tno\tTotal\ndrug\t3\t4\t7\nplacebo\t5\t6\t11\nTotal\t8\t10\t18\n", [[3, 4], [5, 6]]),
    ],
)
def test_a_pasted_table_of_counts_keeps_its_shape(part, text, counts):
    part.show(type="contingency", sampling="joint", table=[[1] * 4] * 4)
    part.paste(text)
    assert part.data["table"] == counts


def test_a_point_in_a_column_of_counts_is_not_taken_for_a_decimal_mark(part):
    part.show(type="multinomial", counts=[])
    part.paste("a\t1.000\nb\t900\n")
    expect(part.page.locator(".grid-faults")).to_contain_text("'1.000' could be 1 or 1000")
    part.press("The decimal mark is a comma: 1,5")
    assert part.data["counts"] == [1000, 900]


def test_a_ragged_paste_changes_nothing_and_names_its_line(part):
    part.show(type="contingency", sampling="joint", table=[])
    part.paste("1\t2\n3\t4\n5\t6\t7\n")
    expect(part.page.get_by_role("alert")).to_contain_text("Line 3: This row has 3 cells")
    assert part.data["table"] == []


def test_an_added_row_is_empty_and_a_double_click_removes_one(part):
    studies = [{"label": name, "estimate": 0.5, "se": 0.1} for name in "abc"]
    part.show(type="meta_analysis", measure="smd", studies=studies)
    part.press("Add study")
    expect(part.cell(3, 0)).to_be_focused()
    assert [part.cell(3, column).input_value() for column in range(3)] == ["", "", ""]
    part.page.get_by_role("button", name="Remove study 1").dblclick()
    assert part.data["studies"] == studies[1:]


def test_a_table_can_be_typed_without_the_mouse(part):
    part.samples([1], [2])
    part.cell(0, 0).focus()
    for key in ["Enter", "3", "Tab", *"4,5", "Tab", *"1,234"]:
        part.page.keyboard.press(key)
    expect(part.page.locator(".grid-faults")).to_contain_text("Write 1234 or 1.234.")
    expect(part.cell(2, 0)).to_have_attribute("aria-invalid", "true")
    assert part.pairs == [(1, 2), (3, 4.5), ("1,234", None)]


def test_a_long_table_shows_a_window_and_leads_to_a_late_fault(part):
    part.samples()
    part.paste("".join(f"{row}\t{'oops' if row == 4001 else 1}\n" for row in range(1, 5001)))
    assert len(part.pairs) == 5000
    expect(part.page.locator(".data-grid tbody tr")).to_have_count(50)
    part.press("Row 4001, Second variable or group")
    expect(part.cell(4000, 1)).to_be_focused()


def test_a_file_of_bare_numbers_loses_no_row_to_a_header(part):
    part.show(type="linear_model")
    part.page.locator(".data-grid").evaluate(DROP, ["bare.csv", "1.5,2\n3,4\n"])
    expect(part.cell(1, 1)).to_have_value("4")
    assert part.data["table"] == {"column 1": [1.5, 3], "column 2": [2, 4]}


def test_an_outcome_with_two_values_gets_its_odds_ratio(board, ask):
    table = {"cured": [1] * 8 + [0] * 22 + [1] * 19 + [0] * 11, "arm": ["old"] * 30 + ["new"] * 30}
    data = {"type": "linear_model", "formula": "cured ~ arm", "table": table}
    board.show({"data": data})
    expect(board.field("/data/family")).to_have_attribute("aria-invalid", "true")
    board.choose("/data/family", "binomial")
    board.press("Effects", "tab")
    (contrast,) = ask({"data": data | {"family": "binomial"}}, "posterior")["contrasts"]
    shown = board.page.locator("#effects tbody tr > *").nth(1).inner_text()
    assert float(shown) == pytest.approx(contrast["ratio"]["median"], rel=0.01)


def test_another_table_does_not_inherit_roles_by_chance(part):
    data = {"type": "linear_model", "formula": "y ~ age", "table": {"y": [1, 2], "age": [3, 4]}}
    part.show(**data)
    part.paste("rt\tage\n5\t20\n6\t30\n")
    assert part.data == {"type": "linear_model", "table": {"rt": [5, 6], "age": [20, 30]}}


def test_a_renamed_column_keeps_its_role_and_a_refused_cell_is_marked(part):
    rows = [{"y": y, "g": g} for y, g in zip([1, 2, "x", 4], "aabb", strict=True)]
    part.show(type="linear_model", formula="y ~ g", table=rows)
    part.page.get_by_label("Name of column 2").fill("my group")
    part.page.keyboard.press("Tab")
    assert part.data["formula"] == "y ~ `my group`"
    part.settle()
    expect(part.cell(2, 0)).to_have_attribute("aria-invalid", "true")


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def downloaded(part):
    with part.page.expect_download() as download:
        part.page.locator("#download").click()
    return Path(download.value.path())


def test_a_file_takes_the_pages_settings_and_has_its_own_headline_and_snippets(part, tmp_path, ask):
    row = {"treatment_successes": 30, "treatment_trials": 100, "control_successes": 12, "control_trials": 100}
    baseline = {"baseline_mean": -1.5, "baseline_sd": 0.3}
    given = {"type": "two_proportions", **row, "treatment_successes": 20}
    question = {"test": {"alternative": "greater"}, "given": given}
    path = tmp_path / "Ann's tests.csv"
    path.write_text(f"{','.join(row)}\n{','.join(map(str, row.values()))}\n")
    part.board.show(question | {"data": given | baseline}, "batch")
    part.choose(path)
    expect(part.page.locator("#file-summary")).to_have_text("Of 1 result, 1 favors H1.")
    text = downloaded(part).read_text()
    expected = ask({"data": {"type": "two_proportions", **row, **baseline}, **question})
    assert float(next(csv.DictReader(text.splitlines()))["log_bayes_factor"]) == pytest.approx(log_factor(expected))
    part.page.get_by_text("The same as code").click()
    shell = ["sh", "-c"]
    folders = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for name, runner in {
        "Command line": shell,
        "curl": shell,
        "Python": [sys.executable, "-c"],
        "R": ["Rscript", "-e"],
    }.items():
        part.press(name)
        code = part.page.locator("#file-snippet").inner_text()
        subprocess.run(
            [*runner, code], cwd=tmp_path, env=os.environ | {"PATH": folders}, check=True, capture_output=True
        )
        output = tmp_path / "Ann's tests-evidence.csv"
        assert output.read_text() == text, name
        output.unlink()


def test_the_type_is_suggested_a_rival_column_ignored_and_a_mended_file_read_again(part, tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("study,t,d,n1,n2\na,2.8,0.63,40,40\n")
    part.board.show({"data": COIN}, "batch")
    part.choose(path)
    expect(part.page.locator("#results-file-type")).to_have_value("t_test")
    expect(part.page.locator("#file-summary")).to_have_text("No row has a result.")
    part.press("Use t")
    expect(part.page.get_by_label("Column d", exact=True)).to_have_value("-")
    assert part.rows("good-rows")[0][:3] == ["2", "a", "6.40"]
    path.write_text("study,t,d,n1,n2\nb,2.8,0.63,40,40\n")
    part.choose(path)
    assert part.rows("good-rows")[0][:3] == ["2", "b", "6.40"]


def test_columns_with_other_names_are_mapped_from_lists(part, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Our results"], ["paper", "T value", "subjects"], ["a", 2.8, 80]):
        book.active.append(row)
    book.save(tmp_path / "results.xlsx")
    part.board.show({"data": {"type": "t_test", "t": 2, "n1": 20}}, "batch")
    part.choose(tmp_path / "results.xlsx")
    expect(part.page.get_by_role("alert")).to_contain_text("Say what each column holds.")
    expect(part.page.get_by_role("alert")).not_to_contain_text("--")
    part.pick("Column T value", "t")
    part.pick("Column subjects", "n")
    part.pick("Design of every row", "two_groups")
    assert part.rows("good-rows")[0][:3] == ["3", "a", "6.40"]
    with downloaded(part).open("rb") as file:
        assert openpyxl.load_workbook(file).active["D2"].value == pytest.approx(6.40, abs=0.005)


def test_bad_rows_come_first_and_every_factor_can_be_read_in_one_way(part, tmp_path):
    # Under a uniform prior, the factor for n successes in n trials is 2^n / (n + 1).
    rows = ["0,5;15;15", "0,5;5000;5000", *["0,5;5;10"] * 3997, "0,5;11;10"]
    (tmp_path / "coins.csv").write_text("weight;successes;trials\n" + "\n".join(rows))
    question = {"test": {"prior": {"type": "beta", "alpha": 1, "beta": 1}}}
    part.board.show(question | {"data": COIN}, "batch")
    part.choose(tmp_path / "coins.csv")
    expect(part.page.locator(".file-rows table").first).to_have_id("bad-rows")
    assert part.rows("bad-rows") == [
        ["4001", "Column 'successes': Give no more “Successes” than “Trials”.", "0,5", "11", "10"]
    ]
    digits = 5000 * math.log10(2) - math.log10(5001)
    assert [row[2] for row in part.rows("good-rows")[:2]] == ["2050", f"{10 ** (digits % 1):.1f}e{int(digits)}"]


def test_on_the_page_two_pasted_columns_are_two_samples(board, ask):
    data = {"type": "t_test", "design": "paired"}
    board.show({"data": data | {"x": [1, 2, 4], "y": [2, 2, 3]}})
    Part(board).paste("5.1\t4.0\n\t3.3\n6.2\t4.9\n5.8\t\n7.0\t5.1\n6.1\t5.5\n")
    board.settle()
    expect(board.summary).to_have_text(
        ask({"data": data | {"x": [5.1, 6.2, 7.0, 6.1], "y": [4.0, 4.9, 5.1, 5.5]}})["summary"]
    )


def test_on_the_page_a_file_of_another_type_is_weighed_under_the_pages_test(board, ask, tmp_path):
    (tmp_path / "results.csv").write_text("t,n1,n2\n2.8,40,40\n")
    board.show({"data": {"type": "binomial", "successes": 3, "trials": 9}}, "batch")
    part = Part(board)
    part.choose(tmp_path / "results.csv")
    expect(board.page.locator("#good-rows .factor").last).to_have_text("6.40")
    expect(board.summary).to_be_hidden()
    board.choose("/test/alternative", "greater")
    part.settle()
    expected = ask({"data": {"type": "t_test", "t": 2.8, "n1": 40, "n2": 40}, "test": {"alternative": "greater"}})
    assert part.rows("good-rows")[0][1] == f"{math.exp(log_factor(expected)):.3g}"


def open_example(board, title):
    board.open(board.url)
    board.example(title)


SAMPLES = {"type": "t_test", "x": [1, 2, 4], "y": [2, 2, 3]}
SCORES = "id\tbefore\tafter\n1\t5.1\t4.0\n2\t6.2\t4.9\n3\t7.0\t5.1\n"


def test_a_question_about_a_paste_outlives_other_choices(board, part):
    part.samples([1, 2, 4], [2, 2, 3])
    part.paste(SCORES)
    first, second = (board.page.locator(".grid-chooser select").nth(at) for at in range(2))
    first.select_option("1")
    board.choose("/test/alternative", "greater")
    expect(first).to_have_value("1")
    board.choose("/data/type", "correlation")
    expect(first).to_have_count(0)
    board.choose("/data/type", "t_test")
    second.select_option("2")
    board.press("Use these columns")
    assert part.pairs == [(5.1, 4.0), (6.2, 4.9), (7.0, 5.1)]
    board.back()
    expect(part.cell(0, 0)).to_have_value("1")


@pytest.mark.parametrize("choice", [("/data/design", "paired"), ("ask-rows", "true")])
def test_a_paste_that_is_still_being_read_outlives_other_choices(board, part, choice):
    board.show({"data": SAMPLES})
    held = []
    board.page.route("**/v1/table*", lambda route: held.append(route))
    with board.page.expect_request("**/v1/table*"):
        part.cell(0, 0).evaluate(PASTE, ["51\t40\n62\t49\n70\t51\n", ""])
    board.field(choice[0]).select_option(choice[1])
    held[0].continue_()
    expect(part.cell(2, 0)).to_have_value("70")


def test_a_paste_that_did_not_fit_is_tried_in_the_grids_new_columns(board):
    open_example(board, "Meta-analysis")
    Part(board).paste("r\tn\n0.3\t50\n0.2\t80\n")
    expect(board.page.locator(".grid-chooser")).to_be_visible()
    board.press("Choose the columns myself")
    board.choose("/data/studies-form", "r")
    expect(board.field("/data/studies/1/n")).to_have_value("80")


def test_pasted_labels_outlive_the_choice_of_sampling(board):
    open_example(board, "Contingency table")
    Part(board).paste("\tyes\tno\ndrug\t3\t4\nplacebo\t5\t6\n")
    board.choose("/data/sampling", "columns")
    expect(board.page.locator(".data-grid tbody th")).to_have_text(["drug", "placebo"])


def test_a_grid_keeps_the_keyboard_through_a_redraw(board):
    board.show({"data": {"type": "binomial", "successes": 30, "trials": 50}}, "sequential")
    board.field("/looks/0/successes").focus()
    board.page.evaluate("document.getElementById('/test/alternative').dispatchEvent(new Event('change'))")
    expect(board.field("/looks/0/successes")).to_be_focused()


def test_what_is_set_for_every_row_outlives_another_type(board, tmp_path):
    (tmp_path / "results.csv").write_text("t\n2.8\n")
    board.show({"data": SAMPLES}, "batch", set={"n1": "40"})
    part = Part(board)
    part.choose(tmp_path / "results.csv")
    board.choose("results-file-type", "correlation")
    board.choose("results-file-type", "t_test")
    expect(part.page.locator("#results-file-set-n1")).to_have_value("40")


@pytest.mark.parametrize(
    ("example", "removed", "typed", "named"),
    [
        ("Meta-analysis", 0, {(0, 1): "0.9"}, "“Estimate” (0.11, 0.35, 0.28)"),
        ("Meta-analysis", 2, {(0, 1): "0.9"}, "“Standard error” (0.21, 0.1), “Estimate” (0.28)"),
        ("Contingency table", 0, {(0, 0): "5", (0, 1): "6", (1, 0): "7"}, " (247)"),
        ("ANOVA", 0, {(0, 3): "9"}, "“Mean” (11.4, 12.3, 14)"),
        ("Several arms", 1, {(0, 1): "270"}, " (211)"),
        ("Signed ranks", 0, {(0, 0): "20"}, " (9, 6, 8, 10, 7, 12)"),
        ("Linear model", 2, {(0, 0): "20"}, "“score” (15.2, 13, 16.9, 15.4, 18.1, 14.7, 17.5)"),
        ("Repeated-measures ANOVA", 0, {(0, 1): "20"}, "“time” (21.6), “group:time” (3.1)"),
        ("All subsets of predictors", 0, {(0, 1): "0.4", (1, 0): "0.4"}, " (0.5, 0.05, 0.2, -0.3, 0.1)"),
    ],
)
def test_the_result_names_what_is_left_of_an_example_in_a_grid(board, example, removed, typed, named):
    open_example(board, example)
    for _ in range(removed):
        board.page.locator("tbody .grid-remove").first.click()
    for cell, text in typed.items():
        Part(board).cell(*cell).fill(text)
    expect(board.detail).to_contain_text(named)


def test_an_examples_rows_are_named_under_another_heading_until_they_are_replaced(board):
    open_example(board, "Linear model")
    part = Part(board)
    board.page.get_by_label("Name of column 3").fill("weight")
    board.page.get_by_role("button", name="Remove row 1", exact=True).click()
    part.press("Add row")
    part.paste("16\ttreated\t70\n", row=9)
    board.page.reload()
    expect(board.detail).to_contain_text("“weight” (35, 28, 41, 30, 33, 26, 44, 22, 38)")
    lines = [f"{row * 7 % 5}\t{'ab'[row % 2]}\t{row + 30}\n" for row in range(12)]
    part.paste("score\tgroup\tweight\n" + "".join(lines))
    board.type("/data/formula", "score ~ group")
    expect(board.detail).to_contain_text("rows")
    expect(board.detail).not_to_contain_text("example")
