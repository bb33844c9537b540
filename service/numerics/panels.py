"""The partition of the real line into quadrature panels around an integrand's landmarks.

Each landmark and each limit of integration is an anchor. A ray runs from it halfway to each neighbour. A panel is an
interval of s on a ray, under one of three maps to the distance x from the anchor:

    plain      x = w·(e^s − 1)           uniform near the anchor, geometric beyond its width w
    inward     x = w·exp(−(e^s − 1))     double exponential, into a singularity
    outward    x = w·exp(e^s − 1)        double exponential, out to infinity
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from service.numerics.arrays import Floats, Indices
from service.numerics.points import Landmark, Points

_PLAIN_BREAKS = np.array([0, 1.7, 3.2, 6, 11, 18, 32, 64, 128, 700])
"""The initial breakpoints in s. Empirical: tests/numerics/test_quadrature.py holds them."""
# At s = 19 the distance is e^(±1.8e8), past the slowest tail that the limits allow.
_TAIL_BREAKS = np.array([0, 1.7, 3.4, 19])
_TAILS = len(_TAIL_BREAKS) - 1
_MAP_KINDS = np.repeat([-1.0, 0.0, 1.0], [_TAILS, len(_PLAIN_BREAKS) - 1, _TAILS])
_STARTS = np.concatenate([_TAIL_BREAKS[:-1], _PLAIN_BREAKS[:-1], _TAIL_BREAKS[:-1]])
_ENDS = np.concatenate([_TAIL_BREAKS[1:], _PLAIN_BREAKS[1:], _TAIL_BREAKS[1:]])
_WIDTHS_BEFORE_TAIL = 7
_NEGLIGIBLE_LOCATION = 1e-170


@dataclass(frozen=True, slots=True)
class Panels:
    """The panels of many integrals. `rows` gives each panel's integral.

    `table` has shape (panels, 5): anchor, signed width, kind of map (−1 inward, 0 plain, 1 outward), start and end.
    """

    rows: Indices
    table: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, which: Indices) -> Self:
        return type(self)(self.rows[which], self.table[which])

    def joined(self, other: "Panels") -> Self:
        return type(self)(np.concatenate([self.rows, other.rows]), np.concatenate([self.table, other.table]))

    def split(self, parts: int) -> Self:
        start, end = self.table[:, 3:4], self.table[:, 4:5]
        edges = start + (end - start) * (np.arange(parts + 1) / parts)
        edges[:, -1:] = end
        table = self.table.repeat(parts, axis=0)
        table[:, 3], table[:, 4] = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        return type(self)(self.rows.repeat(parts), table)

    @property
    def rises(self) -> Floats:
        """Whether the points of each panel move to the right as s grows."""
        return (self.table[:, 1] > 0) == (self.table[:, 2] >= 0)

    def left_to_right(self) -> Indices:
        """The indices that sort one integral's panels by x."""
        anchor, width, kind, start, _ = self.table.T
        return np.lexsort((np.sign(width) * (1e4 * (kind + 2) + np.where(kind < 0, -start, start)), anchor))

    def fractions_at(self, x: Floats) -> Floats:
        """The inverse of `points`, for one x per panel, clipped to [0, 1]."""
        anchor, width, kind, start, end = self.table.T
        distance = np.maximum((x - anchor) / width, 0)
        s = np.log1p(np.where(kind == 0, distance, np.maximum(kind * np.log(distance), 0)))
        return np.minimum(np.maximum((s - start) / (end - start), 0), 1)

    def points(self, fractions: Floats) -> tuple[Points, Floats]:
        """The points at fractions of each panel, and log(dx/dfraction) − `log_unit`."""
        anchor, width, kind, start, end = self.table.T[:, :, None]
        s = start + (end - start) * fractions
        growth = np.expm1(s)
        plain = kind == 0
        log_width = np.log(abs(width))
        exponent = kind * growth
        log_unit = log_width + exponent
        offset = width * np.where(plain, growth, np.exp(exponent))
        log_offset = np.where(plain, log_width + np.log(growth), log_unit)
        return Points(anchor, offset, log_offset, log_unit), s + np.log(end - start)


def lay_panels(landmarks: Sequence[Landmark], lower: Floats, upper: Floats, count: int) -> Panels:
    """The initial panels for `count` integrals. An integral with `lower` ≥ `upper` gets none."""
    known = len(landmarks)
    places, widths = np.empty((count, known + 2)), np.empty((count, 1, known))
    for index, (location, width) in enumerate(landmarks):
        places[:, index], widths[:, 0, index] = location, width
    places[:, known], places[:, known + 1] = lower, upper
    locations, ends = places[:, :known], places[:, known:]
    locations[abs(locations) < _NEGLIGIBLE_LOCATION] = 0
    is_open = np.isinf(ends) & (ends[:, :1] < ends[:, 1:])

    anchors = np.where(np.isinf(places), places[:, :1], places)
    anchors = np.minimum(np.maximum(anchors, ends[:, :1]), ends[:, 1:])
    anchors.sort(axis=1)
    # At an anchor, a landmark makes the integrand vary on a scale of distance + width. The least sets the map's w.
    scales = abs(anchors[:, :, None] - locations[:, None, :]) + widths
    singular = (scales == 0).any(axis=2)[:, :, None]
    finest = np.where(scales > 0, scales, np.inf).min(axis=2)[:, :, None]
    reach = (scales + _WIDTHS_BEFORE_TAIL * widths).max(axis=2)

    # The rays of each anchor: left, then right.
    lengths, is_infinite = np.empty((count, known + 2, 2)), np.zeros((count, known + 2, 2))
    lengths[:, 1:, 0] = lengths[:, :-1, 1] = (anchors[:, 1:] - anchors[:, :-1]) / 2
    is_infinite[:, 0, 0], is_infinite[:, -1, 1] = is_open.T
    lengths[:, 0, 0], lengths[:, -1, 1] = reach[:, 0] * is_open[:, 0], reach[:, -1] * is_open[:, 1]
    return _panels_on_rays(anchors, lengths, finest, singular, is_infinite)


def _panels_on_rays(anchors: Floats, lengths: Floats, finest: Floats, singular: Floats, is_infinite: Floats) -> Panels:
    row, anchor, side = rays = np.nonzero(lengths > 0)
    length, is_singular = lengths[rays][:, None], singular[row, anchor]
    width = np.minimum(finest[row, anchor], length)
    # Beside a singularity the plain map takes over from the inward one at x = w.
    first, last = np.log1p(1.0 * is_singular), np.log1p(length / width)
    plain = _MAP_KINDS == 0
    starts = np.where(plain, np.maximum(_STARTS, first), _STARTS)
    ends = np.where(
        plain, np.minimum(_ENDS, last), _ENDS * np.where(_MAP_KINDS < 0, is_singular, is_infinite[rays][:, None])
    )
    ray, slot = used = np.nonzero(ends > starts)
    table = np.empty((len(ray), 5))
    table[:, 0] = anchors[row, anchor][ray]
    table[:, 1] = np.where(_MAP_KINDS > 0, length, width)[used] * (2 * side[ray] - 1)
    table[:, 2], table[:, 3], table[:, 4] = _MAP_KINDS[slot], starts[used], ends[used]
    return Panels(row[ray], table)
