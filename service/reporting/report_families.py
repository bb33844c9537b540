"""Sentences about a generalized linear model's family and priors."""

from collections.abc import Iterator
from typing import NamedTuple

from schemas.data.regression.linear_model import LinearModelData
from schemas.hypotheses import LinearModelTest
from service.frames.formula import parse
from service.reporting.numbers import rounded_text
from service.reporting.words import listed


class FamilyWording(NamedTuple):
    model: str
    """Completes the sentence "The model was ..."."""
    quantity: str
    """What the linear predictor is the log of."""
    baseline: str
    """What a model with no terms has."""
    baseline_prior: str
    """A clause on the priors of the parameters that every model has."""


FAMILY_WORDING: dict[str | None, FamilyWording] = {
    "binomial": FamilyWording(
        "a logistic regression", "odds", "the intercept", "for the intercept, normal (mean 0, sd 10)"
    ),
    "poisson": FamilyWording(
        "a Poisson regression with a log link", "rate", "the intercept", "for the intercept, flat"
    ),
    "negative_binomial": FamilyWording(
        "a negative binomial regression with a log link",
        "rate",
        "the intercept",
        "for the intercept, flat; for φ, where a count with mean μ had variance μ + φ²μ², exponential with mean 1",
    ),
    "ordinal": FamilyWording(
        "a proportional-odds (cumulative logit) regression",
        "odds",
        "the cutpoints",
        "for the cutpoints, uniform Dirichlet on the probabilities of the observed values at a linear predictor of 0",
    ),
    "cox": FamilyWording(
        "a Cox proportional-hazards regression",
        "hazard",
        "the baseline hazard",
        "for the baseline hazard, none, since we used the partial likelihood with Efron's method for ties",
    ),
}
SCALE_MEANINGS = {
    "scale": "the prior sd of the difference between two levels",
    "covariate_scale": "the prior sd of the terms with a covariate",
    "random_scale": "the prior mean of each random term's sd",
}


def exposure_and_strata_sentences(data: LinearModelData) -> Iterator[str]:
    formula = parse(data.formula)
    if formula.offset:
        yield f"Every model had the offset {formula.offset}."
    if strata := list(formula.strata):
        yield f"Each {'combination' if len(strata) > 1 else 'level'} of {listed(strata)} had its own baseline hazard."


def family_priors(data: LinearModelData, settings: LinearModelTest) -> Iterator[str]:
    wording, formula = FAMILY_WORDING[data.family], parse(data.formula)
    scale, covariate_scale, random_scale = (
        rounded_text(each) if isinstance(each, float) else None
        for each in (settings.scale, settings.covariate_scale, settings.random_scale)
    )
    normal = f"independent normals on the log {wording.quantity} with mean 0"
    if any(set(term.variables).isdisjoint(data.covariates) for term in formula.fixed):
        yield (
            f"for the orthonormal sum-to-zero contrasts of factors, {normal} and sd {scale}/√2, so that the difference "
            f"between two levels had an sd of {scale}"
        )
    if covariate_scale:
        yield f"for the terms with a covariate, which was standardised, {normal} and sd {covariate_scale}"
    if random_scale:
        yield f"for the sd of each term's normal random effects, exponential with mean {random_scale}"
    if settings.intercept is None:
        yield wording.baseline_prior
    else:
        yield (
            f"for a free intercept, normal with sd {scale}, centred on the log odds of a probability of "
            f"{rounded_text(settings.intercept)}"
        )
