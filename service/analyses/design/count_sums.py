"""A quick way to judge counts: their log likelihood is linear in the count, so one product serves all of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.analyses.design.nodes import DEPTH, PriorPanels, sure_log_factors
from service.engines.univariate.sampling.base import OneCountSampling, Sampling
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

_REACH = 4 * math.sqrt(DEPTH)
"""By Hellinger's bound, a log likelihood falls by at least a quarter of the squared distance in standard errors.
Those here are up to half as long as a study's own."""
_WINDOW = 32
"""Nodes are laid for whole windows of so many standard errors, so that studies of like size share them."""
_WINDOWS_ASIDE = 2
_LARGEST_COUNT = 1e7
"""Up to here, rounding moves a log likelihood by less than 1e-6."""
_VALUES_AT_ONCE = 2**16


class _Rule(NamedTuple):
    terms: Floats
    weights: Floats
    """A column for each rival's each rule."""
    missing: Floats


class CountSums:
    def __init__(self, rivals: Sequence[PriorPanels], threshold: float) -> None:
        self._rivals, self._threshold = rivals, threshold
        self._rules: dict[tuple[float, int, int], _Rule | None] = {}

    def __call__(self, sampling: Sampling, counts: Floats) -> Floats:
        """Log Bayes factors that are on the right side of the thresholds, and NaN where that is not sure."""
        assert isinstance(sampling, OneCountSampling)
        roots, found = 2 ** np.ceil(np.log2(sampling.size) / 2) + np.zeros(len(counts)), np.empty(len(counts))
        for root in np.unique(roots).tolist():
            (rows,) = (roots == root).nonzero()
            found[rows] = self._of_like_size(sampling.take(rows), counts[rows], root)
        return found

    def _of_like_size(self, sampling: OneCountSampling, counts: Floats, root: float) -> Floats:
        """The sizes are from a quarter of the square of `root` up to that."""
        found = np.full(len(counts), np.nan)
        windows = root * sampling.stabilised(counts / sampling.size) // _WINDOW
        middle = np.sort(windows)[len(windows) // 2]
        statistics, log_ways = sampling.statistics(counts), sampling.log_ways(counts)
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
            logs = statistics[block] @ rule.terms + log_ways[block, None]
            sums = np.exp(np.maximum(logs, -700, out=logs), out=logs) @ rule.weights
            found[block] = sure_log_factors(sums.T.reshape(2, 2, -1), rule.missing, self._threshold).value
        return found

    def _rule(self, sampling: OneCountSampling, root: float, first: int, last: int) -> _Rule | None:
        ends = first * _WINDOW - _REACH, last * _WINDOW + _REACH
        numerator, denominator = (each.nodes(lambda x: root * sampling.stabilised(x), *ends) for each in self._rivals)
        if numerator is None or denominator is None:
            return None
        terms = np.concatenate([sampling.log_terms(nodes.points) for nodes in (numerator, denominator)], axis=1)
        weights, count = np.zeros((terms.shape[1], 4)), numerator.weights.shape[1]
        weights[:count, :2], weights[count:, 2:] = numerator.weights.T, denominator.weights.T
        return _Rule(np.clip(terms, -1e150, 1e150), weights, np.array([[numerator.missing], [denominator.missing]]))
