"""Cox's proportional hazards model, by Efron's partial likelihood.

Where d events are tied, the kth of them (from 0) has a risk set that lacks k/d of each one's hazard.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from service.engines.sampled.families import Expansion, Family, group_rows
from service.numerics.arrays import Flags, Floats, Indices

_WIDEST_IN_DOUBLES = 600
"""Log hazards that span more than this need extended precision, or the smallest risk sets would underflow."""


class _RiskSets(NamedTuple):
    """Rows are sorted by stratum and then by falling time, so that a risk set is a running sum."""

    order: Indices
    events: Indices
    """Their positions among the sorted rows."""
    ties: Indices
    """Each event's index among the distinct event times of all strata."""
    firsts: Indices
    """The first event of each tie."""
    ends: Indices
    """For each event, the position of the last row in its risk set."""
    fractions: Floats
    strata: list[Indices]
    """Matrices with the positions of a stratum in each row. They hold strata of like size, padded with −1."""

    def running_sums(self, values: Floats, direction: int = 1) -> Floats:
        """Along the last axis, within each stratum. Differences of one running sum would lose the small ones."""
        if self.strata[0].shape == (1, len(self.order)):
            return np.cumsum(values[..., ::direction], axis=-1)[..., ::direction]
        padded = np.concatenate([values, np.zeros((*values.shape[:-1], 1))], axis=-1)
        sums = np.empty_like(padded)
        for positions in self.strata:
            sums[..., positions[:, ::direction]] = np.cumsum(padded[..., positions[:, ::direction]], axis=-1)
        return sums[..., :-1]

    def totals(self, values: Floats) -> Floats:
        """The sum over each event's risk set, along the last axis."""
        whole = self.running_sums(values).take(self.ends, axis=-1)
        if len(self.firsts) == len(self.events):
            return whole
        tied = np.add.reduceat(values.take(self.events, axis=-1), self.firsts, axis=-1)
        return whole - self.fractions * tied.take(self.ties, axis=-1)


def _relative_hazards(predictor: Floats) -> tuple[Floats, Floats]:
    """Their logs and their values, where the largest is 1."""
    logs = predictor - predictor.max(axis=-1, keepdims=True)
    if logs.min() < -_WIDEST_IN_DOUBLES:
        return logs, np.exp(np.maximum(logs.astype(np.longdouble), np.log(np.finfo(np.longdouble).tiny) + 50))
    return logs, np.exp(logs)


@dataclass(frozen=True)
class Cox(Family):
    """It has no parameters: the baseline hazard of each stratum cancels."""

    time: Floats
    event: Flags
    strata: Indices
    """A code for each row. All are equal if the model has no strata."""

    cost = 1.5

    @cached_property
    def _sets(self) -> _RiskSets:
        order = np.lexsort((self.event, -self.time, self.strata))  # a row censored at an event's time is at risk
        strata, events = self.strata[order], np.flatnonzero(self.event[order])
        firsts, ties = group_rows(strata[events], -self.time[order][events])
        tied = np.bincount(ties)
        fractions = (np.arange(len(events)) - firsts[ties]) / tied[ties]
        _, starts, sizes = np.unique(strata, return_index=True, return_counts=True)
        classes, padded = np.ceil(np.log2(sizes)), []
        for is_in in classes == np.unique(classes)[:, None]:
            steps = np.arange(sizes[is_in].max())
            padded.append(np.where(steps < sizes[is_in, None], starts[is_in, None] + steps, -1))
        return _RiskSets(order, events, ties, firsts, events[firsts + tied - 1][ties], fractions, padded)

    @property
    def start(self) -> Floats:
        return np.zeros(0)

    def log_prior(self, parameters: Floats) -> Floats:
        return np.zeros(parameters.shape[:-1])

    def log_likelihood(self, predictor: Floats, parameters: Floats) -> Floats:
        logs, hazards = _relative_hazards(predictor.take(self._sets.order, axis=-1))
        events = logs.take(self._sets.events, axis=-1) - np.log(self._sets.totals(hazards))
        return events.sum(axis=-1).astype(float)

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        sets = self._sets
        columns, hazards = columns.T.take(sets.order, axis=1), _relative_hazards(predictor[sets.order])[1]
        inverses = 1 / sets.totals(hazards)
        means = (sets.totals(columns * hazards) * inverses).astype(float)
        jumps = np.zeros_like(hazards)
        jumps[sets.ends[sets.firsts]] = np.add.reduceat(inverses, sets.firsts)
        cumulative = sets.running_sums(jumps, direction=-1)
        cumulative[sets.events] -= np.add.reduceat(sets.fractions * inverses, sets.firsts)[sets.ties]
        information = (columns * (hazards * cumulative).astype(float)) @ columns.T - means @ means.T
        return Expansion((columns[:, sets.events] - means).sum(axis=1), information)

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        """Every event has its own term in the likelihood, so equal rows save little."""
        return self, np.arange(len(patterns))
