"""Sentences about a linear model's design, priors and estimates."""

from collections.abc import Iterator, Sequence

from schemas.analyses.effects import EffectsAnswer, Estimate
from schemas.data.regression.anova import AnovaData
from schemas.data.regression.linear_model import LinearModelData
from schemas.hypotheses import LinearModelTest
from service.frames.formula import parse
from service.reporting.hypotheses import random_term_in_words
from service.reporting.numbers import PRIOR_DIGITS, estimate_text, level_text, number_text
from service.reporting.words import MAX_LISTED, counted, listed


def observations_in_words(data: LinearModelData) -> str:
    """Needs the answer's copy of the data, which has the sizes and the columns' roles."""
    dropped = f", after leaving out {counted(data.dropped, 'row')} with a missing value" if data.dropped else ""
    stacked = f", stacked from {len(data.wide.columns)} columns" if data.wide else ""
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
    variables = listed(parts, "; " if len(parts) > 2 else ", ")
    words = f"The model was linear with normal errors, {' '.join(data.formula.split())}, with {variables}."
    if random := [random_term_in_words(term) for term in formula.random]:
        words += f" Every model had {listed(random)}{', all independent' * (len(random) > 1)}."
    return f"{words} {variances_in_words(data)}"


def variances_in_words(data: AnovaData | LinearModelData) -> str:
    if data.variances != "unequal":
        return "The errors were assumed to have equal variances."
    return (
        "Each cell had its own error variance in every model, with a uniform Dirichlet prior on the cells' shares of "
        "the total precision."
    )


def formula_prior_sentences(settings: LinearModelTest) -> Iterator[str]:
    priors = (
        (settings.scale, "each term of factors had a Cauchy prior on its standardised effects"),
        (settings.covariate_scale, "the terms with a covariate, which was centred, shared a Zellner-Siow prior"),
        (settings.random_scale, "each random term had a Cauchy prior on its standardised effects"),
    )
    scales = [
        f"{words}, with scale {number_text(scale, PRIOR_DIGITS)}" for scale, words in priors if isinstance(scale, float)
    ]
    yield f"As in BayesFactor's lmBF, {listed(scales, '; ')}."
    yield "The intercept and the residual variance had Jeffreys's prior."


def _estimates(heading: str, estimates: Sequence[tuple[str, Estimate]]) -> Iterator[str]:
    items = [f"{estimate_text(each.median, each.interval)} for {name}" for name, each in estimates[:MAX_LISTED]]
    if len(estimates) > len(items):
        heading += f" (the first {len(items)} of {len(estimates):,})"
    if items:
        yield f"{heading}: {listed(items, '; ')}."


def effects_sentences(answer: EffectsAnswer, *, in_full: bool) -> Iterator[str]:
    """Unless `in_full`, the effects of a term that has contrasts are left out."""
    yield (
        f"Estimates are posterior medians with {level_text(answer.level)} credible intervals, in the outcome's units, "
        f"under the unconstrained model {' + '.join(answer.terms)}."
    )
    effects, contrasts = answer.effects, answer.contrasts
    if in_full:
        # The summary has the first estimate.
        yield answer.summary
        effects, contrasts = (effects, contrasts[1:]) if contrasts else (effects[1:], contrasts)
    contrasted = set() if in_full else {each.term for each in contrasts}
    yield from _estimates("Contrasts", [(f"{each.name} in {each.term}", each) for each in contrasts])
    yield from _estimates("Slopes", [(each.term, each) for each in effects if each.level is None])
    levels = [each for each in effects if each.level is not None and each.term not in contrasted]
    yield from _estimates(
        "Effects, from the mean of each term's levels", [(f"{each.level} in {each.term}", each) for each in levels]
    )
