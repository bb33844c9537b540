"""The request and the answer of `/v1/robustness`."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from schemas.analyses.evidence import EXAMPLES, STRENGTHS, ComparingAnswer, DataRequest
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Many, Number, Numbers, OrNull, Text, Whole, evidence_threshold, label, raw_value
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire

_MAX_POINTS = 10_000


class Vary(Record):
    """The prior parameter to vary, and the values to try."""

    hypothesis: str | None = wire(Text(2000), "The hypothesis to vary. Default: `H1`, or else the numerator.", None)
    field: str | None = wire(
        label(),
        "A numeric field of the prior, such as `df`, `components/1/weight` or `heterogeneity/scale`. "
        "A contingency table has only `concentration`. Default: `scale`.",
        None,
    )
    values: Sequence[float] | None = wire(Many(raw_value(), 1, _MAX_POINTS), "The values to try.", None)
    start: float | None = wire(raw_value(), "The first value of an evenly spaced grid.", None, key="from")
    stop: float | None = wire(raw_value(), "The last value of the grid.", None, key="to")
    points: int | None = wire(Whole(2, _MAX_POINTS), "The number of values in the grid. Default: 100.", None)

    def check_range(self) -> Iterator[Fault]:
        if self.values is not None:
            if self.given_fields("start", "stop", "points"):
                yield Fault(("values",), "Give `values`, or `from`, `to` and `points`, but not both.")
        elif self.start is not None and self.stop is not None:
            yield Fault(("to",), "`to` must be above `from`.", self.stop <= self.start)
        elif self.given_fields("start", "stop"):
            yield Fault(("from" if self.start is None else "to",), "A range needs both `from` and `to`: add this one.")


class RobustnessRequest(DataRequest):
    """Data and hypotheses, and a prior parameter to vary."""

    examples: ClassVar = {
        "Working memory": EXAMPLES["Working memory"] | {"vary": {"from": 0.05, "to": 2, "points": 40}},
        "Regression": EXAMPLES["Regression"],
    }

    vary: Vary | None = wire(
        Nested(Vary), "What to vary. Default: H1's scale, from a twentieth of it to three times it.", None
    )
    threshold: float = wire(evidence_threshold(), "The Bayes factor, for either side, that counts as compelling.", 10.0)


class CurvePoint(Record):
    """The Bayes factor at one value of the varied parameter."""

    value: float = wire(Number(), "The value of the varied parameter.")
    log_bayes_factor: float = wire(OrNull(Number()), "The log Bayes factor. Null where a hypothesis is ruled out.")


class ThresholdCrossing(Record):
    """A value at which the Bayes factor passes the threshold or its inverse."""

    value: float = wire(Number(), "The value of the varied parameter.")
    favors: str = wire(Text(), "The hypothesis that has compelling evidence on one side of the value.")


class Region(Record):
    """A range of values with one conclusion."""

    start: float = wire(Number(), "The lower end of the range.", key="from")
    stop: float = wire(Number(), "The upper end of the range.", key="to")
    favors: str | None = wire(OrNull(Text()), "The hypothesis that is favored. Null at a tie.")
    strength: str = wire(Choice(*STRENGTHS), "Kass and Raftery's label for the evidence in the range.")


class Robustness(Record):
    """The Bayes factor as a function of a prior parameter."""

    hypothesis: str = wire(Text(), "The hypothesis whose prior varies.")
    field: str = wire(Text(), "The field of the prior that varies.")
    values: Numbers = wire(Many(Number()), "The values that were tried.")
    log_bayes_factors: Numbers = wire(Many(OrNull(Number())), "The log Bayes factor at each value.")
    chosen: CurvePoint | None = wire(Nested(CurvePoint), "The result for the request's own value, if any.", None)
    maximum: CurvePoint = wire(Nested(CurvePoint), "The largest Bayes factor over the whole continuous range.")
    regions: Sequence[Region] = wire(Many(Nested(Region)), "The range, divided wherever the conclusion changes.")
    threshold: float = wire(Number(), "The Bayes factor that counts as compelling.")
    crossings: Sequence[ThresholdCrossing] = wire(Many(Nested(ThresholdCrossing)), "The threshold's crossings.")


class RobustnessAnswer(ComparingAnswer):
    """Whether the conclusion survives other priors."""

    robustness: Robustness = wire(Nested(Robustness), "The Bayes factor over the range of priors.")
