"""Families on a bounded range."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, all_true
from service.numerics.points import Landmark, Points
from service.numerics.special import (
    beta_deviance,
    log_gamma_half_step,
    log_gamma_remainder,
    log_logistic_density,
    log_normal_density,
)
from service.priors.family import LARGEST_SHAPE_FOR_MASS, Family
from service.priors.location_scale import Logistic, Normal, Symmetric

# A stand-in for log 0 at an endpoint, so that the density there is its limit.
_LOG_TINY_GAP = -800.0
_SMALL_SHAPES = 12
"""Up to this α + β, the textbook formula for the beta density has no harmful cancellation."""


def _round_outwards(least: Floats, most: Floats, lower: float, upper: float) -> tuple[Floats, Floats]:
    return np.nextafter(least, lower), np.nextafter(most, upper)


@dataclass(frozen=True)
class Beta(Family):
    """p = (x − lower) / (upper − lower) has density p^(α−1)·(1 − p)^(β−1) / B(α, β)."""

    alpha: Floats
    beta: Floats
    lower: float
    upper: float

    def log_density(self, points: Points) -> Floats:
        alpha, beta, lower, upper = self.values()
        below, above = points.log_distance(lower), points.log_distance(upper)
        log_jacobian = points.log_unit - (below + above)
        if all_true(alpha + beta <= _SMALL_SHAPES):
            constant = special.betaln(alpha, beta) + (alpha + beta - 1) * math.log(upper - lower)
            return log_jacobian + (alpha * below + beta * above - constant)
        constant = log_gamma_remainder(alpha + beta) - log_gamma_remainder(alpha) - log_gamma_remainder(beta)
        return log_jacobian + (constant + np.log(upper - lower)) - beta_deviance(alpha, beta, points, lower, upper)

    def landmarks(self) -> list[Landmark]:
        alpha, beta, lower, upper = self.values()
        total, length = alpha + beta, upper - lower
        sd = length * np.sqrt(alpha * beta / (total + 1)) / total
        return [Landmark(lower + length * alpha / total, sd), Landmark(lower, 0.0), Landmark(upper, 0.0)]

    @property
    def support(self) -> tuple[Floats, Floats]:
        return self.lower, self.upper

    def mass_below(self, x: Floats) -> Floats:
        alpha, beta, lower, upper = self.values()
        # Use the nearer end, whose distance has full relative precision.
        below, above = (x - lower) / (upper - lower), (upper - x) / (upper - lower)
        mass = np.where(below < above, special.betainc(alpha, beta, below), 1 - special.betainc(beta, alpha, above))
        gap = np.minimum(below, above)
        is_accurate = (gap == 0) | (gap > 1e-300)  # SciPy's function is off by 2e-8 at 5e-324
        return np.where(is_accurate & (np.maximum(alpha, beta) <= LARGEST_SHAPE_FOR_MASS), mass, np.nan)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        alpha, beta, lower, upper = self.values()
        # Chernoff's bound on the log odds: the mass below x is at most (x / mean)^α·(1 − mean)^−β.
        below = alpha / (alpha + beta) * np.exp(-(depth + beta * np.log1p(alpha / beta)) / alpha)
        above = beta / (alpha + beta) * np.exp(-(depth + alpha * np.log1p(beta / alpha)) / beta)
        return _round_outwards(lower + (upper - lower) * below, upper - (upper - lower) * above, lower, upper)

    @property
    def centre_of_symmetry(self) -> Floats | None:
        return (self.lower + self.upper) / 2 if np.all(self.alpha == self.beta) else None

    @property
    def condition(self) -> Floats:
        return np.sqrt(np.minimum(self.alpha, self.beta))


@dataclass(frozen=True)
class Cosine(Family):
    """x has density (π/2)·cos(πx/2)^(2α−1) / B(α, ½), from −1 to 1."""

    alpha: Floats

    @property
    def _log_height(self) -> Floats:
        return log_gamma_half_step(self.alpha) + math.log(math.sqrt(math.pi) / 2)

    def log_density(self, points: Points) -> Floats:
        x = points.value
        # Near an end, use cos(πx/2) = sin(π·gap/2), since log(gap) is known even where the gap underflows.
        log_gap = points.log_distance(np.copysign(1.0, x))
        log_gap = np.where(log_gap == -np.inf, _LOG_TINY_GAP, log_gap)
        angle = math.pi / 2 * np.exp(np.maximum(log_gap, -40))
        log_slope = np.log(math.pi / 2 * np.sin(angle) / angle)
        log_cosine = np.where(abs(x) < 0.5, np.log1p(-(np.sin(math.pi / 2 * x) ** 2)) / 2, log_gap + log_slope)
        return ((points.log_unit - log_gap) - log_slope) + self._log_height + 2 * self.alpha * log_cosine

    def landmarks(self) -> list[Landmark]:
        peak = Landmark(0.0, 2 / math.pi / np.sqrt(2 * self.alpha + 1))
        # An integer power of the cosine is smooth at the ends, so the fixed rule needs no change of variable.
        if all_true(self.alpha % 0.5 == 0):
            return [peak]
        return [peak, Landmark(-1.0, 0.0), Landmark(1.0, 0.0)]

    @property
    def support(self) -> tuple[Floats, Floats]:
        return -1.0, 1.0

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        # At a gap g from an end the cosine lies between g and πg/2, which bounds the mass beyond.
        power = 2 * self.alpha
        log_constant = self._log_height + np.maximum(power - 1, 0) * math.log(math.pi / 2) - np.log(power)
        gap = np.exp(-(depth + log_constant) / power)
        return _round_outwards(gap - 1, 1 - gap, -1.0, 1.0)

    @property
    def centre_of_symmetry(self) -> Floats:
        return 0.0


@dataclass(frozen=True)
class Logit(Family):
    """logit x − logit `center` is normal or logistic."""

    center: Floats
    scale: Floats
    is_normal: bool

    def log_density(self, points: Points) -> Floats:
        center, rest = self.center, 1 - self.center
        distance = points.minus(center)
        near = abs(distance) < np.minimum(center, rest) / 2
        log_odds_ratio = np.where(
            near,
            np.log1p(distance / center) - np.log1p(-distance / rest),
            points.log_distance(0.0, center) - points.log_distance(1.0, rest),
        )
        kernel = log_normal_density if self.is_normal else log_logistic_density
        # Cancel the larger log against `log_unit` first: at a scale of 1e6, both can be 1e7.
        log_below, log_above = points.log_distance(0.0), points.log_distance(1.0)
        log_jacobian = (points.log_unit - np.minimum(log_below, log_above)) - np.maximum(log_below, log_above)
        return kernel(log_odds_ratio, self.scale) + log_jacobian

    def landmarks(self) -> list[Landmark]:
        width = self.center * (1 - self.center) * np.minimum(self.scale, 1)
        return [Landmark(self.center, width), Landmark(0.0, 0.0), Landmark(1.0, 0.0)]

    @property
    def support(self) -> tuple[Floats, Floats]:
        return 0.0, 1.0

    @property
    def in_log_odds(self) -> Symmetric:
        return (Normal if self.is_normal else Logistic)(special.logit(self.center), self.scale)

    def mass_below(self, x: Floats) -> Floats:
        # logit x − logit center, computed without cancellation.
        distance = x - self.center
        ratio = np.where(distance > 0, distance / self.center / (1 - x), -distance / x / (1 - self.center))
        odds = self.in_log_odds
        gap = np.where(ratio < 1e300, np.copysign(np.log1p(ratio), distance), special.logit(x) - odds.location)
        return replace(odds, location=0.0).mass_below(gap)

    def reach(self, depth: float) -> tuple[Floats, Floats]:
        least, most = special.expit(self.in_log_odds.reach(depth + 1))
        return _round_outwards(least, most, 0.0, 1.0)

    @property
    def centre_of_symmetry(self) -> Floats:
        return self.center
