"""The questions under a table lead to each analysis with no typed formula, and always show the request."""

import pytest
from playwright.sync_api import expect

from tests.clients.test_dashboard_tables import DROP, Part, log_factor

ROWS = range(24)
NOISE = [(row * 37 % 23) / 10 for row in ROWS]
STUDY = {
    "pain score": [round(3 + NOISE[row] + row % 2, 1) for row in ROWS],
    "arm": ["old", "new"] * 12,
    "age": [21 + row * 13 % 40 for row in ROWS],
    "dose": [10, 10, 20, 20, 40, 40] * 4,
    "id": [f"p{row // 2}" for row in ROWS],
    "state": ["well" if each > 1 else "ill" for each in NOISE],
    "hits": [2 + row * 5 % 7 % 4 for row in ROWS],
    "tries": [10 + row % 3 for row in ROWS],
    "mood": [["fair", "good", "poor"][row * 7 % 5 % 3] for row in ROWS],
}


def open_table(board, table):
    board.open(board.url)
    board.page.click("#start-observations")
    lines = [",".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)]]
    board.page.locator(".data-grid").evaluate(DROP, ["own.csv", "\n".join(lines)])
    expect(board.field("ask-outcome")).to_have_value("")
    board.settle()


def answer(board, *choices):
    for control, option in choices:
        board.field(control).select_option(option)


def offers(board):
    return board.page.locator(".offer input").evaluate_all("all => all.map(each => each.id.split('-').pop())")


def analyse(board, name):
    board.field(f"ask-analysis-{name}").check()


def sent(board):
    return {key: value for key, value in board.request()["data"].items() if key != "table"}


def expect_result(board, ask, data, table=STUDY):
    assert sent(board) == data
    board.settle()
    expect(board.summary).to_have_text(ask({"data": data | {"table": table}})["summary"])


def test_the_answers_carry_over_and_every_analysis_has_the_tables_edits(board, ask):
    open_table(board, STUDY)
    Part(board).cell(1, 0).fill("6.5")
    board.press("Exclude row 1")
    table = {name: cells[1:] for name, cells in STUDY.items()}
    table["pain score"][0] = 6.5
    answer(board, ("ask-outcome", "pain score"), ("ask-add", "arm"), ("/data/groups", "new"))
    assert offers(board) == ["t_test", "mann_whitney", "model"]
    answer(board, ("/data/variances", "unequal"))
    groups, unequal = {"groups": ["new", "old"]}, {"variances": "unequal"}
    by_arm = {"formula": "`pain score` ~ arm"}
    expect_result(board, ask, {"type": "t_test"} | by_arm | groups | unequal, table)
    expect(board.summary).to_contain_text("pain score")
    board.press("Correlate every pair of columns")
    board.press("Ask something else of this table")
    analyse(board, "model")
    expect_result(board, ask, {"type": "linear_model", "family": "gaussian"} | by_arm | unequal, table)
    analyse(board, "mann_whitney")
    expect_result(board, ask, {"type": "mann_whitney"} | by_arm | groups, table)
    answer(board, ("ask-subject-0", "id"))
    assert offers(board) == ["paired_t", "signed_rank", "model"]
    expect_result(board, ask, {"type": "t_test", "formula": "`pain score` ~ arm | id"} | groups, table)
    board.press("Remove the predictor arm")
    answer(board, ("ask-subject-0", ""), ("ask-add", "age"))
    expect_result(board, ask, {"type": "correlation", "formula": "~ `pain score` + age"}, table)
    analyse(board, "kendall")
    expect_result(board, ask, {"type": "kendall", "formula": "~ `pain score` + age"}, table)
    board.press("Remove the predictor age")
    answer(board, ("ask-outcome", "state"), ("/data/success", "well"), ("ask-add", "arm"))
    expect_result(board, ask, {"type": "two_proportions", "formula": "state ~ arm", "success": "well"}, table)
    analyse(board, "contingency")
    answer(board, ("/data/sampling", "rows"))
    expect_result(board, ask, {"type": "contingency", "formula": "~ arm + state", "sampling": "rows"}, table)


def test_each_kind_of_outcome_is_asked_about_and_needs_no_formula(board, ask):
    model = {"type": "linear_model"}
    open_table(board, STUDY)
    answer(board, ("ask-outcome", "hits"), ("ask-add", "age"))
    expect(board.page.locator(".next-step")).to_have_text("Say what kind of outcome it is.")
    assert "formula" not in sent(board)
    answer(board, ("/data/family", "trials"), ("ask-second", "tries"))
    expect_result(board, ask, model | {"family": "binomial", "formula": "cbind(hits, tries - hits) ~ age"})
    answer(board, ("/data/family", "count"), ("ask-second", "tries"))
    analyse(board, "poisson")
    expect_result(board, ask, model | {"family": "poisson", "formula": "hits ~ age + offset(log(tries))"})
    answer(board, ("ask-outcome", "pain score"), ("/data/family", "cox"), ("ask-second", "state"))
    expect(board.page.locator(".next-step")).to_contain_text("which value means that the event happened")
    answer(board, ("/data/success", "ill"))
    expect_result(board, ask, model | {"family": "cox", "formula": "Surv(`pain score`, state) ~ age", "success": "ill"})
    answer(board, ("ask-outcome", "mood"), ("/data/family", "ordinal"), ("ask-add", "dose"))
    board.press("poor")
    board.press("fair")
    expect(board.page.locator(".next-step")).to_have_text("Say whether “dose” names groups or is an amount.")
    answer(board, ("ask-role-dose", "covariate"))
    stated = {"levels": {"mood": ["poor", "fair", "good"]}, "covariates": ["dose"]}
    expect_result(board, ask, model | {"family": "ordinal", "formula": "mood ~ age + dose"} | stated)


def test_columns_headed_by_numbers_are_repeated_measures(board, ask):
    hours = {hour: STUDY["pain score"][at::3] for at, hour in enumerate(["0", "24", "48"])}
    open_table(board, {"who": list("abcdefgh")} | hours)
    board.field("ask-outcome").select_option(label="Several columns, such as before and after")
    for hour in hours:
        board.field(f"ask-measure-{hour}").check()
    assert "formula" not in sent(board)
    answer(board, ("ask-rows", "true"))
    for control, name in [("ask-measure", "pain"), ("ask-condition-0", "hour")]:
        board.field(control).fill(name)
        board.page.keyboard.press("Tab")
    long = {
        "pain": [value for values in hours.values() for value in values],
        "hour": [hour for hour in hours for _ in range(8)],
        "who": list("abcdefgh") * 3,
    }
    data = {"type": "linear_model", "formula": "pain ~ hour + (1 | who)", "factors": ["hour"], "table": long}
    board.settle()
    shown, stacked = (log_factor(ask(request)) for request in (board.request(), {"data": data}))
    assert shown == pytest.approx(stacked)
    expect(board.summary).to_contain_text("hour")


def test_a_formula_sets_the_answers_and_a_later_answer_keeps_its_meaning(board, ask):
    table = {"after": STUDY["pain score"][1::2], "before": STUDY["pain score"][::2]}
    pairs = {"data": {"type": "t_test", "formula": "Pair(before, after) ~ 1", "table": table}}
    pairs["test"] = {"alternative": "less"}
    board.show(pairs)
    expect(board.field("ask-analysis-paired_t")).to_be_checked()
    analyse(board, "signed_rank")
    analyse(board, "paired_t")
    shown, first = (log_factor(ask(request)) for request in (board.request(), pairs))
    assert shown == pytest.approx(first)

    board.show({"data": {"type": "linear_model", "formula": "age ~ arm * mood", "table": STUDY}})
    board.page.click("#ask-more summary")
    board.field("ask-term-arm:mood").uncheck()
    expect(board.field("/data/formula")).to_have_value("age ~ arm + mood")
    board.field("/data/formula").fill("`pain score`~arm+(1|id)")
    expect(board.field("ask-outcome")).to_have_value("pain score")
    expect(board.field("ask-subject-0")).to_have_value("id")
    board.field("/data/formula").fill("log(age) ~ arm")
    Part(board).cell(0, 0).fill("1")
    expect(board.field("/data/type")).to_have_value("linear_model")
    assert sent(board)["formula"] == "log(age) ~ arm"


def test_ones_own_file_takes_nothing_from_the_example(board):
    board.open(board.url)
    board.example("Linear model")
    board.press("Remove the predictor age")
    expect(board.field("ask-analysis-t_test")).to_be_checked()
    expect(board.detail).to_contain_text("These are example data")
    text = "score,group,age\n1.5,control,20\n2.5,control,31\n2.25,treated,30\n4.5,treated,44\n"
    board.page.locator(".data-grid").evaluate(DROP, ["own.csv", text])
    expect(board.field("ask-outcome")).to_have_value("")
    expect(board.field("/data/formula")).to_have_value("")
    answer(board, ("ask-outcome", "score"), ("ask-add", "group"))
    for name in ("t_test", "model"):
        analyse(board, name)
        board.settle()
        expect(board.summary).to_contain_text("times as probable")
        expect(board.detail).not_to_contain_text("example")
