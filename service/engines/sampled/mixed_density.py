"""The posterior density of a mixed model's coefficients, its family's parameters and its random sds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.sampled.columns import RandomColumns, random_columns, width
from service.engines.sampled.families import RowFamily, group_rows
from service.engines.sampled.mixed_design import MOST_ENTRIES, TooManyEffectsError, random_design
from service.engines.sampled.mixed_funnel import Stretch, exponential_quantiles
from service.engines.sampled.mixed_integral import Approximation, RandomIntegral, Values
from service.engines.sampled.mixed_rules import LAPLACE, Rule, Uniforms, smallest_rule
from service.engines.sampled.modes import Mode
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

SEED = 2012
_ENTRIES_AT_ONCE = 2**17
_TRIALS = 16
_OUTER_SHARE = 12
"""Empirical. The outer rule's error falls slowly with its size, so more points are as good a cure for it."""


class Start(NamedTuple):
    """A guess at the random effects that is linear in the sampled parameters. It spares most of Newton's steps."""

    point: Floats
    whitening: Floats
    effects: Values
    slopes: Values

    def at(self, points: Floats) -> Values:
        scores = np.clip((points - self.point) @ self.whitening.T, -3, 3)
        return Values._make(
            own + np.tensordot(scores, slopes, 1) for own, slopes in zip(self.effects, self.slopes, strict=True)
        )


@dataclass(frozen=True)
class MixedDensity:
    """The joint density of the data and the sampled parameters.

    A random sd is sampled as its normal score under its prior. Its log would have a long tail towards an sd of 0.
    """

    integral: RandomIntegral
    columns: Floats
    prior_sds: Floats
    random_scale: float
    start: Start | None = None
    stretch: Stretch | None = None
    inner: Rule = LAPLACE
    outer: Rule = LAPLACE

    def _split(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        count, fixed = len(self.prior_sds), len(self.prior_sds) + self.integral.family.size
        return points[:, :count], points[:, count:fixed], points[:, fixed:]

    def _centred(self, points: Floats) -> tuple[Floats, Floats]:
        return self.stretch.original(points) if self.stretch else (points, 0.0)

    def original(self, points: Floats) -> Floats:
        """The coefficients, the family's parameters and the log sds."""
        return self._with_log_sds(self._centred(points)[0])

    def _with_log_sds(self, points: Floats) -> Floats:
        coefficients, parameters, scores = self._split(points)
        return np.hstack([coefficients, parameters, np.log(self.random_scale * exponential_quantiles(scores))])

    def _log_prior(self, points: Floats) -> Floats:
        points, log_volume = self._centred(points)
        coefficients, parameters, scores = self._split(points)
        squares = np.hstack([coefficients / self.prior_sds, scores]) ** 2 + math.log(2 * math.pi)
        normal = -squares.sum(axis=1) / 2 - np.log(self.prior_sds).sum()
        return normal + self.integral.family.log_prior(parameters) + log_volume

    def approximations(self, points: Floats, last_change: float) -> Iterator[Approximation]:
        """For a few points at a time, to bound the memory."""
        design, points = self.integral.design, self._centred(points)[0]
        step = max(1, _ENTRIES_AT_ONCE // (design.rows + design.size // 4))
        for start in range(0, len(points), step):
            some = points[start : start + step]
            coefficients, parameters, log_sds = self._split(self._with_log_sds(some))
            given = self.integral.given((self.columns @ coefficients.T).T, parameters, log_sds)
            zeros = Values(np.zeros_like(given.inner_precisions), np.zeros_like(given.outer_precisions))
            yield self.integral.approximation(given, self.start.at(some) if self.start else zeros, last_change)

    def smooth(self, points: Floats, last_change: float = 1e-3) -> Floats:
        """A smooth approximation to the log density, which shapes the proposal. Every point has the same nodes."""
        logs = [
            self.integral.cluster_logs(each, self.inner, LAPLACE, _same_for_all_points()).sum(axis=1)
            for each in self.approximations(points, last_change)
        ]
        return np.concatenate(logs) + self._log_prior(points)

    def rough(self, points: Floats) -> Floats:
        """Cheaper than `smooth`, but not fit for finite differences."""
        return self.smooth(points, 0.5)

    def estimate(self, points: Floats, uniforms: Uniforms) -> Floats:
        """The log of an unbiased estimate of the density."""
        logs = [
            self.integral.cluster_logs(each, self.inner, self.outer, uniforms).sum(axis=1)
            for each in self.approximations(points, 0.5)
        ]
        return np.concatenate(logs) + self._log_prior(points)

    def started_at(self, mode: Mode) -> "MixedDensity":
        """The guess is fitted to the effects at one sd to each side of the mode, along each axis."""
        found = self.approximations(mode.point + np.vstack([mode.root.T, -mode.root.T]), 0.1)
        centres = [np.concatenate(each) for each in zip(*(each.centre for each in found), strict=True)]
        effects = Values._make(each.mean(axis=0) for each in centres)
        slopes = Values._make(np.subtract(*np.split(each, 2)) / 2 for each in centres)
        return replace(self, start=Start(mode.point, np.linalg.inv(mode.root), effects, slopes))

    def tuned(self, point: Floats, variance: float, uniforms: Uniforms) -> "MixedDensity":
        """With the smallest rules that add about this variance to the log density at the point."""
        integral, trials = self.integral, list(self.approximations(np.tile(point, (_TRIALS, 1)), 0.5))

        def of_blocks(rule: Rule) -> Floats:
            return np.vstack([integral.block_logs(each, 0 * each.centre.outer, rule, uniforms) for each in trials])

        def of_clusters(rule: Rule) -> Floats:
            return np.vstack([integral.cluster_logs(each, inner, rule, uniforms) for each in trials])

        inner = smallest_rule(of_blocks, integral.design.inner.terms.shape[-1], variance)
        outer = smallest_rule(of_clusters, integral.design.outer.terms.shape[-1], _OUTER_SHARE * variance)
        return replace(self, inner=inner, outer=outer)


def _same_for_all_points() -> Uniforms:
    generator = np.random.default_rng(SEED)
    return lambda shape: generator.random((1, *shape[1:]))


def mixed_density(
    family: RowFamily, columns: Floats, prior_sds: Floats, frame: Frame, random: Sequence[Term], random_scale: float
) -> MixedDensity:
    if frame.rows * sum(width(frame, term) for term in random) > MOST_ENTRIES:
        raise TooManyEffectsError
    terms = [random_columns(frame, term) for term in random]
    keys = [*columns.T, *(key for each in terms for key in (each.levels, *each.values.T))]
    spend(CALL + 20 * frame.rows * len(keys))
    family, rows = family.collapsed(group_rows(*keys)[1])
    design = random_design([RandomColumns(each.levels[rows], each.values[rows]) for each in terms])
    return MixedDensity(RandomIntegral(family, design), columns[rows], prior_sds, random_scale)
