import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import ParameterSummary, TextPieces
from schemas.hypotheses import MetaHypothesis, ParameterTest
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Many, Number, Numbers, Whole, label, raw_scale, raw_value
from schemas.wire.forms import Form, InputForms
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire

HETEROGENEITY = Parameter("heterogeneity", lower=0, raw_units=True)
MEASURE_UNITS = {"smd": 1.0, "fisher_z": 0.5, "log_odds_ratio": math.pi / math.sqrt(3)}
"""A standardised mean difference of 1, converted to each measure."""


FORM_MEASURES = {"r": "fisher_z", "d": "smd"}
"""The measure that each of these input forms implies."""


def _from_correlation(study: Any) -> tuple[float, float]:
    return math.atanh(study.r), 1 / math.sqrt(study.n - 3)


def _from_difference(study: Any) -> tuple[float, float]:
    return study.d, math.sqrt(1 / study.n1 + 1 / study.n2 + study.d**2 / (2 * (study.n1 + study.n2)))


class StudyEstimate(Record, InputForms[tuple[float, float]]):
    """One study of a meta-analysis: `estimate` and `se`; `yi` and `vi`; `r` and `n`; or `d`, `n1` and `n2`."""

    forms: ClassVar = (
        Form("estimate", "An estimate", ("estimate", "se"), (), lambda study: (study.estimate, study.se)),
        Form("yi", "An estimate with its variance", ("yi", "vi"), (), lambda study: (study.yi, math.sqrt(study.vi))),
        Form("r", "A correlation", ("r", "n"), (), _from_correlation),
        Form("d", "A standardised difference", ("d", "n1", "n2"), (), _from_difference),
    )
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("variance", "var"), "Give its root, as `se`; or give it as `vi`, with the estimate as `yi`."),
        **dict.fromkeys(("ratio", "odds_ratio", "or"), "Give its natural log as `estimate`, with the log's `se`."),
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
    r: float | None = wire(Number(-1, 1, exclusive=True), "Pearson's correlation, for the measure `fisher_z`.", None)
    n: float | None = wire(Whole(4), "The number of pairs behind `r`.", None)
    d: float | None = wire(Number(-1e6, 1e6), "Cohen's d of two independent groups, for the measure `smd`.", None)
    n1: float | None = wire(Whole(1), "The size of the first group.", None)
    n2: float | None = wire(Whole(1), "The size of the second group.", None)


class MetaAnalysisData(ParameterSummary):
    """Estimates of effects that vary around a mean, with a standard deviation called the heterogeneity."""

    tag = "meta_analysis"
    listing = Listing("Meta-analysis", Purpose.STUDIES, is_first=True)
    is_single_study = False
    table_field = "studies"
    design_attributes = ("measure",)
    hypothesis_kind = MetaHypothesis
    examples: ClassVar = {
        "Meta-analysis": {
            "data": {
                "type": "meta_analysis",
                "measure": "smd",
                "studies": [
                    {"estimate": 0.42, "se": 0.18},
                    {"estimate": 0.11, "se": 0.14},
                    {"estimate": 0.35, "se": 0.21},
                    {"estimate": 0.28, "se": 0.1},
                ],
            }
        },
        "Meta-analysis of correlations": {
            "data": {
                "type": "meta_analysis",
                "measure": "fisher_z",
                "studies": [
                    {"label": "Pilot", "r": 0.31, "n": 48},
                    {"label": "Online", "r": 0.12, "n": 410},
                    {"label": "Laboratory", "r": 0.24, "n": 120},
                ],
            }
        },
    }

    studies: Sequence[StudyEstimate] = wire(
        Many(Nested(StudyEstimate), 1, 5000), "The studies, each with its estimate."
    )
    measure: str | None = wire(Choice(*MEASURE_UNITS), "The effect measure, which sets the default priors.", None)

    @property
    def parameter(self) -> Parameter:
        return Parameter("mean effect", raw_units=True, is_log_ratio=self.measure == "log_odds_ratio")

    def check_measure(self) -> Iterator[Fault]:
        for name, measure in FORM_MEASURES.items():
            if self.measure != measure and any(study.form.name == name for study in self.studies):
                detail = (
                    f"A study given as `{name}` is analysed as `{measure}`, and all studies need one measure. "
                    f"Set `measure` to that, or convert each study to `estimate` and `se` in the measure that you want."
                )
                yield Fault(("measure",), detail)

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        yield from super().test_faults(test)
        if test.units == "raw" and self.measure in ("smd", "fisher_z"):
            yield Fault(
                ("units",), f"The null is in the measure's own units, `{self.measure}`. Give it so, without `units`."
            )

    def hypothesis_faults(self, hypothesis: MetaHypothesis) -> Iterator[Fault]:
        yield from super().hypothesis_faults(hypothesis)
        if not hypothesis.has("heterogeneity"):
            return
        if hypothesis.heterogeneity is None:
            detail = (
                "State how much the studies' true effects differ, as a prior on their standard deviation. For a fixed "
                'effect, give `{"type": "point", "value": 0}`; differences among studies can then pass for an effect.'
            )
            yield Fault(("heterogeneity",), detail, code="required")
        else:
            yield from (fault.under("heterogeneity") for fault in hypothesis.heterogeneity.faults_for(HETEROGENEITY))

    @property
    def reading(self) -> TextPieces:
        return len(self.studies), " studies", f" of {self.measure}" if self.measure else ""

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"number of studies": len(self.studies)}
