"""A non-centred parameterisation for mixed models.

The larger a random term's sd, the wider the posterior of the coefficients that it varies. No fixed proposal fits that
funnel. So each sd stretches the other parameters about their conditional mean, along axes of its own.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.sampled.modes import LogDensity, Mode, climb
from service.numerics.arrays import Floats

_PROBE = 1.5
"""The stretching is measured this many posterior sds above the mode."""
_LARGEST_SHARE = 0.95
"""It keeps the map invertible at an sd of 0."""


def exponential_quantiles(scores: Floats) -> Floats:
    """The standard exponential variables that have these normal scores."""
    return -special.log_ndtr(-np.maximum(scores, -30))


def _conditional_root(log_density: LogDensity, point: Floats, widths: Floats) -> Floats:
    """Of the covariance of the leading parameters, one for each of the `widths`, with the others held at `point`."""
    count = len(widths)

    def conditional(points: Floats) -> Floats:
        return log_density(np.hstack([points, np.tile(point[count:], (len(points), 1))]))

    return climb(conditional, point[:count], widths, most_steps=0).root


class Stretch(NamedTuple):
    """The random sds are the last parameters of a point."""

    centre: Floats
    regression: Floats
    """Of the other parameters on the random sds' normal scores."""
    axes: Floats
    """Shape (terms, other parameters, axes)."""
    shares: Floats
    """Of the variance along each axis, at the mode, that is in proportion to the term's. Shape (terms, axes)."""

    @classmethod
    def around(cls, log_density: LogDensity, mode: Mode, terms: int) -> "Stretch":
        covariance, count = mode.root @ mode.root.T, len(mode.point) - terms
        sds = np.sqrt(covariance.diagonal()[count:])
        regression = np.linalg.solve(covariance[count:, count:], covariance[count:, :count])
        root = np.linalg.cholesky(covariance[:count, :count] - covariance[:count, count:] @ regression)
        axes, shares = np.zeros((terms, count, count)), np.zeros((terms, count))
        for at, shift in enumerate(_PROBE * np.diag(sds) if count else ()):
            point = mode.point + np.append(shift @ regression, shift)
            wider = _conditional_root(log_density, point, 1 / np.linalg.norm(np.linalg.inv(root), axis=0))
            vectors, ratios, _ = np.linalg.svd(np.linalg.solve(root, wider))
            growth = (exponential_quantiles(point[count + at]) / exponential_quantiles(mode.point[count + at])) ** 2
            axes[at], shares[at] = root @ vectors, np.clip((ratios**2 - 1) / (growth - 1), 0, _LARGEST_SHARE)
        return cls(mode.point, regression, axes, shares)

    def original(self, points: Floats) -> tuple[Floats, Floats]:
        """The model's parameters, and the log of the map's Jacobian."""
        count = self.axes.shape[1]
        scores, centre = points[:, count:], self.centre[count:]
        means = self.centre[:count] + (scores - centre) @ self.regression
        residuals, log_volume = points[:, :count] - means, np.zeros(len(points))
        growths = (exponential_quantiles(scores) / exponential_quantiles(centre)) ** 2
        for axes, shares, growth in zip(self.axes, self.shares, growths.T, strict=True):
            ratios = np.sqrt(1 + np.outer(growth - 1, shares))
            residuals = (np.linalg.solve(axes, residuals.T).T * ratios) @ axes.T
            log_volume += np.log(ratios).sum(axis=1)
        return np.hstack([means + residuals, scores]), log_volume
