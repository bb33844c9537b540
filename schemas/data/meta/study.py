"""One study of a meta-analysis, in any of the forms in which studies are published."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from marshmallow import ValidationError

from schemas.constraints import Level
from schemas.data.means.estimate import EstimateData
from schemas.data.meta.effect_sizes import (
    LOG_RATIOS,
    EffectSize,
    cells_of,
    from_correlation,
    from_counts,
    from_means,
    standardised,
)
from schemas.wire.cures import in_each
from schemas.wire.faults import Cure, Fault, quoted
from schemas.wire.fields import Json, Number, Whole, faults_in, label, raw_scale, raw_value
from schemas.wire.forms import Form, InputForms
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire

FORM_MEASURES = {
    "r": ("fisher_z",),
    "d": ("smd",),
    "means": ("smd", "mean_difference"),
    "ratio": LOG_RATIOS,
    "counts": ("log_odds_ratio", "log_risk_ratio"),
}
"""The measures that each form can give. The other forms fit any."""
COUNTS = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
MEANS = ("mean1", "sd1", "n1", "mean2", "sd2", "n2")
_ENDS = ("ci_lower", "ci_upper")
_ESTIMATE, _SE = raw_value(), raw_scale()


def _as_estimate(study: "StudyEstimate") -> EstimateData:
    """An interval is read, and checked, as it is in a single study."""
    return EstimateData.blank(**{name: getattr(study, name) for name in ("estimate", "ratio", *_ENDS, "ci_level")})


def _from_interval(study: "StudyEstimate") -> EffectSize:
    return EffectSize(*map(float, _as_estimate(study).statistic[:2]))


def _interval_faults(study: Any) -> Iterator[Fault]:
    field = study.form.needs[0]
    value, lower, upper = getattr(study, field), study.ci_lower, study.ci_upper
    if lower < upper and not lower <= value <= upper:
        detail = f"Its interval, {lower:g} to {upper:g}, does not hold its `{field}`, {value:g}."
        yield Fault((field,), f"{detail} Check the three numbers and their signs, and that all or none are logs.")
    else:
        # The studies share a scale, so if one estimate is a ratio then all are.
        for fault in _as_estimate(study).check_form():
            yield fault._replace(cures=[AS_RATIOS._replace(up=3)] if fault.cures else ())


def _as_ratio(study: Any) -> Any:
    if not isinstance(study, dict) or study.get("ci_lower") is None:
        return study
    return {"ratio" if name == "estimate" else name: value for name, value in study.items()}


AS_RATIOS = Cure("Read the estimates as ratios", {"studies": in_each(_as_ratio)})


def _means_faults(study: Any) -> Iterator[Fault]:
    for field in ("n1", "n2"):
        yield Fault((field,), "A group with a standard deviation has at least 2 members.", getattr(study, field) < 2)
    if max(study.sd1, study.sd2) < _SE.least:
        yield Fault(("sd1",), "Both standard deviations are 0. Check them, or leave the study out.")
    elif min(study.n1, study.n2) >= 2:
        estimate, se = study.statistic
        detail = (
            "This makes the estimate or its standard error too large or too small to compute with. Check the units."
        )
        yield Fault(("sd1",), detail, not (_ESTIMATE.accepts(estimate) and _SE.accepts(se)))


def _count_faults(study: Any) -> Iterator[Fault]:
    for arm in ("treatment", "control"):
        events, size = getattr(study, f"{arm}_successes"), getattr(study, f"{arm}_trials")
        detail = (
            f"The {arm} group has more events ({events:,}) than participants ({size:,}). Give the number who had "
            f"the event as `{arm}_successes`, and the group's whole size as `{arm}_trials`."
        )
        yield Fault((f"{arm}_successes",), detail, events > size)


class StudyEstimate(Record, InputForms[EffectSize]):
    """One study of a meta-analysis, in one of its forms. It also has a field for each of the `moderators`."""

    is_open = True
    forms: ClassVar = (
        Form("estimate", "An estimate", ("estimate", "se"), (), lambda study: EffectSize(study.estimate, study.se)),
        Form(
            "yi",
            "An estimate with its variance",
            ("yi", "vi"),
            (),
            lambda study: EffectSize(study.yi, math.sqrt(study.vi)),
        ),
        Form(
            "interval",
            "An estimate with its interval",
            ("estimate", *_ENDS),
            ("ci_level",),
            _from_interval,
            _interval_faults,
        ),
        Form("ratio", "A ratio with its interval", ("ratio", *_ENDS), ("ci_level",), _from_interval, _interval_faults),
        Form("counts", "A table of events", COUNTS, (), from_counts, _count_faults),
        Form("r", "A correlation", ("r", "n"), (), from_correlation),
        Form(
            "d",
            "A standardised difference",
            ("d", "n1", "n2"),
            (),
            lambda study: standardised(study.d, study.n1, study.n2),
        ),
        Form("means", "A pair of means", MEANS, (), from_means, _means_faults),
    )
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("variance", "var"), "Give its root, as `se`; or give it as `vi`, with the estimate as `yi`."),
        **dict.fromkeys(
            ("or", "rr", "hr", "odds_ratio", "risk_ratio", "hazard_ratio"),
            "Give it as `ratio`, with `ci_lower` and `ci_upper`.",
        ),
        "sd": "Give the standard error of the estimate, as `se`.",
        "sei": "Give it as `se`, with the estimate as `estimate`.",
        **dict.fromkeys(("study", "author", "name", "slab"), "Give it as `label`."),
    }

    label: str | None = wire(label(), "The study's name in the forest plot.", None)
    estimate: float | None = wire(
        raw_value(), "The study's estimate. Give a ratio's log, or a correlation's Fisher z.", None
    )
    se: float | None = wire(raw_scale(), "The standard error of the estimate.", None)
    yi: float | None = wire(raw_value(), "The estimate, as metafor names it.", None)
    vi: float | None = wire(Number(1e-200, 1e200), "The sampling variance of `yi`: its squared standard error.", None)
    ratio: float | None = wire(raw_scale(), "An odds, risk or hazard ratio, as it is published: not its log.", None)
    ci_lower: float | None = wire(raw_value(), "The lower end of the interval of `estimate` or `ratio`.", None)
    ci_upper: float | None = wire(raw_value(), "The upper end of that interval.", None)
    ci_level: float | None = wire(Number(0.01, 0.999999999), "The confidence level. Default: 0.95.", None)
    treatment_successes: int | None = wire(Whole(), "The number in the treatment group who had the event.", None)
    treatment_trials: int | None = wire(Whole(1), "The size of the treatment group.", None)
    control_successes: int | None = wire(Whole(), "The number in the control group who had the event.", None)
    control_trials: int | None = wire(Whole(1), "The size of the control group.", None)
    r: float | None = wire(Number(-1, 1, exclusive=True), "Pearson's correlation, for the measure `fisher_z`.", None)
    n: float | None = wire(Whole(4), "The number of pairs behind `r`.", None)
    d: float | None = wire(Number(-1e6, 1e6), "Cohen's d of two independent groups, for the measure `smd`.", None)
    mean1: float | None = wire(raw_value(), "The mean of the first group.", None)
    sd1: float | None = wire(Number(0, 1e100), "The standard deviation of the first group.", None)
    n1: float | None = wire(Whole(1), "The size of the first group.", None)
    mean2: float | None = wire(raw_value(), "The mean of the second group, which is subtracted.", None)
    sd2: float | None = wire(Number(0, 1e100), "The standard deviation of the second group.", None)
    n2: float | None = wire(Whole(1), "The size of the second group.", None)
    cluster: str | None = wire(
        Level(), "The paper or lab that it shares with other estimates. Give every study one, or none.", None
    )

    @property
    def measure(self) -> str | None:
        """That of the meta-analysis, which decides what means and counts are converted to."""
        return self.__dict__.get("measure")

    @property
    def moderators(self) -> Mapping[str, Any]:
        """Its value of each moderator."""
        found: Mapping[str, Any] = self.__dict__.get("moderators", {})
        return found

    @property
    def is_left_out(self) -> bool:
        """Where nobody had the event, or everybody had it, the counts say nothing of a ratio."""
        if self.treatment_trials is None:
            return False
        a, b, c, d = cells_of(self)
        return not (a + c and b + d)

    @property
    def is_corrected(self) -> bool:
        """Whether 1/2 is added to each of its counts."""
        return self.treatment_trials is not None and not all(cells_of(self)) and not self.is_left_out

    def replace(self, **changes: Any) -> Self:
        return super().replace(**{"measure": self.measure, "moderators": self.moderators} | changes)

    def to_json(self) -> Json:
        return super().to_json() | dict(self.moderators)


def name_of(study: StudyEstimate, index: int) -> str:
    """How a message names a study."""
    return quoted(study.label) if study.label else f"Study {index + 1}"


class StudyReader(Nested):
    """Reads the studies of one meta-analysis, whose measure, moderators and codes for a missing value it knows."""

    def __init__(self, measure: Any, moderators: Sequence[str], missing: Sequence[float]) -> None:
        super().__init__(StudyEstimate)
        self.defaults["measure"], self.missing = measure, missing
        self.moderators = [name for name in moderators if name not in self.names]
        self.keys = self.keys.union(self.moderators)

    def read(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return super().read(value)
        if self.missing:
            value = {key: item for key, item in value.items() if isinstance(item, bool) or item not in self.missing}
        try:
            study = super().read({key: item for key, item in value.items() if key not in self.moderators})
        except ValidationError as error:
            faults, name = faults_in(error), value.get("label")
            if isinstance(name, str) and name:
                faults = [fault.after(f"{quoted(name)}:") for fault in faults]
            raise ValidationError(faults, valid_data=error.valid_data) from None
        study.__dict__["moderators"] = {name: value.get(name) for name in self.moderators}
        for name, cell in study.moderators.items():
            if isinstance(cell, list | dict):
                raise ValidationError([Fault((name,), "Give one number or text.")], valid_data=study)
        return study

    def _unknown_fields(self, present: Json) -> list[Fault]:
        cure = "If it is a moderator, list it in `moderators`."
        return [
            fault if fault.path[0] in self.kind.mistaken_fields else fault._replace(detail=f"{fault.detail} {cure}")
            for fault in super()._unknown_fields(present)
        ]
