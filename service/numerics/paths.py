"""Quasi-Monte Carlo increments for simulating sequential studies. Arrays have shape (looks, paths)."""

from functools import lru_cache

import numpy as np
from scipy import special

from service.numerics.arrays import Floats
from service.numerics.budget import spend

_FARTHEST_SCORE, _SCORES = 5.0, 1001
_NEARLY_NORMAL = 16
"""From this variance on, the Cornish–Fisher expansion gives a count's distribution function to about 1e-4. It is
empirical, and test_counts_have_their_distribution holds it.
"""


class Noise:
    """Independent streams of increments, from uniform points. Each call consumes the next stream."""

    def __init__(self, uniforms: Floats, streams: int) -> None:
        self._streams = (uniforms[at::streams] for at in range(streams))

    def normals(self, sizes: Floats) -> Floats:
        """Independent standard normals, for increments with these sample sizes."""
        uniforms = next(self._streams)
        spend(uniforms.size * (5 + len(sizes) / 50))
        return _principal_axes(tuple(sizes.tolist())) @ special.ndtri(uniforms)

    def chi_squares(self, df: Floats) -> Floats:
        nearest = (self.normals(df) + _FARTHEST_SCORE) * ((_SCORES - 1) / (2 * _FARTHEST_SCORE)) + 0.5
        steps = zip(df.tolist(), nearest.astype(np.intp), strict=True)
        return np.array([_chi_square_quantiles(each).take(places, mode="clip") for each, places in steps])


@lru_cache(maxsize=8)
def _principal_axes(sizes: tuple[float, ...]) -> Floats:
    """The principal components construction: the first Sobol coordinates, the most uniform, set a path's shape."""
    totals = np.maximum(np.cumsum(sizes), 1e-300)
    axes = np.linalg.svd(np.sqrt(np.tril(np.array(sizes) / totals[:, None])))[2].T
    return axes * np.sign(axes[abs(axes).argmax(axis=0), np.arange(len(sizes))])


@lru_cache(maxsize=512)
def _chi_square_quantiles(df: float) -> Floats:
    """At evenly spaced normal scores."""
    probs = special.ndtr(np.linspace(-_FARTHEST_SCORE, _FARTHEST_SCORE, _SCORES))
    return 2 * special.gammaincinv(df / 2, probs) if df else np.zeros(_SCORES)


def count_quantiles(scores: Floats, mean: Floats, rate: Floats) -> Floats:
    """Binomial counts at these normal scores, for a rate of at most a half. A rate of 0 makes them Poisson."""
    variance = mean * (1 - rate)
    is_small = variance < _NEARLY_NORMAL
    counts = np.zeros(scores.shape)
    if not is_small.all():
        spend(3 * scores.size)
        sd, skew = np.sqrt(np.maximum(variance, _NEARLY_NORMAL)), 1 - 2 * rate
        kurtosis = 1 - 6 * rate * (1 - rate)
        # The 1/24 is Sheppard's correction, for the rounding.
        linear, cubic = sd + (5 * skew**2 / 36 - kurtosis / 8 - 1 / 24) / sd, (kurtosis / 24 - skew**2 / 18) / sd
        series = (mean - skew / 6) + scores * (linear + scores * (skew / 6 + scores * cubic))
        counts = np.maximum(np.round(series), 0) * ~is_small
    if is_small.any():
        wanted, small = np.minimum(special.ndtr(scores), 1 - 1e-12) * is_small, np.zeros(scores.shape, np.int8)
        mean = mean * is_small
        prob = np.exp(mean * np.where(rate > 0, np.log1p(-rate) / np.maximum(rate, 1e-300), -1))
        cdf, count = prob.copy(), 0
        while (is_more := wanted > cdf).any():
            spend(scores.size / 4 + prob.size)
            small += is_more
            prob *= np.maximum(mean - count * rate, 0) / ((1 - rate) * (count + 1))
            cdf += prob
            count += 1
        counts += small
    return counts
