"""A batch of linear models, from its table to its answer in any format."""

from typing import IO, Any, NamedTuple, Self

from schemas.analyses.many_outcomes import ManyOutcomesRequest
from schemas.analyses.table_query import TableQuery
from schemas.data.regression.linear_model import FileTable
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.analyses.batch.terms import term_rows
from service.analyses.table_file import open_observations
from service.frames.many import ManyOutcomes
from service.tables.numbers import Notation
from service.tables.options import Limits
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class TermTable(NamedTuple):
    """The answer: a row for each outcome, group and term."""

    block: Block
    source: Dialect
    failed: int
    reading: str | None
    """The `read_as` of the first model that has a result."""

    @classmethod
    def of_file(cls, stream: IO[bytes], own: Format, is_gzipped: bool, query: TableQuery, limits: Limits) -> Self:
        table = open_observations(stream, own, is_gzipped, query, limits)
        document = query.request | query.data | {"rows": FileTable(table.whole())}
        return cls._of(document, limits, table.dialect, table.notation)

    @classmethod
    def of_json(cls, document: Any, limits: Limits) -> Self:
        return cls._of(document, limits, Dialect(Format.JSON), Notation())

    @classmethod
    def _of(cls, document: Any, limits: Limits, source: Dialect, notation: Notation) -> Self:
        request = load(ManyOutcomesRequest, document)
        try:
            keys, results = term_rows(request, ManyOutcomes(request), limits)
        except InvalidRequestError as error:
            raise InvalidRequestError(*map(_in_a_batch, error.faults)) from None
        block = Block.without_columns(results.read_as.size, notation).with_columns(keys | results._asdict())
        return cls(block, source, results.failed, next((str(text) for _, (text,) in results.read_as.groups), None))

    def write(self, sink: IO[bytes], answer_format: Format) -> None:
        with open_writer(sink, answer_format, self.source, after={"failed": self.failed}) as write:
            write(self.block)


def _in_a_batch(fault: Fault) -> Fault:
    """Rewrite a fault's path for a batch, where the fields of `data` are top-level and `table` is called `rows`."""
    match fault.path:
        case ("data", "table", *rest):
            return fault._replace(path=("rows", *rest))
        case ("data", *rest):
            return fault._replace(path=tuple(rest))
    return fault
