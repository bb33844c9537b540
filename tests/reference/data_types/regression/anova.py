"""Factorial designs from cell summaries: one factor, equal cells, and unequal cells."""

import math
from itertools import product

from flint import arb, ctx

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
    log_mean_over_g,
    squared_scale,
    subsets,
)
from tests.reference.linear_designs import Balanced, Line, Unequal, log_mean
from tests.reference.marginal import Reference

UNEQUAL_TOLERANCE = 1e-3

Cell = tuple[tuple[int, ...], int, arb]


def generate(draw: Draw) -> dict:
    kind = draw.choice(("one factor", "equal", "unequal", "unequal"))
    if kind == "one factor":
        counts = [round(draw.size((2, 8), (2, 1000)))]
    elif kind == "equal":
        counts = draw_level_counts(draw, draw.randint(2, 4))
    else:
        counts = draw.choice(([2, 2], [2, 2], [2, 3], [3, 3], [4, 2], [2, 2, 2], [2, 2, 2], [3, 2, 2], [5, 4], [2, 12]))
    factors = list("abcd"[: len(counts)])
    places = list(product(*map(range, counts)))
    sizes = _draw_sizes(draw, places, equal=kind == "equal")
    unit = draw.size((0.1, 100), (1e-90, 1e80))
    origin = unit * draw.sign() * draw.size((0.1, 10), (1e-3, 1e9))
    cells = [
        dict(zip(factors, place, strict=True))
        | {"n": n, "mean": origin + unit * mean}
        | ({"sd": unit * draw.uniform(1, 1.5)} if n > 1 else {})
        for place, n, mean in zip(places, sizes, _draw_means(draw, places, sizes), strict=True)
    ]
    draw.shuffle(cells)
    request = {"data": {"type": "anova", "factors": factors, "cells": cells}, "test": draw_test(draw)}
    if kind == "unequal" and draw.extreme(0.4):
        # A prior far narrower than the effects gives each g two modes.
        request["test"]["scale"] = draw.log_uniform(SCALES[0], 1e-2)
    if len(factors) > 1:
        largest = 2 if kind == "unequal" and len(places) > 12 else draw.choice((2, 2, 3, 3, 7))
        request["hypotheses"] = draw_models(draw, [":".join(term) for term in subsets(factors)[1:]], [1, 2, largest])
    return request


def draw_level_counts(draw: Draw, factors: int) -> list[int]:
    counts: list[int] = []
    for later in reversed(range(factors)):
        counts.append(round(draw.size((2, 4), (2, 1000 // (math.prod(counts) * 2**later)))))
    return draw.sample(counts, factors)


def reference(request: dict) -> dict[str, Reference]:
    factors, rows = request["data"]["factors"], request["data"]["cells"]
    levels = {name: list(dict.fromkeys(row[name] for row in rows)) for name in factors}
    models = {
        name: [tuple(map(factors.index, term)) for term in terms]
        for name, terms in factorial_models(request, factors).items()
    }
    with ctx.workprec(BITS):
        cells = [(tuple(levels[name].index(row[name]) for name in factors), row["n"], arb(row["mean"])) for row in rows]
        within = sum((row["n"] - 1) * arb(row.get("sd", 0)) ** 2 for row in rows)
        square = squared_scale(request, ANOVA_SQUARES)
        return {name: _weigh(cells, within, terms, square) for name, terms in models.items()}


def _weigh(cells: list[Cell], within: arb, terms: list[tuple[int, ...]], square: arb) -> Reference:
    if not terms:
        return Reference(arb(0))
    if len({n for _, n, _ in cells}) == 1:
        log, error = log_mean(Balanced(_table(cells, within, terms)), [square] * len(terms))
        return Reference(log, tolerance=error)
    if len(cells[0][0]) == 1:
        return Reference(_log_one_factor(cells, within, square))
    log, error = log_mean(Unequal(cells, within, terms), [square] * len(terms))
    return Reference(log, tolerance=error, promised=UNEQUAL_TOLERANCE)


def _table(cells: list[Cell], within: arb, terms: list[tuple[int, ...]]) -> list[Line]:
    """Sweep the mean and then each term's marginal means out of equal cells."""
    places, (n, *_), rest = zip(*cells, strict=True)
    counts = [max(column) + 1 for column in zip(*places, strict=True)]
    lines = []
    for term in subsets(range(len(counts))):
        keys = [tuple(place[factor] for factor in term) for place in places]
        effects = dict.fromkeys(keys, arb(0))
        copies = len(cells) // len(effects)
        for key, value in zip(keys, rest, strict=True):
            effects[key] += value / copies
        rest = [(value - effects[key]).mid() for key, value in zip(keys, rest, strict=True)]
        squares = n * copies * sum(effect * effect for effect in effects.values())
        weights = {terms.index(term): n * copies} if term in terms else {}
        lines.append(Line(math.prod(counts[factor] - 1 for factor in term), squares, weights))
    return [*lines[1:], Line((n - 1) * len(cells), within, {})]


def _log_one_factor(cells: list[Cell], within: arb, square: arb) -> arb:
    """A flat intercept absorbs the sum-to-zero constraint: each mean has its own variance, g + 1/n."""
    total = sum(n for _, n, _ in cells)
    spreads, means = [1 / arb(n) for _, n, _ in cells], [mean - cells[0][2] for *_, mean in cells]

    def log_density(g: arb) -> arb:
        weights = [1 / (g + spread) for spread in spreads]
        weighted = [weight * mean for weight, mean in zip(weights, means, strict=True)]
        mass, moment = sum(weights), sum(weighted)
        between = sum(each * mean for each, mean in zip(weighted, means, strict=True)) - moment * moment / mass
        return ((math.prod(weights) / mass).log() - (total - 1) * (within + between).log()) / 2

    null = log_density(arb(0))
    return log_mean_over_g(lambda g: log_density(g) - null, square)


def _draw_sizes(draw: Draw, places: list[tuple[int, ...]], *, equal: bool) -> list[int]:
    largest = round(draw.size((5, 100), (2, LARGEST_COUNT // len(places))))
    if equal:
        return [largest] * len(places)
    if draw.extreme(0.1):
        return [2] + [1] * (len(places) - 1)
    if len(places[0]) > 1 and draw.chance(0.4):
        # Confounded: nearly everyone is at the same level of the first two factors.
        return [largest if place[0] == place[1] else draw.randint(1, 3) for place in places]
    smallest = 1 if draw.extreme(0.5) else max(1, largest / 3)
    return [largest] + [round(draw.log_uniform(smallest, largest)) for _ in places[1:]]


def _draw_means(draw: Draw, places: list[tuple[int, ...]], sizes: list[int]) -> list[float]:
    """In units of the sd: sampling noise, and an effect of its own size for some of the terms."""
    noise = 0 if draw.extreme(0.15) else 1
    means = [draw.gauss(0, noise / n**0.5) for n in sizes]
    for term in subsets(range(len(places[0])))[1:]:
        if draw.chance(0.6 / len(term)):
            keys = [tuple(place[factor] for factor in term) for place in places]
            spread = (draw_f(draw, 1) * len(set(keys)) / sum(sizes)) ** 0.5
            effects = {key: draw.gauss(0, spread) for key in dict.fromkeys(keys)}
            means = [mean + effects[key] for mean, key in zip(means, keys, strict=True)]
    f = sum(n * mean**2 for n, mean in zip(sizes, means, strict=True)) / (len(sizes) - 1)
    return [mean / max(1, 1.01 * f / LARGEST_F) ** 0.5 for mean in means]
