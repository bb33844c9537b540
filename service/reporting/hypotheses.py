"""Descriptions of priors, constraints and models in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from schemas.constraints import Constraint, as_steps
from schemas.data.summary import Summary
from schemas.hypotheses import Test
from schemas.priors import ContinuousPrior, MixturePrior, PointPrior, Prior
from service.engines.frame import Term
from service.reporting.intercept import INTERCEPT
from service.reporting.numbers import rounded_text
from service.reporting.report_families import FAMILY_WORDING
from service.reporting.words import MAX_LISTED, listed

_FAMILIES = {
    "cauchy": "Cauchy",
    "student_t": "Student t",
    "inverse_gamma": "inverse gamma",
    "logit_normal": "normal in the log odds",
    "logit_logistic": "logistic in the log odds",
}
_QUALIFIERS = ("type", "lower", "upper", "outside", "negative")


def prior_in_words(prior: Prior) -> str:
    if isinstance(prior, PointPrior):
        return f"exactly {rounded_text(float(prior.value))}"
    if isinstance(prior, MixturePrior):
        parts = (f"{prior_in_words(part.prior)} with weight {rounded_text(part.weight)}" for part in prior.components)
        return f"a mixture of {', and '.join(parts)}"
    assert isinstance(prior, ContinuousPrior)
    fields = prior.to_json()
    lower, upper = (rounded_text(fields[end]) if end in fields else None for end in ("lower", "upper"))
    if prior.tag == "uniform":
        return f"uniform from {lower} to {upper}"
    numbers = ", ".join(f"{name} {rounded_text(value)}" for name, value in fields.items() if name not in _QUALIFIERS)
    family = f"{'negated ' if fields.get('negative') else ''}{_FAMILIES.get(fields['type'], prior.tag)} ({numbers})"
    if lower and upper:
        return f"{family}, restricted to {'outside ' if prior.keeps_outside else ''}{lower} to {upper}"
    return f"{family}, restricted to {'above' if lower else 'below'} {lower or upper}" if lower or upper else family


def order_in_words(increasing: Sequence[str | Sequence[str]]) -> str:
    return " < ".join(step[0] if len(step) == 1 else f"({', '.join(step)})" for step in as_steps(increasing))


def proportions_in_words(proportions: Sequence[float]) -> str:
    if min(proportions) == max(proportions):
        return "the proportions are equal"
    shown = [rounded_text(each) for each in proportions[:MAX_LISTED]]
    rest = len(proportions) - len(shown)
    return f"the proportions are {listed([*shown, f'{rest:,} more as given'] if rest else shown)}"


def constraint_in_words(constraint: Constraint) -> str:
    if constraint.slopes:
        return f"the standardised slopes rise as {' < '.join(constraint.slopes)}"
    if constraint.sign:
        return f"the slope of {constraint.term} is {constraint.sign}"
    levels = order_in_words(constraint.increasing) if constraint.increasing else " = ".join(constraint.equal or ())
    return f"{levels} in {constraint.term}"


def random_term_in_words(term: Term) -> str:
    kind = f"slopes of {':'.join(term.variables)}" if term.variables else "intercepts"
    return f"random {kind} for {':'.join(term.group)}"


def tested_intercept(data: Summary, value: float) -> str:
    return f"{'a probability of ' * (getattr(data, 'family', None) == 'binomial')}{rounded_text(value)}"


def _terms_in_words(terms: Sequence[str], data: Summary, test: Test, common_terms: Sequence[Term]) -> str:
    family, tested = FAMILY_WORDING.get(getattr(data, "family", None)), getattr(test, "intercept", None)
    baseline = family.baseline if family else "the intercept"
    is_fixed = tested is not None and INTERCEPT not in (*terms, *(term.name for term in common_terms))
    if tested is not None and is_fixed:
        baseline = f"the intercept fixed at {tested_intercept(data, tested)}"
    if terms:
        return " + ".join(terms) + f", with {baseline}" * is_fixed
    common = [random_term_in_words(term) if term.group else term.name for term in common_terms if term != Term(())]
    return f"only {listed([baseline, *common])}"


def claims_in_words(claims: Mapping[str, Any], data: Summary, test: Test, common_terms: Sequence[Term]) -> str:
    """Describes a hypothesis. `common_terms` are in every linear model, and are named only for the null model."""
    if "proportions" in claims:
        return proportions_in_words(claims["proportions"])
    if "terms" in claims:
        constraints = " and ".join(map(constraint_in_words, claims.get("constraints", ())))
        return _terms_in_words(claims["terms"], data, test, common_terms) + (constraints and f", where {constraints}")
    if "constraints" in claims:
        orders = " and ".join(order_in_words(each.increasing) for each in claims["constraints"])
        return f"the proportions rise as {orders}"
    spread = f"; heterogeneity {prior_in_words(claims['heterogeneity'])}" if "heterogeneity" in claims else ""
    return prior_in_words(claims["prior"]) + spread
