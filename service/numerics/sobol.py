"""Sobol points with fixed digital shifts. The variance between replicates estimates the error of their mean."""

from functools import lru_cache

import numpy as np

from service.numerics.arrays import Floats, Indices

REPLICATES = 16
_BITS = 30


@lru_cache(maxsize=64)
def _integers(count: int, dimensions: int) -> tuple[Indices, Indices]:
    """The points, and a fixed digital shift for each replicate."""
    from scipy.stats import qmc  # slow to import

    points = qmc.Sobol(dimensions, scramble=False, bits=_BITS).random(count) * 2**_BITS
    shifts = np.random.PCG64(2012).random_raw((REPLICATES, 1, dimensions)) >> np.uint64(64 - _BITS)
    return points.astype(np.uint32), shifts.astype(np.uint32)


def replicated_uniforms(start: int, stop: int, dimensions: int) -> Floats:
    """Points `start` to `stop` of each replicate in turn, shape (replicates × points, dimensions), within (0, 1)."""
    points, shifts = _integers(1 << (stop - 1).bit_length(), dimensions)
    return (((points[start:stop] ^ shifts) + 0.5) / 2**_BITS).reshape(-1, dimensions)
