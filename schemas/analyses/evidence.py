"""The request and the answer of `/v1/evidence`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from schemas.analyses.request import Request
from schemas.constraints import CONSTRAINTS, CategoryOrder, Constraint
from schemas.data import DATA
from schemas.data.pooled import earlier_data, given_faults
from schemas.data.summary import Summary
from schemas.hypotheses import TESTS, Pair, Test
from schemas.priors import PRIORS, Prior
from schemas.wire.faults import Fault, Path
from schemas.wire.fields import Choice, Json, Many, Number, OrNull, Text, Whole
from schemas.wire.loading import Nested, OneOf, Tagged
from schemas.wire.record import Record, needs, wire

STRENGTHS = ("bare_mention", "substantial", "strong", "decisive")
STRENGTH_THRESHOLDS = (3.2, 10.0, 100.0)

EXAMPLES = {title: example for kind in DATA.variants for title, example in kind.examples.items()}


class DataRequest(Request):
    """A request about observed data."""

    data: Summary = wire(Tagged(DATA), "What was observed.")
    given: Summary | None = wire(
        earlier_data(),
        "Earlier, independent data of the same type. They update the priors first, which gives the replication Bayes "
        "factor. `prior_weight` is then the weight after the earlier data.",
        None,
    )

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        return [(("data",), self.data), *([(("given",), self.given)] if self.given else [])]

    def subject_so_far(self) -> Summary | None:
        return self._subject_of("data")

    @needs("data", "given")
    def check_given(self) -> Iterator[Fault]:
        yield from given_faults(self.data, self.given)


class EvidenceRequest(DataRequest):
    """Data, and the hypotheses to compare on them."""

    examples: ClassVar[Mapping[str, Json]] = EXAMPLES


class ResolvedHypothesis(Record):
    """A hypothesis with every default filled in."""

    name: str = wire(Text(), "The name of the hypothesis.")
    prior: Prior | None = wire(Tagged(PRIORS), "The prior. A batch omits a prior that differs by row.", None)
    heterogeneity: Prior | None = wire(Tagged(PRIORS), "In a meta-analysis, the prior on the heterogeneity.", None)
    terms: Sequence[str] | None = wire(Many(Text()), "For a linear model, the model's terms.", None)
    constraints: Sequence[Constraint | CategoryOrder] | None = wire(Many(OneOf(CONSTRAINTS)), "The constraints.", None)
    proportions: Sequence[float] | None = wire(Many(Number(0, 1)), "The categories' proportions, if fixed.", None)
    description: str = wire(Text(), "The hypothesis in words.")
    prior_probability: float = wire(Number(0, 1), "The probability of the hypothesis before the data.")

    @property
    def effect_constraints(self) -> list[Constraint]:
        return [each for each in self.constraints or () if isinstance(each, Constraint)]


class WeighedHypothesis(ResolvedHypothesis):
    """A hypothesis, and how well it predicted the data."""

    posterior_probability: float = wire(Number(0, 1), "The probability of the hypothesis after the data.")
    marginal_likelihood: float = wire(OrNull(Number()), "The marginal likelihood. Null where it overflows.")
    log_marginal_likelihood: float = wire(
        OrNull(Number()), "The natural log of the marginal likelihood. Null where that likelihood is 0."
    )
    numerical_error: float = wire(Number(), "A conservative estimate of the absolute error in the log.")


class Comparison(Record):
    """The evidence for one hypothesis over another."""

    numerator: str = wire(Text(), "The hypothesis that a Bayes factor above 1 favors.")
    denominator: str = wire(Text(), "The hypothesis that a Bayes factor below 1 favors.")
    bayes_factor: float = wire(OrNull(Number()), "The ratio of the marginal likelihoods. Null where it overflows.")
    log_bayes_factor: float = wire(
        OrNull(Number()), "The natural log of the Bayes factor. Null where it is not finite."
    )
    numerical_error: float = wire(Number(), "A conservative estimate of the absolute error in the log.")
    prior_odds: float = wire(OrNull(Number()), "The odds of the numerator to the denominator before the data.")
    posterior_odds: float = wire(OrNull(Number()), "The odds after the data. Null where they overflow.")
    log_posterior_odds: float = wire(OrNull(Number()), "The natural log of the posterior odds. Null where not finite.")
    favors: str | None = wire(OrNull(Text()), "The hypothesis that predicted the data better. Null at a tie.")
    strength: str | None = wire(
        OrNull(Choice(*STRENGTHS)),
        "Kass and Raftery's label, which changes at factors of 3.2, 10 and 100. Null where both are ruled out.",
    )
    bayes_factor_text: str = wire(Text(), "The Bayes factor for display, such as `6.40`, `1/6.40` or `3.1e412`.")
    summary: str = wire(Text(), "The result as a sentence.")


class TermInclusion(Record):
    """The evidence for a term. Report the matched factor, which gives the term no credit for other terms."""

    term: str = wire(Text(), "The name of the term.")
    prior_probability: float = wire(Number(0, 1), "The prior probability of the models that include the term.")
    posterior_probability: float = wire(Number(0, 1), "The posterior probability of the models with the term.")
    bayes_factor: float = wire(
        OrNull(Number()), "The inclusion Bayes factor over all models. Null where it overflows or is undefined."
    )
    log_bayes_factor: float = wire(
        OrNull(Number()), "The natural log of that factor. Null if all or no models have it."
    )
    bayes_factor_text: str = wire(Text(), "The inclusion Bayes factor, formatted for display.")
    matched_bayes_factor: float = wire(
        OrNull(Number()),
        "The Bayes factor across matched models: those with the term but no interaction that contains it, against the "
        "same models without the term. For a type with no interactions it is `bayes_factor`. Null where it overflows, "
        "or where no two models match.",
    )
    matched_log_bayes_factor: float = wire(
        OrNull(Number()), "The natural log of the matched factor. Null where no two models match."
    )
    matched_bayes_factor_text: str = wire(Text(), "The matched factor, formatted for display.")
    matched_strength: str | None = wire(
        OrNull(Choice(*STRENGTHS)), "Kass and Raftery's label for the matched factor. Null where no two models match."
    )


class BiasModel(Record):
    """One account of publication bias, averaged over the hypotheses and the sets of moderators."""

    name: str = wire(Text(), "The name of the model. The model without bias is `none`.")
    prior_probability: float = wire(Number(0, 1), "The probability of the model before the data.")
    posterior_probability: float = wire(Number(0, 1), "The probability of the model after the data.")


class Answer(Record):
    summary: str = wire(Text(), "The main result, as a sentence.")
    confirmed: Sequence[str] | None = wire(Many(Text()), "The doubts that arose, and that `confirm` listed.", None)


class DataAnswer(Answer):
    """A posterior with many parameters, which echoes its data and has no hypotheses."""

    read_as: str = wire(Text(), "How the data were understood.")
    data: Summary = wire(Tagged(DATA), "The data, with every default filled in.")


class EvidenceAnswer(Answer):
    """Marginal likelihoods, Bayes factors and posterior odds."""

    read_as: str = wire(Text(), "How the data were understood, such as `t_test, two_groups, 20 and 20`.")
    comparison: Pair = wire(Nested(Pair), "The comparison that `summary` describes.")
    data: Summary = wire(Tagged(DATA), "The data, with every default filled in.")
    given: Summary | None = wire(earlier_data(), "The earlier data, with every default filled in.", None)
    test: Test | None = wire(OneOf(TESTS), "For linear models, the prior scales and options that were used.", None)
    parameter: str | None = wire(Text(), "The name of the parameter that the priors describe.", None)
    marginal_likelihood_kind: str = wire(
        Choice("probability", "density", "relative"),
        "Whether marginal likelihoods are probabilities, densities of the statistic, or ratios to the null model's.",
    )
    hypotheses: Sequence[WeighedHypothesis] = wire(Many(Nested(WeighedHypothesis)), "The hypotheses, in order.")
    comparisons: Sequence[Comparison] = wire(Many(Nested(Comparison)), "The comparisons, in order.")
    inclusion: Sequence[TermInclusion] | None = wire(Many(Nested(TermInclusion)), "The evidence for each term.", None)
    bias_models: Sequence[BiasModel] | None = wire(
        Many(Nested(BiasModel)), "In a meta-analysis with `publication_bias`, the models of that bias.", None
    )
    models_considered: int | None = wire(
        Whole(2), "The number of models. Above 256, only the most probable are listed.", None
    )
    version: str = wire(Text(), "The version of the service.")


class AnalysisAnswer(Answer):
    """An answer that lists its hypotheses without their marginal likelihoods."""

    hypotheses: Sequence[ResolvedHypothesis] = wire(Many(Nested(ResolvedHypothesis)), "The hypotheses, in order.")
    version: str = wire(Text(), "The version of the service.")


class ComparingAnswer(AnalysisAnswer):
    """An answer about one Bayes factor."""

    comparison: Pair = wire(Nested(Pair), "The two hypotheses whose Bayes factor is reported.")
