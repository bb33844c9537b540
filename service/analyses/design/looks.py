"""A group sequential design, which stops at the first look with compelling evidence.

The stopping boundaries are found first. The stopping probabilities then come from recursive numerical integration or,
where that fails, from randomized quasi-Monte Carlo simulation.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from service.analyses.design.boundaries import Boundaries, boundaries_of
from service.analyses.design.conditional_boundaries import ConditionalBoundaries
from service.analyses.design.count_recursion import Look, count_stopping_probabilities
from service.analyses.design.plan import Plan, TrueDistribution, extremes_of, joint_sampling
from service.analyses.design.t_recursion import t_stopping_probabilities
from service.analyses.design.two_counts import control_counts
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import Items, first_of, spend
from service.numerics.paths import Noise
from service.numerics.sobol import REPLICATES, replicated_uniforms
from service.priors.distribution import Atom

_BLOCK, _MIN_POINTS, _MAX_POINTS = 128, 1024, 32768
"""Paths per replicate. At the maximum, even plain Monte Carlo has a standard error of 0.5 / √(16 × 32768) = 7e-4."""
_STANDARD_ERROR = 6e-4
"""The target for the largest standard error. The promised error of 2e-3 is over three times this."""
_DIMENSIONS_AT_ONCE = 32
"""Sobol points are cached by dimension, so the dimension is rounded up to a multiple of this."""
_MAX_DIMENSIONS = 320
"""Later coordinates only add fine detail to a path. They are pseudo-random, which bounds the cache of Sobol points."""
_LEVELS = special.ndtr(np.linspace(-4.5, 4.5, 91))

_NEGLIGIBLE = 1e-5
"""A control count less probable than this fraction of the mode uses the boundaries of the nearest count that is kept.
"""


def stopping_probabilities(plans: Sequence[Plan[Any]], truths: Sequence[TrueDistribution]) -> Floats:
    """Shape (truths, looks, conclusions). The probability of an inconclusive end is put at the last look."""
    sampling = joint_sampling(plans)
    if sampling.has_control_count:
        looks = _looks_of_two_counts(plans, extremes_of(truths))
        boundaries = Boundaries.joined([look.boundaries for look in looks])
    else:
        boundaries = boundaries_of(plans, truths)
        looks = [Look(plan, boundaries.take([at])) for at, plan in enumerate(plans)]
    method, probs = plans[0].method, np.full((len(truths), len(plans), 3), np.nan)
    if method != "simulation":
        probs = (
            count_stopping_probabilities(looks, truths)
            if sampling.is_count
            else t_stopping_probabilities(plans, boundaries, truths)
        )
    if method != "recursion" and (left := [at for at, each in enumerate(probs) if np.isnan(each).any()]):
        probs[left] = _simulated(sampling, looks, boundaries, [truths[at] for at in left])
    return probs


def _simulated(
    sampling: Sampling, looks: Sequence[Look], boundaries: Boundaries, truths: Sequence[TrueDistribution]
) -> Floats:
    tables, count = [_quantile_table(truth) for truth in truths], len(looks)
    used = 1 + sampling.streams * count
    dimensions = min(-(-used // _DIMENSIONS_AT_ONCE) * _DIMENSIONS_AT_ONCE, _MAX_DIMENSIONS)
    tallies, done = np.zeros((len(truths), REPLICATES, count, 3)), np.zeros(len(truths), int)
    replicate, unconverged = np.repeat(np.arange(REPLICATES), _BLOCK), list(range(len(truths)))
    for start in range(0, _MAX_POINTS, _BLOCK):
        uniforms = replicated_uniforms(start, start + _BLOCK, dimensions).T[:used]
        padding = np.random.default_rng(start).random((used - len(uniforms), len(replicate)))
        noise = Noise(np.vstack([uniforms[1:], padding]), sampling.streams)
        outcomes_at, rows = sampling.paths(noise), _rows(sampling, looks, noise)
        for at in unconverged:
            spend(len(replicate) * count * (2 + boundaries.steps.shape[1] / 2))
            shares, values = tables[at]
            drawn = values if len(values) == 1 else np.interp(uniforms[0], shares, values)
            conclusions = boundaries.conclusions(rows, outcomes_at(drawn))
            stops = conclusions != 0
            stops[-1] = True
            look = stops.argmax(axis=0)
            cells = (replicate * count + look) * 3 + conclusions[look, np.arange(len(look))] % 3
            tallies[at] += np.bincount(cells, minlength=tallies[at].size).reshape(tallies[at].shape)
        done[unconverged] = paths = start + _BLOCK
        if paths >= _MIN_POINTS and paths.bit_count() == 1:
            unconverged = [at for at in unconverged if _standard_error(tallies[at] / paths) > _STANDARD_ERROR]
        if not unconverged:
            break
    return tallies.mean(axis=1) / done[:, None, None]


def _standard_error(probs: Floats) -> float:
    """The largest among the probabilities of stopping at each look, and their cumulative sums."""
    return float(np.stack([probs, probs.cumsum(axis=1)]).std(axis=1, ddof=1).max() / np.sqrt(REPLICATES))


def _quantile_table(truth: TrueDistribution) -> tuple[Floats, Floats]:
    """The truth's distribution function and its quantiles, dense enough for linear interpolation."""
    part, *others = truth.prior.parts
    if isinstance(part, Atom) and not others:
        return np.ones(1), np.array([part.value])
    knots = truth.distribution.quantiles(_LEVELS.tolist(), within=1e-7)
    between = np.linspace(knots[:-1], knots[1:], 32).ravel()
    # A point mass is a step between two neighbouring doubles.
    values = np.unique([*between, *np.nextafter(knots, -np.inf).clip(knots[0])])
    return np.maximum.accumulate(truth.distribution.cdf(values)), values


def _looks_of_two_counts(plans: Sequence[Plan[TwoProportionsSampling]], extremes: Floats) -> list[Look]:
    def look(plan: Plan[TwoProportionsSampling]) -> Look:
        controls, probs = control_counts(plan, _NEGLIGIBLE)
        return Look(plan, ConditionalBoundaries(plan, controls, probs, extremes).boundaries(), controls, probs)

    # The cost of the middle look predicts whether all of them fit in the work budget.
    middle = len(plans) // 2
    with first_of(Items("looks", len(plans), "looks"), 1):
        sample = look(plans[middle])
    return [sample if at == middle else look(plan) for at, plan in enumerate(plans)]


def _rows(sampling: Any, looks: Sequence[Look], noise: Noise) -> Indices:
    """The row of the joined boundaries that applies to each path at each look."""
    if not sampling.has_control_count:
        return np.arange(len(looks))[:, None]
    ranges = [(look.controls[0], len(look.controls)) for look in looks if look.controls is not None]
    fewest, lengths = np.array(ranges, int).T[:, :, None]
    counts = sampling.control.paths(noise)(sampling.control_rate[:1]).astype(int)
    return np.cumsum(lengths, axis=0) - lengths + np.clip(counts - fewest, 0, lengths - 1)
