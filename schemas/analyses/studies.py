"""Planned studies: the design of a data type, without its outcome."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from schemas.analyses.request import Request
from schemas.data.association.correlation import CorrelationData
from schemas.data.counts.binomial import BinomialData
from schemas.data.counts.poisson import PoissonData
from schemas.data.counts.two_proportions import ABOUT_BASELINE_SD, TwoProportionsData
from schemas.data.means.estimate import EstimateData
from schemas.data.means.t_design import Sizes
from schemas.data.means.t_test import TTestData
from schemas.data.subsets import some_data
from schemas.data.summary import ParameterSummary, Summary
from schemas.wire.faults import Fault, Path
from schemas.wire.fields import Flag, Json, Number, Refer, Whole, raw_scale, shape_or_df, standard_scale
from schemas.wire.record import Record, Union, declarations, wire

_MOST = 10**9


class Study(Record):
    """A planned study. For a search over sample sizes, its possible sizes are numbered by whole numbers."""

    kind: ClassVar[type[ParameterSummary]]
    statistic: ClassVar[str]
    """The field of `kind` that is the outcome."""
    size_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that grow from look to look. Looks are values of the first."""

    @classmethod
    def spec_extensions(cls, refer: Refer) -> Json:
        return {"x-outcome": cls.statistic, "x-sizes": cls.size_fields}

    @property
    def blank_data(self) -> ParameterSummary:
        """Data with no outcome, but with every setting that decides the parameter or a prior."""
        return self.kind.blank()

    @property
    def outcome_range(self) -> Number:
        field = declarations(self.kind)[self.statistic].field
        assert isinstance(field, Number)
        return field

    @property
    def sizes(self) -> tuple[int, int]:
        """The least and the greatest argument of `resized`."""
        return 1, _MOST

    def resized(self, size: int) -> Self:
        raise NotImplementedError

    @property
    def size_range(self) -> Number:
        """The values that the first of `size_fields` accepts."""
        field = declarations(type(self))[self.size_fields[0]].field
        assert isinstance(field, Number)
        return field

    @property
    def expected_data(self) -> ParameterSummary | None:
        """The data expected with no effect, where the study states enough to check its priors against them."""
        return None

    def at_look(self, look: float) -> Self:
        """The other sizes keep their ratio to the first, to the nearest subject."""
        first, *others = self.size_fields
        whole = getattr(self, first)
        sizes = {name: max(round(size * look / whole), 1) for name in others if (size := getattr(self, name))}
        return self.replace(**{first: int(look) if isinstance(self.size_range, Whole) else look}, **sizes)


class BinomialStudy(Study):
    """Successes will be counted in a fixed number of trials."""

    tag, kind, statistic = "binomial", BinomialData, "successes"
    size_fields = ("trials",)
    trials: int = wire(Whole(1), "The number of trials.")

    @property
    def outcome_range(self) -> Number:
        return Whole(0, self.trials)

    def resized(self, size: int) -> Self:
        return self.replace(trials=size)


class PoissonStudy(Study):
    """Events will be counted over a fixed exposure."""

    tag, kind, statistic = "poisson", PoissonData, "events"
    size_fields = ("exposure",)
    exposure: float = wire(raw_scale(), "The exposure.", 1.0)

    @property
    def sizes(self) -> tuple[int, int]:
        return 1, 10**14

    def resized(self, size: int) -> Self:
        """In whole units, unless those are far too coarse or too fine for this exposure."""
        power = 0 if 1 <= self.exposure < 1e8 else math.floor(math.log10(self.exposure)) - 2
        return self.replace(exposure=min(max(float(f"{size}e{power}"), 1e-100), 1e100))


def _steps_of(first: int, second: int) -> tuple[float, float]:
    """Each group's growth per unit of size. A simple allocation ratio is kept exactly, and any other approximately."""
    common, smaller = math.gcd(first, second), min(first, second)
    unit = common if smaller <= 5 * common else smaller
    return first / unit, second / unit


class TTestStudy(Study):
    """A t test with one group or two."""

    tag, kind, statistic = "t_test", TTestData, "t"
    size_fields = "n1", "n2"
    mistaken_fields: ClassVar = dict.fromkeys(
        ("n", "df", "design", "paired"),
        "Give `n1` alone for one sample or that many pairs, or `n1` and `n2` for two groups.",
    )
    n1: int = wire(Whole(1), "The size of the first group, or the number of pairs.")
    n2: int | None = wire(Whole(1), "The size of the second group, if there is one.", None)

    def check_size(self) -> Iterator[Fault]:
        yield Sizes(self.n1, self.n2).too_few()

    @property
    def _steps(self) -> tuple[float, float]:
        return _steps_of(self.n1, self.n2 or self.n1)

    @property
    def sizes(self) -> tuple[int, int]:
        return 1 if sum(map(round, self._steps)) > 2 else 2, int(_MOST / max(self._steps))

    def resized(self, size: int) -> Self:
        n1, n2 = (round(size * step) for step in self._steps)
        return self.replace(n1=n1, n2=self.n2 and n2)


class EstimateStudy(Study):
    """An estimate with a known standard error."""

    tag, kind, statistic = "estimate", EstimateData, "estimate"
    se: float = wire(raw_scale(), "The standard error.")
    df: float | None = wire(shape_or_df(), "Its degrees of freedom. Without them the estimate is normal.", None)
    log_ratio: bool | None = wire(Flag(), "True where the estimate is the log of a hazard, odds or risk ratio.", None)

    @property
    def blank_data(self) -> ParameterSummary:
        return self.kind.blank(ratio=1.0 if self.log_ratio else None)

    @property
    def sizes(self) -> tuple[int, int]:
        return 10**8, 10**24

    def resized(self, size: int) -> Self:
        """From 10,000 times this standard error down to 1e-12 of it, in steps too small to matter."""
        return self.replace(se=min(max(self.se * 1e12 / size, 1e-100), 1e100))


class CorrelationStudy(Study):
    """A Pearson correlation, or a partial one."""

    tag, kind, statistic = "correlation", CorrelationData, "r"
    size_fields = ("n",)
    n: int = wire(Whole(3), "The number of pairs.")
    controls: int | None = wire(Whole(0, 10**6), "The number of variables partialled out. Default: 0.", None)

    def check_size(self) -> Iterator[Fault]:
        detail = "This counts the variables partialled out, not subjects, and `n` must exceed it by 3 or more."
        yield Fault(("controls",), detail, self.n < self.sizes[0])

    @property
    def blank_data(self) -> ParameterSummary:
        return self.kind.blank(controls=self.controls)

    @property
    def sizes(self) -> tuple[int, int]:
        return 3 + (self.controls or 0), _MOST

    def resized(self, size: int) -> Self:
        return self.replace(n=size)


class TwoProportionsStudy(Study):
    """An A/B test. A true log odds ratio moves the treatment's log odds from the control's."""

    tag, kind, statistic = "two_proportions", TwoProportionsData, "treatment_successes"
    size_fields = "treatment_trials", "control_trials"
    mistaken_fields: ClassVar = {
        "measure": "A design's parameter is the log odds ratio. Plan a risk difference as an `estimate` with its `se`.",
        "treatment_rate": "This is a truth to plan for. Give it in `truths`, as `treatment_rate` with a `name`.",
        **dict.fromkeys(
            ("baseline", "baseline_rate"), "Give the rate that you expect in the control as `control_rate`."
        ),
    }
    treatment_trials: int = wire(Whole(1, _MOST), "The size of the treatment group.")
    control_trials: int = wire(Whole(1, _MOST), "The size of the control group.")
    control_rate: float = wire(
        Number(1e-9, 1 - 1e-9), "The control's true chance of success, such as 0.02. The analysis does not know it."
    )
    baseline_mean: float | None = wire(
        Number(-100, 100), "The mean of the analysis's prior on the baseline log odds. Default: 0.", None
    )
    baseline_sd: float | None = wire(standard_scale(), ABOUT_BASELINE_SD, None)

    @property
    def blank_data(self) -> ParameterSummary:
        return self.kind.blank(baseline_mean=self.baseline_mean, baseline_sd=self.baseline_sd)

    @property
    def expected_data(self) -> ParameterSummary:
        return self.kind.blank(
            treatment_successes=self.treatment_trials * self.control_rate,
            treatment_trials=self.treatment_trials,
            control_successes=self.control_trials * self.control_rate,
            control_trials=self.control_trials,
            baseline_mean=self.baseline_mean,
            baseline_sd=self.baseline_sd,
        ).completed()

    @property
    def sizes(self) -> tuple[int, int]:
        return 1, int(_MOST / max(_steps_of(self.treatment_trials, self.control_trials)))

    def resized(self, size: int) -> Self:
        treatment, control = (round(size * step) for step in _steps_of(self.treatment_trials, self.control_trials))
        return self.replace(treatment_trials=treatment, control_trials=control)


STUDIES = Union(
    "Study",
    "A summary without its outcome.",
    (BinomialStudy, PoissonStudy, TTestStudy, EstimateStudy, CorrelationStudy, TwoProportionsStudy),
)


class StudyRequest(Request):
    """Hypotheses about a study that has not been run."""

    study: Study = wire(some_data(STUDIES, "cannot give predictions or a design"), "The study.")

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        return [(("study",), data)] if (data := self.study.expected_data) else []

    def subject_so_far(self) -> ParameterSummary | None:
        study: Study | None = self.partial_value("study")
        return study.blank_data if study else None
