"""The base classes of all data types."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from schemas.data.listing import Listing
from schemas.hypotheses import Hypothesis, ParameterTest, PriorHypothesis, Test
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Json, Numbers, Refer, standard_scale
from schemas.wire.forms import Form
from schemas.wire.record import Record

MAX_OBSERVATIONS = 1_000_000
_STANDARD_SCALE = standard_scale()

TextPieces: TypeAlias = tuple[str | Numbers, ...]
"""The pieces of `read_as`: strings, and integers or (in a batch) arrays of integers."""


class TableUse(NamedTuple):
    """How a type takes a table and a formula in place of its usual fields."""

    formulas: str
    """In words, for the spec and for error messages."""
    options: tuple[str, ...] = ()
    """What may go beside the formula: `groups`, `success`, and any of the type's own fields."""


class Names(NamedTuple):
    """What sentences call the parts of data that came from a table."""

    outcome: str | None = None
    """What was measured, or the value that was counted, as in "cured = yes"."""
    groups: tuple[str, ...] = ()
    """The groups, conditions or paired columns that are compared. An effect is the first less the second."""
    variables: tuple[str, ...] = ()
    """The columns that are related or tallied."""
    controls: tuple[str, ...] = ()
    levels: tuple[Sequence[str], ...] = ()
    """Those of a contingency table's rows, and of its columns."""


def group_names(column: str, levels: Sequence[str]) -> tuple[str, ...]:
    """Levels such as 1, B or yes say nothing in a sentence without their column."""
    is_bare = any(
        len(each) < 2 or not any(map(str.isalpha, each)) or each.lower() in ("yes", "no", "true", "false")
        for each in levels
    )
    return tuple(f"{column} = {each}" if is_bare else each for each in levels)


class Origin(NamedTuple):
    """The table that some data were reduced from."""

    words: str
    """The columns, the groups and the direction."""
    echo: Json
    """The data as an answer shows them."""
    observations: Any
    """The `Observations` of the rows that were used, for the doubts."""
    linear_formula: str | None
    """The linear model that asks the same, if there is one."""
    is_ordered: bool
    """False where the request leaves open the order of the levels, and so the sign of an effect."""
    is_of_counts: bool
    """Whether a row holds counts, and not one observation."""
    names: Names


class Summary(Record):
    """The data of a request. Checks use operators that also work on arrays, so that batches share them."""

    listing: ClassVar[Listing]
    has_posterior: ClassVar[bool] = False
    is_single_study: ClassVar[bool] = False
    """Whether it is one study of one parameter, and so can be pooled or `given` as earlier data."""
    test_kind: ClassVar[type[Test]]
    hypothesis_kind: ClassVar[type[Hypothesis] | None] = None
    """None where the models are fixed."""
    forms: ClassVar[tuple[Form, ...]] = ()
    """The alternative sets of input fields. A type that has some also inherits from `InputForms`."""
    type_sets_hypotheses: ClassVar[bool] = True
    """Whether the hypotheses can be validated from the type alone, when the data are invalid."""
    additive_fields: ClassVar[tuple[str, ...]] = ()
    """The counts that can be summed over the looks of a sequential analysis."""
    size_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that cannot decrease from one look to the next."""
    fixed_fields: ClassVar[tuple[str, ...]] = ()
    """The numeric fields that must be the same at every look."""
    design_attributes: ClassVar[tuple[str, ...]] = ()
    """The attributes that describe the study's design, which must also be the same at every look."""
    table_field: ClassVar[str | None] = None
    """The field that can be supplied as a table file."""
    table_use: ClassVar[TableUse | None] = None
    """Set by a type that a table and a formula can be reduced to."""
    is_converted: ClassVar[bool] = False
    """Whether it is converted to another type, which may differ from row to row of a batch."""
    unsafe_defaults: ClassVar[Mapping[tuple[str, ...], str]] = {}
    """Sets of fields of which a batch must give at least one, since the default is unsafe, with the error message."""

    @classmethod
    def spec_extensions(cls, refer: Refer) -> Json:
        title, purpose, start, _ = cls.listing
        found: Json = {"title": title, "x-purpose": purpose.value, "x-start": start}
        found["x-test"] = refer(cls.test_kind)["$ref"]
        found["x-test-fields-beside-hypotheses"] = cls.test_kind.beside_hypotheses
        if cls.additive_fields:
            found["x-additive"] = cls.additive_fields
        if cls.hypothesis_kind:
            found["x-hypothesis"] = refer(cls.hypothesis_kind)["$ref"]
        return found

    @classmethod
    def alternatives(cls) -> tuple[type[Record], ...]:
        from schemas.data.reducible import TABLE_FORMS  # here to avoid a circular import

        return (TABLE_FORMS[str(cls.tag)],) if cls.table_use else ()

    @classmethod
    def loaded_kind(cls, document: Mapping[str, Any]) -> type["Summary"]:
        """The type that this unvalidated document will have after loading."""
        return cls

    @property
    def origin(self) -> Origin | None:
        return self.__dict__.get("origin")

    @property
    def names(self) -> Names:
        return self.origin.names if self.origin else Names()

    def to_json(self) -> Json:
        return self.origin.echo if self.origin else super().to_json()

    @property
    def has_sign(self) -> bool:
        """False where only the absolute value of the effect is known."""
        return True

    @property
    def parts(self) -> Sequence["Summary"]:
        """The individual studies: several for pooled data, and otherwise just this one."""
        return (self,)

    @property
    def reading(self) -> TextPieces:
        """How the data were understood. `read_as` joins these pieces after the type's tag."""
        raise NotImplementedError

    @property
    def read_as(self) -> str:
        pieces = (piece if isinstance(piece, str) else str(int(piece)) for piece in self.reading)
        return f"{self.tag}, {''.join(pieces)}" + (f"; {self.origin.words}" if self.origin else "")

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        """The sizes and counts that cannot decrease between looks, keyed by their names in error messages."""
        return {name: getattr(self, name) for name in self.size_fields}

    def counts_in(self, field: str) -> Any:
        """The numbers in one of its `additive_fields`."""
        return getattr(self, field)

    def with_counts(self, counts: Mapping[str, Any]) -> Self:
        return self.replace(**counts)

    @property
    def layout(self) -> object:
        """A value that identifies the study's design, and must be equal at every look."""
        return [getattr(self, name) for name in self.design_attributes]

    def growth_faults(self, rises: Mapping[str, Numbers]) -> Iterator[Fault]:
        """Type-specific signs that looks are not cumulative, given the increments of the running totals."""
        return iter(())

    def questions(self) -> Iterator[Fault]:
        """What the data leave open, and a field must settle. Asked after the doubts, which could explain it away."""
        return iter(())

    def test_faults(self, test: Any) -> Iterator[Fault]:
        """Faults in the `test` shorthand that depend on these data."""
        return iter(())

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        """Faults in a hypothesis that depend on these data. The hypothesis may be only partly loaded."""
        return iter(())

    @classmethod
    def fields_to_read(cls, offered: Set[str]) -> Set[str]:
        """Of the fields that match a table's columns, those that should be read."""
        return offered

    @classmethod
    def blank_cell_faults(cls, given: Set[str], blank: Set[str]) -> Iterator[Fault]:
        """Faults for blank cells in a batch row where a default would be unsafe."""
        return iter(())

    @classmethod
    def cases(cls, columns: Mapping[str, Numbers]) -> Numbers | None:
        """A grouping key for each batch row, for types where rows with the same fields can differ in design."""
        return None


class ParameterSummary(Summary):
    """Data whose hypotheses are priors on one parameter."""

    has_posterior = is_single_study = True
    test_kind = ParameterTest
    hypothesis_kind: ClassVar[type[Hypothesis]] = PriorHypothesis

    @property
    def parameter(self) -> Parameter:
        raise NotImplementedError

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        parameter = self.parameter
        if isinstance(test.scale, float):
            yield from parameter.scale_faults("scale", test.scale, _STANDARD_SCALE)
        if test.null_value is not None and test.units != "raw":
            yield from parameter.range_faults("null_value", test.null_value)
        # The shorthand may supply a uniform prior's missing bounds, so that prior is checked after expansion.
        if test.prior is not None and test.prior.tag != "uniform":
            yield from (fault.under("prior") for fault in test.prior.faults_for(parameter))

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        if hypothesis.has("prior"):
            yield from (fault.under("prior") for fault in hypothesis.prior.faults_for(self.parameter))
