"""Two groups with unequal variances: the normal model of Maier, Bartoš and Wagenmakers's RoBTT.

Given the first group's share ρ of the precision, this is a t test with a known variance ratio. So the likelihood of δ
is a mixture of noncentral t densities over ρ. The variable of integration is u = logit ρ − logit of its estimate.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from service.engines.univariate.interpolated import Interpolated, InterpolatedForBatch
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.log_odds import tail_distance
from service.engines.univariate.likelihoods.t_statistic import TStatistic
from service.engines.univariate.marginal import fill_nan, log_marginal_of_part
from service.numerics.arrays import Flags, Floats, Indices, all_true, count_rows, flattened, floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.noncentral_t import log_noncentral_t_table
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate
from service.numerics.trapezoid import even_nodes, log_trapezoid
from service.priors.distribution import Density

# The limits on the sds keep |logit| of the estimate below this, so the integrand is negligible beyond it.
_FARTHEST = 1500.0
_SIZES = (32, 40, 48, 56, 64, 72, 84, 100, 128, 176, 256)
"""The sizes of trapezoid rule, tried in turn from the first that resolves the mixing weights."""
_NODES_AT_ONCE = 2**18
_MOST_VARIATION = 0.22
"""Empirical, and affects only speed: above this, interpolating costs more than a t test at each u."""
_PANEL_SIZE = 30
"""Empirical, and affects only speed: a panel's nodes share one grid of u, so one long panel is cheaper than two."""
_DEPTH = 34
"""The integrand is truncated where its log has dropped by at least this much: e^−34 = 2e-15."""


@dataclass(frozen=True)
class Welch(Likelihood):
    """The likelihood of δ, up to a constant."""

    n1: Floats
    n2: Floats
    log_odds: Floats
    """log(s2² / s1²)."""
    t: Floats
    """Welch's t statistic."""

    @classmethod
    def of(cls, n1: Floats, n2: Floats, variance1: Floats, variance2: Floats, t: Floats) -> "Welch":
        """The model is symmetric in the groups. Putting the smaller first avoids cancellation."""
        log_odds = np.where(n1 <= n2, 1, -1) * (np.log(variance2) - np.log(variance1))
        fields = np.minimum(n1, n2), np.maximum(n1, n2), log_odds, t
        return cls(*(floats(field)[()] for field in fields))

    def _effective_n(self, log_odds: Floats) -> Floats:
        """The N for which δ·√N is the noncentrality."""
        n1, n2, odds = self.n1, self.n2, np.exp(np.clip(log_odds, -300, 300))
        return n1 * n2 / (n1 + n2) * (n1 + n2 * odds) / (n2 + n1 * odds)

    def _given_share(self, u: Floats) -> tuple[TStatistic, Floats, Floats]:
        """The t likelihood at each u, its log mixing weight, and the concave part of that log weight."""
        n1, n2 = self.n1, self.n2
        df, log_odds = n1 + n2 - 2, self.log_odds + u
        # The pooled sum of squares and the variance of the difference, each relative to its value at u = 0.
        log_squares = _log_mixture((n1 - 1) / (n2 - 1), u)
        log_variance = log_squares + _log_mixture(n2 / n1 * np.exp(-np.clip(self.log_odds, -600, 600)), -u)
        concave = ((n1 - 1) * u - df * log_squares) / 2 - abs(log_odds) - 2 * np.log1p(np.exp(-abs(log_odds)))
        test = TStatistic(self.t * np.exp(np.minimum(-log_variance / 2, 50)), df, self._effective_n(log_odds))
        return test, concave - log_variance / 2, concave

    @property
    def _width(self) -> Floats:
        """The approximate sd of the mixing weights in u, which is that of a log variance ratio."""
        return np.sqrt(2 / (self.n1 - 1) + 2 / (self.n2 - 1))

    def _reach(self, width: Floats, depth: Floats) -> Floats:
        """The u on each side beyond which the log weights have dropped by `depth`, bounded by a secant."""
        probes = np.sqrt(2 * depth) * width * np.array([[-1.0], [0.0], [1.0]])
        concave = self._given_share(probes)[2]
        slopes = np.maximum(concave[1] - concave[::2], 1e-9)
        farthest = tail_distance(width**-2, depth)
        return np.clip(probes[::2] * np.maximum(depth / slopes, 1), -farthest, farthest)

    def _average(
        self, log_density: Callable[[TStatistic, Indices], LogValue], depths: Floats, per_row: int
    ) -> LogValue:
        """The mixture over u of `log_density`, by the trapezoid rule. NaN where the rule fails.

        `log_density` takes row indices of shape (rows, 1), and returns shape (per_row, rows, nodes). `depths` bounds
        how far it lies below its maximum in each row.
        """
        width = self._width + np.zeros(len(depths))
        lower, upper = self._reach(width, _DEPTH - 2 * np.log(np.minimum(width, 1)) + np.minimum(depths, 1e4))
        # The rule is in v, where u = scale·sinh(v), so that the tails take few nodes. Small groups can have a
        # second mode there, so their nodes stay nearly even. The scale is empirical: test_nested.py holds it.
        scale = (upper - lower) * (1 + 2 * width**2) / 6
        lower, upper = np.arcsinh(lower / scale), np.arcsinh(upper / scale)
        needed = (upper - lower) * scale * (1.8 / width + 1.2)
        # `depths` is conservative, so a range shrunk to fit the largest rule may still pass the checks below.
        lower, upper, needed = np.array([lower, upper, needed]) * np.minimum((_SIZES[-1] - 1) / needed, 1)
        # The integrand is narrower far from the mode. Allowing for that is empirical, and only saves a second attempt.
        needed = np.minimum(needed * np.sqrt(1 + np.minimum(0.2 * depths * width**2, 1.25)), _SIZES[-1] - 1)
        value, error = np.full((2, per_row, len(depths)), np.nan)
        for size in _SIZES:
            (waiting,) = (np.isnan(value).any(axis=0) & (needed < size) & (size < 4 * needed)).nonzero()
            block = _NODES_AT_ONCE // (size * per_row) + 1
            for rows in (waiting[start : start + block] for start in range(0, len(waiting), block)):
                spend(CALL + (5 + 5 * per_row) * size * len(rows))
                v, step = even_nodes(lower[rows], upper[rows], size)
                u = scale[rows, None] * np.sinh(v)
                test, log_weights, concave = self.take(rows[:, None])._given_share(u)
                logs, errors = log_density(test, rows[:, None])
                logs = logs.reshape(per_row, -1, size).swapaxes(0, 1)
                logs += np.add(log_weights, np.log(np.cosh(v)), order="F")[:, None]  # a table's order in memory
                total, converged = (each.T for each in log_trapezoid(logs, (step * scale[rows])[:, None]))
                # A t density is below 1, and the weights are monotone beyond a steep end, so they bound the tails.
                slopes = (concave[:, [1, -2]] - concave[:, [0, -1]]) / abs(u[:, [1, -2]] - u[:, [0, -1]])
                converged &= (slopes > 1).all(axis=1) & (log_weights[:, [0, -1]].max(axis=1) < total - 28)
                value[:, rows] = np.where(converged, total, value[:, rows])
                error[:, rows] = np.max(np.atleast_1d(errors), axis=-1)
        return LogValue(value, error + rounding_error(value, self.condition))

    @cached_property
    def _is_smooth(self) -> Flags:
        """Whether the t likelihoods vary so little with u that one panel can usually interpolate the mixture's log."""
        return self._width * (self._width + (self.n2 - self.n1) / (self.n1 + self.n2)) < _MOST_VARIATION

    @cached_property
    def _smooth_rows(self) -> Likelihood:
        """One interpolant for those rows, which every prior shares."""
        smooth = InterpolatedForBatch.around_mode(self.take(self._is_smooth), tolerance=3e-11, size=_PANEL_SIZE)
        smooth.log_likelihood(Points.at(smooth.landmarks()[0].location))  # fits all the central panels in one pass
        return smooth

    def specialised_marginal(self, prior: Density) -> LogValue:
        if TStatistic(*np.ones(3)).specialised_marginal(prior):
            return self._by_swapping_integrals(prior)
        if count_rows(prior) and not count_rows(self):
            return log_marginal_of_part(self.interpolated, prior, method="fixed")
        value, error = np.full((2, max(count_rows(self), 1)), np.nan)
        if (rows := np.broadcast_to(self._is_smooth, len(value))).any():
            value[rows], error[rows] = log_marginal_of_part(self._smooth_rows, prior.take(rows), method="fixed")
        return fill_nan(LogValue(value, error), lambda rows: self.take(rows)._by_swapping_integrals(prior.take(rows)))

    def _by_swapping_integrals(self, prior: Density) -> LogValue:
        """Integrate over δ first, so that each u uses the t test's own methods."""

        def log_marginals(test: TStatistic, rows: Indices) -> LogValue:
            shape = test.t.shape
            found = log_marginal_of_part(
                flattened(test, shape), flattened(prior.take(rows), shape) if varies else prior
            )
            return LogValue(found.value.reshape(shape), found.error.reshape(shape))

        varies = count_rows(prior)
        df = self.n1 + self.n2 - 2 + np.zeros(max(count_rows(self, prior), 1))
        value, error = self._average(log_marginals, (df + 1) / 2 * np.log1p(self.t**2 / df), 1)
        return LogValue(value[0], error[0])

    def log_likelihood(self, points: Points) -> Floats:
        shape = np.broadcast_shapes(np.shape(points.value), np.shape(self.t))
        # With data of shape (rows, 1), all the δ's of a row share one grid of u.
        per_row = max(shape[-1], 1) if np.shape(self.t)[-1:] == (1,) else 1
        each = flattened(self, (*shape[:-1], 1) if per_row > 1 else shape)
        delta = np.broadcast_to(points.value, shape).reshape(-1, per_row).T
        is_null = not np.ndim(points.value) and points.value == 0

        def log_density(test: TStatistic, rows: Indices) -> LogValue:
            if per_row > 1:
                df = test.df + np.zeros(rows.shape)
                table = log_noncentral_t_table(test.t, df, np.sqrt(test.effective_n), delta.T[rows[:, 0]])
                return LogValue(table.swapaxes(0, 1), 0.0)
            return LogValue(test.log_likelihood(Points.at(np.float64(0) if is_null else delta[:, rows])), 0.0)

        peak, width = each.landmarks()[0]
        value = each._average(log_density, (((delta - peak) / width) ** 2).max(axis=0) / 2, per_row).value
        if len((failed := np.isnan(value).nonzero())[0]):
            value[failed] = each.take(failed[1])._by_adaptive_quadrature(delta[failed])
        return value.T.reshape(shape)

    def _by_adaptive_quadrature(self, delta: Floats) -> Floats:
        def log_integrand(at: Points, rows: Indices) -> Floats:
            test, log_weights, _ = self.take(rows)._given_share(at.value)
            return test.log_likelihood(Points.at(delta[rows])) + log_weights + at.log_unit

        marks = [Landmark(0.0, self._width)]
        condition = self._rounding_condition
        return integrate(log_integrand, marks, -_FARTHEST, _FARTHEST, len(delta), condition).total.value

    def landmarks(self) -> list[Landmark]:
        root_n = np.sqrt(self._effective_n(self.log_odds))
        spread = 1 + self.t**2 / (2 * (np.minimum(self.n1, self.n2) - 1))
        return [Landmark(self.t / root_n, np.sqrt(spread) / root_n)]

    @property
    def is_unimodal(self) -> bool:
        """Claimed only for smooth rows. With small groups it can bend sharply, which the fixed rule could miss."""
        return all_true(self._is_smooth)

    @property
    def is_log_concave(self) -> bool:
        """It is unimodal, as tests/engines/univariate/test_nested.py checks, but a product of several might not be."""
        return False

    @property
    def is_expensive(self) -> bool:
        return True

    @cached_property
    def interpolated(self) -> Likelihood:
        return Interpolated.of(self)

    @property
    def _rounding_condition(self) -> Floats:
        return 64 + abs(self.log_odds) * (1 + abs(self.t)) + 4 * np.sqrt(self.n1 + self.n2)

    @property
    def condition(self) -> Floats:
        # Through `rounding_error`, the constant allows 4e-11 for the error of the inner integral.
        return 5e4 + self._rounding_condition


def _log_mixture(odds: Floats, u: Floats) -> Floats:
    """log(p·e^u + 1 − p) for p = odds / (1 + odds), without cancellation near u = 0."""
    is_likely = odds > 1
    toward = np.where(is_likely, -u, u)
    near = np.minimum(toward, 600)
    return is_likely * u + np.log1p(np.minimum(odds, 1) / (1 + odds) * np.expm1(near)) + (toward - near)
