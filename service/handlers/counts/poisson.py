from schemas.analyses.studies import PoissonStudy
from schemas.data.counts.poisson import PoissonData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior
from service.engines.univariate.likelihoods.poisson import Poisson
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.poisson import PoissonSampling
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class PoissonModel(ParameterModel[PoissonData]):
    data_type = PoissonData
    kind = "probability"

    def likelihood_of(self, data: PoissonData) -> Poisson:
        return Poisson(floats(data.events), floats(data.exposure))

    def sampling(self, study: PoissonStudy) -> Sampling:
        return PoissonSampling(floats(study.exposure))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        refuse(
            "prior",
            "A rate is in your own units, so it has no default prior. Add a `prior`, such as a gamma.",
        )
