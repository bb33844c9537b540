"""Lists and counts within a sentence."""

from typing import Any

MAX_LISTED = 16
"""A longer list is replaced by its count, so that it does not bury the result."""


def listed(items: list[str], separator: str = ", ") -> str:
    last = " and " if separator == ", " else f"{separator}and "
    return last.join(filter(None, (separator.join(items[:-1]), items[-1])))


def counted(count: Any, noun: str, plural: str = "") -> str:
    return f"{int(count):,} {noun if count == 1 else plural or noun + 's'}"


def term_in_words(term: str) -> str:
    """A term of a model, or of `inclusion`."""
    return "publication bias" if term == "publication_bias" else term.replace(":", " × ")


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]
