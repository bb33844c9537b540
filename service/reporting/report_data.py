"""Describes each data type and its model for a report. A type missing from `_WORDING` falls back on `read_as`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from schemas.data.association.correlation import CorrelationData
from schemas.data.association.kendall import KendallData
from schemas.data.counts.contingency import ContingencyData
from schemas.data.counts.multinomial import MultinomialData
from schemas.data.counts.proportions import ProportionsData
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.counts.two_rates import TwoRatesData
from schemas.data.means.estimate import EstimateData
from schemas.data.means.t_test import TTestData
from schemas.data.pooled import PooledData
from schemas.data.ranks.rank_tests import MannWhitneyData, SignedRankData
from schemas.data.regression.anova import AnovaData
from schemas.data.regression.anova_table import AnovaTableData
from schemas.data.regression.one_way_anova import OneWayAnovaData
from schemas.data.regression.regression import RegressionData
from schemas.data.summary import Summary
from service.reporting.meta import bias_caveat
from service.reporting.numbers import level_text, number_text
from service.reporting.report_linear import formula_in_words, observations_in_words, variances_in_words
from service.reporting.report_meta import model_in_words, studies_in_words
from service.reporting.words import MAX_LISTED, counted, listed

_FIXED_BY_DESIGN = {
    "joint": "the total",
    "rows": "the row totals",
    "columns": "the column totals",
    "poisson": "no total",
    "hypergeometric": "both margins",
}
_LATENT_SCORES = "Latent scores were normal, and the likelihood was the chance of their order, with ties in any order."


def _sent(value: Any) -> str:
    """Formats a number that the user sent, keeping up to ten significant digits."""
    return number_text(float(value), 10)


def _derived(value: Any) -> str:
    return number_text(float(value))


def _dropped_clause(dropped: int | None, noun: str) -> str:
    return f", after leaving out {counted(dropped, noun)}" if dropped else ""


def _means(data: TTestData | EstimateData) -> str:
    groups = ((data.mean1, data.sd1), (data.mean2, data.sd2))
    text = _derived if data.origin else _sent
    return " against ".join(
        f"mean {text(mean)}" + ("" if sd is None else f" (SD {text(sd)})") for mean, sd in groups if mean is not None
    )


def _t_test(data: TTestData) -> str:
    t, (n1, n2), moments = data.statistic
    is_paired, df = data.design == "paired", n1 - 1 if n2 is None else n1 + n2 - 2
    if n2 is not None:
        # A total or df alone is split evenly, which is an assumption and not an observation.
        is_assumed = (data.n is not None or data.df is not None) and abs(int(n1 - n2)) <= 1
        design = f"two independent groups{', taken to be' * is_assumed} of {int(n1):,} and {int(n2):,}"
    else:
        design = f"the differences within {counted(n1, 'pair')}" if is_paired else f"one sample of {int(n1):,}"
        design += " as the degrees of freedom imply" * (data.df is not None and data.n is None)
    statistic = f"t({_sent(df)}) = {_derived(t) if data.t is None else _sent(data.t)}"
    if not data.has_sign:
        source = "" if data.p is None else f" from a two-sided p of {_sent(data.p)}"
        statistic = f"|t({_sent(df)})| = {_derived(t)}{source}, with its sign unknown and taken as positive"
    if moments is not None and data.variances == "unequal":
        se, df = moments.welch
        statistic = f"Welch's t({_derived(df)}) = {_derived(moments.difference / se)}"
    facts = (
        design + _dropped_clause(data.dropped, "incomplete pair" if is_paired else "missing value"),
        _means(data),
        "" if data.d is None else f"d = {_sent(data.d)}",
        statistic + (f" against a value of {_sent(data.mu)}" if data.mu else ""),
    )
    return ", ".join(filter(None, facts))


def _t_model(data: TTestData) -> str:
    if data.design != "two_groups":
        return "The model was normal, and the effect size is the standardised mean."
    effect = "the effect size is the standardised difference, first group less second."
    if data.variances != "unequal":
        return f"The model was normal with equal variances, and {effect}"
    return (
        "The model was normal with unequal variances and a uniform prior on the first group's share of the "
        f"precision, and {effect}"
    )


def _estimate(data: EstimateData) -> str:
    value, se, df, _ = data.statistic
    error = f"standard error {_derived(se) if data.se is None else _sent(data.se)}"
    if df is not None:
        error += f" on {_derived(df) if data.df is None else _sent(data.df)} degrees of freedom"
    interval = ""
    if data.ci_level is not None:
        interval = f" ({level_text(float(data.ci_level))} CI {_sent(data.ci_lower)} to {_sent(data.ci_upper)})"
    if data.ratio is not None:
        ratio = f"a ratio of {_sent(data.ratio)}{' per unit' * bool(data.per_unit)}{interval}"
        return f"{ratio}, whose log is {_derived(value)} with {error}"
    if data.n1 is not None and data.n2 is not None:
        groups = f"two groups of {int(data.n1):,} and {int(data.n2):,}, {_means(data)}"
        return f"{groups}, a difference of {_derived(value)} with Welch's {error}"
    return f"an estimate of {_sent(value)}{interval} with {error}"


def _correlation(data: CorrelationData) -> str:
    r, _, n = data.statistic
    size = counted(n, "pair") + _dropped_clause(data.dropped, "incomplete pair")
    if data.is_partial:
        text = _derived if data.origin else _sent
        return f"a partial correlation of {text(r)} in {size}, controlling for {counted(data.controls, 'variable')}"
    return f"a Pearson correlation of {_derived(r) if data.r is None or data.origin else _sent(r)} in {size}"


def _kendall(data: KendallData) -> str:
    tau, n, _ = data.statistic
    size = counted(n, "pair") + _dropped_clause(data.dropped, "incomplete pair")
    return f"a Kendall's tau-b of {_derived(tau) if data.tau is None or data.origin else _sent(tau)} in {size}"


def _kendall_model(data: KendallData) -> str:
    ties = "allowing for ties" if data.tau is None or data.origin else "assuming no ties"
    return f"The likelihood was the normal approximation to the standardised tau, {ties}."


def _events(events: Any, exposure: Any) -> str:
    return f"{counted(events, 'event')} over an exposure of {_sent(exposure)}"


def _two_rates(data: TwoRatesData) -> str:
    treatment = _events(data.treatment_events, data.treatment_exposure)
    return f"{treatment} under treatment, and {_events(data.control_events, data.control_exposure)} under control"


def _successes(successes: Any, trials: Any) -> str:
    return f"{counted(successes, 'success', 'successes')} in {counted(trials, 'trial')}"


def _two_proportions(data: TwoProportionsData) -> str:
    treatment = _successes(data.treatment_successes, data.treatment_trials)
    return f"{treatment} under treatment, and {_successes(data.control_successes, data.control_trials)} under control"


def _arms(data: ProportionsData) -> str:
    return listed([f"{_successes(arm.successes, arm.trials)} for {arm.name}" for arm in data.arms], "; ")


def _categories(data: MultinomialData) -> str:
    counts = [f"{int(count):,}" for count in data.counts]
    if data.labels:
        counts = [f"{count} for {label}" for count, label in zip(counts, data.labels, strict=True)]
    each = f" ({listed(counts)})" if len(counts) <= MAX_LISTED else ""
    return f"{counted(sum(data.counts), 'observation')} in {len(counts):,} categories{each}"


def _dirichlet(data: MultinomialData) -> str:
    return (
        "The counts were multinomial. Proportions that a hypothesis did not fix had a Dirichlet prior with every "
        f"shape {_sent(data.concentration)}, restricted to any order that it stated."
    )


def _baseline(data: TwoProportionsData | ProportionsData) -> str:
    if data.baseline_sd is None:
        return (
            "The counts were binomial. Given the risk difference, treatment less control, the mean of the two rates "
            "was uniform over its possible values."
        )
    groups = "arms'" if isinstance(data, ProportionsData) else "two groups'"
    return (
        f"The counts were binomial, and under every hypothesis the prior on the mean of the {groups} log odds was "
        f"normal (mean {_sent(data.baseline_mean)}, sd {_sent(data.baseline_sd)})."
    )


def _pooled(data: PooledData) -> str:
    count = counted(len(data.studies), "independent study", "independent studies")
    each = f" ({'; '.join(map(data_in_words, data.studies))})" if len(data.studies) <= MAX_LISTED else ""
    return f"{count} with one {data.parameter.name}{each}"


def _contingency(data: ContingencyData) -> str:
    total = counted(sum(map(sum, data.table)), "observation")
    shape = f"{len(data.table)} × {len(data.table[0])}"
    return f"a {shape} table of {total}, with {_FIXED_BY_DESIGN[data.sampling]} fixed by design"


def _one_way_anova(data: OneWayAnovaData) -> str:
    df1, df2 = map(int, data.degrees_of_freedom)
    return f"{df1 + df2 + 1:,} subjects in {df1 + 1:,} equal groups, F({df1}, {df2}) = {_sent(data.f)}"


def _regression(data: RegressionData) -> str:
    fit = f"a regression of {counted(data.n, 'observation')} on {counted(data.predictors, 'predictor')}"
    null = "the intercept alone"
    if data.nested is not None:
        null = f"a nested model of {counted(data.nested.predictors, 'predictor')}, R² = {_sent(data.nested.r_squared)}"
    return f"{fit}, R² = {_sent(data.r_squared)}, tested against {null}"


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
    first, second = (int(each.sum()) for each in data.statistic)
    return f"the ranks of two independent groups of {first:,} and {second:,}{_dropped_clause(data.dropped, 'value')}"


def _signed_rank(data: SignedRankData) -> str:
    noun, null = "value" if data.y is None else "pair", f", less {_sent(data.mu)}" if data.mu else ""
    return f"the signed ranks of {counted(len(data.differences), noun)}{null}{_dropped_clause(data.dropped, noun)}"


class _Wording(NamedTuple):
    data: Callable[[Any], str]
    """Completes the sentence "The data were ..."."""
    model: Callable[[Any], str] | None = None
    """A sentence on the assumptions and priors that all hypotheses share."""
    caveat: Callable[[Any], str | None] | None = None
    """A sentence that ends the summary of every answer on these data."""


_WORDING: dict[str | None, _Wording] = {
    "binomial": _Wording(lambda data: _successes(data.successes, data.trials), lambda _: "The count was binomial."),
    "poisson": _Wording(lambda data: _events(data.events, data.exposure), lambda _: "The count was Poisson."),
    "t_test": _Wording(_t_test, _t_model),
    "estimate": _Wording(
        _estimate, lambda data: f"The likelihood was {'normal' if data.statistic.df is None else 'Student t'}."
    ),
    "correlation": _Wording(
        _correlation, lambda data: f"The model was {'multivariate' if data.is_partial else 'bivariate'} normal."
    ),
    "kendall": _Wording(_kendall, _kendall_model),
    "two_rates": _Wording(_two_rates, lambda _: "The counts were Poisson, and we conditioned on their total."),
    "two_proportions": _Wording(_two_proportions, _baseline),
    "mann_whitney": _Wording(_mann_whitney, lambda _: _LATENT_SCORES),
    "signed_rank": _Wording(_signed_rank, lambda _: _LATENT_SCORES),
    "meta_analysis": _Wording(studies_in_words, model_in_words, bias_caveat),
    "pooled": _Wording(_pooled),
    "proportions": _Wording(_arms, _baseline),
    "multinomial": _Wording(_categories, _dirichlet),
    "contingency": _Wording(
        _contingency,
        lambda data: f"The priors were Gunel and Dickey's, with a concentration of {_sent(data.concentration)}.",
    ),
    "one_way_anova": _Wording(_one_way_anova),
    "f_test": _Wording(
        lambda data: f"F({int(data.df1)}, {int(data.df2)}) = {_sent(data.f)}, for a factor {data.design} subjects",
        lambda data: f"The F was modelled as that of one factor with {_derived(data.per_level)} observations a level.",
    ),
    "chi_square": _Wording(
        lambda data: f"χ²({int(data.df)}, N = {int(data.n)}) = {_sent(data.chi_square)}",
        lambda _: "The statistic was taken to have its large-sample distribution.",
    ),
    "regression": _Wording(_regression),
    "regression_matrix": _Wording(
        lambda data: (
            f"the correlations of {data.outcome} and {counted(len(data.terms), 'predictor')} "
            f"in {counted(data.n, 'observation')}"
        )
    ),
    "anova": _Wording(_anova, variances_in_words),
    "anova_table": _Wording(_anova_table),
    "linear_model": _Wording(observations_in_words, formula_in_words),
}


def data_in_words(data: Summary) -> str:
    wording = _WORDING.get(data.tag)
    words = wording.data(data) if wording else f"read as {data.read_as}"
    if not (wording and data.origin):
        return words
    dropped = data.origin.echo["dropped"]
    left_out = f", after leaving out {counted(dropped, 'incomplete row')}" if dropped else ""
    return f"{words}. They came from a table, as {data.origin.words}{left_out}"


def model_sentences(*data: Summary) -> list[str]:
    """Studies with the same model share one sentence."""
    studies = [(study, _WORDING.get(study.tag)) for each in data for study in each.parts]
    models = list(dict.fromkeys(wording.model(study) for study, wording in studies if wording and wording.model))
    return models if len(models) < 2 else ["The studies' models differed, and were in order as follows.", *models]


def caveat_on(data: Summary) -> str | None:
    wording = _WORDING.get(data.tag)
    return wording.caveat(data) if wording and wording.caveat else None
