"""The comparisons that a request asks for, and the true marginal likelihood of each of their sides."""

from flint import arb

from tests.reference.marginal import Reference
from tests.reference.quadrature import log_sum

JOIN = " or "
META_ANALYSIS = [
    ("H1 fixed or H1 random", "H0 fixed or H0 random"),
    ("H1 fixed", "H0 fixed"),
    ("H1 random", "H0 random"),
    ("H0 random or H1 random", "H0 fixed or H1 fixed"),
]


def expected_names(request: dict) -> list[tuple[str, str]] | None:
    """The expected (numerator, denominator) pairs, unless they are just each hypothesis over the first."""
    if "compare" in request:
        return [(_name(each["numerator"]), _name(each["denominator"])) for each in request["compare"]]
    return META_ANALYSIS if _is_default_meta_analysis(request) else None


def side(name: str, request: dict, truth: dict[str, Reference]) -> Reference:
    """One hypothesis, or the average of several by their prior weights."""
    if name in truth:
        return truth[name]
    members = [(_weight(each, request), truth[each]) for each in name.split(JOIN)]
    total = sum(weight for weight, _ in members)
    terms = [((weight / total).log() + each.log, each) for weight, each in members if each.log is not None]
    if not terms:
        return Reference(None)
    log = log_sum(term for term, _ in terms)
    # A member with negligible weight in the average does not loosen its tolerance.
    counted = [each for term, each in terms if term - log > -50 - each.tolerance]
    return Reference(
        log,
        any(each.ill_conditioned for _, each in members),
        max(each.tolerance for each in counted),
        max(each.promised for each in counted),
    )


def _name(names: str | list[str]) -> str:
    return names if isinstance(names, str) else JOIN.join(names)


def _is_default_meta_analysis(request: dict) -> bool:
    return request.get("data", {}).get("type") == "meta_analysis" and not request.get("hypotheses")


def _weight(name: str, request: dict) -> arb:
    if _is_default_meta_analysis(request):
        return arb(request.get("test", {}).get("prior_odds", 1) if name.startswith("H1") else 1)
    return next(arb(each.get("prior_weight", 1)) for each in request["hypotheses"] if each["name"] == name)
