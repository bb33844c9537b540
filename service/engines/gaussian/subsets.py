"""Every subset of some predictors under Zellner and Siow's prior, from their correlations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.engines.gaussian.one_g import OneGLikelihood
from service.engines.linear import Scales, Submodel, masks_of
from service.numerics.arrays import Floats, Indices, floats
from service.numerics.log_value import LogValue

# Extended precision, where the platform has it, offsets the digits that nearly collinear predictors lose.
_WIDE = np.longdouble


class SubsetsEngine(NamedTuple):
    """For a correlation matrix whose last variable is the outcome. Its one prior scale is `scales.fixed`."""

    correlations: Floats
    n: Floats

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        return log_bayes_factors(self.correlations, self.n, scales.fixed, masks_of(models))


def _fits_of_all_subsets(matrix: Floats, rounding: float) -> tuple[Floats, Floats]:
    """R² for every model, and a bound on its rounding error. The outcome is the matrix's last variable.

    Each predictor in turn doubles the list of models: it is dropped, or partialled out (a Schur complement).
    """
    partial = matrix.astype(_WIDE)[None]
    explained = np.zeros(1, dtype=_WIDE)
    # For each remaining variable, a bound on the 1-norm of its regression coefficients.
    weights = np.zeros((1, len(matrix)), dtype=_WIDE)
    for _ in range(len(matrix) - 1):
        column, rest = partial[:, 1:, 0], partial[:, 1:, 1:]
        slopes = column / partial[:, :1, 0]
        explained = np.concatenate([explained, explained + slopes[:, -1] * column[:, -1]])
        weights = np.concatenate([weights[:, 1:], weights[:, 1:] + abs(slopes) * (1 + weights[:, :1])])
        partial = np.concatenate([rest, rest - slopes[:, :, None] * column[:, None, :]])
    size = weights[:, 0]
    return explained, 4 * np.finfo(_WIDE).eps * (size * size + len(matrix) * explained) + rounding * (1 + size) ** 2


def log_bayes_factors(
    correlations: Floats, n: Floats, scale: Floats, models: Indices, rounding: float = 0.0
) -> LogValue:
    """Shape (models, scales). `models` are masks, and `rounding` bounds the error of each correlation."""
    fitted = models > 0
    explained, slack = (column[models[fitted]] for column in _fits_of_all_subsets(correlations, rounding))
    count = np.size(scale)
    value, error = np.zeros((2, len(models), count))
    if fitted.any():
        effects, odds = floats(np.bitwise_count(models[fitted])), floats(explained / (1 - explained))
        multiplier = np.tile(n * scale**2, len(odds))
        found = OneGLikelihood(effects.repeat(count), n - 1, odds.repeat(count), multiplier).log_bayes_factor()
        value[fitted], error[fitted] = (each.reshape(-1, count) for each in found)
        error[fitted] += floats(n / 2 * slack / (1 - explained))[:, None]
    return LogValue(value, error)
