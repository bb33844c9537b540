from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from schemas.data.counts.two_proportions import ABOUT_BASELINE_SD, BASELINE_MISTAKES, baseline_prior
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import Summary, TableUse, TextPieces
from schemas.hypotheses import ArmsTest
from schemas.wire.faults import Fault, quoted
from schemas.wire.fields import Many, Number, Numbers, Whole, label, standard_scale
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

MAX_ARMS = 32


class ArmCounts(Record):
    """One arm of an experiment."""

    mistaken_fields: ClassVar = {
        "failures": "Give the `trials`: successes and failures together.",
        "rate": "Give the count, as `successes`.",
    }

    name: str = wire(label(), "A name that no other arm has.")
    successes: int = wire(Whole(), "The number of successes in the arm.")
    trials: int = wire(Whole(), "The number of trials in the arm.")

    @needs("successes", "trials")
    def check_successes(self) -> Iterator[Fault]:
        yield Fault(("successes",), "Give no more `successes` than `trials`.", self.successes > self.trials)


class ProportionsData(Summary):
    """An A/B/n test. H0 is one rate for all arms. In H1 their log odds spread around a baseline."""

    tag = "proportions"
    listing = Listing("Several proportions (A/B/n test)", Purpose.COUNTS)
    table_use = TableUse(
        "`bought ~ arm`, or `cbind(yes, no) ~ arm`", ("groups", "success", "baseline_mean", "baseline_sd")
    )
    has_posterior = True
    test_kind = ArmsTest
    additive_fields = ("arms",)
    fixed_fields = ("baseline_mean", "baseline_sd")
    mistaken_fields: ClassVar = BASELINE_MISTAKES
    examples: ClassVar = {
        "Several arms": {
            "data": {
                "type": "proportions",
                "arms": [
                    {"name": "control", "successes": 200, "trials": 10000},
                    {"name": "short form", "successes": 262, "trials": 10000},
                    {"name": "new photo", "successes": 211, "trials": 10000},
                ],
            },
            "test": {"scale": 0.2},
        }
    }

    arms: Sequence[ArmCounts] = wire(Many(Nested(ArmCounts), 2, MAX_ARMS), "The arms. Lifts are relative to the first.")
    baseline_mean: float | None = wire(
        Number(-100, 100), "The mean of the normal prior on the arms' mean log odds, not on a rate. Default: 0.", None
    )
    baseline_sd: float | None = wire(standard_scale(), ABOUT_BASELINE_SD, None)

    def check_arms(self) -> Iterator[Fault]:
        yield Fault(("arms",), "No arm has any trials, so there are no data.", not any(arm.trials for arm in self.arms))
        for index, arm in enumerate(self.arms):
            is_repeated = any(arm.name == other.name for other in self.arms[:index])
            yield Fault(("arms", index, "name"), f"{quoted(arm.name)} is used twice. Rename one.", is_repeated)

    def completed(self) -> Self:
        mean, sd = baseline_prior(self.baseline_mean, self.baseline_sd)
        return self.replace(baseline_mean=mean, baseline_sd=sd)

    def counts_in(self, field: str) -> Any:
        return [(arm.successes, arm.trials) for arm in self.arms]

    def with_counts(self, counts: Mapping[str, Any]) -> Self:
        pairs = zip(self.arms, counts["arms"], strict=True)
        return self.replace(arms=[arm.replace(successes=int(k), trials=int(n)) for arm, (k, n) in pairs])

    @property
    def reading(self) -> TextPieces:
        return len(self.arms), " arms with ", sum(arm.trials for arm in self.arms), " trials in all"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {
            "trials": [arm.trials for arm in self.arms],
            "successes": [arm.successes for arm in self.arms],
            "failures": [arm.trials - arm.successes for arm in self.arms],
        }

    @property
    def layout(self) -> object:
        return [arm.name for arm in self.arms]
