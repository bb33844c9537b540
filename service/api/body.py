"""Reading a request's body within a limit."""

from flask import request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType


def read_body(limit: int, *media_types: str) -> bytes:
    if request.mimetype not in media_types:
        raise UnsupportedMediaType(f"Send the header `Content-Type: {'` or `'.join(media_types)}`.")
    declared = request.content_length
    if declared is None or declared <= limit:
        # Werkzeug cuts a chunked body at its limit in silence, so it may read one byte more than we take.
        request.max_content_length = limit + 1
        body = request.get_data(cache=False)
        if declared is not None and len(body) < declared:
            raise BadRequest("The body ended before its `Content-Length`. Send it again.")
        if len(body) <= limit:
            return body
    raise RequestEntityTooLarge(f"The body may have {limit // 2**20} MB at most. Send less at a time.")
