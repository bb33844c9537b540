"""How t at one look is spread, given t at the next. The effect has no say in it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import hermite_e
from scipy import special

from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend

_MANY_DF = 50
"""From here on the share moves t so little, beside the step itself, that two values of it serve."""
_NEGLIGIBLE = 1e-5
_ANGLES = 2001


@cache
def _scores(count: int) -> tuple[Floats, Floats]:
    """Gauss and Hermite's rule, as chances and their weights."""
    scores, weights = hermite_e.hermegauss(count)
    return special.ndtr(scores), weights / weights.sum()


@dataclass(frozen=True)
class StepBack:
    """A beta share of the later sum of squares is the earlier one and the gap between the means.

    An angle φ, with a density ∝ cos^(df − 1), splits those two. Then w, the earlier t / √df, has w·cos φ − sd·sin φ
    equal to a level that the later t and the share fix. Results have a line for each later t.
    """

    df: float
    later_df: float
    sds: Floats
    """The root of the share of the later effective size that is new. Several stand for one that is random."""
    sd_weights: Floats

    @classmethod
    def of_slopes(cls, df: float, later_df: float) -> "StepBack":
        """A beta share of a normal predictor's sum of squares is new, whatever the later t is."""
        chances, weights = _scores(3)
        return cls(df, later_df, np.sqrt(special.betaincinv((later_df - df) / 2, (df + 1) / 2, chances)), weights)

    @property
    def narrow_sd(self) -> float:
        return float((self.sd_weights @ self.sds**-4) ** -0.25)

    @property
    def wide_sd(self) -> float:
        return float((self.sd_weights @ self.sds**4) ** 0.25)

    @cached_property
    def _cases(self) -> tuple[Floats, Floats, Floats]:
        """Columns of each share with each sd, and their weights."""
        shares = weights = np.ones(1)
        if rest := self.later_df - self.df - 1:
            chances, weights = _scores(4 if self.df < _MANY_DF else 2)
            shares = special.betaincinv((self.df + 1) / 2, rest / 2, chances)
        columns = np.repeat(shares, len(self.sds))[:, None], np.tile(self.sds, len(shares))[:, None]
        return *columns, np.outer(weights, self.sd_weights).ravel()

    def _levels(self, later: Floats) -> Floats:
        shares, sd, _ = self._cases
        return later[:, None, None] * np.sqrt((1 - sd**2) / (shares * self.later_df))

    def is_smooth(self, later: Floats) -> Flags:
        """Whether the density's pole, where the two angles that give one w meet, has no mass to speak of."""
        sine = np.minimum((self._cases[1] / abs(self._levels(later))).min(axis=(1, 2)), 1)
        return (1 - sine**2) ** (self.df / 2) < _NEGLIGIBLE

    def density(self, later: Floats, t: Floats) -> Floats:
        """Where it is smooth."""
        level, w, (_, sd, weights) = self._levels(later), t / np.sqrt(self.df), self._cases
        spend(CALL + 5 * level.size * len(t))
        square = w * w + sd**2
        root = np.sqrt(square - level**2)
        cosine = (level * w + sd * root) / square
        heights = np.exp(self.df * np.log(cosine) - special.betaln(0.5, self.df / 2)) / root
        return weights @ np.where(cosine > 0, heights, 0) / np.sqrt(self.df)

    def cdf(self, later: Floats, t: Floats) -> Floats:
        level, w, (_, sd, weights) = self._levels(later), t / np.sqrt(self.df), self._cases
        spend(CALL + 10 * level.size * len(t))
        middle, half = -np.arctan2(sd, w), np.arccos(np.clip(level / np.hypot(w, sd), -1, 1))
        angles = np.linspace(-1, 1, _ANGLES) * min(np.pi / 2, 7 / np.sqrt(self.df))
        below = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (self.df - 1)))
        # An arc can pass −π and come round again.
        angles, below = np.append(angles - 2 * np.pi, angles), np.append(below, below + below[-1]) / below[-1]
        return weights @ (np.interp(middle + half, angles, below) - np.interp(middle - half, angles, below))
