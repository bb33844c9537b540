"""The engine for normal errors whose variance differs between cells.

The cells' shares of the total precision are Dirichlet(1), and the g's scale the mean variance of an observation.
Given the shares and the g's, the coefficients and the total precision are integrated out in closed form.
What is left is sampled, in the logs of the precisions and of the g's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from service.engines.frame import Term
from service.engines.gaussian.cells import Cells, Spreads
from service.engines.gaussian.design import DesignMatrix, dense
from service.engines.gaussian.effects import t_mixture_estimates
from service.engines.gaussian.equations import JITTER, Equations
from service.engines.linear import Constraints, Estimates, Scales, Submodel, UnresolvedError, one_by_one
from service.engines.orders import Region
from service.engines.sampled.sampler import Sample, sample
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, Items, share_of, spend
from service.numerics.log_value import EPSILON, LogValue, log_sum_exp
from service.numerics.orthant import log_orthant
from service.numerics.sobol import replicated_uniforms

ALLOWED_ERROR = 5e-3
# A comparison adds the errors of two models, each with the null's. The null is the cheapest, so it gets the least.
_TOLERANCE, _NULL_ERROR = ALLOWED_ERROR / 4, ALLOWED_ERROR / 6
_VALUES_AT_ONCE = 2**17
_FARTHEST = 150
"""Log precisions and log g's beyond this have no mass, and would overflow."""
_EM_STEPS = 25


class _Outcome(NamedTuple):
    """In units of the pooled sd."""

    cells: Cells
    values: Floats
    within: Floats
    """Each cell's sum of squares, where the rows are cell means."""
    variances: Floats
    """Rough estimates."""
    unit: float


class _Fit:
    """One model. A point holds each cell's log precision, and then each component's log of g·r²."""

    def __init__(self, outcome: _Outcome, design: DesignMatrix, terms: Sequence[Term]) -> None:
        self.outcome, self.design, self.sizes = outcome, design, outcome.cells.sizes
        self.df = design.observations - 1
        self.components = Equations(design, terms).components if terms else []
        self.widths = np.array([each.size for each in self.components], dtype=np.intp)
        self.component_of = np.repeat(np.arange(len(self.widths)), self.widths)
        # The intercept is the last coefficient.
        self.basis = np.zeros((design.matrix.shape[1], self.widths.sum() + 1))
        self.basis[0, -1] = 1
        for at, each in enumerate(self.components):
            self.basis[np.ix_(each.raw, np.flatnonzero(self.component_of == at))] = each.basis
        # The residual is expanded about the weighted least-squares estimates, which avoids cancellation.
        total = np.tensordot(1 / outcome.variances, self._products(outcome.values), 1)
        self.origin = np.linalg.lstsq(total[:-1, :-1], total[:-1, -1], rcond=1e-13)[0]
        self.products = self._products(outcome.values - design.matrix @ (self.basis @ self.origin))
        self.rate = self._rate()

    def _products(self, values: Floats) -> Floats:
        """Each cell's cross-products of the columns and then `values`."""
        found = []
        spend(len(values) * self.basis.size / 20)
        for rows, within in zip(self.outcome.cells.rows, self.outcome.within, strict=True):
            columns = np.column_stack([dense(self.design.matrix[rows] @ self.basis), values[rows]])
            found.append((columns.T * self.design.counts[rows]) @ columns)
            found[-1][-1, -1] += within
        return np.array(found)

    def _rate(self) -> float:
        """The λ for which exp(−λ·Στ) best stands in for the prior's (Στ)^−cells. It affects only efficiency."""
        rate, halves = 1.0, (self.sizes - 1) * self.outcome.variances / 2
        for _ in range(20):
            rate = len(halves) / ((self.sizes + 1) / 2 / (halves + rate)).sum()
        return rate

    def effects(self, term: Term) -> Floats:
        """The linear map from the coefficients to the effects of a term's cells. Shape (coefficients, cells)."""
        return self.basis[self.design.columns[term].raw].T

    def factorised(self, points: Floats, jitter: float = JITTER) -> tuple[Floats, Floats]:
        """The Cholesky factors of the posterior precision, bordered by the outcome, and the log prior precisions."""
        cells, size = len(self.sizes), self.products.shape[1]
        spend(CALL + len(points) * (50 + 2 * cells + size**2 / 3))
        precisions = np.exp(points[:, :cells])
        log_penalties = -points[:, cells:] - np.log(1 / precisions @ self.sizes / self.sizes.sum())[:, None]
        penalties, origin = np.exp(log_penalties)[:, self.component_of], self.origin[:-1]
        flat = precisions @ self.products.reshape(cells, -1)
        matrices, diagonals = flat.reshape(-1, size, size), flat[:, :: size + 1]
        diagonals[:, :-2] += penalties
        diagonals[:, -1] += penalties @ origin**2
        diagonals *= 1 + jitter
        matrices[:, -1, :-2] -= penalties * origin  # only the lower triangle is read
        return np.linalg.cholesky(matrices), log_penalties

    def conditional(self, roots: Floats, functions: Floats) -> tuple[Floats, Floats]:
        """Linear functions of the coefficients are multivariate t. Their means, and roots of their scale matrices."""
        solved = np.linalg.solve(roots[:, :-1, :-1], functions[None])
        means = self.origin @ functions + np.einsum("ni,nij->nj", roots[:, -1, :-1], solved)
        return means, solved * roots[:, -1:, -1:] / math.sqrt(self.df)

    def log_density(self, points: Floats, squares: Floats, region: Region | None, jitter: float = JITTER) -> Floats:
        """Up to a constant that all models share. A region's probability takes further, standard normal parameters."""
        cells, step = len(self.sizes), _VALUES_AT_ONCE // self.products[0].size + 1
        if len(points) > step:
            parts = np.split(points, range(step, len(points), step))
            return np.concatenate([self.log_density(each, squares, region, jitter) for each in parts])
        own, normals = np.split(points.clip(-_FARTHEST, _FARTHEST), [cells + len(squares)], axis=1)
        roots, log_penalties = self.factorised(own, jitter)
        pivots, log_g = roots.diagonal(axis1=1, axis2=2), own[:, cells:] - np.log(squares)
        residual, total = pivots[:, -1] ** 2 / 2, np.exp(own[:, :cells]).sum(axis=1)
        logs = own[:, :cells] @ (1 + self.sizes / 2) - cells * np.log(total) - np.log(pivots[:, :-1]).sum(axis=1)
        logs += log_penalties @ self.widths / 2 - (log_g + np.exp(-log_g) + math.log(2 * math.pi)).sum(axis=1) / 2
        # The integrand depends on the precisions' shares alone. Giving their total a gamma distribution, which
        # integrates to 1, leaves the precisions nearly independent, and so easy to sample.
        extra = self.rate * total
        logs += self.df / 2 * np.log1p(extra / residual) + cells * np.log(residual + extra) - residual - extra
        logs -= (abs(points) - _FARTHEST).clip(0).sum(axis=1)
        if region is None:
            return logs
        means, factors = self.conditional(roots, region.functions)
        shapes, every = factors.transpose(0, 2, 1) @ factors, np.arange(len(points))
        uniforms = special.ndtr(normals.clip(-8, 8))
        each = [log_orthant(means @ cone.T, cone @ shapes @ cone.T, self.df, every, uniforms) for cone in region.cones]
        logs += log_sum_exp(np.array(each)) - (normals**2 + math.log(2 * math.pi)).sum(axis=1) / 2
        return np.where(np.isnan(logs), -np.inf, logs)

    def _starts(self, squares: Floats) -> Floats:
        """Points near the modes, by the EM algorithm.

        A model that cannot fit every cell's mean has a mode for each set of cells that it fits, while the others get
        large variances. So EM starts by trusting all cells, each alone, all but each, and sets drawn at random.
        """
        cells, products = len(self.sizes), self.products
        drawn = replicated_uniforms(0, 1 << (cells // 4).bit_length(), cells) if cells > 3 else np.empty((0, cells))
        distrust = np.vstack([np.zeros(cells), np.eye(cells), 1 - np.eye(cells), drawn])
        spread = np.log1p(np.ptp(self.outcome.values) ** 2 / self.outcome.variances)
        log_precisions = -np.log(self.outcome.variances) - distrust * (spread + 3)
        points = np.hstack([log_precisions, np.tile(np.log(squares + 1), (len(distrust), 1))])
        points = np.vstack([points, np.append(log_precisions[0], np.log(squares))])
        of_component = self.component_of[:, None] == np.arange(len(squares))
        for _ in range(_EM_STEPS):
            roots, log_penalties = self.factorised(points)
            inverse = np.linalg.inv(roots[:, :-1, :-1])
            covariances = inverse.transpose(0, 2, 1) @ inverse
            moves = np.einsum("ni,nij->nj", roots[:, -1, :-1], inverse)
            errors = np.column_stack([moves, -np.ones(len(points))])
            moments = errors[:, :, None] * errors[:, None]
            moments[:, :-1, :-1] += covariances
            misfits = np.maximum(moments.reshape(len(points), -1) @ products.reshape(cells, -1).T, 0)
            effects = ((self.origin + moves) ** 2 + covariances.diagonal(axis1=1, axis2=2))[:, :-1] @ of_component
            log_g = np.log((squares + effects * np.exp(log_penalties + points[:, cells:])) / (1 + self.widths))
            rates = cells / np.exp(points[:, :cells]).sum(axis=1, keepdims=True)
            before, points = points, np.hstack([np.log((self.sizes + 2) / (misfits + 2 * rates)), log_g])
            if abs(points - before).max() < 0.02:
                break
        return points

    def sample(self, scales: Scales, allowed_error: float, region: Region | None = None) -> Sample:
        squares = np.array([float(np.ravel(scales[each.kind])[0]) ** 2 for each in self.components])
        extra = max(map(len, region.cones)) if region else 0
        starts = np.pad(self._starts(squares), ((0, 0), (0, extra)))
        widths = np.concatenate([np.sqrt(2 / (self.sizes + 1)), np.sqrt(2 / (self.widths + 1)), np.ones(extra)])
        tolerance = min(_TOLERANCE, allowed_error)
        found = sample(lambda at: self.log_density(at, squares, region), starts, widths, tolerance, allowed_error)
        # The jitter far exceeds the rounding of the cross-products, so the effect of raising it bounds both.
        heaviest = found.points[[found.weights.argmax()]]
        usual, raised = (self.log_density(heaviest, squares, region, each)[0] for each in (JITTER, 3 * JITTER))
        rounding = abs(usual - raised) + 8 * EPSILON * self.df * (1 + np.ptp(self.outcome.values))
        return found._replace(log_integral=found.log_integral.plus(LogValue(0.0, rounding)))


class _Posterior(NamedTuple):
    fit: _Fit
    points: Floats
    masses: Floats

    def estimates(self, term: Term, weights: Floats, probabilities: Sequence[float]) -> Estimates:
        fit, points, masses = self
        means, scales, effects = [], [], fit.effects(term)
        spend(len(masses) * len(weights) * 200)
        for some in np.array_split(points, len(points) * len(effects) * len(weights) // _VALUES_AT_ONCE + 1):
            found, factors = fit.conditional(fit.factorised(some)[0], effects)
            means.append(weights @ found.T)
            scales.append(np.linalg.norm(factors @ weights.T, axis=1).T)
        unit = fit.outcome.unit / fit.design.spread(term)
        return t_mixture_estimates(np.hstack(means), np.hstack(scales), masses, fit.df, probabilities, unit)


@dataclass
class UnequalVariancesEngine:
    spreads: Spreads
    """Of one outcome, which varies in every cell."""
    fixed: Sequence[Term]

    def _fit(self, mask: int, constraints: Constraints | None = None) -> _Fit:
        """Merging levels leaves each cell its own variance."""
        cells, df, squares = self.spreads.cells, self.spreads.df, self.spreads.squares[:, 0]
        pooled = squares.sum() / df.sum()
        within = squares / pooled * (self.spreads.residuals is None)
        values, unit = self.spreads.outcomes[:, 0], math.sqrt(pooled)
        outcome = _Outcome(cells, (values - values[0]) / unit, within, squares / df / pooled, unit)
        terms = [term for bit, term in enumerate(self.fixed) if mask >> bit & 1]
        design = DesignMatrix(constraints.merged(cells.frame) if constraints else cells.frame, terms)
        return _Fit(outcome, design, list(design.columns))

    def _log_marginal(self, model: Submodel, scales: Scales, allowed_error: float) -> LogValue:
        """Shape (values of the scale,), or (1,) if none of the model's terms uses the scale that varies."""
        constraints, fit = model.constraints, self._fit(model.mask, model.constraints)
        region, log_prior = None, LogValue(0.0, 0.0)
        if constraints and constraints.has_inequalities:
            region, log_prior = constraints.region(lambda term: fit.effects(term) / fit.design.spread(term))
        found, count = [], max((np.size(scales[each.kind]) for each in fit.components), default=1)
        for at in range(count):
            # One scale may need a doubling more than the others, so it is allowed twice its share.
            with share_of(Items("vary", count, "values"), 2 / (count - at)):
                total = fit.sample(scales.take(np.array([at])), allowed_error, region).log_integral
            found.append(total.minus(log_prior))
            if not found[-1].error <= ALLOWED_ERROR:
                raise UnresolvedError
        return LogValue(*np.array(found, dtype=float).T)

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        base, zero = self._log_marginal(null, scales, _NULL_ERROR), LogValue(*np.zeros((2, scales.size)))
        allowed_error = max(0.49 * ALLOWED_ERROR - base.error.max(), _NULL_ERROR)
        are_null = [(each.mask, each.constraints) == (null.mask, null.constraints) for each in models]
        found = one_by_one(
            [each.mask for each in models],
            lambda at: zero if are_null[at] else self._log_marginal(models[at], scales, allowed_error).minus(base),
        )
        if not np.all(found.error <= ALLOWED_ERROR):
            raise UnresolvedError
        return found

    def posterior(self, mask: int, scales: Scales) -> _Posterior:
        fit = self._fit(mask)
        total, points, masses = fit.sample(scales, ALLOWED_ERROR / 2)
        if not total.error <= ALLOWED_ERROR:
            raise UnresolvedError
        return _Posterior(fit, points[masses > 0].clip(-_FARTHEST, _FARTHEST), masses[masses > 0])
