"""The trapezoid rule for a smooth integrand that vanishes at both ends, with a convergence check.

By Poisson summation, the error is the integrand's Fourier transform at one cycle per step. The nodes give the transform
at just under half that frequency. It decays at least exponentially, so the error is below its square.
"""

from functools import cache

import numpy as np

from service.numerics.arrays import Flags, Floats

_TEST_FREQUENCY = 0.45
"""In cycles per step. At the Nyquist frequency of ½ the sine term vanishes, and the cosine could be small by chance."""
_LARGEST_AMPLITUDE = 1e-6


@cache
def _weights(size: int) -> Floats:
    angles = 2 * np.pi * _TEST_FREQUENCY * np.arange(size)
    return np.array([np.ones(size), np.cos(angles), np.sin(angles)])


def even_nodes(lower: Floats, upper: Floats, size: int) -> tuple[Floats, Floats]:
    """Equally spaced nodes of shape (rows, size), and each row's step."""
    step = (upper - lower) / (size - 1)
    return lower[:, None] + step[:, None] * np.arange(size), step


def log_trapezoid(log_heights: Floats, step: Floats) -> tuple[Floats, Flags]:
    """The log integrals over the last axis, and whether each converged.

    `log_heights` has the rows of a batch along its first axis, and is overwritten.
    """
    top = log_heights.max(axis=-1)
    log_heights -= top[..., None]
    heights, weights = np.exp(log_heights, out=log_heights), _weights(log_heights.shape[-1])
    # Unlike BLAS, einsum rounds a row identically in any batch. So does matmul, where each row has its own matrix.
    sums = heights @ weights.T if heights.ndim > 2 else np.einsum("...j,kj->...k", heights, weights)
    total, *transform = np.moveaxis(sums, -1, 0)
    return top + np.log(total * step), np.hypot(*transform) < _LARGEST_AMPLITUDE * total
