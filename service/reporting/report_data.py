"""Describes each data type and its model for a report. A type missing from `_WORDING` falls back on `read_as`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from schemas.data.association.correlation import CorrelationData
from schemas.data.association.kendall import KendallData
from schemas.data.counts.multinomial import MultinomialData
from schemas.data.counts.proportions import ProportionsData
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.means.estimate import EstimateData
from schemas.data.means.moments import complete_cases
from schemas.data.means.t_test import TTestData
from schemas.data.pooled import PooledData
from schemas.data.ranks.rank_tests import MannWhitneyData, SignedRankData
from schemas.data.regression.anova import AnovaData
from schemas.data.regression.anova_table import AnovaTableData
from schemas.data.regression.one_way_anova import OneWayAnovaData
from schemas.data.regression.regression import RegressionData
from schemas.data.summary import Summary
from service.reporting import report_counts as counts
from service.reporting.meta import bias_caveat
from service.reporting.numbers import level_text, mean_text, rounded_text, statistic_text
from service.reporting.report_cells import cell_mean_sentences
from service.reporting.report_linear import formula_in_words, observations_in_words, variances_in_words, variances_prior
from service.reporting.report_meta import model_in_words, studies_in_words
from service.reporting.words import MAX_LISTED, counted, listed

_LATENT_SCORES = "We modelled the {} as those of latent normal scores, with ties in any order."


def _dropped_clause(dropped: int | None, noun: str) -> str:
    return f", after leaving out {counted(dropped, noun)}" if dropped else ""


def _means(data: TTestData | EstimateData) -> list[str]:
    """Each group's mean and standard deviation, which keep their digits if they were sent."""
    groups = [(mean, sd) for mean, sd in ((data.mean1, data.sd1), (data.mean2, data.sd2)) if mean is not None]
    if isinstance(data, TTestData) and data.x is not None:
        x, y = data.samples
        samples = [np.subtract(x, y)] if y and data.design == "paired" else [np.array(each) for each in (x, y) if each]
        groups = [(each.mean(), each.std(ddof=1) if len(each) > 1 else None) for each in samples]
    elif not data.origin:
        return [rounded_text(mean) + ("" if sd is None else f" (SD {rounded_text(sd)})") for mean, sd in groups]
    return [mean_text(mean, sd) for mean, sd in groups]


def _of(data: Summary) -> str:
    return f" of {data.names.outcome}" if data.names.outcome else ""


def _two_groups(data: Summary, sizes: Sequence[Any]) -> str:
    if not data.names.groups:
        return f"two independent groups of {int(sizes[0]):,} and {int(sizes[1]):,}"
    first, second = (f"{name} (n = {int(size):,})" for name, size in zip(data.names.groups, sizes, strict=True))
    return f"values{_of(data)} in two independent groups, {first} and {second}"


def _pairs(data: Summary, count: Any) -> str:
    order = " ({} minus {})".format(*data.names.groups) if data.names.groups else ""
    return f"the differences{_of(data).replace(' of ', ' in ', 1)} within {counted(count, 'pair')}{order}"


def _t_test(data: TTestData) -> str:
    t, (n1, n2), moments = data.statistic
    is_paired, df = data.design == "paired", n1 - 1 if n2 is None else n1 + n2 - 2
    if n2 is not None:
        design = _two_groups(data, (n1, n2))
        # A total or df alone is split evenly, which is an assumption and not an observation.
        if (data.n is not None or data.df is not None) and abs(int(n1 - n2)) <= 1:
            design = design.replace(" of ", ", taken to be of ")
    else:
        design = _pairs(data, n1) if is_paired else f"one sample of {counted(n1, 'value')}{_of(data)}"
        design += " as the degrees of freedom imply" * (data.df is not None and data.n is None)
    statistic = f"t({rounded_text(df)}) = {statistic_text(t) if data.t is None else rounded_text(data.t)}"
    if not data.has_sign:
        source = "" if data.p is None else f" from a two-sided p of {rounded_text(data.p)}"
        statistic = (
            f"|t({rounded_text(df)})| = {statistic_text(t)}{source}, with its sign unknown and taken as positive"
        )
    if moments is not None and data.variances == "unequal":
        se, df = moments.welch
        statistic = f"Welch's t({statistic_text(df)}) = {statistic_text(moments.difference / se)}"
    means = _means(data)
    facts = (
        design + _dropped_clause(data.dropped, "incomplete pair" if is_paired else "missing value"),
        f"with {'means' if len(means) > 1 else 'a mean'} of {listed(means)}" if means else "",
        "" if data.d is None else f"d = {rounded_text(data.d)}",
        statistic + (f" against a value of {rounded_text(data.mu)}" if data.mu else ""),
    )
    return ", ".join(filter(None, facts))


def _t_model(data: TTestData) -> str:
    if data.design != "two_groups":
        mean = "mean difference" if data.design == "paired" else "distance of the mean from its null value"
        return f"The model was normal, and the effect size is the standardised {mean}."
    effect = f"the effect size is the standardised difference{', first group minus second' * (not data.names.groups)}."
    if data.variances != "unequal":
        return f"The model was normal with equal variances, and {effect}"
    return f"The model was normal with unequal variances, and {effect}"


def _t_prior(data: TTestData) -> str | None:
    return "for the first group's share of the precision, uniform" if data.variances == "unequal" else None


def _estimate(data: EstimateData) -> str:
    value, se, df, _ = data.statistic
    error = f"standard error {rounded_text(se)}"
    if df is not None:
        error += f" on {rounded_text(df)} degrees of freedom"
    interval = ""
    if data.ci_level is not None:
        interval = (
            f" ({level_text(float(data.ci_level))} CI {rounded_text(data.ci_lower)} to {rounded_text(data.ci_upper)})"
        )
    if data.ratio is not None:
        ratio = f"a ratio of {rounded_text(data.ratio)}{' per unit' * bool(data.per_unit)}{interval}"
        return f"{ratio}, whose log is {rounded_text(value)} with {error}"
    if data.n1 is not None and data.n2 is not None:
        groups = f"two groups of {int(data.n1):,} and {int(data.n2):,}, with means of {listed(_means(data))}"
        return f"{groups}, a difference of {rounded_text(value)} with Welch's {error}"
    return f"an estimate of {rounded_text(value)}{interval} with {error}"


def _related(data: CorrelationData | KendallData, n: Any) -> str:
    between = " between {} and {}".format(*data.names.variables) if data.names.variables else ""
    return f"{between} in {counted(n, 'observation')}{_dropped_clause(data.dropped, 'incomplete pair')}"


def _correlation(data: CorrelationData) -> str:
    r, _, n = data.statistic
    size = statistic_text(r) if data.r is None or data.origin else rounded_text(r)
    if data.is_partial:
        controls = listed(list(data.names.controls)) if data.names.controls else counted(data.controls, "variable")
        return f"a partial correlation of {size}{_related(data, n)}, controlling for {controls}"
    return f"a Pearson correlation of {size}{_related(data, n)}"


def _kendall(data: KendallData) -> str:
    tau, n, _ = data.statistic
    size = statistic_text(tau) if data.tau is None or data.origin else rounded_text(tau)
    return f"a Kendall's tau-b of {size}{_related(data, n)}"


def _kendall_model(data: KendallData) -> str:
    ties = "allowing for ties" if data.tau is None or data.origin else "assuming no ties"
    return f"The likelihood was the normal approximation to the standardised tau, {ties}."


def _dirichlet(data: MultinomialData) -> str:
    return (
        f"for proportions that were not fixed, Dirichlet with every shape {rounded_text(data.concentration)}, "
        "restricted to any stated order"
    )


def _baseline(data: TwoProportionsData | ProportionsData) -> str:
    if data.baseline_sd is None:
        return "for the mean of the two rates given their difference, uniform over its possible values"
    groups = "arms'" if isinstance(data, ProportionsData) else "two groups'"
    normal = f"normal (mean {rounded_text(data.baseline_mean or 0)}, sd {rounded_text(data.baseline_sd)})"
    return f"for the mean of the {groups} log odds, {normal}"


def _two_proportions_model(data: TwoProportionsData) -> str:
    return f"The counts were binomial{', and the effect is that of treatment against control' * (not data.origin)}."


def _pooled(data: PooledData) -> str:
    count = counted(len(data.studies), "independent study", "independent studies")
    each = f" ({'; '.join(map(data_in_words, data.studies))})" if len(data.studies) <= MAX_LISTED else ""
    return f"{count} with one {data.parameter.name}{each}"


def _one_way_anova(data: OneWayAnovaData) -> str:
    df1, df2 = map(int, data.degrees_of_freedom)
    return f"{df1 + df2 + 1:,} subjects in {df1 + 1:,} equal groups, F({df1}, {df2}) = {rounded_text(data.f)}"


def _regression(data: RegressionData) -> str:
    fit = f"a regression of {counted(data.n, 'observation')} on {counted(data.predictors, 'predictor')}"
    null = "the intercept alone"
    if data.nested is not None:
        null = f"a nested model of {counted(data.nested.predictors, 'predictor')}"
        null += f", R² = {rounded_text(data.nested.r_squared)}"
    return f"{fit}, R² = {rounded_text(data.r_squared)}, tested against {null}"


def _anova(data: AnovaData) -> str:
    factors = [f"{name} ({len(levels)} levels)" for name, levels in zip(data.factors, data.levels, strict=True)]
    return f"{counted(data.running_totals['n'], 'subject')} in a between-subjects design of {listed(factors)}"


def _anova_table(data: AnovaTableData) -> str:
    factors = [
        f"{each.name} ({each.levels} levels, {'within' if each.within else 'between'} subjects)"
        for each in data.factors
    ]
    return f"the ANOVA table of {counted(data.subjects, 'subject')} in a balanced design of {listed(factors)}"


def _mann_whitney(data: MannWhitneyData) -> str:
    groups = _two_groups(data, [each.sum() for each in data.statistic]) + _dropped_clause(data.dropped, "value")
    if data.x is None or data.y is None:
        return f"{groups}, in {len(data.statistic.first)} ordered categories"
    medians = [rounded_text(np.median(complete_cases(each, missing=data.missing))) for each in (data.x, data.y)]
    return f"{groups}, with medians of {listed(medians)}"


def _signed_rank(data: SignedRankData) -> str:
    count, noun = len(data.differences), "value" if data.y is None else "pair"
    design = f"one sample of {counted(count, 'value')}{_of(data)}" if data.y is None else _pairs(data, count)
    median = rounded_text(np.median(data.differences) + data.mu)
    null = f" against a value of {rounded_text(data.mu)}" if data.mu else ""
    return f"{design}{_dropped_clause(data.dropped, noun)}, with a median of {median}{null}"


class _Wording(NamedTuple):
    data: Callable[[Any], str]
    """Completes the sentence "The data were ..."."""
    model: Callable[[Any], str] | None = None
    """A sentence on the assumptions that all hypotheses share."""
    caveat: Callable[[Any], str | None] | None = None
    """A sentence that ends the summary of every answer on these data."""
    prior: Callable[[Any], str | None] | None = None
    """A clause on a prior that all hypotheses share, for the sentence that lists the priors."""
    details: Callable[[Any], list[str]] | None = None
    """Sentences of descriptive statistics."""


_WORDING: dict[str | None, _Wording] = {
    "binomial": _Wording(counts.binomial, lambda _: "The count was binomial."),
    "poisson": _Wording(lambda data: counts.events(data.events, data.exposure), lambda _: "The count was Poisson."),
    "t_test": _Wording(_t_test, _t_model, prior=_t_prior),
    "estimate": _Wording(
        _estimate, lambda data: f"The likelihood was {'normal' if data.statistic.df is None else 'Student t'}."
    ),
    "correlation": _Wording(
        _correlation, lambda data: f"The model was {'multivariate' if data.is_partial else 'bivariate'} normal."
    ),
    "kendall": _Wording(_kendall, _kendall_model),
    "two_rates": _Wording(counts.two_rates, lambda _: "The counts were Poisson, and we conditioned on their total."),
    "two_proportions": _Wording(counts.two_proportions, _two_proportions_model, prior=_baseline),
    "mann_whitney": _Wording(_mann_whitney, lambda _: _LATENT_SCORES.format("ranks")),
    "signed_rank": _Wording(_signed_rank, lambda _: _LATENT_SCORES.format("signed ranks")),
    "meta_analysis": _Wording(studies_in_words, model_in_words, bias_caveat),
    "pooled": _Wording(_pooled),
    "proportions": _Wording(counts.arms, lambda _: "The counts were binomial.", prior=_baseline),
    "multinomial": _Wording(counts.categories, lambda _: "The counts were multinomial.", prior=_dirichlet),
    "contingency": _Wording(
        counts.contingency,
        prior=lambda data: (
            f"for the cells, Gunel and Dickey's with a concentration of {rounded_text(data.concentration)}"
        ),
        details=counts.contingency_details,
    ),
    "one_way_anova": _Wording(_one_way_anova),
    "f_test": _Wording(
        lambda data: (
            f"F({int(data.df1)}, {int(data.df2)}) = {rounded_text(data.f)}, for a factor {data.design} subjects"
        ),
        lambda data: (
            f"The F was modelled as that of one factor with {rounded_text(data.per_level)} observations a level."
        ),
    ),
    "chi_square": _Wording(
        lambda data: f"χ²({int(data.df)}, N = {int(data.n)}) = {rounded_text(data.chi_square)}",
        lambda _: "The statistic was taken to have its large-sample distribution.",
    ),
    "regression": _Wording(_regression),
    "regression_matrix": _Wording(
        lambda data: (
            f"the correlations of {data.outcome} and {counted(len(data.terms), 'predictor')} "
            f"in {counted(data.n, 'observation')}"
        )
    ),
    "anova": _Wording(_anova, variances_in_words, prior=variances_prior, details=cell_mean_sentences),
    "anova_table": _Wording(_anova_table),
    "linear_model": _Wording(
        observations_in_words, formula_in_words, prior=variances_prior, details=cell_mean_sentences
    ),
}


def data_in_words(data: Summary) -> str:
    wording = _WORDING.get(data.tag)
    words = wording.data(data) if wording else f"read as {data.read_as}"
    return words + _dropped_clause(data.origin and data.origin.echo["dropped"], "incomplete row")


def detail_sentences(data: Summary) -> list[str]:
    wording = _WORDING.get(data.tag)
    return wording.details(data) if wording and wording.details else []


def shared_priors(*data: Summary) -> list[str]:
    """Studies with the same prior share one clause."""
    studies = [(study, _WORDING.get(study.tag)) for each in data for study in each.parts]
    clauses = (wording.prior(study) for study, wording in studies if wording and wording.prior)
    return list(dict.fromkeys(filter(None, clauses)))


def model_sentences(*data: Summary) -> list[str]:
    """Studies with the same model share one sentence."""
    studies = [(study, _WORDING.get(study.tag)) for each in data for study in each.parts]
    models = list(dict.fromkeys(wording.model(study) for study, wording in studies if wording and wording.model))
    return models if len(models) < 2 else ["The studies' models differed, and were in order as follows.", *models]


def caveat_on(data: Summary) -> str | None:
    wording = _WORDING.get(data.tag)
    return wording.caveat(data) if wording and wording.caveat else None
