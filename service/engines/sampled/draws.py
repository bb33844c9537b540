"""A posterior as weighted points, and what follows from them: effects, chances, and the evidence under other priors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.linear import Estimates
from service.engines.sampled.modes import Mode
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue
from service.numerics.sobol import REPLICATES, replicated_uniforms

_STANDARD_ERRORS = 5
_LEAST_TAIL = 2e-4
_GRID = np.linspace(-9, 9, 1801)
"""In sds of the normal approximation."""


class Draws(NamedTuple):
    """The posterior is `normal_mass` times a normal distribution, plus the weighted points.

    The normal is a control variate: the points carry only the posterior's difference from it, so a weight may be
    negative. Point i belongs to replicate i mod `REPLICATES`.
    """

    log_integral: LogValue
    points: Floats
    weights: Floats
    normal: Mode | None = None
    normal_mass: float = 0.0

    def _mean(self, values: Floats, under_normal: float = 0.0) -> tuple[float, float]:
        """The posterior mean of a function, and the relative error of the integral of the density times it."""
        replicates = np.arange(len(values)) % REPLICATES
        means = REPLICATES * np.bincount(replicates, self.weights * values) + self.normal_mass * under_normal
        if not (mean := means.mean()) > 0:
            return 1.0, math.inf
        return mean, _STANDARD_ERRORS * (means / mean).std(ddof=1) / math.sqrt(REPLICATES)

    def resampled(self, count: int) -> tuple[Floats, Floats]:
        """A few points and their weights, from the posterior or from the normal that is close to it.

        An approximation to the density is most likely to fail in a tail. So half of the points are spread evenly over
        the log of each parameter's tail probability.
        """
        points, weights = self.points, np.maximum(self.weights, 0)
        if self.normal:
            uniforms = replicated_uniforms(0, count, len(self.normal.point))
            points, weights = self.normal.point + special.ndtri(uniforms) @ self.normal.root.T, np.ones(len(uniforms))
        weights = weights / weights.sum()
        tails = np.zeros(len(points))
        for order in np.argsort(points.T):
            below = np.cumsum(weights[order])
            tails[order] += 1 / (np.minimum(below, 1 - below) + _LEAST_TAIL)
        favours = 1 + tails / (weights @ tails)
        order = np.argsort(favours)
        chosen = order[np.searchsorted(np.cumsum((weights * favours)[order]), 2 * (np.arange(count) + 0.5) / count)]
        return points[chosen], 1 / favours[chosen] / (1 / favours[chosen]).sum()

    def reweighted(self, log_ratios: Floats, log_under_normal: float = -math.inf) -> LogValue:
        """The log integral of the density times a function, which is given at the points and as its normal mean."""
        spend(CALL / 4 + 3 * len(log_ratios))
        top = max(log_ratios.max(), log_under_normal, -1e300)
        ratios = np.exp(log_ratios - top)
        mean, error = self._mean(ratios, math.exp(log_under_normal - top))
        # Where a few points hold the mass, their spread understates the error. So the heaviest is added to it.
        heaviest = max(abs(self.weights * ratios).max() / mean - 2 * abs(self.weights).max(), 0)
        # Any part of the integral's own error that the replicates do not show is carried over.
        own = float(self.log_integral.error)
        error = max(error + max(own - self._mean(np.ones(len(ratios)), 1.0)[1], 0), own) + heaviest
        return LogValue(self.log_integral.value + top + math.log(mean), error)

    def with_prior_sds(self, old: Floats, new: Floats) -> LogValue:
        """The log integral if the leading parameters' independent normal priors had other sds."""
        added, constant, size = new**-2 - old**-2, np.log(old / new).sum(), len(old)
        log_ratios = constant - self.points[:, :size] ** 2 @ added / 2
        if not self.normal:
            return self.reweighted(log_ratios)
        mean, root = self.normal.point[:size], self.normal.root[:size]
        values, vectors = np.linalg.eigh(np.eye(root.shape[1]) + (root.T * added) @ root)
        shift = (added * mean) @ root @ vectors
        # The points say nothing of a posterior that has moved away from them, or has widened past them.
        if not (values.min() > 0.6 and np.linalg.norm(shift / values) < 1):
            return LogValue(0.0, math.inf)
        log_mean = constant + (shift**2 @ (1 / values) - added @ mean**2 - np.log(values).sum()) / 2
        return self.reweighted(log_ratios, log_mean)

    def summaries(self, functions: Floats, probabilities: Sequence[float], origin: Floats = 0.0) -> Estimates:
        """Of `origin` plus linear functions of the leading parameters, of shape (parameters, functions)."""
        spend(CALL + functions.shape[1] * (CALL + 20 * len(self.points)))
        origins = np.broadcast_to(origin, functions.shape[1])
        found = np.array([self._summary(*each, probabilities) for each in zip(functions.T, origins, strict=True)]).T
        return Estimates(found[0], found[1], found[3:], found[2])

    def _summary(self, function: Floats, origin: float, probabilities: Sequence[float]) -> list[float]:
        size, centre, width = len(function), 0.0, 0.0
        values, weights = self.points[:, :size] @ function, self.weights
        if self.normal:
            centre = float(self.normal.point[:size] @ function)
            width = math.hypot(*(function @ self.normal.root[:size]))
        mean = float(self.normal_mass * centre + weights @ values)
        variance = self.normal_mass * (width**2 + (centre - mean) ** 2) + weights @ (values - mean) ** 2

        def lower_tail(sign: int) -> tuple[Floats, Floats]:
            """The cdf of the function or of its negative, so that no tail is 1 less the rest."""
            order = np.argsort(sign * values)
            knots, sums = sign * values[order], np.cumsum(weights[order])
            if not width:
                return knots, np.maximum.accumulate(np.clip(sums - weights[order] / 2, 0, 1))
            grid = sign * centre + width * _GRID
            cdf = self.normal_mass * special.ndtr(_GRID) + np.append(0, sums)[np.searchsorted(knots, grid)]
            return grid, np.maximum.accumulate(np.clip(cdf, 0, 1))

        (lows, below), (highs, above) = lower_tail(1), lower_tail(-1)
        quantiles = [np.interp(p, below, lows) if p <= 0.5 else -np.interp(1 - p, above, highs) for p in probabilities]
        positive = float(np.interp(0.0, highs, above, left=0, right=1))
        return [origin + mean, math.sqrt(max(variance, 0)), positive, *(origin + each for each in quantiles)]
