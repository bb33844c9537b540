"""Complete repeated measures in unequal groups. The reference is that of any `linear_model`, and uses no strata."""

from itertools import product

from tests.reference import linear_dense
from tests.reference.data_types.regression.linear_model import draw_outcome, reference
from tests.reference.draw import Draw
from tests.reference.linear import SCALES

__all__ = ["generate", "reference"]

# The factors g and h and the covariate x vary between subjects, and the factor a varies within them.
FORMULAS = (
    "g + (1 | id)",
    "a + g:a + (1 | id)",
    "g + h + (1 | id)",
    "g + x + (1 | id)",
    "a + a:x + (1 | id)",
    "g + a + g:a + (1 | id)",
    "a + g:a + (1 + a | id)",
    "g + h + g:h + (1 | id)",
)


def generate(draw: Draw) -> dict:
    formula = "y ~ " + draw.choice(FORMULAS)
    fixed, random = linear_dense.terms_of(formula)
    terms = [term.split(":") for term in fixed] + [[slope, group] for slope, group in random]
    cells = list(product(range(draw.randint(2, 3)), range(2 if "h" in formula else 1)))
    subjects = cells + draw.choices(cells, [draw.size((1, 2), (1, 100)) for _ in cells], k=draw.randint(3, 6))
    levels, replicates = draw.randint(2, 3 if len(terms) < 4 else 2), 2 if len(random) > 1 else draw.randint(1, 2)
    rows = [
        {"id": f"s{at}", "g": f"g{g}", "h": f"h{h}", "x": x, "a": f"a{a}"}
        for at, (g, h) in enumerate(subjects)
        for x in [g + draw.gauss(0, 1)]
        for a in list(range(levels)) * replicates
    ]
    draw.shuffle(rows)
    table = {name: [row[name] for row in rows] for term in terms for name in term if name != "1"}
    table["y"] = draw_outcome(draw, table, terms)
    limits = SCALES if len(terms) < 4 else (1e-2, 1e2)
    fields = ["scale", "random_scale", *(["covariate_scale"] if "x" in table else [])]
    models = dict.fromkeys([(), tuple(fixed[:1]), tuple(fixed)])
    return {
        "data": {"type": "linear_model", "formula": formula, "table": table}
        | ({"covariates": ["x"]} if "x" in table else {}),
        "test": {field: draw.size((0.1, 2), limits) for field in fields if draw.chance(0.5)},
        "hypotheses": [{"name": f"M{index}", "terms": list(model)} for index, model in enumerate(models)],
    }
