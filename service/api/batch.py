"""The batch route."""

import re
from collections.abc import Sequence

from flask import Blueprint, Response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.analyses.batch_query import table_options
from schemas.analyses.many_outcomes import ManyOutcomesRequest
from schemas.analyses.table_query import has_formula, table_query
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from service.api.body import ContentHeaders, read_body
from service.api.query import refuse_beside_json
from service.api.work import run

routes = Blueprint("batch", __name__)


@routes.post("/v1/batch")
def batch() -> Response:
    body = read_body(MAX_BATCH_BYTES, Format.JSON.value, *TABLE_MEDIA_TYPES)
    content, accept = ContentHeaders.of_request(), request.headers.get("Accept", "")
    query = list(request.args.items(multi=True))
    media_type, headers, answer = run(answer_batch, body, *content, accept, query)
    return Response(answer, headers=headers, content_type=media_type)


def answer_batch(
    body: bytes, content_type: str, content_encoding: str, accept: str, query: Sequence[tuple[str, str]]
) -> tuple[str, dict[str, str], bytes]:
    """The answer's content type, its other headers and its body. This needs no request, so any process can run it."""
    from service.analyses.batch import bodies  # only children import polars

    content = ContentHeaders(content_type, content_encoding)
    own_format, is_gzipped = content.format, content.is_gzipped
    wanted = _negotiate(accept, own_format)
    if own_format is Format.JSON:
        refuse_beside_json(key for key, _ in query)
        output = bodies.answer_json(body, is_gzipped, wanted)
    elif has_formula(query):
        model = table_query(ManyOutcomesRequest, query)
        model = model._replace(file=content.with_encoding(model.file))
        output = bodies.answer_observations(body, is_gzipped, own_format, model, wanted)
    else:
        output = bodies.answer_file(body, is_gzipped, own_format, content.with_encoding(table_options(query)), wanted)
    label = f"{wanted.value}; charset={_charset(output.encoding)}" if wanted.is_delimited else wanted.value
    headers = {"X-Failed-Rows": str(output.totals.failed), "Vary": "Accept"}
    if output.totals.confirmed:
        headers["X-Confirmed"] = ", ".join(sorted(output.totals.confirmed))
    return label, headers, output.data


def _negotiate(accept: str, own_format: Format) -> Format:
    # Werkzeug matches a type that has parameters, such as a charset, only to one that has the same.
    bare = MIMEAccept([(value.partition(";")[0], quality) for value, quality in parse_accept_header(accept)])
    return Format(bare.best_match([each.value for each in (own_format, *Format)], default=own_format.value))


def _charset(encoding: str) -> str:
    """The IANA name of one of Python's codecs."""
    name = re.sub(r"^cp(?=125\d$)", "windows-", encoding.removesuffix("-sig").removesuffix("_2004"))
    return re.sub(r"-(?=[lb]e$)", "", name).replace("iso8859", "iso-8859")
