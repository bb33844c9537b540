"""Old links open whole, and ask what they asked then.

`links_of_version_1.json` holds addresses that the dashboard of 0.1.0 wrote, with the answers that it showed.
"""

import json
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from playwright.sync_api import expect

from benchmarks.harness import service
from service.doubts.review import DOUBTS

LINKS = json.loads((Path(__file__).parent / "links_of_version_1.json").read_text())
NEW_IN_VERSION_3 = ["missing_code", "independence", "random_slopes", "log_scale", "per_unit", "raw_prior"]
WRITTEN = {
    "rare events": {"/data/baseline_sd": "1"},
    "a log odds ratio of 1, after earlier data": {"/given/baseline_sd": "1", "/test/units": "log"},
    "looks at an A/B test": {"/looks/0/baseline_sd": "1"},
    "unequal spreads and a null interval": {"/data/variances": "equal", "/test/units": "sd"},
    "pooled raw data and means": {"/data/studies/2/variances": "equal", "/test/units": "sd"},
    "a positive interval alone": {"/data/estimate": "1.015"},
    "a heterogeneous meta-analysis": {"/compare/0/numerator": "H0 random"},
    "a meta-analysis with an effect": {"/compare/0/numerator": "H1 random"},
    "three hypotheses": {"/compare/0/numerator": "low, a bit"},
    "many models": {"/data/variances": "equal"},
    "looks that left out the earlier data": {"/use_earlier_data": "false"},
    "a file of A/B tests": {"results-file-set-baseline_sd": "1"},
}


def saved_in(address):
    return json.loads(unquote(address.partition("#")[2]))


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", LINKS)
def test_a_link_of_version_1_gives_its_old_answer_and_says_what_that_took(board, url, name):
    old, responses = LINKS[name], {}
    board.page.on("response", lambda response: responses.update({response.url.rpartition("/")[2]: response}))
    board.open(f"{url}/{old['link']}")

    answer = responses["evidence"].json()
    leading = next(each for each in answer["comparisons"] if holds(each, answer["comparison"]))
    assert [leading["numerator"], leading["denominator"]] == old["leading"]
    assert leading["log_bayes_factor"] == pytest.approx(old["log_bayes_factor"], abs=1e-6)
    if "last_log_bayes_factor_in_tab" in old:
        tab = saved_in(old["link"])["tab"]
        last = responses[tab].json()[tab]["log_bayes_factors"][-1]
        assert last == pytest.approx(old["last_log_bayes_factor_in_tab"], abs=1e-6)
    expect(board.page.locator(".error:visible")).to_have_count(0)

    if saved_in(old["link"]).get("tab") == "batch":
        rows = b"treatment_successes;treatment_trials;control_successes;visitors\n250;10000;200;10000\n"
        board.page.set_input_files("#file", {"name": "tests.csv", "mimeType": "text/csv", "buffer": rows})
        expect(board.page.locator("#many")).to_contain_text(leading["bayes_factor_text"])
    for pointer, value in WRITTEN.get(name, {}).items():
        expect(board.field(pointer)).to_be_visible()
        expect(board.field(pointer)).to_have_value(value)
    expect(board.page.locator("#notes")).to_be_visible(visible=name in WRITTEN)

    address, summary = board.page.url, board.summary.inner_text()
    assert holds(saved_in(address), saved_in(old["link"]) | {"version": 3})
    board.open(address)
    expect(board.summary).to_have_text(summary)
    expect(board.page.locator("#notes")).to_be_hidden()


def open_version_2(board, request):
    """The request that the link now makes, and its answer."""
    responses = []
    board.page.on("response", lambda response: response.url.endswith("/evidence") and responses.append(response))
    board.open(f"{board.url}/#{quote(json.dumps({'version': 2, 'request': request, 'tab': 'evidence'}))}")
    assert responses[-1].ok, responses[-1].text()
    assert holds(saved_in(board.page.url)["request"], request)
    return responses[-1].request.post_data_json, responses[-1].json()


@pytest.mark.parametrize("code", NEW_IN_VERSION_3)
def test_a_link_of_version_2_is_answered_despite_a_later_doubt(board, code):
    assert open_version_2(board, DOUBTS[code].example)[1]["confirmed"] == [code]
    expect(board.detail).to_contain_text("You set aside")


def test_a_link_of_version_2_keeps_a_doubt_that_it_had(board, url):
    data = {"type": "contingency", "sampling": "joint", "table": [[12, 7, 19], [5, 16, 21], [17, 23, 40]]}
    board.open(f"{url}/#{quote(json.dumps({'version': 2, 'request': {'data': data}}))}")
    expect(board.page.locator("[data-confirms=total_row]")).to_be_visible()


POOLED_LAST = [(0.42, 0.18), (0.11, 0.14), (0.35, 0.21), (0.28, 0.1), (0.268, 0.07)]


@pytest.mark.parametrize(
    "data",
    [
        {"type": "contingency", "sampling": "joint", "table": [[12, 7], [5, 16], [17, 23]]},
        {"type": "meta_analysis", "measure": "smd", "studies": [{"estimate": d, "se": se} for d, se in POOLED_LAST]},
    ],
)
def test_a_link_of_version_2_is_answered_despite_a_total_that_it_took(board, data):
    assert open_version_2(board, {"data": data})[1]["confirmed"] == ["total_row"]


@pytest.mark.parametrize("levels", [["10%", "20%", "50%"], ["<NA>", "a", "b"]])
def test_a_link_of_version_2_keeps_any_text_as_a_level(board, ask, levels):
    def model(names):
        table = {"y": [3, 1, 6, 4, 2, 7, 5, 1, 9], "dose": list(names) * 3}
        return {"data": {"type": "linear_model", "formula": "y ~ dose", "variances": "equal", "table": table}}

    (found,), (expected,) = (
        each["comparisons"] for each in (open_version_2(board, model(levels))[1], ask(model("abc")))
    )
    assert found["log_bayes_factor"] == pytest.approx(expected["log_bayes_factor"])


def test_a_link_of_version_2_says_that_kendalls_test_has_changed(board):
    open_version_2(board, {"data": {"type": "kendall", "x": [1, 1, 2, 2, 3, 3, 4, 5], "y": [1, 2, 2, 3, 3, 3, 5, 4]}})
    expect(board.page.locator("#notes")).to_contain_text("now allows for ties")


def test_a_link_of_version_2_keeps_equal_variances_and_the_order_of_its_levels(board):
    table = {
        "y": [None, 3, 1, 2, 4, 7, 5, 9, 6],
        "dose": [0, 20, 5, 0, 20, 5, 0, 20, 5],
        "ill": ["no", "yes", "no"] * 3,
    }
    data = {"type": "linear_model", "formula": "y ~ dose", "factors": ["dose"], "table": table}
    sent, _ = open_version_2(board, {"data": data})
    assert (sent["data"]["levels"], sent["data"]["variances"]) == ({"dose": [20, 5, 0]}, "equal")
    expect(board.field("/data/variances")).to_have_value("equal")
    expect(board.page.locator("#data")).to_contain_text("The levels of dose are in the order 20, 5, 0.")
    sent, _ = open_version_2(board, {"data": data | {"formula": "y ~ ill", "factors": []}})
    assert sent["data"]["levels"] == {"ill": ["yes", "no"]}


def test_a_link_of_version_2_keeps_normal_errors_for_an_outcome_with_two_values(board):
    table = {"cured": [0, 0, 1, 0, 1, 1, 0, 1], "arm": list("aaaabbbb")}
    sent, _ = open_version_2(board, {"data": {"type": "linear_model", "formula": "cured ~ arm", "table": table}})
    assert sent["data"]["family"] == "gaussian"
    expect(board.field("/data/family")).to_have_value("gaussian")


def test_own_hypotheses_of_version_2_keep_their_fixed_effect(board):
    studies = [{"estimate": 0.3, "se": 0.1}, {"estimate": -0.1, "se": 0.2}]
    hypotheses = [{"name": f"at {value}", "prior": {"type": "point", "value": value}} for value in (0, 0.2)]
    _, answer = open_version_2(board, {"data": {"type": "meta_analysis", "studies": studies}, "hypotheses": hypotheses})
    assert answer["comparisons"][0]["log_bayes_factor"] == pytest.approx((3**2 - 1**2 + 0.5**2 - 1.5**2) / 2)


def test_a_new_link_takes_todays_defaults(board, ask):
    request = saved_in(LINKS["rare events"]["link"])["request"]
    board.show(request)
    expect(board.summary).to_have_text(ask(request)["summary"])


def test_a_link_from_a_newer_version_is_not_guessed_at(board, url):
    address = f"{url}/#{quote(json.dumps(saved_in(LINKS['toast']['link']) | {'version': 4}))}"
    board.open(address)
    expect(board.summary).to_contain_text("newer version")
    assert board.page.url == address


def test_an_old_link_waits_for_the_key(board):
    key = "a-key-that-is-long-enough-0123456789"
    with service(environment={"BAYES_EVIDENCE_API_KEYS": key}) as server:
        board.open(f"http://127.0.0.1:{server.port}/{LINKS['a meta-analysis with an effect']['link']}")
        board.page.fill("#key-input", key)
        board.page.keyboard.press("Enter")
        expect(board.summary).to_contain_text("with an effect and heterogeneity as with no effect and no heterogeneity")
        board.settle()
        board.page.goto("about:blank")
