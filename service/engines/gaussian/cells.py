"""The cells of a design's factors, their variances, and what pooling those does to each term's test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special
from scipy.linalg import block_diag

from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.design import DesignMatrix, dense
from service.numerics.arrays import Flags, Floats, Indices, unique_rows
from service.numerics.budget import spend

MOST_VARIANCES = 24
_NO_RESIDUAL = 1e-24
"""A cell is fitted exactly if its residual sum of squares is a smaller fraction of the outcome's squared range."""


@dataclass(frozen=True)
class Cells:
    """The combinations of levels that occur."""

    frame: Frame
    codes: Indices
    """Each row's cell."""
    sizes: Floats

    @classmethod
    def of(cls, frame: Frame) -> "Cells":
        codes = np.zeros(frame.rows, dtype=np.intp)
        if frame.factors:
            codes = unique_rows(np.column_stack([each.codes for each in frame.factors.values()]))[1]
        return cls(frame, codes, np.bincount(codes, frame.counts).astype(float))

    @cached_property
    def rows(self) -> list[Indices]:
        return [np.flatnonzero(self.codes == cell) for cell in range(len(self.sizes))]

    def name(self, cell: int) -> str:
        row = self.codes.tolist().index(cell)
        return ", ".join(f"{name} = {levels[codes[row]]}" for name, (codes, levels) in self.frame.factors.items())

    def products(self, design: DesignMatrix) -> Floats:
        """Each cell's X′X, for the raw columns. Shape (cells, columns, columns)."""
        spend(len(self.sizes) * design.matrix.shape[1] ** 2 + design.matrix.size)
        return np.array([dense(design.weighted_transpose[:, rows] @ design.matrix[rows]) for rows in self.rows])

    def spreads(self, terms: Sequence[Term], outcomes: Floats, within: Floats | None = None) -> "Spreads":
        """`outcomes` has shape (rows, outcomes). If the rows are cell means, `within` has their sums of squares."""
        if within is not None:
            return Spreads(self, outcomes, self.sizes - 1, np.bincount(self.codes, within)[:, None], None)
        residuals, df = outcomes.astype(float), self.sizes - 1
        for rows in self.rows:
            shifted = outcomes[rows] - outcomes[rows[0]]
            residuals[rows] = shifted - shifted.mean(axis=0)
        if slopes := [term for term in terms if not self.frame.covariates.keys().isdisjoint(term.variables)]:
            name = max([*self.frame.factors, *self.frame.covariates], key=len) + " cells"
            factors = {**self.frame.factors, name: Factor(self.codes, list(map(str, range(len(df)))))}
            design = DesignMatrix(replace(self.frame, factors=factors), [Term((name,)), *slopes])
            products = self.products(design)
            inverse = np.linalg.pinv(products.sum(axis=0), 1e-12, hermitian=True)
            residuals -= design.matrix @ (inverse @ (design.weighted_transpose @ residuals))
            df = np.maximum(self.sizes - np.einsum("ij,cij->c", inverse, products), 0).round(6)
        squares = np.array([(residuals[rows] ** 2).sum(axis=0) for rows in self.rows])
        return Spreads(
            self, outcomes, df, np.where(squares > _NO_RESIDUAL * np.ptp(outcomes, axis=0) ** 2, squares, 0), residuals
        )


@dataclass(frozen=True)
class Spreads:
    """The variation that is left in each cell by the cell means and the slopes."""

    cells: Cells
    outcomes: Floats
    df: Floats
    squares: Floats
    """Shape (cells, outcomes)."""
    residuals: Floats | None

    @property
    def are_constant(self) -> Flags:
        """Shape (cells, outcomes)."""
        return (self.squares <= 0) | (self.df <= 0)[:, None]

    def term_tests(self, terms: Sequence[Term], at: Indices, ratios: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each term of the full model: the factor by which pooling misstates the variance of its least-squares
        estimates, the p value of its F, and that p value with Box's and Satterthwaite's corrections.

        The factor comes from the eigenvalues of the sandwich covariance relative to the pooled one. Their root mean
        square exceeds their mean where a few noisy cells give F a longer tail, as they do even among equal cells.
        """
        design = DesignMatrix(self.cells.frame, terms)
        basis = block_diag(1.0, *(each.basis for each in design.columns.values()))
        products = basis.T @ self.cells.products(design) @ basis
        inverse = np.linalg.pinv(products.sum(axis=0), 1e-12, hermitian=True)
        scores = (self.outcomes[:, at] - self.outcomes[0, at]) / np.sqrt(self.squares[:, at].sum(0) / self.df.sum())
        right, start = basis.T @ (design.weighted_transpose @ scores), 1
        for columns in design.columns.values():
            own, start = slice(start, start + columns.size), start + columns.size
            values, vectors = np.linalg.eigh(inverse[own, own])
            is_estimable = values > 1e-12 * max(values[-1], 0)
            if not (rank := is_estimable.sum()):
                continue
            whitened = inverse[:, own] @ vectors[:, is_estimable] / np.sqrt(values[is_estimable])
            parts, explained = whitened.T @ products @ whitened, ((whitened.T @ right) ** 2).sum(axis=0)
            traces = ratios * np.trace(parts, axis1=1, axis2=2)[:, None]
            total, squares = traces.sum(axis=0), (np.einsum("cij,dij->cd", parts, parts) @ ratios * ratios).sum(axis=0)
            yield (
                np.maximum(rank / total, np.sqrt(squares / rank)),
                special.fdtrc(rank, self.df.sum(), explained / rank),
                special.fdtrc(total**2 / squares, total**2 / (1 / self.df @ traces**2), explained / total),
            )
