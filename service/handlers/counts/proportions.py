from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from schemas.data.counts.proportions import ProportionsData
from schemas.hypotheses import ArmsTest
from schemas.wire.fields import range_faults, short
from schemas.wire.record import declarations
from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.many_arms import Experiment
from service.handlers.model import FixedCandidate, Model, Sensitivity, Variation, two_models
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue, stacked


class ProportionsModel(Model[FixedCandidate]):
    data_type = ProportionsData
    data: ProportionsData
    test: ArmsTest
    kind = "probability"

    @property
    def scale(self) -> float:
        return self.test.scale or 1.0

    @property
    def settings(self) -> ArmsTest:
        return self.test.replace(scale=self.scale)

    @cached_property
    def experiment(self) -> Experiment:
        arms = Arm.of(*np.array(self.data.counts_in("arms"), dtype=np.float64).T)
        return Experiment(arms, self.data.baseline_mean, self.data.baseline_sd, self.scale)

    @property
    def phrases(self) -> Sequence[str]:
        outcome = self.data.names.outcome
        return "no difference", f"a difference{f' in the rate of {outcome}' if outcome else ''} between the arms"

    def default_hypotheses(self) -> Sequence[FixedCandidate]:
        spread = f"the log odds ratio of any two arms is normal (mean 0, sd {short(self.scale)})"
        return two_models(self.test, "all arms have one rate", spread)

    def log_marginals(self, hypotheses: Sequence[FixedCandidate]) -> LogValue:
        return self._log_marginals_at(hypotheses, np.array([self.scale]))

    def _log_marginals_at(self, hypotheses: Sequence[FixedCandidate], scales: Floats) -> LogValue:
        null = self.experiment.log_marginal_if_equal()
        apart = self.experiment.log_marginals(scales)
        return stacked([null if each.is_null else apart for each in hypotheses])

    def sensitivity(self, hypotheses: Sequence[FixedCandidate], variation: Variation) -> Sensitivity:
        field = self.field_to_vary(variation, "scale")
        faults_at = partial(range_faults, declarations(ArmsTest)[field].field)
        return Sensitivity(field, self.scale, partial(self._log_marginals_at, hypotheses), faults_at)
