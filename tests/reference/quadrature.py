"""Gauss-Legendre quadrature of exp(f) in Arb's ball arithmetic, at the current working precision."""

import heapq
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

from flint import arb, ctx

LogFunction = Callable[[arb], arb]

PANEL_TOLERANCE = 1e-19
TOTAL_TOLERANCE = 2e-17
NEGLIGIBLE_LOG = 52
MOST_PANELS = 20_000


class ConvergenceError(ArithmeticError):
    """The reference did not reach its own tolerance."""


class Knot(NamedTuple):
    at: arb
    height: arb


def tight(ball: arb) -> arb:
    """Returns the ball, after checking that its radius is small enough."""
    if not (ball.is_finite() and ball.rad() < TOTAL_TOLERANCE):
        raise ConvergenceError(f"precision was lost: {ball.str(10)}")
    return ball


def log_sum(logs: Iterable[arb]) -> arb:
    logs = list(logs)
    top = max(log.mid() for log in logs)
    return top + sum((log - top).exp() for log in logs if log - top > -200).log()


def ladder(centre: arb, width: arb, reach: arb) -> list[arb]:
    """Points on both sides of a centre, at distances that grow fourfold until past `reach`."""
    points = [centre]
    while True:
        points += [centre - width, centre + width]
        if width > reach:
            return points
        width *= 4


def log_integral(
    f: LogFunction, lower: arb, upper: arb, hints: Iterable[arb], noise: float = 0, relative_noise: float = 0
) -> arb:
    """log of the integral of exp(f), where f is good to `noise`, plus `relative_noise` times its size.

    The hints must separate the modes of f.
    """

    def knot(at: arb) -> Knot:
        return Knot(at.mid(), f(at.mid()).mid())

    knots = _span(knot, lower.mid(), upper.mid(), sorted(hint.mid() for hint in hints))
    summits = [
        found
        for left, middle, right in zip(knots[:1] + knots, knots, knots[1:] + knots[-1:], strict=False)
        if left.height <= middle.height >= right.height
        for found in _climb(knot, left, middle, right)
    ]
    knots = sorted(knots + summits, key=lambda each: each.at)
    tolerance = max(noise, PANEL_TOLERANCE)
    if relative_noise:
        tolerance += relative_noise * abs(float(max(each.height for each in knots)))
    return tight(_sum_panels(f, knot, knots, tolerance))


def _span(knot: Callable[[arb], Knot], lower: arb, upper: arb, hints: list[arb]) -> list[Knot]:
    """Knots at the ends and the hints, and along an infinite tail until it is negligible."""
    inside = [hint for hint in hints if lower < hint < upper]
    points = [point for point in [lower, *inside, upper] if point.is_finite()]
    # Duplicate knots could be mistaken for a local maximum, or hide one.
    points = points[:1] + [b for a, b in pairwise(points) if b - a > abs(b) * arb(2) ** (40 - ctx.prec)]
    knots = [knot(point) for point in points]
    for end, direction in ((lower, -1), (upper, 1)):
        knots.reverse()
        step = abs(knots[-1].at - knots[-2].at) if len(knots) > 1 else arb(1)
        top = max(
            ((a.height.min(b.height) + abs(b.at - a.at).log()).mid() for a, b in pairwise(knots)),
            default=knots[0].height,
        )
        while not end.is_finite():
            knots.append(knot(knots[-1].at + direction * step))
            weight = (knots[-1].height + step.log()).mid()
            top = max(top, weight)
            drop = knots[-2].height - knots[-1].height
            # A slowly decaying tail holds the mass of many more steps.
            if drop > 0 and weight - drop.min(1).log() < top - NEGLIGIBLE_LOG - 10:
                break
            if len(knots) > MOST_PANELS:
                raise ConvergenceError("a tail does not fall off")
            step *= 3
    return knots


def _climb(knot: Callable[[arb], Knot], left: Knot, top: Knot, right: Knot) -> list[Knot]:
    """Bisects a bracket around a local maximum until f is flat across it, so that no peak is missed."""
    found: list[Knot] = []
    for _ in range(ctx.prec):
        halves = [knot((side.at + top.at) / 2) if side is not top else top for side in (left, right)]
        row = [left, halves[0], top, halves[1], right]
        heights = [each.height for each in row]
        if max(heights) - min(heights) < 10:
            return found
        found += [half for half in halves if half is not top]
        best = max((2, 1, 3), key=heights.__getitem__)
        left, top, right = row[best - 1 : best + 2]
    raise ConvergenceError("a peak is narrower than the working precision")


def _sum_panels(f: LogFunction, knot: Callable[[arb], Knot], knots: list[Knot], tolerance: float) -> arb:
    """Adaptive quadrature: takes the panel with the most mass first, and bisects it until two rules agree."""
    queue: list[tuple[arb, int, Knot, Knot]] = []
    order = count()

    def push(a: Knot, b: Knot) -> None:
        if a.at < b.at:
            bound = max(a.height, b.height) + (b.at - a.at).log()
            heapq.heappush(queue, ((-bound).mid(), next(order), a, b))

    for a, b in pairwise(knots):
        push(a, b)
    total = None
    while queue:
        negative_bound, number, a, b = heapq.heappop(queue)
        shortfall = 0 if total is None else total + negative_bound
        if shortfall > NEGLIGIBLE_LOG:
            break
        if number > MOST_PANELS:
            raise ConvergenceError("too many panels")
        if abs(a.height - b.height) < 50:
            sizes = (6, 9) if shortfall > 32 else (12, 15) if shortfall > 14 else (20, 24)
            coarse, fine = (_gauss(f, a, b, size) for size in sizes)
            joined = fine if total is None else log_sum([total, fine])
            gap = abs((coarse - fine).mid())
            # Both rules can miss mass that is concentrated at an endpoint.
            sees_the_ends = fine + negative_bound > -6
            if sees_the_ends and gap < 0.1 and gap * (fine - joined).exp() < tolerance:
                total = joined
                continue
        middle = knot((a.at + b.at) / 2)
        if not a.at < middle.at < b.at:
            raise ConvergenceError("a panel is narrower than the working precision")
        push(a, middle)
        push(middle, b)
    if total is None:
        raise ConvergenceError("the range is empty")
    return total


def _gauss(f: LogFunction, a: Knot, b: Knot, size: int) -> arb:
    middle, half = (a.at + b.at) / 2, (b.at - a.at) / 2
    nodes, weights = legendre_rule(size)
    heights = [f((middle + half * node).mid()) for node in nodes]
    top = max(height.mid() for height in heights)
    terms = [height - top for height in heights]
    with ctx.workprec(128):
        total = sum(w * term.exp() for w, term in zip(weights, terms, strict=True))
        log_area = (half * total).log()
    return top + log_area


@cache
def legendre_rule(size: int) -> tuple[list[arb], list[arb]]:
    with ctx.workprec(160):
        rule = [arb.legendre_p_root(size, index, weight=True) for index in range(size)]
    return [node.mid() for node, _ in rule], [weight.mid() for _, weight in rule]
