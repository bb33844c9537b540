"""One model of one outcome, at given prior variances. Its Bayes factor there, against the intercept alone, is

|I + G·X′X|^(−½) · Q^(−(N − 1) / 2),  where Q = 1 − y′X(X′X + G⁻¹)⁻¹X′y / y′y  for centred X and y.

Where the intercept is tested, X is not centred, y is measured from the tested value, and N replaces N − 1.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.engines.gaussian.design import DesignMatrix, standardised
from service.engines.gaussian.equations import JITTER, Equations
from service.engines.gaussian.one_g import OneGLikelihood
from service.engines.linear import DesignError
from service.numerics.arrays import Flags, Floats, floats, unique_rows
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue

NEARLY_FLAT = 1e8
"""A prior variance so large that the posterior mode is the least-squares estimate."""
_NO_RESIDUAL = 1e-19
"""A fit is exact if its residual sum of squares is a smaller fraction of the total."""
_WELL_EXPLAINED = 100
"""Once R² exceeds 1 − 1 / this, computing Q as 1 − R² would lose two digits. See `_ExpansionPoint`."""
_HELD_AT_ZERO = 1e-4
"""A component is shrunk almost to 0 where its prior variance, times N, is below this."""


class Outcome(NamedTuple):
    values: Floats
    """Centred, and in a unit that makes the total sum of squares 1."""
    within: float
    """The within-cell sum of squares, where the rows are cell means."""
    unit: float

    @classmethod
    def of(cls, design: DesignMatrix, values: Floats, within: float = 0.0, intercept: float | None = None) -> "Outcome":
        if intercept is not None:
            distances = values - intercept
            unit = np.hypot(np.hypot.reduce(distances * np.sqrt(design.counts)), np.sqrt(within))
            return cls(distances / unit, (np.sqrt(within) / unit) ** 2, unit)
        scores, spread = standardised(values, design.counts) if np.ptp(values) else (0 * values, 0.0)
        unit = np.hypot(spread * np.sqrt(design.observations), np.sqrt(within))
        return cls(scores * (spread / unit), (np.sqrt(within) / unit) ** 2, unit)


class Conditional(NamedTuple):
    """The fit at each point G. Given G, the coefficients are multivariate t with N − 1 degrees of freedom."""

    half_log_det: Floats
    """½·log |I + G·X′X|."""
    residual: Floats
    """Q."""
    leading: Floats
    """The positive term in Q, which bounds its cancellation error."""
    means: Floats
    """The posterior means of some linear functions of the coefficients. Shape (points, functions)."""
    shapes: Floats
    """Their scale matrices. Shape (points, functions, functions)."""


class _ExpansionPoint(NamedTuple):
    """Coefficients about which Q is expanded. Expanding about the estimates avoids cancellation in a small Q."""

    shift: Floats
    total: float
    """Their residual sum of squares."""
    right: Floats
    """X′ times their residuals."""


class GaussianFit:
    def __init__(self, equations: Equations, outcome: Outcome) -> None:
        self.equations, self.df, self.outcome = equations, equations.design.df, outcome
        self._zero = self._best = self._origin(np.zeros(sum(equations.sizes) + 1))
        for _ in range(3):  # iterative refinement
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
        self._squares = np.bincount(equations.component_of, self._best.shift[:-1] ** 2)
        self.signal = self._squares * self.df / self.least_residual
        """Each component's sum of squared estimates, in units of σ²."""
        self.integrals: dict[object, LogValue] = {}
        """Log Bayes factors already found. A robustness curve asks again for a model that lacks the varied scale."""

    @property
    def projections(self) -> Floats:
        """X′y."""
        return self._zero.right

    def _origin(self, shift: Floats) -> _ExpansionPoint:
        equations, design = self.equations, self.equations.design
        spend(CALL / 2 + design.matrix.size)
        residuals = self.outcome.values - design.matrix @ equations.to_raw(shift)
        total = float(design.counts @ residuals**2 + self.outcome.within)
        return _ExpansionPoint(shift, total, equations.from_raw(design.weighted_transpose @ residuals))

    def _are_shifted(self, variances: Floats) -> Flags:
        """Which components are expanded about their estimates. One that the prior shrinks to 0 is expanded about 0."""
        return (variances * self.df > _HELD_AT_ZERO) & self._is_well_explained

    def _origin_for(self, are_shifted: Flags) -> _ExpansionPoint:
        if not are_shifted.any():
            return self._zero
        if are_shifted.all():
            return self._best
        return self._origin(self._best.shift * np.append(are_shifted[self.equations.component_of], True))

    def at(self, variances: Floats, functions: Floats | None = None, jitter: float = JITTER) -> Conditional:
        """`variances` has shape (points, components), and `functions` has shape (coefficients, functions)."""
        are_shifted = self._are_shifted(variances)
        if np.all(are_shifted == are_shifted[0]):
            return self._at(variances, are_shifted[0], functions, jitter)
        patterns, positions = unique_rows(are_shifted.astype(np.intp))
        parts = [self._at(variances[positions == at], each > 0, functions, jitter) for at, each in enumerate(patterns)]
        order = np.argsort(np.argsort(positions, kind="stable"))
        return Conditional._make(np.concatenate(each)[order] for each in zip(*parts, strict=True))

    def _at(self, variances: Floats, are_shifted: Flags, functions: Floats | None, jitter: float) -> Conditional:
        shift, total, right = self._origin_for(are_shifted)
        columns = right[:, None] if functions is None else np.column_stack([right, functions])
        half_log_det, grams = self.equations.reduce(variances, columns, shift if are_shifted.any() else None, jitter)
        leading = total + 1 / variances @ (self._squares * are_shifted)
        residual = np.clip(leading - grams[:, 0, 0], self.least_residual / 2, 1.0)
        means = grams[:, 0, 1:] + shift @ columns[:, 1:]
        return Conditional(
            half_log_det, residual, leading, means, grams[:, 1:, 1:] * (residual / self.df)[:, None, None]
        )

    def log_factor(self, found: Conditional) -> Floats:
        return -found.half_log_det - self.df / 2 * np.log(found.residual)

    def log_regression_factor(self, scales: Floats) -> LogValue:
        """Zellner and Siow's Bayes factor, for covariates alone. Its R² comes from the residuals, for accuracy."""
        (effects,), condition, residual = self.equations.sizes, self.equations.condition, self.least_residual
        odds, multiplier = max(self._zero.total / residual - 1, 0), (self.df + 1) * scales**2
        value, error = OneGLikelihood(floats(effects), floats(self.df), floats(odds), multiplier).log_bayes_factor()
        # The residual sum of squares is second order in the estimates' error, and first order in rounding.
        rounding = (8 * EPSILON * condition) ** 2 + 8 * EPSILON * math.sqrt(effects * condition / residual)
        return LogValue(value, error + self.df * rounding)

    def cost_of_a_sweep(self, shape: Sequence[int]) -> float:
        """A sweep expands Q about 0, so it is ruled out where Q is small."""
        return math.inf if self._is_well_explained else self.equations.cost_of_a_sweep(shape)

    def swept_log_factors(self, variances: Sequence[Floats]) -> Floats:
        """On the Cartesian product of the components' variances."""
        half_log_dets, explained = self.equations.sweep(variances, self._zero.right)
        return -half_log_dets - self.df / 2 * np.log(self._zero.total - explained)

    def rounding_error(self, variances: Floats) -> Floats:
        """At each point. The jitter far exceeds the rounding of X′X, so the effect of raising it bounds both."""
        usual, raised = (self.at(variances, jitter=jitter) for jitter in (JITTER, 3 * JITTER))
        moved = abs(usual.half_log_det - raised.half_log_det) + self.df / 2 * abs(
            np.log(usual.residual / raised.residual)
        )
        sizes, leading, residual = self.equations.sizes, usual.leading, usual.residual
        # Cancellation in Q, and a log of up to about 40 in size for each pivot.
        cancelled = self.df * leading / residual + sum(sizes) * 40
        # Whitening the covariates amplifies rounding by their condition number.
        whitened = self.equations.condition * (len(sizes) - self.df * np.log(residual))
        # Values are rounded relative to the outcome's total spread, which matters where the residual is small.
        rounded = self.df / np.sqrt(residual)
        return 4 * moved + 4 * EPSILON * (cancelled + whitened + rounded)
