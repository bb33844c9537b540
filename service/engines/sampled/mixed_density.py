"""The posterior density of a mixed model's coefficients, its family's parameters and its log random sds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.sampled.columns import RandomColumns, random_columns, width
from service.engines.sampled.families import RowFamily, group_rows
from service.engines.sampled.mixed_design import MOST_ENTRIES, TooManyEffectsError, random_design
from service.engines.sampled.mixed_integral import Approximation, RandomIntegral, Values
from service.engines.sampled.mixed_rules import LAPLACE, Rule, Uniforms, smallest_rule
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

SEED = 2012
_ENTRIES_AT_ONCE = 2**16
_TRIALS = 16
_OUTER_SHARE = 12
"""Empirical. The outer rule's error falls slowly with its size, so more points are as good a cure for it."""


@dataclass(frozen=True)
class MixedDensity:
    """The joint density of the data and the sampled parameters."""

    integral: RandomIntegral
    columns: Floats
    prior_sds: Floats
    random_scale: float
    start: Values
    inner: Rule = LAPLACE
    outer: Rule = LAPLACE

    def _split(self, points: Floats) -> list[Floats]:
        return np.split(points, np.cumsum([len(self.prior_sds), self.integral.family.size]), axis=1)

    def _log_prior(self, points: Floats) -> Floats:
        coefficients, parameters, log_sds = self._split(points)
        normal = (coefficients / self.prior_sds) ** 2 + np.log(2 * np.pi * self.prior_sds**2)
        relative = log_sds - math.log(self.random_scale)
        exponential = relative - np.exp(np.minimum(relative, 600))
        return exponential.sum(axis=1) - normal.sum(axis=1) / 2 + self.integral.family.log_prior(parameters)

    def approximations(self, points: Floats, last_change: float) -> Iterator[Approximation]:
        """For a few points at a time, to bound the memory."""
        design = self.integral.design
        step = max(1, _ENTRIES_AT_ONCE // (design.rows + design.size // 4))
        for start in range(0, len(points), step):
            coefficients, parameters, log_sds = self._split(points[start : start + step])
            given = self.integral.given((self.columns @ coefficients.T).T, parameters, log_sds)
            yield self.integral.approximation(given, self.start, last_change)

    def smooth(self, points: Floats) -> Floats:
        """A smooth approximation to the log density, which shapes the proposal. Every point has the same nodes."""
        logs = [
            self.integral.cluster_logs(each, self.inner, LAPLACE, _same_for_all_points()).sum(axis=1)
            for each in self.approximations(points, 1e-3)
        ]
        return np.concatenate(logs) + self._log_prior(points)

    def estimate(self, points: Floats, uniforms: Uniforms) -> Floats:
        """The log of an unbiased estimate of the density."""
        logs = [
            self.integral.cluster_logs(each, self.inner, self.outer, uniforms).sum(axis=1)
            for each in self.approximations(points, 0.5)
        ]
        return np.concatenate(logs) + self._log_prior(points)

    def started_at(self, point: Floats) -> "MixedDensity":
        return replace(self, start=next(self.approximations(point[None], 1e-3)).centre)

    def tuned(self, point: Floats, variance: float, uniforms: Uniforms) -> "MixedDensity":
        """With the smallest rules that add about this variance to the log density at the point."""
        integral, trials = self.integral, list(self.approximations(np.tile(point, (_TRIALS, 1)), 0.5))

        def of_blocks(rule: Rule) -> Floats:
            return np.vstack([integral.block_logs(each, 0 * each.centre.outer, rule, uniforms) for each in trials])

        def of_clusters(rule: Rule) -> Floats:
            return np.vstack([integral.cluster_logs(each, inner, rule, uniforms) for each in trials])

        inner = smallest_rule(of_blocks, self.start.inner.shape[-1], variance)
        outer = smallest_rule(of_clusters, self.start.outer.shape[-1], _OUTER_SHARE * variance)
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
    zeros = Values(np.zeros((1, *design.inner.terms.shape)), np.zeros((1, *design.outer.terms.shape)))
    return MixedDensity(RandomIntegral(family, design), columns[rows], prior_sds, random_scale, zeros)
