"""Running every doubt on a validated request."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import islice

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import MAX_FAULTS, Fault, InvalidRequestError, Path, quoted, suggestion
from schemas.wire.record import triggered_faults
from service import doubts
from service.doubts.doubt import Doubt


def _declared() -> Iterator[Doubt]:
    for module in pkgutil.iter_modules(doubts.__path__, f"{doubts.__name__}."):
        if doubt := getattr(import_module(module.name), "DOUBT", None):
            yield doubt


DOUBTS: Mapping[str, Doubt] = {each.code: each for each in sorted(_declared(), key=lambda each: each.stage)}


def check_codes(request: Request) -> None:
    for index, code in enumerate(request.confirm):
        if code not in DOUBTS:
            detail = f"{quoted(code)} is not a doubt, so it cannot be confirmed. {suggestion(code, DOUBTS)}"
            raise InvalidRequestError(Fault(("confirm", index), detail))


def as_doubt(fault: Fault, doubt: Doubt) -> Fault:
    detail = f"{fault.detail} If it is as you meant, add `{doubt.code}` to `confirm`."
    return fault._replace(detail=detail, code=doubt.code, question=fault.question or fault.detail, is_doubt=True)


def doubts_about(data: Summary, request: Request, path: Path = ("data",)) -> list[Fault]:
    """All that arise, confirmed or not, from the earliest stage on. `path` is where the data are in the request."""
    found = []
    for index, study in enumerate(data.parts):
        place = path if study is data else (*path, "studies", index)
        for doubt in DOUBTS.values():
            for fault in triggered_faults(doubt.find(study, request)):
                where = (*place, *fault.path[1:]) if fault.path[:1] == ("data",) else fault.path
                found.append(as_doubt(fault._replace(path=where), doubt))
    return found


def reviewed(request: Request) -> Request:
    """Raises unconfirmed doubts, and then open questions. In the result, `confirm` lists the doubts that arose."""
    check_codes(request)
    found = [fault for path, data in request.data_sets for fault in doubts_about(data, request, path)]
    if unconfirmed := [fault for fault in found if fault.code not in request.confirm]:
        stage = min(DOUBTS[fault.code].stage for fault in unconfirmed)
        # Keyed, because a doubt about a prior arises once for each data set.
        faults = {(each.path, each.detail): each for each in unconfirmed if DOUBTS[each.code].stage == stage}
        raise InvalidRequestError(*islice(faults.values(), MAX_FAULTS))
    if questions := triggered_faults(request.questions()):
        raise InvalidRequestError(*questions)
    return request.replace(confirm=tuple(dict.fromkeys(fault.code for fault in found))) if request.confirm else request
