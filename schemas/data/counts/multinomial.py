from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from schemas.constraints import MAX_CATEGORIES, Level, repeat_faults
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import Summary, TableUse, TextPieces
from schemas.hypotheses import CategoriesHypothesis, CategoriesTest
from schemas.wire.faults import Fault, quoted, suggestion
from schemas.wire.fields import Many, Number, Numbers, Whole, raw_scale
from schemas.wire.record import wire


class MultinomialData(Summary):
    """Counts in categories. H0 is the expected proportions, and H1 a Dirichlet prior."""

    tag = "multinomial"
    listing = Listing("Counts in categories", Purpose.COUNTS)
    table_use = TableUse("`~ x`, or `count ~ x`", ("expected", "concentration"))
    test_kind = CategoriesTest
    hypothesis_kind = CategoriesHypothesis
    type_sets_hypotheses = False
    additive_fields = ("counts",)
    fixed_fields = ("concentration",)
    examples: ClassVar = {
        "Counts in categories": {
            "data": {"type": "multinomial", "counts": [315, 101, 108, 32], "expected": [9, 3, 3, 1]}
        },
        "Ordered categories": {
            "data": {"type": "multinomial", "counts": [12, 19, 34], "labels": ["small", "medium", "large"]},
            "hypotheses": [
                {"name": "equal", "proportions": [1, 1, 1]},
                {"name": "rising", "constraints": [{"increasing": ["small", "medium", "large"]}]},
                {"name": "free"},
            ],
        },
    }

    counts: Sequence[int] = wire(Many(Whole(), 2, MAX_CATEGORIES), "The count in each category, without their total.")
    labels: Sequence[str] | None = wire(Many(Level(), 2, MAX_CATEGORIES), "The names of the categories.", None)
    expected: Sequence[float] | None = wire(
        Many(raw_scale(), 2, MAX_CATEGORIES),
        "The proportions under H0, as ratios, percentages or counts. They are taken as exact. Default: equal.",
        None,
    )
    concentration: Numbers = wire(Number(0.05, 1e9), "The shape of the Dirichlet prior on each category.", 1.0)

    def check_counts(self) -> Iterator[Fault]:
        size, total = len(self.counts), sum(self.counts)
        yield Fault(("counts",), "Every count is 0, so there are no data. Give at least one observation.", total == 0)
        for field in self.given_fields("labels", "expected"):
            yield Fault((field,), f"Give one for each of the {size:,} counts.", len(getattr(self, field)) != size)
        yield from repeat_faults("labels", self.labels or ())

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        if hypothesis.has("proportions") and hypothesis.proportions is not None:
            detail = f"Give one for each of the {len(self.counts):,} counts."
            yield Fault(("proportions",), detail, len(hypothesis.proportions) != len(self.counts))
        if not (hypothesis.has("constraints") and hypothesis.constraints):
            return
        if self.labels is None:
            yield Fault(("constraints",), "An order names categories. Add `labels` to the data.")
        elif unknown := next((name for name in hypothesis.ordered_labels if name not in self.labels), None):
            yield Fault(("constraints",), f"No label is {quoted(unknown)}. {suggestion(unknown, self.labels)}")

    @property
    def reading(self) -> TextPieces:
        return sum(self.counts), " observations in ", len(self.counts), " categories"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"counts": self.counts}

    @property
    def layout(self) -> object:
        expected = self.expected or [1.0] * len(self.counts)
        total = sum(expected)
        shares = [f"{each / total:.9g}" for each in expected]
        return self.labels, shares
