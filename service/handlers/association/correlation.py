import math

from schemas.analyses.studies import CorrelationStudy
from schemas.data.association.correlation import CorrelationData
from schemas.hypotheses import ParameterTest
from schemas.priors import BetaPrior, ContinuousPrior
from service.engines.univariate.likelihoods.correlation import (
    Correlation,
)
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.correlation import CorrelationSampling
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class CorrelationModel(ParameterModel[CorrelationData]):
    data_type = CorrelationData
    named_scales = (1 / 3, 1 / math.sqrt(3), 1.0)
    kind = "density"

    def likelihood_of(self, data: CorrelationData) -> Correlation:
        r, remainder, n = map(floats, data.statistic)
        if data.controls is not None:
            n = n - data.controls
        return Correlation(r, remainder, n, is_raw=data.x is not None or data.origin is not None)

    def sampling(self, study: CorrelationStudy) -> Sampling:
        return CorrelationSampling(floats(study.n - (study.controls or 0)))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        shape = 1 / floats(self.scale_of(test.scale))
        return BetaPrior(alpha=shape, beta=shape)
