"""The models that were compared, and one sentence with all the priors."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.evidence import EvidenceAnswer, ResolvedHypothesis
from schemas.analyses.request import Request
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import ParameterSummary, Summary
from schemas.hypotheses import (
    ArmsTest,
    FactorialTest,
    LinearModelTest,
    LinearTest,
    ParameterTest,
    RepeatedMeasuresTest,
    SubsetsTest,
    Test,
)
from schemas.parameter import Parameter
from schemas.priors import BetaPrior, MixturePrior, PointPrior, Prior
from service.reporting.hypotheses import prior_in_words, tested_intercept
from service.reporting.intercept import INTERCEPT
from service.reporting.numbers import rounded_text
from service.reporting.report_linear import formula_priors
from service.reporting.words import MAX_LISTED, listed, term_in_words


def _prior_on(parameter: Parameter, prior: Prior) -> str:
    parts = [each.prior for each in prior.components] if isinstance(prior, MixturePrior) else [prior]
    is_stretched = any(isinstance(part, BetaPrior) for part in parts) and (parameter.lower, parameter.upper) != (0, 1)
    return prior_in_words(prior) + f", with the beta stretched {parameter.range_text}" * is_stretched


def claim_about(parameter: Parameter, prior: Prior) -> str:
    return (
        f"the {'prior on the ' * (not isinstance(prior, PointPrior))}{parameter.name} was {_prior_on(parameter, prior)}"
    )


def parameter_of(request: Request) -> Parameter | None:
    return request.subject.parameter if isinstance(request.subject, ParameterSummary) else None


def priors_sentence(clauses: Sequence[str]) -> str:
    return f"The priors were as follows: {listed(list(clauses), '; ')}."


def _hypothesis_priors(request: Request, hypotheses: Sequence[ResolvedHypothesis]) -> Iterator[str]:
    if (parameter := parameter_of(request)) is None:
        return
    priors = [each.prior for each in hypotheses if each.prior]
    if request.hypotheses is None and len(priors) == 2:
        null = f"a null of {prior_in_words(priors[0])}"
        if not isinstance(priors[0], PointPrior):
            null = f"a null that was {_prior_on(parameter, priors[0])}"
        yield f"for the {parameter.name}, {_prior_on(parameter, priors[1])}, against {null}"
        return
    for at, (each, prior) in enumerate(zip(hypotheses, priors, strict=True)):
        spread = f", with heterogeneity {prior_in_words(each.heterogeneity)}" if each.heterogeneity else ""
        yield f"{f'for the {parameter.name} ' * (not at)}under {each.name}, {_prior_on(parameter, prior)}{spread}"


def _weights(hypotheses: Sequence[ResolvedHypothesis], settings: Test | None, *, are_default: bool) -> str:
    if isinstance(settings, SubsetsTest) and settings.model_prior == "beta_binomial":
        return "the same probability for every number of predictors, shared equally among its models"
    chances = [each.prior_probability for each in hypotheses]
    if math.isclose(min(chances), max(chances)):
        return f"equal probabilities for the {'hypotheses' if hypotheses[0].terms is None else 'models'}"
    if are_default:
        return f"odds of {rounded_text(chances[1] / chances[0])} to 1 for the alternative over the null"
    shares = [f"{rounded_text(each.prior_probability)} for {each.name}" for each in hypotheses]
    return f"probabilities of {listed(shares)}"


def settings_priors(data: Summary, settings: Test | None) -> Iterator[str]:
    """The priors that `test` sets, and that no hypothesis reports."""
    if isinstance(data, LinearModelData) and isinstance(settings, LinearModelTest):
        yield from formula_priors(data, settings)
    elif isinstance(settings, LinearTest) and isinstance(settings.scale, float):
        yield f"for standardised effects, Cauchy with scale {rounded_text(settings.scale)}"
    elif isinstance(settings, ArmsTest) and settings.scale:
        yield f"for the log odds ratio of any two arms that differ, normal (mean 0, sd {rounded_text(settings.scale)})"
    if isinstance(settings, RepeatedMeasuresTest) and settings.random_scale is not None:
        slopes = "and any random slopes that the design can identify" if settings.random_slopes else "alone"
        yield (
            f"for subjects' random intercepts {slopes}, which every model had, Cauchy with scale "
            f"{rounded_text(settings.random_scale)}"
        )


def _units_sentences(test: Test | None, parameter: Parameter | None) -> Iterator[str]:
    """Restates a null value or interval in raw units, since the priors are reported on the parameter's scale."""
    if not isinstance(test, ParameterTest) or test.units != "raw" or parameter is None:
        return
    stated = [] if test.null_value is None else [f"the null value was {rounded_text(test.null_value)}"]
    if test.null_interval is not None:
        lower, upper = (
            endless if end is None else rounded_text(end)
            for end, endless in zip(test.null_interval, ("-∞", "∞"), strict=True)
        )
        stated.append(f"the null interval ran from {lower} to {upper}")
    if stated:
        yield f"{'As a ratio' if parameter.is_log_ratio else 'In the units of the data'}, {listed(stated)}."


def compared_sentences(
    request: Request, hypotheses: Sequence[ResolvedHypothesis], evidence: EvidenceAnswer | None
) -> Iterator[str]:
    """What was compared, where neither the finding nor the priors say so."""
    # More hypotheses may have been compared than the answer lists.
    count = (evidence and evidence.models_considered) or len(hypotheses)
    settings, has_terms = evidence.test if evidence else None, hypotheses[0].terms is not None
    if isinstance(settings, FactorialTest) and settings.pairs:
        yield (
            f"We compared {count:,} models, one for each way of merging the levels of {settings.pairs} in the model "
            "with every term."
        )
    elif request.hypotheses is not None and parameter_of(request) is None:
        claims = [f"{each.name}, {'with' if has_terms else 'that'} {each.description}" for each in hypotheses]
        yield f"We compared {count:,} {'models' if has_terms else 'hypotheses'}: {listed(claims, '; ')}."
    elif has_terms and count > 2:
        terms = list(dict.fromkeys(term for each in hypotheses for term in each.terms or ()))
        nested = ", with an interaction only beside its lower-order terms" if any(":" in each for each in terms) else ""
        made_of = listed([*map(term_in_words, terms)]) if len(terms) <= MAX_LISTED else f"the {len(terms)} terms"
        yield f"We compared all {count:,} models that can be made from {made_of}{nested}."
    elif request.hypotheses is None and (shares := hypotheses[0].proportions) and len(set(shares)) > 1:
        yield f"The null hypothesis was that {hypotheses[0].description}."
    if isinstance(settings, LinearModelTest):
        if settings.intercept is not None and INTERCEPT not in (settings.keep or ()):
            yield f"The intercept's null value was {tested_intercept(request.subject, settings.intercept)}."
        if settings.keep:
            yield f"Every model also had {listed([*map(term_in_words, settings.keep)])}, which we did not test."


def prior_sentences(
    request: Request,
    hypotheses: Sequence[ResolvedHypothesis],
    evidence: EvidenceAnswer | None,
    shared: Sequence[str] = (),
) -> Iterator[str]:
    """`shared` are the clauses for the priors that all the hypotheses have."""
    settings = evidence.test if evidence else None
    clauses = [
        *_hypothesis_priors(request, hypotheses),
        *(settings_priors(evidence.data, settings) if evidence else ()),
    ]
    if any(not each.equal for hypothesis in hypotheses for each in hypothesis.effect_constraints):
        clauses.append("under an order or a sign, the same priors restricted to the effects that satisfy it")
    yield priors_sentence([*clauses, *shared, _weights(hypotheses, settings, are_default=request.hypotheses is None)])
    yield from _units_sentences(request.test, parameter_of(request))
