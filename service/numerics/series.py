"""Vectorised sums of series with positive terms."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from service.numerics.arrays import Floats, Indices, sum_lines
from service.numerics.budget import spend

_STAGES = (0, 16, 48, 112, 256)
"""Convergence is checked after each of these numbers of terms."""
_ROWS_FOR_A_LOOP = 100
_TERMS_AT_ONCE = 2**15
RELATIVE_ERROR = 2e-13
"""The rounding error of a product of 256 ratios, at about 4ε each."""


def sum_series(ratios: Callable[[Floats, Indices], Floats], limit: Floats) -> Floats:
    """1 + r₀ + r₀r₁ + …, where `ratios(k, rows)` has shape (terms, rows). NaN where it does not converge in time.

    The remainder is bounded by a geometric series, so no later ratio may exceed both the last one and the row's
    `limit`.
    """
    totals, last_terms, rows = np.ones(len(limit)), np.ones(len(limit)), np.arange(len(limit))
    unconverged = np.ones(len(limit), dtype=bool)
    for first, stop in pairwise(_STAGES):
        spend((stop - first) * len(rows))
        k, step = np.arange(float(first), stop), _TERMS_AT_ONCE // (stop - first)
        for block in (rows[start : start + step] for start in range(0, len(rows), step)):
            terms = ratios(k[:, None], block)
            bound = np.maximum(terms[-1], limit[block])
            terms[0] *= last_terms[block]
            if len(block) > _ROWS_FOR_A_LOOP:  # the same products, several times as fast
                for before, line in pairwise(terms):
                    line *= before
            else:
                terms = np.multiply.accumulate(terms)
            totals[block] = total = totals[block] + sum_lines(terms)
            last_terms[block], unconverged[block] = terms[-1], ~(terms[-1] * bound < 1e-15 * (1 - bound) * total)
        (rows,) = unconverged.nonzero()
        if not len(rows):
            break
    totals[rows] = np.nan
    return totals
