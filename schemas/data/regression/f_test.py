from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import MAX_F, LinearSummary
from schemas.data.summary import TextPieces
from schemas.wire.fields import Choice, Number, Numbers, Whole
from schemas.wire.record import wire


class FTestData(LinearSummary):
    """The F of one factor, between subjects or within them."""

    tag = "f_test"
    listing = Listing("An F statistic", Purpose.STATISTICS, start="paper")
    size_fields = ("df2",)
    design_attributes = ("design",)
    fixed_fields = ("df1",)
    mistaken_fields: ClassVar = {
        "n": "The sizes follow from `df1`, `df2` and `design`.",
        "df": "Give the effect's degrees of freedom as `df1`, and the error's as `df2`.",
        "epsilon": "Give the degrees of freedom as they were before any correction for sphericity.",
    }
    examples: ClassVar = {
        "F of repeated measures": {"data": {"type": "f_test", "f": 5.2, "df1": 2, "df2": 58, "design": "within"}}
    }

    f: Numbers = wire(Number(0, MAX_F), "The F statistic.")
    df1: Numbers = wire(Whole(1), "The effect's degrees of freedom, with no correction for sphericity.")
    df2: Numbers = wire(Whole(1), "The error's degrees of freedom, with no correction for sphericity.")
    design: str = wire(
        Choice("between", "within"), "The design: `between` subjects, or `within` for repeated measures."
    )

    @property
    def per_level(self) -> Numbers:
        """How many observations each level of the factor has."""
        return self.df2 / self.df1 + 1 if self.design == "within" else (self.df1 + self.df2 + 1) / (self.df1 + 1)

    @property
    def reading(self) -> TextPieces:
        return f"{self.design} subjects, ", self.df1, " and ", self.df2, " df"
