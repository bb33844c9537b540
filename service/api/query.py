"""Beside a JSON body, a request's field in the query would be ignored, and so another question would be answered."""

import re
from collections.abc import Iterable
from itertools import islice

from schemas.analyses.batch import TableOptions
from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.many_outcomes import ManyOutcomesRequest
from schemas.data.registry import DATA_TYPES
from schemas.wire.faults import MAX_FAULTS, Fault, InvalidRequestError, quoted
from schemas.wire.record import declarations

_REQUESTS = (TableOptions, ManyOutcomesRequest, *(each.request for each in ENDPOINTS.values()))
_RECORDS = (*_REQUESTS, *DATA_TYPES, *(kind.test_kind for kind in DATA_TYPES))
_FIELDS = {"column", "set", *(name for record in _RECORDS for name in declarations(record))}


def names_a_field(key: str) -> bool:
    """Also true of `Scale`, `null-value`, `test.scale` and `test[scale]`."""
    return re.split(r"[.\[]", key.casefold().replace("-", "_"))[0] in _FIELDS


def refuse_beside_json(keys: Iterable[str]) -> None:
    cure = "With a JSON body, the options go in the body. Move {} there from the query."
    if faults := [Fault((key,), cure.format(quoted(key))) for key in islice(dict.fromkeys(keys), MAX_FAULTS)]:
        raise InvalidRequestError(*faults)
