"""Each change to gunicorn's ways, and what only a real connection shows."""

import json
import os
import select
import shutil
import signal
import socket
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from benchmarks.harness import free_port, running
from service.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and TCP_USER_TIMEOUT")

SERVER = """
import os, signal, sys, time
from flask import Flask
from service.api import server, work

def with_more_routes(app, *arguments, start=Flask.__init__):
    start(app, *arguments)
    app.add_url_rule("/sleep", "sleep", lambda: work.run(time.sleep, 600, is_large=True))
    app.add_url_rule("/nap", "nap", lambda: work.run(time.sleep, 0.6, is_large=True) or "")
    app.add_url_rule("/long", "long", lambda: bytes(2**26))
    app.add_url_rule("/die", "die", lambda: (part or os._exit(1) for part in (b"half", None)))
    app.add_url_rule("/freeze", "freeze", lambda: signal.raise_signal(signal.SIGSTOP) or "")
    app.add_url_rule("/broken", "broken", lambda: (1 / 0 for _ in "a"))

Flask.__init__ = with_more_routes
server._IDLE_SECONDS, server._UNREAD_SECONDS = int(sys.argv[2]), 1
server.serve(port=int(sys.argv[1]), workers=1)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def server(folder):
    port, environment = free_port(), {"TMPDIR": str(folder), "BAYES_EVIDENCE_UPLOAD_SECONDS": "1"}
    with running([sys.executable, "-c", SERVER, port, 1], port, environment) as server:
        yield server


def begin(server, text):
    connection = socket.create_connection((server.host, server.port), timeout=15)
    connection.sendall(text.encode())
    return connection


def get(server, path):
    return begin(server, f"GET {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")


def is_healthy(server):
    with get(server, "/health") as connection:
        return connection.recv(12) == b"HTTP/1.1 200"


def eventually(condition):
    deadline = time.monotonic() + 15
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_in_state(pid, state):
    return f"State:\t{state}" in Path(f"/proc/{pid}/status").read_text()


def has_ended(pid):
    try:
        return is_in_state(pid, "Z")
    except OSError:
        return True


def test_a_client_that_does_not_close_holds_nobody_up(server):
    with ExitStack() as stack:
        for _ in range(3):
            assert stack.enter_context(get(server, "/health")).makefile("rb").read().startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "start",
    [
        "GET /health HTTP/1.1\r\nHost: ",
        "POST /v1/evidence HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 999\r\n\r\n",
    ],
    ids=["headers", "small body"],
)
def test_a_trickle_meets_a_deadline(server, start):
    def is_over():
        return select.select([connection], [], [], 0.1)[0] or not connection.send(b"1")

    with begin(server, start) as connection:
        assert eventually(is_over)


def test_a_client_that_closes_its_sending_side_gets_a_quick_answer(server):
    with get(server, "/health") as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) == b"HTTP/1.1 200"


def test_an_answer_that_is_not_read_is_dropped(server):
    def is_open():
        ports = f":{server.port:04X} 0100007F:{connection.getsockname()[1]:04X}"
        return ports in Path("/proc/net/tcp").read_text()

    with get(server, "/long") as connection:
        assert is_open()
        assert eventually(lambda: not is_open())


@pytest.mark.parametrize(
    ("start", "found"),
    [
        ("GET http://a/health?b=/c HTTP/1.1", b'"status":"ok"'),
        ("GET /health HTTP/1.0\r\nConnection: keep-alive", b"Connection: keep-alive"),
        ("GET /health?größe HTTP/1.1", b"Percent-encode"),
        (f"GET /health?{'a' * 8000} HTTP/1.1", b'"status":"ok"'),
        (f"GET /health?{'a' * 9000} HTTP/1.1", b"over 8 kB"),
    ],
    ids=["whole URL", "HTTP/1.0", "not ASCII", "long", "too long"],
)
def test_less_usual_requests(server, start, found):
    with begin(server, f"{start}\r\nHost: a\r\n\r\n") as connection:
        assert found in connection.recv(1000)


def test_a_fault_outside_flask_is_a_problem(server):
    with get(server, "/broken") as connection:
        assert json.loads(connection.makefile("rb").readlines()[-1])["status"] == 500


def test_a_burst_of_connections_may_wait_and_is_left_for_other_workers_to_share(server):
    def open_files():
        return len(list(Path(f"/proc/{worker}/fd").iterdir()))

    (worker,) = server.worker_ids()
    with ExitStack() as stack:
        stack.callback(os.kill, worker, signal.SIGCONT)
        os.kill(worker, signal.SIGSTOP)
        eventually(lambda: is_in_state(worker, "T"))
        before = open_files()
        burst = [stack.enter_context(get(server, path)) for path in ["/freeze"] + ["/health"] * 120]
        os.kill(worker, signal.SIGCONT)
        eventually(lambda: is_in_state(worker, "T"))
        assert open_files() - before < 16
        os.kill(worker, signal.SIGCONT)
        assert {each.recv(12) for each in burst} == {b"HTTP/1.1 200"}


def test_neither_an_idle_connection_nor_one_that_left_before_its_answer_delays_stopping():
    port = free_port()
    with running([sys.executable, "-c", SERVER, port, 600], port) as server, closing(server.connect()) as connection:
        for _ in range(5):
            get(server, "/health").close()
        connection.request("GET", "/health")
        connection.getresponse().read()
        server.process.terminate()
        assert server.process.wait(15) == 0


def test_work_ends_when_its_client_leaves_and_only_then(server):
    with get(server, "/nap") as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
    (child,) = eventually(server.child_ids)
    get(server, "/sleep").close()
    assert eventually(lambda: has_ended(child))


def test_a_dying_worker_sends_no_half_answer_leaves_no_child_and_is_replaced_without_its_folder(server, folder):
    (child,), (worker,) = eventually(server.child_ids), server.worker_ids()
    with closing(get(server, "/sleep")):
        for each in folder.iterdir():
            shutil.rmtree(each)
        with get(server, "/die") as connection:
            assert not connection.recv(1)
        assert eventually(lambda: has_ended(child))
    assert is_healthy(server)
    assert worker not in server.worker_ids()


def test_serve_says_where_it_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="2"):
        main(["serve"])
    assert "Linux or macOS" in capsys.readouterr().err
