"""The columns of a term, and the prior sd of their coefficients.

A column is a product over the term's variables: of a factor's orthonormal sum-to-zero contrasts, and of a covariate
less its mean, over its root mean square. The term with no variables has a column of ones.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.gaussian.design import contrasts, standardised
from service.engines.linear import Scales
from service.engines.sampled.families import group_rows
from service.numerics.arrays import Floats, Indices


class RandomColumns(NamedTuple):
    """Each level of the group has a coefficient for each column. All of a term's coefficients share one sd."""

    levels: Indices
    """Each row's level of the group, from 0. Each occurs."""
    values: Floats
    """Shape (rows, columns)."""


def _shape(frame: Frame, term: Term) -> list[int]:
    factors = frame.factors_for(term)
    return [len(factors[name].levels) for name in term.variables if name in factors]


def width(frame: Frame, term: Term) -> int:
    """The number of columns. It is 0 if merging has left a factor with one level."""
    return math.prod(levels - 1 for levels in _shape(frame, term))


def basis(frame: Frame, term: Term) -> Floats:
    """Shape (cells, columns). The last factor's level varies fastest among the cells."""
    one: Floats = np.ones((1, 1))
    return reduce(np.kron, map(contrasts, _shape(frame, term)), one)


def _standardised(frame: Frame, name: str) -> tuple[Floats, Floats]:
    return standardised(frame.covariates[name], np.ones(frame.rows) if frame.counts is None else frame.counts)


def unit(frame: Frame, term: Term) -> float:
    """The product of its covariates' root mean squares. A coefficient over this is in the data's units."""
    return math.prod(float(_standardised(frame, name)[1]) for name in term.variables if name in frame.covariates)


def term_columns(frame: Frame, term: Term) -> Floats:
    """Shape (rows, columns)."""
    factors, cells, values = frame.factors_for(term), np.zeros(frame.rows, dtype=np.intp), np.ones(frame.rows)
    for name in term.variables:
        if name in factors:
            cells = cells * len(factors[name].levels) + factors[name].codes
        else:
            values = values * _standardised(frame, name)[0]
    return values[:, None] * basis(frame, term)[cells]


def random_columns(frame: Frame, term: Term) -> RandomColumns:
    factors = frame.factors_for(term)
    return RandomColumns(group_rows(*(factors[name].codes for name in term.group))[1], term_columns(frame, term))


def prior_sd(frame: Frame, term: Term, scales: Scales) -> Floats:
    """Of each coefficient of a fixed term. Two levels differ with sd `scales.fixed`, as does a tested intercept."""
    if any(name in frame.covariates for name in term.variables):
        return scales.covariate
    return scales.fixed / math.sqrt(2) if term.variables else scales.fixed
