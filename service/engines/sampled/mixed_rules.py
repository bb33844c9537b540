"""Randomly shifted lattice rules, for integrands that are roughly a standard normal density.

A rule is a quadrature, whose error falls quickly with its size in one or two dimensions. The random shift also makes
it unbiased. So the errors of thousands of blocks cancel rather than add up, and what is left shows in the replicates.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special

from service.engines.linear import UnresolvedError
from service.numerics.arrays import Floats

Uniforms: TypeAlias = Callable[[tuple[int, ...]], Floats]
"""Gives uniform random numbers that broadcast to a shape."""

_MOST_UNPAIRED = 2
"""In more dimensions a small lattice is too sparse to cancel skew, so nodes always come in antithetic pairs."""
_SIZES = (2, 5, 8, 13, 21, 34, 55, 89, 144, 233)
"""Fibonacci numbers make the best lattices in two dimensions."""


@cache
def _lattice(count: int, dimensions: int) -> Floats:
    """The Korobov lattice in the unit cube that has the least P₂ criterion (Sloan and Joe, 1994, chapter 4)."""

    def points(base: int) -> Floats:
        return np.outer(np.arange(count), [pow(base, at, count) for at in range(dimensions)]) % count / count

    def criterion(x: Floats) -> float:
        return round(float(np.prod(1 + 12 / max(dimensions, 1) * (x * x - x + 1 / 6), axis=1).mean()), 10)

    return min((points(base) for base in range(1, count // 2 + 2) if math.gcd(base, count) == 1), key=criterion)


class Rule(NamedTuple):
    size: int
    spread: float
    """The sd of the normal whose quantiles map the lattice to nodes. At 0, the rule is Laplace's approximation."""
    is_paired: bool = False
    """Whether each node comes with its mirror image."""

    def nodes(self, shape: tuple[int, ...], uniforms: Uniforms) -> Iterator[tuple[Floats, Floats]]:
        """Each node, with the log of its weight times (2π)^(−dimensions/2). The dimensions are the last axis."""
        dimensions = shape[-1]
        if not self.spread or not dimensions:
            yield np.zeros(shape), np.zeros(shape[:-1])
            return
        signs = (1, -1) if self.is_paired else (1,)
        lattice, shifts = _lattice(-(-self.size // len(signs)), dimensions), uniforms(shape)
        log_volume = dimensions * math.log(self.spread) - math.log(len(lattice) * len(signs))
        for point in lattice:
            shifted = shifts + point
            normals = special.ndtri(np.maximum(shifted - np.floor(shifted), 1e-16))
            log_weights = np.einsum("...i,...i->...", normals, normals) / 2 + log_volume
            for sign in signs:
                yield sign * self.spread * normals, log_weights


LAPLACE = Rule(1, 0.0)


def _candidates(dimensions: int) -> Iterator[Rule]:
    """In order of size. The spreads are empirical.

    A wide rule is like the trapezoid rule, and is safe with heavy tails. It needs several nodes along each axis, so in
    many dimensions a narrow one, which is antithetic sampling, is better.
    """
    is_paired = dimensions > _MOST_UNPAIRED
    if dimensions == _MOST_UNPAIRED:  # blocks of many rows are so nearly normal that one pair will do
        yield Rule(2, 1.02, is_paired=True)
    for size in _SIZES:
        wide, narrow = 1.15 * size ** (0.5 / dimensions), 1 + 0.3 / dimensions
        if is_paired:
            yield Rule(size, narrow, is_paired)
        if size > 2.2**dimensions:
            yield Rule(size, math.sqrt(wide * narrow) if is_paired else wide, is_paired)


def smallest_rule(logs: Callable[[Rule], Floats], dimensions: int, variance: float) -> Rule:
    """The first with which a sum of log integrals has this variance. `logs` gives shape (trials, integrals...)."""
    if not dimensions:
        return LAPLACE
    for rule in _candidates(dimensions):
        if (found := logs(rule).var(axis=0, ddof=1).sum()) <= variance:
            return rule
    if not found < 1:  # beyond this, the estimate's tail is too heavy for replicates to show its error
        raise UnresolvedError
    return rule
