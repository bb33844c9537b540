"""A route for each analysis."""

from flask import Blueprint, Response, request

from schemas.codec import MAX_BODY_BYTES, dump_json, parse_json
from schemas.endpoints import CHART_FORMATS, ENDPOINTS, AnalysisQuery
from schemas.record import load
from service.analyses.run import analyse
from service.api.admission import admitted
from service.charts.draw import draw

routes = Blueprint("analyses", __name__)


def answer(name: str) -> Response:
    chart_format = "json"
    if request.query_string:
        chart_format = load(AnalysisQuery, {"format": request.args.get("format")}).format
    with admitted(MAX_BODY_BYTES, "application/json") as body:
        result = analyse(name, parse_json(body))
        if chart_format == "json":
            return Response(dump_json(result), content_type="application/json")
        return Response(draw(name, result, chart_format), content_type=CHART_FORMATS[chart_format])


for endpoint in ENDPOINTS.values():
    routes.add_url_rule(endpoint.path, endpoint.name, answer, methods=["POST"], defaults={"name": endpoint.name})
