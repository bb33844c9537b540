"""The sampling distribution of a study's outcome: all that predictions and designs need to know of a data type."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.numerics.arrays import Batched, Floats
from service.numerics.paths import Noise
from service.numerics.points import Landmark, Points

TAIL_SCORE = 6.2
"""A normal score with a tail of 3e-10."""
LARGEST_COUNT = 1e15
"""Doubles hold whole numbers exactly up to 2⁵³ = 9e15."""

Paths: TypeAlias = Callable[[Floats], Floats]
"""Maps the parameter (one value, or one for each path) to simulated outcomes, of shape (looks, paths)."""
LogFactors: TypeAlias = Callable[[Any, Floats], Floats]
"""Maps a sampling distribution and outcomes to approximate log Bayes factors."""


class Sampling(Batched, ABC):
    lower: Floats = -math.inf
    upper: Floats = math.inf
    """The range of outcomes for which the likelihood can be computed."""
    streams: ClassVar[int] = 1
    """The number of random variates that a simulated path uses at each look."""
    is_count: ClassVar[bool] = False
    """Whether the outcome is a whole number, as in a `CountSampling`."""
    has_control_count: ClassVar[bool] = False
    """Whether the Bayes factor also depends on a random control count."""

    @property
    def parameter_limits(self) -> tuple[Floats, Floats]:
        """The parameter values beyond which outcomes leave that range."""
        return self.lower, self.upper

    @abstractmethod
    def likelihood(self, outcomes: Points) -> Likelihood:
        """With a row for each outcome."""

    @abstractmethod
    def centre_and_spread(self, value: Floats) -> Landmark:
        """The approximate location and scale of the outcome, given the parameter."""

    @abstractmethod
    def tail_bound(self, value: Floats, side: int) -> Floats:
        """An outcome with a probability below about 1e-9 above it (side 1) or below it (side −1)."""

    @abstractmethod
    def bhattacharyya(self, first: Floats, second: Floats) -> Floats:
        """A lower bound on ∫ √(p·q) for the outcome under two parameter values. It falls as they move apart."""

    def shared_quadrature(self, priors: Sequence[PriorPanels], threshold: float) -> LogFactors | None:
        """A fixed quadrature rule that many outcomes can share, if this distribution has one.

        Its log Bayes factors are only accurate enough to compare with the threshold, and are NaN where they are not.
        """
        return None

    def paths(self, noise: Noise) -> Paths:
        """Simulate a study whose looks are the rows. Only a study that has `size_fields` needs it."""
        raise NotImplementedError

    def landmarks(self) -> list[Landmark]:
        """Any singular ends of the outcome's range."""
        return []


class CountSampling(Sampling):
    """The outcome is a count. The likelihood is also defined, and smooth, between whole numbers."""

    lower = 0.0
    is_count = True

    @abstractmethod
    def cdf(self, count: Floats, value: Floats) -> Floats:
        """The probability of this count or fewer, given the parameter."""

    def tail_bound(self, value: Floats, side: int) -> Floats:
        mean, sd = self.centre_and_spread(value)
        return mean + side * (TAIL_SCORE * sd + 12)

    @property
    @abstractmethod
    def groups(self) -> Sequence[Any]:
        """The `OneCountSampling` of each independent count: the outcome's, and then any control's."""

    def group_rate(self, value: Points) -> Points:
        """The first group's rate, given the parameter."""
        return value

    def values_near(self, count: Floats) -> list[Landmark]:
        """The values of the parameter that make this count likely."""
        return self.likelihood(Points.at(count)).landmarks()
