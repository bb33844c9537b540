"""The page works by keyboard alone."""

import pytest
from playwright.sync_api import expect

# Arrow keys lead to the other tabs, and to a grid's other rows.
UNREACHED = """() => [...document.querySelectorAll("*")]
  .filter((each) => each.matches("input, textarea, select, button, summary, a") || each.onclick)
  .filter((each) => each.checkVisibility({ visibilityProperty: true }) && !each.disabled && !each.wasFocused)
  .filter((each) => !each.matches("[role=tab], .data-grid tbody tr:not(:first-child) *"))
  .map((each) => each.outerHTML)"""
IS_FIRST_VISIT = "() => !document.activeElement.wasFocused && (document.activeElement.wasFocused = true)"


def tab_to(board, selector):
    for _ in range(100):
        board.page.keyboard.press("Tab")
        if board.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


@pytest.mark.parametrize("example", ["Linear model", "Meta-analysis"])
def test_tab_reaches_every_control(board, example):
    board.open(board.url)
    board.example(example)
    board.field("example").focus()
    while board.page.evaluate(IS_FIRST_VISIT):
        board.page.keyboard.press("Tab")
    assert board.page.evaluate(UNREACHED) == []


def test_from_a_number_to_its_paragraph_with_no_mouse(board, ask):
    data, keyboard = {"type": "t_test", "t": 2.4, "n1": 31, "n2": 29}, board.page.keyboard
    board.show({"data": data})
    tab_to(board, '[id="/data/t"]')
    keyboard.type("3.1")
    expect(board.summary).to_have_text(ask({"data": data | {"t": 3.1}})["summary"])
    tab_to(board, "[role=tab]")
    keyboard.press("ArrowRight")
    board.settle()
    expect(board.field("tab-posterior")).to_be_focused()
    tab_to(board, "#copy")
    keyboard.press("Enter")
    expect(board.field("copy")).to_have_text("Copied")
    assert "3.1" in board.page.evaluate("navigator.clipboard.readText()")
