"""The proportional-odds family, for ordered categories."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from service.engines.sampled.families import (
    Binomial,
    Expansion,
    RowDerivatives,
    RowFamily,
    bordered,
    group_rows,
    softplus,
)
from service.numerics.arrays import Floats, Indices


@dataclass(frozen=True)
class Ordinal(RowFamily):
    """P(y ≤ k) = logistic(cₖ − η). At η = 0, the chances of the values are Dirichlet(1).

    The parameters are the continuation-ratio logits at η = 0: the log odds of y = k, given y ≥ k. Unlike the
    cutpoints, they are unbounded, and they are independent in the prior and in the posterior with no terms.
    """

    codes: Indices
    """Each row's rank among the values that occur, from 0."""
    weights: Floats = 1.0
    """The number of observations that each row stands for."""

    cost = 2.5

    @cached_property
    def _totals(self) -> Floats:
        return np.bincount(self.codes, np.broadcast_to(self.weights, self.codes.shape))

    @cached_property
    def start(self) -> Floats:
        shapes = self._totals + 1
        return np.log(shapes[:-1] / np.cumsum(shapes[::-1])[-2::-1])

    def log_prior(self, parameters: Floats) -> Floats:
        later = np.arange(self.size, 0, -1)  # by stick breaking, each chance is Beta(1, the number of later values)
        return (np.log(later) + parameters - (later + 1) * softplus(parameters)).sum(axis=-1)

    def _at_zero(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """At η = 0, the logs of P(y = k), P(y ≤ k) and P(y > k), for all values but the last."""
        steps = softplus(parameters)
        above = -np.cumsum(steps, axis=-1)
        own = above + parameters
        return own, np.logaddexp.accumulate(own, axis=-1), above

    @property
    def has_intercept(self) -> bool:
        """Where most rows have the lowest value, the first parameter moves all the cutpoints nearly alike."""
        return bool(self.size == 1 or self._totals[0] > self._totals[1:].sum())

    @property
    def is_at_ceiling(self) -> bool:
        return bool(self._totals[-1] > self._totals[:-1].sum())

    @cached_property
    def _lowest_or_not(self) -> Binomial:
        """Its predictor is −η. Its last row stands for the prior, which adds one of each value at η = 0."""
        weights = np.broadcast_to(self.weights, self.codes.shape)
        return Binomial(np.append(weights * (self.codes == 0), 1), np.append(weights, self.size + 1))

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        return self._lowest_or_not.to_best_intercept(np.pad(-predictor, ((0, 0), (0, 1))), parameters[:, :1])

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self._lowest_or_not.intercept_shapes(parameters)

    def cutpoints(self, parameters: Floats) -> Floats:
        _, below, above = self._at_zero(parameters)
        return below - above

    def _distances(self, predictor: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        """Each row's lower cutpoint less η, and η less its upper cutpoint."""
        end = np.full((*parameters.shape[:-1], 1), np.inf)
        cutpoints = np.concatenate([-end, self.cutpoints(parameters), end], axis=-1)
        return cutpoints[..., self.codes] - predictor, predictor - cutpoints[..., self.codes + 1]

    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        # logistic(b) − logistic(a) = logistic(b)·logistic(−a)·(1 − exp(a − b)), and the last factor is free of η.
        own, below, above = self._at_zero(parameters)
        log_gaps = np.zeros((*parameters.shape[:-1], self.size + 1))
        log_gaps[..., 1:-1] = own[..., 1:] - below[..., 1:] - above[..., :-1]
        lower, upper = self._distances(predictor, parameters)
        return self.weights * (log_gaps[..., self.codes] - softplus(lower) - softplus(upper))

    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives:
        lower, upper = map(special.expit, self._distances(predictor, parameters))
        curvature = lower * (1 - lower) + upper * (1 - upper)
        return RowDerivatives(self.weights * (lower - upper), self.weights * curvature)

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        """It is derived in the cutpoints. The chain rule omits a term of the Hessian that is 0 at the mode."""
        (_, below, above), size = self._at_zero(parameters), self.size
        lower, upper = map(special.expit, self._distances(predictor, parameters))

        def by_cutpoint(as_lower: Floats, as_upper: Floats) -> Floats:
            sums = [np.bincount(self.codes, self.weights * each) for each in (as_lower, as_upper)]
            return sums[0][1:] + sums[1][:-1]

        # In the parameters, the prior density is the product of the chances: one more observation of each value at 0.
        shapes, differences = self._totals[1:-1] + 1, np.diff(np.eye(size), axis=0)
        odds = 1 / np.expm1(np.diff(below - above))
        gradient = by_cutpoint(-lower, upper) + (shapes * odds) @ differences + np.exp(above) - np.exp(below)
        lower, upper = lower * (1 - lower), upper * (1 - upper)
        information = np.diag(by_cutpoint(lower, upper) + 2 * np.exp(above + below))
        information += (differences.T * (shapes * odds * (1 + odds))) @ differences
        cross = -np.array([by_cutpoint(lower * each, upper * each) for each in columns.T]).reshape(-1, size)
        jacobian = np.tril(np.outer(np.exp(-below), special.expit(parameters)))
        in_parameters = Expansion(gradient @ jacobian, jacobian.T @ information @ jacobian)
        return bordered(columns, self.row_derivatives(predictor, parameters), cross @ jacobian, in_parameters)

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        firsts, groups = group_rows(patterns, self.codes)
        weights = np.bincount(groups, np.broadcast_to(self.weights, groups.shape))
        return replace(self, codes=self.codes[firsts], weights=weights), firsts

    def weighted(self, rows: Indices, weights: Floats) -> Self:
        weights = weights * np.broadcast_to(self.weights, self.codes.shape)[rows]
        return replace(self, codes=self.codes[rows], weights=weights)
