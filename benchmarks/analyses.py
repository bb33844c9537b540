"""The analyses over HTTP, beside loops in BayesFactor and beside a default request.

Needs r-cran-bayesfactor. Run: python -m benchmarks.analyses
"""

import json
from functools import partial

import numpy as np

from benchmarks.harness import median_seconds, post, run_r, service

DATA = {"data": {"type": "t_test", "t": 2.8, "n1": 40, "n2": 40}}
SEARCH = {
    "study": {"type": "t_test", "n1": 20, "n2": 20},
    "threshold": 6,
    "truths": [{"name": "expected", "prior": {"type": "point", "value": 0.5}}],
    "target": {"truth": "expected", "favors": "H1", "probability": 0.95},
}


def main() -> None:
    sample = np.random.default_rng(1).normal(0.15, 1, 504)
    statistics = [float(sample[:n].mean() / sample[:n].std(ddof=1) * n**0.5) for n in range(5, 505)]
    requests = {
        "evidence": DATA,
        "robustness": DATA | {"vary": {"from": 0.05, "to": 2, "points": 400}},
        "sequential": {"looks": [{"type": "t_test", "t": t, "n1": n} for n, t in enumerate(statistics, 5)]},
        "posterior": DATA,
        "design": SEARCH,
    }
    with service() as server:
        connection = server.connect()
        ours = {
            name: median_seconds(partial(post, connection, f"/v1/{name}", json.dumps(request).encode()), 101)
            for name, request in requests.items()
        }
        connection.close()
    print(f"evidence: {ours['evidence'] * 1000:.2f} ms")
    for name, theirs in run_r("loops.R", *statistics).items():
        print(
            f"{name}: {ours[name] * 1000:.2f} ms; BayesFactor {theirs:.2f} s; {theirs / ours[name]:.0f} times as fast"
        )
    for name in ("posterior", "design"):
        print(f"{name}: {ours[name] * 1000:.1f} ms; {ours[name] / ours['evidence']:.1f} times as long as evidence")


if __name__ == "__main__":
    main()
