"""The chances of an A/B test's conclusions: each count of the control's has critical counts of the treatment's."""

from collections.abc import Sequence

import numpy as np
from scipy import interpolate

from service.analyses.design.boundaries import Boundaries
from service.analyses.design.control_lines import ControlLines
from service.analyses.design.counts import CountPower, chance_of_at_most
from service.analyses.design.power import Trial, TrueDistribution, totals
from service.analyses.outcomes import Outcomes
from service.handlers.sampling import CountSampling
from service.handlers.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.points import Points
from service.priors.distribution import Atom, Distribution

_KNOTS_IN_AN_SD = 6
_FEW_COUNTS = 1000
_NEGLIGIBLE = 1e-9
"""A control's count is left out if its chance is below this share of the likeliest one's."""
_COST_OF_A_LINE = 600


def _sampling_of(trial: Trial) -> TwoProportionsSampling:
    sampling = trial.outcomes.sampling
    assert isinstance(sampling, TwoProportionsSampling)
    return sampling


def control_counts(trial: Trial, negligible: float = _NEGLIGIBLE) -> tuple[Floats, Floats]:
    """Those that can occur, and their chances."""
    sampling = _sampling_of(trial)
    control, rate = sampling.control, sampling.control_rate
    least, most = map(float, Outcomes(control).range_of(rate, rate))
    spend(CALL + _COST_OF_A_LINE * (most - least))
    counts = np.arange(np.floor(least), np.ceil(most) + 1)
    chances = np.exp(control.likelihood(Points.at(counts)).log_likelihood(Points.at(rate)))
    return counts[chances > negligible * chances.max()], chances[chances > negligible * chances.max()]


def two_count_powers(trial: Trial, truths: Sequence[TrueDistribution]) -> list[CountPower]:
    controls, weights = control_counts(trial)
    extremes = np.array([truth.extremes for truth in truths])
    return powers_along(
        trial, ControlLines(trial, controls, extremes.min(), extremes.max()).boundaries(), weights, truths
    )


def powers_along(
    trial: Trial, boundaries: Boundaries, weights: Floats, truths: Sequence[TrueDistribution]
) -> list[CountPower]:
    """`weights` are the chances of the boundaries' lines."""
    sampling, (_, critical, steps), conclusions = trial.outcomes.sampling, boundaries, boundaries.bands
    assert isinstance(sampling, CountSampling)
    is_used, powers = steps != 0, []
    for truth in truths:
        below, next_below = np.ones((2, *critical.shape))
        if is_used.any():
            counts = np.floor(critical[is_used])
            below[is_used], next_below[is_used] = _at_most(sampling, np.add.outer([0, 1], counts), truth.prior)
        masses = weights[:, None] * np.diff(below, prepend=0, append=1)
        jump = weights @ (next_below - below).sum(axis=1)
        powers.append(CountPower(totals(masses.ravel(), conclusions.ravel()), jump, ()))
    return powers


def _at_most(sampling: CountSampling, counts: Floats, truth: Distribution) -> Floats:
    """The treatment's distribution function. It is smooth over one sd of the count, so a few knots in each serve."""
    distinct, trials = np.unique(counts), sampling.upper
    is_cheap = all(isinstance(part, Atom) for part in truth.parts) and len(distinct) < _FEW_COUNTS
    if is_cheap or not sampling.has_control_count:
        return chance_of_at_most(sampling, distinct, truth)[distinct.searchsorted(counts)]
    lower, upper = np.arcsin(np.sqrt(distinct[[0, -1]] / trials))
    angles = np.linspace(lower, upper, int(2 * np.sqrt(trials) * (upper - lower) * _KNOTS_IN_AN_SD) + 8)
    knots = np.unique(np.round(trials * np.sin(angles) ** 2))
    if not 6 <= len(knots) < len(distinct):
        return chance_of_at_most(sampling, distinct, truth)[distinct.searchsorted(counts)]
    return interpolate.make_interp_spline(knots, chance_of_at_most(sampling, knots, truth), k=5)(counts)
