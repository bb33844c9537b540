"""Two groups with unequal variances: the normal model of Maier, Bartoš and Wagenmakers's RoBTT.

Given the first group's share ρ of the precision, this is a t test with a known ratio of variances. So the likelihood
of δ is an average of noncentral t densities over ρ, which is measured by u: its log odds less the sample's own.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from schemas.data.moments import Moments
from service.handlers.log_odds import reach_of
from service.handlers.t_statistic import TStatistic
from service.inference.likelihood import Likelihood
from service.inference.marginal import log_marginal_of_part
from service.inference.tabulated import Tabulated
from service.numerics.arrays import Floats, Indices, count_rows, flattened, floats, take
from service.numerics.budget import CALL, spend
from service.numerics.gauss import GaussRule
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.priors.distribution import Density

# Within the limits on standard deviations, the sample's log odds are nearer 0 than this, and beyond is no mass.
_FARTHEST = 1500.0
_SIZES = (64, 160)
"""The nodes of the Gauss rules that are tried in turn."""
_NODES_AT_ONCE = 2**13
_DEPTH = 34
"""The integrand is followed until its log has fallen by at least this much."""


@dataclass(frozen=True)
class Welch(Likelihood):
    """The likelihood of δ, up to a constant."""

    n1: Floats
    n2: Floats
    log_odds: Floats
    """log(s2² / s1²)."""
    t: Floats
    """Welch's."""

    @classmethod
    def of(cls, moments: Moments) -> "Welch":
        """The model is symmetric in its groups. With the smaller one first, no large terms cancel."""
        (n1, n2), (first, second) = moments.sizes, moments.variances
        assert n2 is not None
        log_odds = np.where(n1 <= n2, 1, -1) * (np.log(second) - np.log(first))
        fields = np.minimum(n1, n2), np.maximum(n1, n2), log_odds, moments.difference / moments.welch[0]
        return cls(*(floats(field)[()] for field in fields))

    def _effective_n(self, log_odds: Floats) -> Floats:
        """The N for which δ·√N is the noncentrality."""
        n1, n2, share, rest = self.n1, self.n2, special.expit(log_odds), special.expit(-log_odds)
        return (n1 * rest + n2 * share) / (n1 + n2) / (rest / n1 + share / n2)

    def _given_share(self, u: Floats) -> tuple[TStatistic, Floats, Floats]:
        """The t test at each u, the log of its weight, and the part of that which is concave."""
        n1, n2 = self.n1, self.n2
        df, log_odds = n1 + n2 - 2, self.log_odds + u
        # How the sum of squares and the variance of the difference grow, each relative to the sample's own.
        log_squares = _log_blend((n1 - 1) / (n2 - 1), u)
        log_variance = log_squares + _log_blend(n2 / n1 * np.exp(-np.clip(self.log_odds, -600, 600)), -u)
        concave = ((n1 - 1) * u - df * log_squares) / 2 - abs(log_odds) - 2 * np.log1p(np.exp(-abs(log_odds)))
        test = TStatistic(self.t * np.exp(np.minimum(-log_variance / 2, 50)), df, self._effective_n(log_odds))
        return test, concave - log_variance / 2, concave

    def _average(self, log_density: Callable[[TStatistic, Indices], LogValue], count: int) -> LogValue:
        """Over u, by one Gauss rule. NaN where that falls short. `log_density` also gets the rows, as a column."""
        value, error = np.full((2, count), np.nan)
        for size in _SIZES:
            (waiting,) = np.isnan(value).nonzero()
            step = _NODES_AT_ONCE // size
            for rows in (waiting[start : start + step] for start in range(0, len(waiting), step)):
                spend(CALL + 10 * size * len(rows))
                part, zeros = self.take(rows), np.zeros(len(rows))
                curvature = 0.5 / (1 / (part.n1 - 1) + 1 / (part.n2 - 1)) + zeros
                depth = _DEPTH + np.minimum(part.t**2, 3 * size) / 2
                reach = reach_of(curvature, depth)
                rule = GaussRule.over(-reach, reach, zeros, 2 * np.minimum(curvature**-0.5, 1), size)
                u, stretch = rule.offsets()
                test, log_weights, concave = self.take(rows[:, None])._given_share(u)
                logs, errors = log_density(test, rows[:, None])
                total, is_good = rule.log_integral(logs + log_weights, stretch)
                # No density of t exceeds 1, and past a steep end the weights only fall.
                falls = (concave[:, [1, -2]] - concave[:, [0, -1]]) / abs(u[:, [1, -2]] - u[:, [0, -1]])
                is_good &= ((falls > 1) & (log_weights[:, [0, -1]] < total[:, None] - 28)).all(axis=1)
                is_good &= rule.resolves(zeros, 2.0)
                value[rows], error[rows] = np.where(is_good, total, np.nan), np.max(errors + 0 * logs, axis=1)
        return LogValue(value, error + rounding_error(value, self.condition))

    def closed_form(self, prior: Density) -> LogValue:
        """The two integrals change places, so that each share gets the t test's own quick ways."""

        def log_marginals(test: TStatistic, rows: Indices) -> LogValue:
            shape = test.t.shape
            found = log_marginal_of_part(
                flattened(test, shape), flattened(prior.take(rows), shape) if varies else prior
            )
            return LogValue(found.value.reshape(shape), found.error.reshape(shape))

        varies = count_rows(prior)
        return self._average(log_marginals, max(count_rows(self, prior), 1))

    def log_likelihood(self, points: Points) -> Floats:
        shape = np.broadcast_shapes(np.shape(points.value), np.shape(self.t))
        each = flattened(self, shape or (1,))
        delta = points.value if not np.ndim(points.value) else np.broadcast_to(points.value, shape).ravel()

        def log_density(test: TStatistic, rows: Indices) -> LogValue:
            return LogValue(test.log_likelihood(Points.at(take(delta, rows))), 0.0)

        value = each._average(log_density, math.prod(shape)).value
        (hard,) = np.isnan(value).nonzero()
        if len(hard):
            rest = each.take(hard)

            def log_integrand(at: Points, rows: Indices) -> Floats:
                test, log_weights, _ = rest.take(rows)._given_share(at.value)
                return log_density(test, hard[rows]).value + log_weights + at.log_unit

            marks = [Landmark(0.0, np.sqrt(2 / (rest.n1 - 1) + 2 / (rest.n2 - 1)))]
            condition = np.max(self._rounding_condition)
            value[hard] = integrate(log_integrand, marks, -_FARTHEST, _FARTHEST, len(hard), condition).total.value
        return value.reshape(shape)

    def landmarks(self) -> list[Landmark]:
        root_n = np.sqrt(self._effective_n(self.log_odds))
        spread = 1 + self.t**2 / (2 * (np.minimum(self.n1, self.n2) - 1))
        return [Landmark(self.t / root_n, np.sqrt(spread) / root_n)]

    @property
    def has_one_peak(self) -> bool:
        return False

    @property
    def is_costly(self) -> bool:
        return True

    @cached_property
    def tabulated(self) -> Likelihood:
        return Tabulated([self])

    @property
    def _rounding_condition(self) -> Floats:
        return 64 + abs(self.log_odds) * (1 + abs(self.t)) + 4 * np.sqrt(self.n1 + self.n2)

    @property
    def condition(self) -> Floats:
        # Through `rounding_error`, the constant allows 4e-11 for the error of the inner integral.
        return 5e4 + self._rounding_condition


def _log_blend(odds: Floats, u: Floats) -> Floats:
    """log(p·e^u + 1 − p), where p has these odds, with all its digits near u = 0."""
    is_likely = odds > 1
    toward = np.where(is_likely, -u, u)
    near = np.minimum(toward, 600)
    return is_likely * u + np.log1p(np.minimum(odds, 1) / (1 + odds) * np.expm1(near)) + (toward - near)
