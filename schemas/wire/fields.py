"""Marshmallow fields for plain values and lists. Each one also writes its own JSON Schema."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from marshmallow import ValidationError, fields
from numpy.typing import NDArray

from schemas.wire.faults import MAX_FAULTS, Fault, quoted, suggestion

Json: TypeAlias = dict[str, Any]
Refer: TypeAlias = Callable[[Any], Json]
"""Returns the `$ref` of a record or union, and adds its schema to the spec."""

Numbers: TypeAlias = NDArray[np.float64] | Any
"""A scalar in a single request, and an array with one value per row in a batch."""

_GUARD = 1e6
"""A limit of this size or more, or of its inverse or less, is there only to keep the arithmetic sound."""
_NUMERAL = re.compile(r"-?\d{1,30}(\.\d{1,30})?([eE][+-]?\d{1,2})?")
_BOOLEAN_WORDS = {
    word: value
    for value, words in ((True, "true t yes y 1 1.0"), (False, "false f no n 0 0.0"))
    for word in words.split()
}


def faults_in(error: ValidationError) -> list[Fault]:
    messages = error.messages
    if isinstance(messages, dict):
        return [fault.under(key) for key, inner in messages.items() for fault in faults_in(ValidationError(inner))]
    return [message if isinstance(message, Fault) else Fault((), message) for message in messages]


def range_faults(field: "Wire", value: Any) -> list[Fault]:
    try:
        field.read(value)
    except ValidationError as error:
        return faults_in(error)
    return []


def to_shown_digits(value: float) -> float:
    """The rounding of all prose: a number that could have been typed keeps its digits, and any other gets three."""
    for typed in (float(f"{value:.6g}"), round(value, 3) if abs(value) < 1e9 else math.nan):
        if math.isclose(typed, value, rel_tol=1e-13):
            return typed
    return float(round(value)) if 100 <= abs(value) < 1e6 else float(f"{value:.3g}")


def short(number: float) -> str:
    """A number as a person would write it in a message: 0.01, 1000, 1e9."""
    text = f"{number:.10g}" if abs(number) < 1e6 else f"{number:.9e}"
    mantissa, _, exponent = text.partition("e")
    return f"{float(mantissa):.10g}e{int(exponent)}" if exponent else text


class Wire(fields.Field[Any]):
    """The base class of fields. `read` validates a JSON value, and `json_schema` describes it."""

    def read(self, value: Any) -> Any:
        raise NotImplementedError

    def read_cell(self, cell: Any) -> Any:
        """Reads a table cell, where spelling is looser than in JSON."""
        return self.read(cell)

    def json_schema(self, refer: Refer) -> Json:
        raise NotImplementedError

    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **_: Any) -> Any:
        return self.read(value)


class Number(Wire):
    """A JSON number in a range. Text and booleans are not numbers."""

    noun = "a number"
    json_type = "number"

    def __init__(self, least: float = -math.inf, most: float = math.inf, *, exclusive: bool = False) -> None:
        super().__init__()
        self.least, self.most, self.exclusive = least, most, exclusive

    def accepts(self, value: Numbers) -> Numbers:
        if self.exclusive:
            return (value > self.least) & (value < self.most)
        return (value >= self.least) & (value <= self.most)

    @property
    def wanted(self) -> str:
        if math.isinf(self.least):
            return self.noun
        if self.exclusive:
            return f"{self.noun} above {short(self.least)} and below {short(self.most)}"
        return f"{self.noun} from {short(self.least)} to {short(self.most)}"

    def breaks_guard(self, value: Numbers) -> Any:
        """Whether a value is past a limit that only guards against overflow."""
        is_tiny = (value > 0) & (value < self.least) & (self.least <= 1 / _GUARD)
        is_huge = (value >= self.most) & (self.most >= _GUARD) | (value <= self.least) & (self.least <= -_GUARD)
        return is_tiny | is_huge

    def wanted_for(self, value: float | None = None) -> str:
        """Like `wanted`, but with a guard against overflow only if this value breaks it."""
        if value is not None and self.breaks_guard(value):
            limit = f"at most {short(self.most)}" if value >= self.most else f"at least {short(self.least)}"
            return self.wanted if self.exclusive else f"{self.noun} of {limit}"
        is_positive = 0 < self.least <= 1 / _GUARD
        if self.most < _GUARD:
            return f"{self.noun} above 0 and at most {short(self.most)}" if is_positive else self.wanted
        if self.least <= -_GUARD:
            return self.noun
        if is_positive or self.exclusive:
            return f"{self.noun} above {0 if is_positive else short(self.least)}"
        return f"{self.noun} of {short(self.least)} or more"

    def read(self, value: Any) -> Any:
        if type(value) not in (int, float):
            hint = ""
            if isinstance(value, str):
                hint = ", without quotes" if _NUMERAL.fullmatch(value) else f", not {quoted(value)}"
            raise ValidationError(f"Give {self.wanted_for()}{hint}.")
        if not self.accepts(value):
            raise ValidationError(f"Give {self.wanted_for(value)}, not {value!r}.")
        return float(value)

    def json_schema(self, refer: Refer) -> Json:
        keys = ("exclusiveMinimum", "exclusiveMaximum") if self.exclusive else ("minimum", "maximum")
        bounds = zip(keys, (self.least, self.most), strict=True)
        return {"type": self.json_type} | {key: bound for key, bound in bounds if math.isfinite(bound)}


class Whole(Number):
    """A whole number: 5.0 is one, and 5.7 is not."""

    noun = "a whole number"
    json_type = "integer"

    def __init__(self, least: int = 0, most: int = 10**9) -> None:
        super().__init__(least, most)

    def accepts(self, value: Numbers) -> Numbers:
        return super().accepts(value) & (value % 1 == 0)

    def read(self, value: Any) -> Any:
        return int(super().read(value))


class Echoed(Whole):
    """A count that the answer adds to the data. It is ignored in a request, so that echoed data can be resent."""


class EchoedObject(Wire):
    """An object that the answer adds to the data. Like `Echoed`, it is ignored in a request."""

    def read(self, value: Any) -> Any:
        return None

    def json_schema(self, refer: Refer) -> Json:
        return {"type": "object"}


class Bound(Number):
    """One end of an interval. The string "Inf" or "-Inf", as R writes infinity, leaves the end open."""

    def __init__(self, open_end: str) -> None:
        super().__init__(-1e100, 1e100)
        self.open_end = open_end

    def read(self, value: Any) -> Any:
        if value in ("Inf", "-Inf") and value != self.open_end:
            raise ValidationError(f"This end is open at '{self.open_end}'; at '{value}' nothing is left.")
        return None if value == self.open_end else super().read(value)

    def json_schema(self, refer: Refer) -> Json:
        return {"anyOf": [super().json_schema(refer), {"type": "string", "enum": [self.open_end]}]}


class Flag(Wire):
    def read(self, value: Any) -> Any:
        if not isinstance(value, bool):
            raise ValidationError("Give true or false, without quotes.")
        return value

    def read_cell(self, cell: Any) -> Any:
        word = str(cell).strip().casefold()
        if word not in _BOOLEAN_WORDS:
            raise ValidationError("This is not known to be yes or no. Write yes or no, true or false, or 1 or 0.")
        return _BOOLEAN_WORDS[word]

    def json_schema(self, refer: Refer) -> Json:
        return {"type": "boolean"}


class Text(Wire):
    def __init__(self, longest: int | None = None) -> None:
        super().__init__()
        self.longest = longest

    def read(self, value: Any) -> Any:
        if not isinstance(value, str) or not value or len(value) > (self.longest or len(value)):
            raise ValidationError(f"Give text of 1 to {self.longest} characters.")
        return value

    def json_schema(self, refer: Refer) -> Json:
        return {"type": "string"} | ({"minLength": 1, "maxLength": self.longest} if self.longest else {})


class Choice(Wire):
    """One of a fixed set of strings. `aliases` maps other spellings to them."""

    def __init__(self, *options: str, aliases: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.options, self.aliases = options, dict(aliases or {})

    def read(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise ValidationError(f"Give one of: {', '.join(self.options)}.")
        if value not in self.options and value not in self.aliases:
            raise ValidationError(
                f"{quoted(value)} is not a choice here. {suggestion(value, self.options, list_all=True)}"
            )
        return self.aliases.get(value, value)

    def read_cell(self, cell: Any) -> Any:
        word = re.sub(r"[\s_-]+", "_", str(cell).strip().casefold())
        return self.read(word if word in self.options or word in self.aliases else None)

    def json_schema(self, refer: Refer) -> Json:
        return {"type": "string", "enum": [*self.options, *self.aliases]}


class NumberOrWord(Wire):
    def __init__(self, number: Number, word: Wire) -> None:
        super().__init__()
        self.number, self.word = number, word

    def read(self, value: Any) -> Any:
        if isinstance(value, str) and not _NUMERAL.fullmatch(value):
            return self.word.read(value)
        return self.number.read(value)

    def json_schema(self, refer: Refer) -> Json:
        return {"anyOf": [self.number.json_schema(refer), self.word.json_schema(refer)]}


class OrNull(Wire):
    """A nullable value, where null is meaningful and does not just mark an absent field."""

    def __init__(self, inner: Wire) -> None:
        super().__init__()
        self.inner = inner

    def read(self, value: Any) -> Any:
        return None if value is None else self.inner.read(value)

    def json_schema(self, refer: Refer) -> Json:
        return or_null(self.inner.json_schema(refer))


def or_null(schema: Json) -> Json:
    if "anyOf" in schema:
        return {"anyOf": [*schema["anyOf"], {"type": "null"}]}
    if "type" not in schema:
        return {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return schema | {"type": [*types, "null"]} | ({"enum": [*schema["enum"], None]} if "enum" in schema else {})


class Many(Wire):
    """A list. A scalar counts as a list of one, because R serialises vectors of length one that way."""

    def __init__(self, item: Wire, least: int = 0, most: int | None = None) -> None:
        super().__init__()
        self.item, self.least, self.most = item, least, most

    @property
    def _lone_item(self) -> Wire:
        """The field for a scalar given in place of the list. It may not be null, even where items may."""
        return self.item.inner if isinstance(self.item, OrNull) else self.item

    @property
    def takes_lone_value(self) -> bool:
        return self.most is not None and self.least <= 1 and isinstance(self._lone_item, Number | Text)

    def checked_list(self, value: Any) -> list[Any]:
        if self.takes_lone_value and not isinstance(value, list | dict):
            return [value]
        if not isinstance(value, list) or not self.least <= len(value) <= (self.most or len(value)):
            size = f"{self.least}" if self.least == self.most else f"{self.least} to {self.most:,}"
            found = f", not {len(value):,}" if isinstance(value, list) else ""
            is_long = isinstance(value, list) and len(value) > self.least and self.least != self.most
            code = "too_large" if is_long else "invalid"
            raise ValidationError([Fault((), f"Give a list of {size} items{found}.", code=code)])
        return value

    def read(self, value: Any) -> Any:
        items: list[Any] = []
        faults: list[Fault] = []
        partials = True
        for index, item in enumerate(self.checked_list(value)):
            try:
                items.append(self.item.read(item))
            except ValidationError as error:
                faults += [fault.under(index) for fault in faults_in(error)]
                items.append(error.valid_data)
                partials &= error.valid_data is not None
            if len(faults) >= MAX_FAULTS:
                break
        if faults:
            usable = partials and len(faults) < MAX_FAULTS
            raise ValidationError(faults, valid_data=items if usable else None)
        return tuple(items)

    def json_schema(self, refer: Refer) -> Json:
        item = self.item.json_schema(refer)
        sizes = {"minItems": self.least, "maxItems": self.most}
        array = {"type": "array", "items": item} | {key: size for key, size in sizes.items() if size}
        lone = self._lone_item.json_schema(refer)
        return {"anyOf": [array, lone]} if self.takes_lone_value else array


class Named(Wire):
    """A mapping whose keys the user chooses."""

    def __init__(self, item: Wire, most: int | None = None) -> None:
        super().__init__()
        self.item, self.most = item, most

    def read(self, value: Any) -> Any:
        value = {} if value == [] else value
        if not isinstance(value, dict) or len(value) > (self.most or len(value)):
            raise ValidationError(f"Give an object with at most {self.most} fields.")
        items, faults = {}, []
        for key, item in value.items():
            try:
                items[key] = self.item.read(item)
            except ValidationError as error:
                faults += [fault.under(key) for fault in faults_in(error)]
        if faults:
            raise ValidationError(faults)
        return items

    def json_schema(self, refer: Refer) -> Json:
        size = {"maxProperties": self.most} if self.most else {}
        return {"type": "object", "additionalProperties": self.item.json_schema(refer)} | size


def is_echo(field: Wire) -> bool:
    """Whether the field is filled in by the answer and ignored in a request."""
    return isinstance(field.item if isinstance(field, Named) else field, Echoed | EchoedObject)


class Interval(Wire):
    """`[lower, upper]`, either end of which may be open."""

    ends: Sequence[Bound] = (Bound("-Inf"), Bound("Inf"))

    def read(self, value: Any) -> Any:
        if not isinstance(value, list) or len(value) != 2:
            raise ValidationError("Give a list of two numbers: the lower end, and then the upper.")
        return tuple(None if end is None else field.read(end) for field, end in zip(self.ends, value, strict=True))

    def json_schema(self, refer: Refer) -> Json:
        ends = [or_null(end.json_schema(refer)) for end in self.ends]
        return {"type": "array", "prefixItems": ends, "minItems": 2, "maxItems": 2}


# The ranges that many fields share.
def raw_value() -> Number:
    return Number(-1e100, 1e100)


def raw_scale() -> Number:
    return Number(1e-100, 1e100)


def standard_scale() -> Number:
    return Number(1e-6, 1e6)


def shape_or_df() -> Number:
    return Number(0.01, 1e9)


def evidence_threshold() -> Number:
    return Number(1.001, 1e100)


def label() -> Text:
    return Text(200)
