import json
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import free_port, running
from tests.clients.commands import run

ROOT = Path(__file__).parents[2]
# The service replaces a child process that idles with the chart library loaded, or whose caller has left. Between
# tests both happen all the time, and starting children would take longer than the tests do.
SERVE = """
from service import cli, processes
processes._IDLE_SECONDS, processes._POLL_SECONDS = 600, 30
cli.main()
"""

# Assertions wait as long as actions do. The default of 5 s is too short for a loaded machine.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def url():
    """The address of a real server with default settings, which keeps its child processes."""
    port = free_port()
    with running([sys.executable, "-c", SERVE, "serve", "--host", "127.0.0.1", "--port", port, "--workers", 1], port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="session")
def r(tmp_path_factory):
    """Runs R code with the package, as the manual's command installs it."""
    library, folder = tmp_path_factory.mktemp("library"), tmp_path_factory.mktemp("work")
    libraries = os.pathsep.join(filter(None, [str(library), os.environ.get("R_LIBS")]))
    (install,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/r.md").read_text(encoding="utf-8"), re.S)
    run(install.split(), ROOT, R_LIBS=libraries)

    def evaluate(code, url, key=""):
        (folder / "script.R").write_text(f"options(warn = 2)\nlibrary(bayesevidence)\n{code}\n", encoding="utf-8")
        return run(["Rscript", "script.R"], folder, R_LIBS=libraries, BAYESEVIDENCE_URL=url, BAYESEVIDENCE_KEY=key)

    return evaluate


class Dashboard:
    def __init__(self, page, url):
        self.url = url
        self.page, self.errors, self.addresses = page, [], []
        self.summary, self.detail = page.locator("#summary"), page.locator("#verdict-detail")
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

    def show(self, request, tab="evidence", **options):
        saved = {"version": 3, "request": request, "tab": tab, "options": {tab: options}}
        self.open(f"{self.url}/#{quote(json.dumps(saved))}")

    def state(self):
        return self.page.evaluate("import('./dashboard/core/store.js').then(store => store.current())")

    def request(self):
        """What the page asks of /v1/evidence."""
        return self.page.evaluate("""async () => {
          const { current } = await import("./dashboard/core/store.js");
          const { evidenceRequest } = await import("./dashboard/state/evidence.js");
          return JSON.parse(JSON.stringify(evidenceRequest(current())));
        }""")

    def field(self, pointer):
        return self.page.locator(f'[id="{pointer}"]')

    def type(self, pointer, text):
        self.field(pointer).fill(text)
        self.settle()

    def choose(self, pointer, option):
        self.field(pointer).select_option(option)
        self.settle()

    def example(self, title):
        self.choose("example", title)

    def back(self):
        self.page.evaluate("new Promise(done => { addEventListener('popstate', done); history.back() }).then(() => 0)")
        self.settle()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.settle()


@pytest.fixture(scope="session")
def profile(browser):
    """Shared, so that its cache makes pages load faster. The dashboard stores only files, by their hash."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context


@pytest.fixture
def board(profile, url):
    board = Dashboard(profile.new_page(), url)
    yield board
    board.page.close()
    assert board.errors == []
