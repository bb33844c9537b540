"""Raw observations and a formula."""

from collections.abc import Iterator
from typing import Any, ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import variances_field, variances_reading
from schemas.data.summary import Summary, TextPieces
from schemas.data.table import CellValue, TableForm
from schemas.hypotheses import ConstrainedHypothesis, LinearModelTest
from schemas.wire.cures import choices
from schemas.wire.faults import Fault, ask, quoted
from schemas.wire.fields import Choice, Echoed
from schemas.wire.record import wire

FAMILIES = ("gaussian", "binomial", "poisson", "negative_binomial", "ordinal", "cox")


def family_field() -> Any:
    return wire(
        Choice(*FAMILIES),
        "The outcome's distribution. Default: `binomial` for cbind(), `cox` for Surv(), and otherwise `gaussian`. "
        "An outcome with two values needs it.",
        None,
    )


def success_field() -> Any:
    return wire(
        CellValue(), "The outcome that is counted, or the value that means an event. Default: 1, true, yes or y.", None
    )


def two_values_fault(name: str | None, *, are_numbers: bool = True) -> Fault:
    question = f"{quoted(name) if name else 'The outcome'} has only two values."
    advice = "Add `family`: `binomial` for a logistic model of their chances"
    other = ", or `gaussian` to take them as amounts with normal errors." if are_numbers else "."
    cures = choices("family", {"binomial": "Model their chances (logistic)", "gaussian": "Take them as amounts"})
    return ask(("family",), question, advice + other, *(cures if are_numbers else cures[:1]))


class LinearModelData(TableForm, Summary):
    """Raw observations and a formula: factors, covariates and random terms."""

    tag = "linear_model"
    listing = Listing("ANOVA, regression or mixed model", Purpose.MEANS, start="observations")
    has_posterior = True
    test_kind, hypothesis_kind = LinearModelTest, ConstrainedHypothesis
    table_field = "table"
    type_sets_hypotheses = False
    examples: ClassVar = {
        "Linear model": {
            "data": {
                "type": "linear_model",
                "formula": "score ~ group + age",
                "table": {
                    "score": [12.1, 14.3, 11.8, 15.2, 13.0, 16.9, 15.4, 18.1, 14.7, 17.5],
                    "group": ["control"] * 5 + ["treated"] * 5,
                    "age": [23, 35, 28, 41, 30, 33, 26, 44, 22, 38],
                },
            }
        },
        "Ordered doses": {
            "data": {
                "type": "linear_model",
                "formula": "relief ~ dose + (1 | id)",
                "table": {
                    "relief": [3.1, 4.0, 5.2, 2.2, 3.6, 3.9, 4.4, 4.3, 6.1, 3.0, 4.4, 4.6],
                    "dose": ["low", "mid", "high"] * 4,
                    "id": [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4],
                },
            },
            "hypotheses": [
                {"name": "none", "terms": []},
                {"name": "any", "terms": ["dose"]},
                {
                    "name": "rising",
                    "terms": ["dose"],
                    "constraints": [{"term": "dose", "increasing": ["low", "mid", "high"]}],
                },
            ],
        },
    }

    family: str | None = family_field()
    success: str | None = success_field()
    variances: str | None = variances_field()
    n: int | None = wire(Echoed(), "In an answer, the number of rows used.", None)
    dropped: int | None = wire(Echoed(), "In an answer, the number of rows left out for a missing value.", None)

    @property
    def reading(self) -> TextPieces:
        roles = [f"{name} ({count} levels)" for name, count in (self.levels or {}).items()]
        roles += [f"{name} (covariate)" for name in self.covariates]
        return (", ".join([*self._family_reading(), f"{self.n} rows", *roles]) + variances_reading(self.variances),)

    def _family_reading(self) -> Iterator[str]:
        if self.family in (None, "gaussian"):
            return
        formula = self.table.formula
        first, last = formula.left[0], formula.left[-1]
        if self.family == "binomial":
            yield f"binomial for {first} = {self.success}" if self.success else f"binomial for {first} against {last}"
        elif self.family == "cox":
            yield f"cox for {first} until {last} = {self.success}"
        else:
            order = " < ".join(self.table.order)
            yield f"{self.family} for {first}" + (f" ({order})" if order else "")
        if formula.offset:
            yield f"offset {formula.offset}"
        if formula.strata:
            yield f"strata of {' and '.join(formula.strata)}"

    def questions(self) -> Iterator[Fault]:
        if self.family is None:
            yield two_values_fault(self.table.formula.outcome)._replace(where=self.table.has_two_values)
