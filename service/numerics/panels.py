"""How the real line is cut into panels around a function's landmarks.

Every landmark and every end of the range is an anchor, and owns the line halfway to its neighbours.
Along each ray from an anchor, a panel covers an interval of s in one of three maps to the distance x:

    plain      x = w·(e^s − 1)           even near the anchor, geometric beyond its width w
    inward     x = w·exp(−(e^s − 1))     into a singularity
    outward    x = w·exp(e^s − 1)        out to infinity
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from service.numerics.arrays import Floats, Indices
from service.numerics.points import Landmark, Points

_PLAIN_BREAKS = np.array([0, 1.7, 3.2, 6, 11, 18, 32, 64, 128, 700])
# At s = 19 the distance is e^(±1.8e8), past the slowest tail that the limits allow.
_TAIL_BREAKS = np.array([0, 1.7, 3.4, 19])
_TAILS = len(_TAIL_BREAKS) - 1
_BENDS = np.repeat([-1.0, 0.0, 1.0], [_TAILS, len(_PLAIN_BREAKS) - 1, _TAILS])
_STARTS = np.concatenate([_TAIL_BREAKS[:-1], _PLAIN_BREAKS[:-1], _TAIL_BREAKS[:-1]])
_ENDS = np.concatenate([_TAIL_BREAKS[1:], _PLAIN_BREAKS[1:], _TAIL_BREAKS[1:]])
_WIDTHS_BEFORE_TAIL = 7
_NEGLIGIBLE_LOCATION = 1e-170


@dataclass(frozen=True, slots=True)
class Panels:
    """Panels of many integrals. `table` has a line for each: anchor, signed width, bend, start and end."""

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
        """The order of one row's panels along the line."""
        anchor, width, bend, start, _ = self.table.T
        return np.lexsort((np.sign(width) * (1e4 * (bend + 2) + np.where(bend < 0, -start, start)), anchor))

    def fractions_at(self, x: Floats) -> Floats:
        """The inverse of `points`, for one value in each panel. A value beyond a panel counts as its end."""
        anchor, width, bend, start, end = self.table.T
        distance = np.maximum((x - anchor) / width, 0)
        s = np.log1p(np.where(bend == 0, distance, np.maximum(bend * np.log(distance), 0)))
        return np.minimum(np.maximum((s - start) / (end - start), 0), 1)

    def points(self, fractions: Floats) -> tuple[Points, Floats]:
        """The points at fractions of each panel, and the log of dx/dfraction in the points' own unit."""
        anchor, width, bend, start, end = self.table.T[:, :, None]
        s = start + (end - start) * fractions
        growth = np.expm1(s)
        plain = bend == 0
        log_width = np.log(abs(width))
        exponent = bend * growth
        log_unit = log_width + exponent
        offset = width * np.where(plain, growth, np.exp(exponent))
        log_offset = np.where(plain, log_width + np.log(growth), log_unit)
        return Points(anchor, offset, log_offset, log_unit), s + np.log(end - start)


def lay_panels(landmarks: Sequence[Landmark], lower: Floats, upper: Floats, count: int) -> Panels:
    """The first panels for `count` integrals. A row whose `lower` is not below its `upper` gets none."""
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
    # An anchor resolves the finest detail that any landmark can cause at its distance.
    detail = abs(anchors[:, :, None] - locations[:, None, :]) + widths
    singular = (detail == 0).any(axis=2)[:, :, None]
    finest = np.where(detail > 0, detail, np.inf).min(axis=2)[:, :, None]
    reach = (detail + _WIDTHS_BEFORE_TAIL * widths).max(axis=2)

    # The rays of each anchor: left, then right.
    lengths, endless = np.empty((count, known + 2, 2)), np.zeros((count, known + 2, 2))
    lengths[:, 1:, 0] = lengths[:, :-1, 1] = (anchors[:, 1:] - anchors[:, :-1]) / 2
    endless[:, 0, 0], endless[:, -1, 1] = is_open.T
    lengths[:, 0, 0], lengths[:, -1, 1] = reach[:, 0] * is_open[:, 0], reach[:, -1] * is_open[:, 1]
    return _panels_on_rays(anchors, lengths, finest, singular, endless)


def _panels_on_rays(anchors: Floats, lengths: Floats, finest: Floats, singular: Floats, endless: Floats) -> Panels:
    row, anchor, side = rays = np.nonzero(lengths > 0)
    length, is_singular = lengths[rays][:, None], singular[row, anchor]
    width = np.minimum(finest[row, anchor], length)
    # Beside a singularity the plain map takes over from the inward one at x = w.
    first, last = np.log1p(1.0 * is_singular), np.log1p(length / width)
    plain = _BENDS == 0
    starts = np.where(plain, np.maximum(_STARTS, first), _STARTS)
    ends = np.where(plain, np.minimum(_ENDS, last), _ENDS * np.where(_BENDS < 0, is_singular, endless[rays][:, None]))
    ray, slot = used = np.nonzero(ends > starts)
    table = np.empty((len(ray), 5))
    table[:, 0] = anchors[row, anchor][ray]
    table[:, 1] = np.where(_BENDS > 0, length, width)[used] * (2 * side[ray] - 1)
    table[:, 2], table[:, 3], table[:, 4] = _BENDS[slot], starts[used], ends[used]
    return Panels(row[ray], table)
