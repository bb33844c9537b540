"""The prior predictive distribution of a study's outcome: its density, its range, and grids that resolve it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from schemas.wire.faults import Fault, InvalidRequestError
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.sampling.base import Sampling
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue, stacked
from service.numerics.panels import lay_panels
from service.numerics.points import Landmark, Points
from service.priors.distribution import Atom, Distribution

# The memory for laying panels is quadratic in the number of landmarks.
_MAX_LANDMARKS = 2000


@dataclass(frozen=True)
class Outcomes:
    sampling: Sampling

    def log_predictive(self, priors: list[Distribution], outcomes: Points) -> LogValue:
        """Log probabilities or densities, of shape (priors, outcomes)."""
        likelihood = self.sampling.likelihood(outcomes)
        return stacked([log_marginal(likelihood, prior) for prior in priors])

    def range_of(self, least: Floats, most: Floats) -> tuple[Floats, Floats]:
        """The range of outcomes that are not negligible for parameter values from `least` to `most`."""
        sampling = self.sampling
        ends = [sampling.tail_bound(np.clip(value, -1e130, 1e130), side) for value, side in ((least, -1), (most, 1))]
        lower, upper = np.clip(ends, sampling.lower, sampling.upper)
        return lower, upper

    def landmarks(self, priors: Iterable[Distribution]) -> list[Landmark]:
        """The priors' modes and truncation points, mapped to the scale of the outcome."""
        centre_and_spread = self.sampling.centre_and_spread
        found: dict[float, float] = {}
        for part in (part for prior in priors for part in prior.parts):
            if isinstance(part, Atom):
                marks = [centre_and_spread(part.value)]
            else:
                least, most = part.intervals[0][0], part.intervals[-1][1]
                marks = [centre_and_spread(end) for interval in part.intervals for end in interval if np.isfinite(end)]
                for location, width in part.family.landmarks():
                    low, centre, high = (
                        centre_and_spread(np.clip(location + step * width, least, most)) for step in (-1, 0, 1)
                    )
                    marks.append(Landmark(centre.location, np.hypot(centre.width, (high.location - low.location) / 2)))
            for location, width in marks:
                found[float(location)] = min(found.get(float(location), np.inf), float(width))
        if len(found) > _MAX_LANDMARKS:
            detail = f"The priors have more than {_MAX_LANDMARKS:,} peaks and cuts in all. Use fewer or simpler ones."
            raise InvalidRequestError(Fault(("hypotheses",), detail))
        return [*map(Landmark, found, found.values()), *self.sampling.landmarks()]

    def grid(self, priors: Iterable[Distribution], lower: Floats, upper: Floats, per_panel: int) -> Floats:
        """Outcomes that are dense near the landmarks, and thin out geometrically."""
        panels = lay_panels(self.landmarks(priors), lower, upper, 1)
        inner = panels.points(np.arange(per_panel + 1) / per_panel)[0].value.ravel()
        grid = np.unique([lower, *np.clip(inner, lower, upper), upper])
        return grid[np.diff(grid, prepend=-np.inf) > 1e-14 * abs(grid)]
