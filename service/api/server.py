"""Running the application under gunicorn."""

from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from service.api.app import create_app


class _Server(BaseApplication):  # type: ignore[misc]  # gunicorn has no type annotations
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return create_app()


def serve(host: str, port: int, workers: int) -> None:
    _Server(
        {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": workers,
            # One idle browser connection would block a `sync` worker.
            "worker_class": "gthread",
            "threads": 16,
            "keepalive": 75,
            "control_socket_disable": True,
        }
    ).run()
