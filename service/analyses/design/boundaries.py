"""The critical values of many studies at once. Each is a row: a look, a sample size or a control count."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from service.analyses.design.plan import Plan, TrueDistribution, extremes_of, joint_sampling
from service.engines.univariate.sampling.base import Sampling
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.curves import HUGE, overshoot_of_extrema

POINTS_PER_PANEL = 3
"""The density of the starting grids, which `find_boundaries` refines."""
_MAX_ROUNDS = 60
_NEAR = 2e-3
"""A bracket is final once the log Bayes factor changes by less than this. Linear interpolation errs by its square."""
_FLAT = 1e-6
"""A local extremum is not refined once it can exceed its grid value by no more than this."""


class Boundaries(NamedTuple):
    """Stopping boundaries, of shape (rows, critical values). Short rows are padded with steps of 0."""

    first: Indices
    """The conclusion below the first critical value."""
    critical: Floats
    """For counts, each lies strictly between the two whole numbers whose conclusions differ."""
    steps: Indices
    """The change in the conclusion at each critical value."""

    @classmethod
    def of(cls, first: Indices, rows: Indices, critical: Floats, steps: Indices) -> "Boundaries":
        """From flat arrays of critical values, sorted by row and then by value."""
        places = rows, np.arange(len(rows)) - rows.searchsorted(rows)
        shape = len(first), places[1].max(initial=-1) + 1
        found = cls(first, np.zeros(shape), np.zeros(shape, np.int8))
        found.critical[places], found.steps[places] = critical, steps
        return found

    @property
    def regions(self) -> Indices:
        """The conclusion before the first critical value, and after each."""
        return np.cumsum(np.column_stack([self.first, self.steps]), axis=1)

    def conclusions(self, rows: Indices, outcomes: Floats) -> Indices:
        found = np.broadcast_to(self.first[rows], outcomes.shape).copy()
        for critical, steps in zip(self.critical.T, self.steps.T, strict=True):
            found += (outcomes > critical[rows]) * steps[rows]
        return found

    def take(self, rows: Indices) -> "Boundaries":
        return Boundaries(*(each[rows] for each in self))

    def has_pattern_of(self, one: "Boundaries") -> bool:
        """Whether every row has the same sequence of conclusions as the single row of `one`."""
        is_as_wide = self.steps.shape[1] == one.steps.shape[1]
        return is_as_wide and bool((self.first == one.first).all() and (self.steps == one.steps).all())

    @classmethod
    def joined(cls, parts: Sequence["Boundaries"]) -> "Boundaries":
        first = np.concatenate([part.first for part in parts])
        shape = len(first), max(part.steps.shape[1] for part in parts)
        critical, steps, start = np.zeros(shape), np.zeros(shape, np.int8), 0
        for part in parts:
            count, width = part.steps.shape
            critical[start : start + count, :width], steps[start : start + count, :width] = part.critical, part.steps
            start += count
        return cls(first, critical, steps)


def boundaries_of(plans: Sequence[Plan[Sampling]], truths: Sequence[TrueDistribution]) -> Boundaries:
    """A row for each plan, over the outcomes that are probable under the truths."""
    grids = [plan.grid(*plan.outcomes.range_of(*extremes_of(truths)), POINTS_PER_PANEL) for plan in plans]
    return find_boundaries(replace(plans[0], sampling=joint_sampling(plans)), grids)


def find_boundaries(plan: Plan[Sampling], grids: Sequence[Floats], *, with_extrema: bool = True) -> Boundaries:
    """Refine every change of conclusion by regula falsi, with bisection as a safeguard.

    The plan's sampling has a row for each grid. `with_extrema` also refines each local extremum of the Bayes factor
    that could cross a threshold between two grid points.
    """
    sampling, level = plan.sampling, math.log(plan.threshold)
    is_count = sampling.is_count
    new = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids]) + 1j * np.concatenate(grids)
    # A point is stored as row + i·outcome, because NumPy sorts complex numbers by real and then imaginary part.
    known, y, conclusion = np.empty(0, complex), np.empty(0), np.empty(0, np.int8)
    for _ in range(_MAX_ROUNDS):
        new = np.setdiff1d(np.round(new) if is_count else new, known)
        if not len(new):
            break
        spend(5 * CALL + 40 * (len(known) + len(new)))
        logs, found = replace(plan, sampling=sampling.take(new.real.astype(int))).classify(new.imag.copy())
        order = np.argsort(known := np.append(known, new))
        known, y = known[order], np.append(y, np.clip(logs, -HUGE, HUGE))[order]
        conclusion = np.append(conclusion, found.astype(np.int8))[order]

        x, is_inner = known.imag, np.diff(known.real) == 0
        (at,) = (is_inner & (np.diff(conclusion) != 0)).nonzero()
        gap, rise = x[at + 1] - x[at], y[at + 1] - y[at]
        crossed = level * np.where(conclusion[at], conclusion[at], conclusion[at + 1])
        share = np.clip(np.nan_to_num((crossed - y[at]) / rise), 1e-6, 1 - 1e-6)
        critical = x[at] + share * gap
        if is_count:
            tries, is_open = [np.floor(critical), np.ceil(critical)], gap > 1
        else:
            tries, is_open = [critical + side * gap * share * (1 - share) / 8 for side in (-1, 1)], abs(rise) > _NEAR
        wanted = [(known.real[at] + 1j * each)[is_open] for each in (*tries, x[at] + gap / 2)]
        if with_extrema:
            extrema = extrema_near_a_level(x, y, is_inner, plan.levels)
            wanted += [(known[extrema] + known[extrema + side]) / 2 for side in (-1, 1)]
        new = np.concatenate(wanted)

    rows = known.real.astype(int)
    if is_count:
        critical = np.clip(critical, np.nextafter(x[at], np.inf), np.nextafter(x[at + 1], -np.inf))
    first = conclusion[rows.searchsorted(np.arange(len(grids)))]
    return Boundaries.of(first, rows[at], critical, conclusion[at + 1] - conclusion[at])


def extrema_near_a_level(x: Floats, y: Floats, is_inner: Flags, levels: Sequence[float]) -> Indices:
    """The indices of local extrema that may hide a crossing. `is_inner` marks neighbours in the same row."""
    rises, gaps = np.diff(y), np.diff(x)
    (extrema,) = (is_inner[:-1] & is_inner[1:] & (rises[:-1] * rises[1:] <= 0)).nonzero()
    reach, _, matters = overshoot_of_extrema(extrema, rises, gaps, np.array(levels)[:, None] - y[extrema + 1])
    return extrema[matters & (reach > _FLAT)] + 1
