"""Two counts whose log odds are jointly normal, averaged by a product of trapezoid rules."""

from functools import cache

import numpy as np
from scipy import special

from service.engines.univariate.likelihoods.log_odds import Arm, reach_of, step_for
from service.numerics.arrays import Floats, Indices, count_rows, either, holds_everywhere
from service.numerics.budget import CALL, spend
from service.numerics.special import log_normal_density
from service.priors.location_scale import Normal

_SIZES = np.array([30, 40, 52, 72, 96, 128, 160])
"""The numbers of nodes that a rule may have for each arm."""
_NODES = [np.arange(size) - (size - 1) / 2 for size in _SIZES]
_LEAST_SHARE = 5e-3
RELATIVE_ERROR = 4e-12
"""What a cut keeps is known to this share of the whole mean."""
_NODES_AT_ONCE = 2**16
_NEWTON_STEPS = 3
"""A row whose mode is not found in so many is left to the general way."""


def log_mean_of_two_arms(
    first: Arm, second: Arm, baseline: Normal, effect: Normal, cuts: tuple[tuple[Floats, Floats], ...] = ()
) -> tuple[Floats, Floats]:
    """The log odds are baseline ± effect / 2. With it comes the share of that mean from effects within the cuts.

    NaN where the counts are too few, the priors too strong, or the share too small for this.
    """
    count = count_rows(first, second, baseline, effect, cuts)
    zeros = np.zeros(count) if count else np.float64(0)  # scalars are several times as quick
    of_baseline, of_effect = 0.25 / baseline.scale**2, 1 / effect.scale**2
    own, cross = of_baseline + of_effect, of_baseline - of_effect
    x, y = first.peak + zeros, second.peak + zeros
    for remaining in range(_NEWTON_STEPS, -1, -1):
        level, gap = (x + y) / 2 - baseline.location, (x - y) - effect.location
        pulls = -2 * of_baseline * level - of_effect * gap, -2 * of_baseline * level + of_effect * gap
        (slope_x, bend_x), (slope_y, bend_y) = first.derivatives(x), second.derivatives(y)
        slope_x, slope_y, total_x, total_y = slope_x + pulls[0], slope_y + pulls[1], bend_x + own, bend_y + own
        going = slope_x**2 / bend_x + slope_y**2 / bend_y > 0.01
        if not remaining or holds_everywhere(~going):
            break
        determinant = either(going, total_x * total_y - cross**2, np.inf)
        x, y = (
            x + (total_y * slope_x - cross * slope_y) / determinant,
            y + (total_x * slope_y - cross * slope_x) / determinant,
        )

    # Whatever the other does, each log odds falls at least as fast as its own count makes it.
    steps = step_for(total_x), step_for(total_y)
    if cuts:
        # The sums along and across the diagonals must both be resolved, and the second twice as finely.
        along = total_x + total_y + 2 * cross
        steps = (step_for(np.maximum(along, 4 * (total_x * total_y - cross**2) / along)),) * 2
    wanted = either(going, np.nan, np.maximum(reach_of(bend_x) / steps[0], reach_of(bend_y) / steps[1]))
    lines = [
        (arm.sign * step, special.expit(arm.sign * mode), arm.trials + zeros, step * slope, -0.5 * own * step**2)
        for arm, mode, step, slope in ((first, x, steps[0], slope_x), (second, y, steps[1], slope_y))
    ]
    arms, links = np.array(lines).reshape(2, 5, -1, 1), np.reshape(-cross * steps[0] * steps[1], (-1, 1))
    ends = np.array([(end - (x - y)) / steps[0] for cut in cuts for end in cut]).reshape(-1, len(links), 1)
    areas = np.full((2, len(links)), np.nan)
    sizes = _SIZES.searchsorted(np.ravel(2 * wanted))
    for size in set(sizes.tolist()) - {len(_SIZES)}:
        (chosen,), nodes = (sizes == size).nonzero(), _NODES[size]
        spend(CALL / 2 + len(chosen) * len(nodes) ** 2 / 4)
        for start in range(0, len(chosen), block := _NODES_AT_ONCE // len(nodes) ** 2):
            rows = chosen[start : start + block] if count else slice(None)
            areas[:, rows] = _product_rule(nodes, arms[:, :, rows], links[rows], ends[:, rows])
    area, kept = areas if count else areas[:, 0]
    at_mode = first.log_likelihood_at(x - first.peak) + second.log_likelihood_at(y - second.peak)
    log_prior = log_normal_density(level, baseline.scale) + log_normal_density(gap, effect.scale)
    # A narrow prior ties the two so closely that their link overflows.
    share = either((area < np.inf) & (kept > _LEAST_SHARE * area), np.minimum(kept / area, 1), np.nan)
    return at_mode + log_prior + np.log(area * steps[0] * steps[1]), share


def _product_rule(nodes: Floats, arms: Floats, links: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The sums over all nodes, and within the cuts. `ends` are those of the cuts, in steps from the mode's effect.

    Each arm has its signed step, its rarer outcome's chance at the mode, its trials, and the slope and the
    prior's half curvature there, both in steps.
    """
    step, chance, trials, slope, bend = arms.transpose(1, 0, 2, 3)
    offsets = step * nodes
    first, second = np.exp(
        nodes * (slope + bend * nodes) + trials * (chance * offsets - np.log1p(chance * np.expm1(offsets)))
    )
    joint = (links * nodes)[:, :, None] * nodes
    np.exp(joint, out=joint)
    area = (np.einsum("rij,rj->ri", joint, second) * first).sum(axis=1)
    if not len(ends):
        return area, area
    # With equal steps, each diagonal has one effect. Their sums are smooth enough to be a sum of sinc functions,
    # and those have the sine integral for their mass.
    below = special.sici(np.pi * (ends - np.arange(len(nodes) - 1, -len(nodes), -1)))[0]
    weights = (below[1::2] - below[::2]).sum(axis=0) / np.pi
    joint *= weights[:, _diagonals(len(nodes))]
    return area, (np.einsum("rij,rj->ri", joint, second) * first).sum(axis=1)


@cache
def _diagonals(size: int) -> Indices:
    return size - 1 - np.subtract.outer(np.arange(size), np.arange(size))
