"""Reading a request's body within limits of size and time."""

import io
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from wsgiref.types import WSGIEnvironment

from flask import request
from gunicorn.http.errors import ParseException
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType

_PIECE_BYTES = 2**18
_DISCARD_SECONDS = 30.0
_READ_ERRORS = (OSError, ParseException)  # a timeout or a reset, and a malformed chunk
_BROKEN = "bayes_evidence.broken_body"


def _shut(environ: WSGIEnvironment, direction: int) -> None:
    if connection := environ.get("gunicorn.socket"):
        with suppress(OSError):  # the client has gone
            connection.shutdown(direction)


@contextmanager
def _cut_off_after(seconds: float, environ: WSGIEnvironment) -> Iterator[None]:
    """End a read that is still waiting. A socket's own timeout would start again with each byte of a trickle."""
    timer = threading.Timer(seconds, _shut, (environ, socket.SHUT_RD))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def read_body(limit: int, media_types: tuple[str, ...], seconds: float, on_size: Callable[[int], None]) -> bytes:
    """`on_size` hears the declared size, or the size so far of a chunked body, and may refuse it by raising."""
    if request.mimetype not in media_types:
        raise UnsupportedMediaType(f"Send the header `Content-Type: {'` or `'.join(media_types)}`.")

    def check(size: int) -> None:
        if size > limit:
            raise RequestEntityTooLarge(f"The body may have {limit // 2**20} MB at most. Send less at a time.")
        on_size(size)

    declared = request.content_length or 0
    check(declared)
    try:
        body = request.stream.read() if 0 < declared <= _PIECE_BYTES else _read_in_pieces(seconds, check)
    except _READ_ERRORS:
        body = None
    if body is None or len(body) < declared:
        request.environ[_BROKEN] = True
        raise BadRequest(
            f"The body broke off, stalled or took over {seconds:g} s. Send it again, to its `Content-Length`."
        )
    return body


def _read_in_pieces(seconds: float, check: Callable[[int], None]) -> bytes:
    body = io.BytesIO()
    with _cut_off_after(seconds, request.environ):
        while piece := request.stream.read(_PIECE_BYTES):
            body.write(piece)
            check(body.tell())
    return body.getvalue()


def discard_unread_body(environ: WSGIEnvironment) -> None:
    """Call after a refusal is sent. Many clients read nothing until they have sent all, and a reset would lose it."""
    if "gunicorn.socket" not in environ:
        return
    stream = environ["wsgi.input"]
    deadline = time.monotonic() + _DISCARD_SECONDS
    with suppress(*_READ_ERRORS):
        if not environ.get(_BROKEN):
            if not stream.read(1):
                return
            with _cut_off_after(_DISCARD_SECONDS, environ):
                while time.monotonic() < deadline:
                    if not stream.read(_PIECE_BYTES):
                        return
    # Otherwise gunicorn would wait for this client in the thread that accepts all the others.
    _shut(environ, socket.SHUT_RDWR)
