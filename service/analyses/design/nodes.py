"""A prior as weighted nodes, which all the outcomes of a design can share.

A count needs only to be put on the right side of a threshold. So sums over the nodes come with a bound on their
error, and an outcome that the bound leaves in doubt is integrated in full.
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
"""A prior's or a likelihood's tail is left out once its log has fallen so far."""
_NODES, _WEIGHTS = legendre.leggauss(16)
_FRACTIONS = (_NODES + 1) / 2
_WITH_ENDS = np.array([0, *_FRACTIONS, 1])
_RULES = _WEIGHTS / 2 * (1 + np.array([0 * _NODES, 29**0.5 * special.eval_legendre(14, _NODES)]))
"""Gauss's rule; and a rough one, which is out by the integrand's last even Legendre coefficient."""
_WIDEST_GAP = 0.8
"""Between two nodes, in standard errors."""
_ROUGHNESS = 1e-3
"""How far the two rules may differ on the prior alone, as a share of a panel's mass."""
_MOST_ROUNDS, _MOST_PANELS = 40, 400
_SAFETY, _ROUNDING = 4, 1e-6
_TINY = 1e-300
"""Added to a sum that may have underflowed."""


class Nodes(NamedTuple):
    points: Points
    weights: Floats
    """A line for the rule, and one for a far rougher rule that checks it."""
    missing: float
    """What the tails that are left out can add to the mean of a likelihood that is at most 1."""


class PriorPanels:
    """The panels that resolve a prior are laid once. Each study's likelihood then only splits some."""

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

    def nodes(self, in_errors: Callable[[Floats], Floats], lower: float, upper: float) -> Nodes | None:
        """For likelihoods that are negligible beyond a range, which is on a scale of standard errors.

        None where that takes too many.
        """

        def assess(panels: Panels) -> tuple[Flags, Flags]:
            places = in_errors(panels.points(_WITH_ENDS)[0].value)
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
    """`assess` says which panels are wanted, and which are too wide."""
    for _ in range(_MOST_ROUNDS):
        spend(CALL / 4 + 10 * len(_FRACTIONS) * len(panels))
        is_wanted, is_wide = assess(panels)
        if not (is_wanted & is_wide).any():
            return panels.select(is_wanted)
        panels = panels.select(is_wanted & ~is_wide).joined(panels.select(is_wanted & is_wide).split(2))
        if len(panels) > _MOST_PANELS:
            break
    return None


def sure_log_factors(sums: Floats, missing: Floats, threshold: float) -> LogValue:
    """NaN where the conclusion is in doubt. `sums` are by rival, by rule and then by outcome."""
    means = sums[:, 0] + _TINY
    rough = abs(sums[:, 1] / means - 1)
    # Gauss's rule is exact to twice the degree, so its error is about the square of the rough one's.
    shares = _SAFETY * rough * np.minimum(rough, 1) + _ROUNDING
    least, most = means * (1 - shares) - _TINY, means * (1 + shares) + missing
    is_sure = ((least > threshold * most[::-1]) | (most < threshold * least[::-1])).all(axis=0)
    return LogValue(np.where(is_sure, np.log(means[0] / means[1]), np.nan), (most / means).sum(axis=0) - 2)
