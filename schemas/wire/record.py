"""Records: frozen dataclasses whose fields also make a marshmallow schema."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast, dataclass_transform

import numpy as np
from marshmallow import missing

from schemas.wire.faults import Fault
from schemas.wire.fields import Json, OrNull, Refer, Wire

REQUIRED: Any = missing
PARTIAL_VALUES = "_remains"
"""The attribute where a partly loaded record keeps the valid parts of its invalid fields."""

Function = TypeVar("Function", bound=Callable[..., Any])
Check = TypeVar("Check", bound=Callable[[Any], Iterable[Fault]])


class Declaration(NamedTuple):
    field: Wire
    description: str
    default: Any


def wire(field: Wire, description: str, default: Any = REQUIRED, *, key: str | None = None) -> Any:
    """Declare a field of a record. `key` is its JSON name, where that is not a Python name."""
    field = copy(field)  # another record may declare the same field with another default
    field.required, field.data_key = default is REQUIRED, key
    metadata = {"wire": Declaration(field, description, default)}
    if default is REQUIRED:
        return dataclasses.field(metadata=metadata)
    # A factory leaves no class attribute, so a field that failed to load is absent, not defaulted.
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def needs(*names: str) -> Callable[[Check], Check]:
    """Runs a check whenever these fields are valid, even if others are not."""

    def declare(check: Check) -> Check:
        vars(check)["needs"] = frozenset(names)
        return check

    return declare


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record:
    """A JSON object in a request or an answer.

    Methods named `check_...` yield the faults that involve several fields. A check runs when all fields are valid, or
    when those listed in its `@needs` are, so that one response reports as many faults as possible.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    tag: ClassVar[str | None] = None
    """The record's `type`, where it is one variant of a union."""
    is_open: ClassVar[bool] = False
    """Whether it also accepts fields whose names the user chooses."""
    examples: ClassVar[Mapping[str, Json]] = {}
    """Complete example requests, keyed by title."""
    mistaken_fields: ClassVar[Mapping[str, str]] = {}
    """Field names that users often send by mistake, each with the advice to give in the error message."""
    _checks: ClassVar[list[tuple[Callable[[Any], Iterable[Fault]], frozenset[str]]]] = []

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)
        fields = frozenset(declarations(cls))
        checks = [getattr(cls, name) for name in dir(cls) if name.startswith("check_")]
        cls._checks = [(check, getattr(check, "needs", fields)) for check in checks]
        for check, needed in cls._checks:
            if not needed <= fields:
                raise TypeError(f"{check.__qualname__} needs {set(needed - fields)}, which {cls.__name__} lacks")

    @classmethod
    def unchecked(cls, values: Mapping[str, Any]) -> Self:
        """Builds a record from these values without validation. Fields may be missing."""
        record = object.__new__(cls)
        record.__dict__.update(values)
        return record

    @classmethod
    def blank(cls, **values: Any) -> Self:
        """An unchecked record, with its defaults and with None for any required field that is not given."""
        return cls.unchecked(_blank_values(cls) | values)

    @classmethod
    def spec_extensions(cls, refer: Refer) -> Json:
        """The `x-` extensions of its schema in the spec, which the dashboard reads."""
        return {}

    @classmethod
    def field_extensions(cls, key: str) -> Json:
        """The same, for one of its fields."""
        return {}

    @classmethod
    def alternatives(cls) -> tuple[type["Record"], ...]:
        """Records with the same tag and other required fields, which a union takes in this one's place."""
        return ()

    def completed(self) -> Self:
        """The record with those defaults filled in that depend on its other fields."""
        return self

    def replace(self, **changes: Any) -> Self:
        values, fields = self.__dict__, declarations(type(self))
        if len(values) > len(fields):  # drop cached properties, which depend on the old values
            values = {name: values[name] for name in fields}
        return self.unchecked(values | changes)

    def given_fields(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def has(self, name: str) -> bool:
        """Whether a field loaded with no fault."""
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        return name in self.__dict__

    def partial_value(self, name: str) -> Any:
        """A field's value or, if the field is invalid, its partly loaded value or None."""
        return self.__dict__[name] if self.has(name) else self.__dict__[PARTIAL_VALUES].get(name)

    def faults(self) -> Iterator[Fault]:
        loaded = self.__dict__.keys()
        for check, needed in self._checks:
            if loaded >= needed:
                yield from triggered_faults(check(self))

    def to_json(self) -> Json:
        """The fields by their JSON names, one level deep. Absent optional fields are left out."""
        document: Json = {"type": self.tag} if self.tag else {}
        values = self.__dict__
        for name, key, keeps_null in _json_keys(type(self)):
            if keeps_null or values[name] is not None:
                document[key] = values[name]
        return document


def triggered_faults(faults: Iterable[Fault]) -> list[Fault]:
    """The faults whose condition is true, in at least one row of a batch."""
    return [fault for fault in faults if (fault.where.any() if isinstance(fault.where, np.ndarray) else fault.where)]


def by_class(function: Function) -> Function:
    """`functools.cache` for a function of a record class. It keeps the signature, which mypy would otherwise lose."""
    return cast(Function, cache(function))


def subclasses_in(namespace: Mapping[str, Any], base: type[Record]) -> tuple[type[Record], ...]:
    """The subclasses of `base` in a module's namespace, in order of definition."""
    return tuple(each for each in namespace.values() if isinstance(each, type) and base in each.__mro__[1:])


@by_class
def declarations(kind: type[Record]) -> Mapping[str, Declaration]:
    return {field.name: field.metadata["wire"] for field in dataclasses.fields(kind)}


@by_class
def _blank_values(kind: type[Record]) -> Json:
    return {name: None if each.default is REQUIRED else each.default for name, each in declarations(kind).items()}


@by_class
def _json_keys(kind: type[Record]) -> list[tuple[str, str, bool]]:
    return [
        (name, field.data_key or name, isinstance(field, OrNull) and field.required)
        for name, (field, _, _) in declarations(kind).items()
    ]


class Union(NamedTuple):
    """Alternative records, selected by their `type` field or, if they have none, by the request's data type."""

    name: str
    description: str
    variants: tuple[type[Record], ...]
