"""F tests for random terms that a model lacks.

Every term is fitted as fixed, by least squares. For normal errors the test of a zero variance is then exact, even in
unbalanced data. It needs no iteration, and one factorisation serves all the outcomes of a batch.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from service.engines.frame import Frame, Term
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import spend

_ROUNDING = 1e-9
# These bound a fit's time and memory. They are a little above what the Gaussian engine takes.
_MAX_COLUMNS = 3000
_MAX_ENTRIES = 3e7
_MAX_BLOCK_OPERATIONS = 1e9
"""Of levels × width³. It binds only where each level has dozens of columns."""


class Squares(NamedTuple):
    """A sum of squares for each outcome, as a share of its total, and their degrees of freedom."""

    sums: Floats
    df: int

    def less(self, other: "Squares") -> "Squares":
        return Squares(np.maximum(self.sums - other.sums, 0), self.df - other.df)

    @property
    def is_zero(self) -> Any:
        return self.sums < _ROUNDING


def p_value(effect: Squares, error: Squares, least_ratio: float = 0) -> Floats:
    """Of the F test. It is 1 where there is no test, or where F is below `least_ratio`."""
    if min(effect.df, error.df) < 1:
        return np.ones_like(effect.sums)
    ratio = effect.sums / effect.df / (np.maximum(error.sums, _ROUNDING) / error.df)
    return np.where((ratio >= least_ratio) & ~effect.is_zero, fdtrc(effect.df, error.df, ratio), 1.0)


def codes_of(values: Floats | Indices) -> Indices:
    """Codes from 0, in the order of the values."""
    if values.dtype.kind == "i" and 0 <= values.min() <= values.max() < 4 * len(values):  # no need to sort
        codes = values.astype(np.intp, copy=False)
        return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return np.unique(values, return_inverse=True)[1]


def cells_of(frame: Frame, factors: Iterable[str]) -> Indices:
    """A code for each combination of levels that occurs."""
    chosen = [frame.factors[name] for name in factors]
    codes = chosen[0].codes if chosen else np.zeros(frame.rows, dtype=np.intp)
    for factor in chosen[1:]:
        codes = codes_of(codes * len(factor.levels) + factor.codes)
    return codes


def values_of(frame: Frame, name: str) -> Floats | Indices:
    return frame.factors[name].codes if name in frame.factors else frame.covariates[name]


def is_constant_within(values: Floats | Indices, groups: Indices) -> bool:
    one_of_each = np.empty(groups.max() + 1, dtype=values.dtype)
    one_of_each[groups] = values
    return bool((one_of_each[groups] == values).all())


def residual_squares(frame: Frame, terms: Sequence[Term], outcomes: Floats, weights: Floats | None = None) -> Squares:
    """After an intercept and the terms. `outcomes` has shape (rows, outcomes). Too large a model has no df.

    The columns of the group with the most levels are block diagonal, so they are eliminated one level at a time.
    """
    groups = {term.group: cells_of(frame, term.group) for term in (Term(()), *terms)}
    largest = max(groups, key=lambda group: groups[group].max())
    levels = int(groups[largest].max()) + 1
    inner = [Term(term.variables) for term in terms if largest and term.group == largest]
    local = design_of(frame, inner or [Term(())])
    others = design_of(frame, [Term(()), *(term for term in terms if not largest or term.group != largest)])
    centred = outcomes - np.average(outcomes, axis=0, weights=weights)
    if weights is not None:
        roots = np.sqrt(weights / weights.mean())
        centred *= roots[:, None]
        for design in (local, others):
            design.data *= np.repeat(roots, np.diff(design.indptr))
    width, columns = local.shape[1], others.shape[1]
    entries, operations = levels * width * max(width, columns), levels * width**3
    if columns > _MAX_COLUMNS or entries > _MAX_ENTRIES or operations > _MAX_BLOCK_OPERATIONS:
        return Squares(np.zeros(outcomes.shape[1]), 0)
    spend(entries + (operations + columns**3) / 25)
    shifted = local.indices + np.repeat(groups[largest] * width, np.diff(local.indptr))
    blocks = sparse.csr_array((local.data, shifted, local.indptr), shape=(frame.rows, levels * width)).T.tocsr()

    centred /= np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
    gram = (blocks @ local).toarray().reshape(levels, width, width)
    whiten, rank = _inverse_root(gram, np.trace(gram, axis1=1, axis2=2)[:, None])
    overlap, explained = (
        (whiten @ product.reshape(levels, width, -1)).reshape(levels * width, -1)
        for product in ((blocks @ others).toarray(), blocks @ centred)
    )
    gram = (others.T @ others).toarray()
    whiten, further_rank = _inverse_root(gram - overlap.T @ overlap, gram.max())
    further = whiten @ (others.T @ centred - overlap.T @ explained)
    sums = (centred**2).sum(axis=0) - (explained**2).sum(axis=0) - (further**2).sum(axis=0)
    return Squares(np.maximum(sums, 0), frame.rows - rank - further_rank)


def design_of(frame: Frame, terms: Sequence[Term]) -> Any:
    """A sparse matrix with a column for each cell of each term, which holds the product of the term's covariates."""
    places, entries, width = [], [], 0
    for term in terms:
        cells = cells_of(frame, (name for name in term.variables + term.group if name in frame.factors))
        product = np.ones(frame.rows)
        for values in (frame.covariates[name] for name in term.variables if name in frame.covariates):
            product *= (values - values.mean()) / (values.std() or 1)
        places.append(cells + width)
        entries.append(product)
        width += int(cells.max()) + 1
    starts = np.arange(frame.rows + 1) * len(terms)
    stored = np.column_stack(entries).ravel(), np.column_stack(places).ravel(), starts
    return sparse.csr_array(stored, shape=(frame.rows, width))


def _inverse_root(gram: Floats, size: Floats) -> tuple[Floats, int]:
    """W such that W'W is the pseudoinverse, for one matrix or a stack, and the total rank. `size` scales rounding."""
    values, vectors = np.linalg.eigh(gram)
    is_kept = values > _ROUNDING * size
    scales = is_kept / np.sqrt(np.where(is_kept, values, 1))
    return np.swapaxes(vectors, -1, -2) * scales[..., None], int(is_kept.sum())
