"""Opening a batch's file."""

from typing import IO

from schemas.analyses.batch import TableOptions
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.formats import Format
from service.analyses.batch.answer import read_options
from service.analyses.batch.found import found_table, read_text
from service.tables.options import Limits
from service.tables.reading import open_table
from service.tables.table import Table


def opened(stream: IO[bytes], own_format: Format, is_gzipped: bool, options: TableOptions, limits: Limits) -> Table:
    """The file's table, or with `find` a table of the results in its text."""
    if not options.find:
        return open_table(stream, own_format, read_options(options, limits), is_gzipped=is_gzipped)
    if not own_format.is_delimited:
        raise InvalidRequestError(Fault(("find",), "Results are found only in plain text. Save the file as text."))
    return found_table(read_text(stream, options, is_gzipped=is_gzipped), options)
