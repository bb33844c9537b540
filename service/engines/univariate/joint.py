"""The joint likelihood of independent studies with a common parameter, and marginals conditional on earlier data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal_of_part
from service.numerics.arrays import Flags, Floats, Indices, count_rows, shape_key, stack_rows
from service.numerics.budget import spend
from service.numerics.log_value import LogValue, log_sum_of
from service.numerics.points import Landmark, Points
from service.priors.distribution import Atom, Distribution

_VALUES_AT_ONCE = 2**15
_COST_OF_A_VALUE = 4


class RuledOutError(Exception):
    """The earlier data have probability 0 under the prior."""


@dataclass(frozen=True)
class JointLikelihood(Likelihood):
    factors: list[Likelihood]
    """Each factor has one study per row. A list, unlike a tuple, is not taken for rows of a batch."""

    @classmethod
    def of(cls, likelihoods: Sequence[Likelihood]) -> Self:
        groups: dict[object, list[Likelihood]] = {}
        for likelihood in likelihoods:
            groups.setdefault(shape_key(likelihood), []).append(likelihood)
        return cls([stack_rows(group) for group in groups.values()])

    def _per_study(self, values: Sequence[Floats]) -> Floats:
        """Shape (studies,), from one array or scalar per factor."""
        pairs = zip(values, self.factors, strict=True)
        return np.concatenate([np.broadcast_to(value, _studies_in(factor)) for value, factor in pairs])

    def log_likelihood(self, points: Points) -> Floats:
        flat = points.flat()
        total = np.zeros(len(flat.anchor))
        spend(_COST_OF_A_VALUE * len(total) * sum(map(_studies_in, self.factors)))
        for factor in self.factors:
            size = _VALUES_AT_ONCE // _studies_in(factor) + 1
            for block in (slice(start, start + size) for start in range(0, len(total), size)):
                total[block] += factor.log_likelihood(flat.take((block, None))).sum(axis=1)
        return total.reshape(np.shape(points.value))

    def landmarks(self) -> list[Landmark]:
        return list(self._landmarks)

    def bends(self) -> list[Landmark]:
        return [Landmark(place, np.min(widths)) for factor in self.factors for place, widths in factor.bends()]

    @cached_property
    def is_unimodal(self) -> bool:
        return all(factor.is_log_concave for factor in self.factors)

    @property
    def is_expensive(self) -> bool:
        return any(factor.is_expensive for factor in self.factors)

    @cached_property
    def interpolated(self) -> Likelihood:
        """One interpolant for the product. A factor with no rows, such as a ranking, already has its own."""
        return Interpolated.of(self) if self.is_expensive and any(map(count_rows, self.factors)) else self

    def log_ceiling(self) -> Floats:
        return self._per_study([factor.log_ceiling() for factor in self.factors]).sum()

    @cached_property
    def _landmarks(self) -> list[Landmark]:
        marks = [factor.landmarks() for factor in self.factors]
        peaks, widths = (self._per_study([own[0][index] for own in marks]) for index in (0, 1))
        # Light-tailed studies combine into one mode. Each heavy-tailed study can add a mode of its own.
        is_heavy = self._per_study([np.maximum(*factor.tail_powers) for factor in self.factors]) < math.inf
        found = [_precision_weighted(peaks, widths)]
        if is_heavy.any() and not is_heavy.all():
            found.append(_precision_weighted(peaks[~is_heavy], widths[~is_heavy]))
        for width, peak in sorted(zip(widths[is_heavy].tolist(), peaks[is_heavy].tolist(), strict=True)):
            if all(abs(peak - mark.location) + mark.width > 2 * width for mark in found):
                found.append(Landmark(peak, width))
        return found + marks[0][1:]

    @cached_property
    def condition(self) -> Floats:
        conditions = self._per_study([factor.condition for factor in self.factors])
        return np.sqrt(np.sum(conditions**2)) + 16 * len(conditions)

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        left, right = (self._per_study([factor.tail_powers[side] for factor in self.factors]).sum() for side in (0, 1))
        return left, right

    def rules_out(self, value: Floats) -> Flags:
        at = np.asarray(value)[..., None]
        by_study = (np.broadcast_to(each.rules_out(at), (*np.shape(value), _studies_in(each))) for each in self.factors)
        return np.any([flags.any(axis=-1) for flags in by_study], axis=0)


@dataclass(frozen=True)
class WithEarlier(Likelihood):
    """p(data | θ)·p(earlier | θ), where all rows of `data` share the same earlier data."""

    data: Likelihood
    earlier: Likelihood

    def take(self, rows: Indices) -> Self:
        return type(self)(self.data.take(rows), self.earlier)

    def log_likelihood(self, points: Points) -> Floats:
        return self.data.log_likelihood(points) + self.earlier.log_likelihood(points)

    def landmarks(self) -> list[Landmark]:
        own, others = self.data.landmarks(), self.earlier.landmarks()
        (here, width), (there, other_width) = own[0], others[0]
        both = np.hypot(width, other_width)
        between = np.where(
            width < other_width,
            here + (there - here) * (width / both) ** 2,
            there + (here - there) * (other_width / both) ** 2,
        )
        return [Landmark(between, width * (other_width / both)), *own, *(mark for mark in others if np.all(mark.width))]

    def bends(self) -> list[Landmark]:
        return self.data.bends() + self.earlier.bends()

    @property
    def is_unimodal(self) -> bool:
        return self.data.is_log_concave and self.earlier.is_log_concave

    @property
    def is_expensive(self) -> bool:
        return self.data.is_expensive or self.earlier.is_expensive

    @cached_property
    def interpolated(self) -> Likelihood:
        return WithEarlier(self.data.interpolated, self.earlier.interpolated)

    def log_ceiling(self) -> Floats:
        return self.data.log_ceiling() + self.earlier.log_ceiling()

    @property
    def condition(self) -> Floats:
        return np.hypot(self.data.condition, self.earlier.condition) + 32

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        left, right = map(np.add, self.data.tail_powers, self.earlier.tail_powers)
        return left, right

    def rules_out(self, value: Floats) -> Flags:
        return self.data.rules_out(value) | self.earlier.rules_out(value)


def _studies_in(factor: Likelihood) -> int:
    """A factor with no array fields, such as a ranking, is one study."""
    return count_rows(factor) or 1


def _precision_weighted(peaks: Floats, widths: Floats) -> Landmark:
    """The mean and sd of a product of normal densities."""
    sharpest = widths.argmin()
    weights = (widths[sharpest] / widths) ** 2
    centre = peaks[sharpest] + np.sum(weights * (peaks - peaks[sharpest])) / weights.sum()
    return Landmark(centre, widths[sharpest] / np.sqrt(weights.sum()))


def log_marginal_given(data: Likelihood, given: Likelihood, both: Likelihood, prior: Distribution) -> LogValue:
    """log p(data | given) = log Σₖ p(k | given)·p(data | given, k), over the prior's components k."""
    earlier = [log_marginal_of_part(given, part) for part in prior.parts]
    weights = [each.plus(LogValue(weight, 0.0)) for each, weight in zip(earlier, prior.log_weights, strict=True)]
    total = log_sum_of(weights)
    if np.any((total.value == -np.inf) & (total.error == 0)):
        raise RuledOutError
    terms = []
    for part, before, weight in zip(prior.parts, earlier, weights, strict=True):
        # A point mass is not updated, and subtracting two large log marginals would only lose precision.
        is_point = isinstance(part, Atom)
        after = log_marginal_of_part(data, part) if is_point else log_marginal_of_part(both, part).minus(before)
        if len(weights) == 1:
            return after
        gone = weight.value == -np.inf
        share = weight.minus(total)
        # The weight is a term of the total, so their errors cancel to the extent that it dominates.
        error = share.error * np.minimum(1, 1e-300 + _share_of_others(weight, weights, total))
        terms.append(
            LogValue(np.where(gone, -np.inf, share.value + after.value), np.where(gone, 0, error + after.error))
        )
    return log_sum_of(terms)


def _share_of_others(weight: LogValue, weights: Sequence[LogValue], total: LogValue) -> Floats:
    """An upper bound on the posterior probability of the other components."""
    return sum(
        np.nan_to_num(np.exp(each.value + each.error + total.error - total.value))
        for each in weights
        if each is not weight
    )
