"""A regression's R², against the intercept or a nested model."""

import math

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.linear import BITS, REGRESSION_SQUARES, draw_f, draw_test, log_one_term, squared_scale
from tests.reference.marginal import Reference

MOST_PREDICTORS = 100_000


def generate(draw: Draw) -> dict:
    n = draw.count((15, 1000), least=3)
    predictors = round(draw.size((1, 10), (1, min(n - 2, MOST_PREDICTORS))))
    data = {"type": "regression", "n": n, "predictors": predictors}
    before, fit = 0, 0.0
    if draw.chance(0.5):
        before = max(0, predictors - draw.randint(1, 3)) if draw.chance(0.6) else draw.randrange(predictors)
        if before:
            fit = draw.random() if draw.chance(0.5) else _improved(draw, fit, before, n - before - 1)
        data |= {"null_predictors": before, "null_r_squared": fit}
    data["r_squared"] = _improved(draw, fit, predictors - before, n - predictors - 1)
    return {"data": data, "test": draw_test(draw)}


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    with ctx.workprec(BITS):
        full = log_against_intercept(request, data["predictors"], 1 - arb(data["r_squared"]))
        null = log_against_intercept(request, data.get("null_predictors", 0), 1 - arb(data.get("null_r_squared", 0)))
        return {"H0": Reference(arb(0)), "H1": Reference(full - null)}


def log_against_intercept(request: dict, predictors: int, unexplained: arb) -> arb:
    n = request["data"]["n"]
    return log_one_term(predictors, n - predictors - 1, unexplained, arb(n), squared_scale(request, REGRESSION_SQUARES))


def _improved(draw: Draw, fit: float, added: int, residual_df: int) -> float:
    odds = draw_f(draw, added) * added / residual_df
    return min(fit + (1 - fit) * odds / (1 + odds), math.nextafter(1, 0))
