"""A correlation matrix over HTTP, beside pingouin's loop over the same pairs."""

import time
from contextlib import closing
from itertools import combinations
from statistics import median

import numpy as np
import pingouin

from benchmarks.harness import Server

COLUMNS, ROWS, TARGET = 200, 500, 5
NAME = f"correlation, default, matrix of {COLUMNS} columns by {ROWS} rows, batch"
_PAIRS_FOR_A_PEER = 300


def time_matrix(server: Server, seed: int, seeds: int) -> tuple[list[float], float]:
    """The seconds for each seed, and how many times as fast as pingouin that is. The first round loads libraries."""
    own, peer = zip(*[_in_turn(server, np.random.default_rng([seed, at])) for at in range(seeds + 1)][1:], strict=True)
    return list(own), median(peer) / median(own)


def _in_turn(server: Server, random: np.random.Generator) -> tuple[float, float]:
    values = random.normal(size=(ROWS, COLUMNS)) + random.normal(size=(ROWS, 1)) * random.uniform(-1, 1, COLUMNS)
    lines = [[f"v{at}" for at in range(COLUMNS)], *values.round(4).tolist()]
    body = "\n".join(",".join(map(str, line)) for line in lines).encode()
    with closing(server.connect()) as connection:
        start = time.perf_counter()
        path = "/v1/batch?type=correlation&outcomes=*&confirm=total_row,missing_code"
        connection.request("POST", path, body, {"Content-Type": "text/csv"})
        response = connection.getresponse()
        answer, own = response.read(), time.perf_counter() - start
    if response.getheader("X-Failed-Rows") != "0":
        raise RuntimeError(f"/v1/batch answered {response.status}, or failed some rows: {answer[:300]!r}")
    pairs, start = list(combinations(values.T, 2)), time.perf_counter()
    for x, y in pairs[:_PAIRS_FOR_A_PEER]:
        pingouin.corr(x, y)
    return own, (time.perf_counter() - start) * len(pairs) / _PAIRS_FOR_A_PEER
