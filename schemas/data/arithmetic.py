"""Floating-point helpers that avoid cancellation in the statistics derived from data."""

import math
from collections.abc import Sequence

import numpy as np

from schemas.wire.fields import Numbers


def split_sum(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
    """The rounded sum and its exact rounding error (Knuth's two-sum)."""
    total = first + second
    second_part = total - first
    return total, (first - (total - second_part)) + (second - second_part)


def centred(values: Sequence[float], less: Sequence[float] | None = None) -> tuple[list[float], Numbers]:
    """The mean of `values − less`, as a high and a low part, and the deviations from that mean."""
    high, low = split_sum(np.array(values), 0.0 if less is None else -np.array(less))
    shifted = (high - high[0]) + (low - low[0])
    rough = math.fsum([*high, *low]) / len(high)
    rest = math.fsum([*high, *low, *[-rough] * len(high)]) / len(high)
    return [rough, rest], shifted - math.fsum(shifted) / len(high)


def rounding_unit(*values: Numbers) -> Numbers:
    """The finest decimal place that the values use: 0.01 for 1.5 and 0.25."""
    place = np.zeros(np.broadcast(*values).shape)
    for decimals in range(15, -1, -1):
        shown = np.all([np.round(value, decimals) == value for value in np.broadcast_arrays(*values)], axis=0)
        place = np.where(shown, 10.0**-decimals, place)
    return place
