"""The dashboard in a real browser, against a real server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.harness import service
from schemas.data import DATA
from schemas.data.counts.binomial import BinomialData

TOAST_SUMMARY = "The data are 1.58 times as probable under murphy as under fair."
TOAST = BinomialData.examples["Toast"]


def factor_in(summary):
    """Hypotheses that are spelled out go by their names, so only the factor stays the same."""
    return re.search(r"\S+ times as probable", summary)[0]


def summary_of(ask, request):
    return ask(request)["summary"]


def test_it_opens_computed_and_loads_only_from_its_own_host(board, url):
    board.open(url)
    expect(board.summary).to_contain_text("times as probable")
    expect(board.detail).to_contain_text("example data")
    assert board.page.locator("figure img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 200
    assert all(address.removeprefix("blob:").startswith((url, "about:")) for address in board.addresses)
    assert "default-src 'none'" in board.page.request.get(url).headers["content-security-policy"]


def test_editing_a_prior_redraws_it_and_the_result(board, ask):
    board.show(TOAST)
    sketch = board.page.get_by_role("img", name="The prior of murphy").locator("path")
    before = sketch.get_attribute("d")
    board.type("/hypotheses/1/prior/alpha", "12,5")
    assert sketch.get_attribute("d") != before
    priors = [{"type": "point", "value": 0.5}, {"type": "beta", "alpha": 12.5, "beta": 4, "lower": 0.5}]
    hypotheses = [{"name": name, "prior": prior} for name, prior in zip(("fair", "murphy"), priors, strict=True)]
    data = {"type": "binomial", "successes": 30, "trials": 50}
    expect(board.summary).to_have_text(summary_of(ask, {"data": data, "hypotheses": hypotheses}))


def test_hypotheses_can_be_spelled_out_added_and_removed(board):
    board.open(board.url)
    before = board.summary.inner_text()
    board.press("My own")
    expect(board.summary).to_contain_text(f"{factor_in(before)} under H")
    board.press("Add hypothesis")
    board.choose("/hypotheses/2/prior/type", "normal")
    board.choose("/hypotheses/2/prior/type", "mixture")
    board.type("/hypotheses/2/prior/components/1/prior/value", "0")
    expect(board.page.locator("#comparisons tbody tr")).to_have_count(2)
    board.press("Remove hypothesis 2")
    expect(board.summary).to_contain_text("under H2")


def test_an_error_stands_beside_its_field_until_it_is_mended(board):
    board.show(TOAST)
    board.type("/data/successes", "51")
    expect(board.field("/data/successes")).to_have_accessible_description("Give no more “Successes” than “Trials”.")
    expect(board.field("/data/successes")).to_be_focused()
    expect(board.page.locator("#output")).to_be_empty()
    board.type("/data/successes", "30")
    expect(board.summary).to_have_text(TOAST_SUMMARY)
    expect(board.page.locator(".error:visible")).to_have_count(0)


def test_every_data_type_is_on_offer_with_a_form_that_computes(board):
    board.open(board.url)
    computed = set()
    for start in ("summary", "paper"):
        board.page.click(f"#start-{start}")
        for kind in board.field("/data/type").locator("option").evaluate_all("all => all.map(each => each.value)"):
            board.field("/data/type").select_option(kind)
            board.page.wait_for_selector("body:not([data-state=working])")
            if "times as probable" in board.summary.inner_text():
                computed.add(kind)
            labels = board.page.locator("#editor :is(label, legend)").all_inner_texts()
            assert not any("_" in label or "undefined" in label for label in labels)
    # The examples of these three are tables, whose analyses are offered by questions.
    assert computed == {kind.tag for kind in DATA.variants} - {"linear_model", "mann_whitney", "signed_rank"}


@pytest.mark.parametrize(
    ("kind", "tabs", "table"),
    [
        ("binomial", "Posterior Robustness Sequential Predictions Design", "chances"),
        ("meta_analysis", "Posterior Robustness Sequential", "heterogeneity"),
        ("proportions", "Posterior Robustness Sequential", "arms"),
        ("anova", "Effects Robustness Sequential", "effects"),
    ],
)
def test_every_tab_on_offer_has_a_chart_and_a_table_by_keyboard_on_a_phone(board, kind, tabs, table):
    board.page.set_viewport_size({"width": 360, "height": 700})
    (examples,) = (each.examples for each in DATA.variants if each.tag == kind)
    board.show(next(iter(examples.values())))
    expect(board.page.get_by_role("tab")).to_have_text(["Evidence", *tabs.split()])
    board.field("tab-evidence").focus()
    tables = 0
    for name in tabs.split():
        board.page.keyboard.press("ArrowRight")
        board.settle()
        expect(board.page.get_by_role("tab", name=name)).to_be_focused()
        expect(board.page.locator(".error:visible")).to_have_count(0)
        charts = 2 if (kind, name) == ("meta_analysis", "Posterior") else 1
        expect(board.page.locator("#output").locator("#lead, figure img")).to_have_count(1 + charts)
        assert board.page.locator("#output table").count() > 0
        assert board.page.evaluate("document.documentElement.scrollWidth") <= 360
        tables += board.field(table).count()
    assert tables == 1


def test_a_dropped_file_opens_its_tab(board):
    board.show(TOAST)
    transfer = board.page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'x.csv')); return t }",
        "successes,trials\n30,50\n",
    )
    board.page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(board.page.locator("#many")).to_contain_text("1.58")


def test_a_link_reproduces_the_analysis(board, url):
    board.open(board.url)
    board.type("/data/d", "0.61")
    board.press("Design", "tab")
    board.type("/threshold", "3")
    shown = board.summary.inner_text(), board.page.inner_text("#output")
    board.open(board.page.url)
    assert (board.summary.inner_text(), board.page.inner_text("#output")) == shown
    board.open(f"{url}/#%7B%22request")
    expect(board.summary).to_contain_text("damaged")


def test_a_name_that_is_markup_stays_text(board):
    board.show(TOAST)
    name = "<script>document.title='x'</script><img src=x>"
    board.type("/hypotheses/1/name", name)
    for tab in ("Evidence", "Posterior", "Predictions"):
        board.press(tab, "tab")
        expect(board.page.locator("#output")).to_contain_text(name)
    expect(board.summary).to_contain_text(name)
    assert (board.page.title(), board.page.locator("main script, img[src=x]").count()) == ("bayes-evidence", 0)


def test_the_paragraph_is_the_services_report_on_the_open_tab(board, client):
    request = {"data": {"type": "binomial", "successes": 30, "trials": 50}}
    for tab in ("evidence", "robustness"):
        board.show(request, tab)
        expect(board.page.locator("#snippet")).to_have_text(client.post(f"/v1/{tab}?format=report", json=request).text)


def test_each_open_question_is_settled_in_a_field_that_is_in_sight(board, ask):
    data = {"type": "t_test", "mean1": 12, "sd1": 6, "n1": 10, "mean2": 9, "sd2": 1, "n2": 100}
    board.show({"data": data, "test": {"null_interval": [-1, 1]}})
    for pointer, choice in (("/data/variances", "unequal"), ("/test/units", "raw")):
        expect(board.field(pointer)).to_have_attribute("aria-invalid", "true")
        board.choose(pointer, choice)
    answer = ask({"data": data | {"variances": "unequal"}, "test": {"null_interval": [-1, 1], "units": "raw"}})
    expect(board.summary).to_have_text(answer["summary"])
    expect(board.detail).to_contain_text("two groups of 10 and 100, unequal variances")
    tabs = ["Evidence", "Posterior", "Robustness", "Sequential", "Predictions", "Design"]
    expect(board.page.get_by_role("tab")).to_have_text(tabs)
    for tab in ("Posterior", "Robustness"):
        board.press(tab, "tab")
        expect(board.page.locator(".error:visible")).to_have_count(0)
    board.press("Design", "tab")
    expect(board.page.locator("main")).to_contain_text("This study is taken to have equal variances.")


def test_a_study_has_the_groups_that_the_service_read(board):
    board.show({"data": {"type": "t_test", "t": 2.1, "n1": 20, "n": 50}}, "design")
    board.choose("/data/design", "two_groups")
    expect(board.field("/study/n2")).to_have_value("30")
    expect(board.page.locator("#lead")).to_contain_text(re.compile(r"\b20\b.* 30\b"))


@pytest.mark.parametrize(
    "asked",
    [
        {"data": {"type": "t_test", "mean1": 104, "sd1": 15, "n1": 40}, "test": {"null_value": 100, "units": "raw"}},
        {"data": {"type": "meta_analysis", "measure": "smd", "studies": [{"estimate": e, "se": 0.1} for e in (1, 0)]}},
    ],
)
def test_spelling_out_the_usual_test_keeps_its_question(board, ask, asked):
    board.show(asked)
    board.press("My own")
    expect(board.summary).to_contain_text(f"{factor_in(summary_of(ask, asked))} under ")


def test_a_comparison_may_be_of_sets(board):
    board.open(board.url)
    board.example("ANOVA")
    board.press("Add comparison")
    board.choose("/compare/0/numerator", "drug")
    board.choose("/compare/0/numerator-or-1", "therapy")
    expect(board.summary).to_contain_text("under drug or therapy as under H0")


def test_looks_that_do_not_grow_can_be_added_up(board, ask):
    days = [{"type": "binomial", "successes": successes, "trials": 10} for successes in (10, 9)]
    board.show({"data": days[1]}, "sequential", looks=days[:1])
    expect(board.page.locator("#options")).to_contain_text("Its successes fell")
    board.choose("/cumulative", "false")
    expect(board.page.locator("#lead")).to_have_text(ask({"looks": days, "cumulative": False}, "sequential")["summary"])
    expect(board.page.locator("#path tbody tr")).to_have_count(2)


PYTHON_CLIENT = Path(__file__).parents[2] / "clients" / "python"
RUNNERS = {
    "curl": ("run.sh", "bash"),
    "R": ("run.R", "Rscript"),
    "JavaScript": ("run.mjs", "node"),
    "Python": ("run.py", sys.executable),
}


def printed_by_copied(board, language, folder, **environment):
    board.press(language)
    board.page.click("#copy")
    expect(board.page.locator("#copy")).to_have_text("Copied")
    name, program = RUNNERS[language]
    (folder / name).write_text(board.page.evaluate("navigator.clipboard.readText()"), encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8", "PYTHONPATH": str(PYTHON_CLIENT)} | environment
    return subprocess.run([program, folder / name], capture_output=True, text=True, check=True, env=environment).stdout


def run_copied(board, language, folder, **environment):
    """The Bayes factor that the copied code prints."""
    printed = printed_by_copied(board, language, folder, **environment)
    return float(re.search(r"\bbayes_factor\W+(?:num )?([\d.]+)", printed)[1])


@pytest.mark.parametrize("language", RUNNERS)
def test_copied_code_gives_the_pages_number(board, ask, tmp_path, language):
    slab = {"type": "cauchy", "scale": 0.123456789012, "lower": -0.1, "upper": 0.1, "outside": True}
    hypotheses = [{"name": 'it\'s "$x" `y` \\ é', "prior": {"type": "point", "value": 0}}, {"name": "b", "prior": slab}]
    request = {"data": {"type": "t_test", "x": [1.23456789, None, 2.5, 3.75], "y": [0.1]}, "hypotheses": hypotheses}
    board.show(request)
    found = run_copied(board, language, tmp_path)
    (comparison,) = ask(request)["comparisons"]
    assert found == pytest.approx(comparison["bayes_factor"], rel=1e-9)
    expect(board.page.locator("#comparisons")).to_contain_text(comparison["bayes_factor_text"])


@pytest.mark.parametrize("tab", ["sequential", "design"])
def test_copied_python_asks_the_open_tabs_question(board, tmp_path, tab):
    board.show(TOAST, tab, threshold=3)
    assert printed_by_copied(board, "Python", tmp_path).splitlines()[0] == board.page.inner_text("#lead")


def test_pasted_columns_are_two_groups_or_pairs_as_the_design_says(board, ask):
    board.show({"data": {"type": "t_test", "x": [], "y": []}})
    expect(board.summary).to_have_text("Enter your data to see the result.")
    board.page.evaluate("text => navigator.clipboard.writeText(text)", "5.1\t4\n6.3\t3.9\n4.8\t5.5\n7.2\t\n")
    board.page.locator(".grid-frame tbody input").first.press("Control+v")
    data = {"type": "t_test", "x": [5.1, 6.3, 4.8, 7.2], "y": [4, 3.9, 5.5]}
    expect(board.summary).to_have_text(summary_of(ask, {"data": data}))
    expect(board.detail).to_have_text("t test: two groups of 4 and 3.")
    board.choose("/data/design", "paired")
    expect(board.detail).to_contain_text("3 pairs")
    expect(board.detail).to_contain_text("Left out for a gap: 1.")


def test_it_asks_for_the_key_and_keeps_it_out_of_links_and_code(board, tmp_path):
    key = "a-key-that-is-long-enough-0123456789"
    with service(environment={"BAYES_EVIDENCE_API_KEYS": key}) as server:
        board.url = f"http://127.0.0.1:{server.port}"
        board.show(TOAST)
        for typed, summary in (("wrong", "The service did not accept that key."), (key, TOAST_SUMMARY)):
            board.page.fill("#key-input", typed)
            board.page.keyboard.press("Enter")
            expect(board.summary).to_have_text(summary)
        for language in RUNNERS:
            assert run_copied(board, language, tmp_path, BAYESEVIDENCE_KEY=key) == pytest.approx(1.585, abs=5e-4)
            assert key not in board.page.url + board.page.inner_text("main")
        board.page.goto("about:blank")
