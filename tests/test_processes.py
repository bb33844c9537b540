"""Real child processes: what comes back from them, and what stops them."""

import gc
import os
import platform
import signal
import time
import weakref
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from threading import Event

import pytest

from benchmarks.harness import eventually
from service.processes import (
    BusyError,
    CancelledError,
    Child,
    CrashError,
    DeadlineError,
    Pool,
    map_in_children,
    usable_cores,
)

SLEEP = partial(time.sleep, 600)


def never():
    return False


@pytest.fixture(scope="module")
def pool():
    return Pool(int, long_tasks=1)


def test_results_keep_their_order_and_printing_cannot_corrupt_them():
    sources = ["__import__('time').sleep(0.1) or 0", "print('noise', flush=True) or 1", "2", "3"]
    assert list(map_in_children(eval, enumerate(sources), 2)) == [(0, 0), (1, 1), (2, 2), (3, 3)]


def test_a_child_that_dies_or_raises_is_reported():
    with pytest.raises(CrashError, match="ended early with status 7"):
        list(map_in_children(os._exit, [("a", 7)], 1))
    with pytest.raises(ValueError, match="invalid literal"):
        list(map_in_children(int, [("a", "x")], 1))


@pytest.mark.parametrize(
    ("task", "seconds", "cancellations", "error"),
    [
        (partial(signal.raise_signal, signal.SIGKILL), 60, [False] * 99, CrashError),
        (SLEEP, 60, [False, True], CancelledError),
        (SLEEP, 0, [False] * 99, DeadlineError),
    ],
)
def test_a_child_whose_task_does_not_finish_is_killed_and_replaced(pool, task, seconds, cancellations, error):
    first = pool.run(os.getpid, 60, never)
    with pytest.raises(error):
        pool.run(task, seconds, iter(cancellations).__next__)
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert pool.run(os.getpid, 60, never) != first


def test_a_task_that_raises_keeps_its_child_and_is_freed_without_a_collection(pool):
    first, task = pool.run(os.getpid, 60, never), partial(int, "x")
    reference = weakref.ref(task)
    gc.disable()
    try:
        with suppress(ValueError):
            pool.run(task, 60, never)
        del task
        assert reference() is None
    finally:
        gc.enable()
    assert pool.run(os.getpid, 60, never) == first


def test_long_tasks_leave_a_child_for_short_ones():
    pool, cancel = Pool(int, long_tasks=1, long_seconds=0), Event()
    with ThreadPoolExecutor(2) as threads:
        try:
            both = [threads.submit(pool.run, SLEEP, 60, cancel.is_set) for _ in range(2)]
            (refused,), (running,) = wait(both, 30, FIRST_COMPLETED)
            assert isinstance(refused.exception(), BusyError)
            assert pool.run(partial(abs, -1), 60, never) == 1
            assert not running.done()
        finally:
            cancel.set()


def test_a_queued_task_never_runs_if_it_is_cancelled_or_waits_too_long(tmp_path):
    pool, started, cancel = Pool(int, long_tasks=0, long_seconds=60, queue_seconds=0), Event(), Event()
    with pytest.raises(CancelledError):
        pool.run(tmp_path.rmdir, 60, lambda: True)
    with ThreadPoolExecutor(1) as threads:
        try:
            threads.submit(pool.run, SLEEP, 60, lambda: started.set() or cancel.is_set())
            assert started.wait(15)
            with pytest.raises(BusyError):
                pool.run(tmp_path.rmdir, 60, never)
        finally:
            cancel.set()
    assert tmp_path.exists()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has malloc_trim")
def test_an_idle_child_returns_the_memory_that_it_has_freed():
    with closing(Child()) as child:
        # The last of these stays, and keeps the heap from shrinking by itself.
        child.submit(partial(exec, "import sys; sys.kept = [b'x' * (60_000 + at) for at in range(1000)][-1]", {}))
        child.result()
        before = child.resident_bytes()
        assert eventually(lambda: child.resident_bytes() < before - 40 * 2**20)
        assert child.process.poll() is None


def test_cores_follow_a_containers_quota(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    path = tmp_path / "cpu.max"
    assert usable_cores(path) == 64
    for quota, cores in [("max 100000", 64), ("250000 100000", 3), ("10000 100000", 1)]:
        path.write_text(quota)
        assert usable_cores(path) == cores
