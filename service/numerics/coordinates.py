"""Changes of variable that map an endpoint singularity to infinity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from service.numerics.arrays import Flags, Floats, all_true
from service.numerics.points import Landmark, Points

_UNKNOWN_LOG = np.float64(np.nan)


@dataclass(frozen=True)
class Coordinate:
    """z = log(x − lower) − log(upper − x). A term is omitted if its end is None, and z = x if both are."""

    lower: float | None
    upper: float | None
    fits: Flags = True
    """False if a singularity lies inside the range."""

    def of(self, x: Floats) -> Floats:
        if self.lower is None:
            return x if self.upper is None else -np.log(self.upper - x)
        return np.log(x - self.lower if self.upper is None else np.divide(x - self.lower, self.upper - x))

    def landmark(self, location: Floats, width: Floats) -> Landmark:
        """The landmark in z. One at or beyond an end is first moved half a width inside."""
        if self.lower is None and self.upper is None:
            return Landmark(location, width)
        lower, upper = -np.inf if self.lower is None else self.lower, np.inf if self.upper is None else self.upper
        margin = np.minimum(width, upper - lower) / 2
        inside = np.minimum(np.maximum(location, lower + margin), upper - margin)
        # A smooth function of x varies on a scale of order 1 in log x, so the width is capped.
        return Landmark(self.of(inside), np.minimum(width / (inside - lower) + width / (upper - inside), 1.5))

    def reach(self, peak: Floats, width: Floats, widths: float, least: Floats, most: Floats) -> tuple[Floats, Floats]:
        """The range of z that covers a normal curve to so many `widths`, given that z lies from `least` to `most`."""
        if self.lower is not None and self.upper is not None:
            return _reach(*self.landmark(peak, width), widths, least, most)
        # With at most one singular end, the curve is closer to normal in x than in z.
        if self.lower is not None:
            start, stop = _reach(peak, width, widths, self.lower + np.exp(least), self.lower + np.exp(most))
            return self.of(np.maximum(start, self.lower)), self.of(stop)
        if self.upper is not None:
            start, stop = _reach(peak, width, widths, self.upper - np.exp(-least), self.upper - np.exp(-most))
            return self.of(start), self.of(np.minimum(stop, self.upper))
        return _reach(peak, width, widths, least, most)

    def keeps_digits(self, place: Floats, size: Floats) -> Flags:
        """Whether the rounding error in z is below about 1e-12 of a feature of this size."""
        return (self.lower is None and self.upper is None) or size > 1e-4 * (1 + abs(place))

    def points(self, centre: Floats, offset: Floats) -> Points:
        """The points at z = centre + offset, with the log Jacobian log(dx/dz) as their `log_unit`."""
        if self.lower is None and self.upper is None:
            return Points(centre, offset, _UNKNOWN_LOG)
        z = centre + offset
        if self.upper is None:
            return Points(np.float64(self.lower), np.exp(z), z, z)
        if self.lower is None:
            return Points(np.float64(self.upper), -np.exp(-z), -z, -z)
        is_low, log_rest = z < 0, np.log1p(np.exp(-abs(z)))
        log_gap = np.log(self.upper - self.lower) - (abs(z) + log_rest)
        anchor = np.where(is_low, self.lower, self.upper)
        return Points(anchor, np.where(is_low, 1.0, -1.0) * np.exp(log_gap), log_gap, log_gap - log_rest)


def _reach(peak: Floats, width: Floats, widths: float, least: Floats, most: Floats) -> tuple[Floats, Floats]:
    """If the mode is outside the range, the drop is measured from the range's nearer end."""
    reach = np.hypot(widths * width, peak - np.minimum(np.maximum(peak, least), most))
    return peak - reach, peak + reach


def coordinate_for(landmarks: Sequence[Landmark], lower: Floats, upper: Floats) -> Coordinate:
    singular = [float(mark.location) for mark in landmarks if isinstance(mark.width, float) and not mark.width]
    if not singular:
        return Coordinate(None, None)
    below = [end for end in singular if all_true(end <= lower)]
    above = [end for end in singular if all_true(end >= upper)]
    return Coordinate(max(below, default=None), min(above, default=None), len(below) + len(above) == len(singular))
