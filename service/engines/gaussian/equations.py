"""One model's penalised normal equations, P = X′X + G⁻¹, at many values of the prior variances G.

P is a bordered block-diagonal matrix, with a block for each level of the largest grouping factor. If a fixed term is
larger, it is diagonalised and takes that role. The blocks are eliminated first, in time linear in their number,
which leaves a Schur complement on the "border": the other random terms, the fixed terms and the intercept.
In that order, values of G that differ only in the fixed terms share most of the factorisation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.linalg.lapack import dtrtri

from service.engines.frame import Term
from service.engines.gaussian.design import MOST_CELLS, DesignMatrix, DesignTooLargeError, dense
from service.engines.linear import CollinearError
from service.numerics.arrays import Floats, Indices, unique_rows
from service.numerics.budget import CALL, spend

JITTER = 2.0**-46
"""The relative amount added to the diagonal. Without it, dependent columns and a huge g would give a zero pivot."""

_VALUES_AT_ONCE = 2**18
_WIDE_BLOCK = 12
"""Empirical: from this width on, blocks are quicker to invert one at a time."""
_FEW_COLUMNS = 16
"""Empirical: a smaller random border is quicker to factor again than to share between points."""
_MOST_SWEPT = 2**21
_MOST_CROSS_ENTRIES = 20_000_000
_COLLINEAR = 1e-10
"""Columns are collinear where their correlation matrix has an eigenvalue below this."""


class Component(NamedTuple):
    """A variance component: coefficients that are iid in the prior, given one g."""

    terms: tuple[Term, ...]
    raw: Indices
    basis: Floats | None
    rank: int
    kind: int
    """The index of its prior scale in `Scales`."""

    @property
    def size(self) -> int:
        return int(self.raw.size if self.basis is None else self.basis.shape[1])


class Equations:
    """The coefficients of the diagonal blocks come first, then those of the border. The intercept is last."""

    def __init__(self, design: DesignMatrix, terms: Sequence[Term]) -> None:
        """At least one of the terms has columns."""
        self.design, self.condition = design, 1.0
        self.components = self._components([term for term in terms if term in design.columns])
        self.sizes = [each.size for each in self.components]
        self.eliminated = inner = self._eliminate()
        outer = [at for at in range(len(self.components)) if at not in inner]
        outer.sort(key=lambda at: self.components[at].basis is not None)
        self._random_border = sum(self.sizes[at] for at in outer if self.components[at].basis is None)
        self._border_components = np.repeat(np.array(outer, dtype=np.intp), [self.sizes[at] for at in outer])
        self._maps += [(self.components[at].raw.ravel(), self.components[at].basis) for at in outer]
        self._maps.append((np.zeros(1, dtype=np.intp), None))
        self.levels, self.width, self.border = (
            len(self._pattern),
            len(self._block_components),
            len(self._border_components) + 1,
        )
        if self.border > MOST_CELLS or design.products.shape[0] * self.border > _MOST_CROSS_ENTRIES:
            raise DesignTooLargeError
        spend(5 * CALL + design.products.shape[0] * self.border * (2 + self.border / 100))
        raws, bases = zip(*self._maps[1:], strict=True)
        parts = np.split(
            dense(design.products[np.concatenate(raws)]), np.cumsum([len(raw) for raw in raws[:-1]], dtype=int)
        )
        rows = [_in_basis(basis, part) for basis, part in zip(bases, parts, strict=True)]
        products = self.from_raw(np.vstack(rows).T)
        self._cross, self._border_block = self._split(products)

    def _components(self, terms: Sequence[Term]) -> list[Component]:
        design, found, slopes = self.design, [], []
        for term in terms:
            raw, basis, has_covariate = design.columns[term]
            if has_covariate and not term.group:
                slopes.append(term)
            else:
                found.append(Component((term,), raw, basis, design.ranks[term], 2 if term.group else 0))
        if slopes:
            found.append(self._whitened(slopes))
        return found

    def _whitened(self, terms: Sequence[Term]) -> Component:
        """Zellner and Siow's covariance, g·(X′X/N)⁻¹, is g·I for these columns."""
        columns = [self.design.columns[term] for term in terms]
        raw, basis = np.concatenate([each.raw for each in columns]), block_diag(*(each.basis for each in columns))
        if len(raw) > MOST_CELLS:
            raise DesignTooLargeError
        covariance = basis.T @ self.design.centred_products(raw) @ basis / self.design.observations
        roots = np.sqrt(np.maximum(covariance.diagonal(), 1e-8))
        values, vectors = np.linalg.eigh(covariance / roots / roots[:, None])
        if values[0] < _COLLINEAR:
            component_of = np.repeat(np.arange(len(terms)), [each.size for each in columns])
            raise CollinearError([terms[at] for at in np.unique(component_of[abs(vectors[:, 0]) > 1e-3])])
        self.condition = values[-1] / values[0]
        return Component(tuple(terms), raw, basis / roots @ (vectors / np.sqrt(values)), len(values), 1)

    def _eliminate(self) -> list[int]:
        """Chooses the components that form the diagonal blocks, and stores each distinct block once."""
        sets: dict[object, list[int]] = {}
        for at, each in enumerate(self.components):
            sets.setdefault(frozenset(each.terms[0].group) or at, []).append(at)
        inner = max(sets.values(), key=lambda members: sum(self.sizes[at] for at in members))
        first, products = self.components[inner[0]], self.design.products
        self._maps: list[tuple[Indices, Floats | None]]
        if first.basis is None:
            raw = np.hstack([self.components[at].raw for at in inner])
            self._block_components = np.repeat(inner, [self.components[at].raw.shape[1] for at in inner])
            rows, columns = np.broadcast_arrays(raw[:, :, None], raw[:, None, :])
            blocks = np.asarray(products[rows.ravel(), columns.ravel()]).reshape(rows.shape)
            self._maps = [(raw.ravel(), None)]
        else:
            spend(first.size**3 / 20)
            values, rotation = np.linalg.eigh(first.basis.T @ dense(products[first.raw][:, first.raw]) @ first.basis)
            self._block_components, blocks = np.array(inner), np.maximum(values, JITTER * values[-1])[:, None, None]
            self._maps = [(first.raw, first.basis @ rotation)]
        distinct, self._pattern = unique_rows(blocks.reshape(len(blocks), -1))
        self._blocks = distinct.reshape(-1, *blocks.shape[1:])
        return inner

    @property
    def has_random_terms(self) -> bool:
        return any(each.basis is None for each in self.components)

    @property
    def component_of(self) -> Indices:
        """The component of each coefficient but the intercept."""
        return np.concatenate([np.tile(self._block_components, self.levels), self._border_components])

    def from_raw(self, values: Floats) -> Floats:
        """Maps linear functions of the raw columns' coefficients to functions of the model's coefficients."""
        return np.concatenate([_in_basis(basis, values[raw]) for raw, basis in self._maps])

    def effects(self, term: Term) -> Floats:
        """The linear map from the coefficients to the effects of a term's cells. Shape (coefficients, cells)."""
        raw = self.design.columns[term].raw
        units = np.zeros((self.design.products.shape[0], len(raw)))
        units[raw, np.arange(len(raw))] = 1
        return self.from_raw(units)

    def to_raw(self, coefficients: Floats) -> Floats:
        found, start = np.zeros(self.design.products.shape[0]), 0
        for raw, basis in self._maps:
            stop = start + (len(raw) if basis is None else basis.shape[1])
            found[raw], start = coefficients[start:stop] if basis is None else basis @ coefficients[start:stop], stop
        return found

    def _split(self, columns: Floats) -> tuple[Floats, Floats]:
        return columns[: -self.border].reshape(self.levels, self.width, -1), columns[-self.border :]

    def dense(self) -> Floats:
        """X′X."""
        cross = self._cross.reshape(-1, self.border)
        whole = _bordered(np.zeros((len(cross), len(cross))), cross)
        whole[len(cross) :, len(cross) :] = self._border_block
        indices = np.arange(len(cross)).reshape(self.levels, self.width)
        whole[indices[:, :, None], indices[:, None]] = self._blocks[self._pattern]
        return whole

    def cost_of_a_point(self, columns: int = 1) -> float:
        """Excludes the elimination of the blocks, which points may share. The cost formulas are empirical."""
        size = self.border + columns
        return 60 + 10 * len(self.sizes) + size**2 / 2 + size**3 / 800

    def cost_of_eliminating(self, columns: int = 1) -> float:
        size = self.border + columns
        factoring = len(self._blocks) * (100 + 2 * self.width**2 + self.width**3 / 300) * (self.width > 1)
        return factoring + self.levels * self.width * size * (1 + size / 150)

    def _inverse_roots(self, variances: Floats, jitter: float) -> tuple[Floats, Floats]:
        """The blocks' inverse Cholesky factors, of shape (levels, points, width, width), and their total log |L|."""
        diagonal = np.arange(self.width)
        blocks = np.repeat(self._blocks[:, None], len(variances), axis=1)
        blocks[..., diagonal, diagonal] = blocks[..., diagonal, diagonal] * (1 + jitter) + 1 / variances
        roots = np.sqrt(blocks) if self.width == 1 else np.linalg.cholesky(blocks)
        logs = np.bincount(self._pattern) @ np.log(roots[..., diagonal, diagonal]).sum(axis=2)
        return (1 / roots if self.width == 1 else _triangular_inverses(roots))[self._pattern], logs

    def solve(self, variance: float, right: Floats) -> Floats:
        """P⁻¹·right, where all coefficients have this variance."""
        spend(CALL + self.cost_of_eliminating() + self.cost_of_a_point())
        inverse = self._inverse_roots(np.full((1, self.width), variance), JITTER)[0][:, 0]
        inner, outer = self._split(right[:, None])
        cross, inner = (inverse @ self._cross).reshape(-1, self.border), (inverse @ inner).reshape(-1, 1)
        diagonal = JITTER * self._border_block.diagonal() + np.append(np.full(self.border - 1, 1 / variance), 0)
        outer = np.linalg.solve(self._border_block + np.diag(diagonal) - cross.T @ cross, outer - cross.T @ inner)
        inner = inverse.transpose(0, 2, 1) @ (inner - cross @ outer).reshape(self.levels, self.width, 1)
        return np.append(inner, outer)

    def reduce(
        self, variances: Floats, columns: Floats, shift: Floats | None = None, jitter: float = JITTER
    ) -> tuple[Floats, Floats]:
        """½·log |I + G·X′X| for centred X, and R′P⁻¹R for the columns R. `variances` has shape (points, components).

        If there is a shift, G⁻¹·shift is first subtracted from the first column of R.
        """
        border, count = self.border, columns.shape[1]
        inner, outer = self._split(columns)
        cross, size = np.concatenate([self._cross, inner], axis=2), border + count
        whole = _bordered(self._border_block + np.diag(jitter * self._border_block.diagonal()), outer)
        distinct, positions = unique_rows(variances[:, self._block_components])
        spend(CALL + len(distinct) * self.cost_of_eliminating(count))
        shifts = None if shift is None else self._split(shift[:, None])
        half_log_dets, grams = np.empty(len(variances)), np.empty((len(variances), count, count))
        step = _VALUES_AT_ONCE // max(cross.size, size**2) + 1
        for start in range(0, len(distinct), step):
            some = distinct[start : start + step]
            inverse, logs = self._inverse_roots(some, jitter)
            solved = (inverse.reshape(self.levels, -1, self.width) @ cross).reshape(self.levels, len(some), -1, size)
            if shifts is not None:
                solved[..., border] -= np.einsum("lnij,lnj->lni", inverse, shifts[0][:, None, :, 0] / some)
            solved = solved.transpose(1, 0, 2, 3).reshape(len(some), -1, size)
            (at,) = ((positions >= start) & (positions < start + step)).nonzero()
            own, schur = positions[at] - start, whole - solved.transpose(0, 2, 1) @ solved
            half_log_dets[at], grams[at] = self._reduce_border(variances[at], schur, own, shifts and shifts[1][:, 0])
            half_log_dets[at] += logs[own]
        return half_log_dets + 0.5 * (np.log(variances) @ self.sizes - np.log(self.design.observations)), grams

    def _reduce_border(
        self, variances: Floats, matrices: Floats, own: Indices, shift: Floats | None
    ) -> tuple[Floats, Floats]:
        """Eliminates the border. `own` gives each point's index into `matrices`, the blocks' Schur complements."""
        precisions, logs, done = np.zeros((len(own), self.border)), np.zeros(len(own)), 0
        precisions[:, :-1] = 1 / variances[:, self._border_components]
        offsets = None if shift is None else precisions * shift
        if self._random_border > max(self.border / 2, _FEW_COLUMNS):
            done, axes = self._random_border, np.unique(self._border_components[: self._random_border])
            distinct, positions = unique_rows(np.column_stack([own, variances[:, axes]]))
            one = np.empty(len(distinct), dtype=np.intp)
            one[positions] = np.arange(len(own))
            some = None if offsets is None else offsets[one, :done]
            logs, matrices = _partial_out(matrices, own[one], precisions[one, :done], some, self.border)
            logs, own = logs[positions], positions
        some = None if offsets is None else offsets[:, done:]
        more, schur = _partial_out(matrices, own, precisions[:, done:], some, self.border - done)
        return logs + more, -schur

    def _largest_first(self) -> list[int]:
        return sorted(range(len(self.sizes)), key=lambda axis: -self.sizes[axis])

    def cost_of_a_sweep(self, shape: Sequence[int]) -> float:
        """Infinite if it would need too much memory."""
        left, points, cost = sum(self.sizes), 1, 0.0
        for axis in self._largest_first():
            points *= shape[axis]
            if points * left**2 > _MOST_SWEPT:
                return np.inf
            cost += self.sizes[axis] * (CALL / 10 + points * (2 + left**2 / 3))
            left -= self.sizes[axis]
        return cost

    def sweep(self, variances: Sequence[Floats], column: Floats) -> tuple[Floats, Floats]:
        """`reduce` for one column, on the Cartesian product of the components' variances.

        Gaussian elimination goes component by component, so only the last is repeated at every point.
        """
        spend(CALL + self.cost_of_a_sweep([len(each) for each in variances]))
        axes, products = self._largest_first(), self.dense()
        order = np.concatenate([[-2], np.argsort(np.argsort(axes)[self.component_of], kind="stable"), [-1]])
        rest = _bordered(products + np.diag(JITTER * products.diagonal()), column[:, None])[order][:, order]
        # The flat intercept is eliminated first. Each new axis is put first, which keeps NumPy's inner loops long.
        logs = np.log(rest[0, 0] / self.design.observations)
        rest = rest[1:, 1:] - np.outer(rest[1:, 0], rest[1:, 0] / rest[0, 0])
        for axis in axes:
            own = variances[axis][:, None]
            rest, logs = rest.reshape(*rest.shape[:2], 1, -1), logs.ravel() + self.sizes[axis] * np.log(own)
            for _ in range(self.sizes[axis]):
                pivot, below = rest[0, 0] + 1 / own, rest[1:, 0]
                rest = rest[1:, 1:] - below[:, None] * (below / pivot)
                logs += np.log(pivot)
        shape, back = [len(variances[axis]) for axis in axes[::-1]], np.argsort(axes[::-1])
        return (logs / 2).reshape(shape).transpose(back), -rest.reshape(shape).transpose(back)


def _bordered(matrix: Floats, columns: Floats) -> Floats:
    """The block matrix [[matrix, columns], [columns′, 0]]."""
    size = len(matrix)
    whole = np.zeros((size + columns.shape[1],) * 2)
    whole[:size, :size], whole[:size, size:], whole[size:, :size] = matrix, columns, columns.T
    return whole


def _partial_out(
    matrices: Floats, own: Indices, precisions: Floats, offsets: Floats | None, offset_row: int
) -> tuple[Floats, Floats]:
    """For each point, adds its precisions to the leading diagonal of its matrix, and subtracts its offsets from a row.

    Returns log |L| of that leading block, and its Schur complement. Only lower triangles are read.
    """
    size, count = matrices.shape[1], precisions.shape[1]
    spend(len(own) * (60 + size**2 / 2 + size**3 / 800))
    logs, schur = np.empty(len(own)), matrices[own, count:, count:]
    step = _VALUES_AT_ONCE // size**2 + 1
    for at in (slice(start, start + step) for start in range(0, len(own), step)):
        some = matrices[own[at]]
        diagonals = some.reshape(len(some), -1)[:, :: size + 1]
        diagonals[:, :count] += precisions[at]
        # Only the leading columns of L are used. A huge trailing diagonal keeps the matrix positive definite.
        diagonals[:, count:] = 1e300
        if offsets is not None:
            some[:, offset_row, :count] -= offsets[at]
        factors = np.linalg.cholesky(some)
        last = factors[:, count:, :count]
        schur[at] -= np.einsum("nij,nkj->nik", last, last, optimize=size - count > 8)
        logs[at] = np.log(factors.diagonal(axis1=1, axis2=2)[:, :count]).sum(axis=1)
    return logs, schur


def _in_basis(basis: Floats | None, values: Floats) -> Floats:
    return values if basis is None else basis.T @ values


def _triangular_inverses(roots: Floats) -> Floats:
    """Of a stack of lower triangular matrices. NumPy's general inverse does 8 times the arithmetic, but has no loop."""
    if roots.shape[-1] < _WIDE_BLOCK:
        return np.linalg.inv(roots)
    inverses = [dtrtri(each.T)[0].T for each in roots.reshape(-1, *roots.shape[-2:])]
    return np.reshape(inverses, roots.shape)
