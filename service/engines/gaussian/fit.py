"""One model of one outcome, at given prior variances. Its Bayes factor there, against the intercept alone, is

|I + G·X′X|^(−½) · Q^(−(N − 1) / 2),  where Q = 1 − y′X(X′X + G⁻¹)⁻¹X′y / y′y  for centred X and y.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.engines.gaussian.design import Design, standardised
from service.engines.gaussian.equations import JITTER, Equations
from service.engines.gaussian.one_g import EffectsFit
from service.engines.linear import DesignError
from service.numerics.arrays import Flags, Floats, distinct_lines, floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue

NEARLY_FLAT = 1e8
"""A prior variance at which the fit is that of least squares."""
_NO_RESIDUAL = 1e-19
"""As a share of the total sum of squares. With less, the fit counts as exact."""
_WELL_EXPLAINED = 100
"""Where the total is this many times the residual, the fit is measured from the estimates. See `_Origin`."""
_HELD_AT_ZERO = 1e-4
"""A prior variance, times the observations."""


class Outcome(NamedTuple):
    values: Floats
    """Centred, and in a unit that makes the total sum of squares 1."""
    within: float
    """The sum of squares within rows that stand for several observations."""
    unit: float

    @classmethod
    def of(cls, design: Design, values: Floats, within: float = 0.0) -> "Outcome":
        scores, spread = standardised(values, design.counts) if np.ptp(values) else (0 * values, 0.0)
        unit = np.hypot(spread * np.sqrt(design.observations), np.sqrt(within))
        return cls(scores * (spread / unit), (np.sqrt(within) / unit) ** 2, unit)


class Conditional(NamedTuple):
    """At each line of variances. Given them, the coefficients are multivariate t with N − 1 degrees of freedom."""

    log_root: Floats
    """log |I + G·X′X|^½."""
    residual: Floats
    """Q."""
    leading: Floats
    """The sum from which Q is a difference."""
    means: Floats
    """Of some linear functions of the coefficients."""
    shapes: Floats
    """Their t's scale matrix."""


class _Origin(NamedTuple):
    """Coefficients from which the fit is measured. Where Q is small, it is then mostly a sum and not a difference."""

    shift: Floats
    total: float
    """The sum of squares that they leave."""
    right: Floats
    """X′ times their residuals."""


class Fit:
    def __init__(self, equations: Equations, outcome: Outcome) -> None:
        self.equations, self.df, self.outcome = equations, equations.design.observations - 1, outcome
        self._zero = self._best = self._origin(np.zeros(sum(equations.sizes) + 1))
        for _ in range(3):
            self._best = self._origin(self._best.shift + equations.solve(NEARLY_FLAT, self._best.right))
            if self._best.total > 1 / _WELL_EXPLAINED:
                break
        self.least_residual = self._best.total
        if self.least_residual < _NO_RESIDUAL:
            raise DesignError(
                "There are no residual degrees of freedom, or the terms fit the outcome exactly. Drop the highest "
                "interaction or random slope, or any term that holds the outcome; or add rows."
            )
        self._is_well_explained = self.least_residual <= 1 / _WELL_EXPLAINED
        self._squares = np.bincount(equations.owners, self._best.shift[:-1] ** 2)
        self.signal = self._squares * self.df / self.least_residual
        """Each component's squared estimates, in residual variances."""

    def _origin(self, shift: Floats) -> _Origin:
        equations, design = self.equations, self.equations.design
        spend(CALL / 2 + design.matrix.size)
        residuals = self.outcome.values - design.matrix @ equations.to_raw(shift)
        total = float(design.counts @ residuals**2 + self.outcome.within)
        return _Origin(shift, total, equations.from_raw(design.weighted_transpose @ residuals))

    def _are_shifted(self, variances: Floats) -> Flags:
        """The components that are measured from their estimates. One that its prior holds at 0 is nearer to that."""
        return (variances * self.df > _HELD_AT_ZERO) & self._is_well_explained

    def _origin_for(self, are_shifted: Flags) -> _Origin:
        if not are_shifted.any():
            return self._zero
        if are_shifted.all():
            return self._best
        return self._origin(self._best.shift * np.append(are_shifted[self.equations.owners], True))

    def at(self, variances: Floats, functions: Floats | None = None, jitter: float = JITTER) -> Conditional:
        """`functions` has a column of weights for each."""
        are_shifted = self._are_shifted(variances)
        if np.all(are_shifted == are_shifted[0]):
            return self._at(variances, are_shifted[0], functions, jitter)
        patterns, positions = distinct_lines(are_shifted.astype(np.intp))
        parts = [self._at(variances[positions == at], each > 0, functions, jitter) for at, each in enumerate(patterns)]
        order = np.argsort(np.argsort(positions, kind="stable"))
        return Conditional._make(np.concatenate(each)[order] for each in zip(*parts, strict=True))

    def _at(self, variances: Floats, are_shifted: Flags, functions: Floats | None, jitter: float) -> Conditional:
        shift, total, right = self._origin_for(are_shifted)
        columns = right[:, None] if functions is None else np.column_stack([right, functions])
        log_root, grams = self.equations.reduce(variances, columns, shift if are_shifted.any() else None, jitter)
        leading = total + 1 / variances @ (self._squares * are_shifted)
        residual = np.clip(leading - grams[:, 0, 0], self.least_residual / 2, 1.0)
        means = grams[:, 0, 1:] + shift @ columns[:, 1:]
        return Conditional(log_root, residual, leading, means, grams[:, 1:, 1:] * (residual / self.df)[:, None, None])

    def log_factor(self, found: Conditional) -> Floats:
        return -found.log_root - self.df / 2 * np.log(found.residual)

    def log_regression_factor(self, scales: Floats) -> LogValue:
        """Averaged over g, where every term has a covariate. That takes only R², which the residuals give to more
        digits than X′X does."""
        (effects,), condition, residual = self.equations.sizes, self.equations.condition, self.least_residual
        odds, stretch = max(self._zero.total / residual - 1, 0), (self.df + 1) * scales**2
        value, error = EffectsFit(floats(effects), floats(self.df), floats(odds), stretch).log_bayes_factor()
        # The estimates' error counts only by its square. Their size multiplies the rounding of each residual.
        rounding = (8 * EPSILON * condition) ** 2 + 8 * EPSILON * math.sqrt(effects * condition / residual)
        return LogValue(value, error + self.df * rounding)

    def cost_of_a_sweep(self, shape: Sequence[int]) -> float:
        """A sweep measures the fit from zero, which would lose the digits of a small residual."""
        return math.inf if self._is_well_explained else self.equations.cost_of_a_sweep(shape)

    def swept_log_factors(self, variances: Sequence[Floats]) -> Floats:
        """At every combination of each component's variances."""
        log_roots, explained = self.equations.sweep(variances, self._zero.right)
        return -log_roots - self.df / 2 * np.log(self._zero.total - explained)

    def rounding_error(self, variances: Floats, negligible: float = 0.0) -> Floats:
        """Near each line of variances. The jitter is far above the rounding of X′X, so what it changes bounds both.

        A rough bound is returned where that is `negligible`.
        """
        if not self._is_well_explained:
            # P⁻¹ is at most G, so the diagonal moves log |P| and log Q by at most its own share of tr(G·X′X).
            moved = 2 * JITTER * (self.df + 1) * (1 + variances.max(axis=1) * self.equations.trace)
            if (rough := self._rounding_error(moved, 1.0, self.least_residual / 2)).max() < negligible:
                return rough
        usual, raised = (self.at(variances, jitter=jitter) for jitter in (JITTER, 3 * JITTER))
        moved = abs(usual.log_root - raised.log_root) + self.df / 2 * abs(np.log(usual.residual / raised.residual))
        return self._rounding_error(moved, usual.leading, usual.residual)

    def _rounding_error(self, moved: Floats, leading: Floats, residual: Floats) -> Floats:
        sizes = self.equations.sizes
        cancelled = self.df * leading / residual + sum(sizes) * 40
        whitened = self.equations.condition * (len(sizes) - self.df * np.log(residual))
        # Each value is rounded at the scale of the whole outcome, which matters where the residual is small.
        rounded = self.df / np.sqrt(residual)
        return 4 * moved + 4 * EPSILON * (cancelled + whitened + rounded)
