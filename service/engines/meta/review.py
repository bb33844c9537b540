"""What the models of a meta-analysis take, and the form in which they give a posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Review:
    """The studies of a meta-analysis. The mean of their estimates is μ + columns @ coefficients."""

    estimates: Floats
    errors: Floats
    moderators: Sequence[Floats] = ()
    """Each moderator's columns, of shape (studies, columns), scaled so that the coefficients are standard normal."""
    sets: Sequence[int] = (0,)
    """The sets of moderators, which have equal prior weight. Bit j of each is set if it has moderator j."""
    clusters: Indices | None = None
    """Each study's cluster, from 0."""

    @cached_property
    def columns(self) -> Floats:
        """The columns of all the moderators, side by side."""
        return np.hstack([np.empty((len(self.estimates), 0)), *self.moderators])

    @cached_property
    def has_moderator(self) -> Flags:
        """Shape (sets, moderators)."""
        return np.array(self.sets)[:, None] >> np.arange(len(self.moderators)) & 1 > 0

    @cached_property
    def has_column(self) -> Flags:
        """Shape (sets, columns)."""
        return np.repeat(self.has_moderator, [each.shape[1] for each in self.moderators], axis=1)


class Draws(NamedTuple):
    """Weighted points of a posterior. The first axis of each field runs over the points."""

    log_weights: Floats
    """Up to a constant."""
    effect: Floats
    heterogeneity: Floats
    sets: Indices
    """Each point's index into `Review.sets`."""
    coefficients: Floats
    """Shape (points, columns), with 0 for the columns that a point's set lacks."""
