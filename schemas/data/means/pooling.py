"""When one pooled variance would mislead. The t test and the linear models share this rule."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from schemas.wire.fields import Numbers

# Empirical: `benchmarks.calibration` gives the rates of false claims and of needless questions that follow from these.
_LARGEST_VARIANCE_RATIO = 1.25**2
_WEAK_LEVEL, _WEAK_RAW_LEVEL = 0.25, 0.3
_LEVEL_FOR_TWO, _LEVEL_FOR_SEVERAL, _RAW_LEVEL = 0.1, 1e-5, 0.005
_SIGNIFICANT, _LARGEST_P_RATIO, _BEYOND_DOUBT = 0.005, 5, 0.002
_LARGEST_SMALL_GROUP, _LEAST_IMBALANCE = 4, 5


class TermTest(NamedTuple):
    distortion: Numbers
    """The factor by which pooling overstates or understates the variance of a term's estimates."""
    pooled_p: Numbers
    welch_p: Numbers


class VarianceEvidence(NamedTuple):
    """How far the groups' variances are seen to differ, for each data set."""

    is_strong: Numbers
    is_weak: Numbers
    is_untestable: Numbers
    """A group is too small to show its variance, beside much larger ones, and its spread is above the pooled one."""

    @classmethod
    def of(cls, sizes: Sequence[Numbers], ratios: Sequence[Numbers], raw_p: Numbers | None) -> "VarianceEvidence":
        """`ratios` are the variances over the pooled one. `raw_p` is from `brown_forsythe`, if there are raw data."""
        largest = np.max(np.broadcast_arrays(*sizes), axis=0)
        small_and_noisy = [
            (size <= _LARGEST_SMALL_GROUP) & (_LEAST_IMBALANCE * size <= largest) & (ratio > 1)
            for size, ratio in zip(sizes, ratios, strict=True)
        ]
        test, level = (_f_test, _LEVEL_FOR_TWO) if len(sizes) == 2 else (_bartlett, _LEVEL_FOR_SEVERAL)
        p, raw_p = test([size - 1 for size in sizes], ratios), 0.0 if raw_p is None else raw_p
        return cls(
            (p < level) & (raw_p < _RAW_LEVEL),
            (p < _WEAK_LEVEL) & (raw_p < _WEAK_RAW_LEVEL),
            np.any(small_and_noisy, axis=0),
        )

    def misleads(self, tests: Iterable[TermTest]) -> Numbers:
        """The evidence must be strong, unless some term's significance rests on pooling."""
        found = np.zeros(np.shape(self.is_weak), dtype=bool)
        for distortion, pooled, welch in tests:
            is_decisive = (pooled < _SIGNIFICANT) & (welch > np.maximum(_LARGEST_P_RATIO * pooled, _BEYOND_DOUBT))
            found |= (distortion > _LARGEST_VARIANCE_RATIO) & (self.is_strong | self.is_weak & is_decisive)
            found |= self.is_untestable & is_decisive
        return found


def _f_test(dfs: Sequence[Numbers], ratios: Sequence[Numbers]) -> Numbers:
    """The two-sided p value. It assumes normal errors."""
    below = special.fdtr(*dfs, ratios[0] / ratios[1])
    return 2 * np.minimum(below, 1 - below)


def _bartlett(dfs: Sequence[Numbers], ratios: Sequence[Numbers]) -> Numbers:
    """The p value of Bartlett's test. It assumes normal errors."""
    df, between = np.array(dfs), len(dfs) - 1
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * between)
    return special.chdtrc(between, np.maximum(-df @ np.log(ratios), 0) / correction)


def brown_forsythe(groups: Sequence[Numbers]) -> Numbers:
    """The p value of an ANOVA of distances from the groups' medians, which skew and heavy tails disturb little.

    Each group has its values along the first axis.
    """
    distances = [abs(each - np.median(each, axis=0)) for each in groups]
    sizes = np.array([len(each) for each in distances])
    means = np.array([each.mean(axis=0) for each in distances])
    between = sizes @ (means - sizes @ means / sizes.sum()) ** 2
    within = sizes @ np.array([each.var(axis=0) for each in distances])
    with np.errstate(invalid="ignore"):  # NaN where the distances are all equal, which passes no level
        return special.betainc((sizes.sum() - len(sizes)) / 2, (len(sizes) - 1) / 2, within / (within + between))
