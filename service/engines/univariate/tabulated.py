"""A costly likelihood of one data set, evaluated once and then interpolated.

Its log is a polynomial on each of some fixed panels of u = asinh((θ − peak) / width). A panel is fitted when it is
first needed, and halved until its last coefficients vanish. Where they do not, the likelihood itself is used.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from service.engines.univariate.bulk import integrate_bulk
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.budget import spend
from service.numerics.log_value import EPSILON, LogValue
from service.numerics.points import Landmark, Points
from service.priors.distribution import Density

_SIZE = 20
"""The Chebyshev nodes in a panel."""
_NODES = chebyshev.chebpts1(_SIZE)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _SIZE - 1)).T
# Far out, a tail that falls as a power is a straight line in u.
_HALF_EDGES = np.array([0.75, 2, 3.5, 5.5, 8, 16, 32])
_FARTHEST = 1e130
_NARROWEST = 0.15
_WIDEST_TO_HALVE = 8.0
"""In u. A wider panel that does not fit is left to the likelihood itself, as is one too narrow to halve."""


class _Panels:
    def __init__(self, axis: Landmark, reach: float, corners: tuple[float, ...]) -> None:
        first, last, *bends = np.arcsinh((np.array([-reach, reach, *corners]) - axis.location) / axis.width)
        inner = np.unique([*-_HALF_EDGES, *_HALF_EDGES, *bends])
        self.edges = np.array([first, *inner[(inner > first) & (inner < last)], last])
        self.coefficients = np.full((len(self.edges) + 1, _SIZE), np.nan)
        """Line i is for the panel that ends at edge i. It stays NaN where there is no polynomial."""
        self.is_settled = np.array([True, *[False] * (len(self.edges) - 1), True])


@dataclass(frozen=True)
class Tabulated(Likelihood):
    source: list[Likelihood]
    """Just one, in a list so that it counts as no rows."""
    tolerance: float = 1e-11
    stretch: float = 1.0
    """Widens the panels, for a log that is nearly a parabola."""
    reach: float = _FARTHEST
    """No panel goes further from 0."""
    corners: tuple[float, ...] = ()
    """Panels meet at these."""

    @cached_property
    def _axis(self) -> Landmark:
        centre, width = self._landmarks[0]
        return Landmark(centre, width * self.stretch)

    @cached_property
    def _panels(self) -> _Panels:
        return _Panels(self._axis, self.reach, self.corners)

    @cached_property
    def _landmarks(self) -> list[Landmark]:
        return self.source[0].landmarks()

    def take(self, rows: object) -> "Tabulated":
        return self

    def log_likelihood(self, points: Points) -> Floats:
        (centre, width), panels = self._axis, self._panels
        u = np.ravel(np.arcsinh(points.minus(centre) / width))
        spend(4 * len(u))
        while not panels.is_settled[at := panels.edges.searchsorted(u)].all():
            self._fit(np.unique(at[~panels.is_settled[at]]))
        inner = np.minimum(np.maximum(at, 1), len(panels.edges) - 1)
        left, right = panels.edges[inner - 1], panels.edges[inner]
        result = chebyshev.chebval((2 * u - left - right) / (right - left), panels.coefficients.T[:, at], tensor=False)
        # A rule over an empty range has NaN for its nodes.
        if (direct := np.isnan(result) & ~np.isnan(u)).any():
            result[direct] = self.source[0].log_likelihood(points.flat().take(direct))
        return result.reshape(np.shape(points.value))

    def _fit(self, wanted: Indices) -> None:
        (centre, width), panels = self._axis, self._panels
        left, right = panels.edges[wanted - 1, None], panels.edges[wanted, None]
        offsets = width * np.sinh((left + right) / 2 + (right - left) / 2 * _NODES)
        values = self.source[0].log_likelihood(Points(centre, offsets, np.log(abs(offsets))))
        coefficients = np.einsum("ij,jk->ik", values - values[:, :1], _TO_COEFFICIENTS)
        coefficients[:, 0] += values[:, 0]
        least = abs(values).min(axis=1)
        is_good = (
            abs(coefficients[:, -3:]).sum(axis=1) < self.tolerance * (1 + np.sqrt(2 * least)) + 16 * EPSILON * least
        )
        panels.coefficients[wanted[is_good]] = coefficients[is_good]
        length = (right - left)[:, 0]
        halves = ~is_good & (length > 2 * _NARROWEST) & (length <= _WIDEST_TO_HALVE) & np.isfinite(values).all(axis=1)
        panels.is_settled[wanted[~halves]] = True
        panels.edges = np.insert(panels.edges, wanted[halves], ((left + right) / 2)[halves, 0])
        panels.coefficients = np.insert(panels.coefficients, wanted[halves], np.nan, axis=0)
        panels.is_settled = np.insert(panels.is_settled, wanted[halves], False)

    def landmarks(self) -> list[Landmark]:
        return list(self._landmarks)

    def bends(self) -> list[Landmark]:
        return self.source[0].bends()

    @property
    def has_one_peak(self) -> bool:
        return self.source[0].has_one_peak

    @property
    def is_costly(self) -> bool:
        return self.source[0].is_costly

    def bulk(self, fall: float, moment: int) -> tuple[Floats, Floats]:
        return self.source[0].bulk(fall, moment)

    @property
    def condition(self) -> Floats:
        return self.source[0].condition + self.tolerance / (2 * EPSILON)

    @property
    def tail_powers(self) -> tuple[Floats, Floats]:
        return self.source[0].tail_powers

    def rules_out(self, value: Floats) -> Flags:
        return self.source[0].rules_out(value)

    def closed_form(self, prior: Density) -> LogValue | None:
        if found := self.source[0].closed_form(prior):
            return found
        bulk = integrate_bulk(self, prior)
        return bulk and bulk[0].minus(prior.log_mass)
