"""Fixed terms that share an error stratum and are not orthogonal, integrated over their g's.

Let τ be the stratum's expected mean square, and ρ a term's prior variance over τ. The likelihood depends only on τ and
the ρ's. The ρ's are independent inverse gamma (½, λ/2), where λ = r²σ²/τ. So the integral over them is a smooth
function of τ and λ alone. It is summed on a product grid at Chebyshev points in log τ and log λ, and the interpolant
serves every value of σ², of the stratum's own g, and of the prior scale r.
"""

import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev
from scipy import fft, special

from service.engines.gaussian.balanced import Grid, SumOfSquares
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

_MOST_VALUES, _MOST_TAUS, _MOST_LAMBDAS = 2**23, 48, 400
_TAIL_NODES = 3
_SMALLEST_SUM = 1e-250
"""Terms are raised to exp(−650) = 5e-283 to avoid slow subnormal numbers, so a smaller sum would be inaccurate."""


class UnsuitedError(Exception):
    """This needs the general method: a table would be too large or would underflow, or the design is degenerate."""


def _tolerance(terms: Floats) -> Floats:
    """The relative error of each rule. It is looser with more terms, since each term adds an axis to the grid."""
    return 10.0 ** (terms - 10)


@cache
def _step(df: int, tolerance: float) -> float:
    """In log ρ the integrand is a mixture of log-gamma densities, so the bound in `scale_mixture` holds."""
    shape, step = (df + 1) / 2, 3.0
    while special.loggamma(shape + 2j * math.pi / step).real - math.lgamma(shape) > math.log(tolerance / 2):
        step *= 0.98
    return step


def _rule(df: int, knee: float, lambdas: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Trapezoid nodes ρ, and prior weights of shape (λ, nodes), for a likelihood that is a power of ρ past `knee`."""
    step, depth = _step(df, tolerance), -math.log(tolerance)
    first = math.log(lambdas.min() / (df + 1 + 2 * math.sqrt((df + 1) * depth) + 2 * depth))
    last = math.log(knee + lambdas.max()) + 2 * depth / (df + 1 + 2 * _TAIL_NODES)
    nodes = np.exp(np.arange(first, last + step, step))
    precisions = lambdas[:, None] / nodes
    weights = step * np.sqrt(precisions / (2 * math.pi)) * np.exp(-precisions / 2) * (precisions < 500)
    # Past the knee the integrand is ρ^(−(df + 1) / 2) times a series in 1 / ρ. The last nodes fix its first terms,
    # each of which sums geometrically over the rest of the tail.
    rates = step * ((df + 1) / 2 + np.arange(_TAIL_NODES))
    growth = np.exp(rates[:, None] * np.arange(_TAIL_NODES)[::-1])
    weights[:, -_TAIL_NODES:] *= 1 + np.linalg.solve(growth, 1 / np.expm1(rates))
    return nodes, weights


class _Points(NamedTuple):
    """Chebyshev points over a range of logs."""

    centre: float
    radius: float
    size: int

    @classmethod
    def over(cls, logs: Floats, tolerance: float) -> Self:
        """The size is an empirical first guess, which affects only speed."""
        radius = np.ptp(logs) / 2
        return cls(logs.min() + radius, radius, math.ceil(6 - radius * math.log(tolerance) / 2) if radius else 1)

    @property
    def values(self) -> Floats:
        """In the order that the discrete cosine transform takes."""
        return np.exp(self.centre + self.radius * chebyshev.chebpts1(self.size)[::-1])

    def basis(self, logs: Floats) -> Floats:
        return chebyshev.chebvander(np.clip((logs - self.centre) / (self.radius or 1), -1, 1), self.size - 1)


class LeastSquares(NamedTuple):
    """The fit of some terms to each of the stratum's within-subject contrasts."""

    sizes: list[int]
    """The number of columns of each term."""
    covariance: Floats
    """(X′X)⁻¹."""
    estimates: Floats
    """Shape (columns, contrasts)."""
    explained: float
    unexplained: float

    def _likelihood(self, nodes: list[Floats]) -> tuple[Floats, Floats]:
        """−½·log |I + ρ·X′X| and the sum of squares b′((X′X)⁻¹ + ρ)⁻¹b, over all contrasts, on the product grid.

        Gaussian elimination goes term by term, so that only the last pivots are taken at every point of the grid.
        """
        rows, contrasts = np.hstack([self.covariance, self.estimates])[..., None], self.estimates.shape[1]
        log_det, squares = np.array([-np.linalg.slogdet(self.covariance)[1]]), np.zeros(1)
        for size, rho in zip(self.sizes, nodes, strict=True):
            if rows.size * len(rho) > _MOST_VALUES:
                raise UnsuitedError
            spend(size * (CALL / 10 + rows.size * len(rho) / 2))
            rhos = np.repeat(rho, len(squares))
            rows, log_det, squares = (np.tile(each, len(rho)) for each in (rows, log_det, squares))
            for _ in range(size):
                pivot, row = rows[0, 0] + rhos, rows[0, 1:]
                log_det += np.log(pivot)
                squares += (row[-contrasts:] ** 2).sum(axis=0) / pivot
                rows = rows[1:, 1:] - rows[1:, :1] / pivot * row
        return -contrasts / 2 * log_det, squares

    def _table(self, taus: Floats, lambdas: Floats, tolerance: float) -> Floats:
        """The log integral over the ρ's. Shape (τ, λ)."""
        variances = np.split(self.covariance.diagonal(), np.cumsum(self.sizes)[:-1])
        rules = [
            _rule(df, own.sum() * (1 + df + self.explained / taus.min()), lambdas, tolerance)
            for own in variances
            for df in [len(own) * self.estimates.shape[1]]
        ]
        log_factors, squares = self._likelihood([nodes for nodes, _ in rules])
        spend(CALL + len(taus) * len(squares) * (1 + len(lambdas) / 50) / 3)
        *others, last = (weights for _, weights in rules)
        tables = []
        for some in np.array_split(taus, min(len(taus), len(taus) * len(squares) // 2**17 + 1)):
            logs = squares / (-2 * some[:, None])
            logs += log_factors
            logs -= (top := logs.max(axis=1, keepdims=True))
            sums = last @ np.exp(np.maximum(logs, -650, out=logs), out=logs).reshape(len(some), last.shape[1], -1)
            for weights in reversed(others):
                sums = weights[:, None] @ sums.reshape(len(some), *weights.shape, -1)
            if not sums.min() > _SMALLEST_SUM:
                raise UnsuitedError
            tables.append(np.log(sums.reshape(len(some), -1)) + top)
        return np.vstack(tables)

    def log_integral(self, log_taus: Floats, log_lambdas: Floats, error: float) -> Floats:
        """Given shapes (snr, σ²) and (snr, scales), returns shape (snr, σ², scales).

        The integral bends sharply in τ where a term's posterior leaves its prior, so the range of τ is bisected.
        """
        tolerance = max(error, float(_tolerance(len(self.sizes))))
        found = np.empty((*log_taus.shape, log_lambdas.shape[1]))
        pieces = [(np.ones(log_taus.shape, dtype=bool), 1, 1)]
        while pieces:
            inside, density, refinement = pieces.pop()
            rows = inside.any(axis=1)
            taus, lambdas = _Points.over(log_taus[inside], tolerance), _Points.over(log_lambdas[rows], tolerance)
            taus = taus._replace(size=min(taus.size * density, _MOST_TAUS))
            lambdas = lambdas._replace(size=lambdas.size * refinement)
            series = fft.dctn(self._table(taus.values, lambdas.values, tolerance)) / (taus.size * lambdas.size)
            series[0] /= 2
            series[:, 0] /= 2
            if taus.radius and abs(series[-3:]).max() > len(self.sizes) * tolerance:
                is_low = log_taus < taus.centre
                parts = [inside] if taus.size < _MOST_TAUS else [inside & is_low, inside & ~is_low]
                pieces += [(each, 2 * density, refinement) for each in parts]
            elif lambdas.radius and abs(series[:, -3:]).max() > len(self.sizes) * tolerance:
                if lambdas.size > _MOST_LAMBDAS:
                    raise UnsuitedError
                pieces.append((inside, density, 2 * refinement))
            else:
                spend(CALL + log_taus[rows].size * taus.size * (1 + log_lambdas.shape[1] / 50) / 3)
                values = taus.basis(log_taus[rows]) @ (series @ lambdas.basis(log_lambdas[rows]).transpose(0, 2, 1))
                found[inside] = values[inside[rows]]
        return found


class CorrelatedTerms(NamedTuple):
    """Takes the place of a `SumOfSquares` among the terms of a stratum."""

    columns: dict[int, Floats]
    """Each term's columns, by its bit in a model's mask. Shape (subjects, columns), and of full rank together."""
    scores: Floats
    """The outcome's projection on all of those columns. Shape (subjects, contrasts)."""
    multiplier: Floats
    """r². A scalar, or shape (scales,)."""

    @property
    def bit(self) -> int:
        return sum(self.columns)

    @property
    def df(self) -> float:
        return float(sum(each.shape[1] for each in self.columns.values()) * self.scores.shape[1])

    @property
    def squares(self) -> float:
        return float(np.sum(self.scores**2))

    def error(self, models: Indices) -> Floats:
        """In each model's log marginal likelihood. The interpolant is allowed ten times its last coefficients."""
        terms = sum(models & bit > 0 for bit in self.columns)
        return 13 * terms * _tolerance(terms)

    def _fit(self, state: int) -> LeastSquares:
        parts = sorted((each for bit, each in self.columns.items() if bit & state), key=np.size, reverse=True)
        basis, triangle = np.linalg.qr(np.hstack(parts))
        inverse, effects = np.linalg.inv(triangle), basis.T @ self.scores
        explained, unexplained = np.sum(effects**2), np.sum((self.scores - basis @ effects) ** 2)
        sizes = [each.shape[1] for each in parts]
        return LeastSquares(sizes, inverse @ inverse.T, inverse @ effects, explained, unexplained)

    def log_kernel_in(self, state: int, grid: Grid, error: float) -> Floats:
        """As `SumOfSquares.log_kernel_in`, for a model that has the terms in the mask `state`."""
        if not state:
            return SumOfSquares(self.df, self.squares).log_kernel_in(0, grid, error)
        fit = self._fit(state)
        unexplained = SumOfSquares(self.df, fit.unexplained).log_kernel_in(0, grid, error)
        log_lambdas = np.log(np.atleast_1d(self.multiplier) / (grid.origin * grid.ratios[:, None]))
        log_integral = fit.log_integral(math.log(grid.unit) + grid.z, log_lambdas, error)
        return unexplained + fit.explained / (2 * grid.unit) + log_integral
