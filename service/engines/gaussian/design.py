"""The design matrix of a formula, and its cross-products.

A fixed term is stored as "raw" columns (the indicators of its cells, times any covariates) with a contrast matrix.
Raw columns are sparse. Once their cross-products are formed, the work does not depend on the number of rows.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from service.engines.frame import Frame, Term
from service.engines.linear import DesignError
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

MOST_CELLS = 2000
_ONE: Floats = np.ones((1, 1))
_DIFFERENCE = math.sqrt(2) * _ONE
"""The tested intercept's basis. Two levels of a factor differ by √2 times their coefficient."""
_MOST_ENTRIES = 25_000_000
_MOST_PRODUCTS = 8_000_000
"""Of nonzero cross-products. Forming them and their diagonal blocks takes up to about 100 bytes for each."""
_MOST_COLUMNS_TO_RANK = 60
_MOST_DENSE_ENTRIES = 2**15
"""A smaller matrix is stored dense, since the overhead of a sparse operation exceeds the work that it saves."""


class DesignTooLargeError(DesignError):
    code = "too_large"

    def __str__(self) -> str:
        return (
            f"The design is too large: beside its largest group it may have {MOST_CELLS:,} columns, and fewer with "
            "very many rows, levels or random slopes. Drop random slopes or interactions, or make a factor of many "
            "levels a group."
        )


class TermColumns(NamedTuple):
    raw: Indices
    """The indices of the term's raw columns. For a random term, shape (levels of its group, contrasts)."""
    basis: Floats | None
    """A fixed term's contrast matrix, of shape (cells, coefficients)."""
    has_covariate: bool

    @property
    def size(self) -> int:
        return int(self.raw.size if self.basis is None else self.basis.shape[1])


def contrasts(levels: int) -> Floats:
    """Orthonormal Helmert contrasts."""
    order, level = np.arange(1, levels), np.arange(levels)[:, None]
    return ((level < order) - order * (level == order)) / np.sqrt(order * (order + 1))


def _kronecker(left: Floats, right: Floats) -> Floats:
    return (left[:, None, :, None] * right[:, None]).reshape(len(left) * len(right), left.shape[1] * right.shape[1])


def dense(matrix: Any) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


class DesignMatrix:
    """Column 0 is the flat intercept. A fixed term has no columns if merging has left a factor of it with one level.

    A tested intercept is a term like any other. The flat one is then made orthogonal to the data and to every column,
    as if it had an observation of its own. It cancels from each Bayes factor, and takes no degree of freedom.
    """

    def __init__(self, frame: Frame, terms: Sequence[Term]) -> None:
        self.frame, self.columns = frame, dict[Term, TermColumns]()
        self.counts = np.ones(frame.rows) if frame.counts is None else frame.counts
        self.observations, self.is_centred = float(self.counts.sum()), Term(()) not in terms
        self.df = self.observations - self.is_centred
        self.spreads, self._standardised = dict[str, Floats](), dict[str, Floats]()
        for name, covariate in frame.covariates.items():
            self._standardised[name], self.spreads[name] = standardised(covariate, self.counts)
        if frame.rows * sum(self._entries_in_a_row(term) for term in terms) > _MOST_ENTRIES:
            raise DesignTooLargeError
        indices, width = [np.zeros((frame.rows, 1), dtype=np.intp)], 1
        values = [np.full((frame.rows, 1), float(self.is_centred))]
        for term in terms:
            if found := self._lay_out(term, width):
                self.columns[term] = found[0]
                indices.append(found[1])
                values.append(found[2])
                width += found[0].raw.size
        if self._count_products() > _MOST_PRODUCTS:
            raise DesignTooLargeError
        entries, positions = np.hstack(values), np.hstack(indices)
        spend(5 * CALL + entries.size * (10 + entries.shape[1]))
        self.matrix = _matrix_of(entries, positions, width)
        self.weighted_transpose = _matrix_of(entries * self.counts[:, None], positions, width).T
        products = self.weighted_transpose @ self.matrix
        if not self.is_centred:
            products = products + sparse.csr_array(([self.observations], ([0], [0])), products.shape)
        self.products = dense(products) if width**2 <= _MOST_DENSE_ENTRIES else sparse.csr_array(products)

    def shape(self, term: Term) -> list[int]:
        """The number of levels of each of its factors."""
        factors = self.frame.factors_for(term)
        return [len(factors[name].levels) for name in term.variables if name in factors]

    def spread(self, term: Term) -> float:
        """The product of its covariates' sds. An effect of the standardised columns over this is in their units."""
        return math.prod(float(self.spreads.get(name, 1.0)) for name in term.variables)

    def _entries_in_a_row(self, term: Term) -> int:
        if math.prod(self.shape(term)) > MOST_CELLS:
            raise DesignTooLargeError
        return math.prod(levels - 1 for levels in self.shape(term)) if term.group else 1

    def _count_products(self) -> int:
        """An upper bound on the number of nonzero entries in one triangle of X′X, with its diagonal blocks whole."""
        widths, sizes = Counter[frozenset[str]](), Counter[frozenset[str]]()
        for term, columns in self.columns.items():
            widths[frozenset(term.group)] += self._entries_in_a_row(term)
            sizes[frozenset(term.group)] += columns.raw.size
        return sum(
            sizes[one] * widths[one]  # no row has two levels of one group
            if one and one == other
            else min(sizes[one] * sizes[other], self.frame.rows * widths[one] * widths[other])
            for one, other in combinations_with_replacement(sizes, 2)
        )

    def _lay_out(self, term: Term, start: int) -> tuple[TermColumns, Indices, Floats] | None:
        """A term's columns, and the column indices and values of its nonzero entries in each row."""
        factors, rows = self.frame.factors_for(term), self.frame.rows
        cells, values = np.zeros(rows, dtype=np.intp), np.ones(rows)
        for name in term.variables:
            if name in factors:
                cells = cells * len(factors[name].levels) + factors[name].codes
            else:
                values = values * self._standardised[name]
        basis: Floats = reduce(_kronecker, map(contrasts, self.shape(term)), _ONE if any(term) else _DIFFERENCE)
        has_covariate, width = any(name not in factors for name in term.variables), basis.shape[1]
        if not width:
            return None
        if not term.group:
            return (
                TermColumns(start + np.arange(len(basis)), basis, has_covariate),
                start + cells[:, None],
                values[:, None],
            )
        levels = np.zeros(rows, dtype=np.intp)
        for name in term.group:
            levels = np.unique(levels * len(factors[name].levels) + factors[name].codes, return_inverse=True)[1]
        raw = start + np.arange((levels.max() + 1) * width).reshape(-1, width)
        return TermColumns(raw, None, has_covariate), raw[levels], values[:, None] * basis[cells]

    def centred_products(self, raw: Indices) -> Floats:
        return self._partial_products(raw, 0 if self.is_centred else self.columns[Term(())].raw[0])

    def _partial_products(self, raw: Indices, intercept: int) -> Floats:
        some = dense(self.products[np.append(intercept, raw)][:, np.append(intercept, raw)])
        return some[1:, 1:] - np.outer(some[0, 1:], some[0, 1:] / self.observations)

    @cached_property
    def ranks(self) -> dict[Term, int]:
        """The rank of each term's columns, given the flat intercept. For a large random term, a lower bound."""
        found, is_filled = {}, self.products.diagonal() > 0
        for term, (raw, basis, has_covariate) in self.columns.items():
            if basis is not None and (has_covariate or is_filled[raw].all()):
                found[term] = basis.shape[1]
            elif basis is None and (raw.size > _MOST_COLUMNS_TO_RANK or not term.variables):
                found[term] = len(raw) - self.is_centred
            else:
                products = self._partial_products(raw.ravel(), 0)
                values = np.linalg.eigvalsh(products if basis is None else basis.T @ products @ basis)
                found[term] = int(np.sum(values > 1e-12 * self.observations))
        return found


def _matrix_of(entries: Floats, positions: Indices, width: int) -> Any:
    """The matrix whose rows have these entries at these column indices."""
    rows, count = entries.shape
    if rows * width > _MOST_DENSE_ENTRIES:
        return sparse.csr_array((entries.ravel(), positions.ravel(), np.arange(rows + 1) * count), (rows, width))
    matrix = np.zeros((rows, width))
    matrix[np.arange(rows)[:, None], positions] = entries
    return matrix


def standardised(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The z scores of each column, weighted by the counts, and its sd (with divisor N)."""
    weights = counts / counts.sum()
    # Subtracting one of the values avoids cancellation, and dividing by the range avoids overflow.
    shifted = values - values[counts.argmax()]
    unit = abs(shifted).max(axis=0)
    scaled = shifted / unit
    centred = scaled - np.einsum("i,i...->...", weights, scaled)
    root = np.sqrt(np.einsum("i,i...->...", weights, centred * centred))
    return centred / root, root * unit
