"""Many outcomes of one design. They share the Cholesky factorisation at every point of the grid."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.gaussian.average import grid_error
from service.engines.gaussian.design import DesignMatrix, standardised
from service.engines.gaussian.equations import JITTER, Equations
from service.engines.gaussian.fit import NEARLY_FLAT
from service.engines.gaussian.integrand import Grid
from service.engines.linear import Scales, Submodel
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue, log_sum_exp

_MOST_POINTS = 100_000
_MOST_WORK = 6e7
_MOST_COLUMNS = 300
_LEAST_RESIDUAL = 1e-4
"""As a fraction of the total sum of squares. Below it, 1 − R² loses too many digits here."""
_ROUGH = 3e-5
"""The tolerance of each axis, where there are several g's."""
_VALUES_AT_ONCE = 2**17


class ManyOutcomesEngine(NamedTuple):
    frame: Frame
    fixed: Sequence[Term]
    random: Sequence[Term]
    outcomes: Floats
    """Shape (rows, outcomes)."""

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        """Shape (models, outcomes). NaN marks an outcome that must go to `GaussianEngine` by itself."""
        count = self.outcomes.shape[1]
        if any(each.constraints for each in (null, *models)):
            return LogValue(*np.full((2, len(models), count), np.nan))
        design, left, found = (
            DesignMatrix(self.frame, [*self.fixed, *self.random]),
            np.arange(count),
            dict[int, LogValue](),
        )
        # The full model is the likeliest to give up on an outcome. It goes first, so that the others can skip those.
        for mask in dict.fromkeys([2 ** len(self.fixed) - 1, null.mask, *(each.mask for each in models)]):
            terms = [*(term for bit, term in enumerate(self.fixed) if mask >> bit & 1), *self.random]
            found[mask] = LogValue(*np.full((2, count), np.nan if terms else 0.0))
            if terms and len(left):
                some = _against_intercept(Equations(design, terms), self.outcomes[:, left], scales)
                found[mask].value[left], found[mask].error[left] = some
                left = left[~np.isnan(some.value)]
        found = {mask: each.minus(found[null.mask]) for mask, each in found.items()}
        found[null.mask] = LogValue(*np.zeros((2, count)))
        value, error = np.stack([found[each.mask] for each in models], axis=1)
        return LogValue(np.where(np.isin(np.arange(count), left), value, np.nan), error)


def _against_intercept(equations: Equations, outcomes: Floats, scales: Scales) -> LogValue:
    """Shape (outcomes,), with NaN where the grid is too large or the rounding error is."""
    design, size, count = equations.design, sum(equations.sizes) + 1, outcomes.shape[1]
    value, error = np.full((2, count), np.nan)
    if size > _MOST_COLUMNS:
        return LogValue(value, error)
    spend(5 * CALL + outcomes.size * (4 + len(equations.sizes)))
    scores = standardised(outcomes, design.counts)[0] / math.sqrt(design.observations)
    right, products = equations.from_raw(design.weighted_transpose @ scores), equations.dense()
    products[np.diag_indices(size)] *= 1 + JITTER
    estimates = np.linalg.solve(products + np.diag(np.append(np.full(size - 1, 1 / NEARLY_FLAT), 0)), right)
    residual, df = 1 - (estimates * right).sum(axis=0), design.observations - 1
    # Rounded up to a power of 8, so that outcomes share grids, and yet no result depends on the other outcomes.
    signals = 8.0 ** np.ceil(np.log2(1 + (estimates[:-1] ** 2).sum(axis=0) * df / residual) / 3)
    signals[~(residual > _LEAST_RESIDUAL)] = np.nan
    tolerance = grid_error(equations) if len(equations.sizes) == 1 else _ROUGH
    for signal in np.unique(signals[np.isfinite(signals)]).tolist():
        grid = Grid(equations, scales, signal, tolerance)
        if math.prod(grid.shape) <= min(_MOST_POINTS, _MOST_WORK / size**2):
            (some,) = (signals == signal).nonzero()
            value[some] = _sum_over(grid, equations, products, right[:, some])
    rounding = 4 * (JITTER * size + EPSILON * equations.condition) * (df / residual + signals * design.observations)
    return LogValue(np.where(rounding < 1e-4, value, np.nan), 4 * len(equations.sizes) * tolerance + rounding)


def _sum_over(grid: Grid, equations: Equations, products: Floats, right: Floats) -> Floats:
    every, (size, count), observations = grid.every_point(), right.shape, equations.design.observations
    spend(len(every) * (200 + size**2 + size**3 / 100 + count * (2 + size / 4 + size**2 / 200)))
    totals, step = np.full(count, -np.inf), min(_VALUES_AT_ONCE // size**2 + 1, 1024)
    for points in (every[start : start + step] for start in range(0, len(every), step)):
        variances, matrices = grid.variances_at(points), np.tile(products, (len(points), 1, 1))
        matrices.reshape(len(points), -1)[:, : -1 : size + 1] += 1 / variances[:, equations.component_of]
        roots = np.linalg.cholesky(matrices)
        half_log_dets = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        logs = (
            grid.log_prior(points)[0]
            - half_log_dets
            - (np.log(variances) @ equations.sizes - math.log(observations)) / 2
        )
        inverses, width = np.linalg.inv(roots).reshape(-1, size), _VALUES_AT_ONCE // (len(points) * size) + 1
        for some in (slice(start, start + width) for start in range(0, count, width)):
            solved = (inverses @ right[:, some]).reshape(len(points), size, -1)
            terms = logs[:, None] - (observations - 1) / 2 * np.log(1 - np.einsum("nik,nik->nk", solved, solved))
            totals[some] = np.logaddexp(totals[some], log_sum_exp(terms))
    return totals
