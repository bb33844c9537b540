from collections.abc import Sequence

import numpy as np

from schemas.data.regression.regression import RegressionData
from service.engines.gaussian.one_g import OneGLikelihood
from service.handlers.regression.one_block import OneBlockModel
from service.handlers.regression.scales import REGRESSION_SCALES
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue, rounded


class RegressionModel(OneBlockModel):
    data_type = RegressionData
    data: RegressionData
    named_scales = REGRESSION_SCALES

    @property
    def phrases(self) -> Sequence[str]:
        return "no effect", f"an effect of the {'added ' * (self.data.nested is not None)}predictors"

    def log_bayes_factor(self, scale: Floats) -> LogValue:
        data, nested = self.data, self.data.nested
        n, multiplier = floats(data.n), data.n * scale**2

        def log_factor(predictors: Floats, r_squared: Floats) -> LogValue:
            odds = r_squared / (1 - r_squared)
            return OneGLikelihood(floats(predictors), n - 1, odds, multiplier, nested is not None).log_bayes_factor()

        full = log_factor(data.predictors, data.r_squared)
        if nested is None:
            return full
        # Each factor omits its (1 − R²)^(−(n − 1) / 2). The ratio of the two is formed here, without cancellation.
        gain = rounded((n - 1) / 2 * np.log1p((data.r_squared - nested.r_squared) / (1 - data.r_squared)))
        null = log_factor(np.maximum(nested.predictors, 1), nested.r_squared)
        return full.minus(LogValue(np.where(nested.predictors > 0, null.value, 0.0), null.error)).plus(gain)
