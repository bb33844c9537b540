"""Model formulas in lme4's notation. They are parsed, and never evaluated."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple, TypeAlias

from service.engines.frame import Term

MAX_LENGTH = 4000
MAX_DEPTH = 20
MAX_TERMS = 128

_TOKEN = re.compile(
    r"""\s*(?: `(?P<quoted>[^`]+)`
    | (?P<number>[0-9]+(?:\.[0-9]+)?(?![\w.]))
    | (?P<name>(?:[^\W\d]|\.(?=[^\W\d]))[\w.]*)
    | (?P<unquoted>[0-9][\w.]*)
    | (?P<sign>\|\||%in%|\*\*|\S) )""",
    re.VERBOSE,
)
_AS_FACTOR = ("factor", "as.factor")
_RESPONSES = {"cbind": "cbind(successes, failures)", "Pair": "Pair(after, before)", "Surv": "Surv(time, event)"}
ONE_OUTCOME = "Test one outcome at a time, or send the table as a batch with `outcomes`."
RANDOM_IN_BRACKETS = "Put a random term in brackets of its own, and add it to the rest, as in y ~ a + (1 | id)."
_BACKQUOTES = "If it is part of a column's name, put that name in backquotes."
_POWER = "Write interactions out, as in a + b + a:b. For a square, add it to the table as a column."
_INTERCEPT = "Every model has an intercept, so `0` and `- 1` are not supported. Take that out, to test the terms."
_SIGN_CURES = {
    "-": f"List only the terms that you want; every model has an intercept. {_BACKQUOTES}",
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
_CALL_CURES = {
    "offset": "Subtract the offset from the outcome, in the table.",
    "Error": "Write random terms: Error(id/(a*b)) is (1 + a + b | id), where each subject has one row in each cell.",
    **dict.fromkeys(_RESPONSES, "Write it alone, before the `~`."),
    "scale": "Name the column alone: covariates are centred, and their units change no Bayes factor.",
    "C": "Write factor(x).",
    "ordered": "Write factor(x), and state the order as a constraint of a hypothesis.",
    "as.numeric": "Name the column alone, and list it in `covariates`.",
}

_Product: TypeAlias = frozenset[str]
_Sum: TypeAlias = set[_Product]


class FormulaError(ValueError):
    """The message says what is wrong, and its cure."""


class Response(NamedTuple):
    """A left side of two columns."""

    function: str
    """`cbind`, `Pair` or `Surv`."""
    columns: tuple[str, ...]


class Formula(NamedTuple):
    outcome: str | None
    """None where the left side is empty, or is a `response`."""
    fixed: tuple[Term, ...]
    random: tuple[Term, ...]
    variables: tuple[str, ...]
    """The predictors and groups, in the order in which they are first named."""
    as_factors: frozenset[str]
    """Those written as `factor(x)`."""
    response: Response | None = None
    conditioning: tuple[str, ...] = ()
    """The names after a `|` that is outside all brackets, as in y ~ time | id."""

    @property
    def left(self) -> tuple[str, ...]:
        """The names before the `~`."""
        return (self.outcome,) if self.outcome else self.response.columns if self.response else ()

    @property
    def right(self) -> tuple[str, ...]:
        return (*self.variables, *self.conditioning)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the table must supply."""
        return (*self.left, *self.right)

    @property
    def groups(self) -> frozenset[str]:
        return frozenset(name for term in self.random for name in term.group)


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"A formula may have {MAX_LENGTH:,} characters at most. Shorten the columns' names.")
    return _Parser(text).formula()


class _Parser:
    def __init__(self, text: str) -> None:
        found = ((str(match.lastgroup), match) for match in _TOKEN.finditer(text.rstrip()))
        self.tokens = [_Token(kind, match[kind], match.start(kind)) for kind, match in found]
        self.tokens.append(_Token("end", "", len(text)))
        self.at = self.depth = 0
        self.places: dict[str, int] = {}
        self.as_factors: set[str] = set()
        self.bare: set[str] = set()
        self.random: set[tuple[_Product, _Product]] = set()

    def formula(self) -> Formula:
        if not any(token[:2] == ("sign", "~") for token in self.tokens):
            raise FormulaError("A formula needs a `~` between the outcome and the predictors, as in y ~ a + b.")
        left = self._left_side()
        fixed, has_intercept = self._terms(takes_random=True)
        conditioning = self._conditioning()
        if self.tokens[self.at].kind != "end":
            raise self._unexpected()
        if not has_intercept:
            raise FormulaError(_INTERCEPT)
        _check_count(len(fixed) + len(self.random))
        random = sorted(self.random, key=lambda pair: (self._rank(pair[1]), self._rank(pair[0])))
        formula = Formula(
            left if isinstance(left, str) else None,
            tuple(Term(self._ordered(product)) for product in sorted(fixed, key=self._rank)),
            tuple(Term(self._ordered(slope), self._ordered(group)) for slope, group in random),
            tuple(self.places),
            frozenset(self.as_factors),
            left if isinstance(left, Response) else None,
            conditioning,
        )
        if both := self._ordered((self.as_factors & self.bare) - formula.groups):
            raise FormulaError(f"{_shown(both[0])} is written both with factor() and without. Write it one way.")
        _check_sides(formula)
        _check_distinct(formula)
        return formula

    def _rank(self, product: _Product) -> tuple[int, list[int]]:
        return len(product), sorted(self.places[name] for name in product)

    def _ordered(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=self.places.__getitem__))

    def _left_side(self) -> str | Response | None:
        if self._takes("~"):
            return None
        left = self._response(call) if (call := self._takes_call(_RESPONSES)) else self._name()
        if self._takes("~"):
            return left
        if self._takes("+") or self._takes(","):
            raise FormulaError(f"A formula has one outcome. {ONE_OUTCOME}")
        if self.tokens[self.at].kind == "sign" and self.tokens[self.at].text in "-*/^":
            raise FormulaError(f"Arithmetic is not supported. Add its result to the table as a column. {_BACKQUOTES}")
        raise self._unexpected()

    def _response(self, function: str) -> Response:
        columns = [self._name()]
        while self._takes(","):
            columns.append(self._name())
        if len(columns) != 2 or len(set(columns)) != 2 or not self._takes(")"):
            cure = f" {ONE_OUTCOME}" if function == "cbind" and len(columns) > 2 else ""
            raise FormulaError(f"{function}() takes two different columns, as in {_RESPONSES[function]}.{cure}")
        return Response(function, tuple(columns))

    def _conditioning(self) -> tuple[str, ...]:
        if not self._takes("|"):
            return ()
        names = [self._name()]
        while self._takes("+"):
            names.append(self._name())
        _check_count(len(names))
        return tuple(dict.fromkeys(names))

    def _terms(self, *, takes_random: bool) -> tuple[_Sum, bool]:
        """A whole right side, or what stands before a bar, and whether it keeps its intercept."""
        terms: _Sum = set()
        intercepts = set()
        is_first = True
        while True:
            if self.tokens[self.at][:2] == ("sign", "-") and self.tokens[self.at + 1][:2] == ("number", "1"):
                self.at += 2
                intercepts.add(False)
            elif not is_first and not self._takes("+"):
                break
            elif self._takes("1", "number"):
                intercepts.add(True)
            elif self._takes("0", "number"):
                intercepts.add(False)
            elif takes_random and self._is_at_random_term():
                self._random_term()
            else:
                terms |= self._crossing()
                _check_count(len(terms))
            is_first = False
        if len(intercepts) > 1:
            raise FormulaError("The intercept is both put in, by `1`, and left out. Write one or the other.")
        return terms, False not in intercepts

    def _is_at_random_term(self) -> bool:
        depth = 0
        for kind, text, _ in self.tokens[self.at :]:
            if kind == "sign":
                depth += (text == "(") - (text == ")")
                if depth == 1 and text in ("|", "||"):
                    return True
            if depth <= 0:
                break
        return False

    def _random_term(self) -> None:
        self._expect("(")
        slopes, has_intercept = self._terms(takes_random=False)
        if not self._takes("||"):  # random terms are independent either way
            self._expect("|")
        groups = [self._group()]
        while self._takes("/"):
            groups.append(groups[-1] | self._group())
        if self._takes("+") or self._takes("*"):
            raise FormulaError("Give each group a term of its own, as in (1 | subject) + (1 | item).")
        self._expect(")")
        if has_intercept:
            slopes.add(frozenset())
        if not slopes:
            raise FormulaError("(0 | group) has no term. Write (1 | group), or take it out.")
        if both := self._ordered(groups[-1] & frozenset().union(*slopes)):
            raise FormulaError(f"{_shown(both[0])} is on both sides of a `|`. Take it out of one.")
        self.random |= {(slope, group) for slope in slopes for group in groups}
        _check_count(len(self.random))

    def _group(self) -> _Product:
        names = {self._variable()}
        while self._takes(":"):
            names.add(self._variable())
        return frozenset(names)

    def _crossing(self) -> _Sum:
        terms = self._interaction()
        while self._takes("*"):
            other = self._interaction()
            terms = terms | other | _products(terms, other)
        return terms

    def _interaction(self) -> _Sum:
        terms = self._operand()
        while self._takes(":"):
            terms = _products(terms, self._operand())
        return terms

    def _operand(self) -> _Sum:
        if not self._takes("("):
            return {frozenset([self._variable()])}
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise FormulaError(f"Brackets may be nested {MAX_DEPTH} deep at most. Take some out.")
        if self.tokens[self.at].kind == "number" and self.tokens[self.at + 1].text in ("|", "||"):
            raise FormulaError(_SIGN_CURES["|"])
        terms = self._crossing()
        while self._takes("+"):
            terms |= self._crossing()
            _check_count(len(terms))
        self._expect(")")
        self.depth -= 1
        return terms

    def _variable(self) -> str:
        if self._takes_call(_AS_FACTOR):
            name = self._name()
            if not self._takes(")"):
                raise FormulaError("factor() takes one column's name, and nothing else.")
            self.as_factors.add(name)
        else:
            name = self._name()
            self.bare.add(name)
        self.places.setdefault(name, len(self.places))
        return name

    def _name(self) -> str:
        kind, text, start = self.tokens[self.at]
        if kind not in ("name", "quoted"):
            raise self._unexpected(wants_name=True)
        self.at += 1
        # After a space, the bracket more likely lost its `+` in a URL.
        is_call = self.tokens[self.at].start == start + len(text) or text in _CALL_CURES
        if kind == "name" and is_call and self._takes("("):
            cure = _CALL_CURES.get(text, f"Add its result to the table as a column, and name that. {_BACKQUOTES}")
            raise FormulaError(f"{text[:60]}() is not supported here: a formula is never evaluated. {cure}")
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
            cure = "A column's name belongs there." if wants_name and text in "+*:)" else _BACKQUOTES
            cure = "It closes no bracket. Take it out." if text == ")" and not wants_name else cure
        elif wants_name:
            cure = "If it is a column's name, put it in backquotes."
        else:
            cure = "Join terms with `+`, which in a URL is %2B. Put a name that has spaces in backquotes."
        return FormulaError(f"{_shown(text)}, at character {start + 1} of the formula, is not supported there. {cure}")


def _products(left: _Sum, right: _Sum) -> _Sum:
    _check_count(max(len(left), len(right)))
    return {one | other for one in left for other in right}


def _check_count(terms: int) -> None:
    if terms > MAX_TERMS:
        raise FormulaError(f"A formula may have {MAX_TERMS} terms at most. Write `+` in place of some `*`.")


def _check_sides(formula: Formula) -> None:
    for name in formula.right:
        if name in formula.left:
            raise FormulaError(f"The outcome {_shown(name)} is also a predictor. Take it out of the right side.")
        if name in formula.variables and name in formula.conditioning:
            raise FormulaError(f"{_shown(name)} is on both sides of a `|`. Take it out of one.")


def _check_distinct(formula: Formula) -> None:
    seen: dict[_Product, Term] = {}
    for term in formula.fixed + formula.random:
        other = seen.setdefault(frozenset(term.variables + term.group), term)
        if other is not term:
            how = "random in two ways" if other.group else "both fixed and random"
            raise FormulaError(f"The term {_shown(term.name)} is {how}. Keep one of them.")


def _shown(name: str) -> str:
    return f"'{name[:60]}'"
