"""The likelihood of Kendall's tau."""

from dataclasses import dataclass

from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats
from service.numerics.points import Landmark, Points
from service.numerics.special import log_normal_density


@dataclass(frozen=True)
class Kendall(Likelihood):
    """The standardised statistic is normal(1.5·τ·√n, 1), so the likelihood of τ is a normal curve."""

    peak: Floats
    width: Floats

    def log_likelihood(self, points: Points) -> Floats:
        return log_normal_density(points.minus(self.peak) / self.width, 1.0)

    def landmarks(self) -> list[Landmark]:
        return [Landmark(self.peak, self.width)]

    def log_ceiling(self) -> Floats:
        return 0.0

    @property
    def condition(self) -> Floats:
        return 4 * abs(self.peak) / self.width
