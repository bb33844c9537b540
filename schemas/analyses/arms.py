"""The posterior of an experiment's arms."""

from collections.abc import Sequence

from schemas.analyses.evidence import DataAnswer
from schemas.hypotheses import ArmsTest
from schemas.wire.fields import Many, Number, OrNull, Text
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire


class Quantiles(Record):
    """The median and credible interval of a posterior distribution."""

    median: float = wire(OrNull(Number()), "The posterior median.")
    interval: Sequence[float] = wire(Many(OrNull(Number()), 2, 2), "The equal-tailed credible interval.")


class ArmEstimate(Record):
    """The estimates for one arm, assuming that the arms differ (H1)."""

    name: str = wire(Text(), "The name of the arm.")
    rate: Quantiles = wire(Nested(Quantiles), "The posterior of the arm's success probability.")
    lift: Quantiles = wire(Nested(Quantiles), "The relative lift over the first arm: 0.05 is a rate 5% higher.")
    probability_best: float = wire(Number(0, 1), "The probability that this arm has the highest rate.")


class ArmsAnswer(DataAnswer):
    """Each arm's rate, lift and probability of being the best."""

    test: ArmsTest = wire(Nested(ArmsTest), "The scale of the prior.")
    level: float = wire(Number(), "The probability within each credible interval.")
    probability_differ: float = wire(Number(0, 1), "The posterior probability of H1, which `arms` assumes.")
    arms: Sequence[ArmEstimate] = wire(Many(Nested(ArmEstimate)), "The estimates for each arm, in request order.")
    version: str = wire(Text(), "The version of the service.")
