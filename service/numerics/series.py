"""Series of positive terms, for many rows at once."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from service.numerics.arrays import Floats, Indices, sum_lines
from service.numerics.budget import spend

_STAGES = (0, 16, 48, 112, 256)
"""The numbers of terms after which a row may be done."""
_ROWS_FOR_A_LOOP = 100
_TERMS_AT_ONCE = 2**15
RELATIVE_ERROR = 2e-13
"""Rounding in the longest products."""


def sum_series(ratios: Callable[[Floats, Indices], Floats], limit: Floats) -> Floats:
    """1 + r₀ + r₀r₁ + …, given the ratios at a column of k's for a line of rows. NaN where that takes too many terms.

    Past the last term no ratio may exceed both the last one and `limit`, which has a value for each row.
    """
    totals, lasts, rows = np.ones(len(limit)), np.ones(len(limit)), np.arange(len(limit))
    is_open = np.ones(len(limit), dtype=bool)
    for first, stop in pairwise(_STAGES):
        spend((stop - first) * len(rows))
        k, step = np.arange(float(first), stop), _TERMS_AT_ONCE // (stop - first)
        for block in (rows[start : start + step] for start in range(0, len(rows), step)):
            terms = ratios(k[:, None], block)
            bound = np.maximum(terms[-1], limit[block])
            terms[0] *= lasts[block]
            if len(block) > _ROWS_FOR_A_LOOP:  # the same products, several times as fast
                for before, line in pairwise(terms):
                    line *= before
            else:
                terms = np.multiply.accumulate(terms)
            totals[block] = total = totals[block] + sum_lines(terms)
            lasts[block], is_open[block] = terms[-1], ~(terms[-1] * bound < 1e-15 * (1 - bound) * total)
        (rows,) = is_open.nonzero()
        if not len(rows):
            break
    totals[rows] = np.nan
    return totals
