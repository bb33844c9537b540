"""A study that stops at the first look with compelling evidence: critical outcomes first, and then the chances."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from service.analyses.design.boundaries import Boundaries, boundaries_of
from service.analyses.design.control_lines import ControlLines
from service.analyses.design.count_recursion import Look, carried_count_chances
from service.analyses.design.power import Trial, TrueDistribution, extremes_of, joint_sampling
from service.analyses.design.recursion import carried_chances
from service.analyses.design.two_counts import control_counts
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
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

_NEGLIGIBLE = 1e-5
"""A control's count is taken for the nearest likelier one if its chance is below this share of the likeliest's."""


def stopping_chances(trials: Sequence[Trial], truths: Sequence[TrueDistribution]) -> Floats:
    """By truth, look and conclusion (0, 1 or −1). The chance of no conclusion stands at the last look."""
    sampling = joint_sampling(trials)
    if sampling.has_control_count:
        looks = _looks_of_two_counts(trials, extremes_of(truths))
        boundaries = Boundaries.joined([look.boundaries for look in looks])
    else:
        boundaries = boundaries_of(trials, truths)
        looks = [Look(trial, boundaries.take([at])) for at, trial in enumerate(trials)]
    chances = carried_count_chances(looks, truths) if sampling.is_count else carried_chances(trials, boundaries, truths)
    if left := [at for at, each in enumerate(chances) if np.isnan(each).any()]:
        chances[left] = _along_paths(sampling, looks, boundaries, [truths[at] for at in left])
    return chances


def _along_paths(
    sampling: Sampling, looks: Sequence[Look], boundaries: Boundaries, truths: Sequence[TrueDistribution]
) -> Floats:
    tables, count = [_quantile_table(truth) for truth in truths], len(looks)
    used = 1 + sampling.streams * count
    dimensions = -(-used // _DIMENSIONS_AT_ONCE) * _DIMENSIONS_AT_ONCE
    tallies, done = np.zeros((len(truths), REPLICATES, count, 3)), np.zeros(len(truths), int)
    replicate, going = np.repeat(np.arange(REPLICATES), _BLOCK), list(range(len(truths)))
    for start in range(0, _MOST, _BLOCK):
        uniforms = replicated_uniforms(start, start + _BLOCK, dimensions).T[:used]
        noise = Noise(uniforms[1:], sampling.streams)
        outcomes_at, lines = sampling.paths(noise), _lines(sampling, looks, noise)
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


def _looks_of_two_counts(trials: Sequence[Trial], extremes: Floats) -> list[Look]:
    def look(trial: Trial) -> Look:
        controls, chances = control_counts(trial, _NEGLIGIBLE)
        return Look(trial, ControlLines(trial, controls, chances, extremes).boundaries(), controls, chances)

    # The middle look shows at once whether all of them can fit.
    middle = len(trials) // 2
    with first_of(Items("looks", len(trials), "looks"), 1):
        sample = look(trials[middle])
    return [sample if at == middle else look(trial) for at, trial in enumerate(trials)]


def _lines(sampling: Sampling, looks: Sequence[Look], noise: Noise) -> Indices:
    """Which line of the joined boundaries judges each path at each look."""
    if not isinstance(sampling, TwoProportionsSampling):
        return np.arange(len(looks))[:, None]
    ranges = [(look.controls[0], len(look.controls)) for look in looks if look.controls is not None]
    fewest, lengths = np.array(ranges, int).T[:, :, None]
    counts = sampling.control.paths(noise)(sampling.control_rate[:1]).astype(int)
    return np.cumsum(lengths, axis=0) - lengths + np.clip(counts - fewest, 0, lengths - 1)
