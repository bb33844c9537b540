"""Records: frozen dataclasses whose fields also make a marshmallow schema."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

import numpy as np
from marshmallow import missing

from schemas.wire.faults import Fault
from schemas.wire.fields import Json, OrNull, Refer, Wire

REQUIRED: Any = missing
REMAINS = "_remains"
"""Where a damaged record keeps what could be read of the fields that failed."""

Check = TypeVar("Check", bound=Callable[[Any], Iterable[Fault]])


class Declaration(NamedTuple):
    field: Wire
    description: str
    default: Any


def wire(field: Wire, description: str, default: Any = REQUIRED, *, key: str | None = None) -> Any:
    """Declare a field of a record. `key` is its JSON name, where that is not a Python name."""
    field.required, field.data_key = default is REQUIRED, key
    metadata = {"wire": Declaration(field, description, default)}
    if default is REQUIRED:
        return dataclasses.field(metadata=metadata)
    # A factory leaves no class attribute, so a field that failed to load is absent, not defaulted.
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def needs(*names: str) -> Callable[[Check], Check]:
    """Lets a check run as soon as these fields have loaded, whatever became of the others."""

    def declare(check: Check) -> Check:
        vars(check)["needs"] = frozenset(names)
        return check

    return declare


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record:
    """An object on the wire.

    Methods named `check_...` yield the faults that span fields. One runs when every field has loaded,
    or else when those have that it `needs`, so that one answer lists as much as it can.
    """

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    tag: ClassVar[str | None] = None
    """The record's `type`, where it is one variant of a union."""
    is_open: ClassVar[bool] = False
    """Whether it also has fields whose names are the user's own."""
    examples: ClassVar[Mapping[str, Json]] = {}
    """Whole requests that show it in use, by title."""
    mistaken_fields: ClassVar[Mapping[str, str]] = {}
    """Names that users send for another quantity than any field's, each with its cure."""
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
    def holding(cls, values: Mapping[str, Any]) -> Self:
        """A record with exactly these fields, which need not be all."""
        record = object.__new__(cls)
        record.__dict__.update(values)
        return record

    @classmethod
    def blank(cls, **values: Any) -> Self:
        """An unchecked record, with its defaults and with None for any required field that is not given."""
        return cls.holding(_blank_values(cls) | values)

    @classmethod
    def spec_extensions(cls, refer: Refer) -> Json:
        """What a form needs to know of it, beyond its fields."""
        return {}

    def completed(self) -> Self:
        """The record with those defaults filled in that depend on its other fields."""
        return self

    def replace(self, **changes: Any) -> Self:
        values, fields = self.__dict__, declarations(type(self))
        if len(values) > len(fields):  # what was derived from the old fields must not outlive them
            values = {name: values[name] for name in fields}
        return self.holding(values | changes)

    def given_fields(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def has(self, name: str) -> bool:
        """Whether a field loaded with no fault."""
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        return name in self.__dict__

    def so_far(self, name: str) -> Any:
        """A field, or else what could be read of it, which may be nothing."""
        return self.__dict__[name] if self.has(name) else self.__dict__[REMAINS].get(name)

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
    """Those whose condition holds, in at least one row."""
    return [fault for fault in faults if (fault.where.any() if isinstance(fault.where, np.ndarray) else fault.where)]


by_class: Callable[[Callable[..., Any]], Any] = cache


def declarations(kind: type[Record]) -> Mapping[str, Declaration]:
    found: Mapping[str, Declaration] = _declarations(kind)
    return found


@by_class
def _declarations(kind: type[Record]) -> Mapping[str, Declaration]:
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
    """Records told apart by their `type`, or else by the data that they stand beside."""

    name: str
    description: str
    variants: tuple[type[Record], ...]
