"""Timing one line, beside its peer and beside a default request."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from http.client import HTTPConnection
from random import Random
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.breadth.kind import Json
from benchmarks.breadth.kinds.one_parameter import KINDS
from benchmarks.breadth.lines import Line, as_csv, as_workbook
from benchmarks.breadth.targets import PEER, REQUESTS, SECONDS, Target, target_of
from benchmarks.harness import BIN, Server, median_seconds, post
from service.doubts.review import DOUBTS

_DEFAULT = Line(KINDS[0], "default", "evidence", "request")
_ROWS_FOR_A_PEER = 300
_MEDIA_TYPES = {"batch": "text/csv", "workbook": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


class Timing(NamedTuple):
    line: Line
    seconds: list[float]
    """One for each seed."""
    default_requests: float
    peer: str
    times_as_fast: float
    target: Target | None
    share: float
    """The median time as a share of what the target allows, or 0 where there is none."""


class Timer(NamedTuple):
    server: Server
    seed: int
    seeds: int
    patience: float
    """The seconds after which a line starts no more seeds."""
    lines: Mapping[str, Line]
    seconds_in_r: Mapping[str, float]
    """Both by the line's name."""

    def time(self, line: Line) -> Timing:
        target = target_of(line)
        twin = self.lines.get(target.unit) if target else None
        is_alike = line.prior in line.kind.pingouin
        turns: dict[str, Callable[[Random], float]] = {
            "own": lambda random: self._seconds(line, random),
            REQUESTS: lambda random: median(self._seconds(_DEFAULT, random) for _ in range(9)),
        }
        if twin:
            turns[twin.name] = lambda random: self._seconds(twin, random)
        if line.rows:
            turns[PEER] = lambda random: line.rows * _pingouin(line if is_alike else _DEFAULT, random)
        times = self._in_turns(turns)
        units = {name: median(each) for name, each in times.items()} | {SECONDS: 1.0}
        peer = ("pingouin" if is_alike else "pingouin's t") if line.rows else ""
        if line.name in self.seconds_in_r:
            peer, units[PEER] = "BayesFactor", self.seconds_in_r[line.name]
        own, share = units["own"], 0.0
        if target:
            share = own / units[target.unit] * (target.bound if target.unit == PEER else 1 / target.bound)
        return Timing(line, times["own"], own / units[REQUESTS], peer, units.get(PEER, 0) / own, target, share)

    def _in_turns(self, turns: Mapping[str, Callable[[Random], float]]) -> dict[str, list[float]]:
        """They take turns, since a machine's speed drifts. Each seed gives new input, so that no cache can help."""

        def one_round(at: int) -> list[float]:
            return [turn(Random(f"{self.seed} {at}")) for turn in turns.values()]

        # The first round loads libraries. It counts only in a line so slow that this does not matter.
        first = one_round(0)
        rounds, deadline = [first] if first[0] > self.patience else [], time.monotonic() + self.patience - first[0]
        while not rounds or (len(rounds) < self.seeds and time.monotonic() < deadline):
            rounds.append(one_round(len(rounds) + 1))
        return dict(zip(turns, map(list, zip(*rounds, strict=True)), strict=True))

    def _seconds(self, line: Line, random: Random) -> float:
        body = _body(line, random)
        if line.interface == "command":
            return median_seconds(lambda: _command(line, body), 1)
        with closing(self.server.connect()) as connection:
            # An exchange beforehand keeps the cost of accepting the connection out of the time.
            connection.request("GET", "/health")
            connection.getresponse().read()
            send = _batch if line.rows else _request
            return median_seconds(lambda: send(connection, line, body), 1)


def _request(connection: HTTPConnection, line: Line, body: bytes) -> None:
    post(connection, f"/v1/{line.endpoint}", body)


def _batch(connection: HTTPConnection, line: Line, body: bytes) -> None:
    options = {"type": line.kind.type, "confirm": ",".join(DOUBTS)}
    query = urlencode(options | ({"test": json.dumps(line.test)} if line.test else {}))
    headers = {"Content-Type": _MEDIA_TYPES[line.interface], "Accept": "text/csv"}
    connection.request("POST", f"/v1/batch?{query}", body, headers)
    response = connection.getresponse()
    answer = response.read()
    if response.getheader("X-Failed-Rows") != "0":
        raise RuntimeError(f"/v1/batch answered {response.status}, or failed some rows: {answer[:300]!r}")


def _command(line: Line, body: bytes) -> None:
    arguments = ["batch", "--type", line.kind.type, "--test", json.dumps(line.test)] if line.rows else ["evaluate"]
    arguments += ["--confirm", ",".join(DOUBTS)] if line.rows else []
    done = subprocess.run([BIN / "bayes-evidence", *arguments, "-"], input=body, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"The command ended with status {done.returncode}: {done.stderr[:300]!r}")


def _pingouin(line: Line, random: Random) -> float:
    """Seconds for a row."""
    test, rows = line.kind.pingouin[line.prior], _rows(line, _ROWS_FOR_A_PEER, random)
    return median_seconds(lambda: list(map(test, rows)), 1) / _ROWS_FOR_A_PEER


def _rows(line: Line, count: int, random: Random) -> list[Json]:
    return [line.kind.draw(random, random.randint(20, 200)) for _ in range(count)]


def _body(line: Line, random: Random) -> bytes:
    if not line.rows:
        return json.dumps(line.request(random)).encode()
    return (as_workbook if line.interface == "workbook" else as_csv)(_rows(line, line.rows, random))
