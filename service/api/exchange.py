"""One request on the server's event loop, which must never wait. A client that is slow holds only its bytes.

A view cannot await. So where it needs something that is not there yet, it stops, and is called again once it is.
"""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, ClassVar, TypeAlias, TypeVar, cast
from wsgiref.types import WSGIEnvironment

from werkzeug.exceptions import BadRequest

from service.api.pool import busy

T = TypeVar("T")
Receive: TypeAlias = Callable[[], Awaitable[Mapping[str, Any]]]

EXCHANGE = "bayes_evidence.exchange"
_READ_AHEAD_BYTES = 2**18
"""A body that declares no more is read before its view is called, and does not count as large."""
_HELD_BYTES = 2**29
"""Of all the large bodies in one worker."""
_DISCARD_SECONDS = 30


class Waiting(BaseException):
    """Flask turns every `Exception` into an answer, so this is not one."""

    def __init__(self, step: asyncio.Future[Any]) -> None:
        self.step = step


class Exchange:
    _held: ClassVar[int] = 0

    def __init__(self, receive: Receive, upload_seconds: int) -> None:
        self.start = time.perf_counter()
        self._receive, self._upload_seconds = receive, upload_seconds
        self._steps: dict[str, asyncio.Future[Any]] = {}
        self._body: bytes | None = None
        self._own_bytes = 0
        self._has_more, self._is_broken = True, False

    def has_begun(self, name: str) -> bool:
        return name in self._steps

    def outcome_of(self, name: str, start: Callable[[], Awaitable[T]]) -> T:
        """The first call starts the step, and stops the view."""
        if not self.has_begun(name):
            self._steps[name] = asyncio.ensure_future(start())
            raise Waiting(self._steps[name])
        return cast(T, self._steps[name].result())

    def body(self, limit: int) -> bytes:
        """Reading stops once it is past the limit."""
        if self._has_more or self.has_begun("body"):
            self.outcome_of("body", lambda: self._read(limit))
        if self._body is None:
            seconds = self._upload_seconds
            raise BadRequest(
                f"The body broke off, stalled or took over {seconds} s. Send it again, to its `Content-Length`."
            )
        return self._body

    async def read_ahead(self, declared: int) -> None:
        if 0 < declared <= _READ_AHEAD_BYTES:
            await self._read(declared)

    async def _read(self, limit: int) -> None:
        body, deadline = io.BytesIO(), asyncio.get_running_loop().time() + self._upload_seconds
        while self._has_more and body.tell() <= limit:
            body.write(piece := await self._next_piece(deadline))
            if body.tell() > _READ_AHEAD_BYTES:
                self._hold(len(piece))
        self._body = None if self._is_broken else body.getvalue()

    async def _next_piece(self, deadline: float) -> bytes:
        message: Mapping[str, Any] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                message = await self._receive()
        self._is_broken, self._has_more = "body" not in message, message.get("more_body", False)
        return cast(bytes, message.get("body", b""))

    def _hold(self, size: int) -> None:
        if Exchange._held + size > _HELD_BYTES:
            raise busy()
        Exchange._held += size
        self._own_bytes += size

    def watch(self) -> asyncio.Future[Any]:
        """Done once the client has left."""
        self._steps["leaving"] = asyncio.ensure_future(self._leaving())
        return self._steps["leaving"]

    async def _leaving(self) -> None:
        """After the body, which even a GET has, nothing else can arrive."""
        await self.discard_rest()
        await self._receive()

    async def discard_rest(self) -> None:
        """After a refusal. Many clients read nothing until they have sent all, and a reset would lose it."""
        deadline = asyncio.get_running_loop().time() + _DISCARD_SECONDS
        while self._has_more:
            await self._next_piece(deadline)

    def close(self) -> None:
        Exchange._held -= self._own_bytes
        self._body = None
        while self._steps:
            _, step = self._steps.popitem()
            if not (step.cancel() or step.cancelled()) and (error := step.exception()):
                error.__traceback__ = None  # a cycle, which would keep the body until the next full collection


def exchange_of(environ: WSGIEnvironment) -> Exchange | None:
    """None for an app that is called in process."""
    return environ.get(EXCHANGE)
