"""Sentences about a generalized linear model's family and priors."""

from collections.abc import Iterator
from typing import NamedTuple

from schemas.data.regression.linear_model import LinearModelData
from schemas.hypotheses import LinearModelTest
from service.frames.formula import parse
from service.reporting.numbers import PRIOR_DIGITS, number_text
from service.reporting.words import listed


class FamilyWording(NamedTuple):
    model: str
    """Completes the sentence "The model was ..."."""
    quantity: str
    """What the linear predictor is the log of."""
    baseline: str
    """What a model with no terms has."""
    baseline_prior: str
    """A sentence on the parameters that every model has."""


FAMILY_WORDING: dict[str | None, FamilyWording] = {
    "binomial": FamilyWording(
        "a logistic regression", "odds", "the intercept", "The intercept had a normal prior with mean 0 and sd 10."
    ),
    "poisson": FamilyWording(
        "a Poisson regression with a log link", "rate", "the intercept", "The intercept had a flat prior."
    ),
    "negative_binomial": FamilyWording(
        "a negative binomial regression with a log link",
        "rate",
        "the intercept",
        "The intercept had a flat prior. A count with mean μ had variance μ + φ²μ², and φ had an exponential prior "
        "with mean 1.",
    ),
    "ordinal": FamilyWording(
        "a proportional-odds (cumulative logit) regression",
        "odds",
        "the cutpoints",
        "The prior on the cutpoints was a uniform Dirichlet on the probabilities of the observed values, at a linear "
        "predictor of 0.",
    ),
    "cox": FamilyWording(
        "a Cox proportional-hazards regression",
        "hazard",
        "the baseline hazard",
        "The baseline hazard needed no prior, since we used the partial likelihood, with Efron's method for ties.",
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


def family_prior_sentences(data: LinearModelData, settings: LinearModelTest) -> Iterator[str]:
    wording, formula = FAMILY_WORDING[data.family], parse(data.formula)
    scale, covariate_scale, random_scale = (
        number_text(each, PRIOR_DIGITS) if isinstance(each, float) else None
        for each in (settings.scale, settings.covariate_scale, settings.random_scale)
    )
    if formula.fixed:
        yield f"The coefficients had independent normal priors with mean 0, on the scale of the log {wording.quantity}."
    if any(set(term.variables).isdisjoint(data.covariates) for term in formula.fixed):
        yield (
            f"Terms of factors had orthonormal sum-to-zero contrasts with a prior sd of {scale}/√2, so that the "
            f"difference between two levels had a prior sd of {scale}."
        )
    if covariate_scale:
        yield f"Covariates were standardised, and the terms with a covariate had a prior sd of {covariate_scale}."
    if random_scale:
        yield f"Random effects were normal, and each term's sd had an exponential prior with mean {random_scale}."
    if settings.intercept is None:
        yield wording.baseline_prior
    else:
        yield (
            f"Where the intercept was free, its prior was normal with sd {scale}, and centred on the log odds of a "
            f"probability of {number_text(settings.intercept, 10)}."
        )
