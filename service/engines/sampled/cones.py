"""A model whose coefficients are confined to a cone, written as an unconstrained model.

Counting a posterior's points cannot measure a small chance. So the functions that must be positive become further
parameters of the family, each the softplus of an unbounded value, and the usual samplers integrate over the cone.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, cast

import numpy as np
from scipy import linalg, special

from service.engines.sampled.families import Expansion, Family, RowDerivatives, RowFamily, group_rows, softplus
from service.engines.sampled.regression import Regression
from service.numerics.arrays import Floats, Indices


@dataclass(frozen=True)
class _WithPositives(RowFamily):
    """Its parameters are the family's, and then one for each positive coefficient."""

    family: Family
    columns: Floats
    precision: Floats
    """Of the positive coefficients' normal prior, which is not renormalised."""
    guesses: Floats
    """Where their parameters start."""

    cost = 4.0

    @property
    def start(self) -> Floats:
        return np.append(self.family.start, self.guesses)

    @property
    def has_intercept(self) -> bool:
        return self.family.has_intercept

    def _inner(self, predictor: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        size = self.family.size
        return predictor + softplus(parameters[..., size:]) @ self.columns.T, parameters[..., :size]

    def log_prior(self, parameters: Floats) -> Floats:
        own, free = np.split(parameters, [self.family.size], axis=-1)
        positives, constant = softplus(free), np.linalg.slogdet(self.precision / (2 * math.pi))[1] / 2
        logs = free - positives - positives @ self.precision * positives / 2
        return self.family.log_prior(own) + constant + logs.sum(axis=-1)

    def log_likelihood(self, predictor: Floats, parameters: Floats) -> Floats:
        return self.family.log_likelihood(*self._inner(predictor, parameters))

    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        return cast("RowFamily", self.family).row_logs(*self._inner(predictor, parameters))

    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives:
        return cast("RowFamily", self.family).row_derivatives(*self._inner(predictor, parameters))

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        free, count = parameters[self.family.size :], len(self.guesses)
        inner = self.family.expansion(np.hstack([self.columns, columns]), *self._inner(predictor, parameters))
        gradient, information = np.roll(inner.gradient, -count), np.roll(inner.information, -count, axis=(0, 1))
        gradient[-count:] -= self.precision @ softplus(free)
        information[-count:, -count:] += self.precision
        slopes, rest = np.append(np.ones(len(gradient) - count), special.expit(free)), special.expit(-free)
        gradient, information = gradient * slopes, information * slopes * slopes[:, None]
        information[-count:, -count:] += np.diag(rest * (slopes[-count:] - np.minimum(gradient[-count:], 0)))
        gradient[-count:] += rest
        return Expansion(gradient, information)

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        return self.family.to_best_intercept(*self._inner(predictor, parameters))

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self.family.intercept_shapes(parameters)

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        family, rows = self.family.collapsed(group_rows(patterns, *self.columns.T)[1])
        return replace(self, family=family, columns=self.columns[rows]), rows

    def weighted(self, rows: Indices, weights: Floats) -> Self:
        return replace(self, family=cast("RowFamily", self.family).weighted(rows, weights), columns=self.columns[rows])


class Confined(NamedTuple):
    regression: Regression
    """Its integral is that of the original over the cone."""
    free: Floats
    positive: Floats
    """With `free`, the matrices that give the original coefficients from the new ones."""

    @classmethod
    def to(cls, cone: Floats, whole: Regression, means: Floats, sds: Floats) -> "Confined":
        """The cone is where `cone @ coefficients > 0`. `means` and `sds` are those values' in the whole posterior."""
        # A value that the data push below 0 is about exponential in the cone, with this smaller scale.
        units = sds / np.sqrt(1 + np.minimum(means / sds, 0) ** 2)
        whitened = cone * whole.prior_sds / units[:, None]
        free, positive = (whole.prior_sds[:, None] * each(whitened) for each in (linalg.null_space, np.linalg.pinv))
        precision, guesses = np.linalg.inv(whitened @ whitened.T), np.maximum(means / units, 0)
        family = _WithPositives(whole.family, whole.columns @ positive, precision, guesses)
        return cls(Regression(family, whole.columns @ free, np.ones(free.shape[1])), free, positive)

    def original(self, points: Floats) -> Floats:
        """Any parameters after the family's are kept."""
        count = self.free.shape[1]
        end = count + self.regression.family.size
        free, own, positive, later = np.split(points, [count, end - self.positive.shape[1], end], axis=1)
        return np.hstack([free @ self.free.T + softplus(positive) @ self.positive.T, own, later])
