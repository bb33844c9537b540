"""The probability of a ranking, as a recursion on the density of the largest value so far.

Adding a value with density f maps that density g to f(x)·∫ˣ g, computed by Gauss collocation on equal panels. A small
tie is summed over its orderings by dynamic programming. A large tie, of a and b values from groups with CDFs F and H,
lies between u and x with probability (F(x) − F(u))ᵃ·(H(x) − H(u))ᵇ. Each panel has its own log scale factor.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import log_sum_exp
from service.numerics.ranks.ranking import Ranking, windows
from service.numerics.special import HALF_LOG_TWO_PI

_SIZE = 16
_ROOTS, _TWICE_WEIGHTS = legendre.leggauss(_SIZE)
_NODES, _WEIGHTS = (_ROOTS + 1) / 2, _TWICE_WEIGHTS / 2
_INTEGRALS = legendre.legval(
    _ROOTS, legendre.legint(np.linalg.inv(legendre.legvander(_ROOTS, _SIZE - 1)), lbnd=-1, scl=0.5)
)
"""The integration matrix: from values at the nodes to the integral up to each node."""
_VALUES_IN_A_PANEL = 11
"""The expected number of values per panel. The error is that of the (16, 16) Padé approximant to exp(11), 5e-12."""
_MOST_VALUES_IN_A_PANEL = 400
"""The log density may change by 1 for each value. A panel has one scale factor, and doubles underflow at exp(−745)."""
_WIDEST_PANEL = 1.0
_VALUES_IN_A_STAGE = 16
_MOST_STATES = 400
_LARGE_RUN = 100
"""A block with more values than this, or more states than `_MOST_STATES`, uses the formula for a large tie."""
_NODES_AT_ONCE = 4 * _SIZE
_LEAST_PROBABILITY = 1e-290
_DEPTH = 36
"""A term whose log is this far below the largest is left out of a sum."""
_LOG_OF_ZERO = -1e200
"""Finite, so that differences of logs are too."""


class _Density(NamedTuple):
    """values·exp(scales), with shapes (nodes, …, shifts, panels) and (…, shifts, panels)."""

    values: Floats
    scales: Floats

    def log_masses(self) -> Floats:
        masses = _WEIGHTS @ abs(self.values).reshape(_SIZE, -1)
        return np.log(masses + 1e-300).reshape(self.scales.shape) + self.scales

    def integrated(self) -> "_Density":
        """The cumulative integral, in units of the panel width."""
        ends = np.logaddexp.accumulate(self.log_masses(), axis=-1)
        values = (_INTEGRALS.T @ self.values.reshape(_SIZE, -1)).reshape(self.values.shape)
        before = np.zeros(ends.shape)
        before[..., 1:] = np.exp(ends[..., :-1] - ends[..., 1:])
        values *= np.exp(self.scales - ends)
        values += before
        return _Density(values, ends)

    def times(self, other: "_Density") -> "_Density":
        return _Density(self.values * other.values, self.scales + other.scales)

    @classmethod
    def of(cls, logs: Floats) -> "_Density":
        """From log densities of shape (…, nodes)."""
        logs = np.ascontiguousarray(np.moveaxis(logs, -1, 0))
        scales = np.maximum(logs.max(axis=0), _LOG_OF_ZERO)
        return cls(np.exp(logs - scales), scales)


class _Grid(NamedTuple):
    """Equal panels for each shift. `nodes` has shape (shifts, panels, nodes)."""

    panels: Indices
    widths: Floats
    nodes: Floats


class _TiedGroup(NamedTuple):
    """One group's values in a large tie."""

    number: int
    before: Floats
    after: Floats
    """The group's CDF, up to a constant, at each u and at each x."""
    weight: Floats
    """`number` times the group's density, at each x."""


class _Chain:
    """The recursion for several shifts at once. Densities are per panel width, so integrals need no Jacobian."""

    def __init__(self, ranking: Ranking, shifts: Floats) -> None:
        self.ranking, self.shifts, self.windows = ranking, shifts[:, None, None], windows(ranking, shifts)
        self.ends = np.cumsum(ranking.sizes) - 1
        skipped = int(ranking.unseen > 0)
        self.plus, self.minus = (np.append([0] * skipped, each).astype(int) for each in (ranking.plus, ranking.minus))
        self.is_large = ((self.plus + 1) * (self.minus + 1) > _MOST_STATES) | (ranking.sizes > _LARGE_RUN)
        self._rate_bounds: dict[tuple[int, int], Floats] = {}
        self.origins = self.windows.lower[:, 0]

    def stages(self) -> Iterator[range]:
        """Ranges of blocks that share a grid, after the first: each large block alone, and small ones in runs."""
        start = 1
        for block in range(1, len(self.ends)):
            is_last = block + 1 == len(self.ends) or self.is_large[block] or self.is_large[block + 1]
            if is_last or self.ends[block] - self.ends[start - 1] >= _VALUES_IN_A_STAGE:
                yield range(start, block + 1)
                start = block + 1

    def rate_bound(self, block: int) -> Floats:
        """A bound on the number of values per unit length near a block's maximum. A run of small blocks shares it."""
        (large,) = self.is_large.nonzero()
        first, stop = large[large <= block].max(initial=0), large[large > block].min(initial=len(self.ends))
        if (first, stop) not in self._rate_bounds:
            ranks = self.ends[[first, stop - 1]]
            reach = (30 + 7 * np.sqrt(np.minimum(ranks, self.ranking.count - ranks))).astype(int)
            rates = self.windows.steepest[:, max(ranks[0] - reach[0], 0) : ranks[1] + reach[1]].max(axis=1)
            self._rate_bounds[first, stop] = rates + 3 * np.sqrt(rates) + 2 * abs(self.shifts[:, 0, 0])
        return self._rate_bounds[first, stop]

    def grid(self, first: int, last: int) -> _Grid:
        """A grid for these blocks' maxima. Between large blocks the densities are smoother, so panels are wider."""
        around = slice(last, last + 2)
        in_a_panel = 3.5 * math.sqrt(self.ranking.sizes[around].min()) if self.is_large[around].all() else 0
        in_a_panel = min(max(in_a_panel, _VALUES_IN_A_PANEL), _MOST_VALUES_IN_A_PANEL)
        widths = np.minimum(in_a_panel / self.rate_bound(last), _WIDEST_PANEL)
        lower, upper = self.windows.lower[:, self.ends[first]], self.windows.upper[:, self.ends[last]]
        start, stop = (((end - self.origins) / widths).astype(int) for end in (lower, upper))
        panels, widths = start[:, None] + np.arange((stop - start).max() + 1), widths[:, None, None]
        return _Grid(panels, widths, self.origins[:, None, None] + widths * (panels[..., None] + _NODES))

    def log_densities(self, grid: _Grid) -> list[Floats]:
        constant = np.log(grid.widths) - HALF_LOG_TWO_PI
        return [constant - (grid.nodes - mean) ** 2 / 2 for mean in (self.shifts, -self.shifts)]

    def first(self, grid: _Grid) -> _Density:
        x, ranking, densities, below = grid.nodes, self.ranking, self.log_densities(grid), []
        for mean in (self.shifts, -self.shifts):
            # P(0 < value < x), computed in the tail that avoids cancellation.
            side = np.where(mean > 0, 1, -1)
            folded = side * (special.ndtr(side * (x - mean)) - special.ndtr(-side * mean))
            below.append(np.log(np.maximum(folded, 1e-300)) if ranking.is_folded else special.log_ndtr(x - mean))
        groups = [(ranking.unseen, np.logaddexp(*densities), np.logaddexp(*below))]
        if not ranking.unseen:
            groups = [each for each in zip((self.plus[0], self.minus[0]), densities, below, strict=True) if each[0]]
        hazards = np.logaddexp.reduce([math.log(count) + density - mass for count, density, mass in groups])
        return _Density.of(sum(count * mass for count, _, mass in groups) + hazards)

    def small(self, density: _Density, before: _Grid, grid: _Grid, blocks: range) -> _Density:
        old, panels = before.panels, grid.panels
        taken = np.minimum(panels - old[:, :1], old.shape[1] - 1)
        lines = np.arange(len(panels))[:, None]
        density = _Density(
            np.ascontiguousarray(density.values[:, lines, taken]),
            np.where(panels > old[:, -1:], _LOG_OF_ZERO, density.scales[lines, taken]),
        )
        of_plus, of_minus = map(_Density.of, self.log_densities(grid))
        for plus, minus in zip(self.plus[blocks].tolist(), self.minus[blocks].tolist(), strict=True):
            if plus and minus:
                density = _small_tie(density, of_plus, plus, of_minus, minus)
            else:
                for _ in range(plus + minus):
                    density = density.integrated().times(of_plus if plus else of_minus)
            density = density._replace(scales=density.scales + math.lgamma(plus + 1) + math.lgamma(minus + 1))
        return density

    def large(self, density: _Density, old: _Grid, grid: _Grid, block: int) -> _Density:
        u, x = old.nodes, grid.nodes
        logs = np.log(np.maximum(np.moveaxis(density.values, 0, -1) * _WEIGHTS, 1e-300)) + density.scales[..., None]
        groups = []
        for count, mean, log_density in zip(
            (self.plus[block], self.minus[block]), (self.shifts, -self.shifts), self.log_densities(grid), strict=True
        ):
            side = np.where(u[:, u.shape[1] // 2, None, :1] < mean, 1, -1)
            masses = (side * special.ndtr(side * (each - mean)) for each in (u, x))
            groups += [(count, *masses, count * np.exp(log_density))] * bool(count)
        found = [
            _large_tie(
                logs[line].ravel(),
                [_TiedGroup(count, *(each[line].ravel() for each in rest)) for count, *rest in groups],
            )
            for line in range(len(x))
        ]
        return _Density.of(np.reshape(found, x.shape))

    def log_chance(self) -> Floats:
        old = self.grid(0, 0)
        density = self.first(old)
        for stage in self.stages():
            if self.is_large[stage[0]]:
                grid = self.grid(stage[0], stage[0])
                density = self.large(density, old, grid, stage[0])
            else:
                grid, states = self.grid(stage[0] - 1, stage[-1]), (self.plus[stage] + 1) * (self.minus[stage] + 1) - 1
                spend(CALL / 2 * self.ranking.sizes[stage].sum() + 25 * states.sum() * grid.panels.size)
                density = self.small(density, old, grid, stage)
            old = grid
        return log_sum_exp(density.log_masses(), axis=1)


def _large_tie(logs: Floats, groups: Sequence[_TiedGroup]) -> Floats:
    """The log density of a large tie's maximum at each x, from the log masses of the previous maximum at each u."""

    def terms_at(here: slice | Indices, there: slice) -> tuple[Floats, list[Floats]]:
        shares = [np.maximum(group.after[here, None] - group.before[there], _LEAST_PROBABILITY) for group in groups]
        spend(CALL / 2 + 2 * shares[0].size)
        powers = (group.number * np.log(share) for group, share in zip(groups, shares, strict=True))
        return sum(powers, logs[there]), shares

    # The range of u that matters increases with x, so the two ends of a run of x's bound it for the whole run.
    found = np.empty(len(groups[0].after))
    starts = np.arange(0, len(found), _NODES_AT_ONCE)
    terms, shares = terms_at(np.append(starts, -1), slice(None))
    matters = terms >= terms.max(axis=1, keepdims=True) - _DEPTH
    matters[:, 0] |= shares[0][:, 0] <= _LEAST_PROBABILITY  # an x below every u gives no lower bound
    matters = matters[:-1] | matters[1:]
    for start, first, spare in zip(starts, matters.argmax(axis=1), matters[:, ::-1].argmax(axis=1), strict=True):
        here = slice(start, start + _NODES_AT_ONCE)
        terms, shares = terms_at(here, slice(first, len(logs) - spare))
        hazards = sum(group.weight[here, None] / share for group, share in zip(groups, shares, strict=True))
        top = terms.max(axis=1)
        # Exponentials that underflow are slow.
        sums = np.einsum("ij,ij->i", np.exp(np.maximum(terms - top[:, None], -700)), np.minimum(hazards, 1e200))
        found[here] = top + np.log(sums)
    return found


def _small_tie(density: _Density, first: _Density, count: int, second: _Density, others: int) -> _Density:
    """Sum over all interleavings of the two groups. A state is the number of values so far from the first group."""
    states = _Density(density.values[:, None], density.scales[None])
    for done in range(count + others):
        integrals, least = states.integrated(), max(done - others, 0)
        # The states that can still take a value from the first group, and those that cannot from the second.
        rising, staying = min(len(integrals.scales), count - least), int(done >= others)
        size = rising + 1 - staying
        scales = np.full((2, size, *first.scales.shape), 2 * _LOG_OF_ZERO)
        up, level = slice(1 - staying, None), slice(len(integrals.scales) - staying)
        scales[0, up], scales[1, level] = (
            integrals.scales[:rising] + first.scales,
            integrals.scales[staying:] + second.scales,
        )
        top = scales.max(axis=0)
        shares = np.exp(np.maximum(scales - top, -600))
        values = np.zeros((_SIZE, *top.shape))
        np.multiply(integrals.values[:, :rising], first.values[:, None], out=values[:, up])
        values *= shares[0]
        rest = integrals.values[:, staying:]
        rest *= second.values[:, None]
        rest *= shares[1, level]
        values[:, level] += rest
        states = _Density(values, top)
    return _Density(states.values[:, 0], states.scales[0])


def log_chances(ranking: Ranking, shifts: Floats) -> Floats:
    return _Chain(ranking, shifts).log_chance()
