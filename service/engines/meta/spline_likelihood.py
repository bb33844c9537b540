"""A smooth likelihood of one parameter, recovered from weighted points of its posterior.

The weight in a narrow bin is the bin's prior probability times the likelihood. So the log likelihood is fitted as a
penalised spline by Poisson regression, with those probabilities as exposures.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import log_sum_exp
from service.numerics.points import Landmark, Points
from service.priors.distribution import Atom, Density, Distribution

# These are empirical. The tests check the fit against exact likelihoods.
_KNOT_PROBABILITIES = special.ndtr(np.linspace(-4.4, 4.4, 27))
_NARROWEST, _WIDEST = 2e-3, 0.4
"""The limits on the spacing of knots, on the asinh scale."""
_BINS_PER_KNOT, _DEGREE, _MOST_STEPS = 32, 3, 100
_NEARBY_BINS = 8
_OUTER_POINTS = 3
"""So many points lie beyond the knots on each side, since the outermost are too sparse to fit."""
_ROUGHNESS = 2e-5
"""The penalty on curvature. It prevails where the posterior has less mass than this between knots."""


class _Curve(NamedTuple):
    """A spline in asinh((x − centre) / width), on which scale a power-law tail is linear, plus a line in x."""

    spline: Callable[[Floats], Floats]
    slope: float
    centre: float
    width: float
    knots: Floats
    """As values of x."""

    def at(self, x: Floats) -> Floats:
        """Beyond the knots it falls as a normal curve, and at least as steeply as over the last few knots."""
        inside, ends = np.clip(x, self.knots[0], self.knots[-1]), self.knots[[0, 3, -4, -1]]
        left, _, right = np.diff(self._within(ends)) / np.diff(ends)
        beyond = np.clip(x - inside, -1e100 * self.width, 1e100 * self.width)
        fall = np.minimum(np.where(beyond < 0, left, right) * beyond, 0)
        return self._within(inside) + fall - 0.5 * (4 * beyond / np.hypot(inside - self.centre, self.width)) ** 2

    def _within(self, x: Floats) -> Floats:
        return self.spline(np.arcsinh((x - self.centre) / self.width)) + self.slope * (x - self.centre)


@dataclass(frozen=True)
class SplineLikelihood(Likelihood):
    curve: _Curve | None
    """None under a prior that has only point masses."""
    at_atoms: Mapping[float, Floats]
    """A point mass has its own marginal likelihood, and may lie where the curve has no points."""

    @classmethod
    def fitted(cls, values: Floats, log_weights: Floats, prior: Distribution) -> Self:
        """The weights must sum to the marginal likelihood."""
        spend(100 * CALL + 20 * len(values))
        densities, masses = [], dict[float, Floats]()
        for part, log_weight in zip(prior.parts, prior.log_weights, strict=True):
            if isinstance(part, Atom):
                masses[float(part.value)] = np.logaddexp(masses.get(float(part.value), -np.inf), log_weight)
            else:
                densities.append((part, log_weight))
        at_atoms = {x: log_sum_exp(np.where(values == x, log_weights, -np.inf)) - mass for x, mass in masses.items()}
        spread = ~np.isin(values, list(masses))
        return cls(_fitted_curve(values[spread], log_weights[spread], densities) if spread.any() else None, at_atoms)

    def log_likelihood(self, points: Points) -> Floats:
        logs = self.curve.at(points.value) if self.curve else np.full(np.shape(points.value), -np.inf)
        for atom, log in self.at_atoms.items():
            logs = np.where(points.value == atom, log, logs)
        return logs

    def landmarks(self) -> list[Landmark]:
        if not self.curve:
            return [Landmark(each, 1.0) for each in self.at_atoms]
        knots = self.curve.knots
        others = [Landmark(knots[at], knots[at + 1] - knots[at - 1]) for at in range(1, len(knots) - 1, 4)]
        return [Landmark(self.curve.centre, self.curve.width / 4), *others]

    @property
    def is_unimodal(self) -> bool:
        return False


def _log_exposures(edges: Floats, parts: Sequence[tuple[Density, Floats]]) -> Floats:
    """By the midpoint rule, since the posterior is smooth even where its two factors are steep.

    A prior is integrated near the ends of its range, where it may be singular, and near a peak that is narrow.
    """
    logs = np.full(len(edges) - 1, -np.inf)
    for part, log_weight in parts:
        for ends in part.intervals:
            cut = np.clip(edges, *ends)
            middles, widths = (cut[:-1] + cut[1:]) / 2, np.diff(cut)
            masses = np.where(widths > 0, part.family.log_density(Points.at(middles)) + np.log(widths), -np.inf)
            marks = [*part.family.landmarks(), *(Landmark(end, 0.0) for end in ends)]
            distances = np.min([np.hypot(middles - location, width) for location, width in marks], axis=0)
            if (near := distances < _NEARBY_BINS * widths).any():
                masses[near] = Density(part.family, ((cut[:-1][near], cut[1:][near]),)).log_mass.value
            logs = np.logaddexp(logs, masses + log_weight - part.log_mass.value)
    return logs


def _spaced(quantiles: Floats) -> Floats:
    """Knots at these, less those that crowd and with more in wide gaps."""
    knots = [quantiles[0]]
    for each in quantiles:
        if (gap := each - knots[-1]) > _NARROWEST:
            knots += list(np.linspace(knots[-1], each, int(gap / _WIDEST) + 2)[1:])
    return np.array([*knots[:-1], quantiles[-1]])


def _fitted_curve(values: Floats, log_weights: Floats, parts: Sequence[tuple[Density, Floats]]) -> _Curve:
    from scipy.interpolate import BSpline  # slow to import

    order, log_total = np.argsort(values), log_sum_exp(log_weights)
    values, weights = values[order], np.exp(log_weights[order] - log_total)
    below = np.cumsum(weights) - weights / 2
    lower, centre, upper = np.interp([0.02, 0.5, 0.98], below, values)
    width = upper - lower
    probabilities = np.clip(_KNOT_PROBABILITIES, below[_OUTER_POINTS], below[-1 - _OUTER_POINTS])
    knots = _spaced(np.arcsinh((np.interp(probabilities, below, values) - centre) / width))
    steps = np.arange((len(knots) - 1) * _BINS_PER_KNOT + 1) / _BINS_PER_KNOT
    grid = np.interp(steps, np.arange(len(knots)), knots)
    edges = centre + width * np.sinh(grid)
    # The outer bins take in any end of the prior that is within rounding of them, since it may hold much mass.
    edges[[0, -1]] += np.array([-1e-9, 1e-9]) * width
    log_exposures = _log_exposures(edges, parts)
    has, log_scale = log_exposures > -np.inf, log_exposures.max()
    counts = np.maximum(np.histogram(values, edges, weights=weights)[0], 0)
    padded = np.pad(knots, _DEGREE, mode="reflect", reflect_type="odd")
    basis = BSpline.design_matrix((grid[:-1] + grid[1:])[has] / 2, padded, _DEGREE).toarray()
    # A coefficient's abscissa is the mean of its inner knots. The penalty vanishes on straight lines.
    gaps = np.diff(np.convolve(padded[1:-1], np.ones(_DEGREE) / _DEGREE, "valid"))
    slopes = np.diff(np.eye(basis.shape[1]), axis=0) / gaps[:, None]
    bends = np.diff(slopes, axis=0) * (gaps[1:] + gaps[:-1])[:, None] / 2
    # Data that conflict with the prior give a steep line, which must not count as curvature.
    basis = np.column_stack([basis, np.sinh((grid[:-1] + grid[1:])[has] / 2)])
    penalty = _ROUGHNESS * np.pad(bends.T @ bends, (0, 1))
    coefficients = _poisson_fit(basis, counts[has], log_exposures[has] - log_scale, penalty)
    spline = BSpline(padded, coefficients[:-1] + (log_total - log_scale), _DEGREE)
    return _Curve(spline, coefficients[-1] / width, centre, width, edges[::_BINS_PER_KNOT])


def _poisson_fit(basis: Floats, counts: Floats, log_exposures: Floats, penalty: Floats) -> Floats:
    """By iteratively reweighted least squares. No fitted count may grow by more than a factor of e in a step."""
    logs = np.log(np.convolve(counts, np.full(5, 0.2), "same") + 1e-9)
    for _ in range(_MOST_STEPS):
        means = np.exp(logs)
        targets = basis.T @ (means * (logs - log_exposures) + counts - means)
        coefficients = np.linalg.solve((basis.T * means) @ basis + penalty, targets)
        change = basis @ coefficients + log_exposures - logs
        logs = logs + np.minimum(change, 1)
        if means @ change**2 < 1e-12 and change.max() < 1:
            break
    return coefficients
