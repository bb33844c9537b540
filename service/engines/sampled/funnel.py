"""A non-centred parameterisation, for a posterior whose last parameter sets the spread of the others.

The larger a negative binomial's φ, the wider the coefficients' posterior. No fixed proposal fits that funnel. So the
other parameters are rescaled by their conditional sds, and log φ is mapped to its approximate normal score.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.sampled.modes import LogDensity, Mode
from service.numerics.arrays import Floats

_NODES = np.sinh(np.linspace(-4, 4, 41)) * 1.5
"""Where the conditional posterior is expanded, in sds from the mode."""
_LOWEST_LOG = -40
"""Nodes whose log marginal density is this far below the highest are dropped."""
_LARGEST_SCORE = 6.5


class Funnel(NamedTuple):
    """Maps points that are nearly standard normal to the model's parameters."""

    last: Callable[..., Floats]
    """The last parameter as a spline in its normal score."""
    conditional: Callable[[Floats], Floats]
    """Given the last parameter, the others' means and then their log sds, along the axes."""
    centre: Floats
    axes: Floats

    @classmethod
    def around(
        cls, mode: Mode, log_density: LogDensity, derivatives: Callable[[Floats], tuple[Floats, Floats]]
    ) -> "Funnel":
        """`derivatives` gives the gradient and the negative Hessian at a point."""
        from scipy.interpolate import CubicHermiteSpline, CubicSpline  # slow to import

        centre, width = mode.point[:-1], np.linalg.norm(mode.root[-1])

        def at(last: float) -> tuple[Floats, Floats]:
            gradient, information = derivatives(np.append(centre, last))
            return gradient[:-1], information[:-1, :-1]

        # These axes make the conditional information diagonal at the mode and at one sd above it.
        root = np.linalg.inv(np.linalg.cholesky(at(mode.point[-1])[1])).T
        axes = root @ np.linalg.eigh(root.T @ at(mode.point[-1] + width)[1] @ root)[1]
        nodes = mode.point[-1] + width * _NODES
        heights = log_density(np.column_stack([np.tile(centre, (len(nodes), 1)), nodes]))
        nodes = nodes[heights > heights.max() + 5 * _LOWEST_LOG]
        gradients, informations = map(np.array, zip(*map(at, nodes), strict=True))
        precisions = ((informations @ axes) * axes).sum(axis=1)
        means, log_sds = np.clip(gradients @ axes / precisions, -5, 5), -np.log(precisions) / 2
        logs = log_density(np.column_stack([centre + means @ axes.T, nodes])) + log_sds.sum(axis=1)

        grid = np.interp(np.linspace(0, len(nodes) - 1, 2000), np.arange(len(nodes)), nodes)
        fine = np.exp(np.clip(CubicSpline(nodes, logs - logs.max())(grid), 2 * _LOWEST_LOG, 1))
        masses = (fine[1:] + fine[:-1]) * np.diff(grid) / 2
        below, above = np.cumsum(masses)[:-1] / masses.sum(), np.cumsum(masses[::-1])[-2::-1] / masses.sum()
        scores = special.ndtri(np.minimum(below, above)) * np.where(below < above, 1, -1)
        knots = np.linspace(max(scores[0], -_LARGEST_SCORE), min(scores[-1], _LARGEST_SCORE), 40)
        values = np.interp(knots, scores, grid[1:-1])
        slopes = np.exp(-(knots**2) / 2) / math.sqrt(2 * math.pi) * masses.sum() / np.interp(values, grid, fine)
        secants = np.diff(values) / np.diff(knots)
        slopes = np.minimum(slopes, 2 * np.minimum(np.append(secants, np.inf), np.append(np.inf, secants)))  # monotone
        ends = np.array([-1e4, 1e4])  # the map is linear beyond the knots
        knots, values, slopes = (
            np.insert(each, [0, len(each)], each[[0, -1]] + rise)
            for each, rise in ((knots, ends), (values, ends * slopes[[0, -1]]), (slopes, 0))
        )
        spline = CubicSpline(nodes, np.hstack([means, log_sds]))

        def conditional(last: Floats) -> Floats:
            return spline(np.clip(last, nodes[0], nodes[-1]))

        return cls(CubicHermiteSpline(knots, values, slopes), conditional, centre, axes)

    def original(self, points: Floats) -> tuple[Floats, Floats]:
        """The model's parameters, and the log of the map's Jacobian."""
        last = self.last(points[:, -1])
        means, log_sds = np.split(self.conditional(last), 2, axis=1)
        others = self.centre + (means + np.exp(log_sds) * points[:, :-1]) @ self.axes.T
        log_volume = np.log(self.last(points[:, -1], 1)) + log_sds.sum(axis=1) + np.linalg.slogdet(self.axes)[1]
        return np.column_stack([others, last]), log_volume
