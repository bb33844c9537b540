"""Who may call: bearer keys, and the origins of other sites' pages."""

import hashlib
import hmac
import re
from collections.abc import Sequence

from flask import Flask, request
from flask_cors import CORS
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized


def _digest(key: str) -> bytes:
    """Digests have one length, so that comparing them does not give away a key's."""
    return hashlib.sha256(key.encode()).digest()


def require_keys(app: Flask, keys: Sequence[str]) -> None:
    digests = [_digest(key) for key in keys]

    @app.before_request
    def check_key() -> None:
        # A browser's preflight cannot carry a key.
        if request.method == "OPTIONS" or not (request.path.startswith("/v1/") or request.path == "/metrics"):
            return
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        offered = _digest(key.strip())
        matches = sum(hmac.compare_digest(offered, digest) for digest in digests)
        if scheme.lower() != "bearer" or not matches:
            raise Unauthorized(
                "Send the header `Authorization: Bearer KEY`, with a key from the service's operator.",
                www_authenticate=WWWAuthenticate("bearer"),
            )


def allow_origins(app: Flask, origins: Sequence[str]) -> None:
    CORS(
        app,
        # Given plain text, flask-cors guesses whether it is a pattern.
        origins=[re.compile(re.escape(origin) + r"\Z") for origin in origins],
        methods=["GET", "HEAD", "POST"],
        allow_headers=["Authorization", "Content-Encoding", "Content-Type", "X-Request-ID"],
        expose_headers=["Retry-After", "X-Confirmed", "X-Failed-Rows", "X-Request-ID"],
        max_age=7200,
        always_send=False,
    )
