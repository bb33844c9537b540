"""The Bayes factor given the g's, times their prior, on a product grid with an axis for each variance component.

The nodes are variances g·r². A prior scale r changes only their weights, so all scales share the likelihood's values.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from typing import TypeAlias

import numpy as np

from service.engines.gaussian.equations import Equations
from service.engines.gaussian.expansion import Expansion, can_expand, changes
from service.engines.gaussian.fit import Conditional, GaussianFit
from service.engines.linear import Scales
from service.engines.orders import Region
from service.numerics.arrays import Floats, Indices, unique_rows
from service.numerics.budget import expect, spend
from service.numerics.log_value import log_sum_exp
from service.numerics.orthant import log_orthant
from service.numerics.scale_mixture import g_rule

_POINTS_AT_ONCE, _LINES_AT_ONCE = 2**15, 2**12
_MOST_FLAT_INDEX = 2**62
_COST_OF_A_BOUND = 300
"""For each inequality of a cone, at one point."""
_SMOOTH_STEP = 0.7
"""The spacing of spline knots in log g. A slice is analytic within π of the real axis, so it varies slowly."""

Slices: TypeAlias = tuple[list[tuple[Floats, Floats]], Expansion | None]


def _at_nodes(variances: Sequence[Floats], points: Indices) -> Floats:
    return np.stack([each[points[..., axis]] for axis, each in enumerate(variances)], axis=-1)


class Grid:
    """A point is a vector of node indices, one for each axis."""

    def __init__(self, equations: Equations, scales: Scales, signal: float, error: float) -> None:
        """`signal` is the sum of squared estimates, in units of σ². The posterior has no mass far beyond it."""
        self.variances, self.log_priors, self.scales = [], [], scales.size
        """For each axis, the nodes, and their log prior weights of shape (scales or 1, nodes)."""
        squares = [np.atleast_1d(scales[each.kind]) ** 2 for each in equations.components]
        # Among correlated terms, the likelihood starts to fall in one variance only after it exceeds the others.
        largest = sum(own[-1] for own in squares)
        for each, own in zip(equations.components, squares, strict=True):
            g, log_weights = g_rule(each.size, each.rank, (each.size + signal + largest - own[0]) / own[0], error)
            widths = own[:, None] / own[0]
            self.variances.append(g * own[0])
            self.log_priors.append(log_weights + (np.log(widths) + (1 - widths) / g) / 2)
        self.shape = [len(each) for each in self.variances]

    def variances_at(self, points: Indices) -> Floats:
        return _at_nodes(self.variances, points)

    def log_prior(self, points: Indices) -> Floats:
        """Shape (scales, points)."""
        return sum(each.take(points[:, axis], axis=1) for axis, each in enumerate(self.log_priors))

    def log_priors_at(self, scales: int | Indices) -> list[Floats]:
        return [each.take(scales, axis=0, mode="clip") for each in self.log_priors]

    def prior_ratios(self, start: int, scales: Indices) -> list[Floats]:
        """For each axis, the prior at `scales` over the prior at `start`. Shape (scales, nodes)."""
        return [np.exp(to - own) for to, own in zip(self.log_priors_at(scales), self.log_priors_at(start), strict=True)]

    def every_point(self) -> Indices:
        return np.indices(self.shape, dtype=np.int32).reshape(len(self.shape), -1).T


class Integrand:
    """With a region, it includes the region's posterior probability, which is estimated from further uniforms."""

    def __init__(self, fit: GaussianFit, scales: Scales, error: float, region: Region | None = None) -> None:
        self.fit, self.scales, self.region, self.half_df = fit, scales, region, fit.df / 2
        self.grid = Grid(fit.equations, scales, fit.signal.sum(), error)
        self.extra_dimensions = max(len(cone) for cone in region.cones) if region else 0
        self._cached_indices, self._cached_logs = np.empty(0, dtype=np.intp), np.empty((1, 0))
        self._slices: dict[tuple[int, ...], Slices] = {}
        self.evaluations = 0
        self.reuses: Sequence[float] = ()
        """The least cost at one point of each later pass that the caller will make over the sample."""
        self.centre: Indices | None = None
        """The mode at the last scale, from which the search at the next one starts."""

    def _at(self, variances: Floats) -> Conditional:
        self.evaluations += len(variances)
        return self.fit.at(variances, self.region and self.region.functions)

    def _log_probability(self, found: Conditional, positions: Indices, uniforms: Floats | None) -> Floats:
        if self.region is None:
            return np.zeros(len(positions))
        if uniforms is None:
            uniforms = np.full((len(positions), self.extra_dimensions), 0.5)
        each = [
            log_orthant(found.means @ cone.T, cone @ found.shapes @ cone.T, self.fit.df, positions, uniforms)
            for cone in self.region.cones
        ]
        return log_sum_exp(np.array(each))

    def log_values(self, points: Indices, uniforms: Floats | None = None) -> Floats:
        """Shape (scales, points)."""
        if self.region is None:
            factors = self._cached_log_factors if math.prod(self.grid.shape) < _MOST_FLAT_INDEX else self._log_factors
            return self.grid.log_prior(points) + factors(points)
        distinct, positions = unique_rows(points)
        found = self._at(self.grid.variances_at(distinct))
        logs = self.fit.log_factor(found)[positions] + self._log_probability(found, positions, uniforms)
        return self.grid.log_prior(points) + logs

    def _cached_log_factors(self, points: Indices) -> Floats:
        """Where the posterior is concentrated on few nodes, later draws mostly repeat earlier ones."""
        indices, positions = np.unique(np.ravel_multi_index(tuple(points.T), self.grid.shape), return_inverse=True)
        new = np.setdiff1d(indices, self._cached_indices, assume_unique=True)
        if len(new):
            some = np.column_stack(np.unravel_index(new, self.grid.shape))
            at, logs = np.searchsorted(self._cached_indices, new), self._log_factors(some)
            self._cached_indices = np.insert(self._cached_indices, at, new)
            self._cached_logs = np.insert(self._cached_logs, at, logs, axis=1)
        return self._cached_logs[:, np.searchsorted(self._cached_indices, indices)[positions]]

    def _log_factors(self, points: Indices) -> Floats:
        """Shape (scales or 1, points)."""
        return self.fit.log_factor(self._at(self.grid.variances_at(points)))[None]

    def cost_of_a_sweep(self) -> float:
        return math.inf if self.region else self.fit.cost_of_a_sweep(self.grid.shape)

    def cost_of_points(self, count: float = math.inf) -> float:
        """Of so many distinct points of the grid, or of all."""
        equations, shape = self.fit.equations, self.grid.shape
        eliminations = min(math.prod(shape[at] for at in equations.eliminated), count)
        each = equations.cost_of_a_point() + self.cost_of_bounds()
        return min(math.prod(shape), count) * each + eliminations * equations.cost_of_eliminating()

    def cost_of_bounds(self) -> float:
        return _COST_OF_A_BOUND * sum(map(len, self.region.cones)) if self.region else 0

    @cached_property
    def _log_likelihoods(self) -> Floats:
        if self.cost_of_a_sweep() < self.cost_of_points():
            return self.fit.swept_log_factors(self.grid.variances)
        expect(self.cost_of_points() / 2)  # points may share part of their factorisation
        points, logs = self.grid.every_point(), []
        for some in np.array_split(points, len(points) // _POINTS_AT_ONCE + 1):
            found = self._at(self.grid.variances_at(some))
            logs.append(self.fit.log_factor(found) + self._log_probability(found, np.arange(len(some)), None))
        return np.concatenate(logs).reshape(self.grid.shape)

    def log_table(self, scale: int) -> Floats:
        """The log integrand on the whole grid, at one scale."""
        return self._log_likelihoods + reduce(np.add.outer, self.grid.log_priors_at(scale))

    def slices(self, point: Indices, scale: int) -> Slices:
        """For each axis through a point: the log integrand without its power of Q, and Q (see `fit.py`).

        They come with the expansion about that point, if there is one.
        """
        if (key := (scale, *point.tolist())) not in self._slices:
            self._slices[key] = self._slices_on(self._nodes_for_slices(point, scale), point)
        slices, expansion = self._slices[key]
        pairs = zip(slices, self.grid.log_priors_at(scale), strict=True)
        return [(logs + log_priors, residuals) for (logs, residuals), log_priors in pairs], expansion

    def _nodes_for_slices(self, point: Indices, scale: int) -> list[Floats]:
        return self.grid.variances

    def _slices_on(self, variances: Sequence[Floats], point: Indices) -> Slices:
        """Those of the likelihood alone. `variances` holds the nodes of each axis."""
        centre = _at_nodes(variances, point)
        if not self.region and can_expand(self.fit, centre):
            expansion = Expansion(self.fit, variances, centre)
            return expansion.slices, expansion
        nodes, splines = zip(
            *(_spline(len(each), int(math.log(each[-1] / each[0]) / _SMOOTH_STEP) + 6) for each in variances),
            strict=True,
        )
        ends = np.cumsum([len(each) for each in nodes])
        points = np.tile(point, (ends[-1], 1))
        points[np.arange(ends[-1]), np.repeat(np.arange(len(nodes)), np.diff(ends, prepend=0))] = np.concatenate(nodes)
        found = self._at(_at_nodes(variances, points))
        logs = np.column_stack(
            [self._log_probability(found, np.arange(ends[-1]), None) - found.half_log_det, np.log(found.residual)]
        )
        curves = (
            each if spline is None else spline @ each
            for spline, each in zip(splines, np.split(logs, ends[:-1]), strict=True)
        )
        return [(curve[:, 0], np.exp(curve[:, 1])) for curve in curves], None


class MarginalIntegrand(Integrand):
    """The integrand summed over one axis, the only one whose prior varies. That axis keeps a single node.

    A change in one g is a low-rank update, so one factorisation gives the likelihood at all its nodes, and thus the
    sum at every scale. Only the other g's are sampled, and their posterior depends little on the scale.
    """

    def __init__(self, fit: GaussianFit, scales: Scales, error: float, axis: int) -> None:
        super().__init__(fit, scales, error)
        grid, (own,) = self.grid, (fit.equations.component_of == axis).nonzero()
        self._axis, self._nodes, self._log_priors = axis, grid.variances[axis], grid.log_priors[axis]
        # Updates start from the largest node, so that they add to Q and nothing cancels.
        grid.variances[axis], grid.log_priors[axis], grid.shape[axis] = self._nodes[-1:], np.zeros((1, 1)), 1
        self._coefficients = np.equal.outer(np.arange(sum(fit.equations.sizes) + 1), own) / math.sqrt(self._nodes[-1])
        self._cached_logs = np.empty((scales.size, 0))

    def _along_the_axis(self, points: Indices) -> Floats:
        """The log Bayes factor given the g's. Shape (points, nodes)."""
        self.evaluations += len(points)
        spend(len(points) * len(self._nodes) * (2 + self._coefficients.shape[1]))
        found = self.fit.at(self.grid.variances_at(points), self._coefficients)
        values, rotations = np.linalg.eigh(found.shapes * (self.fit.df / found.residual)[:, None, None])
        means = np.einsum("nij,ni->jn", rotations, found.means)
        in_log_det, in_residual = changes(self._nodes[-1] / self._nodes, values.T, means)
        return in_log_det - found.half_log_det[:, None] - self.half_df * np.log(found.residual[:, None] + in_residual)

    def _log_factors(self, points: Indices) -> Floats:
        ratios, sums = np.exp(self._log_priors - self._log_priors[0]), []
        for some in np.array_split(points, len(points) // _LINES_AT_ONCE + 1):
            logs = self._along_the_axis(some) + self._log_priors[0]
            top = logs.max(axis=1)
            sums.append(top + np.log(ratios @ np.exp(logs.T - top)))
        return np.hstack(sums)

    def _nodes_for_slices(self, point: Indices, scale: int) -> list[Floats]:
        """The summed g is held at its median, given the others."""
        logs = self._along_the_axis(point[None])[0] + self._log_priors[scale]
        masses, variances = np.cumsum(np.exp(logs - logs.max())), self.grid.variances.copy()
        variances[self._axis] = self._nodes[[np.searchsorted(masses, masses[-1] / 2)]]
        return variances


def weighted_sums(table: Floats, weights: Sequence[Floats]) -> Floats:
    """Sums of a table on the grid under product weights, which have shape (sums, nodes) for each axis."""
    spend(table.size * len(weights[0]) / 20)
    sums = weights[0] @ table.reshape(len(table), -1)
    for own in weights[1:]:
        sums = own[:, None] @ sums.reshape(*own.shape, -1)
    return sums.ravel()


@lru_cache(maxsize=128)
def _spline(size: int, count: int) -> tuple[Indices, Floats | None]:
    """A subgrid of `count` nodes, and the matrix that interpolates from it. None if that would save under half."""
    if size <= 2 * count:
        return np.arange(size), None
    from scipy.interpolate import make_interp_spline  # slow to import, and seldom needed

    nodes = np.linspace(0, size - 1, count).round().astype(int)
    return nodes, make_interp_spline(nodes, np.eye(count), k=5)(np.arange(size))
