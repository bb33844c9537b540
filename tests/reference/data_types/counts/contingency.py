"""Two-way tables under each sampling plan, from plain log-gammas."""

import math
from collections.abc import Sequence

from flint import arb, ctx

from tests.reference.draw import LARGEST_COUNT, Draw, clamp
from tests.reference.hypotheses import SHAPES
from tests.reference.marginal import Reference
from tests.reference.quadrature import tight

PLANS = ("joint", "rows", "columns", "poisson", "hypergeometric")
MOST_CELLS = 10_000
LARGEST_SUMMED_TOTAL = 10**6


def generate(draw: Draw) -> dict:
    data = {"type": "contingency", "sampling": draw.choice(PLANS)}
    if draw.chance(0.6):
        data["concentration"] = draw.choice((draw.size((1, 10), (1, SHAPES[1])), 1 + draw.size((0.1, 1), (1e-15, 1))))
    shape, largest = [2, 2], LARGEST_COUNT
    if data["sampling"] != "hypergeometric":
        rows = round(draw.size((2, 5), (2, 100)))
        shape = draw.sample((rows, round(draw.size((2, 5), (2, MOST_CELLS // rows)))), 2)
    elif "concentration" in data:
        largest = LARGEST_SUMMED_TOTAL // 4
    return {"data": data | {"table": _table(draw, shape, largest)}}


def _table(draw: Draw, shape: list[int], largest: int) -> list[list[int]]:
    typical, association = draw.size((3, 300), (0.3, largest)), draw.choice((0, 0, 0.3, 3))
    unevenness, empty = draw.size((0.1, 1), (1e-6, 8)), 0.4 if draw.extreme(0.2) else 0
    rows, columns = ([math.exp(draw.gauss(0, unevenness)) for _ in range(size)] for size in shape)

    def count(share: float) -> int:
        mean = min(typical * share * math.exp(draw.gauss(0, association)), largest)
        return 0 if draw.chance(empty) else round(clamp(draw.gauss(mean, math.sqrt(mean)), (0, largest)))

    table = [[count(row * column) for column in columns] for row in rows]
    table[0][0] += not any(map(any, table))
    return table


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    with ctx.workprec(256):
        logs = _logs(data["table"], data["sampling"], arb(data.get("concentration", 1)))
        return {name: Reference(tight(log)) for name, log in zip(("H0", "H1"), logs, strict=True)}


def _logs(table: Sequence[Sequence[int]], plan: str, a: arb) -> tuple[arb, arb]:
    if plan == "columns":
        return _logs(list(zip(*table, strict=True)), "rows", a)
    cells = [count for row in table for count in row]
    rows, columns = list(map(sum, table)), list(map(sum, zip(*table, strict=True)))
    row_orders = sum(map(_log_orders, table))
    if plan == "hypergeometric":
        return row_orders - _log_orders(columns), -_log_tables_over_observed(cells, a)
    column_urn = _log_urn(columns, len(rows) * (a - 1) + 1)
    if plan == "rows":
        return row_orders + column_urn, row_orders + sum(_log_urn(row, a) for row in table)
    null = _log_orders(cells) + column_urn + _log_urn(rows, len(columns) * (a - 1) + 1)
    full = _log_orders(cells) + _log_urn(cells, a)
    if plan == "joint":
        return null, full
    total, shape = arb(sum(cells)), len(cells) * a
    rate = shape / total

    def log_total(shape: arb) -> arb:
        ways = (total + shape).lgamma() - shape.lgamma() - (total + 1).lgamma()
        return ways + shape * rate.log() - (total + shape) * rate.log1p()

    return null + log_total(shape - (len(rows) - 1) * (len(columns) - 1)), full + log_total(shape)


def _log_orders(counts: Sequence[int]) -> arb:
    return arb(sum(counts) + 1).lgamma() - sum(arb(count + 1).lgamma() for count in counts)


def _log_urn(counts: Sequence[int], shape: arb) -> arb:
    """The probability of one sequence with these counts, under a symmetric Dirichlet prior."""
    whole = len(counts) * shape
    rises = sum((shape + count).lgamma() for count in counts) - len(counts) * shape.lgamma()
    return rises + whole.lgamma() - (whole + sum(counts)).lgamma()


def _log_tables_over_observed(cells: list[int], a: arb) -> arb:
    """The weight of all 2×2 tables with these margins, relative to that of the observed one."""
    w, x, y, z = cells
    if a == 1:
        return arb(min(w, z) + min(x, y) + 1).log()
    total = arb(1)
    for up, also_up, down, also_down in ((w, z, x, y), (x, y, w, z)):
        weight = arb(1)
        for step in range(min(down, also_down)):
            p, q, r, s = up + step, also_up + step, down - step, also_down - step
            weight *= (a + p) * (a + q) * (r * s) / ((a + (r - 1)) * (a + (s - 1)) * ((p + 1) * (q + 1)))
            total += weight
    return total.log()
