"""Batches sent as HTTP bodies. They are held in memory, so their size is limited."""

import io
import math
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import NamedTuple

from schemas.analyses.batch import MAX_BATCH_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, BatchRequest, TableOptions
from schemas.analyses.matrix import NO_CHART, ChartQuery
from schemas.analyses.observation_query import ObservationOptions, ObservationRequest, observation_request
from schemas.data.table import MAX_TABLE_COLUMNS
from schemas.wire.codec import check_keys, parse_without_checking_keys
from schemas.wire.cures import cures_for
from schemas.wire.faults import InvalidRequestError
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.analyses.batch.answer import Totals, answered, read_options, write_answer
from service.analyses.batch.chart import draw_matrix, matrix_to_draw
from service.analyses.batch.many_outcomes import TermTable
from service.analyses.batch.opening import opened
from service.analyses.batch.plan import Plan
from service.frames.files import TableFile
from service.numerics.budget import Items, first_of
from service.tables.objects import table_of_rows
from service.tables.options import Limits
from service.tables.reading import read_within
from service.tables.table import Block, Table, block_rows

LIMITS = Limits(MAX_COLUMNS, MAX_ROWS, MAX_CELLS, MAX_BATCH_BYTES, "`bayes-evidence batch` has no such limit.")
OBSERVATION_LIMITS = replace(LIMITS, columns=MAX_TABLE_COLUMNS)
_MAX_ROWS_WITHOUT_PILOT = 10_000
_PILOT_ROWS = 256
_PART_ROWS = 2**15
_THREADS = 2
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class Output(NamedTuple):
    data: bytes
    encoding: str
    """Applies to CSV and TSV only."""
    totals: Totals


def answer_file(
    body: bytes, is_gzipped: bool, own: Format, options: TableOptions, wanted: Format, part_rows: int = _PART_ROWS
) -> Output:
    table = opened(io.BytesIO(body), own, is_gzipped, options, LIMITS)
    return _answer(table, Plan.of(options, table.first), wanted, part_rows)


def answer_observations(
    body: bytes, is_gzipped: bool, own_format: Format, options: ObservationOptions, wanted: Format | ChartQuery
) -> Output:
    return _of_observations(
        options, TableFile(io.BytesIO(body), own_format, is_gzipped, options, OBSERVATION_LIMITS), wanted
    )


def _of_observations(request: ObservationRequest, file: TableFile | None, wanted: Format | ChartQuery) -> Output:
    if isinstance(wanted, Format):
        return _written(TermTable.of(request, OBSERVATION_LIMITS, file), wanted)
    request = matrix_to_draw(request)
    table = TermTable.of(request, OBSERVATION_LIMITS, file)
    return Output(draw_matrix(request, table, str(wanted.format), wanted.width), "utf-8", table.totals)


def _written(table: TermTable, wanted: Format) -> Output:
    sink = io.BytesIO()
    table.write(sink, wanted)
    return Output(sink.getvalue(), table.source.encoding, table.totals)


def answer_json(body: bytes, is_gzipped: bool, wanted: Format | ChartQuery) -> Output:
    body = read_within(io.BytesIO(body), LIMITS, is_gzipped=is_gzipped)
    refuse_too_many(body)
    document = parse_without_checking_keys(body)
    if isinstance(document, dict) and (kind := observation_request(document)):
        check_keys(body)
        with cures_for(document):
            return _of_observations(load(kind, document), None, wanted)
    if isinstance(wanted, ChartQuery):
        raise InvalidRequestError(NO_CHART)
    request = load(BatchRequest, document)
    table = table_of_rows(request.rows, read_options(request, LIMITS))
    check_keys(body)  # slow, so it comes after the checks of limits
    with cures_for(document):
        return _answer(table, Plan.of(request, table.first), wanted, _PART_ROWS)


def refuse_too_many(body: bytes) -> None:
    """Enforce the row limit by counting brackets. Parsing tiny objects first would take 20 times the body's size."""
    brackets = body.translate(None, _NOT_BRACKETS)
    LIMITS.check_rows(len(brackets) // 4, 1)  # a row may have one nested cell
    if len(brackets) > 2 * MAX_ROWS and b"[" + b"{}" * (MAX_ROWS + 1) in brackets:
        LIMITS.check_rows(MAX_ROWS + 1, 1)


def refuse_too_slow(plan: Plan, blocks: list[Block]) -> None:
    """Compute a pilot sample of a large batch, and refuse the batch if it would exceed the work budget."""
    if (size := sum(map(len, blocks))) > _MAX_ROWS_WITHOUT_PILOT:
        with first_of(Items("rows", size, "rows"), _PILOT_ROWS):
            plan.results(plan.read(blocks[len(blocks) // 2].part(0, _PILOT_ROWS)))


def _parts(rows: Block, part_rows: int) -> list[Block]:
    """Split into a few equal parts for the threads, which run in parallel only inside long NumPy and polars calls."""
    count = math.ceil(len(rows) / min(part_rows, block_rows(len(rows.names))))
    if count <= 1:
        return [rows]
    size = math.ceil(len(rows) / (count + -count % _THREADS))
    return [rows.part(start, start + size) for start in range(0, len(rows), size)]


def _answer(table: Table, plan: Plan, wanted: Format, part_rows: int) -> Output:
    parts = _parts(rows := table.whole(), part_rows)  # checks every limit before any row is computed
    if wanted is Format.JSON and table.dialect.format is not Format.JSON:  # each row repeats the names
        LIMITS.check_rows(len(rows), sum(len(name) + 4 for name in table.names) // 4)
    refuse_too_slow(plan, parts)
    sink, context, threads = io.BytesIO(), copy_context(), ThreadPoolExecutor(_THREADS)
    try:
        read = plan.reviewed(zip(parts, threads.map(plan.read, parts), strict=True))
        # The work budget is a context variable, which threads do not inherit.
        answers = threads.map(lambda part: context.copy().run(answered, plan, *part), read)
        totals = write_answer(sink, wanted, table.dialect, plan, answers)
    finally:
        threads.shutdown(cancel_futures=True)
    return Output(sink.getvalue(), table.dialect.encoding, totals)
