"""The marginal likelihood of a generalised linear model with random terms.

The coefficients, the family's parameters and the log random sds are importance sampled. At each point, an unbiased
quadrature integrates out the random effects, so its error is part of the variance between the replicates.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.linear import UnresolvedError
from service.engines.sampled.families import RowFamily
from service.engines.sampled.mixed_density import SEED, MixedDensity, mixed_density
from service.engines.sampled.modes import LogDensity, Mode, climb
from service.engines.sampled.proposal import Proposal
from service.engines.sampled.sampler import Mixture, ProposalDraws, Sample, pooled
from service.numerics.arrays import Floats
from service.numerics.budget import expect, spent
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.sobol import REPLICATES

# These are empirical. The tests check that the errors which they give cover exact values.
_STANDARD_ERRORS = 4
_ERROR_FLOOR = 1e-3
"""Allows for mass in tails that no point reaches."""
_FEWEST_POINTS, _CHEAP_POINTS, _MOST_POINTS = 32, 256, 2**13
"""In each replicate."""
_CHEAP_ROWS = 150
"""A design of up to this many rows starts with `_CHEAP_POINTS`, and a larger one with fewer in proportion."""
_NOISE = 20
"""The variance that the inner quadrature may add to a log weight, over the squared tolerance."""
_TAIL_SHARE = 0.04
_NEGLIGIBLE = 10
"""A tail whose log density is this far below the mode's needs no proposal."""
_MOST_ADDED = 6
_UNEVEN = 0.3
"""A proposal is added while the squared coefficient of variation of the weights exceeds this."""
_HEAVY = 30
"""A heaviness that shows an uncovered tail."""
_COST_OVER_THE_MODE = 8
"""Sampling costs about this many times the search for the mode, and more with many parameters."""


def sample_mixed(
    family: RowFamily,
    columns: Floats,
    prior_sds: Floats,
    frame: Frame,
    random: Sequence[Term],
    random_scale: float,
    tolerance: float,
) -> Sample:
    """The log marginal likelihood, within `tolerance`, and weighted points from the posterior.

    `columns` has shape (rows, coefficients). A point is the coefficients, the family's parameters, and then the log sd
    of each random term. The same input always gives the same result.
    """
    uniforms = np.random.default_rng(SEED).random
    density = mixed_density(family, columns, prior_sds, frame, random, random_scale)
    before = spent()
    mode = _laplace_mode(density, len(random))
    expect((spent() - before) * (_COST_OVER_THE_MODE + len(mode.point) / 2))
    # The random effects are furthest from normal where their sds are large.
    trial = mode.point.copy()
    trial[-len(random) :] += np.minimum(np.linalg.norm(mode.root[-len(random) :], axis=1), 0.7)
    density = density.started_at(mode.point).tuned(trial, _NOISE * tolerance**2, uniforms)
    widths = 1 / np.linalg.norm(np.linalg.inv(mode.root), axis=0)
    proposal = Proposal.around(density.smooth, climb(density.smooth, mode.point, widths))

    estimate = partial(density.estimate, uniforms=uniforms)
    share = min(_CHEAP_ROWS / density.integral.design.rows, 1)
    first = max(_FEWEST_POINTS, 1 << int(math.log2(max(_CHEAP_POINTS * share, 1))))
    pilot = max(first // 4, _FEWEST_POINTS // 2, 1 << math.ceil(math.log2(2 * len(widths))))
    mixture, variance, heaviest = Mixture([proposal], np.ones(1)).refitted(estimate, pilot)
    tails = list(_tails(density, proposal.mode, widths, len(random)))
    # With few points, a tail's proposal is too sparsely sampled to take much of the weight.
    each = _TAIL_SHARE * first / _CHEAP_POINTS
    shares = np.array([1 - each * len(tails)] + [each] * len(tails))
    mixture = Mixture([*mixture.proposals, *tails], shares)
    for added in range(_MOST_ADDED + 1):
        for _ in range(2):
            if variance > _UNEVEN:
                mixture, variance, heaviest = mixture.refitted(estimate, pilot)
        is_last = added == _MOST_ADDED
        if variance <= _UNEVEN * (1 + added / 2) or is_last:
            found = _run(estimate, mixture, first, tolerance, math.inf if is_last else _HEAVY * (1 + added))
            if found.log_integral.error <= tolerance:
                return found
            heaviest = found.points[found.weights.argmax()]
        mixture, variance = mixture.covering(density.smooth, heaviest, widths), math.inf
    raise UnresolvedError


def _laplace_mode(density: MixedDensity, terms: int) -> Mode:
    family, count = density.integral.family, len(density.prior_sds)
    start = np.concatenate([np.zeros(count), family.start, np.full(terms, math.log(min(density.random_scale, 0.7)))])
    widths = np.concatenate([np.minimum(density.prior_sds, 0.2), np.full(family.size + terms, 0.2)])
    return climb(density.started_at(start).smooth, start, widths)


def _tails(density: MixedDensity, mode: Mode, widths: Floats, terms: int) -> Iterator[Proposal]:
    """Proposals for large, small and vanishing random sds.

    The posterior is a curved funnel, since the intercept's centre and spread change with the sds. Its mouth and its
    neck can hold a few percent of the mass, where neither a pilot nor the replicates would show that it was missed.
    """
    sds = np.linalg.norm(mode.root[-terms:], axis=1)

    def tilted(points: Floats) -> Floats:  # exponential tilting moves the mode about 2 sds towards the mouth
        return density.smooth(points) + points[:, -terms:] @ (2 / sds / math.sqrt(terms))

    yield Proposal.around(tilted, climb(tilted, mode.point, widths))
    reach = np.minimum(2.5 * sds, 1.5)
    for shift in (-reach, -reach - 1.5):
        rest, log_sds = mode.point[:-terms], mode.point[-terms:] + shift

        def conditional(points: Floats, log_sds: Floats = log_sds) -> Floats:
            return density.smooth(np.hstack([points, np.tile(log_sds, (len(points), 1))]))

        point = np.append(climb(conditional, rest, widths[:-terms]).point if len(rest) else rest, log_sds)
        if density.smooth(point[None])[0] < mode.log_density - _NEGLIGIBLE:
            return
        yield Proposal.around(density.smooth, climb(density.smooth, point, widths, most_steps=0))


def _run(estimate: LogDensity, mixture: Mixture, first: int, tolerance: float, heavy: float) -> Sample:
    """Doubles the points until the error is small enough. It returns early on a heaviness over `heavy`."""
    draws, counts = [list[ProposalDraws]() for _ in mixture.proposals], np.zeros(len(mixture.proposals), dtype=int)
    total, before = first, spent()
    while True:
        # Sobol points are balanced only in powers of 2.
        wanted = 2 ** np.round(np.log2(np.maximum(total * mixture.shares, total / 32))).astype(int)
        for at, own in enumerate(draws):
            own.append(mixture.draws(estimate, at, int(counts[at]), int(wanted[at])))
        counts = wanted
        logs = [np.hstack([each.log_weights.reshape(REPLICATES, -1) for each in own]) for own in draws]
        estimates = log_sum_exp(np.hstack([each - math.log(each.shape[1]) for each in logs]), axis=1)
        value = log_sum_exp(estimates) - math.log(REPLICATES)
        error = _STANDARD_ERRORS * np.std(np.exp(estimates - value), ddof=1) / math.sqrt(REPLICATES)
        error += min(_ERROR_FLOOR, tolerance / 4) + rounding_error(value)
        found = Sample(LogValue(value, error), *pooled(draws))
        if error <= tolerance or (found.heaviness > heavy and error > 2 * tolerance):
            return found
        if not error * total / _MOST_POINTS < tolerance:  # it falls as 1 / points at best
            if found.heaviness > heavy:
                return found
            raise UnresolvedError
        expect(spent() - before)
        total *= 2
