"""Model formulas in lme4's notation. They are parsed, and never evaluated."""

from collections.abc import Iterable
from typing import TypeAlias

from service.engines.frame import Term
from service.frames.formula_parts import Formula, Response
from service.frames.formula_tokens import (
    BACKQUOTES,
    ONE_OUTCOME,
    RANDOM_IN_BRACKETS,
    RESPONSES,
    FormulaError,
    Tokens,
    shown,
    written,
)
from service.frames.transformations import CALLS, DIFFERENCE, MAX_POWER, POWER, SCALE, Transformation

__all__ = ["ONE_OUTCOME", "RANDOM_IN_BRACKETS", "Formula", "FormulaError", "Response", "parse"]

MAX_LENGTH = 4000
MAX_DEPTH = 20
MAX_TERMS = 128

_AS_FACTOR = ("factor", "as.factor")
_OTHERWISE = "For anything else, add the result to the table as a column."
_INTERCEPT = "Every model has an intercept, so `0` and `- 1` are not supported. Take that out, to test the terms."

_Product: TypeAlias = frozenset[str]
_Sum: TypeAlias = set[_Product]


def parse(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"A formula may have {MAX_LENGTH:,} characters at most. Shorten the columns' names.")
    return _Parser(text).formula()


class _Parser(Tokens):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.offset: str | None = None
        self.strata: list[str] = []
        self.derived: dict[str, Transformation] = {}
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
            self.offset,
            tuple(dict.fromkeys(self.strata)),
            tuple(self.derived.values()),
        )
        if name := next((text for kind, text, _ in self.tokens if kind == "quoted" and text in self.derived), None):
            raise FormulaError(f"{shown(name)} is both a column's name and a transformation. Rename the column.")
        if both := self._ordered((self.as_factors & self.bare) - formula.groups):
            raise FormulaError(f"{shown(both[0])} is written both with factor() and without. Write it one way.")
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
        left = self._response(call) if (call := self._takes_call(RESPONSES)) else self._value()
        if self._takes("~"):
            return left
        if self._takes("+") or self._takes(","):
            raise FormulaError(f"A formula has one outcome. {ONE_OUTCOME}")
        if self.tokens[self.at].kind == "sign" and self.tokens[self.at].text in "-*/^":
            raise FormulaError(f"Arithmetic is not supported. Add its result to the table as a column. {BACKQUOTES}")
        raise self._unexpected()

    def _response(self, function: str) -> Response:
        read = self._count if function == "cbind" else self._value
        columns = [read()]
        while self._takes(","):
            columns.append(read())
        if function == "Surv" and len(columns) == 2 and self.tokens[self.at].text in ("=", "!", "<", ">", "%in%"):
            raise FormulaError(
                "Surv() takes no comparison. Name the column alone, as in Surv(time, status), "
                "and give the value that means an event as `success`."
            )
        if len(columns) != 2 or len(set(columns)) != 2 or not self._takes(")"):
            cure = f" {ONE_OUTCOME}" if function == "cbind" and len(columns) > 2 else ""
            raise FormulaError(f"{function}() takes two different columns, as in {RESPONSES[function]}.{cure}")
        return Response(function, tuple(columns))

    def _count(self) -> str:
        name = self._name()
        if not self._takes("-"):
            return name
        other = self._name()
        return self._derive(Transformation(f"{written(name)} - {written(other)}", DIFFERENCE, (name, other)))

    def _value(self) -> str:
        """A column, or a transformation of one."""
        if not (function := self._takes_call(CALLS)):
            return self._name()
        self._go_deeper()
        argument = self._value()
        if (inner := self.derived.get(argument)) and inner.function == SCALE:
            raise FormulaError(f"scale() must come last, as in scale(log(x)). {_OTHERWISE}")
        power = self._power() if function == POWER else 1
        if not self._takes(")"):
            if self.tokens[self.at].kind == "end":
                raise self._unexpected()
            cure = " For log(x + 1), write log1p(x). For a base, write log2(x) or log10(x)." * (function == "log")
            raise FormulaError(f"{function}() takes one column, and nothing else.{cure} {_OTHERWISE}")
        self.depth -= 1
        inside = (argument if inner else written(argument)) + (f"^{power}" if function == POWER else "")
        return self._derive(Transformation(f"{function}({inside})", function, (argument,), power))

    def _power(self) -> int:
        if self._takes("^") or self._takes("**"):
            for power in range(2, MAX_POWER + 1):
                if self._takes(str(power), "number"):
                    return power
        raise FormulaError(f"I() takes a column to a whole power from 2 to {MAX_POWER}, as in I(x^2). {_OTHERWISE}")

    def _derive(self, transformation: Transformation) -> str:
        self.derived[transformation.name] = transformation
        _check_count(len(self.derived))
        return transformation.name

    def _offset_or_strata(self, function: str) -> None:
        if function == "strata":
            self.strata.append(self._name())
            while self._takes(","):
                self.strata.append(self._name())
        elif self.offset:
            raise FormulaError("A formula has one offset(). Add their sum to the table as a column, and name that.")
        else:
            self.offset = self._value()
        if not self._takes(")"):
            raise FormulaError(f"Write it as in offset(log(exposure)) or strata(site). {_OTHERWISE}")
        if self._takes(":") or self._takes("*"):
            raise FormulaError(f"{function}() cannot be in an interaction. Add it to the other terms with `+`.")

    def _conditioning(self) -> tuple[str, ...]:
        if not self._takes("|"):
            return ()
        names = [self._value()]
        while self._takes("+"):
            names.append(self._value())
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
            elif takes_random and (call := self._takes_call(("offset", "strata"))):
                self._offset_or_strata(call)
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
            raise FormulaError(f"{shown(both[0])} is on both sides of a `|`. Take it out of one.")
        self.random |= {(slope, group) for slope in slopes for group in groups}
        _check_count(len(self.random))

    def _group(self) -> _Product:
        names = {self._variable(is_group=True)}
        while self._takes(":"):
            names.add(self._variable(is_group=True))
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
        self._go_deeper()
        if self.tokens[self.at].kind == "number" and self.tokens[self.at + 1].text in ("|", "||"):
            raise FormulaError(RANDOM_IN_BRACKETS)
        terms = self._crossing()
        while self._takes("+"):
            terms |= self._crossing()
            _check_count(len(terms))
        self._expect(")")
        self.depth -= 1
        return terms

    def _go_deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise FormulaError(f"Brackets may be nested {MAX_DEPTH} deep at most. Take some out.")

    def _variable(self, *, is_group: bool = False) -> str:
        if self._takes_call(_AS_FACTOR):
            name = self._name()
            if not self._takes(")"):
                raise FormulaError("factor() takes one column's name, and nothing else.")
            self.as_factors.add(name)
        else:
            name = self._name() if is_group else self._value()
            self.bare.add(name)
        self.places.setdefault(name, len(self.places))
        return name


def _products(left: _Sum, right: _Sum) -> _Sum:
    _check_count(max(len(left), len(right)))
    return {one | other for one in left for other in right}


def _check_count(terms: int) -> None:
    if terms > MAX_TERMS:
        raise FormulaError(f"A formula may have {MAX_TERMS} terms at most. Write `+` in place of some `*`.")


def _check_sides(formula: Formula) -> None:
    # The number of trials, as in cbind(yes, total - yes), is no outcome.
    differences = {each.name for each in formula.transformations if each.function == DIFFERENCE}
    outcomes = formula.columns_of(*(name for name in formula.left if name not in differences))
    for name in formula.columns_of(*formula.right):
        if name in outcomes:
            raise FormulaError(f"The outcome {shown(name)} is also a predictor. Take it out of the right side.")
    for name in formula.variables:
        if name in formula.strata:
            raise FormulaError(f"{shown(name)} is both a predictor and in strata(). Take it out of one.")
        if name in formula.conditioning:
            raise FormulaError(f"{shown(name)} is on both sides of a `|`. Take it out of one.")


def _check_distinct(formula: Formula) -> None:
    seen: dict[_Product, Term] = {}
    for term in formula.fixed + formula.random:
        other = seen.setdefault(frozenset(term.variables + term.group), term)
        if other is not term:
            how = "random in two ways" if other.group else "both fixed and random"
            raise FormulaError(f"The term {shown(term.name)} is {how}. Keep one of them.")
