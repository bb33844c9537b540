"""Our log Bayes factors and times for logistic and count models, beside rstanarm with bridgesampling.

Each case weighs a formula against its null, under the same priors on both sides. The peer runs its default four chains
of 2,000 iterations for each of the two models. It has no such priors for ordinal or Cox models.

Needs r-cran-rstanarm, r-cran-bridgesampling and r-cran-jsonlite. Run: python -m benchmarks.families [CASE ...]
"""

import argparse
import json
import os
import sys

from benchmarks.harness import Server, median_seconds, post, run_r, service
from service.doubts.review import DOUBTS

# Six of R's data sets, and 40 simulated subjects crossed with 24 items, with slopes.
CASES = ("birthwt", "esoph", "warpbreaks", "insurance", "quine", "cbpp", "crossed")
TIMED = ("birthwt", "cbpp", "crossed")
LEAST_SPEEDUP = 50
STANDARD_ERRORS = 4
REPEATS = 5


def compare(server: Server, name: str, cores: int) -> bool:
    """Prints a line, and returns whether the case agrees and is fast enough."""
    peer = run_r("families.R", name, cores)
    hypotheses = [{"name": "H0", "terms": []}, {"name": "H1", "terms": peer["terms"]}]
    # Every doubt is confirmed, since rstanarm fits each model as it is given.
    body = json.dumps({"data": peer["data"], "hypotheses": hypotheses, "confirm": list(DOUBTS)}).encode()
    connection = server.connect()
    ours = json.loads(post(connection, "/v1/evidence", body))["comparisons"][0]
    seconds = median_seconds(lambda: post(connection, "/v1/evidence", body), REPEATS)
    gap, speedup = abs(ours["log_bayes_factor"] - peer["log"]), peer["seconds"] / seconds
    is_apart = gap > STANDARD_ERRORS * peer["error"] + ours["numerical_error"]
    is_slow = name in TIMED and speedup < LEAST_SPEEDUP
    print(
        f"{name:12}{ours['log_bayes_factor']:10.4f}{ours['numerical_error']:9.1e}{peer['log']:10.4f}{peer['error']:9.1e}"
        f"{seconds:10.3f}{peer['seconds']:10.1f}{speedup:8.0f}{'  APART' * is_apart}{'  SLOW' * is_slow}",
        flush=True,
    )
    return not (is_apart or is_slow)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--cores", type=int, default=min(os.cpu_count() or 1, 4), help="for the peer's chains")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"There is no case {min(unknown)}. There are: {', '.join(CASES)}.")
    print(f"{'case':12}{'our log':>10}{'error':>9}{'their log':>10}{'se':>9}{'our s':>10}{'their s':>10}{'ratio':>8}")
    with service() as server:
        return sum(not compare(server, name, arguments.cores) for name in arguments.cases or CASES)


if __name__ == "__main__":
    sys.exit(main())
