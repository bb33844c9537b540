from collections.abc import Iterator, Mapping
from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import ParameterSummary, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Numbers, Whole, raw_scale
from schemas.wire.record import wire

_GROUPS = ("treatment", "control")
_CURES = {
    "rate": "A rate does not say how many events it rests on. Give the count of events, and the exposure.",
    "trials": "If each subject has the event at most once, use the type `two_proportions`. "
    "Otherwise give the time at risk, as the exposure.",
    "successes": "Successes in trials go with the type `two_proportions`. Here, give events and their exposure.",
}


class TwoRatesData(ParameterSummary):
    """Events counted in two groups, each over a known exposure, such as person-years."""

    tag = "two_rates"
    listing = Listing("Two rates of events", Purpose.COUNTS)
    parameter: ClassVar = Parameter("log rate ratio", is_log_ratio=True)
    additive_fields = size_fields = ("treatment_events", "treatment_exposure", "control_events", "control_exposure")
    mistaken_fields: ClassVar = {f"{group}_{name}": cure for group in _GROUPS for name, cure in _CURES.items()}
    examples: ClassVar = {
        "Two rates": {
            "data": {
                "type": "two_rates",
                "treatment_events": 18,
                "treatment_exposure": 1210,
                "control_events": 37,
                "control_exposure": 1185,
            }
        }
    }

    treatment_events: Numbers = wire(Whole(), "The number of events in the treatment group.")
    treatment_exposure: Numbers = wire(raw_scale(), "The total exposure of the treatment group, over all subjects.")
    control_events: Numbers = wire(Whole(), "The number of events in the control group.")
    control_exposure: Numbers = wire(raw_scale(), "The total exposure of the control group, in the same unit.")

    @property
    def reading(self) -> TextPieces:
        return "treatment ", self.treatment_events, " over control ", self.control_events, ", each in its exposure"

    def growth_faults(self, rises: Mapping[str, Numbers]) -> Iterator[Fault]:
        for group in _GROUPS:
            detail = f"Its `{group}_exposure` is that of the look before, which leaves no time for the new events."
            yield Fault((), detail, (rises[f"{group}_exposure"] == 0) & (rises[f"{group}_events"] > 0))
