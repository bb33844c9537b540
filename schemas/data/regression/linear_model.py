"""Raw observations and a formula."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from marshmallow import ValidationError

from schemas.constraints import Level
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import Reading, Summary
from schemas.hypotheses import ConstrainedHypothesis, LinearModelTest
from schemas.wire.faults import Fault, quoted
from schemas.wire.fields import Echoed, Json, Many, Named, Refer, Text, Wire, label
from schemas.wire.formats import NOT_A_ROW
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

MAX_FORMULA = 4000
MAX_VARIABLES = 256
MAX_STACKED = 1000
MAX_TABLE_COLUMNS = 100_000
_CELL = {"type": ["number", "string", "boolean", "null"]}


class FileTable(NamedTuple):
    """Stands in a request for a table that came as a file. No JSON can spell one."""

    block: Any


class RawTable(Wire):
    """Only its shape is checked here. The cells of the columns in use are read later, a column at a time."""

    def read(self, value: Any) -> Any:
        if isinstance(value, FileTable):
            return value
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


class LinearModelData(Summary):
    """Raw observations and a formula: factors, covariates and random terms."""

    tag = "linear_model"
    listing = Listing("ANOVA, regression or mixed model", Purpose.MEANS, start="observations")
    has_posterior = True
    test_kind, hypothesis_kind = LinearModelTest, ConstrainedHypothesis
    table_field = "table"
    type_sets_hypotheses = False
    examples: ClassVar = {
        "Linear model": {
            "data": {
                "type": "linear_model",
                "formula": "score ~ group + age",
                "table": {
                    "score": [12.1, 14.3, 11.8, 15.2, 13.0, 16.9, 15.4, 18.1, 14.7, 17.5],
                    "group": ["control"] * 5 + ["treated"] * 5,
                    "age": [23, 35, 28, 41, 30, 33, 26, 44, 22, 38],
                },
            }
        },
        "Ordered doses": {
            "data": {
                "type": "linear_model",
                "formula": "relief ~ dose + (1 | id)",
                "table": {
                    "relief": [3.1, 4.0, 5.2, 2.2, 3.6, 3.9, 4.4, 4.3, 6.1, 3.0, 4.4, 4.6],
                    "dose": ["low", "mid", "high"] * 4,
                    "id": [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4],
                },
            },
            "hypotheses": [
                {"name": "none", "terms": []},
                {"name": "any", "terms": ["dose"]},
                {
                    "name": "rising",
                    "terms": ["dose"],
                    "constraints": [{"term": "dose", "increasing": ["low", "mid", "high"]}],
                },
            ],
        },
    }

    formula: str = wire(Text(MAX_FORMULA), "The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.")
    table: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]] | FileTable | None = wire(
        RawTable(),
        "The observations, as columns by name or as a list of rows. A request needs it; no answer has it.",
        None,
    )
    factors: Sequence[str] = wire(
        Many(label(), 0, MAX_VARIABLES), "Columns whose values are levels. An answer lists them all.", ()
    )
    covariates: Sequence[str] = wire(
        Many(label(), 0, MAX_VARIABLES), "Columns whose values are amounts, with a slope. An answer lists them all.", ()
    )
    wide: Wide | None = wire(Nested(Wide), "For a table with a row for each subject: the columns to stack.", None)
    n: int | None = wire(Echoed(), "In an answer, the number of rows used.", None)
    dropped: int | None = wire(Echoed(), "In an answer, the number of rows left out for a missing value.", None)
    levels: Mapping[str, int] | None = wire(
        Named(Echoed(), MAX_VARIABLES), "In an answer, how many levels each factor has.", None
    )

    @needs("table")
    def check_table(self) -> Iterator[Fault]:
        yield Fault(("table",), "Add `table`: the observations, as columns by name or as rows.", self.table is None)

    @needs("factors", "covariates")
    def check_roles(self) -> Iterator[Fault]:
        for index, name in enumerate(self.covariates):
            if name in self.factors:
                yield Fault(("covariates", index), f"{quoted(name)} is also in `factors`. List it in one of the two.")

    @property
    def reading(self) -> Reading:
        roles = [f"{name} ({count} levels)" for name, count in (self.levels or {}).items()]
        roles += [f"{name} (covariate)" for name in self.covariates]
        return (", ".join([f"{self.n} rows", *roles]),)

    def to_json(self) -> Json:
        return {key: value for key, value in super().to_json().items() if key != "table"}
