"""The posterior of a linear model's effects."""

import math
from collections.abc import Iterator, Mapping, Sequence

from schemas.analyses.evidence import DataAnswer
from schemas.data.regression.linear import MAX_CELLS
from schemas.hypotheses import TESTS, Test
from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Named, Number, OrNull, Text, label, raw_value
from schemas.wire.loading import Nested, OneOf
from schemas.wire.record import Record, needs, wire

_SUM_TOLERANCE = 0.011
"""Relative to the sum of the absolute weights. It lets a third be written as 0.33."""


class Contrast(Record):
    """A weighted sum of the effects of one term's levels."""

    name: str = wire(label(), "A name for the contrast.")
    term: str = wire(Text(1000), "The factor or interaction whose levels are contrasted.")
    weights: Mapping[str, float] = wire(
        Named(raw_value(), MAX_CELLS),
        "The weight of each level. The weights sum to 0. An interaction's level is written `a:b`.",
    )

    @needs("weights")
    def check_weights(self) -> Iterator[Fault]:
        total, size = math.fsum(self.weights.values()), math.fsum(map(abs, self.weights.values()))
        if not size or abs(total) > _SUM_TOLERANCE * size:
            detail = "Give weights that sum to 0, such as 1 and −1. Effects are measured from the mean of all levels."
            yield Fault(("weights",), detail)


class Ratio(Record):
    """The exponential of an estimate on a log scale, such as an odds ratio, a rate ratio or a hazard ratio."""

    median: float = wire(OrNull(Number()), "The posterior median. Null where it overflows.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The equal-tailed credible interval.")


class Estimate(Record):
    """The posterior of an effect or a contrast: in the outcome's units, or on the scale of its family's link."""

    mean: float = wire(OrNull(Number()), "The posterior mean.")
    sd: float = wire(OrNull(Number()), "The posterior standard deviation. Null where the tails are too heavy for one.")
    median: float = wire(OrNull(Number()), "The posterior median.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The equal-tailed credible interval.")
    probability_positive: float = wire(
        Number(0, 1),
        "The posterior probability of a value above 0, given the model. For a tested intercept, above its value.",
    )
    ratio: Ratio | None = wire(Nested(Ratio), "Its exponential, where it is on a log scale.", None)


class EffectEstimate(Estimate):
    """A covariate's slope, a level's deviation from the unweighted mean of its term's levels, or a tested intercept."""

    term: str = wire(Text(), "The term that the effect belongs to.")
    level: str | None = wire(Text(), "The level, or an interaction's cell as `a:b`. A slope has none.", None)


class ContrastEstimate(Estimate):
    """A contrast of one term's effects."""

    name: str = wire(Text(), "The name of the contrast.")
    term: str = wire(Text(), "The term whose levels are contrasted.")
    weights: Mapping[str, float] = wire(Named(Number(), MAX_CELLS), "The weight of each level.")


class EffectsAnswer(DataAnswer):
    """The effects in one linear model."""

    test: Test = wire(OneOf(TESTS), "The scales of the priors.")
    terms: Sequence[str] = wire(Many(Text()), "The model's fixed terms.")
    level: float = wire(Number(), "The probability within each credible interval.")
    effects: Sequence[EffectEstimate] = wire(Many(Nested(EffectEstimate)), "The effects, by term and then by level.")
    contrasts: Sequence[ContrastEstimate] = wire(
        Many(Nested(ContrastEstimate)), "The requested contrasts, or else the pairwise differences."
    )
    version: str = wire(Text(), "The version of the service.")
