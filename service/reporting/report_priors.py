"""Sentences about the hypotheses and their priors."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.evidence import EvidenceAnswer, ResolvedHypothesis
from schemas.analyses.request import Request
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import ParameterSummary, Summary
from schemas.hypotheses import (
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
from service.reporting.numbers import PRIOR_DIGITS, number_text
from service.reporting.report_linear import formula_prior_sentences
from service.reporting.words import MAX_LISTED, listed


def _is_beta(prior: Prior) -> bool:
    parts = [each.prior for each in prior.components] if isinstance(prior, MixturePrior) else [prior]
    return any(isinstance(part, BetaPrior) for part in parts)


def claim_about(parameter: Parameter, prior: Prior) -> str:
    words = prior_in_words(prior)
    if isinstance(prior, PointPrior):
        return f"the {parameter.name} was {words}"
    if _is_beta(prior) and (parameter.lower, parameter.upper) != (0, 1):
        words += f", with the beta stretched {parameter.range_text}"
    return f"the prior on the {parameter.name} was {words}"


def _hypothesis_sentence(hypothesis: ResolvedHypothesis, parameter: Parameter | None) -> str:
    if hypothesis.terms is not None:
        return f"The model {hypothesis.name} had {hypothesis.description}."
    if parameter is None or hypothesis.prior is None:
        return f"{hypothesis.name} stated: {hypothesis.description}."
    claims = [claim_about(parameter, hypothesis.prior)]
    if hypothesis.heterogeneity is not None:
        claims.append(claim_about(Parameter("heterogeneity"), hypothesis.heterogeneity))
    return f"Under {hypothesis.name}, {', and '.join(claims)}."


def _weights_sentence(hypotheses: Sequence[ResolvedHypothesis], settings: Test | None) -> str:
    if isinstance(settings, SubsetsTest) and settings.model_prior == "beta_binomial":
        return "Every number of predictors had the same prior probability, shared equally among its models."
    chances = [each.prior_probability for each in hypotheses]
    if math.isclose(min(chances), max(chances)):
        return "They had equal prior probabilities."
    return f"Their prior probabilities were {listed([number_text(each, 3) for each in chances])}."


def settings_sentences(data: Summary, settings: Test | None) -> Iterator[str]:
    if isinstance(data, LinearModelData) and isinstance(settings, LinearModelTest):
        yield from formula_prior_sentences(data, settings)
    elif isinstance(settings, LinearTest) and isinstance(settings.scale, float):
        yield f"Standardised effects had Cauchy priors with scale {number_text(settings.scale, PRIOR_DIGITS)}."
    if isinstance(settings, RepeatedMeasuresTest) and settings.random_scale is not None:
        slopes = "and any random slopes that the design can identify" if settings.random_slopes else "only"
        scale = number_text(settings.random_scale, PRIOR_DIGITS)
        yield f"Every model gave subjects random intercepts {slopes}, with prior scale {scale}."


def _units_sentences(test: Test | None, parameter: Parameter | None) -> Iterator[str]:
    """Restates a null value or interval in raw units, since the priors are reported on the parameter's scale."""
    if not isinstance(test, ParameterTest) or test.units != "raw" or parameter is None:
        return
    stated = [] if test.null_value is None else [f"the null value was {number_text(test.null_value, 10)}"]
    if test.null_interval is not None:
        lower, upper = (
            endless if end is None else number_text(end, 10)
            for end, endless in zip(test.null_interval, ("-∞", "∞"), strict=True)
        )
        stated.append(f"the null interval ran from {lower} to {upper}")
    if stated:
        yield f"{'As a ratio' if parameter.is_log_ratio else 'In the units of the data'}, {listed(stated)}."


def parameter_of(request: Request) -> Parameter | None:
    return request.subject.parameter if isinstance(request.subject, ParameterSummary) else None


def prior_sentences(
    request: Request, hypotheses: Sequence[ResolvedHypothesis], evidence: EvidenceAnswer | None
) -> Iterator[str]:
    # More hypotheses may have been compared than the answer lists.
    count = (evidence and evidence.models_considered) or len(hypotheses)
    settings = evidence.test if evidence else None
    parameter, has_terms = parameter_of(request), hypotheses[0].terms is not None
    if isinstance(settings, FactorialTest) and settings.pairs:
        yield (
            f"We weighed {count:,} models, one for each way of merging the levels of {settings.pairs} in the model "
            f"with every term; {hypotheses[0].name} merged them all."
        )
    elif has_terms and request.hypotheses is None and count == 2:
        yield f"We weighed 2 models, one with {hypotheses[1].name} and one without ({hypotheses[0].name})."
    elif has_terms and request.hypotheses is None:
        # These are named by their terms, so a list of them would add nothing.
        terms = list(dict.fromkeys(term for each in hypotheses for term in each.terms or ()))
        nested = ", each interaction only with the terms below it" if any(":" in term for term in terms) else ""
        made_of = listed(terms) if len(terms) <= MAX_LISTED else f"{len(terms)} terms"
        yield f"We weighed {count:,} models, made of {made_of}{nested}; {hypotheses[0].name} had none of these."
    else:
        yield f"We weighed {count:,} {'models' if has_terms else 'hypotheses'}."
        yield from (_hypothesis_sentence(each, parameter) for each in hypotheses)
    yield _weights_sentence(hypotheses, settings)
    if (
        isinstance(settings, LinearModelTest)
        and settings.intercept is not None
        and INTERCEPT not in (settings.keep or ())
    ):
        value = tested_intercept(request.subject, settings.intercept)
        yield f"A model that lacked the term intercept had its intercept fixed at {value}."
    if isinstance(settings, LinearModelTest) and settings.keep:
        yield f"Every model also had {listed(list(settings.keep))}, which we did not test."
    if any(not each.equal for hypothesis in hypotheses for each in hypothesis.effect_constraints):
        yield "An order or a sign restricted the prior below to the effects that satisfy it."
    yield from _units_sentences(request.test, parameter)
    if evidence:
        yield from settings_sentences(evidence.data, settings)
