from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from marshmallow import ValidationError

from schemas.data.association.correlation import CorrelationData
from schemas.data.counts.chi_square import ChiSquareData
from schemas.data.listing import Listing, Purpose
from schemas.data.means.estimate import EstimateData
from schemas.data.means.t_design import design_choice
from schemas.data.means.t_test import TTestData
from schemas.data.regression.f_test import FTestData
from schemas.data.reported.p_value import WRONG_P, p_is_impossible
from schemas.data.reported.text import DESIGNS, MAX_TEXT, Result, UnreadableTextError, read_result
from schemas.data.summary import Summary
from schemas.hypotheses import ParameterTest, PriorHypothesis
from schemas.wire.cures import choices
from schemas.wire.faults import Cure, Fault, ask
from schemas.wire.fields import Flag, Json, Numbers, Text, Whole, faults_in
from schemas.wire.loading import reader
from schemas.wire.record import declarations, triggered_faults, wire

_KINDS: dict[str, type[Summary]] = {
    "t": TTestData,
    "z": TTestData,
    "F": FTestData,
    "r": CorrelationData,
    "chi_square": ChiSquareData,
    "ratio": EstimateData,
}


def kind_of(result: Result) -> type[Summary]:
    return TTestData if result.statistic == "F" and np.all(result.df == 1) else _KINDS[result.statistic]


def _named_design(result: Result) -> str | None:
    """In a batch, the rows that are checked together name the same design."""
    return DESIGNS[int(np.max(result.design))]


def _known(number: Numbers) -> Numbers | None:
    return None if np.isnan(number).all() else number


class ReportedData(Summary):
    """A result as a paper prints it. It is converted to another data type, which the answer echoes."""

    tag = "reported"
    listing = Listing("Text copied from the paper", Purpose.STATISTICS, start="paper", is_first=True)
    has_posterior = is_single_study = True
    # These apply to a batch of texts. A single text takes the test and hypotheses of its converted type.
    test_kind = ParameterTest
    hypothesis_kind = PriorHypothesis
    is_converted = True
    mistaken_fields: ClassVar = dict.fromkeys(("t", "f", "r", "df", "p"), "Write it in `text`.")
    examples: ClassVar = {
        "A result from a paper": {"data": {"type": "reported", "text": "t(38) = 2.1, p = .042", "design": "two_groups"}}
    }

    text: str = wire(Text(MAX_TEXT), "One t, z, F, r or χ², or a hazard, odds or risk ratio with its interval.")
    design: str | None = wire(
        design_choice(), "The design of a t or F test. Needed unless the text or sizes imply it.", None
    )
    n: Numbers | None = wire(Whole(1), "The total number of subjects, or the number of pairs.", None)
    n1: Numbers | None = wire(Whole(1), "The size of the first group.", None)
    n2: Numbers | None = wire(Whole(1), "The size of the second group.", None)
    check_p: bool | None = wire(Flag(), "Whether to refuse a p that does not fit the statistic. Default: true.", None)

    @classmethod
    def loaded_kind(cls, document: Mapping[str, Any]) -> type[Summary]:
        with suppress(ValidationError, UnreadableTextError):
            return kind_of(read_result(declarations(cls)["text"].field.read(document.get("text"))))
        return cls

    @cached_property
    def _outcome(self) -> Summary | list[Fault]:
        try:
            result = read_result(self.text)
        except UnreadableTextError as error:
            return [Fault(("text",), str(error), code="unreadable")]
        if faults := triggered_faults(self.result_faults(result)):
            return faults
        kind = kind_of(result)
        try:
            summary: Summary = reader(kind).read(
                {name: np.asarray(value).item() for name, value in self.restated(result).items()}
            )
        except ValidationError as error:
            return [self.placed(fault, kind) for fault in faults_in(error)]
        return triggered_faults(self.disagreements(result, summary)) or summary

    def check_text(self) -> list[Fault]:
        return self._outcome if isinstance(self._outcome, list) else []

    def completed(self) -> Any:
        return self._outcome

    def total(self, result: Result) -> Numbers | None:
        groups = None if self.n1 is None or self.n2 is None else self.n1 + self.n2
        return next((each for each in (_known(result.n), self.n, groups) if each is not None), None)

    def result_faults(self, result: Result) -> Iterator[Fault]:
        """Faults that prevent the conversion. In a batch, the result's numbers are arrays."""
        kind, n = kind_of(result), self.total(result)
        if self.n is not None:
            yield Fault(("n",), "The text has another N. Give all subjects together, in one place.", self.n != n)
        if self.n1 is not None and self.n2 is not None:
            yield Fault(("n1",), "`n1` and `n2` do not add up to N. Check the sizes.", self.n1 + self.n2 != n)
        if result.statistic in ("F", "chi_square"):
            yield Fault(("text",), "An F or χ² is never negative. Check the text.", result.value < 0)
        if result.statistic == "F":
            detail = (
                "Fractional degrees of freedom are Welch's, or were corrected for sphericity. For the second, write "
                "the uncorrected ones and turn `check_p` off. For Welch's, send the groups' means or raw data."
            )
            yield Fault(("text",), detail, (result.df % 1 != 0) | (result.df2 % 1 != 0))
        if kind in (TTestData, FTestData):
            yield from self._wording_faults(result, n)
        if result.statistic == "z":
            detail = "A z needs the number of subjects. Add `n`, or `N = …` in the text."
            yield Fault(("n",), detail, n is None and self.n1 is None, "required")
        elif kind is FTestData:
            yield from self._design_faults(result, n)
        elif kind is TTestData and result.statistic == "F" and n is not None:
            detail = (
                "N does not fit: one factor of two levels has df2 + 2 subjects if it is between them, and df2 + 1 if "
                "within. This F may be one effect of a larger design, or adjusted for covariates. Send the whole "
                "`anova_table`; or give `design` and no sizes, to weigh it as one factor with these degrees of freedom."
            )
            yield Fault(("n",), detail, (n - result.df2 != 1) & (n - result.df2 != 2) & (result.df2 % 1 == 0))
        elif kind is ChiSquareData:
            yield Fault(("text",), "A χ² needs its degrees of freedom, as in `χ²(2) = 9.4`.", np.isnan(result.df))
            yield Fault(("n",), "A χ² needs the number of observations. Add `n`, or `N = …` in the text.", n is None)
        elif kind is CorrelationData and _known(result.df) is None:
            yield Fault(("n",), "An r needs the number of pairs. Add `n`, or `N = …` in the text.", n is None)
        elif kind is CorrelationData and n is not None:
            detail = "An r has N − 2 degrees of freedom. Check both; with fewer it may be a partial correlation."
            yield Fault(("text",), detail, result.df != n - 2)

    def _wording_faults(self, result: Result, n: Numbers | None) -> Iterator[Fault]:
        """Where the design that the text names contradicts `design` or the sizes."""
        if (named := _named_design(result)) is None:
            return
        says_between = named == "two_groups"
        is_contradicted: Any = False
        if self.design is not None:
            is_contradicted = says_between != (self.design == "two_groups")
        elif self.n2 is not None:
            is_contradicted = not says_between
        elif kind_of(result) is TTestData and n is not None:
            df = result.df2 if result.statistic == "F" else result.df
            is_contradicted = np.equal(n - df, 1 if says_between else 2)
        kinds = ("the same subjects", "separate groups")
        detail = (
            f"The text speaks of {kinds[says_between]}, but `design` or the sizes make this a test of "
            f"{kinds[not says_between]}. Mend those; or, if its words are about another effect, quote only this one."
        )
        question = (
            f"The text speaks of {kinds[says_between]}, but the design or the sizes make this a test of "
            f"{kinds[not says_between]}. If its words are about another effect, quote only this one."
        )
        cures = [Cure(f"It is a test of {kinds[says_between]}", {"design": None})] if self.design else []
        yield Fault(("text",), detail, is_contradicted, "ambiguous", question, cures)

    def _design(self, result: Result) -> str | None:
        return self.design or _named_design(result)

    def _design_faults(self, result: Result, n: Numbers | None) -> Iterator[Fault]:
        design = self._design(result)
        if design == "one_sample" or (design is None and n is None):
            question = "This F could be of separate groups or of repeated measures, and the evidence differs."
            cures = choices("design", {"two_groups": "Separate groups", "paired": "Repeated measures"})
            yield ask(("design",), question, "Give `design` as `between` or `within`.", *cures)
        elif n is not None:
            detail = (
                "N does not fit: one factor has df1 + df2 + 1 subjects if it is between them, and df2 / df1 + 1 if "
                "within. Check N and `design`. For one effect of a larger design, give `design` and no N."
            )
            is_between = self._f_design(result) == "between"
            fitting = result.df + result.df2 + 1 if is_between else np.divide(result.df2, result.df) + 1
            yield Fault(("design" if self.design is None else "n",), detail, n != fitting)

    def _f_design(self, result: Result) -> str:
        if (design := self._design(result)) is None:
            return "between" if np.all(self.total(result) == result.df + result.df2 + 1) else "within"
        return "between" if design == "two_groups" else "within"

    def restated(self, result: Result) -> Json:
        """The fields of the data type that a valid result is converted to."""
        kind, n = kind_of(result), self.total(result)
        fields: Json
        if kind is TTestData:
            fields = {"t": result.value, "df": _known(result.df)}
            if result.statistic == "F":
                fields = {"t": np.sqrt(result.value), "df": result.df2, "sign_known": False}
            fields |= {"design": self._design(result), "n": n, "n1": self.n1, "n2": self.n2}
        elif kind is FTestData:
            fields = {"f": result.value, "df1": result.df, "df2": result.df2, "design": self._f_design(result)}
        elif kind is CorrelationData:
            fields = {"r": result.value, "n": result.df + 2 if n is None else n}
        elif kind is ChiSquareData:
            fields = {"chi_square": result.value, "df": result.df, "n": n}
        else:
            fields = {"ratio": result.value, "ci_lower": result.lower, "ci_upper": result.upper}
            fields |= {"ci_level": result.level, "per_unit": True if np.all(result.is_per_unit) else None}
        return {name: value for name, value in fields.items() if value is not None}

    def placed(self, fault: Fault, kind: type[Summary]) -> Fault:
        """Points a fault in the converted data at the field that the user sent."""
        field = fault.path[0]
        if field in ("design", "n1", "n2") or (field == "n" and self.n is not None):
            return fault
        detail = f"Read as `{kind.tag}`, its `{field}` is at fault. {fault.detail}"
        return fault._replace(path=("text",), detail=detail, cures=())

    def disagreements(self, result: Result, summary: Summary) -> Iterator[Fault]:
        """Faults where the text's p value contradicts the converted data."""
        if self.check_p is not False:
            df = result.df
            if isinstance(summary, TTestData):
                df = summary.statistic.sizes.df
            elif isinstance(summary, CorrelationData):
                df = summary.statistic.n - 2
            yield WRONG_P._replace(where=p_is_impossible(result, df))
