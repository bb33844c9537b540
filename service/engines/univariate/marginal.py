"""The marginal likelihood of any likelihood under any prior: a closed form, else a quick rule, else the integrator."""

from collections.abc import Callable

import numpy as np

from service.engines.univariate import quick
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, count_rows, take
from service.numerics.log_value import LogValue, log_sum_of, rounding_error
from service.numerics.points import Points
from service.numerics.quadrature import Quadrature, integrate
from service.priors.distribution import Atom, Density, Distribution, Part

_ROWS_AT_ONCE = 512
# A costly likelihood is followed for so many widths from its peak. That range is tried and widened up to so many
# times, until the log likelihood at its ends is so far below the log of the integral.
_WIDTHS, _WIDENINGS, _DEPTH = 10.0, 4, 30


def log_marginal(likelihood: Likelihood, prior: Distribution) -> LogValue:
    """log p(data | prior), with one value for each row, and at least one."""
    terms = [log_marginal_of_part(likelihood, part) for part in prior.parts]
    if len(terms) == 1:
        return terms[0]
    weighted = zip(terms, prior.log_weights, strict=True)
    return log_sum_of([LogValue(term.value + log_weight, term.error) for term, log_weight in weighted])


def log_marginal_of_part(likelihood: Likelihood, part: Part) -> LogValue:
    if isinstance(part, Atom):
        value = likelihood.log_likelihood(Points.at(part.value))
        error, is_exact = rounding_error(value, likelihood.condition), likelihood.rules_out(part.value)
        return LogValue(value.reshape(-1), (error if is_exact is False else np.where(is_exact, 0.0, error)).reshape(-1))
    found = likelihood.closed_form(part)
    if found is None:
        return log_marginal_by_quadrature(likelihood, part)
    return filled_in(found, lambda rows: log_marginal_by_quadrature(likelihood.take(rows), part.take(rows)))


def filled_in(found: LogValue, slower: Callable[[Indices], LogValue]) -> LogValue:
    """With its rows of NaN worked out the slower way."""
    value, error = found.value.reshape(-1), found.error.reshape(-1)
    (rows,) = np.isnan(value).nonzero()
    if len(rows):
        value[rows], error[rows] = slower(rows)
    return LogValue(value, error)


def log_marginal_by_quadrature(likelihood: Likelihood, prior: Density, *, is_quick: bool = True) -> LogValue:
    """Tests turn the quick rule off, to hold it against the integrator."""

    def over(lower: Floats, upper: Floats) -> LogValue:
        piece = likelihood, Density(prior.family, ((lower, upper),))
        if not is_quick:
            return _by_integrator(*piece)
        found = quick.log_joint_mass(likelihood, prior.family, lower, upper)
        return filled_in(found, lambda rows: _by_integrator(*take(piece, rows)))

    return log_sum_of([over(*interval) for interval in prior.intervals]).minus(prior.log_mass)


def _by_integrator(likelihood: Likelihood, piece: Density) -> LogValue:
    count = count_rows(likelihood, piece)
    if count <= _ROWS_AT_ONCE:
        return integrate_trimmed(likelihood, piece, *piece.intervals[0])[1].total
    blocks = np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1)
    return LogValue(*np.concatenate([_by_integrator(*take((likelihood, piece), rows)) for rows in blocks], axis=1))


def integrate_trimmed(
    likelihood: Likelihood, prior: Density, lower: Floats, upper: Floats
) -> tuple[tuple[Floats, Floats], Quadrature]:
    """A costly likelihood's light tails are followed only until they are negligible. Returns that range too."""
    if likelihood.is_costly and not count_rows(likelihood, lower, upper):
        (peak, width), is_light = likelihood.landmarks()[0], np.isinf(likelihood.tail_powers)
        widths = np.full(2, _WIDTHS)
        for _ in range(_WIDENINGS):
            ends = peak + np.hypot(widths * width, peak - np.clip(peak, lower, upper)) * [-1, 1]
            is_cut = is_light & [ends[0] > lower, ends[1] < upper]
            start, stop = np.where(is_cut, ends, [lower, upper])
            found, heights = integrate_joint(likelihood, prior, start, stop), np.full(2, -np.inf)
            if is_cut.any():
                heights[is_cut] = likelihood.log_likelihood(Points.at(ends[is_cut]))
            is_short = ~(heights <= found.total.value.min() - _DEPTH)
            if not is_short.any():
                return (start, stop), found
            widths[is_short] *= 2.5
    return (lower, upper), integrate_joint(likelihood, prior, lower, upper)


def integrate_joint(likelihood: Likelihood, prior: Density, lower: Floats, upper: Floats) -> Quadrature:
    """The likelihood times the prior's uncut density, over an interval."""
    family, count = prior.family, count_rows(likelihood, prior)

    def log_joint(points: Points, rows: Indices) -> Floats:
        if not count:
            return likelihood.log_likelihood(points) + family.log_density(points)
        return likelihood.take(rows).log_likelihood(points) + family.take(rows).log_density(points)

    landmarks = likelihood.landmarks() + family.landmarks()
    return integrate(log_joint, landmarks, lower, upper, max(count, 1), likelihood.condition + family.condition)
