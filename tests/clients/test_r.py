"""The R package, against the real server."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from benchmarks.harness import free_port, service
from tests.clients.commands import run

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/r.md").read_text(encoding="utf-8")
FLAT = 'evidence("binomial", successes = 3, trials = 3, prior = prior_uniform())'  # (1/4) / (1/8) = 2
FACTOR_OR_ERROR = f"cat(tryCatch({FLAT}$comparisons$bayes_factor, bayesevidence_error = function(e) class(e)[[1]]))"


def test_check_is_clean(url, tmp_path):
    # An empty repository stands in for CRAN, whose index the check would fetch.
    (tmp_path / "src/contrib").mkdir(parents=True)
    (tmp_path / "src/contrib/PACKAGES").touch()
    profile = tmp_path / "profile.R"
    profile.write_text(f'options(repos = c(CRAN = "{tmp_path.as_uri()}"))\n')
    run(["R", "CMD", "build", ROOT / "clients/r"], tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    log = run(["R", "CMD", "check", "--no-manual", archive], tmp_path, BAYESEVIDENCE_URL=url, R_PROFILE_USER=profile)
    assert "Status: OK" in log, log
    tests = (tmp_path / "bayesevidence.Rcheck/tests/testthat.Rout").read_text()
    assert re.search(r"FAIL 0 \| WARN 0 \| SKIP 0 \| PASS [1-9]", tests), tests


def test_the_manual_runs_and_prints_what_it_shows(r, url):
    code = "".join(re.findall(r"```r\n(.*?)```", MANUAL, re.S))
    output = r(code, url)
    shown = re.findall(r"^#> (.*)", code, re.M)
    assert shown
    assert [line for line in shown if line not in output] == []


def test_key(r):
    key = "a-key-for-the-r-tests"
    with service(environment={"BAYES_EVIDENCE_API_KEYS": key}) as server:
        url = f"http://127.0.0.1:{server.port}"
        assert r(FACTOR_OR_ERROR, url) == "bayesevidence_unauthorized"
        assert r(FACTOR_OR_ERROR, url, key) == "2"
        assert key not in r(f"dput({FLAT}); evidence_service()", url, key)


def test_no_server(r):
    code = f"cat(service_is_up(), ''); {FACTOR_OR_ERROR}"
    assert r(code, f"http://127.0.0.1:{free_port()}") == "FALSE bayesevidence_unreachable"


@pytest.mark.parametrize(
    ("refusals", "wait", "requests", "printed"), [(1, 2, 2, "2"), (99, 0, 5, "bayesevidence_busy")]
)
def test_a_busy_service_is_asked_again(r, url, refusals, wait, requests, printed):
    arrivals = []

    class BusyAtFirst(BaseHTTPRequestHandler):
        def do_POST(self):
            arrivals.append(time.monotonic())
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if len(arrivals) <= refusals:
                answer = json.dumps({"type": "urn:bayes-evidence:problem:busy", "title": "Busy"}).encode()
                self.send_response(503)
                self.send_header("Retry-After", str(wait))
                self.send_header("Content-Type", "application/problem+json")
            else:
                with urlopen(Request(url + self.path, body, {"Content-Type": "application/json"})) as response:
                    answer = response.read()
                self.send_response(200)
            self.end_headers()
            self.wfile.write(answer)

    with HTTPServer(("127.0.0.1", 0), BusyAtFirst) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            assert r(FACTOR_OR_ERROR, f"http://127.0.0.1:{proxy.server_port}") == printed
        finally:
            proxy.shutdown()
    assert len(arrivals) == requests
    assert arrivals[1] - arrivals[0] >= wait
