"""The request and the answer of `/v1/predictions`."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar

from schemas.analyses.evidence import EXAMPLES, ComparingAnswer
from schemas.analyses.studies import StudyRequest, TTestStudy, TwoProportionsStudy
from schemas.data.means.t_design import Sizes
from schemas.wire.faults import MAX_FAULTS, Fault
from schemas.wire.fields import Choice, Many, Number, Numbers, OrNull, Text, raw_value
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

MAX_OUTCOMES = 10_001


class PredictionsRequest(StudyRequest):
    """A study, and the hypotheses that predict its outcome."""

    examples: ClassVar = {
        "Smoking poll": {
            "study": {"type": "binomial", "trials": 100},
            "hypotheses": EXAMPLES["Smoking poll"]["hypotheses"],
            "observed": 62,
        },
        "Working memory": {"study": {"type": "t_test", "n1": 40, "n2": 40}, "statistic": "d", "observed": 0.2},
    }

    outcomes: Sequence[float] | None = wire(
        Many(raw_value(), 1, MAX_OUTCOMES), "The outcomes to predict. Default: all, or a grid that covers them.", None
    )
    observed: float | None = wire(raw_value(), "The outcome that was seen, to be marked.", None)
    statistic: str | None = wire(Choice("t", "d"), "For a t test, what the outcomes are. Default: `t`.", None)

    @property
    def unit(self) -> float:
        """The factor from the requested statistic to the study's own: √(effective n) from d to t, or else 1."""
        if self.statistic == "d" and isinstance(self.study, TTestStudy):
            return math.sqrt(Sizes(self.study.n1, self.study.n2).effective_n)
        return 1.0

    @needs("study")
    def check_one_outcome(self) -> Iterator[Fault]:
        if isinstance(self.study, TwoProportionsStudy):
            detail = (
                "An A/B test has two counts, and predictions are of one outcome. Ask for a design analysis to get the "
                "chance of each conclusion, or predict its log odds ratio as an estimate with a standard error."
            )
            yield Fault(("study", "type"), detail)

    @needs("study", "statistic")
    def check_statistic(self) -> Iterator[Fault]:
        if self.statistic is not None and self.study.statistic != "t":
            yield Fault(("statistic",), "Only a t test has a choice of outcome. Drop `statistic`.")

    @needs("study", "statistic", "outcomes", "observed")
    def check_outcomes(self) -> Iterator[Fault]:
        allowed, unit = self.study.outcome_range, self.unit
        given = [
            (("observed",), self.observed),
            *((("outcomes", at), each) for at, each in enumerate(self.outcomes or ())),
        ]
        wrong = (
            Fault(path, f"An outcome of this study is {allowed.wanted_for(value * unit)}.")
            for path, value in given
            if value is not None and not allowed.accepts(value * unit)
        )
        yield from islice(wrong, MAX_FAULTS)


class Prediction(Record):
    """What one hypothesis predicts."""

    name: str = wire(Text(), "The hypothesis.")
    values: Numbers = wire(Many(OrNull(Number())), "The probability or the density of each outcome.")


class ObservedOutcome(Record):
    """The predictions for the outcome that was seen."""

    outcome: float = wire(Number(), "The outcome.")
    values: Numbers = wire(Many(OrNull(Number())), "Its probability or density under each hypothesis.")
    log_bayes_factor: float = wire(OrNull(Number()), "The log Bayes factor that it gives.")


class Predictions(Record):
    """What each hypothesis predicts, and the evidence that each outcome would give."""

    statistic: str = wire(Text(), "What the outcomes are.")
    kind: str = wire(Choice("probability", "density"), "What the predictions are.")
    outcomes: Numbers = wire(Many(Number()), "The outcomes.")
    hypotheses: Sequence[Prediction] = wire(Many(Nested(Prediction)), "The predictions.")
    log_bayes_factors: Numbers = wire(
        Many(OrNull(Number())), "For each outcome. Null where it would rule out either hypothesis."
    )
    observed: ObservedOutcome | None = wire(Nested(ObservedOutcome), "The outcome that was seen.", None)


class PredictionsAnswer(ComparingAnswer):
    """The predictions of each hypothesis."""

    predictions: Predictions = wire(Nested(Predictions), "The predictions.")
