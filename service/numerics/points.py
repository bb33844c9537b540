"""Points on the real line, in extended precision near an anchor."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from service.numerics.arrays import Floats


class Landmark(NamedTuple):
    """A location, such as a mode, near which a function varies on a scale of `width`. Width 0 marks a singularity."""

    location: Floats
    width: Floats


@dataclass(slots=True)
class Points:
    """Points stored as `anchor + offset`, together with log |offset|.

    A double cannot resolve a peak of width 1e-6 at 1e6, nor represent e^−5000 or e^5000. Here the offset is exact, and
    its log stays finite when it underflows or overflows.
    """

    anchor: Floats
    offset: Floats
    log_offset: Floats
    log_unit: Floats = 0.0
    """A log Jacobian, which log densities add to their result. A density that diverges as 1 / distance can then cancel
    it before either is rounded.
    """

    @classmethod
    def at(cls, values: Floats) -> "Points":
        return cls(values, np.float64(0), np.float64(-np.inf))

    @property
    def value(self) -> Floats:
        return self.anchor + self.offset

    def flat(self) -> "Points":
        """The same points as a 1-D array."""
        return Points(*(part.ravel() for part in np.broadcast_arrays(self.anchor, self.offset, self.log_offset)))

    def take(self, index: Any) -> "Points":
        """Index a 1-D array of points."""
        return Points(self.anchor[index], self.offset[index], self.log_offset[index])

    @property
    def remainder(self) -> Floats:
        """The rounding error of `value`, by Knuth's two-sum."""
        kept = self.value - self.anchor
        return (self.anchor - (self.value - kept)) + (self.offset - kept)

    def minus(self, origin: Floats, remainder: Floats = 0.0) -> Floats:
        """The signed distance from `origin + remainder`."""
        return ((self.anchor - origin) - remainder) + self.offset

    def log_distance(self, origin: Floats, unit: Floats = 1.0) -> Floats:
        """log(|x − origin| / unit)."""
        distance = abs(self.minus(origin))
        result = np.log(distance / unit)
        ordinary = abs(result) < 400
        if ordinary.all():
            return result
        is_offset = (self.anchor == origin) | np.isinf(distance)
        return np.where(ordinary, result, np.where(is_offset, self.log_offset, np.log(distance)) - np.log(unit))
