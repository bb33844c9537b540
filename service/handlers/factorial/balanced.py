"""Balanced designs, exactly, from their sums of squares.

Given the residual variance σ², the lines of the table are independent, and each is a variance times a chi-square.
A stratum with its own g has variance V = σ²·(1 + stretch·g). A term in the model adds σ²·stretch·g to its stratum's.
So the integral nests three deep (σ², a stratum's g, a term's g), however many terms there are.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Floats, Indices
from service.numerics.lattice import DEPTH, log_integral, narrow
from service.numerics.log_value import LogValue, rounding_error
from service.numerics.scale_mixture import log_g_density, log_mean_over_g

_QUADRATURE_ERROR = 1e-10
_VARIANCES_AT_ONCE = 512


class Line(NamedTuple):
    """A line of the table, in units of the residual mean square."""

    df: float
    squares: float
    stretch: float = 0.0
    bit: int = 0
    """A term's bit in a model."""

    @property
    def log_reference(self) -> float:
        """Its kernel is relative to its value at this variance, which is near the peak, so it stays small."""
        return math.log(max(self.squares / self.df, 1))

    def log_kernel(self, log_variance: Floats) -> Floats:
        fall = self.log_reference - log_variance
        return self.df / 2 * (fall - min(self.squares / self.df, 1) * np.expm1(fall))

    def log_kernel_with_g(self, log_variance: Floats, log_residual: Floats) -> Floats:
        """The kernel averaged over the term's own g."""
        ratio = np.exp(self.log_reference - log_variance)
        stretch = self.stretch * np.exp(log_residual - log_variance)
        half_df, share = self.df / 2, min(self.squares / self.df, 1)

        def log_factor(g: Floats, rows: Indices) -> Floats:
            x = ratio[rows] / (1 + stretch[rows] * g)
            return half_df * (np.log(x) - share * (x - 1))

        return log_mean_over_g(log_factor, int(self.df), (1 + self.df * (1 + share * ratio)) / stretch)


def _margin(df: Floats) -> Floats:
    """How far past its mode, on the log scale, a variance with these degrees of freedom can reach."""
    return 12 * np.sqrt(2 / df) + 80 / df


def _depth(error_df: float, terms: Sequence[Line]) -> float:
    """The depth to look to while the terms' own integrals are left out, since they can tilt the bump a little."""
    slope = sum(term.df + 40 for term in terms)
    return DEPTH + slope * (14 / math.sqrt(error_df) + 2 * slope / error_df)


def _log_terms(
    terms: Sequence[Line], models: Indices, log_variance: Floats, log_residual: Floats, *, rough: bool
) -> Floats:
    total = np.zeros(len(models))
    for term in terms:
        present = models & term.bit > 0
        total[~present] += term.log_kernel(log_variance[~present])
        if not rough and present.any():
            total[present] += term.log_kernel_with_g(log_variance[present], log_residual[present])
    return total


@dataclass
class Stratum:
    """An error line, and the terms that are tested against it."""

    error: Line
    terms: Sequence[Line]
    _known: dict[tuple[bool, int, float], float] = field(default_factory=dict)

    @property
    def lines(self) -> list[Line]:
        return [self.error, *self.terms]

    def log_kernel(self, models: Indices, log_residual: Floats, *, rough: bool) -> Floats:
        """Averaged over the stratum's g. Models that agree in this stratum share the work."""
        states = models & sum(term.bit for term in self.terms)
        keys = [
            (rough and state > 0, state, v) for state, v in zip(states.tolist(), log_residual.tolist(), strict=True)
        ]
        new = list(dict.fromkeys(key for key in keys if key not in self._known))
        for start in range(0, len(new), _VARIANCES_AT_ONCE):
            block = new[start : start + _VARIANCES_AT_ONCE]
            _, new_states, new_residuals = map(np.array, zip(*block, strict=True))
            self._known.update(zip(block, self._integrate(new_states, new_residuals, rough).tolist(), strict=True))
        return np.array([self._known[key] for key in keys])

    def _integrate(self, states: Indices, log_residual: Floats, rough: bool) -> Floats:
        error = self.error

        def log_bump(u: Floats, rows: Indices, *, rough: bool = rough) -> Floats:
            log_variance = log_residual[rows] + np.log1p(error.stretch * np.exp(u))
            terms = _log_terms(self.terms, states[rows], log_variance, log_residual[rows], rough=rough)
            return log_g_density(u) + error.log_kernel(log_variance) + terms

        df, squares = (sum(column) for column in list(zip(*self.lines, strict=True))[:2])
        lower = np.full(len(states), -math.log(80 + 3 * df))
        upper = np.log1p((1 + squares / error.df * np.exp(-log_residual)) / error.stretch) + _margin(error.df + 1)
        ends = narrow(lambda u, rows: log_bump(u, rows, rough=True), lower, upper, _depth(error.df, self.terms))
        return log_integral(log_bump, *ends)


def log_bayes_factors(residual: Stratum, strata: Sequence[Stratum], models: Indices) -> LogValue:
    """For each model, against the one with no terms."""
    everyone = np.concatenate([[0], models])

    def log_bump(v: Floats, rows: Indices, *, rough: bool = False) -> Floats:
        total = residual.error.log_kernel(v) + _log_terms(residual.terms, everyone[rows], v, v, rough=rough)
        return total + sum(stratum.log_kernel(everyone[rows], v, rough=rough) for stratum in strata)

    lines = [line for stratum in (residual, *strata) for line in stratum.lines]
    df, squares, error = sum(line.df for line in lines), sum(line.squares for line in lines), residual.error
    lower = np.full(len(everyone), math.log(error.squares / df) - math.log1p(_margin(df)))
    upper = np.full(len(everyone), math.log(squares / error.df) + _margin(error.df))
    depth = _depth(error.df, [line for line in lines if line.bit])
    totals = log_integral(log_bump, *narrow(lambda v, rows: log_bump(v, rows, rough=True), lower, upper, depth))

    errors = _QUADRATURE_ERROR + rounding_error(totals, math.sqrt(df) * (2 + max(line.log_reference for line in lines)))
    is_null = models == 0
    return LogValue(np.where(is_null, 0.0, totals[1:] - totals[0]), np.where(is_null, 0.0, errors[1:] + errors[0]))
