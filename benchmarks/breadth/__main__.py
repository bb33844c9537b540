"""Time every data type, kind of prior, analysis and interface, and print a table with the worst line first.

Needs pingouin (the `benchmarks` extra), r-cran-bayesfactor and r-cran-jsonlite.
"""

import argparse
import re
import sys
from random import Random

from benchmarks.breadth.kinds import all_kinds
from benchmarks.breadth.lines import LOOKS, POINTS, Line, lines_of
from benchmarks.breadth.timing import Timer, Timing
from benchmarks.harness import run_r, service

_HEADER = (
    "| line | ms | default requests | times as fast as | target | share of the target's time |\n" + "|---" * 6 + "|"
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.breadth", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="regular expressions that a line's name must all match")
    parser.add_argument("--targets", action="store_true", help="only the batches that have a target")
    parser.add_argument("--top", type=int, help="print only this many lines")
    parser.add_argument("--seed", type=int, help="repeats a run's input (fresh by default)")
    options = parser.parse_args()
    lines = [
        line
        for kind in all_kinds()
        for line in lines_of(kind)
        if all(re.search(pattern, line.name) for pattern in options.patterns)
        and (not options.targets or line.target_ratio)
    ]
    if not lines:
        parser.error("No line matches. A name is like 't_test, one-sided, posterior, request'.")
    in_r, timings = _seconds_in_r(lines), []
    with service() as server:
        timer = Timer(server, Random(options.seed), in_r)
        for line in lines:
            try:
                timings.append(timer.time(line))
            except RuntimeError as error:
                print(f"{line.name}: {error}", file=sys.stderr)
    timings.sort(key=lambda each: (each.target[1], each.seconds), reverse=True)
    print(_HEADER, *map(_row, timings[: options.top]), sep="\n")
    missed = sum(each.target[1] > 1 for each in timings)
    print(f"\nOf {len(lines)} lines, {missed} missed their target and {len(lines) - len(timings)} had no answer.")
    return int(len(timings) < len(lines))


def _seconds_in_r(lines: list[Line]) -> dict[str, float]:
    code = {
        line.name: line.kind.in_r[line.analysis]
        for line in lines
        if (line.prior, line.interface) == ("default", "request") and line.analysis in line.kind.in_r
    }
    return dict(zip(code, run_r("timed.R", POINTS, LOOKS, *code.values()), strict=True)) if code else {}


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}"


def _row(timing: Timing) -> str:
    target, share = timing.target
    peer = timing.peer and f"{timing.peer}: {_figure(timing.times_as_fast)}×"
    cells = timing.line.name, _figure(timing.seconds * 1000), _figure(timing.default_requests), peer, target
    return f"| {' | '.join(cells)} | {target and f'{share:.2f}'} |"


if __name__ == "__main__":
    sys.exit(main())
