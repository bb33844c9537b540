"""The random effects' columns, ordered so that their information matrix is cheap to factorise.

The group with the most effects is the inner one. Given all other effects, the outer ones, its levels are independent
blocks. Blocks that share outer effects form a cluster: a crossed design is one cluster, and a nested design is many.
Clusters are padded to one size with effects that no row has, which integrate to 1.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from service.engines.linear import DesignError
from service.engines.sampled.columns import RandomColumns
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

MOST_ENTRIES = 5_000_000
"""Of the columns, of their products within rows, and of the information matrix."""
MOST_INNER = 24
_MOST_OUTER = 400
_MOST_DENSE_ENTRIES = 2**12


class TooManyEffectsError(DesignError):
    code = "too_large"

    def __str__(self) -> str:
        return (
            f"The random terms are too large for this family. Each level of a group may have {MOST_INNER} effects, "
            f"and the groups that are crossed with the largest may have {_MOST_OUTER} effects in all. The limits are "
            "lower with very many rows or levels. Drop random slopes or a group."
        )


class LinearMap:
    """A sparse matrix with equally many entries for each row of data. It acts on the last axis of an array."""

    def __init__(self, positions: Indices, values: Floats, width: int) -> None:
        rows, count = positions.shape
        matrix = sparse.csr_array((values.ravel(), positions.ravel(), np.arange(rows + 1) * count), (rows, width))
        self._matrix: Any = matrix.toarray() if rows * width <= _MOST_DENSE_ENTRIES else matrix
        self._transpose = self._matrix.T

    def to_rows(self, entries: Floats) -> Floats:
        """From shape (points, ...) to (points, rows)."""
        return (self._matrix @ entries.reshape(len(entries), -1).T).T

    def totals(self, rows: Floats) -> Floats:
        """From shape (points, rows) to (points, width)."""
        return (self._transpose @ rows.T).T


class Effects(NamedTuple):
    """The inner effects, of shape (clusters, blocks, effects), or the outer ones, of shape (clusters, effects)."""

    terms: Indices
    """The index of each effect's random term. Padding has −1."""
    columns: LinearMap
    products: LinearMap
    """Of pairs of columns. With the rows' curvatures, it gives the information of each block or cluster."""


class RandomDesign(NamedTuple):
    inner: Effects
    outer: Effects
    cross_products: LinearMap
    """Its entries have shape (clusters, blocks, inner effects, outer effects)."""
    membership: LinearMap
    """Of rows in blocks."""
    rows: int

    @property
    def size(self) -> int:
        """The number of entries in the information matrix."""
        inner, outer = self.inner.terms, self.outer.terms
        return int(inner.size * (inner.shape[-1] + outer.shape[-1]) + outer.size * outer.shape[-1])


def _ranks(labels: Indices) -> Indices:
    """Each item's position among those with its label."""
    order, ranks = np.argsort(labels, kind="stable"), np.empty_like(labels)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def _clusters(blocks: Indices, outer: Indices, width: int) -> tuple[Indices, Indices]:
    """The cluster of each block and of each outer effect, given each row's block and outer effects."""
    count, effects = int(blocks.max()) + 1, int(outer.max(initial=-1)) + 1
    labels = np.zeros(count + effects, dtype=np.intp)
    if effects:
        links = np.ones(outer.size), (np.repeat(blocks, outer.shape[1]), count + outer.ravel())
        found = csgraph.connected_components(sparse.coo_array(links, (len(labels),) * 2), directed=False)[1]
        most_blocks, most_effects = (int(np.bincount(each).max()) for each in np.split(found, [count]))
        # Very unequal clusters would be mostly padding.
        if (int(found.max()) + 1) * most_effects * (most_blocks * width + most_effects) <= effects * (
            count * width + effects
        ):
            labels = found.astype(np.intp)
    return labels[:count], labels[count:]


def _products(positions: Indices, left: Floats, within: Indices, right: Floats, size: int, width: int) -> LinearMap:
    """Of the columns at `positions`, out of `size`, with those at `within`, out of `width`."""
    entries = positions[:, :, None] * width + within[:, None]
    return LinearMap(entries.reshape(len(left), -1), left[:, :, None] * right[:, None], size * width)


def _effects(terms: Indices, positions: Indices, values: Floats) -> Effects:
    width = terms.shape[-1]
    products = _products(positions, values, positions % max(width, 1), values, terms.size, width)
    return Effects(terms, LinearMap(positions, values, terms.size), products)


def random_design(terms: Sequence[RandomColumns]) -> RandomDesign:
    rows, widths = len(terms[0].levels), np.array([each.values.shape[1] for each in terms])
    if rows * int(widths.sum()) ** 2 > 4 * MOST_ENTRIES:
        raise TooManyEffectsError
    spend(20 * CALL + 10 * rows * int(widths.sum()) ** 2)
    sizes = widths * [each.levels.max() + 1 for each in terms]
    alike = np.array([[np.array_equal(one.levels, other.levels) for other in terms] for one in terms])
    largest = int((alike @ sizes).argmax())
    blocks, is_inner = terms[largest].levels, alike[largest]
    values, is_inner_column = np.hstack([each.values for each in terms]), np.repeat(is_inner, widths)
    inner_values, outer_values = values[:, is_inner_column], values[:, ~is_inner_column]
    outer_sizes, width = sizes * ~is_inner, inner_values.shape[1]
    starts = np.cumsum(outer_sizes) - outer_sizes
    outer = np.hstack([
        start + each.levels[:, None] * count + np.arange(count)
        for each, start, count in zip(terms, starts, widths, strict=True)
    ])[:, ~is_inner_column]  # fmt: skip

    of_block, of_effect = _clusters(blocks, outer, width)
    block_ranks, effect_ranks = _ranks(of_block), _ranks(of_effect)
    clusters, most_blocks = int(of_block.max()) + 1, int(block_ranks.max()) + 1
    most_outer = int(effect_ranks.max(initial=-1)) + 1
    entries = clusters * (most_blocks * width * (width + most_outer) + most_outer**2)
    if width > MOST_INNER or most_outer > _MOST_OUTER or entries > MOST_ENTRIES:
        raise TooManyEffectsError

    inner_terms, outer_terms = np.full((clusters, most_blocks, width), -1), np.full((clusters, most_outer), -1)
    inner_terms[of_block, block_ranks] = np.repeat(np.arange(len(terms)), widths * is_inner)
    outer_terms[of_effect, effect_ranks] = np.repeat(np.arange(len(terms)), outer_sizes)
    padded = (of_block * most_blocks + block_ranks)[blocks, None]
    inner = padded * width + np.arange(width)
    return RandomDesign(
        _effects(inner_terms, inner, inner_values),
        _effects(outer_terms, (of_effect * most_outer + effect_ranks)[outer], outer_values),
        _products(inner, inner_values, effect_ranks[outer], outer_values, inner_terms.size, most_outer),
        LinearMap(padded, np.ones((rows, 1)), clusters * most_blocks),
        rows,
    )
