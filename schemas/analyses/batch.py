"""The requests and the answer of `/v1/batch`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar, Self

from marshmallow import ValidationError

from schemas.analyses.evidence import STRENGTHS, ResolvedHypothesis
from schemas.analyses.request import Request
from schemas.data.columns import BATCH_TYPES, scalar_fields
from schemas.data.pooled import earlier_data
from schemas.data.subsets import SomeTypes
from schemas.data.summary import Summary
from schemas.hypotheses import Pair
from schemas.wire.faults import MAX_FAULTS, Fault, InvalidRequestError, Path, quoted, suggestion
from schemas.wire.fields import (
    Choice,
    Flag,
    Json,
    Many,
    Named,
    Number,
    OrNull,
    Refer,
    Text,
    Whole,
    Wire,
    faults_in,
    label,
)
from schemas.wire.loading import Nested, load
from schemas.wire.record import Record, declarations, needs, triggered_faults, wire

MAX_BATCH_BYTES = 64 * 2**20
TEXT_MEDIA_TYPE = "text/plain"
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 64_000_000
PROBLEM_CODE = "A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`."
CONFIRMED = "The doubts that arose, and that `confirm` listed."


class _Cell(Wire):
    """Any scalar. It is validated by its data field later, once the type is known."""

    def read(self, value: Any) -> Any:
        if not isinstance(value, str | int | float):
            raise ValidationError("Give a number, a word, true or false.")
        return value

    def json_schema(self, refer: Refer) -> Json:
        return {"anyOf": [{"type": kind} for kind in ("number", "string", "boolean")]}


def _read_constant(field: Wire, value: Any) -> Any:
    return field.read(value) if isinstance(field, Number) else field.read_cell(value)


class BatchOptions(Request):
    """How to read and weigh the rows of a batch."""

    type: str = wire(
        SomeTypes(*BATCH_TYPES, lack="cannot be sent as a batch", offered=(*BATCH_TYPES, "linear_model")),
        "The data type of every row.",
    )
    columns: Mapping[str, str | None] | None = wire(
        Named(OrNull(label()), most=MAX_COLUMNS),
        "The column that holds a field, where it has another name. Null, for a field or for any column's name, "
        "says that the column only passes through.",
        None,
    )
    constants: Mapping[str, Any] | None = wire(
        Named(OrNull(_Cell()), most=64),
        "Data fields that are the same in every row, such as `design`.",
        None,
        key="set",
    )
    given: Summary | None = wire(earlier_data(), "Earlier, independent data that every row learns from.", None)

    def subject_so_far(self) -> Summary | None:
        return BATCH_TYPES[self.type].blank() if self.has("type") else None

    @property
    def earlier(self) -> Summary | None:
        return self.given

    @property
    def data_sets(self) -> Sequence[tuple[Path, Summary]]:
        """The rows are not among them, since a doubt about one is only that row's problem."""
        return [(("given",), self.given)] if self.given else []

    @property
    def set_fields(self) -> Json:
        fields = scalar_fields(BATCH_TYPES[self.type])
        stated = (self.constants or {}).items()
        return {name: _read_constant(fields[name], value) for name, value in stated if value is not None}

    def fitted_to(self, rows: Summary) -> Self:
        """Adapt the options to rows whose type may differ from the batch's. Raises if they do not apply."""
        test, faults = self.test, list[Fault]()
        if self.hypotheses is not None and rows.hypothesis_kind is None:
            detail = f"`{rows.tag}` has two fixed models. Send such rows without `hypotheses`."
            raise InvalidRequestError(Fault(("hypotheses",), detail))
        if test is not None and type(test) is not rows.test_kind:
            stated = {name: value for name, value in test.to_json().items() if value != "two-sided"}
            try:
                test = load(rows.test_kind, stated)
            except InvalidRequestError as error:
                raise InvalidRequestError(*(fault.under("test") for fault in error.faults)) from None
        if test is not None:
            faults += (fault.under("test") for fault in triggered_faults(rows.test_faults(test)))
        for index, hypothesis in enumerate(self.hypotheses or ()):
            faults += (
                fault.under("hypotheses", index) for fault in triggered_faults(rows.hypothesis_faults(hypothesis))
            )
        if faults:
            raise InvalidRequestError(*faults)
        return self.replace(test=test)

    @needs("type", "columns")
    def check_columns(self) -> Iterator[Fault]:
        mapped = (name for name, column in (self.columns or {}).items() if column is not None)
        return self._unknown_fields("columns", mapped)

    @needs("type", "constants")
    def check_constants(self) -> Iterator[Fault]:
        fields = scalar_fields(BATCH_TYPES[self.type])
        yield from self._unknown_fields("set", self.constants or ())
        for name, value in (self.constants or {}).items():
            if name in fields and value is not None:
                try:
                    _read_constant(fields[name], value)
                except ValidationError as error:
                    yield from (fault.under("set", name) for fault in faults_in(error))

    def _unknown_fields(self, option: str, names: Iterable[str]) -> Iterator[Fault]:
        kind = BATCH_TYPES[self.type]
        fields = scalar_fields(kind)
        for name in islice((name for name in names if name not in fields), MAX_FAULTS):
            if name in declarations(kind.test_kind):
                cure = f"It belongs to the test, which is the same for all rows: give it as the option `{name}`."
            else:
                cure = kind.mistaken_fields.get(name) or suggestion(name, fields)
            yield Fault((option, name), f"`{self.type}` has no field {quoted(name)}. {cure}")

    @needs("compare")
    def check_one_comparison(self) -> Iterator[Fault]:
        yield Fault(("compare",), "A batch makes one comparison for each row: give one.", len(self.compare or ()) > 1)


class _RowList(Wire):
    """Rows are validated later, by column, so that a bad row does not fail the request."""

    def read(self, value: Any) -> Any:
        if not isinstance(value, list):
            raise ValidationError("Give a list with an object for each row.")
        return value

    def json_schema(self, refer: Refer) -> Json:
        return {"type": "array", "items": {"type": "object", "additionalProperties": True}, "maxItems": MAX_ROWS}


class BatchRequest(BatchOptions):
    """Many summaries of one type, as rows."""

    examples: ClassVar = {
        "Three t tests": {
            "type": "t_test",
            "test": {"alternative": "greater"},
            "rows": [
                {"study": "a", "t": 2.1, "n1": 20},
                {"study": "b", "t": 0.4, "n1": 35, "n2": 35},
                {"study": "c", "t": 3.3, "n1": 1},
            ],
        }
    }

    rows: list[Any] = wire(_RowList(), "The summaries. Columns that are not fields of the type pass through.")


class FileOptions(Record):
    """How to read a file."""

    decimal: str | None = wire(Choice("point", "comma"), "The decimal mark. Default: what the numbers show.", None)
    encoding: str | None = wire(Text(40), "The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.", None)
    sheet: str | None = wire(Text(100), "The name of a workbook's sheet. Default: the first.", None)


class TableOptions(FileOptions, BatchOptions):
    """How to read and weigh a file."""

    find: bool = wire(Flag(), "For the type `reported`: the file is plain text, in which to find the results.", False)

    @needs("type", "find")
    def check_find(self) -> Iterator[Fault]:
        yield Fault(
            ("find",),
            "Results are found in a text only with the type `reported`.",
            self.find and self.type != "reported",
        )


class ColumnUse(Record):
    """What became of the input's columns."""

    used: Sequence[str] = wire(Many(Text()), "The columns that were read.")
    passed_through: Sequence[str] = wire(Many(Text()), "The columns that were only copied.")
    fields: Mapping[str, str] = wire(Named(Text()), "The column that each field was read from.")


class RowResult(Record):
    """A row's own columns, and then these. A bad row has only a `problem` and its code, and null in the rest."""

    is_open = True

    bayes_factor: float = wire(OrNull(Number()), "The Bayes factor. Null where it is infinite or too large.")
    log_bayes_factor: float = wire(OrNull(Number()), "Its natural log. Null where a hypothesis is ruled out.")
    posterior_probability: float = wire(OrNull(Number(0, 1)), "The numerator's probability after the data.")
    favors: str | None = wire(OrNull(Text()), "The hypothesis that predicted the row better. Null at a tie.")
    strength: str | None = wire(OrNull(Choice(*STRENGTHS)), "Kass and Raftery's label.")
    numerical_error: float = wire(OrNull(Number()), "A cautious estimate of the log's absolute error.")
    problem: str | None = wire(OrNull(Text()), "Why the row has no result: the column, and the cure.")
    read_as: str | None = wire(OrNull(Text()), "How the row was understood, as in `t_test, two_groups, 20 and 20`.")
    problem_code: str | None = wire(OrNull(Text()), PROBLEM_CODE)


RESULT_COLUMNS = tuple(declarations(RowResult))


class BatchAnswer(Record):
    """Every row, in order, with its result."""

    hypotheses: Sequence[ResolvedHypothesis] = wire(Many(Nested(ResolvedHypothesis)), "The hypotheses.")
    comparison: Pair = wire(Nested(Pair), "The Bayes factor that each row gives.")
    columns: ColumnUse = wire(Nested(ColumnUse), "Which columns were used.")
    rows: Sequence[RowResult] = wire(Many(Nested(RowResult)), "The rows.")
    failed: int = wire(Whole(), "The number of rows with a `problem`.")
    confirmed: Sequence[str] | None = wire(Many(Text()), CONFIRMED, None)
