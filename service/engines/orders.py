"""Order constraints, as cones of coefficients."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue, log_sum_exp
from service.numerics.orthant import log_orthant
from service.numerics.sobol import REPLICATES, replicated_uniforms

MOST_CONES = 64
_PRIOR_TOLERANCE, _FIRST_POINTS, _MOST_POINTS = 5e-4, 512, 2**15
_NEARLY_NORMAL = 1e4
"""Degrees of freedom. A centred cone has the same probability under any t, and its tilt works best for a normal."""


class ContradictionError(Exception):
    """The order constraints contain a cycle."""


class TooManyConesError(Exception):
    pass


class Region(NamedTuple):
    """A union of disjoint polyhedral cones."""

    functions: Floats
    """The linear functions that are constrained. Shape (coefficients, functions)."""
    cones: Sequence[Floats]
    """Each is a matrix A of full row rank, for the cone A·x > 0, where x holds the functions' values."""

    def log_prior_probability(self) -> LogValue:
        """For iid normal coefficients, by randomised quasi-Monte Carlo. The error is 6 standard errors."""
        covariances = [cone @ self.functions.T @ self.functions @ cone.T for cone in self.cones]
        if [len(each) for each in covariances] == [1]:
            return LogValue(-math.log(2), 0.0)
        sums, start, stop = np.full(REPLICATES, -np.inf), 0, _FIRST_POINTS
        while True:
            uniforms = replicated_uniforms(start, stop, max(map(len, covariances)))
            first = np.zeros(len(uniforms), dtype=int)
            for each in covariances:
                logs = log_orthant(np.zeros((1, len(each))), each[None], _NEARLY_NORMAL, first, uniforms)
                sums = np.logaddexp(sums, log_sum_exp(logs.reshape(REPLICATES, -1), axis=1))
            log_mean = log_sum_exp(sums) - math.log(REPLICATES)
            error = 6 * np.exp(sums - log_mean).std(ddof=1) / math.sqrt(REPLICATES)
            if error <= _PRIOR_TOLERANCE or stop == _MOST_POINTS:
                return LogValue(log_mean - math.log(stop), error)
            start, stop = stop, min(2 * stop, _MOST_POINTS)


def _transitive_closure(less: Flags) -> Flags:
    for middle in range(len(less)):
        less = less | (less[:, middle, None] & less[middle])
    return less


class Order:
    """A partial order on values that are exchangeable in the prior."""

    def __init__(self, size: int, pairs: Iterable[tuple[int, int]]) -> None:
        less = np.zeros((size, size), dtype=bool)
        for pair in pairs:
            less[pair] = True
        self.less = _transitive_closure(less)
        if self.less.diagonal().any():
            raise ContradictionError

    @cached_property
    def cones(self) -> list[Floats]:
        """An order whose Hasse diagram is a forest is one cone. Any other is split on an incomparable pair."""
        found, waiting, identity = [], [self.less], np.eye(len(self.less))
        while waiting:
            less = waiting.pop()
            lower, upper = (less & ~(less @ less)).nonzero()
            cone = identity[upper] - identity[lower]
            if np.linalg.matrix_rank(cone) == len(cone):
                found.append(cone)
                continue
            shared = less.astype(int) @ less.T + less.T.astype(int) @ less
            free = (pair for pair in combinations(range(len(less)), 2) if not less[pair] and not less[pair[::-1]])
            pair = max(free, key=lambda each: shared[each])
            for first, second in (pair, pair[::-1]):
                waiting.append(_transitive_closure(less | np.outer(identity[first], identity[second]).astype(bool)))
            if len(found) + len(waiting) > MOST_CONES:
                raise TooManyConesError
        return found

    def log_prior_probability(self) -> float:
        """The number of its linear extensions, over the number of permutations."""
        below = [frozenset(column.nonzero()[0].tolist()) for column in self.less.T]

        @cache
        def rankings(left: frozenset[int]) -> int:
            return sum(rankings(left - {first}) for first in left if not below[first] & left) if left else 1

        return math.log(rankings(frozenset(range(len(below)))) / math.factorial(len(below)))


def joint_cones(parts: Sequence[Sequence[Floats]]) -> list[Floats]:
    """The Cartesian products of cones that constrain disjoint sets of values."""
    return [block_diag(*each) for each in product(*parts)]
