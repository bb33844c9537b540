"""A batch of correlations: one table, and a row for each pair of its columns."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from schemas.analyses.batch import CONFIRMED, RowResult
from schemas.analyses.endpoints import CHART_FORMATS, CHART_WIDTH
from schemas.analyses.many_outcomes import by_faults
from schemas.analyses.request import Request
from schemas.data.columns import BATCH_TYPES
from schemas.data.summary import Summary
from schemas.data.table import MAX_TABLE_COLUMNS, RawTable, missing_values
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Many, Number, OrNull, Text, Whole, label
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

COEFFICIENTS = {"correlation": "r", "kendall": "tau"}
"""The types that make a matrix, with the name of each one's coefficient."""
NO_CHART = Fault(("format",), "Among batches, only a correlation matrix has a chart. Ask for the rows instead.")


def asks_for_matrix(options: dict[str, Any]) -> bool:
    """`options` have not been validated."""
    return "formula" not in options and "outcomes" in options and options.get("type") in tuple(COEFFICIENTS)


class MatrixOptions(Request):
    """A correlation to weigh for each pair of columns and each group of rows."""

    type: str = wire(Choice(*COEFFICIENTS), "The coefficient: Pearson's r, or Kendall's τ.")
    outcomes: Sequence[str] = wire(
        Many(label(), 1, MAX_TABLE_COLUMNS), "The columns to pair: names, or patterns such as `*`."
    )
    by: Sequence[str] = wire(Many(label(), 0, 8), "Columns that split the rows into groups, each weighed alone.", ())
    missing: Sequence[str] | None = missing_values()

    def subject_so_far(self) -> Summary | None:
        return BATCH_TYPES[self.type].blank() if self.has("type") else None

    @needs("by")
    def check_by(self) -> Iterator[Fault]:
        return by_faults(self.by, PairResult)

    @needs("compare")
    def check_one_comparison(self) -> Iterator[Fault]:
        yield Fault(("compare",), "A batch makes one comparison for each row: give one.", len(self.compare or ()) > 1)


class MatrixRequest(MatrixOptions):
    """Observations, and a correlation to weigh for each pair of columns."""

    examples: ClassVar = {
        "A correlation matrix": {
            "type": "correlation",
            "outcomes": ["*"],
            "rows": {
                "sleep": [7.1, 6.2, 8.0, 5.4, 6.9, 7.6],
                "recall": [14, 11, 17, 10, 12, 18],
                "errors": [3, 6, 2, 5, None, 4],
            },
        }
    }

    rows: Any = wire(RawTable(), "The observations, as a list of rows or as columns by name.")


class ChartQuery(Record):
    """The query parameters that ask for a batch's chart."""

    format: str | None = wire(Choice(*CHART_FORMATS), "For a correlation matrix: its chart, in place of rows.", None)
    width: int = wire(Whole(160, 1200), "The width of the chart's panels, in pixels.", CHART_WIDTH)


class PairResult(RowResult):
    """The correlation of two columns. The row also has its level of each `by` column."""

    x: str = wire(Text(), "The first column.")
    y: str = wire(Text(), "The second column.")
    n: int = wire(Whole(), "The number of rows that have both values.")
    r: float | None = wire(OrNull(Number(-1, 1)), "Pearson's r, for the type `correlation`.", None)
    tau: float | None = wire(OrNull(Number(-1, 1)), "Kendall's τ-b, for the type `kendall`.", None)


class MatrixAnswer(Record):
    """A row for each pair of columns and each `by` group, in that order."""

    rows: Sequence[PairResult] = wire(Many(Nested(PairResult)), "The rows.")
    failed: int = wire(Whole(), "The number of rows with a `problem`.")
    confirmed: Sequence[str] | None = wire(Many(Text()), CONFIRMED, None)
