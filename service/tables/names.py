"""How the names of columns are compared."""

import re
from collections.abc import Sequence

_IGNORED = re.compile(r"[\s_\u200b\ufeff]+")


def plain_name(name: str) -> str:
    """A name without its case, spaces and underscores."""
    return (name if name.isalnum() else _IGNORED.sub("", name)).casefold()


def distinct(names: Sequence[str]) -> list[str]:
    """Names fit to be keys, so that no unnamed or repeated column is lost."""
    keys: dict[str, None] = {}
    given = set(names)
    for position, name in enumerate(names, 1):
        key = name
        while not key or key in keys or (key != name and key in given):
            key = f"{key} (column {position})".strip()
        keys[key] = None
    return list(keys)
