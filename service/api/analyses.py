"""A route for each analysis."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, request

from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.analyses.endpoints import CHART_FORMATS, ENDPOINTS, REPORT_MEDIA_TYPE, AnalysisQuery
from schemas.analyses.planning import StudyOfDataRequest
from schemas.analyses.table_query import table_query
from schemas.wire.codec import MAX_BODY_BYTES, TooLargeError, dump_json, parse_json
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from schemas.wire.loading import load
from schemas.wire.record import declarations
from service.analyses.report import report_on
from service.analyses.run import answer_to, request_for
from service.analyses.study import study
from service.api.body import Packing, read_body
from service.api.work import is_slow_to_read, run
from service.reporting.charts.draw import draw

routes = Blueprint("analyses", __name__)

_PLAIN = AnalysisQuery()
_MEDIA_TYPES = {"json": "application/json", "report": f"{REPORT_MEDIA_TYPE}; charset=utf-8", **CHART_FORMATS}
_OF_OBSERVATIONS, _OF_STUDIES = b'"linear_model"', b'"meta_analysis"'
_ONLY_TABLES_ARE_LARGE = (
    f"The body may have {MAX_BODY_BYTES // 2**20} MB at most, unless it holds the table of a `linear_model`. "
    "Send less at a time."
)


def _query() -> AnalysisQuery:
    """Other parameters are the client's own, such as cache breakers."""
    width = request.args.get("width", type=int) or request.args.get("width")
    return load(AnalysisQuery, {"format": request.args.get("format"), "width": width})


def answer(name: str) -> Response:
    query = _query() if request.query_string else _PLAIN
    if ENDPOINTS[name].takes_tables:
        body = read_body(MAX_BATCH_BYTES, Format.JSON.value, *TABLE_MEDIA_TYPES)
    else:
        body = read_body(MAX_BODY_BYTES, Format.JSON.value)
    if request.mimetype != Format.JSON.value:
        options = [pair for pair in request.args.items(multi=True) if pair[0] not in declarations(AnalysisQuery)]
        content = run(answer_file, name, body, Packing.of_request(), options, query.format, query.width, is_large=True)
    else:
        # Tables are read by a columnar library, which only children hold.
        has_table = _OF_OBSERVATIONS in body
        if len(body) > MAX_BODY_BYTES and not has_table:
            raise TooLargeError(_ONLY_TABLES_ARE_LARGE)
        is_large = has_table or is_slow_to_read(body) or query.format != "json" or _is_seldom_short(name, body)
        content = run(answer_analysis, name, body, query.format, query.width, is_large=is_large)
    return Response(content, content_type=_MEDIA_TYPES[query.format])


def _is_seldom_short(name: str, body: bytes) -> bool:
    """These weigh data many times over, so a try in the worker itself would mostly be wasted."""
    return name in ("design", "robustness") or (name == "posterior" and _OF_STUDIES in body)


def answer_analysis(name: str, body: bytes, answer_format: str, width: int) -> bytes:
    if len(body) <= MAX_BODY_BYTES:
        return _answer(name, parse_json(body), answer_format, width)
    from service.analyses.batch.bodies import refuse_too_many

    refuse_too_many(body)
    match document := parse_json(body):
        case {"data": {"type": "linear_model"}}:
            return _answer(name, document, answer_format, width)
    raise TooLargeError(_ONLY_TABLES_ARE_LARGE)


def answer_file(
    name: str, body: bytes, packing: Packing, options: Sequence[tuple[str, str]], answer_format: str, width: int
) -> bytes:
    from service.analyses.batch.bodies import OBSERVATION_LIMITS
    from service.analyses.table_file import request_with

    query = table_query(ENDPOINTS[name].request, options)
    query = query._replace(file=packing.with_encoding(query.file))
    limits = replace(OBSERVATION_LIMITS, cure="")
    document = request_with(io.BytesIO(body), packing.format, packing.is_gzipped, query, limits)
    return _answer(name, document, answer_format, width)


def _answer(name: str, document: Any, answer_format: str, width: int) -> bytes:
    asked = request_for(name, document)
    result = answer_to(name, asked)
    if answer_format == "report":
        return report_on(name, asked, result).encode()
    return dump_json(result) if answer_format == "json" else draw(result, answer_format, width)


@routes.post("/v1/study")
def study_of_data() -> Response:
    body = read_body(MAX_BODY_BYTES, Format.JSON.value)
    return Response(run(answer_study, body, is_large=is_slow_to_read(body)), content_type=Format.JSON.value)


def answer_study(body: bytes) -> bytes:
    return dump_json(study(load(StudyOfDataRequest, parse_json(body))))


for endpoint in ENDPOINTS.values():
    routes.add_url_rule(endpoint.path, endpoint.name, answer, methods=["POST"], defaults={"name": endpoint.name})
