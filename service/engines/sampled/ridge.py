"""Parameters in which a posterior with few events is close to normal.

With few events the intercept is skewed, and lies along a curved ridge: minus the log of a sum of exponentials in the
coefficients. Its distance from that ridge is nearly independent of the coefficients, and is about the logit of a beta
variable, as it is exactly in a model with no terms. So that distance's normal score takes the intercept's place.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from service.engines.sampled.families import Expansion, Family
from service.engines.sampled.modes import Mode
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend

# Within these, a beta quantile neither underflows nor loses its digits.
_SHAPES, _LARGEST_SCORE = (0.04, 1e4), 6


@dataclass(frozen=True)
class Ridge:
    """The new parameters are 0 at the mode."""

    family: Family
    peak: Mode
    to_best_intercept: Callable[[Floats], Floats]
    """The family's, as a function of all the model's parameters."""

    @property
    def _at(self) -> int:
        return len(self.peak.point) - self.family.size

    @cached_property
    def _tangent(self) -> Floats:
        """The linear part of the map to the model's parameters, at the mode."""
        inverse_root, tangent = np.linalg.inv(self.peak.root), np.eye(len(self.peak.point))
        information = inverse_root[:, self._at] @ inverse_root
        tangent[self._at] = -information / information[self._at]
        tangent[self._at, self._at] = information[self._at] ** -0.5
        return tangent

    @property
    def mode(self) -> Mode:
        point, height, root = self.peak
        return Mode(np.zeros_like(point), height, np.linalg.solve(self._tangent, root))

    def _crest(self, points: Floats) -> Floats:
        """The model's parameters, with the intercept on the ridge."""
        found = self.peak.point + np.delete(points, self._at, axis=1) @ np.delete(self._tangent, self._at, axis=1).T
        found[:, self._at] += self.to_best_intercept(found)
        return found

    def _widening(self, parameters: Floats) -> Floats:
        """The intercept's conditional sd at the model's parameters, over that at the mode."""
        here, at_mode = (self.family.intercept_shapes(each[..., self._at :]) for each in (parameters, self.peak.point))
        return _rough_sd(*here) / _rough_sd(*at_mode)

    def original(self, points: Floats) -> tuple[Floats, Floats]:
        """The model's parameters, and the log of the map's Jacobian."""
        spend(CALL + 300 * len(points))
        found = self._crest(points)
        sds = self._tangent[self._at, self._at] * self._widening(found)
        distances, log_slopes = _logit_beta(points[:, self._at], *self.family.intercept_shapes(found[:, self._at :]))
        found[:, self._at] += sds * distances
        return found, np.log(sds) + log_slopes

    def expansion(self, derivatives: Callable[[Floats], Expansion], point: Floats) -> Expansion:
        """On the ridge, from the model's own. It ignores the curvature of the map."""
        crest, tangent = self._crest(point[None])[0], self._tangent.copy()
        tangent[self._at, self._at] *= self._widening(crest)
        gradient, information = derivatives(crest)
        return Expansion(gradient @ tangent, tangent.T @ information @ tangent)


def _rough_sd(a: Floats, b: Floats) -> Floats:
    """Of the logit of a Beta(a, b) variable, from the curvature at its mode."""
    return np.sqrt(1 / a + 1 / b)


def _logit_beta(scores: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Its quantiles at normal scores, in rough sds from its mode, and the logs of their slopes."""
    a, b, inner = np.clip(a, *_SHAPES), np.clip(b, *_SHAPES), np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE)
    # Of the beta variable and its complement, the one that is below a half keeps its digits.
    is_low = special.ndtr(inner) < special.betainc(a, b, 0.5)
    signs, own, other = np.where(is_low, 1, -1), np.where(is_low, a, b), np.where(is_low, b, a)
    low = special.betaincinv(own, other, special.ndtr(signs * inner))
    log_density = own * np.log(low) + other * np.log1p(-low) - special.betaln(a, b)
    log_slopes = -(inner**2 + math.log(2 * math.pi)) / 2 - log_density - np.log(_rough_sd(a, b))
    quantiles = (signs * special.logit(low) - np.log(a / b)) / _rough_sd(a, b)
    return quantiles + np.exp(log_slopes) * (scores - inner), log_slopes
