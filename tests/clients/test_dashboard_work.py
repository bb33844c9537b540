"""The dashboard loses no work, offers names in lists, and says only what is true."""

import math
import re

import polars as pl
import pyreadstat
import pytest
from playwright.sync_api import expect
from scipy import stats

from schemas.data.regression.anova import AnovaData

T_TEST = {"type": "t_test", "t": 2.4, "n1": 31, "n2": 29}
COIN = {"type": "binomial", "successes": 30, "trials": 50}
NORMAL = {"data": T_TEST, "test": {"prior": {"type": "normal", "mean": 0.2, "sd": 1}}}
ANOVA = AnovaData.examples["ANOVA"]["data"]
DOSES = {
    "type": "linear_model",
    "formula": "pain ~ dose",
    "table": {
        "dose": ["none", "low", "high"] * 4,
        "pain": [7.1, 5.2, 3.9, 6.4, 5.9, 4.4, 7.7, 4.8, 3.1, 6.9, 6.1, 4.6],
    },
}


def test_a_slow_answer_is_plainly_pending_and_can_be_cancelled(board, ask):
    board.show({"data": COIN})
    held = []
    board.page.route("**/v1/evidence", lambda route: held.append(route))
    board.field("/data/successes").fill("40")
    expect(board.page.locator("#pending")).to_be_visible()
    expect(board.summary).to_have_css("opacity", "0.3")
    board.press("Cancel")
    expect(board.summary).to_contain_text("Cancelled")
    expect(board.page.locator("#output")).to_be_empty()
    board.page.unroute("**/v1/evidence")
    board.press("Compute again")
    expect(board.summary).to_have_text(ask({"data": COIN | {"successes": 40}})["summary"])


def test_switching_the_mode_type_form_or_start_loses_nothing(board):
    board.show({"data": T_TEST, "test": {"scale": 0.4}})
    board.press("My own")
    board.type("/hypotheses/1/prior/scale", "0.9")
    board.press("Usual test")
    expect(board.field("/test/scale")).to_have_value("0.4")
    board.press("My own")
    summary = board.summary.inner_text()
    board.press("A pair of means")
    expect(board.field("/data/n1")).to_have_value("31")
    expect(board.field("/data/t")).to_have_count(0)
    board.type("/data/mean1", "12")
    expect(board.detail).to_have_text("Still needed: Mean 2.")
    board.press("A t statistic")
    board.choose("/data/type", "binomial")
    board.page.click("#start-paper")
    board.page.click("#start-summary")
    board.choose("/data/type", "t_test")
    expect(board.summary).to_have_text(summary)
    expect(board.field("/hypotheses/1/prior/scale")).to_have_value("0.9")
    board.press("A pair of means")
    expect(board.field("/data/mean1")).to_have_value("12")


@pytest.mark.parametrize(
    ("request_", "tab", "options", "typed", "selector", "other"),
    [
        ({"data": T_TEST}, "evidence", {}, "/test/scale", "/test/prior/type", "normal"),
        (NORMAL, "evidence", {}, "/test/prior/sd", "/test/prior/type", "cauchy"),
        (NORMAL, "robustness", {}, "/vary/from", "/vary/field", "mean"),
        (
            {"data": ANOVA},
            "posterior",
            {"contrasts": [{"name": "mine", "term": "drug", "weights": {}}]},
            "/contrasts/0/weights/active",
            "/contrasts/0/term",
            "therapy",
        ),
    ],
)
def test_a_typed_number_comes_back_with_the_choice_it_was_for(board, request_, tab, options, typed, selector, other):
    board.show(request_, tab, **options)
    board.page.locator("details").evaluate_all("folds => folds.forEach(fold => (fold.open = true))")
    board.type(typed, "0.37")
    first = board.field(selector).input_value()
    board.choose(selector, other)
    assert "0.37" not in board.page.url
    board.choose(selector, first)
    expect(board.field(typed)).to_have_value("0.37")


def test_back_undoes_an_example_and_then_a_whole_typed_number(board):
    board.show({"data": T_TEST})
    board.field("/data/t").press_sequentially("56")
    typed = board.field("/data/t").input_value()
    board.example("Working memory")
    board.back()
    expect(board.field("/data/t")).to_have_value(typed)
    board.page.click("#undo")
    expect(board.field("/data/t")).to_have_value("2.4")
    expect(board.page.locator("#undo")).to_be_disabled()


def test_a_factor_keeps_its_cells_when_it_is_emptied_or_renamed(board):
    board.show({"data": ANOVA})
    before = board.summary.inner_text()
    for typed, kept in (("", "drug"), ("therapy", "drug"), ("pill", "pill")):
        board.field("/data/factors/0").fill(typed)
        board.page.keyboard.press("Tab")
        expect(board.field("/data/factors/0")).to_have_value(kept)
        expect(board.summary).to_have_text(before.replace("drug", kept))


def test_looks_outlive_another_tab_and_a_reload(board, ask):
    board.show({"data": COIN}, "sequential", looks=[{"successes": 1, "trials": 20}])
    board.field("/looks/0/successes").fill("15")
    first = ask({"data": COIN | {"successes": 15, "trials": 20}})["comparisons"][0]
    expect(board.page.locator("#path tbody td").nth(1)).to_have_text(first["bayes_factor_text"])
    board.press("Posterior", "tab")
    board.page.reload()
    board.settle()
    board.open(board.page.url)
    board.press("Sequential", "tab")
    expected = ask({"looks": [COIN | {"successes": 15, "trials": 20}, COIN]}, "sequential")
    expect(board.page.locator("#lead")).to_have_text(expected["summary"])


def matrix_of(predictors):
    size = predictors + 1
    correlations = [[1 if a == b else 0.3 if 0 in (a, b) else 0.1 for a in range(size)] for b in range(size)]
    names = ["y", *"abcdefg"[:predictors]]
    return {"type": "regression_matrix", "n": 200, "variables": names, "correlations": correlations, "outcome": "y"}


def test_spelling_out_many_models_keeps_them_all_or_says_which(board):
    cells = [
        {"a": a, "b": b, "c": c, "n": 20, "sd": 1, "mean": 3 * (a + b + c).count("y") ** 3}
        for a in "xy"
        for b in "xy"
        for c in "xy"
    ]
    board.show({"data": {"type": "anova", "factors": list("abc"), "cells": cells}})
    before = board.summary.inner_text()
    board.press("My own")
    expect(board.page.locator("#hypotheses .item")).to_have_count(19)
    expect(board.summary).to_contain_text(re.search(r"\S+ times as probable", before)[0])
    board.show({"data": matrix_of(7)})
    board.press("My own")
    expect(board.page.locator("#notes")).to_contain_text("Of the 128 models, these are the null and the most probable")
    expect(board.summary).to_contain_text("a + b + c + d + e + f + g")


def test_what_is_added_is_empty_and_a_double_click_removes_one(board):
    board.show({"data": T_TEST})
    board.press("Add earlier data")
    expect(board.field("/given/t")).to_have_value("")
    expect(board.summary).to_contain_text("Fill in")
    board.show({"data": {"type": "pooled", "studies": [T_TEST] * 3}})
    board.page.get_by_role("button", name="Remove study 1").dblclick()
    board.settle()
    expect(board.detail).to_contain_text("2 t test studies")
    board.press("Add study")
    expect(board.field("/data/studies/2/t")).to_have_value("")


def test_half_a_pair_of_earlier_means_is_not_one_mean(board):
    board.show({"data": T_TEST})
    board.press("Add earlier data")
    board.choose("/given-form", "A pair of means")
    for field, text in {"mean1": "12", "sd1": "3", "n1": "20"}.items():
        board.type(f"/given/{field}", text)
    expect(board.detail).to_contain_text("Still needed")


X, Y = [5.1, 6.3, 4.8, 7.2], [4.1, 3.9, 5.5, 4.4]
Z = stats.norm.isf(0.025)


@pytest.mark.parametrize(
    ("data", "size", "value", "observed"),
    [
        ({"type": "t_test", "mean1": 12, "mean2": 9, "sd1": 4, "sd2": 4, "n1": 8, "n2": 8}, "n2", 8, 1.5),
        ({"type": "t_test", "x": X, "y": Y, "design": "paired"}, "n1", 4, stats.ttest_rel(X, Y).statistic),
        ({"type": "correlation", "x": X, "y": Y}, "n", 4, stats.pearsonr(X, Y).statistic),
        ({"type": "estimate", "ratio": 2, "ci_lower": 1, "ci_upper": 4}, "se", math.log(2) / Z, math.log(2)),
    ],
)
def test_predictions_and_designs_start_from_the_data(board, data, size, value, observed):
    board.show({"data": data}, "predictions")
    assert float(board.field("/observed").input_value()) == pytest.approx(observed)
    expect(board.page.locator("#observed tbody tr")).to_have_count(2)
    board.press("Design", "tab")
    assert float(board.field(f"/study/{size}").input_value()) == pytest.approx(value)
    expect(board.page.locator("#chances tbody tr")).to_have_count(2)


def test_robustness_varies_the_scale_of_whatever_prior_there_now_is(board):
    board.show({"data": {"type": "correlation", "r": 0.3, "n": 50}}, "robustness")
    board.type("/vary/from", "0.2")
    board.type("/vary/to", "1.5")
    expect(board.page.locator("#lead")).to_contain_text("As the prior's scale runs from 0.2 to 1.5")
    board.show({"data": T_TEST, "test": {"prior": {"type": "gamma", "shape": 2, "rate": 3}}}, "robustness")
    expect(board.page.locator("#lead")).to_contain_text("As the prior's shape runs")
    board.choose("/test/prior/type", "normal")
    expect(board.page.locator("#lead")).to_contain_text("As the prior's standard deviation runs")


def test_a_design_asks_for_the_effect_and_keeps_the_row_for_no_effect(board, ask):
    board.show({"data": {"type": "t_test", "t": 2, "n1": 20}}, "design")
    board.press("Find the sample size")
    expect(board.field("/truths/0/prior/value")).to_have_accessible_description("Fill this in.")
    board.type("/truths/0/prior/value", "0.5")
    truths = [{"name": "an effect of 0.5", "prior": {"type": "point", "value": 0.5}}]
    target = {"truth": "an effect of 0.5", "favors": "H1", "probability": 0.8}
    expected = ask({"study": {"type": "t_test", "n1": 20}, "truths": truths, "target": target}, "design")
    expect(board.page.locator("#lead")).to_contain_text(f"{expected['design']['study']['n1']} observations")
    expect(board.page.locator("#chances tbody tr")).to_contain_text(["no effect (H0)", "H1", "an effect of 0.5"])
    expect(board.page.locator("#chances tbody tr").first).to_contain_text("misleading")
    board.press("Stop early")
    expect(board.page.locator("#stops tbody tr")).to_have_count(12)


@pytest.mark.parametrize(
    ("data", "offered", "refused"),
    [
        (DOSES, "/test/scale", ["/test/random_scale", "/test/covariate_scale", "tab-design"]),
        (ANOVA, "/test/pairs", ["/test/prior_odds", "/given-add"]),
        ({"type": "t_test", "p": 0.03, "n1": 20}, "/test/scale", ["/test/alternative", "/test/units", "/data/mu"]),
        ({"type": "mann_whitney", "x": X, "y": Y}, "/test/units", ["/data/dropped", "tab-predictions"]),
    ],
)
def test_no_control_is_offered_that_the_service_would_refuse(board, data, offered, refused):
    board.show({"data": data})
    assert [board.field(each).count() for each in (offered, *refused)] == [1] + [0] * len(refused)


def test_messages_and_labels_are_true(board):
    board.show({"data": COIN}, "posterior", level=0.9995)
    expect(board.page.locator("#output th").nth(2)).to_have_text("99.95% interval")
    board.page.route("**/*format=png", lambda route: route.abort())
    board.press("Save as PNG")
    expect(board.page.locator("figcaption")).to_contain_text("The chart was not saved.")
    board.type("/data/trials", "10,000")
    expect(board.field("/data/trials")).to_have_accessible_description("This could be 10000 or 10.")
    board.show({"data": {"type": "estimate", "estimate": 40, "se": 1}, "test": {"scale": 10}}, "predictions")
    expect(board.page.locator("#observed tbody tr").first).to_contain_text("< 1e-308")


def test_a_figure_names_a_long_model_in_full(client):
    chart = client.post("/v1/robustness?format=svg", json={"data": ANOVA}).text
    assert "…" not in chart
    assert "Bayes factor for effects of drug and therapy over" in chart


def test_pairs_orders_and_contrasts_are_picked_from_the_tables_own_levels(board, ask):
    board.show({"data": DOSES})
    board.choose("/test/pairs", "dose")
    expect(board.page.locator("#inclusion tbody tr")).to_contain_text(["none ≠ low", "none ≠ high", "low ≠ high"])
    board.choose("/test/pairs", "")
    board.press("My own")
    board.page.click('[id="/hypotheses/1/constraints-add"]')
    board.choose("/hypotheses/1/constraints/0/term", "dose")
    for level, rank in enumerate("321"):
        board.choose(f"/hypotheses/1/constraints/0/increasing-{level}", rank)
    order = [{"term": "dose", "increasing": ["high", "low", "none"]}]
    hypotheses = [{"name": "H0", "terms": []}, {"name": "dose", "terms": ["dose"], "constraints": order}]
    expect(board.summary).to_have_text(ask({"data": DOSES, "hypotheses": hypotheses})["summary"])
    board.press("Effects", "tab")
    expect(board.page.locator("#contrasts tbody tr")).to_have_count(3)
    board.press("Add contrast")
    board.choose("/contrasts/0/term", "dose")
    board.type("/contrasts/0/weights/none", "1")
    board.type("/contrasts/0/weights/high", "-1")
    expect(board.page.locator("#contrasts tbody tr")).to_contain_text(["contrast 1"])


def test_a_table_too_large_for_a_link_is_left_out_and_both_ends_say_so(board):
    data = {"type": "t_test", "x": [round(math.sin(at) + 0.02, 6) for at in range(3000)]}
    board.show({"data": data, "test": {"scale": 0.3}})
    summary = board.summary.inner_text()
    expect(board.page.locator("#share")).to_contain_text("too large for a link")
    assert len(board.page.url) < 500
    board.page.reload()
    expect(board.summary).to_have_text(summary)
    board.open(board.page.url)
    expect(board.page.locator("#notes")).to_contain_text("Paste or drop it again")
    expect(board.field("/test/scale")).to_have_value("0.3")


def test_the_api_browser_keeps_the_key_out_of_its_curl_box(board, url):
    page = board.page
    page.goto(f"{url}/docs")
    page.click(".auth-wrapper .authorize")
    page.fill(".modal-ux input", "a-secret-key")
    page.click(".modal-ux .authorize")
    page.click(".close-modal")
    page.click("[id$=-metrics] .opblock-summary-control")
    with page.expect_request("**/metrics") as sent:
        page.click(".execute")
    assert sent.value.headers["authorization"] == "Bearer a-secret-key"
    expect(page.locator(".curl-command")).to_contain_text("Bearer YOUR_KEY")
    assert "a-secret-key" not in page.inner_text("body")


def test_the_result_names_what_is_left_of_an_example(board):
    board.show({"data": T_TEST})
    board.choose("/data/type", "multinomial")
    board.type("/data/labels/0/counts", "20")
    expect(board.detail).to_contain_text("Still as in the example: “Counts” (101, 108, 32), “Expected proportions”.")
    board.choose("/data/type", "pooled")
    board.type("/data/studies/0/t", "3")
    expect(board.detail).to_contain_text("(0.41).")
    board.choose("/data/type", "binomial")
    board.type("/data/successes", "12")
    expect(board.detail).to_contain_text("Still as in the example: “Trials”, the hypotheses.")
    board.choose("/data/type", "estimate")
    board.type("/data/estimate", "0.3")
    board.type("/data/se", "0.1")
    board.choose("/data/type", "t_test")
    expect(board.detail).to_have_text("t test: two groups of 31 and 29.")
    board.choose("/data/type", "estimate")
    board.page.reload()
    expect(board.detail).to_contain_text("Still as in the example: settings under Hypotheses.")
    board.type("/test/scale", "0.5")
    expect(board.detail).not_to_contain_text("example")


def choose_file(board, text):
    board.show({"data": T_TEST}, "batch")
    file = {"name": "rows.csv", "mimeType": "text/csv", "buffer": text.encode()}
    board.page.locator("input[type=file]").set_input_files(file)


def test_a_file_is_not_weighed_under_an_examples_hypotheses(board, ask):
    choose_file(board, "successes,trials\n30,50\n")
    board.page.wait_for_selector("#good-rows")
    usual = ask({"data": COIN})["comparisons"][0]
    expect(board.page.locator("#good-rows")).to_contain_text(usual["bayes_factor_text"])


def test_a_stata_file_of_results_is_saved_as_csv(board, tmp_path):
    pyreadstat.write_dta(pl.DataFrame({"t": [2.4], "n1": [31], "n2": [29]}), tmp_path / "rows.dta")
    board.show({"data": T_TEST}, "batch")
    board.page.locator("input[type=file]").set_input_files(tmp_path / "rows.dta")
    with board.page.expect_download() as saved:
        board.page.get_by_role("button", name="Download rows-evidence.csv").click()
    assert saved.value.path().read_text(encoding="utf-8").startswith("t,n1,n2,")


def test_an_spss_file_gives_a_factor_its_labels_and_a_rating_its_codes(board, ask, tmp_path):
    pain, dose = [1, 2, 1, 2, 1, 4, 3, 4, 3, 4], [1] * 5 + [2] * 5
    pyreadstat.write_sav(
        pl.DataFrame({"pain": [*pain, 9], "dose": [*dose, 1]}),
        tmp_path / "trial.sav",
        variable_value_labels={"pain": {1: "no", 2: "mild", 3: "bad", 4: "worst"}, "dose": {1: "high", 2: "low"}},
        missing_ranges={"pain": [9]},
    )
    board.show({"data": DOSES})
    with board.page.expect_request("**/v1/evidence") as sent:
        board.page.locator("input[type=file]").set_input_files(tmp_path / "trial.sav")
    table = {"pain": [*pain, None], "dose": ["high"] * 5 + ["low"] * 5 + ["high"]}
    labels = [["no", "mild", "bad", "worst"][code - 1] for code in pain]
    assert sent.value.post_data_json["data"]["table"] == table | {"pain": [*labels, None]}
    board.page.get_by_text("Use codes in place of value labels").click()
    board.field("observations-codes-0").check()
    assert board.request()["data"]["table"] == table
    expect(board.summary).to_contain_text(
        ask({"data": DOSES | {"table": table}})["comparisons"][0]["bayes_factor_text"]
    )


def test_a_file_that_is_read_late_leaves_other_data_alone(board):
    held = []
    board.page.route("**/v1/table*", lambda route: held.append(route))
    with board.page.expect_request("**/v1/table*"):
        choose_file(board, "successes,trials\n30,50\n")
    with board.page.expect_event("requestfailed", lambda request: "/v1/table" in request.url):
        board.page.click("#start-summary")
    board.settle()
    expect(board.field("/data/t")).to_have_value("2.4")
