from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from schemas.data.listing import Listing, Purpose
from schemas.data.means.moments import Moments, complete_cases, missing_codes, observations
from schemas.data.means.t_design import NO_SECOND_SIZE, VARIANCES, Sizes, StatedSizes, design_choice
from schemas.data.means.unsigned import one_sided_faults, prior_faults
from schemas.data.summary import ParameterSummary, TableUse, TextPieces
from schemas.hypotheses import ParameterTest
from schemas.parameter import Parameter
from schemas.wire.faults import Fault, ask
from schemas.wire.fields import Choice, Echoed, Flag, Number, Numbers, Whole, raw_value
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import triggered_faults, wire

MAX_T = 1e6
EFFECT_SIZE = Parameter("effect size")
# The tolerance lets a standard deviation exactly at the limit pass despite rounding in the pooling.
_SMALLEST_SPREAD = 1e-100 * (1 - 1e-15)
_SIZES = ("n1", "n2", "n", "df")
_AS_ESTIMATE = "A difference with a standard error or an interval is an `estimate`: use that type."
_NOT_AN_SE = "Give each group's standard deviation, which is its standard error times the root of its size."


class TStatistic(NamedTuple):
    t: Numbers
    sizes: Sizes
    moments: Moments | None = None
    """Present where the data were means or raw values."""

    @classmethod
    def of(cls, moments: Moments) -> Self:
        return cls(moments.difference / moments.pooled_sd * np.sqrt(moments.sizes.effective_n), moments.sizes, moments)


def _from_t(data: "TTestData") -> TStatistic:
    return TStatistic(data.t, data.stated.sizes)


def _from_d(data: "TTestData") -> TStatistic:
    sizes = data.stated.sizes
    return TStatistic(data.d * np.sqrt(sizes.effective_n), sizes)


def _from_p(data: "TTestData") -> TStatistic:
    sizes = data.stated.sizes
    # t² / (t² + df) and its complement each come from their own inverse beta, to avoid cancellation.
    explained, left = special.betainccinv(0.5, sizes.df / 2, data.p), special.betaincinv(sizes.df / 2, 0.5, data.p)
    return TStatistic(np.sqrt(sizes.df * explained / left), sizes)


def _from_means(data: "TTestData") -> TStatistic:
    return TStatistic.of(
        Moments.of_means(data.stated.sizes, data.mean1, data.sd1, data.mean2, data.sd2, data.null_mean)
    )


def _from_raw_data(data: "TTestData") -> TStatistic:
    x, y = data.samples
    if y is None or data.stated.design == "paired":
        return TStatistic.of(Moments.of_sample(x, y, data.null_mean))
    return TStatistic.of(Moments.of_groups(x, y, data.null_mean))


def _size_faults(data: "TTestData") -> list[Fault]:
    return triggered_faults(data.stated.ambiguity_faults()) or triggered_faults(data.stated.disagreements())


def _one_mean_faults(data: "TTestData") -> list[Fault]:
    if data.stated.implied_design == "two_groups":
        return [Fault(("mean2",), "Two groups need the second one's `mean2` and `sd2`: add them.", code="required")]
    return _size_faults(data)


def _two_means_faults(data: "TTestData") -> list[Fault]:
    stated = data.stated
    if stated.design in ("paired", "one_sample"):
        detail = (
            "Two means are for separate groups: they leave out how pairs are related. For pairs, give the mean and "
            "sd of the differences as `mean1` and `sd1`; or give `t`, or the raw data."
        )
        return [Fault(("mean2",), detail)]
    if stated.implied_design == "one_sample":
        return [NO_SECOND_SIZE]
    return _size_faults(data) or [
        Fault((name,), f"A group of more than one needs `{name}`: add it. {_AS_ESTIMATE}", size != 1)
        for name, size in zip(("sd1", "sd2"), stated.sizes, strict=True)
        if getattr(data, name) is None
    ]


def _raw_data_faults(data: "TTestData") -> list[Fault]:
    design = data.stated.design
    if design == "paired" and len(data.y or ()) != len(data.x or ()):
        detail = (
            "Paired data need as many values in `y` as in `x`, with a missing value (null) for a gap. "
            "Differences are `one_sample`."
        )
        return [Fault(("y",), detail)]
    if design == ("one_sample" if data.y is not None else "two_groups"):
        return [Fault(("y",), "One sample has only `x`, and two groups have `x` and `y`. Check `design`.")]
    x, y = data.samples
    empty = [Fault((name,), "No value is left but missing ones.") for name, each in (("x", x), ("y", y)) if each == []]
    return empty or [Sizes(len(x), None if y is None or design == "paired" else len(y)).too_few("x")]


class TTestData(ParameterSummary, InputForms[TStatistic]):
    """A one-sample, paired or two-sample t test. The effect is the first mean minus the second."""

    tag = "t_test"
    listing = Listing("t test", Purpose.MEANS, is_first=True)
    table_use = TableUse(
        "`y ~ group` for two groups, `y ~ 1` for one sample, "
        "and `y ~ time | id` or `Pair(after, before) ~ 1` for pairs",
        ("groups", "mu", "variances"),
    )
    parameter: ClassVar = EFFECT_SIZE
    forms = (
        Form("t", "A t statistic", ("t",), _SIZES, _from_t, _size_faults),
        Form("d", "An effect size", ("d",), _SIZES, _from_d, _size_faults),
        Form("mean", "One mean", ("mean1", "sd1"), (*_SIZES, "mu"), _from_means, _one_mean_faults),
        Form(
            "means",
            "A pair of means",
            ("mean1", "mean2"),
            ("sd1", "sd2", *_SIZES, "mu"),
            _from_means,
            _two_means_faults,
        ),
        Form("raw", "Raw data", ("x",), ("y", "mu", "missing", "dropped"), _from_raw_data, _raw_data_faults),
        Form("p", "A p value", ("p",), _SIZES, _from_p, _size_faults),
    )
    fixed_fields = ("mu",)
    unsafe_defaults: ClassVar = {
        ("n2", "df", "design"): "These rows could be one sample, or two groups whose second is in a column that no "
        "field uses. Give `design`, or map the second group's columns to `n2` and its other fields."
    }
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("ci_lower", "ci_upper", "estimate", "se"), _AS_ESTIMATE),
        **dict.fromkeys(("se1", "se2", "sem1", "sem2"), _NOT_AN_SE),
        "g": "Hedges's g is a shrunken d. Give `d`, which is g / (1 − 3 / (4·df − 1)).",
        "f": "An F with one degree of freedom in its numerator is t². Give `t` with its sign, or use `reported`.",
        "z": "A z has no degrees of freedom. Use the type `estimate`.",
    }
    examples: ClassVar = {
        "Working memory": {"data": {"type": "t_test", "d": 0.2, "n1": 40, "n2": 40}},
        "Informed t test": {
            "data": {"type": "t_test", "t": 1.9, "n1": 48, "n2": 51},
            "test": {
                "alternative": "greater",
                "prior": {"type": "student_t", "location": 0.35, "scale": 0.102, "df": 3},
            },
        },
    }

    t: Numbers | None = wire(Number(-MAX_T, MAX_T), "The t statistic, with pooled variance.", None)
    n1: Numbers | None = wire(Whole(1), "The size of the first group, or the number of pairs.", None)
    n2: Numbers | None = wire(Whole(1), "The size of the second group, if there is one.", None)
    d: Numbers | None = wire(
        Number(-2 * MAX_T, 2 * MAX_T), "Cohen's d. For pairs, the mean difference over the sd of the differences.", None
    )
    mean1: Numbers | None = wire(raw_value(), "The mean of the first group, or of the differences.", None)
    sd1: Numbers | None = wire(Number(0, 1e100), "The standard deviation of the first group.", None)
    mean2: Numbers | None = wire(raw_value(), "The mean of the second group.", None)
    sd2: Numbers | None = wire(Number(0, 1e100), "The standard deviation of the second group.", None)
    mu: Numbers | None = wire(raw_value(), "The null mean, subtracted from the mean or difference. Default: 0.", None)
    x: Sequence[float | None] | None = wire(observations(), "The first group's values. A null is left out.", None)
    y: Sequence[float | None] | None = wire(observations(), "The second group's values, or each pair's second.", None)
    design: str | None = wire(design_choice(), "The design of the study. By default it follows from the sizes.", None)
    n: Numbers | None = wire(Whole(1), "The total number of subjects, or the number of pairs.", None)
    df: Numbers | None = wire(Number(1, 2e9), "The degrees of freedom of the t statistic.", None)
    variances: str | None = wire(
        Choice("equal", "unequal"),
        "Whether two groups have equal variances. They are assumed equal, unless the means or raw data show otherwise.",
        None,
    )
    paired: bool | None = wire(Flag(), "Whether the data are paired. True is the same as a `design` of `paired`.", None)
    p: Numbers | None = wire(Number(1e-300, 1), "The exact two-sided p, in place of `t`. It has no sign.", None)
    sign_known: bool | None = wire(Flag(), "False where only the absolute value of `t` is known, as from an F.", None)
    missing: Sequence[float] | None = missing_codes()
    dropped: int | None = wire(Echoed(), "In an answer, how many raw values or pairs were left out as missing.", None)

    @cached_property
    def stated(self) -> StatedSizes:
        return StatedSizes(self.design or ("paired" if self.paired else None), self.n1, self.n2, self.n, self.df)

    @property
    def null_mean(self) -> Numbers:
        return 0.0 if self.mu is None else self.mu

    @property
    def has_units(self) -> bool:
        return self.mean1 is not None or self.x is not None

    @property
    def has_sign(self) -> bool:
        return self.p is None and self.sign_known is not False

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        yield from super().test_faults(test)
        yield from () if self.has_sign else one_sided_faults(test)

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        yield from super().hypothesis_faults(hypothesis)
        yield from prior_faults(hypothesis.prior) if hypothesis.has("prior") and not self.has_sign else ()

    @property
    def is_filled(self) -> bool:
        """False for the placeholder, with empty columns, that represents a batch's rows."""
        return self.mean1 is None or np.size(self.mean1) > 0

    @cached_property
    def samples(self) -> tuple[list[float], list[float] | None]:
        assert self.x is not None
        if self.y is not None and self.stated.design == "paired":
            x, y = complete_cases(self.x, self.y, missing=self.missing)
            return x, y
        x, y = (complete_cases(each or (), missing=self.missing)[0] for each in (self.x, self.y))
        return x, None if self.y is None else y

    def completed(self) -> Self:
        _, (n1, n2), moments = statistic = self.statistic
        design = self.stated.design or ("one_sample" if n2 is None else "two_groups")
        filled: dict[str, object] = {"design": design, "statistic": statistic}
        if moments is not None:
            filled["mu"] = self.null_mean
            if n2 is not None and self.variances is None and not np.any(moments.variances_matter):
                filled["variances"] = "equal"
        if self.x is not None:
            sent = len(self.x) + (0 if n2 is None else len(self.y or ()))
            filled |= {"paired": design == "paired", "dropped": sent - statistic.sizes.total}
        elif self.n is not None or self.df is not None:
            filled |= {"n1": _whole(n1), "n2": None if n2 is None else _whole(n2)}
        return self.replace(**filled)

    def check_form(self) -> list[Fault]:
        if self.paired is not None and self.design is not None and self.paired != (self.design == "paired"):
            return [Fault(("paired",), "`paired` and `design` disagree. Give only `design`.")]
        if self.p is not None and self.sign_known:
            return [Fault(("sign_known",), "A two-sided `p` has no sign. Give `t` with its sign in place of both.")]
        if self.mu is not None and self.given_fields("t", "d"):
            return [
                Fault(("mu",), "A `t` or `d` is already measured from the null mean. Give one form only: drop `mu`.")
            ]
        return list(super().check_form()) or triggered_faults(self._spread_faults()) or [*self._statistic_faults()]

    def _spread_faults(self) -> Iterator[Fault]:
        _, sizes, moments = self.statistic
        if self.variances is not None and sizes.n2 is None:
            yield Fault(("variances",), "`variances` is for two groups, and this is one. Add the second, or drop it.")
        elif moments is None:
            detail = "Unequal variances need each group's mean, sd and size, or the raw data. Give those."
            yield Fault(("variances",), f"{detail} {_AS_ESTIMATE}", self.variances == "unequal")
        else:
            detail = "The data do not vary, so they have no t. Give data that vary, by at least 1e-100."
            yield Fault(("sd1" if self.x is None else "x",), detail, moments.pooled_sd < _SMALLEST_SPREAD)

    def _statistic_faults(self) -> Iterator[Fault]:
        t, sizes, moments = self.statistic
        if self.variances == "unequal" and moments is not None:
            detail = (
                "Unequal variances need at least 2 values in each group, and they must vary. "
                "Otherwise use `equal`, or a test of ranks or counts."
            )
            yield Fault(
                ("variances",), detail, np.logical_not(np.sqrt(np.minimum(*moments.variances)) >= _SMALLEST_SPREAD)
            )
            t = np.maximum(abs(t), abs(moments.difference) / moments.welch[0])
        elif (
            self.variances is None and moments is not None and sizes.n2 is not None and not self.given_fields("x", "n1")
        ):
            question = "These spreads differ so much that the answer turns on each group's size."
            is_uneven = np.maximum(*moments.variances) > 4 * np.minimum(*moments.variances)
            yield ask(("n1",), question, "Give `n1` and `n2`.", where=is_uneven)
        detail = "This makes |t| larger than 1e6, the limit. Check the units, and give any null mean as `mu`."
        yield Fault(self.form.needs[:1], detail, abs(t) > MAX_T * (1 + 1e-15), "too_large")

    def questions(self) -> Iterator[Fault]:
        _, sizes, moments = self.statistic
        if self.variances is None and moments is not None and sizes.n2 is not None:
            yield ask(
                ("variances",),
                "The groups differ in size and in spread, so that a pooled t test would mislead.",
                "Add `variances`: `unequal` for Welch's model, or `equal` if you hold that the difference in spread is "
                "chance.",
                *VARIANCES,
                where=moments.variances_matter,
            )

    @property
    def reading(self) -> TextPieces:
        n1, n2 = self.statistic.sizes
        sign = "" if self.has_sign else ", sign unknown and taken as positive"
        if n2 is None:
            null = "" if self.mu is None else ", mean against mu" if np.any(self.mu) else ", mean against 0"
            return f"{self.design}, ", n1, (" pairs" if self.design == "paired" else "") + null + sign
        return "two_groups, ", n1, " and ", n2, (", unequal variances" if self.variances == "unequal" else "") + sign

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {name: size for name, size in self.statistic.sizes._asdict().items() if size is not None}

    @property
    def layout(self) -> object:
        return self.statistic.sizes.n2 is None, self.has_sign

    @classmethod
    def fields_to_read(cls, offered: Set[str]) -> Set[str]:
        """Ignore a p column beside a statistic, since p is rounded and has no sign."""
        return offered - {"p"} if offered & {"t", "d", "mean1"} else offered

    @classmethod
    def blank_cell_faults(cls, given: Set[str], blank: Set[str]) -> Iterator[Fault]:
        if "mean2" in blank and "mean1" in given and not given & {"mu", "design"}:
            question = "This is empty, so the first mean would be tested against 0."
            yield ask(("mean2",), question, "Fill it in, or give `mu` or `design`.")

    @classmethod
    def cases(cls, columns: Mapping[str, Numbers]) -> Numbers | None:
        if "n" not in columns or "df" not in columns:
            return None
        groups = columns["n"] - columns["df"]
        return np.where((groups == 1) | (groups == 2), groups, 0)


def _whole(size: Numbers) -> Numbers:
    return size if isinstance(size, np.ndarray) else int(size)
