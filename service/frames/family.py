"""The family of a linear model, and the parts of a formula and the fields that each family takes."""

from collections.abc import Iterator

from schemas.data.regression.linear_model import LinearModelData
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted
from service.frames.formula import ONE_OUTCOME, RANDOM_IN_BRACKETS, Formula
from service.frames.predictors import any_formula, check_formula

COUNT_FAMILIES = ("poisson", "negative_binomial")
_IMPLIED = {"cbind": "binomial", "Surv": "cox"}
_FORMULA: Path = ("data", "formula")
_FAMILY: Path = ("data", "family")


def with_formula(data: LinearModelData) -> tuple[LinearModelData, Formula]:
    """The data with the family that their formula implies, if it implies one, and the formula."""
    formula = any_formula(data)
    if formula.response and data.family is None:
        data = data.replace(family=_IMPLIED.get(formula.response.function))
    if fault := next(_shape_faults(data, formula), None):
        raise InvalidRequestError(fault)
    check_formula(data, formula)
    if faults := list(_field_faults(data, formula)):
        raise InvalidRequestError(*faults)
    return data, formula


def _shape_faults(data: LinearModelData, formula: Formula) -> Iterator[Fault]:
    family, function = data.family, formula.response and formula.response.function
    if formula.conditioning:
        yield Fault(_FORMULA, f"A linear model takes no `|` outside brackets. {RANDOM_IN_BRACKETS}")
    if function and function not in _IMPLIED:
        yield Fault(_FORMULA, f"A linear model has one outcome, so it does not take {function}(). {ONE_OUTCOME}")
    elif function and family != _IMPLIED[function]:
        cure = f"Drop `family`, or name one column before the `~`. {ONE_OUTCOME * (function == 'cbind')}"
        yield Fault(_FAMILY, f"{function}() is for the family {_IMPLIED[function]}, not {family}. {cure}".strip())
    elif family == "cox" and not function:
        detail = "The family cox needs the times and the events, as in Surv(time, event) ~ arm."
        yield Fault(_FORMULA, f"{detail} If no time is censored, add a column of 1s for the events.")
    if formula.offset and family not in COUNT_FAMILIES:
        detail = "offset() needs a `family` for counts: poisson or negative_binomial."
        yield Fault(_FORMULA, f"{detail} For a Gaussian outcome, subtract the offset from it.")
    if formula.offset in formula.derived and formula.derived[formula.offset].function != "log":
        detail = "An offset is the natural log of an exposure. Write it as in offset(log(exposure))"
        yield Fault(_FORMULA, f"{detail}, or name a column that holds those logs.")
    if formula.strata and family != "cox":
        yield Fault(_FORMULA, "strata() needs the `family` cox, with Surv(). For other data, name the column alone.")
    if formula.random and family == "cox":
        group = ", ".join(map(formula.written, formula.random[0].group))
        detail = f"The family cox takes no random terms. Write strata({group}) to give each level its own baseline"
        yield Fault(_FORMULA, f"{detail} hazard, which compares rows within a level only.")


def _field_faults(data: LinearModelData, formula: Formula) -> Iterator[Fault]:
    family = data.family or "gaussian"
    if data.variances is not None and family != "gaussian":
        yield Fault(("data", "variances"), f"`variances` is for the family gaussian, not {family}. Drop it.")
    if data.success is None:
        return
    if data.family is None:
        detail = "`success` is for an outcome with two values. Add the `family` binomial, or drop `success`."
        yield Fault(_FAMILY, detail, code="required")
    elif family not in _IMPLIED.values():
        yield Fault(("data", "success"), f"`success` is for the families binomial and cox, not {family}. Drop it.")
    elif family == "binomial" and formula.response:
        counted = quoted(formula.left[0])
        yield Fault(("data", "success"), f"The first column in cbind(), {counted}, has the successes. Drop `success`.")
