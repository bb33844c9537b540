"""Balanced designs, exactly, from their ANOVA table.

Given σ² and the g's, the sums of squares are independent, and each is its expected mean square times a chi-square.
Call snr = multiplier·g a source's signal-to-noise ratio, where the multiplier is r² times the observations per level.
An error stratum has expected mean square σ²·(1 + snr), and a term in the model adds σ²·snr to that of its stratum.
So the integral nests three deep (σ², a stratum's g, a term's g), however many terms there are.
Repeated measures in unequal groups nest in the same way, with `CorrelatedTerms` innermost.

In the log of each variable, the integrand is a positive mixture of log-gamma densities of one shape. That fixes the
step of a trapezoid rule in advance, and bounds what a coarser rule can miss, so coarse grids can locate the mass.
The nodes are values of snr, so all models and all prior scales share them.

With many observations, a log Bayes factor is a small difference of huge logs. To avoid cancellation, each variance
is taken relative to its mode under the null model, and each log relative to its value there.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue, log_sum_exp, rounding_error
from service.numerics.scale_mixture import g_rule

_QUADRATURE_ERROR = 1e-10
_DEPTH = 27
"""Discretisation and truncation each lose about exp(−27) = 2e-12 of an integral."""
_FINE, _ROUGH = 2e-12, 0.05
"""The tolerance of the rule for a term's g: in the final sum, and while locating the mass."""
# The nodes of the first grid, the factor by which each pass refines it, and its largest step. Empirical, for speed.
_FIRST_NODES, _REFINEMENT, _LARGEST_STEP = 24, 6, 2.0
_VALUES_AT_ONCE, _MOST_VALUES, _MOST_RESULTS = 2**15, 2**21, 2**15
_MOST_PEAKS = 4
"""Models and scales share a grid unless it is this many times as long as one of them needs."""
_MOST_LOG_RANGE = 250
"""How far a term's log may vary over scales that share a grid. Twice this is still clear of underflow, at 745."""


class Grid(NamedTuple):
    """A stratum's expected mean square at each node. It is unit·exp(z) = unit·ratios·exp(v) = ratios·origin·σ²."""

    v: Floats
    """log σ², from its origin."""
    ratios: Floats
    """1 + snr, over `origin`."""
    z: Floats
    """Shape (ratios, v)."""
    unit: float
    origin: float


class Source(Protocol):
    """Fixed terms that are orthogonal to all others: a `SumOfSquares`, or `CorrelatedTerms`."""

    @property
    def df(self) -> float: ...
    @property
    def squares(self) -> float: ...
    @property
    def multiplier(self) -> Floats: ...
    @property
    def bit(self) -> int: ...
    def log_kernel_in(self, state: int, grid: Grid, error: float) -> Floats: ...


class SumOfSquares(NamedTuple):
    """One source of variation in the ANOVA table."""

    df: float
    squares: float
    multiplier: Floats = 0.0
    """The factor in snr = multiplier·g. A scalar, or shape (scales,)."""
    bit: int = 0
    """A term's bit in a model's mask."""

    def log_kernel(self, z: Floats, unit: float) -> Floats:
        """The log likelihood at an expected mean square of unit·exp(z), less its value at z = 0."""
        return -0.5 * (self.df * z + self.squares / unit * np.expm1(-z))

    def log_kernel_in(self, state: int, grid: Grid, error: float) -> Floats:
        """`log_kernel`, integrated over the term's g if the mask `state` has it. Shape (ratios, v, scales)."""
        v, ratios, z, unit, origin = grid
        if not state:
            return self.log_kernel(z, unit)[..., None]
        df, squares, multipliers = self.df, self.squares / unit, np.atleast_1d(self.multiplier) / origin
        least, precisions = multipliers.min(), np.exp(-v)
        knee = ((1 + df) * ratios.max() + squares * precisions.max() + multipliers.max()) / least
        g, log_weights = g_rule(int(df), int(df), knee, error)
        spend(CALL / 2 + len(g) * len(ratios) * len(v) * (1 + len(multipliers) / 50))
        # The nodes are those of the smallest scale. Other scales reweight them by the ratio of the priors.
        widths = multipliers / least
        # Terms below exp(−40) of the largest are negligible. Raising them to that avoids slow subnormal numbers.
        floor = -40 - (df + 1) / 2 * math.log(widths.max())
        weights = np.exp(np.maximum((1 - widths) / (2 * g[:, None]), floor)) * np.sqrt(widths)
        powers = np.array([np.ones(len(v)), -squares / 2 * precisions])
        found, step = np.empty((len(ratios), len(v), len(widths))), _VALUES_AT_ONCE // (len(g) * len(v)) + 1
        for start in range(0, len(ratios), step):
            parts = np.empty((len(g), len(some := ratios[start : start + step]), 2))
            parts[..., 1] = x = 1 / (least * g[:, None] + some)
            parts[..., 0] = df / 2 * np.log(x) + log_weights[:, None]
            logs = (parts.reshape(-1, 2) @ powers).reshape(len(g), -1)
            logs -= (top := logs.max(axis=0))
            sums = np.exp(np.maximum(logs, floor, out=logs), out=logs).T @ weights
            found[start : start + step] = (np.log(sums) + top[:, None]).reshape(len(some), len(v), -1)
        return found + ((squares - df * v) / 2)[:, None]


class _Axis(NamedTuple):
    """The nodes of a trapezoid rule in log σ², or in the log of a stratum's snr."""

    origin: float
    nodes: Floats
    """Offsets from the origin."""
    step: float

    def ends(self, has_mass: Flags = slice(None)) -> tuple[float, float]:
        nodes = self.nodes[has_mass]
        return self.origin + nodes[0] - self.step, self.origin + nodes[-1] + self.step

    def refined(self, has_mass: Flags, centre: int, step: float) -> "_Axis":
        """A finer rule, out to the neighbours of the nodes that have mass, with its origin at node `centre`."""
        firsts = np.floor((self.nodes[has_mass] - self.nodes[centre] - self.step) / step) + 1
        indices = np.unique(firsts[:, None] + np.arange(math.ceil(2 * self.step / step)))
        return _Axis(self.origin + self.nodes[centre], indices * step, step)


_NO_SNR = _Axis(-math.inf, np.zeros(1), 1.0)


def _step(shape: float, coarseness: float) -> float:
    """At a coarseness of 1, the trapezoid rule's relative error, 2·|Γ(shape + 2πi / step)| / Γ(shape), is under 4e-12.

    For a large shape that ratio is exp(−(2π / step)² / (2·shape)). The 480 covers small shapes. It is empirical, and
    held by `test_a_step_keeps_its_bound`.
    """
    return min(coarseness * 2 * math.pi / math.sqrt(2 * _DEPTH * shape + 480), _LARGEST_STEP)


def _margin(df: float) -> float:
    """The reach of a log variance past its mode: 12 sds, and then a fall of exp(−40) in its tail, of rate df / 2."""
    return 12 * math.sqrt(2 / df) + 80 / df


class Stratum(NamedTuple):
    """An error term, and the fixed terms that are tested against it."""

    error: SumOfSquares
    terms: Sequence[Source]

    @property
    def df(self) -> float:
        return self.error.df + sum(term.df for term in self.terms)

    @property
    def squares(self) -> float:
        return self.error.squares + sum(term.squares for term in self.terms)

    def shape(self, lower: float, upper: float) -> float:
        """A bound on the log-gamma shape, for log snr in this range. A small snr is a small share of the stratum's
        variance, so the degrees of freedom count by that share where the data conflict with the prior, and
        otherwise by its square."""
        share, conflict = min(1, 2 * math.exp(upper)), np.max(self.error.multiplier) * math.exp(-lower)
        error = min(self.error.df * share, self.error.df * share**2 + 4 * conflict)
        return (1 + error + (self.df - self.error.df) * share) / 2

    def ends(self, least_log_residual: float) -> tuple[float, float]:
        """The range of log snr that holds the mass. Below it, the prior's exp(−1 / (2g)) is under exp(−40)."""
        multipliers, variance = np.atleast_1d(self.error.multiplier), self.squares / self.error.df
        upper = math.log(multipliers.max() + 1 + variance * math.exp(-least_log_residual)) + _margin(self.error.df + 1)
        return math.log(multipliers.min() / (80 + 3 * self.df)), upper

    def log_integrand(self, states: Indices, residual: _Axis, own: _Axis, error: float) -> Floats:
        """The log integrand. Shape (states, snr, σ², scales), where a state is a mask of this stratum's terms."""
        snr, u, v = math.exp(own.origin), own.nodes, residual.nodes
        unit, ratios = math.exp(residual.origin) * (1 + snr), (1 + snr * np.exp(u)) / (1 + snr)
        z = np.where(ratios > 0.5, np.log1p(snr / (1 + snr) * np.expm1(u)), np.log(ratios))[:, None] + v
        log_values = self.error.log_kernel(z, unit)[..., None]
        if own is not _NO_SNR:
            log_values = log_values - 0.5 * (
                u[:, None, None] + np.expm1(-u)[:, None, None] * (self.error.multiplier / snr)
            )
        if not self.terms:
            spend(CALL / 2 + log_values.size)
            return log_values[None]
        parts = [(term, state) for term in self.terms for state in sorted(set((states & term.bit).tolist()))]
        kernels = np.empty((len(parts), *z.shape, max(np.size(term.multiplier) for term in self.terms)))
        spend(CALL / 2 + len(states) * max(log_values.size, kernels[0].size) * (2 + len(parts) / 40))
        for at, (term, state) in enumerate(parts):
            kernels[at] = term.log_kernel_in(state, Grid(v, ratios, z, unit, 1 + snr), error)
        has_part = states[:, None] & [term.bit for term, _ in parts] == [state for _, state in parts]
        totals = has_part.astype(float) @ kernels.reshape(len(parts), -1)
        return log_values + totals.reshape(len(states), *kernels.shape[1:])


class _Integrals:
    """The integrals of some models, with the null first. The first stratum is the residual, whose axis is σ²."""

    def __init__(self, strata: Sequence[Stratum], models: Indices) -> None:
        self.strata, self.models, self.df = strata, models, sum(stratum.df for stratum in strata)
        self.scales = max(np.size(source.multiplier) for each in strata for source in (each.error, *each.terms))
        self.states = [np.unique(models & sum(term.bit for term in each.terms), return_inverse=True) for each in strata]

    def _shapes(self, ends: Sequence[tuple[float, float]]) -> list[float]:
        return [self.df / 2, *(each.shape(*own) for each, own in zip(self.strata[1:], ends[1:], strict=True))]

    def log_bayes_factors(self) -> LogValue:
        """Shape (models, scales)."""
        if self._is_too_wide():
            return _joined([half.log_bayes_factors() for half in self._halves_of_scales()])
        error, squares = self.strata[0].error, sum(stratum.squares for stratum in self.strata)
        lower = math.log(error.squares / self.df) - math.log1p(_margin(self.df))
        ends = [(lower, math.log(squares / error.df) + _margin(error.df))]
        ends += [stratum.ends(lower) for stratum in self.strata[1:]]
        shapes = self._shapes(ends)
        longest = max((upper - lower) / _step(shape, 1) for (lower, upper), shape in zip(ends, shapes, strict=True))
        coarseness = max(longest / _FIRST_NODES, 2)
        axes = [
            _Axis(lower, np.arange(0, upper - lower + step, step), step)
            for (lower, upper), shape in zip(ends, shapes, strict=True)
            for step in [_step(shape, coarseness)]
        ]
        return self._refine(axes, coarseness)

    def _is_too_wide(self) -> bool:
        log_ranges = (
            (term.df + 1) / 2 * math.log(term.multiplier.max() / term.multiplier.min())
            for stratum in self.strata
            for term in stratum.terms
            if np.size(term.multiplier) > 1
        )
        return self.scales > 1 and (
            max(log_ranges, default=0) > _MOST_LOG_RANGE or len(self.models) * self.scales > _MOST_RESULTS
        )

    def _halves_of_scales(self) -> list["_Integrals"]:
        def part(source: Any, half: slice) -> Any:
            return source._replace(multiplier=source.multiplier[half]) if np.size(source.multiplier) > 1 else source

        return [
            _Integrals(
                [Stratum(part(error, half), [part(term, half) for term in terms]) for error, terms in self.strata],
                self.models,
            )
            for half in (slice(self.scales // 2), slice(self.scales // 2, None))
        ]

    def _log_integrands(self, axes: Sequence[_Axis], error: float) -> list[Floats]:
        spend(CALL + 2 * len(self.models) * len(axes[0].nodes) * self.scales * len(self.strata))
        return [
            stratum.log_integrand(states, axes[0], own, error)
            for stratum, (states, _), own in zip(self.strata, self.states, [_NO_SNR, *axes[1:]], strict=True)
        ]

    def _by_model(self, by_state: Sequence[Floats]) -> Floats:
        return sum(each[positions] for each, (_, positions) in zip(by_state, self.states, strict=True))

    def _refine(self, axes: Sequence[_Axis], coarseness: float) -> LogValue:
        """Refines the grid, keeping only the nodes that may be within `_DEPTH` of some model's maximum."""
        log_values = self._log_integrands(axes, _ROUGH)
        tops = [each.max(axis=1) for each in log_values]
        totals = self._by_model(tops)
        best = totals.max(axis=1, keepdims=True)
        shapes = self._shapes([axis.ends() for axis in axes])
        # A peak of curvature `shape` that lies half a step from a node is higher by shape·step² / 8.
        missed = sum(shape * axis.step**2 / 8 for shape, axis in zip(shapes, axes, strict=True))
        headroom = totals - best + (_DEPTH + missed + 64 * EPSILON * abs(best))
        most_headroom, centre = headroom.max(axis=0), int(totals[0, :, 0].argmax())
        have_mass, centres = [(most_headroom > 0).any(axis=1)], [centre]
        for each, top in zip(log_values[1:], tops[1:], strict=True):
            have_mass.append((each > (top - most_headroom)[:, None]).any(axis=(0, 2, 3)))
            centres.append(int(each[0, :, centre, 0].argmax()))
        finer = 1 if coarseness < 1.5 * _REFINEMENT else max(coarseness / _REFINEMENT, 3)
        shapes = self._shapes([axis.ends(has_mass) for axis, has_mass in zip(axes, have_mass, strict=True)])
        refined = [
            axis.refined(has_mass, at, _step(shape, finer))
            for axis, has_mass, at, shape in zip(axes, have_mass, centres, shapes, strict=True)
        ]

        # Split the scales or the models if the grid is too large, or if their peaks are far apart.
        sizes = [len(each) * len(axis.nodes) for each, axis in zip(log_values[1:], refined[1:], strict=True)]
        is_large = max([len(self.models), *sizes]) * len(refined[0].nodes) * self.scales > _MOST_VALUES
        if is_large or have_mass[0].sum() > _MOST_PEAKS * ((headroom > 0).sum(axis=1).max() + 2):
            if self.scales > 1:
                return _joined([half._refine(axes, coarseness) for half in self._halves_of_scales()])
            if len(self.models) > 2:
                found = np.zeros((2, len(self.models), 1))
                for half in np.array_split(1 + np.argsort(totals[1:, :, 0].argmax(axis=1), kind="stable"), 2):
                    some = np.append(0, half)
                    found[:, some] = _Integrals(self.strata, self.models[some])._refine(axes, coarseness)
                return LogValue(*found)
        return self._sum(refined) if finer == 1 else self._refine(refined, finer)

    def _sum(self, axes: Sequence[_Axis]) -> LogValue:
        logs = self._by_model([log_sum_exp(each, axis=1) for each in self._log_integrands(axes, _FINE)])
        totals, cancelled = log_sum_exp(logs, axis=1), self.df * abs(axes[0].nodes[logs.argmax(axis=1)])
        errors = _QUADRATURE_ERROR + rounding_error(totals, math.sqrt(self.df)) + 4 * EPSILON * cancelled
        return LogValue(totals - totals[0], np.where(self.models[:, None] > 0, errors + errors[0], 0.0))


def _joined(by_scale: Sequence[LogValue]) -> LogValue:
    return LogValue(*np.concatenate(by_scale, axis=2))


def log_bayes_factors(residual: Stratum, strata: Sequence[Stratum], models: Indices) -> LogValue:
    """Against the model with no fixed terms. `models` are masks. Shape (models, scales)."""
    distinct, positions = np.unique(np.append(0, models), return_inverse=True)
    value, error = _Integrals([residual, *strata], distinct).log_bayes_factors()
    return LogValue(value[positions[1:]], error[positions[1:]])
