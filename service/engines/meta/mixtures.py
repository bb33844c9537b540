"""Finite mixtures: of normal distributions, for a posterior; and of likelihoods, for an average over models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import optimize, special

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.posterior import PosteriorDistribution
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import spend
from service.numerics.log_value import log_sum_exp
from service.numerics.points import Landmark, Points
from service.numerics.special import HALF_LOG_TWO_PI
from service.priors.distribution import Atom

_VALUES_AT_ONCE = 2**17
_BIN_SCORES = np.linspace(-6, 6, 161)
"""The edges of a posterior's bins, as normal scores."""


def thinned(log_weights: Floats, count: int) -> tuple[Indices, Floats]:
    """A systematic sample of at most `count` points, with their new log weights.

    Points are drawn in proportion to the root of their weight, so that the tails keep many. A point that is sure to
    be drawn keeps its own weight.
    """
    roots = np.exp((log_weights - log_weights.max()) / 2)
    if np.count_nonzero(roots) <= count:
        return np.flatnonzero(roots), log_weights[roots > 0]
    chances = np.minimum(count * roots / roots.sum(), 1)
    is_drawn = np.diff(np.round(np.cumsum(np.where(chances < 1, chances, 0))), prepend=0) > 0
    kept = np.flatnonzero(is_drawn | (chances == 1))
    return kept, log_weights[kept] - np.log(chances[kept])


class Normals(NamedTuple):
    """A mixture of normal distributions. A component with sd 0 is a point."""

    log_weights: Floats
    """Up to a constant."""
    means: Floats
    sds: Floats

    @classmethod
    def points(cls, log_weights: Floats, values: Floats) -> Self:
        return cls(log_weights, values, np.zeros(len(values)))

    @classmethod
    def pooled(cls, weighted: Sequence[tuple["Normals", Floats]]) -> Self:
        """The mixture of several, each with the log of its weight."""
        parts = [
            each._replace(log_weights=each.log_weights - log_sum_exp(each.log_weights) + own) for each, own in weighted
        ]
        return cls(*np.hstack(parts))

    @classmethod
    def binned(cls, posterior: PosteriorDistribution) -> Self:
        """Narrow components in place of a density, one for each bin. An sd of half a bin leaves no ripple."""
        parts: list[tuple[Normals, float]] = []
        for part, log_weight in posterior.weighted():
            if isinstance(part, Atom):
                parts.append((cls.points(np.zeros(1), np.array([part.value])), log_weight))
                continue
            scores = special.ndtri(np.maximum.accumulate(np.clip(part.cdf(part.nodes), 1e-12, 1 - 1e-12)))
            edges = np.interp(_BIN_SCORES, scores, part.nodes)
            log_masses = np.log(np.maximum(np.diff(part.cdf(edges)), 1e-300))
            parts.append((cls(log_masses, (edges[1:] + edges[:-1]) / 2, np.diff(edges) / 2), log_weight))
        return cls.pooled(parts)

    @property
    def weights(self) -> Floats:
        return special.softmax(self.log_weights)

    def mean_and_sd(self) -> tuple[float, float]:
        weights = self.weights
        centre = self.means[weights.argmax()]  # so that a single point has an sd of exactly 0
        mean = float(centre + weights @ (self.means - centre))
        return mean, math.sqrt(weights @ ((self.means - mean) ** 2 + self.sds**2))

    def probability_positive(self) -> float:
        return min(float(self.weights @ special.ndtr(np.nan_to_num(self.means / self.sds, nan=-np.inf))), 1.0)

    def quantiles(self, probabilities: Sequence[float]) -> list[float]:
        """The search runs on an asinh scale, since the tails may reach many orders of magnitude beyond the bulk."""
        weights = self.weights
        centre = self.means[weights.argmax()]
        shifts = self.means - centre
        if not (sizes := abs(shifts) + self.sds).any():
            return [float(centre)] * len(probabilities)
        unit = np.exp(np.average(np.log(sizes[sizes > 0]), weights=weights[sizes > 0] + 1e-300))
        shifts, sds = shifts / unit, np.maximum(self.sds / unit, 1e-12)
        ends = np.arcsinh([(shifts - 9 * sds).min(), (shifts + 9 * sds).max()]) + np.array([-1, 1])
        is_point = self.sds == 0
        points, masses = shifts[is_point], weights[is_point]
        shifts, sds, weights = shifts[~is_point], sds[~is_point], weights[~is_point]

        def excess(u: float, probability: float) -> float:
            spend(3 * len(weights) + len(points) / 4)
            below = masses @ (points <= math.sinh(u)) + weights @ special.ndtr((math.sinh(u) - shifts) / sds)
            return float(special.ndtri(np.clip(below, 1e-15, 1 - 1e-15)) - special.ndtri(probability))

        roots = [optimize.brentq(excess, *ends, args=(each,), xtol=1e-8, maxiter=500) for each in probabilities]
        return [float(centre + unit * math.sinh(root)) for root in roots]


class NormalCurves(Likelihood):
    """A likelihood of μ that is a sum of normal curves. Their means are measured from `origin`."""

    __match_args__ = ()

    def __init__(self, origin: float, curves: Normals, landmark: Landmark) -> None:
        self.origin, self.curves, self._landmark = origin, curves, landmark

    def log_terms(self, from_origin: Floats) -> Floats:
        """Shape (values, curves)."""
        log_areas, means, sds = self.curves
        spend(len(from_origin) * len(means))
        return (log_areas - np.log(sds) - HALF_LOG_TWO_PI) - 0.5 * ((from_origin[:, None] - means) / sds) ** 2

    def log_likelihood(self, points: Points) -> Floats:
        values = points.minus(self.origin)
        blocks = np.array_split(np.ravel(values), np.size(values) * len(self.curves.means) // _VALUES_AT_ONCE + 1)
        return np.concatenate([log_sum_exp(self.log_terms(each), axis=1) for each in blocks]).reshape(np.shape(values))

    def landmarks(self) -> list[Landmark]:
        return [self._landmark]

    @property
    def is_unimodal(self) -> bool:
        return False

    @property
    def condition(self) -> Floats:
        """Through `rounding_error`, it lets quadrature stop at about 1e-8, far below the error of the curves."""
        return 1e7


@dataclass(frozen=True)
class Average(Likelihood):
    """The mean of several models' likelihoods, with equal weights."""

    members: tuple[Likelihood, ...]

    def log_likelihood(self, points: Points) -> Floats:
        return np.logaddexp.reduce([each.log_likelihood(points) for each in self.members]) - math.log(len(self.members))

    def landmarks(self) -> list[Landmark]:
        return [mark for each in self.members for mark in each.landmarks()]

    @property
    def is_unimodal(self) -> bool:
        return False

    @property
    def condition(self) -> Floats:
        return max(each.condition for each in self.members)
