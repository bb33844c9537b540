"""A study that stops at the first look with compelling evidence: critical outcomes first, and then the chances."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import special

from service.analyses.design.boundaries import POINTS_IN_A_PANEL, Boundaries, find_boundaries
from service.analyses.design.control_lines import ControlLines
from service.analyses.design.power import Trial, TrueDistribution, joint_sampling
from service.analyses.design.recursion import carried_chances
from service.analyses.design.two_counts import control_counts
from service.analyses.outcomes import Outcomes
from service.handlers.sampling import Sampling
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import Items, first_of, spend
from service.numerics.paths import Noise
from service.numerics.sobol import REPLICATES, replicated_uniforms
from service.priors.distribution import Atom

_BLOCK, _FEWEST, _MOST = 128, 1024, 32768
"""Paths in each replicate. With the most, even random points would have a standard error below 7e-4."""
_STANDARD_ERROR = 6e-4
"""The largest of many estimates, so the true errors are about a quarter of the 2e-3 that is promised."""
_DIMENSIONS_AT_ONCE = 32
"""Sobol points are kept for each number of dimensions, so few numbers are used."""
_SHARES = special.ndtr(np.linspace(-4.5, 4.5, 91))

_Lines: TypeAlias = Callable[[Noise], Indices]
"""Which line of the boundaries judges each path at each look."""


def stopping_chances(trials: Sequence[Trial], truths: Sequence[TrueDistribution]) -> Floats:
    """By truth, look and conclusion (0, 1 or −1). The chance of no conclusion stands at the last look."""
    sampling = joint_sampling(trials)
    extremes = np.array([truth.extremes for truth in truths])
    trials[-1].require_spread(truths)
    find = _boundaries_of_two_counts if sampling.has_control_count else _boundaries
    boundaries, lines_of = find(trials, extremes.min(), extremes.max())
    chances = np.full((len(truths), len(trials), 3), np.nan)
    if sampling.is_t_statistic:
        chances = carried_chances(sampling, trials, boundaries, truths)
    (left,) = np.isnan(chances).any(axis=(1, 2)).nonzero()
    if len(left):
        chances[left] = _along_paths(sampling, len(trials), boundaries, lines_of, [truths[at] for at in left])
    return chances


def _along_paths(
    sampling: Sampling, count: int, boundaries: Boundaries, lines_of: _Lines, truths: Sequence[TrueDistribution]
) -> Floats:
    tables = [_quantile_table(truth) for truth in truths]
    used = 1 + sampling.streams * count
    dimensions = -(-used // _DIMENSIONS_AT_ONCE) * _DIMENSIONS_AT_ONCE
    tallies, done = np.zeros((len(truths), REPLICATES, count, 3)), np.zeros(len(truths), int)
    replicate, going = np.repeat(np.arange(REPLICATES), _BLOCK), list(range(len(truths)))
    for start in range(0, _MOST, _BLOCK):
        uniforms = replicated_uniforms(start, start + _BLOCK, dimensions).T[:used]
        noise = Noise(uniforms[1:], sampling.streams)
        outcomes_at, lines = sampling.paths(noise), lines_of(noise)
        for at in going:
            spend(len(replicate) * count * (2 + boundaries.steps.shape[1] / 2))
            shares, values = tables[at]
            drawn = values if len(values) == 1 else np.interp(uniforms[0], shares, values)
            conclusions = boundaries.conclusions(lines, outcomes_at(drawn))
            stops = conclusions != 0
            stops[-1] = True
            look = stops.argmax(axis=0)
            cells = (replicate * count + look) * 3 + conclusions[look, np.arange(len(look))] % 3
            tallies[at] += np.bincount(cells, minlength=tallies[at].size).reshape(tallies[at].shape)
        done[going] = paths = start + _BLOCK
        if paths >= _FEWEST and paths.bit_count() == 1:
            going = [at for at in going if _standard_error(tallies[at] / paths) > _STANDARD_ERROR]
        if not going:
            break
    return tallies.mean(axis=1) / done[:, None, None]


def _standard_error(chances: Floats) -> float:
    """The largest, among the chances of stopping at each look and by each look."""
    return float(np.stack([chances, chances.cumsum(axis=1)]).std(axis=1, ddof=1).max() / np.sqrt(REPLICATES))


def _quantile_table(truth: TrueDistribution) -> tuple[Floats, Floats]:
    """Shares of the truth, and the values below which they lie, close enough for straight lines between them."""
    part, *others = truth.prior.parts
    if isinstance(part, Atom) and not others:
        return np.ones(1), np.array([part.value])
    knots = truth.distribution.quantiles(_SHARES.tolist(), within=1e-7)
    between = np.linspace(knots[:-1], knots[1:], 32).ravel()
    # A point mass is a step between two neighbouring doubles.
    values = np.unique([*between, *np.nextafter(knots, -np.inf).clip(knots[0])])
    return np.maximum.accumulate(truth.distribution.cdf(values)), values


def _boundaries(trials: Sequence[Trial], least: Floats, most: Floats) -> tuple[Boundaries, _Lines]:
    grids = [trial.grid(*trial.outcomes.range_of(least, most), POINTS_IN_A_PANEL) for trial in trials]
    together = replace(trials[0], outcomes=Outcomes(joint_sampling(trials)))
    return find_boundaries(together, grids), lambda _: np.arange(len(trials))[:, None]


def _boundaries_of_two_counts(trials: Sequence[Trial], least: Floats, most: Floats) -> tuple[Boundaries, _Lines]:
    controls = [control_counts(trial)[0] for trial in trials]
    # The middle look shows at once whether all of them can fit.
    middle = len(trials) // 2
    with first_of(Items("looks", len(trials), "looks"), 1):
        sample = ControlLines(trials[middle], controls[middle], least, most).boundaries()
    parts = [
        sample if at == middle else ControlLines(trial, counts, least, most).boundaries()
        for at, (trial, counts) in enumerate(zip(trials, controls, strict=True))
    ]
    sampling = joint_sampling(trials)
    fewest, lengths = np.array([(counts[0], len(counts)) for counts in controls], int).T[:, :, None]
    starts = np.cumsum(lengths, axis=0) - lengths

    def lines_of(noise: Noise) -> Indices:
        counts = sampling.control.paths(noise)(sampling.control_rate[:1]).astype(int)
        return starts + np.clip(counts - fewest, 0, lengths - 1)

    return Boundaries.joined(parts), lines_of
