"""Sentences about a linear model's design, priors and estimates."""

import math
from collections.abc import Iterator

from schemas.data.regression.anova import AnovaData
from schemas.data.regression.linear_model import LinearModelData
from schemas.hypotheses import LinearModelTest
from service.frames.formula import parse
from service.reporting.hypotheses import random_term_in_words
from service.reporting.numbers import rounded_text
from service.reporting.report_families import FAMILY_WORDING, exposure_and_strata_sentences, family_priors
from service.reporting.report_outcome import outcome_in_words
from service.reporting.words import counted, listed


def observations_in_words(data: LinearModelData) -> str:
    """Needs the answer's copy of the data, which has the sizes and the columns' roles."""
    dropped = f", after leaving out {counted(data.dropped, 'row')} with a missing value" if data.dropped else ""
    stacked = f", stacked from {len(data.wide.columns)} columns" if data.wide else ""
    if data.family in FAMILY_WORDING:
        observed, details = outcome_in_words(data)
        return f"{observed}{stacked}{dropped}. {details}"
    return f"{counted(data.n, 'observation')} of {parse(data.formula).outcome}{stacked}{dropped}"


def formula_in_words(data: LinearModelData) -> str:
    formula, levels = parse(data.formula), data.levels or {}
    sized = {name: f"{name} ({count:,} levels)" for name, count in levels.items()}
    with_effects = {name for term in formula.fixed + formula.random for name in term.variables}
    roles = {
        "factor": [words for name, words in sized.items() if name in with_effects],
        "covariate": list(data.covariates),
        "grouping factor": [words for name, words in sized.items() if name not in with_effects],
    }
    parts = [f"the {role}{'s' * (len(names) > 1)} {listed(names)}" for role, names in roles.items() if names]
    variables = f", with {listed(parts, '; ' if len(parts) > 2 else ', ')}" if parts else ""
    family = FAMILY_WORDING.get(data.family)
    model = family.model if family else "linear with normal errors"
    words = f"The model was {model}, {' '.join(data.formula.split())}{variables}."
    if random := [random_term_in_words(term) for term in formula.random]:
        words += f" Every model had {listed(random)}{', all independent' * (len(random) > 1)}."
    return " ".join([words, *(exposure_and_strata_sentences(data) if family else [variances_in_words(data)])])


def variances_in_words(data: AnovaData | LinearModelData) -> str:
    if data.variances != "unequal":
        return "The errors were assumed to have equal variances."
    return "Each cell had its own error variance in every model."


def variances_prior(data: AnovaData | LinearModelData) -> str | None:
    return "for the cells' shares of the total precision, uniform Dirichlet" if data.variances == "unequal" else None


def formula_priors(data: LinearModelData, settings: LinearModelTest) -> Iterator[str]:
    """Needs the answer's copy of the data, which has the family and the columns' roles."""
    if data.family in FAMILY_WORDING:
        yield from family_priors(data, settings)
        return
    has_factors = any(set(term.variables).isdisjoint(data.covariates) for term in parse(data.formula).fixed)
    priors = (
        (has_factors and settings.scale, "for the standardised effects of factors, Cauchy"),
        (settings.covariate_scale, "for the terms with a covariate, which was centred, Zellner-Siow"),
        (settings.random_scale, "for the standardised effects of each random term, Cauchy"),
    )
    yield from (f"{words} with scale {rounded_text(scale)}" for scale, words in priors if isinstance(scale, float))
    if settings.intercept is None:
        yield "for the intercept and the residual variance, Jeffreys's, as in BayesFactor's lmBF"
        return
    assert isinstance(settings.scale, float)
    yield (
        f"for a free intercept's distance from {rounded_text(settings.intercept)}, in residual standard deviations, "
        f"Cauchy with scale {rounded_text(math.sqrt(2) * settings.scale)}"
    )
    yield "for the residual variance, Jeffreys's"
