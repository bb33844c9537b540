"""Importance sampling from a mixture of proposals: one at each mode, and more wherever a pilot finds mass uncovered."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.sampled.modes import LogDensity, climb, find_modes
from service.engines.sampled.proposal import Proposal
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, expect, spend, spent
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

# These are empirical. The tests of the sampler check that the errors which they give cover exact values.
_STANDARD_ERRORS = 5
"""The reported error, in standard errors of the mean of the replicates."""
_ERROR_FLOOR = 1e-4
"""Allows for mass in tails that no point reaches."""
_FIRST_POINTS, _MOST_POINTS, _POINTS_AT_ONCE = 256, 2**16, 512
"""In each replicate."""
_PATIENCE = 4096
"""Beyond this many points in each replicate, sampling stops at the error that is allowed rather than that wanted."""
_MOST_ADDED = 6
_HEAVY = 10
"""A heaviness that shows an uncovered tail, for up to 5 parameters. With more, the weights are less even anyway."""
_UNEVEN = 0.25
"""A proposal is added while the squared coefficient of variation of the weights exceeds this."""


class Sample(NamedTuple):
    log_integral: LogValue
    points: Floats
    weights: Floats
    """They sum to 1. A long run keeps only its first points."""

    @property
    def heaviness(self) -> float:
        """The largest weight, over the mean weight."""
        return float(self.weights.max() * len(self.weights))


class ProposalDraws(NamedTuple):
    """From one proposal, with the replicates in turn."""

    scores: Floats
    points: Floats
    log_weights: Floats
    """The density over the whole mixture's, times this proposal's share."""


class Mixture(NamedTuple):
    proposals: Sequence[Proposal]
    shares: Floats

    def draws(self, log_density: LogDensity, at: int, start: int, stop: int) -> ProposalDraws:
        own = self.proposals[at]
        uniforms = replicated_uniforms(start, stop, len(own.shift))
        spend((CALL + 6 * uniforms.size) * (1 + len(self.proposals)))
        scores = own.scores(special.ndtri(uniforms))
        points, own_logs = own.draw(scores)
        logs = np.array([own_logs if each is own else each.log_density(points) for each in self.proposals])
        logs += np.log(self.shares)[:, None]
        return ProposalDraws(scores, points, log_density(points) - log_sum_exp(logs) + math.log(self.shares[at]))

    def covering(self, log_density: LogDensity, point: Floats, widths: Floats) -> "Mixture":
        """With one more proposal, around a point whose weight was too large."""
        added = Proposal.around(log_density, climb(log_density, point, widths, most_steps=0))
        return Mixture([*self.proposals, added], np.append(0.85 * self.shares, 0.15))

    def refitted(self, log_density: LogDensity, count: int) -> tuple["Mixture", float, Floats]:
        """One step of population Monte Carlo. Also the variance of the weights before it, and the heaviest point."""
        draws = [self.draws(log_density, at, 0, count) for at in range(len(self.proposals))]
        logs = np.array([each.log_weights for each in draws])
        log_totals = log_sum_exp(logs, axis=1)
        weights, shares = np.exp(logs - log_sum_exp(log_totals)), special.softmax(log_totals)
        proposals = [
            proposal.refitted(own.scores, special.softmax(own.log_weights))
            for proposal, own in zip(self.proposals, draws, strict=True)
        ]
        squares = weights**2 / self.shares[:, None]
        which, row = np.unravel_index(squares.argmax(), squares.shape)
        mixture = Mixture(proposals, (shares + 1e-4) / (shares + 1e-4).sum())
        return mixture, squares.sum() * logs.shape[1] - 1, draws[which].points[row]


def _fit(log_density: LogDensity, starts: Floats, widths: Floats) -> Mixture:
    modes = find_modes(log_density, starts, widths)
    masses = special.softmax([each.log_density + np.linalg.slogdet(each.root)[1] for each in modes]) + 1e-4
    mixture = Mixture([Proposal.around(log_density, each) for each in modes], masses / masses.sum())
    count = 1 << max(5, math.ceil(math.log2(8 * len(widths))))
    mixture = mixture.refitted(log_density, count)[0]
    for _ in range(_MOST_ADDED):
        mixture, variance, heaviest = mixture.refitted(log_density, count)
        if variance < _UNEVEN:
            return mixture
        mixture = mixture.covering(log_density, heaviest, widths).refitted(log_density, count)[0]
    return mixture.refitted(log_density, count)[0]


def sample(log_density: LogDensity, starts: Floats, widths: Floats, tolerance: float, allowed_error: float) -> Sample:
    """The log of the density's integral, and weighted points from it. The same input always gives the same result.

    `starts` has shape (starts, parameters), and `widths` has each parameter's rough conditional sd. The error is
    within `tolerance` where that is cheap. It may exceed even `allowed_error`, so the caller must check it.
    """
    mixture = _fit(log_density, starts, widths)
    # A pilot can miss a thin, curved tail. The run then shows it by a few heavy points, and is begun again.
    heavy = _HEAVY * max(1, len(widths) / 5) ** 2
    for _ in range(_MOST_ADDED):
        found = _run(log_density, mixture, tolerance, allowed_error, heavy)
        if found.log_integral.error <= allowed_error or found.heaviness <= heavy:
            return found
        mixture = mixture.covering(log_density, found.points[found.weights.argmax()], widths)
    return _run(log_density, mixture, tolerance, allowed_error, math.inf)


def doublings(
    log_density: LogDensity, mixture: Mixture, first: int, standard_errors: float, error_floor: float
) -> Iterator[tuple[int, Sample]]:
    """The number of points in each replicate, which doubles from `first`, and the sample so far."""
    counts = np.zeros(len(mixture.shares), dtype=int)
    log_sums, kept = np.full((len(counts), REPLICATES), -np.inf), [list[ProposalDraws]() for _ in counts]
    for doubling in range(int(math.log2(_MOST_POINTS / first)) + 1):
        total = first << doubling
        # Sobol points are balanced only in powers of 2.
        wanted = 2 ** np.round(np.log2(np.maximum(total * mixture.shares, max(total / 32, 1)))).astype(int)
        for at, stop in enumerate(wanted.tolist()):
            for start in range(counts[at], stop, _POINTS_AT_ONCE):
                draws = mixture.draws(log_density, at, start, min(start + _POINTS_AT_ONCE, stop))
                sums = log_sum_exp(draws.log_weights.reshape(REPLICATES, -1), axis=1)
                log_sums[at] = np.logaddexp(log_sums[at], sums)
                kept[at] += [draws] * (total <= _PATIENCE)
        counts = wanted
        estimates = log_sum_exp(log_sums - np.log(counts)[:, None])
        value = log_sum_exp(estimates) - math.log(REPLICATES)
        error = standard_errors * np.std(np.exp(estimates - value), ddof=1) / math.sqrt(REPLICATES) + error_floor
        if total <= _PATIENCE:
            points, weights = _pooled(kept)
        yield total, Sample(LogValue(value, error + rounding_error(value)), points, weights)


def _run(log_density: LogDensity, mixture: Mixture, tolerance: float, allowed_error: float, heavy: float) -> Sample:
    """Doubles the points until the error is small enough. It gives up early on a heaviness over `heavy`."""
    before = spent()
    for total, found in doublings(log_density, mixture, _FIRST_POINTS, _STANDARD_ERRORS, _ERROR_FLOOR):
        error = float(found.log_integral.error - rounding_error(found.log_integral.value))
        if error <= (tolerance if total < _PATIENCE else allowed_error):
            break
        if error > allowed_error and found.heaviness > heavy and total >= _FIRST_POINTS << 2:
            break
        if total >= _PATIENCE and not error * total / _MOST_POINTS < allowed_error:  # it falls as 1 / points at best
            break
        # The run doubles at least once more. If it may yet be given up, that is all that is sure.
        growth = min(error / allowed_error, (_PATIENCE if found.heaviness <= heavy else 0) / total)
        expect((spent() - before) * (max(growth, 2) - 1) * (total < _MOST_POINTS))
    return found


def _pooled(draws: Sequence[Sequence[ProposalDraws]]) -> tuple[Floats, Floats]:
    """The points of every proposal, and their normalised weights. Point i belongs to replicate i mod `REPLICATES`."""

    def interleaved(values: Floats) -> Floats:
        return values.reshape(REPLICATES, -1, *values.shape[1:]).swapaxes(0, 1).reshape(values.shape)

    logs = [np.concatenate([interleaved(each.log_weights) for each in own]) for own in draws]
    weights = special.softmax(np.concatenate([each - math.log(len(each)) for each in logs]))
    return np.vstack([interleaved(each.points) for own in draws for each in own]), weights
