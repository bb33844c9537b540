"""The dashboard's files. It calls the public API, as any other page would."""

from pathlib import Path

from flask import Blueprint, Response

routes = Blueprint("dashboard", __name__, static_folder=Path(__file__).parents[1] / "dashboard")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src blob: data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


@routes.get("/")
def page() -> Response:
    response = routes.send_static_file("index.html")
    response.headers["Content-Security-Policy"] = _POLICY
    return response
