"""The critical outcomes of many studies at once. Each study is a line: a look, or one count in a control group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from service.analyses.design.power import Trial, TrueDistribution, extremes_of, joint_sampling
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.curves import HUGE, reach_of_turns

POINTS_IN_A_PANEL = 3
"""For the grids that `find_boundaries` starts from, and then refines."""
_MOST_ROUNDS = 60
_NEAR = 2e-3
"""A step in the log Bayes factor that a straight line crosses to about its square."""
_FLAT = 1e-6
"""A turn in the log Bayes factor that can reach no further than this is not followed."""


class Boundaries(NamedTuple):
    """Each array has a row for each line. A line with fewer critical outcomes than others ends in steps of 0."""

    first: Indices
    """The conclusion below every critical outcome."""
    critical: Floats
    """For counts, each lies strictly between the two whole numbers whose conclusions differ."""
    steps: Indices
    """What the conclusion gains at each."""

    @classmethod
    def of(cls, first: Indices, lines: Indices, critical: Floats, steps: Indices) -> "Boundaries":
        """From a list of critical outcomes, line by line and from left to right."""
        places = lines, np.arange(len(lines)) - lines.searchsorted(lines)
        shape = len(first), places[1].max(initial=-1) + 1
        found = cls(first, np.zeros(shape), np.zeros(shape, np.int8))
        found.critical[places], found.steps[places] = critical, steps
        return found

    @property
    def bands(self) -> Indices:
        """The conclusions before the first critical outcome, and after each."""
        return np.cumsum(np.column_stack([self.first, self.steps]), axis=1)

    def conclusions(self, lines: Indices, outcomes: Floats) -> Indices:
        found = np.broadcast_to(self.first[lines], outcomes.shape).copy()
        for critical, steps in zip(self.critical.T, self.steps.T, strict=True):
            found += (outcomes > critical[lines]) * steps[lines]
        return found

    def take(self, lines: Indices) -> "Boundaries":
        return Boundaries(*(each[lines] for each in self))

    def are_like(self, one: "Boundaries") -> bool:
        """Whether every line passes through the same conclusions as that one."""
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


def boundaries_of(trials: Sequence[Trial], truths: Sequence[TrueDistribution]) -> Boundaries:
    """A line for each trial, over the outcomes that the truths can lead to."""
    grids = [trial.grid(*trial.outcomes.range_of(*extremes_of(truths)), POINTS_IN_A_PANEL) for trial in trials]
    return find_boundaries(replace(trials[0], sampling=joint_sampling(trials)), grids)


def find_boundaries(trial: Trial, grids: Sequence[Floats], *, with_turns: bool = True) -> Boundaries:
    """The trial's sampling has a row for each line, whose grid shows every turn of its Bayes factor.

    Without `with_turns`, only the changes of conclusion that the grids already show are followed.
    """
    sampling, level = trial.sampling, math.log(trial.threshold)
    is_count = sampling.is_count
    new = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids]) + 1j * np.concatenate(grids)
    # Complex numbers sort by their line, and then by their outcome.
    known, y, conclusion = np.empty(0, complex), np.empty(0), np.empty(0, np.int8)
    for _ in range(_MOST_ROUNDS):
        new = np.setdiff1d(np.round(new) if is_count else new, known)
        if not len(new):
            break
        spend(5 * CALL + 40 * (len(known) + len(new)))
        logs, found = replace(trial, sampling=sampling.take(new.real.astype(int))).judge(new.imag.copy())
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
        if with_turns:
            turns = turns_near_a_level(x, y, is_inner, trial.levels)
            wanted += [(known[turns] + known[turns + side]) / 2 for side in (-1, 1)]
        new = np.concatenate(wanted)

    lines = known.real.astype(int)
    if is_count:
        critical = np.clip(critical, np.nextafter(x[at], np.inf), np.nextafter(x[at + 1], -np.inf))
    first = conclusion[lines.searchsorted(np.arange(len(grids)))]
    return Boundaries.of(first, lines[at], critical, conclusion[at + 1] - conclusion[at])


def turns_near_a_level(x: Floats, y: Floats, is_inner: Flags, levels: Sequence[float]) -> Indices:
    rises, gaps = np.diff(y), np.diff(x)
    (turns,) = (is_inner[:-1] & is_inner[1:] & (rises[:-1] * rises[1:] <= 0)).nonzero()
    reach, _, matters = reach_of_turns(turns, rises, gaps, np.array(levels)[:, None] - y[turns + 1])
    return turns[matters & (reach > _FLAT)] + 1
