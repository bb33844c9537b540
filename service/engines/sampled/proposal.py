"""An importance-sampling proposal around one point, with the skew of the density along each axis.

A draw is a vector of independent scores with tails like a t's. An affine map correlates them, and then each goes
through the quantile function of the density's slice along one axis. A multivariate t alone would ignore skew, and
with dozens of parameters its weights would vary too much.
"""

import math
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
    totals = np.cumsum(np.pad(rises, ((0, 0), (1, 0))), axis=1)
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

    def draw(self, scores: Floats) -> Floats:
        mixed = self.shift[:, None] + self.mixing @ scores.T
        moved = [_piecewise_linear(each, _KNOTS, own)[0] for each, own in zip(mixed, self.quantiles, strict=True)]
        return self.mode.point + np.array(moved).T @ self.mode.root.T

    def log_density(self, points: Floats) -> Floats:
        whitened = np.linalg.inv(self.mode.root) @ (points - self.mode.point).T
        mixed, slopes = zip(
            *(_piecewise_linear(each, own, _KNOTS) for each, own in zip(whitened, self.quantiles, strict=True)),
            strict=True,
        )
        stretched = self._stretch * np.linalg.inv(self.mixing) @ (np.array(mixed) - self.shift[:, None])
        logs = np.log(np.array(slopes) ** 2 / (1 + stretched**2)) - (np.arcsinh(stretched) / self._stretch) ** 2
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


def _piecewise_linear(x: Floats, knots: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The function through these points, extended beyond its ends, and its slope."""
    at = np.searchsorted(knots[1:-1], x)
    slopes = (np.diff(values) / np.diff(knots))[at]
    return values[at] + slopes * (x - knots[at]), slopes
