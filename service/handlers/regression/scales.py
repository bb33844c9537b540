"""The prior scales of linear models, and the evidence as a function of one of them."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from schemas.wire.fields import range_faults, standard_scale
from service.handlers.model import Sensitivity
from service.numerics.arrays import Floats
from service.numerics.interpolation import on_knots
from service.numerics.log_value import LogValue

ANOVA_SCALES = (0.5, math.sqrt(2) / 2, 1.0)
REGRESSION_SCALES = (math.sqrt(2) / 4, 0.5, math.sqrt(2) / 2)

# The knots' spacing in log scale, the knots in each local polynomial, and the relative tolerance. The first two are
# empirical and affect only speed: a value whose interpolation error exceeds the tolerance is computed directly.
_EXACT_KNOTS, _SAMPLED_KNOTS = (0.15, 14, 1e-7), (0.25, 6, 1e-3)


def scale_sensitivity(field: str, value: float, log_marginals: Callable[[Floats], LogValue]) -> Sensitivity:
    return Sensitivity(field, value, log_marginals, partial(range_faults, standard_scale()))


class ScaleCurve:
    """Log marginal likelihoods, interpolated in log scale. That takes fewer integrals and smooths sampling noise."""

    def __init__(self, compute: Callable[[Floats], LogValue], own: float, hypotheses: int) -> None:
        """`compute` takes increasing scales. The request's `own` scale is a knot, so it agrees with `evidence`."""
        self._compute, self._own, self._hypotheses, self._cache = compute, own, hypotheses, dict[float, Floats]()

    def _computed(self, scales: Floats) -> LogValue:
        if new := sorted(set(scales.tolist()) - self._cache.keys()):
            found = np.broadcast_to(self._compute(np.array(new)), (2, self._hypotheses, len(new)))
            self._cache.update(zip(new, found.transpose(2, 0, 1), strict=True))
        return LogValue(*np.stack([self._cache[scale] for scale in scales.tolist()], axis=2))

    @cached_property
    def _knots(self) -> tuple[float, int, float]:
        is_exact = self._computed(np.array([self._own])).error.max() < _EXACT_KNOTS[-1]
        return _EXACT_KNOTS if is_exact else _SAMPLED_KNOTS

    def __call__(self, scales: Floats) -> LogValue:
        own, (step, count, tolerance) = self._own, self._knots
        found, gap = on_knots(lambda at: self._computed(own * np.exp(step * at)), np.log(scales / own) / step, count)
        value, error = found.value, found.error + gap
        if (are_poor := ~np.all(gap <= tolerance * np.maximum(1, abs(value)), axis=0)).any():
            value[:, are_poor], error[:, are_poor] = self._computed(scales[are_poor])
        return LogValue(value, error)
