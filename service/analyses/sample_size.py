"""The smallest size at which a chance reaches its target. The chance need not rise all the way."""

import math
from collections.abc import Callable
from functools import cache

from scipy import special

RUN = 10
"""For counts, so many sizes after the answer must reach the target too."""

_GROWTH = 2


class OutOfReachError(Exception):
    def __init__(self, size: int, chance: float) -> None:
        self.size, self.chance = size, chance


class Search:
    def __init__(self, evaluate: Callable[[int], tuple[float, float]], least: int, most: int, target: float) -> None:
        """`evaluate` gives a size's chance, and how far that can jump from one size to the next."""
        self._evaluate, self._least, self._most, self._target = cache(evaluate), least, most, target

    def _chance(self, size: int) -> float:
        return self._evaluate(size)[0]

    def _reaches(self, size: int) -> bool:
        return self._chance(size) >= self._target - 1e-12

    def smallest(self) -> int:
        below, at = self._bracket()
        use_midpoint = False
        while at - below > max(1, at // 10**8):
            span = at - below
            size = (below + at) // 2 if use_midpoint else self._interpolate(below, at)
            below, at = (below, size) if self._reaches(size) else (size, at)
            use_midpoint = not use_midpoint and at - below > span / 2
        return at

    def _interpolate(self, below: int, at: int) -> int:
        """A chance is close to a normal curve in the root of the size."""
        low, high, wanted = special.ndtri([self._chance(below), self._chance(at), self._target])
        share = (wanted - low) / (high - low) if math.isfinite(high - low) and high > low else 0.5
        size = round((math.sqrt(below) + share * (math.sqrt(at) - math.sqrt(below))) ** 2)
        return int(min(max(size, below + 1), at - 1))

    def _bracket(self) -> tuple[int, int]:
        """A size that falls short, or is too small to exist, and a larger one that reaches the target."""
        sizes = [self._least]
        while not self._reaches(sizes[-1]):
            if len(sizes) > 2 and (peak := self._peak(*sizes[-3:])) is not None:
                return sizes[-3], peak
            if sizes[-1] == self._most:
                best = max(sizes, key=self._chance)
                raise OutOfReachError(best, self._chance(best))
            sizes.append(min(sizes[-1] * _GROWTH, self._most))
        return sizes[-2] if len(sizes) > 1 else self._least - 1, sizes[-1]

    def _peak(self, left: int, middle: int, right: int) -> int | None:
        """A size that reaches the target near a turn of the chance, if there is one."""
        while right - left > max(2, right // 10**4):
            top, sides = self._chance(middle), (self._chance(left), self._chance(right))
            if top < max(sides) or top + 4 * (top - min(sides)) < self._target:
                return None
            size = (left + middle) // 2 if middle - left > right - middle else (middle + right) // 2
            if self._reaches(size):
                return size
            first, second = sorted((size, middle))
            left, middle, right = (
                (left, first, second) if self._chance(first) > self._chance(second) else (first, second, right)
            )
        return None

    def smallest_of_a_run(self) -> int:
        """Chances for counts rise in a saw-tooth, so no size can be skipped until the teeth cannot reach the target."""
        start, step = self.smallest(), RUN
        while start > self._least and sum(self._evaluate(start)) >= self._target:
            start, step = max(start - step, self._least), 2 * step
        misses = 0
        while start + RUN <= self._most:
            failed = next((size for size in range(start + RUN, start - 1, -1) if not self._reaches(size)), None)
            if failed is None:
                return start
            start = failed + 1
            # Where even a whole tooth is not enough, the chance has fallen away again: look for where it returns.
            misses = misses + 1 if sum(self._evaluate(failed)) < self._target else 0
            if misses > RUN:
                self._least = start
                return self.smallest_of_a_run()
        raise OutOfReachError(self._most, self._chance(self._most))
