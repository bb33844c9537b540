"""The integral of one model of publication bias, which is refined only as far as its share of a sum requires."""

import math

import numpy as np
from scipy import ndimage, special

from service.engines.meta.bias_density import BiasDensity, Parameters, Priors
from service.engines.sampled.draws import Draws
from service.engines.sampled.modes import find_modes
from service.engines.sampled.proposal import Proposal
from service.engines.sampled.sampler import Mixture, doublings
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

# These are empirical. The tests check that the errors which they give cover exact values.
_STANDARD_ERRORS, _ERROR_FLOOR = 5, 2e-4
_FIRST_POINTS, _PILOT_POINTS, _MOST_POINTS = 16, 32, 2**15
"""In each replicate."""
_HEAVY, _MOST_ADDED = 12, 6
"""A proposal is added at a point whose weight is this many times the mean, up to so many times."""


class BiasIntegral:
    def __init__(self, density: BiasDensity) -> None:
        self.density, self._added = density, 0
        grid = density.starts()
        logs = density(grid.reshape(-1, grid.shape[-1])).reshape(grid.shape[:-1])
        self._widths = np.full(grid.shape[-1], 0.5)
        modes = find_modes(density, grid[logs == ndimage.maximum_filter(logs, 3)], self._widths)
        masses = special.softmax([each.log_density + np.linalg.slogdet(each.root)[1] for each in modes]) + 1e-4
        self._begin(Mixture([Proposal.around(density, each) for each in modes], masses / masses.sum()), _FIRST_POINTS)

    def _begin(self, mixture: Mixture, first: int) -> None:
        self._mixture, self._run = mixture, doublings(self.density, mixture, first, _STANDARD_ERRORS, _ERROR_FLOOR)
        self._double()

    def _double(self) -> None:
        self.count, self.sample = next(self._run)
        self._unpacked: tuple[Parameters, Floats] | None = None

    @property
    def can_refine(self) -> bool:
        return self.count < _MOST_POINTS

    def refine(self) -> None:
        """Doubles the points, or begins again with a better proposal."""
        sample, density = self.sample, self.density
        if self._added < _MOST_ADDED and sample.heaviness > _HEAVY * max(1, len(self._widths) / 5) ** 2:
            self._added += 1
            mixture = self._mixture.covering(density, sample.points[sample.weights.argmax()], self._widths)
            self._begin(mixture.refitted(density, _PILOT_POINTS)[0], max(self.count, 2 * _PILOT_POINTS))
        else:
            self._double()

    def unpacked(self) -> tuple[Parameters, Floats]:
        """The parameters at the sample's points, and their log prior density."""
        if self._unpacked is None:
            parameters = self.density.parameters(self.sample.points)
            self._unpacked = parameters, self.density.priors.log_density(parameters)
        return self._unpacked

    def under(self, priors: Priors) -> LogValue:
        """The log integral under other priors, by reweighting. The error is infinite if their supports differ."""
        own = self.density.priors
        if (priors.effect.ends, priors.heterogeneity.ends) != (own.effect.ends, own.heterogeneity.ends):
            return LogValue(0.0, math.inf)
        parameters, log_prior = self.unpacked()
        log_ratios = priors.log_density(parameters) - log_prior
        return Draws(*self.sample).reweighted(np.where(self.sample.weights > 0, log_ratios, -np.inf))
