import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from schemas.data.listing import Listing, Purpose
from schemas.data.meta.effect_sizes import LOG_RATIOS, MEASURE_UNITS, MEASURES, sum_of_squares
from schemas.data.meta.study import COUNTS, FORM_MEASURES, MEANS, StudyEstimate, StudyReader, name_of
from schemas.data.summary import ParameterSummary, TextPieces
from schemas.data.table import MAX_MISSING, STATES_LEVELS, LevelList, missing_values
from schemas.hypotheses import MetaHypothesis, MetaTest, ParameterTest
from schemas.parameter import Parameter
from schemas.wire.faults import Cure, Fault, ask, quoted
from schemas.wire.fields import Choice, Echoed, Json, Many, Named, Numbers, label
from schemas.wire.forms import listed
from schemas.wire.loading import Dependent, Nested
from schemas.wire.record import Record, declarations, needs, wire

HETEROGENEITY = Parameter("heterogeneity", lower=0, raw_units=True)
MAX_STUDIES = 5000
MAX_MODERATORS = 6
MAX_MODERATORS_WITH_BIAS = 3
MAX_MODERATOR_LEVELS = 50
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_OTHER_TERMS = ("effect", "heterogeneity", "publication_bias")


def _studies_reader(data: Mapping[str, Any]) -> Many:
    """The other fields have not been validated yet."""

    def items(field: str) -> list[Any]:
        value = data.get(field)
        return value[:MAX_MISSING] if isinstance(value, list) else [value]

    moderators = [name for name in items("moderators") if isinstance(name, str)]
    missing = [float(each) for each in map(str, items("missing")) if _NUMERAL.fullmatch(each)]
    return Many(StudyReader(data.get("measure"), moderators, missing), 1, MAX_STUDIES)


class MetaAnalysisData(ParameterSummary):
    """Estimates of effects that vary around a mean, with a standard deviation called the heterogeneity."""

    tag = "meta_analysis"
    listing = Listing("Meta-analysis", Purpose.STUDIES, is_first=True)
    is_single_study = False
    table_field = "studies"
    design_attributes = ("measure", "moderators", "factors", "covariates", "publication_bias", "has_clusters")
    test_kind, hypothesis_kind = MetaTest, MetaHypothesis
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
        "Meta-analysis of odds ratios, allowing for publication bias": {
            "data": {
                "type": "meta_analysis",
                "measure": "log_odds_ratio",
                "publication_bias": "negative",
                "studies": [
                    {"label": "Trial A", "ratio": 0.45, "ci_lower": 0.21, "ci_upper": 0.96},
                    {"label": "Trial B", "ratio": 0.62, "ci_lower": 0.39, "ci_upper": 0.99},
                    {"label": "Trial C", "ratio": 0.38, "ci_lower": 0.15, "ci_upper": 0.96},
                    {"label": "Trial D", "ratio": 0.81, "ci_lower": 0.6, "ci_upper": 1.09},
                    {"label": "Trial E", "ratio": 0.97, "ci_lower": 0.84, "ci_upper": 1.12},
                ],
            }
        },
        "Meta-analysis of counts, with a moderator": {
            "data": {
                "type": "meta_analysis",
                "measure": "log_risk_ratio",
                "moderators": ["dose"],
                "studies": [
                    dict(zip((*COUNTS, "dose"), row, strict=True))
                    for row in (
                        (18, 120, 21, 118, "low"),
                        (40, 310, 47, 305, "low"),
                        (9, 64, 10, 66, "low"),
                        (11, 150, 27, 148, "high"),
                        (23, 260, 45, 255, "high"),
                        (0, 40, 5, 41, "high"),
                    )
                ],
            }
        },
        "Meta-analysis of means, with clusters": {
            "data": {
                "type": "meta_analysis",
                "measure": "smd",
                "studies": [
                    dict(zip((*MEANS, "cluster"), row, strict=True))
                    for row in (
                        (24.1, 5.2, 40, 21.3, 5.6, 42, "Lab A"),
                        (25.0, 4.9, 35, 21.8, 5.1, 33, "Lab A"),
                        (22.4, 6.1, 80, 22.0, 5.8, 78, "Lab B"),
                        (21.9, 5.5, 61, 21.2, 6.0, 64, "Lab B"),
                        (23.6, 5.0, 52, 21.9, 5.3, 50, "Lab C"),
                    )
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
        Dependent(Many(Nested(StudyEstimate), 1, MAX_STUDIES), _studies_reader),
        "The studies, each in any of its forms.",
    )
    measure: str | None = wire(Choice(*MEASURES), "The effect measure, which sets the default priors.", None)
    moderators: Sequence[str] | None = wire(
        Many(label(), 0, MAX_MODERATORS), "Further fields of each study that may explain its effect.", None
    )
    publication_bias: str | None = wire(
        Choice("positive", "negative"),
        "The sign of the estimates that journals favor. With it, the answer allows for publication bias.",
        None,
    )
    factors: Sequence[str] | None = wire(
        Many(label(), 0, MAX_MODERATORS), "Moderators whose values are levels. An answer lists them all.", None
    )
    covariates: Sequence[str] | None = wire(
        Many(label(), 0, MAX_MODERATORS), "Moderators whose values are amounts. An answer lists them all.", None
    )
    levels: Mapping[str, Sequence[str]] | None = wire(Named(LevelList(), MAX_MODERATORS), STATES_LEVELS, None)
    missing: Sequence[str] | None = missing_values()
    dropped: int | None = wire(
        Echoed(), "In an answer, the number of studies left out because nobody had the event, or everybody did.", None
    )

    @property
    def parameter(self) -> Parameter:
        return Parameter("mean effect", raw_units=True, is_log_ratio=self.measure in LOG_RATIOS)

    @cached_property
    def used_rows(self) -> list[int]:
        """The positions in `studies` of those that are analysed."""
        return [row for row, study in enumerate(self.studies) if not study.is_left_out]

    @cached_property
    def used(self) -> list[StudyEstimate]:
        return [self.studies[row] for row in self.used_rows]

    @cached_property
    def estimates(self) -> NDArray[np.float64]:
        """Of the studies that are used."""
        return np.array([study.statistic.estimate for study in self.used])

    @cached_property
    def standard_errors(self) -> NDArray[np.float64]:
        return np.array([study.statistic.se for study in self.used])

    @property
    def has_clusters(self) -> bool:
        return self.studies[0].cluster is not None

    @cached_property
    def cluster_codes(self) -> NDArray[np.intp] | None:
        """Each used study's cluster, counted from 0 in order of appearance. None where no clusters are given."""
        if not self.has_clusters:
            return None
        codes: dict[str | None, int] = {}
        return np.array([codes.setdefault(study.cluster, len(codes)) for study in self.used], dtype=np.intp)

    def unit(self, test: ParameterTest) -> float | None:
        """The size of one standard deviation on the measure's scale. None where nothing tells it."""
        if isinstance(test, MetaTest) and test.unit is not None:
            return test.unit
        if self.measure == "mean_difference" and all(study.form.name == "means" for study in self.studies):
            df = sum(float(study.n1 or 0) + float(study.n2 or 0) - 2 for study in self.studies)
            return math.sqrt(sum(map(sum_of_squares, self.studies)) / df)
        return MEASURE_UNITS.get(self.measure or "")

    def check_measure(self) -> Iterator[Fault]:
        firsts = {study.form.name: index for index, study in reversed(list(enumerate(self.studies)))}
        for form, measures in FORM_MEASURES.items():
            if form in firsts and self.measure not in measures:
                study = self.studies[firsts[form]]
                detail = (
                    f"{name_of(study, firsts[form])} is given as {listed(study.form.needs)}, which can be analysed as "
                    f"{listed(measures, 'or')}, and all studies need one measure. Set `measure` to that, or convert "
                    "such studies to `estimate` and `se` in the measure that you want."
                )
                yield Fault(("measure",), detail)

    @needs("studies")
    def check_some_are_used(self) -> Iterator[Fault]:
        detail = "In every study either nobody had the event or everybody did, so none says anything of a ratio."
        yield Fault(("studies",), f"{detail} Check the counts, or wait for more studies.", not self.used_rows)

    @needs("studies", "publication_bias")
    def check_clusters(self) -> Iterator[Fault]:
        lacking = [index for index, study in enumerate(self.studies) if study.cluster is None]
        if len(lacking) == len(self.studies):
            return
        if lacking:
            detail = (
                f"{name_of(self.studies[lacking[0]], lacking[0])} has no `cluster`, and others have one. "
                "If it stands alone, give it a cluster of its own."
            )
            yield Fault(("studies", lacking[0], "cluster"), detail, code="required")
        if self.publication_bias:
            detail = (
                "The models of publication bias need independent estimates, and so cannot go with `cluster`. "
                "Drop `publication_bias`, or give one estimate from each cluster, without `cluster`."
            )
            yield Fault(("publication_bias",), detail)

    @needs("moderators", "publication_bias")
    def check_moderators(self) -> Iterator[Fault]:
        names = self.moderators or ()
        for index, name in enumerate(names):
            if name in declarations(StudyEstimate) or name in _OTHER_TERMS:
                detail = f"{quoted(name)} has another meaning in a meta-analysis. Give the moderator another name."
                yield Fault(("moderators", index), detail)
            yield Fault(("moderators", index), f"{quoted(name)} is listed twice. List it once.", name in names[:index])
        if self.publication_bias and len(names) > MAX_MODERATORS_WITH_BIAS:
            detail = f"With `publication_bias`, give at most {MAX_MODERATORS_WITH_BIAS} moderators, not {len(names)}."
            yield Fault(("moderators",), detail, code="too_large")

    @needs("moderators", "factors", "covariates", "levels")
    def check_roles(self) -> Iterator[Fault]:
        for field in ("factors", "covariates", "levels"):
            for name in getattr(self, field) or ():
                detail = f"{quoted(name)} is not among the `moderators`. Add it there, or take it out of `{field}`."
                yield Fault((field,), detail, name not in (self.moderators or ()))
        for name in self.covariates or ():
            detail = f"{quoted(name)} is also in `factors` or `levels`. Give it one role."
            yield Fault(("covariates",), detail, name in (*(self.factors or ()), *(self.levels or ())))

    def to_json(self) -> Json:
        return Record.to_json(self.replace(dropped=len(self.studies) - len(self.used) or None))

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        yield from super().test_faults(test)
        if test.units == "raw" and self.measure in ("smd", "fisher_z"):
            yield Fault(
                ("units",), f"The null is in the measure's own units, `{self.measure}`. Give it so, without `units`."
            )
        if isinstance(test, MetaTest) and test.unit is not None and self.measure in MEASURE_UNITS:
            detail = f"The unit of `{self.measure}` is fixed. For another prior on the effect, give `scale`."
            yield Fault(("unit",), detail)
        if isinstance(test, MetaTest) and test.moderator_scale is not None and not self.moderators:
            yield Fault(("moderator_scale",), "There are no `moderators`. Name some in `data`, or drop this.")

    def hypothesis_faults(self, hypothesis: MetaHypothesis) -> Iterator[Fault]:
        yield from super().hypothesis_faults(hypothesis)
        if not hypothesis.has("heterogeneity"):
            return
        if hypothesis.heterogeneity is None:
            question = (
                "State how much the studies' true effects differ, as a prior on their standard deviation. Under a "
                "fixed effect, differences among studies can pass for an effect."
            )
            advice = 'For a fixed effect, give `{"type": "point", "value": 0}`.'
            cure = Cure("Assume a fixed effect", {"heterogeneity": {"type": "point", "value": 0}})
            yield ask(("heterogeneity",), question, advice, cure, code="required")
        else:
            yield from (fault.under("heterogeneity") for fault in hypothesis.heterogeneity.faults_for(HETEROGENEITY))

    @property
    def reading(self) -> TextPieces:
        words = f" of {self.measure}" if self.measure else ""
        if self.cluster_codes is not None:
            count = self.cluster_codes.max() + 1
            words += f" in {count} cluster{'s' * int(count > 1)}"
        if dropped := len(self.studies) - len(self.used):
            words += f"; {dropped} more left out, in which nobody or everybody had the event"
        if corrected := sum(study.is_corrected for study in self.used):
            words += f"; 1/2 added to each cell of {corrected} with an empty cell"
        if self.moderators:
            roles = dict.fromkeys(self.factors or (), " (factor)") | dict.fromkeys(
                self.covariates or (), " (covariate)"
            )
            words += f"; moderators {', '.join(name + roles.get(name, '') for name in self.moderators)}"
        if self.publication_bias:
            words += f"; publication bias toward {self.publication_bias} estimates"
        return len(self.used), " studies", words

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"number of studies": len(self.studies)}
