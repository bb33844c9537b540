"""A route for each analysis."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, request

from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.analyses.endpoints import CHART_FORMATS, ENDPOINTS, REPORT_MEDIA_TYPE, AnalysisQuery
from schemas.analyses.planning import StudyOfDataRequest
from schemas.analyses.request import Request
from schemas.analyses.table_query import TABLE_KINDS, table_query, takes_formula
from schemas.data.reducible import table_form_of, tables_in
from schemas.wire.codec import (
    MAX_BODY_BYTES,
    TooLargeError,
    UnreadableError,
    check_keys,
    dump_json,
    parse_json,
    parse_without_checking_keys,
)
from schemas.wire.cures import cures_for, query_cures_for
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from schemas.wire.loading import load
from schemas.wire.record import declarations
from service.analyses.reduced import load_with_tables
from service.analyses.report import report_on
from service.analyses.run import answer_to, request_for
from service.analyses.study import study
from service.api.body import ContentHeaders, read_body
from service.api.query import names_a_field, refuse_beside_json
from service.api.work import run
from service.reporting.charts.draw import draw

routes = Blueprint("analyses", __name__)

_DEFAULT_QUERY = AnalysisQuery()
_MEDIA_TYPES = {"json": "application/json", "report": f"{REPORT_MEDIA_TYPE}; charset=utf-8", **CHART_FORMATS}
_SLOW_ANALYSES = ("design", "robustness")
"""These compute many Bayes factors, so a try in the worker would usually be wasted."""
_MAX_BYTES_IN_WORKER = 2**12
"""The budget of evaluations does not count parsing and validation, so their time is bounded by the body's size."""
_ONLY_TABLES_ARE_LARGE = (
    f"The body may have {MAX_BODY_BYTES // 2**20} MB at most, unless it holds a `table` with a `formula`. "
    "Send less at a time."
)


def _query() -> AnalysisQuery:
    """Parameters that name no field are the client's own, such as cache breakers."""
    width = request.args.get("width", type=int) or request.args.get("width")
    return load(
        AnalysisQuery, {"format": request.args.get("format"), "width": width, "chart": request.args.get("chart")}
    )


def answer(name: str) -> Response:
    query = _query() if request.query_string else _DEFAULT_QUERY
    if ENDPOINTS[name].takes_tables:
        body = read_body(MAX_BATCH_BYTES, Format.JSON.value, *TABLE_MEDIA_TYPES)
    else:
        body = read_body(MAX_BODY_BYTES, Format.JSON.value)
    if request.mimetype != Format.JSON.value:
        options = [pair for pair in request.args.items(multi=True) if pair[0] not in declarations(AnalysisQuery)]
        content = run(answer_file, name, body, ContentHeaders.of_request(), options, query)
    else:
        refuse_beside_json(filter(names_a_field, request.args))
        in_child = name in _SLOW_ANALYSES or query.format != "json" or _needs_child(body)
        content = run(answer_analysis, name, body, query, in_child=in_child)
    return Response(content, content_type=_MEDIA_TYPES[query.format])


def _needs_child(body: bytes) -> bool:
    """True of a large body, left unparsed, and of one with a table: only children import polars."""
    if len(body) > _MAX_BYTES_IN_WORKER:
        return True
    document = parse_without_checking_keys(body)
    match document:
        case {"data": {"type": str(tag)}} | {"data": [{"type": str(tag)}, *_]} if tag in TABLE_KINDS:
            return True
    return any(tables_in(document))


def answer_analysis(name: str, body: bytes, query: AnalysisQuery) -> bytes:
    document = parse_json(body) if len(body) <= MAX_BODY_BYTES else _parse_large(body)
    with cures_for(document):
        return _answer(name, request_for(name, document), query)


def _parse_large(body: bytes) -> Any:
    from service.analyses.batch.bodies import refuse_too_many

    refuse_too_many(body)
    try:
        document = parse_without_checking_keys(body)
    except UnreadableError as error:
        raise TooLargeError(f"{_ONLY_TABLES_ARE_LARGE} {error}") from None
    match document:
        case {"data": {"type": tag}} if takes_formula(tag) or table_form_of(document["data"]):
            check_keys(body)
            return document
    raise TooLargeError(_ONLY_TABLES_ARE_LARGE)


def answer_file(
    name: str, body: bytes, headers: ContentHeaders, options: Sequence[tuple[str, str]], query: AnalysisQuery
) -> bytes:
    from service.analyses.batch.bodies import OBSERVATION_LIMITS
    from service.analyses.table_file import request_with
    from service.frames.files import TableFile

    of_table = table_query(ENDPOINTS[name].request, options)
    limits = replace(OBSERVATION_LIMITS, cure="")
    file = TableFile(io.BytesIO(body), headers.format, headers.is_gzipped, headers.with_encoding(of_table.file), limits)
    with query_cures_for(of_table.request | {"data": of_table.data}):
        return _answer(name, request_with(name, file, of_table), query)


def _answer(name: str, asked: Request, query: AnalysisQuery) -> bytes:
    result = answer_to(name, asked)
    if query.format == "report":
        return report_on(name, asked, result).encode()
    return dump_json(result) if query.format == "json" else draw(result, query.format, query.width, query.chart)


@routes.post("/v1/study")
def study_of_data() -> Response:
    body = read_body(MAX_BODY_BYTES, Format.JSON.value)
    refuse_beside_json(filter(names_a_field, request.args))
    return Response(run(answer_study, body, in_child=_needs_child(body)), content_type=Format.JSON.value)


def answer_study(body: bytes) -> bytes:
    document = parse_json(body)
    with cures_for(document):
        return dump_json(study(load_with_tables(StudyOfDataRequest, document)))


for endpoint in ENDPOINTS.values():
    routes.add_url_rule(endpoint.path, endpoint.name, answer, methods=["POST"], defaults={"name": endpoint.name})
