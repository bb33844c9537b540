"""A process that runs one function at a time for its parent, and can be killed at any moment.

It is a fresh interpreter: polars and vl-convert hang after a fork, and `multiprocessing` would add a tracker process.
"""

import ctypes
import gc
import logging.config
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from werkzeug.exceptions import HTTPException

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import InvalidRequestError
from service.api.logs import LOGGING, ChildError, stack_of
from service.numerics.budget import OverBudgetError, limited_to

_REFUSALS = (InvalidRequestError, UnreadableError, TooLargeError, OverBudgetError, HTTPException)
_PRELOADED = ("service.api.analyses", "service.analyses.evidence", "service.analyses.batch.bodies")
_TRANSFER_SECONDS = 30
_REST_SECONDS = 1
_READY = b"!"


class CrashError(Exception):
    """The child ended, or stopped listening, before it had answered."""


class Child:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(_TRANSFER_SECONDS)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                process_group=0,  # a terminal's signals are for the server, which decides when work ends
            )
        self._is_ready = False

    def begin(self, evaluations: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Waits for a new child to start, so that its start is not charged to the work."""
        try:
            self._is_ready = self._is_ready or self._socket.recv(1) == _READY
            _send(self._socket, (evaluations, function, arguments))
        except OSError:
            raise CrashError from None

    def finishes_within(self, seconds: float) -> bool:
        return _is_readable_within(self._socket, seconds)

    def outcome(self) -> tuple[Any, Exception | None]:
        try:
            result, error = _receive(self._socket)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise CrashError from None
        return result, error

    def resident_bytes(self) -> int:
        """Zero on a system that does not say."""
        with suppress(OSError):
            return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return 0

    def kill(self) -> None:
        with self.process, self._socket:
            self.process.kill()


def _is_readable_within(connection: socket.socket, seconds: float) -> bool:
    events = select.poll()
    events.register(connection, select.POLLIN)
    return bool(events.poll(1000 * seconds))


def _send(connection: socket.socket, message: object) -> None:
    """Pickling to a stream does not copy a large body, which would hold the interpreter lock meanwhile."""
    with connection.makefile("wb") as stream:
        pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)


def _receive(connection: socket.socket) -> Any:
    with connection.makefile("rb") as stream:
        return pickle.load(stream)


def _outcome(evaluations: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    try:
        with limited_to(evaluations):
            return function(*arguments), None
    except _REFUSALS as refusal:
        return None, refusal
    except Exception as error:
        return None, ChildError(type(error).__name__, stack_of(error))


def _end_with_parent() -> None:
    """Nothing is written to standard input. It closes when the parent ends, however that happens."""
    os.read(0, 1)
    os._exit(0)


def _release_memory() -> None:
    """GNU's C library keeps much of what is freed, and a child that stays large is replaced, which takes a while."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _serve(connection: socket.socket) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.config.dictConfig(LOGGING)
    logging.captureWarnings(True)
    for name in _PRELOADED:
        import_module(name)
    gc.freeze()
    with suppress(EOFError, OSError, pickle.UnpicklingError):  # the parent has gone
        connection.sendall(_READY)
        while True:
            if not _is_readable_within(connection, _REST_SECONDS):
                _release_memory()
            _send(connection, _outcome(*_receive(connection)))


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
