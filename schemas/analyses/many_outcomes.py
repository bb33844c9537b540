"""A batch of linear models: one table, one formula, and many outcomes or groups of rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from schemas.analyses.batch import CONFIRMED, RowResult
from schemas.analyses.request import Request
from schemas.data.regression.linear import variances_field
from schemas.data.regression.linear_model import LinearModelData, family_field, success_field
from schemas.data.table import (
    MAX_FORMULA,
    MAX_TABLE_COLUMNS,
    MAX_VARIABLES,
    STATES_LEVELS,
    LevelList,
    RawTable,
    Wide,
    missing_values,
)
from schemas.wire.faults import Fault, quoted
from schemas.wire.fields import Choice, Many, Named, Number, Text, Whole, label
from schemas.wire.loading import Nested
from schemas.wire.record import Record, declarations, needs, wire


class ManyOutcomesOptions(Request):
    """A linear model to weigh for each outcome and each group of rows."""

    type: str = wire(Choice("linear_model"), "Selects this kind of batch.")
    formula: str = wire(Text(MAX_FORMULA), "The model. With `outcomes`, nothing stands before its `~`.")
    outcomes: Sequence[str] = wire(
        Many(label(), 0, MAX_TABLE_COLUMNS), "The outcomes' columns: names, or patterns such as `gene*`.", ()
    )
    by: Sequence[str] = wire(Many(label(), 0, 8), "Columns that split the rows into groups, each weighed alone.", ())
    factors: Sequence[str] = wire(Many(label(), 0, MAX_VARIABLES), "Columns whose values are levels.", ())
    covariates: Sequence[str] = wire(Many(label(), 0, MAX_VARIABLES), "Columns whose values are amounts.", ())
    wide: Wide | None = wire(Nested(Wide), "The columns to stack, where the formula names the outcome.", None)
    missing: Sequence[str] | None = missing_values()
    levels: Mapping[str, Sequence[str]] | None = wire(Named(LevelList(), MAX_VARIABLES), STATES_LEVELS, None)
    family: str | None = family_field()
    success: str | None = success_field()
    variances: str | None = variances_field()

    def subject_so_far(self) -> LinearModelData | None:
        shared = ("formula", "factors", "covariates", "wide", "missing", "levels", "family", "success", "variances")
        if not all(map(self.has, shared)):
            return None
        return LinearModelData.blank(table=vars(self).get("rows"), **{name: getattr(self, name) for name in shared})

    @needs()
    def check_data(self) -> Iterator[Fault]:
        if (data := self.subject_so_far()) is not None:
            yield from data.check_roles()
            yield from data.check_levels()

    @needs("compare")
    def check_no_comparison(self) -> Iterator[Fault]:
        yield Fault(("compare",), "Each row is for a term's inclusion. Drop `compare`.", self.compare is not None)

    @needs("wide", "outcomes")
    def check_one_stack(self) -> Iterator[Fault]:
        detail = "`wide` makes one outcome. Name it in the formula, and drop `outcomes`."
        yield Fault(("outcomes",), detail, bool(self.wide and self.outcomes))

    @needs("by")
    def check_by(self) -> Iterator[Fault]:
        return by_faults(self.by, TermResult)


def by_faults(by: Sequence[str], row: type[RowResult]) -> Iterator[Fault]:
    for index, name in enumerate(by):
        if name in declarations(row):
            yield Fault(("by", index), f"The answer adds a column {quoted(name)}. Rename the table's.")
        elif name in by[:index]:
            yield Fault(("by", index), f"{quoted(name)} is listed twice. List it once.")


class ManyOutcomesRequest(ManyOutcomesOptions):
    """Observations, and a linear model to weigh for each outcome and each group of rows."""

    examples: ClassVar = {
        "Two genes": {
            "type": "linear_model",
            "formula": "~ group",
            "outcomes": ["gene*"],
            "rows": [
                {"group": group, "gene1": first, "gene2": second}
                for group, first, second in (
                    ("case", 2.1, 0.3),
                    ("case", 2.9, -0.4),
                    ("case", 2.4, 0.8),
                    ("control", 0.7, 0.1),
                    ("control", 1.2, 0.6),
                    ("control", 0.4, -0.2),
                )
            ],
        }
    }

    rows: Any = wire(RawTable(), "The observations, as a list of rows or as columns by name.")


class TermResult(RowResult):
    """One term's matched Bayes factor, for one outcome. The row also has its level of each `by` column."""

    outcome: str = wire(Text(), "The outcome's column.")
    term: str = wire(Text(), "The term. Models with it are compared with the same models without it.")
    n: int = wire(Whole(), "The number of complete rows.")
    inclusion_log_bayes_factor: float | None = wire(
        Number(), "The log of the inclusion Bayes factor over all models.", None
    )


class ManyOutcomesAnswer(Record):
    """A row for each outcome, `by` group and term, in that order."""

    rows: Sequence[TermResult] = wire(Many(Nested(TermResult)), "The rows.")
    failed: int = wire(Whole(), "The number of rows with a `problem`.")
    confirmed: Sequence[str] | None = wire(Many(Text()), CONFIRMED, None)
