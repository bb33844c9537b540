"""A request whose data are a table file, and whose other fields are text: in a query, or on a command line."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from schemas.analyses.batch import FileOptions
from schemas.analyses.batch_query import COLUMN_PREFIX, TEST_BOTH_WAYS, option_value
from schemas.data.reducible import TABLE_FORMS
from schemas.data.registry import DATA_TYPES
from schemas.data.summary import Summary
from schemas.data.table import CellValue, TableForm
from schemas.wire.codec import UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError, given_twice, quoted, suggestion
from schemas.wire.fields import Choice, Json, Many, Text, Wire, is_echo
from schemas.wire.loading import load
from schemas.wire.record import Declaration, Record, declarations

TABLE_KINDS: Mapping[str, type[Summary]] = {str(kind.tag): kind for kind in DATA_TYPES if kind.table_field}
"""The data that hold a table of their own, in their `table_field`."""
_FILE_KINDS = {**TABLE_KINDS, **{tag: form.reduces_to for tag, form in TABLE_FORMS.items()}}
_TYPE = Declaration(Choice(*_FILE_KINDS), "The type of data. With a `formula`, the default is `linear_model`.", None)
_CLUSTER = Declaration(Text(), "For a meta-analysis, the column that names the paper or lab of each estimate.", None)


class TableQuery(NamedTuple):
    kind: type[Summary]
    data: Json
    """Without the table."""
    request: Json
    file: FileOptions
    columns: Mapping[str, str]
    """The column that holds a field, where it has another name."""


def _places(request: type[Record], kind: type[Summary]) -> dict[str, Mapping[str, Declaration]]:
    table = kind.table_field or "table"
    data = {
        name: each
        for name, each in declarations(TABLE_FORMS.get(str(kind.tag), kind)).items()
        if name not in (table, "level_order") and not is_echo(each.field)
    }
    left_out = {"type", "data", "given", "rows", table, *data}
    return {
        "data": {"type": _TYPE, **data},
        "request": {name: each for name, each in declarations(request).items() if name not in left_out},
        "test": declarations(kind.test_kind),
        "file": declarations(FileOptions),
        "columns": {} if is_of_observations(kind) else {"cluster": _CLUSTER},
    }


def query_fields(request: type[Record], kinds: Iterable[type[Summary]] = ()) -> dict[str, Declaration]:
    """Every option, for the spec and the command's help."""
    found: dict[str, Declaration] = {}
    for kind in kinds or _FILE_KINDS.values():
        for fields in _places(request, kind).values():
            found |= {name: each for name, each in fields.items() if name not in found}
    return found


def lists_names(field: Wire) -> bool:
    return isinstance(field, Many) and isinstance(field.item, Text)


def takes_formula(tag: object) -> bool:
    """`tag` has not been validated."""
    return any(tag == kind.tag and issubclass(kind, TableForm) for kind in TABLE_KINDS.values())


def kind_named(pairs: Sequence[tuple[str, str]]) -> type[Summary] | None:
    stated = dict(pairs)
    if "formula" in stated:
        return _FILE_KINDS.get(stated.get("type", "linear_model"))
    return TABLE_KINDS.get(stated.get("type", ""))


def has_formula(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the query is for a table of observations."""
    return is_of_observations(kind_named(pairs) or Summary)


def is_of_observations(kind: type[Summary]) -> bool:
    """Whether its table has a formula."""
    return issubclass(kind, TableForm) or kind.table_use is not None


def table_query(request: type[Record], pairs: Sequence[tuple[str, str]]) -> TableQuery:
    """The fields of the data and of `test` stand alone. Their values are checked once the table is read."""
    kind = kind_named(pairs)
    if kind is None:
        raise InvalidRequestError(_no_kind(dict(pairs).get("type", "")))
    places = _places(request, kind)
    found: dict[str, Json] = {place: {} for place in places}
    faults = []
    for key, text in pairs:
        place = next((place for place, fields in places.items() if key in fields), None)
        if key.startswith(COLUMN_PREFIX) and not is_of_observations(kind):
            place, name, field = "columns", key.removeprefix(COLUMN_PREFIX), Text()
        elif place is None:
            cure = suggestion(key, query_fields(request, [kind]))
            faults.append(Fault((key,), f"There is no option {quoted(key)} for a `{kind.tag}` table here. {cure}"))
            continue
        else:
            name, field = key, places[place][key].field  # type: ignore[assignment]
        try:
            value = _value(name, field, text)
        except UnreadableError as error:
            faults.append(Fault((key,), str(error)))
            continue
        if name in found[place] and lists_names(field):
            value = found[place][name] + value
        elif name in found[place]:
            faults.append(given_twice(key))
        found[place][name] = value
    if found["test"] and "test" in found["request"]:
        faults.append(TEST_BOTH_WAYS)
    if faults:
        raise InvalidRequestError(*faults)
    rest = {"test": found["test"] or None} | found["request"]
    return TableQuery(
        kind, found["data"] | {"type": kind.tag}, rest, load(FileOptions, found["file"]), found["columns"]
    )


def _no_kind(tag: str) -> Fault:
    batch = "A table with a summary in each row is a batch."
    if tag in _FILE_KINDS and (use := _FILE_KINDS[tag].table_use):
        return Fault(("formula",), f"With a table file, add a `formula`: {use.formulas}. {batch}", code="required")
    return Fault(("type",), f"With a table file, give a `formula`, or a `type`: {', '.join(_FILE_KINDS)}. {batch}")


def _value(name: str, field: Wire, text: str) -> Any:
    if isinstance(field, Text | Choice):
        return text
    # A pattern of names may begin with a bracket too, but not with a quote inside it.
    json_starts = ("[",) if isinstance(field, Many) and isinstance(field.item, CellValue) else ('["', "[]")
    if lists_names(field) and not text.replace(" ", "").startswith(json_starts):
        return [each.strip() for each in text.split(",") if each.strip()]
    return option_value(name, text)
