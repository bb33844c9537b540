"""Running the application under gunicorn."""

import asyncio
import gc
import logging
import logging.config
import os
import shutil
import socket
import tempfile
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from weakref import WeakSet

from gunicorn.app.base import BaseApplication
from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.glogging import Logger
from gunicorn.workers import gasgi

from schemas.wire.codec import dump_json
from schemas.wire.problem import INTERNAL_FAULT, MEDIA_TYPE, Problem
from service.api.asgi import OnLoop
from service.api.logs import LOGGING
from service.api.pool import QUEUE_SECONDS
from service.api.settings import MAX_WORK_SECONDS, Settings

SHUTDOWN_SECONDS = QUEUE_SECONDS + MAX_WORK_SECONDS
_IDLE_SECONDS = 75
"""For a request's headers to arrive, on a new connection or after an answer."""
_UNREAD_SECONDS = 60
_HALF_CLOSED_SECONDS = 0.5
_STOPPING_SECONDS = 1.0
"""For a request that a client may already be sending."""
_TOO_LONG = "The URL or a header is over 8 kB, or there are over 100 headers. Send less in them."
_NOT_HTTP = "This is not valid HTTP. Percent-encode what is not ASCII in the URL, and send each header once."


class _Server(BaseApplication):  # type: ignore[misc]  # gunicorn has no type annotations
    def __init__(self, load: Callable[[], OnLoop], options: dict[str, Any]) -> None:
        self.load = load
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)


class _Logger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        """Gunicorn's own `logconfig_dict` would also turn on its costly access log."""
        super().setup(cfg)
        logging.config.dictConfig(LOGGING)
        logging.captureWarnings(True)


class _Connection(ASGIProtocol):  # type: ignore[misc]
    """Each method mends a fault that tests/api/test_server.py or test_deployment.py shows."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        """Gunicorn sets no deadline for the first request's headers, nor for reading an answer."""
        super().connection_made(transport)
        self._arm_keepalive_timer()
        if hasattr(socket, "TCP_USER_TIMEOUT"):  # only Linux has it
            options = socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _UNREAD_SECONDS
            transport.get_extra_info("socket").setsockopt(*options)
        self.worker.connections.add(self)

    def eof_received(self) -> bool:
        """A client that closes its sending side still gets an answer that is quick."""
        if self._current_request is not None:
            self.worker.loop.call_later(_HALF_CLOSED_SECONDS, self._close_transport)
        return self._current_request is not None

    def _close_transport(self) -> None:
        """Gunicorn never closes a connection that its client has reset, and then waits for it when stopping."""
        super()._close_transport()
        self.transport.close()

    def _send_response_start(self, status: int, headers: list[Any], request: Any, close: bool = False) -> None:
        """An HTTP/1.0 client waits for the connection to end, unless it is told that it will not."""
        if request.version == (1, 0) and not close:
            headers = [*headers, (b"Connection", b"keep-alive")]
        super()._send_response_start(status, headers, request, close)

    def close_if_idle(self) -> None:
        if self._current_request is None:
            self._keepalive_timeout()

    def _send_error_response(self, status: int, *_: object) -> None:
        """Answer what never reached Flask. Gunicorn would answer in plain text, which quotes the request."""
        if status == HTTPStatus.INTERNAL_SERVER_ERROR:
            problem = Problem.of(500, INTERNAL_FAULT)
        else:
            self.log.warning("Malformed request")
            problem = Problem.of(400, _TOO_LONG if status in (414, 431) else _NOT_HTTP)
        body = dump_json(problem)
        head = (
            f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}\r\nConnection: close\r\n"
            f"Content-Type: {MEDIA_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        self._safe_write(head.encode() + body)


class _Worker(gasgi.ASGIWorker):  # type: ignore[misc]
    def run(self) -> None:
        self.connections: WeakSet[_Connection] = WeakSet()
        gasgi.ASGIProtocol = _Connection  # gunicorn has no setting for it
        self.loop.create_server = partial(self._listen, self.loop.create_server)
        super().run()

    async def _listen(self, create_server: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Asyncio's `backlog` is both how many connections may wait, and how many it takes at once.

        At its 100, a larger burst loses a second to a retry, and one worker takes the whole of a client's pool.
        """
        server = await create_server(*arguments, **options, backlog=1)
        options["sock"].listen(self.cfg.backlog)
        return server

    async def _shutdown(self) -> None:
        """Gunicorn would wait for every idle browser to go."""
        for connection in self.connections:
            self.loop.call_later(_STOPPING_SECONDS, connection.close_if_idle)
        await super()._shutdown()


def serve(host: str | None = None, port: int | None = None, workers: int | None = None) -> None:
    """Serve until stopped. What is not given comes from the environment."""
    settings = Settings.read(os.environ, host=host, port=port, workers=workers)
    address = f"[{settings.host}]" if ":" in settings.host else settings.host
    options = {
        "bind": f"{address}:{settings.port}",
        "workers": settings.workers,
        "worker_class": _Worker,
        "asgi_lifespan": "off",
        "keepalive": _IDLE_SECONDS,
        "graceful_timeout": SHUTDOWN_SECONDS,
        "limit_request_line": 8190,  # a table's hypotheses travel in the query
        "logger_class": _Logger,
        "control_socket_disable": True,
    }
    # Workers add up their metrics through files here. prometheus-client looks for the folder as it is imported.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="bayes-evidence-metrics-")
    parent = os.getpid()
    try:
        from service.api.app import create_app

        def load() -> OnLoop:
            Path(folder).mkdir(mode=0o700, exist_ok=True)  # a cleaner of temporary files may have removed it
            app = create_app(settings, has_children=True)
            gc.freeze()  # a full collection would walk all that the libraries hold, and stall requests meanwhile
            return OnLoop(app, settings.upload_seconds)

        _Server(load, options).run()
    finally:
        if os.getpid() == parent:  # workers leave through here too
            shutil.rmtree(folder, ignore_errors=True)
