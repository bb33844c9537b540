"""The likelihood of a t statistic."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, all_true, take
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.noncentral_t import log_noncentral_t_density
from service.numerics.points import Landmark, Points
from service.numerics.scale_mixture import RELATIVE_ERROR, log_mean_over_g
from service.numerics.special import log_gamma_half_step
from service.priors.distribution import Density
from service.priors.location_scale import StudentT

_LEAST_DF_WITHOUT_BEND = 16
"""Empirical, as is the bend's width at fewer df. tests/engines/univariate/test_quick.py holds both."""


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
        """For large |t|, the likelihood is near 0 on one side of δ = 0 and grows as |δ|^df on the other."""
        if all_true(is_smooth := self.df >= _LEAST_DF_WITHOUT_BEND):
            return []
        return [Landmark(0.0, np.where(is_smooth, np.inf, 2 * np.sqrt(self.df / self.effective_n)))]

    @property
    def condition(self) -> Floats:
        # The constant allows for the polynomial approximation in the noncentral t density.
        return 256 + np.sqrt(self.df)

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """The JZS integral: a Cauchy prior at 0 is a scale mixture of normals, and given g, t is a scaled central t."""
        family = prior.family
        if not (isinstance(family, StudentT) and prior.is_whole):
            return None
        if not all_true((family.df == 1) & (family.location == 0)):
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
