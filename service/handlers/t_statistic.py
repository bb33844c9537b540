"""The t statistic: its likelihood, and its spread in a planned study."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from service.handlers.sampling import TAIL_SCORE, Paths, Sampling
from service.inference.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, holds_everywhere, take
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.noncentral_t import log_noncentral_t_density
from service.numerics.paths import Noise, running_sums
from service.numerics.points import Landmark, Points
from service.numerics.scale_mixture import RELATIVE_ERROR, log_mean_over_g
from service.numerics.special import log_gamma_half_step
from service.priors.distribution import Density
from service.priors.location_scale import StudentT

_SMOOTH_DF = 16
"""Empirical, as is the width of the bend below it. tests/inference/test_quick.py holds both."""


@dataclass(frozen=True)
class TStatistic(Likelihood):
    """t ~ noncentral t(df, δ·√effective_n)."""

    t: Floats
    df: Floats
    effective_n: Floats

    def log_likelihood(self, points: Points) -> Floats:
        delta = points.value
        if not delta.ndim and delta == 0:
            return self._log_central_constant - (self.df + 1) / 2 * np.log1p(self.t * self.t / self.df)
        return log_noncentral_t_density(self.t, self.df, delta * np.sqrt(self.effective_n))

    @cached_property
    def _log_central_constant(self) -> Floats:
        return log_gamma_half_step(self.df / 2) - 0.5 * np.log(math.pi * self.df)

    def landmarks(self) -> list[Landmark]:
        root_n = np.sqrt(self.effective_n)
        return [Landmark(self.t / root_n, np.sqrt(1 + self.t**2 / (2 * self.df)) / root_n)]

    def bends(self) -> list[Landmark]:
        """With a large t it is all but 0 on one side of δ = 0, and rises as |δ| to the power df on the other."""
        if holds_everywhere(is_smooth := self.df >= _SMOOTH_DF):
            return []
        return [Landmark(0.0, np.where(is_smooth, np.inf, 2 * np.sqrt(self.df / self.effective_n)))]

    @property
    def condition(self) -> Floats:
        # The constant covers the polynomial in the noncentral density.
        return 256 + np.sqrt(self.df)

    def closed_form(self, prior: Density) -> LogValue | None:
        """A Cauchy prior at 0 is a mixture of normals, and under each of them t is a stretched central t."""
        family = prior.family
        if not (isinstance(family, StudentT) and prior.is_whole):
            return None
        if not holds_everywhere((family.df == 1) & (family.location == 0)):
            return None
        stretch, odds = self.effective_n * family.scale**2, self.t * self.t / self.df
        columns = stretch, odds, -0.5 * (self.df + 1)

        def log_factor(g: Floats, rows: Indices) -> Floats:
            stretch, odds, power = take(columns, rows)
            # In place, since a batch of default t tests spends most of its time here.
            variance = stretch * g
            variance += 1
            logs = np.log1p(odds / variance)
            logs *= power
            logs -= np.multiply(np.log(variance, out=variance), 0.5, out=variance)
            return logs

        knee = np.atleast_1d((1 + (self.df + 1) * odds) / stretch)
        value = self._log_central_constant + log_mean_over_g(log_factor, 1, knee)
        return LogValue(value, RELATIVE_ERROR + rounding_error(value))


@dataclass(frozen=True)
class TSampling(Sampling):
    df: Floats
    effective_n: Floats
    lower, upper = -1e30, 1e30
    streams = 2

    @property
    def farthest_values(self) -> tuple[Floats, Floats]:
        return self.lower / np.sqrt(self.effective_n), self.upper / np.sqrt(self.effective_n)

    def likelihood(self, outcomes: Points) -> TStatistic:
        return TStatistic(outcomes.value, self.df, self.effective_n)

    def typical(self, value: Floats) -> Landmark:
        t = value * np.sqrt(self.effective_n)
        return Landmark(t, np.sqrt(1 + t * t / (2 * self.df)))

    def reach(self, value: Floats, side: int) -> Floats:
        """t is a normal over the root of a chi-square: take each to its extreme."""
        numerator, tail = value * np.sqrt(self.effective_n) + side * TAIL_SCORE, special.ndtr(-TAIL_SCORE)
        inverse = special.gammaincinv if side * numerator > 0 else special.gammainccinv
        return numerator / np.sqrt(2 * inverse(self.df / 2, tail) / self.df)

    def overlap(self, first: Floats, second: Floats) -> Floats:
        """That of the raw data."""
        return np.exp(-self.effective_n * (first - second) ** 2 / 8)

    def paths(self, noise: Noise) -> Paths:
        """The mean's error is a Brownian motion in the effective size.

        The sum of squares gains the gap between the old mean and the new data's, and a chi-square for the rest.
        """
        size, added = self.effective_n[:, None], np.diff(self.effective_n, prepend=0)
        steps = noise.normals(added)
        errors = running_sums(steps * np.sqrt(added)[:, None]) / np.sqrt(size)
        squares = noise.chi_squares(np.diff(self.df, prepend=-1) - 1)
        kept = size[:-1] / size[1:]
        squares[1:] += (np.sqrt(1 - kept) * errors[:-1] - np.sqrt(kept) * steps[1:]) ** 2
        sds = np.sqrt(running_sums(squares) / self.df[:, None])
        return lambda value: (errors + np.sqrt(size) * value) / sds
