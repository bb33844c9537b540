"""Logs: one JSON object a line, with nothing that a user sent."""

import atexit
import logging.config
import os
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson
from flask import has_request_context, request

REQUEST_ID = "bayes_evidence.request_id"


class ChildError(Exception):
    """An exception in a child process. Its arguments are all that may be logged of it: its type's name and stack."""


def stack_of(error: BaseException) -> list[str]:
    return [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(error.__traceback__)]


def _line(level: str, message: str, fields: dict[str, Any]) -> bytes:
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    return orjson.dumps(entry, option=orjson.OPT_UTC_Z)


def log_request(fields: dict[str, Any]) -> None:
    """A single write keeps workers' lines from interleaving, and is much cheaper than the `logging` module."""
    with suppress(OSError):  # a full disk is no reason to fail the request
        os.write(2, _line("info", "request", fields) + b"\n")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {"process": record.process}
        if has_request_context():
            fields["request_id"] = request.environ.get(REQUEST_ID)
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text, and the message that comes with it, may quote the request.
            name, stack = error.args if isinstance(error, ChildError) else (type(error).__name__, stack_of(error))
            message, fields = "exception", fields | {"exception": name, "stack": stack}
        elif record.getMessage().startswith("Invalid request from"):  # gunicorn adds the address and the request's text
            message = "Malformed request"
        else:
            message = record.getMessage()
        return _line(record.levelname.lower(), message, fields).decode()


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("gunicorn.error").handlers = [handler]
    logging.captureWarnings(True)
    # A handler that logging still tracks at interpreter exit takes a lock, which prints a traceback under gevent.
    atexit.register(logging.config.dictConfig, {"version": 1})
