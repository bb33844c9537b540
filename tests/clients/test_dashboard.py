"""The dashboard in a real browser, against a real server."""

import csv
import json
import os
import re
import subprocess
import sys
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from benchmarks.harness import service
from schemas.data import DATA

TOAST_SUMMARY = "The data are 1.58 times as probable under murphy as under fair."
TABS = ["Evidence", "Posterior", "Predictions", "Robustness", "Sequential", "Design", "CSV file"]


class Dashboard:
    def __init__(self, page):
        self.page, self.errors, self.addresses = page, [], []
        self.summary = page.locator("#summary")
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and self.errors.append(line.text))
        page.on("response", lambda response: response.status >= 500 and self.errors.append(response.url))
        page.on("request", lambda request: self.addresses.append(request.url))

    def settle(self):
        self.page.wait_for_selector("body[data-state=done]")

    def open(self, address):
        self.page.goto("about:blank")
        self.page.goto(address)
        self.settle()

    def field(self, pointer):
        return self.page.locator(f'[id="{pointer}"]')

    def type(self, pointer, text):
        self.field(pointer).fill(text)
        self.settle()

    def choose(self, pointer, option):
        self.field(pointer).select_option(option)
        self.settle()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.settle()


@pytest.fixture
def board(browser, url):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    board = Dashboard(context.new_page())
    board.open(url)
    yield board
    context.close()
    assert board.errors == []


def summary_of(ask, request):
    return ask(request)["comparisons"][0]["summary"]


def test_it_opens_computed_and_loads_only_from_its_own_host(board, url):
    expect(board.summary).to_have_text(TOAST_SUMMARY)
    assert board.page.locator("figure img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 200
    assert all(address.removeprefix("blob:").startswith((url, "about:")) for address in board.addresses)
    assert "default-src 'none'" in board.page.request.get(url).headers["content-security-policy"]


def test_editing_a_prior_redraws_it_and_the_result(board, ask):
    sketch = board.page.get_by_role("img", name="The prior of murphy").locator("path")
    before = sketch.get_attribute("d")
    board.type("/hypotheses/1/prior/alpha", "12,5")
    assert sketch.get_attribute("d") != before
    priors = [{"type": "point", "value": 0.5}, {"type": "beta", "alpha": 12.5, "beta": 4, "lower": 0.5}]
    hypotheses = [{"name": name, "prior": prior} for name, prior in zip(("fair", "murphy"), priors, strict=True)]
    data = {"type": "binomial", "successes": 30, "trials": 50}
    expect(board.summary).to_have_text(summary_of(ask, {"data": data, "hypotheses": hypotheses}))


def test_hypotheses_can_be_spelled_out_added_and_removed(board):
    board.press("Working memory")
    before = board.summary.inner_text()
    board.press("My own")
    expect(board.summary).to_have_text(before)
    board.press("Add hypothesis")
    board.choose("/hypotheses/2/prior/type", "mixture")
    expect(board.page.locator("#comparisons tbody tr")).to_have_count(2)
    board.press("Remove hypotheses 2")
    expect(board.summary).to_have_text("The data are equally probable under H2 and under H0.")


def test_an_error_stands_beside_its_field_until_it_is_mended(board):
    board.type("/data/successes", "51")
    expect(board.field("/data/successes")).to_have_accessible_description("Give no more successes than trials.")
    expect(board.field("/data/successes")).to_be_focused()
    expect(board.page.locator("#output")).to_be_empty()
    board.type("/data/successes", "30")
    expect(board.summary).to_have_text(TOAST_SUMMARY)
    expect(board.page.locator(".error")).to_have_count(0)


@pytest.mark.parametrize("kind", [kind.tag for kind in DATA.variants])
def test_every_data_type_has_a_form_that_computes(board, kind):
    board.choose("/data/type", kind)
    expect(board.summary).to_contain_text("times as probable")
    assert "undefined" not in board.page.inner_text("main")


@pytest.mark.parametrize("example", ["Toast", "Working memory", "ANOVA"])
def test_every_tab_works_by_keyboard_on_a_phone(board, example):
    board.page.set_viewport_size({"width": 360, "height": 700})
    board.press(example)
    board.field("tab-evidence").focus()
    for name in TABS[1:]:
        board.page.keyboard.press("ArrowRight")
        board.settle()
        expect(board.page.get_by_role("tab", name=name)).to_be_focused()
        expect(board.page.locator(".error")).to_have_count(0)
        expect(board.page.locator("#panel").locator("figure, #file, :text('only these kinds')")).to_have_count(1)
        assert board.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_file_is_previewed_and_downloaded(board, ask, tmp_path):
    (tmp_path / "lab.csv").write_text('study;t;n1\n"<b>a;1</b>";2,5;30\nb;1,5;1\n')
    board.press("Working memory")
    board.choose("/test/alternative", "greater")
    board.press("CSV file", "tab")
    board.page.set_input_files("#file", tmp_path / "lab.csv")
    expect(board.page.locator(".preview td").first).to_have_text("<b>a;1</b>")
    expect(board.page.locator("#output")).to_contain_text("1 row has a problem")
    with board.page.expect_download() as download:
        board.page.click("#download")
    first, _ = csv.DictReader(download.value.path().read_text().splitlines(), delimiter=";")
    single = ask({"data": {"type": "t_test", "t": 2.5, "n1": 30}, "test": {"alternative": "greater"}})
    assert float(first["log_bayes_factor"].replace(",", ".")) == single["comparisons"][0]["log_bayes_factor"]


def test_a_dropped_file_opens_its_tab(board):
    transfer = board.page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'x.csv')); return t }",
        "successes,trials\n30,50\n",
    )
    board.page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(board.page.locator(".preview")).to_contain_text("1.58")


def test_a_link_reproduces_the_analysis(board, url):
    board.press("Working memory")
    board.type("/data/d", "0.61")
    board.press("Design", "tab")
    board.type("/threshold", "3")
    shown = board.summary.inner_text(), board.page.inner_text("#output")
    board.open(board.page.url)
    assert (board.summary.inner_text(), board.page.inner_text("#output")) == shown
    board.open(f"{url}/#%7B%22request")
    expect(board.summary).to_contain_text("damaged")


def test_a_name_that_is_markup_stays_text(board):
    name = "<script>document.title='x'</script><img src=x>"
    board.type("/hypotheses/1/name", name)
    for tab in TABS[:3]:
        board.press(tab, "tab")
        expect(board.page.locator("#output")).to_contain_text(name)
    expect(board.summary).to_contain_text(name)
    assert (board.page.title(), board.page.locator("main script, img[src=x]").count()) == ("bayes-evidence", 0)


def test_the_paragraph_states_the_priors(board):
    expect(board.page.locator("#snippet")).to_contain_text("beta (alpha 4, beta 4), restricted to above 0.5")


RUNNERS = {
    "curl": ("run.sh", "bash"),
    "R": ("run.R", "Rscript"),
    "JavaScript": ("run.mjs", "node"),
    "Python": ("run.py", sys.executable),
}


def run_copied(board, language, folder, **environment):
    """The Bayes factor that the copied code prints."""
    board.press(language)
    board.page.click("#copy")
    expect(board.page.locator("#copy")).to_have_text("Copied")
    name, program = RUNNERS[language]
    (folder / name).write_text(board.page.evaluate("navigator.clipboard.readText()"), encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"} | environment
    printed = subprocess.run(
        [program, folder / name], capture_output=True, text=True, check=True, env=environment
    ).stdout
    return float(re.search(r"\bbayes_factor\W+(?:num )?([\d.]+)", printed)[1])


@pytest.mark.parametrize("language", RUNNERS)
def test_copied_code_gives_the_pages_number(board, url, ask, tmp_path, language):
    slab = {"type": "cauchy", "scale": 0.123456789012, "lower": -0.1, "upper": 0.1, "outside": True}
    hypotheses = [{"name": 'it\'s "$x" `y` \\ é', "prior": {"type": "point", "value": 0}}, {"name": "b", "prior": slab}]
    request = {"data": {"type": "t_test", "x": [1.23456789, 2.5, 3.75], "y": [0.1]}, "hypotheses": hypotheses}
    board.open(f"{url}/#{quote(json.dumps({'request': request}))}")
    found = run_copied(board, language, tmp_path)
    assert found == pytest.approx(ask(request)["comparisons"][0]["bayes_factor"], rel=1e-9)
    expect(board.page.locator("#verdict-detail")).to_contain_text(f"{found:.4g}")


def test_it_asks_for_the_key_and_keeps_it_out_of_links_and_code(board, tmp_path):
    key = "a-key-that-is-long-enough-0123456789"
    with service(environment={"BAYES_EVIDENCE_API_KEYS": key}) as server:
        board.open(f"http://127.0.0.1:{server.port}")
        for typed, summary in (("wrong", "The service did not accept that key."), (key, TOAST_SUMMARY)):
            board.page.fill("#key-input", typed)
            board.page.keyboard.press("Enter")
            expect(board.summary).to_have_text(summary)
        for language in RUNNERS:
            assert run_copied(board, language, tmp_path, BAYESEVIDENCE_KEY=key) == pytest.approx(1.585, abs=5e-4)
            assert key not in board.page.url + board.page.inner_text("main")
        board.page.goto("about:blank")
