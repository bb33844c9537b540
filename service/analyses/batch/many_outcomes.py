"""A batch of observations, from its table to its answer in any format."""

from typing import IO, NamedTuple, Self

from schemas.analyses.many_tests import ManyTestsOptions
from schemas.analyses.matrix import MatrixOptions
from schemas.analyses.observation_query import ObservationRequest
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.formats import Format
from service.analyses.batch.answer import Totals
from service.analyses.batch.matrix import pair_rows
from service.analyses.batch.outcomes import outcome_rows
from service.analyses.batch.results import Results
from service.analyses.batch.terms import term_rows
from service.doubts.review import check_codes
from service.frames.files import TableFile
from service.frames.many import ManyColumns, ManyOutcomes, ManyTests, MatrixColumns
from service.tables.columns import column_from
from service.tables.options import Limits
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class TermTable(NamedTuple):
    """The answer: in each group, a row for each outcome, for each of its terms, or for each pair of columns."""

    block: Block
    source: Dialect
    results: Results
    read_as: str | None
    """The `read_as` of the first model that has a result."""

    @classmethod
    def of(cls, request: ObservationRequest, limits: Limits, file: TableFile | None = None) -> Self:
        check_codes(request)
        table: ManyColumns
        try:
            if isinstance(request, MatrixOptions):
                table = MatrixColumns(request, file)
                columns, results = pair_rows(request, table, limits)
            elif isinstance(request, ManyTestsOptions):
                table = ManyTests(request, file)
                columns, results = outcome_rows(request, table, limits)
            else:
                table = ManyOutcomes(request, file)
                columns, results = term_rows(request, table, limits)
        except InvalidRequestError as error:
            raise InvalidRequestError(*map(_in_a_batch, error.faults)) from None
        block = Block.without_columns(results.read_as.size, table.notation).with_columns(columns)
        read_as = next(iter(column_from(columns["read_as"]).drop_nulls()), None)
        return cls(block, table.dialect, results, read_as)

    @property
    def totals(self) -> Totals:
        return Totals().plus(self.results)

    def write(self, sink: IO[bytes], answer_format: Format) -> None:
        with open_writer(sink, answer_format, self.source, after=self.totals.to_json()) as write:
            write(self.block)


def _in_a_batch(fault: Fault) -> Fault:
    """Rewrite a fault's path for a batch, where the fields of `data` are top-level and `table` is called `rows`."""
    match fault.path:
        case ("data", "table", *rest):
            return fault._replace(path=("rows", *rest))
        case ("data", *rest):
            return fault._replace(path=tuple(rest))
    return fault
