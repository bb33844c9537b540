from collections.abc import Iterator, Mapping
from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import MAX_F, LinearSummary
from schemas.data.summary import TextPieces
from schemas.wire.faults import Fault
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import wire


def _from_sizes(data: "OneWayAnovaData") -> tuple[Numbers, Numbers]:
    assert data.groups is not None and data.n_per_group is not None
    return data.groups - 1, data.groups * (data.n_per_group - 1)


def _size_faults(data: "OneWayAnovaData") -> Iterator[Fault]:
    df2 = data.degrees_of_freedom[1]
    yield Fault(
        ("n_per_group",), "Groups of one leave no residual degrees of freedom. Give at least 2 in each.", df2 == 0
    )
    yield Fault(("n_per_group",), "This makes more than 1e9 residual degrees of freedom, the limit.", df2 > 1e9)


class OneWayAnovaData(LinearSummary, InputForms[tuple[Numbers, Numbers]]):
    """The F of a one-way ANOVA with equal groups of separate subjects."""

    tag = "one_way_anova"
    listing = Listing("One-way ANOVA from its F", Purpose.MEANS)
    forms = (
        Form("sizes", "An F with group sizes", ("groups", "n_per_group"), (), _from_sizes, _size_faults),
        Form("df", "An F with degrees of freedom", ("df1", "df2"), (), lambda data: (data.df1, data.df2)),
    )
    mistaken_fields: ClassVar = {
        "n": "Give the size of each group as `n_per_group`. For unequal groups, use `anova`.",
        **dict.fromkeys(("design", "within"), "This type is for separate groups. For repeated measures, use `f_test`."),
    }
    examples: ClassVar = {
        "One-way ANOVA": {"data": {"type": "one_way_anova", "f": 4.85, "groups": 3, "n_per_group": 10}}
    }

    f: Numbers = wire(Number(0, MAX_F), "The F statistic.")
    groups: Numbers | None = wire(Whole(2), "The number of groups.", None)
    n_per_group: Numbers | None = wire(Whole(1), "The size of each group.", None)
    df1: Numbers | None = wire(Whole(1), "The degrees of freedom between groups.", None)
    df2: Numbers | None = wire(Whole(1), "The residual degrees of freedom.", None)

    @property
    def degrees_of_freedom(self) -> tuple[Numbers, Numbers]:
        return self.statistic

    @property
    def reading(self) -> TextPieces:
        df1, df2 = self.degrees_of_freedom
        return "between subjects, ", df1 + df2 + 1, " in ", df1 + 1, " groups, taken as equal"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return dict(zip(("df1", "df2"), self.degrees_of_freedom, strict=True))
