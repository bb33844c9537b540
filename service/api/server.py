"""Running the application on gunicorn's gevent worker."""

import gc
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

import gevent
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from service.api.connections import Connections
from service.api.logs import configure_logging
from service.api.settings import MAX_WORK_SECONDS, Settings
from service.processes import QUEUE_SECONDS

SHUTDOWN_SECONDS = QUEUE_SECONDS + MAX_WORK_SECONDS


class _JsonLogger(Logger):  # type: ignore[misc]  # gunicorn has no type annotations
    def setup(self, cfg: Any) -> None:
        """Gunicorn's own `logconfig_dict` would also turn on its costly access log."""
        super().setup(cfg)
        configure_logging()


class Server(BaseApplication):  # type: ignore[misc]
    """Each worker calls `create_app` once."""

    def __init__(self, create_app: Callable[[], WSGIApplication], settings: Settings) -> None:
        self.create_app, self.settings = create_app, settings
        super().__init__()

    def load_config(self) -> None:
        host, port = self.settings.host, self.settings.port
        options = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": self.settings.workers,
            "worker_class": "gevent",
            "worker_connections": 10_000,
            "keepalive": self.settings.idle_seconds,  # also the time that a request's headers have to arrive
            "graceful_timeout": SHUTDOWN_SECONDS,
            "limit_request_line": 8190,  # a table's hypotheses travel in the query
            "logger_class": _JsonLogger,
            "control_socket_disable": True,
            "post_worker_init": lambda worker: gevent.spawn(_close_idle_on_shutdown, worker),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Connections:
        app = Connections(self.create_app(), self.settings.idle_seconds)
        gc.freeze()  # a full collection would walk all that the libraries hold, and stall requests meanwhile
        return app


def _close_idle_on_shutdown(worker: Any) -> None:
    """Gunicorn waits for every open connection, even a browser's idle one."""
    while True:
        is_stopping = not worker.alive
        gevent.sleep(0.5)  # time for a request that is already on its way
        if is_stopping:
            worker.wsgi.close_idle()


def serve(settings: Settings) -> None:
    # Workers add up their metrics through files here. prometheus-client looks for the folder as it is imported.
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="bayes-evidence-metrics-")
    parent = os.getpid()
    try:
        from service.api.app import create_app

        def create_worker_app() -> WSGIApplication:
            Path(folder).mkdir(mode=0o700, exist_ok=True)  # a cleaner of temporary files may have removed it
            return create_app(settings, has_children=True)

        Server(create_worker_app, settings).run()
    finally:
        if os.getpid() == parent:  # forked workers also exit through here
            shutil.rmtree(folder, ignore_errors=True)
