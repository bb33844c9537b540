"""A smooth likelihood of one parameter, recovered from weighted points of its posterior.

The weight in a narrow bin is the bin's prior probability times the likelihood. So the log likelihood is fitted as a
spline by Poisson regression, with those probabilities as exposures.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import log_sum_exp
from service.numerics.points import Landmark, Points
from service.priors.distribution import Atom, Density, Distribution

_KNOT_PROBABILITIES = special.ndtr(np.linspace(-4.8, 4.8, 25))
_BINS_PER_KNOT, _DEGREE, _MOST_STEPS = 16, 4, 60
_ROUGHNESS = 1e-8
"""The penalty on the coefficients' squared differences. It settles them where there are hardly any points."""


@dataclass(frozen=True)
class SplineLikelihood(Likelihood):
    curve: Callable[[Floats], Floats]
    ends: tuple[float, float]
    """Beyond these it falls as a normal curve, whose sd is the first landmark's width."""
    marks: list[Landmark]

    @classmethod
    def fitted(cls, values: Floats, log_weights: Floats, prior: Distribution) -> Self:
        """The weights must sum to the marginal likelihood."""
        spend(50 * CALL + 20 * len(values))
        parts = list(zip(prior.parts, prior.log_weights, strict=True))
        atoms = np.unique([part.value for part, _ in parts if isinstance(part, Atom)])
        heights = np.array([_log_height(each, values, log_weights, prior) for each in atoms])
        spread = ~np.isin(values, atoms)
        if not spread.any():
            return cls(lambda x: np.interp(x, atoms, heights), (atoms[0], atoms[-1]), [Landmark(atoms[0], 1.0)])
        curve, knots = _log_spline(
            values[spread], log_weights[spread], [(part, weight) for part, weight in parts if isinstance(part, Density)]
        )
        marks = [
            Landmark(knots[at], (knots[at + 1] - knots[at - 1]))
            for at in (len(knots) // 2, *range(2, len(knots) - 2, 4))
        ]
        ends = knots[0], knots[-1]
        if not len(atoms):
            return cls(curve, ends, marks)
        plain = cls(curve, ends, marks)

        def with_atoms(x: Floats) -> Floats:
            """A point mass has its own marginal likelihood, and may lie where the spline has no points."""
            at = np.minimum(np.searchsorted(atoms, x), len(atoms) - 1)
            return np.where(atoms[at] == x, heights[at], plain.log_likelihood(Points.at(x)))

        return cls(with_atoms, (-np.inf, np.inf), marks)

    def log_likelihood(self, points: Points) -> Floats:
        inside = np.clip(points.value, *self.ends)
        beyond = np.where(inside == points.value, 0, points.value - inside)
        return self.curve(inside) - 0.5 * (beyond / self.marks[0].width) ** 2

    def landmarks(self) -> list[Landmark]:
        return list(self.marks)

    @property
    def is_unimodal(self) -> bool:
        return False


def _log_height(atom: float, values: Floats, log_weights: Floats, prior: Distribution) -> Floats:
    parts = zip(prior.parts, prior.log_weights, strict=True)
    own = [weight for part, weight in parts if isinstance(part, Atom) and part.value == atom]
    return log_sum_exp(np.where(values == atom, log_weights, -np.inf)) - log_sum_exp(np.array(own))


def _log_exposures(edges: Floats, parts: list[tuple[Density, Floats]]) -> Floats:
    logs = np.full(len(edges) - 1, -np.inf)
    for part, log_weight in parts:
        for ends in part.intervals:
            cut = np.clip(edges, *ends)
            if (within := cut[:-1] < cut[1:]).any():
                masses = Density(part.family, ((cut[:-1][within], cut[1:][within]),)).log_mass.value
                logs[within] = np.logaddexp(logs[within], masses + log_weight - part.log_mass.value)
    return logs


def _log_spline(
    values: Floats, log_weights: Floats, parts: list[tuple[Density, Floats]]
) -> tuple[Callable[[Floats], Floats], Floats]:
    """The log likelihood and its knots, which are quantiles. On its asinh scale, power-law tails are linear."""
    from scipy.interpolate import BSpline  # slow to import

    order, log_total = np.argsort(values), log_sum_exp(log_weights)
    values, weights = values[order], np.exp(log_weights[order] - log_total)
    below = np.cumsum(weights) - weights / 2
    lower, centre, upper = np.interp([0.1, 0.5, 0.9], below, values)
    width = upper - lower
    knots = np.unique(np.arcsinh((np.interp(_KNOT_PROBABILITIES, below, values) - centre) / width))
    steps = np.arange((len(knots) - 1) * _BINS_PER_KNOT + 1) / _BINS_PER_KNOT
    grid = np.interp(steps, np.arange(len(knots)), knots)
    edges = centre + width * np.sinh(grid)
    log_exposures = _log_exposures(edges, parts)
    has = log_exposures > -np.inf
    counts, log_exposures = np.histogram(values, edges, weights=weights)[0][has], log_exposures[has]
    padded = np.pad(knots, _DEGREE, mode="edge")
    basis = BSpline.design_matrix((grid[:-1] + grid[1:])[has] / 2, padded, _DEGREE).toarray()
    spline = BSpline(padded, _poisson_fit(basis, np.maximum(counts, 0), log_exposures) + log_total, _DEGREE)
    return lambda x: spline(np.arcsinh((x - centre) / width)), edges[::_BINS_PER_KNOT]


def _poisson_fit(basis: Floats, counts: Floats, log_exposures: Floats) -> Floats:
    """By iteratively reweighted least squares."""
    differences = np.diff(np.eye(basis.shape[1]), axis=0)
    penalty = _ROUGHNESS * differences.T @ differences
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
