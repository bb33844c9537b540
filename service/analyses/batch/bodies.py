"""A batch that is held in memory, and so has limits."""

import gc
import io
import math
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import NamedTuple

from schemas.analyses.batch import MAX_BATCH_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, BatchRequest, TableOptions
from schemas.analyses.table_query import TableQuery
from schemas.data.regression.linear_model import MAX_TABLE_COLUMNS
from schemas.wire.codec import check_keys, parse_without_checking_keys
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.analyses.batch.answer import Answered, answered, reading_of, write_answer
from service.analyses.batch.many_outcomes import TermTable
from service.analyses.batch.plan import Plan
from service.numerics.budget import Items, first_of
from service.tables.objects import table_of_rows
from service.tables.options import Limits
from service.tables.reading import open_table, read_within
from service.tables.table import Block, Table, block_rows

LIMITS = Limits(MAX_COLUMNS, MAX_ROWS, MAX_CELLS, MAX_BATCH_BYTES, "`bayes-evidence batch` has no such limit.")
OBSERVATION_LIMITS = replace(LIMITS, columns=MAX_TABLE_COLUMNS)
_ROWS_WITHOUT_A_TRIAL = 10_000
_ROWS_IN_A_TRIAL = 256
_ROWS_AT_ONCE, _THREADS = 2**15, 2
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class Output(NamedTuple):
    data: bytes
    encoding: str
    """Of CSV or TSV."""
    failed: int


def answer_file(body: bytes, is_gzipped: bool, own_format: Format, options: TableOptions, wanted: Format) -> Output:
    table = open_table(io.BytesIO(body), own_format, reading_of(options, LIMITS), is_gzipped=is_gzipped)
    return _answer(table, Plan.of(options, table.first), wanted)


def answer_observations(body: bytes, is_gzipped: bool, own_format: Format, query: TableQuery, wanted: Format) -> Output:
    return _written(TermTable.of_file(io.BytesIO(body), own_format, is_gzipped, query, OBSERVATION_LIMITS), wanted)


def _written(table: TermTable, wanted: Format) -> Output:
    sink = io.BytesIO()
    table.write(sink, wanted)
    return Output(sink.getvalue(), table.source.encoding, table.failed)


def answer_json(body: bytes, is_gzipped: bool, wanted: Format) -> Output:
    body = read_within(io.BytesIO(body), LIMITS, is_gzipped=is_gzipped)
    refuse_too_many(body)
    was_collecting = gc.isenabled()
    gc.disable()  # its passes over a million new objects take longer than the parsing, and find nothing
    try:
        document = parse_without_checking_keys(body)
        is_model = isinstance(document, dict) and document.get("type") == "linear_model"
        if not is_model:
            request = load(BatchRequest, document)
            table = table_of_rows(request.rows, reading_of(request, LIMITS))
        check_keys(body)  # after the limits, whose refusals must be quick
    finally:
        if was_collecting:
            gc.enable()
    if is_model:
        return _written(TermTable.of_json(document, OBSERVATION_LIMITS), wanted)
    return _answer(table, Plan.of(request, table.first), wanted)


def refuse_too_many(body: bytes) -> None:
    """Before it is parsed, which takes a second and twenty times the size of a body of tiny objects."""
    brackets = body.translate(None, _NOT_BRACKETS)
    LIMITS.check_rows(len(brackets) // 4, 1)  # a row may have one nested cell
    if len(brackets) > 2 * MAX_ROWS and b"[" + b"{}" * (MAX_ROWS + 1) in brackets:
        LIMITS.check_rows(MAX_ROWS + 1, 1)


def refuse_too_slow(plan: Plan, blocks: list[Block]) -> None:
    if (size := sum(map(len, blocks))) > _ROWS_WITHOUT_A_TRIAL:
        with first_of(Items("rows", size, "rows"), _ROWS_IN_A_TRIAL):
            plan.results(plan.read(blocks[len(blocks) // 2].part(0, _ROWS_IN_A_TRIAL)))


def _parts(rows: Block) -> list[Block]:
    """Equal and few, since threads share the work well only while NumPy and polars have long columns to work on."""
    count = math.ceil(len(rows) / min(_ROWS_AT_ONCE, block_rows(len(rows.names))))
    if count <= 1:
        return [rows]
    size = math.ceil(len(rows) / (count + -count % _THREADS))
    return [rows.part(start, start + size) for start in range(0, len(rows), size)]


def _answer(table: Table, plan: Plan, wanted: Format) -> Output:
    parts = _parts(rows := table.whole())  # so that every limit is met before any row is weighed
    if wanted is Format.JSON and table.dialect.format is not Format.JSON:  # each row repeats the names
        LIMITS.check_rows(len(rows), sum(len(name) + 4 for name in table.names) // 4)
    refuse_too_slow(plan, parts)
    sink, context, threads = io.BytesIO(), copy_context(), ThreadPoolExecutor(_THREADS)  # the context holds the budget

    def answer(part: Block) -> Answered:
        return context.copy().run(answered, plan, part)

    try:
        answers = threads.map(answer, parts) if len(parts) > 1 else map(answer, parts)
        failed = write_answer(sink, wanted, table.dialect, plan, answers)
    finally:
        threads.shutdown(cancel_futures=True)
    return Output(sink.getvalue(), table.dialect.encoding, failed)
