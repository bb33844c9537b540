"""A variance for each cell, by the covariance of the outcome, V = D + s²·Σ g·X·X′, on a full grid in doubles.

The grid has an axis for each variance ratio and each g, so the designs are small.
"""

import math
from itertools import product

import numpy as np
from flint import arb
from scipy import linalg, special

from tests.reference import linear_dense
from tests.reference.data_types.regression.linear_model import DEFAULT_SQUARES, SAMPLED_TOLERANCE
from tests.reference.draw import Draw
from tests.reference.marginal import Reference

GRID_ERROR = 2e-5
POINTS_AT_ONCE = 2000


def generate(draw: Draw) -> dict:
    """Far-apart means give the null model a mode at each cell."""
    has_slope = draw.chance(0.4)
    levels = "uv" if has_slope or draw.chance(0.2) else "uvw"
    sizes = [draw.randint(4, 9) if has_slope else round(draw.size((4, 40), (2, 80))) for _ in levels]
    sds = [draw.size((0.5, 3), (0.03, 30)) for _ in levels]
    means = [draw.gauss(0, draw.size((0.1, 3), (0.01, 50))) for _ in levels]
    unit, scale = draw.size((0.1, 100), (1e-60, 1e60)), draw.size((0.2, 2), (0.01, 100))
    cells = list(zip(levels, sizes, means, sds, strict=True))
    if has_slope:
        slope = draw.gauss(0, draw.size((0.1, 2), (0.01, 20)))
        rows = [(a, x, draw.gauss(mean + slope * x, sd)) for a, n, mean, sd in cells for x in _normals(draw, n)]
        a, x, y = map(list, zip(*rows, strict=True))
        table = {"a": a, "x": x, "y": [unit * each for each in y]}
        data = {"type": "linear_model", "formula": "y ~ a + x + a:x", "table": table}
        models = [[], ["x"], draw.choice((["a", "x"], ["a", "x", "a:x"]))]
    else:
        summaries = [{"a": a, "n": n, "mean": unit * mean, "sd": unit * sd} for a, n, mean, sd in cells]
        data, models = {"type": "anova", "factors": ["a"], "cells": summaries}, [[], ["a"]]
    hypotheses = [{"name": f"M{at}", "terms": terms} for at, terms in enumerate(models)]
    return {"data": data | {"variances": "unequal"}, "test": {"scale": scale}, "hypotheses": hypotheses}


def _normals(draw: Draw, count: int) -> list[float]:
    return [draw.gauss(0, 1) for _ in range(count)]


def reference(request: dict) -> dict[str, Reference]:
    data, test = request["data"], request.get("test", {})
    if data["type"] == "anova":
        table = {name: [cell[name] for cell in data["cells"]] for name in data["factors"]}
        counts, values, sds = np.array([(cell["n"], cell["mean"], cell["sd"]) for cell in data["cells"]]).T
        within = (counts - 1) * sds**2
    else:
        table, values = data["table"], np.array(data["table"]["y"])
        counts, within = np.ones(len(values)), np.zeros(len(values))
    labels = [" ".join(row) for row in zip(*(each for each in table.values() if isinstance(each[0], str)), strict=True)]
    cells, unit = np.unique(labels, return_inverse=True)[1], np.ptp(values) + math.sqrt(within.sum())
    squares = {field: arb(test[field]) ** 2 if field in test else arb(own) for field, own in DEFAULT_SQUARES.items()}

    def log_marginal(terms: list[str]) -> float:
        blocks = linear_dense.blocks_of(table, terms, [], squares)
        return _on_a_grid(blocks, cells, counts, values / unit, within / unit**2)

    null = log_marginal([])
    return {
        each["name"]: Reference(arb(log_marginal(each["terms"]) - null), False, GRID_ERROR, SAMPLED_TOLERANCE)
        if each["terms"]
        else Reference(arb(0))
        for each in request["hypotheses"]
    }


def _g_axis(square: float) -> tuple[np.ndarray, np.ndarray]:
    u = np.arange(math.log(square) - 4, max(math.log(square), 0) + 28, 0.5)
    return np.exp(u), math.log(0.5) + (math.log(square / (2 * math.pi)) - u - square * np.exp(-u)) / 2


def _on_a_grid(blocks: list, cells: np.ndarray, counts: np.ndarray, values: np.ndarray, within: np.ndarray) -> float:
    """A flat intercept leaves the outcome's contrasts. One SVD serves every node of the last g."""
    sizes, contrasts = np.bincount(cells, counts), linalg.null_space(np.ones((1, len(values))))
    step = min(0.45, 1.6 / math.sqrt(sizes.max() + 2))
    ratios = np.array([*product([0], *[np.arange(-26, 26, step)] * (len(sizes) - 1))])
    parts = [(contrasts.T @ np.array(each.columns, float).T, *_g_axis(float(each.square))) for each in blocks]
    *outer, (inner, gs, log_weights) = parts or [(np.zeros((len(values) - 1, 1)), np.zeros(1), np.zeros(1))]
    totals = []
    for some in np.array_split(ratios, len(ratios) // POINTS_AT_ONCE + 1):
        shares = special.softmax(some, axis=1)
        variances, spread = 1 / shares[:, cells], np.sqrt(1 / shares @ sizes / sizes.sum())[:, None, None]
        # The Dirichlet's Jacobian, and the likelihood of the variation within rows.
        own = np.log(shares).sum(axis=1) - np.log(variances) @ (counts - 1) / 2
        for nodes in product(*(zip(g, weights, strict=True) for _, g, weights in outer)):
            stack = [spread * math.sqrt(g) * x.T for (x, _, _), (g, _) in zip(outer, nodes, strict=True)]
            roots = np.linalg.qr(np.hstack([*stack, np.sqrt(variances / counts)[:, :, None] * contrasts]), mode="r")
            solved = np.linalg.solve(roots.transpose(0, 2, 1), np.column_stack([inner, contrasts.T @ values])[None])
            vectors, singular, _ = np.linalg.svd(spread * solved[..., :-1])
            squares, size = np.einsum("nij,ni->nj", vectors, solved[..., -1]) ** 2, singular.shape[1]
            gains = 1 + gs[:, None] * singular[:, None] ** 2
            rest = squares[:, size:].sum(axis=1) + 1 / variances @ within
            left = np.einsum("ngj,nj->ng", 1 / gains, squares[:, :size]) + rest[:, None]
            logs = own + sum(weight for _, weight in nodes) - np.log(abs(roots.diagonal(0, 1, 2))).sum(axis=1)
            logs = logs[:, None] + log_weights - (np.log(gains).sum(axis=2) + (sizes.sum() - 1) * np.log(left)) / 2
            totals.append(special.logsumexp(logs))
    return float(special.logsumexp(totals))
