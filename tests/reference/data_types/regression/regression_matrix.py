"""Subsets of predictors, from a correlation matrix."""

import numpy as np
from flint import arb_mat, ctx

from tests.reference.data_types.regression.regression import log_against_intercept
from tests.reference.draw import LARGEST_COUNT, Draw
from tests.reference.linear import BITS, draw_models, draw_test, subsets
from tests.reference.marginal import Reference

SMALLEST_EIGENVALUE = 2e-14
NEARLY_SINGULAR = 1e-6


def generate(draw: Draw) -> dict:
    size = round(draw.size((2, 8), (2, 17)))
    n = round(draw.size((20, 1000), (size + 1, LARGEST_COUNT)))
    names = [f"x{index}" for index in range(size)]
    outcome = draw.randrange(size)
    matrix = _draw_matrix(draw, size, outcome, n)
    while np.linalg.eigvalsh(matrix)[0] < SMALLEST_EIGENVALUE:
        matrix = _draw_matrix(draw, size, outcome, n)
    data = {"n": n, "variables": names, "outcome": names[outcome], "correlations": matrix.tolist()}
    request = {"data": {"type": "regression_matrix", **data}, "test": draw_test(draw)}
    if size > 4 or draw.chance(0.3):
        predictors = names[:outcome] + names[outcome + 1 :]
        request["hypotheses"] = draw_models(draw, predictors, [1, draw.randrange(1, size), size])
    return request


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    names, rows = data["variables"], data["correlations"]
    models = {each["name"]: each["terms"] for each in request.get("hypotheses", [])} or {
        " + ".join(terms) or "H0": terms for terms in subsets([name for name in names if name != data["outcome"]])
    }

    def block(variables: list[str]) -> list[list[float]]:
        return [[rows[names.index(a)][names.index(b)] for b in variables] for a in variables]

    def weigh(terms: list[str]) -> Reference:
        whole = block([*terms, data["outcome"]])
        unexplained = arb_mat(whole).det() / arb_mat(block(terms)).det()
        log = log_against_intercept(request, len(terms), unexplained.mid())
        return Reference(log, ill_conditioned=bool(np.linalg.eigvalsh(whole)[0] < NEARLY_SINGULAR))

    with ctx.workprec(BITS):
        return {name: weigh(terms) for name, terms in models.items()}


def _draw_matrix(draw: Draw, size: int, outcome: int, n: int) -> np.ndarray:
    """The cosines between random vectors, of which some may nearly depend on others."""
    vectors = np.array([[draw.gauss(0, 1) for _ in range(size + 8)] for _ in range(size)])
    for _ in range(draw.randint(1, 3) if draw.extreme(0.6) else 0):
        target, *sources = draw.sample(range(size), draw.randint(2, size))
        vectors[target] *= draw.log_uniform(1e-7, 0.1)
        vectors[target] += sum(draw.gauss(0, 1) * vectors[source] for source in sources)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    if draw.chance(0.4):
        # Weak effects, which leave the Bayes factors near 1 however large n is.
        vectors[outcome] *= min(1, 5 / n**0.5)
    matrix = np.triu(vectors @ vectors.T, 1)
    return matrix + matrix.T + np.eye(size)
