"""A lower bound on the sample size, from which a search can start.

A Bayes factor of k against a hypothesis has probability at most 1 / k under it (Markov's inequality). For any event,
arcsin √probability differs between two distributions by at most the arccosine of their Bhattacharyya coefficient. So
the target is out of reach while the truth and that hypothesis predict similar data.
"""

import math
from collections.abc import Callable

import numpy as np

from service.analyses.design.plan import TrueDistribution
from service.engines.univariate.sampling.base import Sampling

_SLICES = 100
_LEVELS = np.linspace(0.005, 0.995, _SLICES).tolist()
_SLACK = 1e-4
"""The error that is allowed in the probability level of a quantile."""


def sample_size_lower_bound(
    sampling: Callable[[int], Sampling],
    sizes: tuple[int, int],
    truth: TrueDistribution,
    disfavored: TrueDistribution,
    threshold: float,
    target: float,
) -> int:
    """To within 10%, by bisection: the coefficient falls as the size grows. Without a bound, the least size."""
    least, most = sizes
    angle = math.asin(math.sqrt(target)) - math.asin(threshold**-0.5)
    if angle <= 0:
        return least
    true, disfavored_values = (each.distribution.quantiles(_LEVELS, within=_SLACK) for each in (truth, disfavored))

    def is_too_small(size: int) -> bool:
        # The coefficient of two mixtures is at least its mean over any coupling of them. Here quantiles are coupled.
        # Between two quantiles, the worst case pairs one distribution's least value with the other's greatest.
        bhattacharyya = sampling(size).bhattacharyya
        worst = np.minimum(
            bhattacharyya(true[:-1], disfavored_values[1:]), bhattacharyya(true[1:], disfavored_values[:-1])
        )
        return bool(worst.sum() * (1 / _SLICES - _SLACK) > math.cos(angle))

    if is_too_small(most):
        return least  # the search will fail, and can then say how near it came
    while most > 1.1 * least + 1:
        middle = max(math.isqrt(least * most), least + 1)
        least, most = (middle, most) if is_too_small(middle) else (least, middle)
    return least
