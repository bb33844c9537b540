"""Numbers on the log scale, with error estimates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Floats

EPSILON = float(np.finfo(float).eps)


class LogValue(NamedTuple):
    """The log of a non-negative number, and an estimate of the log's absolute error.

    An exact zero is (−inf, 0). A number too small for its log to fit a double is (−inf, inf).
    """

    value: Floats
    error: Floats

    def plus(self, other: "LogValue") -> "LogValue":
        return LogValue(self.value + other.value, self.error + other.error)

    def minus(self, other: "LogValue") -> "LogValue":
        return LogValue(self.value - other.value, self.error + other.error)


def rounding_error(value: Floats, condition: Floats = 0.0) -> Floats:
    """An estimate of the rounding error in a log density.

    `condition` is |mode| / sd. Rounding shifts the mode by ε·condition sds, and a normal log density of size L has
    slope √(2L) per sd. The constants are empirical: tests/test_accuracy_sample.py holds them.
    """
    size = abs(value)
    return EPSILON * (64 + 32 * size + (4 * condition + 1e-300) * (1 + np.sqrt(2 * size)))


def rounded(value: Floats, condition: Floats = 0.0) -> LogValue:
    """A value whose only error is rounding."""
    return LogValue(value, rounding_error(value, condition))


def log_sum_exp(values: Floats, axis: int = 0) -> Floats:
    top = np.maximum(values.max(axis=axis, keepdims=True), -1e308)
    return np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis)


def stacked(terms: Sequence[LogValue]) -> LogValue:
    """Stack the terms along a new first axis."""
    shape = max((np.shape(term.value) for term in terms), key=lambda shape: (len(shape), shape))
    values, errors = np.empty((2, len(terms), *shape))
    for index, term in enumerate(terms):
        values[index], errors[index] = term
    return LogValue(values, errors)


def log_sum(terms: LogValue) -> LogValue:
    """log-sum-exp over axis 0. Each term's error is weighted by an upper bound on its share of the sum."""
    values, errors = terms
    total = log_sum_exp(values)
    share = np.exp(np.minimum(values + errors - total, 0))
    spread = np.minimum(np.where(share > 0, share * errors, 0).sum(axis=0), errors.max(axis=0))
    return LogValue(total, np.where(total > -np.inf, spread + EPSILON * (4 + abs(total)), errors.max(axis=0)))


def log_sum_of(terms: Sequence[LogValue]) -> LogValue:
    return terms[0] if len(terms) == 1 else log_sum(stacked(terms))
