import numpy as np

from schemas.data.association.kendall import KendallData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, CosinePrior
from service.engines.univariate.likelihoods.kendall import Kendall
from service.handlers.association.correlation import CorrelationModel
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class KendallModel(ParameterModel[KendallData]):
    data_type = KendallData
    named_scales = CorrelationModel.named_scales
    kind = "density"

    def likelihood_of(self, data: KendallData) -> Kendall:
        width = 1 / (1.5 * np.sqrt(floats(data.statistic.n)))
        return Kendall(floats(data.statistic.z) * width, width)

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        return CosinePrior(alpha=1 / floats(self.scale_of(test.scale)))
