"""Checks one answer of the service against the accuracy that it promises."""

from dataclasses import dataclass, field

from flint import arb, ctx

from tests.reference import comparisons
from tests.reference.marginal import INCLUSION, Reference
from tests.reference.quadrature import TOTAL_TOLERANCE

LOWEST_LOG = -1e300
LOG_TOLERANCE = 1e-9
FACTOR_TOLERANCE = 1e-6
CANCELLATION_TOLERANCE = 1e-13
REFUSAL_TOLERANCE = 1e-3


@dataclass
class Verdict:
    request: dict
    faults: list[str] = field(default_factory=list)
    unconverged: bool = False
    refused: bool = False
    scaled_error: float = 0.0
    true_over_claimed: float = 0.0
    seconds: float = 0.0


def judge(request: dict, status: int, answer: dict, truth: dict[str, Reference]) -> Verdict:
    verdict = Verdict(request)
    terms = {name.removeprefix(INCLUSION): each for name, each in truth.items() if name.startswith(INCLUSION)}
    truth = {name: each for name, each in truth.items() if not name.startswith(INCLUSION)}
    with ctx.workprec(1200):
        if status == 200:
            _check_answer(verdict, answer, truth)
            if terms:
                _check_inclusion(verdict, answer["inclusion"], terms)
        elif status == 422 and (_may_refuse(list(truth.values())) or _is_past_a_stated_limit(request, answer)):
            verdict.refused = True
        else:
            logs = {name: _show(each.log) for name, each in truth.items()}
            verdict.faults.append(f"status {status}: {answer.get('errors', answer)}; true {logs}")
    return verdict


def _is_past_a_stated_limit(request: dict, answer: dict) -> bool:
    """The docs state that unequal cells under a small scale may be limited to models of three terms, and that
    a `linear_model` may refuse a `random_scale` over 1,000."""
    test = request.get("test") or {}
    has_large_model = any(len(each["terms"]) > 3 for each in request.get("hypotheses", ()) if "terms" in each)
    is_too_narrow = has_large_model and isinstance(test.get("scale"), float) and test["scale"] < 0.01
    is_too_wide = test.get("random_scale", 1) > 1000 and request["data"]["type"] == "linear_model"
    return (is_too_narrow or is_too_wide) and "cannot be found accurately enough" in answer["detail"]


def _may_refuse(references: list[Reference]) -> bool:
    logs = [each.log for each in references if each.log is not None]
    if not logs or any(each.ill_conditioned for each in references):
        return True
    first = references[0].log
    return any(log < LOWEST_LOG for log in logs) or any(
        _cancellation(first, log) > REFUSAL_TOLERANCE * _size(log - first) for log in logs[1:] if first is not None
    )


def _check_answer(verdict: Verdict, answer: dict, truth: dict[str, Reference]) -> None:
    if truth.keys() != {each["name"] for each in answer["hypotheses"]}:
        verdict.faults.append(f"the hypotheses should be {list(truth)}")
        return
    for each in answer["hypotheses"]:
        log, ill_conditioned, tolerance, promised = truth[each["name"]]
        allowed = None if ill_conditioned or log is None else max(LOG_TOLERANCE * _size(log), promised)
        error = _check(verdict, each["name"], each, "log_marginal_likelihood", log, allowed, tolerance)
        if allowed:
            verdict.scaled_error = max(verdict.scaled_error, error / _size(log))
    names = [(each["numerator"], each["denominator"]) for each in answer["comparisons"]]
    if comparisons.expected_names(verdict.request) not in (None, names):
        verdict.faults.append(f"the comparisons should be {comparisons.expected_names(verdict.request)}, not {names}")
        return
    for each, sides in zip(answer["comparisons"], names, strict=True):
        top, bottom = (comparisons.side(name, verdict.request, truth) for name in sides)
        log = allowed = None
        if top.log is not None and bottom.log is not None:
            log = top.log - bottom.log
            allowed = FACTOR_TOLERANCE * _size(log) + _cancellation(top.log, bottom.log)
            allowed = max(allowed, top.promised + bottom.promised)
            if top.ill_conditioned or bottom.ill_conditioned:
                allowed = max(allowed, REFUSAL_TOLERANCE * _size(log))
        label = f"{each['numerator']}/{each['denominator']}"
        _check(verdict, label, each, "log_bayes_factor", log, allowed, top.tolerance + bottom.tolerance)


def _check_inclusion(verdict: Verdict, rows: list[dict], terms: dict[str, Reference]) -> None:
    if [row["term"] for row in rows] != list(terms):
        verdict.faults.append(f"the terms should be {list(terms)}")
        return
    for row, true in zip(rows, terms.values(), strict=True):
        given = row["log_bayes_factor"]
        if given is None or abs(float(true.log) - given) > true.promised + true.tolerance:
            verdict.faults.append(f"inclusion of {row['term']}: {given!r}, true {_show(true.log)}")


def _check(
    verdict: Verdict, label: str, entry: dict, name: str, true: arb | None, allowed: float | None, tolerance: float
) -> float:
    """Record what is wrong with one log, and return the error that the reference's own cannot explain."""
    given, claimed = entry[name], entry["numerical_error"]
    values = f"{label}: {name} {given!r}, true {_show(true)}"
    if given is None or true is None:
        if given is not true:
            verdict.faults.append(values)
        return 0.0
    error = max(0.0, float(abs(true - given)) - tolerance)
    if allowed is not None and error > allowed:
        verdict.faults.append(f"{values}; error {error:.2e} is over the allowed {allowed:.2e}")
    # An error below the reference's own tolerance cannot be attributed to the service.
    if error > TOTAL_TOLERANCE:
        ratio = error / claimed if claimed else float("inf")
        verdict.true_over_claimed = max(verdict.true_over_claimed, ratio)
        if ratio > 1:
            verdict.faults.append(f"{values}; error {error:.2e} is over the claimed {claimed}")
    return error


def _size(log: arb) -> float:
    return max(1.0, abs(float(log)))


def _cancellation(first: arb, second: arb) -> float:
    return CANCELLATION_TOLERANCE * max(abs(float(first)), abs(float(second)))


def _show(log: arb | None) -> str:
    return "null" if log is None else log.mid().str(20, radius=False)
