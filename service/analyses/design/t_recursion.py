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
from scipy.interpolate import PPoly

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.plan import Plan, TrueDistribution, extremes_of, joint_sampling
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.t_transitions import StudentizedSampling
from service.numerics.arrays import Floats
from service.numerics.points import Points

_NODES, _WEIGHTS = legendre.leggauss(8)
_TO_POWERS = np.linalg.inv(np.vander((1 + _NODES) / 2))
"""From the values at a panel's nodes to the coefficients of their polynomial, with the panel as the unit."""
_SDS_PER_PANEL, _REACH = 0.5, 5
"""In standard deviations of one transition: a panel's width beside a boundary, and how far t can move between looks.

Panels are this fine because, with few new subjects, the probability has kinks near a boundary.
"""
_GROWTH, _WIDEST = 1.5, 2.0
"""Further from a boundary the probability is smoother, so each panel is wider by this factor, up to this width."""
_MAX_PANELS = 400
_LARGEST_T = 1e6
"""Even with one degree of freedom, the mass beyond this is negligible. If it is not, the total shows it."""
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
    reached, found = (-_LARGEST_T, _LARGEST_T), []
    earlier, jumps = PPoly(np.zeros((1, 1)), [0, 1]), np.empty(0)
    for look, plan in enumerate(plans):
        least, most = plan.sampling.to_t(np.array(plan.outcomes.range_of(*extremes)))
        critical = plan.sampling.to_t(boundaries.critical[look, boundaries.steps[look] != 0])
        cuts = np.unique(np.clip([-np.inf, *critical, np.inf], max(least, reached[0]), min(most, reached[1])))
        conclusions = boundaries.take([look]).regions[0, critical.searchsorted(cuts[:-1], side="right")]
        if not look:
            # The first look stops as a fixed design does, so only its continuation region needs nodes.
            (going,) = (conclusions == 0).nonzero()
            if not len(going):
                return probs + np.nan
            cuts, conclusions = cuts[going[0] : going[-1] + 2], conclusions[going[0] : going[-1] + 1]
        step, unit = steps[max(look - 1, 0)], np.sqrt(_BEND * df[look])
        finest = _SDS_PER_PANEL * step.sd
        regions = [_edges(lower, upper, finest, unit) for lower, upper in pairwise(cuts)]
        if not 0 < sum(map(len, regions)) <= _MAX_PANELS:
            return probs + np.nan
        edges, conclusion = np.concatenate([*regions, cuts[-1:]]), np.repeat(conclusions, [*map(len, regions)])
        widths = np.diff(edges)[:, None]
        t, weights = (edges[:-1, None] + widths * (1 + _NODES) / 2).ravel(), (widths * _WEIGHTS / 2).ravel()
        continued = step.expectation(earlier, jumps, t) if look else np.ones(len(t))
        if look:
            found.append(np.array([t, weights * continued, 3 * look + conclusion.repeat(len(_NODES)) % 3]))
        if conclusions.all():
            break
        earlier = _interpolant(edges, continued.reshape(-1, len(_NODES)) * (conclusion == 0)[:, None])
        jumps = cuts[np.diff(conclusions == 0, prepend=False, append=False)]
        if look < count - 1:
            ends, sd = jumps[[0, -1]], steps[look].sds.max()
            spread = sd * np.sqrt(1 + ends**2 / df[look])
            reached = (ends + _REACH * spread * [-1, 1]) / np.sqrt(1 - sd**2)

    if not found:
        return probs + np.nan
    t, weights, cells = np.concatenate(found, axis=1)
    cells = cells.astype(int)
    outcome, jacobian = sampling.take(cells // 3).from_t(t)
    weights = weights * jacobian
    is_end = ((cells % 3 != 0) | (cells // 3 == count - 1)) & (weights != 0)
    outcomes = Outcomes(sampling.take(cells[is_end] // 3))
    logs = outcomes.log_predictive([truth.prior for truth in truths], Points.at(outcome[is_end])).value
    for by_look, log_density, at_first in zip(probs, logs, plans[0].probs(truths), strict=True):
        by_look[:] = np.bincount(cells[is_end], weights[is_end] * np.exp(log_density), 3 * count).reshape(count, 3)
        by_look[0, 1:] = at_first[1:]
        total = by_look.sum()
        by_look /= total if abs(total - 1) < MAX_MASS_ERROR else np.nan
    return probs


def _interpolant(edges: Floats, values: Floats) -> PPoly:
    """The piecewise polynomial through each panel's values at its nodes. It is 0 outside the panels."""
    powers = np.zeros((len(_NODES), len(values) + 2))
    powers[:, 1:-1] = _TO_POWERS @ values.T / np.vander(np.diff(edges), len(_NODES)).T
    return PPoly.construct_fast(powers, np.concatenate([edges[:1] - 1, edges, edges[-1:] + 1]))


def _edges(lower: float, upper: float, finest: float, unit: float) -> Floats:
    """The lower edges of panels that widen from both ends. Beyond `unit` they also widen with t, as its spread does."""
    first, last = unit * math.asinh(lower / unit), unit * math.asinh(upper / unit)
    widths = np.minimum(finest * _GROWTH ** np.maximum(np.arange(_MAX_PANELS) - 1, 0), max(finest, _WIDEST))
    half = widths[: widths.cumsum().searchsorted((last - first) / 2) + 1]
    widths = np.append(half, half[::-1]) if last - first > finest else half
    return np.append(lower, unit * np.sinh((first + (last - first) * widths.cumsum()[:-1] / widths.sum()) / unit))
