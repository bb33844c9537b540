"""The model of a test statistic for one block of effects, which share one g."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from schemas.hypotheses import LinearTest
from service.handlers.model import FixedCandidate, Model, Sensitivity, Variation, two_models
from service.handlers.regression.scales import ANOVA_SCALES, scale_sensitivity
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue, stacked


class OneBlockModel(Model[FixedCandidate]):
    test: LinearTest
    kind = "relative"
    named_scales = ANOVA_SCALES

    @abstractmethod
    def log_bayes_factor(self, scale: Floats) -> LogValue:
        """Of the model with the block, against the model without it."""

    @property
    def settings(self) -> LinearTest:
        return self.test.replace(scale=self.scale_of(self.test.scale), prior_odds=None)

    @property
    def phrases(self) -> Sequence[str]:
        return "no effect", "an effect"

    def default_hypotheses(self) -> Sequence[FixedCandidate]:
        return two_models(self.test, self.phrases[0], f"{self.phrases[1]}, with a Cauchy prior")

    def log_marginals(self, hypotheses: Sequence[FixedCandidate], scale: Floats | None = None) -> LogValue:
        log_factor = self.log_bayes_factor(floats(self.scale_of(self.test.scale) if scale is None else scale))
        zero = LogValue(np.zeros_like(log_factor.value), 0.0)
        return stacked([zero if each.is_null else log_factor for each in hypotheses])

    def sensitivity(self, hypotheses: Sequence[FixedCandidate], variation: Variation) -> Sensitivity:
        field, own = self.field_to_vary(variation, "scale"), float(floats(self.settings.scale))
        return scale_sensitivity(field, own, lambda scales: self.log_marginals(hypotheses, scales))
