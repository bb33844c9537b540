"""A table of observations and a formula: a form of input that any data type can take."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from marshmallow import ValidationError

from schemas.constraints import Level
from schemas.wire.faults import Fault, quoted
from schemas.wire.fields import Echoed, Json, Many, Named, Refer, Text, Wire, label
from schemas.wire.formats import NOT_A_ROW
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

MAX_FORMULA = 4000
MAX_VARIABLES = 256
MAX_STACKED = 1000
MAX_LEVELS = 1000
MAX_GROUP_LEVELS = 100_000
MAX_MISSING = 100
MAX_TABLE_COLUMNS = 100_000
_CELL = {"type": ["number", "string", "boolean", "null"]}


class RawTable(Wire):
    """Only its shape is checked here. The cells of the columns in use are read later, a column at a time."""

    def read(self, value: Any) -> Any:
        if not isinstance(value, dict | list) or not value:
            raise ValidationError('Give columns by name, as in {"y": [1.2, 3.4], "a": ["u", "v"]}, or a list of rows.')
        if isinstance(value, dict):
            odd = next((name for name, column in value.items() if type(column) is not list), None)
            if odd is not None:
                raise ValidationError([Fault((odd,), "Give a column as a list, with a value for each row.")])
        elif set(map(type, value)) != {dict}:
            row = next(index for index, row in enumerate(value) if type(row) is not dict)
            raise ValidationError([Fault((row,), NOT_A_ROW)])
        return value

    def json_schema(self, refer: Refer) -> Json:
        columns = {"type": "object", "additionalProperties": {"type": "array", "items": _CELL}, "minProperties": 1}
        rows = {"type": "array", "items": {"type": "object", "additionalProperties": _CELL}, "minItems": 1}
        return {"anyOf": [columns, rows]}


class CellValue(Level, Text):
    """What a cell holds, kept as its label. As with any text, a list of one may be given as the value alone."""


class LevelList(Many):
    def __init__(self) -> None:
        super().__init__(CellValue(), 1, MAX_GROUP_LEVELS)

    def read(self, value: Any) -> Any:
        levels = super().read(value)
        firsts: dict[str, int] = {}
        for index, level in enumerate(levels):
            if firsts.setdefault(level, index) != index:
                raise ValidationError([Fault((index,), f"{quoted(level)} is listed twice. List it once.")])
        return levels


class _LevelsOrCount(LevelList):
    """An answer has a count here. A request may have one too, so that an answer's data can be sent again."""

    def read(self, value: Any) -> Any:
        return Echoed().read(value) if type(value) in (int, float) else super().read(value)

    def json_schema(self, refer: Refer) -> Json:
        return {"anyOf": [super().json_schema(refer), Echoed().json_schema(refer)]}


def missing_values() -> Any:
    return wire(Many(CellValue(), 0, MAX_MISSING), "Values that mean missing in every column, such as -99.", None)


STATES_LEVELS = 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is a factor.'


class Wide(Record):
    """How to stack a table that has a row for each subject, and a column for each measurement."""

    outcome: str = wire(label(), "The formula's name for the stacked values.")
    subject: str | None = wire(
        label(), "The column that names each row's subject. A name that is no column stands for the row's number.", None
    )
    columns: Mapping[str, Mapping[str, str]] = wire(
        Named(Named(Level(), 16), MAX_STACKED),
        'The columns to stack, each with its conditions, as in {"pre": {"time": "t1"}, "post": {"time": "t2"}}.',
    )

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(name for levels in self.columns.values() for name in levels))

    def check_columns(self) -> Iterator[Fault]:
        yield Fault(("columns",), "Name at least two columns to stack.", len(self.columns) < 2)
        conditions = self.conditions
        for column, levels in self.columns.items():
            if lacking := next((name for name in conditions if name not in levels), None):
                yield Fault(("columns", column), f"Add this column's level of {quoted(lacking)}, as others have.")
        for field, taken in (("outcome", conditions), ("subject", [*conditions, *self.columns, self.outcome])):
            if (name := getattr(self, field)) in taken:
                yield Fault((field,), f"{quoted(name)} has another use in `wide`. Choose another name.")


class TableForm(Record):
    """The fields of a table and a formula."""

    formula: str = wire(Text(MAX_FORMULA), "The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.")
    table: Any = wire(
        RawTable(),
        "The observations, as columns by name or as a list of rows. A request needs it; no answer has it.",
        None,
    )
    """None where it comes as a file. Once `service.frames` has read it, this holds the observations."""
    factors: Sequence[str] = wire(
        Many(label(), 0, MAX_VARIABLES), "Columns whose values are levels. An answer lists them all.", ()
    )
    covariates: Sequence[str] = wire(
        Many(label(), 0, MAX_VARIABLES), "Columns whose values are amounts, with a slope. An answer lists them all.", ()
    )
    wide: Wide | None = wire(Nested(Wide), "For a table with a row for each subject: the columns to stack.", None)
    missing: Sequence[str] | None = missing_values()
    levels: Mapping[str, Any] | None = wire(
        Named(_LevelsOrCount(), MAX_VARIABLES),
        f"{STATES_LEVELS} An answer has each factor's number of levels here, which a request ignores.",
        None,
    )
    level_order: Mapping[str, Sequence[str]] | None = wire(
        Named(LevelList(), MAX_VARIABLES),
        "In an answer, the lists that `levels` gave. They hold again when the answer's data are sent back.",
        None,
    )

    @property
    def stated_levels(self) -> dict[str, Sequence[str]]:
        lists = {name: each for name, each in (self.levels or {}).items() if not isinstance(each, int)}
        return {**(self.level_order or {}), **lists}

    @needs("levels", "level_order", "covariates", "missing")
    def check_levels(self) -> Iterator[Fault]:
        for name, levels in self.stated_levels.items():
            detail = f"{quoted(name)} is also in `covariates`. List it in one of the two."
            yield Fault(("levels", name), detail, name in self.covariates)
            for level in (each for each in self.missing or () if each in levels):
                yield Fault(("levels", name), f"{quoted(level)} is also in `missing`. List it in one of the two.")

    @needs("factors", "covariates")
    def check_roles(self) -> Iterator[Fault]:
        for index, name in enumerate(self.covariates):
            if name in self.factors:
                yield Fault(("covariates", index), f"{quoted(name)} is also in `factors`. List it in one of the two.")

    def to_json(self) -> Json:
        return {key: value for key, value in super().to_json().items() if key != "table"}
