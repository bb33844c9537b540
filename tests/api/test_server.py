"""What only a real server shows: slow clients, and work in child processes."""

import json
import os
import select
import shutil
import signal
import socket
import sys
from contextlib import ExitStack, closing

import pytest

from benchmarks.harness import eventually, free_port, has_ended, post, running, service
from service.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")

T = {"type": "t_test", "t": 2.2, "n1": 25}
TABLE = {"type": "linear_model", "formula": "y ~ x", "table": {"y": [1, 3, 2, 5, 4.5], "x": [1, 2, 3.5, 4, 5]}}
SERVER = """
import sys
from flask import request
from service.api.app import create_app
from service.api.server import Server
from service.api.settings import Settings
from service.api.work import run

def with_more_routes():
    app = create_app(settings, has_children=True)
    app.add_url_rule("/eval", "eval", lambda: [run(eval, request.json, {}, in_child=False)], methods=["POST"])
    app.add_url_rule("/long", "long", lambda: bytes(2**26))
    return app

settings = Settings(
    port=int(sys.argv[1]), workers=1, work_seconds=3, upload_seconds=2, idle_seconds=1, upload_bytes=2**22
)
Server(with_more_routes, settings).run()
"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="module")
def server(log):
    port = free_port()
    with log.open("ab") as stream, running([sys.executable, "-c", SERVER, port], port, log=stream) as server:
        yield server


def begin(server, text):
    connection = socket.create_connection((server.host, server.port), timeout=15)
    connection.sendall(text.encode("latin-1"))
    return connection


def get(server, path):
    return begin(server, f"GET {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")


def start_post(server, path, body):
    connection = server.connect()
    connection.request("POST", path, body, {"Content-Type": "application/json"})
    return closing(connection)


def send(server, path, body):
    with start_post(server, path, body) as connection:
        response = connection.getresponse()
        return response.status, response.getheader("Content-Type"), response.read()


def costing(evaluations, source):
    """A body for /eval, which spends so many evaluations first."""
    return json.dumps(f"__import__('service.numerics.budget').numerics.budget.spend({evaluations}) or {source}")


def test_work_moves_to_a_child_when_it_outgrows_its_budget(server):
    short, long = (json.loads(send(server, "/eval", costing(n, "__import__('os').getpid()"))[2]) for n in (1e5, 1e7))
    assert short == server.worker_ids()
    assert long[0] in server.child_ids()


@pytest.mark.parametrize(
    ("path", "document", "status"),
    [
        ("/v1/robustness", {"data": T}, 200),
        ("/v1/robustness", {"data": T | {"n1": 1}}, 422),
        ("/v1/evidence?format=report", {"data": T}, 200),
        ("/v1/evidence", {"data": TABLE}, 200),
        ("/v1/evidence", {"data": T, "given": TABLE}, 422),
        ("/v1/evidence", {"data": [TABLE, TABLE]}, 422),
        ("/v1/sequential", {"looks": [T, TABLE]}, 422),
        ("/v1/study", {"data": TABLE}, 422),
        ("/v1/batch", {"type": "t_test", "rows": [{"t": 2, "n1": 9}, {"t": 2}]}, 200),
        ("/v1/batch", {"type": "t_test", "rows": [{}] * 1_000_001}, 413),
    ],
)
def test_a_child_answers_as_the_app_does_and_only_it_loads_polars(server, client, path, document, status):
    expected = client.post(path, data=json.dumps(document), mimetype="application/json")
    assert send(server, path, json.dumps(document)) == (status, expected.content_type, expected.data)
    assert json.loads(send(server, "/eval", costing(0, "'polars' in __import__('sys').modules"))[2]) == [False]


def test_the_worker_leaves_writing_the_spec_as_yaml_to_a_child(server):
    with get(server, "/openapi.yaml") as connection:
        assert b"\nopenapi: 3." in connection.makefile("rb").read()
    misses = costing(0, "__import__('schemas').openapi.openapi_yaml.cache_info().misses")
    assert json.loads(send(server, "/eval", misses)[2]) == [0]


def test_a_fault_in_a_child_is_logged_with_its_place_but_not_its_text(server, log):
    assert send(server, "/eval", costing(1e7, "__import__('json').loads('secret')"))[0] == 500
    (entry,) = (json.loads(line) for line in log.read_text().splitlines() if "JSONDecodeError" in line)
    assert "decoder.py" in entry["stack"][-1]
    assert "secret" not in log.read_text()


def test_a_child_that_crashes_is_logged_with_its_status(server, log):
    assert send(server, "/eval", costing(1e7, "__import__('os')._exit(7)"))[0] == 500
    assert "status 7" in log.read_text()


def sleeping(server, path):
    """Start endless work, which writes its process id to `path`."""
    source = f"(open('{path}', 'w').write(str(__import__('os').getpid())), __import__('time').sleep(600))"
    connection = start_post(server, "/eval", costing(1e7, source))
    return connection, int(eventually(lambda: path.exists() and path.read_text()))


def test_work_that_counts_nothing_is_killed_at_its_limit(server, tmp_path):
    request, child = sleeping(server, tmp_path / "pid")
    with request as connection:
        assert "more work than fits in 3 s" in connection.getresponse().read().decode()
    assert has_ended(child)


def test_work_is_killed_when_its_client_leaves(server, log, tmp_path):
    request, child = sleeping(server, tmp_path / "pid")
    with request:
        start = len(log.read_text())
    # At the time limit, the status would be 422.
    assert json.loads(eventually(lambda: log.read_text()[start:]))["status"] == 400
    assert has_ended(child)


def test_large_bodies_share_a_limit_and_give_their_part_back(server):
    def status(size):
        return send(server, "/v1/batch", json.dumps({"type": "t_test", "rows": [{"t": 2, "n1": 9}]}).ljust(size))[0]

    head = f"POST /v1/batch HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: {2**22}\r\n\r\n"
    assert status(2**22) == 200
    with begin(server, head + " " * 3 * 2**20) as first, begin(server, head + " " * 3 * 2**20) as second:
        refused, *_ = select.select([first, second], [], [], 15)[0]
        assert refused.recv(12) == b"HTTP/1.1 503"
        assert status(2**17) == 200
    assert eventually(lambda: status(2**22) == 200)


@pytest.mark.parametrize(
    "start",
    [
        "GET /health HTTP/1.1\r\nHost: ",
        "POST /v1/evidence HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 999\r\n\r\n",
    ],
    ids=["headers", "body"],
)
def test_a_trickle_meets_a_deadline(server, start):
    def is_over():
        return select.select([connection], [], [], 0.1)[0] or not connection.send(b"1")

    with begin(server, start) as connection:
        assert eventually(is_over)


def test_a_body_that_breaks_off_is_refused_even_if_it_parses(server):
    head = "POST /v1/evidence HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 999\r\n\r\n"
    with begin(server, head + json.dumps({"data": T})) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert b"The body broke off" in connection.makefile("rb").read()


def test_an_answer_that_is_not_read_is_dropped(server, log):
    with get(server, "/long") as connection:
        eventually(lambda: '"exception":"TimeoutError"' in log.read_text())
        assert len(connection.makefile("rb").read()) < 2**26


@pytest.mark.parametrize(
    ("start", "status"),
    [
        ("GET http://a/health?b=/c HTTP/1.1", 200),
        ("GET /health HTTP/1.0", 200),
        ("POST /v1/evidence?größe HTTP/1.1", 400),
        (f"GET /health?{'a' * 8000} HTTP/1.1", 200),
        (f"GET /health?{'a' * 9000} HTTP/1.1", 414),
    ],
    ids=["whole URL", "HTTP/1.0", "not ASCII", "long", "too long"],
)
def test_less_usual_requests(server, start, status):
    with begin(server, f"{start}\r\nHost: a\r\n\r\n") as connection:
        assert int(connection.recv(12)[-3:]) == status


def test_a_killed_worker_leaves_no_child_and_is_replaced_and_idle_clients_do_not_delay_stopping(tmp_path):
    with service(environment={"TMPDIR": str(tmp_path)}) as server, ExitStack() as stack:
        (child,), (worker,) = eventually(server.child_ids), server.worker_ids()
        (metrics,) = tmp_path.iterdir()
        shutil.rmtree(metrics)
        os.kill(worker, signal.SIGKILL)
        assert eventually(lambda: has_ended(child))
        post(stack.enter_context(closing(server.connect())), "/v1/evidence", {"data": T})
        server.process.terminate()
        assert server.process.wait(15) == 0


def test_serve_says_where_it_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="2"):
        main(["serve"])
    assert "Linux or macOS" in capsys.readouterr().err
