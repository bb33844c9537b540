"""One hypothesis about μ and τ, averaged over the sets of moderators and the models of publication bias."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from service.engines.meta.bias import BIAS_MODELS, BiasModels
from service.engines.meta.mixtures import Average, Normals
from service.engines.meta.regression import MetaRegression
from service.engines.meta.review import Draws
from service.engines.meta.unbiased import UnbiasedModels
from service.engines.univariate.interpolated import Interpolated
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import LogValue, log_sum, log_sum_exp
from service.priors.distribution import Distribution

_INTERPOLATION_ERROR = 1e-8


class Synthesis:
    def __init__(
        self, regression: MetaRegression, bias: BiasModels | None, effect: Distribution, heterogeneity: Distribution
    ) -> None:
        self._review, self._bias, self._priors = regression.review, bias, (effect, heterogeneity)
        self._unbiased = UnbiasedModels(regression, effect, heterogeneity)
        self.bias_weights = {"none": 1 - math.fsum(BIAS_MODELS.values()), **BIAS_MODELS} if bias else {"none": 1.0}
        """The prior probability of each model of publication bias."""

    @cached_property
    def log_marginal(self) -> LogValue:
        """For each row of the prior on μ."""
        return log_sum(self.by_bias_model)

    @cached_property
    def by_bias_model(self) -> LogValue:
        """Each model's prior probability times its marginal likelihood. Shape (models, rows)."""
        return self._with_bias(self._unbiased.log_marginal, np.ones((1, len(self._review.sets)), dtype=bool))

    @property
    def by_bias(self) -> LogValue:
        """The marginal likelihoods with publication bias and without it. Each has half the prior weight."""
        values, errors = (each[:, 0] for each in self.by_bias_model)
        biased = log_sum(LogValue(values[1:], errors[1:]))
        return LogValue(np.array([biased.value, values[0]]) + math.log(2), np.array([biased.error, errors[0]]))

    def by_moderator(self, moderator: int) -> LogValue:
        """The marginal likelihoods with the moderator and without it."""
        return LogValue(*np.reshape(self._by_moderators, (2, 2, -1))[:, :, moderator])

    @cached_property
    def _by_moderators(self) -> LogValue:
        groups = np.vstack([self._review.has_moderator.T, ~self._review.has_moderator.T])
        return log_sum(self._with_bias(self._unbiased.log_marginals(groups), groups))

    @cached_property
    def _biased(self) -> LogValue:
        assert self._bias
        return self._bias.log_marginals(*self._priors)

    def _with_bias(self, unbiased: LogValue, groups: Flags) -> LogValue:
        """Adds the models of bias as rows, each averaged over every group of sets, and weights all the rows."""
        found = np.array(unbiased)[:, None]
        if self._bias:
            value, error = (each.swapaxes(0, 1) for each in self._biased)
            log_weights = np.log(groups / groups.sum(axis=1, keepdims=True)).T[:, None]
            biased = log_sum(LogValue(value + log_weights, np.where(log_weights > -np.inf, error, 0)))
            found = np.hstack([found, biased])
        return LogValue(found[0] + np.log(list(self.bias_weights.values()))[:, None], found[1])

    @cached_property
    def likelihood(self) -> Likelihood:
        """Of μ. It is accurate where the posterior has mass."""
        unbiased = Interpolated.of(self._unbiased.posterior().likelihood, _INTERPOLATION_ERROR)
        return Average((unbiased, self._bias.likelihood(*self._priors))) if self._bias else unbiased

    @cached_property
    def _draws(self) -> Draws:
        assert self._bias
        return self._bias.draws(*self._priors)

    def _pooled(self, unbiased: Normals, biased: Callable[[Draws], Normals], by_model: LogValue) -> Normals:
        if not self._bias:
            return unbiased
        log_joint = by_model.value[:, 0]
        return Normals.pooled([(unbiased, log_joint[0]), (biased(self._draws), log_sum_exp(log_joint[1:]))])

    def heterogeneity(self) -> Normals:
        def biased(draws: Draws) -> Normals:
            return Normals.points(draws.log_weights, draws.heterogeneity)

        return self._pooled(self._unbiased.heterogeneity(), biased, self.by_bias_model)

    def prediction(self) -> Normals:
        """Of the true effect in a new study, where the moderators are at their means."""

        def biased(draws: Draws) -> Normals:
            return Normals(draws.log_weights, draws.effect, draws.heterogeneity)

        return self._pooled(self._unbiased.posterior().prediction(), biased, self.by_bias_model)

    def contrasts(self, moderator: int, weights: Floats) -> Sequence[Normals]:
        """Of `weights` @ coefficients, given that the model has this moderator."""
        group = self._review.has_moderator[:, moderator]
        unbiased = self._unbiased.posterior(group)
        by_model = self._with_bias(unbiased.log_marginal, group[None])

        def of(contrast: Floats, own: Normals) -> Normals:
            def biased(draws: Draws) -> Normals:
                has = group[draws.sets]
                return Normals.points(draws.log_weights[has], draws.coefficients[has] @ contrast)

            return self._pooled(own, biased, by_model)

        return list(map(of, weights, unbiased.contrasts(weights)))
