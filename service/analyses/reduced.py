"""Requests whose data are tables to reduce: loading them, and asking for an order of levels where one matters."""

from collections.abc import Iterator
from copy import copy
from functools import reduce
from operator import getitem
from typing import TYPE_CHECKING, Any

from schemas.analyses.request import Request
from schemas.data.means.unsigned import one_sided_faults, prior_faults
from schemas.data.reducible import table_form_of, tables_in
from schemas.data.summary import Summary
from schemas.hypotheses import ParameterTest
from schemas.wire.faults import Cure, Fault, InvalidRequestError, Path, ask, quoted
from schemas.wire.loading import Loaded, R, load
from schemas.wire.record import triggered_faults

if TYPE_CHECKING:
    from service.frames.files import TableFile


def load_with_tables(kind: type[R], document: Any, file: "TableFile | None" = None) -> R:
    """Like `load`. Tables are reduced first, so that the rest of the request is checked as it is for any summary."""
    for path in list(tables_in(document)):
        data = _reduced(reduce(getitem, path, document), path, file)
        document = _with(document, path, Loaded(data))
    return load(kind, document)


def _reduced(data: Any, path: Path, file: "TableFile | None") -> Summary:
    from service.frames.reductions import reduce_table  # it loads polars, which only tables need

    kind = table_form_of(data)
    assert kind is not None
    try:
        form = load(kind, data)
    except InvalidRequestError as error:
        raise InvalidRequestError(*(fault.under(*path) for fault in error.faults)) from None
    try:
        return reduce_table(form, file)
    except InvalidRequestError as error:
        faults = (
            each._replace(path=path + each.path[1:]) if each.path[:1] == ("data",) else each for each in error.faults
        )
        raise InvalidRequestError(*faults) from None


def _with(document: Any, path: Path, value: Any) -> Any:
    """A copy with another value at the path."""
    if not path:
        return value
    changed = copy(document)
    changed[path[0]] = _with(document[path[0]], path[1:], value)
    return changed


def order_faults(request: Request) -> list[Fault]:
    """An answer must not turn on which level happens to come first in a table."""
    return [
        fault.under(*path, *(() if study is data else ("studies", index)))
        for path, data in request.data_sets
        for index, study in enumerate(data.parts)
        for fault in order_faults_of(study, request, is_combined=study is not data or request.earlier is not None)
    ]


def order_faults_of(data: Summary, request: Request, *, is_combined: bool = False) -> Iterator[Fault]:
    """`is_combined` says that other studies share the effect, whose signs must then agree."""
    if data.origin is None or data.origin.is_ordered:
        return
    hypotheses = request.hypotheses or ()
    if "groups" not in data.origin.echo:
        if getattr(data, "expected", None) or any(getattr(each, "proportions", None) for each in hypotheses):
            detail = "Proportions go by position, and these categories have no order. List them in order in `levels`."
            yield Fault(("levels",), detail, code="required")
        return
    faults = [*one_sided_faults(request.test)] if isinstance(request.test, ParameterTest) else []
    faults += [fault for each in hypotheses for fault in prior_faults(getattr(each, "prior"))]  # noqa: B009
    if is_combined or getattr(data, "mu", None) or triggered_faults(faults):
        first, second = data.origin.echo["groups"]
        question = "This question treats the two signs differently, so it needs a direction."
        advice = (
            f'Add `groups`: ["{first}", "{second}"] for an effect of {first} less {second}, or ["{second}", "{first}"] '
            "for the reverse."
        )
        orders = ([first, second], [second, first])
        cures = (Cure(" less ".join(map(quoted, each)), {"groups": each}) for each in orders)
        yield ask(("groups",), question, advice, *cures, code="required")
