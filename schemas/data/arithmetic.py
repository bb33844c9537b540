"""Floating-point helpers that avoid cancellation in the statistics derived from data."""

import math
from fractions import Fraction
from itertools import chain

import numpy as np

from schemas.wire.fields import Numbers


def split_sum(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
    """The rounded sum and its exact rounding error (Knuth's two-sum)."""
    total = first + second
    second_part = total - first
    return total, (first - (total - second_part)) + (second - second_part)


def centred(values: Numbers, less: Numbers | None = None) -> tuple[list[float], Numbers]:
    """The mean of `values − less`, as a high and a low part, and the deviations from that mean."""
    high = np.ascontiguousarray(values, dtype=float)
    if less is None:
        shifted, terms = high - high[0], high
    else:
        high, low = split_sum(high, -np.asarray(less, dtype=float))
        shifted, terms = (high - high[0]) + (low - low[0]), np.concatenate([high, low[low != 0]])
    total = math.fsum(terms.data)  # a buffer is much quicker to iterate than an array
    mean = (Fraction(total) + Fraction(math.fsum(chain(terms.data, [-total])))) / len(high)
    rough = total / len(high)
    return [rough, float(mean - Fraction(rough))], shifted - shifted.mean()


def rounding_unit(*values: Numbers) -> Numbers:
    """The finest decimal place that the values use: 0.01 for 1.5 and 0.25."""
    place = np.zeros(np.broadcast(*values).shape)
    for decimals in range(15, -1, -1):
        shown = np.all([np.round(value, decimals) == value for value in np.broadcast_arrays(*values)], axis=0)
        place = np.where(shown, 10.0**-decimals, place)
    return place
