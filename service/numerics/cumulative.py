"""The distribution function of a density that has been integrated."""

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Floats
from service.numerics.quadrature import FRACTIONS, TO_COEFFICIENTS, Quadrature

_TO_ANTIDERIVATIVE = chebyshev.chebint(TO_COEFFICIENTS, lbnd=-1, scl=0.5, axis=1)


class Cumulative:
    """The fraction of a single integral that lies below a point, from the antiderivative on each of its panels."""

    def __init__(self, quadrature: Quadrature) -> None:
        order = quadrature.panels.left_to_right()
        self._panels, heights = quadrature.panels.select(order), quadrature.log_heights[order]
        coefficients = np.exp(heights - heights.max()) @ _TO_ANTIDERIVATIVE
        self._coefficients = coefficients / coefficients.sum()
        self._masses = self._coefficients.sum(axis=1)
        self._before = np.cumsum(self._masses) - self._masses
        self._rises = self._panels.rises
        self._starts = np.maximum.accumulate(self._panels.points(FRACTIONS[[0, -1]])[0].value.min(axis=1))

    def __call__(self, x: Floats) -> Floats:
        panel = np.maximum(self._starts.searchsorted(x, side="right") - 1, 0)
        cosines = 2 * self._panels.select(panel).fractions_at(x) - 1
        # T_k(cos θ) is the real part of exp(iθ)^k, and powers cost far less than cosines.
        turns = cosines + 1j * np.sqrt((1 - cosines) * (1 + cosines))
        powers = np.vander(turns, self._coefficients.shape[1], increasing=True)
        along = np.einsum("ij,ij->i", self._coefficients[panel], powers.real)
        share = self._before[panel] + np.where(self._rises[panel], along, self._masses[panel] - along)
        return np.where(x < self._starts[0], 0.0, np.minimum(np.maximum(share, 0), 1))
