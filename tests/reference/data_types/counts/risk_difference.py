"""A risk difference. For integer counts, the average over the mean rate is a finite sum of beta functions."""

import math
from functools import cache

from flint import arb, arb_poly

from tests.reference.charts import SIGNED, Point
from tests.reference.draw import Draw
from tests.reference.marginal import Likelihood, Reference, one_parameter_references

GROUPS = ("treatment", "control")


def generate(draw: Draw) -> dict:
    data, rate = {"type": "two_proportions", "measure": "risk_difference"}, draw.random()
    for group in GROUPS:
        trials = round(draw.size((5, 150), (group == "treatment" or 0.1, 1000)))
        share = draw.choice((0, 1, draw.random())) if draw.extreme(0.6) else rate
        data |= {f"{group}_trials": trials, f"{group}_successes": sum(draw.chance(share) for _ in range(trials))}
    test = {"scale": draw.size((0.02, 0.5), (1e-6, 0.99)), "alternative": draw.choice(("two-sided", "greater", "less"))}
    if draw.chance(0.3):
        test["null_interval"] = [-test["scale"] * draw.uniform(0.1, 1), test["scale"] * draw.uniform(0.1, 1)]
    elif draw.chance(0.3):
        test["null_value"] = draw.uniform(-0.9, 0.9)
    elif draw.chance(0.4):
        test = {"prior": {"type": "beta", "alpha": draw.size((0.5, 9), (0.01, 1e4)), "beta": draw.uniform(0.5, 9)}}
    return {"data": data, "test": test}


def reference(request: dict) -> dict[str, Reference]:
    return one_parameter_references(request, likelihood, lambda null, sd: {"type": "normal", "mean": null, "sd": sd})


def likelihood(data: dict) -> Likelihood:
    counts = [(data[f"{group}_successes"], data[f"{group}_trials"]) for group in GROUPS]
    ways = sum(arb(math.comb(n, k)).log() for k, n in counts)

    @cache
    def polynomial(is_positive: bool) -> tuple[arb_poly, int, int]:
        """In w / d, from expanding (d + w·u)^k and (d + w·(1 − u))^f under u^j·(1 − u)^g."""
        (k, high), (j, low) = counts if is_positive else counts[::-1]
        f, g = low - j, high - k
        first = [math.comb(k, i) * arb(j + i + 1).gamma() for i in range(k + 1)]
        second = [math.comb(f, i) * arb(g + i + 1).gamma() for i in range(f + 1)]
        terms = [
            sum(first[i] * second[m - i] for i in range(max(0, m - f), min(k, m) + 1)) / arb(j + g + m + 2).gamma()
            for m in range(k + f + 1)
        ]
        return arb_poly(terms), j + g, k + f

    def log_at(point: Point) -> arb:
        terms, rooms, gaps = polynomial(bool(point.x.mid() >= 0))
        gap, log_room = abs(point.x.mid()), point.log_complement
        if gap == 0:
            return ways + terms[gaps].log()
        return ways + rooms * log_room + gaps * gap.log() + terms(log_room.exp() / gap).log()

    first, second = ((k + 0.5) / (n + 1) for k, n in counts)
    width = arb(math.sqrt(sum((k + 1) * (n - k + 1) / (n + 2) ** 3 for k, n in counts)))
    return Likelihood(SIGNED, log_at, arb(first - second), width, other_peaks=((arb(0), width),))
