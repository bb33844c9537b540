"""Whether a design is balanced, and if so its table of sums of squares.

It is balanced where each term's columns are orthogonal with one length, terms of one kind are orthogonal to each
other, and each fixed term lies wholly within one random term or is orthogonal to them all.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np

from service.engines.frame import Term
from service.engines.gaussian import balanced
from service.engines.gaussian.balanced import Line, Stratum
from service.engines.gaussian.design import Design, dense
from service.engines.gaussian.fit import Outcome
from service.engines.linear import Scales
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue

_ROUNDING = 1e-12
"""A relative departure from balance that rounding alone can explain."""
_NO_RESIDUAL = 1e-18
"""As a share of the total sum of squares. An error line with less counts as empty."""


class Strata:
    def __init__(self, design: Design, fixed: Sequence[Term], random: Sequence[Term]) -> None:
        self.design, self.fixed, self.random = design, fixed, random
        self.lengths: dict[Term, float] = {}
        """The sum of squares of each of a term's columns."""
        self.homes: dict[Term, Term] = {}
        """The random term that a fixed one lies in."""

    @classmethod
    def of(cls, design: Design, fixed: Sequence[Term], random: Sequence[Term]) -> Self | None:
        # Covariates share one g, which does not nest.
        if sum(design.columns[term].has_covariate for term in fixed) > 1:
            return None
        found = cls(design, fixed, random)
        return found if found._is_balanced() else None

    def _products(self, first: Term, second: Term) -> Any:
        """May be sparse between two random terms."""
        (rows, left, _), (columns, right, _) = self.design.columns[first], self.design.columns[second]
        spend(CALL)
        products = self.design.products[rows.ravel()][:, columns.ravel()]
        products = products if right is None else products @ right
        return products if left is None else left.T @ products

    def _is_balanced(self) -> bool:
        design, sums = self.design, dense(self.design.products[[0]])[0]
        for term in (*self.fixed, *self.random):
            (raw, basis, _), products = design.columns[term], self._products(term, term)
            diagonal = products.diagonal()
            length = self.lengths[term] = float(diagonal.mean())
            off_diagonal = (abs(products).sum() - diagonal.sum()) / len(diagonal)
            if not length or max(np.ptp(diagonal), off_diagonal) > _ROUNDING * length:
                return False
            if term.variables and abs(sums[raw] if basis is None else sums[raw] @ basis).max() > _ROUNDING * length:
                return False
        for pair in (*combinations(self.fixed, 2), *combinations(self.random, 2)):
            products, is_crossed = self._products(*pair), not (pair[0].variables or pair[1].variables)
            # Two sets of indicators both hold the intercept, so they are orthogonal where all cells are equally full.
            gap = products.max() - products.min() if is_crossed else abs(products).max()
            if gap > _ROUNDING * max(map(self.lengths.__getitem__, pair)):
                return False
        for term, stratum in ((term, stratum) for term in self.fixed for stratum in self.random):
            overlap = np.sum(self._products(stratum, term) ** 2) / self.lengths[term] / self.lengths[stratum]
            if abs(overlap - design.columns[term].size) < _ROUNDING:
                self.homes[term] = stratum
            elif overlap > _ROUNDING**2:
                return False
        return True

    def _projection(self, term: Term, values: Floats) -> Floats:
        (raw, basis, _), design = self.design.columns[term], self.design
        coefficients, sums = np.zeros(design.products.shape[0]), (design.weighted_transpose @ values)[raw]
        coefficients[raw] = (sums if basis is None else basis @ (sums @ basis)) / self.lengths[term]
        return design.matrix @ coefficients

    def log_bayes_factors(self, outcome: Outcome, scales: Scales, models: Indices) -> LogValue | None:
        """Against the random terms alone. A model has bit i for fixed term i. None where an error line is empty."""
        design, left = self.design, outcome.values
        lines: dict[Term, Line] = {}
        for term in (*self.fixed, *self.random):
            projection, columns = self._projection(term, left), design.columns[term]
            left, df, length = left - projection, float(columns.size), self.lengths[term]
            if term.group:
                df -= (not term.variables) + sum(lines[each].df for each, home in self.homes.items() if home == term)
                stretch, bit = length * scales.random**2, 0
            else:
                stretch = (
                    design.observations * scales.covariate**2 if columns.has_covariate else length * scales.fixed**2
                )
                bit = 1 << self.fixed.index(term)
            lines[term] = Line(df, float(design.counts @ projection**2), stretch, bit)
        df = design.observations - 1 - sum(line.df for line in lines.values())
        residual = Line(df, float(design.counts @ left**2 + outcome.within))
        if any(line.df < 1 or line.squares < _NO_RESIDUAL for line in (residual, *map(lines.__getitem__, self.random))):
            return None

        def stratum(error: Line, home: Term | None) -> Stratum:
            terms = [lines[term] for term in self.fixed if self.homes.get(term) == home]
            first, *rest = (line._replace(squares=line.squares * df / residual.squares) for line in (error, *terms))
            return Stratum(first, rest)

        strata = [stratum(lines[term], term) for term in self.random]
        value, error = balanced.log_bayes_factors(stratum(residual, None), strata, models)
        # Each projection is rounded at the scale of the whole outcome, which matters for a small sum of squares.
        unit = residual.squares / df
        rounding = (
            8 * EPSILON * sum(min(line.squares / unit, 4 * line.df + 40) ** 0.5 for line in lines.values()) / unit**0.5
        )
        return LogValue(value, error + rounding * (models[:, None] > 0))
