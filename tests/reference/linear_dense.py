"""A formula's models from dense columns, by the covariance of the outcome: V = I + Σ g·X·X′.

Arb reduces the columns to a triangle. One g is integrated in Arb too, and several on a full grid in doubles.
"""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat
from scipy import special

from tests.reference.linear import log_mean_over_g

GRID_ERROR = 5e-5
POINTS_AT_ONCE = 2000

Column = list[arb]


class Block(NamedTuple):
    """Columns whose coefficients are independent with one g."""

    columns: list[Column]
    square: arb


def terms_of(formula: str) -> tuple[list[str], list[tuple[str, str]]]:
    """For a formula with every term written out: the fixed terms, and each random slope (or 1) with its group."""
    brackets = re.findall(r"\((.*?) \| (\w+)\)", formula)
    fixed = re.sub(r" \+ \(.*?\)", "", formula).split(" ~ ")[1].split(" + ")
    return fixed, [(slope, group) for slopes, group in brackets for slope in slopes.split(" + ")]


def centred(column: Sequence[arb | float]) -> Column:
    mean = sum(map(arb, column)) / len(column)
    return [value - mean for value in column]


def _variable(values: list) -> list[Column]:
    """Text is a factor, and gets cosine contrasts."""
    if not isinstance(values[0], str):
        column = centred(values)
        root = (sum(each * each for each in column) / len(column)).sqrt()
        return [[each / root for each in column]]
    levels = {level: at for at, level in enumerate(dict.fromkeys(values))}
    size = len(levels)
    return [
        [(arb(order * (2 * levels[value] + 1)) / (2 * size)).cos_pi() * (arb(2) / size).sqrt() for value in values]
        for order in range(1, size)
    ]


def _columns(table: dict, term: str, group: str | None = None) -> list[Column]:
    parts = [_variable(table[name]) for name in term.split(":") if name != "1"]
    if group:
        parts.append([[arb(value == level) for value in table[group]] for level in dict.fromkeys(table[group])])
    return [centred([math.prod(row) for row in zip(*each, strict=True)]) for each in product(*parts)]


def _triangle(columns: list[Column]) -> list[Column]:
    """The Cholesky factor R, with R′R = X′X. Rows for linearly dependent columns are dropped."""
    x = arb_mat(columns)
    rest, lines = (x * x.transpose()).mid(), []
    for at, length in enumerate([rest[at, at] for at in range(len(columns))]):
        if rest[at, at] > 1e-50 * length + (1e-50 if at < len(columns) - 1 else 0):
            lines.append([rest[at, other] / rest[at, at].sqrt() for other in range(len(columns))])
            line = arb_mat([lines[-1]])
            rest = (rest - line.transpose() * line).mid()
    return lines


def blocks_of(table: dict, fixed: Sequence[str], random: Sequence[tuple[str, str]], squares: dict) -> list[Block]:
    slopes = [term for term in fixed if any(not isinstance(table[name][0], str) for name in term.split(":"))]
    blocks = [Block(_columns(table, term), squares["scale"]) for term in fixed if term not in slopes]
    blocks += [Block(_columns(table, *term), squares["random_scale"]) for term in random]
    if slopes:
        columns = [column for term in slopes for column in _columns(table, term)]
        whitened = arb_mat(_triangle(columns)).transpose().solve(arb_mat(columns)) * arb(len(columns[0])).sqrt()
        blocks.append(Block(whitened.mid().tolist(), squares["covariate_scale"]))
    return blocks


def log_bayes_factor(blocks: Sequence[Block], outcome: Sequence[float], fineness: int = 1) -> tuple[arb, float]:
    """The log Bayes factor against the intercept-only model, and its error. A fineness of 2 squares that error."""
    if not blocks:
        return arb(0), 0.0
    *lines, last = _triangle([*(column for block in blocks for column in block.columns), centred(outcome)])
    x, z, df = (
        arb_mat([line[:-1] for line in lines]),
        arb_mat([[line[-1] / last[-1]] for line in lines]),
        len(outcome) - 1,
    )
    null = df * (z.transpose() * z)[0, 0].log1p() / 2
    if len(blocks) > 1:
        on_a_grid = _on_a_grid(blocks, np.array(x.tolist(), float), np.array(z.tolist(), float), df, fineness)
        return null + on_a_grid, GRID_ERROR**fineness
    outer, identity = x * x.transpose(), arb_mat(np.eye(len(lines)).tolist())

    def log_factor(g: arb) -> arb:
        covariance = identity + outer * g
        return null - (covariance.det().log() + df * (z.transpose() * covariance.solve(z))[0, 0].log1p()) / 2

    return log_mean_over_g(log_factor, blocks[0].square), 0.0


def _axis(x: np.ndarray, square: float, knee: float, fineness: int) -> tuple[np.ndarray, np.ndarray]:
    """Trapezoid nodes in log g, with their log weights under the prior."""
    size, rank = x.shape[1], np.linalg.matrix_rank(x)
    step = 1.3 / math.sqrt(size + 3) / fineness
    u = np.arange(math.log(square / (30 + 3 * size) / fineness), math.log(knee) + 1 + 24 * fineness / (rank + 1), step)
    return np.exp(u), math.log(step) + (math.log(square / (2 * math.pi)) - u - square * np.exp(-u)) / 2


def _on_a_grid(blocks: Sequence[Block], x: np.ndarray, z: np.ndarray, df: int, fineness: int) -> float:
    """Factors V by QR, which avoids squaring the g's. One SVD then serves every node of the longest axis."""
    parts = np.split(x, np.cumsum([len(block.columns) for block in blocks])[:-1], axis=1)
    signal = 1 + df * np.sum(np.linalg.lstsq(x, z, rcond=1e-12)[0] ** 2)
    # Where blocks overlap, the likelihood is flat in one g until that has passed the others.
    knee = max(signal, *(float(block.square) for block in blocks))
    axes = [
        (part, *_axis(part, float(block.square), knee, fineness)) for part, block in zip(parts, blocks, strict=True)
    ]
    *outer, (inner, gs, log_weights) = sorted(axes, key=lambda axis: len(axis[1]))
    points, totals = np.indices([len(g) for _, g, _ in outer]).reshape(len(outer), -1), []
    for some in np.array_split(points, points.shape[1] // POINTS_AT_ONCE + 1, axis=1):
        stack = [np.sqrt(g[at])[:, None, None] * part.T for (part, g, _), at in zip(outer, some, strict=True)]
        roots = np.linalg.qr(np.hstack([*stack, np.tile(np.eye(len(x)), (some.shape[1], 1, 1))]), mode="r")
        solved = np.linalg.solve(roots.transpose(0, 2, 1), np.hstack([inner, z])[None])
        vectors, values, _ = np.linalg.svd(solved[..., :-1])
        squares, size = np.einsum("nij,ni->nj", vectors, solved[..., -1]) ** 2, values.shape[1]
        gains = 1 + gs[:, None] * values[:, None] ** 2
        left = np.einsum("ngj,nj->ng", 1 / gains, squares[:, :size]) + squares[:, size:].sum(axis=1, keepdims=True)
        logs = sum(weights[at] for (*_, weights), at in zip(outer, some, strict=True))
        logs -= np.log(abs(roots.diagonal(axis1=1, axis2=2))).sum(axis=1)
        totals.append(
            special.logsumexp(logs[:, None] + log_weights - (np.log(gains).sum(axis=2) + df * np.log1p(left)) / 2)
        )
    return float(special.logsumexp(totals))
