"""A request's body, and what its headers say of it."""

import io
from typing import NamedTuple, Self, TypeVar

import gevent
from flask import Response, after_this_request, current_app, request
from gunicorn.http.errors import ParseException
from werkzeug.exceptions import BadRequest, ClientDisconnected, RequestEntityTooLarge, UnsupportedMediaType
from werkzeug.http import parse_options_header

from schemas.analyses.batch import TEXT_MEDIA_TYPE, FileOptions
from schemas.wire.formats import Format
from service.api.connections import CHUNK_BYTES
from service.processes import BusyError

F = TypeVar("F", bound=FileOptions)

_GZIP = ("gzip", "x-gzip")
_UNCOMPRESSED = ("", "identity")
_SMALL_BYTES = 2**18
"""So much of each body is free of the limit on memory, so that small requests are never refused for it."""


class ContentHeaders(NamedTuple):
    """The headers that say how to read a table."""

    content_type: str
    content_encoding: str

    @classmethod
    def of_request(cls) -> Self:
        encoding = request.headers.get("Content-Encoding", "")
        if encoding.strip().lower() not in _GZIP + _UNCOMPRESSED:
            raise UnsupportedMediaType("Send the body as it is, or with `Content-Encoding: gzip`.")
        return cls(request.headers.get("Content-Type", ""), encoding)

    @property
    def is_plain_text(self) -> bool:
        return parse_options_header(self.content_type)[0].lower() == TEXT_MEDIA_TYPE

    @property
    def format(self) -> Format:
        """Plain text is decoded as CSV is."""
        return Format.CSV if self.is_plain_text else Format(parse_options_header(self.content_type)[0].lower())

    @property
    def is_gzipped(self) -> bool:
        return self.content_encoding.strip().lower() in _GZIP

    def with_encoding(self, options: F) -> F:
        charset = parse_options_header(self.content_type)[1].get("charset", "utf-8")
        # Clients declare UTF-8 out of habit, whatever the file holds.
        if self.format.is_delimited and options.encoding is None and charset.lower() not in ("utf-8", "utf8"):
            return options.replace(encoding=charset)
        return options


class BodyReader:
    """Reads one worker's bodies, each within `seconds`, and holds at most `free_bytes` of them at once."""

    def __init__(self, seconds: int, free_bytes: int) -> None:
        self._seconds, self._free_bytes = seconds, free_bytes

    def read(self, limit: int) -> bytes:
        """Stops once the body is past `limit`."""
        body, reserved = io.BytesIO(), 0

        @after_this_request
        def release(response: Response) -> Response:
            self._free_bytes += reserved
            return response

        try:
            with gevent.Timeout(self._seconds, TimeoutError):
                while chunk := request.stream.read(CHUNK_BYTES):
                    body.write(chunk)
                    if body.tell() > limit:
                        return body.getvalue()
                    if body.tell() > _SMALL_BYTES:
                        if len(chunk) > self._free_bytes:
                            raise BusyError
                        self._free_bytes -= len(chunk)
                        reserved += len(chunk)
                        gevent.sleep(0)
            if body.tell() >= (request.content_length or 0):
                return body.getvalue()
        except (OSError, ParseException, ClientDisconnected):  # a timeout, a reset or a malformed chunk
            pass
        raise BadRequest(
            f"The body broke off, stalled or took over {self._seconds} s. Send it again, to its `Content-Length`."
        )


def text_if_searched() -> tuple[str, ...]:
    """The media types that a batch's query adds: plain text, where results are to be found in it."""
    return (TEXT_MEDIA_TYPE,) if request.args.get("find", "false") != "false" else ()


def read_body(limit: int, *media_types: str) -> bytes:
    if request.mimetype not in media_types:
        raise UnsupportedMediaType(f"Send the header `Content-Type: {'` or `'.join(media_types)}`.")
    reader: BodyReader = current_app.config["BODY_READER"]
    if (request.content_length or 0) <= limit and len(body := reader.read(limit)) <= limit:
        return body
    raise RequestEntityTooLarge(f"The body may have {limit // 2**20} MB at most. Send less at a time.")
