"""Counts in categories, under fixed proportions or a symmetric Dirichlet prior that an order may restrict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from schemas.constraints import CategoryOrder
from schemas.data.counts.multinomial import MultinomialData
from schemas.hypotheses import CategoriesHypothesis
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json, range_faults
from schemas.wire.record import declarations
from service.engines.orders import ContradictionError, Order
from service.handlers.model import Candidate, Model, Sensitivity, Variation
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.gamma_order import GammaOrder, TangledOrderError
from service.numerics.log_value import LogValue, rounded, stacked
from service.numerics.special import deviance_from, log_dirichlet_multinomial, log_factorial_remainder


@dataclass(frozen=True)
class CategoriesCandidate(Candidate):
    proportions: Floats | None = None
    constraints: Sequence[CategoryOrder] = ()
    order: GammaOrder | None = None
    ordered: Sequence[int] = ()
    """The indices of the categories that `order` constrains."""

    def describe(self) -> Json:
        if self.proportions is not None:
            return {"proportions": self.proportions.tolist()}
        return {"constraints": self.constraints} if self.constraints else {"description": "the proportions are free"}


def _fixed(name: str, weight: float, shares: Sequence[float]) -> CategoriesCandidate:
    return CategoriesCandidate(name, weight, np.array(shares) / sum(shares))


class MultinomialModel(Model[CategoriesCandidate]):
    data_type = MultinomialData
    data: MultinomialData
    kind = "probability"

    @property
    def phrases(self) -> Sequence[str]:
        about = "".join(f" of {name}" for name in self.data.names.variables)
        if len(set(self.data.expected or ())) > 1:
            return f"the expected proportions{about}", "other proportions"
        return "equal proportions", f"unequal proportions{about}"

    def default_hypotheses(self) -> Sequence[CategoriesCandidate]:
        return [
            _fixed("H0", 1.0, self.data.expected or [1.0] * len(self.data.counts)),
            CategoriesCandidate("H1", self.test.prior_odds or 1.0),
        ]

    def candidates(self, hypotheses: Sequence[CategoriesHypothesis]) -> Sequence[CategoriesCandidate]:
        if len(set(self.data.expected or ())) > 1 and not any(each.proportions for each in hypotheses):
            detail = (
                "`expected` sets the default H0, and has no part in your own hypotheses: one with no claim is free, "
                "and an order is of the proportions themselves. Give it as a hypothesis's `proportions`, or drop it."
            )
            raise InvalidRequestError(Fault(("hypotheses",), detail))
        return [self._candidate(each, index) for index, each in enumerate(hypotheses)]

    def _candidate(self, hypothesis: CategoriesHypothesis, index: int) -> CategoriesCandidate:
        name, weight = hypothesis.name, hypothesis.prior_weight
        if hypothesis.proportions:
            return _fixed(name, weight, hypothesis.proportions)
        if not hypothesis.constraints:
            return CategoriesCandidate(name, weight)
        named, labels = hypothesis.ordered_labels, list(self.data.labels or ())
        pairs = [(named.index(low), named.index(high)) for each in hypothesis.constraints for low, high in each.pairs]
        try:
            order = GammaOrder(Order(len(named), pairs).less)
        except ContradictionError:
            detail = "These orders contradict each other, so no proportions satisfy them. Drop one."
        except TangledOrderError:
            detail = "This leaves too many rankings open. Put fewer labels in an inner list, or order more of them."
        else:
            ordered = [labels.index(each) for each in named]
            return CategoriesCandidate(name, weight, None, hypothesis.constraints, order, ordered)
        raise InvalidRequestError(Fault(("hypotheses", index, "constraints"), detail))

    def log_marginals(self, hypotheses: Sequence[CategoriesCandidate]) -> LogValue:
        return self._log_marginals_at(hypotheses, np.array([self.data.concentration]))

    def _log_marginals_at(self, hypotheses: Sequence[CategoriesCandidate], concentrations: Floats) -> LogValue:
        columns = [stacked([self._log_marginal(each, value) for each in hypotheses]) for value in concentrations]
        return LogValue(*np.stack(columns, axis=2))

    def _log_marginal(self, hypothesis: CategoriesCandidate, concentration: float) -> LogValue:
        counts = np.array(self.data.counts, dtype=np.float64)
        spend(CALL + 50 * len(counts))
        total = counts.sum()
        condition = 16 * len(counts) + np.sqrt(total)
        if hypothesis.proportions is not None:
            falls = log_factorial_remainder(counts) + deviance_from(counts, total * hypothesis.proportions)
            return rounded(log_factorial_remainder(total) - falls.sum(), condition)
        free = rounded(log_dirichlet_multinomial(counts, np.full_like(counts, concentration)), condition)
        if hypothesis.order is None:
            return free
        after = hypothesis.order.log_chance(counts[hypothesis.ordered] + concentration)
        return free.plus(after).minus(rounded(hypothesis.order.log_even_chance()))

    def sensitivity(self, hypotheses: Sequence[CategoriesCandidate], variation: Variation) -> Sensitivity:
        """The concentration enters the prior of every hypothesis without fixed proportions."""
        field = self.field_to_vary(variation, "concentration")
        if all(each.proportions is not None for each in hypotheses):
            detail = "Fixed proportions have no prior to vary. Compare a free or an ordered hypothesis."
            raise InvalidRequestError(Fault(("hypotheses",), detail))
        faults_at = partial(range_faults, declarations(MultinomialData)[field].field)
        return Sensitivity(
            field, float(self.data.concentration), partial(self._log_marginals_at, hypotheses), faults_at
        )
