"""A request whose data are in a table file, and whose other fields are in a query."""

from schemas.analyses.request import Request
from schemas.analyses.table_query import TableQuery, is_of_observations
from schemas.data.meta.meta_analysis import MAX_STUDIES, MetaAnalysisData
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.fields import Json
from schemas.wire.loading import load
from service.analyses.run import request_for
from service.analyses.studies.headers import known_headers
from service.analyses.studies.sheet import HOW_TO_MAP
from service.analyses.studies.table import studies_in
from service.doubts import hidden_rows, log_scale
from service.doubts.review import as_doubt
from service.frames.files import TableFile
from service.tables.table import Block


def request_with(name: str, file: TableFile, query: TableQuery) -> Request:
    if is_of_observations(query.kind):
        return request_for(name, query.request | {"data": query.data}, file)
    key = str(query.kind.table_field)
    data = _without_studies(query.data)
    names = [*query.columns.values(), *(data.moderators or ()), *known_headers()]
    block = file.open(names, f"Add a header, or {HOW_TO_MAP}.").whole()
    if len(block) > MAX_STUDIES:
        detail = f"Send at most {MAX_STUDIES:,} rows, not {len(block):,}."
        raise InvalidRequestError(Fault(("data", key), detail, code="too_large"))
    # The request will hold the studies and not their file, so `reviewed` cannot find the doubts about the file.
    doubts = [
        as_doubt(fault, hidden_rows.DOUBT) for fault in hidden_rows.hidden_row_faults(block.hidden, ("data", key))
    ]
    read, of_columns, are_logs = studies_in(block, query.columns, data)
    doubts += of_columns
    confirm = query.request.get("confirm", [])
    if unconfirmed := [fault for fault in doubts if fault.code not in confirm]:
        raise InvalidRequestError(*unconfirmed)
    settled = [log_scale.DOUBT.code] if are_logs else []
    document = query.request | {"data": query.data | read, "confirm": [*confirm, *settled]}
    try:
        request = request_for(name, document)
    except InvalidRequestError as error:
        raise InvalidRequestError(*(_with_line(fault, key, block) for fault in error.faults)) from None
    arisen = [*(fault.code for fault in doubts), *(code for code in request.confirm if code not in settled)]
    return request.replace(confirm=tuple(dict.fromkeys(arisen)))


def _without_studies(document: Json) -> MetaAnalysisData:
    """The fields that say how to read the file are checked before it, beside a study that passes every check."""
    try:  # no code for a missing value is so small
        return load(MetaAnalysisData, document | {"studies": [{"yi": 1e-50, "vi": 1e-50}]})
    except InvalidRequestError as error:
        raise InvalidRequestError(*(fault.under("data") for fault in error.faults)) from None


def _with_line(fault: Fault, key: str, block: Block) -> Fault:
    """A study's index does not say where it is in a file that has a title or blank lines."""
    match fault.path:
        case ("data", field, int(row), *_) if field == key:
            return fault.after(f"{block.line_noun} {block.lines[row]}:")
    return fault
