from schemas.analyses.studies import TwoProportionsStudy
from schemas.data.counts.two_proportions import TwoProportionsData, baseline_prior
from schemas.hypotheses import ParameterTest
from schemas.priors import ContinuousPrior, NormalPrior
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.risk_difference import RiskDifference
from service.engines.univariate.likelihoods.two_proportions import TwoProportions
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import floats


class TwoProportionsModel(ParameterModel[TwoProportionsData]):
    data_type = TwoProportionsData
    kind = "probability"

    def likelihood_of(self, data: TwoProportionsData) -> Likelihood:
        if data.measure == "risk_difference":
            groups = (data.treatment_successes, data.treatment_trials), (data.control_successes, data.control_trials)
            return RiskDifference(*(floats(count) for k, n in groups for count in (k, n - k)))
        treatment = Arm.of(floats(data.treatment_successes), floats(data.treatment_trials))
        control = Arm.of(floats(data.control_successes), floats(data.control_trials))
        return TwoProportions(treatment, control, floats(data.baseline_mean), floats(data.baseline_sd))

    def sampling(self, study: TwoProportionsStudy) -> Sampling:
        control = study.control_trials, study.control_rate, study.control_trials * study.control_rate
        baseline = baseline_prior(study.baseline_mean, study.baseline_sd)
        return TwoProportionsSampling(*map(floats, (*control, *baseline, study.treatment_trials)))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        if not self.parameter.is_log_ratio and (test.scale is None or isinstance(test.scale, str)):
            detail = "A plausible risk difference depends on the rates, so it has no default prior."
            refuse("scale", f"{detail} Give its standard deviation as `scale`, such as 0.05 for 5 points.")
        if isinstance(test.scale, str):
            refuse("scale", "This test has no named scales. Give the prior's standard deviation; the default is 1.")
        return NormalPrior(mean=null_value, sd=1.0 if test.scale is None else test.scale)
