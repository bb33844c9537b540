"""A batch of tests from one table: a type that takes a formula, for many outcomes or groups of rows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from schemas.analyses.batch import CONFIRMED, RowResult
from schemas.analyses.many_outcomes import by_faults
from schemas.analyses.request import Request
from schemas.data.reducible import TABLE_FORMS, ReducibleTable
from schemas.data.summary import Summary
from schemas.data.table import MAX_FORMULA, MAX_TABLE_COLUMNS, RawTable
from schemas.wire.codec import dump_json, parse_json
from schemas.wire.faults import Fault, Path
from schemas.wire.fields import Choice, Many, Number, OrNull, Text, Whole, is_echo, label
from schemas.wire.loading import Nested, load
from schemas.wire.record import Record, declarations, needs, wire

_TABLE_OPTIONS = {
    name: each
    for form in reversed([*TABLE_FORMS.values()])
    for name, each in declarations(form).items()
    if name not in ("formula", "table", "level_order", "covariates") and not is_echo(each.field)
}
if TYPE_CHECKING:

    class TableSettings(Record): ...

else:
    _fields = {name: wire(each.field, each.description, None) for name, each in _TABLE_OPTIONS.items()}
    _about = {"__doc__": "The options of every type's table.", "__annotations__": dict.fromkeys(_fields, Any)}
    TableSettings = type("TableSettings", (Record,), _about | _fields)


class ManyTestsOptions(TableSettings, Request):
    """A test to weigh for each outcome and each group of rows."""

    type: str = wire(Choice(*TABLE_FORMS), "The test.")
    formula: str = wire(Text(MAX_FORMULA), "The columns to use. With `outcomes`, the outcome is left out of it.")
    outcomes: Sequence[str] = wire(
        Many(label(), 0, MAX_TABLE_COLUMNS), "The outcomes' columns: names, or patterns such as `gene*`.", ()
    )
    by: Sequence[str] = wire(Many(label(), 0, 8), "Columns that split the rows into groups, each weighed alone.", ())

    def table_form(self) -> ReducibleTable:
        """The data of a single request. Raises if an option is not one of this type's."""
        stated = self.replace(rows=None).to_json()
        options = {name: stated[name] for name in self.given_fields("formula", *_TABLE_OPTIONS)}
        return load(TABLE_FORMS[self.type], parse_json(dump_json(options))).replace(table=vars(self).get("rows"))

    def about(self, data: Summary) -> Self:
        """The same question as a single request for one row's data."""
        return self.unchecked(vars(self) | {"data": data})

    def subject_so_far(self) -> Summary | None:
        data: Summary | None = vars(self).get("data")
        return data

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        return [(("data",), self.subject)]

    @needs("compare")
    def check_one_comparison(self) -> Iterator[Fault]:
        yield Fault(("compare",), "A batch makes one comparison for each row: give one.", len(self.compare or ()) > 1)

    @needs("wide", "outcomes")
    def check_one_stack(self) -> Iterator[Fault]:
        detail = "`wide` makes one outcome. Name it in the formula, and drop `outcomes`."
        yield Fault(("outcomes",), detail, bool(self.given_fields("wide") and self.outcomes))

    @needs("by")
    def check_by(self) -> Iterator[Fault]:
        return by_faults(self.by, OutcomeResult)


class ManyTestsRequest(ManyTestsOptions):
    """Observations, and a test to weigh for each outcome and each group of rows."""

    examples: ClassVar = {
        "A t test of each gene": {
            "type": "t_test",
            "formula": "~ group",
            "outcomes": ["gene*"],
            "rows": {
                "group": ["case", "case", "case", "control", "control", "control"],
                "gene1": [2.1, 2.9, 2.4, 0.7, 1.2, 0.4],
                "gene2": [0.3, -0.4, 0.8, 0.1, 0.6, -0.2],
            },
        }
    }

    rows: Any = wire(RawTable(), "The observations, as a list of rows or as columns by name.")


class OutcomeResult(RowResult):
    """One outcome's test. The row also has its level of each `by` column."""

    outcome: str = wire(Text(), "The outcome's column, or the formula's first.")
    mean1: float | None = wire(OrNull(Number()), "In a t test, the first group's mean, or the mean difference.", None)
    sd1: float | None = wire(OrNull(Number()), "Its standard deviation.", None)
    mean2: float | None = wire(OrNull(Number()), "In a t test of two groups, the second group's mean.", None)
    sd2: float | None = wire(OrNull(Number()), "Its standard deviation.", None)
    r: float | None = wire(OrNull(Number(-1, 1)), "Pearson's r, for the type `correlation`.", None)
    tau: float | None = wire(OrNull(Number(-1, 1)), "Kendall's τ-b, for the type `kendall`.", None)


class ManyTestsAnswer(Record):
    """A row for each outcome and `by` group, in that order."""

    rows: Sequence[OutcomeResult] = wire(Many(Nested(OutcomeResult)), "The rows.")
    failed: int = wire(Whole(), "The number of rows with a `problem`.")
    confirmed: Sequence[str] | None = wire(Many(Text()), CONFIRMED, None)
