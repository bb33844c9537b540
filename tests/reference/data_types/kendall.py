"""Kendall's τ from its definition, by comparing every pair of subjects."""

from itertools import combinations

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
    tau, n = _statistic(data)
    z, slope = tau * (n * (n - 1) / 2) / (n * (n - 1) * (2 * n + 5) / 18).sqrt(), 1.5 * n.sqrt()
    normal = priors.normal().log_density
    return Likelihood(
        SIGNED, lambda point: normal(z - slope * point.x), z / slope, 1 / slope, lambda end: normal(z - slope * end)
    )


def _statistic(data: dict) -> tuple[arb, arb]:
    if "tau" in data:
        return arb(data["tau"]), arb(data["n"])
    pairs = [pair for pair in zip(data["x"], data["y"], strict=True) if None not in pair]
    signs = [[(a > b) - (a < b) for a, b in zip(*two, strict=True)] for two in combinations(pairs, 2)]
    untied = sum(abs(x) for x, _ in signs) * sum(abs(y) for _, y in signs)
    return sum(x * y for x, y in signs) / arb(untied).sqrt(), arb(len(pairs))
