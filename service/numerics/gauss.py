"""A fixed Gauss–Legendre rule for a smooth unimodal integrand, with a convergence check.

The substitution x = centre + width·sinh(u) makes the nodes dense near the centre and sparse in the tails.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from service.numerics.arrays import Flags, Floats, sum_lines

# An n-point rule is exact to degree 2n − 1, so its error is far below the Legendre coefficients of degree near n. This
# limit and `RELATIVE_ERROR` are empirical: tests/engines/univariate/test_quick.py holds them.
_LARGEST_LAST_COEFFICIENT = 4e-8
_LAST_COEFFICIENTS = 4
_NODES_PER_WIDTH = 3.0
"""A pole this many node spacings from the real axis gives an error e^(−3π) times those coefficients."""

RELATIVE_ERROR = 4e-11


@cache
def _rule(size: int) -> tuple[Floats, Floats, Floats]:
    """The nodes, the weights, and the matrix from values to the last orthonormal Legendre coefficients."""
    nodes = legendre.leggauss(size)[0]
    # NumPy's weights lose precision near the ends of a large rule. The Christoffel sum of squares does not.
    weights = 1 / (legendre.legvander(nodes, size - 1) ** 2 @ (np.arange(size) + 0.5))
    orders = np.arange(size - _LAST_COEFFICIENTS, size)
    last = legendre.legvander(nodes, size - 1)[:, orders] * np.sqrt(2 * orders + 1)
    return nodes, weights, weights * last.T


class GaussRule(NamedTuple):
    """One rule per integral. Arrays of nodes have shape (integrals, nodes).

    They are in Fortran order, so that NumPy's inner loops run over the many integrals and not the few nodes.
    """

    size: int
    centre: Floats
    width: Floats
    middle: Floats
    half: Floats
    """The middle of the range in u, and half its length."""

    @classmethod
    def over(cls, lower: Floats, upper: Floats, centre: Floats, width: Floats, size: int) -> "GaussRule":
        first, last = np.arcsinh((lower - centre) / width), np.arcsinh((upper - centre) / width)
        return cls(size, centre, width, (first + last) / 2, (last - first) / 2)

    def offsets(self) -> tuple[Floats, Floats]:
        """x − centre at the nodes, and cosh(u), which is the Jacobian up to a constant per integral."""
        u = (_rule(self.size)[0][:, None] * self.half).T
        u += self.middle[:, None]
        offsets = np.sinh(u)
        offsets *= self.width[:, None]
        return offsets, np.cosh(u, out=u)

    def log_integral(self, log_heights: Floats, stretch: Floats) -> tuple[Floats, Flags]:
        """The log integrals, and whether each converged. `log_heights` is overwritten."""
        top = log_heights.max(axis=1)
        log_heights -= top[:, None]
        heights = np.exp(log_heights, out=log_heights)
        heights *= stretch
        _, weights, to_last = _rule(self.size)
        # Unlike BLAS, this rounds a row identically in any batch.
        total = sum_lines(np.multiply(heights.T, weights[:, None], order="C"))
        converged = abs(to_last @ heights.T).max(axis=0) < _LARGEST_LAST_COEFFICIENT * total
        return top + np.log(total * self.half * self.width), converged

    def resolves(self, place: Floats, size: Floats) -> Flags:
        """Whether the node spacing at `place` resolves a feature of width `size`, however small its mass."""
        spacing = np.pi / self.size * self.half * np.hypot(self.width, place - self.centre)
        return size >= _NODES_PER_WIDTH * spacing
