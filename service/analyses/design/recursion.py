"""A quick way for the looks of a t or an r: carry, from look to look, the chance of having come so far.

Given t at one look, the earlier ones do not depend on the effect. So one recursion serves every truth.
An r is carried as the t of a regression's slope, whose effective size is the predictor's sum of squares.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.power import Trial, TrueDistribution, extremes_of, joint_sampling
from service.analyses.design.t_steps import StepBack
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.correlation import CorrelationSampling
from service.numerics.arrays import Floats
from service.numerics.points import Points

_NODES, _WEIGHTS = legendre.leggauss(8)
_CELLS = np.linspace(-1, 1, 25)
_TO_CELLS = legendre.legvander((_CELLS[1:] + _CELLS[:-1]) / 2, 7) @ np.linalg.inv(legendre.legvander(_NODES, 7))
"""From a panel's values at its nodes to those in the middle of its cells."""
_SDS_IN_A_PANEL, _REACH = 4, 5
_MOST_PANELS = 80
_MOST_ROUGH_PAIRS = 50_000
"""Of nodes at two looks, where the step between them has no smooth density. Past this, paths are quicker."""
_BEND = 2
"""A t varies by about √(1 + t² / (2·df)) times as much as a normal score."""
LARGEST_LOSS = 5e-4
"""A quarter of the error that is promised."""


def carried_chances(trials: Sequence[Trial], boundaries: Boundaries, truths: Sequence[TrueDistribution]) -> Floats:
    """By truth, look and conclusion. NaN for a truth whose chances do not add up to 1, as with very small samples."""
    count, chances = len(trials), np.zeros((len(truths), len(trials), 3))
    sampling, extremes = joint_sampling(trials), extremes_of(truths)
    is_r = isinstance(sampling, CorrelationSampling)
    if is_r:
        df = sampling.n - 2
        steps = [StepBack.of_slopes(*pair) for pair in pairwise(df.tolist())]
    else:
        df, sds = sampling.df, np.sqrt(np.diff(sampling.effective_n) / sampling.effective_n[1:])
        steps = [StepBack(*pair, sd[None], np.ones(1)) for pair, sd in zip(pairwise(df.tolist()), sds, strict=True)]

    def t_of(outcome: Floats, look: int) -> Floats:
        return np.sqrt(df[look]) * np.sinh(np.arctanh(outcome)) if is_r else outcome

    reached, found = (-np.inf, np.inf), []
    earlier = np.empty((3, 0))
    for look, trial in enumerate(trials):
        least, most = t_of(np.array(trial.outcomes.range_of(*extremes)), look)
        critical = t_of(boundaries.critical[look, boundaries.steps[look] != 0], look)
        cuts = np.unique(np.clip([-np.inf, *critical, np.inf], max(least, reached[0]), min(most, reached[1])))
        conclusions = boundaries.take([look]).bands[0, critical.searchsorted(cuts[:-1], side="right")]
        # The first look's own chances are those of a fixed design, so there only what goes on is needed.
        stretches = [(*ends, each) for ends, each in zip(pairwise(cuts), conclusions, strict=True) if look or not each]
        widest = _SDS_IN_A_PANEL * min(each.narrow_sd for each in steps[max(look - 1, 0) : look + 1])
        unit = np.sqrt(_BEND * df[look])
        length = sum(unit * np.diff(np.arcsinh([lower / unit, upper / unit]))[0] for lower, upper, _ in stretches)
        if not stretches or not length <= _MOST_PANELS * widest:
            return chances + np.nan
        step = steps[look - 1] if look else None
        # A step of a few subjects can take t only so far, and there the chance of having passed ends in a corner.
        finest = widest if step is None or step.is_smooth(cuts).all() else widest / 4
        rules = [_rule(lower, upper, each, finest if each else widest, unit) for lower, upper, each in stretches]
        t, weights, conclusion = np.concatenate(rules, axis=1)
        passed = np.ones(len(t))
        if step:
            if np.sum(~step.is_smooth(t)) * earlier.shape[1] * len(step.sds) > _MOST_ROUGH_PAIRS:
                return chances + np.nan
            passed = _chance_of_passing(step, t, earlier)
            found.append(np.array([t, weights * passed, 3 * look + conclusion % 3]))
        earlier = np.array([t, weights, passed])[:, conclusion == 0]
        if not earlier.size:
            break
        if look < count - 1:
            ends, sd = earlier[0, [0, -1]], steps[look].wide_sd
            spread = sd * np.sqrt(1 + ends**2 / df[look])
            reached = (ends + _REACH * spread * [-1, 1]) / np.sqrt(1 - sd**2)

    t, weights, cells = np.concatenate(found, axis=1)
    cells = cells.astype(int)
    if is_r:
        length = np.sqrt(df[cells // 3] + t * t)
        t, weights = t / length, weights * df[cells // 3] / length**3
    is_end = (cells % 3 != 0) | (cells // 3 == count - 1)
    outcomes = Outcomes(sampling.take(cells[is_end] // 3))
    logs = outcomes.log_predictions([truth.prior for truth in truths], Points.at(t[is_end])).value
    for by_look, log_density, at_first in zip(chances, logs, trials[0].chances(truths), strict=True):
        by_look[:] = np.bincount(cells[is_end], weights[is_end] * np.exp(log_density), 3 * count).reshape(count, 3)
        by_look[0, 1:] = at_first[1:]
        total = by_look.sum()
        by_look /= total if abs(total - 1) < LARGEST_LOSS else np.nan
    return chances


def _chance_of_passing(step: StepBack, later: Floats, earlier: Floats) -> Floats:
    """Every look before this one. `earlier` has the nodes that go on from the last, their weights and that chance."""
    t, weights, passed = earlier
    chances, is_smooth = np.empty(len(later)), step.is_smooth(later)
    chances[is_smooth] = step.density(later[is_smooth], t) @ (weights * passed)
    if not is_smooth.all():
        t, weights, passed = earlier.reshape(3, -1, len(_NODES))
        edges = t.mean(axis=1)[:, None] + weights.sum(axis=1)[:, None] / 2 * _CELLS
        masses = np.diff(step.cdf(later[~is_smooth], edges.ravel()).reshape(-1, *edges.shape))
        chances[~is_smooth] = np.einsum("lpc,pc->l", masses, passed @ _TO_CELLS.T)
    return chances


def _rule(lower: float, upper: float, conclusion: int, widest: float, unit: float) -> Floats:
    """Lines of nodes, weights and their conclusion. Beyond `unit`, panels widen in proportion to t, as steps do."""
    first, last = math.asinh(lower / unit), math.asinh(upper / unit)
    panels = int((last - first) * unit / widest) + 1
    edges = unit * np.sinh(first + (last - first) / panels * np.arange(panels + 1))[:, None]
    half = (edges[1:] - edges[:-1]) / 2
    nodes = (edges[:-1] + half * (1 + _NODES)).ravel()
    return np.array([nodes, (half * _WEIGHTS).ravel(), np.full(len(nodes), conclusion)])
