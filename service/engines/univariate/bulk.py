"""Integrals over the bulk of a likelihood whose far tails are costly to work out."""

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import integrate_joint
from service.numerics.log_value import LogValue, log_sum_of
from service.numerics.points import Points
from service.numerics.quadrature import Quadrature
from service.priors.distribution import Density

_FALLS = (45.0, 120.0)
"""How far down the likelihood is followed, at each attempt."""
_DEPTH = 29
"""What is left out is at most e to minus this of the integral."""


def integrate_bulk(likelihood: Likelihood, prior: Density, moment: int = 0) -> tuple[LogValue, list[Quadrature]] | None:
    """The likelihood times the prior's uncut density: the sum over its intervals, and each. None if no bulk is known.

    The rest is at most the likelihood at the bulk's end. The sum is NaN where that could count, up to this moment.
    """
    result = None
    for fall in _FALLS:
        ends = np.array(likelihood.bulk(fall, moment))
        if np.isinf(ends).any():
            break
        found = [
            integrate_joint(likelihood, prior, np.maximum(lower, ends[0]), np.minimum(upper, ends[1]))
            for lower, upper in prior.intervals
        ]
        (peak, width), (value, error) = likelihood.landmarks()[0], log_sum_of([each.total for each in found])
        left, right = likelihood.log_likelihood(Points.at(ends)) + moment * np.log(np.hypot(1, (ends - peak) / width))
        is_enough = (prior.intervals[0][0] >= ends[0]) | (left < value - _DEPTH)
        is_enough &= (prior.intervals[-1][1] <= ends[1]) | (right < value - _DEPTH)
        result = LogValue(np.where(is_enough, value, np.nan), error), found
        if is_enough.all():
            break
    return result
