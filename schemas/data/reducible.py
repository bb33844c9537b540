"""A table and a formula in place of a type's usual data, to which `service.frames.reductions` reduces them."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from schemas.data.registry import DATA_TYPES
from schemas.data.summary import Summary
from schemas.data.table import MAX_FORMULA, CellValue, LevelList, TableForm
from schemas.wire.faults import Fault, Path
from schemas.wire.fields import Echoed, EchoedObject, Json, Refer, Text
from schemas.wire.record import declarations, needs, wire


class ReducibleTable(TableForm):
    """The base of each type's table form. It adds the options that the type lists in its `table_use`."""

    reduces_to: ClassVar[type[Summary]]

    dropped: int | None = wire(Echoed(), "In an answer, the number of rows left out as missing or unpaired.", None)
    summary: Json | None = wire(EchoedObject(), "In an answer, the statistics that the table was reduced to.", None)

    @classmethod
    def spec_extensions(cls, refer: Refer) -> Json:
        return {"title": f"{cls.reduces_to.listing.title}, from a table", "x-table": True}

    @classmethod
    def field_extensions(cls, key: str) -> Json:
        return {} if key in cls.setting_names() else {"x-table": True}

    @classmethod
    def setting_names(cls) -> list[str]:
        """The fields that the reduced data take over as they are, such as `mu`."""
        own, shared = declarations(cls.reduces_to), declarations(ReducibleTable)
        return [name for name in declarations(cls) if name in own and name not in shared]

    @property
    def settings(self) -> Json:
        values = {name: getattr(self, name) for name in self.given_fields(*self.setting_names())}
        return {name: list(each) if isinstance(each, tuple) else each for name, each in values.items()}

    @needs("covariates")
    def check_no_covariates(self) -> Iterator[Fault]:
        detail = f"A `{self.tag}` takes each column's role from the formula. Drop `covariates`."
        yield Fault(("covariates",), detail, bool(self.covariates))


def _table_form(kind: type[Summary]) -> type[ReducibleTable]:
    assert kind.table_use is not None
    formulas, options = kind.table_use
    own = declarations(kind)
    fields = {"formula": wire(Text(MAX_FORMULA), f"The columns to use: {formulas}.")}
    if "groups" in options:
        about = 'The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.'
        fields["groups"] = wire(LevelList(), about, None)
    if "success" in options:
        fields["success"] = wire(CellValue(), "The outcome that is counted. Default: 1, true, yes or y.", None)
    fields |= {name: wire(*own[name]) for name in options if name not in fields}
    left_out = own.keys() - fields.keys() - declarations(ReducibleTable).keys()
    namespace = {
        "__doc__": f"A table of observations and a formula, which are reduced to `{kind.tag}` data.",
        "__annotations__": dict.fromkeys(fields, Any),
        "tag": kind.tag,
        "reduces_to": kind,
        "mistaken_fields": dict.fromkeys(left_out, "With a `formula`, the table and the formula settle it. Drop it."),
    }
    return type(f"{kind.__name__.removesuffix('Data')}Table", (ReducibleTable,), namespace | fields)


TABLE_FORMS: Mapping[str, type[ReducibleTable]] = {
    str(kind.tag): _table_form(kind) for kind in DATA_TYPES if kind.table_use
}


def table_form_of(data: Any) -> type[ReducibleTable] | None:
    """The form in which to load unvalidated data, if they are a table to reduce."""
    if not (isinstance(data, dict) and isinstance(tag := data.get("type"), str) and tag in TABLE_FORMS):
        return None
    has_table = data.get("table") is not None and "table" not in declarations(TABLE_FORMS[tag].reduces_to)
    return TABLE_FORMS[tag] if has_table or data.get("formula") is not None else None


def tables_in(request: Any) -> Iterator[Path]:
    """The path of each table to reduce in an unvalidated request."""
    if not isinstance(request, dict):
        return
    places: list[tuple[Path, Any]] = [((key,), request.get(key)) for key in ("data", "given")]
    places += _items(("looks",), request.get("looks"))
    for path, data in places:
        if table_form_of(data):
            yield path
        elif isinstance(data, dict) and data.get("type") == "pooled":
            yield from (at for at, study in _items((*path, "studies"), data.get("studies")) if table_form_of(study))


def _items(path: Path, items: Any) -> list[tuple[Path, Any]]:
    return [((*path, index), item) for index, item in enumerate(items)] if isinstance(items, list) else []
