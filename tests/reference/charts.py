"""Changes of variable that map a parameter's range onto the real line."""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb


class Point(NamedTuple):
    """A parameter value, with log|x| and log(1 - |x|) kept separately to stay accurate near the ends of its range."""

    x: arb
    log_size: arb | None = None
    log_complement: arb | None = None
    log_jacobian: arb | int = 0


class Chart(NamedTuple):
    lower: float
    upper: float
    to_line: Callable[[arb], arb]
    point: Callable[[arb], Point]

    def coordinate(self, x: float) -> arb:
        if x <= self.lower:
            return arb.neg_inf()
        return arb.pos_inf() if x >= self.upper else self.to_line(arb(x))


def logit(x: arb) -> arb:
    return x.log() - (1 - x).log()


def _probability(u: arb) -> Point:
    log_larger = -(-abs(u)).exp().log1p()
    log_x, log_rest = (log_larger, log_larger - u) if u > 0 else (log_larger + u, log_larger)
    return Point(log_x.exp(), log_x, log_rest, log_x + log_rest)


def _negative_fraction(u: arb) -> Point:
    mirrored = _probability(-u)
    return mirrored._replace(x=-mirrored.x)


def _correlation(u: arb) -> Point:
    half, log_two = _probability(abs(u)), arb.const_log2()
    return Point((u / 2).tanh(), None, half.log_complement + log_two, half.log_jacobian + log_two)


REAL = Chart(-math.inf, math.inf, lambda x: x, Point)
UNIT = Chart(0, 1, logit, _probability)
NEGATIVE_UNIT = Chart(-1, 0, lambda x: -logit(-x), _negative_fraction)
SIGNED = Chart(-1, 1, lambda x: 2 * x.atanh(), _correlation)
POSITIVE = Chart(0, math.inf, arb.log, lambda u: Point(u.exp(), u, None, u))
NEGATIVE = Chart(-math.inf, 0, lambda x: -(-x).log(), lambda u: Point(-(-u).exp(), -u, None, -u))
