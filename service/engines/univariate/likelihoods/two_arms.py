"""The marginal likelihood of two binomial counts with bivariate normal log odds, by a product trapezoid rule."""

from functools import cache

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.log_odds import Arm, tail_distance_with_prior, trapezoid_step
from service.numerics.arrays import Floats, Indices, all_true, count_rows, either
from service.numerics.budget import CALL, spend
from service.numerics.special import log_normal_density
from service.priors.location_scale import Normal

_SIZES = np.array([30, 40, 52, 72, 96, 128, 160])
"""The available sizes of rule, in nodes per arm."""
_NODES = [np.arange(size) - (size - 1) / 2 for size in _SIZES]
_LEAST_SHARE = 5e-3
"""The least posterior probability of a truncation region for this rule. The relative error is then below 1e-9."""
RELATIVE_ERROR = 4e-12
"""The absolute error in the posterior probability of a truncation region."""
_NODES_AT_ONCE = 2**16
_NEWTON_STEPS = 12
"""A row whose mode is not found in this many steps is left to the general method."""


def log_mean_of_two_arms(
    first: Arm, second: Arm, baseline: Normal, effect: Normal, cuts: tuple[tuple[Floats, Floats], ...] = ()
) -> tuple[Floats, Floats]:
    """The log marginal likelihood for log odds baseline ± effect / 2, and P(effect in `cuts` | data).

    NaN where the counts are too small, the priors too concentrated, or that probability too small.
    """
    count = count_rows(first, second, baseline, effect, cuts)
    zeros = np.zeros(count) if count else np.float64(0)  # scalars are several times as fast
    of_baseline, of_effect = 0.25 / baseline.scale**2, 1 / effect.scale**2
    own, cross = of_baseline + of_effect, of_baseline - of_effect
    x, y = first.peak + zeros, second.peak + zeros
    for remaining in range(_NEWTON_STEPS, -1, -1):
        level, gap = (x + y) / 2 - baseline.location, (x - y) - effect.location
        prior_slopes = -2 * of_baseline * level - of_effect * gap, -2 * of_baseline * level + of_effect * gap
        (slope_x, information_x), (slope_y, information_y) = first.derivatives(x), second.derivatives(y)
        slope_x, slope_y, total_x, total_y = (
            slope_x + prior_slopes[0],
            slope_y + prior_slopes[1],
            information_x + own,
            information_y + own,
        )
        is_far = slope_x**2 / information_x + slope_y**2 / information_y > 0.01
        if not remaining or all_true(~is_far):
            break
        determinant = either(is_far, total_x * total_y - cross**2, np.inf)
        x, y = (
            x + (total_y * slope_x - cross * slope_y) / determinant,
            y + (total_x * slope_y - cross * slope_x) / determinant,
        )

    # Along each axis, the integrand decays at least as fast as that arm's likelihood times its marginal prior.
    variance = baseline.scale**2 + effect.scale**2 / 4
    reaches = tail_distance_with_prior(information_x, variance), tail_distance_with_prior(information_y, variance)
    steps = trapezoid_step(total_x), trapezoid_step(total_y)
    if cuts:
        # The step must resolve the integrand along the diagonals, and twice as finely across them.
        along = total_x + total_y + 2 * cross
        steps = (trapezoid_step(np.maximum(along, 4 * (total_x * total_y - cross**2) / along)),) * 2
    half_size = either(is_far, np.nan, np.maximum(reaches[0] / steps[0], reaches[1] / steps[1]))
    lines = [
        (arm.sign * step, special.expit(arm.sign * mode), arm.trials + zeros, step * slope, -0.5 * own * step**2)
        for arm, mode, step, slope in ((first, x, steps[0], slope_x), (second, y, steps[1], slope_y))
    ]
    arms, coupling = np.array(lines).reshape(2, 5, -1, 1), np.reshape(-cross * steps[0] * steps[1], (-1, 1))
    ends = np.array([(end - (x - y)) / steps[0] for cut in cuts for end in cut]).reshape(-1, len(coupling), 1)
    areas = np.full((2, len(coupling)), np.nan)
    sizes = _SIZES.searchsorted(np.ravel(2 * half_size))
    for size in set(sizes.tolist()) - {len(_SIZES)}:
        (chosen,), nodes = (sizes == size).nonzero(), _NODES[size]
        spend(CALL / 2 + len(chosen) * len(nodes) ** 2 / 4)
        for start in range(0, len(chosen), block := _NODES_AT_ONCE // len(nodes) ** 2):
            rows = chosen[start : start + block] if count else slice(None)
            areas[:, rows] = _product_rule(nodes, arms[:, :, rows], coupling[rows], ends[:, rows])
    area, kept = areas if count else areas[:, 0]
    at_mode = first.log_likelihood_at(x - first.peak) + second.log_likelihood_at(y - second.peak)
    log_prior = log_normal_density(level, baseline.scale) + log_normal_density(gap, effect.scale)
    # Under a narrow prior, the exponential of the cross term can overflow.
    share = either((area < np.inf) & (kept > _LEAST_SHARE * area), np.minimum(kept / area, 1), np.nan)
    return at_mode + log_prior + np.log(area * steps[0] * steps[1]), share


def _product_rule(nodes: Floats, arms: Floats, coupling: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The sum over all nodes, and the part of it between `ends`, which are in steps from the mode's effect.

    `arms` has shape (2, 5, rows, 1). It holds the signed step, the rarer outcome's probability at the mode, the trials,
    and the log integrand's slope and the log prior's quadratic coefficient, both per step.
    """
    step, probability, trials, slope, half_curvature = arms.transpose(1, 0, 2, 3)
    offsets = step * nodes
    first, second = np.exp(
        nodes * (slope + half_curvature * nodes)
        + trials * (probability * offsets - np.log1p(probability * np.expm1(offsets)))
    )
    joint = (coupling * nodes)[:, :, None] * nodes
    np.exp(joint, out=joint)
    area = (np.einsum("rij,rj->ri", joint, second) * first).sum(axis=1)
    if not len(ends):
        return area, area
    # With equal steps, the effect is constant on each diagonal. The diagonal sums are nearly band-limited, so their
    # sinc interpolant is accurate, and it integrates to sine integrals.
    below = special.sici(np.pi * (ends - np.arange(len(nodes) - 1, -len(nodes), -1)))[0]
    weights = (below[1::2] - below[::2]).sum(axis=0) / np.pi
    joint *= weights[:, _diagonals(len(nodes))]
    return area, (np.einsum("rij,rj->ri", joint, second) * first).sum(axis=1)


@cache
def _diagonals(size: int) -> Indices:
    return size - 1 - np.subtract.outer(np.arange(size), np.arange(size))
