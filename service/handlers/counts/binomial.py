import math

from schemas.analyses.studies import BinomialStudy
from schemas.data.counts.binomial import BinomialData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, LogitLogisticPrior
from service.engines.univariate.likelihoods.binomial import Binomial
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.binomial import BinomialSampling
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class BinomialModel(ParameterModel[BinomialData]):
    data_type = BinomialData
    named_scales = (0.5, math.sqrt(2) / 2, 1.0)
    kind = "probability"

    def likelihood_of(self, data: BinomialData) -> Binomial:
        return Binomial(floats(data.successes), floats(data.trials - data.successes))

    def sampling(self, study: BinomialStudy) -> Sampling:
        return BinomialSampling(floats(study.trials))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if not 0 < null_value < 1:
            refuse(
                "prior",
                "The default prior cannot centre on 0 or 1. Add a `prior`, such as a beta with both shapes 1.",
            )
        return LogitLogisticPrior(center=null_value, scale=self.scale_of(test.scale))
