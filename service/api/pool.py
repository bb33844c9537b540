"""One worker's child processes: who gets one, for how long, and how many are kept.

There is one child more than the long requests that may run, so that brief work never waits for long work to end.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any, TypeVar, cast

from werkzeug.exceptions import BadRequest, InternalServerError, ServiceUnavailable

from service.api.child import Child, CrashError

T = TypeVar("T")

QUEUE_SECONDS = 10
_BRIEF_SECONDS = 3
"""Work that runs longer must take one of the places for long work."""
_CHECK_SECONDS = 0.5
"""Work that ends sooner is let finish even if its client has left, since a new child costs more."""
_IDLE_SECONDS = 2
_IDLE_BYTES = 210 * 2**20
"""The last idle child is kept, unless it holds more memory than this."""
_RETRY_SECONDS = 2
_LEFT = "The connection was closed, so the work was stopped. Keep it open both ways."


class OutOfTimeError(Exception):
    """The work was stopped at its deadline."""


def busy() -> ServiceUnavailable:
    return ServiceUnavailable(
        "Other large requests are running. Send this one again after the seconds in `Retry-After`.",
        retry_after=_RETRY_SECONDS,
    )


class Pool:
    def __init__(self, long_requests: int, seconds: float) -> None:
        self._seconds = seconds
        self._long_places = threading.Semaphore(long_requests)
        self._lock = threading.Lock()
        self._idle: list[tuple[Child, float]] = []  # each with the time since when, the latest last
        self._working = 0
        self._threads = ThreadPoolExecutor(long_requests + 1)  # one for each child; other work waits in its queue
        threading.Thread(target=self._tend, daemon=True).start()

    async def run_in_turn(
        self, evaluations: float, function: Callable[..., T], arguments: tuple[Any, ...], leaving: asyncio.Future[Any]
    ) -> T:
        job = self._threads.submit(self.run, evaluations, function, arguments, leaving.done)
        outcome = asyncio.wrap_future(job)
        try:
            await asyncio.wait([outcome, leaving], timeout=QUEUE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if job.cancel():  # it is still in the queue
                raise BadRequest(_LEFT) if leaving.done() else busy()
            return await outcome
        finally:
            outcome.cancel()

    def run(
        self, evaluations: float, function: Callable[..., T], arguments: tuple[Any, ...], has_left: Callable[[], bool]
    ) -> T:
        child = self._take()
        try:
            child.begin(evaluations, function, arguments)
            self._wait_for(child, has_left)
            result, refusal = child.outcome()
        except BaseException as error:
            child.kill()
            self._give_back(None)
            if not isinstance(error, CrashError):
                raise
            logging.getLogger(__name__).error("A child process ended with status %s", child.process.returncode)
            raise InternalServerError from None
        self._give_back(child)
        if refusal is not None:
            raise refusal
        return cast(T, result)

    def _wait_for(self, child: Child, has_left: Callable[[], bool]) -> None:
        start, is_long = time.monotonic(), False
        with ExitStack() as stack:
            while not child.finishes_within(_CHECK_SECONDS):
                seconds = time.monotonic() - start
                if has_left():
                    raise BadRequest(_LEFT)
                if seconds >= self._seconds:
                    raise OutOfTimeError
                if seconds >= _BRIEF_SECONDS and not is_long:
                    if not (is_long := self._long_places.acquire(blocking=False)):
                        raise busy()
                    stack.callback(self._long_places.release)

    def _take(self) -> Child:
        with self._lock:
            while self._idle and self._idle[-1][0].process.poll() is not None:  # killed from outside
                self._idle.pop()[0].kill()
            child = self._idle.pop()[0] if self._idle else Child()
            self._working += 1
        return child

    def _give_back(self, child: Child | None) -> None:
        with self._lock:
            self._working -= 1
            if child is not None:
                self._idle.append((child, time.monotonic()))

    def _tend(self) -> None:
        """Keep one child ready. End the other idle ones, and that one too if its work has left it large."""
        while True:
            with self._lock:
                since = time.monotonic() - _IDLE_SECONDS
                spent = [
                    (child, used)
                    for child, used in self._idle
                    if used < since and (child is not self._idle[-1][0] or child.resident_bytes() > _IDLE_BYTES)
                ]
                self._idle = [each for each in self._idle if each not in spent]
                if not self._idle and not self._working:
                    with suppress(OSError):  # the request that needs one will try again, and report it
                        self._idle.append((Child(), time.monotonic()))
            for child, _ in spent:
                child.kill()
            time.sleep(_CHECK_SECONDS)
