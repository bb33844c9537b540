"""Local Lagrange interpolation on the integers."""

from collections.abc import Callable

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices
from service.numerics.log_value import LogValue

_SAFETY = 2
"""The truncation error is estimated as this multiple of the last Newton term."""


def on_knots(at_knots: Callable[[Indices], LogValue], places: Floats, count: int) -> tuple[LogValue, Floats]:
    """Interpolate through the `count` integers nearest each place, where `count` is even.

    `at_knots` returns shape (functions, knots), and the results have shape (functions, places). They are the values,
    with the error propagated from the knots, and an estimate of the truncation error.
    """
    order, below = np.arange(count), np.floor(places).astype(int)
    offsets, is_own = order + 1 - count // 2, np.eye(count, dtype=bool)
    knots, positions = np.unique(np.add.outer(below, offsets).ravel(), return_inverse=True)
    known = np.array(at_knots(knots))
    values, errors = known[:, :, positions.reshape(len(places), count)]
    distances = np.subtract.outer(places - below, offsets)
    weights = np.where(is_own, 1, distances[:, None] / (np.subtract.outer(order, order) + is_own)).prod(axis=2)
    last = values @ ((-1) ** order * special.comb(count - 1, order)) * (distances[:, 1:] / order[1:]).prod(axis=1)
    return LogValue((values * weights).sum(axis=2), (errors * abs(weights)).sum(axis=2)), _SAFETY * abs(last)
