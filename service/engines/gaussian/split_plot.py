"""Repeated measures in groups of any sizes, where each subject has every within-subject cell equally often.

Rotating each subject's values onto orthonormal within-subject contrasts gives one stratum for each within-subject
term. Given σ², the strata are independent. Each is a between-subject regression, with only its own few g's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from service.engines.frame import Factor, Term
from service.engines.gaussian import balanced
from service.engines.gaussian.balanced import Stratum, SumOfSquares
from service.engines.gaussian.correlated import CorrelatedTerms, UnsuitedError
from service.engines.gaussian.design import DesignMatrix, contrasts, standardised
from service.engines.gaussian.fit import Outcome
from service.engines.gaussian.strata import NO_RESIDUAL, projection_error
from service.engines.linear import Scales
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue

_MOST_TERMS = 4
"""In one stratum. Two crossed between-subject factors need four, and a product grid over more is too large."""
_MOST_CONDITION = 1e4
"""Of a stratum's columns. Elimination loses its square times ε, which must stay below the error of the rules."""


def _combinations(factors: Sequence[Factor], rows: int) -> Indices:
    """Each row's index among the combinations of levels that occur."""
    found = np.zeros(rows, dtype=np.intp)
    for codes, levels in factors:
        found = np.unique(found * len(levels) + codes, return_inverse=True)[1]
    return found


@dataclass
class SplitPlot:
    design: DesignMatrix
    fixed: Sequence[Term]
    random: Sequence[Term]
    within: frozenset[str]
    """The factors that vary within subjects."""
    rows: Indices
    """Shape (subjects, rows of a subject), with the within-subject cells in the same order for every subject."""

    @classmethod
    def of(cls, design: DesignMatrix, fixed: Sequence[Term], random: Sequence[Term]) -> Self | None:
        # Terms with a covariate share one g, so two of them would tie the strata together.
        slopes = sum(design.columns[term].has_covariate for term in fixed)
        if len({term.group for term in random}) != 1 or slopes > 1 or np.any(design.counts != 1):
            return None
        factors, names = design.frame.factors, {name for term in (*fixed, *random) for name in term.variables}
        values = {name: factors[name].codes if name in factors else design.frame.covariates[name] for name in names}
        subjects = _combinations([factors[name] for name in random[0].group], design.frame.rows)
        if np.ptp(np.bincount(subjects)):
            return None
        order = np.lexsort([*(values[name] for name in sorted(names)), subjects])
        rows = order.reshape(subjects.max() + 1, -1)
        within = frozenset(name for name in names if np.any(values[name][rows] != values[name][rows[:, :1]]))
        if not within <= set(factors) or not all(within.issuperset(term.variables) for term in random):
            return None
        cells = _combinations([factors[name] for name in within], rows.size)[rows]
        counts = np.bincount(cells[0])
        is_complete = len(counts) == math.prod(len(factors[name].levels) for name in within)
        if not is_complete or np.ptp(counts) or np.any(cells != cells[0]):
            return None
        return cls(design, fixed, random, within, rows)

    def _product(self, names: frozenset[str], rows: Indices) -> Floats:
        """The columns of the product of these variables, in these rows."""
        frame, found = self.design.frame, np.ones((len(rows), 1))
        for name in sorted(names):
            if name in frame.factors:
                own = contrasts(len(frame.factors[name].levels))[frame.factors[name].codes[rows]]
            else:
                own = standardised(frame.covariates[name], self.design.counts)[0][rows, None]
            found = (found[:, :, None] * own[:, None]).reshape(len(rows), -1)
        return found

    def _between(self, part: frozenset[str]) -> dict[Term, Floats]:
        """The between-subject columns of the terms whose within-subject factors are `part`."""
        found = {
            term: self._product(frozenset(term.variables) - part, self.rows[:, 0])
            for term in self.fixed
            if self.within.intersection(term.variables) == part
        }
        return found if part else {term: each - each.mean(axis=0) for term, each in found.items()}

    def _scaled(self, term: Term, columns: Floats, scales: Scales) -> Floats:
        """Columns whose coefficients are iid in the prior, with the scale of the terms of factors."""
        if not self.design.columns[term].has_covariate:
            return columns
        return np.linalg.qr(columns)[0] * (math.sqrt(self.design.observations) * scales.covariate / scales.fixed)

    def log_bayes_factors(self, outcome: Outcome, scales: Scales, models: Indices) -> LogValue | None:
        """Against the random terms alone. Shape (models, scales). None where this method cannot be accurate."""
        try:
            if np.size(scales.random) == scales.size or not self.design.frame.covariates:
                return self._integrate(outcome, scales, models)
            # A table holds one ratio of the covariate's scale to the factors'.
            points = zip(*np.broadcast_arrays(*scales), strict=True)
            curve = [self._integrate(outcome, Scales._make(each), models) for each in points]
            return LogValue(*np.concatenate(curve, axis=2))
        except UnsuitedError:
            return None

    def _integrate(self, outcome: Outcome, scales: Scales, models: Indices) -> LogValue:
        left, slopes = outcome.values[self.rows], {frozenset(term.variables) for term in self.random}
        strata, pooled, blocks = list[Stratum](), list[CorrelatedTerms](), list[CorrelatedTerms]()
        for part in dict.fromkeys(self.within.intersection(term.variables) for term in (*self.random, *self.fixed)):
            basis, between = self._product(part, self.rows[0]), self._between(part)
            length = float(np.linalg.norm(basis[:, 0]))
            x = np.hstack([left[:, :0], *between.values()])
            spend(CALL + left.size * basis.shape[1] + x.size * x.shape[1] / 10)
            if len(between) > _MOST_TERMS or x.shape[1] > len(x) or (between and np.linalg.cond(x) > _MOST_CONDITION):
                raise UnsuitedError
            scores, span = left @ basis / length, np.linalg.qr(x)[0]
            fitted = span @ (span.T @ scores)
            columns = {
                1 << self.fixed.index(term): self._scaled(term, each * length, scales) for term, each in between.items()
            }
            terms = [CorrelatedTerms(columns, fitted, scales.fixed**2)] if columns else []
            blocks += terms
            if part in slopes:
                df = (len(x) - (not part) - x.shape[1]) * basis.shape[1]
                own = SumOfSquares(df, float(np.sum((scores - fitted) ** 2)), (length * scales.random) ** 2)
                strata.append(Stratum(own, terms))
            else:  # its error joins the residual
                pooled += terms
            left = left - (scores if part in slopes else fitted) @ basis.T / length
        df = left.size - 1 - sum(each.df for each in strata) - sum(each.df for each in pooled)
        residual, errors = SumOfSquares(df, float(np.sum(left**2))), [each.error for each in strata]
        if any(each.df < 1 or each.squares < NO_RESIDUAL for each in (residual, *errors)):
            raise UnsuitedError
        value, error = balanced.log_bayes_factors(Stratum(residual, pooled), strata, models)
        rounding = projection_error(residual, [*errors, *blocks]) * (models > 0)
        return LogValue(value, error + (rounding + sum(each.error(models) for each in blocks))[:, None])
