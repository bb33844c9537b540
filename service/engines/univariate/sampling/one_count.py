"""A single count from an exponential family, and the Bayes factors of many such counts as one matrix product."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.engines.univariate.sampling.base import CountSampling
from service.engines.univariate.sampling.prior_nodes import DEPTH, PriorPanels, unambiguous_log_factors
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.points import Points

_REACH = 4 * math.sqrt(DEPTH)
"""How far the nodes extend beyond the counts. A log likelihood falls by at least z² / 4 at z standard errors
(Hellinger's bound), so by DEPTH at 2·√DEPTH. That is doubled, since sizes are rounded up by as much as a factor of 4.
"""
_WINDOW = 32
"""Ranges are rounded out to multiples of this many standard errors, so that similar studies share a cached rule."""
_WINDOWS_ASIDE = 2
"""Counts more than this many windows from the median are left to the adaptive integrator."""
_LARGEST_COUNT = 1e7
"""Up to here, rounding moves a log likelihood by less than 1e-6."""
_VALUES_AT_ONCE = 2**16


class OneCountSampling(CountSampling):
    """Its log probability is `log_base_measure` + `sufficient_statistics` @ `natural_parameters`."""

    @property
    def groups(self) -> Sequence["OneCountSampling"]:
        return [self]

    def shared_quadrature(self, priors: Sequence[PriorPanels], threshold: float) -> "CountSums":
        return CountSums(priors, threshold)

    @property
    @abstractmethod
    def size(self) -> Floats:
        """The trials or the exposure. The expected count is this times the parameter."""

    @abstractmethod
    def resized(self, size: Floats) -> "OneCountSampling": ...

    @abstractmethod
    def stabilised(self, value: Floats) -> Floats:
        """The variance-stabilising transformation, after which the standard error is 1 / √size."""

    @abstractmethod
    def unstabilised(self, place: Floats) -> Floats:
        """The inverse transformation, clipped to the parameter's range."""

    @abstractmethod
    def log_base_measure(self, count: Floats) -> Floats: ...

    @abstractmethod
    def sufficient_statistics(self, count: Floats) -> Floats:
        """Shape (counts, 2)."""

    @abstractmethod
    def natural_parameters(self, values: Points) -> Floats:
        """Shape (2, values)."""


class _Rule(NamedTuple):
    terms: Floats
    weights: Floats
    """Shape (nodes, 4): the Gauss rule and its check, for the numerator and then for the denominator."""
    missing: Floats


class CountSums:
    def __init__(self, priors: Sequence[PriorPanels], threshold: float) -> None:
        self._priors, self._threshold = priors, threshold
        self._rules: dict[tuple[float, int, int], _Rule | None] = {}

    def __call__(self, sampling: OneCountSampling, counts: Floats) -> Floats:
        """Approximate log Bayes factors. NaN where their error could change the conclusion."""
        roots, found = 2 ** np.ceil(np.log2(sampling.size) / 2) + np.zeros(len(counts)), np.empty(len(counts))
        for root in np.unique(roots).tolist():
            (rows,) = (roots == root).nonzero()
            found[rows] = self._of_similar_sizes(sampling.take(rows), counts[rows], root)
        return found

    def _of_similar_sizes(self, sampling: OneCountSampling, counts: Floats, root: float) -> Floats:
        """For sizes between root² / 4 and root²."""
        found = np.full(len(counts), np.nan)
        windows = root * sampling.stabilised(counts / sampling.size) // _WINDOW
        middle = np.sort(windows)[len(windows) // 2]
        sufficient_statistics, log_base_measure = (
            sampling.sufficient_statistics(counts),
            sampling.log_base_measure(counts),
        )
        (rows,) = ((abs(windows - middle) <= _WINDOWS_ASIDE) & (counts < _LARGEST_COUNT)).nonzero()
        if not len(rows):
            return found
        key = root, int(windows[rows].min()), int(windows[rows].max()) + 1
        if key not in self._rules:
            self._rules[key] = self._rule(sampling, *key)
        if (rule := self._rules[key]) is None:
            return found
        spend(CALL / 4 + len(rows) * len(rule.weights))
        for block in np.array_split(rows, len(rows) * len(rule.weights) // _VALUES_AT_ONCE + 1):
            logs = sufficient_statistics[block] @ rule.terms + log_base_measure[block, None]
            sums = np.exp(np.maximum(logs, -700, out=logs), out=logs) @ rule.weights
            found[block] = unambiguous_log_factors(sums.T.reshape(2, 2, -1), rule.missing, self._threshold).value
        return found

    def _rule(self, sampling: OneCountSampling, root: float, first: int, last: int) -> _Rule | None:
        ends = first * _WINDOW - _REACH, last * _WINDOW + _REACH
        numerator, denominator = (each.nodes(lambda x: root * sampling.stabilised(x), *ends) for each in self._priors)
        if numerator is None or denominator is None:
            return None
        terms = np.concatenate(
            [sampling.natural_parameters(nodes.points) for nodes in (numerator, denominator)], axis=1
        )
        weights, count = np.zeros((terms.shape[1], 4)), numerator.weights.shape[1]
        weights[:count, :2], weights[count:, 2:] = numerator.weights.T, denominator.weights.T
        return _Rule(np.clip(terms, -1e150, 1e150), weights, np.array([[numerator.missing], [denominator.missing]]))
