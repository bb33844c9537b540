from collections.abc import Iterator, Mapping, Set
from typing import ClassVar

import numpy as np

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import ParameterSummary, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Numbers, Whole, raw_scale
from schemas.wire.record import wire


class PoissonData(ParameterSummary):
    """Events counted over a known exposure, such as a time or an area."""

    tag = "poisson"
    listing = Listing("One rate of events", Purpose.COUNTS)
    parameter: ClassVar = Parameter("rate", lower=0, raw_units=True, null_value=None)
    size_fields = ("exposure", "events")
    additive_fields = ("events", "exposure")
    unsafe_defaults: ClassVar = {
        ("exposure",): "Each row could have an `exposure` of 1, or the one in a column that no field uses. "
        "Map that column to `exposure`, or set `exposure` for every row."
    }
    examples: ClassVar = {
        "Event rate": {
            "data": {"type": "poisson", "events": 14, "exposure": 4.5},
            "test": {"null_value": 2, "prior": {"type": "gamma", "shape": 2, "rate": 1}},
        }
    }

    events: Numbers = wire(Whole(), "The number of events.")
    exposure: Numbers = wire(raw_scale(), "The exposure, such as a time. The rate is in events per unit of it.", 1.0)

    @property
    def reading(self) -> TextPieces:
        return "a count of ", self.events, " in an exposure of 1" if np.all(self.exposure == 1) else " in its exposure"

    def growth_faults(self, rises: Mapping[str, Numbers]) -> Iterator[Fault]:
        yield Fault(
            (), "Its exposure is that of the look before, which leaves no time for events.", rises["exposure"] == 0
        )

    @classmethod
    def blank_cell_faults(cls, given: Set[str], blank: Set[str]) -> Iterator[Fault]:
        if "exposure" in blank:
            yield Fault(("exposure",), "This is empty, and the rate depends on it. Fill it in.", code="required")
