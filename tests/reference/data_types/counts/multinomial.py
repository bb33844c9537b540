"""Counts in categories. With integer shapes, a ranking's probability is a finite sum; an order sums rankings."""

from collections.abc import Sequence
from itertools import pairwise, permutations

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.marginal import Reference
from tests.reference.quadrature import tight


def generate(draw: Draw) -> dict:
    if draw.chance(0.4):
        size = round(draw.size((2, 8), (2, 1000)))
        data = {"counts": [draw.count((1, 300), 1) * draw.chance(0.9) for _ in range(size)]}
        data["counts"][0] = data["counts"][0] or 1
        data["expected"] = [draw.size((1, 10), (1e-6, 1e6)) for _ in range(size)]
        return {"data": {"type": "multinomial", "concentration": draw.size((0.5, 5), (0.05, 1e9)), **data}}
    size, typical = draw.randint(2, 6), draw.size((2, 100), (1, 3000))
    counts = [round(typical * draw.choice((0, 1, 1, 1)) * draw.uniform(0.5, 1.5)) for _ in range(size)]
    counts[0] += 1
    labels = list("abcdef"[:size])
    ranked, constraints = draw.sample(labels, size), []
    for _ in range(draw.choice((1, 1, 2))):
        chosen = sorted(draw.sample(labels, draw.randint(2, size)), key=ranked.index)
        cuts = [0, *sorted(draw.sample(range(1, len(chosen)), draw.randint(1, len(chosen) - 1))), len(chosen)]
        constraints.append({"increasing": [chosen[start:stop] for start, stop in pairwise(cuts)]})
    return {
        "data": {"type": "multinomial", "counts": counts, "labels": labels, "concentration": draw.choice((1, 1, 2, 9))},
        "hypotheses": [{"name": "free"}, {"name": "ordered", "constraints": constraints}],
    }


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    usual = [{"name": "H0", "proportions": data.get("expected", [1] * len(data["counts"]))}, {"name": "H1"}]
    with ctx.workprec(256):
        return {each["name"]: Reference(tight(_log(data, each))) for each in request.get("hypotheses", usual)}


def _log(data: dict, hypothesis: dict) -> arb:
    counts, shape = data["counts"], data.get("concentration", 1)
    ways = arb(sum(counts) + 1).lgamma() - sum(arb(count + 1).lgamma() for count in counts)
    if shares := hypothesis.get("proportions"):
        total = sum(map(arb, shares))
        return ways + sum(count * (share / total).log() for count, share in zip(counts, shares, strict=True))
    whole = len(counts) * arb(shape)
    free = ways + whole.lgamma() - (whole + sum(counts)).lgamma()
    free += sum((arb(shape) + count).lgamma() - arb(shape).lgamma() for count in counts)
    pairs = [
        (low, high)
        for each in hypothesis.get("constraints", ())
        for lower, upper in pairwise([step] if isinstance(step, str) else step for step in each["increasing"])
        for low in lower
        for high in upper
    ]
    if not pairs:
        return free
    rankings = list(permutations(sorted({label for pair in pairs for label in pair})))
    agreeing = [each for each in rankings if all(each.index(low) < each.index(high) for low, high in pairs)]
    shapes = {label: count + shape for label, count in zip(data["labels"], counts, strict=True)}
    chance = sum(rising_chance([shapes[label] for label in each]) for each in agreeing)
    return free + (chance * len(rankings) / len(agreeing)).log()


def rising_chance(shapes: Sequence[int]) -> arb:
    """The probability that the last r variables exceed x and increase is e^(−r·x) times a polynomial."""
    polynomial = [arb(1)]
    for rate, shape in enumerate(reversed(shapes), 1):
        integrand = [arb(0)] * (shape - 1) + polynomial
        unit, term, polynomial = arb(shape).gamma(), arb(0), []
        for power in reversed(range(len(integrand))):
            term = (integrand[power] / unit + (power + 1) * term) / rate
            polynomial.append(term)
        polynomial.reverse()
    return polynomial[0]
