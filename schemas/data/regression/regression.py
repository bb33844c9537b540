from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import LinearSummary
from schemas.data.summary import TextPieces
from schemas.wire.faults import Fault
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import needs, wire

_MAX_PREDICTORS = 100_000
_FIT = ("n", "r_squared", "predictors")
_ADJUSTED = "Give the plain `r_squared`, which is 1 − (1 − adjusted) · (n − predictors − 1) / (n − 1)."


class NestedFit(NamedTuple):
    r_squared: Numbers
    predictors: Numbers


def no_residual_df(n: Numbers, predictors: Numbers) -> Fault:
    detail = "This leaves no residual degrees of freedom: `n` must exceed the number of predictors by at least 2."
    return Fault(("n",), detail, n < predictors + 2)


def _nested_fit(data: "RegressionData") -> NestedFit:
    return NestedFit(data.null_r_squared, data.null_predictors)


def _nested_faults(data: "RegressionData") -> Iterator[Fault]:
    r_squared, predictors = _nested_fit(data)
    detail = "A nested model has fewer predictors than the full one, and `predictors` counts all of the full one's."
    yield Fault(("null_predictors",), detail, predictors >= data.predictors)
    detail = "A nested model cannot fit better than the full one. `r_squared` is the full model's, not the change."
    yield Fault(("null_r_squared",), detail, r_squared > data.r_squared)
    yield Fault(("null_r_squared",), "A model with no predictors has an R² of 0.", (predictors == 0) & (r_squared > 0))


class RegressionData(LinearSummary, InputForms[NestedFit | None]):
    """A linear regression's R², against the intercept alone or against a model nested in it."""

    tag = "regression"
    listing = Listing("Regression from its R²", Purpose.RELATIONS)
    size_fields = ("n",)
    forms = (
        Form("fit", "A fit", _FIT, (), lambda data: None),
        Form("nested", "A nested model", (*_FIT, "null_r_squared", "null_predictors"), (), _nested_fit, _nested_faults),
    )
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("adj_r_squared", "adjusted_r_squared", "r_squared_adjusted"), _ADJUSTED),
        "r": "Give its square, as `r_squared`.",
    }
    examples: ClassVar = {"Regression": {"data": {"type": "regression", "n": 120, "predictors": 3, "r_squared": 0.14}}}

    n: Numbers = wire(Whole(1), "The number of observations.")
    r_squared: Numbers = wire(Number(0, 1), "The model's R², not adjusted, and below 1.")
    predictors: Numbers = wire(Whole(1, _MAX_PREDICTORS), "The number of predictors, without the intercept.")
    null_r_squared: Numbers | None = wire(Number(0, 1), "The R² of a nested model, which then serves as H0.", None)
    null_predictors: Numbers | None = wire(
        Whole(0, _MAX_PREDICTORS), "The number of predictors in the nested model.", None
    )

    @property
    def nested(self) -> NestedFit | None:
        return self.statistic

    @needs("r_squared")
    def check_fit(self) -> Iterator[Fault]:
        yield Fault(("r_squared",), "An R² of 1 leaves no residual. Give it with more digits.", self.r_squared == 1)

    @needs("n", "predictors")
    def check_size(self) -> Iterator[Fault]:
        yield no_residual_df(self.n, self.predictors)

    @property
    def reading(self) -> TextPieces:
        null = ["the intercept alone"] if self.null_predictors is None else ["one of size ", self.null_predictors]
        return self.n, " observations, a model of size ", self.predictors, " against ", *null
