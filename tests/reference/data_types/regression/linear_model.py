"""Raw data and a formula: factors, covariates and random terms, with up to four g's."""

from flint import arb, ctx

from tests.reference import linear_dense
from tests.reference.draw import Draw
from tests.reference.linear import ANOVA_SQUARES, BITS, REGRESSION_SQUARES, SCALES, draw_f
from tests.reference.marginal import Reference

SAMPLED_TOLERANCE = 5e-3
DEFAULT_SQUARES = {"scale": ANOVA_SQUARES["medium"], "covariate_scale": REGRESSION_SQUARES["medium"], "random_scale": 1}
FORMULAS = (
    "x + z",
    "a + x",
    "a + x + a:x",
    "a + b + x + z",
    "a + b + a:b",
    "a + (1 | id)",
    "a + x + (1 | id)",
    "a + (1 + a | id)",
    "x + (1 + x | id)",
    "a + (1 | id) + (1 | item)",
    "b + (1 + b | id) + (1 | item)",
    "a + b + a:b + (1 | id)",
)


def generate(draw: Draw) -> dict:
    formula = "y ~ " + draw.choice(FORMULAS)
    fixed, random = linear_dense.terms_of(formula)
    table = _draw_predictors(draw)
    terms = [term.split(":") for term in fixed] + [[slope, group] for slope, group in random]
    table = {name: table[name] for term in terms for name in term if name != "1"}
    table["y"] = draw_outcome(draw, table, terms)
    covariates = [name for name in "xz" if name in table]
    for name in (*covariates, "y"):
        unit = draw.size((0.1, 100), (1e-60, 1e60))
        origin = draw.sign() * draw.size((0.1, 10), (1e-3, 1e6))
        table[name] = [unit * (origin + value) for value in table[name]]
    is_used = "a" in fixed or "b" in fixed, covariates, random
    # The grid grows with the range of each g, so models with four g's use narrower prior scales.
    limits = SCALES if len(terms) < 4 else (1e-2, 1e2)
    test = {
        field: draw.size((0.1, 2), limits)
        for field, used in zip(DEFAULT_SQUARES, is_used, strict=True)
        if used and draw.chance(0.5)
    }
    models = dict.fromkeys([(), tuple(fixed[:1]), tuple(fixed)])
    return {
        "data": {"type": "linear_model", "formula": formula, "table": table},
        "test": test,
        "hypotheses": [{"name": f"M{index}", "terms": list(model)} for index, model in enumerate(models)],
    }


def _draw_predictors(draw: Draw) -> dict[str, list]:
    rows = draw.randint(40, 150)

    def codes(levels: int, like: list[int] | None = None) -> list[int]:
        """Level codes, which are sometimes very unbalanced or nearly confounded with another factor."""
        weights = [draw.size((1, 2), (1, 1000)) for _ in range(levels)]
        own = draw.choices(range(levels), weights, k=rows)
        return [each % levels for each in like] if like and draw.extreme(0.4) else own

    subjects, size = draw.randint(3, 7), draw.randint(2, 3)
    found = {"id": codes(subjects), "item": codes(4)}
    found["a"] = codes(size, found["id"])
    found["b"] = codes(2, found["a"])
    # These rows ensure that every level occurs, and that each level of `a` has three observations.
    for name, levels, run in (("id", subjects, 1), ("item", 4, 2), ("a", size, 3), ("b", 2, 1)):
        found[name][: levels * run] = [at // run for at in range(levels * run)]
    apart = draw.size((0.5, 3), (1e-3, 10))
    x = [level + draw.gauss(0, apart) for level in found["a"]]
    apart = draw.size((0.5, 3), (1e-3, 10))
    z = [value + draw.gauss(0, apart) for value in x]
    return {name: [f"{name}{each}" for each in column] for name, column in found.items()} | {"x": x, "z": z}


def draw_outcome(draw: Draw, table: dict[str, list], terms: list[list[str]]) -> list[float]:
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    values = [draw.gauss(0, 1) for _ in rows]
    for term in terms:
        if draw.chance(0.7):
            spread = (min(draw_f(draw, 1), 1e10 if len(terms) < 4 else 1e5) * 4 / len(rows)) ** 0.5
            keys = [tuple(row[name] for name in term if name not in "1xz") for row in rows]
            effects = {key: draw.gauss(0, spread) for key in dict.fromkeys(keys)}
            slope = next((name for name in term if name in "xz"), None)
            values = [y + effects[key] * row.get(slope, 1) for y, key, row in zip(values, keys, rows, strict=True)]
    return values


def reference(request: dict, fineness: int = 1) -> dict[str, Reference]:
    table, test = request["data"]["table"], request.get("test", {})
    _, random = linear_dense.terms_of(request["data"]["formula"])
    with ctx.workprec(BITS):
        squares = {
            field: arb(test[field]) ** 2 if field in test else arb(usual) for field, usual in DEFAULT_SQUARES.items()
        }

        def against_the_intercept(fixed: list[str]) -> tuple[arb, float]:
            blocks = linear_dense.blocks_of(table, fixed, random, squares)
            return linear_dense.log_bayes_factor(blocks, table["y"], fineness)

        (null, null_error), found = against_the_intercept([]), {}
        for each in request["hypotheses"]:
            log, error = against_the_intercept(each["terms"]) if each["terms"] else (null, 0.0)
            promised = SAMPLED_TOLERANCE if error else 0.0
            found[each["name"]] = Reference(log - null, tolerance=error and error + null_error, promised=promised)
        return found
