"""Detects a balanced design, and builds its ANOVA table.

Balanced means that each term's columns are orthogonal with equal norms, that the fixed terms are mutually orthogonal
and so are the random ones, and that each fixed term lies in the span of one random term or is orthogonal to them all.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np

from service.engines.frame import Term
from service.engines.gaussian import balanced
from service.engines.gaussian.balanced import Source, Stratum, SumOfSquares
from service.engines.gaussian.design import DesignMatrix, dense
from service.engines.gaussian.fit import Outcome
from service.engines.linear import Scales
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue

_ROUNDING = 1e-12
"""A relative departure from balance that rounding alone can explain."""
NO_RESIDUAL = 1e-18
"""An error term counts as zero if it is a smaller fraction of the total sum of squares."""


def projection_error(residual: SumOfSquares, sources: Iterable[Source]) -> float:
    """Projections are rounded relative to the outcome's total spread, which matters for a small sum of squares."""
    unit = residual.squares / residual.df
    slope = sum(min(each.squares / unit, 4 * each.df + 40) ** 0.5 for each in sources)
    return float(8 * EPSILON * slope / unit**0.5)


class Strata:
    def __init__(self, design: DesignMatrix, fixed: Sequence[Term], random: Sequence[Term]) -> None:
        self.design, self.fixed, self.random = design, fixed, random
        self.norms: dict[Term, float] = {}
        """The squared norm, x′x, that a term's columns share."""
        self.stratum_of: dict[Term, Term] = {}
        """The random term in whose span a fixed term lies, which is its error stratum."""

    @classmethod
    def of(cls, design: DesignMatrix, fixed: Sequence[Term], random: Sequence[Term]) -> Self | None:
        # Covariates share one g, so with two or more the integral does not factor by term.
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
            norm = self.norms[term] = float(diagonal.mean())
            off_diagonal = (abs(products).sum() - diagonal.sum()) / len(diagonal)
            if not norm or max(np.ptp(diagonal), off_diagonal) > _ROUNDING * norm:
                return False
            if term.variables and abs(sums[raw] if basis is None else sums[raw] @ basis).max() > _ROUNDING * norm:
                return False
        for pair in (*combinations(self.fixed, 2), *combinations(self.random, 2)):
            products, is_crossed = self._products(*pair), not (pair[0].variables or pair[1].variables)
            # Both sets of indicators span the intercept. Apart from it, they are orthogonal if all counts are equal.
            gap = products.max() - products.min() if is_crossed else abs(products).max()
            if gap > _ROUNDING * max(map(self.norms.__getitem__, pair)):
                return False
        for term, stratum in ((term, stratum) for term in self.fixed for stratum in self.random):
            overlap = np.sum(self._products(stratum, term) ** 2) / self.norms[term] / self.norms[stratum]
            if abs(overlap - design.columns[term].size) < _ROUNDING:
                self.stratum_of[term] = stratum
            elif overlap > _ROUNDING**2:
                return False
        return True

    def _projection(self, term: Term, values: Floats) -> Floats:
        (raw, basis, _), design = self.design.columns[term], self.design
        coefficients, sums = np.zeros(design.products.shape[0]), (design.weighted_transpose @ values)[raw]
        coefficients[raw] = (sums if basis is None else basis @ (sums @ basis)) / self.norms[term]
        return design.matrix @ coefficients

    def log_bayes_factors(self, outcome: Outcome, scales: Scales, models: Indices) -> LogValue | None:
        """Against the random terms alone. Shape (models, scales). None if an error term is zero."""
        design, left = self.design, outcome.values
        sources: dict[Term, SumOfSquares] = {}
        for term in (*self.fixed, *self.random):
            projection, columns = self._projection(term, left), design.columns[term]
            left, df, norm = left - projection, float(columns.size), self.norms[term]
            if term.group:
                df -= (not term.variables) + sum(
                    sources[each].df for each, host in self.stratum_of.items() if host == term
                )
                multiplier, bit = norm * scales.random**2, 0
            else:
                multiplier = (
                    design.observations * scales.covariate**2 if columns.has_covariate else norm * scales.fixed**2
                )
                bit = 1 << self.fixed.index(term)
            sources[term] = SumOfSquares(df, float(design.counts @ projection**2), multiplier, bit)
        df = design.observations - 1 - sum(source.df for source in sources.values())
        residual = SumOfSquares(df, float(design.counts @ left**2 + outcome.within))
        errors = [residual, *(sources[term] for term in self.random)]
        if any(each.df < 1 or each.squares < NO_RESIDUAL for each in errors):
            return None

        def stratum(error: SumOfSquares, host: Term | None) -> Stratum:
            terms = [sources[term] for term in self.fixed if self.stratum_of.get(term) == host]
            first, *rest = (each._replace(squares=each.squares * df / residual.squares) for each in (error, *terms))
            return Stratum(first, rest)

        strata = [stratum(sources[term], term) for term in self.random]
        value, error = balanced.log_bayes_factors(stratum(residual, None), strata, models)
        return LogValue(value, error + projection_error(residual, sources.values()) * (models[:, None] > 0))
