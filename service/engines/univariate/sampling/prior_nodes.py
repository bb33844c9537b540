"""A prior as fixed quadrature nodes and weights, which all the outcomes of a design can share.

A design only needs to know on which side of the threshold a count's Bayes factor lies. So each sum comes with an error
estimate, and only a count whose conclusion is ambiguous needs the adaptive integrator.

The tolerances are empirical. test_shared_nodes_put_counts_on_the_right_side and
test_the_shared_sums_agree_with_single_tables hold them.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue
from service.numerics.panels import Panels, lay_panels
from service.numerics.points import Points
from service.priors.distribution import Atom, Density, Distribution

DEPTH = 42.0
"""A tail is dropped once its log density has fallen by this much: exp(−42) = 6e-19."""
_NODES, _WEIGHTS = legendre.leggauss(16)
_FRACTIONS = (_NODES + 1) / 2
_WITH_ENDS = np.array([0, *_FRACTIONS, 1])
_RULES = _WEIGHTS / 2 * (1 + np.array([0 * _NODES, 29**0.5 * special.eval_legendre(14, _NODES)]))
"""Gauss–Legendre weights, and a check rule that differs by the integrand's Legendre coefficient of degree 14."""
_WIDEST_GAP = 0.8
"""The largest spacing of nodes, in standard errors."""
_ROUGHNESS = 1e-3
"""The largest relative difference between the two rules, on one panel of the prior alone."""
_MAX_ROUNDS, _MAX_PANELS = 40, 400
_SAFETY, _ROUNDING = 4, 1e-6
_TINY = 1e-300
"""Added to a sum that may have underflowed."""


class Nodes(NamedTuple):
    points: Points
    weights: Floats
    """Shape (2, nodes): the Gauss rule and the check rule."""
    missing: float
    """The most that the dropped tails can add to a marginal likelihood, if the likelihood is at most 1."""


class PriorPanels:
    """Panels that resolve a prior. They are laid once, and subdivided as each study's likelihood requires."""

    def __init__(self, prior: Distribution) -> None:
        self._prior = prior

    @cached_property
    def _resolved(self) -> list[Panels | None]:
        def resolved(part: Density) -> Panels | None:
            def assess(panels: Panels) -> tuple[Flags, Flags]:
                heights = _heights(part, panels)[1]
                fine, rough = _RULES @ heights.T
                return ~(heights.max(axis=1) < math.exp(-DEPTH)), ~(abs(fine - rough) <= _ROUGHNESS * fine)

            lower, upper = np.array(part.intervals, float).T
            panels = _refined(lay_panels(part.family.landmarks(), lower, upper, len(lower)), assess)
            if panels is None or not abs((_heights(part, panels)[1] @ _RULES[0]).sum() - 1) < _ROUNDING / 4:
                return None
            return panels

        return [None if isinstance(part, Atom) else resolved(part) for part in self._prior.parts]

    def nodes(self, in_se: Callable[[Floats], Floats], lower: float, upper: float) -> Nodes | None:
        """Nodes for likelihoods that are negligible outside `lower` to `upper`, or None if too many are needed.

        `in_se` maps the parameter to the scale of those limits, whose unit is one standard error.
        """

        def assess(panels: Panels) -> tuple[Flags, Flags]:
            places = in_se(panels.points(_WITH_ENDS)[0].value)
            is_wanted = (places.max(axis=1) >= lower) & (places.min(axis=1) <= upper)
            return is_wanted, ~(abs(np.diff(places)).max(axis=1) <= _WIDEST_GAP)

        columns, missing = [], _TINY
        for part, log_weight, panels in zip(self._prior.parts, self._prior.log_weights, self._resolved, strict=True):
            if isinstance(part, Atom):
                points, weights = Points.at(part.value), np.ones((2, 1))
            elif panels is not None and (finer := _refined(panels, assess)) is not None:
                points, heights = _heights(part, finer)
                weights, missing = (_RULES[:, None] * heights).reshape(2, -1), 100 * math.exp(-DEPTH)
            else:
                return None
            flat = points.flat()
            columns.append(np.array([flat.anchor, flat.offset, flat.log_offset, *(math.exp(log_weight) * weights)]))
        table = np.concatenate(columns, axis=1)
        return Nodes(Points(*table[:3]), table[3:], missing)


def _heights(part: Density, panels: Panels) -> tuple[Points, Floats]:
    points, log_stretch = panels.points(_FRACTIONS)
    return points, np.exp(part.family.log_density(points) + log_stretch - part.log_mass.value)


def _refined(panels: Panels, assess: Callable[[Panels], tuple[Flags, Flags]]) -> Panels | None:
    """Bisect panels until none is too wide. `assess` gives two masks: needed, and too wide."""
    for _ in range(_MAX_ROUNDS):
        spend(CALL / 4 + 10 * len(_FRACTIONS) * len(panels))
        is_wanted, is_wide = assess(panels)
        if not (is_wanted & is_wide).any():
            return panels.select(is_wanted)
        panels = panels.select(is_wanted & ~is_wide).joined(panels.select(is_wanted & is_wide).split(2))
        if len(panels) > _MAX_PANELS:
            break
    return None


def unambiguous_log_factors(sums: Floats, missing: Floats, threshold: float) -> LogValue:
    """NaN where the error could change the conclusion. `sums` has shape (priors, rules, outcomes...)."""
    means = sums[:, 0] + _TINY
    rough = abs(sums[:, 1] / means - 1)
    # The Gauss rule has twice the degree of the check rule, so its relative error is about the square.
    shares = _SAFETY * rough * np.minimum(rough, 1) + _ROUNDING
    least, most = means * (1 - shares) - _TINY, means * (1 + shares) + missing
    is_sure = ((least > threshold * most[::-1]) | (most < threshold * least[::-1])).all(axis=0)
    return LogValue(np.where(is_sure, np.log(means[0] / means[1]), np.nan), (most / means).sum(axis=0) - 2)
