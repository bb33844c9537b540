"""The effect measures of a meta-analysis, and each one's estimate and standard error from a study's summaries.

The formulas are those of Borenstein et al. (2009), chapters 4 to 6, and are the defaults of metafor's `escalc`.
"""

import math
from typing import Any, NamedTuple

from scipy import special

LOG_RATIOS = ("log_odds_ratio", "log_risk_ratio", "log_hazard_ratio")
MEASURE_UNITS = {"smd": 1.0, "fisher_z": 0.5} | dict.fromkeys(LOG_RATIOS, math.pi / math.sqrt(3))
"""A standardised mean difference of 1, converted to each measure. For `mean_difference` it depends on the data."""
MEASURES = ("smd", "mean_difference", "fisher_z", *LOG_RATIOS)


class EffectSize(NamedTuple):
    estimate: float
    se: float


def from_correlation(study: Any) -> EffectSize:
    return EffectSize(math.atanh(study.r), 1 / math.sqrt(study.n - 3))


def standardised(d: float, n1: float, n2: float) -> EffectSize:
    return EffectSize(d, math.hypot(math.sqrt(1 / n1 + 1 / n2), d / math.sqrt(2 * (n1 + n2))))


def sum_of_squares(study: Any) -> float:
    """Within the two groups."""
    return float((study.n1 - 1) * study.sd1**2 + (study.n2 - 1) * study.sd2**2)


def from_means(study: Any) -> EffectSize:
    """The raw difference, with unpooled variances, or Hedges's g, with the exact correction for its bias."""
    difference = study.mean1 - study.mean2
    if study.measure == "mean_difference":
        return EffectSize(difference, math.hypot(study.sd1 / math.sqrt(study.n1), study.sd2 / math.sqrt(study.n2)))
    df = study.n1 + study.n2 - 2
    correction = float(special.poch((df - 1) / 2, 0.5)) / math.sqrt(df / 2)
    return standardised(correction * difference / math.sqrt(sum_of_squares(study) / df), study.n1, study.n2)


def cells_of(study: Any) -> tuple[float, float, float, float]:
    """Events and non-events under treatment, and then under control."""
    treated, controls = study.treatment_successes, study.control_successes
    return treated, study.treatment_trials - treated, controls, study.control_trials - controls


def from_counts(study: Any) -> EffectSize:
    """A table with an empty cell gets 1/2 added to each cell."""
    cells = cells_of(study)
    a, b, c, d = cells if all(cells) else (cell + 0.5 for cell in cells)
    if study.measure == "log_risk_ratio":
        return EffectSize(math.log(a * (c + d) / (c * (a + b))), math.sqrt(b / (a * (a + b)) + d / (c * (c + d))))
    return EffectSize(math.log(a * d / (b * c)), math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
