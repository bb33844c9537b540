"""What a report says of the evidence: its Bayes factors, and the direction of an effect that they support."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import STRENGTH_THRESHOLDS, Comparison, EvidenceAnswer, TermInclusion
from schemas.analyses.posterior import PosteriorAnswer
from schemas.analyses.request import Request
from schemas.data.summary import ParameterSummary, group_names
from schemas.priors import PointPrior
from service.reporting.intercept import INTERCEPT
from service.reporting.numbers import ratio_text, rounded_text
from service.reporting.ratios import ratios_of
from service.reporting.report_cells import fixed_factors, outcome_of
from service.reporting.words import MAX_LISTED, listed, term_in_words

_LOG_SUBSTANTIAL = math.log(STRENGTH_THRESHOLDS[0])
"""Below this, the evidence is worth a bare mention, and a report states no direction."""
_SUBJECTS: dict[str | None, str] = {"t_test": "the mean of {} was", "two_proportions": "the rate of {} was"}


def _summary_with_strength(summary: str, comparison: Comparison) -> str:
    """The summary, and the label of its Bayes factor."""
    if comparison.favors is None or comparison.strength is None or comparison.bayes_factor_text == "1.00":
        return summary
    if math.isinf(comparison.log_bayes_factor):
        return summary
    label = "worth only a bare mention" if comparison.strength == "bare_mention" else comparison.strength
    factor = ratio_text(abs(comparison.log_bayes_factor))
    return f"{summary} On Kass and Raftery's scale, a Bayes factor of {factor} is {label}."


def comparison_sentences(request: Request, evidence: EvidenceAnswer) -> Iterator[str]:
    comparisons, pair = evidence.comparisons, (evidence.comparison.numerator, evidence.comparison.denominator)
    leading = next(each for each in comparisons if (each.numerator, each.denominator) == pair)
    yield _summary_with_strength(evidence.summary, leading)
    are_default_models = evidence.models_considered and request.hypotheses is None
    others = [each for each in comparisons if each is not leading]
    if evidence.comparison.has_phrases:
        yield from (each.summary for each in others if request.compare is not None)
    elif others and (request.compare is not None or not (are_default_models or len(comparisons) > MAX_LISTED)):
        factors = [f"for {each.numerator} over {each.denominator} is {each.bayes_factor_text}" for each in others]
        yield f"The Bayes factor {listed(factors, '; ')}."


def term_sentences(terms: Sequence[TermInclusion]) -> Iterator[str]:
    """The matched factors lead, since over all models a term shares its evidence with its interactions."""
    matched = [
        f"{each.matched_bayes_factor_text} for {term_in_words(each.term)}"
        for each in terms
        if not math.isnan(each.matched_log_bayes_factor)
    ]
    overall = [
        f"{each.bayes_factor_text} for {term_in_words(each.term)}"
        for each in terms
        if not math.isnan(each.log_bayes_factor)
    ]
    if matched and matched != overall:
        yield f"Across matched models, which differ only in the term, the Bayes factor is {listed(matched)}."
    if overall:
        yield f"Over all models, the inclusion Bayes factor is {listed(overall)}."


def direction_sentences(request: Request, evidence: EvidenceAnswer, posterior: object) -> Iterator[str]:
    """Only where the default hypotheses give substantial evidence of an effect, and its interval is on one side."""
    if request.hypotheses is not None:
        return
    claim = None
    if getattr(request.test, "side", "two-sided") != "two-sided" and evidence.comparisons[0].favors == "H0":
        yield "A one-sided test does not rule out an effect in the other direction."
    if isinstance(posterior, PosteriorAnswer):
        claim = _parameter_direction(request, evidence, posterior)
    elif isinstance(posterior, EffectsAnswer) and (directions := list(_term_directions(evidence, posterior))):
        ratios = ratios_of(posterior.data)
        outcome = (
            f"the {ratios.quantity} of {ratios.outcome}" if ratios else f"the mean of {outcome_of(posterior.data)}"
        )
        claim = f"{outcome} {'were' if ratios and ratios.quantity == 'odds' else 'was'} {listed(directions)}"
        claim += ", on average over the other terms" * any(":" in term for term in posterior.terms)
    if claim:
        yield f"The evidence indicates that {claim}."


def _parameter_direction(request: Request, evidence: EvidenceAnswer, posterior: PosteriorAnswer) -> str | None:
    data, (null, alternative), test = request.subject, evidence.hypotheses, request.test
    assert isinstance(data, ParameterSummary)
    # A one-sided or an informed prior could supply the direction itself.
    is_even_handed = getattr(test, "side", "two-sided") == "two-sided" and not getattr(test, "prior", None)
    if not (is_even_handed and data.has_sign and isinstance(null.prior, PointPrior)):
        return None
    (lower, upper), value = posterior.posteriors[1].interval, float(null.prior.value)
    if alternative.log_marginal_likelihood - null.log_marginal_likelihood < _LOG_SUBSTANTIAL or lower <= value <= upper:
        return None
    names, name, is_up = data.names, data.parameter.name, lower > value
    side, mu = "higher" if is_up else "lower", getattr(evidence.data, "mu", None)
    is_from_zero = not (value or mu)
    if is_from_zero and names.groups:
        first, second = names.groups
        if not names.outcome:
            return f"values of {first} were {side} than those of {second}"
        # A column's name may be singular or plural, so it is never the subject.
        subject = _SUBJECTS.get(data.tag, "values of {} were").format(names.outcome)
        return f"{subject} {side} for {first} than for {second}"
    if is_from_zero and names.variables:
        return f"higher {names.variables[0]} went with {side} {names.variables[1]}"
    if mu and not value and data.tag == "t_test":
        name, value = "mean" if getattr(data, "design", None) == "one_sample" else "mean difference", mu
    elif data.parameter.is_log_ratio and not value:
        name, value = name.removeprefix("log "), 1
    beyond = f"{'above' if is_up else 'below'} {rounded_text(value)}"
    return f"the {name} was {beyond if value else 'positive' if is_up else 'negative'}"


def _term_directions(evidence: EvidenceAnswer, posterior: EffectsAnswer) -> Iterator[str]:
    """For slopes and factors of two levels."""
    factors = fixed_factors(posterior.data)
    for term in evidence.inclusion or ():
        matched = term.matched_log_bayes_factor
        effects = [each for each in posterior.effects if each.term == term.term]
        is_supported = (term.log_bayes_factor if math.isnan(matched) else matched) >= _LOG_SUBSTANTIAL
        if not (is_supported and effects) or ":" in term.term or term.term == INTERCEPT or len(effects) > 2:
            continue
        lower, upper = effects[-1].interval
        if lower <= 0 <= upper:
            continue
        side = "higher" if lower > 0 else "lower"
        if term.term in factors:
            first, second = group_names(term.term, factors[term.term])
            yield f"{side} for {second} than for {first}"
        else:
            yield f"{side} at higher values of {term.term}"
