"""The Flask application, as gunicorn's event loop calls it.

Threads would trade the interpreter lock at every read, write and NumPy call, which costs a third of all requests.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from typing import Any, NamedTuple, TypeAlias
from wsgiref.types import WSGIApplication, WSGIEnvironment

from service.api.exchange import EXCHANGE, Exchange, Receive, Waiting

Scope: TypeAlias = Mapping[str, Any]
Send: TypeAlias = Callable[[Mapping[str, Any]], Awaitable[None]]

_PIECE_BYTES = 2**20
"""An answer is sent in pieces, so that other requests get their turn."""


class OnLoop(NamedTuple):
    app: WSGIApplication
    upload_seconds: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        with closing(Exchange(receive, self.upload_seconds)) as exchange:
            environ = _environ(scope, exchange)
            await exchange.read_ahead(int(environ.get("CONTENT_LENGTH", 0)))
            while True:
                try:
                    start, body = self._answer(environ.copy())
                    break
                except Waiting as waiting:
                    step = waiting.step
                    waiting.__traceback__ = None  # Flask has made it a cycle, which would keep the view's body
                await asyncio.wait([step])
            await send(start)
            for at in range(0, len(body) or 1, _PIECE_BYTES):
                stop = at + _PIECE_BYTES
                await send({"type": "http.response.body", "body": body[at:stop], "more_body": stop < len(body)})
                if stop < len(body):
                    await asyncio.sleep(0)
        await exchange.discard_rest()

    def _answer(self, environ: WSGIEnvironment) -> tuple[dict[str, Any], bytes]:
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
            start["status"] = int(status[:3])
            start["headers"] = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]

        pieces = self.app(environ, start_response)
        try:
            return start, b"".join(pieces)
        finally:
            if hasattr(pieces, "close"):
                pieces.close()


def _environ(scope: Scope, exchange: Exchange) -> WSGIEnvironment:
    """Views get the body from the exchange."""
    path = scope["path"]
    if not path.startswith("/"):  # a proxy may send the whole URL
        path = "/" + "".join(path.split("/", 3)[3:])
    environ = {
        EXCHANGE: exchange,
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": path.encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else "HTTP_" + key
        environ[key] = f"{environ[key]},{text}" if key in environ else text
    return environ
