"""Who computes when, within one worker."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from service.work import metered

_LIGHT_SECONDS = 0.01
# NumPy drops the interpreter lock at almost every call, and threads that trade it spend more time trading than
# computing. So light requests take turns, and each runs to its end.
_turn = threading.Lock()


@contextmanager
def admitted() -> Iterator[None]:
    has_turn = _turn.acquire()

    def on_charge(seconds: float) -> None:
        nonlocal has_turn
        if has_turn and seconds > _LIGHT_SECONDS:
            has_turn = False
            _turn.release()

    try:
        with metered(on_charge):
            yield
    finally:
        if has_turn:
            _turn.release()
