"""What predictions and designs ask of a study: how its outcome is spread."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeAlias

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Rows
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points

TAIL_SCORE = 6.2
"""A normal score with a tail of 3e-10."""
LARGEST_COUNT = 1e15
"""Whole numbers are still exact here."""

Paths: TypeAlias = Callable[[Floats], Floats]
"""From each path's true value, or one for all, to the outcomes: a line for each look, and a column for each path."""


class Sampling(Rows, ABC):
    lower: Floats = -math.inf
    upper: Floats = math.inf
    """The outcomes that the likelihood can be worked out for."""
    streams: ClassVar[int] = 1
    """How many streams of noise a study's paths take."""
    is_count: ClassVar[bool] = False
    """Whether the outcome is a whole number, as in a `CountSampling`."""
    has_control_count: ClassVar[bool] = False
    """Whether the outcome is judged beside a control group's count, which varies too."""

    @property
    def farthest_values(self) -> tuple[Floats, Floats]:
        """The values of the parameter beyond which the outcome is too extreme for that."""
        return self.lower, self.upper

    @abstractmethod
    def likelihood(self, outcomes: Points) -> Likelihood:
        """With a row for each outcome."""

    @abstractmethod
    def typical(self, value: Floats) -> Landmark:
        """The outcome that a value of the parameter leads to, and how much it varies."""

    @abstractmethod
    def reach(self, value: Floats, side: int) -> Floats:
        """The outcome that a value exceeds (side 1) or falls short of (−1) with a chance below about 1e-9."""

    @abstractmethod
    def overlap(self, first: Floats, second: Floats) -> Floats:
        """At most the Bhattacharyya coefficient, ∫ √(p·q), of the outcomes under two values. It falls as they part."""

    def paths(self, noise: Noise) -> Paths:
        """The rows are the looks of one study. Only a study that has `size_fields` needs it."""
        raise NotImplementedError

    def landmarks(self) -> list[Landmark]:
        """Any singular ends of the outcome's range."""
        return []


class CountSampling(Sampling):
    """The outcome is a whole number. The likelihood is smooth between them too."""

    lower = 0.0
    is_count = True

    @abstractmethod
    def at_most(self, count: Floats, value: Floats) -> Floats:
        """The chance of no more than this count."""

    def reach(self, value: Floats, side: int) -> Floats:
        mean, sd = self.typical(value)
        return mean + side * (TAIL_SCORE * sd + 12)

    def values_near(self, count: Floats) -> list[Landmark]:
        """The values of the parameter that make this count likely."""
        return self.likelihood(Points.at(count)).landmarks()


class OneCountSampling(CountSampling):
    """A count of its own. Its log probability is `log_ways` plus the product of `statistics` and `log_terms`."""

    @property
    @abstractmethod
    def size(self) -> Floats:
        """The count is about this times the parameter."""

    @abstractmethod
    def resized(self, size: Floats) -> "OneCountSampling": ...

    @abstractmethod
    def stabilised(self, value: Floats) -> Floats:
        """The parameter on a scale where its standard error is 1 / √size."""

    @abstractmethod
    def unstabilised(self, place: Floats) -> Floats:
        """The inverse. A place beyond the parameter's range counts as its end."""

    @abstractmethod
    def log_ways(self, count: Floats) -> Floats: ...

    @abstractmethod
    def statistics(self, count: Floats) -> Floats:
        """A line for each count."""

    @abstractmethod
    def log_terms(self, values: Points) -> Floats:
        """A column for each value."""
