"""A table file and its options, made into the request that JSON would have been."""

from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from schemas.analyses.table_query import TableQuery
from schemas.data.regression.linear_model import MAX_TABLE_COLUMNS, FileTable, LinearModelData
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json, Many
from schemas.wire.formats import Format
from schemas.wire.record import declarations
from service.analyses.study_table import HOW_TO_MAP, header_names, studies_in
from service.frames.formula import FormulaError, parse
from service.tables.options import Limits, Reading
from service.tables.reading import open_table
from service.tables.table import Table

NO_LIMITS = Limits(MAX_TABLE_COLUMNS)


def request_with(stream: IO[bytes], table_format: Format, is_gzipped: bool, query: TableQuery, limits: Limits) -> Json:
    """As parsed JSON, which has yet to be checked."""
    name = str(query.kind.table_field)
    field = declarations(query.kind)[name].field
    table: Any
    if query.kind is LinearModelData:
        table = FileTable(open_observations(stream, table_format, is_gzipped, query, limits).whole())
    else:
        assert isinstance(field, Many)
        names, cure = header_names(query.columns), f"Add a header, or {HOW_TO_MAP}."
        block = _open(stream, table_format, is_gzipped, query, limits, names, cure).whole()
        if len(block) > (field.most or len(block)):
            raise InvalidRequestError(Fault(("data", name), f"Send at most {field.most:,} rows, not {len(block):,}."))
        table = studies_in(block, query.columns, query.data.get("measure"))
    return query.request | {"data": query.data | {name: table}}


def open_observations(
    stream: IO[bytes], table_format: Format, is_gzipped: bool, query: TableQuery, limits: Limits
) -> Table:
    if "formula" not in query.data:
        raise InvalidRequestError(Fault(("formula",), "Add `formula`, as in y ~ a + b."))
    try:
        formula = parse(query.data["formula"])
    except FormulaError as error:
        raise InvalidRequestError(Fault(("formula",), str(error))) from None
    names = [*filter(None, [formula.outcome]), *formula.variables]
    with suppress(KeyError, TypeError):  # a malformed `wide` is refused with the rest of the request
        names += map(str, query.data["wide"]["columns"])
    cure = "Add a header, or spell the formula's names as the header does."
    return _open(stream, table_format, is_gzipped, query, limits, names, cure)


def _open(
    stream: IO[bytes],
    table_format: Format,
    is_gzipped: bool,
    query: TableQuery,
    limits: Limits,
    names: Sequence[str],
    cure: str,
) -> Table:
    reading = Reading(limits, names, cure, query.file.decimal, query.file.encoding, query.file.sheet)
    return open_table(stream, table_format, reading, is_gzipped=is_gzipped)
