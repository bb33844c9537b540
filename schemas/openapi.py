"""The OpenAPI document, made from the records. `python -m schemas.openapi` prints it."""

import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache

import yaml

from schemas import VERSION
from schemas.analyses.batch import TEXT_MEDIA_TYPE, BatchAnswer, BatchRequest
from schemas.analyses.batch_query import TABLE_OPTIONS, TEST_OPTIONS
from schemas.analyses.endpoints import CHART_FORMATS, ENDPOINTS, REPORT_MEDIA_TYPE, AnalysisQuery, Endpoint
from schemas.analyses.many_outcomes import ManyOutcomesAnswer, ManyOutcomesRequest
from schemas.analyses.many_tests import ManyTestsAnswer, ManyTestsRequest, TableSettings
from schemas.analyses.matrix import ChartQuery, MatrixAnswer, MatrixRequest
from schemas.analyses.planning import StudyOfData, StudyOfDataRequest
from schemas.analyses.previews import BatchPreview, ShownTable, ShowOptions
from schemas.analyses.table_query import lists_names, query_fields
from schemas.data.columns import BATCH_TYPES
from schemas.data.reducible import TABLE_FORMS
from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.codec import dump_json, parse_json
from schemas.wire.components import Components
from schemas.wire.fields import Choice, Flag, Json, Number, NumberOrWord, Text
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from schemas.wire.problem import MEDIA_TYPE, PROBLEM_KINDS, Problem
from schemas.wire.record import Declaration, Record, declarations, wire

_DESCRIPTION = (
    "Send a data summary and rival hypotheses. Get marginal likelihoods, Bayes factors and posterior odds, "
    "computed without sampling. Logs are natural. In a request, `null` stands for an absent field."
)
_KEY_IF_SET: list[Json] = [{}, {"key": []}]


class Health(Record):
    """The service is up."""

    status: str = wire(Text(), "Always `ok`.")
    version: str = wire(Text(), "The version of the service.")


class VegaLiteChart(Record):
    """With `format=vega-lite`, a chart with its data inside."""

    schema: str = wire(Text(), "The version of Vega-Lite.", key="$schema")


def _named(examples: Mapping[str, Json]) -> Json:
    return {re.sub(r"\W+", "_", title.lower()): {"summary": title, "value": value} for title, value in examples.items()}


def _problems(statuses: Iterable[int], components: Components) -> Json:
    content = {MEDIA_TYPE: {"schema": components.refer(Problem)}}
    wait = {"headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}}
    return {
        str(status): {"description": f"{PROBLEM_KINDS[status].title}.", "content": content}
        | (wait if status == 503 else {})
        for status in statuses
    }


def _answer(kind: type[Record], components: Components) -> Json:
    return {
        "description": inspect.getdoc(kind),
        "content": {"application/json": {"schema": components.refer(kind)}},
    }


def _post(name: str, summary: str, content: Json, answer: type[Record], components: Components) -> Json:
    return {
        "operationId": name,
        "summary": summary,
        "security": _KEY_IF_SET,
        "requestBody": {"required": True, "content": content},
        "responses": {
            "200": _answer(answer, components),
            **_problems((400, 401, 413, 415, 422, 503), components),
            "414": {"description": "The URL is over 8 kB. The web server sends this, so it is not JSON."},
        },
    }


def _operation(name: str, summary: str, request: type[Record], answer: type[Record], components: Components) -> Json:
    body = {"schema": components.request(request), "examples": _named(request.examples)}
    return _post(name, summary, {"application/json": body}, answer, components)


def _json_text(schema: Json) -> Json:
    """A query parameter that holds JSON. With OpenAPI's `content` keyword, Swagger UI would fill in a dummy value."""
    return {"type": "string", "contentMediaType": "application/json", "contentSchema": schema}


def _in_query(declared: Mapping[str, Declaration], components: Components, note: str = "") -> list[Json]:
    return [
        {"name": name, "in": "query", "description": note + description}
        | (
            {"schema": field.json_schema(components.refer)}
            if isinstance(field, Number | NumberOrWord | Choice | Text | Flag)
            else {"schema": {"type": "array", "items": {"type": "string"}}}
            if lists_names(field)
            else {"schema": _json_text(field.json_schema(components.refer))}
        )
        for name, (field, description, _) in declared.items()
    ]


def _files() -> Json:
    return {
        media_type: {"schema": {"type": "string"} | ({} if Format(media_type).is_delimited else {"format": "binary"})}
        for media_type in TABLE_MEDIA_TYPES
    }


def _analysis(endpoint: Endpoint, components: Components) -> Json:
    operation = _operation(endpoint.name, endpoint.summary, endpoint.request, endpoint.answer, components)
    operation["parameters"] = _in_query(declarations(AnalysisQuery), components)
    if endpoint.takes_tables:
        operation["description"] = (
            "Send JSON, or a table file with the other fields in the query. A file has a batch's formats and limits, "
            "and holds the observations that a `formula` names, or the studies of a `meta_analysis`."
        )
        operation["parameters"] += _in_query(query_fields(endpoint.request), components, "For a table file. ")
        operation["requestBody"]["content"] |= _files()
    content = operation["responses"]["200"]["content"]
    content["application/json"]["schema"] = {
        "anyOf": [components.refer(each) for each in (endpoint.answer, *endpoint.other_answers, VegaLiteChart)]
    }
    content |= {media_type: {} for media_type in CHART_FORMATS.values() if media_type not in content}
    content[REPORT_MEDIA_TYPE] = {"schema": {"type": "string"}}
    return operation


def _batch(components: Components) -> Json:
    operation = _operation("batch", "One comparison for each row of a table", BatchRequest, BatchAnswer, components)
    operation["description"] = (
        "Send JSON rows, or a file with its options in the query: CSV, TSV, .xlsx, .sav, .dta, Parquet or Arrow, with "
        "`Content-Encoding: gzip` if it is gzipped. The answer has the same format, unless `Accept` asks for another. "
        "In the query, `column.FIELD=NAME` names a field's column, and `set.FIELD=VALUE` gives a field to every row. "
        "With a `formula`, the table holds observations, and the answer has a row for each outcome, group and term. "
        "With `outcomes` and no formula, `correlation` and `kendall` have a row for each pair of columns."
    )
    options = query_fields(ManyOutcomesRequest, [LinearModelData]) | TABLE_OPTIONS | TEST_OPTIONS
    options = {**declarations(TableSettings), **options, **declarations(ChartQuery)}
    options["type"] = options["type"]._replace(field=Choice(*(BATCH_TYPES | dict(TABLE_FORMS)), "linear_model"))
    operation["parameters"] = _in_query(options, components, "For a table. ")
    bodies, answers = operation["requestBody"]["content"], operation["responses"]["200"]["content"]
    bodies |= _files() | {TEXT_MEDIA_TYPE: {"schema": {"type": "string", "description": "With `find=true`."}}}
    answers |= {name: each for name, each in _files().items() if Format(name).answered_as.value == name}
    answers |= {media_type: {} for media_type in CHART_FORMATS.values() if media_type not in answers}
    request, answer = bodies[Format.JSON.value], answers[Format.JSON.value]
    request["schema"] = {
        "anyOf": [request["schema"], *map(components.request, (ManyOutcomesRequest, ManyTestsRequest, MatrixRequest))]
    }
    request["examples"] |= _named(ManyOutcomesRequest.examples | ManyTestsRequest.examples | MatrixRequest.examples)
    answer["schema"] = {
        "anyOf": [
            answer["schema"],
            *map(components.refer, (ManyOutcomesAnswer, ManyTestsAnswer, MatrixAnswer, VegaLiteChart)),
        ]
    }
    for each, separator in ((Format.CSV, ","), (Format.TSV, "\t")):
        example = "study,t,n1,n2\na,2.1,20,\nb,0.4,35,35\n".replace(",", separator)
        bodies[each.value] = bodies[each.value] | {"example": example}
    failed = {"description": "The number of rows with a `problem`.", "schema": {"type": "integer"}}
    confirmed = {"description": "The doubts that arose, and that `confirm` listed.", "schema": {"type": "string"}}
    operation["responses"]["200"]["headers"] = {"X-Failed-Rows": failed, "X-Confirmed": confirmed}
    return operation


def _previews(components: Components) -> Json:
    def operation(name: str, summary: str, options: Mapping[str, Declaration], answer: type[Record]) -> Json:
        parameters = _in_query(options, components)
        return _post(name, summary, _files(), answer, components) | {"parameters": parameters}

    batch = operation("batchPreview", "A batch's file in brief", TABLE_OPTIONS | TEST_OPTIONS, BatchPreview)
    batch["requestBody"]["content"][Format.JSON.value] = {"schema": components.request(MatrixRequest)}
    table = operation("table", "A table as the service reads it", declarations(ShowOptions), ShownTable)
    return {"/v1/batch/preview": {"post": batch}, "/v1/table": {"post": table}}


def _monitoring(components: Components) -> Json:
    health = {"200": _answer(Health, components)}
    text = {"description": "Prometheus's text format.", "content": {"text/plain": {"schema": {"type": "string"}}}}
    metrics = {"security": _KEY_IF_SET, "responses": {"200": text} | _problems([401], components)}
    return {
        "/health": {"get": {"operationId": "health", "summary": "Is the service up?", "responses": health}},
        "/metrics": {"get": {"operationId": "metrics", "summary": "Counts and times of requests", **metrics}},
    }


@cache
def openapi_json() -> bytes:
    components = Components()
    paths: Json = {each.path: {"post": _analysis(each, components)} for each in ENDPOINTS.values()}
    study = _operation("study", "Which study gave these data?", StudyOfDataRequest, StudyOfData, components)
    paths["/v1/study"] = {"post": study}
    paths |= {"/v1/batch": {"post": _batch(components)}} | _previews(components) | _monitoring(components)
    license_ = {"name": "MIT", "identifier": "MIT"}
    key = {"type": "http", "scheme": "bearer", "description": "Needed only where the operator has set keys."}
    return dump_json(
        {
            "openapi": "3.1.0",
            "info": {"title": "bayes-evidence", "version": VERSION, "description": _DESCRIPTION, "license": license_},
            "paths": paths,
            "components": {"securitySchemes": {"key": key}, "schemas": dict(sorted(components.schemas.items()))},
        }
    )


@cache
def openapi_yaml() -> str:
    document = yaml.safe_dump(parse_json(openapi_json()), sort_keys=False, allow_unicode=True, width=110)
    return f"# Generated from schemas/ by `make openapi`.\n{document}"


if __name__ == "__main__":
    sys.stdout.buffer.write(openapi_yaml().encode())
