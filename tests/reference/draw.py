"""Seeded random numbers, which are either typical values or extreme ones up to a field's limit."""

import math
from random import Random

LARGEST_COUNT = 10**9
ORDINARY_SHARE = 1 / 3


class Draw(Random):
    """The random generator for one request. An ordinary request draws only typical values."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.ordinary = self.chance(ORDINARY_SHARE)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def extreme(self, probability: float) -> bool:
        return not self.ordinary and self.chance(probability)

    def sign(self) -> int:
        return self.choice((-1, 1))

    def log_uniform(self, low: float, high: float) -> float:
        return clamp(math.exp(self.uniform(math.log(low), math.log(high))), (low, high))

    def size(self, usual: tuple[float, float], limits: tuple[float, float]) -> float:
        """A positive number: a typical value, any value within the limits, or one of the limits."""
        if not self.extreme(0.7):
            return clamp(self.log_uniform(*usual), limits)
        return self.choice(limits) if self.chance(0.35) else self.log_uniform(*limits)

    def count(self, usual: tuple[int, int], least: int) -> int:
        return round(self.size(usual, (least, LARGEST_COUNT)))

    def with_gaps(self, values: list[float]) -> list[float | None]:
        """A sample, sometimes with a few nulls."""
        values = list(values)
        for _ in range(self.choice((0, 0, 1, 3))):
            values.insert(self.randint(0, len(values)), None)
        return values

    def pairs_with_gaps(self, x: list[float], y: list[float]) -> dict[str, list[float | None]]:
        """`x` and `y`, sometimes with a few extra pairs in which one or both values are null."""
        pairs = list(zip(x, y, strict=True))
        for _ in range(self.choice((0, 0, 1, 3))):
            broken = self.choice(((self.choice(x), None), (None, self.choice(y)), (None, None)))
            pairs.insert(self.randint(0, len(pairs)), broken)
        return {"x": [first for first, _ in pairs], "y": [second for _, second in pairs]}


def clamp(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
