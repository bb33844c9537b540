"""Parsing and serialising JSON."""

import codecs
import json
from collections import Counter
from typing import Any

import numpy as np
import orjson

from schemas.wire.faults import quoted
from schemas.wire.record import Record

MAX_BODY_BYTES = 2 * 2**20


class UnreadableError(Exception):
    """The bytes cannot be parsed in their declared format."""


class TooLargeError(Exception):
    """The input exceeds a size limit."""


def parse_json(body: bytes) -> Any:
    document = parse_without_checking_keys(body)
    check_keys(body)
    return document


def parse_without_checking_keys(body: bytes) -> Any:
    try:
        return orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise UnreadableError(
            f"This is not JSON: {error}. Send UTF-8 JSON, with double quotes and without NaN or Infinity."
        ) from None


def check_keys(body: bytes) -> None:
    """Refuse a repeated key. orjson keeps the last, so `n1` mistyped for `n2` would make a one-sample test."""
    try:
        _KEY_CHECKER.decode(body.removeprefix(codecs.BOM_UTF8).decode())
    except RecursionError:
        raise UnreadableError("This JSON is nested too deeply. Send it with fewer levels.") from None


def _check_object(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise UnreadableError(f"The key {quoted(key)} is repeated in one object. Give it once, or mend its name.")


_KEY_CHECKER = json.JSONDecoder(object_pairs_hook=_check_object)


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.to_json()
    if isinstance(value, np.ndarray):  # orjson itself handles only contiguous arrays
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def dump_json(value: Any, *, indent: bool = False) -> bytes:
    """Numbers keep full precision, and infinities and NaN become null."""
    options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(value, default=_plain, option=options | (orjson.OPT_INDENT_2 if indent else 0))
