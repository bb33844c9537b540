"""Adding results to a batch's blocks, and writing them in any format."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any, NamedTuple, Self

from schemas.analyses.batch import BatchOptions, TableOptions
from schemas.wire.formats import Format
from service.analyses.batch.matching import HOW_TO_MAP, header_names
from service.analyses.batch.plan import FieldColumns, Plan
from service.analyses.batch.results import Results
from service.analyses.weighing import resolved
from service.tables.names import distinct
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class Answered(NamedTuple):
    block: Block
    """The input's columns, followed by the result columns."""
    rows: FieldColumns
    results: Results

    @classmethod
    def of(cls, block: Block, rows: FieldColumns, results: Results) -> Self:
        return cls(block.with_columns(results._asdict()), rows, results)


def read_options(options: BatchOptions, limits: Limits) -> ReadOptions:
    file_options = (options.decimal, options.encoding, options.sheet) if isinstance(options, TableOptions) else ()
    return ReadOptions(limits, header_names(options), f"Add a header. {HOW_TO_MAP}", *file_options)


def answered(plan: Plan, block: Block) -> Answered:
    rows = plan.read(block)
    return Answered.of(block, rows, plan.results(rows))


def write_answer(sink: IO[bytes], wanted: Format, source: Dialect, plan: Plan, answers: Iterable[Answered]) -> int:
    """Returns the number of rows that failed."""
    # These formats can mix numbers and text in a column, so parsed cells become numbers and the others stay text.
    as_numbers = wanted in (Format.XLSX, Format.JSON) and wanted is not source.format
    before, after = _json_members(plan, source) if wanted is Format.JSON else {}, {"failed": 0}
    with open_writer(sink, wanted, source, before=before, after=after, own_columns=len(plan.names)) as write:
        for block, rows, results in answers:
            parsed = {plan.positions[name]: numbers for name, numbers in rows.numbers.items()}
            write(block.with_numbers(parsed) if as_numbers else block)
            after["failed"] += results.failed
    return after["failed"]


def _json_members(plan: Plan, source: Dialect) -> dict[str, Any]:
    """The fields of `BatchAnswer` that come before its rows."""
    question = plan.common_question()
    keyed = plan if source.format is Format.JSON else replace(plan, names=distinct(plan.names))
    hypotheses = resolved(question, for_rows=True)
    return {"hypotheses": hypotheses, "comparison": question.first_comparison.names, "columns": keyed.column_use}
