"""Loads parsed JSON into records, collecting every validation fault."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from marshmallow import EXCLUDE, Schema, ValidationError

from schemas.wire.faults import MAX_FAULTS, Fault, InvalidRequestError, quoted, suggestion
from schemas.wire.fields import Choice, Json, Refer, Wire, faults_in
from schemas.wire.record import PARTIAL_VALUES, REQUIRED, Record, Union, by_class, declarations

R = TypeVar("R", bound=Record)
_lru_cache: Callable[[Callable[..., Schema]], Callable[..., Schema]] = lru_cache(maxsize=1024)


def missing_field(description: str) -> str:
    return f"This field is required: add it. {description}"


class Loaded(dict[str, Any]):
    """Takes an object's place in a document, where its record was built and validated beforehand."""

    def __init__(self, record: Record) -> None:
        super().__init__(type=record.tag)
        self.record = record


class Nested(Wire):
    """An object, loaded into its record by the marshmallow schema of the record's fields."""

    def __init__(self, kind: type[Record]) -> None:
        super().__init__()
        self.kind = kind
        declared = declarations(kind)
        for field, description, _ in declared.values():
            required: Any = [Fault((), missing_field(description), code="required")]
            field.error_messages["required"] = required
        self.names = {each.field.data_key or name: name for name, each in declared.items()}
        self.keys = frozenset([*self.names, *(["type"] if kind.tag else [])])
        self.defaults = {name: each.default for name, each in declared.items() if each.default is not REQUIRED}

    def read(self, value: Any) -> Any:
        if isinstance(value, Loaded):
            return value.record
        if value == []:  # how R writes an empty list
            value = {}
        if not isinstance(value, dict):
            raise ValidationError("Give an object, with its fields in braces.", valid_data=self._partial_record({}))
        present = {key: item for key, item in value.items() if item is not None}
        known = self.keys.intersection(present)
        faults: list[Fault] = []
        record: Any
        try:
            record = self.kind.unchecked(self.defaults | _schema(self.kind, known).load(present))
        except ValidationError as error:
            faults = faults_in(error)
            loaded, broken = dict(error.valid_data or {}), {self.names[key] for key in error.messages_dict}
            partial = {name: loaded.get(name) for name in broken}
            whole = {name: item for name, item in (self.defaults | loaded).items() if name not in broken}
            record = self._partial_record(partial, **whole)
        faults += record.faults()
        if len(known) < len(present):
            faults += self._unknown_fields(present)
        if faults:
            raise ValidationError(faults, valid_data=record)
        return record.completed()

    def _partial_record(self, partial: Json, /, **whole: Any) -> Any:
        return self.kind.unchecked(whole | {PARTIAL_VALUES: partial})

    def _unknown_fields(self, present: Json) -> list[Fault]:
        # R labels the rows of a data frame with `_row`.
        unknown = [key for key in present if key not in self.keys and key != "_row"]
        cures = self.kind.mistaken_fields
        return [
            Fault(
                (key,),
                f"There is no field {quoted(key)} here. {cures.get(key) or suggestion(key, self.names)}",
                code="unknown_field",
            )
            for key in unknown[:MAX_FAULTS]
        ]

    def json_schema(self, refer: Refer) -> Json:
        return refer(self.kind)


@_lru_cache
def _schema(kind: type[Record], keys: frozenset[str]) -> Schema:
    """Marshmallow visits every field of a schema, so the optional ones that were not sent are left out."""
    fields = {name: each.field for name, each in declarations(kind).items()}
    wanted = {name: field for name, field in fields.items() if field.required or (field.data_key or name) in keys}
    return Schema.from_dict(dict(wanted))(unknown=EXCLUDE)


@by_class
def reader(kind: type[Record]) -> Nested:
    return Nested(kind)


class OneOf(Wire):
    """Any variant of a union. It only describes the field: use `Tagged` to load one."""

    def __init__(self, union: Union) -> None:
        super().__init__()
        self.union = union

    def json_schema(self, refer: Refer) -> Json:
        return refer(self.union)


class Tagged(OneOf):
    """The variant of a union that the `type` field selects."""

    def __init__(self, union: Union) -> None:
        super().__init__(union)
        self.variants = {str(kind.tag): reader(kind) for kind in union.variants}
        self.tags = Choice(*self.variants)

    def read(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError(f"Give an object whose `type` is one of: {', '.join(self.variants)}.")
        try:
            tag = self.tags.read(value.get("type"))
        except ValidationError as error:
            code = "invalid" if value.get("type") is not None else "required"
            raise ValidationError([fault.under("type")._replace(code=code) for fault in faults_in(error)]) from None
        record = self.variants[tag].read(value)
        if record.tag not in self.variants:  # `reported` data are converted to another type
            raise ValidationError(
                f"This is read as `{record.tag}`, and here only these fit: {', '.join(self.variants)}."
            )
        return record


class Dependent(Wire):
    """A field whose reader depends on its sibling fields. It is skipped if they are too invalid to choose one."""

    def __init__(self, shown_as: Wire, reader_for: Callable[[Mapping[str, Any]], Wire | None]) -> None:
        super().__init__()
        self.shown_as, self.reader_for = shown_as, reader_for

    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **_: Any) -> Any:
        field = self.reader_for(data or {})
        return None if field is None else field.read(value)

    def json_schema(self, refer: Refer) -> Json:
        return self.shown_as.json_schema(refer)


def load(kind: type[R], document: Any) -> R:
    """Validate parsed JSON, and raise every fault found."""
    try:
        with np.errstate(all="ignore"):
            record: R = reader(kind).read(document)
    except ValidationError as error:
        raise InvalidRequestError(*faults_in(error)) from None
    return record
