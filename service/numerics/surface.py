"""Polynomial interpolation of a smooth function on the unit square, at Chebyshev nodes."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats
from service.numerics.polynomial import horner


class Surface:
    def __init__(self, function: Callable[[Floats, Floats], Floats], sizes: tuple[int, int]) -> None:
        self._function, self._sizes = function, sizes

    @cached_property
    def _powers(self) -> Floats:
        """Coefficients of powers of 2x − 1. The function is smooth enough that this basis loses no digits."""
        nodes = [chebyshev.chebpts1(size) for size in self._sizes]
        values = self._function(*np.meshgrid(*((each + 1) / 2 for each in nodes), indexing="ij"))
        for each in nodes:
            values = np.linalg.solve(np.vander(each, increasing=True), values).T
        return np.ascontiguousarray(values.T)

    def __call__(self, by_row: Floats, by_point: Floats) -> Floats:
        """The first argument is constant along each row, so each row needs only a polynomial in the second."""
        monomials = np.vander(np.ravel(2 * by_row - 1), self._sizes[0], increasing=True)
        coefficients = np.einsum("ri,ji->jr", monomials, self._powers).reshape(-1, *np.shape(by_row))
        return horner(coefficients, 2 * by_point - 1)
