"""JSON bytes in and out."""

import codecs
from typing import Any

import numpy as np
import orjson

from schemas.record import Record

MAX_BODY_BYTES = 2 * 2**20


class UnreadableError(Exception):
    """The bytes are not in the format that they should be in."""


class TooLargeError(Exception):
    """The input is past a limit on its size."""


def parse_json(body: bytes) -> Any:
    try:
        return orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise UnreadableError(
            f"This is not JSON: {error}. Send UTF-8 JSON, with double quotes and without NaN or Infinity."
        ) from None


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.to_json()
    if isinstance(value, np.ndarray):  # one that is not contiguous
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def dump_json(value: Any, *, indent: bool = False) -> bytes:
    """Numbers keep full precision, and infinities and NaN become null."""
    options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(value, default=_plain, option=options | (orjson.OPT_INDENT_2 if indent else 0))
