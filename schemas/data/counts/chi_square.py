from collections.abc import Mapping
from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import MAX_F, LinearSummary
from schemas.data.summary import Reading
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.record import wire


class ChiSquareData(LinearSummary):
    """A χ² statistic, where the counts behind it are not at hand."""

    tag = "chi_square"
    listing = Listing("A χ² statistic", Purpose.STATISTICS, start="paper")
    fixed_fields = ("df",)
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("table", "counts"), "With the counts, use the type `contingency` or `multinomial`."),
        **dict.fromkeys(("x2", "chi2", "chisq", "statistic"), "Give it as `chi_square`."),
    }
    examples: ClassVar = {"Chi-square": {"data": {"type": "chi_square", "chi_square": 9.4, "df": 2, "n": 180}}}

    chi_square: Numbers = wire(Number(0, MAX_F), "The χ² statistic.")
    df: Numbers = wire(Whole(1), "Its degrees of freedom.")
    n: Numbers = wire(Whole(1), "The number of observations in all.")

    @property
    def reading(self) -> Reading:
        return self.df, " df, ", self.n, " observations"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": self.n}
