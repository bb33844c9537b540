"""The integral of a density of up to some 25 parameters, by adaptive importance sampling from a multivariate t."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special, stats

from tests.reference.quadrature import ConvergenceError

DEGREES_OF_FREEDOM, STANDARD_ERRORS = 10, 3
BATCH, PILOTS, FEWEST_BATCHES, MOST_BATCHES = 2**13, 10, 16, 1024


def sampled_log_integral(
    log_density: Callable[[np.ndarray], np.ndarray], size: int, tolerance: float
) -> tuple[float, float]:
    """The log, and its error, which may reach thrice the tolerance."""
    generator, mean, covariance = np.random.default_rng(0), np.zeros(size), np.eye(size)

    def batch() -> tuple[np.ndarray, np.ndarray]:
        proposal = stats.multivariate_t(mean, covariance, DEGREES_OF_FREEDOM)
        points = proposal.rvs(BATCH, generator)
        with np.errstate(all="ignore"):
            logs = log_density(points) - proposal.logpdf(points)
        return points, np.where(np.isnan(logs), -np.inf, logs)

    for _ in range(PILOTS):
        points, logs = batch()
        # Tempering keeps a fit from resting on a few points.
        while (weights := special.softmax(logs)) @ weights > 20 / BATCH:
            logs = 0.8 * logs
        mean, covariance = weights @ points, np.cov(points.T, aweights=weights)
    estimates = []
    while len(estimates) < MOST_BATCHES:
        estimates += [special.logsumexp(batch()[1]) - math.log(BATCH) for _ in range(FEWEST_BATCHES)]
        value = special.logsumexp(estimates) - math.log(len(estimates))
        if (error := STANDARD_ERRORS * stats.sem(np.exp(np.array(estimates) - value))) < tolerance:
            break
    if not error < 3 * tolerance:
        raise ConvergenceError("the importance weights are too uneven")
    return float(value), float(error)
