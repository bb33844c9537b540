"""Order constraints, as cones of coefficients."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from service.numerics.arrays import Flags, Floats

MOST_CONES = 64


class ContradictionError(Exception):
    """No values can be in all of these orders."""


class TooManyConesError(Exception):
    pass


class Region(NamedTuple):
    """A union of cones that do not overlap."""

    functions: Floats
    """A column of weights on the coefficients for each value that is constrained."""
    cones: Sequence[Floats]
    """Each has independent lines of weights on those values, whose sums are all positive in it."""


def _closure(less: Flags) -> Flags:
    for middle in range(len(less)):
        less = less | (less[:, middle, None] & less[middle])
    return less


class Order:
    """A partial order of some values that are exchangeable before the data."""

    def __init__(self, size: int, pairs: Iterable[tuple[int, int]]) -> None:
        less = np.zeros((size, size), dtype=bool)
        for pair in pairs:
            less[pair] = True
        self.less = _closure(less)
        if self.less.diagonal().any():
            raise ContradictionError

    @cached_property
    def cones(self) -> list[Floats]:
        """An order whose diagram has no loop is one cone. Any other is split by ordering one more pair."""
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
                waiting.append(_closure(less | np.outer(identity[first], identity[second]).astype(bool)))
            if len(found) + len(waiting) > MOST_CONES:
                raise TooManyConesError
        return found

    def log_prior_chance(self) -> float:
        """The share of all rankings that agree with it."""
        below = [frozenset(column.nonzero()[0].tolist()) for column in self.less.T]

        @cache
        def rankings(left: frozenset[int]) -> int:
            return sum(rankings(left - {first}) for first in left if not below[first] & left) if left else 1

        return math.log(rankings(frozenset(range(len(below)))) / math.factorial(len(below)))


def joint_cones(parts: Sequence[Sequence[Floats]]) -> list[Floats]:
    """For constraints on separate sets of values."""
    return [block_diag(*each) for each in product(*parts)]
