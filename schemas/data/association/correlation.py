from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from schemas.data.arithmetic import centred, split_sum
from schemas.data.association.pairs import PairsSummary
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import TableUse, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Cure, Fault, ask
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import wire

_PLAIN = Parameter("correlation", lower=-1, upper=1)
_PARTIAL = Parameter("partial correlation", lower=-1, upper=1)


class Pearson(NamedTuple):
    r: Numbers
    remainder: Numbers
    """The rounding error in r, where r is computed from raw data."""
    n: Numbers

    @classmethod
    def of(cls, first: Numbers, second: Numbers) -> Self:
        x, y = (_unit_length(centred(values)[1]) for values in (first, second))
        r = np.sum(x * y)
        if abs(r) < 0.5:
            return cls(r, 0.0, len(x))
        # Near ±1 the likelihood depends on 1 − |r|, so compute that directly.
        sign = np.sign(r)
        return cls(*split_sum(sign, -sign * np.sum((x - sign * y) ** 2) / 2), len(x))


def _from_r(data: "CorrelationData") -> Pearson:
    return Pearson(data.r, 0.0, data.n)


def _from_raw_data(data: "CorrelationData") -> Pearson:
    return Pearson.of(*data.pairs)


def _unit_length(values: Numbers) -> Numbers:
    scaled = values / abs(values).max()
    return scaled / np.sqrt(np.sum(scaled**2))


def _raw_data_faults(data: "CorrelationData") -> list[Fault]:
    if data.controls:
        question = (
            "These values could be residuals, with the controls already taken out, or the variables as they were "
            "measured. A partial correlation needs the correlation of the residuals."
        )
        advice = (
            "Regress `x` and `y` on the controls, if that is not done, and give the residuals' correlation as `r`, "
            "with `n` and `controls`. For the plain correlation of `x` and `y`, drop `controls`."
        )
        return [ask(("controls",), question, advice, Cure("Test the plain correlation", {"controls": None}))]
    return data.pair_faults() or [
        Fault(("y",), "The points lie on a line, so |r| is 1. The test needs some scatter.", abs(data.statistic.r) >= 1)
    ]


def _summary_faults(data: "CorrelationData") -> Iterator[Fault]:
    if data.controls is not None and data.n is not None:
        detail = "This counts the variables partialled out, not subjects, and `n` must exceed it by 3 or more."
        yield Fault(("controls",), detail, data.n - data.controls < 3)


class CorrelationData(PairsSummary, InputForms[Pearson]):
    """A Pearson correlation of bivariate normal data, or a partial one."""

    tag = "correlation"
    listing = Listing("Pearson correlation", Purpose.RELATIONS, is_first=True)
    table_use = TableUse("`~ x + y`, or `~ x + y | a + b` for a partial correlation")
    forms = (
        Form("r", "A correlation", ("r", "n"), (), _from_r, _summary_faults),
        Form("raw", "Raw data", ("x", "y"), ("dropped",), _from_raw_data, _raw_data_faults),
    )
    design_attributes = ("is_partial",)
    fixed_fields = ("controls",)
    mistaken_fields: ClassVar = {
        "tau": "Kendall's τ has another distribution than Pearson's `r`. Send it with the type `kendall`.",
        "rho": "If this is Pearson's correlation, give it as `r`. Spearman's has another distribution: "
        "for ranks, send the raw `x` and `y` with the type `kendall`.",
        "method": "This type is for Pearson's correlation. For ranks, use the type `kendall`.",
        "df": "Give `n`, the number of pairs, which is df + 2, plus any `controls`.",
        "r_squared": "Give `r`, its root, with the sign of the relation.",
        **dict.fromkeys(
            ("z", "covariates"), "For a partial correlation, give it as `r`, with `n` and the number of `controls`."
        ),
    }
    examples: ClassVar = {
        "Correlation": {"data": {"type": "correlation", "r": 0.34, "n": 60}},
        "Partial correlation": {"data": {"type": "correlation", "r": 0.29, "n": 60, "controls": 2}},
    }

    r: Numbers | None = wire(Number(-1, 1, exclusive=True), "The observed correlation.", None)
    n: Numbers | None = wire(Whole(3), "The number of pairs.", None)
    controls: Numbers | None = wire(
        Whole(), "The number of variables partialled out. `r` is then the partial correlation. Default: 0.", None
    )

    @cached_property
    def is_partial(self) -> bool:
        return self.controls is not None and bool(np.any(self.controls))

    @property
    def parameter(self) -> Parameter:
        return _PARTIAL if self.is_partial else _PLAIN

    @classmethod
    def cases(cls, columns: Mapping[str, Numbers]) -> Numbers | None:
        return columns["controls"] > 0 if "controls" in columns else None

    @property
    def reading(self) -> TextPieces:
        partial = (", with ", self.controls, " of the other variables partialled out") if self.is_partial else ()
        return "Pearson, ", self.statistic.n, " pairs", *partial

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": self.statistic.n}
