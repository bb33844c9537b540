"""Run the accuracy sweep: print each failing request, then a table by data type."""

import argparse
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.accuracy.cache import cached_reference
from tests.reference.data_types import REGISTRY, SIZES
from tests.reference.sweep import check, make_request
from tests.reference.verdict import Verdict

COLUMNS = (
    "type",
    "requests",
    "rightly refused",
    "failed",
    "no reference",
    "worst scaled error",
    "worst true/claimed",
    "slowest (s)",
)


def main() -> int:
    options = _options()
    drawn = [(name, index) for name in options.types for index in range(options.count or SIZES[name].sweep)]
    requests = [make_request(name, options.seed, index) for name, index in drawn]
    verdicts = []
    for verdict in _run(requests, options.jobs):
        verdicts.append(verdict)
        if verdict.faults:
            print(json.dumps(verdict.request), *verdict.faults, sep="\n    ", flush=True)
    _print_row(COLUMNS)
    for name in options.types:
        _print_row(_row(name, [each for (own, _), each in zip(drawn, verdicts, strict=True) if own == name]))
    return int(any(verdict.faults for verdict in verdicts))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("--count", type=int, help="requests of each type (50 to 250, by the cost of its references)")
    parser.add_argument("--seed", type=int, default=0, help="picks the requests (0)")
    parser.add_argument("--types", default=",".join(REGISTRY), help="comma-separated (all)")
    parser.add_argument("--jobs", type=int, default=1, help="processes (1)")
    options = parser.parse_args()
    options.types = list(dict.fromkeys(options.types.split(",")))
    if not REGISTRY.keys() >= set(options.types):
        parser.error(f"--types takes any of {','.join(REGISTRY)}")
    if options.jobs < 1 or (options.count is not None and options.count < 1):
        parser.error("--count and --jobs must be at least 1")
    return options


def _run(requests: list[dict], jobs: int) -> Iterator[Verdict]:
    check_cached = partial(check, reference=cached_reference)
    if jobs == 1:
        yield from map(check_cached, requests)
        return
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(check_cached, requests)


def _row(name: str, verdicts: list[Verdict]) -> tuple[object, ...]:
    return (
        name,
        len(verdicts),
        sum(each.refused for each in verdicts),
        sum(bool(each.faults) and not each.unconverged for each in verdicts),
        sum(each.unconverged for each in verdicts),
        f"{max((each.scaled_error for each in verdicts), default=0):.1e}",
        f"{max((each.true_over_claimed for each in verdicts), default=0):.2g}",
        f"{max((each.seconds for each in verdicts), default=0):.2f}",
    )


def _print_row(cells: tuple[object, ...]) -> None:
    name, *figures = cells
    widths = map(len, COLUMNS[1:])
    print(f"{name:<18}", *(f"{x:>{w}}" for x, w in zip(figures, widths, strict=True)), sep="  ")


if __name__ == "__main__":
    sys.exit(main())
