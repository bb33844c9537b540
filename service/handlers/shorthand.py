"""Expand the `test` shorthand: a point or interval null, and the prior under the alternative."""

import math

import numpy as np

from schemas.hypotheses import ParameterTest
from schemas.parameter import Parameter
from schemas.priors import ContinuousPrior, MixtureComponent, MixturePrior, PointPrior, Prior, UniformPrior
from schemas.wire.faults import Fault, InvalidRequestError, ask
from schemas.wire.fields import short
from service.handlers.model import refuse
from service.handlers.priors import log_mass_of


def null_value_of(test: ParameterTest, parameter: Parameter) -> float:
    null_value = parameter.null_value if test.null_value is None else test.null_value
    if null_value is None:
        detail = f"A {parameter.name} is in your own units, so it has no default. Add `{{}}`, or give `hypotheses`."
        absent = ["null_value", *([] if test.prior else ["prior"])]
        raise InvalidRequestError(*(Fault(("test", name), detail.format(name), code="required") for name in absent))
    return null_value


def require_null_inside(interval: tuple[float | None, float | None], null_value: float, hint: str = "") -> None:
    lower, upper = interval
    if lower == upper or (lower is not None and null_value < lower) or (upper is not None and upper < null_value):
        detail = f"Give a lower end and then an upper one, with the null value, {short(null_value)}, between them."
        refuse("null_interval", detail + hint)


def in_logs(test: ParameterTest) -> ParameterTest:
    """Convert a null value and interval from ratios to log ratios."""
    null_value = 1.0 if test.null_value is None else test.null_value
    if null_value <= 0:
        refuse("null_value", "A ratio is above 0, and no effect is a ratio of 1. For its log, set `units` to `log`.")
    places = {} if test.prior is None else test.prior.parameters()
    if any((places.get(name) or 0) > 0 for name in ("value", "mean", "location", "lower")):
        question = (
            "A prior is always on the log of the ratio. Beside a null in ratios, this one could be meant as either."
        )
        advice = "Give `prior` and the null in logs, with `units` of `log`."
        raise InvalidRequestError(ask(("test", "prior"), question, advice))
    if test.null_interval is None:
        return test.replace(null_value=math.log(null_value), units="log")
    require_null_inside(test.null_interval, null_value, " These are ratios, not logs or differences of rates.")
    lower, upper = test.null_interval
    if lower is not None and lower < 0:
        refuse("null_interval", "A ratio is not below 0. If these are logs, set `units` to `log`.")
    interval = tuple(math.log(end) if end else None for end in (lower, upper))
    return test.replace(null_value=math.log(null_value), null_interval=interval, units="log")


def null_and_alternative(test: ParameterTest, prior: Prior, null_value: float, parameter: Parameter) -> list[Prior]:
    """The priors of H0 and H1, given the untruncated prior."""
    if not isinstance(prior, ContinuousPrior) or (test.null_interval is None and test.side == "two-sided"):
        return [PointPrior(value=null_value), prior]
    if test.null_interval is None:
        ends = (null_value, None) if test.side == "greater" else (None, null_value)
        return [PointPrior(value=null_value), prior.cut(*ends)]
    hint = " For ratios, set `units` to `raw`." if parameter.is_log_ratio else " Or give `null_value`."
    require_null_inside(test.null_interval, null_value, hint)
    lower, upper = test.null_interval
    beyond = None if test.side == "greater" else lower, None if test.side == "less" else upper
    return [prior.cut(lower, upper), _beyond(prior, *beyond, parameter)]


def _beyond(prior: ContinuousPrior, lower: float | None, upper: float | None, parameter: Parameter) -> Prior:
    """The prior truncated to below `lower` and above `upper`. None omits that side."""
    least = parameter.lower if prior.lower is None else max(prior.lower, parameter.lower)
    most = parameter.upper if prior.upper is None else min(prior.upper, parameter.upper)
    lower = None if lower is None or lower <= least else lower
    upper = None if upper is None or upper >= most else upper
    if lower is None and upper is None:
        refuse("null_interval", "This leaves no values for H1, so it makes no predictions. Narrow the interval.")
    if lower is None or upper is None:
        return prior.cut(upper, lower)
    sides = [prior.cut(None, lower), prior.cut(upper, None)]
    if isinstance(prior, UniformPrior):
        if math.isinf(most - least):
            return prior  # improper, and refused as such
        return _mixture(sides, [float(lower - least), float(most - upper)])
    if prior.lower is None and prior.upper is None:
        return prior.replace(lower=lower, upper=upper, outside=True)
    # One pair of bounds cannot describe two bounded intervals, so use a mixture weighted by their masses.
    pieces = [side for side in sides if side.keeps_mass(parameter)]
    if len(pieces) < 2:
        return (pieces or sides)[0]
    logs = np.array([log_mass_of(piece, parameter) for piece in pieces])
    if not np.ptp(logs) < 230:
        refuse("null_interval", "The prior has all but no mass on one side of this. Name the other in `alternative`.")
    return _mixture(pieces, np.exp(logs - logs.max()).tolist())


def _mixture(parts: list[ContinuousPrior], weights: list[float]) -> MixturePrior:
    pairs = zip(weights, parts, strict=True)
    return MixturePrior(components=[MixtureComponent(weight=weight, prior=part) for weight, part in pairs])


def require_fit(test: ParameterTest, priors: list[Prior], parameter: Parameter) -> None:
    """Refuse a prior that truncation has left with no mass, or a uniform prior that is unbounded."""
    field = "null_interval" if test.null_interval else "prior" if test.side == "two-sided" else "alternative"
    for name, prior in zip(("H0", "H1"), priors, strict=True):
        if faults := [Fault(("test", field), f"{name}'s prior: {each.detail}") for each in prior.faults_for(parameter)]:
            raise InvalidRequestError(*faults)
