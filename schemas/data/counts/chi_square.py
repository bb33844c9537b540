from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import MAX_F, LinearSummary
from schemas.data.summary import TextPieces
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.record import wire


class ChiSquareData(LinearSummary):
    """A χ² statistic, for when the counts behind it are not available."""

    tag = "chi_square"
    listing = Listing("A χ² statistic", Purpose.STATISTICS, start="paper")
    size_fields = ("n",)
    fixed_fields = ("df",)
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("table", "counts"), "With the counts, use the type `contingency` or `multinomial`."),
        **dict.fromkeys(("x2", "chi2", "chisq", "statistic"), "Give it as `chi_square`."),
    }
    examples: ClassVar = {"Chi-square": {"data": {"type": "chi_square", "chi_square": 9.4, "df": 2, "n": 180}}}

    chi_square: Numbers = wire(Number(0, MAX_F), "The χ² statistic.")
    df: Numbers = wire(Whole(1), "The degrees of freedom of the χ² statistic.")
    n: Numbers = wire(Whole(1), "The total number of observations.")

    @property
    def reading(self) -> TextPieces:
        return self.df, " df, ", self.n, " observations"
