"""Ratios of gamma functions that stay accurate at arguments of 1e9 and beyond.

Each log Γ(x) is split into x·log x − x and a small Stirling remainder. The large parts cancel analytically, leaving
deviances (Loader, 2000, "Fast and accurate computation of binomial probabilities").
"""

import math

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, either
from service.numerics.points import Points

HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


def log_gamma_remainder(x: Floats) -> Floats:
    """log Γ(x) − x·log x + x, for x > 0."""
    square = 1 / (x * x)
    series = (1 / 12 - (1 / 360 - (1 / 1260 - (1 / 1680 - square / 1188) * square) * square) * square) / x
    log_x = np.log(x)
    result, is_small = HALF_LOG_TWO_PI - 0.5 * log_x + series, x < 15
    if not isinstance(is_small, np.ndarray):
        return special.gammaln(x) - x * (log_x - 1) if is_small else result
    result[is_small] = special.gammaln(x[is_small]) - x[is_small] * (log_x[is_small] - 1)
    return result


def log_factorial_remainder(count: Floats) -> Floats:
    """log count! − count·log count + count, which is 0 at 0."""
    return either(count > 0, log_gamma_remainder(count) + np.log(count), 0.0)


def log_gamma_half_step(x: Floats) -> Floats:
    """log Γ(x + ½) − log Γ(x)."""
    return log_gamma_remainder(x + 0.5) - log_gamma_remainder(x) + x * np.log1p(0.5 / x) + 0.5 * (np.log(x + 0.5) - 1)


def deviance(count: Floats, excess: Floats, log_ratio: Floats) -> Floats:
    """count·log(count / expected) + expected − count, which is half the Poisson deviance.

    `excess` is expected − count and `log_ratio` is log(expected / count). The first is used near the mode, in a series
    that avoids cancellation, and the second elsewhere.
    """
    relative = excess / count
    v = relative / (2 + relative)
    square = v * v
    series = 1 / 17
    for odd in (15, 13, 11, 9, 7, 5, 3):
        series = series * square + 1 / odd
    near = v * (excess - 2 * count * square * series)
    return np.where(abs(relative) < 0.2, near, np.where(count > 0, excess - count * log_ratio, excess))


def deviance_from(count: Floats, expected: Floats) -> Floats:
    return deviance(count, expected - count, np.log(expected / count))


def beta_deviance(below: Floats, above: Floats, points: Points, lower: float, upper: float) -> Floats:
    """The drop of below·log p + above·log(1 − p) from its maximum, where p = (x − lower) / (upper − lower)."""
    total, length = below + above, upper - lower
    to_lower, to_upper = length * below / total, length * above / total
    # Measure from the nearer end, where the mode's position has full relative precision.
    near_lower = below <= above
    from_peak = points.minus(np.where(near_lower, lower, upper), np.where(near_lower, to_lower, -to_upper))
    excess = from_peak * (total / length)
    return deviance(below, excess, points.log_distance(lower, np.where(below > 0, to_lower, 1))) + deviance(
        above, -excess, points.log_distance(upper, np.where(above > 0, to_upper, 1))
    )


def log_student_density(points: Points, location: Floats, remainder: Floats, scale: Floats, df: Floats) -> Floats:
    unit = scale * np.sqrt(df)
    square = (points.minus(location, remainder) / unit) ** 2
    log_term = np.log1p(square)
    if not np.isfinite(square).all():
        log_term = np.where(np.isfinite(square), log_term, 2 * points.log_distance(location, unit))
    return (log_gamma_half_step(df / 2) - np.log(unit * math.sqrt(math.pi))) - (df + 1) / 2 * log_term


def log_normal_density(distance: Floats, sd: Floats) -> Floats:
    return -0.5 * (distance / sd) ** 2 - (np.log(sd) + HALF_LOG_TWO_PI)


def log_logistic_density(distance: Floats, scale: Floats) -> Floats:
    size = abs(distance / scale)
    return -size - 2 * np.log1p(np.exp(-size)) - np.log(scale)


def log_dirichlet_multinomial(counts: Floats, shapes: Floats) -> Floats:
    """The log probability of `counts`, which run along the first axis, under a Dirichlet prior."""
    total, shape_total = counts.sum(axis=0), shapes.sum(axis=0)
    share = (counts + shapes) / (total + shape_total)
    excess = (total * shapes - shape_total * counts) / (total + shape_total)
    cells = (
        log_gamma_remainder(counts + shapes)
        - log_gamma_remainder(shapes)
        - log_factorial_remainder(counts)
        - deviance(counts, excess, np.log(total * share / counts))
        - deviance(shapes, -excess, np.log(shape_total * share / shapes))
    )
    totals = (
        log_factorial_remainder(total) + log_gamma_remainder(shape_total) - log_gamma_remainder(total + shape_total)
    )
    return cells.sum(axis=0) + totals


def log_gamma_poisson(count: Floats, exposure: Floats, shape: Floats, rate: Floats) -> Floats:
    """The log probability of a Poisson count whose rate has a gamma prior."""
    pooled = (count + shape) / (exposure + rate)
    return (
        log_gamma_remainder(count + shape)
        - log_gamma_remainder(shape)
        - log_factorial_remainder(count)
        - deviance_from(count, exposure * pooled)
        - deviance_from(shape, rate * pooled)
    )
