"""The prior or posterior distribution of the parameter, with its quantiles and moments."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal_of_part, posterior_quadrature
from service.numerics.arrays import Floats, Indices
from service.numerics.cumulative import Cumulative
from service.numerics.log_value import log_sum_exp
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import FRACTIONS, WEIGHTS, refine
from service.priors.distribution import Atom, Density, Distribution

_EVEN_FRACTIONS = np.arange(1, 16) / 16
_AROUND_SECANT = np.outer([-1, 1], 16.0 ** -np.arange(1, 9)).ravel()
"""Each step of the quantile search tries evenly spaced points in its bracket, and points around the secant estimate."""
_QUANTILE_TOLERANCE = 1e-11
"""The search stops when the bracket's probability is this fraction of the smaller tail probability."""
# The largest quadrature error estimate to accept. It is conservative: such noise moves a quantile by under 1e-6 sd.
_LARGEST_ERROR = 1e-4


@dataclass(frozen=True)
class NoData(Likelihood):
    def log_likelihood(self, points: Points) -> Floats:
        return np.float64(0)

    def landmarks(self) -> list[Landmark]:
        return []


class Piece:
    """The unnormalised posterior, likelihood × prior density, on one interval."""

    def __init__(self, likelihood: Likelihood, density: Density, lower: Floats, upper: Floats) -> None:
        self.likelihood, self.density, self.lower, self.upper = likelihood, density, lower, upper
        self.quadrature = posterior_quadrature(likelihood, density.family, lower, upper)
        self.log_mass = float(self.quadrature.total.value[0] - density.log_mass.value)

    @cached_property
    def cdf(self) -> Cumulative:
        return Cumulative(self.quadrature)

    @cached_property
    def nodes(self) -> Floats:
        values = self.quadrature.panels.points(FRACTIONS[::4])[0].value
        return np.unique(np.clip(values[np.isfinite(values)], self.lower, self.upper))

    @cached_property
    def highest_moment(self) -> int:
        """The highest finite moment, up to 2. A tail |θ|^−k has the moments of order below k − 1."""
        ends = zip((self.lower, self.upper), self.likelihood.tail_powers, strict=True)
        power = self.density.family.tail_power + min((tail for end, tail in ends if np.isinf(end)), default=math.inf)
        return int(power > 2) + int(power > 3)

    @cached_property
    def moments(self) -> tuple[float, float, float]:
        """A centre near the median, mean − centre, and the sd. A moment that does not exist is NaN.

        The panels are refined for the integrand times |θ − centre|^k, so that the tails are resolved too.
        """
        power, likelihood, family = self.highest_moment, self.likelihood, self.density.family
        centre = float(self.nodes[min(self.cdf(self.nodes).searchsorted(0.5), len(self.nodes) - 1)])
        if not power:
            return centre, math.nan, math.nan

        def log_weighted(points: Points, _: Indices) -> Floats:
            return likelihood.log_likelihood(points) + family.log_density(points) + power * points.log_distance(centre)

        _, panels, heights = self.quadrature
        heights = heights + power * panels.points(FRACTIONS)[0].log_distance(centre)
        found = refine(log_weighted, panels, heights, 1, likelihood.condition + family.condition)
        points, log_total = found.panels.points(FRACTIONS)[0], self.quadrature.total.value[0]
        distance = points.minus(centre)
        log_terms = found.log_heights - log_total - (power - 1) * np.where(distance, points.log_distance(centre), 0)
        shift = np.exp(log_terms) * np.sign(distance)
        offset, root = float((shift * WEIGHTS).sum()), float(np.exp((found.total.value[0] - log_total) / 2))
        return centre, offset, root * math.sqrt(max(1 - (offset / root) ** 2, 0)) if power == 2 and root else math.nan


Component: TypeAlias = Atom | Piece


def weighted_components(prior: Distribution, likelihood: Likelihood) -> list[tuple[Component, float]]:
    """Each component of the prior, with log(prior weight × marginal likelihood)."""
    weighted: list[tuple[Component, float]] = []
    for part, log_weight in zip(prior.parts, prior.log_weights, strict=True):
        if isinstance(part, Atom):
            weighted.append((part, log_weight + log_marginal_of_part(likelihood, part).value[0]))
        else:
            pieces = [Piece(likelihood, part, *interval) for interval in part.intervals]
            weighted += [(piece, float(log_weight) + piece.log_mass) for piece in pieces]
    return weighted


@dataclass(frozen=True)
class PosteriorDistribution:
    components: Sequence[Component]
    log_weights: Floats
    """The weights sum to 1, unless the data are impossible under every component."""

    @classmethod
    def of(cls, prior: Distribution, likelihood: Likelihood | None = None) -> Self:
        """The prior times a likelihood, renormalised."""
        return cls.normalised(weighted_components(prior, likelihood or NoData()))

    @classmethod
    def normalised(cls, weighted: Iterable[tuple[Component, float]]) -> Self:
        components, logs = zip(*weighted, strict=True)
        relative = np.array(logs) - max(logs)
        return cls(components, relative - log_sum_exp(relative))

    def weighted(self) -> list[tuple[Component, float]]:
        """The components of positive probability, with their log weights."""
        return [each for each in zip(self.components, self.log_weights.tolist(), strict=True) if each[1] > -math.inf]

    @property
    def is_resolved(self) -> bool:
        """Whether the density's shape is accurate, which takes a small absolute error in its log."""
        pieces = (part for part, log_weight in self.weighted() if isinstance(part, Piece) and log_weight > -30)
        return all(piece.quadrature.total.error[0] < _LARGEST_ERROR for piece in pieces)

    def cdf(self, x: Floats) -> Floats:
        return sum(
            math.exp(log_weight) * (x >= part.value if isinstance(part, Atom) else part.cdf(x))
            for part, log_weight in self.weighted()
            if log_weight > -40
        )

    def quantiles(self, probabilities: Sequence[float], within: float = 0.0) -> Floats:
        """For each p, the least double x with F(x) ≥ p, to within `within` in probability.

        The search brackets the doubles by their integer ordinals, so it finds point masses exactly.
        """
        known = [
            [np.nextafter(part.value, -np.inf), part.value]
            if isinstance(part, Atom)
            else np.append(part.nodes, [part.lower, part.upper])
            for part, _ in self.weighted()
        ]
        wanted, start = np.array(probabilities)[:, None] - 1e-13, np.unique(np.concatenate(known))
        lines = np.arange(len(wanted))[:, None]
        ordinals = np.tile(np.append(_to_ordinal(start[0]) - 1, _to_ordinal(start)), (len(wanted), 1))
        shares = np.tile(np.append(0.0, self.cdf(start)), (len(wanted), 1))
        while True:
            reaches = (shares >= wanted) | (ordinals == ordinals[:, -1:])
            pair = np.maximum(reaches.argmax(axis=1), 1)[:, None] + [-1, 0]
            (below, at), (low, high) = ordinals[lines, pair].T[:, :, None], shares[lines, pair].T[:, :, None]
            if np.all(
                (at <= below + 1)
                | (high - low < np.maximum(within, _QUANTILE_TOLERANCE * np.minimum(wanted, 1 - wanted)))
            ):
                return _from_ordinal(at[:, 0])
            guess = np.nan_to_num(np.clip((wanted - low) / (high - low), 0, 1))
            fractions = np.sort(np.column_stack([0 * guess + _EVEN_FRACTIONS, np.clip(guess + _AROUND_SECANT, 0, 1)]))
            # Add the step in two halves, since the bracket's length may overflow an int64.
            steps = fractions * (at // 2 - below // 2)
            trials = np.clip(below + steps.astype(np.int64) + np.ceil(steps).astype(np.int64), below + 1, at)
            ordinals = np.column_stack([below, trials, at])
            shares = np.column_stack([low, self.cdf(_from_ordinal(trials).ravel()).reshape(trials.shape), high])

    def mean_and_sd(self) -> tuple[float, float]:
        parts, logs = zip(*self.weighted(), strict=True)
        moments = [(part.value, 0.0, 0.0) if isinstance(part, Atom) else part.moments for part in parts]
        (centres, offsets, sds), weights = np.array(moments).T, np.exp(logs)
        origin = centres[weights.argmax()]
        distances = (centres - origin) + offsets
        shift = np.sum(weights * distances)
        return float(origin + shift), math.hypot(*(np.sqrt(weights) * np.hypot(sds, distances - shift)))


def _to_ordinal(value: Floats) -> Indices:
    return np.where(value < 0, -1, 1) * abs(value).view(np.int64)


def _from_ordinal(rank: Indices) -> Floats:
    return np.sign(rank) * abs(rank).view(np.float64)
