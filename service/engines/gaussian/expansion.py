"""The likelihood of the g's, expanded about one point G₀ into terms for single components and for pairs.

In units of the prior sd at G₀, let the coefficients have posterior mean m and covariance σ²·S. With D = G₀/G − I,

|I + G·X′X| = |I + G₀·X′X| · |G/G₀| · |I + D·S|   and   Q = Q₀ + m′(D⁻¹ + S)⁻¹m.

Rotate each component so that its own block of S is diagonal, with entries s. Moving its g alone adds Σ log(1 + d·s)
to log |I + D·S|, and Σ m²·k to Q, where k = d / (1 + d·s). That gives each slice through G₀ exactly.

The move also changes each other coefficient's sᵢ by −Σⱼ S²ᵢⱼ·kⱼ, and its mᵢ by −Σⱼ Sᵢⱼ·kⱼ·mⱼ.
The same formulas then give the interaction with a second, smaller component.
That ignores new correlations within the smaller one, so it is exact where that has one column.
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


def changes(ratios: Floats, variances: Floats, means: Floats) -> Floats:
    """In −½·log |I + G·X′X| and in Q, as a component moves to each G₀/G. Its s and m have shape (coefficients, …)."""
    variances = np.minimum(abs(variances), 1)[..., None]
    pivots = 1 - variances + variances * ratios
    in_residual = (means[..., None] ** 2 / pivots).sum(axis=0) * (ratios - 1)
    return np.array([(len(means) * np.log(ratios) - np.log(pivots).sum(axis=0)) / 2, in_residual])


class Expansion:
    """It only guides the sampling, so an error here costs points and not accuracy."""

    def __init__(self, fit: GaussianFit, variances: Sequence[Floats], centre: Floats) -> None:
        """`variances` holds the nodes of each axis, and `centre` is G₀."""
        equations, size = fit.equations, sum(fit.equations.sizes)
        spend(CALL * (1 + len(variances) / 4) + size**3 / 50)
        self._blocks = [slice(*ends) for ends in pairwise(np.cumsum([0, *equations.sizes]))]
        self._largest_first = np.argsort(np.negative(equations.sizes), kind="stable").tolist()
        self._ratios = [own / nodes for own, nodes in zip(centre, variances, strict=True)]
        sds, products = np.sqrt(centre[equations.component_of]), equations.dense()
        inverse = np.linalg.inv(products + np.diag(JITTER * products.diagonal() + np.append(sds**-2, 0)))
        means, order = inverse @ fit.projections, np.argsort(equations.component_of, kind="stable")
        residual = 1 - means @ fit.projections
        means, cross = (means[:-1] / sds)[order], (inverse[:-1, :-1] / sds / sds[:, None])[order][:, order]
        self._means, self._cross, self._variances = means, cross, np.empty(size)
        self.slices: list[tuple[Floats, Floats]] = []
        """For each axis, −½·log |I + G·X′X| up to a constant, and Q."""
        for block, ratios in zip(self._blocks, self._ratios, strict=True):
            values, rotation = np.linalg.eigh(cross[block, block])
            means[block], cross[block] = rotation.T @ means[block], rotation.T @ cross[block]
            cross[:, block] = cross[:, block] @ rotation
            self._variances[block] = np.minimum(abs(values), 1)
            in_log_det, in_residual = changes(ratios, values, means[block])
            self.slices.append((in_log_det, np.maximum(residual + in_residual, fit.least_residual / 2)))

    @cached_property
    def _pair_tables(self) -> list[Floats]:
        """For each axis, largest first: shape (2, the nodes of all the axes before it, its own nodes)."""
        tables, (in_variances, in_means) = [], np.empty((2, len(self._means), 0))
        for axis in self._largest_first:
            block, ratios = self._blocks[axis], self._ratios[axis]
            variances, means, cross = self._variances[block, None], self._means[block, None], self._cross[:, block]
            spend(in_means[block].size * len(ratios))
            moved = changes(ratios, variances - in_variances[block], means - in_means[block])
            tables.append(moved - changes(ratios, variances, means))
            gains = (ratios - 1) / (1 - variances + variances * ratios)
            in_variances = np.hstack([in_variances, cross**2 @ gains])
            in_means = np.hstack([in_means, cross @ (gains * means)])
        return tables

    def interactions_at(self, points: Indices) -> Floats:
        """What the pairs add to the slices, in −½·log |I + G·X′X| and in Q. Shape (2, points)."""
        found, nodes = np.zeros((2, len(points))), points.T[self._largest_first]
        rows = nodes + np.array([table.shape[1] for table in self._pair_tables])[:, None]
        for at, table in enumerate(self._pair_tables):
            found += table.reshape(2, -1).take(rows[:at] * table.shape[2] + nodes[at], axis=1).sum(axis=1)
        return found

    def mean_interactions(self, masses: Sequence[Floats]) -> Floats:
        """Their means over independent g's, with masses of shape (sets, rows, nodes). Shape (2, sets, rows)."""
        ordered = [masses[axis] for axis in self._largest_first]
        every = np.concatenate(ordered, axis=2)
        pairs = zip(self._pair_tables, ordered, strict=True)
        return sum(np.vecdot(every[..., : table.shape[1]] @ table[:, None], own) for table, own in pairs)
