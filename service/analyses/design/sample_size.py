"""The smallest size at which a chance reaches its target. The chance need not rise all the way."""

import math
from collections.abc import Callable

from scipy import special

from service.analyses.design.counts import CountPower, PowerBySize

RUN = 10
"""For counts, so many sizes after the answer must reach the target too."""

_ROUNDING = 1e-12
"""A chance this far below the target still reaches it."""
_GROWTH = 4
"""The factor between the sizes that are tried, until one reaches the target."""
_PROBES = 12
"""For two counts, so many smaller sizes are tried once an answer is found."""
_MOST_SIZES_TO_SCAN = 12_000
_MOST_TEETH_TO_SCAN = 100
"""A tooth is a stretch of sizes with the same critical counts, between two jumps in the power."""


class OutOfReachError(Exception):
    def __init__(self, size: int, chance: float) -> None:
        self.size, self.chance = size, chance


class TooManySizesError(Exception):
    def __init__(self, size: int) -> None:
        self.size = size


class Search:
    def __init__(
        self,
        chance: Callable[[int], float],
        least: int,
        most: int,
        target: float,
        rough: Callable[[int], float] | None = None,
    ) -> None:
        """`rough` is a cheaper chance, good to half a normal score."""
        self._rough = rough
        self._evaluate, self._least, self._most, self._target = chance, least, most, target
        self._tried: dict[int, float] = {}

    def _chance(self, size: int) -> float:
        if size not in self._tried:
            self._tried[size] = self._evaluate(size)
        return self._tried[size]

    def _screened(self, size: int) -> int:
        """A rough chance stands where it is far from the target."""
        if self._rough and abs(special.ndtri(chance := self._rough(size)) - special.ndtri(self._target)) > 0.5:
            self._tried[size] = chance
        return size

    def _reaches(self, size: int) -> bool:
        return self._chance(size) >= self._target - _ROUNDING

    def smallest(self) -> int:
        return self._narrow(1)[1]

    def last_short(self, within: int) -> int:
        """A size that falls short, and is this near the smallest that does not."""
        return self._narrow(within)[0]

    def _narrow(self, within: int) -> tuple[int, int]:
        below, at = self._bracket()
        slow_steps = 0
        while at - below > (within := max(within, below // 10**8)):
            span = at - below
            size = (below + at) // 2 if slow_steps > 2 else self._interpolate(below, at)
            size = min(max(size, below + within), at - within) if span > 2 * within else min(size, below + within)
            below, at = (below, size) if self._reaches(size) else (size, at)
            slow_steps = slow_steps + 1 if at - below > span / 2 else 0
        return below, at

    def _interpolate(self, below: int, at: int) -> int:
        """A chance is close to a normal curve in the root of the size: draw a line through the two nearest scores."""
        wanted = special.ndtri(self._target)
        scores = {size: special.ndtri(self._chance(size)) for size in self._tried if size >= below // _GROWTH}
        (first, low), (second, high) = sorted(scores.items(), key=lambda each: abs(each[1] - wanted))[:2]
        share = (wanted - low) / (high - low) if math.isfinite(high - low) and high != low else math.nan
        root = math.sqrt(first) + share * (math.sqrt(second) - math.sqrt(first))
        if not math.sqrt(below) <= root <= math.sqrt(at):
            root = (math.sqrt(below) + math.sqrt(at)) / 2
        return int(min(max(math.ceil(root**2), below + 1), at - 1))

    def _bracket(self) -> tuple[int, int]:
        """A size that falls short, or is too small to exist, and a larger one that reaches the target."""
        sizes = [self._least]
        while not self._reaches(self._screened(sizes[-1])):
            last = [self._least, *sizes][-3:]
            if len(sizes) > 1 and (peak := self._peak(*last)) is not None:
                return last[0], peak
            if sizes[-1] == self._most:
                best = max(sizes, key=self._chance)
                raise OutOfReachError(best, self._evaluate(best))
            sizes.append(min(sizes[-1] * _GROWTH, self._most))
        return sizes[-2] if len(sizes) > 1 else self._least - 1, sizes[-1]

    def _peak(self, left: int, middle: int, right: int) -> int | None:
        """A size that reaches the target near a turn of the chance, if there is one."""
        while right - left > max(2, right // 10**4):
            top, sides = self._chance(middle), (self._chance(left), self._chance(right))
            is_too_low = right <= 4 * left and top + 4 * (top - min(sides)) < self._target
            if top < max(sides) or top == min(sides) or is_too_low:
                return None
            side = left if right - middle < 2 or (middle - left > 1 and middle**2 > left * right) else right
            size = max(math.isqrt(side * middle), min(side, middle) + 1)
            if self._reaches(size):
                return size
            first, second = sorted((size, middle))
            left, middle, right = (
                (left, first, second) if self._chance(first) > self._chance(second) else (first, second, right)
            )
        return None


def smallest_of_a_run(power: PowerBySize, conclusion: int, least: int, most: int, target: float) -> int:
    """A count's power rises in a sawtooth. Sizes are skipped only where a tooth's tip falls short, or along a tooth."""

    def chance(size: int) -> float:
        return float(power(size).by_conclusion[conclusion])

    def tip(size: int) -> float:
        return min(chance(size) + 1.5 * power(size).jump, 1.0)

    def falls_short(size: int) -> bool:
        return chance(size) < target - _ROUNDING

    def past_failure(failed: int) -> int:
        """Rare events make teeth far longer than a run."""
        return _first_without(
            lambda size: falls_short(size) and power(size).critical == power(failed).critical, failed, most
        )

    start = least
    while start + RUN <= most:
        try:
            start = Search(tip, start, most, target).last_short(within=RUN) + 1
        except OutOfReachError as best:
            raise OutOfReachError(best.size, chance(best.size)) from None
        if start > _MOST_SIZES_TO_SCAN:
            end = Search(chance, start, most, target).smallest()
            teeth = abs(sum(power(end).critical) - sum(power(start).critical))
            if end - start > _MOST_SIZES_TO_SCAN and teeth > _MOST_TEETH_TO_SCAN:
                raise TooManySizesError(end)
        misses = 0
        while misses <= RUN and start + RUN <= most:
            power.prepare(start, min(start + 2 * RUN + 1, most))
            failed = next(filter(falls_short, range(start + RUN, start - 1, -1)), None)
            if failed is None:
                return start
            start, misses = past_failure(failed), misses + 1 if tip(failed) < target else 0
    raise OutOfReachError(most, chance(most))


def start_of_a_run(
    power: Callable[[int], CountPower], conclusion: int, least: int, most: int, target: float, guess: int
) -> int:
    """For two counts, whose teeth mostly blur each other and have no edges to follow.

    The search starts from `guess` if that falls far short.
    The size before the answer falls short. Earlier teeth are sought at a few sizes, as far back as one could reach.
    """

    def chance(size: int) -> float:
        return float(power(size).by_conclusion[conclusion])

    def reaches(size: int) -> bool:
        return chance(size) >= target - _ROUNDING

    def run_from(start: int) -> int:
        while failed := next((size for size in range(min(start + RUN, most), start - 1, -1) if not reaches(size)), 0):
            if failed == most:
                raise OutOfReachError(most, chance(most))
            start = _first_without(lambda size: not reaches(size), failed, most)
        return start

    best = run_from(Search(chance, guess if chance(guess) < target / 2 else least, most, target).smallest())
    earlier = max(least, best * 3 // 4)
    slope = (chance(best) - chance(earlier)) / max(best - earlier, 1)
    reach = min(power(best).jump / slope, best) if slope > 0 else best
    stride, short = max(math.ceil(reach / _PROBES), 1), least - 1
    for probe in range(best - stride * _PROBES, best, stride):
        if probe < least:
            continue
        if reaches(probe):
            start = _first_without(lambda size: not reaches(size), short, probe, step=1)
            if (start := run_from(start)) < best:
                return start
        else:
            short = probe
    return best


def _first_without(holds: Callable[[int], bool], size: int, most: int, step: int = RUN + 1) -> int:
    """The end of the stretch after `size` in which something holds. If that is short, just the next size."""
    if size + step > most or not holds(size + step):
        return size + 1
    while size + step <= most and holds(size + step):
        size, step = size + step, 2 * step
    beyond = min(size + step, most + 1)
    while beyond - size > 1:
        middle = (size + beyond) // 2
        size, beyond = (middle, beyond) if holds(middle) else (size, middle)
    return beyond
