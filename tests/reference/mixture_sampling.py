"""The mean of a likelihood over a standard normal prior, by importance sampling from an adapted mixture of t's.

Unlike the single t of `importance`, a mixture follows curved ridges and several modes.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import special, stats

from tests.reference.quadrature import ConvergenceError

COMPONENTS, POINTS_EACH, DEGREES_OF_FREEDOM = 8, 512, 6
FEWEST_BATCHES, MOST_PILOTS, UNTEMPERED_PILOTS, LEAST_EFFECTIVE_SHARE = 8, 60, 2, 0.1


@cache
def _standard_t(size: int, batch: int) -> np.ndarray:
    """Shape (components, points, size). Each batch is an independent scramble, so their spread is the error."""
    uniform = stats.qmc.Sobol(size + 1, seed=batch).random(COMPONENTS * POINTS_EACH) + 2.0**-31
    radii = np.sqrt(DEGREES_OF_FREEDOM / stats.chi2.ppf(uniform[:, -1:], DEGREES_OF_FREEDOM))
    return (special.ndtri(uniform[:, :-1]) * radii).reshape(COMPONENTS, POINTS_EACH, size)


class SampledMean:
    """`refine` doubles the points. The first component stays on the prior, which bounds every weight."""

    def __init__(self, log_likelihood: Callable[[np.ndarray], np.ndarray], size: int) -> None:
        self._log_likelihood, self._size = log_likelihood, size
        self._means, self._roots = np.zeros((COMPONENTS, size)), np.tile(np.eye(size), (COMPONENTS, 1, 1))
        self._means[1:] = np.random.default_rng(0).normal(size=(COMPONENTS - 1, size))
        self._adapt()
        self.estimates: list[float] = []
        self.refine()

    def refine(self) -> None:
        for batch in range(len(self.estimates), max(FEWEST_BATCHES, 2 * len(self.estimates))):
            logs = self._batch(MOST_PILOTS + batch)[1]
            self.estimates.append(special.logsumexp(logs) - math.log(len(logs)))
        self.log = float(special.logsumexp(self.estimates) - math.log(len(self.estimates)))
        self.error = float(np.exp(np.array(self.estimates) - self.log).std(ddof=1) / math.sqrt(len(self.estimates)))

    def _batch(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The points, their log weights, and each component's share of the proposal at each point."""
        size, power = self._size, (DEGREES_OF_FREEDOM + self._size) / 2
        points = (self._means[:, None] + _standard_t(size, number) @ self._roots.transpose(0, 2, 1)).reshape(-1, size)
        whitened = (points - self._means[:, None]) @ np.linalg.inv(self._roots).transpose(0, 2, 1)
        densities = (1 + np.einsum("kni,kni->kn", whitened, whitened) / DEGREES_OF_FREEDOM) ** -power
        densities /= np.linalg.det(self._roots)[:, None]
        # The t's normalising constant, over the standard normal's.
        constant = math.lgamma(power) - math.lgamma(DEGREES_OF_FREEDOM / 2) - size / 2 * math.log(power - size / 2)
        with np.errstate(all="ignore"):
            logs = self._log_likelihood(points) - (points**2).sum(axis=1) / 2 - np.log(densities.mean(axis=0))
        return points, np.where(np.isfinite(logs), logs - constant, -np.inf), densities / densities.sum(axis=0)

    def _adapt(self) -> None:
        untempered = 0
        for pilot in range(MOST_PILOTS):
            points, logs, shares = self._batch(pilot)
            untempered += 1
            # Tempering keeps a fit from resting on a few points.
            while (weights := special.softmax(logs)) @ weights * len(logs) > 1 / LEAST_EFFECTIVE_SHARE:
                logs, untempered = 0.6 * logs, 0
            overall = np.atleast_2d(np.cov(points.T, aweights=weights))
            for component in range(1, COMPONENTS):
                own = weights * shares[component]
                self._means[component] = own @ points / own.sum()
                centred = points - self._means[component]
                self._roots[component] = np.linalg.cholesky((centred.T * own) @ centred / own.sum() + overall / 200)
            if untempered > UNTEMPERED_PILOTS:
                return
        raise ConvergenceError("the proposal did not settle")
