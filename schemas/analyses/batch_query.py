"""Parsing a batch's options from a query string or a command line."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

from schemas.analyses.batch import TableOptions
from schemas.data.columns import BATCH_TYPES, scalar_fields
from schemas.wire.codec import UnreadableError, parse_json
from schemas.wire.faults import Fault, InvalidRequestError, given_twice, quoted, suggestion
from schemas.wire.fields import Json, Many, Text
from schemas.wire.loading import load
from schemas.wire.record import Record, declarations

R = TypeVar("R", bound=Record)

TABLE_OPTIONS = {
    name: each for name, each in declarations(TableOptions).items() if name not in ("columns", "constants")
}
TEST_OPTIONS = {
    name: each for kind in reversed(BATCH_TYPES.values()) for name, each in declarations(kind.test_kind).items()
}
COLUMN_PREFIX = "column."
SET_PREFIX = "set."
TEST_BOTH_WAYS = Fault(("test",), "Give the fields of `test` one by one or as JSON, not both ways.")
_NUMBER_LIST = re.compile(r"\[ *-?[\d.]+ *(,.*)?\]")
_STRING_OPTIONS = ("type", "decimal", "encoding", "sheet")


def table_options(pairs: Iterable[tuple[str, str]]) -> TableOptions:
    return options_in(TableOptions, pairs)


def options_in(record: type[R], pairs: Iterable[tuple[str, str]]) -> R:
    """The fields of `test` may be given as options of their own, as in `scale=1`."""
    declared = declarations(record)
    own = {name: each.field for name, each in declared.items() if name not in ("columns", "constants")}
    document: Json = {}
    test: Json = {}
    columns: Json = {}
    constants: Json = {}
    faults = []
    for key, text in pairs:
        value: Any
        try:
            if key.startswith(COLUMN_PREFIX):
                target, name, value = columns, key.removeprefix(COLUMN_PREFIX), text or None
            elif key.startswith(SET_PREFIX):
                target, name, value = constants, key.removeprefix(SET_PREFIX), option_value(key, text)
            elif isinstance(field := own.get(key), Many) and isinstance(field.item, Text):
                document[key] = [*document.get(key, ()), *names_in_option(text)]
                continue
            elif key in TEST_OPTIONS or key in own:
                target, name, value = test if key in TEST_OPTIONS else document, key, option_value(key, text)
            else:
                faults.append(_unknown_option(key, own))
                continue
        except UnreadableError as error:
            faults.append(Fault((key,), str(error)))
            continue
        if name in target:
            faults.append(given_twice(key))
        target[name] = value
    if test and "test" in document:
        faults.append(TEST_BOTH_WAYS)
    parts = {"test": test, "columns": columns, "set": constants}
    try:
        options = load(record, {name: each for name, each in parts.items() if each} | document)
    except InvalidRequestError as error:
        raise InvalidRequestError(*faults, *error.faults) from None
    if faults:
        raise InvalidRequestError(*faults)
    return options


def _unknown_option(key: str, own: Iterable[str]) -> Fault:
    if key in ("outcomes", "by"):
        cure = "It is for a table of observations. Add a `formula`, or `outcomes` for a correlation matrix."
    elif "given" not in own:
        cure = suggestion(key, [*own, *TEST_OPTIONS])
    elif any(key in scalar_fields(kind) for kind in BATCH_TYPES.values()):
        cure = f"To give a data field to every row, use `{SET_PREFIX}{key}`."
    else:
        cure = suggestion(key, [*own, *TEST_OPTIONS, f"{COLUMN_PREFIX}FIELD", f"{SET_PREFIX}FIELD"])
    return Fault((key,), f"There is no option {quoted(key)}. {cure}", code="unknown_field")


def names_in_option(text: str) -> Any:
    """A list of names, with commas or as JSON."""
    # A pattern may begin with a bracket too, but not with a quote inside it.
    if text.replace(" ", "").startswith(('["', "[]")) or _NUMBER_LIST.fullmatch(text):
        return parse_json(text.encode(errors="replace"))
    return [each.strip() for each in text.split(",") if each.strip()]


def option_value(key: str, text: str) -> Any:
    """Parse an option as JSON if possible, and otherwise keep it as a string."""
    if key in _STRING_OPTIONS:
        return text
    if key == "null_interval":
        return [option_value("", end.strip(' "')) for end in text.strip("[]").split(",")]
    try:
        return parse_json(text.encode(errors="replace"))
    except UnreadableError:
        if text.lstrip().startswith(("{", "[")):
            raise
    with suppress(ValueError):
        if text.lstrip("+-")[:1] in tuple(".0123456789") and "_" not in text:  # such as .5, which is not JSON
            return float(text)
    return text
