from collections.abc import Iterator, Mapping, Set
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from schemas.data.arithmetic import rounding_unit, split_sum
from schemas.data.listing import Listing, Purpose
from schemas.data.means.moments import Moments
from schemas.data.means.t_design import Sizes
from schemas.data.summary import ParameterSummary, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Cure, Fault, ask
from schemas.wire.fields import Flag, Number, Numbers, Whole, raw_scale, raw_value, shape_or_df
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import triggered_faults, wire

TRUE_VALUE = Parameter("true value", raw_units=True)
LOG_RATIO = Parameter("log ratio", raw_units=True, is_log_ratio=True)
_DEFAULT_LEVEL = 0.95
_SE = raw_scale()
_ENDS = ("ci_lower", "ci_upper")
# Empirical: how far an estimate may be from its interval's middle, as a fraction of the half-width.
_OFF_CENTRE = 1 / 50
_RATIO_OFF_CENTRE = 0.15  # profile intervals of ratios are skewed, even on the log scale
_NOT_AN_SE = "Give the standard error of the estimate as `se`. A standard deviation of the data is not one."


class EstimateStatistic(NamedTuple):
    estimate: Numbers
    se: Numbers
    df: Numbers | None
    remainder: Numbers = 0.0
    """The rounding error in the estimate, where it is computed as a midpoint or a difference."""


def _with_se(data: "EstimateData") -> EstimateStatistic:
    return EstimateStatistic(data.estimate, data.se, data.df)


def _with_t(data: "EstimateData") -> EstimateStatistic:
    return EstimateStatistic(data.estimate, np.divide(*data.numbers("estimate", "t")), data.df)


def _se_of_interval(width: Numbers, data: "EstimateData") -> Numbers:
    tail = (1 - (_DEFAULT_LEVEL if data.ci_level is None else data.ci_level)) / 2
    return width / (-2 * (special.ndtri(tail) if data.df is None else special.stdtrit(data.df, tail)))


def _from_interval(data: "EstimateData") -> EstimateStatistic:
    lower, upper = data.numbers(*_ENDS)
    middle, remainder = split_sum(lower / 2, upper / 2) if data.estimate is None else (data.estimate, 0.0)
    return EstimateStatistic(middle, _se_of_interval(upper - lower, data), data.df, remainder)


def _from_ratio(data: "EstimateData") -> EstimateStatistic:
    ratio, lower, upper = data.numbers("ratio", *_ENDS)
    return EstimateStatistic(np.log(ratio), _se_of_interval(np.log1p((upper - lower) / lower), data), data.df)


def _from_means(data: "EstimateData") -> EstimateStatistic:
    moments = Moments.of_means(Sizes(data.n1, data.n2), data.mean1, data.sd1, data.mean2, data.sd2, 0.0)
    first, second = data.numbers("mean1", "mean2")
    return EstimateStatistic(moments.difference, *moments.welch, split_sum(first, -second)[1])


def _se_faults(data: "EstimateData") -> Iterator[Fault]:
    if data.t is not None:
        estimate, se, t = data.numbers("estimate", "se", "t")
        slack = (rounding_unit(estimate) + abs(t) * rounding_unit(se) + se * rounding_unit(t)) + _OFF_CENTRE * abs(
            estimate
        )
        detail = "`t` is not `estimate` over `se`. Check all three, or leave one out."
        yield Fault(("t",), detail, abs(estimate - t * se) > slack)


def _t_faults(data: "EstimateData") -> Iterator[Fault]:
    estimate, t = data.numbers("estimate", "t")
    detail = "The standard error is `estimate` over `t`, so they need one sign, and neither can be 0. Or give `se`."
    yield Fault(("t",), detail, np.sign(estimate) * np.sign(t) <= 0)


def _interval_faults(data: "EstimateData") -> Iterator[Fault]:
    lower, upper = data.numbers(*_ENDS)
    yield Fault(("ci_upper",), "`ci_upper` must be above `ci_lower`.", upper <= lower)
    if data.estimate is None:
        question = "An interval with two positive ends could be a difference's or a ratio's, so it needs its estimate."
        advice = "Add its `estimate` for a difference, or its `ratio` for a hazard, odds or risk ratio."
        yield ask(("estimate",), question, advice, where=(lower > 0) & (upper > lower))
        return
    slack = np.maximum(rounding_unit(data.estimate, lower, upper), _OFF_CENTRE * (upper - lower) / 2)
    question = "This is not the middle of its interval. It may be a ratio, or one of the three numbers may be wrong."
    advice = "If it is a hazard, odds or risk ratio, give it as `ratio`. Or give the estimate with its `se`."
    as_ratio = Cure("It is a hazard, odds or risk ratio", {"estimate": None, "ratio": data.estimate})
    cures = [as_ratio] if np.all(lower > 0) else []
    miss = abs(data.estimate - (lower + upper) / 2) - 4 * np.spacing(abs(lower) + abs(upper))
    yield ask(("estimate",), question, advice, *cures, where=(miss > slack) & (upper > lower), code="invalid")


def _ratio_faults(data: "EstimateData") -> Iterator[Fault]:
    ratio, lower, upper = data.numbers("ratio", *_ENDS)
    detail = "A ratio's interval lies above 0. If its lower end was rounded to 0, give more digits."
    yield Fault(("ci_lower",), detail, lower <= 0)
    yield Fault(("ci_upper",), "`ci_upper` must be above `ci_lower`.", upper <= lower)
    # Each of the three numbers may be off by half a unit in its last decimal place.
    half = rounding_unit(ratio, lower, upper) / 2
    least, most = (np.log((lower + step) * (upper + step)) / 2 for step in (-half, half))
    miss = np.maximum(least - np.log(ratio + half), np.log(ratio - half) - most)
    detail = (
        "On the log scale a ratio is the middle of its interval, and this is not. Check the three numbers. "
        "If it is a difference, give it as `estimate`; if the interval is an exact one, give the counts."
    )
    yield Fault(("ratio",), detail, (miss > _RATIO_OFF_CENTRE * np.log(upper / lower) / 2 + 1e-15) & (upper > lower))


class EstimateData(ParameterSummary, InputForms[EstimateStatistic]):
    """An estimate in raw units, or a ratio, with its uncertainty."""

    tag = "estimate"
    listing = Listing("An estimate or ratio, with its uncertainty", Purpose.MEANS)
    design_attributes = ("parameter",)
    forms = (
        Form("se", "An estimate", ("estimate", "se"), ("df", "t"), _with_se, _se_faults),
        Form("t", "An estimate with its t", ("estimate", "t"), ("df",), _with_t, _t_faults),
        Form(
            "interval", "A confidence interval", _ENDS, ("estimate", "ci_level", "df"), _from_interval, _interval_faults
        ),
        Form("ratio", "A ratio", ("ratio", *_ENDS), ("ci_level", "df", "per_unit"), _from_ratio, _ratio_faults),
        Form("means", "A difference of means", ("mean1", "sd1", "n1", "mean2", "sd2", "n2"), (), _from_means),
    )
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("sd", "variance", "var"), _NOT_AN_SE),
        **dict.fromkeys(("hr", "or", "rr", "hazard_ratio", "odds_ratio", "risk_ratio"), "Give it as `ratio`."),
        "z": "Give it as `t`, with no `df`.",
        "n": "The standard error already holds the size. Give `df` if the estimate has a t distribution.",
    }
    examples: ClassVar = {
        "Estimate and standard error": {
            "data": {"type": "estimate", "estimate": 5.5, "se": 2.1},
            "test": {"scale": 4},
        },
        "Hazard ratio": {"data": {"type": "estimate", "ratio": 0.81, "ci_lower": 0.67, "ci_upper": 0.98}},
    }

    estimate: Numbers | None = wire(
        raw_value(), "The estimate, such as a difference or a slope, but not a ratio.", None
    )
    se: Numbers | None = wire(raw_scale(), "The standard error of the estimate.", None)
    df: Numbers | None = wire(shape_or_df(), "The degrees of freedom. Without them, the likelihood is normal.", None)
    t: Numbers | None = wire(raw_value(), "The estimate divided by its standard error.", None)
    ratio: Numbers | None = wire(raw_scale(), "A hazard, odds or risk ratio. The parameter is its log.", None)
    per_unit: bool | None = wire(
        Flag(), "Whether the ratio is for one unit of a predictor, such as a year, and not for two groups.", None
    )
    ci_lower: Numbers | None = wire(raw_value(), "The lower end of the confidence interval.", None)
    ci_upper: Numbers | None = wire(raw_value(), "The upper end of the confidence interval.", None)
    ci_level: Numbers | None = wire(Number(0.01, 0.999999999), "The confidence level. Default: 0.95.", None)
    mean1: Numbers | None = wire(raw_value(), "The mean of the first group.", None)
    sd1: Numbers | None = wire(Number(0, 1e100), "The standard deviation of the first group.", None)
    n1: Numbers | None = wire(Whole(2), "The size of the first group.", None)
    mean2: Numbers | None = wire(raw_value(), "The mean of the second group, which is subtracted.", None)
    sd2: Numbers | None = wire(Number(0, 1e100), "The standard deviation of the second group.", None)
    n2: Numbers | None = wire(Whole(2), "The size of the second group.", None)

    @property
    def parameter(self) -> Parameter:
        return TRUE_VALUE if self.ratio is None else LOG_RATIO

    def numbers(self, *names: str) -> list[Numbers]:
        """Required fields of the form, as NumPy values, so that division by zero does not raise."""
        return [np.float64(1) * getattr(self, name) for name in names]

    def completed(self) -> Self:
        if self.ci_lower is not None and self.ci_level is None:
            return self.replace(ci_level=_DEFAULT_LEVEL)
        return self

    def check_form(self) -> list[Fault]:
        if self.ratio is not None and self.ci_lower is None and self.ci_upper is None:
            detail = "A ratio needs its interval. Or give its natural log as `estimate`, with the `se` of that log."
            return [Fault(("ratio",), detail)]
        if faults := list(super().check_form()):
            return faults
        detail = "This makes the standard error too large or too small to compute with. Check the units and `df`."
        field = "sd1" if self.sd1 is not None else self.form.needs[-1]
        return triggered_faults([Fault((field,), detail, np.logical_not(_SE.accepts(self.statistic.se)))])

    @property
    def reading(self) -> TextPieces:
        if self.mean1 is not None:
            return "first mean less second, ", self.n1, " and ", self.n2, ", Welch's error"
        scale = "not a ratio" if self.ratio is None else "log of a ratio"
        return (f"{scale}, {'normal' if self.df is None else 't'} error",)

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {} if self.mean1 is None else {"n1": self.n1, "n2": self.n2}

    @classmethod
    def fields_to_read(cls, offered: Set[str]) -> Set[str]:
        """Ignore columns that complete no input form, such as sizes or means listed beside the estimates."""
        whole = [form for form in cls.forms if offered >= set(form.needs)]
        return offered & {name for form in whole for name in form.needs + form.takes} | (offered & {"ratio"}) or offered
