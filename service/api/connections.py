"""WSGI middleware for gunicorn's gevent worker, so that neither a slow client nor a fast one delays the others."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakSet
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import gevent

CHUNK_BYTES = 2**16
"""gevent switches requests only when one has to wait. A fast transfer never does, so it yields after each chunk."""
_DRAIN_SECONDS = 30


class Connections:
    def __init__(self, app: WSGIApplication, timeout: float) -> None:
        self._app, self._timeout = app, timeout
        self._idle: WeakSet[socket.socket] = WeakSet()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        connection, upload = environ["gunicorn.socket"], environ["wsgi.input"]
        self._idle.discard(connection)
        connection.settimeout(self._timeout)
        response = self._app(environ, start_response)
        try:
            for part in response:
                for start in range(0, len(part), CHUNK_BYTES):
                    yield part[start : start + CHUNK_BYTES]
                    gevent.sleep(0)
        finally:
            if hasattr(response, "close"):
                response.close()
        # Many clients read nothing until they have sent the whole body. Closing sooner would lose their refusal.
        with suppress(Exception), gevent.Timeout(_DRAIN_SECONDS, TimeoutError):
            while not upload.failed and upload.read(CHUNK_BYTES):
                gevent.sleep(0)
        connection.settimeout(None)  # gunicorn times the wait for the next request
        self._idle.add(connection)

    def close_idle(self) -> None:
        for connection in list(self._idle):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def has_disconnected(environ: WSGIEnvironment) -> bool:
    connection: socket.socket = environ["gunicorn.socket"]
    timeout = connection.gettimeout()
    connection.setblocking(False)
    try:
        return not connection.recv(1, socket.MSG_PEEK)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    finally:
        connection.settimeout(timeout)
