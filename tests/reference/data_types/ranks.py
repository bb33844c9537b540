"""Small rank tests, by Simpson's rule on one fine grid. Ties are handled by summing over their orderings."""

import math
from functools import cache

import numpy as np
from flint import arb
from scipy import integrate, special, stats

from tests.reference.draw import Draw
from tests.reference.marginal import Reference

_FLAT = 20.0
"""Beyond this δ, the likelihood of so few values no longer changes."""


class MannWhitney:
    @staticmethod
    def generate(draw: Draw) -> dict:
        effect, digits = draw.choice((0, 0.5, -1, 5)), draw.choice((0, 1, 6))
        x, y = ([round(draw.gauss(mean, 1), digits) for _ in range(draw.randint(1, 8))] for mean in (effect, 0))
        return {"data": {"type": "mann_whitney", "x": x, "y": y}, "test": _test(draw)}

    @staticmethod
    def reference(request: dict) -> dict[str, Reference]:
        x, y = request["data"]["x"], request["data"]["y"]
        blocks = [(x.count(value), y.count(value), 0) for value in sorted({*x, *y})]
        return _references(request["test"], lambda delta: chance(blocks, delta / 2, is_folded=False))


class SignedRank:
    @staticmethod
    def generate(draw: Draw) -> dict:
        effect, digits = draw.choice((0, 0.5, -1, 4)), draw.choice((0, 1, 6))
        x = [round(draw.gauss(effect, 1), digits) for _ in range(draw.randint(1, 12))]
        return {"data": {"type": "signed_rank", "x": x}, "test": _test(draw)}

    @staticmethod
    def reference(request: dict) -> dict[str, Reference]:
        x = request["data"]["x"]
        blocks = [(0, 0, x.count(0)), *((x.count(size), x.count(-size), 0) for size in sorted(set(map(abs, x)) - {0}))]
        return _references(request["test"], lambda delta: chance(blocks, delta, is_folded=True))


def _test(draw: Draw) -> dict:
    return {"alternative": draw.choice(("two-sided", "greater", "less")), "scale": draw.log_uniform(0.05, 20)}


def chance(blocks, shifts, *, is_folded, points=2401):
    """Each block counts its values of mean +shift, of mean −shift, and of either."""
    reach = np.abs(shifts)[:, None] + 8
    x = reach * np.linspace(0 if is_folded else -1, 1, points)
    plus, minus = (stats.norm.pdf(x, mean[:, None]) * (x[:, 1:2] - x[:, :1]) for mean in (shifts, -shifts))
    below = np.ones_like(x)
    for block in blocks:

        @cache
        def all_below(counts, earlier=(lambda start=below: start)):
            if not any(counts):
                return earlier()
            density = sum(
                count * kind * all_below(tuple(each - (other == at) for other, each in enumerate(counts)))
                for at, (count, kind) in enumerate(zip(counts, (plus, minus, plus + minus), strict=True))
                if count
            )
            return integrate.cumulative_simpson(density, initial=0)

        below = all_below(block)
    return below[:, -1]


def _references(test, likelihood):
    scale, roots, weights = test["scale"], *special.roots_legendre(40)
    end = math.asinh(_FLAT / min(scale, 1))
    u = end * (roots + 1) / 2
    sizes, widths = min(scale, 1) * np.sinh(u), min(scale, 1) * np.cosh(u) * weights * end / 2
    masses = np.append(stats.cauchy.pdf(sizes, 0, scale) * widths, stats.cauchy.sf(_FLAT, 0, scale))
    sides = {"two-sided": (-1, 1), "greater": (1,), "less": (-1,)}[test["alternative"]]
    marginal = 2 * np.mean([masses @ likelihood(side * np.append(sizes, _FLAT)) for side in sides])
    logs = {"H0": likelihood(np.zeros(1))[0], "H1": marginal}
    return {name: Reference(arb(math.log(value)), tolerance=3e-7, promised=1e-6) for name, value in logs.items()}
