"""A meta-analysis's moderators, as the terms and columns of a linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.linear import Scales
from service.engines.sampled.columns import basis, prior_sd, term_columns, unit
from service.handlers.regression.space import ModelSpace
from service.numerics.arrays import Floats


@dataclass(frozen=True)
class Moderators:
    terms: Sequence[Term]
    frame: Frame
    scale: float
    """The prior sd of the difference between two levels. A standardised slope has half of it."""

    @cached_property
    def sets(self) -> list[int]:
        """Every subset, as a mask."""
        return [each.mask for each in ModelSpace(self.terms, frame=self.frame).default_hypotheses(None)]

    @cached_property
    def columns(self) -> list[Floats]:
        """Each moderator's, times the prior sd of their coefficients."""
        return [self._columns(term) for term in self.terms]

    def effects(self, term: Term) -> tuple[Sequence[str | None], Floats]:
        """A term's levels, and the weights of all the `columns` that give their effects in the data's units."""
        levels = self.frame.factors[term.name].levels if term.name in self.frame.factors else [None]
        own = basis(self.frame, term) * self._sd(term) / unit(self.frame, term)
        blocks = [np.zeros((len(own), each.shape[1])) for each in self.columns]
        blocks[self.terms.index(term)] = own
        return levels, np.hstack(blocks)

    def _sd(self, term: Term) -> Floats:
        return prior_sd(self.frame, term, Scales(self.scale, self.scale / 2))

    def _columns(self, term: Term) -> Floats:
        """A covariate that has not yet varied, at an early look, has none."""
        if term.name in self.frame.covariates and not np.ptp(self.frame.covariates[term.name]):
            return np.empty((self.frame.rows, 0))
        return term_columns(self.frame, term) * self._sd(term)
