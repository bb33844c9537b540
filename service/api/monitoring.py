"""A request id, metrics and a log line for each request. This is plain WSGI, since Flask's hooks cost far more."""

import os
import random
import re
import time
from collections.abc import Iterable
from functools import cache
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response
from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.exposition import choose_encoder
from prometheus_client.multiprocess import MultiProcessCollector

from service.api.logs import REQUEST_ID, log_request

_METHODS = frozenset({"GET", "HEAD", "POST", "OPTIONS"})
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_is_request_id = re.compile(r"[A-Za-z0-9._-]{1,64}").fullmatch


def monitor(app: Flask, *, log_requests: bool) -> None:
    """Call this last: only paths that the app has by now are named in labels and logs."""
    registry = CollectorRegistry()
    counts = Counter("bayes_evidence_requests", "Requests answered.", ["route", "method", "status"], registry=registry)
    times = Histogram(
        "bayes_evidence_request_duration_seconds",
        "Time from a request's headers until its answer is ready.",
        ["route"],
        registry=registry,
        buckets=_BUCKETS,
    )
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]

    @app.get("/metrics")
    def metrics() -> Response:
        encode, content_type = choose_encoder("text/plain")
        return Response(encode(registry), content_type=content_type)

    @cache
    def series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
        return counts.labels(route, method, status), times.labels(route)

    routes = frozenset(rule.rule for rule in app.url_map.iter_rules() if "<" not in rule.rule)
    wsgi_app = app.wsgi_app
    ids = random.Random()

    def monitored(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start = time.perf_counter()
        offered = environ.get("HTTP_X_REQUEST_ID")
        request_id = offered if offered and _is_request_id(offered) else ids.randbytes(16).hex()
        environ[REQUEST_ID] = request_id

        def respond(line: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            seconds, status = time.perf_counter() - start, int(line[:3])
            path, method = environ.get("PATH_INFO"), environ["REQUEST_METHOD"]
            route = path if path in routes else "other"
            method = method if method in _METHODS else "other"
            count, duration = series(route, method, status)
            count.inc()
            duration.observe(seconds)
            if log_requests:
                fields = {"request_id": request_id, "method": method, "route": route, "status": status}
                log_request(fields | {"seconds": round(seconds, 6)})
            return start_response(line, [*headers, ("X-Request-ID", request_id)], *rest)

        return wsgi_app(environ, respond)

    app.wsgi_app = monitored  # type: ignore[method-assign]  # Flask's documented way to add middleware
