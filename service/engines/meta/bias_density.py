"""The joint density of one model of publication bias, in unbounded coordinates that suit importance sampling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from service.engines.meta.selection import Selection
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.coordinates import Coordinate
from service.numerics.points import Landmark, Points
from service.numerics.special import HALF_LOG_TWO_PI
from service.priors.distribution import Atom, Density, Distribution, Part

_VALUES_AT_ONCE = 2**14
_LARGEST = 1e100
"""Squares are finite below this, and the likelihood is negligible above it."""


class SmallStudyEffect(NamedTuple):
    """Adds b·se^power to the mean, on the favored side. b is half-Cauchy."""

    power: int
    scale: float


@dataclass(frozen=True)
class Piece:
    """A point mass of a prior, or one interval of one of its densities."""

    part: Part
    log_weight: Floats
    ends: tuple[float, float]

    @classmethod
    def all_of(cls, prior: Distribution) -> list["Piece"]:
        pieces = []
        for part, log_weight in zip(prior.parts, prior.log_weights, strict=True):
            if isinstance(part, Atom):
                pieces.append(cls(part, log_weight, (float(part.value),) * 2))
            else:
                log_weight = log_weight - part.log_mass.value
                pieces += [cls(part, log_weight, (float(a), float(b))) for a, b in part.intervals if a < b]
        return pieces

    @property
    def is_free(self) -> bool:
        return isinstance(self.part, Density)

    @property
    def is_bounded(self) -> bool:
        return self.ends != (-math.inf, math.inf)

    @cached_property
    def coordinate(self) -> Coordinate:
        lower, upper = (end if math.isfinite(end) else None for end in self.ends)
        return Coordinate(lower, upper)

    @cached_property
    def bulk(self) -> Landmark:
        if isinstance(self.part, Atom):
            return Landmark(self.part.value, 0.0)
        return max(self.part.family.landmarks(), key=lambda mark: mark.width)

    def log_prior(self, points: Points) -> Floats:
        return self.log_weight + (self.part.family.log_density(points) if isinstance(self.part, Density) else 0.0)


class Parameters(NamedTuple):
    """The last axis of each runs over the points."""

    effect: Points
    heterogeneity: Points
    coefficients: Floats


class Priors(NamedTuple):
    effect: Piece
    heterogeneity: Piece

    def log_density(self, at: Parameters) -> Floats:
        normal = -0.5 * at.coefficients**2 - HALF_LOG_TWO_PI
        return self.effect.log_prior(at.effect) + self.heterogeneity.log_prior(at.heterogeneity) + normal.sum(axis=0)


class _Unpacked(NamedTuple):
    parameters: Parameters
    log_rest: Floats
    """The coefficients' log Jacobian, and the log prior of b."""
    means: Floats
    precisions: Floats
    """With `means`, of shape (studies, points). The last axis has length 1 where the points do not differ."""


@dataclass(frozen=True)
class BiasDensity:
    """The coordinates are those of μ and τ where they are free, of the coefficients, and then of the bias.

    The coefficients and μ are non-centred: each is a z score in its normal posterior given τ and b. That removes the
    funnel between them and τ, and the curved ridge that arises as τ shifts weight among very unequal studies.
    Their coordinates point to the favored side, so a review and its mirror image are sampled alike.
    """

    estimates: Floats
    errors: Floats
    columns: Floats
    side: int
    bias: Selection | SmallStudyEffect
    priors: Priors

    def __call__(self, points: Floats) -> Floats:
        cuts = len(self.bias.cuts) * (1 + self.bias.is_two_sided) if isinstance(self.bias, Selection) else 0
        studies, columns = self.columns.shape
        solving = self.priors.heterogeneity.is_free * columns**2 * (studies / 50 + columns / 8)
        spend(CALL + len(points) * (studies * (1 + 3 * cuts) + solving))
        logs = np.concatenate([self._log_density(each) for each in self._blocks(points)])
        return np.fmax(logs, -np.inf)  # a parameter that overflows gives NaN

    def parameters(self, points: Floats) -> Parameters:
        effects, taus, coefficients = zip(*(self._unpacked(b).parameters for b in self._blocks(points)), strict=True)
        pairs = (effects, self.priors.effect), (taus, self.priors.heterogeneity)
        effect, tau = (_joined(blocks) if piece.is_free else blocks[0] for blocks, piece in pairs)
        return Parameters(effect, tau, np.hstack(coefficients))

    def _blocks(self, points: Floats) -> list[Floats]:
        step = max(_VALUES_AT_ONCE // len(self.errors), 16)
        return [points[at : at + step] for at in range(0, len(points), step)]

    @cached_property
    def sizes(self) -> Indices:
        """The numbers of coordinates of μ, τ, the coefficients and the bias."""
        own = len(self.bias.cuts) if isinstance(self.bias, Selection) else 1
        return np.array([self.priors.effect.is_free, self.priors.heterogeneity.is_free, self.columns.shape[1], own])

    @cached_property
    def _slices(self) -> list[slice]:
        return [slice(end - size, end) for size, end in zip(self.sizes, self.sizes.cumsum(), strict=True)]

    @cached_property
    def _counts(self) -> Indices:
        assert isinstance(self.bias, Selection)
        return self.bias.counts(self.side * self.estimates / self.errors)

    def _log_density(self, points: Floats) -> Floats:
        parameters, logs, means, precisions = self._unpacked(points)
        squares = (precisions * (self.estimates[:, None] - means) ** 2).sum(axis=0)
        logs = logs + (np.log(precisions).sum(axis=0) - squares) / 2 - len(self.errors) * HALF_LOG_TWO_PI
        if isinstance(self.bias, Selection):
            roots, scores = np.sqrt(precisions), points.T[self._slices[3]]
            logs = logs + self.bias.log_factor(
                self._counts, self.side * means * roots, self.errors[:, None] * roots, scores
            )
        return logs + self.priors.log_density(parameters)

    def _unpacked(self, points: Floats) -> _Unpacked:
        for_effect, for_tau, for_coefficients, for_bias = (points.T[each] for each in self._slices)
        piece = self.priors.heterogeneity
        tau = piece.coordinate.points(0.0, for_tau[0]) if piece.is_free else Points.at(np.array(piece.ends[:1]))
        precisions = 1 / (self.errors[:, None] ** 2 + np.minimum(tau.value, _LARGEST) ** 2)
        means, log_rest = np.zeros((len(self.errors), 1)), np.zeros(len(points))
        if isinstance(self.bias, SmallStudyEffect):
            log_ratio = for_bias[0]
            log_rest += math.log(2 / math.pi) - np.logaddexp(log_ratio, -log_ratio)
            means = self.side * self.bias.scale * self.errors[:, None] ** self.bias.power * np.exp(log_ratio)
        origin = self._normal_prior.location
        matrix, right = self._normal_equations(precisions, (self.estimates[:, None] - origin) - means)
        effect = self._effect(for_effect, matrix[-1, -1], right[-1])
        solved = np.empty((len(right), len(points)))
        solved[-1] = effect.value - origin
        for at in reversed(range(len(for_coefficients))):
            sd, rest = matrix[at, at] ** -0.5, (matrix[at, at + 1 :] * solved[at + 1 :]).sum(axis=0)
            solved[at] = sd * (self.side * for_coefficients[at] + sd * (right[at] - rest))
            log_rest += np.log(sd)
        if len(for_coefficients):
            means = means + self.columns @ solved[:-1]
        return _Unpacked(Parameters(effect, tau, solved[:-1]), log_rest, means + effect.value, precisions)

    def _normal_equations(self, precisions: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        """Of the coefficients and then μ, at each point, made upper triangular by Gaussian elimination.

        Row j then gives the normal posterior of parameter j given the later ones, as if there were no selection.
        The coefficients' prior is included, and that of μ is not.
        """
        design = self._design
        matrix, right = (design[:, None] * design) @ precisions, design @ (precisions * residuals)
        for at in range(len(design) - 1):
            matrix[at, at] = 1 + np.maximum(matrix[at, at], 0)
            ratios = matrix[at, at + 1 :] / matrix[at, at]
            matrix[at + 1 :, at + 1 :] -= ratios[:, None] * matrix[at, at + 1 :]
            right[at + 1 :] -= ratios * right[at]
        return matrix, right

    @cached_property
    def _design(self) -> Floats:
        """The columns and then the intercept, with the studies on the last axis."""
        return np.vstack([self.columns.T, np.ones(len(self.errors))])

    @cached_property
    def _pooled(self) -> Landmark:
        weights = self.errors**-2
        return Landmark(np.average(self.estimates, weights=weights), weights.sum() ** -0.5)

    @cached_property
    def _is_non_centred(self) -> bool:
        """Not under a prior that is narrower than the likelihood, since its peak would be a spike in those units."""
        prior = self.priors.heterogeneity
        tau = np.clip(min(self.estimates.std(), sum(prior.bulk)), *prior.ends)
        return bool(self.priors.effect.bulk.width**2 * (1 / (self.errors**2 + tau**2)).sum() > 1)

    @cached_property
    def _normal_prior(self) -> Landmark:
        """Stands in for the prior on μ. A heavy tail pulls little on distant estimates, so it is then wider."""
        part, (location, width) = self.priors.effect.part, self.priors.effect.bulk
        is_heavy = isinstance(part, Density) and part.family.tail_power < math.inf
        return Landmark(location, math.hypot(width, is_heavy * (self._pooled.location - location)))

    def _effect(self, scores: Floats, information: Floats, gradient: Floats) -> Points:
        """`information` and `gradient` are those of the normal log likelihood of μ, at its prior's location."""
        piece = self.priors.effect
        if not piece.is_free:
            return Points.at(np.array(piece.ends[:1]))
        z = self.side * scores[0]
        if self._is_non_centred:
            location, width = self._normal_prior
            variance = 1 / (np.maximum(information, 0) + width**-2)
            centre, unit = piece.coordinate.landmark(location + variance * gradient, np.sqrt(variance))
            offset, log_unit = unit * z, np.log(unit)
        elif piece.is_bounded:
            return piece.coordinate.points(0.0, z)
        else:
            centre, width = piece.bulk
            offset, log_unit = width * np.sinh(z), np.log(width * np.cosh(z))
        if not piece.is_bounded:
            return Points(centre, offset, np.log(abs(offset)), log_unit)
        points = piece.coordinate.points(centre, offset)
        return replace(points, log_unit=points.log_unit + log_unit)

    def starts(self) -> Floats:
        """A grid over μ, τ and b, with the coordinates on its last axis. Each mode should be near a local maximum."""
        effect, tau, (location, width) = self.priors.effect, self.priors.heterogeneity, self.priors.effect.bulk
        pooled, spread = self._pooled, self.estimates.std() + np.median(self.errors)
        effects, taus, slopes = np.zeros((3, 1))
        if self._is_non_centred:
            effects = np.sinh(np.linspace(-4, 2, 7)) * max(1, math.sqrt(len(self.errors)) / 8)
        elif effect.is_free:
            means = [pooled, Landmark(self.estimates.mean(), spread), Landmark(0.0, pooled.width), effect.bulk]
            places = np.array([effect.coordinate.landmark(*each).location for each in means])
            effects = _filled(self.side * (places if effect.is_bounded else np.arcsinh((places - location) / width)))
        if tau.is_free:
            farthest = spread + abs(pooled.location - np.clip(location, *effect.ends))
            marks = [tau.bulk, *(Landmark(each, each) for each in (spread / 4, spread, farthest))]
            taus = _filled(np.array([tau.coordinate.landmark(*each).location for each in marks]))
        if isinstance(self.bias, SmallStudyEffect):
            largest = (spread + abs(pooled.location - location)) / np.mean(self.errors**self.bias.power)
            slopes = _filled(np.array([-1, 0, math.log(largest / self.bias.scale)]))
        grid = np.zeros((len(effects), len(taus), len(slopes), self.sizes.sum()))
        for at, values in zip((0, 1, 3), np.meshgrid(effects, taus, slopes, indexing="ij"), strict=True):
            grid[..., self._slices[at]] = values[..., None]
        return grid


def _joined(blocks: Sequence[Points]) -> Points:
    fields = [np.broadcast_arrays(each.anchor, each.offset, each.log_offset, each.log_unit) for each in blocks]
    return Points(*np.concatenate(fields, axis=1))


def _filled(places: Floats) -> Floats:
    """Points about a unit apart, over the range of these."""
    return np.linspace(places.min(), places.max(), min(math.ceil(np.ptp(places)) + 1, 9))
