"""Kendall's τ from its definition, by comparing every pair of subjects."""

from flint import arb

from tests.reference import priors
from tests.reference.charts import SIGNED
from tests.reference.data_types.correlation import SCALES
from tests.reference.draw import Draw
from tests.reference.hypotheses import SHAPES, STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, one_parameter_references


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    if draw.chance(0.3):
        slope, digits = draw.gauss(0, 1), draw.choice((0, 1, 9))
        x = [-3, 3, 0, *(round(draw.gauss(0, 1), digits) for _ in range(draw.randint(0, 60)))]
        y = [-9, 9, 0, *(round(slope * each + draw.gauss(0, 1), digits) for each in x[3:])]
        data = draw.pairs_with_gaps(x, y)
    else:
        n = draw.count((5, 2000), least=3)
        size = draw.choice((0, 1, draw.uniform(0, 1), draw.uniform(0, 0.6), min(draw.uniform(0, 3) / n**0.5, 1)))
        data = {"tau": draw.sign() * size, "n": n}
    found = likelihood(data)
    setting = Setting(SIGNED, STANDARDISED, float(found.centre), float(found.width), 0.5, largest_scale=1 / SHAPES[0])
    return {"type": "kendall", **data}, setting


def reference(request: dict) -> dict[str, Reference]:
    return one_parameter_references(request, likelihood, default_prior)


def default_prior(null: float, scale: float | str) -> dict:
    return {"type": "cosine", "alpha": 1 / SCALES.get(scale, scale)}


def likelihood(data: dict) -> Likelihood:
    z, n = _statistic(data)
    slope = 1.5 * n.sqrt()
    normal = priors.normal().log_density
    return Likelihood(
        SIGNED, lambda point: normal(z - slope * point.x), z / slope, 1 / slope, lambda end: normal(z - slope * end)
    )


def _statistic(data: dict) -> tuple[arb, arb]:
    """S over its null standard deviation, and n. The variance with ties is Daniels's, from the tables of signs."""
    if "tau" in data:
        n = arb(data["n"])
        return arb(data["tau"]) * (n * (n - 1) / 2) / (n * (n - 1) * (2 * n + 5) / 18).sqrt(), n
    pairs = [pair for pair in zip(data["x"], data["y"], strict=True) if None not in pair]
    n = arb(len(pairs))
    x, y = ([[(a > b) - (a < b) for b in values] for a in values] for values in zip(*pairs, strict=True))
    twice_s = sum(a * b for rows in zip(x, y, strict=True) for a, b in zip(*rows, strict=True))
    x_squares, y_squares = (sum(abs(sign) for row in signs for sign in row) for signs in (x, y))
    x_rows, y_rows = (sum(sum(row) ** 2 for row in signs) for signs in (x, y))
    variance = (2 * x_squares * y_squares + 4 * (x_rows - x_squares) * (y_rows - y_squares) / (n - 2)) / (n * (n - 1))
    return twice_s / variance.sqrt(), n
