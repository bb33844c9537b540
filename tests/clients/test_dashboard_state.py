"""The page shows its one state and sends it, whatever edits led there."""

import pytest
from playwright.sync_api import expect

from tests.clients.test_dashboard_tables import Part

T_TEST = {"type": "t_test", "t": 2.4, "n1": 31, "n2": 29}
TRIAL = {
    "score": [5.1, 6.3, 4.8, 7.2, 4.1, 3.9, 5.5, 4.4],
    "arm": list("aaaabbbb"),
    "age": [31, 45, 28, 52, 39, 26, 47, 33],
}
MODEL = {"type": "linear_model", "formula": "score ~ arm", "table": TRIAL}


def normal(name, sd):
    return {"name": name, "prior": {"type": "normal", "mean": 0, "sd": sd}}


def test_a_study_that_came_from_the_data_sends_each_digit_typed_into_it(board):
    board.show({"data": T_TEST}, "design")
    for key in ("Backspace", "5"):
        with board.page.expect_request("**/v1/design") as sent:
            board.field("/study/n1").focus()
            board.page.keyboard.press("End")
            board.page.keyboard.press(key)
        board.settle()
        assert str(sent.value.post_data_json["study"]["n1"]) == board.field("/study/n1").input_value()
    expect(board.field("/study/n1")).to_have_value("35")


def test_undo_and_redo_take_one_edit_of_a_table_at_a_time(board):
    board.show({"data": MODEL})
    Part(board).cell(0, 0).press_sequentially("12")
    edited = board.request()
    board.press("Remove row 3")
    removed = board.request()
    board.press("Undo")
    assert board.request() == edited != removed
    board.page.keyboard.press("Control+z")
    assert board.request()["data"] == MODEL
    board.press("Redo")
    board.page.keyboard.press("Control+Shift+z")
    assert board.request() == removed
    board.back()
    assert board.request() == edited


def test_the_hypotheses_card_follows_the_data(board, ask):
    data = {"type": "multinomial", "counts": [10, 30], "expected": [1, 1]}
    board.show({"data": data})
    board.type("/data/labels/1/expected", "3")
    null = ask({"data": data | {"expected": [1, 3]}})["hypotheses"][0]
    expect(board.page.locator("#hypotheses")).to_contain_text(null["description"])


def test_a_comparison_follows_a_name_that_passes_through_anothers(board):
    compare = [{"numerator": "b", "denominator": "a"}]
    board.show({"data": T_TEST, "hypotheses": [normal("a", 1), normal("b", 2)], "compare": compare})
    board.field("/hypotheses/1/name").fill("")
    board.field("/hypotheses/1/name").press_sequentially("a wide")
    assert board.request()["compare"] == [{"numerator": "a wide", "denominator": "a"}]


def test_a_hypothesis_inherits_nothing_from_one_that_was_removed(board):
    board.show({"data": T_TEST, "hypotheses": [normal("a", 1), normal("b", 2), normal("c", 3)]})
    for at in (2, 1):
        board.choose(f"/hypotheses/{at}/prior/type", "cauchy")
    board.press("Remove hypothesis 2")
    board.choose("/hypotheses/1/prior/type", "normal")
    expect(board.field("/hypotheses/1/prior/sd")).to_have_value("3")


@pytest.mark.parametrize("path", ["evidence", "robustness"])
def test_a_network_failure_has_a_button_that_clears_it(board, path):
    board.page.route(f"**/v1/{path}", lambda route: route.abort())
    board.show({"data": T_TEST}, "robustness")
    expect(board.page.locator("main")).to_contain_text("cannot be reached")
    board.page.unroute(f"**/v1/{path}")
    board.press("Try again")
    expect(board.page.locator("#lead")).to_be_visible()
    expect(board.page.locator("main")).not_to_contain_text("cannot be reached")


def test_long_columns_that_differ_in_one_cell_get_their_own_answers(board, ask):
    x = [each % 7 - 3 for each in range(300)]
    board.show({"data": {"type": "t_test", "design": "one_sample", "x": x}})
    first = board.summary.inner_text()
    Part(board).cell(0, 0).fill("12")
    expected = ask({"data": {"type": "t_test", "design": "one_sample", "x": [12, *x[1:]]}})["summary"]
    expect(board.summary).to_have_text(expected)
    board.press("Undo")
    assert board.summary.inner_text() == first != expected
