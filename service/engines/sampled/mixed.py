"""The marginal likelihood of a generalised linear model with random terms.

The coefficients, the family's parameters and the log random sds are importance sampled. At each point, an unbiased
quadrature integrates out the random effects, so its error is part of the variance between the replicates.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from service.engines.frame import Frame, Term
from service.engines.linear import UnresolvedError
from service.engines.sampled.columns import RandomColumns, random_columns, width
from service.engines.sampled.families import RowFamily, group_rows
from service.engines.sampled.mixed_design import MOST_ENTRIES, TooManyEffectsError, random_design
from service.engines.sampled.mixed_integral import Approximation, RandomIntegral, Values
from service.engines.sampled.mixed_rules import LAPLACE, Rule, Uniforms
from service.engines.sampled.modes import Mode, climb
from service.engines.sampled.proposal import Proposal
from service.engines.sampled.sampler import Sample
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, expect, spend, spent
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

# These are empirical. The tests check that the errors which they give cover exact values.
_STANDARD_ERRORS = 4
_ERROR_FLOOR = 1e-3
_FIRST_POINTS, _MOST_POINTS = 32, 2**13
"""In each replicate."""
_ENTRIES_AT_ONCE = 2**16
_SIZES = (2, 5, 8, 13, 21, 34, 55, 89, 144)
"""Of rules. Fibonacci numbers make the best lattices in two dimensions."""
_SPREADS = (1.0, 1.1, 1.25, 1.5, 1.8, 2.2, 2.8, 3.6, 5.0, 7.0)
_TRIALS = 16
_SEED = 2012


@dataclass(frozen=True)
class _Density:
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

    def started_at(self, point: Floats) -> "_Density":
        return replace(self, start=next(self.approximations(point[None], 1e-3)).centre)

    def tuned(self, point: Floats, variance: float, uniforms: Uniforms) -> "_Density":
        """With the smallest rules that each add at most this variance to the log density at the point."""
        integral, trials = self.integral, list(self.approximations(np.tile(point, (_TRIALS, 1)), 0.5))

        def of_blocks(rule: Rule) -> Floats:
            return np.vstack([integral.block_logs(each, 0 * each.centre.outer, rule, uniforms) for each in trials])

        def of_clusters(rule: Rule) -> Floats:
            return np.vstack([integral.cluster_logs(each, inner, rule, uniforms) for each in trials])

        inner = _smallest_rule(of_blocks, variance)
        outer = _smallest_rule(of_clusters, 4 * variance) if self.start.outer.size else LAPLACE
        return replace(self, inner=inner, outer=outer)


def _same_for_all_points() -> Uniforms:
    generator = np.random.default_rng(_SEED)
    return lambda shape: generator.random((1, *shape[1:]))


def _smallest_rule(logs: Callable[[Rule], Floats], wanted: float) -> Rule:
    """`logs` gives independent estimates of some log integrals, with the trials on the first axis."""
    at = 0
    for size in _SIZES:
        # The best spread grows with the size.
        least = logs(Rule(size, _SPREADS[at])).var(axis=0, ddof=1).sum()
        for wider in range(at + 1, len(_SPREADS)):
            variance = logs(Rule(size, _SPREADS[wider])).var(axis=0, ddof=1).sum()
            if variance < least:
                at, least = wider, variance
            elif wider > at + 1:
                break
        if least <= wanted:
            break
    return Rule(size, _SPREADS[at])


def _density(
    family: RowFamily, columns: Floats, prior_sds: Floats, frame: Frame, random: Sequence[Term], random_scale: float
) -> _Density:
    if frame.rows * sum(width(frame, term) for term in random) > MOST_ENTRIES:
        raise TooManyEffectsError
    terms = [random_columns(frame, term) for term in random]
    keys = [*columns.T, *(key for each in terms for key in (each.levels, *each.values.T))]
    spend(CALL + 20 * frame.rows * len(keys))
    family, rows = family.collapsed(group_rows(*keys)[1])
    design = random_design([RandomColumns(each.levels[rows], each.values[rows]) for each in terms])
    zeros = Values(np.zeros((1, *design.inner.terms.shape)), np.zeros((1, *design.outer.terms.shape)))
    return _Density(RandomIntegral(family, design), columns[rows], prior_sds, random_scale, zeros)


def _rough_mode(density: _Density, terms: int) -> Mode:
    family, count = density.integral.family, len(density.prior_sds)
    start = np.concatenate([np.zeros(count), family.start, np.full(terms, math.log(min(density.random_scale, 0.7)))])
    widths = np.concatenate([np.minimum(density.prior_sds, 0.2), np.full(family.size + terms, 0.2)])
    return climb(density.started_at(start).smooth, start, widths)


def _draws(
    density: _Density, proposal: Proposal, start: int, stop: int, uniforms: Uniforms
) -> tuple[Floats, Floats, Floats]:
    """The scores, points and log weights of each replicate in turn."""
    scores = proposal.scores(special.ndtri(replicated_uniforms(start, stop, len(proposal.shift))))
    spend(2 * CALL + 12 * scores.size)
    points = proposal.draw(scores)
    return scores, points, density.estimate(points, uniforms) - proposal.log_density(points)


def sample_mixed(
    family: RowFamily,
    columns: Floats,
    prior_sds: Floats,
    frame: Frame,
    random: Sequence[Term],
    random_scale: float,
    tolerance: float,
) -> Sample:
    """The log marginal likelihood, within `tolerance`, and weighted points from the posterior.

    `columns` has shape (rows, coefficients). A point is the coefficients, the family's parameters, and then the log sd
    of each random term. The same input always gives the same result.
    """
    density, uniforms = (
        _density(family, columns, prior_sds, frame, random, random_scale),
        np.random.default_rng(_SEED).random,
    )
    mode = _rough_mode(density, len(random))
    sds = np.linalg.norm(mode.root, axis=1)
    # The random effects are furthest from normal where their sds are large.
    trial = mode.point + np.minimum(sds, 0.5) * (np.arange(len(sds)) >= len(sds) - len(random))
    density = density.started_at(mode.point).tuned(trial, 20 * tolerance**2, uniforms)
    mode = climb(density.smooth, mode.point, 1 / np.linalg.norm(np.linalg.inv(mode.root), axis=0))
    proposal = Proposal.around(density.smooth, mode)
    count = 1 << max(4, math.ceil(math.log2(2 * len(sds))))
    for _ in range(4):
        scores, _, logs = _draws(density, proposal, 0, count, uniforms)
        weights = special.softmax(logs)
        proposal = proposal.refitted(scores, weights)
        if len(weights) * (weights @ weights) < 1.5:
            break
    return _run(partial(_draws, density, proposal, uniforms=uniforms), tolerance)


def _run(draws: Callable[[int, int], tuple[Floats, Floats, Floats]], tolerance: float) -> Sample:
    """Doubles the points until the error is small enough."""
    points, logs, start, stop, before = [], [], 0, _FIRST_POINTS, spent()
    while True:
        _, more_points, more_logs = draws(start, stop)
        points.append(more_points)
        logs.append(more_logs)
        estimates = log_sum_exp(np.hstack([each.reshape(REPLICATES, -1) for each in logs]), axis=1) - math.log(stop)
        value = log_sum_exp(estimates) - math.log(REPLICATES)
        error = _STANDARD_ERRORS * np.std(np.exp(estimates - value), ddof=1) / math.sqrt(REPLICATES)
        error += min(_ERROR_FLOOR, tolerance / 4) + rounding_error(value)
        if error <= tolerance:
            return Sample(LogValue(value, error), np.vstack(points), special.softmax(np.concatenate(logs)))
        if not error * stop / _MOST_POINTS < tolerance:  # it falls as 1 / points at best
            raise UnresolvedError
        expect(spent() - before)
        start, stop = stop, 2 * stop
