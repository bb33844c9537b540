"""The trapezoid rule for a smooth bump with negligible ends, which says whether it resolved the bump.

The rule's error is the bump's Fourier transform at one cycle a step. The nodes show that transform at under half the
frequency, and it falls at least exponentially, so the error is below the square of what they show.
"""

from functools import cache

import numpy as np

from service.numerics.arrays import Flags, Floats

_CYCLES_A_STEP = 0.45
"""At a half, the sine vanishes at every node, and the cosine alone could be small by chance."""
_LARGEST_WAVE = 1e-6


@cache
def _weights(size: int) -> Floats:
    angles = 2 * np.pi * _CYCLES_A_STEP * np.arange(size)
    return np.array([np.ones(size), np.cos(angles), np.sin(angles)])


def even_nodes(lower: Floats, upper: Floats, size: int) -> tuple[Floats, Floats]:
    """A line of them for each row, and its step."""
    step = (upper - lower) / (size - 1)
    return lower[:, None] + step[:, None] * np.arange(size), step


def log_trapezoid(log_heights: Floats, step: Floats) -> tuple[Floats, Flags]:
    """Along the last axis, with whether each is resolved. `log_heights` is overwritten."""
    top = log_heights.max(axis=-1)
    log_heights -= top[..., None]
    # Unlike a matrix product, this gives a line the same bits in any batch.
    total, *wave = np.einsum("...j,kj->k...", np.exp(log_heights, out=log_heights), _weights(log_heights.shape[-1]))
    return top + np.log(total * step), np.hypot(*wave) < _LARGEST_WAVE * total
