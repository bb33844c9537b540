"""What the dashboard's results say, and in which words."""

import re

import pytest
from playwright.sync_api import expect

from schemas.data import DATA

EXAMPLES = {title: each for kind in DATA.variants for title, each in kind.examples.items()}
FOR_PROGRAMS = re.compile(
    r"[a-z]_[a-z]|`|[{}]|\[object|\b(undefined|NaN|to true|to false)\b|\b(n1|n2|mu|smd)\b"
    r"|\d\.0*[1-9]\d{4}|\de-1[2-9]\b|1e\+?100|Under the truth|stated:|of type "
)
AB_TEST = {"treatment_successes": 120, "treatment_trials": 1000, "control_successes": 100, "control_trials": 1000}


def words_for_programs(board):
    """Folded text counts. Each text node is a line, so that cells do not run together."""
    lines = board.page.evaluate("""() => {
      const [walker, lines] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
      while (walker.nextNode()) lines.push(walker.currentNode.data);
      return lines;
    }""")
    return {line for line in lines if FOR_PROGRAMS.search(line)}


@pytest.mark.parametrize("kind", DATA.variants, ids=lambda kind: kind.tag)
def test_the_page_has_no_words_for_programs(board, kind):
    """Each type's first example under every tab, and its others under the first."""
    found = set()
    board.open(board.url)
    offered = board.page.locator("#example option").all_inner_texts()
    for at, title in enumerate(each for each in kind.examples if each in offered):
        board.example(title)
        found |= words_for_programs(board)
        for tab in [] if at else board.page.get_by_role("tab").all_inner_texts()[::-1]:
            board.press(tab, "tab")
            found |= words_for_programs(board)
    assert found == set()


@pytest.mark.parametrize(
    "data",
    [
        {"type": "t_test", "mean1": "x", "sd1": -1, "n1": 1.5},
        {"type": "t_test", "mean1": 12, "sd1": 6, "n1": 10, "mean2": 9, "sd2": 1, "n2": 100},
        {"type": "reported", "text": "t(38) = 2.1, p = .5", "design": "paired"},
        {"type": "meta_analysis", "studies": [{"estimate": 0.2, "se": 0.1}]},
        {"type": "meta_analysis", "measure": "smd", "studies": [{"r": 0.2, "n": 50}]},
    ],
)
def test_a_refusal_has_no_words_for_programs(board, data):
    board.show({"data": data})
    expect(board.summary).to_contain_text("the result")
    assert words_for_programs(board) == set()


def test_a_factorial_has_a_row_for_each_difference_and_none_for_its_mirror_image(board, ask):
    request = EXAMPLES["ANOVA"]
    board.show(request, "posterior")
    rows = board.page.locator("#output tbody tr")
    names = ["drug: active against placebo", "therapy: yes against no", "active against placebo, by yes against no"]
    expect(rows).to_have_count(3)
    expect(rows).to_contain_text(names)
    weights = {"active:yes": 1, "active:no": -1, "placebo:yes": -1, "placebo:no": 1}
    contrast = {"name": "both", "term": "drug:therapy", "weights": weights}
    (expected,) = ask(request | {"contrasts": [contrast]}, "posterior")["contrasts"]
    shown = rows.last.locator("td").nth(2).inner_text().split(" to ")
    assert [*map(float, shown)] == pytest.approx(expected["interval"], abs=0.02)


def test_a_familys_effects_are_its_own_ratios(board, ask):
    table = {"visits": [2, 3, 1, 2, 4, 6, 5, 7], "site": [*"aaaabbbb"]}
    request = {"data": {"type": "linear_model", "formula": "visits ~ site", "family": "poisson", "table": table}}
    board.show(request, "posterior")
    expect(board.page.locator("#effects th").nth(1)).to_have_text("Rate ratio")
    (contrast,) = ask(request, "posterior")["contrasts"]
    shown = board.page.locator("#effects td").nth(1).inner_text()
    assert float(shown) == pytest.approx(contrast["ratio"]["median"], rel=0.01)


def test_the_headline_leads_to_the_paragraph_and_its_copy_button(board):
    board.open(board.url)
    board.press("R")
    board.press("A paragraph for your paper")
    expect(board.field("copy")).to_be_in_viewport()
    board.page.keyboard.press("Enter")
    expect(board.field("copy")).to_have_text("Copied")
    assert "times as probable" in board.page.evaluate("navigator.clipboard.readText()")


def plan(board, data, pointer, effect, **request):
    board.show({"data": data, **request}, "design")
    board.press("Find the sample size")
    board.type(f"/truths/0/{pointer}", effect)
    return board.page.locator("#lead")


def test_an_ab_test_is_planned_from_two_rates(board, ask):
    lead = plan(board, {"type": "two_proportions", **AB_TEST}, "treatment_rate", "0.15")
    study = {"type": "two_proportions", "treatment_trials": 1000, "control_trials": 1000, "control_rate": 0.1}
    target = {"truth": "expected", "favors": "H1", "probability": 0.8}
    expected = ask(
        {"study": study, "truths": [{"name": "expected", "treatment_rate": 0.15}], "target": target}, "design"
    )
    expect(lead).to_have_text(expected["summary"])
    expect(board.page.locator("#chances")).to_contain_text("a treatment rate of 15%")


def test_a_design_follows_one_digit_of_the_control_rate(board):
    board.show({"data": {"type": "two_proportions", **AB_TEST}}, "design")
    board.press("Find the sample size")
    board.press("Give a log odds ratio")
    board.type("/truths/0/prior/value", "0.2")
    expect(board.page.locator("#lead")).to_contain_text("8,666")
    for key in ("End", "Backspace", "3"):
        board.field("/study/control_rate").press(key)
        board.settle()
    expect(board.field("/study/control_rate")).to_have_value("0.3")
    expect(board.page.locator("#lead")).to_contain_text("3,873")


def test_a_partial_correlation_is_planned_with_its_controls(board):
    sizes = []
    for controls in ({}, {"controls": 5}):
        lead = plan(board, {"type": "correlation", "r": 0.3, "n": 60, **controls}, "prior/value", "0.2")
        sizes.append(lead.inner_text())
    assert "360" in sizes[0]
    assert "365" in sizes[1]


def test_a_binomial_sample_size_states_its_rule(board):
    lead = plan(board, {"type": "binomial", "successes": 30, "trials": 50}, "prior/value", "0.65")
    expect(lead).to_contain_text("154 trials")
    expect(lead).to_contain_text("together with the next 10 sizes")


def test_a_target_that_the_sign_rules_out_names_the_sign(board):
    data = {"type": "t_test", "t": 2.1, "n1": 20, "n2": 20}
    plan(board, data, "prior/value", "-0.5", test={"alternative": "greater"})
    expect(board.page.locator("#options .error")).to_contain_text(
        "negative, and that hypothesis says that it is positive"
    )
    assert words_for_programs(board) == set()


def test_the_hypotheses_card_follows_the_scale_of_several_proportions(board):
    board.show(EXAMPLES["Several arms"])
    board.type("/test/scale", "0.35")
    expect(board.page.locator("#hypotheses")).to_contain_text("sd 0.35")
