"""Shared by the references of the linear types: Rouder et al.'s (2012) priors, and models by name."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.quadrature import ladder, log_integral

BITS = 256
LARGEST_F = 1e12
SCALES = (1e-6, 1e6)
# Squares of the named scales, which a double holds exactly.
ANOVA_SQUARES = {"medium": 1 / 4, "wide": 1 / 2, "ultrawide": 1}
REGRESSION_SQUARES = {"medium": 1 / 8, "wide": 1 / 4, "ultrawide": 1 / 2}


def draw_test(draw: Draw) -> dict:
    named = draw.chance(0.7 if draw.ordinary else 0.3)
    return {"scale": draw.choice(list(ANOVA_SQUARES)) if named else draw.size((0.1, 2), SCALES)}


def draw_f(draw: Draw, df: int) -> float:
    """Zero, near 1 as when there is no effect, or anything up to the limit."""
    if draw.extreme(0.12):
        return 0
    if draw.chance(0.35):
        return draw.gammavariate(df / 2, 2 / df)
    return draw.size((0.2, 60), (1e-3, LARGEST_F))


def draw_models(draw: Draw, terms: Sequence[str], sizes: Iterable[int]) -> list[dict]:
    """The null model, and one model of each size. Most use the lowest-order terms, as users do."""
    models = [[]]
    for size in sorted({min(size, len(terms)) for size in sizes}):
        models.append(list(terms[:size]) if draw.chance(0.5) else draw.sample(terms, size))
    return [{"name": f"M{index}", "terms": model} for index, model in enumerate(models)]


def squared_scale(request: dict, named: dict[str, float]) -> arb:
    scale = request.get("test", {}).get("scale", "medium")
    return arb(named[scale]) if isinstance(scale, str) else arb(scale) ** 2


def subsets(items: Sequence) -> list[tuple]:
    return [each for size in range(len(items) + 1) for each in combinations(items, size)]


def factorial_models(request: dict, factors: Sequence[str]) -> dict[str, list[tuple[str, ...]]]:
    """Each model's terms, and each term's factors in the design's order."""
    if "hypotheses" in request:
        return {
            each["name"]: [tuple(sorted(term.split(":"), key=factors.index)) for term in each["terms"]]
            for each in request["hypotheses"]
        }
    return {
        " + ".join(map(":".join, model)) or "H0": list(model)
        for model in subsets(subsets(factors)[1:])
        if all(lower in model for term in model for lower in subsets(term)[1:])
    }


def log_prior(u: arb, square: arb) -> arb:
    """The density of u = log g, for g inverse gamma (1/2, square/2)."""
    return ((square / (2 * arb.pi())).log() - u - square * (-u).exp()) / 2


def log_mean_over_g(log_factor: Callable[[arb], arb], square: arb) -> arb:
    """log of the prior mean of a Bayes factor, which is given as a log and a function of g."""
    # A likelihood peaks within e^±80, and its modes lie several units of log g apart.
    hints = [*map(arb, range(-80, 81, 2)), *ladder(square.log(), arb(1), arb(10))]
    return log_integral(lambda u: log_prior(u, square) + log_factor(u.exp()), arb("-inf"), arb("inf"), hints)


def log_one_term(df: int, residual_df: int, unexplained: arb, weight: arb, square: arb) -> arb:
    """A term whose `df` orthogonal columns each have squared length `weight`, against the intercept."""
    if df == 0:
        return arb(0)

    def log_factor(g: arb) -> arb:
        return (residual_df * (weight * g).log1p() - (df + residual_df) * (weight * g * unexplained).log1p()) / 2

    with ctx.workprec(BITS):
        return log_mean_over_g(log_factor, square)
