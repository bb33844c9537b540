"""A quick way for the looks of counts: carry, from look to look, the chance of having come so far.

Given the counts at one look, the earlier ones do not depend on the parameter. So one recursion serves every truth.
What is summed is smooth over the spread of one step, so a polynomial through every so many counts stands for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.counts import counts_beyond
from service.analyses.design.nodes import PriorPanels
from service.analyses.design.power import Trial, TrueDistribution, extremes_of
from service.analyses.design.recursion import LARGEST_LOSS
from service.analyses.design.two_counts import powers_along
from service.engines.univariate.sampling.base import OneCountSampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.points import Points

_STRIDE = 0.65
"""Between knots, in standard deviations of a step."""
_HALF_STENCIL = 3
_REACH, _REACH_OF_VALUES = 4.8, 9
"""In standard errors: of one step, and of the values that can lead to a count."""
_MOST_KNOTS, _MOST_WEIGHTS, _LONGEST_STRIDE = 600, 400_000, 20_000
_SIDES = np.array([-1, 1])
_CONCLUSIONS = np.array([0, 1, -1])


class Look(NamedTuple):
    trial: Trial
    boundaries: Boundaries
    controls: Floats | None = None
    """For two counts, the control's count on each line of the boundaries."""
    chances: Floats = np.ones(1)
    """Of each line."""


@dataclass(frozen=True)
class _Knots:
    """Every so many counts of one group, at one look."""

    group: OneCountSampling
    counts: Indices
    stride: int

    @classmethod
    def over(cls, group: OneCountSampling, ends: Floats, share: float) -> "_Knots | None":
        """`share` is that of the group's variance which one step adds. None where the knots would be too many."""
        stride = max(int(_STRIDE * np.sqrt(share * np.min(group.typical(ends / group.size).width ** 2 - 1))), 1)
        first, last = ends + _SIDES * _HALF_STENCIL * stride * (stride > 1)
        if first < 0 or last > group.upper:
            stride, (first, last) = 1, ends
        if not (last - first) / stride < _MOST_KNOTS or stride > _LONGEST_STRIDE:
            return None
        return cls(group, np.arange(int(first), int(last) + 1, stride), stride)

    def back_to(self, earlier: "_Knots") -> Floats:
        """The chance of each earlier count, with a line for each of these."""
        added = self.group.resized(self.group.size - earlier.group.size)
        gains = self.counts[:, None] - earlier.counts
        is_possible = (gains >= 0) & (gains <= added.upper)
        if np.ptp(gains) < gains.size:
            logs = added.log_ways(np.arange(gains.min(), gains.max() + 1.0))[gains - gains.min()]
        else:
            logs = added.log_ways(gains * 1.0)
        logs += earlier.group.log_ways(earlier.counts * 1.0) - self.group.log_ways(self.counts * 1.0)[:, None]
        return np.exp(logs, out=np.zeros(logs.shape), where=is_possible & (logs > -60))

    def weights_of(self, counts: Floats, *, and_below: bool = False) -> Floats:
        """What each knot counts for in the value at a count, or in the sum up to it. The knots are the last axis."""
        places = (counts.astype(int) + _HALF_STENCIL * self.stride)[..., None] - self.counts
        return _stencil(self.stride)[int(and_below)].take(places, mode="clip")

    def chances(self, values: Points, weights: Floats) -> Floats:
        """Of each knot's count, under weighted values of the group's rate."""
        counts, terms = self.counts * 1.0, np.clip(self.group.log_terms(values), -1e150, 1e150)
        spend(CALL / 4 + len(counts) * len(weights))
        logs = self.group.statistics(counts) @ terms + self.group.log_ways(counts)[:, None]
        return np.exp(np.maximum(logs, -100)) @ weights


@lru_cache(maxsize=32)
def _stencil(stride: int) -> Floats:
    """A knot's Lagrange weight at each whole distance from it, and their running sum."""
    x = np.arange(-_HALF_STENCIL * stride, _HALF_STENCIL * stride + 1) / stride
    others = np.floor(x)[:, None] + np.arange(1 - _HALF_STENCIL, _HALF_STENCIL + 1)
    weights = np.where(others, 1 - x[:, None] / np.where(others, others, 1), 1).prod(axis=1) * (abs(x) < _HALF_STENCIL)
    return np.array([weights, weights.cumsum()])


def _groups(trial: Trial) -> list[OneCountSampling]:
    sampling = trial.sampling
    if isinstance(sampling, TwoProportionsSampling):
        return [sampling.treatment, sampling.control]
    assert isinstance(sampling, OneCountSampling)
    return [sampling]


def carried_count_chances(looks: Sequence[Look], truths: Sequence[TrueDistribution]) -> Floats:
    """By truth, look and conclusion. NaN for a truth whose chances do not add up to 1, or would take too long."""
    chances = np.zeros((len(truths), len(looks), 3))
    ends = _ends_at_knots(looks, extremes_of(truths))
    if ends is None:
        return chances + np.nan
    first = looks[0]
    at_first = powers_along(first.trial, first.boundaries, first.chances, truths)
    for by_look, truth, power in zip(chances, truths, at_first, strict=True):
        if ends and (rates := _rates(first.trial, [knots for knots, _ in ends], truth)):
            by_look[1 : 1 + len(ends)] = [weights @ knots.chances(*rates) for knots, weights in ends]
        by_look[0] = power.by_conclusion
        by_look[:-1, 0] = 0
        total = by_look.sum()
        by_look[:] = np.maximum(by_look, 0)
        by_look /= by_look.sum() if abs(total - 1) < LARGEST_LOSS else np.nan
    return chances


def _rates(trial: Trial, knots: Sequence[_Knots], truth: TrueDistribution) -> tuple[Points, Floats] | None:
    """The truth as weighted rates of the group whose count is judged."""
    sampling, group = trial.sampling, knots[-1].group
    is_effect = isinstance(sampling, TwoProportionsSampling)

    def rate(value: Floats) -> Floats:
        return sampling.treatment_rate(value) if isinstance(sampling, TwoProportionsSampling) else value

    root = np.sqrt(group.size)
    places = [root * each.group.stabilised(each.counts[[0, -1]] / each.group.size) for each in knots]
    reached = places + _SIDES * _REACH_OF_VALUES * root / np.sqrt([[each.group.size] for each in knots])
    nodes = PriorPanels(truth.prior).nodes(
        lambda value: root * group.stabilised(rate(value)), reached.min(), reached.max()
    )
    return nodes and (Points.at(rate(nodes.points.value)) if is_effect else nodes.points, nodes.weights[0])


def _ends_at_knots(looks: Sequence[Look], extremes: Floats) -> list[tuple[_Knots, Floats]] | None:
    """For each look but the first: weights that turn the chances of its knots into those of its conclusions."""
    groups = [_groups(look.trial) for look in looks]
    sizes = np.array([[group.size for group in each] for each in groups])
    growth = np.diff(sizes, axis=0)
    if not growth.all():
        return None
    # One step's share of the variance: of the next step, as seen from its end, or of the last, if that is less.
    shares = np.minimum(
        np.vstack([growth / sizes[1:], 1 + 0 * growth[:1]]), np.vstack([1 + 0 * growth[:1], growth / sizes[:-1]])
    )
    earlier: list[_Knots] = []
    found, going_on, reached = [], np.ones((1, 1)), np.array([-np.inf, np.inf])
    for at, (look, (group, *control)) in enumerate(zip(looks, groups, strict=True)):
        possible = np.round(look.trial.outcomes.range_of(*extremes))
        ends = np.clip(reached, *possible)
        undecided = _undecided(look.boundaries, ends)
        if not at and undecided is None:
            break
        ranges = [ends if at else undecided, *([look.controls[[0, -1]]] if look.controls is not None else [])]
        knots = [each for args in zip(groups[at], ranges, shares[at], strict=True) if (each := _Knots.over(*args))]
        if len(knots) < len(ranges) or len(knots[0].counts) * len(look.chances) > _MOST_WEIGHTS:
            return None
        spend(3 * CALL + len(knots[0].counts) * (len(look.chances) * 10 + len(knots[0].counts)))
        weights = _weights(knots[0], look.boundaries, ranges[0])
        if look.controls is not None:
            weights = knots[1].weights_of(look.controls).T @ weights
        if at:
            passed = going_on @ knots[0].back_to(earlier[0]).T
            weights *= knots[1].back_to(earlier[1]) @ passed if control else passed
            sampling, of_lines = look.trial.sampling, np.ones(1)
            if isinstance(sampling, TwoProportionsSampling):
                of_lines = knots[1].chances(Points.at(sampling.control_rate[None]), np.ones(1))
            found.append((knots[0], of_lines @ weights))
        if undecided is None or at == len(looks) - 1:
            break
        earlier, going_on = knots, weights[0]
        reach = counts_beyond(groups[at + 1][0], undecided / group.size, _REACH * np.sqrt(growth[at, 0] / group.size))
        reached = np.round(reach + _SIDES * (1 + sizes[at + 1, 0] / group.size))
    return found


def _edges(boundaries: Boundaries, ends: Floats) -> Floats:
    """For each line: the count before a range, and the last count of each conclusion within it."""
    critical = np.where(boundaries.steps, np.floor(boundaries.critical), np.inf)
    beyond = np.full(len(critical), np.inf)
    return np.column_stack([-beyond, critical, beyond]).clip(ends[0] - 1, ends[1])


def _undecided(boundaries: Boundaries, ends: Floats) -> Floats | None:
    """The least and the greatest count in a range at which some line has no conclusion."""
    edges = _edges(boundaries, ends)
    is_open = (boundaries.bands == 0) & (np.diff(edges) > 0)
    return np.array([edges[:, :-1][is_open].min() + 1, edges[:, 1:][is_open].max()]) if is_open.any() else None


def _weights(knots: _Knots, boundaries: Boundaries, ends: Floats) -> Floats:
    """By conclusion, line and knot: they sum a smooth function over the counts in a range with that conclusion."""
    is_in = (boundaries.bands == _CONCLUSIONS[:, None, None]) * 1.0
    changes = -np.diff(is_in, prepend=0, append=0).transpose(1, 0, 2)
    return (changes @ knots.weights_of(_edges(boundaries, ends), and_below=True)).transpose(1, 0, 2)
