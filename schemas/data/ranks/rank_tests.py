"""The Mann-Whitney and Wilcoxon signed-rank tests."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from schemas.data.listing import Listing, Purpose
from schemas.data.means.moments import complete_cases, missing_codes, observations
from schemas.data.summary import ParameterSummary, TableUse, TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Echoed, Many, Numbers, Whole, raw_value
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import needs, wire

MAX_RANKED = 10_000
MAX_COUNTED = 100_000
MAX_CATEGORIES = 101
_DIGITS = 12
_LATENT_EFFECT = Parameter("latent effect size")
_ONLY_RAW = "The statistic alone does not give the likelihood. Send the raw values, or the counts of each rating."


class TieCounts(NamedTuple):
    """The count of each distinct value in each of two samples, in ascending order of value."""

    first: Numbers
    second: Numbers

    @classmethod
    def of(cls, first: Numbers, second: Numbers) -> Self:
        distinct, places = np.unique(np.concatenate([first, second]), return_inverse=True)
        return cls(*(np.bincount(each, minlength=len(distinct)) for each in np.split(places, [len(first)])))


def _values() -> Many:
    return observations(most=MAX_RANKED)


def _from_values(data: "MannWhitneyData") -> TieCounts:
    return TieCounts.of(*(complete_cases(each or (), missing=data.missing)[0] for each in (data.x, data.y)))


def _from_counts(data: "MannWhitneyData") -> TieCounts:
    counts = np.array(data.counts, dtype=np.int64)
    return TieCounts(*counts[:, counts.any(axis=0)])


def _value_faults(data: "MannWhitneyData") -> list[Fault]:
    sizes = [int(each.sum()) for each in data.statistic]
    return [
        *(
            Fault((name,), "This group has no value. Give at least one.", not size)
            for name, size in zip("xy", sizes, strict=True)
        ),
        Fault(
            ("x",),
            f"A rank test takes {MAX_RANKED:,} values at most. For ratings, give `counts`.",
            sum(sizes) > MAX_RANKED,
            "too_large",
        ),
    ]


def _count_faults(data: "MannWhitneyData") -> list[Fault]:
    first, second = data.counts or ((), ())
    if len(first) != len(second):
        return [Fault(("counts",), "Give both rows the same categories, from the lowest up, with 0 for an empty one.")]
    total = sum(first) + sum(second)
    return [
        Fault(("counts",), "Each group needs at least one observation.", not (any(first) and any(second))),
        Fault(("counts",), f"The counts may total {MAX_COUNTED:,} at most.", total > MAX_COUNTED, "too_large"),
    ]


class MannWhitneyData(ParameterSummary, InputForms[TieCounts]):
    """The ranks of two independent groups. The effect is positive where the first group tends to be higher."""

    tag = "mann_whitney"
    listing = Listing("Mann-Whitney test of two groups' ranks", Purpose.MEANS)
    table_use = TableUse("`y ~ group`", ("groups",))
    parameter: ClassVar = _LATENT_EFFECT
    forms = (
        Form("raw", "Raw data", ("x", "y"), ("missing", "dropped"), _from_values, _value_faults),
        Form("counts", "Counts of ordered categories", ("counts",), (), _from_counts, _count_faults),
    )
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("u", "U", "w", "W", "z"), _ONLY_RAW),
        **dict.fromkeys(("paired", "design"), "This test is for independent groups. For pairs, use `signed_rank`."),
        "mu": "Subtract the shift from `x` first.",
    }
    examples: ClassVar = {
        "Mann–Whitney": {
            "data": {"type": "mann_whitney", "x": [12, 31, 18, 44, 27, 95, 23], "y": [9, 14, 11, 25, 8, 16]}
        },
        "Ratings": {"data": {"type": "mann_whitney", "counts": [[2, 4, 7, 9, 6], [5, 8, 8, 4, 2]]}},
    }

    x: Sequence[float | None] | None = wire(_values(), "The first group's values. A null is left out.", None)
    y: Sequence[float | None] | None = wire(_values(), "The second group's values. A null is left out.", None)
    counts: Sequence[Sequence[int]] | None = wire(
        Many(Many(Whole(), 2, MAX_CATEGORIES), 2, 2),
        "One row for each of the two groups, with its count in each category from the lowest to the highest.",
        None,
    )
    missing: Sequence[float] | None = missing_codes()
    dropped: int | None = wire(Echoed(), "In an answer, how many values were left out as missing.", None)

    def completed(self) -> Self:
        if self.x is None:
            return self
        kept = int(np.sum(self.statistic))
        return self.replace(dropped=len(self.x) + len(self.y or ()) - kept, statistic=self.statistic)

    @property
    def reading(self) -> TextPieces:
        first, second = self.statistic
        return "two_groups, ", first.sum(), " and ", second.sum(), ", with ", len(first), " distinct values"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n1": int(self.statistic.first.sum()), "n2": int(self.statistic.second.sum())}


class SignedRankData(ParameterSummary):
    """One sample or pairs. Only the signs of the differences and the ranks of their absolute values are used."""

    tag = "signed_rank"
    listing = Listing("Wilcoxon signed-rank test", Purpose.MEANS, start="observations")
    table_use = TableUse(
        "`y ~ 1` for one sample, and `y ~ time | id` or `Pair(after, before) ~ 1` for pairs", ("groups", "mu")
    )
    parameter: ClassVar = _LATENT_EFFECT
    fixed_fields = ("mu",)
    mistaken_fields: ClassVar = {
        **dict.fromkeys(("v", "V", "w", "W", "z"), _ONLY_RAW),
        **dict.fromkeys(("paired", "design"), "`x` and `y` are always pairs here. For groups, use `mann_whitney`."),
    }
    examples: ClassVar = {
        "Signed ranks": {
            "data": {"type": "signed_rank", "x": [7, 9, 6, 8, 10, 7, 12, 8], "y": [5, 6, 6, 9, 6, 4, 7, 7]}
        }
    }

    x: Sequence[float | None] = wire(_values(), "The values, or the first of each pair. A null drops its pair.")
    y: Sequence[float | None] | None = wire(_values(), "The second value of each pair, which is subtracted.", None)
    mu: float = wire(raw_value(), "The null value, which is subtracted from each value or difference.", 0.0)
    missing: Sequence[float] | None = missing_codes()
    dropped: int | None = wire(Echoed(), "In an answer, how many values or pairs were left out as missing.", None)

    @cached_property
    def differences(self) -> list[float]:
        """Computed in decimal, so that 100000.3 − 100000.1 ties with 0.2, and 0.3 − 0.1 − 0.2 is 0."""
        columns = complete_cases(self.x, *([] if self.y is None else [self.y]), missing=self.missing)
        found = []
        for first, *others in zip(*columns, [self.mu] * len(columns[0]), strict=True):
            exact = Decimal(repr(first)) - sum(Decimal(repr(each)) for each in others)
            is_rounding = abs(exact) < 4 * np.spacing(max(abs(first), *map(abs, others)))
            found.append(0.0 if is_rounding else float(f"{exact:.{_DIGITS - 1}e}"))
        return found

    @cached_property
    def statistic(self) -> TieCounts:
        """The counts of each absolute value among the positive and among the negative differences."""
        return TieCounts.of(*([side * each for each in self.differences if side * each > 0] for side in (1, -1)))

    @needs("x", "y", "mu", "missing")
    def check_pairs(self) -> Iterator[Fault]:
        if self.y is not None and len(self.y) != len(self.x):
            detail = (
                "Pairs need as many values in `y` as in `x`, with a missing value (null) for a gap. "
                "For groups, use `mann_whitney`."
            )
            yield Fault(("y",), detail)
        elif not self.differences:
            yield Fault(("x",), "Give at least one value, or one pair, that is not missing.")

    def completed(self) -> Self:
        return self.replace(dropped=len(self.x) - len(self.differences), differences=self.differences)

    @property
    def reading(self) -> TextPieces:
        design, noun = ("one_sample", "values") if self.y is None else ("paired", "pairs")
        above, below = (each.sum() for each in self.statistic)
        null = f" {noun}, against {self.mu:g}: " if self.mu or self.y is None else f" {noun}: "
        zeros = self.differences.count(0)
        return f"{design}, ", len(self.differences), null, above, " above, ", below, " below and ", zeros, " equal"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": len(self.differences)}

    @property
    def layout(self) -> object:
        return self.y is None
