"""Stopping probabilities for counts, by recursive summation.

The recursion carries the probability that the study continued at every earlier look, given the current counts. By
sufficiency this does not depend on the parameter, so one recursion serves every truth. The summands are smooth, so they
are interpolated on a subgrid of counts (the knots).

The subgrid's constants are empirical. test_the_recursions_agree_with_the_paths and the exact sums beside it hold them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.counts import counts_beyond
from service.analyses.design.plan import Plan, TrueDistribution, extremes_of
from service.analyses.design.t_recursion import MAX_MASS_ERROR
from service.analyses.design.two_counts import marginal_powers
from service.engines.univariate.sampling.base import CountSampling
from service.engines.univariate.sampling.one_count import OneCountSampling
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.points import Points

_STRIDE = 0.65
"""The spacing of the knots, in standard deviations of the increment between looks."""
_HALF_STENCIL = 3
_REACH, _REACH_OF_VALUES = 4.8, 9
"""Where tails are cut, in standard errors: for the increment of a count, and for the rates that can produce a count."""
_MAX_KNOTS, _MAX_WEIGHTS, _MAX_STRIDE = 1500, 2_000_000, 20_000
_SIDES = np.array([-1, 1])
_CONCLUSIONS = np.array([0, 1, -1])


class Look(NamedTuple):
    plan: Plan[Any]
    boundaries: Boundaries
    controls: Floats | None = None
    """For two groups, the control count of each row of the boundaries."""
    probs: Floats = np.ones(1)
    """The probability of each row."""


@dataclass(frozen=True)
class _Knots:
    """An equally spaced subgrid of one group's counts, at one look."""

    group: OneCountSampling
    counts: Indices
    stride: int

    @classmethod
    def over(cls, group: OneCountSampling, ends: Floats, share: float) -> "_Knots | None":
        """`share` is the fraction of the count's variance that one increment adds. None if there would be too many."""
        stride = max(
            int(_STRIDE * np.sqrt(share * np.min(group.centre_and_spread(ends / group.size).width ** 2 - 1))), 1
        )
        first, last = ends + _SIDES * _HALF_STENCIL * stride * (stride > 1)
        if first < 0 or last > group.upper:
            stride, (first, last) = 1, ends
        if not (last - first) / stride < _MAX_KNOTS or stride > _MAX_STRIDE:
            return None
        return cls(group, np.arange(int(first), int(last) + 1, stride), stride)

    def backward_transition(self, earlier: "_Knots") -> Floats:
        """P(earlier count

        this count), of shape (these knots, earlier knots). It is hypergeometric or binomial.
        """
        added = self.group.resized(self.group.size - earlier.group.size)
        gains = self.counts[:, None] - earlier.counts
        is_possible = (gains >= 0) & (gains <= added.upper)
        if np.ptp(gains) < gains.size:
            logs = added.log_base_measure(np.arange(gains.min(), gains.max() + 1.0))[gains - gains.min()]
        else:
            logs = added.log_base_measure(gains * 1.0)
        logs += (
            earlier.group.log_base_measure(earlier.counts * 1.0)
            - self.group.log_base_measure(self.counts * 1.0)[:, None]
        )
        return np.exp(logs, out=np.zeros(logs.shape), where=is_possible & (logs > -60))

    def weights_of(self, counts: Floats, *, and_below: bool = False) -> Floats:
        """Weights on the knots (last axis) that interpolate a function at `counts`, or its sum up to them."""
        places = (counts.astype(int) + _HALF_STENCIL * self.stride)[..., None] - self.counts
        return _stencil(self.stride)[int(and_below)].take(places, mode="clip")

    def probs(self, values: Points, weights: Floats) -> Floats:
        """The probability of each knot's count, averaged over weighted values of the group's rate."""
        counts, terms = self.counts * 1.0, np.clip(self.group.natural_parameters(values), -1e150, 1e150)
        spend(CALL / 4 + len(counts) * len(weights))
        logs = self.group.sufficient_statistics(counts) @ terms + self.group.log_base_measure(counts)[:, None]
        return np.exp(np.maximum(logs, -100)) @ weights


@lru_cache(maxsize=32)
def _stencil(stride: int) -> Floats:
    """A knot's Lagrange weight at each whole distance from it, and their running sum."""
    x = np.arange(-_HALF_STENCIL * stride, _HALF_STENCIL * stride + 1) / stride
    others = np.floor(x)[:, None] + np.arange(1 - _HALF_STENCIL, _HALF_STENCIL + 1)
    weights = np.where(others, 1 - x[:, None] / np.where(others, others, 1), 1).prod(axis=1) * (abs(x) < _HALF_STENCIL)
    return np.array([weights, weights.cumsum()])


def count_stopping_probabilities(looks: Sequence[Look], truths: Sequence[TrueDistribution]) -> Floats:
    """Shape (truths, looks, conclusions). NaN for a truth for which the recursion fails or would take too long."""
    probs = np.zeros((len(truths), len(looks), 3))
    ends = _ends_at_knots(looks, extremes_of(truths))
    if ends is None:
        return probs + np.nan
    first = looks[0]
    at_first = marginal_powers(first.plan, first.boundaries, first.probs, truths)
    for by_look, truth, power in zip(probs, truths, at_first, strict=True):
        if ends and (rates := _rates(first.plan, [knots for knots, _ in ends], truth)):
            by_look[1 : 1 + len(ends)] = [weights @ knots.probs(*rates) for knots, weights in ends]
        by_look[0] = power.by_conclusion
        by_look[:-1, 0] = 0
        total = by_look.sum()
        by_look[:] = np.maximum(by_look, 0)
        by_look /= by_look.sum() if abs(total - 1) < MAX_MASS_ERROR else np.nan
    return probs


def _rates(plan: Plan[CountSampling], knots: Sequence[_Knots], truth: TrueDistribution) -> tuple[Points, Floats] | None:
    """Quadrature nodes and weights for the truth, as rates of the first group."""
    rate, group = plan.sampling.group_rate, knots[-1].group
    root = np.sqrt(group.size)
    places = [root * each.group.stabilised(each.counts[[0, -1]] / each.group.size) for each in knots]
    reached = places + _SIDES * _REACH_OF_VALUES * root / np.sqrt([[each.group.size] for each in knots])
    nodes = PriorPanels(truth.prior).nodes(
        lambda value: root * group.stabilised(rate(Points.at(value)).value), reached.min(), reached.max()
    )
    return nodes and (rate(nodes.points), nodes.weights[0])


def _ends_at_knots(looks: Sequence[Look], extremes: Floats) -> list[tuple[_Knots, Floats]] | None:
    """For each look after the first: the knots, and weights that turn their probabilities into those of conclusions."""
    groups = [look.plan.sampling.groups for look in looks]
    sizes = np.array([[group.size for group in each] for each in groups])
    growth = np.diff(sizes, axis=0)
    # The knots must resolve both the increment before a look and the one after it, so take the smaller.
    shares = np.minimum(
        np.vstack([growth / sizes[1:], 1 + 0 * growth[:1]]), np.vstack([1 + 0 * growth[:1], growth / sizes[:-1]])
    )
    earlier: list[_Knots] = []
    found, continuing, reached = [], np.ones((1, 1)), np.array([-np.inf, np.inf])
    for at, (look, (group, *control)) in enumerate(zip(looks, groups, strict=True)):
        possible = np.round(look.plan.outcomes.range_of(*extremes))
        ends = np.clip(reached, *possible)
        continuation = _continuation_range(look.boundaries, ends)
        if not at and continuation is None:
            break
        ranges = [ends if at else continuation, *([look.controls[[0, -1]]] if look.controls is not None else [])]
        knots = [each for args in zip(groups[at], ranges, shares[at], strict=True) if (each := _Knots.over(*args))]
        if len(knots) < len(ranges) or len(knots[0].counts) * len(look.probs) > _MAX_WEIGHTS:
            return None
        spend(3 * CALL + len(knots[0].counts) * (len(look.probs) * 10 + len(knots[0].counts)))
        weights = _weights(knots[0], look.boundaries, ranges[0])
        if look.controls is not None:
            weights = knots[1].weights_of(look.controls).T @ weights
        if at:
            continued = continuing @ knots[0].backward_transition(earlier[0]).T
            weights *= knots[1].backward_transition(earlier[1]) @ continued if control else continued
            sampling, control_probs = look.plan.sampling, np.ones(1)
            if control:
                control_probs = knots[1].probs(Points.at(sampling.control_rate[None]), np.ones(1))
            found.append((knots[0], control_probs @ weights))
        if continuation is None or at == len(looks) - 1:
            break
        earlier, continuing = knots, weights[0]
        reach = counts_beyond(
            groups[at + 1][0], continuation / group.size, _REACH * np.sqrt(growth[at, 0] / group.size)
        )
        reached = np.round(reach + _SIDES * (1 + sizes[at + 1, 0] / group.size))
    return found


def _edges(boundaries: Boundaries, ends: Floats) -> Floats:
    """For each row: the count just below the range, and then the last count of each region within it."""
    critical = np.where(boundaries.steps, np.floor(boundaries.critical), np.inf)
    beyond = np.full(len(critical), np.inf)
    return np.column_stack([-beyond, critical, beyond]).clip(ends[0] - 1, ends[1])


def _continuation_range(boundaries: Boundaries, ends: Floats) -> Floats | None:
    """The least and the greatest count within `ends` at which some row is inconclusive."""
    edges = _edges(boundaries, ends)
    is_open = (boundaries.regions == 0) & (np.diff(edges) > 0)
    return np.array([edges[:, :-1][is_open].min() + 1, edges[:, 1:][is_open].max()]) if is_open.any() else None


def _weights(knots: _Knots, boundaries: Boundaries, ends: Floats) -> Floats:
    """Shape (conclusions, rows, knots). They sum a smooth function over the counts that have each conclusion."""
    is_in = (boundaries.regions == _CONCLUSIONS[:, None, None]) * 1.0
    changes = -np.diff(is_in, prepend=0, append=0).transpose(1, 0, 2)
    return (changes @ knots.weights_of(_edges(boundaries, ends), and_below=True)).transpose(1, 0, 2)
