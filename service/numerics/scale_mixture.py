"""Averages over g, where g is inverse gamma (½, ½): the variance that makes a normal into a Cauchy.

Each integrand here is a positive mixture of log-gamma densities in u = log g, whose shape is
(dimension + 1) / 2. So the trapezoid rule's relative error has a bound that holds for every input,
2·|Γ(shape + 2πi / step)| / Γ(shape), and the step is chosen from it. The right tail is a geometric series.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices
from service.numerics.special import HALF_LOG_TWO_PI

LogFactor: TypeAlias = Callable[[Floats, Indices], Floats]
"""The log of what is averaged, at a line of g's, given the rows as a column."""

RELATIVE_ERROR = 2e-11
"""Covers the step, and both ends."""

_STEP_ERROR = 2e-12
_NODES_AT_ONCE = 2**14


@cache
def _step(dimension: int) -> float:
    shape, step = (dimension + 1) / 2, 0.4
    while special.loggamma(shape + 2j * math.pi / step).real - math.lgamma(shape) > math.log(_STEP_ERROR / 2):
        step *= 0.98
    return step


def _first_node(dimension: int) -> float:
    return -math.log(dimension + 12 * math.sqrt(dimension) + 56)


def log_g_density(u: Floats) -> Floats:
    """The log density of u = log g."""
    return -HALF_LOG_TWO_PI - 0.5 * (u + np.exp(-u))


@lru_cache(maxsize=512)
def _rule(dimension: int, size: int) -> tuple[Floats, Floats]:
    step = _step(dimension)
    u = _first_node(dimension) + step * np.arange(size)
    log_weights = math.log(step) + log_g_density(u)
    log_weights[-1] -= math.log1p(-math.exp(-step * (dimension + 1) / 2))
    return np.exp(u), log_weights


def _sizes(dimension: int, knee: Floats) -> Indices:
    """A row's nodes depend on that row alone, so it gets the same answer in any batch."""
    span = np.log1p(knee) + (0.5 + 52 / (dimension + 3) - _first_node(dimension))
    return 8 * np.ceil(span / (8 * _step(dimension))).astype(int)


def g_rule(dimension: int, knee: float) -> tuple[Floats, Floats]:
    """The nodes and log weights of `log_mean_over_g` for one row."""
    return _rule(dimension, int(_sizes(dimension, knee)))


def log_mean_over_g(log_factor: LogFactor, dimension: int, knee: Floats) -> Floats:
    """log E[factor(g)] for each row. Past `knee`, a column, the factor tends to a multiple of g^(−dimension / 2)."""
    sizes = _sizes(dimension, knee)
    result = np.empty(len(sizes))
    for size in set(sizes.tolist()):
        g, log_weights = _rule(dimension, size)
        (chosen,) = (sizes == size).nonzero()
        block = _NODES_AT_ONCE // size + 1
        for start in range(0, len(chosen), block):
            rows = chosen[start : start + block]
            terms = (log_factor(g, rows[:, None]) + log_weights).reshape(-1, size)
            top = terms.max(axis=1)
            terms -= top[:, None]
            result[rows] = top + np.log(np.exp(terms, out=terms).sum(axis=1))
    return result
