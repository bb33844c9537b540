"""The routes that show a table to a person: as it is read, and a batch's results in brief."""

from collections.abc import Callable, Sequence

from flask import Blueprint, Response, request

from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.analyses.batch_query import table_options
from schemas.analyses.previews import show_options
from schemas.wire.codec import dump_json
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from service.api.body import ContentHeaders, read_body, text_if_searched
from service.api.query import refuse_beside_json
from service.api.work import run

routes = Blueprint("previews", __name__)
Query = Sequence[tuple[str, str]]


@routes.post("/v1/table")
def table() -> Response:
    return _respond(answer_table)


@routes.post("/v1/batch/preview")
def batch_preview() -> Response:
    return _respond(answer_preview, Format.JSON.value, *text_if_searched())


def _respond(answer: Callable[[bytes, ContentHeaders, Query], bytes], *media_types: str) -> Response:
    body = read_body(MAX_BATCH_BYTES, *TABLE_MEDIA_TYPES, *media_types)
    data = run(answer, body, ContentHeaders.of_request(), list(request.args.items(multi=True)))
    return Response(data, content_type=Format.JSON.value)


def answer_table(body: bytes, headers: ContentHeaders, query: Query) -> bytes:
    from service.analyses.shown_table import shown_table  # only children import polars

    return dump_json(shown_table(body, headers.is_gzipped, headers.format, headers.with_encoding(show_options(query))))


def answer_preview(body: bytes, headers: ContentHeaders, query: Query) -> bytes:
    from service.analyses.batch.preview import matrix_preview, preview

    if headers.format is Format.JSON:
        refuse_beside_json(key for key, _ in query)
        return dump_json(matrix_preview(body, headers.is_gzipped))
    return dump_json(preview(body, headers.is_gzipped, headers.format, headers.with_encoding(table_options(query))))
