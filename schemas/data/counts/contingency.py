from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from schemas.data.listing import Listing, Purpose
from schemas.data.summary import Summary, TableUse, TextPieces
from schemas.hypotheses import TableTest
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Many, Number, Numbers, Whole
from schemas.wire.record import wire

MAX_CELLS = 10_000
_MAX_SUMMED_TOTAL = 10**6


class ContingencyData(Summary):
    """A two-way table of counts. H0 is independence, and H1 is association (Gunel and Dickey, 1974)."""

    tag = "contingency"
    listing = Listing("Contingency table", Purpose.COUNTS)
    table_use = TableUse("`~ a + b`, or `count ~ a + b`, where `a` gives the rows", ("sampling", "concentration"))
    test_kind = TableTest
    additive_fields = ("table",)
    fixed_fields = ("concentration",)
    examples: ClassVar = {
        "Contingency table": {"data": {"type": "contingency", "table": [[162, 196], [110, 247]], "sampling": "rows"}}
    }

    table: Sequence[Sequence[int]] = wire(
        Many(Many(Whole(), 2, MAX_CELLS // 2), 2, MAX_CELLS // 2),
        "The counts, row by row and without totals. A table may have up to 10,000 cells.",
    )
    sampling: str = wire(
        Choice("joint", "rows", "columns", "poisson", "hypergeometric"),
        "What the design fixed: the total (`joint`), the totals of the `rows` or the `columns`, "
        "nothing (`poisson`), or both margins of a 2×2 table (`hypergeometric`).",
    )
    concentration: Numbers = wire(Number(1, 1e9), "The shape of the Dirichlet prior on each cell.", 1.0)

    def check_table(self) -> Iterator[Fault]:
        width = len(self.table[0])
        for index, row in enumerate(self.table):
            yield Fault(("table", index), f"Give each row as many counts as the first: {width}.", len(row) != width)
        cells, total = sum(map(len, self.table)), sum(map(sum, self.table))
        yield Fault(("table",), f"Give at most {MAX_CELLS:,} cells, not {cells:,}.", cells > MAX_CELLS, "too_large")
        yield Fault(("table",), "Every count is 0, so there are no data. Give at least one observation.", total == 0)
        if self.sampling == "hypergeometric":
            yield Fault(("sampling",), "`hypergeometric` is for a 2×2 table. Use `rows` or `columns`.", cells != 4)
            detail = "With a `hypergeometric` total above 1e6, `concentration` must be 1."
            yield Fault(("concentration",), detail, total > _MAX_SUMMED_TOTAL and self.concentration != 1)

    @property
    def reading(self) -> TextPieces:
        shape = len(self.table), " rows by ", len(self.table[0]), " columns, "
        return *shape, sum(map(sum, self.table)), f" observations, {self.sampling} sampling"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"counts": self.table}

    @property
    def layout(self) -> object:
        return len(self.table), len(self.table[0]), self.sampling
