"""The distribution of t at one look, given t at the next. By sufficiency it does not depend on the effect."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import hermite_e
from scipy import special

from service.engines.univariate.sampling.base import Sampling
from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend

_MANY_DF = 50
"""From here on two Gauss–Hermite nodes for the beta fraction are enough, instead of four. It is empirical, and
test_the_recursions_agree_with_the_paths holds it.
"""
_NEGLIGIBLE = 1e-5
_ANGLES = 2001


@cache
def hermite_rule(count: int) -> tuple[Floats, Floats]:
    """The Gauss–Hermite rule, with its nodes as probability levels."""
    scores, weights = hermite_e.hermegauss(count)
    return special.ndtr(scores), weights / weights.sum()


@dataclass(frozen=True)
class BackwardTransition:
    """The earlier t, given the later one. Results have a row for each later t.

    The later sum of squares has three parts: the earlier one, the squared difference between the old and new means, and
    the rest. The first two make up a beta fraction of it, and are split by an angle φ whose density is proportional to
    cos^(df − 1) φ. Then w = earlier t / √df solves w·cos φ − sd·sin φ = level, where the level depends only on the
    later t and the beta fraction.
    """

    df: float
    later_df: float
    sds: Floats
    """√(the fraction of the later information that is new). If that is random, these are its quadrature nodes."""
    sd_weights: Floats

    @property
    def narrow_sd(self) -> float:
        """A power mean of `sds` that leans to the smallest, for the width of panels."""
        return float((self.sd_weights @ self.sds**-4) ** -0.25)

    @property
    def wide_sd(self) -> float:
        """A power mean that leans to the largest, for the range of t."""
        return float((self.sd_weights @ self.sds**4) ** 0.25)

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats, Floats]:
        """Every pair of a beta fraction and an sd, as two columns, with their weights."""
        shares = weights = np.ones(1)
        if rest := self.later_df - self.df - 1:
            probs, weights = hermite_rule(4 if self.df < _MANY_DF else 2)
            shares = special.betaincinv((self.df + 1) / 2, rest / 2, probs)
        columns = np.repeat(shares, len(self.sds))[:, None], np.tile(self.sds, len(shares))[:, None]
        return *columns, np.outer(weights, self.sd_weights).ravel()

    def _levels(self, later: Floats) -> Floats:
        shares, sd, _ = self._mixture
        return later[:, None, None] * np.sqrt((1 - sd**2) / (shares * self.later_df))

    def is_smooth(self, later: Floats) -> Flags:
        """Whether the density's pole, where the two solutions for φ coincide, has negligible mass."""
        sine = np.minimum((self._mixture[1] / abs(self._levels(later))).min(axis=(1, 2)), 1)
        return (1 - sine**2) ** (self.df / 2) < _NEGLIGIBLE

    def density(self, later: Floats, t: Floats) -> Floats:
        """Valid only where `is_smooth`. Elsewhere, take differences of `cdf`."""
        level, w, (_, sd, weights) = self._levels(later), t / np.sqrt(self.df), self._mixture
        spend(CALL + 5 * level.size * len(t))
        square = w * w + sd**2
        root = np.sqrt(square - level**2)
        cosine = (level * w + sd * root) / square
        heights = np.exp(self.df * np.log(cosine) - special.betaln(0.5, self.df / 2)) / root
        return weights @ np.where(cosine > 0, heights, 0) / np.sqrt(self.df)

    def cdf(self, later: Floats, t: Floats) -> Floats:
        level, w, (_, sd, weights) = self._levels(later), t / np.sqrt(self.df), self._mixture
        spend(CALL + 10 * level.size * len(t))
        middle, half = -np.arctan2(sd, w), np.arccos(np.clip(level / np.hypot(w, sd), -1, 1))
        angles = np.linspace(-1, 1, _ANGLES) * min(np.pi / 2, 7 / np.sqrt(self.df))
        below = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (self.df - 1)))
        # The interval of angles can wrap around −π.
        angles, below = np.append(angles - 2 * np.pi, angles), np.append(below, below + below[-1]) / below[-1]
        return weights @ (np.interp(middle + half, angles, below) - np.interp(middle - half, angles, below))


class StudentizedSampling(Sampling):
    """An outcome that is a monotone function of a t statistic. The rows are the looks of one study."""

    @abstractmethod
    def transitions(self) -> list[BackwardTransition]:
        """One for each pair of consecutive looks."""

    def to_t(self, outcome: Floats) -> Floats:
        return outcome

    def from_t(self, t: Floats) -> tuple[Floats, Floats]:
        """The outcome, and its derivative with respect to t."""
        return t, 1.0
