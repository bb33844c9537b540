"""The likelihood of the g's, expanded about one point G₀ in the posterior correlations between components.

In units of the prior sd at G₀, let the coefficients have posterior mean m and covariance σ²·S. With D = G₀/G − I,

|I + G·X′X| = |I + G₀·X′X| · |G/G₀| · |I + D·S|   and   Q = Q₀ + m′(D⁻¹ + S)⁻¹m.

Rotate each component so that its own block of S is diagonal, with entries s, and call the rest of S the matrix E.
Without E, both are sums over the components, in k = d / (1 + d·s). That gives each slice through G₀ exactly.
The leading terms in E are ¼·Σ E²ᵢⱼ·kᵢ·kⱼ in −½·log |I + G·X′X|, and −Σ Eᵢⱼ·mᵢkᵢ·mⱼkⱼ in Q.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from service.engines.gaussian.equations import JITTER
from service.engines.gaussian.fit import GaussianFit
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

_MOST_COLUMNS = 300
"""Empirical: beyond this, the dense inverse costs more than the points that it saves."""
_MOST_CONDITION = 1e9
"""Bounds N·g and 1 / Q, each of which multiplies the rounding error."""


def can_expand(fit: GaussianFit, centre: Floats) -> bool:
    condition = fit.df * max(centre.max(), 1 / fit.least_residual)
    return bool(sum(fit.equations.sizes) <= _MOST_COLUMNS and condition < _MOST_CONDITION)


class Expansion:
    """It only guides the sampling, so an error here costs points and not accuracy."""

    def __init__(self, fit: GaussianFit, variances: Sequence[Floats], centre: Floats) -> None:
        """`variances` holds the nodes of each axis, and `centre` is G₀."""
        equations, size = fit.equations, sum(fit.equations.sizes)
        spend(CALL + size**3 / 50)
        self._blocks = [slice(*ends) for ends in pairwise(np.cumsum([0, *equations.sizes]))]
        sds, products = np.sqrt(centre[equations.component_of]), equations.dense()
        inverse = np.linalg.inv(products + np.diag(JITTER * products.diagonal() + np.append(sds**-2, 0)))
        means, order = inverse @ fit.projections, np.argsort(equations.component_of, kind="stable")
        residual = 1 - means @ fit.projections
        means, cross = (means[:-1] / sds)[order], (inverse[:-1, :-1] / sds / sds[:, None])[order][:, order]
        self.slices: list[tuple[Floats, Floats]] = []
        """For each axis, −½·log |I + G·X′X| up to a constant, and Q."""
        self.gains: list[Floats] = []
        """For each axis, k. Shape (nodes, coefficients)."""
        for block, nodes, own in zip(self._blocks, variances, centre, strict=True):
            ratios = own / nodes[:, None]
            values, rotation = np.linalg.eigh(cross[block, block])
            means[block], cross[block] = rotation.T @ means[block], rotation.T @ cross[block]
            cross[:, block] = cross[:, block] @ rotation
            cross[block, block], values = 0, np.minimum(abs(values), 1)
            pivots = 1 - values + values * ratios
            self.gains.append((ratios - 1) / pivots)
            residuals = np.maximum(residual + self.gains[-1] @ means[block] ** 2, fit.least_residual / 2)
            self.slices.append((-np.log(pivots / ratios).sum(axis=1) / 2, residuals))
        self._forms = np.array([cross**2 / 4, -cross * means * means[:, None]])

    def interactions_of(self, gains: Floats) -> Floats:
        """The leading terms in E, in −½·log |I + G·X′X| and in Q, for k of shape (sets, points, coefficients).

        They are linear in each component's k, so their mean over independent g's is their value at the mean k.
        """
        return np.vecdot(gains @ self._forms[:, None], gains)

    @cached_property
    def _pair_tables(self) -> Floats:
        """The terms of each pair of nodes, with the axes laid end to end. Shape (2, nodes²)."""
        tables = self._forms
        spend(sum(map(len, self.gains)) ** 2 / 5)
        for _ in range(2):
            rows = [own @ tables[:, block] for own, block in zip(self.gains, self._blocks, strict=True)]
            tables = np.concatenate(rows, axis=1).mT
        return tables.mT.reshape(2, -1)

    def interactions_at(self, points: Indices) -> Floats:
        """The same terms at points of the grid. Shape (2, points)."""
        starts, found = np.cumsum([0, *map(len, self.gains)]), np.zeros((2, len(points)))
        nodes = np.ascontiguousarray((points + starts[:-1]).T)
        for axis in range(1, len(nodes)):
            found += self._pair_tables.take(nodes[axis] * starts[-1] + nodes[:axis], axis=1).sum(axis=1)
        return 2 * found
