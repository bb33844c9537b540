"""The models of a formula, for one outcome or for many."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import logit

from schemas.data.regression.linear import ODDS_NEED_TWO_MODELS
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.hypotheses import LinearModelTest, LinearTest
from schemas.wire.faults import Fault, InvalidRequestError
from service.engines.frame import Frame, Term
from service.engines.gaussian.engine import GaussianEngine
from service.engines.gaussian.many import ManyOutcomesEngine
from service.engines.linear import EffectsEngine, Scales
from service.engines.sampled.engine import SampledEngine
from service.frames.formula import Formula
from service.frames.observed import Observations
from service.handlers.model import Sensitivity, Variation, refuse
from service.handlers.regression.space import INTERCEPT, ModelSpace, TermsCandidate
from service.handlers.regression.terms import SCALE_FIELDS, TermsModel
from service.handlers.regression.variances import cells_for_unequal, questions, require_equal, unequal_engine
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

# Each model is integrated against the intercept alone and then divided by the null, so a comparison adds four errors.
_TOLERANCE, _ALLOWED_ERROR = 1.2e-3, 5e-3
_SAMPLED_ERRORS = (2e-3, 0.02, 0.05)
"""The error allowed in a model against the null, in the other families: with no random term, one, and more."""
_LINK_SCALES = Scales(1.0, 0.5, 1.0)
_SAMPLED_UNRESOLVED = (
    "The average over the priors cannot be found accurately enough. That happens with many terms or levels, and with "
    "random terms about which each group's rows say little."
)
_FORMULA = ("data", "formula")
_WITH_INTERCEPT = ("gaussian", "binomial")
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


def fixed_terms(data: LinearModelData, formula: Formula, test: LinearModelTest) -> Sequence[Term]:
    """The formula's, and the intercept if it is tested. Refuses a `test` that does not suit the family."""
    family = data.family or "gaussian"
    for field in SCALE_FIELDS:
        if family != "gaussian" and isinstance(getattr(test, field), str):
            default = _LINK_SCALES[SCALE_FIELDS.index(field)]
            detail = f"Named scales are for the family gaussian. For {family}, give the prior's sd on the link's scale"
            refuse(field, f"{detail} as a number, or drop `{field}` for the default, {default:g}.")
    if test.intercept is None:
        if not formula.fixed:
            detail = "The formula has no fixed term to test. Add one, as in y ~ a + (1 | id)."
            other = " To test the intercept against a value, give `test.intercept`." * (family in _WITH_INTERCEPT)
            raise InvalidRequestError(Fault(_FORMULA, detail + other))
        return formula.fixed
    if family not in _WITH_INTERCEPT:
        refuse("intercept", f"The intercept can be tested for gaussian and binomial, not {family}. Drop `intercept`.")
    if family == "binomial" and not 0 < test.intercept < 1:
        refuse("intercept", "For the family binomial, give a probability between 0 and 1, such as 0.5.")
    if data.variances == "unequal":
        refuse(
            "intercept", "The intercept is tested with equal variances only. Drop it, or set `variances` to `equal`."
        )
    if INTERCEPT.name in formula.variables:
        refuse("intercept", "The formula has a column `intercept`, which is this term's name. Rename the column.")
    return [INTERCEPT, *formula.fixed]


def _space_of(data: LinearModelData, formula: Formula, frame: Frame, test: LinearModelTest) -> ModelSpace:
    space = ModelSpace(fixed_terms(data, formula, test), formula.random, frame, test.keep or (), test.pairs)
    if not space.tested:
        refuse("keep", "No fixed term is left to test. Add one to the formula, or keep fewer.")
    if test.prior_odds is not None and len(space.tested) > 1:
        refuse("prior_odds", ODDS_NEED_TWO_MODELS)
    used = _scale_fields([*space.fixed, *space.random], frame)
    for field, terms in _TERMS_OF_SCALES.items():
        if getattr(test, field) is not None and field not in used:
            others = " or ".join(f"`{each}`" for each in used)
            refuse(field, f"This is the scale of {terms}, and the formula has none. Drop it, or give {others}.")
    return space


def _engine_of(
    space: ModelSpace, outcome: Floats, variances: str | None, intercept: float | None = None
) -> EffectsEngine:
    if variances == "unequal":
        return unequal_engine(space, outcome)
    return GaussianEngine(
        space.frame, space.fixed, space.random, outcome, _TOLERANCE, _ALLOWED_ERROR, intercept=intercept
    )


class LinearModelModel(TermsModel[EffectsEngine]):
    data_type = LinearModelData
    allowed_error, design_path = _ALLOWED_ERROR, _FORMULA

    def __init__(self, data: LinearModelData, test: LinearModelTest, given: Summary | None = None) -> None:
        formula, frame, outcome, _, _, self.family, _ = cast(Observations, data.table)
        super().__init__(data, test)
        self.space = space = _space_of(data, formula, frame, test)
        self.scale_fields = _scale_fields([*space.fixed, *space.random], frame)
        if self.family is None:
            if data.variances is None:
                require_equal(replace(space, fixed=formula.fixed), outcome)
            self.engine = _engine_of(space, outcome, data.variances, test.intercept)
        else:
            intercept = None if test.intercept is None else float(logit(test.intercept))
            self.engine = SampledEngine(frame, space.fixed, space.random, self.family, intercept)
            # The engine holds each model to that error, and a comparison of two adds theirs.
            self.allowed_error = 2 * _SAMPLED_ERRORS[min(len(space.random), 2)]
            self.unresolved = _SAMPLED_UNRESOLVED

    def _scales_of(self, test: LinearTest) -> Scales:
        if self.family is None:
            return super()._scales_of(test)
        return Scales._make(
            getattr(test, field) or each for field, each in zip(SCALE_FIELDS, _LINK_SCALES, strict=True)
        )

    @staticmethod
    def for_outcomes(
        formula: Formula, frame: Frame, outcomes: Floats, test: LinearModelTest, data: LinearModelData | None = None
    ) -> "ManyOutcomesModel":
        """`outcomes` has shape (rows, outcomes), and no missing value."""
        data = data or LinearModelData.blank()
        return ManyOutcomesModel(data, _space_of(data, formula, frame, test), outcomes, test)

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
