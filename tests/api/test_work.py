"""Work in real child processes: what comes back, and what stops it."""

import asyncio
import gc
import json
import logging
import os
import platform
import signal
import time
import tracemalloc
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from threading import Event

import httpx
import pytest
from werkzeug.exceptions import BadRequest, InternalServerError, ServiceUnavailable

from schemas.openapi import openapi_yaml
from service.api import exchange, pool
from service.api.app import create_app
from service.api.asgi import OnLoop
from service.api.body import read_body
from service.api.logs import ChildError, JsonFormatter
from service.api.pool import OutOfTimeError
from service.api.settings import Settings
from service.api.work import run
from service.numerics.budget import spend

T = {"type": "t_test", "t": 2.2, "n1": 25}


@pytest.fixture(scope="module")
def app():
    app = create_app(Settings(heavy_requests=1, log_requests=False), has_children=True)

    @app.post("/eval")
    def evaluate():
        source, is_large = json.loads(read_body(1000, "application/json"))
        return [run(eval, source, {}, is_large=is_large)]

    return app


@pytest.fixture
def in_child(app):
    def in_child(function, *arguments, has_left=lambda: False):
        return app.extensions["work"].pool.run(1e10, function, arguments, has_left)

    return in_child


def post(app, path, content, method="POST"):
    async def on_loop():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(OnLoop(app, 60)), base_url="http://a:1") as client:
            return await client.request(method, path, content=content, headers={"Content-Type": "application/json"})

    return asyncio.run(on_loop())


def test_work_moves_to_a_child_when_it_is_large_or_outgrows_its_count(app):
    def place(evaluations, is_large):
        source = f"__import__('{spend.__module__}', fromlist=['_']).spend({evaluations}) or __import__('os').getpid()"
        return post(app, "/eval", json.dumps([source, is_large])).json()[0]

    assert place(1e5, False) == os.getpid()
    assert os.getpid() not in (place(1e5, True), place(1e7, False))


@pytest.mark.parametrize(
    ("path", "document", "status"),
    [
        ("/v1/robustness", {"data": T}, 200),
        ("/v1/robustness", {"data": T | {"n1": 1}}, 422),
        ("/v1/evidence?format=report", {"data": T}, 200),
        ("/v1/batch", {"type": "t_test", "rows": [{"t": 2, "n1": 9}, {"t": 2}]}, 200),
        ("/v1/batch", {"type": "t_test", "rows": [{}] * 1_000_001}, 413),
    ],
)
def test_a_child_answers_as_the_worker_does(app, client, path, document, status):
    ours = client.post(path, data=json.dumps(document), mimetype="application/json")
    theirs = post(app, path, json.dumps(document))
    assert (theirs.status_code, theirs.headers["Content-Type"], theirs.content) == (
        status,
        ours.content_type,
        ours.data,
    )


def test_a_fault_in_a_child_is_logged_with_its_place_but_not_its_text(in_child):
    with pytest.raises(ChildError) as caught:
        in_child(json.loads, "secret")
    line = JsonFormatter().format(logging.makeLogRecord({"levelname": "ERROR", "exc_info": (None, caught.value, None)}))
    assert json.loads(line)["exception"] == "JSONDecodeError"
    assert "decoder.py" in json.loads(line)["stack"][-1]
    assert "secret" not in line


@pytest.mark.parametrize(
    ("work", "has_left", "error"),
    [((signal.raise_signal, signal.SIGKILL), False, InternalServerError), ((time.sleep, 600), True, BadRequest)],
    ids=["crash", "client left"],
)
def test_a_child_that_is_lost_is_replaced(in_child, work, has_left, error):
    first = in_child(os.getpid)
    with pytest.raises(error):
        in_child(*work, has_left=lambda: has_left)
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert in_child(os.getpid) != first


def test_work_that_counts_nothing_is_killed_at_the_deadline(app, in_child, monkeypatch):
    monkeypatch.setattr(app.extensions["work"].pool, "_seconds", 0)
    with pytest.raises(OutOfTimeError):
        in_child(time.sleep, 600)


def test_long_work_leaves_a_child_for_brief_work(in_child, monkeypatch):
    monkeypatch.setattr(pool, "_BRIEF_SECONDS", 0)
    leave = Event()
    with ThreadPoolExecutor(2) as threads:
        both = [threads.submit(in_child, time.sleep, 600, has_left=leave.is_set) for _ in range(2)]
        try:
            (refused,), (running,) = wait(both, 30, FIRST_COMPLETED)
            assert isinstance(refused.exception(), ServiceUnavailable)
            monkeypatch.undo()
            monkeypatch.setattr(pool, "_BRIEF_SECONDS", 60)
            assert list(threads.map(lambda number: in_child(abs, number), [-1, -2, -3])) == [1, 2, 3]
            assert not running.done()
        finally:
            leave.set()


def test_queued_work_is_dropped_when_its_client_leaves_or_its_wait_is_over(app, monkeypatch, tmp_path):
    async def queue():
        run_in_turn = app.extensions["work"].pool.run_in_turn
        staying, gone = asyncio.Future(), asyncio.Future()
        gone.set_result(None)
        running = [asyncio.create_task(run_in_turn(1, time.sleep, (600,), staying)) for _ in range(2)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(BadRequest):
                await run_in_turn(1, os.rmdir, (tmp_path,), gone)
            monkeypatch.setattr(pool, "QUEUE_SECONDS", 0)
            with pytest.raises(ServiceUnavailable):
                await run_in_turn(1, os.rmdir, (tmp_path,), staying)
        finally:
            staying.set_result(None)
            await asyncio.gather(*running, return_exceptions=True)

    asyncio.run(queue())
    assert tmp_path.exists()


def test_a_body_that_a_child_refuses_is_freed_without_a_collection(app):
    async def spaces():
        yield b" " * 2**23

    gc.disable()
    tracemalloc.start()
    try:
        assert post(app, "/v1/batch", spaces()).status_code == 400
        deadline = time.monotonic() + 15
        while tracemalloc.get_traced_memory()[0] > 2**22:  # the child's thread may let go a moment later
            assert time.monotonic() < deadline
            time.sleep(0.02)
    finally:
        tracemalloc.stop()
        gc.enable()


def test_the_worker_leaves_writing_the_spec_as_yaml_to_a_child(app):
    before = openapi_yaml.cache_info()
    assert "\nopenapi: 3." in post(app, "/openapi.yaml", None, "GET").text
    assert openapi_yaml.cache_info() == before


def test_large_bodies_share_a_limit_and_give_their_part_back(app, monkeypatch):
    monkeypatch.setattr(exchange, "_HELD_BYTES", 2**20)
    sizes = [2**21, 2**20, 2**20]
    bodies = [json.dumps({"data": T}).ljust(size) for size in sizes]
    statuses = [post(app, "/v1/evidence", each).status_code for each in bodies]
    assert statuses == [503, 200, 200]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only GNU's C library can be asked")
def test_a_resting_child_gives_back_the_memory_that_it_has_freed(app, in_child):
    # The last of these stays, and keeps the heap from shrinking by itself.
    in_child(exec, "import sys; sys.kept = [b'x' * (60_000 + at) for at in range(1000)][-1]", {})
    child = app.extensions["work"].pool._idle[-1][0]
    before, deadline = child.resident_bytes(), time.monotonic() + 15
    while child.resident_bytes() > before - 40 * 2**20:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert child.process.poll() is None
