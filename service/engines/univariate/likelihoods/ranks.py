"""The rank likelihood: latent scores are normal, and only their order is seen."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats
from service.numerics.log_value import EPSILON
from service.numerics.points import Landmark, Points
from service.numerics.ranks.chain import log_chances
from service.numerics.ranks.ranking import Ranking

_LARGEST_SHIFT = 12.0
"""Beyond this shift the groups overlap with probability below 1e-30, and the likelihood's asymptote is used."""
_ERROR = 3e-7
"""The absolute error of the interpolated log likelihood. Empirical: tests/test_accuracy_sample.py holds it."""
_SHIFTS_AT_ONCE = 20
_STRETCH = 15.5
"""The log likelihood is nearly quadratic, so its panels are wide. The central one spans 12.7 widths."""
_LARGEST_WIDTH = 0.18
"""An upper limit on the width, in units of shift, that scales those panels. Empirical: it affects only speed."""


@dataclass(frozen=True)
class _Exact(Likelihood):
    """The likelihood ratio against δ = 0, without interpolation."""

    ranking: Ranking
    shift: float
    """The latent means are ±shift·δ."""

    def log_likelihood(self, points: Points) -> Floats:
        shifts = np.ravel(points.value) * self.shift
        blocks = np.array_split(shifts, math.ceil(len(shifts) / _SHIFTS_AT_ONCE))
        logs = np.concatenate([log_chances(self.ranking, block) for block in blocks])
        return logs.reshape(np.shape(points.value)) - self.ranking.log_null_chance

    def landmarks(self) -> list[Landmark]:
        """A normal-scores approximation, which treats each tie block's expected normal score as observed."""
        ranking, count = self.ranking, self.ranking.count
        shares = np.append(0, np.cumsum(ranking.sizes)) / count
        edges = special.ndtri((1 + shares) / 2 if ranking.is_folded else shares)
        heights = np.exp(-edges * edges / 2) / math.sqrt(2 * math.pi) * (1 + ranking.is_folded)
        scores = (-np.diff(heights) / np.diff(shares))[int(ranking.unseen > 0) :]
        squares = (ranking.plus + ranking.minus) @ scores**2 / count
        spread = 1 if ranking.is_folded else 1 - ((ranking.plus - ranking.minus).sum() / count) ** 2
        information = max(squares * spread, 0.2 / count)
        slope = (ranking.plus - ranking.minus) @ scores / count / information
        gain = 1 / math.sqrt(max(1 - slope * slope * spread, 0.1))
        peak, width = float(np.clip(slope * gain, -4, 4)), gain / math.sqrt(count * information)
        # Normal scores underestimate a large effect. The number of values out of order estimates it better.
        misplaced = ranking.misfit(1 if slope > 0 else -1) / 4 + 0.5
        if misplaced < count / 30:
            peak, width = (
                math.copysign(-special.ndtri(misplaced / count), slope),
                max(width, 0.15 / math.sqrt(misplaced)),
            )
        return [Landmark(peak / self.shift, min(width, _LARGEST_WIDTH) / self.shift)]


@dataclass(frozen=True)
class Ranks(Likelihood):
    """P(observed order | δ). It is log-concave, and tends to a constant on a side where the groups separate fully."""

    ranking: Ranking

    def take(self, rows: object) -> Self:
        return self  # keeps the cached interpolant

    @property
    def _shift(self) -> float:
        return 1.0 if self.ranking.is_folded else 0.5

    @property
    def limit(self) -> float:
        return _LARGEST_SHIFT / self._shift

    @cached_property
    def _interpolant(self) -> Interpolated:
        return Interpolated.of(_Exact(self.ranking, self._shift), _ERROR / 20, _STRETCH, 1.001 * self.limit)

    @cached_property
    def _tail_curvatures(self) -> list[float]:
        """The c's for which the log likelihood is asymptotically −c·δ², as δ → −∞ and +∞."""
        return [self.ranking.misfit(side) * self._shift**2 / 2 for side in (-1, 1)]

    def log_likelihood(self, points: Points) -> Floats:
        delta = np.asarray(points.value)
        if not delta.ndim and delta == 0:
            return np.float64(self.ranking.log_null_chance)
        near, fall = np.clip(delta, -self.limit, self.limit), np.where(delta < 0, *self._tail_curvatures)
        beyond = np.where(fall > 0, fall * (delta - near) * (delta + near), 0)
        return self.ranking.log_null_chance + self._interpolant.log_likelihood(Points.at(near)) - beyond

    def landmarks(self) -> list[Landmark]:
        return [self._landmark]

    @cached_property
    def _landmark(self) -> Landmark:
        """From the interval where the log likelihood is within 2 of its maximum. On a plateau, the plateau's edge."""
        centre, width = self._interpolant.landmarks()[0]
        lower, upper = centre - 6 * width, centre + 6 * width
        while True:
            x = np.linspace(max(lower, -self.limit), min(upper, self.limit), 400)
            logs = self.log_likelihood(Points.at(x))
            is_high, span = logs > logs.max() - 2, upper - lower
            is_open = is_high[[0, -1]] & (abs(x[[0, -1]]) < self.limit)
            if not is_open.any():
                break
            lower, upper = lower - span / 2 * is_open[0], upper + span / 2 * is_open[1]
        (start, stop), (first, last) = x[is_high][[0, -1]], x[logs > logs.max() - 0.2][[0, -1]]
        if all(self._tail_curvatures):
            return Landmark(x[logs.argmax()], max((stop - start) / 4, x[1] - x[0]))
        if not any(self._tail_curvatures):
            return Landmark(0.0, 1.0)
        shoulder, fall = (first, first - start) if self._tail_curvatures[0] else (last, stop - last)
        return Landmark(shoulder, max(fall / 2, x[1] - x[0]))

    @property
    def is_expensive(self) -> bool:
        return True

    @property
    def condition(self) -> Floats:
        """Chosen so that `rounding_error` equals the interpolation error, for logs of the null's size."""
        return _ERROR / (4 * EPSILON * (1 + math.sqrt(-2 * self.ranking.log_null_chance + 1)))

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        left, right = (np.inf if fall else 0.0 for fall in self._tail_curvatures)
        return left, right
