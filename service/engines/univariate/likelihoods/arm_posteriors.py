"""Posterior rates, lifts and probabilities of being best, for the model in `many_arms`.

The joint posterior is a weighted sum over centres or frequencies. In each term of the sum, the arms are independent.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import scipy  # its `optimize` is slow to import, and loads on first use
from scipy import special

from service.engines.univariate.likelihoods.many_arms import Experiment, Slices
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.points import Points

_NODES = 193
"""The minimum number of grid points for an arm's density. Empirical: tests/handlers/test_arms.py holds it."""
_MOST_CENTRES = 1024
_MOST_FOURIER_TERMS = 4_000_000
_KNOTS = 33
"""The minimum number of knots per arm in the rule for the probability of being best. Empirical, as above."""
_GAUSS_PAIR = 0.5 + np.array([-0.5, 0.5]) / math.sqrt(3)


class TooManyWavesError(Exception):
    """The Fourier integral needs too many terms: the baseline's prior is far narrower than the arms' posteriors."""


class _ArmDensity:
    """One arm's density on an even grid, shape (terms, nodes). Its CDF is a cubic Hermite interpolant."""

    def __init__(self, nodes: Floats, steps: Floats, masses: Floats) -> None:
        self.nodes, self.steps, self.masses = np.broadcast_to(nodes, masses.shape), steps, masses
        # The cumulative trapezoid rule, with the first Euler–Maclaurin correction.
        self._below = masses.cumsum(axis=1) - masses / 2 - np.gradient(masses, axis=1) / 12

    def at(self, x: Floats) -> tuple[Floats, Floats]:
        """The CDF and the density at x, shape (terms, points)."""
        last = self.masses.shape[1] - 1
        place = np.clip((x - self.nodes[:, :1]) / self.steps, 0, last)
        spend(CALL / 4 + 4 * place.size)
        cell, part = np.minimum(place.astype(int), last - 1), np.arange(len(place))[:, None]
        t, start, first, second = place - cell, self._below[part, cell], *(self.masses[part, cell + k] for k in (0, 1))
        rise = self._below[part, cell + 1] - start
        square, cube = 3 * rise - 2 * first - second, first + second - 2 * rise
        density = np.where((place > 0) & (place < last), first + t * (2 * square + 3 * t * cube), 0) / self.steps
        return start + t * (first + t * (square + t * cube)), density


class _Mixture:
    def __init__(self, weights: Floats, found: Slices, masses: Floats) -> None:
        nodes = found.mode + found.offsets
        self.tables = [_ArmDensity(nodes[:, at], found.steps[:, at], masses[:, at]) for at in range(masses.shape[1])]
        self._weights, self._totals = weights, masses.sum(axis=2)
        self._whole = (weights @ self._totals.prod(axis=1)).real

    def marginal_weights(self, *arms: int) -> Floats:
        """Each term's weight, with all arms but these integrated out."""
        return self._weights * np.delete(self._totals, arms, axis=1).prod(axis=1) / self._whole


def _over_centres(experiment: Experiment, largest_step: Floats) -> _Mixture:
    lower, upper = experiment.centre_range()
    # A binomial likelihood varies on a scale of one logit, unless the between-arm variance smooths it.
    smooth = min(experiment.centre_peak.width, max(1, experiment.tau / math.sqrt(experiment.size)))
    size = min(math.ceil((upper - lower) / min(0.6 * smooth, largest_step)), _MOST_CENTRES)
    centres = np.linspace(lower, upper, size)
    logs = experiment.log_centre_density(Points.at(centres))
    counts = logs > logs.max() - 23
    found = experiment.slices(centres[counts], _NODES)
    return _Mixture(np.exp(logs[counts] - logs.max()), found, found.masses)


def _over_frequencies(experiment: Experiment) -> _Mixture:
    # Cubic interpolation needs several nodes per period.
    frequency, centre = 60 * math.sqrt(experiment.sum_precision), experiment.saddle_centre
    found = experiment.slices(centre, _NODES)
    span = np.ptp(found.offsets, axis=-1).max()
    size, blocks = experiment.size * max(_NODES, span * frequency / (2 * np.pi)), []
    for block in experiment.frequencies(found):
        blocks.append(block)
        if size * len(blocks) * len(blocks[0][0]) > _MOST_FOURIER_TERMS:
            raise TooManyWavesError
    t, weights = map(np.concatenate, zip(*blocks, strict=True))
    found = experiment.slices(centre, _NODES, frequency)
    return _Mixture(weights, found, found.modulated(t))


def _quantiles(below: Callable[[float], float], lower: float, upper: float, probabilities: Sequence[float]) -> Floats:
    @cache
    def probit(x: float) -> float:
        """The probit of the CDF is nearly linear, so Brent's method converges in few steps."""
        return float(special.ndtri(min(max(below(x), 1e-30), 1 - 1e-16)))

    def quantile(probability: float) -> float:
        wanted = special.ndtri(probability)
        return float(scipy.optimize.brentq(lambda x: probit(x) - wanted, lower, upper, xtol=1e-11 * (upper - lower)))

    return np.array([quantile(probability) for probability in probabilities])


class ArmPosteriors:
    def __init__(self, experiment: Experiment) -> None:
        if experiment.centre_variance > 0:
            # A rate shifts with the centre, while a contrast hardly does. So rates need a finer grid of centres.
            self._for_rates, self._for_contrasts = (
                _over_centres(experiment, step) for step in (experiment.tau, math.inf)
            )
        else:
            self._for_rates = self._for_contrasts = _over_frequencies(experiment)

    def rate(self, arm: int, probabilities: Sequence[float]) -> Floats:
        table, weights = self._for_rates.tables[arm], self._for_rates.marginal_weights(arm)

        def below(x: float) -> float:
            return float((weights @ table.at(x)[0][:, 0]).real)

        return special.expit(_quantiles(below, table.nodes.min(), table.nodes.max(), probabilities))

    def lift(self, arm: int, probabilities: Sequence[float]) -> Floats:
        """Quantiles of rate / first arm's rate − 1.

        The convolution sums over the narrower of the two posteriors, on whose grid the other's CDF is smooth.
        """
        if not arm:
            return np.zeros(len(probabilities))
        tables, weights = (
            (self._for_contrasts.tables[0], self._for_contrasts.tables[arm]),
            self._for_contrasts.marginal_weights(0, arm),
        )
        logs = [special.log_expit(table.nodes) for table in tables]
        heaviest = abs(weights).argmax()
        spreads = [
            np.cov(each[heaviest], aweights=abs(table.masses[heaviest]), ddof=0)
            for each, table in zip(logs, tables, strict=True)
        ]
        narrow = int(spreads[1] < spreads[0])
        sign, other = 1 - 2 * narrow, tables[1 - narrow]

        def below(log_ratio: float) -> float:
            log_rate = np.minimum(logs[narrow] + sign * log_ratio, -1e-300)
            shares = other.at(log_rate - np.log(-np.expm1(log_rate)))[0]
            probability = float((weights @ (tables[narrow].masses * shares).sum(axis=1)).real)
            return 1 - probability if narrow else probability

        lower, upper = (logs[1][:, 0] - logs[0][:, -1]).min(), (logs[1][:, -1] - logs[0][:, 0]).max()
        return np.expm1(_quantiles(below, lower, upper, probabilities))

    def chances_of_best(self) -> Floats:
        """P(arm i is best) = ∫ fᵢ·∏ₖ Fₖ over k ≠ i, by two-point Gauss rules between the pooled knots of all arms."""
        tables = self._for_contrasts.tables
        chosen = np.linspace(0, tables[0].nodes.shape[1] - 1, max(_KNOTS, 512 // len(tables))).round().astype(int)
        knots = np.sort(np.hstack([table.nodes[:, chosen] for table in tables]), axis=1)
        gaps = np.diff(knots, axis=1)
        weights, probabilities = self._for_contrasts.marginal_weights(*range(len(tables))), np.zeros(len(tables))
        for fraction in _GAUSS_PAIR:
            x = knots[:, :-1] + fraction * gaps
            below, densities = zip(*(table.at(x) for table in tables), strict=True)
            ones = np.ones_like(below[0])
            before, after = np.cumprod([ones, *below[:-1]], axis=0), np.cumprod([ones, *below[:0:-1]], axis=0)[::-1]
            probabilities += ((before * after * densities * gaps).sum(axis=2) @ weights).real
        probabilities = np.maximum(probabilities, 0)
        return probabilities / probabilities.sum()
