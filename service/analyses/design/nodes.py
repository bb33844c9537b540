"""A prior as weighted nodes, which all the outcomes of a design can share.

A count needs only to be put on the right side of a threshold. So sums over the nodes come with a bound on their
error, and an outcome that the bound leaves in doubt is integrated in full.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from service.numerics.arrays import Flags, Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue
from service.numerics.panels import Panels, lay_panels
from service.numerics.points import Points
from service.priors.distribution import Atom, Density, Distribution

DEPTH = 42.0
"""A prior's or a likelihood's tail is left out once its log has fallen so far."""
_FRACTIONS = (1 - np.cos(np.linspace(0, np.pi, 17))) / 2
_WIDEST_GAP = 0.5
"""Between two nodes, in standard errors."""
_ROUGHNESS = 1e-4
"""How far the two rules may differ on the prior alone, as a share of a panel's mass."""
_MOST_ROUNDS, _MOST_PANELS = 24, 400
_SAFETY, _ROUNDING = 4, 1e-6


def _weights(every: int) -> Floats:
    """Clenshaw and Curtis's, on every node or on every other."""
    nodes, weights = 2 * _FRACTIONS[::every] - 1, np.zeros(len(_FRACTIONS))
    moments = np.zeros(len(nodes))
    moments[::2] = 1 / (1 - np.arange(0, len(nodes), 2) ** 2)
    weights[::every] = np.linalg.solve(chebyshev.chebvander(nodes, len(nodes) - 1).T, moments)
    return weights


_RULES = np.array([_weights(1), _weights(2)])


class Nodes(NamedTuple):
    points: Points
    weights: Floats
    """A line for the rule, and one for a far rougher rule that checks it."""
    missing: float
    """What the tails that are left out can add to the mean of a likelihood that is at most 1."""


class _Laid(NamedTuple):
    """Each array has a line for each panel."""

    panels: Panels
    points: Points
    heights: Floats


class PriorPanels:
    """The panels that resolve a prior are laid once. Each study's likelihood then only splits some."""

    def __init__(self, prior: Distribution) -> None:
        self._prior = prior

    @cached_property
    def _resolved(self) -> list[Panels | None]:
        def for_prior(laid: _Laid) -> tuple[Flags, Flags]:
            fine, rough = _RULES @ laid.heights.T
            is_wanted = ~(laid.heights.max(axis=1) < math.exp(-DEPTH))
            return is_wanted, ~(abs(fine - rough) <= _ROUGHNESS * fine)

        def resolved(part: Density) -> Panels | None:
            lower, upper = np.array(part.intervals, float).T
            laid = _refined(part, lay_panels(part.family.landmarks(), lower, upper, len(lower)), for_prior)
            is_whole = laid is not None and abs((laid.heights @ _RULES[0]).sum() - 1) < _ROUNDING / 10
            return laid.panels if laid is not None and is_whole else None

        return [None if isinstance(part, Atom) else resolved(part) for part in self._prior.parts]

    def nodes(self, in_errors: Callable[[Floats], Floats], lower: float, upper: float) -> Nodes | None:
        """For likelihoods that are negligible beyond a range, which is on a scale of standard errors.

        None where that takes too many.
        """

        def for_likelihood(laid: _Laid) -> tuple[Flags, Flags]:
            places = in_errors(laid.points.value)
            is_wanted = (places.max(axis=1) >= lower) & (places.min(axis=1) <= upper)
            return is_wanted, ~(abs(np.diff(places)).max(axis=1) <= _WIDEST_GAP)

        columns, missing = [], 1e-300
        for part, log_weight, panels in zip(self._prior.parts, self._prior.log_weights, self._resolved, strict=True):
            if isinstance(part, Atom):
                points, weights = Points.at(part.value), np.ones((2, 1))
            elif panels is not None and (laid := _refined(part, panels, for_likelihood)):
                points, weights = laid.points, (_RULES[:, None] * laid.heights).reshape(2, -1)
                missing = 100 * math.exp(-DEPTH)
            else:
                return None
            flat = points.flat()
            columns.append(np.array([flat.anchor, flat.offset, flat.log_offset, *(math.exp(log_weight) * weights)]))
        table = np.concatenate(columns, axis=1)
        return Nodes(Points(*table[:3]), table[3:], missing)


def _refined(part: Density, panels: Panels, assess: Callable[[_Laid], tuple[Flags, Flags]]) -> _Laid | None:
    """`assess` says which panels are wanted, and which are too wide."""
    for _ in range(_MOST_ROUNDS):
        spend(CALL / 4 + 10 * len(_FRACTIONS) * len(panels))
        points, log_stretch = panels.points(_FRACTIONS)
        laid = _Laid(panels, points, np.exp(part.family.log_density(points) + log_stretch - part.log_mass.value))
        is_wanted, is_wide = assess(laid)
        if not (is_wanted & is_wide).any():
            return _Laid(panels.select(is_wanted), points.take(is_wanted), laid.heights[is_wanted])
        panels = panels.select(is_wanted & ~is_wide).joined(panels.select(is_wanted & is_wide).split(3))
        if len(panels) > _MOST_PANELS:
            break
    return None


def sure_log_factors(sums: Floats, missing: Floats, threshold: float) -> LogValue:
    """NaN where the conclusion is in doubt. `sums` are by rival, by rule and then by outcome."""
    means = sums[:, 0] + 1e-300
    rough = abs(sums[:, 1] / means - 1)
    # With twice the nodes, the error is about the square of the rougher rule's.
    shares = _SAFETY * rough * np.minimum(10 * rough, 1) + _ROUNDING
    least, most = means * (1 - shares), means * (1 + shares) + missing
    is_sure = ((least > threshold * most[::-1]) | (most < threshold * least[::-1])).all(axis=0)
    return LogValue(np.where(is_sure, np.log(means[0] / means[1]), np.nan), (most / means).sum(axis=0) - 2)
