"""A route for each analysis."""

from flask import Blueprint, Response

from schemas.codec import MAX_BODY_BYTES, dump_json, parse_json
from schemas.endpoints import ENDPOINTS
from service.analyses.run import analyse
from service.api.admission import admitted

routes = Blueprint("analyses", __name__)


def answer(name: str) -> Response:
    with admitted(MAX_BODY_BYTES, "application/json") as body:
        return Response(dump_json(analyse(name, parse_json(body))), content_type="application/json")


for endpoint in ENDPOINTS.values():
    routes.add_url_rule(endpoint.path, endpoint.name, answer, methods=["POST"], defaults={"name": endpoint.name})
