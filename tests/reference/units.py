"""`test.units`: a null value and a null interval that are not measured on the parameter's own scale."""

import math
from collections.abc import Callable

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.marginal import Likelihood, Reference, one_parameter_references

# A converted number is held in a double, so it is known only to a few roundings.
ROUNDING = 1e-15
LARGEST_LOG = 13  # its ratio is within a million of 1


def are_needed(test: dict) -> bool:
    return bool(test.get("null_value") or test.get("null_interval"))


def for_ratio(draw: Draw, test: dict) -> dict:
    """A test of a log ratio, with its units stated, and at times with ratios in place of their logs."""
    if not are_needed(test):
        return test
    logs = [test.get("null_value", 0), *test.get("null_interval", ())]
    if "prior" not in test and max(map(abs, logs)) < LARGEST_LOG and draw.chance(0.6):
        null, *ends = ratios = [math.exp(log) for log in logs]
        if len({math.log(ratio) for ratio in ratios}) == len(ratios):
            given = {"null_value": null, "null_interval": ends}
            return test | {name: value for name, value in given.items() if name in test} | {"units": "raw"}
    return test | {"units": "log"}


def in_logs(request: dict) -> tuple[dict, bool]:
    """The request with any raw ratios in its test as logs, and whether it had any."""
    test = dict(request.get("test") or {})
    if test.get("units") != "raw":
        return request, False
    with ctx.workprec(128):
        if "null_value" in test:
            test["null_value"] = float(arb(test["null_value"]).log())
        if "null_interval" in test:
            test["null_interval"] = [float(arb(end).log()) for end in test["null_interval"]]
    return request | {"test": test}, True


def references(
    request: dict, converted: bool, likelihood_of: Callable[[dict], Likelihood], default_prior: Callable[..., dict]
) -> dict[str, Reference]:
    """Widens each reference's tolerance by the effect of rounding in the converted numbers."""
    found = exact = one_parameter_references(request, likelihood_of, default_prior)
    for test in _nudged(request["test"]) if converted else ():
        moved = one_parameter_references(request | {"test": test}, likelihood_of, default_prior)
        found = {
            name: each._replace(tolerance=each.tolerance + abs(float(moved[name].log - exact[name].log)))
            for name, each in found.items()
        }
    return found


def _nudged(test: dict) -> list[dict]:
    tests = [test | {"null_value": test["null_value"] * (1 + ROUNDING)}] if test.get("null_value") else []
    if "null_interval" in test:
        low, high = test["null_interval"]
        wider = ([low - abs(low) * ROUNDING, high], [low, high + abs(high) * ROUNDING])
        tests += [test | {"null_interval": ends} for ends in wider]
    return tests
