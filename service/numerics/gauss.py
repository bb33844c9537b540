"""One Gauss–Legendre rule for a smooth bump, which says whether it resolved the bump.

The nodes lie at centre + width·sinh(u), so they are dense near the centre and thin out geometrically.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from service.numerics.arrays import Flags, Floats, sum_lines

# The rule is exact to twice the degree that its nodes can show, so its error is far below the last coefficients.
_LARGEST_LAST_COEFFICIENT = 4e-8
_LAST_COEFFICIENTS = 4
_NODES_IN_A_FEATURE = 3.0
"""A pole this many node spacings off the axis makes the error smaller than those coefficients by e^(3π)."""

RELATIVE_ERROR = 4e-11


@cache
def _rule(size: int) -> tuple[Floats, Floats, Floats]:
    """The nodes, their weights, and a line of weights for each of the last orthonormal coefficients."""
    nodes = legendre.leggauss(size)[0]
    # NumPy's weights lose digits near the ends of a large rule. A sum of squares does not.
    weights = 1 / (legendre.legvander(nodes, size - 1) ** 2 @ (np.arange(size) + 0.5))
    orders = np.arange(size - _LAST_COEFFICIENTS, size)
    last = legendre.legvander(nodes, size - 1)[:, orders] * np.sqrt(2 * orders + 1)
    return nodes, weights, weights * last.T


class GaussRule(NamedTuple):
    """For columns of integrals. Arrays of nodes have a line for each.

    They are in Fortran order, in which NumPy's inner loops run along the many integrals and not the few nodes.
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
        """From the centre, and their stretch up to each line's own factor."""
        u = (_rule(self.size)[0][:, None] * self.half).T
        u += self.middle[:, None]
        offsets = np.sinh(u)
        offsets *= self.width[:, None]
        return offsets, np.cosh(u, out=u)

    def log_integral(self, log_heights: Floats, stretch: Floats) -> tuple[Floats, Flags]:
        """With whether each is resolved. `log_heights` is overwritten."""
        top = log_heights.max(axis=1)
        log_heights -= top[:, None]
        heights = np.exp(log_heights, out=log_heights)
        heights *= stretch
        _, weights, to_last = _rule(self.size)
        # Unlike a matrix product, this gives a line the same bits in any batch.
        total = sum_lines(np.multiply(heights.T, weights[:, None], order="C"))
        is_resolved = abs(to_last @ heights.T).max(axis=0) < _LARGEST_LAST_COEFFICIENT * total
        return top + np.log(total * self.half * self.width), is_resolved

    def resolves(self, place: Floats, size: Floats) -> Flags:
        """Whether the nodes near a place are close enough for a feature of this size, however little mass it has."""
        spacing = np.pi / self.size * self.half * np.hypot(self.width, place - self.centre)
        return size >= _NODES_IN_A_FEATURE * spacing
