"""The request and the answer of `/v1/posterior`."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from schemas.analyses.effects import Contrast, EffectEstimate, Estimate, Ratio
from schemas.analyses.evidence import EXAMPLES, AnalysisAnswer, DataRequest
from schemas.data import ESTIMABLE_DATA
from schemas.data.subsets import some_data
from schemas.data.summary import ParameterSummary, Summary
from schemas.hypotheses import FactorialTest
from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Number, Numbers, OrNull, Text, Whole, raw_value
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire


class PosteriorRequest(DataRequest):
    """A request for the posterior of one parameter, of an experiment's arms, or of a linear model's effects."""

    examples: ClassVar = {
        "Toast": EXAMPLES["Toast"] | {"at": [0.5]},
        "Working memory": EXAMPLES["Working memory"],
        "Several arms": EXAMPLES["Several arms"],
        "Linear model": EXAMPLES["Linear model"],
        "A contrast of doses": {
            "data": EXAMPLES["Ordered doses"]["data"],
            "contrasts": [
                {"name": "more against low", "term": "dose", "weights": {"low": -1, "mid": 0.5, "high": 0.5}}
            ],
        },
    }

    data: Summary = wire(some_data(ESTIMABLE_DATA, "cannot give a posterior"), "What was observed.")
    level: float = wire(Number(0.01, 0.999999), "The probability within each credible interval.", 0.95)
    at: Sequence[float] = wire(Many(raw_value(), 0, 1000), "Parameter values at which to give the evidence ratio.", ())
    points: int = wire(Whole(2, 2001), "The number of points in each curve.", 201)
    terms: Sequence[str] | None = wire(
        Many(Text(1000), 1, 64), "For a linear model, the fixed terms to fit. Default: all.", None
    )
    contrasts: Sequence[Contrast] | None = wire(
        Many(Nested(Contrast), 0, 1000),
        "For a linear model, the contrasts to estimate. Default: every pair of each factor's levels.",
        None,
    )

    @property
    def probabilities(self) -> tuple[float, float, float]:
        """The quantile levels of the interval's lower end, the median and the interval's upper end."""
        return (1 - self.level) / 2, 0.5, (1 + self.level) / 2

    @needs("data", "test", "hypotheses", "compare", "at", "terms", "contrasts")
    def check_fields_fit(self) -> Iterator[Fault]:
        is_linear = issubclass(self.data.test_kind, FactorialTest)
        for field in ("terms", "contrasts"):
            yield Fault(
                (field,),
                "This is for `linear_model` and `anova`. Drop it.",
                not is_linear and getattr(self, field) is not None,
            )
        if not isinstance(self.data, ParameterSummary):
            cure = "Drop it, and name the model's `terms`." if is_linear else "Drop it."
            for field in ("hypotheses", "compare", "at"):
                yield Fault(
                    (field,),
                    f"This posterior is of one model, with many parameters. {cure}",
                    bool(getattr(self, field)),
                )
            detail = "`pairs` is for /v1/evidence. Drop it: each pair's difference is in `contrasts`."
            yield Fault(("test", "pairs"), detail, getattr(self.test, "pairs", None) is not None)

    @needs("data", "at")
    def check_values(self) -> Iterator[Fault]:
        if not isinstance(self.data, ParameterSummary):
            return
        for index, value in enumerate(self.at):
            yield from (fault._replace(path=("at", index)) for fault in self.data.parameter.range_faults("", value))


class PosteriorSummary(Record):
    """Summary statistics of a posterior distribution."""

    mean: float = wire(OrNull(Number()), "The posterior mean. Null where the tails are too heavy for one.")
    sd: float = wire(OrNull(Number()), "The posterior standard deviation. Null where the tails are too heavy for one.")
    median: float = wire(OrNull(Number()), "The posterior median.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The equal-tailed credible interval.")


class Heterogeneity(PosteriorSummary):
    """The posterior of τ, averaged over the hypotheses that do not fix it at 0. If all do, it is 0."""

    probability: float = wire(Number(0, 1), "The posterior probability of the hypotheses that do not fix τ at 0.")


class StudyInterval(Record):
    """One study of a meta-analysis by itself, on the scale of the mean effect."""

    label: str = wire(Text(), "The study's label, or else its number.")
    estimate: float = wire(Number(), "The study's estimate.")
    se: float = wire(Number(), "The standard error of the estimate.")
    interval: Sequence[float] = wire(Many(Number(), 2, 2), "The study's confidence interval, at `level`.")
    cluster: str | None = wire(Text(), "The study's cluster.", None)


class PredictionInterval(Record):
    """The true effect in a new study, from a new cluster and at the mean of any moderators, if there is an effect."""

    median: float = wire(OrNull(Number()), "The median of the predictive distribution.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The equal-tailed prediction interval.")
    ratio: Ratio | None = wire(Nested(Ratio), "Its exponential, where the measure is the log of a ratio.", None)


class EvidenceRatio(Record):
    """How much better one value predicted the data than the hypothesis did as a whole."""

    value: float = wire(Number(), "The value of the parameter.")
    evidence_ratio: float = wire(OrNull(Number()), "p(data | value) / p(data | hypothesis). Null where too large.")
    log_evidence_ratio: float = wire(OrNull(Number()), "The natural log of the ratio. Null where the ratio is 0.")


class PosteriorCurve(Record):
    """The continuous part of a hypothesis, on a grid that is densest where the posterior is. Empty for points."""

    x: Numbers = wire(Many(Number()), "Values of the parameter, in order.")
    prior: Numbers = wire(Many(OrNull(Number())), "The prior density, after updating on any `given` data.")
    posterior: Numbers = wire(Many(OrNull(Number())), "The posterior density.")
    evidence_ratio: Numbers = wire(Many(OrNull(Number())), "The evidence ratio. Null where it is too large.")
    log_evidence_ratio: Numbers = wire(Many(OrNull(Number())), "The natural log of the evidence ratio.")


class PriorCurve(Record):
    """The continuous part of a hypothesis before the data, on a grid that covers the bulk of it. Empty for points."""

    x: Numbers = wire(Many(Number()), "Values of the parameter, in order.")
    density: Numbers = wire(Many(OrNull(Number())), "The prior density, after updating on any `given` data.")


class PointMass(Record):
    """A parameter value with positive probability under a hypothesis."""

    value: float = wire(Number(), "The value of the parameter.")
    prior_probability: float = wire(Number(0, 1), "The value's prior probability, after any `given` data.")
    posterior_probability: float = wire(Number(0, 1), "The value's posterior probability.")


class Posterior(PosteriorSummary):
    """The posterior under one hypothesis. If the data rule the hypothesis out, the summaries are null."""

    name: str = wire(Text(), "The name of the hypothesis.")
    probability: float = wire(Number(0, 1), "The hypothesis's posterior probability, and its weight in `averaged`.")
    support_intervals: Sequence[Sequence[float]] = wire(
        Many(Many(OrNull(Number()), 2, 2)),
        "The ranges of values whose evidence ratio exceeds 1. Null marks an open end.",
    )
    at: Sequence[EvidenceRatio] = wire(Many(Nested(EvidenceRatio)), "The evidence ratio at the values asked for.")
    curve: PosteriorCurve = wire(Nested(PosteriorCurve), "The prior and posterior densities.")
    prior_curve: PriorCurve = wire(Nested(PriorCurve), "The prior, over its own range.")
    point_masses: Sequence[PointMass] = wire(Many(Nested(PointMass)), "The point masses.")

    @property
    def words(self) -> str:
        """What sentences and charts call the hypothesis: what it claims if it is a default one, and else its name."""
        return self.__dict__.get("phrase") or self.name

    def phrased(self, phrase: str | None) -> Self:
        return self.unchecked(vars(self) | {"phrase": phrase})

    heterogeneity: PosteriorSummary | None = wire(Nested(PosteriorSummary), "In a meta-analysis, τ's posterior.", None)


class PosteriorAnswer(AnalysisAnswer):
    """The posterior under each hypothesis, and averaged over them."""

    parameter: str = wire(Text(), "The name of the parameter that the priors describe.")
    level: float = wire(Number(), "The probability within each credible interval.")
    posteriors: Sequence[Posterior] = wire(Many(Nested(Posterior)), "The posterior under each hypothesis.")
    averaged: PosteriorSummary = wire(Nested(PosteriorSummary), "The model-averaged posterior.")
    heterogeneity: Heterogeneity | None = wire(Nested(Heterogeneity), "In a meta-analysis, the posterior of τ.", None)
    studies: Sequence[StudyInterval] | None = wire(Many(Nested(StudyInterval)), "The meta-analysis's studies.", None)
    measure: str | None = wire(Text(), "The effect measure of the studies, where the data name it.", None)
    effect: Estimate | None = wire(
        Nested(Estimate), "In a meta-analysis, the mean effect, averaged over the models that have one.", None
    )
    condition: str | None = wire(
        Text(), "What `effect` and `prediction` assume, in words, such as `given a positive effect`.", None
    )
    moderators: Sequence[EffectEstimate] | None = wire(
        Many(Nested(EffectEstimate)), "Each moderator's effects, averaged over the models that have it.", None
    )
    prediction: PredictionInterval | None = wire(
        Nested(PredictionInterval), "In a meta-analysis, the true effect to expect in a new study.", None
    )
    publication_bias: str | None = wire(
        Text(), "The side that journals favor, where the answer is adjusted for publication bias.", None
    )
