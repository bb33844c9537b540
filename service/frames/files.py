"""A table that comes as a file. It is opened only once the names that its header should hold are known."""

from collections.abc import Sequence
from typing import IO, NamedTuple

from schemas.analyses.batch import FileOptions
from schemas.data.table import MAX_TABLE_COLUMNS, TableForm
from schemas.wire.formats import Format
from service.frames.formula import Formula
from service.tables.options import Limits, ReadOptions
from service.tables.reading import open_table
from service.tables.table import Table


class TableFile(NamedTuple):
    stream: IO[bytes]
    format: Format
    is_gzipped: bool
    options: FileOptions
    limits: Limits = Limits(MAX_TABLE_COLUMNS)

    def open(self, names: Sequence[str], cure: str) -> Table:
        """`cure` is the advice for a file that has none of the names."""
        options = self.options
        reading = ReadOptions(self.limits, names, cure, options.decimal, options.encoding, options.sheet)
        return open_table(self.stream, self.format, reading, is_gzipped=self.is_gzipped)

    def open_for(self, data: TableForm, formula: Formula) -> Table:
        names = [*formula.columns, *(data.wide.columns if data.wide else ())]
        return self.open(names, "Add a header, or spell the formula's names as the header does.")
