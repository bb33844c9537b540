import numpy as np

from schemas.data.counts.two_rates import TwoRatesData
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, NormalPrior
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.two_rates import TwoRates
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class TwoRatesModel(ParameterModel[TwoRatesData]):
    data_type = TwoRatesData
    kind = "probability"

    def likelihood_of(self, data: TwoRatesData) -> TwoRates:
        events = Arm.of(floats(data.treatment_events), floats(data.treatment_events + data.control_events))
        return TwoRates(events, np.log(floats(data.treatment_exposure / data.control_exposure)))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if isinstance(test.scale, str):
            refuse("scale", "Two rates have no named scales. Give a number: the sd of the log rate ratio under H1.")
        return NormalPrior(mean=null_value, sd=1.0 if test.scale is None else test.scale)
