"""ANOVA and all subsets beside BayesFactor, and the largest request of each type.

Needs r-cran-bayesfactor and r-cran-jsonlite. Run: python -m benchmarks.models
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from benchmarks.harness import median_seconds, post, run_r, service

rng = np.random.default_rng(1)


def cells(levels: tuple[int, ...], sizes: tuple[int, int]) -> dict:
    names = list("abcd"[: len(levels)])
    rows = [
        dict(zip(names, key, strict=True))
        | {"n": int(rng.integers(*sizes)), "mean": rng.normal(key[0] / 3, 0.3), "sd": 1}
        for key in product(*map(range, levels))
    ]
    return {"type": "anova", "factors": names, "cells": rows}


def within_table(subjects: int) -> dict:
    terms = [each for size in range(5) for each in combinations("abcd", size)]
    squares = {":".join(term): rng.exponential(3) for term in terms[1:]}
    squares |= {":".join(["subject", *term]): (subjects - 1) * rng.uniform(1, 3) for term in terms}
    factors = [{"name": name, "levels": 2, "within": True} for name in "abcd"]
    return {"type": "anova_table", "subjects": subjects, "factors": factors, "sums_of_squares": squares}


def pooled(study: dict) -> dict:
    return {"type": "pooled", "studies": [study] * 1000}


def largest() -> Iterator[tuple[str, dict]]:
    sample = rng.normal(size=(17, 300))
    sample[0] += sample[1:4].sum(axis=0) / 4
    matrix = {"n": 300, "variables": [f"x{index}" for index in range(17)], "correlations": np.corrcoef(sample).tolist()}
    yield "16 predictors", {"type": "regression_matrix", "outcome": "x0", **matrix}
    studies = [{"estimate": rng.normal(0.2, 0.3), "se": rng.uniform(0.05, 0.4)} for _ in range(5000)]
    yield "5,000 studies", {"type": "meta_analysis", "measure": "smd", "studies": studies}
    yield "1,000 pooled t tests", pooled({"type": "t_test", "t": 1.2, "n1": 20})
    yield "1,000 pooled correlations", pooled({"type": "correlation", "r": 0.2, "n": 20})
    counts = {"treatment_successes": 9, "treatment_trials": 40, "control_successes": 0, "control_trials": 40}
    yield "1,000 pooled A/B tests", pooled({"type": "two_proportions", **counts})
    yield "10,000 cells", {"type": "contingency", "sampling": "poisson", "table": rng.poisson(9, (100, 100)).tolist()}
    table = {"table": [[250_000] * 2] * 2, "sampling": "hypergeometric", "concentration": 2}
    yield "a hypergeometric total of 1e6", {"type": "contingency", **table}
    yield "4 factors, 1,000 equal cells", cells((5, 5, 5, 8), (5, 6))
    yield "3 factors, 640 unequal cells", cells((8, 8, 10), (3, 21))
    yield "4 factors, 108 unequal cells", cells((3, 3, 3, 4), (3, 21))
    yield "4 within factors, 100 subjects", within_table(100)
    yield "4 within factors, 2 subjects", within_table(2)


def main() -> None:
    peer = run_r("models.R")
    requests = [
        ("2×2 within, anovaBF's model", "within", {"random_slopes": False}),
        ("2×2 within, with random slopes", "within", {}),
        ("all subsets of 10", "subsets", {}),
    ]
    with service() as server:
        connection = server.connect()
        for label, name, test in requests:
            request, theirs = {"data": peer[name]["data"], "test": test}, peer[name]["seconds"]
            ours = median_seconds(partial(post, connection, "/v1/evidence", request), 21)
            print(f"{label}: {ours * 1000:.1f} ms; BayesFactor {theirs:.1f} s; {theirs / ours:.0f} times as fast")
        connection.close()
    for label, data in largest():
        with service() as server:
            seconds = median_seconds(partial(post, server.connect(), "/v1/evidence", {"data": data}), 1)
            print(f"{label}: {seconds:.2f} s, {server.worker_megabytes('VmHWM'):.0f} MB")


if __name__ == "__main__":
    main()
