"""Time every data type, kind of prior, analysis and interface, and print a table with the worst line first.

Needs pingouin (the `benchmarks` extra), r-cran-bayesfactor and r-cran-jsonlite.
"""

import argparse
import re
import sys
from random import randrange
from statistics import median

from benchmarks.breadth import matrix
from benchmarks.breadth.kinds import all_kinds
from benchmarks.breadth.lines import LOOKS, POINTS, Line, lines_of
from benchmarks.breadth.targets import GOALS, PEER, Target
from benchmarks.breadth.timing import Timer, Timing
from benchmarks.harness import run_r, service

_COLUMNS = "line", "median ms", "slowest ms", "seeds", "default requests", "times as fast as", "target", "share of it"
_HEADER = f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.breadth", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="regular expressions that a line's name must all match")
    parser.add_argument("--targets", action="store_true", help="only the batches that have a target")
    parser.add_argument("--goals", action="store_true", help="only the lines that are named in targets.py")
    parser.add_argument("--top", type=int, help="print only this many lines")
    parser.add_argument("--seed", type=int, default=randrange(10**6), help="repeats a run's input (fresh by default)")
    parser.add_argument("--seeds", type=int, default=20, help="how many inputs to time for each line (20)")
    parser.add_argument("--patience", type=float, default=5, help="seconds after which a line stops early (5)")
    options = parser.parse_args()
    every = {line.name: line for kind in all_kinds() for line in lines_of(kind)}
    lines = [
        line
        for line in ([every[name] for name in GOALS] if options.goals else every.values())
        if all(re.search(pattern, line.name) for pattern in options.patterns)
        and (not options.targets or line.target_ratio)
    ]
    has_matrix = all(re.search(pattern, matrix.NAME) for pattern in options.patterns)
    if not lines and not has_matrix:
        parser.error("No line matches. A name is like 't_test, one-sided, posterior, request'.")
    in_r, timings = _seconds_in_r(lines), []
    with service() as server:
        timer = Timer(server, options.seed, options.seeds, options.patience, every, in_r)
        for line in lines:
            try:
                timings.append(timer.time(line))
            except RuntimeError as error:
                print(f"{line.name}: {error}", file=sys.stderr)
        of_matrix = matrix.time_matrix(server, options.seed, min(options.seeds, 5)) if has_matrix else None
    timings.sort(key=lambda each: (each.share, max(each.seconds)), reverse=True)
    print(_HEADER, *(_row(each, options.seeds) for each in timings[: options.top]), sep="\n")
    missed = sum(each.share > 1 for each in timings)
    if of_matrix:
        seconds, ratio = of_matrix
        times = " | ".join(_figure(1000 * summary) for summary in (median(seconds), max(seconds)))
        against = f"pingouin: {_figure(ratio)}× | {Target(matrix.TARGET, PEER)} | {matrix.TARGET / ratio:.2f}"
        print(f"| {matrix.NAME} | {times} | {len(seconds)} | | {against} |")
        missed += ratio < matrix.TARGET
    count = len(lines) + has_matrix
    print(f"\nOf {count} lines, {missed} missed their target and {len(lines) - len(timings)} had no answer.")
    print(f"To repeat the input, add --seed {options.seed}.")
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


def _row(timing: Timing, seeds: int) -> str:
    cells = (
        timing.line.name,
        *(_figure(1000 * summary) for summary in (median(timing.seconds), max(timing.seconds))),
        f"{len(timing.seconds)}{' (stopped early)' if len(timing.seconds) < seeds else ''}",
        _figure(timing.default_requests),
        timing.peer and f"{timing.peer}: {_figure(timing.times_as_fast)}×",
        *((str(timing.target), f"{timing.share:.2f}") if timing.target else ("", "")),
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    sys.exit(main())
