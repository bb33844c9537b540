"""A column's levels as the values of an outcome, and which of them is counted."""

from collections.abc import Sequence

from schemas.wire.cures import choices
from schemas.wire.faults import Fault, InvalidRequestError, ask, quoted, suggestion
from service.frames.cells import likeness, number_in

_MOST_SHOWN = 8
_MOST_OFFERED = 5
_YES_AND_NO = (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n"))


def shown(levels: Sequence[str]) -> str:
    more = f" and {len(levels) - _MOST_SHOWN:,} more" if len(levels) > _MOST_SHOWN else ""
    return ", ".join(map(quoted, levels[:_MOST_SHOWN])) + more


def level_named(name: str, levels: Sequence[str]) -> int | None:
    """A level's index. Unless it is spelled exactly, one level alone must match it in value, or but for case."""
    if name in levels:
        return levels.index(name)
    number, key = number_in(name), likeness(name)
    alike = [at for at, level in enumerate(levels) if number_in(level) == number or likeness(level) == key]
    return alike[0] if len(alike) == 1 else None


def offered_levels(levels: Sequence[str]) -> Sequence[str]:
    """Those for which to offer a cure: all, or none if they are too many to choose among by buttons."""
    return levels if len(levels) <= _MOST_OFFERED else ()


def success_level(name: str, levels: Sequence[str], occurring: Sequence[str], asked: str | None) -> str:
    """The level that is counted. It is not among `levels` if it is a yes in a column that holds only no."""
    words = {level.casefold() for level in occurring}
    pairs = [pair for pair in _YES_AND_NO if words <= set(pair)]
    if asked is None:
        if not pairs:
            question = f"{quoted(name)} holds {shown(occurring)}. Name the one to count."
            cures = choices("success", {each: f"Count {quoted(each)}" for each in offered_levels(occurring)})
            raise InvalidRequestError(
                ask(("data", "success"), question, "Give it as `success`.", *cures, code="required")
            )
        asked = pairs[0][0]
    if (found := level_named(asked, levels)) is not None:
        return levels[found]
    if not any(asked.casefold() in pair for pair in pairs):
        detail = f"No row has {quoted(asked)} in {quoted(name)}. {suggestion(asked, occurring)}"
        cure = "If it never occurred, list both outcomes in `levels`."
        raise InvalidRequestError(Fault(("data", "success"), f"{detail} {cure}"))
    return asked
