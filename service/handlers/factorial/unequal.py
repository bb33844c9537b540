"""Unequal cells. With two or more factors the terms are correlated, and the integral over their g's does not nest.

A model's Bayes factor at given g's comes from its least-squares effects b and their covariance S:

    |S|^½ · |S + G|^(−½) · ((RSS + b′(S + G)⁻¹b) / total)^(−(N − 1) / 2).

Its slices through one point make a stand-in in which the terms do nest, as in a balanced design. The stand-in is
summed exactly on a lattice of g's. What remains is a ratio near 1, which fixed Sobol points average.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Floats, Indices
from service.numerics.lattice import DEPTH, narrow
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.scale_mixture import g_rule
from service.numerics.special import log_gamma_remainder

TOLERANCE = 5e-4
"""For each log, so that the difference of two is within 1e-3."""

_REPLICATES = 16
_STANDARD_ERRORS = 6
_SMALLEST_ERROR = 1e-5
_FIRST_POINTS = 16
_MOST_POINTS = 2**18
_DIMENSIONS = 16
_MOST_STAND_INS = 8
_VALUES_AT_ONCE = 2**18


class Fit(NamedTuple):
    """A model's least-squares fit, in units of the residual standard deviation."""

    effects: Floats
    covariance: Floats
    log_determinant: float
    sizes: Sequence[int]
    """The number of effects in each term."""
    residual_squares: float
    explained_squares: float
    observations: float


class _Integrand:
    """The integrand on the lattice. A point is a line of indices, with one for each term's g."""

    def __init__(self, fit: Fit, scale: float) -> None:
        self.fit, self.half_df = fit, (fit.observations - 1) / 2
        self.blocks = [slice(end - size, end) for size, end in zip(fit.sizes, np.cumsum(fit.sizes), strict=True)]
        reach = (
            np.trace(fit.covariance) * len(fit.effects)
            + fit.effects @ fit.effects * 2 * self.half_df / fit.residual_squares
        )
        rules = [g_rule(size, reach / scale**2) for size in fit.sizes]
        self.variances, self.log_priors = [g * scale**2 for g, _ in rules], [log_weights for _, log_weights in rules]
        self._set_aside(int(np.argmax(fit.sizes)))

    def _set_aside(self, term: int) -> None:
        """Rotate the largest term to independent effects. It can then be eliminated once for each of its g's."""
        fit, block = self.fit, self.blocks[term]
        self._largest, self._others = term, np.delete(np.arange(len(fit.effects)), block)
        self._spreads, rotation = np.linalg.eigh(fit.covariance[block, block])
        self._links = np.vstack([fit.covariance[self._others, block], fit.effects[block]]) @ rotation
        # With b as a border, the last row of a Cholesky factor solves for it.
        effects = fit.effects[self._others]
        covariance = fit.covariance[np.ix_(self._others, self._others)]
        self._bordered = np.block([[covariance, effects[:, None]], [effects, 1e300]])

    def diagonal(self, points: Indices) -> Floats:
        each = np.stack([variances[points[..., term]] for term, variances in enumerate(self.variances)], axis=-1)
        return np.repeat(each, self.fit.sizes, axis=-1)

    def log_values(self, points: Indices) -> Floats:
        """Without the constant factors."""
        distinct, positions = np.unique(points[:, self._largest], return_inverse=True)
        spreads = self._spreads + self.variances[self._largest][distinct, None]
        remainders = self._bordered - (self._links / spreads[:, None, :]) @ self._links.T
        misfit = (self._links[-1] ** 2 / spreads).sum(axis=1)[positions]
        log_root = 0.5 * np.log(spreads).sum(axis=1)[positions]
        size, step = len(self._others), _VALUES_AT_ONCE // self._bordered.size + 1
        for block in (slice(start, start + step) for start in range(0, len(points), step)):
            bordered = remainders[positions[block]]
            bordered.reshape(len(bordered), -1)[:, : -1 : size + 2] += self.diagonal(points[block])[:, self._others]
            factor = np.linalg.cholesky(bordered)
            misfit[block] += (factor[:, size, :size] ** 2).sum(axis=1)
            log_root[block] += np.log(factor.diagonal(axis1=1, axis2=2)[:, :size]).sum(axis=1)
        log_prior = sum(log_prior[points[:, term]] for term, log_prior in enumerate(self.log_priors))
        return log_prior - log_root - self.half_df * np.log1p(misfit / self.fit.residual_squares)


class _StandIn:
    """A distribution on the lattice that has the integrand's slices through one point."""

    def __init__(self, integrand: _Integrand, point: Indices) -> None:
        fit, self.half_df = integrand.fit, integrand.half_df
        diagonal = integrand.diagonal(point)
        precision = np.linalg.inv(fit.covariance + np.diag(diagonal))
        pull = precision @ fit.effects
        self.log_shapes, self.misfits = [], []
        for block, variances, log_prior in zip(
            integrand.blocks, integrand.variances, integrand.log_priors, strict=True
        ):
            values, vectors = np.linalg.eigh(precision[block, block])
            spreads = np.maximum(1 / values - diagonal[block][0], 0) + variances[:, None]
            self.log_shapes.append(log_prior - 0.5 * np.log(spreads).sum(axis=1))
            self.misfits.append((((pull[block] @ vectors) / values) ** 2 / spreads).sum(axis=1))
        counted = sum(misfit[index] for misfit, index in zip(self.misfits, point, strict=True))
        self.rest: Floats = max(fit.residual_squares + pull @ fit.effects - counted, fit.residual_squares / 2)
        self._tabulate()

    def _log_tables(self, v: Floats) -> Iterator[Floats]:
        """Each term's log weights, with a line for each log variance v, relative to `rest` / (N − 1)."""
        precision = self.half_df / self.rest * np.exp(-v)[:, None]
        return (log_shape - precision * misfit for log_shape, misfit in zip(self.log_shapes, self.misfits, strict=True))

    def _log_margin(self, v: Floats) -> Floats:
        return sum(log_sum_exp(table, axis=1) for table in self._log_tables(v)) - self.half_df * (v + np.expm1(-v))

    def _tabulate(self) -> None:
        width = self.half_df**-0.5
        most = math.log1p(sum(misfit[0] for misfit in self.misfits) / self.rest)
        ends = np.array([-math.log1p(9 * width + 30 * width**2)]), np.array([most + 9 * width + 30 * width**2])
        step = min(0.7 * width, 0.3)
        if ends[1][0] - ends[0][0] > 64 * step:
            ends = narrow(lambda v, _: self._log_margin(v), *ends, DEPTH)
        v = np.arange(ends[0][0], ends[1][0] + step, step)
        tables = list(self._log_tables(v))
        totals = [log_sum_exp(table, axis=1) for table in tables]
        log_margin = sum(totals) - self.half_df * (v + np.expm1(-v))
        log_total = log_sum_exp(log_margin)
        self.log_total = log_total + math.log(step) - log_gamma_remainder(np.float64(self.half_df))
        self.margin = np.exp(log_margin - log_total)
        self.conditionals = [np.exp(table - total[:, None]) for table, total in zip(tables, totals, strict=True)]

    def log_density(self, points: Indices) -> Floats:
        shape, misfit = (
            sum(each[points[:, term]] for term, each in enumerate(lists)) for lists in (self.log_shapes, self.misfits)
        )
        return shape - self.half_df * np.log1p(misfit / self.rest) - self.log_total

    def medians(self) -> Indices:
        return np.array([np.searchsorted(np.cumsum(self.margin @ each), 0.5) for each in self.conditionals])

    def draw(self, uniforms: Floats) -> Indices:
        lines = np.searchsorted(np.cumsum(self.margin)[:-1], uniforms[:, 0])
        points = np.empty((len(uniforms), len(self.conditionals)), dtype=np.intp)
        for term, conditional in enumerate(self.conditionals):
            # Each line sums to 1, so one search serves all of them.
            found = (
                np.searchsorted(np.cumsum(conditional), lines + uniforms[:, term + 1]) - lines * conditional.shape[1]
            )
            points[:, term] = np.clip(found, 0, conditional.shape[1] - 1)
        return points


@cache
def _sobol(start: int, stop: int) -> tuple[Indices, Indices]:
    """Sobol points as 30-bit integers, and a fixed digital shift for each replicate."""
    from scipy.stats import qmc  # slow to import, and needed nowhere else

    points = qmc.Sobol(_DIMENSIONS, scramble=False, bits=30).random(stop)[start:] * 2**30
    shifts = np.random.PCG64(2012).random_raw((_REPLICATES, 1, _DIMENSIONS)) >> np.uint64(34)
    return points.astype(np.uint32), shifts.astype(np.uint32)


def _log_mixture(stand_ins: Sequence[_StandIn], points: Indices) -> Floats:
    return log_sum_exp(np.array([each.log_density(points) for each in stand_ins])) - math.log(len(stand_ins))


def _probes(integrand: _Integrand, centre: Indices, wide: Indices) -> Indices:
    """Where correlated terms could trade places: any two of them, each either absent or free to fit."""
    absent = [int(log_prior.argmax()) for log_prior in integrand.log_priors]
    probes = []
    for (first, second), (one, other) in product(
        combinations(range(len(centre)), 2), product((absent, wide), repeat=2)
    ):
        probes.append(centre.copy())
        probes[-1][[first, second]] = one[first], other[second]
    return np.array([centre, absent, wide, *probes])


def _stand_ins(integrand: _Integrand) -> list[_StandIn]:
    """One around the mode, and more wherever the integrand has mass that those before it miss."""
    centre = np.array([len(variances) - 1 for variances in integrand.variances])
    for _ in range(2):
        centre = _StandIn(integrand, centre).medians()
    found = [_StandIn(integrand, centre)]
    fit = integrand.fit
    noise = fit.residual_squares / (fit.observations - 1 - len(fit.effects))
    sizes = [np.mean(fit.effects[block] ** 2 / noise + fit.covariance.diagonal()[block]) for block in integrand.blocks]
    wide = np.maximum(
        [np.searchsorted(each[:-1], size) for each, size in zip(integrand.variances, sizes, strict=True)], centre
    )
    probes = _probes(integrand, centre, wide)
    heights = integrand.log_values(probes)
    matters = heights > heights.max() - 12
    probes, heights = probes[matters], heights[matters]
    while len(found) < _MOST_STAND_INS:
        weights = heights - _log_mixture(found, probes)
        # Against the estimate of the total that the best-covered high probe gives.
        missed = weights - weights[heights > heights.max() - 3].min() > 1.5 + math.log(len(found))
        if not missed.any():
            break
        found.append(_StandIn(integrand, probes[np.where(missed, heights, -np.inf).argmax()]))
    return found


class _Average:
    """The running mean of the integrand over the mixture of stand-ins, in each replicate.

    Each stand-in's own ratio to the mixture has mean 1. Regressing on those ratios weighs the stand-ins well.
    """

    def __init__(self, integrand: _Integrand) -> None:
        self.integrand, self.stand_ins = integrand, _stand_ins(integrand)
        size = len(self.stand_ins)
        self.log_unit: Floats | None = None
        self.count, self.sums, self.products = 0, np.zeros((_REPLICATES, size + 1)), np.zeros((size + 1, size + 1))

    def double(self) -> None:
        stop = max(2 * self.count, _FIRST_POINTS)
        sobol, shifts = _sobol(self.count, stop)
        dimensions = len(self.integrand.blocks) + 1
        for block in np.array_split(sobol[:, :dimensions], len(sobol) // 1024 + 1):
            uniforms = (((block ^ shifts[..., :dimensions]) + 0.5) / 2**30).reshape(-1, dimensions)
            for stand_in in self.stand_ins:
                self._add(stand_in.draw(uniforms))
        self.count = stop

    def _add(self, points: Indices) -> None:
        densities = np.array([each.log_density(points) for each in self.stand_ins])
        mixture = log_sum_exp(densities) - math.log(len(densities))
        weights = self.integrand.log_values(points) - mixture
        if self.log_unit is None:
            self.log_unit = np.median(weights)
        ratios = np.exp(np.vstack([densities - mixture, weights - self.log_unit]))
        self.sums += ratios.reshape(len(ratios), _REPLICATES, -1).sum(axis=2).T
        self.products += ratios @ ratios.T

    def result(self) -> LogValue:
        means = self.sums / (self.count * len(self.stand_ins))
        slopes = np.linalg.lstsq(self.products[:-1, :-1], self.products[:-1, -1], rcond=1e-9)[0]
        estimates = means[:, -1] - (means[:, :-1] - 1) @ slopes
        error = _STANDARD_ERRORS * np.std(estimates, ddof=1) / abs(estimates.mean()) / math.sqrt(_REPLICATES)
        return LogValue(self.log_unit + np.log(estimates.mean()), error + _SMALLEST_ERROR)


def _seconds_for_a_point(sizes: Sequence[int]) -> float:
    others = sum(sizes) - max(sizes)
    return 2e-7 * len(sizes) + 4e-9 * sum(sizes) + 1e-8 * others**2 + 1e-11 * others**3


def least_seconds(sizes: Sequence[int]) -> float:
    """What a model costs if its first points are enough."""
    points = _REPLICATES * _FIRST_POINTS + 2 * len(sizes) ** 2
    return 7e-4 * (1 + len(sizes)) + 1.5e-9 * sum(sizes) ** 3 + points * _seconds_for_a_point(sizes)


def log_bayes_factor(fit: Fit, scale: float, seconds: float) -> tuple[LogValue, float]:
    """Against the intercept alone, and the estimated time beyond the least. It gives up rather than pass `seconds`."""
    average, spent = _Average(_Integrand(fit, scale)), 0.0
    while True:
        average.double()
        value, error = average.result()
        cost = average.count * _REPLICATES * len(average.stand_ins) * _seconds_for_a_point(fit.sizes)
        # At best, the error falls in proportion to the points.
        hopeless = spent + cost * max(1, error / TOLERANCE / 2 - 1) > seconds
        if error <= TOLERANCE or average.count == _MOST_POINTS or hopeless:
            break
        spent += cost
    half_df = (fit.observations - 1) / 2
    value += 0.5 * fit.log_determinant + half_df * math.log1p(fit.explained_squares / fit.residual_squares)
    return LogValue(value, error + rounding_error(value)), spent
