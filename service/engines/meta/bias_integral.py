"""The integral of one model of publication bias, which is refined only as far as its share of a sum requires."""

import math

import numpy as np
from scipy import ndimage, special

from service.engines.meta.bias_density import BiasDensity, Parameters, Priors
from service.engines.sampled.draws import Draws
from service.engines.sampled.modes import LogDensity, find_modes
from service.engines.sampled.proposal import Proposal
from service.engines.sampled.sampler import Mixture, ProposalDraws, doublings
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue
from service.numerics.sobol import REPLICATES, replicated_uniforms
from service.numerics.special import HALF_LOG_TWO_PI

# These are empirical. The tests check that the errors which they give cover exact values.
_STANDARD_ERRORS, _ERROR_FLOOR = 5, 2e-4
LEAST_POINTS, _PILOT_POINTS, MOST_POINTS = 16, 32, 2**15
"""In each replicate."""
_HEAVY, _MOST_ADDED = 12, 6
"""A proposal is added at a point whose weight is this many times the mean, up to so many times."""
_FIRST_ERROR = 2e-3

_STEP = 1e-7
"""Of a finite difference."""
_LOG_CONTROLS: dict[tuple[int, int, int], Floats] = {}
"""For each range of Sobol points and each dimension, which are all that they depend on."""


class _Controlled(Mixture):
    """A proposal's tails are heavier than a normal's, so even a perfect fit has uneven weights.

    Those ideal weights have mean 1, and serve as a control variate: each replicate is divided by their mean in it.
    """

    def draws(self, log_density: LogDensity, at: int, start: int, stop: int) -> ProposalDraws:
        found = super().draws(log_density, at, start, stop)
        if stop - start < LEAST_POINTS:  # the bias of a ratio is not negligible in so few
            return found
        key = start, stop, found.scores.shape[1]
        if key not in _LOG_CONTROLS:
            normals = special.ndtri(replicated_uniforms(*key))
            slopes = (self.proposals[at].scores(normals + _STEP) - found.scores) / _STEP
            ideal = (slopes * np.exp((normals**2 - found.scores**2) / 2)).prod(axis=1)
            _LOG_CONTROLS[key] = np.log(ideal.reshape(REPLICATES, -1).mean(axis=1))
        return found._replace(log_weights=found.log_weights - _LOG_CONTROLS[key].repeat(stop - start))


class BiasIntegral:
    def __init__(self, density: BiasDensity) -> None:
        self.density, self._added = density, 0
        grid = density.starts()
        logs = density(grid.reshape(-1, grid.shape[-1])).reshape(grid.shape[:-1])
        self._widths = np.full(grid.shape[-1], 0.5)
        modes = find_modes(density, grid[logs == ndimage.maximum_filter(logs, 3)], self._widths)
        logs = np.array([each.log_density + np.linalg.slogdet(each.root)[1] for each in modes])
        log_total, size = np.logaddexp.reduce(logs), len(self._widths)
        masses = np.exp(logs - log_total) + 1e-4
        self._mixture = Mixture([Proposal.around(density, each) for each in modes], masses / masses.sum())
        self.forecast = LogValue(log_total + size * HALF_LOG_TWO_PI, min(_FIRST_ERROR * size**2, 0.1))
        """Laplace's approximation, and the usual error of the least sample. It only sets the first sample's size."""

    def begin(self, count: int) -> None:
        self._run = doublings(self.density, _Controlled(*self._mixture), count, _STANDARD_ERRORS, _ERROR_FLOOR)
        self._double()

    def _double(self) -> None:
        self.count, self.sample = next(self._run)
        self._unpacked: tuple[Parameters, Floats] | None = None

    def refine(self, count: int) -> None:
        """Goes on to so many points, or begins again with a better proposal."""
        sample, density = self.sample, self.density
        if self._added < _MOST_ADDED and sample.heaviness > _HEAVY * max(1, len(self._widths) / 5) ** 2:
            self._added += 1
            mixture = self._mixture.covering(density, sample.points[sample.weights.argmax()], self._widths)
            self._mixture = mixture.refitted(density, _PILOT_POINTS)[0]
            self.begin(max(self.count, 2 * _PILOT_POINTS))
        elif count > 2 * self.count:
            self.begin(count)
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
