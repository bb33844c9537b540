"""The smallest sample size at which the power reaches a target. Power need not be monotone in the size."""

import math
from collections.abc import Callable

from scipy import special

from service.analyses.design.counts import CountPower, PowerBySize

RUN_LENGTH = 10
"""Power is a sawtooth for counts, so this many sizes after the answer must reach the target too."""

_ROUNDING = 1e-12
"""Power this far below the target still counts as reaching it."""
_GROWTH = 4
"""The factor by which the size grows until the target is bracketed."""
_PROBES = 12
"""For two counts, so many smaller sizes are tried once an answer is found."""
_MAX_SIZES_TO_SCAN = 12_000
_MAX_TEETH_TO_SCAN = 100
"""A tooth is a range of sizes with the same critical counts, between two jumps in the power."""


class OutOfReachError(Exception):
    """No size reaches the target. Holds the best that was found."""

    def __init__(self, size: int, prob: float) -> None:
        self.size, self.prob = size, prob


class TooManySizesError(Exception):
    """The sawtooth has too many teeth to scan. Holds the approximate answer."""

    def __init__(self, size: int) -> None:
        self.size = size


class Search:
    """Bracket the target, and then narrow the bracket by the secant method, with bisection as a safeguard."""

    def __init__(self, prob: Callable[[int], float], least: int, most: int, target: float) -> None:
        self._evaluate, self._least, self._most, self._target = prob, least, most, target
        self._tried: dict[int, float] = {}

    def _prob(self, size: int) -> float:
        if size not in self._tried:
            self._tried[size] = self._evaluate(size)
        return self._tried[size]

    def _reaches(self, size: int) -> bool:
        return self._prob(size) >= self._target - _ROUNDING

    def smallest(self) -> int:
        return self._narrow(1)[1]

    def last_below_target(self, within: int) -> int:
        """A size below the target, at most `within` from the smallest that reaches it."""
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
        """The probit of power is nearly linear in √n, so take the secant through the two probits nearest the target."""
        wanted = special.ndtri(self._target)
        scores = {size: special.ndtri(self._prob(size)) for size in self._tried if size >= below // _GROWTH}
        (first, low), (second, high) = sorted(scores.items(), key=lambda each: abs(each[1] - wanted))[:2]
        share = (wanted - low) / (high - low) if math.isfinite(high - low) and high != low else math.nan
        root = math.sqrt(first) + share * (math.sqrt(second) - math.sqrt(first))
        if not math.sqrt(below) <= root <= math.sqrt(at):
            root = (math.sqrt(below) + math.sqrt(at)) / 2
        return int(min(max(math.ceil(root**2), below + 1), at - 1))

    def _bracket(self) -> tuple[int, int]:
        """A size that falls short, or is too small to exist, and a larger one that reaches the target."""
        sizes = [self._least]
        while not self._reaches(sizes[-1]):
            last = [self._least, *sizes][-3:]
            if len(sizes) > 1 and (peak := self._peak(*last)) is not None:
                return last[0], peak
            if sizes[-1] == self._most:
                best = max(sizes, key=self._prob)
                raise OutOfReachError(best, self._prob(best))
            sizes.append(min(sizes[-1] * _GROWTH, self._most))
        return sizes[-2] if len(sizes) > 1 else self._least - 1, sizes[-1]

    def _peak(self, left: int, middle: int, right: int) -> int | None:
        """A size that reaches the target near a local maximum of the power, if there is one."""
        while right - left > max(2, right // 10**4):
            top, sides = self._prob(middle), (self._prob(left), self._prob(right))
            is_too_low = right <= 4 * left and top + 4 * (top - min(sides)) < self._target
            if top < max(sides) or top == min(sides) or is_too_low:
                return None
            side = left if right - middle < 2 or (middle - left > 1 and middle**2 > left * right) else right
            size = max(math.isqrt(side * middle), min(side, middle) + 1)
            if self._reaches(size):
                return size
            first, second = sorted((size, middle))
            left, middle, right = (
                (left, first, second) if self._prob(first) > self._prob(second) else (first, second, right)
            )
        return None


def smallest_stable_size(power: PowerBySize, conclusion: int, least: int, most: int, target: float) -> int:
    """The first size that starts a run of sizes which all reach the target.

    Sizes are skipped only where the sawtooth's upper envelope is below the target, or along one tooth.
    """

    def prob(size: int) -> float:
        return float(power(size).by_conclusion[conclusion])

    def smoothed(size: int) -> float:
        return min(float(power(size).smoothed[conclusion]), 1.0)

    def upper_envelope(size: int) -> float:
        """Half a jump would do, but the smoothed power is not exactly monotone."""
        return min(smoothed(size) + power(size).jump, 1.0)

    def falls_short(size: int) -> bool:
        return prob(size) < target - _ROUNDING

    def past_failure(failed: int) -> int:
        """Skip the rest of a tooth that is below the target. With rare events a tooth is far longer than a run."""
        return _first_failing(
            lambda size: falls_short(size) and power(size).critical == power(failed).critical, failed, most
        )

    start = least
    while start + RUN_LENGTH <= most:
        try:
            start = Search(upper_envelope, start, most, target).last_below_target(within=RUN_LENGTH) + 1
        except OutOfReachError as best:
            raise OutOfReachError(best.size, prob(best.size)) from None
        if start > _MAX_SIZES_TO_SCAN and smoothed(min(start + _MAX_SIZES_TO_SCAN, most)) < target:
            end = Search(smoothed, start, most, target).smallest()
            teeth = abs(sum(power(end).critical) - sum(power(start).critical))
            if end - start > _MAX_SIZES_TO_SCAN and teeth > _MAX_TEETH_TO_SCAN:
                raise TooManySizesError(end)
        misses = 0
        while misses <= RUN_LENGTH and start + RUN_LENGTH <= most:
            power.prepare(start, min(start + 2 * RUN_LENGTH + 1, most))
            failed = next(filter(falls_short, range(start + RUN_LENGTH, start - 1, -1)), None)
            if failed is None:
                return start
            start, misses = past_failure(failed), misses + 1 if upper_envelope(failed) < target else 0
    raise OutOfReachError(most, prob(most))


def smallest_stable_size_of_two_groups(
    power: Callable[[int], CountPower], conclusion: int, least: int, most: int, target: float, guess: int
) -> int:
    """The same for two counts, where averaging over the control count blurs the teeth.

    The search starts from `guess` if its power is under half the target. The size before the answer is below the
    target. Earlier runs are sought only at a few sizes, as far back as one jump in the power could matter.
    """

    def prob(size: int) -> float:
        return float(power(size).by_conclusion[conclusion])

    def reaches(size: int) -> bool:
        return prob(size) >= target - _ROUNDING

    def run_from(start: int) -> int:
        while failed := next(
            (size for size in range(min(start + RUN_LENGTH, most), start - 1, -1) if not reaches(size)), 0
        ):
            if failed == most:
                raise OutOfReachError(most, prob(most))
            start = _first_failing(lambda size: not reaches(size), failed, most)
        return start

    best = run_from(Search(prob, guess if prob(guess) < target / 2 else least, most, target).smallest())
    earlier = max(least, best * 3 // 4)
    slope = (prob(best) - prob(earlier)) / max(best - earlier, 1)
    reach = min(power(best).jump / slope, best) if slope > 0 else best
    stride, short = max(math.ceil(reach / _PROBES), 1), least - 1
    for probe in range(best - stride * _PROBES, best, stride):
        if probe < least:
            continue
        if reaches(probe):
            start = _first_failing(lambda size: not reaches(size), short, probe, step=1)
            if (start := run_from(start)) < best:
                return start
        else:
            short = probe
    return best


def _first_failing(holds: Callable[[int], bool], size: int, most: int, step: int = RUN_LENGTH + 1) -> int:
    """The first size after `size` at which `holds` is false, by exponential search. If it is near, just `size + 1`."""
    if size + step > most or not holds(size + step):
        return size + 1
    while size + step <= most and holds(size + step):
        size, step = size + step, 2 * step
    beyond = min(size + step, most + 1)
    while beyond - size > 1:
        middle = (size + beyond) // 2
        size, beyond = (middle, beyond) if holds(middle) else (size, middle)
    return beyond
