"""What all requests share: the hypotheses that compete."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from marshmallow import ValidationError

from schemas.data import DATA
from schemas.data.summary import Summary
from schemas.hypotheses import HYPOTHESES, MAX_HYPOTHESES, TESTS, Hypothesis, Sides, Test
from schemas.wire.faults import Fault, Path, quoted, suggestion
from schemas.wire.fields import Many, Text, Wire
from schemas.wire.loading import Dependent, Nested, OneOf, reader
from schemas.wire.record import Record, needs, triggered_faults, wire

SET_JOINER = " or "
_KINDS = {kind.tag: kind for kind in DATA.variants if issubclass(kind, Summary)}


def _kind_in(request: Mapping[str, Any]) -> type[Summary] | None:
    """The data type of an unvalidated request. Each analysis keeps its data under a different key."""
    looks = request.get("looks")
    places = (
        request.get("data"),
        request.get("study"),
        looks[0] if isinstance(looks, list) and looks else None,
        request,
    )
    for place in places:
        if isinstance(place, dict) and isinstance(tag := place.get("type"), str) and tag in _KINDS:
            return _KINDS[tag].loaded_kind(place)
    return None


class _NoHypotheses(Wire):
    def read(self, value: Any) -> Any:
        raise ValidationError("This type of data has two fixed models. Drop `hypotheses`, and use `test`.")


def _test_reader(request: Mapping[str, Any]) -> Wire | None:
    kind = _kind_in(request)
    return reader(kind.test_kind) if kind else None


def _hypotheses_reader(request: Mapping[str, Any]) -> Wire | None:
    kind = _kind_in(request)
    if kind is None:
        return None
    return Many(reader(kind.hypothesis_kind), 2, MAX_HYPOTHESES) if kind.hypothesis_kind else _NoHypotheses()


class Request(Record):
    """Rival hypotheses about some data."""

    hypotheses: Sequence[Hypothesis] | None = wire(
        Dependent(Many(OneOf(HYPOTHESES), 2, MAX_HYPOTHESES), _hypotheses_reader),
        "The rival hypotheses. Without them, `test` applies.",
        None,
    )
    test: Test | None = wire(Dependent(OneOf(TESTS), _test_reader), "Shorthand for the default hypotheses.", None)
    compare: Sequence[Sides] | None = wire(
        Many(Nested(Sides), 1, MAX_HYPOTHESES**2),
        "The comparisons to make. Default: each later hypothesis over the first; a meta-analysis has its own.",
        None,
    )
    confirm: Sequence[str] = wire(
        Many(Text(60), 0, 100),
        "The codes of doubts that you have checked, so that the request is answered as it is.",
        (),
    )

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        """The observed data in the request, each with its path."""
        return ()

    def questions(self) -> Iterator[Fault]:
        """What the data leave open. They are asked once no doubt is left."""
        for path, data in self.data_sets:
            yield from (fault.under(*path) for fault in data.questions())

    def subject_so_far(self) -> Summary | None:
        """The data that the hypotheses describe, or a blank of their type, or None if too little has loaded."""
        raise NotImplementedError

    @property
    def subject(self) -> Summary:
        subject = self.subject_so_far()
        assert subject is not None
        return subject

    @property
    def earlier(self) -> Summary | None:
        """The `given` data, if the analysis takes them."""
        return getattr(self, "given", None)

    def _subject_of(self, field: str) -> Summary | None:
        data: Summary | None = self.partial_value(field)
        if data is None or self.has(field):
            return data
        return data.blank() if data.type_sets_hypotheses else None

    @needs()
    def check_hypotheses(self) -> Iterator[Fault]:
        hypotheses = self.partial_value("hypotheses")
        if hypotheses is None:
            return
        yield from doubled_names("hypotheses", hypotheses)
        subject = self.subject_so_far()
        if subject is not None and type(hypotheses[0]) is subject.hypothesis_kind:
            for index, hypothesis in enumerate(hypotheses):
                yield from (fault.under("hypotheses", index) for fault in subject.hypothesis_faults(hypothesis))
        # Names from the `test` shorthand are checked later, once it has been expanded.
        if self.has("compare") and self.compare is not None and all(each.has("name") for each in hypotheses):
            yield from comparison_faults(self.compare, dict.fromkeys(each.name for each in hypotheses))

    @needs("test")
    def check_test(self) -> Iterator[Fault]:
        test = self.test
        if test is None:
            return
        given = {name for name, value in vars(test).items() if value is not None}
        if self.partial_value("hypotheses") is not None and not given <= set(test.beside_hypotheses):
            yield Fault(("test",), "`test` is shorthand for `hypotheses`: give one or the other.")
        elif (subject := self.subject_so_far()) is not None and type(test) is subject.test_kind:
            yield from (fault.under("test") for fault in triggered_faults(subject.test_faults(test)))


def doubled_names(field: str, named: Sequence[Any]) -> Iterator[Fault]:
    seen = set()
    for index, each in enumerate(named):
        if each.has("name"):
            yield Fault((field, index, "name"), f"{quoted(each.name)} is used twice. Rename one.", each.name in seen)
            seen.add(each.name)


def members_of(side: Sequence[str], names: Collection[str]) -> Sequence[str]:
    """The hypotheses on one side of a comparison. A set may be given by its joined name, such as `a or b`."""
    if len(side) == 1 and side[0] not in names and all(part in names for part in side[0].split(SET_JOINER)):
        return side[0].split(SET_JOINER)
    return side


def comparison_faults(compare: Sequence[Sides], names: Collection[str]) -> Iterator[Fault]:
    faults = (
        Fault(("compare", index, role), detail)
        for index, sides in enumerate(compare)
        for role, side in (("numerator", sides.numerator), ("denominator", sides.denominator))
        for detail in _side_faults(members_of(side, names), names)
    )
    return islice(faults, 20)  # spelling suggestions are slow


def _side_faults(members: Sequence[str], names: Collection[str]) -> Iterator[str]:
    for name in members:
        if name not in names:
            yield f"No hypothesis is named {quoted(name)}. {suggestion(name, islice(names, 256))}"
    if len(set(members)) < len(members):
        yield "A hypothesis is listed twice. List it once, and give it a `prior_weight` if it counts for more."
    elif len(members) > 1 and SET_JOINER.join(members) in names:
        yield f"This set would have the name of the hypothesis {quoted(SET_JOINER.join(members))}. Rename that one."
