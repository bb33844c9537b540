"""The options and answers of the preview endpoints, which show a parsed table or a summary of a batch."""

from collections.abc import Iterable, Mapping, Sequence

from schemas.analyses.batch import CONFIRMED, MAX_ROWS, PROBLEM_CODE, ColumnUse, FileOptions
from schemas.analyses.batch_query import option_value
from schemas.analyses.evidence import STRENGTHS
from schemas.data.columns import BATCH_TYPES
from schemas.hypotheses import Pair
from schemas.wire.faults import InvalidRequestError, given_twice
from schemas.wire.fields import Choice, Flag, Many, Named, Number, NumberOrWord, OrNull, Text, Whole
from schemas.wire.loading import Nested, load
from schemas.wire.problem import FieldProblem, OfferedCure, cures_field, question_field
from schemas.wire.record import Record, wire

MAX_SHOWN_CELLS = 2_000_000
MAX_LISTED = 100
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "}


class ShowOptions(FileOptions):
    """How to read a table, and how much of it to show."""

    header: bool | None = wire(Flag(), "Whether a row names the columns. Default: if it has words above numbers.", None)
    separator: str | None = wire(Choice(*SEPARATORS), "Between the cells of text. Default: what the rows show.", None)
    counts: bool = wire(Flag(), "Whether the numbers are counts, in which 1.000 may be a thousand.", False)
    rows: int = wire(Whole(0, MAX_ROWS), "The most rows to show. All are read and checked.", MAX_ROWS)


def show_options(pairs: Iterable[tuple[str, str]]) -> ShowOptions:
    document = {}
    for key, text in pairs:
        if key in document:
            raise InvalidRequestError(given_twice(key))
        document[key] = option_value(key, text)
    return load(ShowOptions, document)


class LineFault(Record):
    """A row or a cell that cannot be read."""

    row: int = wire(Whole(), "Its row among the table's, from 0.")
    line: int = wire(Whole(), "Its line in the file, or row in the sheet, from 1.")
    detail: str = wire(Text(), "What is wrong, and the cure.")
    question: str | None = question_field()
    cures: Sequence[OfferedCure] | None = cures_field()


class ShownColumn(Record):
    """A column, as it is written and as it is read."""

    name: str = wire(Text(), "Its name. One that is empty or repeated has the column's number added.")
    kind: str = wire(
        Choice("number", "code", "text", "empty"), "A `code` is digits that a number would change, such as 007."
    )
    cells: Sequence[str | None] = wire(Many(OrNull(Text())), "Each cell as it is written, or null if it is empty.")
    values: Sequence[float | str | None] | None = wire(
        OrNull(Many(OrNull(NumberOrWord(Number(), Text())))),
        "Each cell as a number: null if it is missing, and its text if it cannot be read. Null for a column of text, "
        "unless its cells are value labels: these are then their codes.",
    )
    levels: Sequence[str] | None = wire(Many(Text()), "Its value labels or categories, in the file's order.", None)
    wrong: int = wire(Whole(), "How many of its cells cannot be read as numbers.")
    problems: Sequence[LineFault] = wire(Many(Nested(LineFault)), f"The first {MAX_LISTED} of those.")


class TableReading(Record):
    """How a table was read."""

    header_line: int | None = wire(OrNull(Whole()), "The header's line. Null if no line is one.")
    has_names: bool = wire(Flag(), "Whether the table names its columns.")
    separator: str | None = wire(OrNull(Choice(*SEPARATORS)), "Null unless it is text with several columns.")
    decimal: str = wire(Choice("point", "comma"), "The decimal mark.")
    encoding: str | None = wire(OrNull(Text()), "Null unless it is text.")
    sheet: str | None = wire(OrNull(Text()), "The sheet that was read.")
    sheets: Sequence[str] = wire(Many(Text()), "All the workbook's sheets.")


class FittingType(Record):
    """A data type for whose rows the table has the columns."""

    type: str = wire(Choice(*BATCH_TYPES), "The type, as a batch takes it.")
    fields: Mapping[str, str] = wire(
        Named(Text()), "The column that is named like each field, or that holds reported results."
    )


class ShownTable(Record):
    """A table as the service reads it."""

    rows: int = wire(Whole(), "The number of rows, shown or not. Empty rows are left out.")
    lines: Sequence[int] = wire(Many(Whole()), "The line of each row that is shown.")
    columns: Sequence[ShownColumn] = wire(Many(Nested(ShownColumn)), "The columns.")
    problems: Sequence[LineFault] = wire(
        Many(Nested(LineFault)), f"The first {MAX_LISTED} rows that have too few or too many cells."
    )
    hidden: Sequence[int] = wire(Many(Whole()), "The rows, from 0, that a workbook hides or filters out.")
    questions: Sequence[FieldProblem] = wire(
        Many(Nested(FieldProblem)), "What could be read another way, such as a first row of years."
    )
    read_as: TableReading = wire(Nested(TableReading), "How it was read.")
    fits: Sequence[FittingType] = wire(Many(Nested(FittingType)), "For a batch. Those that use most columns first.")


class PreviewRow(Record):
    """A row of a batch."""

    line: int = wire(Whole(), "Its line in the file, or row in the sheet or the answer, from 1.")
    cells: Sequence[str | None] = wire(Many(OrNull(Text())), "Its cells as they are written.")
    log_bayes_factor: float | None = wire(OrNull(Number()), "Null for a bad row, or where a hypothesis is ruled out.")
    bayes_factor_text: str | None = wire(OrNull(Text()), "The Bayes factor in print, however large or small.")
    favors: str | None = wire(OrNull(Text()), "The hypothesis that predicted the row better. Null at a tie.")
    strength: str | None = wire(OrNull(Choice(*STRENGTHS)), "Kass and Raftery's label.")
    read_as: str | None = wire(OrNull(Text()), "How the row was understood.")
    problem: str | None = wire(OrNull(Text()), "Why the row has no result.")
    problem_code: str | None = wire(OrNull(Text()), PROBLEM_CODE)
    errors: Sequence[FieldProblem] | None = wire(
        Many(Nested(FieldProblem)), "Those of its faults that have a `question`. A cure holds for every row.", None
    )


class VerdictCount(Record):
    """How many rows have one verdict."""

    favors: str | None = wire(OrNull(Text()), "The hypothesis. Null at a tie.")
    strength: str | None = wire(OrNull(Choice(*STRENGTHS)), "Kass and Raftery's label.")
    rows: int = wire(Whole(), "The number of rows.")


class BatchPreview(Record):
    """What `/v1/batch` would answer to the same file and query, in brief. Every row is weighed."""

    summary: str = wire(Text(), "A sentence on all the rows.")
    comparison: Pair = wire(Nested(Pair), "The Bayes factor that each row gives.")
    names: Sequence[str] = wire(Many(Text()), "The names of the file's columns.")
    columns: ColumnUse = wire(Nested(ColumnUse), "Which columns were used.")
    rows: int = wire(Whole(), "The number of rows.")
    failed: int = wire(Whole(), "The number of rows with a `problem`.")
    verdicts: Sequence[VerdictCount] = wire(
        Many(Nested(VerdictCount)), "From the strongest for the numerator to the strongest for the denominator."
    )
    bad_rows: Sequence[PreviewRow] = wire(Many(Nested(PreviewRow)), f"The first {MAX_LISTED} with a `problem`.")
    good_rows: Sequence[PreviewRow] = wire(Many(Nested(PreviewRow)), f"The first {MAX_LISTED} with a result.")
    confirmed: Sequence[str] | None = wire(Many(Text()), CONFIRMED, None)
