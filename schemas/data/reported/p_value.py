"""Whether the p in a text can be its statistic's."""

import numpy as np
from scipy import special

from schemas.data.reported.text import Result
from schemas.wire.fields import Numbers

# A ratio's p often comes from another test than its interval, such as the log-rank test, whose z is a little off.
_OTHER_Z = 1.25


def p_is_impossible(result: Result, df: Numbers) -> Numbers:
    """`df` are those of a t or r, which the text itself may lack."""
    most, least = (_two_sided(result, df, step) for step in (-result.slack, result.slack))
    ranges = [(least, most)]
    if result.statistic in ("t", "r", "ratio") or np.all(result.df == 1):
        ranges += [(least / 2, most / 2), (1 - most / 2, 1 - least / 2)]
    misses = [(result.most_p < low * (1 - 1e-9)) | (result.least_p > high * (1 + 1e-9)) for low, high in ranges]
    return np.all(misses, axis=0)


def _two_sided(result: Result, df: Numbers, step: Numbers) -> Numbers:
    """With every number moved by `step` towards a stronger result."""
    size = np.maximum(abs(result.value) + step, 0)
    if result.statistic == "F":
        return special.fdtrc(result.df, result.df2, size)
    if result.statistic == "chi_square":
        return special.chdtrc(result.df, size)
    if result.statistic == "ratio":
        distance = abs(np.log(np.maximum(result.value + np.where(result.value < 1, -step, step), 0)))
        distance = np.where(abs(result.value - 1) + step > 0, distance, 0)
        width = np.maximum(np.log((result.upper - step) / np.maximum(result.lower + step, 0)), 1e-300)
        z = distance / width * -2 * special.ndtri((1 - result.level) / 2)
        return 2 * special.ndtr(-z * _OTHER_Z ** np.sign(step))
    t = size if result.statistic == "t" else size * np.sqrt(df / np.maximum(1 - size**2, 0))
    return 2 * special.stdtr(df, -t)
