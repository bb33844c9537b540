"""The distribution of t at one look, given t at the next. By sufficiency it does not depend on the effect."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import hermite_e, legendre
from scipy import special

from service.engines.univariate.sampling.base import Sampling
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

_MANY_DF = 50
"""From here on two Gauss nodes for the beta fraction are enough, instead of four. It is empirical, and
test_the_recursions_agree_with_the_paths holds it.
"""
_NODES, _WEIGHTS = legendre.leggauss(12)
_REACH = 6
"""The angle's tails are cut at this many standard deviations, where they hold 2e-9."""
_SCORES, _MASSES = hermite_e.hermegauss(16)


def beta_rule(a: float, b: float, count: int, power: float = 1) -> tuple[Floats, Floats]:
    """The Gauss rule for a power of a beta variate, by Golub and Welsch's method on a finer rule.

    It matches the first moments, in which even a small bias would add up over many looks.
    """
    values = special.betaincinv(a, b, special.ndtr(_SCORES)) ** power
    powers = np.vander((values - values.mean()) / np.ptp(values), count, increasing=True)
    basis = np.linalg.qr(np.sqrt(_MASSES)[:, None] * powers)[0]
    nodes, vectors = np.linalg.eigh(basis.T * values @ basis)
    return nodes, vectors[0] ** 2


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

    @cached_property
    def sd(self) -> float:
        """The root mean square of `sds`."""
        return float(np.sqrt(self.sd_weights @ self.sds**2))

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats, Floats]:
        """Every pair of a beta fraction and an sd, as two columns, with their weights."""
        shares = weights = np.ones(1)
        if rest := self.later_df - self.df - 1:
            shares, weights = beta_rule((self.df + 1) / 2, rest / 2, 4 if self.df < _MANY_DF else 2)
        columns = np.repeat(shares, len(self.sds))[:, None], np.tile(self.sds, len(shares))[:, None]
        return *columns, np.outer(weights, self.sd_weights).ravel()

    def _levels(self, later: Floats) -> Floats:
        shares, sd, _ = self._mixture
        return later[:, None, None] * np.sqrt((1 - sd**2) / (shares * self.later_df))

    def expectation(self, function: Callable[[Floats], Floats], jumps: Floats, later: Floats) -> Floats:
        """The mean of a function of the earlier t, which is smooth between its `jumps`.

        The integral is over the angle, whose density has no pole. Its cost does not depend on the size of the step.
        """
        level, w, (_, sd, weights) = self._levels(later), jumps / np.sqrt(self.df), self._mixture
        middle, half = -np.arctan2(sd, w), np.arccos(np.clip(level / np.hypot(w, sd), -1, 1))
        at_jumps = (np.concatenate([middle - half, middle + half], axis=2) + np.pi) % (2 * np.pi) - np.pi
        limit = min(np.pi / 2, _REACH / np.sqrt(self.df))
        edges = np.sort(np.concatenate([at_jumps.clip(-limit, limit), 0 * level + [-limit, 0, limit]], axis=2))
        widths = np.diff(edges)
        rows, parts, _ = pieces = widths.nonzero()
        spend(2 * CALL + 10 * len(_NODES) * len(rows))
        tangents = np.tan(edges[pieces][:, None] + widths[pieces][:, None] * (1 + _NODES) / 2)
        secants = np.sqrt(1 + tangents**2)
        t = (level[rows, parts] * secants + sd[parts] * tangents) * np.sqrt(self.df)
        masses = secants ** (1 - self.df) * (weights[parts] * widths[pieces])[:, None]
        return np.bincount(rows, (masses * function(t)) @ _WEIGHTS) / np.bincount(rows, masses @ _WEIGHTS)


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
