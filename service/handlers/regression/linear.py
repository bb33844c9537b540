"""What the handlers of linear models share."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np

from schemas.data.regression.linear import NULL_MODEL, TermsSummary
from schemas.hypotheses import LinearTest, TermsHypothesis
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json, range_faults, standard_scale
from service.handlers.model import C, Candidate, FixedCandidate, Inclusion, Model, Sensitivity, Variation, two_models
from service.numerics.arrays import Floats, Indices, floats
from service.numerics.budget import spend
from service.numerics.interpolation import on_knots
from service.numerics.log_value import LogValue, stacked

_COST_OF_A_SUBSET = 100
MOST_MODELS = 2**15

ANOVA_SCALES = (0.5, math.sqrt(2) / 2, 1.0)
REGRESSION_SCALES = (math.sqrt(2) / 4, 0.5, math.sqrt(2) / 2)


class _Knots(NamedTuple):
    step: float
    """In the log of a scale."""
    nearest: int
    tolerance: float
    """As a share of the log. A value that the knots miss by more is worked out by itself."""


_EXACT_KNOTS, _ROUGH_KNOTS = _Knots(0.15, 14, 1e-7), _Knots(0.25, 6, 1e-3)


class LinearModel(Model[C]):
    test: LinearTest
    kind = "relative"

    @property
    def scale_fields(self) -> tuple[str, ...]:
        return ("scale",)

    @property
    def scale(self) -> Floats:
        return floats(self.scale_of(self.test.scale))

    @property
    def settings(self) -> LinearTest:
        return self.test.replace(scale=self.scale_of(self.test.scale), prior_odds=None)

    def sensitivity(self, hypotheses: Sequence[C], variation: Variation) -> Sensitivity:
        """A scale that all the models share."""
        field = self.only_field(variation, *self.scale_fields)
        return Sensitivity(
            field,
            float(getattr(self.settings, field)),
            lambda values: self.log_marginals_at(hypotheses, field, values),
            lambda value: range_faults(standard_scale(), value),
        )

    def log_marginals_at(self, hypotheses: Sequence[C], field: str, values: Floats) -> LogValue:
        return type(self)(self.data, self.test.replace(**{field: values})).log_marginals(hypotheses)


class OneBlockModel(LinearModel[FixedCandidate]):
    """One block of effects, against the model without it."""

    @abstractmethod
    def log_bayes_factor(self) -> LogValue: ...

    def default_hypotheses(self) -> Sequence[FixedCandidate]:
        return two_models(self.test, "none of the tested effects", "the tested effects, with a Cauchy prior")

    def log_marginals(self, hypotheses: Sequence[FixedCandidate]) -> LogValue:
        log_factor = self.log_bayes_factor()
        zero = LogValue(np.zeros_like(log_factor.value), 0.0)
        return stacked([zero if each.is_null else log_factor for each in hypotheses])


@dataclass(frozen=True)
class TermsCandidate(Candidate):
    terms: tuple[str, ...]

    def describe(self) -> Json:
        return {"terms": self.terms}


class TermsModel(LinearModel[TermsCandidate]):
    """Models are sets of terms. As an integer, a model has bit i set where it has term i."""

    selects_terms = True

    def log_bayes_factors(self, models: Indices) -> LogValue:
        """Against the model with no terms: a line for each model, and a column for each value of a scale."""
        raise NotImplementedError

    @property
    @abstractmethod
    def terms(self) -> Sequence[str]: ...

    def default_sets(self) -> Iterable[tuple[str, ...]]:
        """By size, and then in the order of their terms."""
        spend(_COST_OF_A_SUBSET * (1 << len(self.terms)))
        return (each for size in range(len(self.terms) + 1) for each in combinations(self.terms, size))

    def weight_of_size(self, size: int) -> float:
        return 1.0

    def default_hypotheses(self) -> Sequence[TermsCandidate]:
        odds = self.test.prior_odds or 1.0
        return [
            TermsCandidate(
                " + ".join(terms) or NULL_MODEL, self.weight_of_size(len(terms)) * (odds if terms else 1), terms
            )
            for terms in self.default_sets()
        ]

    def candidate(self, hypothesis: TermsHypothesis) -> TermsCandidate:
        named = {cast(TermsSummary, self.data).term_named(name) for name in hypothesis.terms}
        return TermsCandidate(
            hypothesis.name, hypothesis.prior_weight, tuple(term for term in self.terms if term in named)
        )

    def models(self, hypotheses: Sequence[TermsCandidate]) -> Indices:
        bits = {term: 1 << position for position, term in enumerate(self.terms)}
        return np.array([sum(map(bits.__getitem__, each.terms)) for each in hypotheses])

    def log_marginals(self, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        return self.log_bayes_factors(self.models(hypotheses))

    def log_marginals_at(self, hypotheses: Sequence[TermsCandidate], field: str, values: Floats) -> LogValue:
        """Interpolated in the log of the scale, which takes fewer integrals and smooths those that are sampled.

        The user's own scale is a knot.
        """
        own = float(getattr(self.settings, field))
        known = self._knots.setdefault((field, *(each.name for each in hypotheses)), {})

        def at(wanted: Floats) -> LogValue:
            if new := sorted(set(wanted.tolist()) - known.keys()):
                found = self.log_marginals_at_each(hypotheses, field, np.array(new))
                columns = np.broadcast_to(found, (2, len(hypotheses), len(new))).transpose(2, 0, 1)
                known.update(zip(new, columns, strict=True))
            return LogValue(*np.stack([known[value] for value in wanted.tolist()], axis=2))

        is_exact = at(np.array([own])).error.max() < _EXACT_KNOTS.tolerance
        step, count, tolerance = _EXACT_KNOTS if is_exact else _ROUGH_KNOTS
        found, missed = on_knots(lambda knots: at(own * np.exp(step * knots)), np.log(values / own) / step, count)
        value, error = found.value, found.error + missed
        if (are_missed := ~np.all(missed <= tolerance * np.maximum(1, abs(value)), axis=0)).any():
            value[:, are_missed], error[:, are_missed] = at(values[are_missed])
        return LogValue(value, error)

    def log_marginals_at_each(self, hypotheses: Sequence[TermsCandidate], field: str, values: Floats) -> LogValue:
        """With no interpolation, at rising values."""
        return super().log_marginals_at(hypotheses, field, values)

    @cached_property
    def _knots(self) -> dict[tuple[str, ...], dict[float, Floats]]:
        return {}

    def inclusions(self, hypotheses: Sequence[TermsCandidate], *, are_default: bool) -> Sequence[Inclusion]:
        models = self.models(hypotheses)
        return [Inclusion(term, models >> bit & 1 == 1) for bit, term in enumerate(self.terms)]


class FactorialModel(TermsModel):
    named_scales = ANOVA_SCALES

    @property
    @abstractmethod
    def variables_of_terms(self) -> Mapping[str, frozenset[object]]:
        """In order, with every term after those below it."""

    @property
    def terms(self) -> Sequence[str]:
        return list(self.variables_of_terms)

    def default_sets(self) -> Iterable[tuple[str, ...]]:
        """An interaction comes with the terms below it."""
        variables, sets = list(self.variables_of_terms.values()), [tuple[int, ...]()]
        for position, own in enumerate(variables):
            below = {at for at, other in enumerate(variables) if other < own}
            sets += [(*each, position) for each in sets if below.issubset(each)]
            if len(sets) > MOST_MODELS:
                detail = (
                    f"The formula has over {MOST_MODELS:,} models, more than can be weighed. Put the terms that need "
                    "no test in `test.keep`, or give the models that matter as `hypotheses`."
                )
                raise InvalidRequestError(Fault(("data", "formula"), detail))
        names = self.terms
        return [tuple(names[at] for at in each) for each in sorted(sets, key=lambda each: (len(each), each))]

    def inclusions(self, hypotheses: Sequence[TermsCandidate], *, are_default: bool) -> Sequence[Inclusion]:
        models, factors = self.models(hypotheses), list(self.variables_of_terms.values())
        found = []
        for bit, inclusion in enumerate(super().inclusions(hypotheses, are_default=are_default)):
            above = sum(1 << other for other, wider in enumerate(factors) if wider > factors[bit])
            with_term = inclusion.has_term & (models & above == 0) & np.isin(models ^ 1 << bit, models)
            without = np.isin(models, models[with_term] ^ 1 << bit)
            found.append(inclusion._replace(matched=(with_term, without)))
        return found
