"""What every kind of data declares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

from schemas.data.listing import Listing
from schemas.hypotheses import Hypothesis, ParameterTest, PriorHypothesis, Test
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Json, Numbers, Refer, standard_scale
from schemas.wire.forms import Form, nearest_form
from schemas.wire.record import Record, by_class, declarations, triggered_faults

MAX_OBSERVATIONS = 1_000_000
_STANDARD_SCALE = standard_scale()

Reading: TypeAlias = tuple[str | Numbers, ...]
"""The pieces of a short text: words, and whole numbers or columns of them."""


def names_a_total(name: str) -> bool:
    return name.strip().casefold() in ("total", "totals", "grand total", "sum", "all", "overall", "n")


class Summary(Record):
    """A data summary. Its checks use operators that also work on columns, so that batches share them."""

    listing: ClassVar[Listing]
    has_posterior: ClassVar[bool] = False
    is_single_study: ClassVar[bool] = False
    """Whether it is one study of one parameter, and so can be pooled or `given` as earlier data."""
    test_kind: ClassVar[type[Test]]
    hypothesis_kind: ClassVar[type[Hypothesis] | None] = None
    """None where the models are fixed."""
    forms: ClassVar[tuple[Form, ...]] = ()
    """The ways in which it can be given, if there are several."""
    type_sets_hypotheses: ClassVar[bool] = True
    """Whether hypotheses can be checked against the type alone, as they are when the data have faults."""
    additive_fields: ClassVar[tuple[str, ...]] = ()
    """The counts that add up over separate periods."""
    fixed_fields: ClassVar[tuple[str, ...]] = ()
    """Numbers that are part of the question, and so cannot change from look to look."""
    table_field: ClassVar[str | None] = None
    """The field that a table file can stand for."""
    is_stand_in: ClassVar[bool] = False
    """Whether it is read into another type, so that each row of a table may be of its own."""
    risky_absences: ClassVar[Mapping[tuple[str, ...], str]] = {}
    """Fields without any of which a table would get a default that changes the question, and what to ask instead."""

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
        return found | ({"x-forms": [form.described() for form in cls.forms]} if cls.forms else {})

    @classmethod
    def kind_meant(cls, document: Mapping[str, Any]) -> type["Summary"]:
        """The type that data with this tag, not yet checked, will have once they are read."""
        return cls

    @property
    def has_sign(self) -> bool:
        """False where only the size of an effect that has a direction is known."""
        return True

    @property
    def parts(self) -> Sequence["Summary"]:
        """The single studies in it."""
        return (self,)

    @cached_property
    def _nearest_form(self) -> tuple[Form, Sequence[Fault]]:
        values = self.__dict__
        given = tuple(name for name in _form_fields(type(self)) if values[name] is not None)
        return nearest_form(self.forms, given)

    @property
    def form(self) -> Form:
        return self._nearest_form[0]

    def check_form(self) -> Iterable[Fault]:
        if not self.forms:
            return ()
        form, faults = self._nearest_form
        return faults or triggered_faults(form.faults(self))

    @property
    def reading(self) -> Reading:
        """How the data were understood, after their type."""
        raise NotImplementedError

    @property
    def read_as(self) -> str:
        pieces = (piece if isinstance(piece, str) else str(int(piece)) for piece in self.reading)
        return f"{self.tag}, {''.join(pieces)}"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        """The sizes and counts that cannot fall as data come in, by what they are called."""
        return {}

    def counts_in(self, field: str) -> Any:
        """The numbers in one of its `additive_fields`."""
        return getattr(self, field)

    def with_counts(self, counts: Mapping[str, Any]) -> Self:
        return self.replace(**counts)

    @property
    def layout(self) -> object:
        """What must stay the same from one look at the data to the next, beside the type."""
        return None

    def growth_faults(self, rises: Mapping[str, Numbers]) -> Iterator[Fault]:
        """What else shows that looks are not cumulative, given how each running total rose."""
        return iter(())

    def test_faults(self, test: Any) -> Iterator[Fault]:
        """What makes the shorthand unfit for this data."""
        return iter(())

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        """What makes a hypothesis, which may be damaged, unfit for this data."""
        return iter(())

    @classmethod
    def fields_to_read(cls, offered: Set[str]) -> Set[str]:
        """Which of the fields that a table has columns for are meant as such."""
        return offered

    @classmethod
    def gap_faults(cls, given: Set[str], blank: Set[str]) -> Iterator[Fault]:
        """Empty cells in a table's row that must not be taken for a default."""
        return iter(())

    @classmethod
    def cases(cls, columns: Mapping[str, Numbers]) -> Numbers | None:
        """A number for each row, where rows with the same fields can still differ in their design."""
        return None


@by_class
def _form_fields(kind: type[Summary]) -> list[str]:
    return [name for name in declarations(kind) if any(name in form.needs + form.takes for form in kind.forms)]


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
        # A uniform prior may get its missing ends from the shorthand, so the expansion checks that one.
        if test.prior is not None and test.prior.tag != "uniform":
            yield from (fault.under("prior") for fault in test.prior.faults_for(parameter))

    def hypothesis_faults(self, hypothesis: Any) -> Iterator[Fault]:
        if hypothesis.has("prior"):
            yield from (fault.under("prior") for fault in hypothesis.prior.faults_for(self.parameter))
