"""Adding results to a batch's blocks, and writing them in any format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import IO, Any, NamedTuple, Self

from schemas.analyses.batch import BatchOptions, TableOptions
from schemas.wire.formats import Format
from service.analyses.batch.matching import HOW_TO_MAP, header_names
from service.analyses.batch.plan import Plan
from service.analyses.batch.results import Results
from service.analyses.batch.rows import Rows
from service.analyses.weighing import resolved
from service.tables.columns import frame_of
from service.tables.names import distinct
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class Answered(NamedTuple):
    block: Block
    """The input's columns, followed by the result columns."""
    rows: Rows
    results: Results

    @classmethod
    def of(cls, plan: Plan, block: Block, rows: Rows, results: Results) -> Self:
        return cls(_copied(block, plan.copied).with_columns(results.columns), rows, results)


class Totals(NamedTuple):
    """What an answer says of all its rows."""

    failed: int = 0
    confirmed: frozenset[str] = frozenset()

    def plus(self, results: Results) -> "Totals":
        return Totals(self.failed + results.failed, self.confirmed | results.confirmed)

    def to_json(self) -> dict[str, Any]:
        return {"failed": self.failed} | ({"confirmed": sorted(self.confirmed)} if self.confirmed else {})


def _copied(block: Block, names: Mapping[int, str]) -> Block:
    """The columns at these positions, under these names."""
    if list(names.values()) == list(block.names):
        return block
    keys, columns = {block.names[at]: name for at, name in names.items()}, block.cells.get_columns()
    objects = block.objects and [{keys[key]: row[key] for key in row if key in keys} for row in block.objects]
    return replace(block, names=list(names.values()), cells=frame_of([columns[at] for at in names]), objects=objects)


def read_options(options: BatchOptions, limits: Limits) -> ReadOptions:
    file_options = (options.decimal, options.encoding, options.sheet) if isinstance(options, TableOptions) else ()
    return ReadOptions(limits, header_names(options), f"Add a header. {HOW_TO_MAP}", *file_options)


def answered(plan: Plan, block: Block, rows: Rows) -> Answered:
    return Answered.of(plan, block, rows, plan.results(rows))


def write_answer(sink: IO[bytes], wanted: Format, source: Dialect, plan: Plan, answers: Iterable[Answered]) -> Totals:
    # These formats can mix numbers and text in a column, so parsed cells become numbers and the others stay text.
    as_numbers = wanted in (Format.XLSX, Format.JSON) and wanted is not source.format
    totals, places = Totals(), {name: list(plan.copied).index(at) for name, at in plan.positions.items()}
    before, after = _json_members(plan, source) if wanted is Format.JSON else {}, totals.to_json()
    with open_writer(sink, wanted, source, before=before, after=after, own_columns=len(plan.copied)) as write:
        for block, rows, results in answers:
            parsed = {places[name]: numbers for name, numbers in rows.numbers.items()}
            write(block.with_numbers(parsed) if as_numbers else block)
            totals = totals.plus(results)
        after |= totals.to_json()
    return totals


def _json_members(plan: Plan, source: Dialect) -> dict[str, Any]:
    """The fields of `BatchAnswer` that come before its rows."""
    question = plan.common_question()
    keys = list(plan.copied.values()) if source.format is Format.JSON else distinct(list(plan.copied.values()))
    hypotheses = resolved(question, for_rows=True)
    return {"hypotheses": hypotheses, "comparison": question.first_comparison.names, "columns": plan.column_use(keys)}
