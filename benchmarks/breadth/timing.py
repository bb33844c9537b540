"""Timing one line, beside its peer and beside a default request."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from random import Random
from statistics import median
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from benchmarks.breadth.kind import Json
from benchmarks.breadth.kinds.one_parameter import KINDS
from benchmarks.breadth.lines import Line, as_csv
from benchmarks.harness import BIN, Server, post
from service.doubts.review import DOUBTS

_DEFAULT = Line(KINDS[0], "default", "evidence", "request")
_MOST_REQUESTS_FOR_LOOKS = 150
_SECONDS_FOR_A_LINE = 0.06
_ROWS_FOR_A_PEER = 300

T = TypeVar("T")


class Timing(NamedTuple):
    line: Line
    seconds: float
    default_requests: float
    peer: str = ""
    times_as_fast: float = 0.0

    @property
    def target(self) -> tuple[str, float]:
        """In words, and the time as a share of what it allows. That is 0 where there is none."""
        line = self.line
        if line.target_ratio:
            return f"{line.target_ratio:g}×", line.target_ratio / self.times_as_fast
        if line.interface == "request" and line.kind.is_ordinary:
            most = _MOST_REQUESTS_FOR_LOOKS if line.analysis == "design with looks" else line.kind.most_requests
            return f"{most} requests", self.default_requests / most
        return "", 0.0


def _seconds(draw: Callable[[], T], action: Callable[[T], object]) -> float:
    """Each turn has its own input, so that no cache can help."""
    given = draw()
    start = time.perf_counter()
    action(given)
    return time.perf_counter() - start


def _medians(least: int, most: int, *turns: Callable[[], float]) -> list[float]:
    """They take turns, since a machine's speed drifts. The first decides when there have been enough."""
    rounds: list[list[float]] = []
    while len(rounds) < least or (len(rounds) < most and sum(first for first, *_ in rounds) < _SECONDS_FOR_A_LINE):
        rounds.append([turn() for turn in turns])
    return [median(each) for each in zip(*rounds, strict=True)]


class Timer(NamedTuple):
    server: Server
    random: Random
    seconds_in_r: Mapping[str, float]
    """By the line's name."""

    def time(self, line: Line) -> Timing:
        is_alike = line.prior in line.kind.pingouin
        peers = [partial(self._pingouin, line if is_alike else _DEFAULT)] if line.rows else []
        measure = {"request": self._request, "batch": self._batch, "command": self._command}[line.interface]
        seconds, *theirs = measure(line, *peers)
        timing = Timing(line, seconds, seconds / self._request(_DEFAULT)[0])
        if line.rows:
            peer = "pingouin" if is_alike else "pingouin's t"
            return timing._replace(peer=peer, times_as_fast=line.rows * theirs[0] / seconds)
        if line.name in self.seconds_in_r:
            return timing._replace(peer="BayesFactor", times_as_fast=self.seconds_in_r[line.name] / seconds)
        return timing

    def _request(self, line: Line, *peers: Callable[[], float]) -> list[float]:
        with closing(self.server.connect()) as connection:
            send = partial(post, connection, f"/v1/{line.endpoint}")
            return _medians(3 if line.kind.is_ordinary else 1, 11, self._turn(line, send), *peers)

    def _batch(self, line: Line, *peers: Callable[[], float]) -> list[float]:
        options = {"type": line.kind.type, "confirm": ",".join(DOUBTS)}
        query = urlencode(options | ({"test": json.dumps(line.test)} if line.test else {}))

        def send(body: bytes) -> None:
            with closing(self.server.connect()) as connection:
                connection.request("POST", f"/v1/batch?{query}", body, {"Content-Type": "text/csv"})
                response = connection.getresponse()
                answer = response.read()
            if response.getheader("X-Failed-Rows") != "0":
                raise RuntimeError(f"/v1/batch answered {response.status}, or failed some rows: {answer[:300]!r}")

        send(self._body(line._replace(rows=10)))  # loads the libraries
        return _medians(7 if line.target_ratio else 1, 9, self._turn(line, send), *peers)

    def _command(self, line: Line, *peers: Callable[[], float]) -> list[float]:
        arguments = ["batch", "--type", line.kind.type, "--test", json.dumps(line.test)] if line.rows else ["evaluate"]
        arguments += ["--confirm", ",".join(DOUBTS)] if line.rows else []

        def run(body: bytes) -> None:
            done = subprocess.run([BIN / "bayes-evidence", *arguments, "-"], input=body, capture_output=True)
            if done.returncode:
                raise RuntimeError(f"The command ended with status {done.returncode}: {done.stderr[:300]!r}")

        return _medians(1, 1, self._turn(line, run), *peers)

    def _turn(self, line: Line, action: Callable[[bytes], object]) -> Callable[[], float]:
        return partial(_seconds, partial(self._body, line), action)

    def _pingouin(self, line: Line) -> float:
        """Seconds for a row."""
        test = line.kind.pingouin[line.prior]
        test(*self._rows(line, 1))  # its first call loads what it needs
        loop = _seconds(partial(self._rows, line, _ROWS_FOR_A_PEER), lambda rows: list(map(test, rows)))
        return loop / _ROWS_FOR_A_PEER

    def _rows(self, line: Line, count: int) -> list[Json]:
        return [line.kind.draw(self.random, self.random.randint(20, 200)) for _ in range(count)]

    def _body(self, line: Line) -> bytes:
        return as_csv(self._rows(line, line.rows)) if line.rows else json.dumps(line.request(self.random)).encode()
