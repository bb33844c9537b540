"""Importance-sampling proposals for the g's of an unbalanced design.

A proposal takes the integrand's slice along each axis through one point, and treats the log determinant and the
residual Q as additive over the axes. That is exact for orthogonal terms. The g's are then independent given σ², so
the proposal can be normalised and sampled exactly. "Probes" are fixed points at which its coverage is checked.

The thresholds here are empirical. They affect efficiency, and `average.py` estimates the error that remains.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from service.engines.gaussian.integrand import Integrand, weighted_sums
from service.numerics.arrays import Floats, Indices, unique_rows
from service.numerics.budget import CALL, spend
from service.numerics.lattice import narrow
from service.numerics.log_value import log_sum_exp
from service.numerics.special import log_gamma_remainder

_MOST_PROPOSALS = 8
_CENTRING_ROUNDS = 4
_TEMPERING = 0.6
"""A tempered proposal, raised to this power, has heavier tails than the integrand's slices."""
_WEAK_INTERACTION = 0.1
"""In the log integrand."""
_FAR_APART = 100
"""A term may have two modes where its estimated variance is this many times the prior's mode."""


class Proposal:
    """A distribution on the grid that matches the integrand's slices through one point."""

    def __init__(self, integrand: Integrand, point: Indices, scale: int, power: float = 1) -> None:
        """A power below 1 tempers it."""
        (slices, self.expansion), self.half_df = integrand.slices(point, scale), power * integrand.half_df
        self.log_shapes = [power * (log_shape - log_shape.max()) for log_shape, _ in slices]
        self.excesses = [residual - residual.min() for _, residual in slices]
        counted = sum(excess[index] for excess, index in zip(self.excesses, point, strict=True))
        # Correlated terms count the same squares twice, so the part of Q that no g removes needs a floor.
        self.rest: Floats = max(slices[0][1][point[0]] - counted, integrand.fit.least_residual / 2)
        self._tabulate()

    def _log_tables(self, v: Floats) -> Iterator[Floats]:
        """For each axis, log weights of shape (v, nodes), where v is log σ² relative to `rest` / (N − 1)."""
        precision = self.half_df / self.rest * np.exp(-v)[:, None]
        return (
            log_shape - precision * excess for log_shape, excess in zip(self.log_shapes, self.excesses, strict=True)
        )

    def _log_marginal(self, v: Floats) -> Floats:
        return sum(log_sum_exp(table, axis=1) for table in self._log_tables(v)) - self.half_df * (v + np.expm1(-v))

    def _tabulate(self) -> None:
        width = self.half_df**-0.5  # the sd of log σ². The range spans 9 of them, and more for heavy tails
        most = math.log1p(sum(excess[0] for excess in self.excesses) / self.rest)
        lower, upper = -math.log1p(9 * width + 30 * width**2), most + 9 * width + 30 * width**2
        step = min(0.7 * width, 0.3)
        if upper - lower > 64 * step:
            lower, upper = narrow(self._log_marginal, lower, upper)
        v = np.arange(lower, upper + step, step)
        spend(len(self.excesses) * CALL / 3 + 3 * len(v) * sum(map(len, self.excesses)))
        tables = list(self._log_tables(v))
        totals = [log_sum_exp(table, axis=1) for table in tables]
        log_marginal = sum(totals) - self.half_df * (v + np.expm1(-v))
        log_total = log_sum_exp(log_marginal)
        self.log_total = log_total + math.log(step) - log_gamma_remainder(np.float64(self.half_df))
        self.precisions = self.half_df / self.rest * np.exp(-v)
        self.marginal = np.exp(log_marginal - log_total)
        self.conditionals = [np.exp(table - total[:, None]) for table, total in zip(tables, totals, strict=True)]

    def log_density(self, points: Indices) -> Floats:
        shape, excess = (
            sum(each[points[:, term]] for term, each in enumerate(lists)) for lists in (self.log_shapes, self.excesses)
        )
        return shape - self.half_df * np.log1p(excess / self.rest) - self.log_total

    def expectations(self, weights: Sequence[Floats]) -> Floats:
        """Expectations of products over the axes. Each axis's factors have shape (products, nodes)."""
        return math.prod(own @ each.T for own, each in zip(weights, self.conditionals, strict=True)) @ self.marginal

    def interactions(self, points: Indices) -> Floats:
        """The pairwise terms that additivity leaves out of the log integrand. Shape (2, points)."""
        assert self.expansion
        residuals = self.rest + sum(each[points[:, axis]] for axis, each in enumerate(self.excesses))
        in_log_det, in_residual = self.expansion.interactions_at(points)
        return np.array([in_log_det, -self.half_df / residuals * in_residual])

    def mean_interaction(self, weights: Sequence[Floats]) -> Floats:
        """The exact mean of their sum, after reweighting by each product of `weights`, as in `expectations`."""
        assert self.expansion
        tilted = [own[:, None] * each for own, each in zip(weights, self.conditionals, strict=True)]
        totals = [each.sum(axis=2, keepdims=True) + 1e-300 for each in tilted]
        masses = np.prod(totals, axis=0)[..., 0] * self.marginal
        in_log_det, in_residual = self.expansion.mean_interactions(list(map(np.divide, tilted, totals)))
        # Given the g's, the mean of the precision is half_df / Q.
        return np.vecdot(in_log_det - self.precisions * in_residual, masses) / masses.sum(axis=1)

    def quantiles(self, probability: float) -> Indices:
        return np.array(
            [np.searchsorted(np.cumsum(self.marginal @ each)[:-1], probability) for each in self.conditionals]
        )

    def draw(self, uniforms: Floats) -> Indices:
        spend(len(self.conditionals) * CALL / 4 + 6 * uniforms.size)
        rows = np.searchsorted(np.cumsum(self.marginal)[:-1], uniforms[:, 0])
        points = np.empty((len(uniforms), len(self.conditionals)), dtype=np.intp)
        for term, conditional in enumerate(self.conditionals):
            # Each row sums to 1, so one search in the flattened cumulative sum inverts every row's cdf.
            found = np.searchsorted(np.cumsum(conditional), rows + uniforms[:, term + 1]) - rows * conditional.shape[1]
            points[:, term] = np.clip(found, 0, conditional.shape[1] - 1)
        return points


class TabulatedProposal:
    """A proposal tabulated on the whole grid, so that it misses no mode."""

    def __init__(self, logs: Floats) -> None:
        self.logs = logs - log_sum_exp(logs.ravel())
        self._cumulative = np.cumsum(np.exp(self.logs))[:-1]

    def log_density(self, points: Indices) -> Floats:
        return self.logs[tuple(points.T)]

    def expectations(self, weights: Sequence[Floats]) -> Floats:
        return weighted_sums(np.exp(self.logs), weights)

    def draw(self, uniforms: Floats) -> Indices:
        return np.column_stack(np.unravel_index(np.searchsorted(self._cumulative, uniforms[:, 0]), self.logs.shape))


class Proposals(NamedTuple):
    each: Sequence[Proposal | TabulatedProposal]
    probes: Indices


def tabulated_proposals(integrand: Integrand, scale: int) -> Proposals:
    """For a region: the table holds only a rough estimate of its probability, so sampling is still needed."""
    table = integrand.log_table(scale)
    top = np.column_stack(np.unravel_index([table.argmax()], table.shape))
    return Proposals([TabulatedProposal(power * table) for power in (1, _TEMPERING)], top)


def _log_mixture(proposals: Sequence[Proposal], points: Indices) -> Floats:
    return log_sum_exp(np.array([each.log_density(points) for each in proposals])) - math.log(len(proposals))


def _probes(centre: Indices, locations: Sequence[Indices]) -> Indices:
    """Candidate modes of correlated terms: the centre, with each pair of axes moved to each pair of locations."""
    moves = (np.array(locations) - centre)[:, None] * np.eye(len(centre), dtype=np.intp)
    first, second = np.triu_indices(len(centre), 1)
    pairs = centre + moves[:, None, first] + moves[None, :, second]
    return unique_rows(np.vstack([centre, *locations, pairs.reshape(-1, len(centre))]))[0]


def _rival_modes(
    integrand: Integrand, scale: int, centre: Indices, prior_mode: Indices, estimated: Indices
) -> Iterator[Indices]:
    """Modes in which a large effect moves into or out of one term, found by re-centring the other terms."""
    grid = integrand.grid
    for axis in np.flatnonzero(grid.variances_at(estimated) > _FAR_APART * grid.variances_at(prior_mode)).tolist():
        location = centre.copy()
        location[axis] = held = (
            estimated[axis] if 2 * centre[axis] < prior_mode[axis] + estimated[axis] else prior_mode[axis]
        )
        for _ in range(2):
            location = Proposal(integrand, location, scale).quantiles(0.5)
            yield location.copy()
            location[axis] = held
            yield location.copy()


def proposals_for(integrand: Integrand, scale: int) -> Proposals:
    """One around the mode, and more wherever the probes find mass that those miss."""
    fit, grid = integrand.fit, integrand.grid
    spend(CALL * len(grid.shape))
    # Two nodes on each axis: near the variance of the term's estimates, and at the prior's mode.
    estimated = np.array(
        [
            np.searchsorted(variances[:-1], max(signal / size, size / fit.df))
            for variances, signal, size in zip(grid.variances, fit.signal, fit.equations.sizes, strict=True)
        ]
    )
    prior_mode = np.array([log_prior.argmax() for log_prior in grid.log_priors_at(scale)])
    following = np.maximum(estimated, prior_mode) if integrand.centre is None else integrand.centre
    for _ in range(_CENTRING_ROUNDS):
        centre, found = following, [Proposal(integrand, following, scale)]
        following = found[0].quantiles(0.5)
        if np.all(abs(following - centre) <= 1):
            break
    integrand.centre = centre
    if fit.equations.has_random_terms or integrand.region:
        # Here the terms are far from orthogonal, and slices alone can have lighter tails than the integrand.
        found.append(Proposal(integrand, centre, scale, _TEMPERING))
    estimated = np.maximum(estimated, centre)
    probes = _probes(centre, [prior_mode, estimated, found[0].quantiles(0.995)])
    if found[0].expansion:
        # A pair of terms that hardly interact has no mode that the proposal misses.
        is_pair = np.count_nonzero(probes != centre, axis=1) == 2
        probes = probes[~is_pair | (abs(found[0].interactions(probes)).sum(axis=0) > _WEAK_INTERACTION)]
    if fit.equations.has_random_terms or integrand.region:
        probes = np.vstack([probes, *_rival_modes(integrand, scale, centre, prior_mode, estimated)])
    log_values, drawn = integrand.log_values(probes)[scale], found[0].log_density(probes)
    matters = np.maximum(log_values - log_values.max(), drawn - drawn.max()) > -16
    probes, log_values = probes[matters], log_values[matters]
    while len(found) < _MOST_PROPOSALS:
        weights = log_values - _log_mixture(found, probes)
        # A probe is missed if its importance weight far exceeds the smallest weight among the highest probes.
        missed = weights - weights[log_values > log_values.max() - 3].min() > 1.5 + math.log(len(found))
        missed &= log_values > log_values.max() - 12
        if not missed.any():
            break
        location = probes[np.where(missed, log_values, -np.inf).argmax()]
        found.append(Proposal(integrand, location, scale))
    return Proposals(found, probes)
