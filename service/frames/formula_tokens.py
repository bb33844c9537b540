"""The words and signs of a formula, and what to say about one that is out of place."""

import re
from collections.abc import Container
from typing import NamedTuple

from service.frames.transformations import CALLS

_TOKEN = re.compile(
    r"""\s*(?: `(?P<quoted>[^`]+)`
    | (?P<number>[0-9]+(?:\.[0-9]+)?(?![\w.]))
    | (?P<name>(?:[^\W\d]|\.(?=[^\W\d]))[\w.]*)
    | (?P<unquoted>[0-9][\w.]*)
    | (?P<sign>\|\||%in%|\*\*|\S) )""",
    re.VERBOSE,
)
RESPONSES = {"cbind": "cbind(successes, failures)", "Pair": "Pair(after, before)", "Surv": "Surv(time, event)"}
ONE_OUTCOME = "Test one outcome at a time, or send the table as a batch with `outcomes`."
RANDOM_IN_BRACKETS = "Put a random term in brackets of its own, and add it to the rest, as in y ~ a + (1 | id)."
BACKQUOTES = "If it is part of a column's name, put that name in backquotes."
_POWER = "Write interactions out, as in a + b + a:b. For a square, write I(x^2)."
_SIGN_CURES = {
    "-": f"List only the terms that you want; every model has an intercept. {BACKQUOTES}",
    "^": _POWER,
    "**": _POWER,
    ".": "Name each predictor.",
    "/": "For nested groups, write (1 | a/b). For a ratio, add it to the table as a column.",
    "%in%": "For nested groups, write (1 | a/b).",
    "|": RANDOM_IN_BRACKETS,
    "`": "Put a column's name between two backquotes.",
    "~": "Write one `~`, with one outcome before it, as in y ~ a + b.",
    "$": "Name the column alone, without its table.",
    **dict.fromkeys("'\"", "Put a column's name in backquotes, not quotes."),
}
_SIGN_CURES["||"] = _SIGN_CURES["|"]
_OTHER_CALL = (
    f"A formula is never evaluated, and knows only {', '.join(CALLS[:-1])} and I(x^2). "
    f"Add the result to the table as a column, and name that. {BACKQUOTES}"
)
_CALL_CURES = {
    **dict.fromkeys(("offset", "strata"), "Add it to the other terms with `+`, outside all brackets."),
    **dict.fromkeys(CALLS, "Its result is a covariate, and never a factor or a group. Name the column alone."),
    "poly": "Write each power, as in x + I(x^2).",
    "ln": "Write log(x).",
    "Error": "Write random terms: Error(id/(a*b)) is (1 + a + b | id), where each subject has one row in each cell.",
    **dict.fromkeys(RESPONSES, "Write it alone, before the `~`."),
    "C": "Write factor(x).",
    "ordered": "Write factor(x), and state the order as a constraint of a hypothesis.",
    "as.numeric": "Name the column alone, and list it in `covariates`.",
}


class FormulaError(ValueError):
    """The message says what is wrong, and its cure."""


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class Tokens:
    """A formula's tokens, and a position among them."""

    def __init__(self, text: str) -> None:
        found = ((str(match.lastgroup), match) for match in _TOKEN.finditer(text.rstrip()))
        self.tokens = [_Token(kind, match[kind], match.start(kind)) for kind, match in found]
        self.tokens.append(_Token("end", "", len(text)))
        self.at = 0

    def _name(self) -> str:
        kind, text, start = self.tokens[self.at]
        if kind not in ("name", "quoted"):
            raise self._unexpected(wants_name=True)
        self.at += 1
        # After a space, the bracket more likely lost its `+` in a URL.
        is_call = self.tokens[self.at].start == start + len(text) or text in _CALL_CURES
        if kind == "name" and is_call and self._takes("("):
            cure = _CALL_CURES.get(text, _OTHER_CALL)
            raise FormulaError(f"{text[:60]}() is not supported here. {cure}")
        return text

    def _takes(self, text: str, kind: str = "sign") -> bool:
        found = self.tokens[self.at][:2] == (kind, text)
        self.at += found
        return found

    def _takes_call(self, functions: Container[str]) -> str | None:
        """Takes one of these functions with its opening bracket, and returns its name."""
        kind, text, _ = self.tokens[self.at]
        if kind != "name" or text not in functions or self.tokens[self.at + 1][:2] != ("sign", "("):
            return None
        self.at += 2
        return text

    def _expect(self, sign: str) -> None:
        if not self._takes(sign):
            raise self._unexpected()

    def _unexpected(self, *, wants_name: bool = False) -> FormulaError:
        kind, text, start = self.tokens[self.at]
        if kind == "end":
            return FormulaError(f"The formula ends too soon. Add {'a column' if wants_name else 'a closing bracket'}.")
        if kind == "sign" and text in _SIGN_CURES:
            cure = _SIGN_CURES[text]
        elif kind == "sign" and text != "(":
            cure = "A column's name belongs there." if wants_name and text in "+*:)" else BACKQUOTES
            cure = "It closes no bracket. Take it out." if text == ")" and not wants_name else cure
        elif wants_name:
            cure = "If it is a column's name, put it in backquotes."
        else:
            cure = "Join terms with `+`, which in a URL is %2B. Put a name that has spaces in backquotes."
        return FormulaError(f"{shown(text)}, at character {start + 1} of the formula, is not supported there. {cure}")


def shown(name: str) -> str:
    return f"'{name[:60]}'"


def written(name: str) -> str:
    """A column's name as a formula must write it."""
    match = _TOKEN.fullmatch(name)
    return name if match and match["name"] == name else f"`{name}`"
