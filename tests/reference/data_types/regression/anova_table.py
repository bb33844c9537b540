"""Balanced between, within and mixed designs, from their sums of squares."""

import math

from flint import arb, ctx

from tests.reference.data_types.regression.anova import draw_level_counts
from tests.reference.draw import LARGEST_COUNT, Draw
from tests.reference.linear import (
    ANOVA_SQUARES,
    BITS,
    LARGEST_F,
    SCALES,
    draw_f,
    draw_models,
    draw_test,
    factorial_models,
    squared_scale,
    subsets,
)
from tests.reference.linear_designs import Balanced, Line, log_mean
from tests.reference.marginal import Reference

Term = tuple[str, ...]


class Layout:
    """A stratum is a term whose first factor is `subject`. The last stratum is the residual."""

    def __init__(self, data: dict) -> None:
        levels = {each["name"]: each["levels"] for each in data["factors"]}
        self.factors = list(levels)
        self.within = [each["name"] for each in data["factors"] if each.get("within")]
        self.terms = subsets(self.factors)[1:]
        self.strata = [("subject", *each) for each in subsets(self.within)]
        self._levels = levels | {"subject": data["subjects"]}
        groups = math.prod(count for name, count in levels.items() if name not in self.within)
        self._dfs = {name: count - 1 for name, count in levels.items()} | {"subject": data["subjects"] - groups}

    def df(self, term: Term) -> int:
        return math.prod(self._dfs[name] for name in term)

    def replicates(self, term: Term) -> int:
        """The observations at each level of a term."""
        return math.prod(map(self._levels.get, self.strata[-1])) // math.prod(map(self._levels.get, term))

    def stratum(self, term: Term) -> Term:
        return ("subject", *(name for name in term if name in self.within))


def generate(draw: Draw) -> dict:
    counts = draw_level_counts(draw, draw.choice((1, 2, 2, 2, 3, 4)))
    factors = [{"name": "abcd"[index], "levels": n, "within": draw.chance(0.5)} for index, n in enumerate(counts)]
    groups = math.prod(each["levels"] for each in factors if not each["within"])
    subjects = groups * round(draw.size((4, 60), (2, LARGEST_COUNT // math.prod(counts))))
    data = {"type": "anova_table", "subjects": subjects, "factors": factors}
    layout = Layout(data)
    ratios = {stratum: draw_f(draw, layout.df(stratum)) for stratum in layout.strata} | {layout.strata[-1]: 1}
    for term in layout.terms:
        error = ratios[layout.stratum(term)] or 1
        ratios[term] = min(error * draw_f(draw, layout.df(term)), LARGEST_F)
    unit = draw.size((0.1, 100), (1e-199, 1e188))
    data["sums_of_squares"] = {":".join(term): unit * ratio * layout.df(term) for term, ratio in ratios.items()}
    test = draw_test(draw)
    if layout.within:
        test["random_slopes"] = len(layout.within) < 4 and draw.chance(0.6)
        test["random_scale"] = draw.size((0.3, 2), SCALES)
    sizes = [1, draw.choice((1, 2, 2, 3))]
    return {"data": data, "test": test, "hypotheses": draw_models(draw, list(map(":".join, layout.terms)), sizes)}


def reference(request: dict) -> dict[str, Reference]:
    layout, test = Layout(request["data"]), request.get("test", {})
    random = layout.strata[:-1] if test.get("random_slopes", True) else layout.strata[:-1][:1]
    given = request["data"]["sums_of_squares"]
    squares = {term: given.get(":".join(term), given.get("residual")) for term in layout.terms + layout.strata}

    def against_intercept(terms: list[Term]) -> tuple[arb, float]:
        owners = random + terms
        lines = [
            Line(
                layout.df(term),
                arb(value),
                {i: layout.replicates(each) for i, each in enumerate(owners) if each in (term, layout.stratum(term))},
            )
            for term, value in squares.items()
        ]
        scales = [arb(test.get("random_scale", 1)) ** 2] * len(random)
        return log_mean(Balanced(lines), scales + [squared_scale(request, ANOVA_SQUARES)] * len(terms))

    def against_null(terms: list[Term]) -> Reference:
        log, error = against_intercept(terms)
        return Reference(log - null, tolerance=error + null_error)

    with ctx.workprec(BITS):
        null, null_error = against_intercept([])
        models = factorial_models(request, layout.factors)
        return {name: against_null(terms) if terms else Reference(arb(0)) for name, terms in models.items()}
