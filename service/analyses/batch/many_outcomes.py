"""A batch of linear models, from its table to its answer in any format."""

from collections.abc import Mapping
from typing import IO, Any, NamedTuple, Self

import numpy as np

from schemas.analyses.many_outcomes import ManyOutcomesRequest
from schemas.analyses.table_query import TableQuery
from schemas.data.regression.linear_model import FileTable
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.analyses.batch.terms import term_rows
from service.analyses.table_file import open_observations
from service.frames.many import ManyOutcomes
from service.tables.columns import Added, Levels
from service.tables.numbers import Notation
from service.tables.objects import json_rows
from service.tables.options import Limits
from service.tables.table import Block, Dialect
from service.tables.writing import open_writer


class TermTable(NamedTuple):
    block: Block
    source: Dialect
    failed: int
    reading: str | None
    """How the first row that has a result was read."""

    @classmethod
    def of_file(cls, stream: IO[bytes], own: Format, is_gzipped: bool, query: TableQuery, limits: Limits) -> Self:
        table = open_observations(stream, own, is_gzipped, query, limits)
        document = query.request | query.data | {"rows": FileTable(table.whole())}
        return cls._of(_columns(document, limits), table.dialect, table.notation)

    @classmethod
    def of_json(cls, document: Any, limits: Limits) -> Self:
        return cls._of(_columns(document, limits), Dialect(Format.JSON), Notation())

    @classmethod
    def _of(cls, columns: Mapping[str, Added], source: Dialect, notation: Notation) -> Self:
        problems, readings = columns["problem"], columns["read_as"]
        assert isinstance(problems, Levels)
        assert isinstance(readings, Levels)
        block = Block.without_columns(len(problems.codes), notation).with_columns(columns)
        return cls(block, source, int(np.count_nonzero(problems.codes >= 0)), next(iter(readings.names), None))

    def write(self, sink: IO[bytes], answer_format: Format) -> None:
        if answer_format is Format.JSON:
            sink.writelines((b'{"rows":[', json_rows(self.block, self.source, 0), b'],"failed":%d}' % self.failed))
        else:
            with open_writer(sink, answer_format, self.source) as write:
                write(self.block)


def _columns(document: Any, limits: Limits) -> dict[str, Added]:
    request = load(ManyOutcomesRequest, document)
    try:
        return term_rows(request, ManyOutcomes(request), limits)
    except InvalidRequestError as error:
        raise InvalidRequestError(*map(_in_a_batch, error.faults)) from None


def _in_a_batch(fault: Fault) -> Fault:
    """A batch has the fields of `data` at its top, and calls its table `rows`."""
    match fault.path:
        case ("data", "table", *rest):
            return fault._replace(path=("rows", *rest))
        case ("data", *rest):
            return fault._replace(path=tuple(rest))
    return fault
