"""Checks that a reported p value is consistent with the reported statistic."""

import numpy as np
from scipy import special

from schemas.data.reported.text import Result
from schemas.wire.faults import Cure, ask
from schemas.wire.fields import Numbers

# Empirical: a ratio's p often comes from another test, such as the log-rank, whose z may differ by this factor.
_Z_TOLERANCE = 1.25
WRONG_P = ask(
    ("text",),
    "The p here cannot be this statistic's, one-sided or two-sided, even allowing for rounding. Check both against "
    "the source.",
    "If the p was corrected or comes from another test, turn `check_p` off.",
    Cure("The p was corrected, or is another test's: use the statistic", {"check_p": False}),
    code="invalid",
)


def p_is_impossible(result: Result, df: Numbers) -> Numbers:
    """Allows for rounding and for one-sided tests. `df` is that of a t or r, which the text may omit."""
    most, least = (_two_sided(result, df, step) for step in (-result.slack, result.slack))
    ranges = [(least, most)]
    if result.statistic in ("t", "z", "r", "ratio") or np.all(result.df == 1):
        ranges += [(least / 2, most / 2), (1 - most / 2, 1 - least / 2)]
    misses = [(result.most_p < low * (1 - 1e-9)) | (result.least_p > high * (1 + 1e-9)) for low, high in ranges]
    return np.all(misses, axis=0)


def _two_sided(result: Result, df: Numbers, step: Numbers) -> Numbers:
    """The two-sided p, after shifting every reported number by `step` towards a stronger result."""
    size = np.maximum(abs(result.value) + step, 0)
    if result.statistic == "F":
        return special.fdtrc(result.df, result.df2, size)
    if result.statistic == "chi_square":
        return special.chdtrc(result.df, size)
    if result.statistic == "z":
        return 2 * special.ndtr(-size)
    if result.statistic == "ratio":
        distance = abs(np.log(np.maximum(result.value + np.where(result.value < 1, -step, step), 0)))
        distance = np.where(abs(result.value - 1) + step > 0, distance, 0)
        width = np.maximum(np.log((result.upper - step) / np.maximum(result.lower + step, 0)), 1e-300)
        z = distance / width * -2 * special.ndtri((1 - result.level) / 2)
        return 2 * special.ndtr(-z * _Z_TOLERANCE ** np.sign(step))
    t = size if result.statistic == "t" else size * np.sqrt(df / np.maximum(1 - size**2, 0))
    return 2 * special.stdtr(df, -t)
