"""The likelihoods of generalised linear models. A family holds its outcome, and the parameters that every model has.

Throughout, `predictor` is the linear predictor without the intercept or the offset, of shape (points, rows), and
`parameters` has shape (points, size). Log likelihoods omit constants that all models share.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices

_INTERCEPT_SD = 10.0
_LARGEST_EXPONENT = 600.0
"""Its exponential, summed over any number of rows, is still finite."""


class RowDerivatives(NamedTuple):
    """Of each row's log likelihood, in its linear predictor. Each has shape (points, rows)."""

    slope: Floats
    curvature: Floats
    """Minus the second derivative. It is never negative."""


class Expansion(NamedTuple):
    """Of the log likelihood plus the family's log prior, in the coefficients and then the family's parameters."""

    gradient: Floats
    information: Floats
    """Minus the Hessian."""


class Family(ABC):
    cost: ClassVar[float]
    """Of one row's log likelihood at one point, in the units of `spend`."""

    @property
    @abstractmethod
    def start(self) -> Floats:
        """The parameters, all unbounded, near their mode in the model with no terms."""

    @property
    def size(self) -> int:
        return len(self.start)

    @abstractmethod
    def log_prior(self, parameters: Floats) -> Floats:
        """Shape (points,), with the Jacobian."""

    @abstractmethod
    def log_likelihood(self, predictor: Floats, parameters: Floats) -> Floats:
        """Of all rows together. Shape (points,)."""

    @abstractmethod
    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        """At one point: `predictor` has shape (rows,), `parameters` (size,) and `columns` (rows, coefficients)."""

    @property
    def has_intercept(self) -> bool:
        """Whether the first parameter acts as an intercept, which the next two methods then describe."""
        return False

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        """Roughly how far the intercept is below its conditional mode. Shape (points,)."""
        raise NotImplementedError

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        """With no terms, the intercept is a constant plus the logit of a beta variable with about these shapes."""
        raise NotImplementedError

    @abstractmethod
    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        """The same likelihood on fewer rows, and an original row for each. Rows of one pattern share a predictor."""


class RowFamily(Family):
    """A family whose rows are independent given the predictor, so that it can take random terms."""

    @abstractmethod
    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        """Each row's log likelihood. Shape (points, rows)."""

    @abstractmethod
    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives: ...

    @abstractmethod
    def weighted(self, rows: Indices, weights: Floats) -> Self:
        """The likelihood of these rows alone, each raised to the power of its weight."""

    def log_likelihood(self, predictor: Floats, parameters: Floats) -> Floats:
        return self.row_logs(predictor, parameters).sum(axis=-1)


def softplus(x: Floats) -> Floats:
    """log(1 + eˣ), several times as fast as `np.logaddexp`."""
    return np.maximum(x, 0) + np.log1p(np.exp(-abs(x)))


def group_rows(*keys: Floats) -> tuple[Indices, Indices]:
    """The first row with each combination of the keys, in sorted order, and each row's index among those."""
    order = np.lexsort(keys[::-1])
    is_first = np.append(True, np.any([np.diff(key[order]) != 0 for key in keys], axis=0))
    groups = np.empty(len(order), dtype=np.intp)
    groups[order] = np.cumsum(is_first) - 1
    return order[is_first], groups


def bordered(columns: Floats, rows: RowDerivatives, cross: Floats, own: Expansion) -> Expansion:
    """Adds the coefficients to an expansion in the parameters. `cross` has shape (coefficients, parameters)."""
    count = columns.shape[1]
    information = np.empty((count + len(own.gradient),) * 2)
    information[:count, :count] = (columns.T * rows.curvature) @ columns
    information[:count, count:], information[count:, :count] = cross, cross.T
    information[count:, count:] = own.information
    return Expansion(np.append(rows.slope @ columns, own.gradient), information)


@dataclass(frozen=True)
class Binomial(RowFamily):
    """The logit link. Its parameter is the intercept, N(0, 10²)."""

    successes: Floats
    trials: Floats
    intercept: float | None = None
    """A known intercept, which leaves the family with no parameters."""

    cost = 0.9

    @property
    def has_intercept(self) -> bool:
        return self.intercept is None

    @cached_property
    def start(self) -> Floats:
        if self.intercept is not None:
            return np.zeros(0)
        return np.log([(self.successes.sum() + 0.5) / ((self.trials - self.successes).sum() + 0.5)])

    def log_prior(self, parameters: Floats) -> Floats:
        return -((parameters / _INTERCEPT_SD) ** 2 + np.log(2 * np.pi * _INTERCEPT_SD**2)).sum(axis=-1) / 2

    def _logits(self, predictor: Floats, parameters: Floats) -> Floats:
        return predictor + (parameters if self.intercept is None else self.intercept)

    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        logits = self._logits(predictor, parameters)
        return self.successes * logits - self.trials * softplus(logits)

    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives:
        odds_against = np.exp(np.minimum(-self._logits(predictor, parameters), _LARGEST_EXPONENT))
        chances = 1 / (1 + odds_against)
        expected = self.trials * chances
        return RowDerivatives(self.successes - expected, expected * (odds_against * chances))

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        rows, size, precision = self.row_derivatives(predictor, parameters), self.size, _INTERCEPT_SD**-2
        own = Expansion(rows.slope.sum() - precision * parameters, np.eye(size) * (rows.curvature.sum() + precision))
        return bordered(columns, rows, (rows.curvature @ columns)[:, None][:, :size], own)

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        """Newton's method on the logit of the expected share of successes, which is linear if that is near 0 or 1."""
        logits, moved = self._logits(predictor, parameters), np.zeros(len(predictor))
        target, unsettled = np.log(np.divide(*self.intercept_shapes(parameters))), np.arange(len(moved))
        for _ in range(3):
            odds = np.exp(np.clip(logits, -200, 200))
            against = 1 / (1 + odds)
            chances = odds * against
            yes, no, variance = chances @ self.trials, against @ self.trials, (chances * against) @ self.trials
            slopes = variance / yes + variance / no
            steps = (target - np.log(yes / no)) / np.maximum(slopes, 0.3)  # the floor damps a step from saturation
            moved[unsettled] += steps
            is_curved = slopes < 0.99
            logits, unsettled = logits[is_curved] + steps[is_curved, None], unsettled[is_curved]
        return moved

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        return np.maximum(self.successes.sum(), 0.5), np.maximum((self.trials - self.successes).sum(), 0.5)

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        firsts, groups = group_rows(patterns)
        successes, trials = np.bincount(groups, self.successes), np.bincount(groups, self.trials)
        return replace(self, successes=successes, trials=trials), firsts

    def weighted(self, rows: Indices, weights: Floats) -> Self:
        return replace(self, successes=weights * self.successes[rows], trials=weights * self.trials[rows])


@dataclass(frozen=True)
class Poisson(RowFamily):
    """The log link. Its parameter is the intercept, with a flat prior."""

    counts: Floats
    offset: Floats
    """Each row's log exposure."""

    cost = 0.5
    has_intercept = True

    @cached_property
    def start(self) -> Floats:
        return np.log([self.counts.sum()]) - special.logsumexp(self.offset)

    def log_prior(self, parameters: Floats) -> Floats:
        return np.zeros(parameters.shape[:-1])

    def _means(self, log_rates: Floats) -> Floats:
        return np.exp(np.minimum(log_rates + self.offset, _LARGEST_EXPONENT))

    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        log_rates = predictor + parameters
        return self.counts * log_rates - self._means(log_rates)

    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives:
        means = self._means(predictor + parameters)
        return RowDerivatives(self.counts - means, means)

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        rows = self.row_derivatives(predictor, parameters)
        own = Expansion(rows.slope.sum(keepdims=True), rows.curvature.sum().reshape(1, 1))
        return bordered(columns, rows, (rows.curvature @ columns)[:, None], own)

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        return np.log(self.counts.sum()) - np.log(self._means(predictor + parameters).sum(axis=-1) + 1e-300)

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self.counts.sum(), np.inf

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        firsts, groups = group_rows(patterns)
        offset = np.full(len(firsts), -np.inf)
        np.logaddexp.at(offset, groups, self.offset)
        return replace(self, counts=np.bincount(groups, self.counts), offset=offset), firsts

    def weighted(self, rows: Indices, weights: Floats) -> Self:
        return replace(self, counts=weights * self.counts[rows], offset=self.offset[rows] + np.log(weights))


@dataclass(frozen=True)
class NegativeBinomial(RowFamily):
    """The log link, with variance μ + φ²μ². Its parameters are a flat intercept and log φ, where φ is Exp(1)."""

    counts: Floats
    offset: Floats
    weights: Floats = 1.0
    """The number of observations that each row stands for."""

    cost = 1.2
    has_intercept = True

    @cached_property
    def start(self) -> Floats:
        weights = np.broadcast_to(self.weights, self.counts.shape)
        intercept = np.log(weights @ self.counts) - special.logsumexp(self.offset, b=weights)
        means = np.exp(intercept + self.offset)
        excess = weights @ ((self.counts - means) ** 2 - means) / (weights @ means**2)
        return np.array([intercept, np.log(np.clip(excess, 0.01, 10)) / 2])

    def log_prior(self, parameters: Floats) -> Floats:
        return parameters[..., 1] - np.exp(np.minimum(parameters[..., 1], _LARGEST_EXPONENT))

    @cached_property
    def _distinct(self) -> tuple[Floats, Indices]:
        return np.unique(self.counts, return_inverse=True)

    def _log_odds(self, predictor: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        """log(μ/r), and the shape r = 1/φ². Beyond the clip, the likelihood is Poisson's or the prior is 0."""
        log_shape = -2 * np.clip(parameters[..., 1:], -40, 40)
        return predictor + (parameters[..., :1] - log_shape) + self.offset, np.exp(log_shape)

    def row_logs(self, predictor: Floats, parameters: Floats) -> Floats:
        (log_odds, shape), (values, positions) = self._log_odds(predictor, parameters), self._distinct
        # This is log Γ(y + r) − log Γ(r) − log y!, in a form that stays accurate for a huge r.
        log_choices = -special.betaln(values + 1, shape) - np.log(values + shape)
        logs = log_choices[..., positions] + self.counts * log_odds - (self.counts + shape) * softplus(log_odds)
        return self.weights * logs

    def row_derivatives(self, predictor: Floats, parameters: Floats) -> RowDerivatives:
        log_odds, shape = self._log_odds(predictor, parameters)
        odds_against = np.exp(np.minimum(-log_odds, _LARGEST_EXPONENT))
        chances = 1 / (1 + odds_against)
        expected = (self.counts + shape) * chances
        return RowDerivatives(self.weights * (self.counts - expected), self.weights * expected * odds_against * chances)

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        rows, (log_odds, shape) = self.row_derivatives(predictor, parameters), self._log_odds(predictor, parameters)
        (values, positions), chances, phi = self._distinct, special.expit(log_odds), np.exp(parameters[1])
        digammas = (special.digamma(values + shape) - special.digamma(shape))[positions]
        trigammas = (special.zeta(2, values + shape) - special.zeta(2, shape))[positions]
        # The derivatives in log r, which is −2 log φ.
        direct = self.weights * shape * (digammas - softplus(log_odds))
        first = (direct - rows.slope).sum()
        second = (direct + self.weights * shape * (shape * trigammas + 2 * chances) - rows.curvature).sum()
        cross = np.column_stack([rows.curvature, 2 * rows.slope * chances])
        curvature, mixed = cross.sum(axis=0)
        gradient = np.array([rows.slope.sum(), 1 - phi - 2 * first])
        own = Expansion(gradient, np.array([[curvature, mixed], [mixed, phi - 4 * second]]))
        return bordered(columns, rows, columns.T @ cross, own)

    def to_best_intercept(self, predictor: Floats, parameters: Floats) -> Floats:
        """The log of observed over expected counts, with each row weighted as in the score."""
        log_odds, shape = self._log_odds(predictor, parameters)
        odds = np.exp(np.clip(log_odds, -200, 200))
        weights = self.weights / (1 + odds)
        return np.log(weights @ self.counts / (shape[:, 0] * (weights * odds).sum(axis=-1)))

    def intercept_shapes(self, parameters: Floats) -> tuple[Floats, Floats]:
        weights = np.broadcast_to(self.weights, self.counts.shape)
        return weights @ self.counts, weights.sum() * np.exp(-2 * np.clip(parameters[..., 1], -40, 40))

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        firsts, groups = group_rows(patterns, self.counts, self.offset)
        weights = np.bincount(groups, np.broadcast_to(self.weights, groups.shape))
        return replace(self, counts=self.counts[firsts], offset=self.offset[firsts], weights=weights), firsts

    def weighted(self, rows: Indices, weights: Floats) -> Self:
        weights = weights * np.broadcast_to(self.weights, self.counts.shape)[rows]
        return replace(self, counts=self.counts[rows], offset=self.offset[rows], weights=weights)
