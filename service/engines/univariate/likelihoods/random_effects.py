"""The random-effects likelihood: estimateᵢ ~ normal(μ, seᵢ² + τ²), with mean effect μ and heterogeneity τ."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.estimate import EstimateLikelihood
from service.engines.univariate.marginal import log_marginal, log_marginal_of_part
from service.numerics.arrays import Floats, Indices, count_rows, flattened, unique_rows
from service.numerics.budget import spend
from service.numerics.log_value import EPSILON, LogValue, log_sum_of
from service.numerics.points import Landmark, Points
from service.numerics.quadrature import integrate_together
from service.numerics.special import HALF_LOG_TWO_PI
from service.priors.distribution import Atom, Density, Distribution, Part

_VALUES_AT_ONCE = 2**17
_MEANS_AT_ONCE = 256
_FIRST_DROP, _NEXT_DROP = 45.0, 75.0
"""The drop in log likelihood at the ends of the first `bulk`, and its increase. Empirical: they affect only speed."""
_FARTHEST_SHARED = 1e11
"""Values of μ within this many sds of the estimates share one quadrature rule over τ."""
# Squares are finite below this, and under any prior allowed the likelihood is negligible above it.
_LARGEST = 1e140


class Studies:
    """The estimates and standard errors. Given τ, their likelihood is a normal curve in μ."""

    def __init__(self, estimates: Floats, errors: Floats) -> None:
        self.errors, self.count = errors, len(errors)
        # Centring on the most precise study avoids cancellation.
        self.origin = estimates[errors.argmin()]
        self.deviations = estimates - self.origin
        self.spread = float(np.std(self.deviations))

    def curves(self, tau: Floats) -> Floats:
        """The log height, centre and precision of that curve, with shape (3, *tau.shape).

        Quadrature repeats the same panels of τ for many μ, so each distinct panel is computed once.
        """
        lines, positions = unique_rows(np.minimum(tau, _LARGEST).reshape(-1, np.shape(tau)[-1] if np.ndim(tau) else 1))
        distinct = lines.ravel()
        blocks = np.array_split(distinct, len(distinct) * self.count // _VALUES_AT_ONCE + 1)
        curves = np.concatenate([self._compute_curves(block) for block in blocks], axis=1)
        return curves.reshape(3, len(lines), -1)[:, positions].reshape(3, *np.shape(tau))

    def _compute_curves(self, tau: Floats) -> Floats:
        spend(len(tau) * self.count)
        weights = 1 / (self.errors**2 + tau[:, None] ** 2)
        precision = weights.sum(axis=1)
        centre = (weights * self.deviations).sum(axis=1) / precision
        terms = np.log(weights) - weights * (self.deviations - centre[:, None]) ** 2
        height = 0.5 * terms.sum(axis=1) - self.count * HALF_LOG_TWO_PI
        return np.array([height, centre, precision])

    @cached_property
    def condition(self) -> Floats:
        return 16 * self.count + np.sqrt(np.sum(np.log(self.errors) ** 2))


@dataclass(frozen=True)
class _OfHeterogeneity(Likelihood):
    studies: Studies

    def landmarks(self) -> list[Landmark]:
        # These do not depend on the row, so that rows share their nodes.
        studies = self.studies
        width = max(studies.spread, np.median(studies.errors)) / math.sqrt(studies.count)
        return [Landmark(0.0, studies.errors.min()), Landmark(studies.spread, width)]

    @property
    def is_unimodal(self) -> bool:
        return False

    @property
    def condition(self) -> Floats:
        return self.studies.condition

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """For large τ, each study's density is proportional to 1 / τ."""
        return self.studies.count, self.studies.count


@dataclass(frozen=True)
class AtMeanEffect(_OfHeterogeneity):
    """The likelihood of τ, with a row for each μ."""

    from_origin: Floats

    def landmarks(self) -> list[Landmark]:
        """For a distant μ, the mode is near τ = |μ|. It is rounded to a power of 8, so that rows still share nodes."""
        floor, (spread, width) = super().landmarks()
        far = 8.0 ** np.round(np.log2(abs(self.from_origin)) / 3)
        is_far = far > 16 * (spread + width)
        return [floor, Landmark(np.where(is_far, far, spread), np.where(is_far, far, width))]

    def log_likelihood(self, points: Points) -> Floats:
        tau = points.value
        height, centre, precision = self.studies.curves(tau)
        return np.where(tau > _LARGEST, -np.inf, height) - 0.5 * precision * (self.from_origin - centre) ** 2

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """Values of μ near the estimates share one adaptive rule, so the curves are computed once for all."""
        if not np.ndim(self.from_origin) or count_rows(prior):
            return None
        family, marks = prior.family, super().landmarks()
        condition = self.condition + family.condition

        def together(rows: Indices) -> LogValue:
            def log_joint(points: Points) -> Floats:
                return self.take(rows[:, None, None]).log_likelihood(points) + family.log_density(points)

            all_marks = marks + family.landmarks()
            return log_sum_of([integrate_together(log_joint, all_marks, *ends, condition) for ends in prior.intervals])

        found = np.full((2, len(self.from_origin)), np.nan)
        (near,) = (abs(self.from_origin) < _FARTHEST_SHARED * sum(marks[1])).nonzero()
        for start in range(0, len(near), _MEANS_AT_ONCE):
            rows = near[start : start + _MEANS_AT_ONCE]
            found[:, rows] = together(rows)
        return LogValue(*found).minus(prior.log_mass)


@dataclass(frozen=True)
class OverMeanEffect(_OfHeterogeneity):
    """The likelihood of τ, averaged over a prior on μ, which may differ by row."""

    prior: Density

    def log_likelihood(self, points: Points) -> Floats:
        tau, studies = points.value, self.studies
        shape = np.shape(tau) if np.ndim(tau) else (max(count_rows(self.prior), 1),)
        height, centre, precision = (np.broadcast_to(each, shape).ravel() for each in studies.curves(tau))
        mean = Points(studies.origin, centre, np.nan)
        estimates = EstimateLikelihood(mean.value, mean.remainder, precision**-0.5)
        prior = flattened(self.prior, shape) if count_rows(self.prior) else self.prior
        value, error = log_marginal_of_part(estimates, prior)
        value = _if_accurate(value, error, prior.log_mass.error) + (height + HALF_LOG_TWO_PI - 0.5 * np.log(precision))
        return np.where(tau > _LARGEST, -np.inf, value.reshape(shape))

    @property
    def condition(self) -> Floats:
        return self.studies.condition + _inner_condition(self.prior)


def of_heterogeneity(studies: Studies, effect: Part) -> Likelihood:
    """The likelihood of τ, under one component of the prior on μ."""
    if isinstance(effect, Atom):
        return AtMeanEffect(studies, effect.value - studies.origin)
    return OverMeanEffect(studies, effect)


def _inner_condition(prior: Density) -> Floats:
    """The condition number of an integral over this prior. Through `rounding_error`, the constant allows 4e-11."""
    return 5e4 + prior.family.condition + prior.log_mass.error / (4 * EPSILON)


def _if_accurate(value: Floats, error: Floats, mass_error: Floats) -> Floats:
    """NaN where an inner integral's error is far above what `condition` has allowed for it."""
    return np.where((error > 1e-7 * np.maximum(1, abs(value)) + mass_error) & (value > -1e300), np.nan, value)


@dataclass(frozen=True)
class MeanEffect(Likelihood):
    """The likelihood of μ, averaged over a prior on τ."""

    studies: Studies
    heterogeneity: Distribution

    def log_likelihood(self, points: Points) -> Floats:
        from_origin = points.minus(self.studies.origin)
        flat = np.ravel(from_origin)
        result = np.full(len(flat), -np.inf)
        within = abs(flat) < _LARGEST
        if within.any():
            value, error = log_marginal(AtMeanEffect(self.studies, flat[within]), self.heterogeneity)
            result[within] = _if_accurate(value, error, sum(part.log_mass.error for part in self._densities))
        return result.reshape(np.shape(from_origin))

    def landmarks(self) -> list[Landmark]:
        return list(self._landmarks)

    @cached_property
    def _landmarks(self) -> list[Landmark]:
        studies = self.studies
        _, centres, precisions = studies.curves(np.array([0.0, studies.spread]))
        return [
            Landmark(studies.origin + centre, precision**-0.5)
            for centre, precision in zip(centres, precisions, strict=True)
        ]

    def bulk(self, attempt: int, lower: Floats, upper: Floats, moment: int) -> tuple[Floats, Floats]:
        """At every τ the mode is a weighted mean of the estimates, so it is monotone outside their range."""
        studies, (centre, width), drop = self.studies, self.landmarks()[1], _FIRST_DROP + _NEXT_DROP * attempt
        power = min(self.tail_powers[0], studies.count + 1) - moment
        as_t = width * np.sqrt(studies.count * np.expm1(2 * drop / max(power, 1)))
        # The likelihood decays at least as fast as the normal curve at the largest τ with prior mass.
        largest = max(
            part.value if isinstance(part, Atom) else min(part.family.reach(drop)[1], part.intervals[-1][1])
            for part in self.heterogeneity.parts
        )
        reach = min(as_t, np.sqrt(2 * drop * (1 + moment / 4) / studies.curves(np.array([largest]))[2, 0]))
        if reach > _FARTHEST_SHARED * width:
            return -np.inf, np.inf
        least, most = studies.origin + np.array([studies.deviations.min(), studies.deviations.max()])
        return min(centre - reach, least), max(centre + reach, most)

    @property
    def is_unimodal(self) -> bool:
        return len(self.heterogeneity.parts) == 1 and not self._densities

    @property
    def _densities(self) -> list[Density]:
        return [part for part in self.heterogeneity.parts if not isinstance(part, Atom)]

    def specialised_marginal(self, prior: Density) -> LogValue | None:
        """Integrate over μ first: given τ, the studies reduce to one normal estimate of μ."""
        if self._densities and EstimateLikelihood(*np.array([0.0, 0.0, 1.0])).closed_form(prior) is None:
            return None  # quadrature at every τ would cost more than interpolating this likelihood
        return log_marginal(OverMeanEffect(self.studies, prior), self.heterogeneity)

    @property
    def condition(self) -> Floats:
        return self.studies.condition + sum(map(_inner_condition, self._densities))

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        """As |μ| grows, the integral is dominated by τ of the same size, so the prior's tail sets the power."""
        open_ended = [part.family.tail_power for part in self._densities if part.intervals[-1][1] == math.inf]
        power = min(open_ended, default=math.inf) + self.studies.count - 1
        return power, power
