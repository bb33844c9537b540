"""Cures that a program can apply: from a fault's changes to a JSON merge patch (RFC 7386) on the request."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from schemas.wire.codec import dump_json
from schemas.wire.faults import Cure, Fault, InvalidRequestError, Path

_IN_THE_FILE = frozenset(("table", "studies"))

Edit = Callable[[Any], Any]
"""From a field's value in the request, or None, to its new value. It must pickle, as faults pass between processes."""


def choices(field: str, labels: Mapping[Any, str]) -> list[Cure]:
    """A cure for each value of a field that lies beside the fault's."""
    return [Cure(label, {field: value}) for value, label in labels.items()]


def adding(*items: Any) -> Edit:
    return partial(_with, items)


def _with(items: tuple[Any, ...], given: Any) -> list[Any]:
    return [*([] if given is None else given if isinstance(given, list) else [given]), *items]


def without(places: Collection[int]) -> Edit:
    return partial(_without, places)


def _without(places: Collection[int], given: list[Any] | None) -> list[Any] | None:
    return given and [item for at, item in enumerate(given) if at not in places]


def in_each(change: Any) -> Edit:
    """The same change to every item of a list."""
    return partial(_in_each, change)


def _in_each(change: Any, given: list[Any]) -> list[Any]:
    return [_changed(item, change) for item in given]


def _changed(given: Any, change: Any) -> Any:
    """As a merge patch is applied, except that a change may be an `Edit`, and its keys may index a list."""
    if callable(change):
        return change(given)
    if not isinstance(change, Mapping):
        return change
    if isinstance(given, list) and all(isinstance(key, int) for key in change):
        return [_changed(item, change[at]) if at in change else item for at, item in enumerate(given)]
    fields = given if isinstance(given, dict) else {}
    merged = fields | {key: _changed(fields.get(key), each) for key, each in change.items()}
    return {key: value for key, value in merged.items() if value is not None}


def _difference(old: Any, new: Any) -> Any:
    """The merge patch that turns one into the other."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = (key for key in old | new if old.get(key) is not new.get(key) and old.get(key) != new.get(key))
    return {key: _difference(old.get(key), new.get(key)) for key in changed}


def _patched(cure: Cure, path: Path, document: Any) -> Cure:
    if cure.changes is None:
        return cure._replace(query=None)
    changes: Any = cure.changes
    for key in reversed(path[: len(path) - cure.up]):
        changes = {key: changes}
    patch = _difference(document, _changed(document, {**changes, **(cure.beside_data or {})}))
    return cure._replace(patch=patch, query=None)


def _as_option(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else dump_json(value).decode()


def _in_query(cure: Cure, path: Path, document: Any) -> Cure:
    """In a query, the fields of `data` and `test` stand alone. No option can change what the file holds."""
    if cure.query or cure.changes is None or _IN_THE_FILE & {*cure.changes, *path[: len(path) - cure.up]}:
        return cure
    changed = _changed(document, _patched(cure, path, document).patch)
    old, new = ({**each, **each["data"], **(each.get("test") or {})} for each in (document, changed))
    names = (name for name in old | new if name not in ("data", "test") and old.get(name) != new.get(name))
    return cure._replace(query={name: _as_option(new.get(name)) for name in names})


def for_every_row(fault: Fault, columns: Collection[str]) -> Fault:
    """A batch's row is cured by an option, which holds for all rows. So it cannot be a field among the `columns`."""
    prefix = "" if fault.path[:1] == ("test",) else "set."

    def as_query(cure: Cure) -> Cure:
        changes = cure.changes or {}
        if cure.query or not all(
            isinstance(each, str | bool) and name not in columns for name, each in changes.items()
        ):
            return cure
        return cure._replace(query={prefix + name: _as_option(each) for name, each in changes.items()} or None)

    return fault._replace(cures=[as_query(cure) for cure in fault.cures])


@contextmanager
def _completed(complete: Callable[[Cure, Path, Any], Cure], document: Any) -> Iterator[None]:
    try:
        yield
    except InvalidRequestError as error:
        faults = (
            fault._replace(cures=[complete(cure, fault.path, document) for cure in fault.cures])
            for fault in error.faults
        )
        raise InvalidRequestError(*faults) from None


def cures_for(document: Any) -> AbstractContextManager[None]:
    """Gives the cures of any faults their patches. A patch replaces a list whole, so it needs the request as sent."""
    return _completed(_patched, document)


def query_cures_for(document: Any) -> AbstractContextManager[None]:
    """The same for a file, where `document` is the request that the query stands for."""
    return _completed(_in_query, document)
