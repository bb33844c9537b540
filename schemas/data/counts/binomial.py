from collections.abc import Iterator, Mapping
from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import ParameterSummary, TableUse, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Numbers, Whole
from schemas.wire.record import wire


class BinomialData(ParameterSummary):
    """Successes in a fixed number of independent trials."""

    tag = "binomial"
    listing = Listing("One proportion", Purpose.COUNTS, is_first=True)
    table_use = TableUse("`~ x`, or `count ~ x`", ("success",))
    parameter: ClassVar = Parameter("success probability", lower=0, upper=1, null_value=0.5)
    additive_fields = ("successes", "trials")
    mistaken_fields: ClassVar = {
        "failures": "Give `trials`, which is the successes and the failures together.",
        "p": "Give the counts. The probability under H0 is `null_value` in `test`.",
    }
    examples: ClassVar = {
        "Toast": {
            "data": {"type": "binomial", "successes": 30, "trials": 50},
            "hypotheses": [
                {"name": "fair", "prior": {"type": "point", "value": 0.5}},
                {"name": "murphy", "prior": {"type": "beta", "alpha": 4, "beta": 4, "lower": 0.5}},
            ],
        },
        "Smoking poll": {
            "data": {"type": "binomial", "successes": 62, "trials": 100},
            "hypotheses": [
                {"name": "Paul", "prior": {"type": "beta", "alpha": 210, "beta": 90}},
                {"name": "Carole", "prior": {"type": "beta", "alpha": 180, "beta": 120}},
            ],
        },
    }

    successes: Numbers = wire(Whole(), "The number of successes.")
    trials: Numbers = wire(Whole(1), "The number of trials.")

    def check_counts(self) -> Iterator[Fault]:
        yield Fault(("successes",), "Give no more `successes` than `trials`.", self.successes > self.trials)

    @property
    def reading(self) -> TextPieces:
        return self.successes, " of ", self.trials

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"trials": self.trials, "successes": self.successes, "failures": self.trials - self.successes}
