"""A table with its results added, in any format."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, NamedTuple, Self, TypeAlias

from schemas.analyses.batch import BatchAnswer, BatchOptions, TableOptions
from schemas.wire.codec import dump_json
from schemas.wire.formats import Format
from service.analyses.batch.matching import HOW_TO_MAP, header_names
from service.analyses.batch.plan import Plan, Results, Rows
from service.analyses.weighing import resolved
from service.tables.names import distinct
from service.tables.objects import json_rows
from service.tables.options import Limits, Reading
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class Answered(NamedTuple):
    block: Block
    """With its results as its last columns."""
    rows: Rows
    results: Results

    @classmethod
    def of(cls, block: Block, rows: Rows, results: Results) -> Self:
        return cls(block.with_columns(results._asdict()), rows, results)


Answers: TypeAlias = Iterable[Answered]


def reading_of(options: BatchOptions, limits: Limits) -> Reading:
    of_a_file = (options.decimal, options.encoding, options.sheet) if isinstance(options, TableOptions) else ()
    return Reading(limits, header_names(options), f"Add a header. {HOW_TO_MAP}", *of_a_file)


def answered(plan: Plan, block: Block) -> Answered:
    rows = plan.read(block)
    return Answered.of(block, rows, plan.results(rows))


def write_answer(sink: IO[bytes], answer_format: Format, source: Dialect, plan: Plan, answers: Answers) -> int:
    """Returns the number of rows that failed."""
    if answer_format is Format.JSON:
        return _write_json(sink, source, plan, answers)
    failed = 0
    # A sheet can mix numbers and text in a column, so there a cell that could not be read loses nothing.
    as_numbers = answer_format is Format.XLSX and source.format is not Format.XLSX
    with open_writer(sink, answer_format, source) as write:
        for each in answers:
            write(_with_numbers(plan, each) if as_numbers else each.block)
            failed += each.results.failed
    return failed


def _with_numbers(plan: Plan, each: Answered) -> Block:
    return each.block.with_numbers({plan.positions[name]: numbers for name, numbers in each.rows.numbers.items()})


def _write_json(sink: IO[bytes], source: Dialect, plan: Plan, answers: Answers) -> int:
    question, is_json = plan.common_question(), source.format is Format.JSON
    keyed = plan if is_json else replace(plan, names=distinct(plan.names))
    empty = BatchAnswer(
        hypotheses=resolved(question, for_rows=True),
        comparison=question.first_comparison.names,
        columns=keyed.column_use,
        rows=[],
        failed=0,
    )
    sink.write(dump_json(empty).removesuffix(b'],"failed":0}'))
    failed, comma = 0, b""
    for each in answers:
        if len(each.block):
            block = each.block if is_json else _with_numbers(plan, each)
            sink.writelines((comma, json_rows(block, source, len(plan.names))))
            failed, comma = failed + each.results.failed, b","
    sink.write(b'],"failed":%d}' % failed)
    return failed
