"""Many submodels of one unbalanced design of fixed factors. They share X′X, the grid and the Sobol points.

Where terms are only moderately correlated, their g's are nearly independent. Each g is then drawn from the integrand's
slice through a central point G₀. In the notation of `expansion.py`, the product of those slices omits k′Wk from the log
integrand, to second order. Between coefficients of different terms, and with h = (N − 1) / (2·Q₀),

Wᵢⱼ = S²ᵢⱼ / 4 + h·mᵢ·Sᵢⱼ·mⱼ + h·m²ᵢ·m²ⱼ / (2·Q₀).

W is 0 within a term, so k′Wk has mean E[k]′·W·E[k], and is a control variate.
Models whose terms have the same sizes are stacked, and go through every step together.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag, eigvalsh

from service.engines.frame import Term
from service.engines.gaussian.design import DesignMatrix
from service.engines.gaussian.equations import JITTER
from service.engines.gaussian.fit import GaussianFit
from service.engines.gaussian.integrand import Grid
from service.engines.linear import Scales
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, Items, first_of, spend
from service.numerics.log_value import LogValue, log_sum_exp
from service.numerics.sobol import REPLICATES, replicated_uniforms

# The error estimate. These are empirical: `test_submodels.py` checks that the errors cover the exact values.
_STANDARD_ERRORS, _ERROR_FLOOR, _GRID_ERROR = 6, 1e-4, 1e-6
_LEAST_EIGENVALUE = 0.15
"""Of the terms' canonical correlation matrix. Below it, the posterior may have modes that the slices miss."""

# Limits on work. These are empirical too, and were set for speed.
_MODELS_IN_A_PILOT = 10
_LEAST_TERMS = 4
"""The grid of a smaller model can be summed in full, which is more accurate."""
_MOST_COLUMNS, _CENTRING_ROUNDS, _FIRST_POINTS, _MOST_POINTS, _VALUES_AT_ONCE = 300, 2, 8, 128, 2**17


def suits(design: DesignMatrix, terms: Sequence[Term]) -> bool:
    """Whether each term has a g of its own, and the design is small enough for dense matrices."""
    sizes = [each.size for each in map(design.columns.get, terms) if each and not each.has_covariate]
    return _LEAST_TERMS <= len(sizes) == len(terms) and sum(sizes) <= _MOST_COLUMNS


class Submodels:
    def __init__(self, full: GaussianFit, scales: Scales, products: Floats) -> None:
        """`products` is [X y]′[X y] for centred X and y, with the columns in the order of the terms."""
        self.df, self.sizes, self.products = full.df, np.array(full.equations.sizes), products
        self.columns = np.split(np.arange(self.sizes.sum()), np.cumsum(self.sizes)[:-1])
        self.square = np.ravel(scales.fixed)[0] ** 2
        self.start = (self.square + full.signal) / (self.sizes + 1)
        # No submodel explains more than the total sum of squares, which bounds the squares of its estimates.
        signal = full.df / full.least_residual / eigvalsh(products[:-1, :-1])[0]
        grid = Grid(full.equations, scales, signal, _GRID_ERROR)
        self.nodes, self.log_priors = np.ones((2, len(self.sizes), max(grid.shape)))
        for axis, size in enumerate(grid.shape):
            self.nodes[axis, :size], self.log_priors[axis, :size] = grid.variances[axis], grid.log_priors[axis][0]
            self.log_priors[axis, size:] = -np.inf
        self.floor = _ERROR_FLOOR + 4 * JITTER * len(products) * full.df / full.least_residual

    @classmethod
    def of(cls, full: GaussianFit, scales: Scales) -> "Submodels | None":
        """None if the terms are too highly correlated."""
        equations = full.equations
        order, raw = np.argsort(equations.component_of, kind="stable"), equations.dense()
        centred = (raw - np.outer(raw[-1], raw[-1]) / raw[-1, -1])[order][:, order]
        within = block_diag(*(centred[a:b, a:b] for a, b in pairwise(np.cumsum([0, *equations.sizes]))))
        if eigvalsh(centred - _LEAST_EIGENVALUE * within)[0] <= math.sqrt(JITTER) * full.df:
            return None
        right = full.projections[order, None]
        return cls(full, scales, np.block([[centred, right], [right.T, np.ones((1, 1))]]))

    def log_bayes_factors(self, masks: Indices, tolerance: float) -> LogValue:
        """Against the intercept alone. A model whose error exceeds the tolerance is left for the general method."""
        value, error = np.full((2, len(masks)), np.inf)
        if self.floor > tolerance / 2:
            return LogValue(value, error)
        # To refuse early, a pilot predicts the total cost.
        pilot, every = np.arange(0, len(masks), len(masks) // _MODELS_IN_A_PILOT + 1), np.arange(len(masks))
        for models, done in (pilot, len(pilot)), (np.setdiff1d(every, pilot), len(masks)):
            with first_of(Items("hypotheses", len(masks), "models"), done):
                for some, terms in self._stacks(masks[models]):
                    value[models[some]], error[models[some]] = _Stack(self, terms).integrate(tolerance - self.floor)
        return LogValue(value, error + self.floor)

    def _stacks(self, masks: Indices) -> Iterator[tuple[Indices, Indices]]:
        """Indices into `masks`, and those models' terms, of shape (models, terms)."""
        largest_first = np.argsort(-self.sizes, kind="stable")
        has_term = masks[:, None] >> largest_first & 1 > 0
        groups: dict[tuple[int, ...], list[int]] = {}
        for at in np.flatnonzero(has_term.sum(axis=1) >= _LEAST_TERMS).tolist():
            groups.setdefault(tuple(self.sizes[largest_first[has_term[at]]].tolist()), []).append(at)
        for sizes, members in groups.items():
            step = _VALUES_AT_ONCE // (sum(sizes) * _FIRST_POINTS * REPLICATES) + 1
            for some in np.split(np.array(members), range(step, len(members), step)):
                yield some, largest_first[has_term[some].nonzero()[1]].reshape(len(some), -1)


class _Stack:
    """Models whose terms have the same sizes. The first axis of each array is the model."""

    def __init__(self, design: Submodels, terms: Indices) -> None:
        self.half_df, self.sizes, self.nodes = design.df / 2, design.sizes[terms[0]], design.nodes[terms]
        self.term_of, starts = np.repeat(np.arange(len(self.sizes)), self.sizes), np.cumsum(self.sizes) - self.sizes
        columns = np.array([np.concatenate([*(design.columns[at] for at in own), [-1]]) for own in terms.tolist()])
        self.products = design.products[columns[:, :, None], columns[:, None]]
        spend(5 * CALL + self.products.size * (10 + len(self.term_of) / 20))
        following = design.start[terms]
        for _ in range(_CENTRING_ROUNDS):  # the EM algorithm, for the mode of the log g's
            centre = following
            means, cross, residual = self._posterior(centre)
            squares = means**2 * design.df / residual + cross.diagonal(axis1=1, axis2=2)
            following = (design.square + centre * np.add.reduceat(squares, starts, axis=1)) / (self.sizes + 1)
        for block in (slice(start, start + size) for start, size in zip(starts, self.sizes, strict=True) if size > 1):
            rotation = np.linalg.eigh(cross[:, block, block])[1]
            means[:, None, block], cross[:, :, block] = means[:, None, block] @ rotation, cross[:, :, block] @ rotation
            cross[:, block] = rotation.mT @ cross[:, block]

        ratios, variances = (centre[..., None] / self.nodes)[:, self.term_of], cross.diagonal(axis1=1, axis2=2)
        pivots = np.maximum(1 - variances, 0)[..., None] + variances[..., None] * ratios
        self.gains = (ratios - 1) / pivots
        in_log_det = np.add.reduceat(np.log(ratios / pivots), starts, axis=1) / 2
        in_residual = np.add.reduceat(self.gains * (means**2 / residual)[..., None], starts, axis=1)
        slices = in_log_det - self.half_df * np.log1p(in_residual)
        logs = slices + design.log_priors[terms]
        totals = log_sum_exp(logs, axis=2)[..., None]
        masses = np.exp(logs - totals)
        self.cumulative, self.log_prior_ratios = np.cumsum(masses, axis=2)[..., :-1], totals - slices

        outer = means[:, :, None] * means[:, None] / residual[..., None]
        is_pair = self.term_of[:, None] != self.term_of
        self.pairs = is_pair * (cross**2 / 4 + self.half_df * outer * (cross + outer / 2))
        mean_gains = np.vecdot(self.gains, masses[:, self.term_of])
        self.mean_control = np.vecdot(mean_gains, (self.pairs @ mean_gains[..., None])[..., 0])

    def _posterior(self, centre: Floats) -> tuple[Floats, Floats, Floats]:
        """m, S and Q₀."""
        sds = np.sqrt(centre[:, self.term_of])
        right = self.products[:, -1, :-1] * sds
        cross = np.linalg.inv(self.products[:, :-1, :-1] * sds[:, None] * sds[..., None] + np.eye(sds.shape[1]))
        means = (cross @ right[..., None])[..., 0]
        return means, cross, 1 - np.vecdot(means, right)[:, None]

    def _log_factors(self, models: Indices, variances: Floats) -> Floats:
        """One for each model and row of `variances`. The last pivot of the bordered matrix is √Q."""
        size = self.products.shape[1]
        spend(len(models) * (60 + size**2 / 2 + size**3 / 800))
        logs, step = np.empty((len(models), size)), _VALUES_AT_ONCE // size**2 + 1
        for some in (slice(start, start + step) for start in range(0, len(models), step)):
            matrices = self.products[models[some]]
            matrices.reshape(len(matrices), -1)[:, : -1 : size + 1] += 1 / variances[some, self.term_of]
            logs[some] = np.log(np.linalg.cholesky(matrices).diagonal(axis1=1, axis2=2))
        return -logs[:, :-1].sum(axis=1) - np.log(variances) @ self.sizes / 2 - 2 * self.half_df * logs[:, -1]

    def _draw(self, models: Indices, start: int, stop: int) -> Floats:
        """The log importance weights, and the centred control variate. Shape (2, models, replicates, points)."""
        axes, own = np.arange(len(self.sizes)), models[:, None, None]
        uniforms = replicated_uniforms(start, stop, len(axes))
        points = (uniforms[..., None] > self.cumulative[models, None]).sum(axis=3)
        logs = self._log_factors(models.repeat(len(uniforms)), self.nodes[own, axes, points].reshape(-1, len(axes)))
        logs = logs.reshape(len(models), -1) + self.log_prior_ratios[own, axes, points].sum(axis=2)
        gains = self.gains[own, np.arange(len(self.term_of)), points[..., self.term_of]]
        controls = np.vecdot(gains @ self.pairs[models], gains) - self.mean_control[models, None]
        return np.reshape([logs, controls], (2, len(models), REPLICATES, -1))

    def integrate(self, tolerance: float) -> LogValue:
        """Doubles the points of each model until it reaches the tolerance, or is unlikely to."""
        value, error = np.empty((2, len(self.nodes)))
        left, drawn = np.arange(len(value)), np.empty((2, len(value), REPLICATES, 0))
        while len(left):
            count = max(2 * drawn.shape[3], _FIRST_POINTS)
            logs, controls = drawn = np.concatenate([drawn, self._draw(left, drawn.shape[3], count)], axis=3)
            top = logs.max(axis=(1, 2))
            weights = np.exp(logs - top[:, None, None])
            centred = controls - controls.mean(axis=(1, 2), keepdims=True)
            slopes = (weights * centred).sum(axis=(1, 2)) / ((centred**2).sum(axis=(1, 2)) + 1e-300)
            estimates = weights.mean(axis=2) - slopes[:, None] * controls.mean(axis=2)
            estimate = abs(estimates.mean(axis=1))
            value[left] = top + np.log(estimate)
            error[left] = _STANDARD_ERRORS * estimates.std(axis=1, ddof=1) / estimate / math.sqrt(REPLICATES)
            goes_on = (error[left] > tolerance) & (error[left] * count < tolerance * _MOST_POINTS)
            left, drawn = left[goes_on], drawn[:, goes_on]
        return LogValue(value, error)
