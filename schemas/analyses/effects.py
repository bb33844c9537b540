"""The posterior of a linear model's effects."""

import math
from collections.abc import Iterator, Mapping, Sequence

from schemas.data import DATA
from schemas.data.regression.linear import MAX_CELLS
from schemas.data.summary import Summary
from schemas.hypotheses import TESTS, Test
from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Named, Number, OrNull, Text, label, raw_value
from schemas.wire.loading import Nested, OneOf, Tagged
from schemas.wire.record import Record, needs, wire

_THIRDS = 0.011
"""How far from 0 weights may sum, as a share of their sizes, so that 0.33 can stand for a third."""


class Contrast(Record):
    """A weighted sum of the effects of one term's levels."""

    name: str = wire(label(), "Its name.")
    term: str = wire(Text(1000), "The factor, or an interaction.")
    weights: Mapping[str, float] = wire(
        Named(raw_value(), MAX_CELLS), "The weight of each level. They sum to 0. An interaction's level is `a:b`."
    )

    @needs("weights")
    def check_weights(self) -> Iterator[Fault]:
        total, size = math.fsum(self.weights.values()), math.fsum(map(abs, self.weights.values()))
        if not size or abs(total) > _THIRDS * size:
            detail = "Give weights that sum to 0, such as 1 and −1. Effects are measured from the mean of all levels."
            yield Fault(("weights",), detail)


class Estimate(Record):
    """A posterior, in the outcome's units."""

    mean: float = wire(OrNull(Number()), "The mean.")
    sd: float = wire(OrNull(Number()), "The standard deviation. Null where the tails are too heavy for one.")
    median: float = wire(OrNull(Number()), "The median.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The credible interval, with equal tails.")
    probability_positive: float = wire(Number(0, 1), "The chance that it is above 0, given the model.")


class EffectEstimate(Estimate):
    """A covariate's slope, or a level's distance from the unweighted mean of its term's levels."""

    term: str = wire(Text(), "The term.")
    level: str | None = wire(Text(), "The level, or an interaction's cell as `a:b`. A slope has none.", None)


class ContrastEstimate(Estimate):
    """A contrast of one term's effects."""

    name: str = wire(Text(), "Its name.")
    term: str = wire(Text(), "The term.")
    weights: Mapping[str, float] = wire(Named(Number(), MAX_CELLS), "The weight of each level.")


class EffectsAnswer(Record):
    """The effects in one linear model."""

    summary: str = wire(Text(), "The one sentence to lead with.")
    read_as: str = wire(Text(), "How the data were understood.")
    data: Summary = wire(Tagged(DATA), "The data as they were read.")
    test: Test = wire(OneOf(TESTS), "The scales of the priors.")
    terms: Sequence[str] = wire(Many(Text()), "The model's fixed terms.")
    level: float = wire(Number(), "The probability within each credible interval.")
    effects: Sequence[EffectEstimate] = wire(Many(Nested(EffectEstimate)), "By term, and then by first appearance.")
    contrasts: Sequence[ContrastEstimate] = wire(
        Many(Nested(ContrastEstimate)), "Those asked for, or each later level of a factor less each earlier one."
    )
    version: str = wire(Text(), "The version of the service.")
