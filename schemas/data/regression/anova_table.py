import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import ClassVar, NamedTuple

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import MAX_CELLS, MAX_F, MAX_TOTAL, FactorialSummary, term_key
from schemas.data.summary import TextPieces
from schemas.hypotheses import RepeatedMeasuresTest
from schemas.wire.faults import Fault, quoted, suggestion
from schemas.wire.fields import Flag, Many, Named, Number, Whole, label
from schemas.wire.loading import Nested
from schemas.wire.record import Record, wire

_UNEQUAL_MIXED = (
    "Do not use `anova`, which takes each value for a separate subject. Send the raw data as a `linear_model`, "
    "with the subject as a random term, as in `y ~ group * time + (1 | id)`."
)


class Factor(Record):
    """A factor of a balanced design."""

    name: str = wire(label(), "The name of the factor.")
    levels: int = wire(Whole(2, MAX_CELLS), "The number of levels of the factor.")
    within: bool = wire(Flag(), "Whether each subject is measured at every level.", False)


class VarianceSource(NamedTuple):
    """One source of variation: a line of an ANOVA table."""

    df: int
    squares: float


class AnovaTableData(FactorialSummary):
    """The sums of squares of a balanced between, within or mixed design, with one value for a subject in each cell."""

    tag = "anova_table"
    listing = Listing("Repeated-measures ANOVA from sums of squares", Purpose.MEANS)
    size_fields = ("subjects",)
    test_kind = RepeatedMeasuresTest
    examples: ClassVar = {
        "Repeated-measures ANOVA": {
            "data": {
                "type": "anova_table",
                "subjects": 24,
                "factors": [{"name": "group", "levels": 2}, {"name": "time", "levels": 3, "within": True}],
                "sums_of_squares": {"group": 14.2, "time": 21.6, "group:time": 3.1, "subject": 118.4, "residual": 61.9},
            }
        }
    }

    subjects: int = wire(Whole(1), "The total number of subjects.")
    factors: Sequence[Factor] = wire(Many(Nested(Factor), 1, 4), "The factors of the design.")
    sums_of_squares: Mapping[str, float] = wire(
        Named(Number(0, 1e210), most=64),
        "The sum of squares of each term (`a`, `a:b`) and each error stratum (`subject`, and `subject:a` for each set"
        " of within factors). The highest stratum may be called `residual`.",
    )

    @property
    def factor_names(self) -> Sequence[str]:
        return [factor.name for factor in self.factors]

    def cells_of(self, positions: Sequence[int]) -> int:
        return math.prod(self.factors[position].levels for position in positions)

    def within(self, positions: Sequence[int]) -> tuple[int, ...]:
        return tuple(position for position in positions if self.factors[position].within)

    @property
    def _all_within(self) -> tuple[int, ...]:
        return self.within(range(len(self.factors)))

    @property
    def observations(self) -> int:
        return self.subjects * self.cells_of(self._all_within)

    @property
    def _groups(self) -> int:
        return math.prod(factor.levels for factor in self.factors if not factor.within)

    @cached_property
    def strata(self) -> Mapping[tuple[int, ...], str]:
        """The name of each error stratum, keyed by the indices of its within factors. The residual comes last."""
        within, names = self._all_within, self.factor_names
        subsets = (each for size in range(len(within) + 1) for each in combinations(within, size))
        return {subset: ":".join(["subject", *(names[position] for position in subset)]) for subset in subsets}

    @cached_property
    def _lines(self) -> Mapping[str, str | None]:
        """Maps each key of `sums_of_squares` to its term or stratum, or to None if the design has no such line."""
        known = {term_key(name): name for name in (*self.terms, *self.strata.values())}
        known["residual",] = self.strata[self._all_within]
        return {key: known.get(term_key(key)) for key in self.sums_of_squares}

    @cached_property
    def sources(self) -> Mapping[str, VarianceSource]:
        """Every term and every stratum, by name."""
        squares = {line: self.sums_of_squares[key] for key, line in self._lines.items()}
        lines = [(name, positions, 1) for name, positions in self.factors_of_terms.items()]
        lines += [(name, positions, self.subjects - self._groups) for positions, name in self.strata.items()]
        return {
            name: VarianceSource(copies * math.prod(self.factors[each].levels - 1 for each in positions), squares[name])
            for name, positions, copies in lines
        }

    @property
    def reading(self) -> TextPieces:
        roles = (f"{factor.name} {'within' if factor.within else 'between'}" for factor in self.factors)
        return f"{', '.join(roles)}, ", self.subjects, " subjects in all"

    def check_table(self) -> Iterator[Fault]:
        faults = list(self.factor_name_faults([("factors", index, "name") for index in range(len(self.factors))]))
        if not self._all_within and {"subject", "residual"} <= self.sums_of_squares.keys():
            detail = "Two error lines mean repeated measures. Set `within` for each factor that varies within subjects."
            faults.append(Fault(("factors",), detail))
        faults = faults or [*self._size_faults(), *self._line_faults()]
        yield from faults or self._residual_faults()

    def _size_faults(self) -> Iterator[Fault]:
        groups = self._groups
        if self.cells_of(range(len(self.factors))) > MAX_CELLS:
            yield Fault(("factors",), f"The design may have at most {MAX_CELLS:,} cells. Give fewer levels.")
        elif self.subjects % groups:
            cure = _UNEQUAL_MIXED if self._all_within else "For unequal groups, use `anova` with cells."
            yield Fault(("subjects",), f"All the subjects together do not divide among {groups} equal groups. {cure}")
        elif self.subjects == groups:
            yield Fault(
                ("subjects",), f"There are no residual degrees of freedom. Give at least {2 * groups} subjects."
            )
        elif self.observations > MAX_TOTAL:
            yield Fault(("subjects",), "This makes more than 1e9 observations, the limit.")

    def _line_faults(self) -> Iterator[Fault]:
        wanted, seen = [*self.terms, *self.strata.values()], set()
        for key, line in self._lines.items():
            if line is None:
                yield Fault(("sums_of_squares", key), f"This design has no {quoted(key)}. {suggestion(key, wanted)}")
            elif line in seen:
                yield Fault(("sums_of_squares", key), f"The sum of squares of {quoted(line)} is given twice. Drop one.")
            seen.add(line)
        for line in wanted:
            if line not in seen:
                alias = ", or `residual`," if line == wanted[-1] else ""
                yield Fault(
                    ("sums_of_squares", line), f"The sum of squares of {quoted(line)}{alias} is missing: add it."
                )

    def _residual_faults(self) -> Iterator[Fault]:
        *others, residual = (source.squares / source.df for source in self.sources.values())
        if residual < 0.999e-200:
            yield Fault(("sums_of_squares",), "The residual is zero. Its mean square must be 1e-200 or more.")
        elif max(others) / residual > MAX_F * (1 + 1e-12):
            yield Fault(("sums_of_squares",), "A mean square is more than 1e12 times the residual's, the limit on F.")
