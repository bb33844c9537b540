"""Sufficient statistics for comparing means, from summaries or from raw data."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from schemas.data.arithmetic import centred, split_sum
from schemas.data.means.pooling import TermTest, VarianceEvidence, brown_forsythe
from schemas.data.means.t_design import Sizes
from schemas.data.summary import MAX_OBSERVATIONS
from schemas.wire.fields import Many, Numbers, OrNull, raw_value
from schemas.wire.record import wire


class Moments(NamedTuple):
    sizes: Sizes
    difference: Numbers
    """The first mean, minus the second mean and the null mean."""
    squares1: Numbers
    """The sum of squared deviations in the first group."""
    squares2: Numbers = 0.0
    spread_p: Numbers | None = None
    """For two groups of raw data, the p value of Brown and Forsythe's test of equal variances."""

    @classmethod
    def of_means(
        cls, sizes: Sizes, mean1: Numbers, sd1: Numbers | None, mean2: Numbers | None, sd2: Numbers | None, mu: Numbers
    ) -> Self:
        difference, lost = split_sum(mean1, 0.0 if mean2 is None else -mean2)
        squares = [0.0 if sd is None or n is None else (n - 1) * sd**2 for n, sd in zip(sizes, (sd1, sd2), strict=True)]
        return cls(sizes, (difference - mu) + lost, *squares)

    @classmethod
    def of_sample(cls, x: Numbers, less: Numbers | None, mu: Numbers) -> Self:
        parts, deviations = centred(x, less)
        return cls(Sizes(len(x)), math.fsum([*parts, -mu]), np.sum(deviations**2))

    @classmethod
    def of_groups(cls, x: Numbers, y: Numbers, mu: Numbers) -> Self:
        (first, within_first), (second, within_second) = centred(x), centred(y)
        difference = math.fsum([*first, *(-part for part in second), -mu])
        squares = np.sum(within_first**2), np.sum(within_second**2)
        return cls(Sizes(len(x), len(y)), difference, *squares, brown_forsythe([within_first, within_second]))

    @property
    def pooled_sd(self) -> Numbers:
        return np.sqrt(np.divide(self.squares1 + self.squares2, self.sizes.df))

    @property
    def variances(self) -> tuple[Numbers, Numbers]:
        n1, n2 = self.sizes
        assert n2 is not None
        return np.divide(self.squares1, n1 - 1), np.divide(self.squares2, n2 - 1)

    @property
    def welch(self) -> tuple[Numbers, Numbers]:
        """The standard error of the difference, and Satterthwaite's degrees of freedom."""
        (n1, n2), (first, second) = self.sizes, self.variances
        assert n2 is not None
        total = first / n1 + second / n2
        return np.sqrt(total), 1 / ((first / n1 / total) ** 2 / (n1 - 1) + (second / n2 / total) ** 2 / (n2 - 1))

    @property
    def variances_matter(self) -> Numbers:
        """Whether two groups show unequal variances, to a degree that changes the test."""
        (n1, n2), (error, df), sd = self.sizes, self.welch, self.pooled_sd
        assert n2 is not None
        pooled_error = sd / np.sqrt(self.sizes.effective_n)
        test = TermTest(
            np.maximum(error / pooled_error, pooled_error / error) ** 2,
            2 * special.stdtr(self.sizes.df, -abs(self.difference) / pooled_error),
            2 * special.stdtr(df, -abs(self.difference) / error),
        )
        return VarianceEvidence.of((n1, n2), [each / sd**2 for each in self.variances], self.spread_p).misleads([test])


def observations(least: int = 1, most: int = MAX_OBSERVATIONS) -> Many:
    return Many(OrNull(raw_value()), least, most)


def missing_codes() -> Any:
    return wire(Many(raw_value(), 0, 100), "Values in `x` and `y` that mean missing, such as -99.", None)


def complete_cases(*columns: Sequence[float | None], missing: Sequence[float] | None = None) -> list[list[float]]:
    """Columns of equal length, without the rows that have a null or a value in `missing`."""
    gaps = {None, *(missing or ())}
    kept = [gaps.isdisjoint(row) for row in zip(*columns, strict=True)]
    return [
        [value for value, keep in zip(column, kept, strict=True) if keep and value is not None] for column in columns
    ]
