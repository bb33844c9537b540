"""Sizes at which no test at all could reach a target, so that a search can start above them.

Under the hypothesis that loses, evidence of k against it has a chance of at most 1 / k. Under the truth, that event
can be far likelier only if the two predict unlike data: arcsin √chance differs by at most the arccosine of their
Bhattacharyya coefficient.
"""

import math
from collections.abc import Callable

import numpy as np

from service.analyses.design.power import TrueDistribution
from service.engines.univariate.sampling.base import Sampling

_SLICES = 100
_SHARES = np.linspace(0.005, 0.995, _SLICES).tolist()
_SLACK = 1e-4
"""How far a quantile may pass its share."""


def largest_too_small(
    sampling: Callable[[int], Sampling],
    sizes: tuple[int, int],
    truth: TrueDistribution,
    loser: TrueDistribution,
    threshold: float,
    target: float,
) -> int:
    """To within a tenth, or the least size if there is none. Larger studies only make the two less alike."""
    least, most = sizes
    angle = math.asin(math.sqrt(target)) - math.asin(threshold**-0.5)
    if angle <= 0:
        return least
    true, losing = (each.distribution.quantiles(_SHARES, within=_SLACK) for each in (truth, loser))

    def is_too_small(size: int) -> bool:
        # The coefficient of two mixtures is at least its mean over any pairing of their values, as by quantiles.
        # In a slice, the least alike are one's least value and the other's greatest.
        overlap = sampling(size).overlap
        worst = np.minimum(overlap(true[:-1], losing[1:]), overlap(true[1:], losing[:-1]))
        return bool(worst.sum() * (1 / _SLICES - _SLACK) > math.cos(angle))

    if is_too_small(most):
        return least  # the search will fail, and can then say how near it came
    while most > 1.1 * least + 1:
        middle = max(math.isqrt(least * most), least + 1)
        least, most = (middle, most) if is_too_small(middle) else (least, middle)
    return least
