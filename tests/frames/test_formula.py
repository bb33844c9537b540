import random
import re

import pytest

from service.engines.frame import Term
from service.frames.formula import Formula, FormulaError, Response, parse


@pytest.mark.parametrize(
    ("text", "fixed", "varying"),
    [
        ("y ~ a*b*c", "a b c a:b a:c b:c a:b:c", ""),
        ("y ~ b:a + c + a + b + a", "b a c b:a", ""),
        ("y ~ 1 + (a + b):c", "a:c b:c", ""),
        ("y ~ a*b:c", "a b:c a:b:c", ""),
        ("y ~ (a + b) * (a + b)", "a b a:b", ""),
        ("y ~ a + (a | g)", "a", "g a:g"),
        ("y ~ a + (1 + a*b || g) + (1|h)", "a", "g a:g b:g a:b:g h"),
        ("y ~ x + (0 + x | g) + (x - 1 | h) + (-1 + x | k)", "x", "x:g x:h x:k"),
        ("y ~ x + (1 | a/b/c)", "x", "a a:b a:b:c"),
        ("y ~ a + (1 | g:a)", "a", "a:g"),
        ("größe ~ Sepal.Length + `2nd`\n", "Sepal.Length 2nd", ""),
    ],
)
def test_terms_and_their_order(text, fixed, varying):
    formula = parse(text)
    assert [term.name for term in formula.fixed] == fixed.split()
    assert [term.name for term in formula.random] == varying.split()


def test_the_parts_of_a_formula():
    assert parse("`rt (ms)` ~ factor(dose) + (0 + x | id)") == Formula(
        "rt (ms)",
        (Term(("dose",)),),
        (Term(("x",), ("id",)),),
        ("dose", "x", "id"),
        {"dose"},
    )
    assert parse("~ a").outcome is None


def test_two_columns_on_the_left_and_names_after_a_bar():
    for function in ("cbind", "Pair", "Surv"):
        formula = parse(f"{function}(a, `b c`) ~ 1")
        assert (formula.outcome, formula.response, formula.fixed) == (None, Response(function, ("a", "b c")), ())
    formula = parse("~ x + y | a + b")
    assert (formula.variables, formula.conditioning, formula.columns) == (("x", "y"), ("a", "b"), tuple("xyab"))


def test_transformations_have_one_spelling_which_parses():
    formula = parse("log (`rt (ms)`) ~ log + I( `x` ** 2 ) * scale(log2(z)) + (0 + I(x^2) | id) + `log(w)`")
    assert (formula.outcome, formula.columns) == ("log(`rt (ms)`)", ("rt (ms)", "log", "x", "z", "id", "log(w)"))
    assert formula.variables == ("log", "I(x^2)", "scale(log2(z))", "id", "log(w)")
    again = parse(f"{formula.written(formula.outcome)} ~ {' + '.join(map(formula.written, formula.variables))}")
    assert (again.outcome, again.variables, again.derived) == (formula.outcome, formula.variables, formula.derived)


def test_differences_offsets_and_strata():
    formula = parse("cbind(yes, total-yes) ~ log(total)")
    assert (formula.response.columns, formula.columns) == (("yes", "total - yes"), ("yes", "total"))
    formula = parse("y ~ offset(log(days)) + x + strata(a, b) + strata(c)")
    assert (formula.offset, formula.strata, formula.variables) == ("log(days)", ("a", "b", "c"), ("x",))
    assert formula.columns == ("y", "x", "days", "a", "b", "c")


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("y ~ exp(x)", "as a column"),
        ("exp(y) ~ x", "as a column"),
        ("log(y + 1) ~ x", "log1p(x)"),
        ("y ~ log(x, 2)", "log2(x)"),
        ("y ~ log(x", "closing bracket"),
        ("y ~ scale(x, scale = FALSE)", "nothing else"),
        ("y ~ I(scale(x)^2)", "must come last"),
        ("y ~ I(x^0.5)", "whole power"),
        ("y ~ I(x^10)", "whole power"),
        ("y ~ I(x^2 + 1)", "as a column"),
        ("y ~ I(a * b)", "as a column"),
        ("y ~ x^2", "I(x^2)"),
        ("y ~ poly(x, 2)", "x + I(x^2)"),
        ("y ~ factor(log(x))", "never a factor"),
        ("y ~ a + (1 | log(x))", "never a factor or a group"),
        ("log(y) ~ sqrt(y)", "also a predictor"),
        ("y ~ log(x) + `log(x)`", "Rename the column"),
        ("y ~ " + "log(" * 500 + "x" + ")" * 500, "20 deep"),
        ("Surv(time, status == 2) ~ x", "`success`"),
        ("Pair(a, b - a) ~ 1", "two different"),
        ("y ~ offset(a) + offset(b)", "one offset"),
        ("y ~ x + strata(s):x", "interaction"),
        ("y ~ x * strata(s)", "with `+`"),
        ("y ~ x + strata(x)", "Take it out of one"),
        ("y - z ~ x", "as a column"),
        ("y + z ~ x", "one outcome"),
        ("y ~ x - 1", "intercept"),
        ("y ~ 0 + x", "intercept"),
        ("y ~ a*b - a:b", "only the terms"),
        ("y ~ (a + b)^2", "a:b"),
        ("y ~ .", "Name each"),
        ("y ~ a + Error(id/a)", "(1 + a + b | id)"),
        ("y ~ a/b", "(1 | a/b)"),
        ("y ~ a + 1 || id", "brackets"),
        ("y ~ a | a", "both sides"),
        ("y ~ a | y", "also a predictor"),
        ("Pair(a, a) ~ 1", "two different"),
        ("cbind(a, b, c) ~ x", "one outcome"),
        ("y ~ Surv(a, b)", "before the `~`"),
        ("y ~ a * (1 | id)", "brackets"),
        ("y ~ a + (1 | s + i)", "its own"),
        ("y ~ a   b", "%2B"),
        ("y ~ a (1 | id)", "%2B"),
        ("y ~ 2nd", "backquotes"),
        ("y ~ (a + b", "closing bracket"),
        ("y ~ a +", "Add a column"),
        ("y = a", "`~`"),
        ("y ~ a + y", "also a predictor"),
        ("y ~ id + (1 | id)", "both fixed and random"),
        ("y ~ a + (a | id) + (1 | id:a)", "two ways"),
        ("y ~ a + (a | a)", "both sides"),
        ("y ~ x + factor(x):a", "one way"),
        ("y ~ " + "*".join(f"x{i}" for i in range(40)), "128 terms"),
        ("y ~ " + "(" * 900 + "a" + ")" * 900, "20 deep"),
        ("y ~ " + "a + " * 1000 + "a", "4,000"),
    ],
)
def test_what_is_not_supported_has_a_cure(text, cure):
    with pytest.raises(FormulaError, match=re.escape(cure)):
        parse(text)


def test_any_text_is_parsed_or_refused():
    rng, parsed = random.Random(1), 0
    pieces = [*"abab++*:()|/-10~`.^ ", "factor(", "log(a)", "log(", "I(b^2)", "offset(", "(1|g)", "||"]
    for _ in range(5000):
        try:
            formula = parse("y~" + " ".join(rng.choices(pieces, k=rng.randrange(7))))
        except FormulaError:
            continue
        parsed += 1
        named = {name for term in formula.fixed + formula.random for name in term.variables + term.group}
        assert named == set(formula.variables)
    assert parsed > 100
