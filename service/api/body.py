"""A request's body, and what its headers say of it."""

from typing import NamedTuple, Self, TypeVar

from flask import request
from werkzeug.exceptions import RequestEntityTooLarge, UnsupportedMediaType
from werkzeug.http import parse_options_header

from schemas.analyses.batch import FileOptions
from schemas.wire.formats import Format
from service.api.exchange import exchange_of

F = TypeVar("F", bound=FileOptions)

_GZIP = ("gzip", "x-gzip")
_NOT_PACKED = ("", "identity")


class Packing(NamedTuple):
    """What a request's headers say of a table."""

    content_type: str
    content_encoding: str

    @classmethod
    def of_request(cls) -> Self:
        packing = request.headers.get("Content-Encoding", "")
        if packing.strip().lower() not in _GZIP + _NOT_PACKED:
            raise UnsupportedMediaType("Send the body as it is, or with `Content-Encoding: gzip`.")
        return cls(request.headers.get("Content-Type", ""), packing)

    @property
    def format(self) -> Format:
        return Format(parse_options_header(self.content_type)[0].lower())

    @property
    def is_gzipped(self) -> bool:
        return self.content_encoding.strip().lower() in _GZIP

    def with_encoding(self, options: F) -> F:
        charset = parse_options_header(self.content_type)[1].get("charset", "utf-8")
        # Clients declare UTF-8 out of habit, whatever the file holds.
        if self.format.is_delimited and options.encoding is None and charset.lower() not in ("utf-8", "utf8"):
            return options.replace(encoding=charset)
        return options


def read_body(limit: int, *media_types: str) -> bytes:
    if request.mimetype not in media_types:
        raise UnsupportedMediaType(f"Send the header `Content-Type: {'` or `'.join(media_types)}`.")
    if (request.content_length or 0) <= limit:
        exchange = exchange_of(request.environ)
        if len(body := exchange.body(limit) if exchange else request.get_data()) <= limit:
            return body
    raise RequestEntityTooLarge(f"The body may have {limit // 2**20} MB at most. Send less at a time.")
