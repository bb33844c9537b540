"""Hypotheses, and the `test` shorthand for the default ones. Each family of data has its own class of each."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from schemas.constraints import MAX_CATEGORIES, MAX_ORDERED_CATEGORIES, CategoryOrder, Constraint
from schemas.priors import PRIORS, Prior
from schemas.wire.faults import Fault
from schemas.wire.fields import (
    Choice,
    Flag,
    Interval,
    Json,
    Many,
    Number,
    NumberOrWord,
    Numbers,
    Text,
    label,
    raw_scale,
    raw_value,
    standard_scale,
)
from schemas.wire.loading import Nested, Tagged
from schemas.wire.record import Record, Union, needs, subclasses_in, wire

SCALE_NAMES = ("medium", "wide", "ultrawide")
MAX_HYPOTHESES = 64


class Hypothesis(Record):
    """A named hypothesis, with a prior weight."""

    name: str = wire(label(), "A name that no other hypothesis has.")
    prior_weight: float = wire(raw_scale(), "The hypothesis's relative prior probability. Weights are normalised.", 1.0)


class PriorHypothesis(Hypothesis):
    """A hypothesis about one parameter."""

    prior: Prior = wire(Tagged(PRIORS), "The prior distribution of the parameter under this hypothesis.")


class MetaHypothesis(PriorHypothesis):
    """A hypothesis about the mean effect in a meta-analysis, and about the heterogeneity of the true effects."""

    heterogeneity: Prior | None = wire(
        Tagged(PRIORS), "A prior on the standard deviation of the true effects. Required, if only a point at 0.", None
    )


class TermsHypothesis(Hypothesis):
    """A linear model."""

    terms: Sequence[str] = wire(Many(Text(1000), 0, 64), "The terms of the model. The null model has none.")

    mistaken_fields: ClassVar = {"constraints": "Constraints need cells or rows: use `anova` or `linear_model`."}


class ConstrainedHypothesis(TermsHypothesis):
    """A linear model, with optional constraints on its effects."""

    mistaken_fields: ClassVar = {}

    constraints: Sequence[Constraint] | None = wire(Many(Nested(Constraint), 0, 16), "Constraints that all hold.", None)


class CategoriesHypothesis(Hypothesis):
    """Fixed proportions, or order constraints on them. With neither, the proportions are unconstrained."""

    mistaken_fields: ClassVar = {"expected": "Give a hypothesis's own as `proportions`."}

    proportions: Sequence[float] | None = wire(
        Many(raw_scale(), 2, MAX_CATEGORIES), "The proportion of each category, in any unit. They are normalised.", None
    )
    constraints: Sequence[CategoryOrder] | None = wire(
        Many(Nested(CategoryOrder), 0, 64), "Orders that all hold.", None
    )

    @property
    def ordered_labels(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.constraints or () for name in each.labels))

    @needs("proportions", "constraints")
    def check_one_claim(self) -> Iterator[Fault]:
        if self.proportions and self.constraints:
            yield Fault(("constraints",), "Fixed `proportions` leave nothing to order. Give one or the other.")
        if len(self.ordered_labels) > MAX_ORDERED_CATEGORIES:
            yield Fault(("constraints",), f"Order at most {MAX_ORDERED_CATEGORIES} categories in one hypothesis.")


class Test(Record):
    """Shorthand for the default hypotheses."""

    __test__ = False  # not a pytest class
    beside_hypotheses: ClassVar[tuple[str, ...]] = ()
    """The fields that may be given together with `hypotheses`, because they also apply to those."""

    prior_odds: float | None = wire(raw_scale(), "The prior odds of H1 to H0. Default: 1.", None)


class TableTest(Test):
    """Independence (`H0`) against association (`H1`)."""

    mistaken_fields: ClassVar = {"alternative": "A table has no side. For a direction, use `two_proportions`."}


class CategoriesTest(Test):
    """The expected proportions (`H0`) against unconstrained ones (`H1`)."""

    mistaken_fields: ClassVar = {
        "alternative": "For a direction, give `hypotheses`, one with `constraints`.",
        "scale": "The prior's width is `concentration`, in `data`.",
    }


class ArmsTest(Test):
    """One rate for all arms (`H0`) against rates that differ (`H1`)."""

    mistaken_fields: ClassVar = {
        "alternative": "Several arms have no side. Ask /v1/posterior which is best, or use `two_proportions`.",
        "prior": "Differences in log odds have a normal prior. Give its standard deviation as `scale`.",
    }

    scale: float | None = wire(
        Number(1e-6, 20),
        "The prior sd of the log odds ratio of any two arms. At low rates, 0.1 is a lift of about 10%. Default: 1.",
        None,
    )


class ParameterTest(Test):
    """A null value or interval (`H0`) against a prior beyond it (`H1`)."""

    mistaken_fields: ClassVar = {
        "margin": "Give an equivalence or non-inferiority margin as `null_interval`, with its `units`.",
        "mu": "Give the null mean as `mu` in `data`, or as `null_value` with `units` of `raw`.",
    }

    alternative: str | None = wire(
        Choice("two-sided", "greater", "less", aliases={"two.sided": "two-sided"}),
        "The side of the null value on which H1 lies. Default: `two-sided`.",
        None,
    )
    null_value: float | None = wire(raw_value(), "The value under H0. Default: 0, or 0.5 for `binomial`.", None)
    scale: Numbers | str | None = wire(
        NumberOrWord(raw_scale(), Choice(*SCALE_NAMES)),
        "The scale of the default prior: a number (1e-6 to 1e6, unless in raw units) or a name. Default: `medium`.",
        None,
    )
    prior: Prior | None = wire(Tagged(PRIORS), "The prior under H1, in place of the default one.", None)
    null_interval: tuple[float | None, float | None] | None = wire(
        Interval(),
        "An interval around the null value. H0 is the prior inside it, and H1 is the prior outside it.",
        None,
    )
    units: str | None = wire(
        Choice("sd", "raw", "log"),
        "What `null_value` and `null_interval` are measured in: `sd` or `raw` for a t test from means or raw data, "
        "and `log` or `raw` for a ratio.",
        None,
    )

    @property
    def side(self) -> str:
        return self.alternative or "two-sided"

    @property
    def moves_the_null(self) -> bool:
        return bool(self.null_value) or self.null_interval is not None

    @needs("prior", "scale")
    def check_prior_or_scale(self) -> Iterator[Fault]:
        if self.prior is not None and self.scale is not None:
            yield Fault(("scale",), "`scale` belongs to the default prior. Drop it, or drop `prior`.")

    @needs("prior", "alternative", "null_interval")
    def check_prior_can_be_cut(self) -> Iterator[Fault]:
        is_cut = self.side != "two-sided" or self.null_interval is not None
        if is_cut and self.prior is not None and not self.prior.can_be_cut:
            yield Fault(
                ("prior",),
                "`alternative` and `null_interval` cannot cut a point, a mixture or a prior with `outside`. "
                "Spell out both priors under `hypotheses`.",
            )


class MetaTest(ParameterTest):
    """No mean effect (`H0`) against some (`H1`), each with and without heterogeneity."""

    beside_hypotheses: ClassVar[tuple[str, ...]] = ("unit", "moderator_scale")

    unit: float | None = wire(
        raw_scale(),
        "For `mean_difference`, the outcome's standard deviation, which scales the default priors. "
        "Default: the pooled one of all studies.",
        None,
    )
    moderator_scale: float | None = wire(
        raw_scale(),
        "The prior sd of the difference between two levels of a moderator. A covariate's slope, for one of its "
        "standard deviations, has half of it. Default: half the measure's unit.",
        None,
    )


class LinearTest(Test):
    """Linear models with a Cauchy prior on standardised effects, against the null model (`H0`)."""

    beside_hypotheses: ClassVar[tuple[str, ...]] = ("scale",)
    mistaken_fields: ClassVar = {
        "alternative": "These models have no side. For a direction, use a `t_test`, a `correlation` or an `estimate`.",
        "prior": "Effects have a Cauchy prior. Give its `scale`.",
    }

    scale: Numbers | str | None = wire(
        NumberOrWord(standard_scale(), Choice(*SCALE_NAMES)),
        "The scale of the prior on standardised effects: a number or a name. Default: `medium`.",
        None,
    )


class SubsetsTest(LinearTest):
    """Every subset of the predictors."""

    model_prior: str | None = wire(
        Choice("uniform", "beta_binomial"),
        "The prior over models: equal for every model (`uniform`, the default), or for every number of predictors.",
        None,
    )

    def check_one_weighting(self) -> Iterator[Fault]:
        if self.prior_odds is not None and self.model_prior is not None:
            yield Fault(("prior_odds",), "`prior_odds` and `model_prior` both weigh the models. Give one of them.")


class RepeatedMeasuresTest(LinearTest):
    """Models of a design in which subjects are a random factor."""

    beside_hypotheses = ("scale", "random_scale", "random_slopes")

    random_scale: float | None = wire(standard_scale(), "The prior scale of subject terms. Default: 1.", None)
    random_slopes: bool | None = wire(
        Flag(), "Whether subjects have random slopes for the within effects, as in JASP. Default: true.", None
    )


class FactorialTest(LinearTest):
    """Every model that respects marginality, or with `pairs`, every partition of one factor's levels."""

    pairs: str | None = wire(label(), "A factor of up to 6 levels, for post hoc tests of each pair of levels.", None)

    def check_pairs(self) -> Iterator[Fault]:
        if self.pairs is not None and self.prior_odds is not None:
            yield Fault(("prior_odds",), "With `pairs`, every merging has the same weight. Drop `prior_odds`.")


class LinearModelTest(FactorialTest):
    """The submodels of a formula. `scale` applies to the terms that contain only factors."""

    beside_hypotheses = ("scale", "covariate_scale", "random_scale", "keep", "intercept")

    covariate_scale: float | str | None = wire(
        NumberOrWord(standard_scale(), Choice(*SCALE_NAMES)),
        "The prior scale of fixed terms with a covariate: a number or a name. Default: `medium`, √2/4.",
        None,
    )
    random_scale: float | None = wire(standard_scale(), "The prior scale of random terms. Default: 1.", None)
    keep: Sequence[str] | None = wire(Many(Text(1000), 0, 64), "Fixed terms to keep in every model, even H0.", None)
    intercept: float | None = wire(
        raw_value(), "A mean, or for `binomial` a probability, to test the intercept against, as a term.", None
    )


TESTS = Union(
    "Test",
    "Shorthand for the default hypotheses. A data type's `x-test` names the kind that it takes.",
    subclasses_in(globals(), Test),
)
HYPOTHESES = Union(
    "Hypothesis",
    "A named hypothesis. A data type's `x-hypothesis` names the kind that it takes.",
    subclasses_in(globals(), Hypothesis),
)


def _names() -> Many:
    return Many(Text(2000), 1, MAX_HYPOTHESES)


class Sides(Record):
    """Two hypotheses to compare. A list of names stands for their weighted average."""

    numerator: Sequence[str] = wire(_names(), "The hypothesis, or hypotheses, that a Bayes factor above 1 favors.")
    denominator: Sequence[str] = wire(_names(), "The hypothesis, or hypotheses, that a Bayes factor below 1 favors.")


class Pair(Record):
    """Two hypotheses that were compared. A set is named by its members' names, joined with ` or `."""

    numerator: str = wire(Text(), "The name of the hypothesis that a Bayes factor above 1 favors.")
    denominator: str = wire(Text(), "The name of the hypothesis that a Bayes factor below 1 favors.")

    has_phrases: ClassVar[bool] = False

    @property
    def words(self) -> tuple[str, str]:
        """What a sentence calls the numerator and the denominator."""
        return self.numerator, self.denominator

    def words_for(self, name: str) -> str:
        return self.words[name != self.numerator]


class PhrasedPair(Pair):
    """A pair whose sides go by what they claim, such as "an effect", in sentences and charts."""

    has_phrases = True

    phrases: Sequence[str] = wire(Many(Text(), 2, 2), "What the numerator claims, and what the denominator does.")

    @property
    def words(self) -> tuple[str, str]:
        return self.phrases[0], self.phrases[1]

    def to_json(self) -> Json:
        """The names alone, since clients send an answer's `comparison` back in `compare`."""
        return Pair(numerator=self.numerator, denominator=self.denominator).to_json()
