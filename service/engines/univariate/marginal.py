"""The marginal likelihood ∫ p(data | θ)·p(θ) dθ, for any likelihood and any prior.

Three methods are tried in turn: the likelihood's specialised one, a fixed Gauss rule, and adaptive quadrature.
Each returns NaN for the rows that it cannot compute accurately, and the next takes those rows.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from service.engines.univariate import fixed_rule
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, all_true, count_rows, take
from service.numerics.log_value import LogValue, log_sum_of, rounding_error
from service.numerics.points import Points
from service.numerics.quadrature import Quadrature, integrate
from service.priors.distribution import Atom, Distribution, Part
from service.priors.family import Family

_Intervals: TypeAlias = tuple[tuple[Floats, Floats], ...]

_ROWS_AT_ONCE = 512
_ATTEMPTS = 4
"""The number of successively wider ranges to try, before integrating over the whole interval."""
_DEPTH = 29
"""A truncated tail holds at most e^−29, or 3e-13, of the integral."""


def log_marginal(likelihood: Likelihood, prior: Distribution) -> LogValue:
    """log p(data | prior), with shape (rows,). Scalar input gives one row."""
    terms = [log_marginal_of_part(likelihood, part) for part in prior.parts]
    if len(terms) == 1:
        return terms[0]
    weighted = zip(terms, prior.log_weights, strict=True)
    return log_sum_of([LogValue(term.value + log_weight, term.error) for term, log_weight in weighted])


def log_marginal_of_part(
    likelihood: Likelihood, part: Part, *, method: Literal["specialised", "fixed", "adaptive"] = "specialised"
) -> LogValue:
    """The same for one component of a mixture prior. `method` is the first one to try."""
    if isinstance(part, Atom):
        value = likelihood.log_likelihood(Points.at(part.value))
        error, is_exact = rounding_error(value, likelihood.condition), likelihood.rules_out(part.value)
        return LogValue(value.reshape(-1), (error if is_exact is False else np.where(is_exact, 0.0, error)).reshape(-1))
    if method == "specialised" and (found := likelihood.specialised_marginal(part)):
        return fill_nan(
            found, lambda rows: log_marginal_of_part(likelihood.take(rows), part.take(rows), method="fixed")
        )
    if method == "adaptive":
        return log_sum_of([_adaptive(likelihood, part.family, *ends) for ends in part.intervals]).minus(part.log_mass)
    return _over_bulk(likelihood, part.family, part.intervals).minus(part.log_mass)


def fill_nan(found: LogValue, fallback: Callable[[Indices], LogValue]) -> LogValue:
    """Replace the NaN rows by `fallback` of their indices."""
    value, error = found.value.reshape(-1), found.error.reshape(-1)
    (rows,) = np.isnan(value).nonzero()
    if len(rows):
        value[rows], error[rows] = fallback(rows)
    return LogValue(value, error)


def _clip(intervals: _Intervals, start: Floats, stop: Floats) -> _Intervals:
    return tuple((np.clip(lower, start, stop), np.clip(upper, start, stop)) for lower, upper in intervals)


def _trim_tails(
    likelihood: Likelihood, intervals: _Intervals, attempt: int, moment: int = 0
) -> tuple[_Intervals, Floats] | None:
    """The intervals clipped to the likelihood's `bulk`, and a bound on the log of the integral that this omits.

    The prior has mass at most 1, so the bound is the likelihood at the cut. None if the likelihood has no bulk.
    """
    left, right = likelihood.bulk(attempt, intervals[0][0], intervals[-1][1], moment)
    if attempt == _ATTEMPTS or all_true((left == -np.inf) & (right == np.inf)):
        return None
    cuts, (mode, width) = np.array(np.broadcast_arrays(left, right)), likelihood.landmarks()[0]
    is_cut, bounds = (left > intervals[0][0], right < intervals[-1][1]), np.full(cuts.shape, -np.inf)
    if (needed := np.array([each if np.ndim(left) else np.any(each) for each in is_cut])).any():
        own = likelihood.take(needed.nonzero()[1]) if count_rows(likelihood) else likelihood
        bounds[needed] = own.log_likelihood(Points.at(cuts[needed]))
    if moment and not likelihood.is_expensive:  # the default bulk cuts only near-normal tails, where moments add little
        bounds[needed] += moment * np.log(np.hypot(1, (cuts - mode) / width))[needed]
    return _clip(intervals, left, right), np.maximum(*map(np.where, is_cut, bounds, (-np.inf, -np.inf)))


def _over_bulk(likelihood: Likelihood, family: Family, intervals: _Intervals, attempt: int = 0) -> LogValue:
    """∫ likelihood × untruncated prior density over the intervals. A row's bulk is widened until it suffices."""
    trimmed = _trim_tails(likelihood, intervals, attempt)
    pieces = trimmed[0] if trimmed else intervals
    if likelihood.kinks:
        pieces = tuple(ends for side in pairwise([-np.inf, *likelihood.kinks, np.inf]) for ends in _clip(pieces, *side))
    value, error = total = log_sum_of([_over_interval(likelihood, family, *ends) for ends in pieces])
    if not trimmed:
        return total
    found = LogValue(np.where(trimmed[1] <= value - _DEPTH, value, np.nan), error)
    return fill_nan(
        found, lambda rows: _over_bulk(likelihood.take(rows), family.take(rows), take(intervals, rows), attempt + 1)
    )


def _over_interval(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> LogValue:
    problem = likelihood, family, lower, upper
    if all_true(lower < upper):
        return fill_nan(fixed_rule.log_joint_mass(*problem), lambda rows: _adaptive(*take(problem, rows)))
    zeros = np.zeros(max(count_rows(*problem), 1))
    found = LogValue(np.where(lower < upper, np.nan, -np.inf) + zeros, zeros)
    return fill_nan(found, lambda rows: _over_interval(*take(problem, rows)))


def _adaptive(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> LogValue:
    problem = likelihood, family, lower, upper
    if (count := count_rows(*problem)) <= _ROWS_AT_ONCE:
        return _integrate(*problem).total
    blocks = np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1)
    return LogValue(*np.concatenate([_adaptive(*take(problem, rows)) for rows in blocks], axis=1))


def _integrate(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> Quadrature:
    count, varies = count_rows(likelihood, family, lower, upper), count_rows(likelihood)

    def log_joint(points: Points, rows: Indices) -> Floats:
        own, prior = likelihood.take(rows) if varies else likelihood, family.take(rows) if count else family
        return own.log_likelihood(points) + prior.log_density(points)

    landmarks = likelihood.landmarks() + family.landmarks()
    return integrate(log_joint, landmarks, lower, upper, max(count, 1), likelihood.condition + family.condition)


def posterior_quadrature(likelihood: Likelihood, family: Family, lower: Floats, upper: Floats) -> Quadrature:
    """For one data set, adaptive quadrature over enough of an interval to give the first two moments."""
    for attempt in range(_ATTEMPTS):
        if not (trimmed := _trim_tails(likelihood, ((lower, upper),), attempt, moment=2)):
            break
        found = _integrate(likelihood, family, *trimmed[0][0])
        if trimmed[1] <= found.total.value - _DEPTH:
            return found
    return _integrate(likelihood, family, lower, upper)
