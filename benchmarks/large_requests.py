"""Seeded requests of few bytes that ask for much work or memory."""

import itertools
import json
import math
import random
from collections.abc import Iterator
from typing import Any

from service.doubts.review import DOUBTS

MOST_BYTES = 100_000
Json = dict[str, Any]


def _size(chance: random.Random, least: int, most: int) -> int:
    """Uniform in its log."""
    return round(math.exp(chance.uniform(math.log(least), math.log(most))))


def _noise(chance: random.Random, count: int) -> list[float]:
    return [round(chance.gauss(0, 1), 2) for _ in range(count)]


def _linear(chance: random.Random, terms: str, rows: int, levels: dict[str, int], **fields: Any) -> Json:
    """A variable of 0 levels is a covariate. Every level of a factor occurs, if there are enough rows."""
    table: Json = {"y": _noise(chance, rows)}
    for name, count in levels.items():
        codes = chance.sample(range(rows), rows)
        table[name] = [f"{name}{code % count}" for code in codes] if count else _noise(chance, rows)
    return {"type": "linear_model", "formula": f"y ~ {terms}", "table": table, **fields}


def _levels(chance: random.Random) -> Json:
    levels = {"a": _size(chance, 2, 1500), "b": _size(chance, 2, 300), "x": 0}
    terms = chance.choice(["a", "a + b", "a * b", "a * x", "a * b + x", "a + (1 | b)", "b + (1 | a)"])
    return _linear(chance, terms, max(levels.values()) + _size(chance, 100, 3000), levels)


def _slopes(chance: random.Random) -> Json:
    levels = {"a": _size(chance, 2, 1000), "b": _size(chance, 2, 8), "g": _size(chance, 5, 1000), "h": 40, "x": 0}
    terms = ["a + (1 + a | g)", "a * b + (1 + a * b | g)", "a + (1 + a | g) + (1 + a | h)", "a + x + (1 + a * x | g)"]
    return _linear(chance, chance.choice(terms), max(levels.values()) + _size(chance, 200, 2500), levels)


def _factors(chance: random.Random) -> Json:
    sign = chance.choice("++*")
    names = "abcdefghijklmnop"[: chance.randint(3, 16 if sign == "+" else 6)]
    levels = {name: chance.choice([0, 2, 2, 2, 3, 6]) for name in names}
    return _linear(chance, sign.join(names), _size(chance, 60, 1000), levels)


def _unequal_variances(chance: random.Random) -> Json:
    levels = dict(zip("abcd", chance.choice([[24], [4, 6], [2, 3, 4], [2, 2, 2, 3], [2, 2, 2], [5, 9]]), strict=False))
    terms = chance.choice("+*").join(levels) + chance.choice(["", " + x", " * x"])
    return _linear(chance, terms, _size(chance, 200, 2500), levels | {"x": 0}, variances="unequal")


def _families(chance: random.Random) -> Json:
    family = chance.choice(["binomial", "poisson", "negative_binomial", "ordinal", "cox"])
    levels = {"a": _size(chance, 2, 20), "b": _size(chance, 2, 4), "x": 0, "z": 0, "g": _size(chance, 5, 300), "h": 20}
    terms = chance.choice(["a", "b + x", "a * b", "a + b + x + z", "b * x * z"])
    if family != "cox":
        terms += chance.choice(["", "", " + (1 | g)", " + (1 + x | g)", " + (1 | g) + (1 | h)"])
    rows = levels["g"] + _size(chance, 60, 2000)
    data = _linear(chance, terms, rows, levels, family=family)
    values = {"binomial": 2, "ordinal": _size(chance, 3, 30), "cox": 500}.get(family, 8)
    data["table"]["y"] = [chance.randrange(values) + (family == "cox") for _ in range(rows)]
    if family == "cox":
        data["table"]["event"] = [int(chance.random() < 0.7) for _ in range(rows)]
        data["formula"] = f"Surv(y, event) ~ {terms}"
    return data


def _ties(chance: random.Random) -> Json:
    if chance.random() < 0.5:
        categories = _size(chance, 2, 101)
        most = _size(chance, 500, 50_000) // categories
        counts = [[chance.choice([1, most, _size(chance, 1, most)]) for _ in range(categories)] for _ in "xy"]
        return {"type": "mann_whitney", "counts": counts}
    count, spread, shift = _size(chance, 100, 5000), _size(chance, 1, 1000), chance.choice([0, 0.3, 4])
    x, y = ([round(chance.gauss(mean, 1) * spread) for _ in range(count)] for mean in (shift, 0))
    return {"type": chance.choice(["mann_whitney", "signed_rank"]), "x": x, "y": y}


def _studies(chance: random.Random) -> Json:
    estimates = _noise(chance, _size(chance, 20, 3000))
    studies = [{"estimate": round(each / 3, 2), "se": _size(chance, 5, 500) / 1000} for each in estimates]
    return {"type": "meta_analysis", "measure": "smd", "studies": studies}


def _looks(chance: random.Random) -> Json:
    sizes = range(10, 10 + _size(chance, 10, 1000))
    looks: list[list[Json]] = [
        [{"type": "t_test", "t": round(chance.gauss(1, 1), 2), "n1": n} for n in sizes],
        [{"type": "kendall", "tau": round(chance.uniform(0, 0.3), 2), "n": n} for n in sizes],
        [{"type": "mann_whitney", "counts": [[n, 2 * n, 3 * n], [2 * n, 2 * n, n]]} for n in sizes],
    ]
    return {"looks": chance.choice(looks)}


def large_requests(seed: int) -> Iterator[tuple[str, Json]]:
    """Paths and bodies, without end. Doubts are confirmed, so that both they and the analysis run."""
    chance = random.Random(seed)
    for make in itertools.cycle([_levels, _slopes, _factors, _unequal_variances, _families, _ties, _studies, _looks]):
        made = make(chance)
        analysis = "sequential" if make is _looks else chance.choice(["evidence"] * 4 + ["posterior", "robustness"])
        body = (made if make is _looks else {"data": made}) | {"confirm": list(DOUBTS)}
        if len(json.dumps(body)) < MOST_BYTES:
            yield f"/v1/{analysis}", body
