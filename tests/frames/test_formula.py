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


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("y ~ log(x)", "as a column"),
        ("log(y) ~ x", "as a column"),
        ("y - z ~ x", "as a column"),
        ("y + z ~ x", "one outcome"),
        ("y ~ x - 1", "intercept"),
        ("y ~ 0 + x", "intercept"),
        ("y ~ a*b - a:b", "only the terms"),
        ("y ~ x + offset(z)", "Subtract"),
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
    pieces = [*"abab++*:()|/-10~`.^ ", "factor(", "(1|g)", "||"]
    for _ in range(5000):
        try:
            formula = parse("y~" + " ".join(rng.choices(pieces, k=rng.randrange(7))))
        except FormulaError:
            continue
        parsed += 1
        named = {name for term in formula.fixed + formula.random for name in term.variables + term.group}
        assert named == set(formula.variables)
    assert parsed > 100
