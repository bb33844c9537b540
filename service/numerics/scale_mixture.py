"""Expectations over g ~ inverse gamma(½, ½), the mixing distribution that turns a normal into a Cauchy.

In u = log g, each integrand is a positive mixture of log-gamma densities with shape (dimension + 1) / 2. So the
trapezoid rule's relative error is at most 2·|Γ(shape + 2πi / step)| / Γ(shape) for any input, which sets the step.

The right tail is a geometric series times a smooth function of 1 / g, so a short Gauss rule replaces its nodes.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices, sum_lines
from service.numerics.budget import CALL, spend
from service.numerics.special import HALF_LOG_TWO_PI

LogFactor: TypeAlias = Callable[[Floats, Indices], Floats]
"""The log of the function to average, given g of shape (nodes, 1) and row indices. Returns shape (nodes, rows)."""

RELATIVE_ERROR = 2e-11
"""The discretisation error plus the truncation error at both ends."""

_STEP_ERROR = 2e-12
_NODES_AT_ONCE = 2**14
# The tail starts at g = 2·knee. There each Gauss node reduces the error by a factor (5 + √24)², or about 100.
_TAIL_START, _TAIL_NODES = 2, 7


@cache
def _step(dimension: int, error: float) -> float:
    shape, step = (dimension + 1) / 2, 0.8
    while special.loggamma(shape + 2j * math.pi / step).real - math.lgamma(shape) > math.log(error / 2):
        step *= 0.98
    return step


def _first_node(dimension: int) -> float:
    return -math.log(dimension + 12 * math.sqrt(dimension) + 56)


def _log_weights(u: Floats, step: float) -> Floats:
    return math.log(step) - HALF_LOG_TWO_PI - 0.5 * (u + np.exp(-u))


def g_rule(dimension: int, rank: int, knee: float, error: float) -> tuple[Floats, Floats]:
    """Trapezoid nodes g and log weights, with relative `error` for a function that decays as g^(−rank / 2)."""
    step = _step(dimension, error)
    last = math.log1p(knee) - 2 * math.log(error) / (rank + 3)
    u = _first_node(dimension) + step * np.arange(math.ceil((last - _first_node(dimension)) / step) + 2)
    log_weights = _log_weights(u, step)
    log_weights[-1] -= math.log1p(-math.exp(-step * (rank + 1) / 2))
    return np.exp(u), log_weights


@cache
def _tail(dimension: int) -> tuple[Floats, Floats]:
    """The Gauss rule for masses x^shape at x = 1, e^−step, e^−2·step, …: nodes in u, and log weight multipliers."""
    shape, step = (dimension + 1) / 2, _step(dimension, _STEP_ERROR)
    x = np.exp(-step * np.arange(math.ceil(80 / (shape * step))))
    polynomials = np.linalg.qr(np.vander(x - 1, _TAIL_NODES, increasing=True) * x[:, None] ** (shape / 2))[0]
    nodes, vectors = np.linalg.eigh(polynomials.T @ (x[:, None] * polynomials))
    return -np.log(nodes), np.log(vectors[0] ** 2 * (x**shape).sum()) - shape * np.log(nodes)


@lru_cache(maxsize=512)
def _rule(dimension: int, steps: int) -> tuple[Floats, Floats]:
    step, (tail, log_gains) = _step(dimension, _STEP_ERROR), _tail(dimension)
    u = _first_node(dimension) + np.append(step * np.arange(steps), step * steps + tail)
    return np.exp(u), _log_weights(u, step) + np.append(np.zeros(steps), log_gains)


def log_mean_over_g(log_factor: LogFactor, dimension: int, knee: Floats) -> Floats:
    """log E[factor(g)] for each row. For g above `knee`, the factor is g^(−dimension / 2) times a series in 1 / g."""
    # A row's nodes depend on that row alone, so it gets the same answer in any batch.
    reach = np.log1p(knee) + (math.log(_TAIL_START) - _first_node(dimension))
    fours = np.ceil(reach / (4 * _step(dimension, _STEP_ERROR))).astype(int)
    result = np.empty(len(fours))
    for steps in set(fours.tolist()):
        g, log_weights = _rule(dimension, 4 * steps)
        (chosen,) = (fours == steps).nonzero()
        spend(CALL / 4 + len(g) * len(chosen))
        block = _NODES_AT_ONCE // len(g) + 1
        for start in range(0, len(chosen), block):
            rows = chosen[start : start + block]
            terms = log_factor(g[:, None], rows) + log_weights[:, None]
            top = terms.max(axis=0)
            terms -= top
            result[rows] = top + np.log(sum_lines(np.exp(terms, out=terms)))
    return result
