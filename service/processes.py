"""Child processes that can be killed at any moment, for the server and for the command's batches.

The standard pools will not do: an executor waits for running work, and `multiprocessing.Pool` hangs if a child dies.
Under gevent, the waits in this module yield to other requests.
"""

import ctypes
import io
import math
import os
import pickle
import queue
import select
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar, cast

T = TypeVar("T")
Tag = TypeVar("Tag")

QUEUE_SECONDS = 10
_CHUNK_BYTES = 2**16
_POLL_SECONDS = 0.5
_IDLE_SECONDS = 2
_MAX_IDLE_BYTES = 210 * 2**20
"""Empirical: `benchmarks.load idle` holds a resting worker and its child under 300 MB."""


class CrashError(ChildProcessError):
    """The child ended before it had answered."""


class BusyError(Exception):
    """The pool has no room for the task."""


class DeadlineError(Exception):
    """The task was killed at its time limit."""


class CancelledError(Exception):
    """The caller no longer wanted the result."""


def usable_cores(cpu_quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no control group, or the quota "max"
        quota, period = map(int, cpu_quota.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


class _YieldingReader(io.RawIOBase):
    """Lets other requests run between chunks. gevent alone would not, as long as the child keeps the pipe full."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        time.sleep(0)
        return int(self._pipe.readinto1(buffer[:_CHUNK_BYTES]))


class Child:
    """Runs one task at a time. Tasks and results travel as pickles, on its standard input and output."""

    def __init__(self) -> None:
        # A fresh interpreter, because polars and vl-convert hang after a fork.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # a terminal's signals go to the parent alone, which decides when work ends
        )
        self._tasks, self._results = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self.is_busy = False
        self.idle_since = time.monotonic()

    def submit(self, task: Callable[[], object]) -> None:
        self.is_busy = True
        with suppress(OSError):  # the child has died, which `result` reports
            _send(task, self._tasks)

    def finishes_within(self, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._results, select.POLLIN)
        return bool(poll.poll(1000 * seconds))

    def result(self) -> Any:
        """Wait for the task's result, or raise its exception."""
        try:
            result, error = pickle.load(io.BufferedReader(_YieldingReader(self._results)))
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            status = self.process.returncode
            raise CrashError(f"A child process ended early with status {status}, perhaps for lack of memory.") from None
        self.is_busy, self.idle_since = False, time.monotonic()
        if error is None:
            return result
        try:
            raise error
        finally:
            del error  # a reference cycle through the traceback would keep the task's data until the next collection

    def resident_bytes(self) -> int:
        """Zero on a system without /proc."""
        with suppress(OSError):
            return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return 0

    def close(self) -> None:
        with suppress(OSError), self.process:  # closing the pipe fails if part of a task is still buffered
            self.process.kill()


def map_in_children(
    function: Callable[[Any], T], items: Iterable[tuple[Tag, Any]], jobs: int
) -> Generator[tuple[Tag, T], None, None]:
    """For each (tag, argument), yield (tag, function(argument)), in order. Closing the generator kills the children."""
    idle: list[Child] = []
    running: deque[tuple[Tag, Child]] = deque()

    def collect() -> tuple[Tag, T]:
        tag, child = running.popleft()
        idle.append(child)
        return tag, child.result()

    with ExitStack() as stack:
        for tag, argument in items:
            while len(idle) + len(running) < jobs:
                idle.append(stack.enter_context(closing(Child())))
            # A child gets its next task before its last result is yielded, so that it never waits for the consumer.
            finished = [] if idle else [collect()]
            running.append((tag, child := idle.pop()))
            child.submit(partial(function, argument))
            yield from finished
        while running:
            yield collect()


class Pool:
    """Children shared by concurrent callers. Each child runs `initializer` first.

    A task is long once it passes `long_seconds`. The pool has one child more than the `long_tasks` that may run at
    once, so that short tasks never wait for a long one to end.
    """

    def __init__(
        self,
        initializer: Callable[[], object],
        long_tasks: int,
        long_seconds: float = 3,
        queue_seconds: float = QUEUE_SECONDS,
    ) -> None:
        self._initializer, self._long_seconds, self._queue_seconds = initializer, long_seconds, queue_seconds
        self._slots, self._long_slots = threading.Semaphore(long_tasks + 1), threading.Semaphore(long_tasks)
        self._lock = threading.Lock()
        self._idle: list[Child] = []  # the most recently used is last
        self._running = 0
        threading.Thread(target=self._maintain, daemon=True).start()

    def run(self, task: Callable[[], T], seconds: float, is_cancelled: Callable[[], bool]) -> T:
        if not self._slots.acquire(timeout=self._queue_seconds):
            raise BusyError
        with ExitStack() as stack:
            stack.callback(self._slots.release)
            if is_cancelled():
                raise CancelledError
            stack.callback(self._check_in, child := self._check_out())
            if child.is_busy:  # with the initializer, whose time does not count against the task
                child.result()
            child.submit(task)
            start, is_long = time.monotonic(), False
            while not child.finishes_within(_POLL_SECONDS):
                elapsed = time.monotonic() - start
                if is_cancelled():
                    raise CancelledError
                if elapsed >= seconds:
                    raise DeadlineError
                if elapsed >= self._long_seconds and not is_long:
                    if not (is_long := self._long_slots.acquire(blocking=False)):
                        raise BusyError
                    stack.callback(self._long_slots.release)
            return cast(T, child.result())

    def _start_child(self) -> Child:
        child = Child()
        child.submit(self._initializer)
        return child

    def _check_out(self) -> Child:
        with self._lock:
            while self._idle and self._idle[-1].process.poll() is not None:  # killed from outside
                self._idle.pop().close()
            child = self._idle.pop() if self._idle else self._start_child()
            self._running += 1
        return child

    def _check_in(self, child: Child) -> None:
        with self._lock:
            self._running -= 1
            if not child.is_busy:
                self._idle.append(child)
                return
        child.close()

    def _maintain(self) -> None:
        """Keep one child ready. Close the other idle ones, and replace that one if its work has left it large."""
        while True:
            with self._lock:
                for child in self._idle.copy():
                    is_needed = child is self._idle[-1] and child.resident_bytes() <= _MAX_IDLE_BYTES
                    if not is_needed and time.monotonic() - child.idle_since > _IDLE_SECONDS:
                        self._idle.remove(child)
                        child.close()
                if not self._idle and not self._running:
                    with suppress(OSError):  # the task that needs a child will try again, and report the error
                        self._idle.append(self._start_child())
            if not self._running:
                _trim_heap()  # of the tasks and results that passed through this process
            time.sleep(_POLL_SECONDS)


def _trim_heap() -> None:
    """glibc keeps freed memory until it is asked to return it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _receive_tasks(tasks: queue.SimpleQueue[Callable[[], object]]) -> None:
    """Standard input closes when the parent ends, however that happens. The child then ends too, even in mid-task."""
    with suppress(Exception):
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    os._exit(1)


def _next_outcome(tasks: queue.SimpleQueue[Callable[[], object]]) -> tuple[object, Exception | None]:
    try:
        task = tasks.get(timeout=_IDLE_SECONDS / 2)
    except queue.Empty:
        _trim_heap()  # cheaper than being replaced for being large
        task = tasks.get()
    try:
        return task(), None
    except Exception as error:
        return None, error


def _child_main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no `process_group`
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's printing cannot corrupt the results
    tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    threading.Thread(target=_receive_tasks, args=(tasks,), daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            _send(_next_outcome(tasks), results)
    os._exit(1)


if __name__ == "__main__":
    _child_main()
