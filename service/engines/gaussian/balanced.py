"""Balanced designs, exactly, from their sums of squares.

Given the residual variance σ², the lines of the table are independent, and each is a variance times a chi-square.
A stratum with its own g has variance V = σ²·(1 + stretch·g). A term in the model adds σ²·stretch·g to its stratum's.
So the integral nests three deep (σ², a stratum's g, a term's g), however many terms there are.

Along each of these, on the log scale, the integrand is a positive mixture of log-gamma densities of one shape. That
sets the step of a trapezoid rule beforehand, and bounds what a coarser one can miss, so coarse rules find the mass.
The nodes are values of the gain, stretch·g. So all models share them, and so do all prior scales.

With many observations the logs are huge, and a Bayes factor is a small difference between two of them. So every
variance is measured from its mode under the null model, and every log from its value there.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON, LogValue, log_sum_exp, rounding_error
from service.numerics.scale_mixture import g_rule

_QUADRATURE_ERROR = 1e-10
_DEPTH = 27
"""Each rule's step, and each of its ends, costs about e to the minus this."""
_FINE, _ROUGH = 2e-12, 0.05
"""The errors of a term's own rule: in the last round, and in those that look for the mass."""
_FIRST_NODES = 24
_ZOOM = 6
_LARGEST_STEP = 2.0
_VALUES_AT_ONCE = 2**15
_MOST_VALUES = 2**21
_MOST_RESULTS = 2**15
_MOST_PEAKS = 4
"""Models and scales share a grid unless it is this many times as long as one of them needs."""
_MOST_FALL = 250
"""How far a term's log may fall from one scale to another that shares its grid. Two such factors do not underflow."""


class Line(NamedTuple):
    """A line of the table."""

    df: float
    squares: float
    stretch: Floats = 0.0
    """One number, or one for each of some prior scales."""
    bit: int = 0
    """A term's bit in a model."""

    def log_kernel(self, z: Floats, unit: float) -> Floats:
        """At a variance of unit·eᶻ."""
        return -0.5 * (self.df * z + self.squares / unit * np.expm1(-z))

    def log_kernel_with_g(self, v: Floats, ratios: Floats, unit: float, origin: float, error: float) -> Floats:
        """Averaged over the term's own g, by the stratum's variance, by σ² and by scale.

        σ² is eᵛ in its own unit. The stratum's is `ratios`·eᵛ·unit, which is `ratios`·`origin` times σ².
        """
        df, squares, stretches = self.df, self.squares / unit, np.atleast_1d(self.stretch) / origin
        least, precisions = stretches.min(), np.exp(-v)
        knee = ((1 + df) * ratios.max() + squares * precisions.max() + stretches.max()) / least
        g, log_weights = g_rule(int(df), int(df), knee, error)
        spend(CALL / 2 + len(g) * len(ratios) * len(v) * (1 + len(stretches) / 50))
        # The rule is for the least scale. Another scale only changes its weights.
        widths = stretches / least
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
    """The nodes of a trapezoid rule in the log of σ², or of a gain."""

    origin: float
    nodes: Floats
    """From the origin."""
    step: float

    def ends(self, is_live: Flags = slice(None)) -> tuple[float, float]:
        nodes = self.nodes[is_live]
        return self.origin + nodes[0] - self.step, self.origin + nodes[-1] + self.step

    def refined(self, is_live: Flags, centre: int, step: float) -> "_Axis":
        """A rule that reaches the neighbours of the live nodes, with its origin at the node `centre`."""
        firsts = np.floor((self.nodes[is_live] - self.nodes[centre] - self.step) / step) + 1
        indices = np.unique(firsts[:, None] + np.arange(math.ceil(2 * self.step / step)))
        return _Axis(self.origin + self.nodes[centre], indices * step, step)


_NO_GAIN = _Axis(-math.inf, np.zeros(1), 1.0)


def _step(shape: float, coarseness: float) -> float:
    """With a coarseness of 1, the rule's relative error, 2·|Γ(shape + 2πi / step)| / Γ(shape), is under 4e-12."""
    return min(coarseness * 2 * math.pi / math.sqrt(2 * _DEPTH * shape + 480), _LARGEST_STEP)


def _margin(df: float) -> float:
    """How far past its mode, on the log scale, a variance with these degrees of freedom can reach."""
    return 12 * math.sqrt(2 / df) + 80 / df


class Stratum(NamedTuple):
    """An error line, and the terms that are tested against it."""

    error: Line
    terms: Sequence[Line]

    @property
    def df(self) -> float:
        return self.error.df + sum(term.df for term in self.terms)

    @property
    def squares(self) -> float:
        return self.error.squares + sum(term.squares for term in self.terms)

    def shape(self, lower: float, upper: float) -> float:
        """Of the mixture, between these logs of the gain. A small gain hardly moves the variance, so the data count
        for less: by its share of the variance where they press against the prior, and else by the square of that."""
        share, pressure = min(1, 2 * math.exp(upper)), np.max(self.error.stretch) * math.exp(-lower)
        error = min(self.error.df * share, self.error.df * share**2 + 4 * pressure)
        return (1 + error + (self.df - self.error.df) * share) / 2

    def ends(self, least_log_residual: float) -> tuple[float, float]:
        """Of the log of the gain."""
        stretches, variance = np.atleast_1d(self.error.stretch), self.squares / self.error.df
        upper = math.log(stretches.max() + 1 + variance * math.exp(-least_log_residual)) + _margin(self.error.df + 1)
        return math.log(stretches.min() / (80 + 3 * self.df)), upper

    def log_heights(self, states: Indices, residual: _Axis, own: _Axis, error: float) -> Floats:
        """By state (the stratum's terms that are in a model), by gain, by σ² and by scale."""
        gain, u, v = math.exp(own.origin), own.nodes, residual.nodes
        unit, ratios = math.exp(residual.origin) * (1 + gain), (1 + gain * np.exp(u)) / (1 + gain)
        z = np.where(ratios > 0.5, np.log1p(gain / (1 + gain) * np.expm1(u)), np.log(ratios))[:, None] + v
        heights = self.error.log_kernel(z, unit)[..., None]
        if own is not _NO_GAIN:
            heights = heights - 0.5 * (u[:, None, None] + np.expm1(-u)[:, None, None] * (self.error.stretch / gain))
        if not self.terms:
            spend(CALL / 2 + heights.size)
            return heights[None]
        has_term = states[:, None] & [term.bit for term in self.terms] > 0
        lines = np.zeros((2, len(self.terms), *z.shape, max(np.size(term.stretch) for term in self.terms)))
        spend(CALL / 2 + len(states) * max(heights.size, lines[0, 0].size) * (2 + len(self.terms) / 20))
        for at, term in enumerate(self.terms):
            lines[0, at] = term.log_kernel(z, unit)[..., None]
            if has_term[:, at].any():
                lines[1, at] = term.log_kernel_with_g(v, ratios, unit, 1 + gain, error)
        totals = np.hstack([~has_term, has_term]).astype(float) @ lines.reshape(2 * len(self.terms), -1)
        return heights + totals.reshape(len(states), *lines.shape[2:])


class _Table:
    """For some models, of which the first is the null. The first stratum is the residual, and its axis is σ²'s."""

    def __init__(self, strata: Sequence[Stratum], models: Indices) -> None:
        self.strata, self.models, self.df = strata, models, sum(stratum.df for stratum in strata)
        self.scales = max(np.size(line.stretch) for each in strata for line in (each.error, *each.terms))
        self.states = [np.unique(models & sum(term.bit for term in each.terms), return_inverse=True) for each in strata]

    def _shapes(self, ends: Sequence[tuple[float, float]]) -> list[float]:
        return [self.df / 2, *(each.shape(*own) for each, own in zip(self.strata[1:], ends[1:], strict=True))]

    def log_bayes_factors(self) -> LogValue:
        """By model and by scale."""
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
        return self._zoom(axes, coarseness)

    def _is_too_wide(self) -> bool:
        falls = (
            (term.df + 1) / 2 * math.log(term.stretch.max() / term.stretch.min())
            for stratum in self.strata
            for term in stratum.terms
            if np.size(term.stretch) > 1
        )
        return self.scales > 1 and (
            max(falls, default=0) > _MOST_FALL or len(self.models) * self.scales > _MOST_RESULTS
        )

    def _halves_of_scales(self) -> list["_Table"]:
        def part(line: Line, half: slice) -> Line:
            return line._replace(stretch=line.stretch[half]) if np.size(line.stretch) > 1 else line

        return [
            _Table(
                [Stratum(part(error, half), [part(term, half) for term in terms]) for error, terms in self.strata],
                self.models,
            )
            for half in (slice(self.scales // 2), slice(self.scales // 2, None))
        ]

    def _log_heights(self, axes: Sequence[_Axis], error: float) -> list[Floats]:
        spend(CALL + 2 * len(self.models) * len(axes[0].nodes) * self.scales * len(self.strata))
        return [
            stratum.log_heights(states, axes[0], own, error)
            for stratum, (states, _), own in zip(self.strata, self.states, [_NO_GAIN, *axes[1:]], strict=True)
        ]

    def _by_model(self, by_state: Sequence[Floats]) -> Floats:
        return sum(each[positions] for each, (_, positions) in zip(by_state, self.states, strict=True))

    def _zoom(self, axes: Sequence[_Axis], coarseness: float) -> LogValue:
        """Keep what may be near any model's top on these coarse axes, and go on with finer ones."""
        heights = self._log_heights(axes, _ROUGH)
        tops = [each.max(axis=1) for each in heights]
        totals = self._by_model(tops)
        best = totals.max(axis=1, keepdims=True)
        shapes = self._shapes([axis.ends() for axis in axes])
        missed = sum(shape * axis.step**2 / 8 for shape, axis in zip(shapes, axes, strict=True))
        room = totals - best + (_DEPTH + missed + 64 * EPSILON * abs(best))
        most_room, centre = room.max(axis=0), int(totals[0, :, 0].argmax())
        are_live, centres = [(most_room > 0).any(axis=1)], [centre]
        for each, top in zip(heights[1:], tops[1:], strict=True):
            are_live.append((each > (top - most_room)[:, None]).any(axis=(0, 2, 3)))
            centres.append(int(each[0, :, centre, 0].argmax()))
        finer = 1 if coarseness < 1.5 * _ZOOM else max(coarseness / _ZOOM, 3)
        shapes = self._shapes([axis.ends(is_live) for axis, is_live in zip(axes, are_live, strict=True)])
        refined = [
            axis.refined(is_live, at, _step(shape, finer))
            for axis, is_live, at, shape in zip(axes, are_live, centres, shapes, strict=True)
        ]

        # A grid that is too large, or mostly other models' and scales' peaks, is divided among them.
        sizes = [len(each) * len(axis.nodes) for each, axis in zip(heights[1:], refined[1:], strict=True)]
        is_large = max([len(self.models), *sizes]) * len(refined[0].nodes) * self.scales > _MOST_VALUES
        if is_large or are_live[0].sum() > _MOST_PEAKS * ((room > 0).sum(axis=1).max() + 2):
            if self.scales > 1:
                return _joined([half._zoom(axes, coarseness) for half in self._halves_of_scales()])
            if len(self.models) > 2:
                found = np.zeros((2, len(self.models), 1))
                for half in np.array_split(1 + np.argsort(totals[1:, :, 0].argmax(axis=1), kind="stable"), 2):
                    some = np.append(0, half)
                    found[:, some] = _Table(self.strata, self.models[some])._zoom(axes, coarseness)
                return LogValue(*found)
        return self._sum(refined) if finer == 1 else self._zoom(refined, finer)

    def _sum(self, axes: Sequence[_Axis]) -> LogValue:
        logs = self._by_model([log_sum_exp(each, axis=1) for each in self._log_heights(axes, _FINE)])
        totals, cancelled = log_sum_exp(logs, axis=1), self.df * abs(axes[0].nodes[logs.argmax(axis=1)])
        errors = _QUADRATURE_ERROR + rounding_error(totals, math.sqrt(self.df)) + 4 * EPSILON * cancelled
        return LogValue(totals - totals[0], np.where(self.models[:, None] > 0, errors + errors[0], 0.0))


def _joined(by_scale: Sequence[LogValue]) -> LogValue:
    return LogValue(*np.concatenate(by_scale, axis=2))


def log_bayes_factors(residual: Stratum, strata: Sequence[Stratum], models: Indices) -> LogValue:
    """Against the model with no terms: a line for each model, and a column for each prior scale."""
    distinct, positions = np.unique(np.append(0, models), return_inverse=True)
    value, error = _Table([residual, *strata], distinct).log_bayes_factors()
    return LogValue(value[positions[1:]], error[positions[1:]])
