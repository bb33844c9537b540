"""The marginal likelihood of a generalised linear model with random terms.

The coefficients, the family's parameters and the random sds are importance sampled. At each point, an unbiased
quadrature integrates out the random effects, so its error is part of the variance between the replicates.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from service.engines.frame import Frame, Term
from service.engines.linear import UnresolvedError
from service.engines.sampled.families import RowFamily
from service.engines.sampled.mixed_density import SEED, MixedDensity, mixed_density
from service.engines.sampled.mixed_funnel import Stretch
from service.engines.sampled.modes import LogDensity, Mode, climb
from service.engines.sampled.proposal import Proposal
from service.engines.sampled.sampler import Mixture, Sample, doublings
from service.numerics.arrays import Floats
from service.numerics.budget import expect, spent
from service.numerics.sobol import REPLICATES

# These are empirical. The tests check that the errors which they give cover exact values.
_STANDARD_ERRORS = 4
_ERROR_FLOOR = 1e-3
"""Allows for mass in tails that no point reaches."""
_FEWEST_POINTS, _CHEAP_POINTS, _MOST_POINTS = 32, 256, 2**14
"""In each replicate."""
_CHEAP_ROWS = 150
"""A design of up to this many rows starts with `_CHEAP_POINTS`, and a larger one with fewer in proportion."""
_NOISE = 60
"""The variance that the inner quadrature may add to a log weight, over the squared tolerance."""
_TAIL_SHARE = 0.04
_NEGLIGIBLE = 10
"""A tail whose log density is this far below the mode's needs no proposal."""
_MOST_ADDED = 6
_UNEVEN = 0.3
"""A proposal is added while the squared coefficient of variation of the weights exceeds this."""
_HEAVY = 30
"""A heaviness that shows an uncovered tail."""
_FEW_PARAMETERS = 8
"""Those two limits hold up to this many parameters. With more, the weights are less even whatever the proposal."""
_EFFECT_NOISE, _ENOUGH_FOR_EFFECTS = 2.5e-4, 2**12
"""The standard error of a chance at which a 2.5% quantile is within 0.02 sds, and the most points to spend on it."""
_COST_OVER_THE_MODE = 8
"""Sampling costs about this many times the search for the mode, or more."""


def sample_mixed(
    family: RowFamily,
    columns: Floats,
    prior_sds: Floats,
    frame: Frame,
    random: Sequence[Term],
    random_scale: float,
    tolerance: float,
    for_effects: bool = False,
) -> Sample:
    """The log marginal likelihood, within `tolerance`, and weighted points from the posterior.

    `columns` has shape (rows, coefficients). A point is the coefficients, the family's parameters, and then the log sd
    of each random term. The same input always gives the same result. `for_effects` asks for accurate quantiles too.
    """
    uniforms = np.random.default_rng(SEED).random
    density = mixed_density(family, columns, prior_sds, frame, random, random_scale)
    before = spent()
    mode = _laplace_mode(density, len(random))
    expect((spent() - before) * _COST_OVER_THE_MODE)
    # The random effects are furthest from normal where their sds are large.
    trial = mode.point.copy()
    trial[-len(random) :] += np.minimum(np.linalg.norm(mode.root[-len(random) :], axis=1), 0.6)
    density = density.started_at(mode).tuned(trial, _NOISE * tolerance**2, uniforms)
    stretch = Stretch.around(density.smooth, mode, len(random))
    density = replace(density, stretch=stretch)
    widths = 1 / np.linalg.norm(np.linalg.inv(mode.root), axis=0)
    proposal = Proposal.around(density.rough, climb(density.smooth, mode.point, widths))

    estimate = partial(density.estimate, uniforms=uniforms)
    share = min(_CHEAP_ROWS / density.integral.design.rows, 1)
    first = max(_FEWEST_POINTS, 1 << int(math.log2(max(_CHEAP_POINTS * share, 1))))
    # A pilot fits a covariance matrix, so it needs several points for each entry. With fewer, refits only add noise.
    pilot = max(first // 4, _FEWEST_POINTS // 2, 1 << math.ceil(math.log2(len(widths) ** 2 / 4 + 1)))
    mixture, variance, heaviest = Mixture([proposal], np.ones(1)).refitted(estimate, pilot)
    tails = list(_tails(density, proposal.mode, widths, stretch.regression))
    # With few points, a tail's proposal is too sparsely sampled to take much of the weight.
    each = _TAIL_SHARE * first / _CHEAP_POINTS
    shares = np.array([1 - each * len(tails)] + [each] * len(tails))
    mixture = Mixture([*mixture.proposals, *tails], shares)
    allowance = max(1, len(widths) / _FEW_PARAMETERS)
    for added in range(_MOST_ADDED + 1):
        for _ in range(2):
            if variance > _UNEVEN * allowance:
                mixture, variance, heaviest = mixture.refitted(estimate, pilot)
        is_last = added == _MOST_ADDED
        if variance <= _UNEVEN * allowance * (1 + added / 2) or is_last:
            heavy = math.inf if is_last else _HEAVY * allowance**2 * (1 + added)
            found = _run(estimate, mixture, first, tolerance, heavy, columns.shape[1] * for_effects)
            if found.log_integral.error <= tolerance:
                return found._replace(points=density.original(found.points))
            heaviest = found.points[found.weights.argmax()]
        mixture, variance = mixture.covering(density.smooth, heaviest, widths), math.inf
    raise UnresolvedError


def _laplace_mode(density: MixedDensity, terms: int) -> Mode:
    family, count = density.integral.family, len(density.prior_sds)
    # The search starts from sds of 0.7, or from their prior's mean if that is less.
    score = special.ndtri(-math.expm1(-min(0.7 / density.random_scale, 1)))
    start = np.concatenate([np.zeros(count), family.start, np.full(terms, score)])
    widths = np.concatenate([np.minimum(density.prior_sds, 0.2), np.full(family.size + terms, 0.2)])
    return climb(density.smooth, start, widths)


def _tails(density: MixedDensity, mode: Mode, widths: Floats, regression: Floats) -> Iterator[Proposal]:
    """Proposals for large, small and vanishing random sds.

    `Stretch` straightens the posterior's funnel only roughly, and not its curve. Its mouth and its neck
    can hold a few percent of the mass, where neither a pilot nor the replicates would show that it was missed.
    """
    terms = len(regression)
    sds = np.linalg.norm(mode.root[-terms:], axis=1)

    def tilted(
        points: Floats, base: LogDensity = density.smooth
    ) -> Floats:  # exponential tilting moves the mode about 2 sds towards the mouth
        return base(points) + points[:, -terms:] @ (2 / sds / math.sqrt(terms))

    yield Proposal.around(partial(tilted, base=density.rough), climb(tilted, mode.point, widths))
    reach = np.minimum(2.5 * sds, 1.0)
    for shift in (-reach, -reach - 0.7):
        point = mode.point + np.append(shift @ regression, shift)
        if density.smooth(point[None])[0] < mode.log_density - _NEGLIGIBLE:
            return
        yield Proposal.around(density.rough, climb(density.smooth, point, widths, most_steps=0))


def _run(estimate: LogDensity, mixture: Mixture, first: int, tolerance: float, heavy: float, effects: int) -> Sample:
    """Samples until the integral is accurate, and the quantiles of this many leading parameters too.

    It returns early on a heaviness over `heavy`.
    """
    before = spent()
    for total, found in doublings(estimate, mixture, first, _STANDARD_ERRORS, min(_ERROR_FLOOR, tolerance / 4)):
        error, is_heavy = found.log_integral.error, found.heaviness > heavy
        if error <= tolerance and (not effects or total >= _ENOUGH_FOR_EFFECTS or _has_steady_tails(found, effects)):
            return found
        is_hopeless = not error * total / _MOST_POINTS <= tolerance  # it falls as 1 / points at best
        if is_heavy and (is_hopeless or error > 2 * tolerance):
            return found
        if is_hopeless:
            break
        expect(spent() - before)
    raise UnresolvedError


def _has_steady_tails(found: Sample, effects: int) -> bool:
    """Whether the replicates agree on the chances that lie 2 sds to each side of the mean."""
    deviations = found.points[:, :effects] - found.weights @ found.points[:, :effects]
    scores = deviations / np.sqrt(found.weights @ deviations**2)
    is_beyond = np.hstack([scores < -2, scores > 2])
    excess = found.weights[:, None] * (is_beyond - found.weights @ is_beyond)
    totals = excess.reshape(-1, REPLICATES, 2 * effects).sum(axis=0)
    return bool(REPLICATES * totals.var(axis=0, ddof=1).mean() <= _EFFECT_NOISE**2)
