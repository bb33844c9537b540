"""An importance-sampling proposal around one point, with the skew of the density along each axis.

A draw is a vector of independent scores with tails like a t's. An affine map correlates them, and then each goes
through the quantile function of the density's slice along one axis. A multivariate t alone would ignore skew, and
with dozens of parameters its weights would vary too much.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from service.engines.sampled.modes import LogDensity, Mode
from service.numerics.arrays import Floats

_NODES, _FINE_NODES = (np.sinh(np.linspace(-3.8, 3.8, count)) * 1.5 for count in (33, 513))
"""Where a slice is evaluated, and where it is interpolated: out to 33 sds."""
_KNOTS = np.sinh(np.linspace(-2, 2, 257)) * 2
"""The normal scores at which quantiles are tabulated. Beyond them the quantile function is linear."""
_SPACINGS = np.diff(_KNOTS)
_TAIL_WEIGHT = 0.2
"""Empirical. Scores are sinh(εz)/ε for normal z, with ε² = this/√parameters: like a t with 1.5/ε² df."""


@cache
def _interpolation() -> Floats:
    from scipy.interpolate import CubicSpline  # slow to import

    return CubicSpline(np.arcsinh(_NODES / 1.5), np.eye(len(_NODES)))(np.arcsinh(_FINE_NODES / 1.5))


def _slice_quantiles(log_density: LogDensity, mode: Mode) -> Floats:
    """Shape (axes, knots)."""
    size = len(mode.point)
    points = mode.point + _NODES[None, :, None] * mode.root.T[:, None, :]
    logs = log_density(points.reshape(-1, size)).reshape(size, -1)
    # A log density may fall exponentially fast, so its asinh is interpolated.
    drops = np.arcsinh(np.minimum(logs.max(axis=1, keepdims=True) - logs, 600) / 4)
    heights = np.exp(-np.minimum(4 * np.sinh(drops @ _interpolation().T), 600))
    masses = (heights[:, 1:] + heights[:, :-1]) * np.diff(_FINE_NODES)
    masses /= masses.sum(axis=1, keepdims=True)
    below, above = np.cumsum(masses, axis=1)[:, :-1], np.cumsum(masses[:, ::-1], axis=1)[:, -2::-1]
    scores = special.ndtri(np.minimum(below, above)) * np.where(below < above, 1, -1)
    quantiles = np.array([np.interp(_KNOTS, each, _FINE_NODES[1:-1]) for each in scores])
    # The least slope keeps the map invertible, and the proposal's tails no lighter than a narrow normal's.
    rises = np.maximum(np.diff(quantiles, axis=1), 0.1 * _SPACINGS)
    totals = np.cumsum(np.hstack([np.zeros((size, 1)), rises]), axis=1)
    return totals + (quantiles - totals)[:, [len(_KNOTS) // 2]]


@dataclass(frozen=True)
class Proposal:
    mode: Mode
    quantiles: Floats
    shift: Floats
    mixing: Floats
    """With `shift`, the affine map of the scores."""

    @classmethod
    def around(cls, log_density: LogDensity, mode: Mode) -> "Proposal":
        size = len(mode.point)
        return cls(mode, _slice_quantiles(log_density, mode), np.zeros(size), np.eye(size))

    @property
    def _stretch(self) -> float:
        return math.sqrt(_TAIL_WEIGHT / math.sqrt(len(self.shift)))

    def scores(self, normals: Floats) -> Floats:
        return np.sinh(self._stretch * normals) / self._stretch

    def draw(self, scores: Floats) -> tuple[Floats, Floats]:
        """The points, and their log density."""
        mixed = self.shift[:, None] + self.mixing @ scores.T
        moved, slopes = _piecewise_linear(mixed, [_KNOTS] * len(mixed), self.quantiles)
        return self.mode.point + moved.T @ self.mode.root.T, self._log_density(scores.T, 1 / slopes)

    def log_density(self, points: Floats) -> Floats:
        whitened = np.linalg.inv(self.mode.root) @ (points - self.mode.point).T
        mixed, slopes = _piecewise_linear(whitened, self.quantiles, [_KNOTS] * len(whitened))
        return self._log_density(np.linalg.inv(self.mixing) @ (mixed - self.shift[:, None]), slopes)

    def _log_density(self, scores: Floats, slopes: Floats) -> Floats:
        """Both have shape (axes, points). The slopes are those of the inverse quantile functions."""
        stretched = self._stretch * scores
        logs = np.log(slopes**2 / (1 + stretched**2)) - (np.arcsinh(stretched) / self._stretch) ** 2
        log_volume = np.linalg.slogdet(self.mode.root @ self.mixing)[1] + len(self.shift) * math.log(2 * math.pi) / 2
        return logs.sum(axis=0) / 2 - log_volume

    def refitted(self, scores: Floats, weights: Floats) -> "Proposal":
        """Matches the mean and covariance of its own weighted draws. `weights` sum to 1.

        The unweighted moments are a control variate, so the noise vanishes as the weights become equal.
        """
        excess, size = weights - 1 / len(weights), len(self.shift)
        effective = 1 / (weights @ weights)
        excess *= effective / (effective + size)  # shrinks a step that rests on few points
        mean = excess @ scores
        values, vectors = np.linalg.eigh((scores.T * excess) @ scores - np.outer(mean, mean))
        # The scores' own variance is a little over 1, and that margin is kept.
        root = vectors * np.sqrt(np.clip(1 + self._stretch**2 + values, 0.5, 4)) @ vectors.T
        return replace(self, shift=self.shift + self.mixing @ mean, mixing=self.mixing @ root)


def _piecewise_linear(x: Floats, knots: Iterable[Floats], values: Iterable[Floats]) -> tuple[Floats, Floats]:
    """For each row, the function through its points, extended beyond their ends, and its slope."""
    found, slopes = np.empty((2, *x.shape))
    for row, (xs, ys) in enumerate(zip(knots, values, strict=True)):
        at = xs[1:-1].searchsorted(x[row])
        slopes[row] = ((ys[1:] - ys[:-1]) / (xs[1:] - xs[:-1]))[at]
        found[row] = ys[at] + slopes[row] * (x[row] - xs[at])
    return found, slopes
