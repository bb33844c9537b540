"""Order, equality and sign constraints in a hypothesis."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any, ClassVar

from marshmallow import ValidationError

from schemas.wire.faults import Fault, quoted
from schemas.wire.fields import Choice, Json, Many, Refer, Text, Wire
from schemas.wire.record import Record, Union, needs, wire

MAX_ORDERED = 16
MAX_CATEGORIES = 1000
MAX_ORDERED_CATEGORIES = 64


def level_label(level: str | float | bool) -> str:
    """The canonical label of a level, so that 1 and 1.0 are the same level."""
    if isinstance(level, bool):
        return str(level).lower()
    return repr(level + 0.0).removesuffix(".0") if isinstance(level, float) else str(level).strip()


class Level(Wire):
    def read(self, value: Any) -> Any:
        if value is None or isinstance(value, list | dict) or not str(value).strip():
            raise ValidationError("Give a level as text or a number.")
        return Text(1000).read(level_label(value))

    def json_schema(self, refer: Refer) -> Json:
        return {"type": ["string", "number", "boolean"]}


class _Step(Wire):
    """A level, or a list of levels that may come in any order."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.level, self.levels = Level(), Many(Level(), 1, most)

    def read(self, value: Any) -> Any:
        return (self.levels if isinstance(value, list) else self.level).read(value)

    def json_schema(self, refer: Refer) -> Json:
        return {"anyOf": [self.level.json_schema(refer), self.levels.json_schema(refer)]}


def increasing_steps(most: int = MAX_ORDERED) -> Many:
    return Many(_Step(most), 2, most)


def as_steps(increasing: Sequence[str | Sequence[str]]) -> list[Sequence[str]]:
    return [[step] if isinstance(step, str) else step for step in increasing]


def repeat_faults(field: str, levels: Sequence[str]) -> Iterator[Fault]:
    if repeated := next((level for at, level in enumerate(levels) if level in levels[:at]), None):
        yield Fault((field,), f"{quoted(repeated)} is listed twice. List it once.")


class Constraint(Record):
    """An order of a factor's levels, levels that are equal, the sign of a slope, or an order of slopes."""

    mistaken_fields: ClassVar = {"decreasing": "List the levels from the lowest to the highest, as `increasing`."}

    term: str | None = wire(Text(1000), "The factor or covariate that is constrained. `slopes` takes none.", None)
    increasing: Sequence[str | Sequence[str]] | None = wire(
        increasing_steps(),
        "The factor's levels, from the lowest effect to the highest. Levels in an inner list are unordered.",
        None,
    )
    equal: Sequence[str] | None = wire(Many(Level(), 2, 1000), "Levels that are equal, and merged in every term.", None)
    sign: str | None = wire(Choice("positive", "negative"), "The sign of a covariate's slope.", None)
    slopes: Sequence[str] | None = wire(
        Many(Text(1000), 2, MAX_ORDERED), "Covariates, from the lowest standardised slope to the highest.", None
    )

    @needs("term", "slopes")
    def check_term(self) -> Iterator[Fault]:
        if self.slopes and self.term is not None:
            yield Fault(("term",), "`slopes` names its own covariates. Drop `term`.")
        elif not self.slopes and self.term is None:
            yield Fault(("term",), "Name the factor or covariate that is constrained.", code="required")

    @needs("increasing", "equal", "sign", "slopes")
    def check_one_kind(self) -> Iterator[Fault]:
        if sum(each is not None for each in (self.increasing, self.equal, self.sign, self.slopes)) != 1:
            kinds = "`increasing`, `equal`, `sign` and `slopes`"
            yield Fault((), f"Give one of {kinds}. For several, give a constraint for each.")
        yield from repeat_faults("increasing", [level for step in as_steps(self.increasing or ()) for level in step])
        yield from repeat_faults("equal", self.equal or ())


class CategoryOrder(Record):
    """An order of some categories' proportions."""

    mistaken_fields: ClassVar = {"decreasing": "List the labels from the rarest to the commonest, as `increasing`."}

    increasing: Sequence[str | Sequence[str]] = wire(
        increasing_steps(MAX_ORDERED_CATEGORIES),
        "Category labels, from the lowest proportion to the highest. Labels in an inner list are unordered.",
    )

    @property
    def labels(self) -> list[str]:
        return [label for step in as_steps(self.increasing) for label in step]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every (lower, higher) pair of labels from adjacent steps."""
        return [pair for lower, upper in pairwise(as_steps(self.increasing)) for pair in product(lower, upper)]

    def check_repeats(self) -> Iterator[Fault]:
        yield from repeat_faults("increasing", self.labels)


CONSTRAINTS = Union("AnyConstraint", "A constraint on effects, or on proportions.", (Constraint, CategoryOrder))
