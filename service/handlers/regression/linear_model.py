from collections.abc import Sequence
from functools import cached_property

import numpy as np

from schemas.data.regression.linear import ODDS_NEED_TWO_MODELS
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.hypotheses import SCALE_NAMES, LinearModelTest
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from service.engines.frame import Frame, Term
from service.engines.gaussian import many
from service.engines.gaussian.design import Design
from service.engines.gaussian.equations import Equations, Scales
from service.frames.formula import Formula
from service.frames.observations import observations_of
from service.handlers.model import Sensitivity, Variation, refuse
from service.handlers.regression.linear import REGRESSION_SCALES, TermsCandidate
from service.handlers.regression.observed import Observed, ObservedModel
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

_FOR_SCALES = {
    "scale": "terms of factors alone",
    "covariate_scale": "fixed terms with a covariate",
    "random_scale": "random terms",
}


class FormulaModel(ObservedModel):
    """A formula's models of some observations."""

    test: LinearModelTest
    # A comparison of two models then has four such errors, which come to under 5e-3.
    tolerance, allowed_error = 1.2e-3, 5e-3
    design_path = ("data", "formula")

    def __init__(self, data: Summary, test: LinearModelTest, observed: Observed) -> None:
        super().__init__(data, test)
        self._observed = observed
        if not self.tested:
            path = ("test", "keep") if observed.fixed else self.design_path
            raise InvalidRequestError(
                Fault(path, "No fixed term is left to test. Add one to the formula, or keep fewer.")
            )
        if test.prior_odds is not None and len(self.tested) > 1:
            refuse("prior_odds", ODDS_NEED_TWO_MODELS)
        for field, terms in _FOR_SCALES.items():
            if getattr(test, field) is not None and field not in self.scale_fields:
                others = " or ".join(f"`{each}`" for each in self.scale_fields)
                refuse(field, f"This is the scale of {terms}, and the formula has none. Drop it, or give {others}.")

    @property
    def observed(self) -> Observed:
        return self._observed

    @cached_property
    def kept(self) -> Sequence[Term]:
        kept = [self.term_named(name, ("test", "keep", at)) for at, name in enumerate(self.test.keep or ())]
        for term in self.observed.fixed:
            if term not in kept and any(set(term.variables) < set(each.variables) for each in kept):
                refuse("keep", f"An interaction comes with its lower terms. Keep {quoted(term.name)} too.")
        return [term for term in self.observed.fixed if term in kept]

    @property
    def scale_fields(self) -> tuple[str, ...]:
        return self._scale_fields_of([*self.observed.fixed, *self.observed.random])

    def _scale_fields_of(self, terms: Sequence[Term]) -> tuple[str, ...]:
        covariates = set(self.observed.frame.covariates)
        used = {
            "random_scale" if term.group else "scale" if covariates.isdisjoint(term.variables) else "covariate_scale"
            for term in terms
        }
        return tuple(field for field in _FOR_SCALES if field in used)

    def sensitivity(self, hypotheses: Sequence[TermsCandidate], variation: Variation) -> Sensitivity:
        """A scale that the compared models lack would give a flat curve, which reads as robust evidence."""
        sets = [set(each.terms) for each in hypotheses]
        present, shared = set.union(*sets), set.intersection(*sets)
        differing = [term for term in self.tested if term.name in present - shared]
        used = self._scale_fields_of([*self.fixed_terms(present), *self.observed.random])
        if variation.field in self.scale_fields and variation.field not in used:
            detail = f"This is the scale of {_FOR_SCALES[variation.field]}, and the compared models have none."
            raise InvalidRequestError(Fault(("vary", "field"), f"{detail} Drop `field`, or change `compare`."))
        field = variation.field or next(iter(self._scale_fields_of(differing) or used), None)
        return super().sensitivity(hypotheses, variation._replace(field=field))

    def scales_of(self, test: LinearModelTest) -> Scales:
        covariate = test.covariate_scale or "medium"
        if isinstance(covariate, str):
            covariate = REGRESSION_SCALES[SCALE_NAMES.index(covariate)]
        return Scales(super().scales_of(test).fixed, covariate, test.random_scale or 1.0)

    @property
    def settings(self) -> LinearModelTest:
        scales = {
            field: scale for field, scale in zip(_FOR_SCALES, self.scales, strict=True) if field in self.scale_fields
        }
        return self.test.replace(**scales, keep=[term.name for term in self.kept] or None, prior_odds=None)

    def require_residual(self) -> None:
        self.unmerged.fit(self.bits(self.terms))


class LinearModelModel(FormulaModel):
    data_type = LinearModelData

    def __init__(self, data: LinearModelData, test: LinearModelTest, given: Summary | None = None) -> None:
        formula, frame, outcome, echo = observations_of(data)
        super().__init__(echo, test, Observed(frame, formula.fixed, formula.random, outcome))

    @staticmethod
    def for_outcomes(formula: Formula, frame: Frame, outcomes: Floats, test: LinearModelTest) -> "ManyOutcomesModel":
        """`outcomes` has a column for each, with no missing value."""
        return ManyOutcomesModel(
            LinearModelData.blank(), test, Observed(frame, formula.fixed, formula.random, outcomes)
        )


class ManyOutcomesModel(FormulaModel):
    """Its marginal likelihoods have a column for each outcome. One with no result has NaN, and a reason in `faults`."""

    @cached_property
    def faults(self) -> dict[int, InvalidRequestError]:
        return {}

    def log_marginals(self, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        frame, fixed, random, outcomes, _ = self.observed
        value, error = np.full((2, len(hypotheses), outcomes.shape[1]), np.nan)
        if all(type(each) is TermsCandidate for each in hypotheses):
            with self.refusing():
                value[:], error[:] = self._shared(Design(frame, [*fixed, *random]), hypotheses)
        for column in np.isnan(value).any(axis=0).nonzero()[0].tolist():
            alone = FormulaModel(self.data, self.test, self.observed._replace(outcome=outcomes[:, column]))
            try:
                value[:, [column]], error[:, [column]] = alone.log_marginals(hypotheses)
            except InvalidRequestError as fault:
                value[:, column], error[:, column], self.faults[column] = np.nan, np.inf, fault
        return LogValue(value, error)

    def _shared(self, design: Design, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        _, _, random, outcomes, _ = self.observed
        found: dict[tuple[str, ...], LogValue] = {}
        # The whole model goes first: an outcome that it cannot serve is left to the others, which is quicker.
        rows, shape = np.arange(outcomes.shape[1]), (2, outcomes.shape[1])
        for names in dict.fromkeys([tuple(self.terms), (), *(each.terms for each in hypotheses)]):
            terms = [*self.fixed_terms(names), *random]
            found[names] = LogValue(*np.full(shape, np.nan if terms else 0.0))
            if terms and len(rows):
                some = many.log_bayes_factors(Equations(design, terms), outcomes[:, rows], self.scales)
                found[names].value[rows], found[names].error[rows] = some
                rows = rows[~np.isnan(some.value)]
        null = found[()]
        zero = null.value - null.value  # NaN for an outcome that was left
        lines = [found[each.terms].minus(null) if each.terms else LogValue(zero, zero) for each in hypotheses]
        return LogValue(*np.stack(lines, axis=1))
