"""The spec, its browser, and the health check."""

from importlib.resources import files

from flask import Blueprint, Response, current_app, send_from_directory

from schemas import VERSION
from schemas.openapi import Health, openapi_json, openapi_yaml
from schemas.wire.codec import dump_json
from service.api.work import run

routes = Blueprint("documentation", __name__)

# Swagger UI sets styles inline and draws its icons from data URLs.
_DOCS_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


@routes.get("/health")
def health() -> Response:
    return Response(dump_json(Health(status="ok", version=VERSION)), content_type="application/json")


@routes.get("/openapi.json")
def spec_as_json() -> Response:
    return Response(openapi_json(), content_type="application/json")


@routes.get("/openapi.yaml")
def spec_as_yaml() -> Response:
    # Writing it takes half a second, which would hold up the worker's other requests.
    return Response(run(openapi_yaml), content_type="application/yaml")


@routes.get("/docs")
def docs() -> Response:
    response = current_app.send_static_file("docs.html")
    response.headers["Content-Security-Policy"] = _DOCS_POLICY
    return response


@routes.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js'):name>")
def docs_asset(name: str) -> Response:
    return send_from_directory(str(files("flask_swagger_ui") / "dist"), name)
