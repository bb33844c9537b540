"""A table as the service parses it, for clients such as the dashboard that have no parser of their own."""

import io
from collections.abc import Mapping, Sequence
from heapq import nsmallest

import numpy as np

from schemas.analyses.previews import (
    MAX_LISTED,
    MAX_SHOWN_CELLS,
    SEPARATORS,
    FittingType,
    LineFault,
    ShownColumn,
    ShownTable,
    ShowOptions,
    TableReading,
)
from schemas.data.columns import BATCH_TYPES, scalar_fields
from schemas.data.reported.mentions import mentions
from schemas.data.reported.text import normalised
from schemas.wire.codec import TooLargeError
from schemas.wire.faults import Cure, Fault, InvalidRequestError, ask, quoted
from schemas.wire.formats import Format
from schemas.wire.problem import FieldProblem, offered
from schemas.wire.record import REQUIRED, declarations
from service.analyses.batch.bodies import LIMITS
from service.tables.columns import MIXED, as_text, is_missing
from service.tables.names import distinct, plain_name
from service.tables.numbers import unread_fault
from service.tables.options import ReadOptions, Shape
from service.tables.reading import open_table
from service.tables.table import Block, Table

_IDENTIFIER = r"^\s*(?:0[0-9]+|[0-9]{16,})\s*$"
_SAMPLED_ROWS = 100
_SAMPLED_COLUMNS = 50
_LONGEST_RESULT = 300
_YEARS = (1900, 2100)


def shown_table(body: bytes, is_gzipped: bool, table_format: Format, options: ShowOptions) -> ShownTable:
    if options.separator and not table_format.is_delimited:
        raise InvalidRequestError(Fault(("separator",), "Only CSV and TSV have a separator. Drop `separator`."))
    if options.header is False and not (table_format.is_delimited or table_format is Format.XLSX):
        raise InvalidRequestError(Fault(("header",), "This format always names its columns. Drop `header`."))
    shape = Shape(options.header, SEPARATORS.get(options.separator or ""))
    reading = ReadOptions(LIMITS, decimal=options.decimal, encoding=options.encoding, sheet=options.sheet, shape=shape)
    table = open_table(io.BytesIO(body), table_format, reading, is_gzipped=is_gzipped)
    block, names = table.whole(), distinct([name.strip() for name in table.names])
    # Ignore the empty column made by a trailing space or comma. A trailing tab is a real, empty spreadsheet cell.
    if table.dialect.separator != "\t" and len(names) > 1 and not table.names[-1]:
        names = names[:-1] if block.cells.to_series(len(names) - 1).is_null().all() else names
    if min(len(block), options.rows) * len(names) > MAX_SHOWN_CELLS:
        most = MAX_SHOWN_CELLS // len(names)
        raise TooLargeError(f"With these columns, {most:,} rows can be shown. Send fewer, or set `rows`.")
    is_guessed = options.header is None and not any(table.names)
    return ShownTable(
        rows=len(block),
        lines=block.lines[: options.rows].tolist(),
        columns=[_column(block, position, name, options) for position, name in enumerate(names)],
        problems=_first_faults(block, block.problems),
        hidden=np.flatnonzero(np.isin(block.lines, block.hidden)).tolist(),
        questions=[FieldProblem.of(_names_or_data(block))] if is_guessed and _may_be_names(block) else [],
        read_as=_describe_format(table),
        fits=_fitting_types(names) or _reported_fit(block, names),
    )


def _column(block: Block, position: int, name: str, options: ShowOptions) -> ShownColumn:
    text = as_text(block.cells.to_series(position))
    cells = text.head(options.rows).str.strip_chars().replace("", None).to_list()
    is_empty = is_missing(text).all()
    levels = None if position in block.unordered else block.categories.get(position)
    if not is_empty and not block.holds_numbers(position):
        return ShownColumn(name=name, kind="text", cells=cells, values=None, levels=levels, wrong=0, problems=[])
    numbers, wrong = block.numbers(position, is_count=options.counts)
    wrong |= dict.fromkeys(np.flatnonzero(np.isinf(numbers)).tolist(), "Give a finite number, or leave it empty.")
    shown = numbers[: options.rows]
    values = np.where(np.isfinite(shown), shown.astype(object), np.array(None)).tolist()
    for row in wrong:
        if row < len(values):
            values[row] = cells[row]
    kind = "empty" if is_empty else "code" if text.str.contains(_IDENTIFIER).any() else "number"
    if position in block.categories and block.cells.dtypes[position] == MIXED:
        kind = "text"  # its cells are value labels, and its values are their codes
    faults = _first_faults(block, wrong)
    return ShownColumn(
        name=name, kind=kind, cells=cells, values=values, levels=levels, wrong=len(wrong), problems=faults
    )


def _may_be_names(block: Block) -> bool:
    """Whether a first row with numbers could name the columns, as years, hours or doses do. The rules are empirical."""
    places = [at for at in range(min(len(block.names), _SAMPLED_COLUMNS)) if block.holds_numbers(at)]
    if len(block) < 2 or not places:
        return False
    columns = [block.numbers(at) for at in places]
    values = np.array([each.values[:_SAMPLED_ROWS] for each in columns])
    has_number = np.isfinite(values[:, 0])
    top, below = values[has_number, 0], values[has_number, 1:]
    below, steps = below[np.isfinite(below)], np.diff(top)
    if not len(top) or not len(below):
        return False
    if any(0 in wrong and 1 not in wrong for _, wrong in columns):
        return True  # a word above numbers, beside a number above numbers
    if (top % 1).any() or (steps <= 0).any():
        return False
    is_even = len(set(steps)) == 1
    if _YEARS[0] <= top[0] and top[-1] <= _YEARS[1]:
        return is_even or not _YEARS[0] <= np.median(below) <= _YEARS[1]
    if len(top) < 2 or len(block) < 4:
        return False
    is_far = np.abs(top - np.median(below)).max() > 2 * np.ptp(below)
    return bool((is_even and len(top) > 2) or is_far or np.mean(below % 1 > 0) > 0.5)


def _names_or_data(block: Block) -> Fault:
    cells = ", ".join(quoted(as_text(column[:1])[0] or "") for column in block.cells[:, :5])
    return ask(
        ("header",),
        f"The first row ({cells}{', …' * (len(block.names) > 5)}) could be the names of the columns, or data.",
        "Set `header` to say which.",
        Cure("It names the columns", query={"header": "true"}),
        Cure("It is data", query={"header": "false"}),
    )


def _first_faults(block: Block, details: Mapping[int, str]) -> list[LineFault]:
    faults = {row: unread_fault((), details[row]) for row in nsmallest(MAX_LISTED, details)}
    return [
        LineFault(row=row, line=int(block.lines[row]), detail=each.detail, question=each.question, cures=offered(each))
        for row, each in faults.items()
    ]


def _describe_format(table: Table) -> TableReading:
    dialect, is_text = table.dialect, table.dialect.format.is_delimited
    separator = next(name for name, mark in SEPARATORS.items() if mark == dialect.separator)
    return TableReading(
        header_line=dialect.header_line or None,
        has_names=any(table.names),
        separator=separator if is_text and len(table.names) > 1 else None,
        decimal="point" if table.notation.mark == "." else "comma",
        encoding=dialect.encoding if is_text else None,
        sheet=dialect.sheet,
        sheets=dialect.sheets,
    )


def _reported_fit(block: Block, names: Sequence[str]) -> list[FittingType]:
    """Results as papers print them are known by their cells. If several columns have them, none is chosen."""

    def is_result(text: str) -> bool:
        return any(mentions(normalised(text[:_LONGEST_RESULT])))

    def has_results(position: int) -> bool:
        cells = as_text(block.cells.to_series(position).head(_SAMPLED_ROWS)).drop_nulls()
        # Under a name that is itself a result, the first row would be lost.
        return 2 * sum(map(is_result, cells)) > len(cells) and not is_result(names[position])

    found = [name for at, name in enumerate(names[:_SAMPLED_COLUMNS]) if has_results(at)]
    return [FittingType(type="reported", fields={"text": found[0]} if len(found) == 1 else {})] if found else []


def _fitting_types(names: Sequence[str]) -> list[FittingType]:
    columns, fits = {plain_name(name): name for name in names}, []
    for tag, kind in BATCH_TYPES.items():
        fields = {field: columns[plain_name(field)] for field in scalar_fields(kind) if plain_name(field) in columns}
        required = {name for name, each in declarations(kind).items() if each.default is REQUIRED}
        needs = [required.union(form.needs) for form in kind.forms] or [required]
        if fields and any(each <= fields.keys() for each in needs):
            meant = kind.fields_to_read(fields.keys())
            fits.append(FittingType(type=tag, fields={field: fields[field] for field in fields if field in meant}))
    return sorted(fits, key=lambda each: -len(each.fields))
