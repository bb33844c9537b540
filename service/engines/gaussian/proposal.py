"""Importance-sampling proposals for an integrand whose terms are correlated.

Its slices through one point make a function in which the terms nest, as in a balanced design. That can be summed
exactly, and drawn from.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from service.engines.gaussian.integrand import Integrand, weighted_sums
from service.numerics.arrays import Floats, Indices, distinct_lines
from service.numerics.lattice import narrow
from service.numerics.log_value import log_sum_exp
from service.numerics.special import log_gamma_remainder

_MOST_PROPOSALS = 8
_CENTRING_ROUNDS = 4
_TEMPERING = 0.6
"""A proposal raised to this power has heavier tails than the integrand's slices."""
_FAR_APART = 100
"""A ratio of variances."""


class Proposal:
    """A distribution on the lattice that has the integrand's slices through one point."""

    def __init__(
        self, slices: Sequence[tuple[Floats, Floats]], point: Indices, half_df: float, power: float = 1
    ) -> None:
        """A power below 1 widens it."""
        self.half_df = power * half_df
        self.log_shapes = [power * (log_shape - log_shape.max()) for log_shape, _ in slices]
        self.misfits = [residual - residual.min() for _, residual in slices]
        counted = sum(misfit[index] for misfit, index in zip(self.misfits, point, strict=True))
        here, least = slices[0][1][point[0]], min(residual.min() for _, residual in slices)
        self.rest: Floats = max(here - counted, least / 2)
        self._tabulate()

    def _log_tables(self, v: Floats) -> Iterator[Floats]:
        """Each term's log weights, with a line for each log variance v, relative to `rest` / (N − 1)."""
        precision = self.half_df / self.rest * np.exp(-v)[:, None]
        return (log_shape - precision * misfit for log_shape, misfit in zip(self.log_shapes, self.misfits, strict=True))

    def _log_margin(self, v: Floats) -> Floats:
        return sum(log_sum_exp(table, axis=1) for table in self._log_tables(v)) - self.half_df * (v + np.expm1(-v))

    def _tabulate(self) -> None:
        width = self.half_df**-0.5
        most = math.log1p(sum(misfit[0] for misfit in self.misfits) / self.rest)
        lower, upper = -math.log1p(9 * width + 30 * width**2), most + 9 * width + 30 * width**2
        step = min(0.7 * width, 0.3)
        if upper - lower > 64 * step:
            lower, upper = narrow(self._log_margin, lower, upper)
        v = np.arange(lower, upper + step, step)
        tables = list(self._log_tables(v))
        totals = [log_sum_exp(table, axis=1) for table in tables]
        log_margin = sum(totals) - self.half_df * (v + np.expm1(-v))
        log_total = log_sum_exp(log_margin)
        self.log_total = log_total + math.log(step) - log_gamma_remainder(np.float64(self.half_df))
        self.margin = np.exp(log_margin - log_total)
        self.conditionals = [np.exp(table - total[:, None]) for table, total in zip(tables, totals, strict=True)]

    def log_density(self, points: Indices) -> Floats:
        shape, misfit = (
            sum(each[points[:, term]] for term, each in enumerate(lists)) for lists in (self.log_shapes, self.misfits)
        )
        return shape - self.half_df * np.log1p(misfit / self.rest) - self.log_total

    def means_of(self, weights: Sequence[Floats]) -> Floats:
        """Of products of weights, which have a line for each product along each axis."""
        return math.prod(own @ each.T for own, each in zip(weights, self.conditionals, strict=True)) @ self.margin

    def quantiles(self, probability: float) -> Indices:
        return np.array(
            [np.searchsorted(np.cumsum(self.margin @ each)[:-1], probability) for each in self.conditionals]
        )

    def draw(self, uniforms: Floats) -> Indices:
        lines = np.searchsorted(np.cumsum(self.margin)[:-1], uniforms[:, 0])
        points = np.empty((len(uniforms), len(self.conditionals)), dtype=np.intp)
        for term, conditional in enumerate(self.conditionals):
            # Each line sums to 1, so one search serves all of them.
            found = (
                np.searchsorted(np.cumsum(conditional), lines + uniforms[:, term + 1]) - lines * conditional.shape[1]
            )
            points[:, term] = np.clip(found, 0, conditional.shape[1] - 1)
        return points


class TabulatedProposal:
    """The same from a value at every point of the lattice, which misses no mode."""

    def __init__(self, logs: Floats) -> None:
        self.logs = logs - log_sum_exp(logs.ravel())
        self._cumulative = np.cumsum(np.exp(self.logs))[:-1]

    def log_density(self, points: Indices) -> Floats:
        return self.logs[tuple(points.T)]

    def means_of(self, weights: Sequence[Floats]) -> Floats:
        return weighted_sums(np.exp(self.logs), weights)

    def draw(self, uniforms: Floats) -> Indices:
        return np.column_stack(np.unravel_index(np.searchsorted(self._cumulative, uniforms[:, 0]), self.logs.shape))


class Proposals(NamedTuple):
    each: Sequence[Proposal | TabulatedProposal]
    probes: Indices


def tabulated_proposals(integrand: Integrand, scale: int) -> Proposals:
    """For a region, whose chance at each point is known only roughly."""
    table = integrand.everywhere(scale)
    top = np.column_stack(np.unravel_index([table.argmax()], table.shape))
    return Proposals([TabulatedProposal(power * table) for power in (1, _TEMPERING)], top)


def _log_mixture(proposals: Sequence[Proposal], points: Indices) -> Floats:
    return log_sum_exp(np.array([each.log_density(points) for each in proposals])) - math.log(len(proposals))


def _probes(centre: Indices, places: Sequence[Indices]) -> Indices:
    """Where correlated terms could trade places: any two of them, each moved to any of the places."""
    probes = []
    for (first, second), (one, other) in product(combinations(range(len(centre)), 2), product(places, repeat=2)):
        probes.append(centre.copy())
        probes[-1][[first, second]] = one[first], other[second]
    return distinct_lines(np.array([centre, *places, *probes]))[0]


def _rival_modes(
    integrand: Integrand, scale: int, centre: Indices, absent: Indices, wide: Indices
) -> Iterator[Indices]:
    """A term far larger than its prior expects may take its effect or leave it to others, which then settle anew."""
    lattice = integrand.lattice
    for axis in np.flatnonzero(lattice.variances_at(wide) > _FAR_APART * lattice.variances_at(absent)).tolist():
        place = centre.copy()
        place[axis] = held = wide[axis] if 2 * centre[axis] < absent[axis] + wide[axis] else absent[axis]
        for _ in range(2):
            place = Proposal(integrand.slices(place, scale), place, integrand.half_df).quantiles(0.5)
            yield place.copy()
            place[axis] = held
            yield place.copy()


def proposals_for(integrand: Integrand, scale: int) -> Proposals:
    """One around the mode, and more wherever the probes find mass that those miss."""
    fit, lattice = integrand.fit, integrand.lattice
    wide = np.array(
        [
            np.searchsorted(variances[:-1], max(signal / size, size / fit.df))
            for variances, signal, size in zip(lattice.variances, fit.signal, fit.equations.sizes, strict=True)
        ]
    )
    absent = np.array([log_prior.argmax() for log_prior in lattice.log_priors_at(scale)])
    following = np.maximum(wide, absent) if integrand.centre is None else integrand.centre
    for _ in range(_CENTRING_ROUNDS):
        centre, slices = following, integrand.slices(following, scale)
        found = [Proposal(slices, centre, integrand.half_df)]
        following = found[0].quantiles(0.5)
        if np.all(abs(following - centre) <= 1):
            break
    integrand.centre = centre
    if fit.equations.has_random_terms or integrand.region:
        # Here the terms are far from nested, and slices alone can have lighter tails than the integrand.
        found.append(Proposal(slices, centre, integrand.half_df, _TEMPERING))
    wide = np.maximum(wide, centre)
    probes = _probes(centre, [absent, wide, found[0].quantiles(0.995)])
    if fit.equations.has_random_terms or integrand.region:
        probes = np.vstack([probes, *_rival_modes(integrand, scale, centre, absent, wide)])
    heights, drawn = integrand.log_values(probes)[scale], found[0].log_density(probes)
    matters = np.maximum(heights - heights.max(), drawn - drawn.max()) > -16
    probes, heights = probes[matters], heights[matters]
    while len(found) < _MOST_PROPOSALS:
        weights = heights - _log_mixture(found, probes)
        # Relative to the total, as estimated from the high probe that the proposals cover best.
        missed = weights - weights[heights > heights.max() - 3].min() > 1.5 + math.log(len(found))
        missed &= heights > heights.max() - 12
        if not missed.any():
            break
        place = probes[np.where(missed, heights, -np.inf).argmax()]
        found.append(Proposal(integrand.slices(place, scale), place, integrand.half_df))
    return Proposals(found, probes)
