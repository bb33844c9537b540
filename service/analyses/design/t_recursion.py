"""Stopping probabilities for a t or a correlation, by recursive numerical integration.

The recursion carries the probability that the study continued at every earlier look, given the current t. By
sufficiency this does not depend on the effect, so one recursion serves every truth. It is then integrated against each
truth's predictive density.

The grid's constants are empirical. test_the_recursions_agree_with_the_paths holds them.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.plan import Plan, TrueDistribution, extremes_of, joint_sampling
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.t_transitions import BackwardTransition, StudentizedSampling
from service.numerics.arrays import Floats
from service.numerics.points import Points

_NODES, _WEIGHTS = legendre.leggauss(8)
_CELLS = np.linspace(-1, 1, 25)
_TO_CELLS = legendre.legvander((_CELLS[1:] + _CELLS[:-1]) / 2, 7) @ np.linalg.inv(legendre.legvander(_NODES, 7))
"""Interpolates from a panel's Gauss–Legendre nodes to the midpoints of its equal cells."""
_SDS_PER_PANEL, _REACH = 4, 5
"""In standard deviations of one transition: a panel's width, and how far t can move between looks."""
_MAX_PANELS = 80
_MAX_SINGULAR_PAIRS = 50_000
"""Pairs of nodes at consecutive looks whose transition density has a pole. With more, simulation is quicker."""
_BEND = 2
"""The standard deviation of a noncentral t is about √(1 + t² / (2·df)). This is that 2."""
MAX_MASS_ERROR = 5e-4
"""How far the probabilities may sum from 1: a quarter of the promised error."""


def t_stopping_probabilities(
    plans: Sequence[Plan[StudentizedSampling]], boundaries: Boundaries, truths: Sequence[TrueDistribution]
) -> Floats:
    """Shape (truths, looks, conclusions). NaN for a truth for which the recursion fails, as in very small samples."""
    count, probs = len(plans), np.zeros((len(truths), len(plans), 3))
    sampling, extremes = joint_sampling(plans), extremes_of(truths)
    steps = sampling.transitions()
    df = np.array([steps[0].df, *(step.later_df for step in steps)])
    reached, found = (-np.inf, np.inf), []
    earlier = np.empty((3, 0))
    for look, plan in enumerate(plans):
        least, most = plan.sampling.to_t(np.array(plan.outcomes.range_of(*extremes)))
        critical = plan.sampling.to_t(boundaries.critical[look, boundaries.steps[look] != 0])
        cuts = np.unique(np.clip([-np.inf, *critical, np.inf], max(least, reached[0]), min(most, reached[1])))
        conclusions = boundaries.take([look]).regions[0, critical.searchsorted(cuts[:-1], side="right")]
        # The first look stops as a fixed design does, so only its continuation region needs nodes.
        intervals = [(*ends, each) for ends, each in zip(pairwise(cuts), conclusions, strict=True) if look or not each]
        widest = _SDS_PER_PANEL * min(each.narrow_sd for each in steps[max(look - 1, 0) : look + 1])
        unit = np.sqrt(_BEND * df[look])
        length = sum(unit * np.diff(np.arcsinh([lower / unit, upper / unit]))[0] for lower, upper, _ in intervals)
        if not intervals or not length <= _MAX_PANELS * widest:
            return probs + np.nan
        step = steps[look - 1] if look else None
        # A few new subjects can move t only a bounded distance. The integrand has a kink there, so it needs finer
        # panels.
        finest = widest if step is None or step.is_smooth(cuts).all() else widest / 4
        rules = [_rule(lower, upper, each, finest if each else widest, unit) for lower, upper, each in intervals]
        t, weights, conclusion = np.concatenate(rules, axis=1)
        continued = np.ones(len(t))
        if step:
            if np.sum(~step.is_smooth(t)) * earlier.shape[1] * len(step.sds) > _MAX_SINGULAR_PAIRS:
                return probs + np.nan
            continued = _continuation_probability(step, t, earlier)
            found.append(np.array([t, weights * continued, 3 * look + conclusion % 3]))
        earlier = np.array([t, weights, continued])[:, conclusion == 0]
        if not earlier.size:
            break
        if look < count - 1:
            ends, sd = earlier[0, [0, -1]], steps[look].wide_sd
            spread = sd * np.sqrt(1 + ends**2 / df[look])
            reached = (ends + _REACH * spread * [-1, 1]) / np.sqrt(1 - sd**2)

    t, weights, cells = np.concatenate(found, axis=1)
    cells = cells.astype(int)
    outcome, jacobian = sampling.take(cells // 3).from_t(t)
    weights = weights * jacobian
    is_end = (cells % 3 != 0) | (cells // 3 == count - 1)
    outcomes = Outcomes(sampling.take(cells[is_end] // 3))
    logs = outcomes.log_predictive([truth.prior for truth in truths], Points.at(outcome[is_end])).value
    for by_look, log_density, at_first in zip(probs, logs, plans[0].probs(truths), strict=True):
        by_look[:] = np.bincount(cells[is_end], weights[is_end] * np.exp(log_density), 3 * count).reshape(count, 3)
        by_look[0, 1:] = at_first[1:]
        total = by_look.sum()
        by_look /= total if abs(total - 1) < MAX_MASS_ERROR else np.nan
    return probs


def _continuation_probability(step: BackwardTransition, later: Floats, earlier: Floats) -> Floats:
    """P(no earlier stop

    t) at the `later` nodes.

    `earlier` stacks the previous look's continuation nodes, their weights, and this probability at them.
    """
    t, weights, continued = earlier
    probs, is_smooth = np.empty(len(later)), step.is_smooth(later)
    probs[is_smooth] = step.density(later[is_smooth], t) @ (weights * continued)
    if not is_smooth.all():
        t, weights, continued = earlier.reshape(3, -1, len(_NODES))
        edges = t.mean(axis=1)[:, None] + weights.sum(axis=1)[:, None] / 2 * _CELLS
        masses = np.diff(step.cdf(later[~is_smooth], edges.ravel()).reshape(-1, *edges.shape))
        probs[~is_smooth] = np.einsum("lpc,pc->l", masses, continued @ _TO_CELLS.T)
    return probs


def _rule(lower: float, upper: float, conclusion: int, widest: float, unit: float) -> Floats:
    """Stacked nodes, weights and their conclusion. Beyond `unit`, panels widen with t, as its spread does."""
    first, last = math.asinh(lower / unit), math.asinh(upper / unit)
    panels = int((last - first) * unit / widest) + 1
    edges = unit * np.sinh(first + (last - first) / panels * np.arange(panels + 1))[:, None]
    half = (edges[1:] - edges[:-1]) / 2
    nodes = (edges[:-1] + half * (1 + _NODES)).ravel()
    return np.array([nodes, (half * _WEIGHTS).ravel(), np.full(len(nodes), conclusion)])
