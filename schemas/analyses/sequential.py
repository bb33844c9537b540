"""The request and the answer of `/v1/sequential`."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar, Self

from schemas.analyses.evidence import ComparingAnswer
from schemas.analyses.looks import Looks, LooksField
from schemas.analyses.request import Request
from schemas.data.pooled import earlier_data, given_faults
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from schemas.wire.faults import MAX_FAULTS, Fault, Path
from schemas.wire.fields import Flag, Many, Number, Numbers, OrNull, Text, Whole, evidence_threshold
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire


class SequentialRequest(Request):
    """The data as they stood at each look, and the hypotheses to follow."""

    examples: ClassVar = {
        "Four looks at a t test": {
            "looks": [{"type": "t_test", "t": t, "n1": n} for t, n in ((1.1, 10), (2.2, 20), (3.4, 30), (2.9, 40))]
        }
    }

    looks: Looks = wire(LooksField(), "The data at each look, oldest first. Each holds all the data so far.")
    cumulative: bool = wire(Flag(), "False where each look holds only its own new counts, to be added up.", True)
    threshold: float = wire(evidence_threshold(), "The Bayes factor, for either side, at which to stop.", 10.0)
    given: Summary | None = wire(earlier_data(), "Earlier, independent data that update the priors first.", None)

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        """Looks are cumulative, so the last holds all the data."""
        return [(("looks", self.looks.size - 1), self.looks.last), *([(("given",), self.given)] if self.given else [])]

    def questions(self) -> Iterator[Fault]:
        yield from islice(self.looks.questions(), MAX_FAULTS)
        yield from (fault.under("given") for fault in self.given.questions()) if self.given else ()

    def subject_so_far(self) -> Summary | None:
        return self.looks.last if self.has("looks") else None

    def completed(self) -> Self:
        return self if self.cumulative else self.replace(looks=self.looks.added_up(), cumulative=True)

    @needs("looks", "cumulative")
    def check_looks(self) -> list[Fault]:
        looks = self.looks
        if isinstance(looks.last, LinearModelData):
            detail = (
                "As a table grows, its levels and its columns' roles can change, and so its models. Send each look "
                "to /v1/evidence, with `factors` and `covariates` listed."
            )
            return [Fault(("looks",), detail)]
        faults = list(islice(looks.layout_faults(), MAX_FAULTS))
        return faults or list(islice(looks.growth_faults() if self.cumulative else looks.sum_faults(), MAX_FAULTS))

    @needs("looks", "given")
    def check_given(self) -> Iterator[Fault]:
        return given_faults(self.looks.last, self.given)


class Crossing(Record):
    """A look at which the evidence became compelling."""

    look: int = wire(Whole(1), "The number of the look, counted from 1.")
    favors: str = wire(Text(), "The hypothesis that the evidence favored.")


class Sequential(Record):
    """The Bayes factor at each look."""

    threshold: float = wire(Number(), "The Bayes factor, for either side, at which to stop.")
    log_bayes_factors: Numbers = wire(Many(OrNull(Number())), "The log Bayes factor at each look, or null if infinite.")
    posterior_probabilities: Numbers = wire(Many(Number(0, 1)), "The numerator's posterior probability at each look.")
    first_crossing: Crossing | None = wire(OrNull(Nested(Crossing)), "The first look to reach the threshold, or null.")
    crossings: Sequence[Crossing] = wire(Many(Nested(Crossing)), "Every look that enters a compelling region.")


class SequentialAnswer(ComparingAnswer):
    """How the evidence grew."""

    sequential: Sequential = wire(Nested(Sequential), "The Bayes factor at each look, and its threshold crossings.")
