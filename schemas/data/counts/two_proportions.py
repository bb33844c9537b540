from collections.abc import Iterator, Mapping
from typing import ClassVar, Self

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import ParameterSummary, TableUse, TextPieces
from schemas.hypotheses import ParameterTest
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Number, Numbers, Whole, standard_scale
from schemas.wire.record import needs, wire

ABOUT_BASELINE_SD = "The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`."
BASELINE_MISTAKES = dict.fromkeys(
    ("baseline", "baseline_rate"), "Give its log odds, log(rate / (1 − rate)), as `baseline_mean`."
)
_PARAMETERS = {
    "log_odds_ratio": Parameter("log odds ratio", is_log_ratio=True),
    "risk_difference": Parameter("risk difference", -1.0, 1.0, largest_scale=1),
}
_NOT_PERCENT = "A risk difference runs from -1 to 1, and this looks like percentage points. Give 5 points as 0.05."


class TwoProportionsData(ParameterSummary):
    """An A/B test. Its parameter is the log odds ratio or the risk difference, of treatment against control."""

    tag = "two_proportions"
    listing = Listing("Two proportions (A/B test)", Purpose.COUNTS)
    table_use = TableUse(
        "`bought ~ arm`, or `cbind(yes, no) ~ arm`", ("groups", "success", "measure", "baseline_mean", "baseline_sd")
    )
    type_sets_hypotheses = False
    additive_fields = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
    design_attributes = ("measure",)
    fixed_fields = ("baseline_mean", "baseline_sd")
    mistaken_fields: ClassVar = {
        **dict.fromkeys(
            ("treatment_failures", "control_failures"), "Give the trials: successes and failures together."
        ),
        **BASELINE_MISTAKES,
    }
    examples: ClassVar = {
        "A/B test": {
            "data": {
                "type": "two_proportions",
                "treatment_successes": 250,
                "treatment_trials": 10000,
                "control_successes": 200,
                "control_trials": 10000,
            }
        },
        "Non-inferiority in rates": {
            "data": {
                "type": "two_proportions",
                "treatment_successes": 164,
                "treatment_trials": 200,
                "control_successes": 170,
                "control_trials": 205,
                "measure": "risk_difference",
            },
            "hypotheses": [
                {"name": "inferior", "prior": {"type": "normal", "sd": 0.1, "upper": -0.1}},
                {"name": "not inferior", "prior": {"type": "normal", "sd": 0.1, "lower": -0.1}},
            ],
        },
    }

    treatment_successes: Numbers = wire(Whole(), "The number of successes in the treatment group.")
    treatment_trials: Numbers = wire(Whole(), "The size of the treatment group.")
    control_successes: Numbers = wire(Whole(), "The number of successes in the control group.")
    control_trials: Numbers = wire(Whole(), "The size of the control group.")
    measure: str = wire(
        Choice(*_PARAMETERS),
        "The effect measure. A `risk_difference` is the treatment's rate minus the control's, from -1 to 1.",
        "log_odds_ratio",
    )
    baseline_mean: Numbers | None = wire(
        Number(-100, 100), "The mean of the normal prior on the baseline log odds, not on the rate. Default: 0.", None
    )
    baseline_sd: Numbers | None = wire(standard_scale(), ABOUT_BASELINE_SD, None)

    @needs("treatment_successes", "treatment_trials")
    def check_treatment(self) -> Iterator[Fault]:
        yield _too_many("treatment", self.treatment_successes > self.treatment_trials)

    @needs("control_successes", "control_trials")
    def check_control(self) -> Iterator[Fault]:
        yield _too_many("control", self.control_successes > self.control_trials)

    @needs("treatment_trials", "control_trials")
    def check_any_trials(self) -> Iterator[Fault]:
        detail = "Neither group has any trials, so there are no data."
        yield Fault(("treatment_trials",), detail, self.treatment_trials + self.control_trials == 0)

    def check_baseline(self) -> Iterator[Fault]:
        if self.measure == "risk_difference":
            for field in self.given_fields("baseline_mean", "baseline_sd"):
                yield Fault(
                    (field,), "With a `risk_difference` the mean rate is uniform, and has no such prior. Drop it."
                )

    @property
    def parameter(self) -> Parameter:
        return _PARAMETERS[self.measure]

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        nulls = {"null_value": [test.null_value], "null_interval": test.null_interval or ()}
        faults = [
            Fault((field,), _NOT_PERCENT)
            for field, values in nulls.items()
            if self.measure == "risk_difference" and any(abs(each or 0) > 1 for each in values)
        ]
        return iter(faults) if faults else super().test_faults(test)

    def completed(self) -> Self:
        if self.measure == "risk_difference":
            return self
        mean, sd = baseline_prior(self.baseline_mean, self.baseline_sd)
        return self.replace(baseline_mean=mean, baseline_sd=sd)

    @property
    def reading(self) -> TextPieces:
        treatment = "treatment ", self.treatment_successes, " of ", self.treatment_trials
        link = " less control " if self.measure == "risk_difference" else " over control "
        return *treatment, link, self.control_successes, " of ", self.control_trials

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {name: getattr(self, name) for name in self.additive_fields} | {
            "treatment failures": self.treatment_trials - self.treatment_successes,
            "control failures": self.control_trials - self.control_successes,
        }


def baseline_prior(mean: Numbers | None, sd: Numbers | None) -> tuple[Numbers, Numbers]:
    """The baseline's mean and sd. The default is wide: a narrow one at even odds would mistake rarity for an effect."""
    return 0.0 if mean is None else mean, (10.0 if mean is None else 1.0) if sd is None else sd


def _too_many(group: str, where: Numbers) -> Fault:
    return Fault((f"{group}_successes",), f"Give no more `{group}_successes` than `{group}_trials`.", where)
