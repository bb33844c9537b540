from schemas.analyses.studies import EstimateStudy
from schemas.data.means.estimate import EstimateData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, NormalPrior
from service.engines.univariate.likelihoods.estimate import EstimateLikelihood
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.estimate import EstimateSampling
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class EstimateModel(ParameterModel[EstimateData]):
    data_type = EstimateData
    kind = "density"

    def likelihood_of(self, data: EstimateData) -> EstimateLikelihood:
        estimate, se, df, remainder = data.statistic
        return EstimateLikelihood(
            floats(estimate), floats(remainder), floats(se), None if df is None else floats(df), data.ratio is not None
        )

    def null_could_be_a_ratio(self) -> bool:
        return self.test.moves_the_null

    def sampling(self, study: EstimateStudy) -> Sampling:
        return EstimateSampling(floats(study.se), None if study.df is None else floats(study.df))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        scale = self.scale_of(test.scale)
        if test.scale is None and self.parameter.is_log_ratio:
            scale = 1.0
        if scale is None:
            refuse(
                "prior" if test.scale is None else "scale",
                "An estimate is in your own units, so it has no default prior. Give `scale` as a number "
                "(the size of effect that H1 expects), or give a `prior`. "
                "A hazard, odds or risk ratio goes in `ratio`.",
            )
        return NormalPrior(mean=null_value, sd=scale)
