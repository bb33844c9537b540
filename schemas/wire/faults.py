"""Validation errors, each with the path of its field."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

Path = tuple[str | int, ...]

MAX_FAULTS = 200
"""Validation of a list or object stops after this many faults."""


class Cure(NamedTuple):
    """One way to mend a fault, which a program can apply."""

    label: str
    """The words for a button."""
    changes: Mapping[Any, Any] | None = None
    """New values for the fields of one object. None drops a field, and a function edits the value that it has."""
    up: int = 1
    """How many steps up the fault's path that object is. Being relative, it holds when the fault is moved."""
    beside_data: Mapping[str, Any] | None = None
    """Further changes, at the top of the request."""
    rows: Sequence[int] | None = None
    """The rows to leave out of the table or the studies."""
    query: Mapping[str, str | None] | None = None
    """The options to set, where the body is a file."""
    patch: Mapping[str, Any] | None = None
    """The changes as a merge patch, once `cures_for` has the request."""


class Fault(NamedTuple):
    """A validation error that applies if `where` is true. In a batch, `where` is a boolean array over the rows."""

    path: Path
    detail: str
    where: Any = True
    code: str = "invalid"
    """A stable name for the kind of fault. Programs go by it, and never by the words."""
    question: str | None = None
    """What was seen and what it would do, for a person. It names no field."""
    cures: Sequence[Cure] = ()
    is_doubt: bool = False

    @property
    def pointer(self) -> str:
        """The path as an RFC 6901 JSON pointer."""
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in self.path)

    def under(self, *parents: str | int) -> "Fault":
        return self._replace(path=(*parents, *self.path))

    def after(self, words: str) -> "Fault":
        """With some words, such as its place in a file, before its detail and its question."""
        return self._replace(detail=f"{words} {self.detail}", question=self.question and f"{words} {self.question}")


def ask(path: Path, question: str, advice: str, *cures: Cure, where: Any = True, code: str = "ambiguous") -> Fault:
    """A fault for input that could mean two things. `advice` gives the cures in terms of fields, for a programmer."""
    return Fault(path, f"{question} {advice}".rstrip(), where, code, question, cures)


class InvalidRequestError(Exception):
    """The request cannot be answered as it stands."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(f"{fault.pointer or '(request)'}: {fault.detail} [{fault.code}]" for fault in self.faults)


def quoted(text: str) -> str:
    """A user's text in quotes, truncated for an error message."""
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def given_twice(key: str) -> Fault:
    """The fault for a repeated query parameter or command-line option."""
    return Fault((key,), f"{quoted(key)} is given twice. Give it once.")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name[:60].casefold()))


def _is_typo(given: str, known: str) -> bool:
    """Whether a name is a likely typo of another. Short names never are: `df` and `d` are different quantities."""
    if min(len(given), len(known)) < 4 or abs(len(given) - len(known)) > 1 or not (given + known).isalpha():
        return False
    return SequenceMatcher(None, given, known).ratio() >= 0.8


def suggestion(given: str, known: Iterable[str], *, list_all: bool = False) -> str:
    """A "Did you mean" hint if exactly one known name is close, and otherwise the list of known names."""
    names, letters = list(known), _letters(given)
    same = [name for name in names if letters == _letters(name)]
    typos = same or [name for name in names if _is_typo(letters, _letters(name))]
    guess = [f"Did you mean {quoted(typos[0])}?"] if len(typos) == 1 else []
    listing = f"Use one of: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
    return " ".join([*guess, listing] if list_all or not guess else guess)
