"""One model's normal equations, P = X′X + G⁻¹, at many values of its prior variances G.

The largest group's columns are eliminated level by level, so the work grows in proportion to its levels. Without a
larger group, the largest term of factors is rotated until it can be treated alike. The rest are the border:
random terms and then fixed ones, so that points which differ only in the fixed terms' variances share most of the work.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from service.engines.frame import Term
from service.engines.gaussian.design import MOST_CELLS, Design, DesignTooLargeError, dense
from service.engines.linear import CollinearError
from service.numerics.arrays import Floats, Indices, distinct_lines
from service.numerics.budget import CALL, spend

JITTER = 2.0**-46
"""The share by which the diagonal is raised. Columns may be dependent, and a huge g would leave no pivot."""

_VALUES_AT_ONCE = 2**18
_FEW_COLUMNS = 16
"""So few are factored sooner than the points that could share the work are found."""
_MOST_SWEPT = 2**21
_MOST_LINKS = 20_000_000
_COLLINEAR = 1e-10
"""Columns are collinear where their correlation matrix has an eigenvalue below this."""


class Component(NamedTuple):
    """Coefficients that are independent with one g."""

    terms: tuple[Term, ...]
    raw: Indices
    basis: Floats | None
    rank: int
    kind: int
    """Its position in `Scales`."""

    @property
    def size(self) -> int:
        return int(self.raw.size if self.basis is None else self.basis.shape[1])


class Equations:
    """Coefficients are ordered as the eliminated ones, level by level; then the border, ending with the intercept."""

    def __init__(self, design: Design, terms: Sequence[Term]) -> None:
        """At least one of the terms has columns."""
        self.design, self.condition = design, 1.0
        self.components = self._components([term for term in terms if term in design.columns])
        self.sizes = [each.size for each in self.components]
        self.eliminated = inner = self._eliminate()
        outer = [at for at in range(len(self.components)) if at not in inner]
        outer.sort(key=lambda at: self.components[at].basis is not None)
        self._random_border = sum(self.sizes[at] for at in outer if self.components[at].basis is None)
        self._border_owners = np.repeat(np.array(outer, dtype=np.intp), [self.sizes[at] for at in outer])
        self._maps += [(self.components[at].raw.ravel(), self.components[at].basis) for at in outer]
        self._maps.append((np.zeros(1, dtype=np.intp), None))
        self.levels, self.width, self.border = len(self._pattern), len(self._owners), len(self._border_owners) + 1
        if self.border > MOST_CELLS or design.products.shape[0] * self.border > _MOST_LINKS:
            raise DesignTooLargeError
        spend(5 * CALL + design.products.shape[0] * self.border * (2 + self.border / 100))
        lines = [_through(basis, dense(design.products[raw])) for raw, basis in self._maps[1:]]
        products = self.from_raw(np.vstack(lines).T)
        self._links, self._corner = self._split(products)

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
            owners = np.repeat(np.arange(len(terms)), [each.size for each in columns])
            raise CollinearError([terms[at] for at in np.unique(owners[abs(vectors[:, 0]) > 1e-3])])
        self.condition = values[-1] / values[0]
        return Component(tuple(terms), raw, basis / roots @ (vectors / np.sqrt(values)), len(values), 1)

    def _eliminate(self) -> list[int]:
        """Choose the components, and find the distinct blocks on their diagonal."""
        sets: dict[object, list[int]] = {}
        for at, each in enumerate(self.components):
            sets.setdefault(frozenset(each.terms[0].group) or at, []).append(at)
        inner = max(sets.values(), key=lambda members: sum(self.sizes[at] for at in members))
        first, products = self.components[inner[0]], self.design.products
        self._maps: list[tuple[Indices, Floats | None]]
        if first.basis is None:
            raw = np.hstack([self.components[at].raw for at in inner])
            self._owners = np.repeat(inner, [self.components[at].raw.shape[1] for at in inner])
            rows, columns = np.broadcast_arrays(raw[:, :, None], raw[:, None, :])
            blocks = np.asarray(products[rows.ravel(), columns.ravel()]).reshape(rows.shape)
            self._maps = [(raw.ravel(), None)]
        else:
            spend(first.size**3 / 20)
            values, rotation = np.linalg.eigh(first.basis.T @ dense(products[first.raw][:, first.raw]) @ first.basis)
            self._owners, blocks = np.array(inner), np.maximum(values, JITTER * values[-1])[:, None, None]
            self._maps = [(first.raw, first.basis @ rotation)]
        distinct, self._pattern = distinct_lines(blocks.reshape(len(blocks), -1))
        self._blocks = distinct.reshape(-1, *blocks.shape[1:])
        return inner

    @property
    def has_random_terms(self) -> bool:
        return any(each.basis is None for each in self.components)

    @property
    def owners(self) -> Indices:
        """The component of each coefficient but the intercept."""
        return np.concatenate([np.tile(self._owners, self.levels), self._border_owners])

    @property
    def trace(self) -> float:
        """Of X′X."""
        return float(self._blocks.trace(axis1=1, axis2=2)[self._pattern].sum() + self._corner.trace())

    def from_raw(self, values: Floats) -> Floats:
        """Linear functions of the design's own coefficients, as functions of the model's."""
        return np.concatenate([_through(basis, values[raw]) for raw, basis in self._maps])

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
        links = self._links.reshape(-1, self.border)
        whole = _bordered(np.zeros((len(links), len(links))), links)
        whole[len(links) :, len(links) :] = self._corner
        places = np.arange(len(links)).reshape(self.levels, self.width)
        whole[places[:, :, None], places[:, None]] = self._blocks[self._pattern]
        return whole

    def cost_of_a_point(self, columns: int = 1) -> float:
        """Without the elimination, which points may share."""
        size = self.border + columns
        return 60 + 10 * len(self.sizes) + size**2 / 2 + size**3 / 800

    def cost_of_eliminating(self, columns: int = 1) -> float:
        size = self.border + columns
        return 100 * len(self._blocks) * (self.width > 1) + self.levels * self.width * size * (1 + size / 150)

    def _inverse_roots(self, variances: Floats, jitter: float) -> tuple[Floats, Floats]:
        """L⁻¹ for each level and each line of the eliminated columns' variances; and the log of each line's |L|."""
        diagonal = np.arange(self.width)
        blocks = np.repeat(self._blocks[:, None], len(variances), axis=1)
        blocks[..., diagonal, diagonal] = blocks[..., diagonal, diagonal] * (1 + jitter) + 1 / variances
        roots = np.sqrt(blocks) if self.width == 1 else np.linalg.cholesky(blocks)
        logs = np.bincount(self._pattern) @ np.log(roots[..., diagonal, diagonal]).sum(axis=2)
        return (1 / roots if self.width == 1 else np.linalg.inv(roots))[self._pattern], logs

    def solve(self, variance: float, right: Floats) -> Floats:
        """P⁻¹·right, where all coefficients have this variance."""
        spend(CALL + self.cost_of_eliminating() + self.cost_of_a_point())
        inverse = self._inverse_roots(np.full((1, self.width), variance), JITTER)[0][:, 0]
        inner, outer = self._split(right[:, None])
        links, inner = (inverse @ self._links).reshape(-1, self.border), (inverse @ inner).reshape(-1, 1)
        diagonal = JITTER * self._corner.diagonal() + np.append(np.full(self.border - 1, 1 / variance), 0)
        outer = np.linalg.solve(self._corner + np.diag(diagonal) - links.T @ links, outer - links.T @ inner)
        inner = inverse.transpose(0, 2, 1) @ (inner - links @ outer).reshape(self.levels, self.width, 1)
        return np.append(inner, outer)

    def reduce(
        self, variances: Floats, columns: Floats, shift: Floats | None = None, jitter: float = JITTER
    ) -> tuple[Floats, Floats]:
        """At each line of variances: log |I + G·X′X|^½ for centred X, and R′P⁻¹R for these columns R.

        With a shift, G⁻¹ times it is first taken from the first column.
        """
        border, count = self.border, columns.shape[1]
        inner, outer = self._split(columns)
        links, size = np.concatenate([self._links, inner], axis=2), border + count
        whole = _bordered(self._corner + np.diag(jitter * self._corner.diagonal()), outer)
        distinct, positions = distinct_lines(variances[:, self._owners])
        spend(CALL + len(distinct) * self.cost_of_eliminating(count))
        shifts = None if shift is None else self._split(shift[:, None])
        log_roots, grams = np.empty(len(variances)), np.empty((len(variances), count, count))
        step = _VALUES_AT_ONCE // max(links.size, size**2) + 1
        for start in range(0, len(distinct), step):
            some = distinct[start : start + step]
            inverse, logs = self._inverse_roots(some, jitter)
            solved = (inverse.reshape(self.levels, -1, self.width) @ links).reshape(self.levels, len(some), -1, size)
            if shifts is not None:
                solved[..., border] -= np.einsum("lnij,lnj->lni", inverse, shifts[0][:, None, :, 0] / some)
            solved = solved.transpose(1, 0, 2, 3).reshape(len(some), -1, size)
            (at,) = ((positions >= start) & (positions < start + step)).nonzero()
            own, rests = positions[at] - start, whole - solved.transpose(0, 2, 1) @ solved
            log_roots[at], grams[at] = self._reduce_border(variances[at], rests, own, shifts and shifts[1][:, 0])
            log_roots[at] += logs[own]
        return log_roots + 0.5 * (np.log(variances) @ self.sizes - np.log(self.design.observations)), grams

    def _reduce_border(
        self, variances: Floats, matrices: Floats, own: Indices, shift: Floats | None
    ) -> tuple[Floats, Floats]:
        """Each line of variances has its own one of the matrices that the elimination left."""
        precisions, logs, done = np.zeros((len(own), self.border)), np.zeros(len(own)), 0
        precisions[:, :-1] = 1 / variances[:, self._border_owners]
        pulls = None if shift is None else precisions * shift
        if self._random_border > max(self.border / 2, _FEW_COLUMNS):
            done, axes = self._random_border, np.unique(self._border_owners[: self._random_border])
            distinct, positions = distinct_lines(np.column_stack([own, variances[:, axes]]))
            one = np.empty(len(distinct), dtype=np.intp)
            one[positions] = np.arange(len(own))
            some = None if pulls is None else pulls[one, :done]
            logs, matrices = _partial_out(matrices, own[one], precisions[one, :done], some, self.border)
            logs, own = logs[positions], positions
        some = None if pulls is None else pulls[:, done:]
        more, rests = _partial_out(matrices, own, precisions[:, done:], some, self.border - done)
        return logs + more, -rests

    def _largest_first(self) -> list[int]:
        return sorted(range(len(self.sizes)), key=lambda axis: -self.sizes[axis])

    def cost_of_a_sweep(self, shape: Sequence[int]) -> float:
        """Infinite where it would hold too much at once."""
        left, points, cost = sum(self.sizes), 1, 0.0
        for axis in self._largest_first():
            points *= shape[axis]
            if points * left**2 > _MOST_SWEPT:
                return np.inf
            cost += self.sizes[axis] * (CALL / 10 + points * (2 + left**2 / 3))
            left -= self.sizes[axis]
        return cost

    def sweep(self, variances: Sequence[Floats], column: Floats) -> tuple[Floats, Floats]:
        """As `reduce` for one column, at every combination of each component's variances.

        Gauss's elimination, one component after another, so that only the last is repeated at every point.
        """
        spend(CALL + self.cost_of_a_sweep([len(each) for each in variances]))
        axes, products = self._largest_first(), self.dense()
        order = np.concatenate([[-2], np.argsort(np.argsort(axes)[self.owners], kind="stable"), [-1]])
        rest = _bordered(products + np.diag(JITTER * products.diagonal()), column[:, None])[order][:, order]
        # The intercept goes first, with no prior. Each new axis goes before the others, which keeps the loops long.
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
    """With the columns beside it and below it, and zeros in the corner."""
    size = len(matrix)
    whole = np.zeros((size + columns.shape[1],) * 2)
    whole[:size, :size], whole[:size, size:], whole[size:, :size] = matrix, columns, columns.T
    return whole


def _partial_out(
    matrices: Floats, own: Indices, precisions: Floats, pulls: Floats | None, pulled: int
) -> tuple[Floats, Floats]:
    """Add each line of precisions to the first columns of its own matrix, and take its pulls from the row `pulled`.

    Returns the log of those columns' |L|, and their Schur complement. Only lower triangles count.
    """
    size, count = matrices.shape[1], precisions.shape[1]
    spend(len(own) * (60 + size**2 / 2 + size**3 / 800))
    logs, rests = np.empty(len(own)), matrices[own, count:, count:]
    step = _VALUES_AT_ONCE // size**2 + 1
    for at in (slice(start, start + step) for start in range(0, len(own), step)):
        some = matrices[own[at]]
        diagonals = some.reshape(len(some), -1)[:, :: size + 1]
        diagonals[:, :count] += precisions[at]
        # The last rows of the Cholesky factor are L⁻¹ times the other columns. This only keeps the rest positive.
        diagonals[:, count:] = 1e300
        if pulls is not None:
            some[:, pulled, :count] -= pulls[at]
        factors = np.linalg.cholesky(some)
        last = factors[:, count:, :count]
        rests[at] -= np.einsum("nij,nkj->nik", last, last, optimize=size - count > 8)
        logs[at] = np.log(factors.diagonal(axis1=1, axis2=2)[:, :count]).sum(axis=1)
    return logs, rests


def _through(basis: Floats | None, values: Floats) -> Floats:
    return values if basis is None else basis.T @ values
