"""Normalizing and deduplicating column names."""

import re
from collections.abc import Sequence

_IGNORED = re.compile(r"[\s_\u200b\ufeff]+")


def plain_name(name: str) -> str:
    """Normalize a name for matching: fold its case, and remove spaces and underscores."""
    return _IGNORED.sub("", name).casefold()


def distinct(names: Sequence[str]) -> list[str]:
    """Make the names unique and non-empty, by appending the column's number where needed."""
    keys: dict[str, None] = {}
    given = set(names)
    for position, name in enumerate(names, 1):
        key = name
        while not key or key in keys or (key != name and key in given):
            key = f"{key} (column {position})".strip()
        keys[key] = None
    return list(keys)
