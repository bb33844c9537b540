"""The models of a formula, for one outcome or for many."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from schemas.data.regression.linear import ODDS_NEED_TWO_MODELS
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.hypotheses import LinearModelTest, LinearTest
from schemas.wire.faults import Fault, InvalidRequestError
from service.engines.frame import Frame, Term
from service.engines.gaussian.engine import GaussianEngine
from service.engines.gaussian.many import ManyOutcomesEngine
from service.engines.linear import EffectsEngine
from service.frames.formula import Formula
from service.frames.observed import Observations
from service.handlers.model import Sensitivity, Variation, refuse
from service.handlers.regression.space import ModelSpace, TermsCandidate
from service.handlers.regression.terms import SCALE_FIELDS, TermsModel
from service.handlers.regression.variances import cells_for_unequal, questions, require_equal, unequal_engine
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

# Each model is integrated against the intercept alone and then divided by the null, so a comparison adds four errors.
_TOLERANCE, _ALLOWED_ERROR = 1.2e-3, 5e-3
_FORMULA = ("data", "formula")
_TERMS_OF_SCALES = {
    "scale": "terms of factors alone",
    "covariate_scale": "fixed terms with a covariate",
    "random_scale": "random terms",
}


def _scale_fields(terms: Sequence[Term], frame: Frame) -> tuple[str, ...]:
    covariates = set(frame.covariates)
    used = {
        "random_scale" if term.group else "scale" if covariates.isdisjoint(term.variables) else "covariate_scale"
        for term in terms
    }
    return tuple(field for field in SCALE_FIELDS if field in used)


def _space_of(formula: Formula, frame: Frame, test: LinearModelTest) -> ModelSpace:
    space = ModelSpace(formula.fixed, formula.random, frame, test.keep or (), test.pairs)
    if not space.tested:
        path = ("test", "keep") if space.fixed else _FORMULA
        raise InvalidRequestError(Fault(path, "No fixed term is left to test. Add one to the formula, or keep fewer."))
    if test.prior_odds is not None and len(space.tested) > 1:
        refuse("prior_odds", ODDS_NEED_TWO_MODELS)
    used = _scale_fields([*space.fixed, *space.random], frame)
    for field, terms in _TERMS_OF_SCALES.items():
        if getattr(test, field) is not None and field not in used:
            others = " or ".join(f"`{each}`" for each in used)
            refuse(field, f"This is the scale of {terms}, and the formula has none. Drop it, or give {others}.")
    return space


def _engine_of(space: ModelSpace, outcome: Floats, variances: str | None) -> EffectsEngine:
    if variances == "unequal":
        return unequal_engine(space, outcome)
    return GaussianEngine(space.frame, space.fixed, space.random, outcome, _TOLERANCE, _ALLOWED_ERROR)


class LinearModelModel(TermsModel[EffectsEngine]):
    data_type = LinearModelData
    allowed_error, design_path = _ALLOWED_ERROR, _FORMULA

    def __init__(self, data: LinearModelData, test: LinearModelTest, given: Summary | None = None) -> None:
        formula, frame, outcome, *_ = cast(Observations, data.table)
        super().__init__(data, test)
        self.space = _space_of(formula, frame, test)
        if data.variances is None:
            require_equal(self.space, outcome)
        self.engine = _engine_of(self.space, outcome, data.variances)
        self.scale_fields = _scale_fields([*formula.fixed, *formula.random], frame)

    @staticmethod
    def for_outcomes(
        formula: Formula, frame: Frame, outcomes: Floats, test: LinearModelTest, data: LinearModelData | None = None
    ) -> "ManyOutcomesModel":
        """`outcomes` has shape (rows, outcomes), and no missing value."""
        return ManyOutcomesModel(data or LinearModelData.blank(), _space_of(formula, frame, test), outcomes, test)

    @property
    def settings(self) -> LinearTest:
        return super().settings.replace(keep=[term.name for term in self.space.kept] or None)

    def sensitivity(self, hypotheses: Sequence[TermsCandidate], variation: Variation) -> Sensitivity:
        """Refuses a scale that the compared models lack: its flat curve would read as robust evidence."""
        space, sets = self.space, [set(each.terms) for each in hypotheses]
        present, shared = set.union(*sets), set.intersection(*sets)
        differing = [term for term in space.tested if term.name in present - shared]
        used = _scale_fields([*space.with_kept(present), *space.random], space.frame)
        if variation.field in self.scale_fields and variation.field not in used:
            detail = f"This is the scale of {_TERMS_OF_SCALES[variation.field]}, and the compared models have none."
            raise InvalidRequestError(Fault(("vary", "field"), f"{detail} Drop `field`, or change `compare`."))
        field = variation.field or next(iter(_scale_fields(differing, space.frame) or used), None)
        return super().sensitivity(hypotheses, variation._replace(field=field))


class ManyOutcomesModel(TermsModel[ManyOutcomesEngine]):
    """Results have shape (hypotheses, outcomes). An outcome with no result has NaN, and its reason in `faults`."""

    allowed_error, design_path = _ALLOWED_ERROR, _FORMULA

    def __init__(self, data: LinearModelData, space: ModelSpace, outcomes: Floats, test: LinearModelTest) -> None:
        super().__init__(data, test)
        self.space, self.engine = space, ManyOutcomesEngine(space.frame, space.fixed, space.random, outcomes)
        self._variances = data.variances
        self.faults = questions(space, outcomes) if data.variances is None else {}
        if data.variances == "unequal":
            cells_for_unequal(space)

    def log_marginals(self, hypotheses: Sequence[TermsCandidate]) -> LogValue:
        if self._variances == "unequal":  # outcomes then share no work
            value, error = np.full((2, len(hypotheses), self.engine.outcomes.shape[1]), np.nan)
        else:
            value, error = super().log_marginals(hypotheses)
        value[:, list(self.faults)], error[:, list(self.faults)] = np.nan, np.inf
        for column in np.flatnonzero(np.isnan(value).any(axis=0)).tolist():
            if column in self.faults:
                continue
            try:
                alone = _engine_of(self.space, self.engine.outcomes[:, column], self._variances)
                value[:, [column]], error[:, [column]] = self._log_marginals(alone, hypotheses, self.scales)
            except InvalidRequestError as fault:
                value[:, column], error[:, column], self.faults[column] = np.nan, np.inf, fault
        return LogValue(value, error)
