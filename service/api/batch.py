"""The batch route."""

import re
from collections.abc import Sequence

from flask import Blueprint, Response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.analyses.batch_query import option_value, table_options
from schemas.analyses.endpoints import CHART_FORMATS
from schemas.analyses.matrix import NO_CHART, ChartQuery
from schemas.analyses.observation_query import observation_options
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import TABLE_MEDIA_TYPES, Format
from schemas.wire.loading import load
from schemas.wire.record import declarations
from service.api.body import ContentHeaders, read_body, text_if_searched
from service.api.query import refuse_beside_json
from service.api.work import run

routes = Blueprint("batch", __name__)


@routes.post("/v1/batch")
def batch() -> Response:
    body = read_body(MAX_BATCH_BYTES, Format.JSON.value, *TABLE_MEDIA_TYPES, *text_if_searched())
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
    chart = _chart_in(query)
    query = [pair for pair in query if not chart or pair[0] not in declarations(ChartQuery)]
    wanted = _negotiate(accept, Format.JSON if content.is_plain_text else own_format.answered_as)
    if own_format is Format.JSON:
        refuse_beside_json(key for key, _ in query)
        output = bodies.answer_json(body, is_gzipped, chart or wanted)
    elif options := observation_options(query):
        output = bodies.answer_observations(
            body, is_gzipped, own_format, content.with_encoding(options), chart or wanted
        )
    elif chart:
        raise InvalidRequestError(NO_CHART)
    else:
        output = bodies.answer_file(body, is_gzipped, own_format, content.with_encoding(table_options(query)), wanted)
    if chart:
        label = CHART_FORMATS[str(chart.format)]
    else:
        label = f"{wanted.value}; charset={_charset(output.encoding)}" if wanted.is_delimited else wanted.value
    headers = {"X-Failed-Rows": str(output.totals.failed), "Vary": "Accept"}
    if output.totals.confirmed:
        headers["X-Confirmed"] = ", ".join(sorted(output.totals.confirmed))
    return label, headers, output.data


def _chart_in(query: Sequence[tuple[str, str]]) -> ChartQuery | None:
    stated = {key: option_value(key, text) for key, text in query if key in declarations(ChartQuery)}
    return load(ChartQuery, stated) if "format" in stated else None


def _negotiate(accept: str, own_format: Format) -> Format:
    # Werkzeug matches a type that has parameters, such as a charset, only to one that has the same.
    bare = MIMEAccept([(value.partition(";")[0], quality) for value, quality in parse_accept_header(accept)])
    return Format(bare.best_match([each.answered_as.value for each in (own_format, *Format)], default=own_format.value))


def _charset(encoding: str) -> str:
    """The IANA name of one of Python's codecs."""
    name = re.sub(r"^cp(?=125\d$)", "windows-", encoding.removesuffix("-sig").removesuffix("_2004"))
    return re.sub(r"-(?=[lb]e$)", "", name).replace("iso8859", "iso-8859")
